"""Sessions over languages whose code is any Python, with a first pass, input and chance."""

import shutil

import pytest
from helpers import EXAMPLES, GRAMMARS
from helpers import aocdsl as command

import aocdsl
from aocdsl import Session

GAME = """
//@ import random, time
//@ state got = []
start: op*
op: "ask" -> ask | "roll" -> roll | "clock" -> clock | "lose" -> lose
//@ on ask(): got.append(input("? "))
//@ on roll(): got.append(random.random())
//@ on clock(): got.append(time.perf_counter_ns())
//@ on lose(): fail("lost")
%ignore /\\s/
"""
SHAPES = """
//@ from collections import defaultdict, deque
//@ class Point:
//@     def __init__(self): self.x, self.twin = 0, self
//@ def counter():
//@     count = 0
//@     def tick():
//@         nonlocal count
//@         count += 1
//@     return tick
//@ state counts = defaultdict(int)
//@ state queue = deque()
//@ state point = Point()
//@ state tick = counter()
//@ state secret = 0
//@ hide secret
start: op*
op: "count" -> count | "push" -> push | "move" -> move | "tick" -> tick
//@ on count(): counts["a"] += 1; secret += 1
//@ on push(): queue.append(Point())
//@ on move(): point.x += 1
//@ on tick(): tick()
%ignore /\\s/
"""
DRAWING = """
//@ state numbers = (n * n for n in range(99))
//@ state got = []
start: op*
op: "draw" -> draw | "lose" -> lose
//@ on draw(): got.append(next(numbers))
//@ on lose(): fail("lost")
%ignore /\\s/
"""
LOGGING = """
//@ param path = ""
//@ param step = 1
//@ state total = 0
start: op*
op: INT -> log | "lose" -> lose
//@ on log(n):
//@     total += n * step
//@     with open(path, "a") as file: file.write(str(n))
//@ on lose(): fail("lost")
//@ result sum = total
%import common.INT
%ignore /\\s/
"""


def test_the_value_of_an_entry_is_echoed_and_hidden_state_is_not_shown():
    session = Session("lox")
    entries = ["var a = 1;", "a + 2;", "fun f() {}", "f();", "f;", "print a;", "a;", "// nothing", '"x" + "y";']
    assert [session.feed(each) for each in entries] == ["", "3\n", "", "", "<fn f>\n", "1\n", "1\n", "", "xy\n"]
    assert "all the state is hidden" in session.feed(":state")
    assert session.feed(":state scope") == "scope = None\n"
    assert "scopes = []" in session.feed(":state all")
    with pytest.raises(aocdsl.UsageError, match="did you mean scope"):
        session.feed(":state scoep")


def test_a_separator_is_no_value_to_echo():
    text = 'start: (double END)*\ndouble: /[0-9]/\nEND: ";"\n//@ on double(n: int): return 2 * n'
    assert Session(aocdsl.loads(text)).feed("4;") == "8\n"


def test_the_text_of_a_value_is_made_within_the_limits():
    code = "//@ class Endless:\n//@   def __str__(self):\n//@     while True: pass\n//@ on go(): return Endless()"
    session = Session(aocdsl.loads(f'start: go*\ngo: "go"\n{code}'), timeout=0.2)
    with pytest.raises(aocdsl.LimitError, match="time limit"):
        session.feed("go")


def test_the_first_pass_reports_all_that_is_wrong_with_an_entry_which_is_dropped():
    session = Session("lox")
    session.feed("var a = 1;")
    with pytest.raises(aocdsl.RunError, match="Already a variable") as caught:
        session.feed("print a; { var b; var b; } return;")
    assert [each.message for each in caught.value.others] == ["Can't return from top-level code."]
    assert (session.program, session.output, session.feed("{ var b = 2; print a + b; }")) == ("var a = 1;", "", "3\n")


@pytest.mark.parametrize("is_own", [True, False])
def test_an_error_shows_the_open_frames_and_the_action_code_of_ones_own_file(is_own, tmp_path):
    language = shutil.copy(GRAMMARS / "lox.lark", tmp_path) if is_own else "lox"
    done = command("repl", language, stdin="fun f() { return -nil; }\nf();\nprint 7;\n")
    assert "<repl>:2: in f\n" in done.stderr and ("in on negate" in done.stderr) == is_own
    assert done.stdout == "7\n"


def test_an_indented_block_ends_at_a_blank_line():
    session = Session(EXAMPLES / "languages" / "recipe.lark")
    for line in ("wait 1", "repeat 2:", "  wait 2", "  wait 3"):
        session.feed(line)
    assert session.is_unfinished
    session.feed("")
    session.feed("wait 4")
    assert session.results["total"] == 15


