"""Values that go to Python again and again, of which the runtime keeps copies."""

import json
import statistics
import struct

numbers, halves = [], []
for n in range(60):
    numbers.append(n * 7919 % 2003 - 500 if n % 13 else 2**70 + n)
    halves.append(n / 2)
    numbers[n // 2] += 1
    halves[n // 3] = -halves[n // 3]
    print(statistics.median_low(numbers), statistics.median_high(numbers[: 60 - n]), json.dumps(halves)[:50])
print(json.dumps([1] * 20), json.dumps([1.0] * 20), json.dumps([0.0] * 20), json.dumps([-0.0] * 20))

for fill in range(40):
    data = bytes([fill]) * 300
    print([struct.unpack_from(">H", data, at)[0] for at in (0, 298)])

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
