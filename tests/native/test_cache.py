"""The cache under crashes, damage, full disks and other users."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from helpers import COMMAND, aocdsl

from aocdsl import load
from aocdsl.support import cache as caching

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell and its file permissions")
WORKING = f'exec {os.environ.get("CC") or "cc"} "$@" -O0'


class Bench:
    """A tiny language with a cache, a temporary folder and a compiler of its own, which counts its calls."""

    def __init__(self, folder):
        self.cache, self.temporary, self.compiler = folder / "cache", folder / "tmp", folder / "cc"
        self.language, self.calls = folder / "tiny.lark", folder / "calls"
        self.env = {"AOCDSL_CACHE_DIR": str(self.cache), "TMPDIR": str(self.temporary), "CC": str(self.compiler)}
        self.temporary.mkdir()
        self.calls.touch()
        self.language.write_text('start: "a"*\n//@ result length = len(source)')
        self.use_compiler()

    def use_compiler(self, script=WORKING):
        self.compiler.write_text(f"#!/bin/sh\necho \"$@\" >> '{self.calls}'\n{script}\n")
        self.compiler.chmod(0o700)

    def run(self, engine="native", **options):
        return aocdsl("run", self.language, "--engine", engine, "--json", stdin="aaa", env=self.env, **options)

    def answers(self, engine="native", **options):
        """Check the answer, and give the engine that it came from."""
        report = json.loads(self.run(engine, **options).stdout)
        assert report["results"] == {"length": 3}
        return report["engine"]

    @property
    def compilations(self):
        return self.calls.read_text().count("-shared")


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


def test_processes_that_need_one_build_share_it(bench):
    bench.cache.mkdir(0o700)
    command = [*COMMAND, "run", bench.language, os.devnull, "--engine=native"]
    processes = [subprocess.Popen(command, env=os.environ | bench.env, stdout=subprocess.PIPE) for _ in range(3)]
    assert [process.communicate()[0] for process in processes] == [b"length: 0\n"] * 3
    assert (bench.answers("auto"), bench.compilations) == ("native", 1)
    assert not list(bench.temporary.iterdir()) and not list(bench.cache.glob("*.draft"))


def test_a_kill_in_mid_compile_leaves_nothing_for_long(bench):
    bench.use_compiler('touch "$TMPDIR/scratch"; kill -9 $PPID')
    assert "the process that compiles died" in bench.run().stderr
    (leftover,) = bench.temporary.iterdir()
    os.utime(leftover, (0, 0))
    (in_use := bench.temporary / f"{caching.BUILD_FOLDER_PREFIX}other").mkdir()
    bench.use_compiler()
    assert bench.answers() == "native"
    assert list(bench.temporary.iterdir()) == [in_use]


def test_damaged_files_are_made_again(bench):
    bench.answers()
    damages = [("*.so", lambda data: data[: len(data) // 2]), ("*.so", lambda data: data[:-9] + b"different")]
    for count, (pattern, damage) in enumerate([*damages, ("*.record", lambda data: data[:-1])], 2):
        for file in bench.cache.glob(pattern):
            file.write_bytes(damage(file.read_bytes()))
        assert (bench.answers(), bench.compilations) == ("native", count)
    assert (bench.answers(), bench.compilations) == ("native", 4)


def test_what_others_could_have_written_is_never_loaded(bench):
    bench.answers()
    assert not any(path.stat().st_mode & 0o077 for path in [bench.cache, *bench.cache.iterdir()])
    (library,) = bench.cache.glob("*.so")
    library.chmod(0o722)
    assert (bench.answers(), bench.compilations) == ("native", 2)
    bench.cache.chmod(0o777)
    done = bench.run()
    assert (done.returncode, bench.compilations) == (0, 3) and "other users could write" in done.stderr
    assert "other users could write" in aocdsl("cache", env=bench.env).stdout


def test_what_another_user_owns_is_never_read(tmp_path, monkeypatch):
    cache = caching.Cache(str(tmp_path))
    assert cache.remember("key", "value") and cache.recall("key") == "value"
    monkeypatch.setattr(os, "geteuid", lambda: tmp_path.stat().st_uid + 1)
    assert cache.recall("key") is None and not cache.remember("key", "value")


def test_a_cache_that_cannot_be_written_is_done_without(bench):
    bench.env["AOCDSL_CACHE_DIR"] = str(bench.calls / "under a file")
    assert bench.answers("auto") == "vm"
    done = bench.run()
    assert done.returncode == 0 and "the build is not kept" in done.stderr


def test_a_small_job_is_not_compiled_for_a_cache_that_has_filled_up(bench, monkeypatch):
    monkeypatch.delenv("AOCDSL_BACKGROUND")
    monkeypatch.setenv("AOCDSL_CACHE_DIR", str(bench.cache))
    monkeypatch.setenv("CC", str(bench.compiler))
    load(bench.language).run("a")
    monkeypatch.setattr(caching.Cache, "write", lambda *_: False)
    assert (load(bench.language).run("a").engine, bench.compilations) == ("vm", 0)


def test_a_full_disk_leaves_the_vm(bench):
    import resource

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    bench.env["PYTHONDONTWRITEBYTECODE"] = "1"
    bench.answers("auto")
    assert bench.answers("auto", preexec_fn=fill) == "vm"
    assert "nowhere to compile" in bench.run(preexec_fn=fill).stderr
    assert {file.suffix for file in bench.cache.iterdir()} == {".record"} and not list(bench.temporary.iterdir())


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("echo 'cc: error: out of order' >&2; exit 1", "failed: cc: error: out of order"),
        ('while [ "$1" != -o ]; do shift; done; echo junk > "$2"', "does not load"),
    ],
)
def test_a_failing_compiler_spoils_nothing(bench, script, message):
    bench.use_compiler(script)
    done = bench.run()
    assert done.returncode == 1 and message in done.stderr
    assert [bench.answers("auto"), bench.answers("auto"), bench.compilations] == ["vm", "vm", 1]
    bench.use_compiler()
    assert bench.answers() == "native"


def test_the_runtime_is_compiled_once_when_a_second_language_needs_it(bench):
    runtimes = []
    for number in range(3):
        bench.language.write_text(f'start: "a"* "{number}"?\n//@ result length = len(source)')
        assert bench.answers() == "native"
        runtimes.append(bench.calls.read_text().count("part0.c"))
    assert runtimes == [0, 1, 1] and bench.calls.read_text().count(".o -lm") == 2


def test_zig_keeps_its_cache_inside_ours_within_bounds(bench, monkeypatch):
    bench.use_compiler(f'mkdir -p "$ZIG_GLOBAL_CACHE_DIR"; echo 12345 > "$ZIG_GLOBAL_CACHE_DIR/libc"; {WORKING}')
    bench.answers()
    cache = caching.Cache(str(bench.cache))
    assert cache.zig_bytes() == 6 and "zig's own" in aocdsl("cache", env=bench.env).stdout
    shutil.copytree(cache.zig_folder(), bench.temporary / "copy")
    aocdsl("cache", "clear", env=bench.env)
    assert not list(bench.cache.iterdir())
    shutil.copytree(bench.temporary / "copy", cache.zig_folder())
    monkeypatch.setattr(caching, "MOST_ZIG_BYTES", 5)
    assert not os.path.exists(cache.zig_folder())


def test_unreadable_settings_are_named(bench):
    bench.env["AOCDSL_CFLAGS"] = "'-O1"
    assert "AOCDSL_CFLAGS cannot be read" in bench.run().stderr


@pytest.mark.parametrize(("bound", "value"), [("MOST_FILES", 3), ("MOST_BYTES", 350)])
def test_the_cache_stays_bounded_and_keeps_what_is_used(tmp_path, monkeypatch, bound, value):
    monkeypatch.setattr(caching, bound, value)
    cache = caching.Cache(str(tmp_path))
    for number in range(6):
        cache.touch("aocdsl-0")
        cache.write(f"aocdsl-{number}", bytes(100))
        os.utime(tmp_path / f"aocdsl-{number}", (number, number))
    assert sorted(file.name for file in tmp_path.iterdir()) == ["aocdsl-0", "aocdsl-4", "aocdsl-5"]


def test_slight_files_are_bounded_too(tmp_path, monkeypatch):
    monkeypatch.setattr(caching, "MOST_FILES", 3)
    monkeypatch.setattr(caching, "SPARE_FILES", 2)
    cache, counts = caching.Cache(str(tmp_path)), []
    for number in range(9):
        assert cache.remember(number, {}, is_slight=True)
        counts.append(len(cache.files()))
    assert counts == [1, 2, 3, 4, 5, 3, 4, 5, 3]


def test_the_cache_is_shown_and_cleared(bench):
    bench.answers()
    shutil.copy(bench.language, bench.cache)
    assert f"folder: {bench.cache}\nbuilds: 1\n" in aocdsl("cache", env=bench.env).stdout
    assert "builds: 0\n" in aocdsl("cache", "clear", env=bench.env).stdout
    assert [file.name for file in bench.cache.iterdir()] == ["tiny.lark"]
