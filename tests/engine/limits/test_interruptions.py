"""Ctrl-C, closed pipes and slow pipes."""

import os
import select
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
import pytest
from helpers import COMMAND, aocdsl, wait_until

from aocdsl import LimitError, loads
from aocdsl.vm import supervisor

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
PATIENCE = 20  # Only a run that ignores the interruption takes this long.
LINGERING = """
class Lingering:
    def __del__(self):
        print("finalizing", flush=True)
        while True:
            pass

Lingering()
"""


@contextmanager
def running(*arguments, program=None, env=None, stdout=subprocess.PIPE):
    with subprocess.Popen(
        [*COMMAND, "run", *map(str, arguments)],
        stdin=subprocess.PIPE,
        stdout=stdout,
        stderr=subprocess.PIPE,
        env=os.environ | (env or {}),
    ) as process:
        try:
            if program is not None:
                process.stdin.write(program.encode())
                process.stdin.close()
            yield process
        finally:
            process.kill()


def ctrl_c(process):
    """Gives the first line of standard error."""
    process.send_signal(signal.SIGINT)
    assert process.wait(PATIENCE) == 130
    said = process.stderr.read().decode()
    assert "Traceback" not in said
    return said.partition("\n")[0]


def wait_for_work(process):
    """Until it has used more of the processor than any short task needs, so that it is inside its one long one."""
    used = psutil.Process(process.pid).cpu_times
    before = used().user
    wait_until(lambda: used().user > before + 0.5)


def test_ctrl_c_stops_a_loop(excess_file, any_engine):
    with running(excess_file, "--engine", any_engine, program="say started spin") as process:
        assert process.stdout.readline() == b"started\n"
        wait_for_work(process)
        assert ctrl_c(process) == "<stdin>:1:13: error: interrupted"


def test_ctrl_c_stops_a_huge_power(excess, excess_file):
    with running(excess_file, program="say started power 1000000000") as process:
        assert process.stdout.readline() == b"started\n"
        wait_for_work(process)
        assert ctrl_c(process).endswith("interrupted")


def test_ctrl_c_stops_a_long_parse(excess_file):
    with running(excess_file, "--engine=vm", program="def 1\n" * 1_700_000) as process:
        wait_for_work(process)
        assert ctrl_c(process).endswith("interrupted")


def test_ctrl_c_is_not_lost_in_a_finalizer(excess_file, tmp_path):
    plugin = tmp_path / "lingering.py"
    plugin.write_text(LINGERING, encoding="utf-8")
    with running(excess_file, "--engine=vm", "--plugin", plugin, program="spin") as process:
        assert process.stdout.readline() == b"finalizing\n"
        ctrl_c(process)


def test_ctrl_c_stops_a_run_whose_output_nobody_reads(excess, excess_file, engine):
    reader, writer = os.pipe()
    with running(excess_file, "--engine", engine, program="forever say " + "x" * 1000, stdout=writer) as process:
        wait_until(lambda: not select.select([], [writer], [], 0)[1])
        assert ctrl_c(process).endswith("interrupted")
    os.close(reader)
    os.close(writer)


def test_ctrl_c_stops_the_compiler_and_its_stages(excess_file, tmp_path):
    os.mkfifo(pipe := tmp_path / "alive")
    (temporary := tmp_path / "tmp").mkdir()
    env = {"CC": f"sh -c 'sleep 60 > {pipe} & wait'", "TMPDIR": str(temporary)}
    with running(excess_file, "--engine=native", program="spin", env=env) as process, pipe.open() as stage:
        assert ctrl_c(process) == ""
        assert select.select([stage], [], [], PATIENCE)[0] and stage.read() == ""
    assert not list(temporary.iterdir())


def test_a_closed_pipe_is_quiet(excess_file, any_engine):
    with running(excess_file, "--engine", any_engine, program="forever say yes") as process:
        assert process.stdout.readline() == b"yes\n"
        process.stdout.close()
        assert (process.wait(PATIENCE), process.stderr.read()) == (141, b"")


def test_streams_may_be_closed_from_the_start(excess_file):
    assert aocdsl("run", excess_file, stdin="say it", preexec_fn=lambda: os.close(1)).returncode == 0
    done = aocdsl("run", excess_file, stdin="nonsense", preexec_fn=lambda: os.close(2))
    assert (done.returncode, done.stdout) == (1, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_output_to_a_full_disk_is_an_error(excess, excess_file, engine):
    def redirect():
        os.dup2(os.open("/dev/full", os.O_WRONLY), 1)

    done = aocdsl("run", excess_file, "--engine", engine, stdin="say it", preexec_fn=redirect)
    assert (done.returncode, done.stderr) == (1, "error: cannot write: No space left on device\n")


@pytest.mark.parametrize("is_blocking", [True, False])
def test_a_slow_pipe_is_read_to_its_end(excess, excess_file, is_blocking):
    reader, writer = os.pipe()
    os.set_blocking(reader, is_blocking)
    with subprocess.Popen([*COMMAND, "run", excess_file], stdin=reader, stdout=subprocess.PIPE) as process:
        for _ in range(1100):  # More pieces than the limit has mebibytes.
            os.write(writer, b"say a ")
            wait_until(lambda: not select.select([reader], [], [], 0)[0])
        os.close(writer)
        assert process.stdout.read() == b"a\n" * 1100 + b"answer: 0\n"
    os.close(reader)


SPINNING = "//@ result r = spin()\n//@ def spin():\n//@   {}\n//@   while True: pass\nstart:"


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_time_limit_cannot_strike_while_the_streams_are_changed(monkeypatch, moment):
    redirected, stdout, finished = supervisor.redirected, sys.stdout, []

    @contextmanager
    def slowly(*streams):
        time.sleep(0.1 * (moment == "before"))
        try:
            with redirected(*streams):
                yield
        finally:
            time.sleep(0.1 * (moment == "after"))
            finished.append(True)

    monkeypatch.setattr(supervisor, "redirected", slowly)
    with pytest.raises(LimitError):
        dict(loads(SPINNING.format("pass")).run("", engine="vm", timeout=0.03).results)
    assert finished and sys.stdout is stdout


def test_a_time_limit_that_strikes_in_a_finalizer_is_not_reported(monkeypatch):
    lost = []
    monkeypatch.setattr(sys, "unraisablehook", lost.append)
    slow = "type('Slow', (), {'__del__': lambda _: __import__('time').sleep(5)})()"
    with pytest.raises(LimitError):
        dict(loads(SPINNING.format(slow), trust=True).run("", engine="vm", timeout=0.2).results)
    assert not lost and sys.unraisablehook == lost.append
