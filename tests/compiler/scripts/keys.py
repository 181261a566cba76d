"""Tuples and frozensets as keys. Sets are printed as they are, so their hashes and their order must be CPython's."""

from collections import namedtuple
from itertools import combinations, combinations_with_replacement, permutations, product

Point = namedtuple("Point", "x y")
NUMBERS = [0, 1, -1, -2, 7, 2**61 - 2, 2**61 - 1, 1 - 2**61, 2 - 2**61, 2**64, -(2**70)]


def scattered(count, seed):
    return [(seed * 7919 + n * n * 31) % 211 - 60 for n in range(count)]


# Keys that are written out for their type agree with equal keys of any other type.
nested = {((a, b), (b > 0, a / 2), Point(b, a), complex(a, 1)) for a in NUMBERS[:5] for b in NUMBERS}
print(nested)
print(all(hash(key) == hash(tuple([*key])) for key in nested), nested == {tuple([*key]) for key in nested})
fixed = {(a, ("a long name" if a % 2 else "x", None), float(a)): a for a in NUMBERS}
mixed = {tuple([a, tuple(["a long " + "name" if a % 2 else "x", None]), float(a)]): a for a in NUMBERS}
print(fixed == mixed, mixed == fixed, (1, ("a long name", None), 1.0) in fixed, (0, ("x", None), -0.0) in fixed)
print({0j: 1}[-0j], {(1, 0j): 2}[1, -0j], {complex(x, -x) for x in scattered(20, 1)})
print((1, 2) == tuple([1, 2]), (1, 2) == tuple([1, 2, 3]), tuple("ab") == tuple("ac"), tuple([1.0]) == (1,))
try:
    print({(1, (2, [3])): 4})
except TypeError as error:
    print(error)

# Tables that are small and large, with deleted entries, and with and without counted keys.
for size in (0, 3, 5, 19, 40, 90):
    one, other = set(scattered(size, 1)), frozenset(scattered(2 * size + 1, 2))
    for n in scattered(size // 3, 1):
        one.discard(n)
    print(one | other, other | one, one & other, other & one, one - other, other - one, one ^ other, one.copy())
    print(one.isdisjoint(other), other.isdisjoint(one - other), one <= other, hash(other), hash(other), other | {0.5})
    one -= other
    one |= {1000, 1001}
    print(one.pop(), one, {(n, other) for n in one} == {(n, frozenset(sorted(other))) for n in one})
    names = {(n, "x" * (n % 11)) for n in other}
    copy = names.copy() | {(1, "longer than most")}
    names.clear()
    print(sorted(copy - {(n, "x" * (n % 11)) for n in range(50)}))

table = {(n, "y" * (n % 10)): [n] for n in scattered(30, 3)}
whole, joined = dict(table), table | {(0, ""): [1]}
del table[next(iter(table))]
holed = table.copy()
table.clear()
whole[5, "new"] = [0]
print(whole, joined, holed)

# A literal count gives tuples of a known length, and any other count tuples on the heap.
for pool in ("", "a", "abcd", ["a long name", "b", "c"]):
    print(list(combinations(pool, 2)), list(permutations(pool, r=3)), list(combinations_with_replacement(pool, 2)))
    print(list(product(pool, repeat=2)), list(product(pool, "x", [1, 2])), list(product(pool, "x", repeat=2)))
    print(list(permutations(pool)), list(product(pool)), list(product(*[pool, pool])), list(combinations(*[pool], 1)))
    for r in range(6):
        print(list(combinations(pool, r)), list(permutations(pool, r)), list(product(pool[:2], repeat=r)))
        print(list(combinations_with_replacement(pool[:3], r)))
items = [1, 2, 3]
pairs, rows = combinations(items, 2), product(items, items)
items.clear()
print(list(pairs), list(rows))


class Sneaky:
    def __eq__(self, other):
        return True

    def __hash__(self):
        return 99


# A set of constants is not made for a test, unless the key's hash could matter.
print(
    [n in {1, 2.0, -4} for n in range(-4, 4)], [c not in {"a", "b", "long enough"} for c in ("a", "c", "long enough")]
)
for key in (None, "a", 1, 1.0, True, 1j, (0, 1), (0, "a"), (0, (1,)), Sneaky(), {1}, [1], (0, [1])):
    try:
        print(key in {1, "a", None, 1j, (0, 1), (0, (1,))}, key not in {0, 1})
    except TypeError as error:
        print(error)
print(set(n * n % 37 for n in range(30)))  # noqa: C401
groups = {frozenset("a"), frozenset("ab"), frozenset()}
groups.discard({"b", "a"})
groups.remove(set())
print({"a"} in groups, {"b"} in groups, groups)
try:
    print(groups.isdisjoint([{"a"}]))
except TypeError as error:
    print(error)
