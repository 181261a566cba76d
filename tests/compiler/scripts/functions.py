from functools import cache, cmp_to_key, lru_cache, partial, reduce
from operator import add, itemgetter, mul


def counter(step=1):
    count = 0

    def advance():
        nonlocal count
        count += step
        return count

    return advance


one, five = counter(), counter(5)
print(
    one(), one(), five(), [f() for f in [lambda: i for i in range(3)]], [f() for f in [lambda i=i: i for i in range(3)]]
)


def push(item, onto=[]):
    onto.append(item)
    return len(onto)


def describe(first, *rest, sep="-", **named):
    return sep.join(map(str, (first, *rest))), named


print(push(1), push(2), push(3, []), describe(1), describe(1, "a", 2.5, sep="+", size=3), describe(*[1, 2, 3]))


def logged(function):
    def wrapper(*args, **kwargs):
        print("calling", args)
        return function(*args, **kwargs)

    return wrapper


@logged
def area(width, height):
    return width * height


@cache
def paths(rows, columns):
    return 1 if not rows or not columns else paths(rows - 1, columns) + paths(rows, columns - 1)


@lru_cache(maxsize=2)
def loud(n):
    print("computing", n)
    return n


print(area(2, 3), area("ab", 2), paths(16, 16), [loud(n) for n in (1, 2, 1, 3, 2)])
print(reduce(mul, range(1, 6)), partial(add, 1)(2), sorted([(1, "b"), (2, "a")], key=itemgetter(1)))
print(
    sorted([3, 1, 2], key=cmp_to_key(lambda a, b: b - a)), list(map(str.upper, "ab")), list(map("-".join, ["ab", "cd"]))
)
operations = {"+": add, "*": mul, "max": max, "first": lambda a, b: a}
print([operation(3, 4) for operation in operations.values()])


def walk(tree):
    if isinstance(tree, list):
        for branch in tree:
            yield from walk(branch)
    else:
        yield tree


def naturals():
    n = 0
    while True:
        print("making", n)
        yield n
        n += 1


lazy = (n * n for n in naturals())
print(list(walk([1, [2, [3, [4]], "five"]])), next(lazy), next(lazy), next(iter([]), "empty"))
if (size := len("walrus")) > 3:
    print(size, any(n > 2 for n in lazy), list(zip(*[[1, 2], [3, 4]])))


def averages():
    total = count = 0
    while True:
        value = yield total / count if count else None
        if value is None:
            yield "resting"
            continue
        total, count = total + value, count + 1


running = averages()
print(next(running), running.send(1), running.send(4), next(running), running.send(9), running.send(1))


def gathers(first, second=2, third=3, *more, last=0):
    return first, second, third, more, last


for size in range(6):
    try:
        print(gathers(*range(size)), gathers(*iter(range(size)), 7, last=1), gathers(8, *range(size)))
    except TypeError as error:
        print(error, gathers(*range(size), **{"first": 9}))
