"""Work that is out of the engines' own hands: in the library, in one call into C, or in printing a result."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import COMMAND, aocdsl

from aocdsl import LimitError, loads
from aocdsl.engine.run import Runner
from aocdsl.job import inputs

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals")

COMPILED = """
//@ import re, sys, time
//@ from functools import cache
//@ state shared = []
//@ result first = 1
//@ result last = shared
//@ @cache
//@ def down(n): return down(n - 1) + 1 if n else 0
start: op*
op: "regex" -> regex | "share" -> share | "clock" INT -> clock | "down" INT INT -> descend
//@ on regex(): print(re.match("(a+)+$", "a" * 50 + "b"))
//@ on share():
//@   for _ in range(60): shared = [shared, shared]
//@ on clock(count):
//@   for _ in range(count): time.time()
//@ on descend(limit, n):
//@   sys.setrecursionlimit(limit)
//@   print(down(n))
%import common (INT, WS)
%ignore WS
"""


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    (path := tmp_path_factory.mktemp("runaways") / "runaways.lark").write_text(COMPILED)
    return path


@pytest.fixture(scope="module")
def language():
    return loads(COMPILED)


def script(code):
    lines = ["import itertools, math, sys", "from collections import Counter, deque", "from itertools import count"]
    lines += ["on start():", *(f"  {line}" for line in code.split("\n"))]
    return "".join(f"//@ {line}\n" for line in lines) + "start:\n"


def test_a_regex_is_stopped_at_its_place(language, engine):
    with pytest.raises(LimitError, match=r":2:1: .*time limit") as caught:
        language.run("clock 1\nregex", engine=engine, timeout=0.1)
    assert caught.value.engine == engine


@pytest.mark.parametrize(
    ("options", "limit"), [(["--timeout=0.3"], "time"), (["--json", "--max-memory=20M"], "memory")]
)
def test_printing_a_huge_result_is_stopped(compiled, engine, options, limit):
    done = aocdsl("run", compiled, "--engine", engine, *options, stdin="share")
    assert done.returncode == 1 and "first" in done.stdout
    assert "runaways.lark:6:" in done.stderr and f"{limit} limit" in done.stderr


def test_clock_readings_are_kept_only_up_to_a_bound(language, engine, monkeypatch):
    monkeypatch.setattr(inputs, "MOST_READINGS", 50)
    jobs, begin = [], Runner.begin
    monkeypatch.setattr(Runner, "begin", lambda run, names: jobs.append(run.job) or begin(run, names))
    language.run("clock 10", engine=engine), language.run("clock 1000", engine=engine)
    assert [(len(job.inputs.readings), job.is_repeatable()) for job in jobs] == [(10, True), (50, False)]


def test_calls_through_a_cache_go_as_deep_as_the_message_says(language, engine):
    assert language.run("down 10 9990", engine=engine).output == "9990\n"
    with pytest.raises(LimitError, match="more than 12,000 deep"):
        language.run("down 12000 20000", engine=engine)


def test_recursion_that_would_overflow_the_c_stack_is_an_error():
    language = loads(script("sys.setrecursionlimit(10**6)\ndef f(x): return sorted([x], key=f)\nf(0)"))
    with ThreadPoolExecutor() as pool, pytest.raises(LimitError, match="too deeply for Python's C stack"):
        pool.submit(language.run, "", engine="vm").result()


@pytest.mark.parametrize(
    "code",
    [
        "-1 in itertools.count(0)",
        "ones = itertools.cycle([1])\n2 in ones",
        "def has(items): return -1 in items\nhas(count())",
        "deque(count(), 0)",
        "Counter(itertools.cycle('ab'))",
        "next(filter(None, itertools.repeat(0)))",
        "math.fsum(range(10**15))",
        "{-1}.isdisjoint(count())",
        "items = deque([], 1)\nitems += count()",
    ],
)
def test_the_vm_stops_c_code_that_draws_on_an_endless_iterator(code):
    with pytest.raises(LimitError, match="20 steps"):
        loads(script(code)).run("", engine="vm", max_steps=20)


@pytest.mark.parametrize(
    "code",
    [
        "bytearray(10**12)",
        "bytes(10**9)",
        "(1).to_bytes(10**9, 'big')",
        "'\\t'.expandtabs(10**9)",
        "pow(2, 10**12)",
        "x = 2\nx **= 10**12",
        "x = 2\nx <<= 10**12",
        "items = []\nitems += range(10**9)",
    ],
)
def test_the_vm_refuses_a_huge_value_before_making_it(code):
    with pytest.raises(LimitError, match="memory limit"):
        loads(script(code)).run("", engine="vm", max_memory=10**8)


def test_a_huge_value_that_is_freed_at_once_still_counts(tmp_path):
    (path := tmp_path / "wide.lark").write_text(script("n = 3\nlen('%300000000d' % n)"))
    shell = ["sh", "-c", '"$@"; exit', "sh"]  # A process inherits its parent's peak of memory, so the parent is small.
    command = [*shell, *COMMAND, "run", path, "--engine=vm", "--max-memory=20M"]
    assert "memory limit" in subprocess.run(command, input="", capture_output=True, text=True).stderr


def test_a_message_that_quotes_a_huge_value_is_within_the_limits():
    with pytest.raises(LimitError, match="time limit"):
        loads(script("t = []\nfor _ in range(60): t = [t, t]\nraise ValueError(t)")).run("", engine="vm", timeout=0.2)


def test_guards_leave_other_uses_of_a_range_alone():
    code = "class Spans:\n  def update(self, span): print(span)\nSpans().update(range(10**9))\n"
    code += "print(dict.fromkeys('a', range(10**9)))"
    assert loads(script(code)).run("", engine="vm").output == "range(0, 1000000000)\n{'a': range(0, 1000000000)}\n"


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_the_command_ends_in_a_call_that_nothing_can_interrupt(tmp_path, options):
    (path := tmp_path / "stuck.lark").write_text(script("drain = [deque][0]\nprint('so far')\ndrain(count(), 0)"))
    done = aocdsl("run", path, "--engine=vm", "--timeout=0.5", *options, stdin="")
    assert done.returncode == 1 and done.stderr.startswith(f"{path}:7:7: error: stopped at the time limit of 0.5 s\n")
    assert (json.loads(done.stdout)["output"] if options else done.stdout) == "so far\n"


def test_a_time_limit_that_strikes_in_a_finalizer_holds_in_any_thread():
    code = "class Slow:\n  def __del__(self):\n    while True: pass\nSlow()\nwhile True: pass"
    with ThreadPoolExecutor() as pool, pytest.raises(LimitError, match="time limit"):
        pool.submit(loads(script(code), trust=True).run, "", engine="vm", timeout=0.1).result()
