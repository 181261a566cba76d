"""Results that only read the state need no copy of it, and keep what their caches have learnt."""

import pytest
from vm_support import file_of, run

import aocdsl
from aocdsl.vm.machine import VirtualMachine

STATE = """
import heapq, math, re
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from enum import Enum
from functools import cache, cached_property, lru_cache
from heapq import heappop, heappush, heappush as push
from itertools import count, product
from operator import iadd
from typing import NamedTuple
class Side(Enum):
    LEFT = 1
class Point(NamedTuple):
    x: int
    y: int
@dataclass
class Ball:
    mass: float
    hits: list = field(default_factory=list)
    def energy(self): return self.mass * len(self.hits)
    def bounce(self): self.hits.append(1)
class Lazy:
    @cached_property
    def value(self): return self.uses.append(0)
    def __init__(self): self.uses = []
class Spy:
    def __len__(self): return rows[0].pop()
class Sly:
    def format(self): return rows[0].pop()
@dataclass
class Numbered:
    number: int = field(default_factory=lambda: rows[0].pop())
state seen = {(x, x) for x in range(9)}
state rows = [[1, 2], [3, 4]]
state edges = defaultdict(list, {0: [1]})
state balls = [Ball(1.5), Ball(2.0, [Point(1, 2), Side.LEFT])]
state calls = 0
state hidden = {"items": [iter(range(3))], "add": rows.append}
state lazy = Lazy()
def search(start):
    queue, done, total = [start], set(), 0
    while queue:
        done.add(at := heappop(queue))
        total += at
        for each in edges[at]: heappush(queue, each)
    return len(done), total
def alias():
    mine = []
    mine = rows
    mine.append(0)
def extend():
    row = rows[0]
    row += [0]
def deeper():
    mine = [rows]
    mine[0] += [0]
def counted():
    calls += 1
def default(memo=[]):
    memo.append(0)
    return len(memo)
def maker():
    kept = []
    return lambda: kept.append(0) or len(kept)
closure = maker()
@cache
def numbers(): return (n for n in range(3))
"""
LOOK = (
    "repr((rows, dict(edges), balls, calls, list(hidden['items'][0]), lazy.uses, default(), closure(), [*numbers()]))"
)


@pytest.fixture
def copies(monkeypatch):
    taken, snapshot = [], VirtualMachine.snapshot
    monkeypatch.setattr(VirtualMachine, "snapshot", lambda *a, **k: taken.append(1) or snapshot(*a, **k))
    return taken


@pytest.mark.parametrize(
    ("reader", "value"),
    [
        ("len(seen) + 1", 10),
        ("sum(x * y for x, y in seen)", 204),
        ("sorted(map(sum, rows)), math.prod(rows[1])", ([3, 7], 12)),
        ("max(ball.energy() for ball in balls), balls[1].hits[0].y, balls[1].hits[1].name", (4.0, 2, "LEFT")),
        ("search(0)", (2, 1)),
        ("Counter(a + b for a, b in product(*rows)).most_common(1)", [(5, 2)]),
        ("size * 2", 18),
    ],
)
def test_a_reader_takes_no_copy(copies, reader, value):
    results = run(f"{STATE}\nresult it = {reader}\nresult size = len(seen)\nresult keys = list(edges)").results
    assert (results["it"], results["keys"], copies) == (value, [0], [])


@pytest.mark.parametrize(
    "change",
    [
        *("alias()", "extend()", "deeper()", "counted()", "default()", "closure()", "sum(numbers())", "(calls := 1)"),
        *("balls[0].bounce()", "len(Spy())", "Sly().format()", "Numbered()", "lazy.value", "edges[7], search(5)"),
        *("sum(hidden['items'][0])", "hidden['add'](0)", "list(map(list.pop, rows))", "[rows.clear][0]()"),
        *("heappop(rows)", "push(rows, [0])", "heapq.heappop(rows)", "list(map(heappop, rows))", "iadd(rows, [0])"),
        *("getattr(rows, 'pop')()", "[0 for rows[0] in [1]]", "'%(x)s' % edges"),
    ],
)
def test_what_may_change_the_state_leaves_no_trace(change):
    code = f"{STATE}\nresult change = {change}\nresult look = {LOOK}"
    language = aocdsl.loads(file_of(code))
    results = language.run("a", engine="vm").results
    results["change"]
    assert results["look"] == language.run("a", engine="vm").results["look"]


CACHED = """
from functools import cache, lru_cache
import time
state weights = [1, 2]
@{decorator}
def ways(n): return 1 if n < 2 else sum(w * ways(n - w) for w in weights) % 1000
def heavier():
    weights.pop()
    return ways(50)
result first = ways(50)
result second = next(ways(50) + n for n in weights)
"""


@pytest.mark.parametrize("engine", ["vm", "native"])
@pytest.mark.parametrize("decorator", ["cache", "lru_cache(99)"])
def test_a_cache_survives_from_one_result_to_the_next(engine, decorator):
    """Each call that misses is a step, so there are enough for only one of the results."""
    language = aocdsl.loads(file_of(CACHED.format(decorator=decorator)))
    assert dict(language.run("a", engine=engine, max_steps=200).results) == {"first": 83, "second": 84}


@pytest.mark.parametrize("engine", ["vm", "native"])
def test_a_result_that_changes_the_state_gets_no_earlier_answers(engine):
    language = aocdsl.loads(
        file_of(CACHED.format(decorator="cache") + "result third = heavier()\nresult again = ways(50)")
    )
    assert list(language.run("a", engine=engine).results.values()) == [83, 84, 1, 83]


@pytest.mark.parametrize("engine", ["vm", "native"])
def test_a_cached_function_that_prints_does_so_in_each_result(engine):
    code = "from functools import cache\n@cache\ndef f(): return print(1)\nresult a = f()\nresult b = f()"
    printed = []
    dict(aocdsl.loads(file_of(code)).run("a", engine=engine, on_output=printed.append).results)
    assert "".join(printed) == "1\n1\n"
