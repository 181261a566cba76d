import heapq
import math
import random
import re
from bisect import bisect_left, insort
from collections import Counter, OrderedDict, defaultdict, deque
from itertools import (
    accumulate,
    chain,
    combinations,
    count,
    groupby,
    islice,
    pairwise,
    permutations,
    product,
    zip_longest,
)
from string import ascii_lowercase

groups = defaultdict(list)
for word in "a bb cc d".split():
    groups[len(word)].append(word)
letters = Counter("mississippi")
print(groups, letters, letters.most_common(2), letters - Counter("sip"), letters["z"], OrderedDict(a=1))
queue = deque([1, 2, 3], maxlen=4)
queue.appendleft(0)
queue.append(4)
queue.rotate(-1)
print(queue, queue.popleft(), list(reversed(queue)), queue[0])
heap = []
for entry in [(5, "e"), (1, "a"), (3, "c"), (1, "b")]:
    heapq.heappush(heap, entry)
ordered = [1, 3]
insort(ordered, 2)
print(heap, heapq.heappop(heap), heapq.nlargest(2, [1, 5, 3]), ordered, bisect_left(ordered, 3))
print(
    list(permutations(range(3), 2)),
    list(combinations("abc", 2)),
    list(product("ab", [1])),
    list(product([0, 1], repeat=2)),
)
print(
    list(accumulate([1, 2, 3])),
    list(chain("a", [1])),
    list(islice(count(5), 1, 6, 2)),
    list(pairwise(ascii_lowercase[:3])),
)
print([(key, len(list(run))) for key, run in groupby("aabccc")], list(zip_longest([1, 2], "a")))
print(
    math.gcd(12, 18),
    math.lcm(4, 6),
    math.isqrt(99),
    math.comb(10, 3),
    math.prod([2, 3]),
    math.log(8, 2),
    math.hypot(3, 4),
)
found = re.match(r"(?P<name>\w+)=(\d+)(;)?", "size=12")
print(
    found.groups(),
    found["name"],
    found.span(2),
    re.findall(r"\d+", "1 22"),
    re.sub(r"\d", lambda m: m.group() * 2, "a1"),
)
print(
    " a b ".strip(),
    "a,b".rsplit(",", 1),
    "7".zfill(3),
    "Ab".swapcase(),
    "a=b".partition("="),
    "%d%%" % 5,
    "{}!".format(1),
)
print(
    bin(-5),
    hex(255),
    "é".encode(),
    "abc".center(6, "*"),
    "abcab".rfind("ab"),
    divmod(-7, 2),
    round(2.5),
    round(2.675, 2),
)
odd, small = {n for n in range(1, 200, 14)}, {1, 15, 100, 8, -1}
print(
    odd,
    small,
    odd | small,
    odd & small,
    odd - small,
    odd ^ small,
    {(1, 2), (3, 4), (0.5, 1)},
    {frozenset([1, 2]), frozenset()},
)
random.seed(5)
deck = list(range(10))
random.shuffle(deck)
print(
    deck,
    random.random(),
    random.randint(1, 6),
    random.sample(range(99), 7),
    random.choices("ab", [1, 3], k=4),
    random.getrandbits(40),
)
