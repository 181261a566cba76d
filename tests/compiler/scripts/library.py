"""The library reads what a subclass of a built-in holds, as CPython's C does, whatever methods the subclass has."""

import heapq
import io
import math
import sys
from collections import defaultdict


class Number(int):
    def __lt__(self, other):
        return True

    def __add__(self, other):
        return 99


class Text(str):
    def __len__(self):
        return 9

    def __int__(self):
        return 9


class Items(list):
    def append(self, item):
        print("append")

    def __iter__(self):
        return iter([9])


class Members(set):
    def __iter__(self):
        return iter([9])

    def __contains__(self, item):
        return True


class Table(dict):
    def items(self):
        return [(7, 7)]


class Counts(defaultdict):
    def update(self, *entries):
        print("update")


print(range(5)[Number(1)], range(5)[Number(1) :], math.sqrt(Number(4)), "ab".center(Number(5)))
print("ab".removeprefix(Text("a")), "ab".removesuffix(Text("b")), int(Text("1")), io.StringIO().write(Text("ab")))
heap = Items([1])
heapq.heappush(heap, 0)
print(heap[0], [0] + heap)
print({2} - Members([1]), {1, 2} & Members([1]), {9}.issuperset(Members([1])), {9}.isdisjoint(Members([1])))
print(dict(Table({1: 2})), Counts(int, {1: 2})[1])


def refuse(item):
    raise KeyError(item)


numbers = [3, 1, 2]
try:
    numbers.sort(key=refuse)
except KeyError:
    print(numbers)

try:
    sys.exit()
except SystemExit as error:
    print(error.args, error.code)

sys.stdout.writelines([sys.stdout.encoding, "\n"])
sys.stdout.flush()
print(sys.stdout.buffer.write(b"bytes\n"), sys.stdout.isatty(), sys.stdout.closed)
