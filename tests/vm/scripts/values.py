import itertools
import random
from collections import Counter, defaultdict, deque
from fractions import Fraction

print(min(float("inf"), 9007199254740993), 1 if True else 2.5, sum([0.1] * 10), 2**-1, True + True, -7 // 2)
pairs = zip([1, 2], "ab", strict=False)
print(list(pairs), list(pairs), "é".encode(), range(3), {1: 0, 2: 0}.keys() == {2: 0, 1: 0}.keys())
numbers = iter(range(10))
print(list(zip(numbers, "ab", strict=False)), next(numbers), sum(numbers), len(range(10**18)))
print(sum(range(25_000)), max(map(abs, range(-30_000, 3))), [*itertools.islice(itertools.count(5), 3)])
rows = [[0] * 2] * 2
alias = rows
rows *= 2
rows[0][0] = 1
width, big = 9, 3000
print(alias, 0 << 10**12, 1**10**12, "ab" * 0 * big, f"{3.14159:{width}.{2}f}|{'x':^{width}}", "-".join(iter("abc")))
cube = [[[0] * 200] * 200] * 200
other = [*cube[:-1], [[0] * 200] * 199 + [[0] * 199 + [1]]]
print(cube == other, cube < other, cube != other, other >= cube, cube[0] in other, other.index(other[-1]))
print(sorted([other, cube])[0] is cube, max([cube, other]) is other, {0: cube} == {0: other}, (cube,) <= (cube,))
groups = defaultdict(list)
for word in "the quick brown fox jumps".split():  # noqa: SIM905
    groups[len(word)].append(word)
print(groups, Counter("mississippi").most_common(2), deque(range(5), 3), Fraction(3, 4) ** 2, (1 + 2j) * 1j)
random.seed(42)
deck = list(range(8))
random.shuffle(deck)
print(deck, random.random(), random.Random(7).choice("abc"), random.gauss(0, 1))
for mistake in (lambda: [1].remove(2), lambda: [] * None, lambda: sum(5), lambda: ",".join([1])):
    try:
        mistake()
    except (TypeError, ValueError) as error:
        print(repr(error))
