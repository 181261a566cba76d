import gc
import os
import re
import signal

import pytest

import aocdsl
from aocdsl.api import loaded_of
from aocdsl.authoring.fuzz import observation, oracle
from aocdsl.authoring.fuzz.campaign import Campaign
from aocdsl.authoring.fuzz.observation import RUN, Outcome
from aocdsl.authoring.fuzz.oracle import Oracle
from aocdsl.cli import fuzz
from aocdsl.support import catalog

COUNTER = """\
//@ state total = 0
start: op*
op: "up" INT   -> up
  | "down" INT -> down
  | "spin"     -> spin
//@ on up(n):   total += n
//@ on down(n): total -= n
//@ on spin():  jump(0)
//@ result sum = total
//@ always "it never goes below -3": total >= -3
%import common (INT, WS)
%ignore WS
"""
SOUND = COUNTER.replace("total >= -3", "total == sum")
ONE_STEP = SOUND.replace("op*", "op")  # Quick to shrink.
FEWER_PROGRAMS = {"disk": 3, "generators": 20, "traps": 5}  # Each of theirs takes the VM a good part of a second.


@pytest.fixture(autouse=True)
def hypothesis_storage(monkeypatch, tmp_path):
    """The command sets this, which must not outlast the test."""
    monkeypatch.setenv("HYPOTHESIS_STORAGE_DIRECTORY", os.environ.get("HYPOTHESIS_STORAGE_DIRECTORY", ".hypothesis"))


def campaign(language, programs, seed=0):
    found = Campaign(loaded_of(language), {})
    found.run(seed, programs, seconds=600)
    return found


@pytest.mark.parametrize("name", catalog.bundled())
def test_a_bundled_language(name, monkeypatch):
    if name == "disk":  # Every program ends, but on a busy machine not within the fuzzer's own limit.
        monkeypatch.setattr("aocdsl.authoring.fuzz.oracle.FEWEST_SECONDS", 120)
        monkeypatch.setattr("aocdsl.authoring.fuzz.oracle.MOST_SECONDS", 120)
    language = aocdsl.load(name)
    found = campaign(language, FEWER_PROGRAMS.get(name, 50))
    if not all(found.valued[query] for query in found.oracle.properties):  # In some languages few programs run.
        found.run(1, 300, seconds=600)
    assert found.counterexample is None, str(found.counterexample)
    assert found.compared > found.tried / 2, list(found.summary())
    assert found.oracle.properties or not language.results
    assert all(found.valued[query] for query in found.oracle.properties), list(found.summary())


def test_a_broken_property_is_shrunk_to_an_example_that_fails_when_pasted(command, write):
    done = command("fuzz", write("counter.lark", COUNTER))
    assert done.status == 1
    assert 'counter.lark:10:5: error: always "it never goes below -3" does not hold' in done.out
    example = done.out.split("\n\n")[1]
    assert example == '//@ example "it never goes below -3":\n//@   | down 4\n//@   total >= -3'
    assert "total = -4" in command("test", write("counter.lark", COUNTER + example), "--engine", "vm").out


def test_a_seed_repeats_and_endless_programs_are_counted(command, write, tmp_path):
    write("counter.lark", SOUND)
    first, again, other = (command("fuzz", "counter.lark", "--programs", 20, "--seed", seed) for seed in (1, 1, 2))
    assert first.status == 0
    assert first.out == again.out
    assert first.out.split("\n")[1:] != other.out.split("\n")[1:]
    assert re.search(r"\d+ ran to the end, \d+ reached the step limit", first.out)
    assert os.listdir(tmp_path) == ["counter.lark"]


def test_numbers_are_steered_towards_those_that_run():
    text = 'start: op+\nop: "at" INT INT\n//@ on op(x, y): emit("ab"[x] * (6 // (y % 4)))'
    text += "\n%import common (INT, WS)\n%ignore WS"
    found = campaign(aocdsl.loads(text), 120)
    assert found.endings["value"] > 15


