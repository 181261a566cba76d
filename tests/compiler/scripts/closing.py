"""A generator runs its cleanups when it is closed, or at the moment when its last reference goes."""


def noisy(name):
    try:
        yield 1
        yield 2
    finally:
        print("closing", name)


def started(name):
    generator = noisy(name)
    next(generator)
    return generator


for item in noisy("a loop"):
    print("leaving at", item)
    break
print(next(noisy("a temporary")))
print(list(noisy("one that ends")), 1 in noisy("a search"), any(noisy("any")))
noisy("one that never starts")
kept = started("a global")
print("still held")
kept = None
print("dropped")


def variables():
    first = started("the first")
    print("held after its last use")
    first = started("the second")
    several = [started("an item"), started("another")]
    several.pop()
    print("popped", first is None)
    del several
    print("returning")
    return "returned"


print(variables())


def found(limit):
    for item in noisy("a search that returns"):
        if item >= limit:
            return item


def failing():
    held = started("what a traceback holds")
    for _ in noisy("what a loop holds"):
        raise KeyError(held is None)


print(found(1))
try:
    failing()
except KeyError:
    print("handling")
print("handled")


class Door:
    def __enter__(self):
        return "open"

    def __exit__(self, kind, error, traceback):
        print("shut by", kind and kind.__name__)


def within():
    with Door() as state:
        yield state


def around(inner):
    try:
        yield from inner
    finally:
        print("closing the outer")


print(list(within()), next(within()), next(around(noisy("the inner"))))
shared = noisy("a shared one")


def lending():
    yield from shared


print(next(lending()), list(shared))


def stubborn():
    for _ in range(2):
        try:
            yield "again"
        except GeneratorExit:
            print("refusing")
    yield "last"


def giving_up():
    try:
        yield 1
    except GeneratorExit:
        print("giving up")
    return "result"


one = stubborn()
next(one)
for _ in range(3):
    try:
        print(one.close())
    except RuntimeError as error:
        print(error)
two = giving_up()
next(two)
print(two.close())
three = around(giving_up())
next(three)
print(three.close())


def overriding():
    try:
        yield "body"
    finally:
        yield "cleanup"


four = overriding()
print(next(four), four.throw(KeyError("delayed")))
try:
    next(four)
except KeyError as error:
    print("at last", error)


class Reader:
    def __iter__(self):
        return self

    def __next__(self):
        return "line"

    def close(self):
        print("closing a reader")


def lines():
    yield from Reader()


print(next(lines()))
