"""Which engine `auto` chooses, and that changing engines never shows in the answer."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from helpers import EXAMPLES, aocdsl

from aocdsl import LimitError, load, loads
from aocdsl.engine import history
from aocdsl.engine import race as policy
from aocdsl.engine import run as runs
from aocdsl.native import builds

COUNTER = """
//@ param boost = 1
//@ state number = 1

start: command*
command: "say" INT   -> say
       | "count" INT -> count
       | "shift" INT -> shift

//@ on shift(bits): number <<= bits * boost
//@ on say(times):
//@   for line in range(times):
//@     emit(f"é{line}\\n")
//@ on count(times):
//@   for _ in range(times):
//@     number = number * 7 % 1000003

//@ result plain = number
//@ result squared = number * number
//@ result boosted = rerun(plain, boost=10)
//@ result later = number + 1

%import common (INT, WS)
%ignore WS
"""
EARLEY = """
start: (first "x" "y" | second "x" "z")
first: "a"
second: "a"
//@ result size = len(source)
"""
LARGE = "count 1" + " " * policy.LARGE_PROGRAM_BYTES
HUGE = "count 1" + " " * policy.HUGE_PROGRAM_BYTES
LONG = 40_000_000  # Rounds that take the VM several times as long as the compiler takes.
ENDLESS = f"count {10**15}"
NO_COMPILER = "import sys; sys.modules['ziglang'] = None; from aocdsl.cli import main; sys.exit(main())"


@pytest.fixture
def file(tmp_path):
    """The language in a folder where it has never been met."""
    (tmp_path / "counter.lark").write_text(COUNTER, encoding="utf-8")
    return tmp_path / "counter.lark"


@pytest.fixture
def patient(monkeypatch):
    """However slow the machine, no job turns out to be long."""
    monkeypatch.setattr(policy, "PATIENCE_SECONDS", 1000)


@pytest.fixture
def impatient(monkeypatch):
    """However fast the machine, a job is long as soon as the VM is looked at."""
    monkeypatch.setattr(policy, "PATIENCE_SECONDS", 0)


@pytest.fixture
def stuck_compiler(monkeypatch, tmp_path):
    """A compiler that never ends, and the file that it makes as it begins."""
    if sys.platform == "win32":
        pytest.skip("needs a POSIX shell")
    monkeypatch.setenv("CC", f"sh -c 'touch {tmp_path}/compiling; sleep 600'")
    return tmp_path / "compiling"


@pytest.fixture(scope="module")
def warm():
    language = loads(COUNTER)
    language.run("", engine="native")
    return language


def lines(count):
    return "".join(f"é{line}\n" for line in range(count))


def test_a_small_job_runs_on_the_vm_until_there_is_a_build(file, patient):
    assert [load(file).run("count 1", engine=each).engine for each in ("auto", "native", "auto")] == [
        "vm",
        "native",
        "native",
    ]
    file.write_text(COUNTER + "// Edited.", encoding="utf-8")
    assert load(file).run("count 1").engine == "vm"


def test_a_job_that_was_long_waits_for_the_compiler_after_an_edit_until_it_is_short(file, patient, monkeypatch):
    def engine_after(edit, program="count 1"):
        file.write_text(f"{COUNTER}//@ {edit}", encoding="utf-8")
        run = load(file).run(program)
        assert run.results["plain"] == 7 and dict(run.results)
        return run.engine

    monkeypatch.setattr(history, "BUILD_SECONDS_A_BYTE", 0)
    monkeypatch.setattr(history, "LEAST_BUILD_SECONDS", 0.3)
    clock = count()
    with monkeypatch.context() as slowly:
        slowly.setattr(runs, "monotonic", lambda: next(clock))
        assert engine_after("first = 1") == "vm"
        slowly.setattr(runs, "monotonic", lambda: next(clock) / 10)
        assert [engine_after("second = 2"), engine_after("other = 2", "count 01")] == ["native", "vm"]
    monkeypatch.setattr(runs, "monotonic", lambda: next(clock) / 10_000)
    assert [engine_after("third = 3"), engine_after("fourth = 4")] == ["native", "vm"]


def test_a_large_job_does_not_wait_for_the_compiler(file, stuck_compiler):
    run = load(file).run(LARGE)
    assert (run.engine, run.results["plain"]) == ("vm", 7)


def test_a_huge_job_waits_for_the_compiler(file, patient):
    assert load(file).run(HUGE).engine == "native"


def test_a_long_job_moves_to_native_code(file, impatient):
    run = load(file).run(f"say 2 count {LONG} say 1")
    assert (run.engine, run.output, run.results["plain"]) == ("native", lines(2) + lines(1), pow(7, LONG, 1000003))


@pytest.mark.parametrize("is_main_thread", [True, False])
def test_leaving_the_vm_in_mid_output_loses_and_repeats_nothing(tmp_path, impatient, is_main_thread):
    def run(number):
        pieces = []
        language = loads(COUNTER, filename=str(tmp_path / f"{number}.lark"))
        engine = language.run(f"say 100000 count {LONG}", on_output=pieces.append).engine
        return engine, "".join(pieces) == lines(100000)

    with ThreadPoolExecutor(1) as pool:
        assert set((map if is_main_thread else pool.map)(run, range(2))) == {("native", True)}


def test_past_64_bits_native_code_answers(warm):
    pieces = []
    run = warm.run("say 3 shift 70 say 2", on_output=pieces.append)
    assert [run.results[name] for name in ("plain", "squared", "boosted")] == [2**70, 2**140, 2**700]
    assert (run.engine, "".join(pieces)) == ("native", lines(3) + lines(2))


def test_without_a_compiler_only_a_long_job_says_how_to_get_one(file, tmp_path):
    def run(program, *options, patience=1000):
        script = f"import {policy.__name__} as policy; policy.PATIENCE_SECONDS = {patience}; {NO_COMPILER}"
        env = os.environ | {"PATH": "", "CC": "", "AOCDSL_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-c", script, "run", file, *options]
        return subprocess.run(command, input=program, env=env, capture_output=True, text=True)

    for _ in range(2):
        small = run("count 1")
        assert small.stdout.startswith("plain: 7\n") and small.stderr == ""
    for long in (run("count 5000000", patience=0), run(LARGE)):
        assert long.returncode == 0 and long.stderr.count("pip install ziglang") == 1
    forced = run("count 1", "--engine=native")
    assert (forced.returncode, forced.stdout) == (1, "") and "no C compiler" in forced.stderr


def test_a_short_time_limit_is_not_spent_on_waiting(file, stuck_compiler, impatient):
    with pytest.raises(LimitError) as caught:
        load(file).run(ENDLESS, timeout=0.3)
    assert caught.value.engine == "vm"


def test_time_spent_beside_the_compiler_does_not_count(file, impatient, monkeypatch):
    monkeypatch.setattr(policy, "SHORTEST_LIMIT_SECONDS", 0)
    monkeypatch.setenv("CC", """sh -c 'sleep 1; cc "$@"' cc""")
    with pytest.raises(LimitError) as caught:
        load(file).run(ENDLESS, timeout=0.5)
    assert caught.value.engine == "native"


def test_under_a_time_limit_a_stuck_compiler_is_left_behind(file, stuck_compiler, monkeypatch):
    monkeypatch.setattr(policy, "LEAST_WAIT_SECONDS", 0.1)
    with pytest.raises(LimitError) as caught:
        load(file).run(f"{HUGE} {ENDLESS}", timeout=0.1)
    assert caught.value.engine == "vm"


def test_the_vm_answers_when_the_compiler_takes_too_long(file, stuck_compiler, monkeypatch):
    monkeypatch.setattr(builds, "LONGEST_COMPILE_SECONDS", 0.1)
    run = load(file).run(HUGE)
    assert (run.engine, run.results["plain"]) == ("vm", 7)


def test_what_cannot_be_compiled_runs_on_the_vm_and_says_why(tmp_path):
    (tmp_path / "odd.lark").write_text(EARLEY)
    command = ("run", "odd.lark")
    for _ in range(2):
        done = aocdsl(*command, stdin="axy", cwd=tmp_path)
        assert (done.stdout, done.stderr) == ("size: 3\n", "")
    forced = aocdsl(*command, "--engine=native", stdin="axy", cwd=tmp_path)
    assert (forced.returncode, forced.stdout) == (3, "")
    assert "odd.lark:" in forced.stderr and "LALR" in forced.stderr.splitlines()[0]


def test_a_warm_run_uses_the_cached_build_and_imports_little():
    command = ("run", "screen", EXAMPLES / "screen.txt")
    expected = aocdsl(*command, "--engine=native").stdout
    assert json.loads(aocdsl(*command, "--json", env={"PATH": ""}).stdout)["engine"] == "native"
    script = (
        "import sys, ctypes; early = set(sys.modules); from aocdsl.cli import main; main();"
        "print(*set(sys.modules) - early, file=sys.stderr)"
    )
    done = subprocess.run([sys.executable, "-c", script, *command], capture_output=True, text=True)
    imported = set(done.stderr.split())
    assert done.stdout == expected and "aocdsl.native.machine" in imported
    assert not imported & {"lark", "rich", "typing", "argparse", "dataclasses", "threading", "json", "subprocess"}
    assert "collections" not in imported
