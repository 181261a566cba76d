"""Small loops through each part of the library. Each prints its name, its answer and its CPU time."""

import array
import ast
import bisect
import cmath
import copy
import datetime
import decimal
import functools
import graphlib
import hashlib
import heapq
import io
import itertools
import json
import math
import operator
import queue
import random
import re
import statistics
import string
import struct
import textwrap
import time
from collections import Counter, OrderedDict, deque
from fractions import Fraction

LINES = [f"toggle {n},{n * 7 % 1000} through {n * 3 % 1000},{n * 11 % 1000}" for n in range(1000)]
GREEK = "αβγ δέλτα Ωμέγα 12 " * 50


def re_match():
    pattern = re.compile(r"(\w+) (\d+),(\d+) through (\d+),(\d+)")
    return sum(int(pattern.match(line).group(2)) for _ in range(60) for line in LINES)


def re_groups():
    return sum(len(re.search(r"(\d+),(\d+) (\w+)", line).groups()[2]) for _ in range(40) for line in LINES)


def re_findall():
    return sum(sum(map(int, re.findall(r"\d+", line))) for _ in range(20) for line in LINES)


def re_scan():
    token, text, at, count = re.compile(r"\s*(\d+|\w+|.)"), "foo = 12 + bar * (3 - x);" * 8000, 0, 0
    while at < len(text):
        at, count = token.match(text, at).end(), count + 1
    return count


def re_sub():
    return sum(len(re.sub(r"\d+", lambda found: found[0] * 2, line)) for _ in range(15) for line in LINES)


def json_text():
    return sum(json.loads(json.dumps({"a": [n, 2, 3], "b": {"c": "red"}}))["a"][0] for n in range(10_000))


def md5():
    return sum(hashlib.md5(f"abc{n}".encode()).hexdigest().startswith("00") for n in range(50_000))


def md5_long():
    data = b"abcdefgh" * 1000
    return len({hashlib.md5(data).hexdigest() for _ in range(1000)})


def sha256():
    return sum(hashlib.sha256(f"abc{n}".encode()).hexdigest().startswith("00") for n in range(50_000))


def evaluating():
    return sum(eval("old * 19 + 3") for old in range(8000))


def literals():
    return sum(len(ast.literal_eval(f"[{n}, [2, 3]]")) for n in range(3000))


def percent_formats():
    return sum(len("%5d %s %.2f" % (n, "x", n / 7)) for n in range(50_000))  # noqa: UP031


def percent_templates():
    return sum(len(template % n) for n in range(30_000) for template in ("%d", "<%4x>"))


def format_templates():
    return sum(len(template.format(n, "x")) for n in range(30_000) for template in ("{} {}", "{1}{0:>5}"))


def rare_formats():
    return sum(len(f"{n:,} {n / 7:.3e} {n / 9:g}") for n in range(30_000))


def unicode_tests():
    return sum(letter.isalpha() + letter.isupper() + letter.isalnum() for _ in range(100) for letter in GREEK)


def unicode_cases():
    return sum(len(word.upper() + word.title()) for _ in range(300) for word in GREEK.split())


def encoding():
    return sum(len(word.encode().decode()) for _ in range(400) for word in GREEK.split())


def bytes_methods():
    data = " ".join(LINES[:5]).encode()
    return sum(len(data.replace(b"o", b"00").split()) + data.find(b"28") for _ in range(15_000))


def bytearrays():
    flags = bytearray([1]) * 400_000
    for n in range(2, 633):
        if flags[n]:
            flags[n * n :: n] = bytes(len(range(n * n, len(flags), n)))
    return flags.count(1) + sum(flags.find(b"\1\0\1", n) for n in range(20_000))


def from_the_right():
    text = " ".join(LINES[:50])
    return sum(text.rfind("through") + len(text.rsplit(",", 1)[1] + text.rpartition(" ")[2]) for _ in range(20_000))


def int_bytes():
    return sum(int.from_bytes(n.to_bytes(4, "big"), "little") for n in range(80_000))


def translating():
    table = str.maketrans(string.ascii_lowercase, string.ascii_uppercase)
    return sum(len(line.translate(table)) for _ in range(30) for line in LINES)


def rounding():
    return round(sum(round(n / 7, 2) for n in range(50_000)))


def rare_maths():
    return round(sum(math.erf(n / 1e4) + math.log1p(n) + math.hypot(n / 3, 0.5) for n in range(80_000)))


def exact_sums():
    return round(sum(math.fsum([n, 0.1, 0.2]) + math.modf(n / 3)[0] for n in range(50_000)))


def complex_maths():
    return round(sum(abs(cmath.exp(complex(0, n)) ** 2) for n in range(50_000)))


def fractions():
    return sum(Fraction(n % 7, n % 9 + 1) + Fraction("1/3") for n in range(5000))


def decimals():
    return sum(decimal.Decimal(n) / 8 for n in range(50_000))


