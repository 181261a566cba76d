"""Every result sees the final state, whatever that is made of."""

import sys

import pytest
from vm_support import file_of, run

import aocdsl

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs fork")


def trusted(code, **options):
    return aocdsl.loads(file_of(code), trust=True).run("a", engine="vm", **options)


# A state, and an expression that changes it and tells how it was. `x` is the state.
SAVED = {
    "set": ("state x = set(range(0, 400, 8))\non start(*_): x -= set(range(0, 360, 8))", "x.pop(), x.add(8), list(x)"),
    "set's finger": ("state x = {1, 2, 3}\non start(*_): x.add(x.pop())", "x.pop(), x.add(2), x.pop()"),
    "set's subclass": ("class S(set): pass\nstate x = S('abcdefghijklmnop')", "list(x), x.clear()"),
    "fields' order": ("class C: pass\nstate x = C()\non start(*_): x.a = x.b = 1", "list(vars(x)), delattr(x, 'a')"),
    "attribute": ("def x(): pass\nx.n = 0", "x.n, setattr(x, 'n', 1)"),
    "defaults": ("def x(n=0): return n", "x(), setattr(x, '__defaults__', (1,))"),
    "operator": ("class C:\n  n = 0\n  def __neg__(self):\n    self.n += 1\n    return self.n\nstate x = C()", "-x"),
    "stream": ("import io\nstate x = io.StringIO('a b')", "x.read(), x.write('c')"),
    "own stream": ("import io\nclass S(io.StringIO): pass\nstate x = S('a b')", "x.read()"),
    "context": (
        "import decimal as d",
        "str(d.Decimal(1) / 3), setattr(d.getcontext(), 'prec', 5)",
    ),
    "array": ("import numpy\nstate x = numpy.zeros(4)\nstate y = x[::2]", "y.fill(x.sum() + 1), x.tolist()"),
    "numpy's random": (
        "import numpy as np\nnp.random.seed(1)\nx = np.random.default_rng(1)",
        "np.random.rand(), x.random()",
    ),
}
UNSAVED = {
    "generator": ("state x = (n for n in range(9))", "next(x)"),
    "deque's iterator": ("from collections import deque\nstate x = iter(deque(range(9)))", "next(x)"),
    "own iterator": ("import itertools\nclass C(itertools.count): pass\nstate x = C()", "next(x)"),
    "digest": ("import hashlib\nstate x = hashlib.md5()", "x.update(b'a'), x.hexdigest()"),
    "file": (f"state x = (line for line in open({__file__!r}))", "sum(map(len, x))"),
    "database": (
        "import sqlite3\nstate x = sqlite3.connect(':memory:')\non start(*_): x.execute('create table t(n)')",
        "x.execute('insert into t values (1)').rowcount, x.execute('select * from t').fetchall()",
    ),
}


@pytest.mark.parametrize("kind", [*SAVED, *(pytest.param(kind, marks=linux) for kind in UNSAVED)])
def test_a_trusted_file_is_run_once_and_each_result_sees_its_end(kind, tmp_path, request):
    setup, change = (SAVED | UNSAVED)[kind]
    if "numpy" in setup:
        pytest.importorskip("numpy")
    if "decimal" in setup:
        context = pytest.importorskip("decimal").localcontext()
        context.__enter__()
        request.addfinalizer(lambda: context.__exit__(None, None, None))
    effect = f"with open({str(tmp_path / 'runs')!r}, 'a') as log: log.write('ran')\ndel log"
    code = f"{effect}\n{setup}\nresult one = {change}\nresult two = {change}\nresult both = ({change}), three"
    results = trusted(f"{code}\nresult three = {change}").results
    assert results["one"] == results["two"] == results["both"][0] == results["both"][1]
    assert (tmp_path / "runs").read_text() == "ran"


