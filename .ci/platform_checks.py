"""What `.ci/platforms` runs with each platform's own Python, which has aocdsl installed and no pytest."""

import json
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
import traceback
import zipfile
from pathlib import Path

GRAMMARS = Path(__file__).resolve().parent.parent / "grammars"
ENGINES = ("vm", "native")
PROBE = r"""
//@ import random
//@ state hoard = []
start: "text" -> text | "spin" -> spin | "grow" -> grow | "dive" -> dive | "complex" -> products
//@ def deeper(n): return deeper(n + 1) + 1
//@ on text():
//@     emit("\u2588\n")
//@     emit(b"\xff\n\r")
//@ on spin():
//@     while True: hoard.clear()
//@ on grow():
//@     while True: hoard.append("x" * 1_000_000 + str(len(hoard)))
//@ on dive(): deeper(0)
//@ on products():
//@     for _ in range(500):
//@         x, y = (complex(random.uniform(-1, 1), random.uniform(-1, 1)) for _ in "xy")
//@         print(x * y, x / y, x**5, 0.3 / y)
"""


def python(*arguments, stdin=b"", **env):
    done = subprocess.run([sys.executable, *arguments], input=stdin, capture_output=True, env=os.environ | env)
    assert b"Traceback" not in done.stderr, done.stderr
    return done


def probe(program, engine, *flags):
    return python("-m", "aocdsl", "run", "probe.lark", "--engine", engine, *flags, stdin=program)


def check_bytes():
    for engine in ENGINES:
        done = probe(b"text", engine)
        assert done.stdout == "\u2588\n".encode() + b"\xff\n\r", done


def check_limits():
    limits = [
        (b"spin", ["--timeout", "1"], b"time limit"),
        (b"spin", ["--max-steps", "1000"], b"1,000 steps"),
        (b"grow", ["--max-memory", "50M", "--max-steps", "1000"], b"memory limit"),
        (b"dive", [], b"calls are nested"),
    ]
    for engine in ENGINES:
        for program, flags, cause in limits:
            done = probe(program, engine, *flags)
            assert done.returncode == 1 and cause in done.stderr, done


def check_complex_numbers():
    on_vm, natively = (probe(b"complex", engine, "--seed", "1").stdout.splitlines() for engine in ENGINES)
    differing = [pair for pair in zip(on_vm, natively, strict=True) if pair[0] != pair[1]]
    assert len(on_vm) == 500 and not differing, (len(differing), differing[:2])


def check_the_repl():
    done = python("-m", "aocdsl", "repl", "calc", stdin=b"x = 6\r\nprint x * 7\n")
    assert done.returncode == 0 and b"42\n" in done.stdout, done


def check_a_wheel():
    done = python("-m", "aocdsl", "build", "hex", "--wheel", "--name", "hexes")
    assert done.returncode == 0, done
    (wheel,) = Path("dist").iterdir()
    assert wheel.stem.endswith(sysconfig.get_platform().replace("-", "_"))
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall("site")
    done = python("-m", "hexes", "--json", stdin=b"ne,ne,s", PYTHONPATH="site", CC="none", AOCDSL_CACHE_DIR="empty")
    assert json.loads(done.stdout) == {"results": {"part1": 2, "part2": 2}, "output": "", "engine": "native"}, done


def check_the_bundled_languages():
    done = python("-m", "aocdsl", "test", str(GRAMMARS / "*.lark"), "--timeout", "300")  # Emulation is slow.
    passed = re.findall(rb"(?m)^\w+: \d+ passed on vm and native;", done.stdout)
    assert done.returncode == 0 and len(passed) == len(list(GRAMMARS.glob("*.lark"))), done


def check_that_no_locks_are_left():
    assert not list(Path(os.environ["AOCDSL_CACHE_DIR"]).glob("*.lock"))


def main():
    """Arguments choose the checks that have them in their names."""
    failures, words = 0, sys.argv[1:] or [""]
    checks = {name: each for name, each in globals().items() if name.startswith("check_")}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.chdir(folder)
        Path("probe.lark").write_text(PROBE)
        for name in (name for name in checks if any(word in name for word in words)):
            try:
                checks[name]()
                print(sysconfig.get_platform(), name, "passed", flush=True)
            except Exception:
                failures += 1
                print(sysconfig.get_platform(), name, "FAILED", traceback.format_exc(), flush=True)
        os.chdir(GRAMMARS)
    return 1 if failures else 0


sys.exit(main())
