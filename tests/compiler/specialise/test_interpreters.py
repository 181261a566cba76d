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
    wanted, specialising = outcome(language, program, "vm"), Specialising(monkeypatch)
    assert outcome(language, program) == wanted and wanted[1]
    profile = evenly(specialising.profile)
    specialising.use(language, partly(profile, seed) if seed % 2 else profile)
    assert outcome(language, program) == wanted, program
    assert len(specialising.profile.blocks) < len(profile.blocks)
