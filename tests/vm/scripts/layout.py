# Words that begin declarations, and names of the notation's built-ins, are ordinary names.
result = 5
state = [result]
state.append(1)
on, param, use = 1, 2, 3
example: int = on + param
result if state else example  # noqa: B018
before = hide = indent = parser = keywords = edition = always = 0
pc, output, here = 7, [], "here"


def source(input, error=None):
    return input + pc


def emit(frame):
    output.append(frame)


text = """
state inside = 1
  # no comment, and no example "here":

on x(): \
joined"""
table = {
    "one": [
1,
    ],
}  # fmt: skip
if result > 5:
    emit("big")
# A comment between clauses.
elif result == 5:
    emit(source(1))

else:
    emit("small")
for _ in ():
    pass
else:
    emit("no break")


@(lambda function: function())
# A comment after a decorator.
def made():
    return "é, 日本" * 2


print(repr(text), table, output, here, made, state, use, example)