FORKED = """
import os
class Town:
    def __init__(self, size): self.size = size
class Odd(Exception):
    def __init__(self, a, b): super().__init__(a + b)
def throw(n): raise Odd(n, 1)
def attempt():
    try: return odd
    except Odd as error: return error.args
state numbers = (n for n in range(9))
state towns = [Town(1), Town(2)]
result best = print("looking") or towns[next(numbers) + 1]
result index = next(numbers), towns.index(best), input()
result odd = throw(next(numbers))
result caught = next(numbers), attempt()
result endless = sum(1 for _ in iter(lambda: numbers, None))
result function = lambda: numbers
"""


@linux
def test_a_result_in_a_child_process_behaves_as_any_other():
    done = trusted(FORKED, input="typed\n")
    assert (done.results["index"], done.results["best"].size, done.output) == ((0, 1, "typed"), 2, "looking\n")
    assert done.results["caught"] == (0, (1,))
    with pytest.raises(aocdsl.RunError, match="Odd: 1") as caught:
        done.results["odd"]
    assert "in throw" in caught.value.context[0]
    assert next(done.results["function"]()) == 0
    with pytest.raises(aocdsl.LimitError, match="time limit"):
        trusted(FORKED, timeout=0.3).results["endless"]


def test_a_set_that_a_result_passes_on_keeps_its_order():
    code = SAVED["set"][0] + "\nresult it = x, [x]\nresult same = list(x) == list(it[0]) == list(it[1][0])"
    assert run(code).results["same"]


def test_repeat_tells_sets_apart_by_what_pop_will_give():
    code = "state x = {1, 2, 3}\non start(*_): repeat(lambda: x.add(x.pop()), 100)\nresult next = x.pop()"
    members = {1, 2, 3}
    for _ in range(100):
        members.add(members.pop())
    assert run(code).results["next"] == members.pop()


CHANGING = """
class Tally:
    def __init__(self): self.n = 0
class Counted(Tally):
    def __init__(self): super().__init__()
def restart(thing):
    thing.__init__()
    return thing.n
def lists():
    kept = [1, 2]
    while True: yield kept
def peek(make): return len(next(make))
state tally = Tally()
state counted = Counted()
state source_of_lists = lists()
on word(w):
    tally.n += 1
    counted.n += 1
result first = restart(tally)
result second = tally.n
result third = restart(counted)
result fourth = counted.n
result fifth = next(source_of_lists).pop()
result sixth = peek(source_of_lists)
"""


def test_calling_init_again_is_a_change(engine):
    results = aocdsl.loads(file_of(CHANGING)).run("a b", engine=engine).results
    assert list(results.values()) == [0, 2, 0, 2, 2, 2]


@pytest.mark.parametrize(
    "code",
    [
        "def memo(): pass\ndef put(f, n): f.n = n\ndef get(f): return f.n\non word(w): put(memo, 6)",
        "memo = lambda: 0\ndef put(self): self.n = 6\ndef get(f): return f.n\non word(w): put(memo)",
        "from enum import Enum\nmemo = Enum('E', 'A')\ndef get(e): return e.A.n\non word(w):\n  for x in memo: x.n = 6",
    ],
)
def test_an_attribute_is_state_whatever_name_it_is_set_through(code):
    assert run(f"{code}\nresult total = get(memo)", results=["total"]).results["total"] == 6


@linux
def test_a_harmless_run_keeps_its_order_of_plain_objects_beside_a_generator():
    code = """
        class Node:
            def __init__(self, n): self.n = n
        state nodes = {Node(n) for n in range(40)}
        state order = (node.n for node in nodes)
        on word(w): print([node.n for node in nodes])
        result one = list(order)
        result two = list(order)
        result three = list(order), one
    """
    done = run(code)
    assert done.results["one"] == done.results["two"] == done.results["three"][0] == done.results["three"][1]
    assert done.output == f"{done.results['one']}\n"


def test_a_named_result_prints_once_although_the_program_runs_again_for_it():
    done = run("state x = iter([1, 2])\nresult outer = next(x) + inner\nresult inner = print('in') or next(x)")
    assert (dict(done.results), done.output) == ({"outer": 2, "inner": 1}, "in\n")