def dates():
    return sum((datetime.date(2000, 1, 1) + datetime.timedelta(n)).weekday() for n in range(40_000))


def medians():
    numbers = [n * 37 % 101 for n in range(50)]
    return sum(statistics.median(numbers) + statistics.fmean(numbers) for _ in range(8000))


def wrapping():
    return sum(len(textwrap.wrap(line, 12)) for _ in range(2) for line in LINES)


def string_io():
    file = io.StringIO()
    for line in LINES * 100:
        file.write(line + "\n")
    file.seek(0)
    return sum(map(len, file))


def randoms():
    return sum(random.Random(seed).randrange(100) for seed in range(2000))


def containers():
    counts, recent, order = Counter(), deque(maxlen=9), OrderedDict()
    for n in range(100_000):
        counts[n % 97] += 1
        recent.append(n)
        order[n % 50] = n
        order.move_to_end(n % 50)
    return counts.most_common(1)[0][1] + sum(recent) + next(iter(order))


def ordering():
    heap, ordered, waiting = [], array.array("i"), queue.PriorityQueue()
    for n in range(15_000):
        heapq.heappush(heap, n * 7919 % 1009)
        bisect.insort(ordered, n * 31 % 1009)
        waiting.put(heap[0] + n)
    return heapq.heappop(heap) + ordered[500] + waiting.get()


def smallest():
    numbers = [n * 7919 % 100_003 for n in range(20_000)]
    return sum(heapq.nsmallest(3, numbers)[0] + heapq.nlargest(3, numbers)[0] for _ in range(10))


def iterators():
    return functools.reduce(operator.add, (a * b for a, b, _ in itertools.permutations(range(60), 3)))


def copies():
    grid = {n: [n, n + 1] for n in range(20)}
    return sum(len(copy.deepcopy(grid)) for _ in range(800))


def topological():
    return sum(graphlib.TopologicalSorter({n: [n // 2, n // 3] for n in range(1, 20_000)}).static_order())


def hex_digits():
    data = bytes(range(256))
    return sum(len(hex(n)) + len(data[n % 200 :].hex()) + bytes.fromhex(f"{n:08x}")[3] for n in range(20_000))


def attributes():
    nodes = [ast.Constant(n, lineno=n % 7, col_offset=0) for n in range(1000)]
    total = 0
    for _ in range(150):
        for node in nodes:
            node.col_offset += 1
            total += node.value * node.lineno + node.col_offset
    return total


def methods():
    days = [datetime.date.fromordinal(730_000 + n) for n in range(1000)]
    return sum(day.weekday() + day.day + day.toordinal() for _ in range(120) for day in days)


def loaded_data():
    rows = json.loads(json.dumps([{"name": f"item number {n}", "sizes": [n, 2, 3]} for n in range(1000)]))
    total = 0
    for _ in range(60):
        for row in rows:
            sizes = row["sizes"]
            sizes[1] = sizes[0] + len(row["name"])
            total += sum(sizes) + isinstance(row.get("absent"), str)
    return total


def shared_grid():
    grid = json.loads(json.dumps([[x * y % 10 for x in range(100)] for y in range(100)]))
    seen = json.loads("{}")
    for _ in range(6):
        for y in range(1, len(grid)):
            for x, height in enumerate(grid[y]):
                if height > grid[y - 1][x] or (x, y) in seen:
                    seen[x, y] = height
    return sum(x + y + height for (x, y), height in seen.items())


def packed_fields():
    data = bytes(range(256)) * 400
    total = 0
    for at in range(0, len(data), 2):
        high, low = struct.unpack_from("BB", data, at)
        total += high * low
    return total


def sorted_dates():
    days = [datetime.date.fromordinal(730_000 + n * 7919 % 5000) for n in range(5000)]
    return sum(sorted(days)[n].day + days.index(max(days)) for n in range(10))


def unicode_words():
    return sum(word.isalpha() + word.islower() + (word == word[::-1]) for _ in range(300) for word in GREEK.split())


def big_sums():
    total = 0
    for n in range(60_000):
        total = (total + 3**50 * n) // 3
    return total


def measure(kernel):
    kernel()  # Native code imports some modules only when it first needs them.
    began = time.thread_time()
    answer = kernel()
    print(kernel.__name__, answer, time.thread_time() - began)


for kernel in (
    *(re_match, re_groups, re_findall, re_scan, re_sub, json_text, md5, md5_long, sha256, evaluating, literals),
    *(percent_formats, percent_templates, format_templates, rare_formats, unicode_tests, unicode_cases, encoding),
    *(bytes_methods, int_bytes, translating, rounding, rare_maths, exact_sums, complex_maths, fractions, decimals),
    *(dates, medians, wrapping, string_io, randoms, containers, ordering, iterators, copies, topological),
    *(bytearrays, from_the_right, smallest, hex_digits, attributes, methods, loaded_data, shared_grid),
    *(packed_fields, sorted_dates, unicode_words, big_sums),
):
    measure(kernel)
