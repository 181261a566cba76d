"""Where native code cannot do as Python does, it hands the run over rather than answer."""

import math

import pytest

import aocdsl

LANGUAGE = """
//@ def resumed():
//@     quotients = map(lambda n: 6 // n, [0, 2])
//@     try: next(quotients)
//@     except ZeroDivisionError: return list(quotients)
//@ def with_class(n):
//@     class Local:
//@         def get(self): return n
//@     return Local()
//@ def new_class():
//@     class Local: pass
//@     return Local
//@ result same_class = new_class() is new_class()
//@ result made_again = [each.get() for each in [with_class(1), with_class(2)]]
//@ result after_a_failure = resumed()
start:
"""
WANTED = {
    "same_class": False,
    "made_again": [1, 2],
    "after_a_failure": [3],
}


@pytest.fixture(scope="module")
def language():
    return aocdsl.loads(LANGUAGE, trust=True)


@pytest.mark.parametrize("name", WANTED)
def test_the_vm_answers(language, name):
    with pytest.raises(aocdsl.EngineError, match="only the VM"):
        language.run("", engine="native", results=[name]).results[name]
    assert language.run("", results=[name]).results[name] == WANTED[name]


def test_a_state_with_an_iterator_meets_a_step_limit_as_on_the_vm(engine):
    language = aocdsl.loads("""
//@ import itertools
//@ letters = itertools.cycle("ab")
//@ on start(body: Block): repeat(body, 1000)
//@ on body(): next(letters)
start: body
body: "x"
""")
    with pytest.raises(aocdsl.LimitError):
        language.run("x", engine=engine, max_steps=500)


def test_a_constant_nan_keeps_its_sign_and_a_bool_its_name():
    source = """
//@ import math
//@ on start(spec): format(True, spec)
//@ result nans = [math.nan, 1e999 - 1e999, -(1e999 - 1e999)]
start: /\\w/
"""
    language = aocdsl.loads(source)
    signs = [math.copysign(1, each) for each in language.run("d", engine="native").results["nans"]]
    assert signs == [math.copysign(1, each) for each in (math.nan, 1e999 - 1e999, -(1e999 - 1e999))]
    with pytest.raises(aocdsl.RunError, match="of type 'bool'"):
        language.run("s", engine="native")


def test_repeat_skips_the_rounds_of_a_function(engine):
    language = aocdsl.loads("""
//@ state n = 0
//@ def spin(times):
//@     held = 0
//@     def once():
//@         nonlocal held
//@         held = (held + 1) % 11
//@     repeat(once, times)
//@     return held
//@ def turn(): n = (n + 1) % 7
//@ on start(): repeat(turn, 10**12)
//@ result both = n, spin(10**30), spin(3)
start:
""")
    assert language.run("", engine=engine, timeout=60).results["both"] == (10**12 % 7, 10**30 % 11, 3)


@pytest.mark.parametrize("ending", ["halt()", "sys.exit(0)", "made(halt)"])
def test_results_after_an_early_end_see_what_was_made_before_it(engine, ending):
    language = aocdsl.loads(f"""
//@ import sys
//@ param stage = 0
//@ def made(call): return call()
//@ early = [1]
//@ if stage == 0: {ending}
//@ late = [2]
//@ state first = [3]
//@ state second = {ending} if stage == 1 else [4]
//@ result one = early
//@ result two = late
//@ result three = first
//@ result again = rerun(second, stage=2), rerun(first, stage=1)
start:
""")
    run = language.run("", engine=engine)
    assert run.results["one"] == [1]
    for name, missing in (("two", "late"), ("three", "first")):
        with pytest.raises(aocdsl.RunError, match=f"name '{missing}' is not defined"):
            run.results[name]
    run = language.run("", {"stage": 1}, engine=engine)
    assert run.results["again"] == ([4], [3])
