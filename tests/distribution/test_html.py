"""Why a playground may not be built. `tests/playground/` has one that is."""

import sys

import pytest

from aocdsl.cli import main


@pytest.fixture
def refusal(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AOCDSL_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(tmp_path))

    def refusal(*arguments):
        assert main(["build", *arguments, "--html"]) != 0
        assert not (tmp_path / "dist").exists() and not list(tmp_path.glob("cache/*pyodide*"))
        return capsys.readouterr().err

    return refusal


def test_a_language_that_imports_what_a_browser_lacks(refusal, tmp_path):
    (tmp_path / "sums.py").write_text("import math\ndef total():\n    import numpy, subprocess\n")
    (tmp_path / "sum.lark").write_text('//@ import sums\nstart: "x"\n//@ result total = sums.total()\n')
    assert "cannot run in a browser, since it imports numpy, subprocess\n" in refusal("sum.lark", "--trust")


def test_a_language_that_loads_only_where_it_is(refusal, tmp_path):
    (tmp_path / "base.lark").write_text('start: "x"\n')
    (tmp_path / "fixed.lark").write_text(f'//@ extends "{tmp_path.as_posix()}/base.lark"\n')
    assert "is named by its full path" in refusal("fixed.lark")
    (tmp_path / "words.txt").write_text("one")
    (tmp_path / "plugin.py").write_text("with open('words.txt') as file:\n    WORDS = file.read()\n")
    assert "take that along with --include" in refusal("base.lark", "--plugin", "plugin.py")
    assert "npm is not" in refusal("base.lark", "--plugin", "plugin.py", "--include", "words.txt")


def test_no_npm(refusal):
    assert "npm is not on PATH" in refusal("screen")


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for npm is a shell script")
@pytest.mark.parametrize(
    ("script", "cause"),
    [("echo no network >&2; exit 1", "no network"), ('echo other > "pyodide-${2#*@}.tgz"', "wrong checksum")],
)
def test_npm_does_not_give_the_pinned_package(refusal, tmp_path, script, cause):
    (tmp_path / "npm").write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / "npm").chmod(0o755)
    assert cause in refusal("screen")
