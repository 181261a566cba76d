import hashlib
import heapq
import json
import math
import statistics
from ast import literal_eval
from fractions import Fraction
from itertools import tee

print("%5.2s|%-5d|%+d|%05d|%x|%e|%.3f|%r|%i|%%|%5s" % ("abc", 3, 4, -6, -255, 1.5, 2, "a", 3.9, None))
print("%s" % [1], "%.3d %c" % (5, 65), "{1}{0!r:>5}{{}}{x:.2f}".format("a", Fraction(1, 2), x=1), "{:{}}".format(1, 4))

sieve = bytearray([1]) * 10
sieve[4::2] = bytes(3)
sieve += b"a"
print(sieve, sieve.count(1), sieve.hex(), b"a b".split(), int.from_bytes((-2).to_bytes(2, "little", signed=True)))
print([hashlib.md5(b"a" * size).hexdigest() for size in (0, 55, 56, 64, 200)], hashlib.sha1(b"a").hexdigest())

document = json.loads('{"a": [1, 2.5, null, true, {"b": "c"}], "e": []}')
print(document, document["a"][0] + 1, json.dumps(document), literal_eval("[[1], (2, 'a'), {1: -2}, ()]"))

third = Fraction(2, -6)
print(
    1 - third, 2 / third, third**-2, third % 1, round(Fraction(5, 2)), third < 0.5, {third, Fraction("1.5"), third * 9}
)
print(statistics.mean([1, 2, 3]), statistics.median([3, 1, 2, 4]), statistics.mode("abb"))

behind, ahead = tee("abc")
next(ahead)
print(list(zip(behind, ahead)), list(heapq.merge([1, 3], [1.0, 2])), "abcdef"[slice(1, None, 2)])

# The order of a set depends on how it was made.
print({8, 16, 0, 24, 32}, [each for each in {8, 16, 0, 24, 32}], set.union(*[{8, 1}, {16}]), {8, 0} ^ {16: 1}.keys())
print(
    abs(3 + 4.5j),
    (1 + 2j) / (3 - 4j),
    1j**7,
    math.hypot(2, 3),
    math.comb(66, 33),
    f"{1 / 7:.1%} {1e-7:g} {9:o} {3:.2e}",
)

# Strings of up to seven ASCII characters have ways of their own.
for text in ["", "\0", "aZ@[`{", "Az\0mQ_9", "AbcdefgH", "a\u00e9B"]:
    bounds = [None, -9, -7, -2, 0, 1, 3, 7, 8, 9]
    print(ascii([text.upper(), text.lower(), [each in text for each in ["", "\0", "a", "9", "H", "\u00e9", "Az"]]]))
    print(
        [text.startswith(each) for each in ["", "\0", "\0\0", "a", "Az\0mQ_9", "Abcdefg", "Abcdefx", "a\u00e9", text]]
    )
    print(ascii("|".join(text[start:stop] for start in bounds for stop in bounds)))
