"""The standard modules that puzzles use less often."""

import io
from collections import ChainMap
from functools import partial
from graphlib import CycleError, TopologicalSorter
from operator import methodcaller
from pprint import pprint
from queue import Empty, LifoQueue, PriorityQueue, Queue
from types import SimpleNamespace

for waiting in (Queue(), LifoQueue(), PriorityQueue(3)):
    for number in (2, 3, 1):
        waiting.put(number)
    print(waiting.full(), waiting.qsize(), [waiting.get() for _ in range(3)], waiting.empty())
    try:
        waiting.get_nowait()
    except Empty:
        print("empty")

sorter = TopologicalSorter({4: [2, 3], 2: [1], 3: [1]})
sorter.add(5)
print(list(sorter.static_order()))
try:
    TopologicalSorter({1: [2], 2: [3], 3: [4, 2]}).prepare()
except CycleError as error:
    print(error.args)

stream = io.StringIO("one\ntwo\nthree")
print(stream.read(2), stream.tell(), list(stream), stream.seek(1), stream.write("NE"), repr(stream.getvalue()))
print(stream.seek(15), stream.write("!"), repr(stream.getvalue()), repr(stream.read()))

space = SimpleNamespace(a=1, b=[])
space.c = space.a + 1
print(space.b, space.c, list(map(methodcaller("split", ",", maxsplit=1), ["a,b,c"])))
scopes = ChainMap({"a": 1}, {"b": 2, "a": 0})
print(list(scopes.items()), sum(scopes.values()), "b" in scopes.keys(), scopes.setdefault("c", 3), bool(ChainMap()))
pprint({"b": list(range(30)), "a": (1, None)})


def total(a, b, c):
    return a + b + c


total = partial(total, 1, 2)
print(total(3))
print([function(*values) for function, values in [(abs, [-1]), (pow, [2, 3]), (pow, [2, 3, 5]), (round, [1.26, 1])]])
print(pow(10, -2), [round(2 ** (n - 1)) for n in range(3)])
print([eval(f"7 {sign} 2") for sign in ("*", "/", "<=", "//")], eval(" [1, (2,)]"))
print("AXé€".translate(bytes.maketrans(b"AX", b"01")), b"ab".translate(bytes.maketrans(b"a", b"c")))