def test_input_chance_and_clocks_are_the_same_after_going_back():
    session = Session(aocdsl.loads(GAME), input=["one", "two", "three"])
    session.feed("ask roll clock\n:state\nroll ask")
    got = list(session.state.got)
    session.feed(":back 9\n:continue\n:reset\n:undo")
    assert session.state.got == got
    session.feed("ask")
    assert session.state.got == [*got, "three"]


def test_the_input_of_an_entry_that_is_undone_or_fails_is_forgotten():
    session = Session(aocdsl.loads(GAME), input="one\ntwo\nthree\nfour\n")
    session.feed("ask\n:state\nask\n:undo")
    with pytest.raises(aocdsl.RunError, match="lost"):
        session.feed("ask lose")
    session.feed("ask\n:reset\n:undo")
    assert session.state.got == ["one", "four"]
    with pytest.raises(aocdsl.RunError, match="input"):
        session.feed("ask")


def test_a_seed_gives_the_numbers_of_a_run_whatever_is_asked_in_between():
    language = aocdsl.loads(GAME)
    session = Session(language, seed=7)
    session.feed("roll\n:eval random.random()\nroll\n:undo\nroll")
    assert session.state.got == language.run("roll roll", seed=7, engine="vm").state.got


def test_in_a_pipe_input_is_the_next_line_unless_there_is_a_file(tmp_path):
    (tmp_path / "game.lark").write_text(GAME)
    (tmp_path / "lines").write_text("filed\n")
    assert command("repl", "game.lark", stdin="ask\npiped\n", cwd=tmp_path).stdout == "? \ngot = ['piped']\n"
    done = command("repl", "game.lark", "--input", "lines", "--seed", "1", stdin="ask\nroll\n", cwd=tmp_path)
    assert done.stdout.endswith("got = ['filed', 0.13436424411240122]\n")


@pytest.mark.parametrize(
    ("program", "change"),
    [
        ("count", "counts['a']: (none) -> 1"),
        ("push", "queue[0]: (none) -> Point(x=0, twin=Point("),
        ("move", "point.x: 0 -> 1"),
        ("tick", "tick.count: 0 -> 1"),
    ],
)
def test_a_step_shows_what_it_changed_in_any_value(program, change):
    session = Session(aocdsl.loads(SHAPES), program=program)
    before = session.feed(":state")
    shown = session.feed(":step")
    assert change in shown and "secret" not in shown
    session.feed(":back")
    assert session.feed(":state") == before


def test_until_takes_any_expression_and_leaves_no_trace():
    session = Session(aocdsl.loads(SHAPES), program="push count push count push")
    session.feed(':until counts["b"] or sum(each.x + 1 for each in [queue.pop(), *queue]) == 2')
    assert (len(session.state.queue), session.state.counts) == (2, {"a": 1})


def test_a_state_that_cannot_be_copied_is_replayed_from_the_start():
    session = Session(aocdsl.loads(DRAWING))
    session.feed("draw draw\n:state\ndraw\n:undo")
    assert session.evaluate("next(numbers)") == 4
    with pytest.raises(aocdsl.RunError, match="lost"):
        session.feed("draw lose")
    session.feed("draw draw\n:back 3\n:step 2")
    assert session.state.got == [0, 1, 4]


@pytest.mark.parametrize(("state", "log"), [("", "1234"), ("//@ state numbers = (n for n in [1])", "123124")])
def test_a_trusted_file_runs_again_only_when_that_is_asked_for(tmp_path, state, log):
    path = tmp_path / "log"
    session = Session(aocdsl.loads(LOGGING + state, trust=True), {"path": str(path)})
    session.feed("1\n:results\n2\n:eval sum + 1")
    with pytest.raises(aocdsl.RunError, match="lost"):
        session.feed("lose")
    session.feed("3")
    assert path.read_text() == "123"
    session.feed(":undo\n:set step=10\n4")
    assert (path.read_text(), session.results["sum"]) == (log, 43)


def test_a_step_back_in_a_trusted_file_repeats_no_earlier_statement(tmp_path):
    path = tmp_path / "log"
    session = Session(aocdsl.loads(LOGGING, trust=True), {"path": str(path)}, program="1 2 3 lose")
    session.feed(":step 2\n:back\n:step 2")
    with pytest.raises(aocdsl.RunError, match="lost"):
        session.feed(":step")
    assert (path.read_text(), session.state.total) == ("1223", 6)
