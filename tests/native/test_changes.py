"""A cached build is never used for a language whose files have changed."""

import os
from types import SimpleNamespace

import pytest
from helpers import aocdsl

from aocdsl import LanguageError, __version__, load
from aocdsl.api import loaded_of
from aocdsl.loader import record

MAIN = """
//@ use helpers: scale
//@ state total = 0
start: WORD
//@ on start(word): total = scale(len(word))
//@ result answer = total
%import .words.WORD
"""
HELPERS = 'start: "x"\n//@ def scale(n: int) -> int: return n * {}'
PLUGIN = """
from factors import FACTOR

class Scale:
    def of(self, n: int) -> int:
        return n * FACTOR + {}
"""


@pytest.fixture(autouse=True)
def quick_builds(monkeypatch, tmp_path):
    monkeypatch.setenv("AOCDSL_CFLAGS", "-O0")
    monkeypatch.chdir(tmp_path)


def rewrite(path, text):
    """Change a file and nothing that `stat` shows of it."""
    status = path.stat()
    path.write_text(text)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def answer(program, **options):
    return load("main.lark", **options).run(program, engine="native").results["answer"]


def test_the_file_and_all_that_it_imports_or_uses(tmp_path):
    (main := tmp_path / "main.lark").write_text(MAIN)
    (helpers := tmp_path / "helpers.lark").write_text(HELPERS.format(2))
    (tmp_path / "words.lark").write_text("%import .letters.LETTER\nWORD: LETTER+")
    (letters := tmp_path / "letters.lark").write_text('LETTER: "a"')
    assert answer("aaa") == 6
    rewrite(helpers, HELPERS.format(3))
    assert answer("aaa") == 9
    rewrite(letters, 'LETTER: "b"')
    assert answer("bbb") == 9
    rewrite(main, MAIN.replace("total = scale", "total =-scale"))
    assert answer("bbb") == -9
    for file in (letters, helpers):
        moved = file.rename("elsewhere")
        with pytest.raises(LanguageError, match=file.stem):
            answer("bbb")
        moved.rename(file)
    assert answer("bbb") == -9


def test_a_file_that_appears_in_front_of_a_bundled_one(tmp_path):
    (tmp_path / "main.lark").write_text('start: "x"\n//@ use knot: knot_hash\n//@ result answer = len(knot_hash("a"))')
    assert answer("x") != 1
    (tmp_path / "knot.lark").write_text('start: "x"\n//@ def knot_hash(text: str) -> str: return text')
    assert answer("x") == 1


def test_a_plugin_and_the_modules_that_it_imports(tmp_path, monkeypatch):
    def from_the_command_line():
        return aocdsl("run", "main.lark", "--plugin=scale.py", "--engine=native", stdin="x").stdout

    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "main.lark").write_text('start: "x"\n//@ state scale = Scale()\n//@ result answer = scale.of(10)')
    (plugin := tmp_path / "scale.py").write_text(PLUGIN.format(1))
    (factors := tmp_path / "factors.py").write_text("FACTOR = 2")
    assert answer("x", plugins=[plugin]) == 21
    plugin.write_text(PLUGIN.format(25))
    assert answer("x", plugins=[plugin]) == 45
    factors.write_text("FACTOR = 30")
    assert from_the_command_line() == "answer: 325\n"


@pytest.mark.parametrize("changed", [f"aocdsl-{__version__}.dist-info/RECORD", "aocdsl/compiler/runtime/one.h"])
def test_another_version_of_this_package(changed, tmp_path, monkeypatch):
    def has_build():
        return loaded_of(load(file)).builds.is_ready()

    monkeypatch.setattr(record, "catalog", SimpleNamespace(PACKAGE=str(tmp_path / "aocdsl")))
    (tmp_path / changed).parent.mkdir(parents=True)
    (tmp_path / changed).write_text("first")
    file = tmp_path / "one.lark"
    file.write_text('start: "a"\n//@ result one = 1')
    assert load(file).run("a", engine="native").results["one"] == 1 and has_build()
    (tmp_path / changed).write_text("second")
    assert not has_build()
