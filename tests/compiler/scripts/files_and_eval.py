import math  # noqa: F401
import os
import tempfile
from operator import *  # noqa: F403


def attempt(function):
    try:
        print(function())
    except Exception as error:
        print(type(error).__name__, error)


with tempfile.TemporaryDirectory() as folder:
    path = os.path.join(folder, "text")
    with open(path, "w", encoding="utf-8") as file:
        print(file.write("one\né\n"), file.closed, file.mode)
        print("two", 3, file=file)
        file.writelines(["x" * 300])
        attempt(lambda: file.write([1]))
    print(file.closed, [len(line) for line in open(path, encoding="utf-8")], open(path, "rb").read(3))
    with open(path, encoding="utf-8") as file:
        print(file.readline(), next(file), file.read(2), len(file.readlines()), file.seek(0), file.read().split()[0])
    attempt(file.read)
for wrong in ([1], 2.5, None, "no such file"):
    attempt(lambda: open(wrong).read())

offset, cells, points = 1, [5, 6], [(1, 2)]


def twice(number):
    return 2 * number


def worry(old, text):
    if not old:
        later = 2
    return eval(text)


print(worry(3, "old * 19"), worry(0, " later + offset"), worry(4, "math.isqrt(old)"), worry(2, "mul(old, 4)"))
attempt(lambda: worry(1, "later"))
attempt(lambda: worry(1, "1 +"))
shift = eval("lambda old: " + "old + offset")
offset = 10
print(shift(1), eval("twice(4)"), eval("cells.append(7)"), cells, len(points), list(map(eval, ["[1, [2]]", "2 ** 70"])))
names = {"a": 1}
exec("b = a + 1", names)
print(names["b"], eval("a + b", names), eval("a + offset", None, {"a": 5}), eval("a", {}, names))
attempt(lambda: eval("offset", {}))
attempt(lambda: eval(points))
