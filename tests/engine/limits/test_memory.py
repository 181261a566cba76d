"""The limits on state and on input, tried in processes whose memory and time the system caps."""

import json
import sys

import pytest
from helpers import aocdsl

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")


def capped(*arguments, mebibytes=3000, command="run", **options):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (mebibytes << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    return aocdsl(command, *arguments, preexec_fn=cap, **options)


@pytest.mark.parametrize("command", ["list", "text", "shift", "power"])
def test_one_huge_value_is_refused(excess, excess_file, engine, command):
    done = capped(excess_file, "--engine", engine, stdin=f"\n{command} {10**12}")
    assert done.returncode == 1
    assert done.stderr.startswith("<stdin>:2:1: error: the run needs more than the memory limit of 2,048 MiB")


def test_a_huge_param_is_refused(engine):
    done = capped("screen", "--engine", engine, "--set", "width=99999999999", stdin="rect 1x1")
    assert done.returncode == 1 and "memory limit" in done.stderr


def test_the_limit_is_adjustable(excess, excess_file, engine):
    options = (excess_file, "--engine", engine, "--max-memory")
    assert "memory limit of 10 MiB" in capped(*options, "10M", stdin="list 2000000").stderr
    assert capped(*options, "20M", stdin="list 2000000").stdout == "answer: 0\n"


def test_state_that_keeps_growing_is_stopped(excess, excess_file, engine):
    assert "memory limit of 20 MiB" in capped(excess_file, "--engine", engine, "--max-memory=20M", stdin="grow").stderr


def test_output_that_is_kept_counts(excess, excess_file, engine):
    done = capped(excess_file, "--engine", engine, "--max-memory=4M", "--json", stdin="forever say " + "x" * 1000)
    assert "memory limit of 4 MiB" in json.loads(done.stdout)["error"]["message"]


def test_the_program_itself_does_not_count(excess, excess_file, engine):
    done = capped(excess_file, "--engine", engine, "--max-memory=2M", stdin="def 1\n" * 30_000)
    assert done.stdout == "answer: 1\n"


def test_the_cap_of_the_system_is_named_when_it_comes_first(excess, excess_file, engine):
    done = capped(excess_file, "--engine", engine, stdin="list 100000000", mebibytes=200)
    assert done.returncode == 1 and "memory limit of 200 MiB (see ulimit -v)" in done.stderr


@pytest.mark.parametrize(("command", "options"), [("run", ["--engine=vm"]), ("parse", [])])
def test_an_ast_that_outgrows_the_cap_is_refused(command, options):
    done = capped("brainfuck", *options, command=command, stdin="+>" * 2_000_000, mebibytes=200)
    assert done.returncode == 1 and "not enough memory for this program's AST" in done.stderr


def test_ten_megabytes_of_garbage_take_memory_in_proportion(engine):
    aocdsl("run", "stream", "--engine", engine, stdin="{}")
    done = capped("stream", "--engine", engine, stdin="{<" + "ab{," * 2_500_000 + ">}", mebibytes=250)
    assert done.stdout == "part1: 1\npart2: 10000000\n"


def test_too_large_a_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate((1 << 30) + 1)
    done = capped("hex", tmp_path / "huge.txt", mebibytes=200)
    assert done.returncode == 1 and "larger than the limit of 1 GiB" in done.stderr
