"""A Python script with `//@ ` before each line is a language file, and prints what it prints under CPython."""

import json
import subprocess
import sys
from pathlib import Path

import helpers
import pytest

import aocdsl

SCRIPTS = sorted(Path(__file__).with_name("scripts").glob("*.py"))


@pytest.mark.parametrize("max_steps", [None, 10**9], ids=["free", "counted"])
@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_a_script_prints_the_same(script, max_steps):
    wanted = subprocess.run([sys.executable, "-X", "utf8", script], capture_output=True, encoding="utf-8", check=True)
    code = "".join(f"//@ {line}\n" for line in script.read_text(encoding="utf-8").splitlines())
    language = aocdsl.loads(f'{code}start: "go"', trust=True)
    assert language.run("go", engine="vm", max_steps=max_steps).output == wanted.stdout


def test_a_script_has_no_arguments_and_cannot_spoil_the_json(tmp_path):
    code = "import sys\nclass Last:\n  def __del__(self): print('bye')\nlast = Last()\nprint(sys.argv[1:])"
    marked = "".join(f"//@ {line}\n" for line in code.splitlines())
    (tmp_path / "script.lark").write_text(f'{marked}start: "go"')
    done = helpers.aocdsl("run", tmp_path / "script.lark", "--trust", "--json", "--engine", "vm", stdin="go")
    assert json.loads(done.stdout)["output"] == "[]\n"
