"""When things are evaluated, and what they then see."""

from dataclasses import dataclass, field
from functools import cmp_to_key


class Lazy:
    def join(self, items):
        self.items = items


def closures_that_outlive_their_call():
    k, lazy = 1, Lazy()
    named = dict(key=lambda: k)  # noqa: C408
    lazy.join(k for _ in "ab")
    k = 2
    print(named["key"](), list(lazy.items))


class Noisy:
    def __iter__(self):
        print("iter")
        return iter([1, 2])


def iterators_start_when_they_are_made():
    xs = [1, 2, 3]
    backwards = reversed(xs)
    xs.append(4)
    made = [(x for x in Noisy()), enumerate(Noisy()), map(str, Noisy()), backwards]
    print("made")
    print([list(each) for each in made])


class Base:
    def __init__(self):
        self.__own = 1
        self.act = lambda _: "old"

    def own(self):
        return self.__own

    def change(self):
        self.act = lambda _: "new"

    def __add__(self, other):
        return "base"

    def __lt__(self, other):
        return "base"


class Sub(Base):
    def __init__(self):
        super(Sub, self).__init__()  # noqa: UP008
        self.__own = 2

    def __radd__(self, other):
        return "sub"

    def __gt__(self, other):
        return "sub"

    def visit_int(self, value):
        return value + self.__own


def classes():
    sub = Sub()
    print(sub.own(), Base() + sub, Base() < sub, sub.act(sub.change()))
    print([getattr(sub, f"visit_{type(each).__name__}", str)(each) for each in (1, 2.5)])
    bound, sub.own = sub.own, sub.change
    print(bound(), sub.own(), Sub().own())
    sub.extra = 1
    for name in ["extra"]:
        setattr(sub, name, hasattr(sub, name))
        print(sub.extra)
        del sub.extra
        print(hasattr(sub, name))


@dataclass
class Tree:
    children: list = field(default_factory=list)


def arguments():
    def gather(*values, **named):
        return values, named

    def plain(a, b=2, *, c=3):
        return a, b, c

    xs = [1, 2, 3]
    print(gather(*xs, xs.pop(), *xs), gather(*xs, last=xs.pop()), gather(**{"a": 1}))
    print(plain(*xs), plain(*xs, *xs), plain(**{"a": 1, "c": 5}), plain(*xs, **{"b": 0}), list(range(*xs)))
    print([2**-n for n in range(-1, 2)])


class Counted:
    made = 0

    def __init__(self):
        type(self).made += 1


class AlsoCounted(Counted):
    pass


class Odd(list):
    def __getitem__(self, index):
        return index

    def __iter__(self):
        yield 9

    def append(self, item):
        list.append(self, item * 2)


def what_subclasses_change():
    print([cls().made for cls in (Counted, AlsoCounted, AlsoCounted, Counted)], hasattr(Counted, "late"))
    Counted.late = lambda self: self.made
    odd = Odd([1])
    odd.append(2)
    print(AlsoCounted().late(), odd, odd[1:], list(odd), sorted(odd), [*odd])


def sorting_by_any_comparison():
    """The digest covers each pair that is compared, and in which order."""
    digest = 0

    def compare(a, b):
        nonlocal digest
        digest = (digest * 31 + a * 7 + b) % 1000003
        return (a * 3 + b) % 5 - 2 if style == 0 else a // style - b // style

    for size in (2, 3, 9, 63, 64, 200, 1500):
        for style in (0, 1, 40):
            for stride in (1, 7, 997, 1008):
                items = [n * stride % 1009 + n // 90 * 300 % 1100 for n in range(size)]
                items.sort(key=cmp_to_key(compare), reverse=size % 2)
                print(digest, hash(tuple(items)))
    print(sorted([{1, 2}, {3}, {1}, set(), {1, 3}]), sorted([2, float("nan"), 1.5, 0]))


what_subclasses_change()
sorting_by_any_comparison()
closures_that_outlive_their_call()
iterators_start_when_they_are_made()
classes()
arguments()
tree = Tree()
tree.children.append(tree)
print(tree, [list(each) for each in [(), [1], (2, 3)]])
