"""No command leaves a temporary, empty or half-written file, or a folder that nobody asked for."""

import os
import signal
import subprocess
import sys

import pytest
from helpers import COMMAND, aocdsl

from aocdsl.support.folders import cache_folder, state_folder

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and limits on files")
KILLED_IN_COMMIT = """
import os, shutil, signal
from aocdsl.support.destination import Destination

copy = shutil.copyfileobj
shutil.copyfileobj = lambda *files: (os.kill(os.getpid(), signal.SIGTERM), copy(*files))
with Destination("--trace", "trace", {}) as file:
    file.write(b"whole")
    file.commit()
print("survived")
"""


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGKILL"])
def test_a_killed_run_leaves_the_old_trace_and_nothing_else(tmp_path, name):
    (tmp_path / "program").write_text("print 1\nwhile 1 {}")
    (tmp_path / "trace").write_text("old")
    command = [*COMMAND, "run", "calc", "program", "--trace=trace", "--engine=vm"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, preexec_fn=heed_hangups) as process:
        assert process.stdout.readline() == b"1\n"
        process.send_signal(getattr(signal, name))
    assert process.returncode == -getattr(signal, name)
    assert sorted(os.listdir(tmp_path)) == ["program", "trace"] and (tmp_path / "trace").read_text() == "old"


def heed_hangups():
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


def test_a_signal_waits_for_a_file_to_be_put_in_place(tmp_path):
    done = subprocess.run([sys.executable, "-c", KILLED_IN_COMMIT], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stdout) == (-signal.SIGTERM, b"")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("trace", "whole")]


@pytest.mark.parametrize(
    ("command", "stdin"),
    [
        (["new", "robot"], ""),
        (["run", "hex", "--engine=vm", "--trace=trace"], "ne,ne"),
        (["run", "screen", "--engine=vm", "--render=screen.png"], "rect 1x1"),
        (["repl", "hex"], "ne,ne,ne,ne,ne\n:save walk"),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_a_full_disk_leaves_no_file(tmp_path, command, stdin):
    import resource

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    done = aocdsl(*command, stdin=stdin, cwd=tmp_path, env={"PYTHONDONTWRITEBYTECODE": "1"}, preexec_fn=fill)
    assert "cannot write" in done.stderr and not os.listdir(tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="the defaults are Linux's")
@pytest.mark.parametrize("relative", ["~/.cache", "here", ".", ""])
def test_a_relative_xdg_folder_is_ignored(monkeypatch, relative):
    monkeypatch.delenv("AOCDSL_CACHE_DIR")
    monkeypatch.setenv("HOME", "/home/someone")
    monkeypatch.setenv("XDG_CACHE_HOME", relative)
    monkeypatch.setenv("XDG_STATE_HOME", relative)
    assert (cache_folder(), state_folder()) == ("/home/someone/.cache/aocdsl", "/home/someone/.local/state/aocdsl")
    monkeypatch.setenv("XDG_CACHE_HOME", "/var/cache")
    assert cache_folder() == "/var/cache/aocdsl"
