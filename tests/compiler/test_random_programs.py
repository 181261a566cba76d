"""Random programs do in native code what they do under CPython.

`make campaign` tries many more. To try certain ones, set AOCDSL_TEST_SEEDS to a range such as 100:200.
"""

import ast
import os
import random
from collections import Counter
from itertools import product

import pytest
from program_writer import IntegerProgram, Program
from specialising import Specialising, outcome

import aocdsl
from aocdsl.compiler.specialise import evaluator, inlining

SEEDS = range(*map(int, os.environ.get("AOCDSL_TEST_SEEDS", "0:2").split(":")))
FUNCTIONS_IN_A_PROGRAM = 12
ARGUMENTS = [0, 1, 2, 5, -4]


def on_cpython(program, name, k):
    """What a function has noted, or None if it fails."""
    names = {"__name__": "__main__"}
    exec(program.source, names)
    try:
        return names["attempt"](names[name], k)
    except Exception:
        return None


def natively(language, name, k):
    try:
        return language.run("", {"argument": k}, "native", results=[f"of_{name}"], timeout=60).results[f"of_{name}"]
    except aocdsl.RunError:
        return None


def language_of(source, names):
    lines = ["param argument = 0", *source.splitlines(), *(f"result of_{x} = attempt({x}, argument)" for x in names)]
    return aocdsl.loads("".join(f"//@ {line}\n" for line in lines) + "start:\n", trust=True)


class ThroughPython(ast.NodeTransformer):
    """Sends some of a program's literals to Python and back, so that they are dynamic, or are Python's own tuples."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def visit(self, node):
        if isinstance(node, ast.ClassDef | ast.JoinedStr | ast.pattern):
            return node
        is_literal = isinstance(node, ast.Constant | ast.Tuple)
        is_plain = is_literal and not any(isinstance(each, ast.Name | ast.List) for each in ast.walk(node))
        if is_plain and self.random.random() < 0.15:
            return ast.Call(ast.Name("through"), [node], [])
        return self.generic_visit(node)

    def source(self, source):
        opening = 'from contextvars import ContextVar\nthrough = ContextVar("unset").get\n'
        return opening + ast.unparse(self.visit(ast.parse(source)))


@pytest.mark.parametrize("has_python_objects", [False, True], ids=["native", "python objects"])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_program_does_what_it_does_under_cpython(seed, has_python_objects, record_property):
    program = Program(seed, FUNCTIONS_IN_A_PROGRAM // 4 if has_python_objects else FUNCTIONS_IN_A_PROGRAM)
    source = ThroughPython(seed).source(program.source) if has_python_objects else program.source
    names = list(program.functions)
    language, verdicts, differences = language_of(source, names), Counter(), []
    for name, k in ((name, k) for name in names for k in ARGUMENTS):
        wanted, got = on_cpython(program, name, k), natively(language, name, k)
        verdicts["answered alike" if wanted else "failed alike"] += got == wanted
        if got != wanted:
            verdicts["DIFFERED"] += 1
            differences.append(f"{program.functions[name]}\nk = {k}\nCPython: {wanted}\nnative:  {got}")
    record_property("verdicts", dict(verdicts))
    assert not differences, differences[0]
    if "AOCDSL_TEST_SEEDS" not in os.environ:  # A campaign prints its totals, since one program may seldom answer.
        assert verdicts["answered alike"] > verdicts.total() / 3, verdicts


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_program_does_the_same_when_it_is_specialised(seed, monkeypatch):
    """Each function is called by a Block, and the partial evaluator looks into all the calls that it can."""
    program = Program(seed, FUNCTIONS_IN_A_PROGRAM // 4)
    names = list(program.functions)
    lines = ["param argument = 0", "param which = 0", "state noted = None", "result outcome = noted"]
    lines += [*program.source.splitlines(), "on start(*calls: Block): calls[which]()"]
    lines += [f"on call_{name}(): noted = attempt({name}, argument)" for name in names]
    grammar = [f"start: {' '.join(f'call_{name}' for name in names)}", *(f'call_{name}: "."' for name in names)]
    language = aocdsl.loads("".join(f"//@ {line}\n" for line in lines) + "\n".join(grammar), trust=True)
    specialising, text, blocks = Specialising(monkeypatch), "." * len(names), {}
    monkeypatch.setattr(inlining, "LARGEST", 5000)
    monkeypatch.setattr(inlining, "LARGEST_INLINED", 5000)
    monkeypatch.setattr(evaluator.Frame, "is_eager", property(lambda _: True, lambda *_: None))
    for which in range(len(names)):
        outcome(language, text, params={"which": which})
        blocks |= specialising.profile.blocks
    specialising.use(language, specialising.profile._replace(blocks=blocks))
    for (which, name), k in product(enumerate(names), ARGUMENTS):
        got, _ = outcome(language, text, params={"which": which, "argument": k}, timeout=600)
        noted = got["outcome"] if isinstance(got, dict) else None
        assert noted == on_cpython(program, name, k), f"{program.functions[name]}\nk = {k}"
        assert not specialising.profile.blocks


@pytest.mark.parametrize("seed", SEEDS)
def test_random_arithmetic_on_ints_of_any_size_is_cpythons(seed):
    program = IntegerProgram(seed, FUNCTIONS_IN_A_PROGRAM)
    names = {}
    exec(program.source, names)
    results = [f"result of_{name} = [{name}(*pair) for pair in pairs]" for name in program.functions]
    lines = [*program.source.splitlines(), *results]
    run = aocdsl.loads("".join(f"//@ {line}\n" for line in lines) + "start:\n").run("", engine="native", timeout=60)
    for name, source in program.functions.items():
        assert run.results[f"of_{name}"] == [names[name](*pair) for pair in names["pairs"]], source
