"""Sending to, throwing into and closing generators, none of which is dropped with a cleanup still to run."""

from contextlib import contextmanager


def attempt(action):
    try:
        print("gave", action())
    except (ValueError, TypeError, RuntimeError, KeyError, GeneratorExit) as error:
        print(type(error).__name__, error)
    except StopIteration as ending:
        print("ended with", ending.value)


def anywhere(table):
    print("sum", (yield 1) + (yield 2))
    table[(yield 3)] = [(yield 4), "text " * 3, (yield 5)]
    if (yield 6) and (yield 7):
        print(f"{(yield 8)}!")
    while (got := (yield 9)) < 11:
        table[got] += [(yield)] if got in table else table.setdefault(got, [])
    return (yield from (lambda: (yield 10))())


table = {5: [], 9: []}
walker = anywhere(table)
print(next(walker))
for number in range(1, 14):
    attempt(lambda number=number: walker.send(number))
print(table)


def patient():
    for round_ in range(3):
        try:
            yield round_
        except ValueError as error:
            print("caught", error)
    return "done"


fresh = patient()
attempt(lambda: fresh.send(1))
attempt(lambda: next(fresh))
attempt(lambda: fresh.throw(ValueError("one")))
attempt(lambda: fresh.throw(ValueError))
attempt(lambda: fresh.throw(ValueError("last")))
attempt(lambda: fresh.throw(KeyError("after the end")))
attempt(lambda: fresh.send(5))
unstarted = patient()
attempt(lambda: unstarted.throw(ValueError("early")))
attempt(lambda: next(unstarted))
closed = patient()
next(closed)
attempt(closed.close)
attempt(closed.close)
attempt(lambda: next(closed))
squares = (n * n for n in range(5))
attempt(lambda: squares.send(1))
print(next(squares), squares.send("ignored"))
attempt(lambda: squares.throw(KeyError("k")))
print(list(squares))


def outer():
    print("inner gave", (yield from patient()))
    try:
        yield from [10, 20]
    except KeyError:
        print("a list passes nothing on")
    print((yield from map(str, patient())))


nested = outer()
print(next(nested), nested.throw(ValueError("deep")), nested.send("x"), next(nested), nested.throw(KeyError()))
print(list(nested))


def stops(items):
    while True:
        yield next(items)


attempt(lambda: list(stops(iter("ab"))))
attempt(lambda: sum(next(iter([])) for _ in "a"))
source = iter(range(3))
print(list(map(lambda _: next(source), range(9))))


def selfish():
    attempt(lambda: next(own))
    attempt(lambda: own.send(1))
    attempt(own.close)
    attempt(lambda: list(own))
    yield "still going"


own = selfish()
print(next(own))


class Counter:
    def __init__(self):
        self.count = 0

    def __iter__(self):
        return self

    def __next__(self):
        self.count += 1
        if self.count > 3:
            raise StopIteration("counted")
        return self.count

    def send(self, value):
        return value * 2

    def throw(self, error, *_):
        return "swallowed"


def through(items):
    print("result", (yield from items()))


counting = through(Counter)
print(next(counting), counting.send(21), counting.throw(KeyError()), list(counting))


def stopping(item):
    raise StopIteration(item)


print(list(through(lambda: map(stopping, "ab"))))


@contextmanager
def times(count):
    yield from range(count)


def managed(count, error=None):
    with times(count):
        if error:
            raise error


attempt(lambda: managed(0))
attempt(lambda: managed(1))
attempt(lambda: managed(2))
attempt(lambda: managed(1, KeyError("through")))
attempt(lambda: managed(1, StopIteration("through")))
