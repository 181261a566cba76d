import subprocess
import sys

import pytest

import aocdsl
from aocdsl.api import loaded_of
from aocdsl.authoring import coverage
from aocdsl.authoring.examples import program_of
from aocdsl.support import catalog

COUNTER = """\
//@ state total = 0
start: op*
op: "add" INT -> add
  | "div" INT -> div
  | "spin"    -> spin
//@ on add(n): total += n
//@ on div(n): total //= n
//@ on spin(): jump(0)
//@ result sum = total
//@ result share = 12 // total
%import common (INT, WS)
%ignore WS
"""
GOOD = '//@ example "adds":\n//@   | add 2\n//@   sum == 2\n'
WRONG = '//@ example "miscounts":\n//@   | add 2 add 3\n//@   sum == 6 and share > 0\n'
NEEDS_EARLEY = """\
start: first "x" "y" | second "x" "z"
first: "a"
second: "a"
//@ example "looks ahead":
//@   | axz
//@   len(source) == 3
"""


def test_a_passing_example_and_the_alternatives_that_it_misses(command, write):
    done = command("test", write("counter.lark", COUNTER + GOOD))
    assert (done.status, done.out) == (0, "counter: 1 passed on vm and native; 2 of 4 alternatives reached\n")
    listed = command("test", "counter.lark", "--coverage", "--engine", "vm").out
    assert "counter.lark:4:5: note: no example reaches div in rule op" in listed


def test_a_failure_shows_its_place_assertion_values_and_state(command, write):
    done = command("test", write("counter.lark", COUNTER + WRONG))
    assert done.status == 1
    assert done.out.startswith(
        'counter.lark:13: example "miscounts" failed on vm and native\n'
        "counter.lark:15:7: error: this assertion is false\n"
        "  //@   sum == 6 and share > 0\n"
        "        ^\n"
        "  actual values:\n    sum = 5\n    share = 2\n"
        "  final state:\n    total = 5\n"
    )


@pytest.mark.parametrize(
    ("body", "status", "said"),
    [
        (["| div 0", 'fails "by zero"'], 0, "1 passed"),
        (["| add x", 'fails "unexpected"'], 0, "1 passed"),
        (["| add 0", 'fails "by zero"', "sum == 0"], 0, "1 passed"),
        (["| add 0", 'fails "by zero"', "sum == 1"], 1, "this assertion is false"),
        (["| add 1", 'fails "by zero"'], 1, "but there was none\n"),
        (["| div 0", 'fails "other"'], 1, "by zero (expected an error that says 'other')"),
        (["| div 0", 'fails "by zero"', "sum == 0"], 1, "only its `output` can be checked"),
        (["| div 0", 'fails "by zero"', "output == ''"], 0, "1 passed"),
        (["| div 0", 'fails "by zero"', "output == 'x'"], 1, "this assertion is false"),
        (["| no program", "1 + 1 == 2"], 1, 'unexpected "no"'),
        (["| add 0", "share == 1"], 1, "could not be worked out"),
        (["| add 0", "sum == 0"], 0, "1 passed"),
        (["| add 7", "| add 1 div 0"], 1, "counter.lark:15:15: error: division by zero"),
        (["| add 7", "| div 0"], 1, "final state:\n    total = 7"),
    ],
)
def test_errors(command, write, body, status, said):
    example = '//@ example "it":\n' + "".join(f"//@   {line}\n" for line in body)
    done = command("test", write("counter.lark", COUNTER + example), "--engine", "vm")
    assert (done.status, said in done.out) == (status, True), done.out


def test_an_error_that_both_engines_meet_is_shown_once(command, write):
    done = command("test", write("counter.lark", COUNTER + '//@ example "it":\n//@   | add 7 div 0'))
    assert done.out.startswith('counter.lark:13: example "it" failed on vm and native\n')
    assert (done.out.count("by zero"), done.out.count("total = 7")) == (1, 1)


def test_an_endless_example_fails_on_both_engines(command, write):
    done = command("test", write("counter.lark", COUNTER + '//@ example "spins":\n//@   | spin'), "--timeout", "0.2")
    assert done.status == 1
    assert "failed on vm and native" in done.out
    assert "time limit" in done.out


def test_what_native_code_cannot_run_is_no_native_pass(command, write):
    done = command("test", write("earley.lark", NEEDS_EARLEY))
    assert done.status == 0
    assert "was not run on native: " in done.out
    assert "1 passed on vm; 1 not run on native" in done.out
    assert command("test", "earley.lark", "--engine", "native").status == 1


def test_a_language_that_does_not_compile_runs_only_on_the_vm(command, write):
    text = "start: INT\n//@ on start(n): dir()\n%import common.INT\n"
    text += '//@ example "puts":\n//@   | 1'
    done = command("test", write("boxed.lark", text), "--trust")
    assert "1 passed on vm; 1 not run on native" in done.out


def test_every_file_is_tried_and_the_worst_status_given(command, write):
    write("a.lark", "//@ result it =\nstart:")
    write("b.lark", COUNTER + GOOD)
    write("imported.lark", 'word: "a"')
    done = command("test", "--engine", "vm")
    assert done.status == 3
    assert done.err.startswith("a.lark:1:")
    assert done.out.endswith("b: 1 passed on vm; 2 of 4 alternatives reached\n")


@pytest.mark.parametrize(
    ("grammar", "programs", "missed"),
    [
        ('start: "a"? "b"? "c"*', ["a"], []),
        ('start: ("a" | "b" | "c")+', ["ab"], [(1, 21)]),
        ('start: "a" -> same\n | "b" -> same', ["b"], [(1, 8)]),
        ('start: _x\n_x: "a" | y\n?y: "b" | /c+/', ["cc"], [(2, 5), (3, 5)]),
        ('start: two{"a"} two{b}\ntwo{x}: x x | "-"\nb: "b"', ["aa-"], [(3, 4)]),
        ('start: a "x" "y" | b "x" "z"\na: "1"\nb: "1"', ["1xz"], [(1, 8), (2, 4)]),
        ('start: "a" "\\n" | "b"~2..3 "\\n"', ["a", "not a program"], [(1, 19)]),
    ],
)
def test_alternatives_are_counted_as_written(grammar, programs, missed):
    found = coverage.measure(loaded_of(aocdsl.loads(grammar)).spec.grammar, programs)
    assert [(each.place.line, each.place.column) for each in found.missed] == missed


@pytest.mark.parametrize("name", catalog.bundled())
def test_a_bundled_language_reaches_all_its_alternatives(name):
    spec = loaded_of(aocdsl.load(name)).spec
    assert coverage.measure(spec.grammar, [program_of(test.example).text for test in spec.tests]).missed == []


def run_pytest(folder, *arguments):
    command = [sys.executable, "-m", "pytest", "-v", "-rs", "-p", "no:hypothesispytest", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120).stdout


def test_the_pytest_plugin_is_opt_in_and_makes_an_item_for_each_example(tmp_path, write):
    write("counter.lark", COUNTER + GOOD + WRONG)
    write("earley.lark", NEEDS_EARLEY)
    assert "collected 0 items" in run_pytest(tmp_path)
    write("pytest.ini", "[pytest]\naddopts = -p aocdsl.authoring.pytest_plugin")
    together = run_pytest(tmp_path)
    assert "counter.lark::adds PASSED" in together
    assert "sum = 5" in together
    assert "1 failed, 2 passed, 1 warning" in together
    split = run_pytest(tmp_path, "-o", "aocdsl_split_engines=true")
    assert "earley.lark::looks ahead[native] SKIPPED" in split
    assert "2 failed, 3 passed, 1 skipped" in split
