"""Native code shows the same frames and action code under a failure as the VM, whose lines are CPython's own."""

from functools import cache

import pytest

import aocdsl
from aocdsl.support.errors import report

CODE = """
from dataclasses import dataclass
state items = [1, 2, 3]
state table = {}
def share(n): return 12 // n
def one(n): return share(n) + items[0]
def two(n): return one(n) + items[0]
def three(n): return two(n) + items[0]
def four(n): return three(n) + items[0]
def five(n): return four(n) + items[0]
def six(n): return five(n) + items[0]
def seven(n): return six(n) + items[0]
def eight(n): return seven(n) + items[0]
def nine(n): return eight(n) + items[0]
def down(n):
    if n == 0: return share(n)
    return 1 + down(n - 1)
def even(n): return odd(n - 1) if n else items[7]
def odd(n): return even(n - 1)
def endless(n): return endless(n + 1) + 1
def shares(top):
    for n in range(top, -1, -1):
        yield share(n)
def twice(top):
    yield items[0]
    yield share(top)
def nested(n):
    if n == 0: yield items[9]
    yield from nested(n - 1)
class Mine(Exception): pass
def throw(n):
    if n: throw(n - 1)
    raise Mine("thrown")
def passed_on():
    try:
        throw(2)
    except Mine:
        share(1)
        raise
class Key:
    def __init__(self, n): self.n = n
    def __lt__(self, other):
        return share(self.n) < share(other.n)
@dataclass
class Checked:
    n: int
    def __post_init__(self): share(self.n)
def run(body):
    body()
    return items[5]
on group(name, body: Block):
    with frame(name):
        if name == "after": run(body)
        elif name == "again":
            while True: body()
        else: body()
on number(n):
    if n == 0: share(n)
    elif n == 1: nine(0)
    elif n == 2: down(20)
    elif n == 3: even(30)
    elif n == 4: endless(0)
    elif n == 5:
        for each in shares(3):
            items.append(each)
    elif n == 6: print(list(twice(0)))
    elif n == 7: print(sum(nested(2)))
    elif n == 8: passed_on()
    elif n == 9: print(sorted([Key(3), Key(2), Key(1), Key(0)])[0].n)
    elif n == 10: print(sorted([2, 1, 0], key=share))
    elif n == 11:
        print(share(1),
              items[share(2)],
              share(3))
    elif n == 12: Checked(0)
    elif n == 13: fail("in its own words")
    elif n == 14:
        while True:
            items[0] += 1
    elif n == 15: print(sum(share(each) for each in (1, 0)))
    elif n == 16: print(max([each for each in map(share, [1, 2]) if each > 20]))
    elif items[n - 100]: share(1)
def again(): return rerun(share(size), size=0)
param size = 1
result other = again()
result last = one(len(table))
"""
GRAMMAR = 'start: body\ngroup: WORD "(" body ")"\nbody: (group | number)*\nnumber: INT\n'
IMPORTS = "%import common (INT, WORD, WS)\n%ignore WS\n"
PROGRAMS = [
    *map(str, range(18)),
    "100",
    "f(\ng(\n100 0))",
    "f(g(100)\n8)",
    "after(after(100))",
    "f(100) 0",
    "again(100)",
]


@cache
def language():
    return aocdsl.loads("".join(f"//@ {line}\n" for line in CODE.splitlines()) + GRAMMAR + IMPORTS, trust=True)


def failure(program, engine, name="last", **limits):
    with pytest.raises(aocdsl.RunError) as raised:
        language().run(program, engine=engine, **limits).results[name]
    assert raised.value.engine == engine
    return raised.value


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_failure_shows_what_the_vm_shows(program):
    wanted = failure(program, "vm", max_steps=20_001)
    assert wanted.context and report(failure(program, "native", max_steps=20_001)) == report(wanted)


def test_the_time_limit_shows_the_loop():
    assert failure("f(14)", "native", timeout=0.1).context == [
        "<program>:1: in f",
        "<language>:79: in on number: items[0] += 1",
    ]


def test_a_failure_in_a_rerun_shows_who_asked_for_it():
    assert failure("100", "native", "other").context == failure("100", "vm", "other").context != []
