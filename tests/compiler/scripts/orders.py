"""Comparing, sorting and heaps, for each way in which the runtime orders keys."""

from heapq import heapify, heappop, heappush, heapreplace

TEXTS = ["", "\0", "a", "a\0", "ab", "abcdefg", "abcdefg\0", "abcdefgh", "abcdefghi", "abcdefghj", "b", "é", "éa"]


def scattered(count, below):
    return [(n * n * 31 + n * 7919) % 10007 % below - below // 2 for n in range(count)]


def show(keys):
    places = range(len(keys))
    print(sorted(places, key=lambda n: keys[n]), sorted(places, key=lambda n: keys[n], reverse=True))
    print("".join(f"{(a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a >= b):x}{a > b:d}" for a in keys for b in keys[:9]))
    heap = keys[::2]
    heapify(heap)
    for key in keys[1::2]:
        heappush(heap, key)
        heapreplace(heap, key)
    print(heap, [heappop(heap) for _ in keys], min(keys), max(keys))


for count in (1, 2, 6, 7, 13, 50):
    few, many = scattered(count, 3), scattered(count, 1000)
    show(many)
    show([TEXTS[n % 3 * 2] for n in many])
    show([TEXTS[n % len(TEXTS)] for n in many])
    show([(a, (b % 2 == 0, b % 3)) for a, b in zip(few, many, strict=True)])
    show([(a, TEXTS[b % len(TEXTS)] + "", b % 2 / 2, b) for a, b in zip(few, many, strict=True)])
    show([[n % 3] * (n % 4) for n in many])
    show([tuple(TEXTS[n % 5 : n % 7]) for n in many])
    show([(a << 50, b << 40, a * b) for a, b in zip(few, many, strict=True)])
for count in (5, 40):  # From here on there are big ints.
    show([(n % 2, n << 55, n % 3 << 70) for n in scattered(count, 1000)])
print(sorted([b"\xff", b"a", b"\x80a", b""]), b"\xff" > b"a", ["-".join(TEXTS[:n]) for n in range(6)], "".join(TEXTS))
print([a + b for a in TEXTS for b in TEXTS[:6]], [text[n] for text in TEXTS for n in range(-len(text), len(text))])
print(min((n % 3, -n) for n in range(9)), max(n / 2 for n in range(9)), min(x for x in (1, 1.0, True)))
print(max(x for x in (float("nan"), 1.0)), [text.replace("a", new) for text in TEXTS for new in ("", "b", "é")])
try:
    print(max(n for n in range(0)))
except ValueError as error:
    print(error)
try:
    print(min(n for n in (1, "a")))
except TypeError as error:
    print(error)
print([n**2 for n in (3, -(2**31), 2**40, -(2**70))])
