"""Nesting is limited by memory alone, and calls by one limit that is the same on both engines."""

import sys

import pytest

import aocdsl

NESTED = aocdsl.loads(
    """
    start: _thing
    _thing: list | group
    list: "[" _thing? "]"
    group: "(" _thing ")"

    //@ state deepest = 0
    //@ param calls = 0
    //@ def down(n: int) -> int: return sum(down(n - 1) for _ in range(1)) + 1 if n else 0
    //@ on list(inner=0): return inner + 1
    //@ on group(inner: Block[int]): return max([inner() for _ in "x"])
    //@ on start(depth): deepest = depth
    //@ result depth = deepest
    //@ result called = down(calls)
    """
)


def depth_of(program, engine):
    run = NESTED.run(program, engine=engine)
    assert run.engine == engine
    return run.results["depth"]


def test_a_program_nested_100_000_deep(engine):
    assert depth_of("[" * 100_000 + "]" * 100_000, engine) == 100_000


def test_blocks_go_10_000_deep_and_no_further(engine):
    assert depth_of("(" * 10_000 + "[]" + ")" * 10_000, engine) == 1
    with pytest.raises(aocdsl.LimitError, match="1:10001: calls are nested more than 10,000 deep"):
        depth_of("(" * 10_001 + "[]" + ")" * 10_001, engine)


def test_defs_go_10_000_deep_and_no_further(engine):
    assert NESTED.run("[]", {"calls": 10_000}, engine).results["called"] == 10_000
    with pytest.raises(aocdsl.LimitError, match="calls are nested more than 10,000 deep"):
        NESTED.run("[]", {"calls": 10_001}, engine).results["called"]


def test_pythons_own_limits_are_put_back():
    before = sys.getrecursionlimit(), sys.get_int_max_str_digits()
    assert depth_of("([])", "vm") == 1
    assert (sys.getrecursionlimit(), sys.get_int_max_str_digits()) == before
