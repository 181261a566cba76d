"""Time and step limits, and questions with no answer."""

import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import aocdsl

from aocdsl import LimitError, UsageError, loads

SLEEPER = """
//@ state sleeper = Sleeper()
start: "nap"
//@ on start(): sleeper.nap()
"""
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals")


@pytest.mark.parametrize(
    ("option", "message"), [("--timeout=0.2", "time limit of 0.2 s"), ("--max-steps=5000", "limit of 5,000 steps")]
)
def test_an_endless_program_is_stopped_where_it_is(excess_file, any_engine, option, message):
    done = aocdsl("run", excess_file, option, "--engine", any_engine, stdin="say before\n  spin")
    assert (done.returncode, done.stdout) == (1, "before\n")
    assert done.stderr.startswith(f"<stdin>:2:3: error: stopped at the {message}")


def test_the_step_limit_is_exact(excess, any_engine):
    assert excess.run("say a say b", engine=any_engine, max_steps=2).output == "a\nb\n"
    with pytest.raises(LimitError) as caught:
        excess.run("say a say b say c", engine=any_engine, max_steps=2)
    assert caught.value.column == 13


def test_the_time_limit_holds_in_any_thread(excess, engine):
    with ThreadPoolExecutor() as pool, pytest.raises(LimitError, match="time limit") as caught:
        pool.submit(excess.run, "spin", engine=engine, timeout=0.1).result()
    assert caught.value.engine == engine
    assert excess.run("def 3", engine=engine).results["answer"] == 3


@posix
@pytest.mark.parametrize("choice", ["vm", "auto"])
def test_the_time_limit_ends_one_huge_operation(excess, excess_file, choice):
    done = aocdsl("run", excess_file, "--timeout=0.2", "--engine", choice, stdin="power 1000000000", timeout=30)
    assert done.returncode == 1 and "time limit" in done.stderr


@posix
def test_the_time_limit_wakes_a_plugin_that_swallows_exceptions():
    class Sleeper:
        def nap(self):
            try:
                signal.pause()
            except BaseException:
                signal.pause()

    with pytest.raises(LimitError, match="time limit"):
        loads(SLEEPER, backends=[Sleeper]).run("nap", timeout=0.1)


def test_the_time_limit_covers_parsing(excess):
    with pytest.raises(LimitError, match="time limit"):
        excess.run("def 1\n" * 2_000_000, engine="vm", timeout=0.1)


@pytest.mark.parametrize("limit", [{"timeout": 0}, {"timeout": float("nan")}, {"max_steps": -1}, {"max_memory": "1G"}])
def test_a_senseless_limit_is_refused(excess, limit):
    with pytest.raises(UsageError, match=next(iter(limit))):
        excess.run("", **limit)


def test_a_question_with_no_answer_ends(engine):
    done = aocdsl("run", "firewall", "--engine", engine, stdin="0: 2\n1: 2")
    assert (done.returncode, done.stdout) == (1, "part1: 0\n")
    assert "no part2" in done.stderr and "there is none" in done.stderr
