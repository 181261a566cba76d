"""Ordinary Python prints in native code what it prints under CPython. Each script in `scripts/` is one compile."""

import subprocess
import sys
from pathlib import Path

import pytest

import aocdsl

SCRIPTS = sorted((Path(__file__).parent / "scripts").glob("*.py"))


def as_language(source):
    code = "".join(f"//@ {line}\n" for line in source.splitlines())
    return aocdsl.loads(f'{code}start: "go"\n', trust=True)


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
def test_a_script_prints_what_cpython_prints(script):
    wanted = subprocess.run([sys.executable, "-P", script], capture_output=True, encoding="utf-8", check=True).stdout
    run = as_language(script.read_text(encoding="utf-8")).run("go", engine="native")
    assert run.output.splitlines() == wanted.splitlines()
