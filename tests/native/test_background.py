"""The compiler works in the background, within bounds, and leaves nothing behind."""

import json
import os
import signal
import subprocess
import sys

import psutil
import pytest
from helpers import COMMAND, aocdsl, wait_until

from aocdsl import load

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and a POSIX shell")
LANGUAGE = """
start: item*
item: WORD | "!" -> spin
//@ on spin():
//@   while True: pass
//@ result length = len(source)
%import .words.WORD
"""
THROUGH_THE_API = [sys.executable, "-c", "import aocdsl; aocdsl.load('a.lark').run('', engine='native')"]
IN_A_THREAD = [
    *THROUGH_THE_API[:2],
    f"import threading; threading.Thread(target=exec, args=[{THROUGH_THE_API[2]!r}]).start()",
]


class Site:
    """A folder of languages, with a cache and a compiler that starts its work only once it is let through."""

    def __init__(self, folder):
        self.cache, self.temporary, self.gate, self.log = (folder / name for name in ("cache", "tmp", "gate", "log"))
        self.temporary.mkdir()
        self.log.touch()
        (folder / "words.lark").write_text('WORD: "a"')
        for name in "abc":
            (folder / f"{name}.lark").write_text(LANGUAGE + f'%ignore "{name.upper()}"')
        waiting = f"echo $$ $PPID >> {self.log}; until [ -e {self.gate} ]; do sleep 0.02; done"
        self.compiler = f"""sh -c '{waiting}; cc "$@"' cc"""

    def engine(self, name="a", **options):
        report = json.loads(aocdsl("run", f"{name}.lark", "--json", stdin="aa", **options).stdout)
        assert report["results"] == {"length": 2}
        return report["engine"]

    @property
    def compilers(self):
        return [int(line) for line in self.log.read_text().split()[::2]]

    @property
    def workers(self):
        return set(self.log.read_text().split()[1::2])

    def is_tidy(self):
        litter = [*self.temporary.iterdir(), *self.cache.glob("*.lock"), *self.cache.glob("*.draft")]
        return not litter and not any(map(psutil.pid_exists, self.compilers))


@pytest.fixture
def site(tmp_path, monkeypatch):
    site = Site(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("AOCDSL_BACKGROUND")
    for name, value in {"AOCDSL_CACHE_DIR": site.cache, "TMPDIR": site.temporary, "CC": site.compiler}.items():
        monkeypatch.setenv(name, str(value))
    yield site
    site.gate.touch()
    wait_until(site.is_tidy)


def test_a_language_that_is_met_again_is_compiled_for_later_runs_and_edits(site, tmp_path):
    reader, writer = os.pipe()
    assert (site.engine(), site.compilers) == ("vm", [])
    assert site.engine(pass_fds=[writer]) == "vm"  # This returns only when its output pipes have been closed.
    os.close(writer)
    with open(reader) as pipe:
        assert pipe.read() == ""
    wait_until(lambda: site.compilers)
    assert site.engine() == "vm"
    site.gate.touch()
    wait_until(site.is_tidy)
    assert (site.engine(), len(site.workers)) == ("native", 1)
    before = len(site.compilers)
    (tmp_path / "a.lark").write_text((tmp_path / "a.lark").read_text().replace("len(source)", "len(source.strip())"))
    assert load("a.lark").run("aa", engine="native").results["length"] == 2
    assert len(site.compilers) - before <= 4  # The runtime was compiled too, so this took only an edit's parts.


def test_at_most_two_work_with_nobody_waiting(site):
    for count, name in enumerate("abc", 1):
        assert [load(f"{name}.lark").run("a").engine for _ in range(2)] == ["vm", "vm"]
        wait_until(lambda count=count: len(site.workers) == len(list(site.cache.glob("*slot*"))) == min(count, 2))
    site.gate.touch()
    wait_until(site.is_tidy)
    assert [load(f"{name}.lark").run("a").engine for name in "abc"] == ["native", "native", "vm"]


def test_it_can_be_switched_off(site, monkeypatch):
    monkeypatch.setenv("AOCDSL_BACKGROUND", "0")
    before = psutil.Process().children()
    assert [load("a.lark").run(text).engine for text in ("a", "a", "a" + "A" * 200_000)] == ["vm"] * 3
    assert psutil.Process().children() == before and site.is_tidy()


def test_files_that_change_after_loading_are_not_compiled_in(site, tmp_path):
    site.gate.touch()
    language = load("a.lark")
    (tmp_path / "words.lark").write_text('WORD: "z"')
    wait_until(lambda: language.run("a").engine == "native")


def test_what_cannot_be_compiled_is_tried_only_once(site, tmp_path):
    (tmp_path / "odd.lark").write_text('start: x "b" "c" | y "b" "d"\nx: "a"\ny: "a"')
    before = psutil.Process().children()
    for _ in range(2):
        load("odd.lark").run("abc")
    wait_until(lambda: psutil.Process().children() == before)
    load("odd.lark").run("abc")
    assert psutil.Process().children() == before


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ([*COMMAND, "run", "a.lark", "spin", "--engine=native"], "SIGTERM"),
        ([*COMMAND, "run", "a.lark", "spin"], "SIGHUP"),
        ([*COMMAND, "run", "a.lark", "spin"], "SIGINT"),
        ([*COMMAND, "fuzz", "a.lark"], "SIGKILL"),
        (THROUGH_THE_API, "SIGTERM"),
        (IN_A_THREAD, "SIGTERM"),
    ],
    ids=["native", "auto", "ctrl-c", "fuzz", "api", "thread"],
)
def test_it_does_not_outlive_a_caller_that_is_killed_while_it_waits(site, tmp_path, command, name):
    (tmp_path / "spin").write_text("!")
    number = getattr(signal, name)
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)) as process:
        wait_until(lambda: site.compilers)
        process.send_signal(number)
    assert process.returncode == (130 if name == "SIGINT" else -number)
    wait_until(site.is_tidy)
    assert not list(site.cache.glob("*.so"))
