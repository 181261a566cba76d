"""A docstring comes first."""

import contextlib
import io
import sys


def worker():
    try:
        while (received := (yield "ready")) != "stop":
            print("got", received)
    finally:
        print("closing")
    return "done"


def delegate():
    print((yield from worker()))


def swallowing():
    for attempt in range(3):
        try:
            raise ValueError(attempt)
        finally:
            continue  # noqa: B012
    return attempt


def depth(n):
    return 0 if n == 0 else 1 + depth(n - 1)


def endless():
    return endless()


def counter():
    count = 0

    def bump(by=1, /, *more, scale=1):
        nonlocal count
        count += (by + sum(more)) * scale
        return count

    return bump


job = delegate()
print(__doc__, next(job), job.send(1), next(iter(job), None))
job.close()
try:
    try:
        {}["key"]
    except KeyError as error:
        raise RuntimeError("wrapped") from error
except BaseException as error:
    print(repr(error), repr(error.__cause__))
else:
    print("not here")
finally:
    print("tidied", swallowing())
try:
    raise ExceptionGroup("two", [TypeError(1), OSError(2)])
except* TypeError as group:
    print(group.exceptions)
except* OSError:
    print("and the other")
with contextlib.suppress(RecursionError):
    endless()
sys.setrecursionlimit(60_000)
bump = counter()
print(depth(50_000), bump(), bump(2, 3, scale=2))
with contextlib.redirect_stdout(io.StringIO()) as caught:
    print("kept")
sys.stdout.write(caught.getvalue().upper())
print("a", "b", sep="-", end="!\n", flush=True)
sys.exit()
print("never")