def test_comments_do_not_spoil_the_programs():
    found = campaign(aocdsl.loads('start: ("a" "b" "c" INT)+\n%import common.INT\n%ignore /#.*/'), 80)
    assert (found.tried, found.endings["syntax"]) == (80, 0)


@pytest.mark.parametrize("start", ["op*", 'op ("," op)*', '(op ";")+', "body\nbody: op*"])
def test_a_failed_program_is_tried_again_without_the_statements_that_fail(start):
    text = f'start: {start}\nop: "a" -> a | "b" -> b | "c" -> b | "d" -> b | "e" -> b\n%ignore " "\n//@ state n = 0\n'
    text += '//@ on a(): n += 1\n//@ on b(): fail("no")\n//@ always "few": n < 4'
    counterexample = campaign(aocdsl.loads(text), 200).counterexample
    assert re.findall("[a-e]", counterexample.request.text) == ["a"] * 4


@pytest.mark.parametrize(
    ("fault", "said", "assertion"),
    [
        (lambda seen: seen | {"sum": Outcome("value", 0)}, "the engines disagree on sum", "sum == 5"),
        (lambda seen: seen | {RUN: Outcome("error", "no")}, "the engines disagree on the run", None),
        (lambda seen: os.kill(os.getpid(), signal.SIGKILL), "native code crashed on the run: the process died", None),
    ],
)
def test_a_faulty_engine_is_caught(monkeypatch, fault, said, assertion):
    observe = observation.observe

    def faulty(language, engine, request):
        seen = observe(language, engine, request)
        total = seen.get("sum", Outcome("unknown"))
        return fault(seen) if engine == "native" and total.kind == "value" and total.value >= 5 else seen

    monkeypatch.setattr(observation, "observe", faulty)
    counterexample = campaign(aocdsl.loads(ONE_STEP), 500).counterexample
    assert counterexample.message.startswith(said)
    assert counterexample.assertion == assertion


@pytest.mark.parametrize(("claim", "is_found"), [("share > 0", False), ("6 // total > 0", True)])
def test_a_property_is_not_blamed_for_the_error_of_a_result_that_ran_out_of_time(monkeypatch, claim, is_found):
    monkeypatch.setattr(oracle, "observe", lambda *given: observation.observe(*given) | {"share": Outcome("unknown")})
    text = f'start:\n//@ state total = 0\n//@ result share = 6 // total\n//@ always "it holds": {claim}'
    assert bool(Oracle(loaded_of(aocdsl.loads(text))).try_program("", {}).counterexample) == is_found


@pytest.mark.parametrize(("one", "other"), [(1, True), (0.0, -0.0), ({1: 2, 3: 4}, {3: 4, 1: 2}), ([1], (1,))])
def test_values_that_python_calls_equal_can_still_disagree(one, other):
    assert Outcome("value", one).agrees_with(Outcome("value", one))
    assert not Outcome("value", one).agrees_with(Outcome("value", other))


def test_a_time_limit_cannot_strike_in_a_hook_of_the_garbage_collector(monkeypatch):
    hooks, try_program = [], Oracle.try_program
    monkeypatch.setattr(Oracle, "try_program", lambda *given: hooks.extend(gc.callbacks) or try_program(*given))
    assert campaign(aocdsl.loads(SOUND), 5).tried == 5
    assert hooks == []
    assert gc.callbacks


def test_it_says_when_the_engines_were_not_compared():
    found = campaign(aocdsl.loads('start: a "x" "y" | b "x" "z"\na: "1"\nb: "1"'), 10)
    assert found.endings["value"] == 2
    [reason] = [line for line in found.summary() if line.startswith("the engines were not compared")]
    assert "the same text could be a or b" in reason


def test_without_hypothesis_it_says_what_to_install(command, monkeypatch):
    monkeypatch.setattr(fuzz, "find_spec", lambda name: None)
    done = command("fuzz", "hex")
    assert (done.status, "pip install '.[fuzz]'" in done.err) == (2, True)
