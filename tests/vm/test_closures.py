"""A large program is run as it is parsed, and a hot Block gets code of its own. Neither may change what a run does."""

import subprocess
import sys
from pathlib import Path

import pytest

import aocdsl
from aocdsl.api import loaded_of
from aocdsl.authoring.examples import job_of
from aocdsl.engine.run import Runner
from aocdsl.grammar.grammar import Grammar
from aocdsl.job import recursion_limit, watchdog
from aocdsl.job.job import Limits
from aocdsl.vm import blocks, program

ROOT = Path(__file__).parents[2]
FEATURES = ("arguments", "block_values", "blocks", "newline_demanded", "output", "rule_types", "tree_shaping")
FILES = [ROOT / "tests" / "features" / f"{name}.lark" for name in FEATURES]
FILES += [ROOT / "grammars" / f"{name}.lark" for name in ("calc", "gcode", "lox", "stream")]
ORDERS = """
//@ param first = 0
//@ state total = first
start: (order _NL)+ | order
order: "add" INT -> add | "say" -> say | "ask" -> ask | "fail" -> fail | "halt" -> halt | "spin" -> spin
//@ on add(n): total += n
//@ on say(): print(total)
//@ on ask(): total += int(input())
//@ on fail(): fail("it failed")
//@ on halt(): halt()
//@ on spin():
//@   while total: pass
//@ result sum = total
//@ result sums = [rerun(sum, first=n) for n in range(20)]
%import common (INT, WS_INLINE)
%import common.NEWLINE -> _NL
%ignore WS_INLINE
"""


@pytest.fixture
def eager(monkeypatch):
    monkeypatch.setattr(program, "LARGE_BYTES", -1)


def outcomes(language):
    """All that can be seen of each example: how it ends, what it prints, and its claims."""
    for test in language.spec.tests:
        job = job_of(language, test, Limits(max_steps=10_000))
        run = Runner(language, job, "vm")
        try:
            run.begin()
            yield [run.answer(name) for name in test.queries], job.output.text
        except aocdsl.Error as error:
            yield error.message, error.place, error.context, job.output.text


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_examples_end_alike(path, monkeypatch):
    language = loaded_of(aocdsl.load(path)).with_claims()
    usual = list(outcomes(language))
    monkeypatch.setattr(program, "LARGE_BYTES", -1)
    monkeypatch.setattr(blocks, "CALLS_WHILE_COLD", 1)
    assert list(outcomes(language)) == usual


@pytest.mark.parametrize("order", ["say", "ask", "fail", "halt", "spin", "add 1\n" * 20 + "add 1"])
def test_a_late_syntax_error_comes_first(eager, monkeypatch, order):
    monkeypatch.setattr(watchdog, "FIRST_SECONDS", 0.05)
    seen, lines = [], iter(["1"])
    with pytest.raises(aocdsl.ParseError, match="oops"):
        aocdsl.loads(ORDERS).run(f"add 1\n{order}\nadd 1\noops", engine="vm", on_output=seen.append, input=lines)
    assert (seen, list(lines)) == ([], ["1"])


def test_a_late_syntax_error_comes_before_a_limit(eager):
    with pytest.raises(aocdsl.ParseError):
        aocdsl.loads(ORDERS).run("add 1\nspin\nadd 1\noops", engine="vm", max_steps=100)


def test_an_endless_loop_in_a_sound_program_meets_its_limit(eager, monkeypatch):
    monkeypatch.setattr(watchdog, "FIRST_SECONDS", 0.01)
    with pytest.raises(aocdsl.LimitError, match=r"2:1: .*time limit"):
        aocdsl.loads(ORDERS).run("add 1\nspin\nadd 1", engine="vm", timeout=0.3)


def test_a_run_that_starts_again_for_its_last_newline_does_nothing_twice(eager):
    run = aocdsl.loads(ORDERS).run("add 1\nsay\nask\nsay\nadd 4", engine="vm", input="2\n9", max_steps=5)
    assert (run.output, run.results["sum"]) == ("1\n3\n", 7)


@pytest.mark.parametrize(("lines", "most_parses"), [(2, 2), (10_000, 8)])
def test_reruns_do_not_each_parse(monkeypatch, lines, most_parses):
    language, reduce, parses = aocdsl.loads(ORDERS), Grammar.reduce, []
    monkeypatch.setattr(Grammar, "reduce", lambda *given, **named: parses.append(1) or reduce(*given, **named))
    assert language.run("add 1\n" * lines, engine="vm").results["sums"] == list(range(lines, lines + 20))
    assert len(parses) <= most_parses


PEAK_OF_A_RUN = """
import sys, tracemalloc, aocdsl
language, text = aocdsl.load(sys.argv[1]), sys.stdin.read()
peaks = []
for _ in range(4):  # The first run imports and compiles, and a table of Python's own may grow during any.
    tracemalloc.start()
    language.run(text, engine="vm")
    peaks.append(tracemalloc.get_traced_memory()[1])
    tracemalloc.stop()
print(min(peaks))
"""


@pytest.mark.parametrize(
    ("name", "text", "most"),
    [
        ("hex", "ne," * 20_000 + "n", 10),
        ("stream", "{" + "{<ab!c>}," * 6_000 + "{}}", 10),
        ("dance", "s1,x3/14,pe/b," * 4_000 + "s1", 100),
        ("calc", "x = 1\n" + "x = x + 1\n" * 5_000, 100),
        ("brainfuck", "+>-<" * 12_000, 100),
        ("lox", "var a = 0;\n" + "a = a + 1;\n" * 4_000, 100),
    ],
    ids=lambda value: str(value)[:6],
)
def test_memory_for_each_byte_of_a_large_program(name, text, most):
    """In a process of its own, since CPython sizes each `here` for the notes of all the languages that have run."""
    command = [sys.executable, "-c", PEAK_OF_A_RUN, name]
    assert int(subprocess.check_output(command, input=text, text=True)) < most * len(text)


def test_an_expression_of_any_depth(monkeypatch):
    monkeypatch.setattr(recursion_limit, "SPARE_FRAMES", 0)
    assert aocdsl.load("calc").run("print 0" + "+1" * 40_000, engine="vm").output == "40000\n"
