"""Breakpoints in a language's own code."""

import subprocess
import sys

import pytest

import aocdsl
from aocdsl import Session

LANGUAGE = """\
//@ param scale = 1
//@ state stack = []
start: push*
push: INT
//@ on push(n):
//@     scaled = n * scale
//@     stack.append(100 // scaled)
//@ def drain():
//@     "Adds up the stack."
//@     taken = []
//@     while stack:
//@         taken.append(stack.pop())
//@     return sum(taken) + size
//@ def depth(n): return n and depth(n - 1) + 1
//@ result size = len(stack)
//@ result total = drain()
//@ result low, high = min(stack), depth(2)
//@ result doubled = rerun(size, scale=2)
%import common (INT, WS)
%ignore WS
"""
RESULTS = "size: 3\ntotal: 173\nlow: 20\nhigh: 2\ndoubled: 3\n"


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "stack.lark").write_text(LANGUAGE)
    return tmp_path / "stack.lark"


@pytest.fixture
def session(path):
    return Session("stack.lark", program="1 2 5")


def test_a_line_of_an_action_pauses_in_each_call(session):
    assert session.feed(":break stack.lark:7") == "breakpoints: stack.lark:7\n"
    for n, stack in ((1, []), (2, [100]), (5, [100, 50])):
        shown = session.feed(":continue")
        assert f"  stack.lark:7: in on push: stack.append(100 // scaled)\n    n = {n}    scaled = {n}\n" in shown
        assert session.evaluate("scaled, stack") == (n, stack)


def test_steps_go_by_lines_as_far_as_the_next_action_and_back_leaves_the_action(session):
    assert "stack.lark:6: in on push" in session.feed(":break push\n:continue")
    assert "stack.lark:7: in on push" in session.feed(":step")
    assert session.feed(":step").startswith("step 1\n  ran ")
    assert "step 1\n  ran " in session.feed(":continue\n:step\n:back")
    assert session.state.stack == [100]


def test_continue_goes_on_into_the_results_which_questions_do_not_disturb(session):
    assert "size: 3\nbreakpoint at stack.lark:12\n" in session.feed(":break stack:12\n:continue")
    session.feed(":continue")
    assert session.state.stack == [100, 50]
    assert session.evaluate("taken.pop(), stack.pop(), size") == (20, 50, 1)
    assert session.feed(":where").endswith("  stack.lark:16: in the file: result total = drain()\n")
    session.feed(":until len(taken) == 3")
    assert RESULTS.removeprefix("size: 3\n") in session.feed(":clear\n:continue")
    assert session.state.stack == [100, 50, 20]


def test_results_pauses_too_and_any_change_leaves_the_result(session):
    session.feed(":continue\n:break drain")
    assert session.feed(":results total").startswith("breakpoint at stack.lark:10\n")
    session.feed(":until len(stack) == 1\n:back")
    assert session.state.stack == [100, 50]
    session.feed(":continue\n:until len(stack) == 1\n10")
    assert session.state.stack == [100, 50, 20, 10]


def test_a_recursive_def_of_one_line_pauses_once_in_each_call(session):
    session.feed(":break depth")
    assert [session.feed(":continue") and session.evaluate("n") for _ in range(3)] == [2, 1, 0]
    assert session.feed(":continue").startswith("low: 20\nhigh: 2\ndoubled: 3\nfinished after 3 steps")


def test_a_rerun_pauses_in_the_actions_and_takes_no_steps(session):
    session.feed(":continue\n:break stack.lark:7\n:results doubled\n:continue")
    assert session.evaluate("scaled, stack") == (4, [50])
    assert "doubled: 3\nfinished after 3 steps" in session.feed(":clear\n:continue")


def test_a_failure_after_a_pause_leaves_the_run_before_its_step(path):
    session = Session(path, program="1 0")
    with pytest.raises(aocdsl.RunError, match="division by zero"):
        session.feed(":break push\n:continue\n:continue\n:continue")
    assert session.feed(":where").startswith("step 1\n  ran ")


def test_a_result_that_fails_leaves_the_run_at_its_end(path):
    session = Session(path, program=" ")
    with pytest.raises(aocdsl.RunError, match="min") as failure:
        session.feed(":break low\n:continue\n:continue")
    assert failure.value.line == 17
    assert session.feed(":continue").startswith("doubled: 0\nfinished")


def test_a_base_has_its_own_lines(path):
    path.with_name("more.lark").write_text('//@ extends "stack.lark"\n//@ result more = drain() + 1\n')
    session = Session("more.lark", program="1")
    assert "stack.lark:10: in drain" in session.feed(":break stack.lark:8\n:continue")
    assert "breakpoint at more.lark:2" in session.feed(":clear drain\n:break more\n:continue")


@pytest.mark.parametrize(
    ("where", "problem"),
    [("stack.lark:3", "starts at stack.lark:3"), ("other.lark:7", "there is in stack.lark"), ("drian", "mean drain")],
)
def test_a_place_with_no_code_is_refused(session, where, problem):
    with pytest.raises(aocdsl.UsageError, match=problem):
        session.feed(f":break {where}")


def test_breakpoint_opens_pdb_on_the_runs_input_and_output(path, monkeypatch):
    monkeypatch.delenv("PYTHONBREAKPOINT", raising=False)
    path.write_text(LANGUAGE.replace("scaled = n * scale", "scaled = n * scale; breakpoint()"))
    command = [sys.executable, "-m", "aocdsl", "run", "stack.lark", "program.txt", "--trust", "--result=size"]
    path.with_name("program.txt").write_text("4")
    done = subprocess.run(command, input="p scaled + scale, stack\ncontinue\n", capture_output=True, text=True)
    assert "(5, [])" in done.stdout
    assert done.stdout.endswith("1\n")
    done = subprocess.run(command, input="quit\ny\n", capture_output=True, text=True)
    assert done.returncode == 1
