"""What a language writes to a file is there when the process has ended, though nothing closed the file."""

import gzip
import subprocess
import sys

import pytest

LANGUAGE = """
//@ import gzip
//@ from pathlib import Path
//@ plain, opened, packed = open("plain", "w"), Path("opened").open("wb"), gzip.open("packed", "wt")
//@ on start(): plain.write("a"); opened.write(b"b"); packed.write("c")
//@ result last = plain.write("!")
start: "go"
"""
COMMAND = "from aocdsl.cli import launch; launch()"
HOST = "import aocdsl, sys; run = aocdsl.load('a.lark', trust=True).run('go', engine=sys.argv[-1]); run.results['last']"


@pytest.mark.parametrize("caller", [COMMAND, HOST], ids=["command", "host"])
def test_files_that_are_left_open(engine, caller, tmp_path):
    (tmp_path / "a.lark").write_text(LANGUAGE)
    command = [sys.executable, "-c", caller, "run", "a.lark", "--trust", "--engine", engine]
    subprocess.run(command, input=b"go", cwd=tmp_path, check=True)
    plain, opened, packed = ((tmp_path / name).read_bytes() for name in ("plain", "opened", "packed"))
    assert (plain, opened, gzip.decompress(packed)) == (b"a!", b"b", b"c")
