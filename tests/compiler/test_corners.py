"""Corners of the notation, in which native code does as the VM does or is declined at load."""

import math

import pytest

import aocdsl


@pytest.mark.parametrize(
    "code",
    [
        "class Odd:\n//@     def __index__(self): return here.line\n//@ result answer = Odd() is not Odd()",
        "result letters = iter('ab')\n//@ result answer = list(letters) == ['a', 'b']",
    ],
    ids=["a class that neither side can run", "a named iterator"],
)
def test_the_vm_answers_for_what_is_declined_at_load(code):
    language = aocdsl.loads(f"//@ {code}\nstart:", trust=True)
    with pytest.raises(aocdsl.EngineError, match="cannot be compiled"):
        language.run("", engine="native")
    assert language.run("", results=["answer"]).results["answer"] is True


def test_a_result_has_the_attributes_that_were_set_by_computed_names(engine):
    language = aocdsl.loads("""
//@ class Bag:
//@     def __init__(self): self.a = 0
//@ state bag = Bag()
//@ on start(*names): [setattr(bag, name, 1) for name in names]
//@ result both = bag, Bag()
start: /\\w/+
""")
    assert [*map(vars, language.run("ab", engine=engine).results["both"])] == [{"a": 1, "b": 1}, {"a": 0}]


def test_a_rerun_checks_its_params(engine):
    language = aocdsl.loads("""
//@ param scale = 1.5
//@ param sizes = [1]
//@ result both = scale, sizes
//@ result widened = rerun(both, scale=2, sizes=range(2))
//@ result as_bool = rerun(both, scale=True)
//@ result as_scalar = rerun(both, sizes=3)
//@ result as_item = rerun(both, sizes=["a"])
start:
""")
    assert language.run("", engine=engine, results=["widened"]).results["widened"] == (2.0, [0, 1])
    for name, words in [
        ("as_bool", "param scale takes a number, not True"),
        ("as_scalar", r"param sizes takes a list\[int\], not 3"),
        ("as_item", "param sizes takes an integer, not 'a'"),
    ]:
        with pytest.raises(aocdsl.RunError, match=words):
            language.run("", engine=engine, results=[name]).results[name]


def test_here_outside_an_action_and_a_block_without_a_value(engine):
    language = aocdsl.loads("""
//@ def place(): return here.line, here.column, here.text
//@ on item(body: Block[int]): print(body())
//@ on word(): pass
//@ result outside = place()
start: item*
item: INT | word
word: "x"
%import common.INT
""")
    assert language.run("1", engine=engine).results["outside"] == (1, 1, "")
    with pytest.raises(aocdsl.RunError, match="this block gives no int"):
        language.run("x", engine=engine)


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
    assert (run.results["one"], dict(run.state)) == ([1], {})
    for name, missing in (("two", "late"), ("three", "first")):
        with pytest.raises(aocdsl.RunError, match=f"name '{missing}' is not defined"):
            run.results[name]
    run = language.run("", {"stage": 1}, engine=engine)
    assert (run.results["again"], dict(run.state)) == (([4], [3]), {"first": [3]})


def test_a_name_that_is_read_too_early_is_not_offered_in_place_of_itself(engine):
    language = aocdsl.loads("start:\n//@ def f(): return later\n//@ x = f()\n//@ later = 1\n//@ result a = x")
    with pytest.raises(aocdsl.RunError) as caught:
        language.run("", engine=engine).results["a"]
    assert caught.value.message.endswith("name 'later' is not defined")
