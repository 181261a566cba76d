"""Interpreters do the same when specialised to their programs. The VM, where CPython runs the actions, is the oracle.

`make campaign` tries many more programs.
"""

import os
import random
from functools import cache
from pathlib import Path

import pytest
from lox_writer import LoxProgram
from specialising import Specialising, evenly, outcome

import aocdsl
from aocdsl.api import loaded_of
from aocdsl.compiler import translate

ROOT = Path(__file__).parents[3]
FILES = {"lox": "grammars/lox.lark", "envs": "benchmarks/programs/envs.lark"}
SEEDS = range(*map(int, os.environ.get("AOCDSL_TEST_SEEDS", "0:2").split(":")))


@cache
def interpreter(name):
    return aocdsl.load(ROOT / FILES[name], trust=True)


def partly(profile, seed):
    """With some Blocks and samples left out, so that guards fail, and general and specialised code call each other."""
    chance = random.Random(seed)
    blocks = {node: calls for node, calls in sorted(profile.blocks.items()) if chance.random() < 0.7}
    return profile._replace(blocks=blocks, samples={each for each in sorted(profile.samples) if chance.random() < 0.7})


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_program(name, seed, monkeypatch):
    language, program = interpreter(name), LoxProgram(seed, has_classes=name == "lox").source
    (on_vm, output), specialising = outcome(language, program, "vm"), Specialising(monkeypatch)
    wanted = outcome(language, program)
    # Where a cleanup has tried to swallow a failure, the VM shows the line that raised it again.
    assert wanted[1] == output and (wanted[0] == on_vm or (name == "envs" and wanted[0][:3] == on_vm[:3]))
    profile = evenly(specialising.profile)
    specialising.use(language, partly(profile, seed) if seed % 2 else profile)
    assert outcome(language, program) == wanted, program
    assert len(specialising.profile.blocks) < len(profile.blocks)


# It recurses until the stack overflows, by ways that pass different numbers of Blocks.
DEEP = """
var deepest = 0;
class Diver { down(n) { if (n > 9000) print n; { { return this.turn(n + 1); } } } turn(n) { return sink(n); } }
fun sink(n) { deepest = n; if (n > 1200) print n; return Diver().down(n); }
sink(0);
"""


def test_the_limit_on_depth_is_met_at_the_same_call(monkeypatch):
    language, specialising = interpreter("lox"), Specialising(monkeypatch)
    wanted = outcome(language, DEEP)
    specialising.use(language, evenly(specialising.profile))
    assert outcome(language, DEEP) == wanted and wanted[0][0] == "Stack overflow." and wanted[1]


TYPICAL = """
class Box { init(x) { this.content = x; } get() { return this.content; } }
fun sum(n) { if (n < 1) return 0; return Box(n).get() + sum(n - 1); }
for (var i = 0; i < 5; i = i + 1) print sum(i);
"""


def specialised_c(profile):
    """Of the procedures that are made for the program alone."""
    files = translate.specialise(loaded_of(interpreter("lox")).spec, profile).files
    return "".join(each.body for each in files.definitions.values() if "m->depth_limit)" in each.body)


@pytest.mark.parametrize(
    ("optimisation", "sign"),
    [("inlining", "list_holds"), ("jumps", "note_raise"), ("escapes", "note_raise"), ("caches", "dict_cached_entry")],
)
def test_each_optimisation_can_be_switched_off(optimisation, sign, monkeypatch):
    language, specialising = interpreter("lox"), Specialising(monkeypatch)
    monkeypatch.setenv("AOCDSL_SWITCH_OFF", optimisation)
    outcome(language, TYPICAL)
    profile = evenly(specialising.profile)
    assert sign not in specialised_c(profile) and sign in specialised_c(profile._replace(switched_off=frozenset()))
    specialising.use(language, profile)
    assert outcome(language, TYPICAL) == ({}, "0\n1\n3\n6\n10\n") and not specialising.profile.blocks


TRUTHS = """
//@ state values = [True, False, 0, 2, 0.5, "", "a", None]
//@ state count = 0
//@ on start(test: Block):
//@     for value in values * 2:
//@         values.insert(0, values.pop())
//@         if test(): count += 1
//@ on first(): return values[0]
//@ result truths = count
start: first
first: "first"
"""


def test_a_value_of_several_kinds_is_unboxed_to_be_tested(monkeypatch):
    language, specialising = aocdsl.loads(TRUTHS), Specialising(monkeypatch)
    outcome(language, "first")
    specialising.use(language, evenly(specialising.profile))
    assert outcome(language, "first") == ({"truths": 8}, "")
