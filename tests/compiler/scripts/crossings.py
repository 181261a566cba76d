"""Values that go to Python again and again, of which the runtime keeps copies."""

import json
import math
import operator
import re
import statistics
import struct
from collections import deque

numbers, halves = [], []
for n in range(60):
    numbers.append(n * 7919 % 2003 - 500 if n % 13 else 2**70 + n)
    halves.append(n / 2)
    numbers[n // 2] += 1
    halves[n // 3] = -halves[n // 3]
    print(statistics.median_low(numbers), statistics.median_high(numbers[: 60 - n]), json.dumps(halves)[:50])
print(json.dumps([1] * 20), json.dumps([1.0] * 20), json.dumps([0.0] * 20), json.dumps([-0.0] * 20))

for fill in range(40):
    text = chr(65 + fill) * 2000
    data = text.encode()
    print([(struct.unpack_from(">H", data, at)[0], json.dumps(text)[at]) for at in (1, 1998)])
    print(json.dumps({"b": 1, "a": fill}, indent=1), json.dumps({"b": 1, "a": fill}, sort_keys=True))

words = [f"{n}{'é' * (n % 3)}" * (n % 40) for n in range(5000)]
print(all(json.loads(json.dumps(word)) == word for _ in range(3) for word in words))

for text in ("[1, 2]", '{"a": []}', "[1] ", " [1]", "[1] [2]", "[1,]", "{1}", "[", '"a" "b"'):
    try:
        print(json.loads(text))
    except ValueError as error:
        print(type(error).__name__, error)

for text in (
    "[3, -1, 1e30, 2]",
    "[3, -1, 2, 100000000000000000000]",
    '["b", "é", "a long one", ""]',
    "[2.0, NaN, 1.0]",
):
    print(sorted(json.loads(text)), sorted(json.loads(text), reverse=True))
print(sorted(json.loads("[[1, 2], [0, 5], [1, 0]]"), key=lambda pair: pair[0], reverse=True))
print(sum(json.loads("[true, 2305843009213693950, true, true, false]")))

for template in (
    "{a} {b_2:>4}{é}",
    "{a:.1f}|{b_2}",
    "{a.real}",
    "{c}",
    "{0}",
    "{}",
    "{a!r}",
    "{{a}}",
    "{a",
    "a}",
    "{1a}",
):
    try:
        print(template.format(a=1.5, b_2="x", é=3), end=" ")
        print(template.format_map({"a": 2, "b_2": 3, "é": 4}))
    except (LookupError, ValueError) as error:
        print(repr(error))
for template in ("{1}{0:>3}", "{}{}{}", "{0}{}", "{:3}{a}", "{10}", "{-1}", "{ }", "{0:}"):
    try:
        print(template.format(1, "b"), template.format(1, "b", a=2))
    except (LookupError, ValueError) as error:
        print(repr(error))

# The library leaves these to Python.
ring = deque([1, 2], 5)
alias = ring
ring *= 3
print(alias, ring * 0, ring < deque([3]), sorted([deque([2]), deque([1, 5])]), max(deque([1]), deque([0])))
print(range(2, 20, 3).index(8), range(5).count(2.0), slice(None, None, -1).indices(4), (2.5).hex(), "Ab Cd".istitle())
print(math.ldexp(1.5, 3), operator.concat([1], [2]), operator.countOf("banana", "a"))
print(re.subn(r"\d", lambda digit: digit[0] * 2, "a1b2"), re.compile("a").subn("b", "aa", 1))
