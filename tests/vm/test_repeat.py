"""When `repeat` may skip rounds, and when it may not."""

import random
from types import SimpleNamespace

import pytest
from vm_support import run

from aocdsl.vm import repetition


@pytest.mark.parametrize(
    ("setup", "step", "look", "wanted"),
    [
        ("state n = 0", "n = (n + 1) % 7", "n", 1000 % 7),
        ("count = [0]", "count[0] += 1", "count[0]", 1000),
        ("def f(seen=[]): seen.append(0); return len(seen)", "f()", "f()", 1001),
        ("class C: n = 0", "C.n += 1", "C.n", 1000),
        ("from itertools import count\nc = count()", "next(c)", "next(c)", 1000),
        ("import random", "random.random()", "random.random()", None),
    ],
)
def test_repeat_skips_no_round_that_changes_anything(setup, step, look, wanted):
    if wanted is None:
        generator = random.Random(0)
        wanted = [generator.random() for _ in range(1001)][-1]
    code = f"{setup}\non word(w): {step}\non start(body: Block): repeat(body, 1000)\nresult it = {look}"
    assert run(code, seed=0).results["it"] == wanted


@pytest.mark.parametrize(
    "setup",
    [
        "from functools import *\nclass C:\n  @cached_property\n  def one(self): return 1",
        "from enum import Flag\nclass C(Flag): A = 1",
        "from typing import *\nclass C(NamedTuple): x: int",
        "import string, struct\nformats = struct.Struct('b'), string.Template('$a')",
    ],
)
def test_repeat_finds_a_cycle_beside_ordinary_definitions(setup):
    code = f"{setup}\nstate n = 0\non word(w): n = (n + 1) % 7\non start(body: Block): repeat(body, 10**12)"
    assert run(f"{code}\nresult it = n").results["it"] == 10**12 % 7


def test_repeat_finds_a_cycle_among_objects():
    code = """
        from collections import deque
        class Wheel:
            def __init__(self): self.spokes = deque("abc")
        state wheel = Wheel()
        on word(w): wheel.spokes.rotate()
        on start(body: Block): repeat(body, 10**15)
        result it = "".join(wheel.spokes)
    """
    assert run(code, max_steps=100).results["it"] == "cab"


def test_repeat_skips_ahead_once_a_cache_has_stopped_growing():
    code = """
        from functools import cache
        @cache
        def after(n): return (n + 1) % 7
        state n = 0
        def step(): n = after(n)
        on word(text): repeat(step, 10**12)
        result last = n
    """
    assert run(code, max_steps=1000).results["last"] == 10**12 % 7


@pytest.mark.parametrize(
    ("made", "step", "count"),
    [
        ("Decimal(1)", "it *= Decimal('1.0')", "len(str(it)) - 2"),
        ("deque(maxlen=0)", "it = deque(maxlen=it.maxlen + 1)", "it.maxlen"),
        ("Hidden(0)", "it = Hidden(it + 1)", "it + 0"),
        ("Dice(0)", "it.rolls += 1", "it.rolls"),
        ("Dice", "it.dataclasses += 1", "it.dataclasses"),
    ],
)
def test_repeat_tells_apart_values_that_look_alike(made, step, count):
    code = f"""
        from collections import deque
        from decimal import Decimal
        from random import Random
        class Hidden(int):
            def __repr__(self): return "?"
        class Dice(Random): rolls = dataclasses = 0
        state it = {made}
        def step(): {step}
        on word(text): repeat(step, 20)
        result count = {count}
    """
    assert run(code, max_steps=1000).results["count"] == 20


@pytest.mark.parametrize("slow_look", range(0, 24, 4))
def test_an_inner_loop_leaves_the_outer_one_time_to_find_its_cycle(slow_look, monkeypatch):
    """The clock ticks once for a round and 100 times for a look, and the process may be paused during one look."""
    clock = SimpleNamespace(now=0, looks=0, turn=0)
    monkeypatch.setattr(repetition, "perf_counter", lambda: clock.now)

    def fingerprint(body):
        clock.looks += 1
        clock.now += 3000 if clock.looks == slow_look else 100
        return [clock.turn]

    def turn():
        clock.now, clock.turn = clock.now + 1, (clock.turn + 1) % 5
        assert clock.now < 100_000

    repeat = repetition.Repeater(SimpleNamespace(tick=lambda: None), fingerprint, is_exact=False)
    repeat(lambda: repeat(turn, 10**9 + 2), 10**9 + 1)
    assert clock.turn == 2
