"""The modules beside a plugin are renewed together, and each folder has its own."""

import os
import sys

import pytest

from aocdsl import loads

LANGUAGE = 'start: "x"\n//@ result answer = Scale().values()'
FILES = {
    "scale.py": """
import near_factor
from near_package.inner import INNER

class Scale:
    def values(self) -> list[int]:
        import near_late

        return [near_factor.FACTOR, INNER, near_late.LATE]
""",
    "near_factor.py": "from near_base import BASE as FACTOR",
    "near_late.py": "from near_base import BASE as LATE",
    "near_package/__init__.py": "",
    "near_package/inner.py": "from near_base import BASE as INNER",
    "fractions.py": "raise SystemExit",
}


@pytest.fixture(autouse=True)
def own_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", False)


def plugin_in(folder, base):
    """Write the files with one time of change, as if all edits fell within a second."""
    for name, text in (FILES | {"near_base.py": f"BASE = {base}"}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
        os.utime(folder / name, (1000, 1000))
    return folder / "scale.py"


def values(language):
    return language.run("x", engine="vm").results["answer"]


@pytest.mark.parametrize("is_on_path", [False, True])
def test_an_edit_reaches_every_module_and_no_earlier_language(tmp_path, is_on_path):
    sys.path[:0] = [str(tmp_path)] if is_on_path else []
    plugin = plugin_in(tmp_path, 1)
    (tmp_path / "fractions.py").unlink()
    old = loads(LANGUAGE, plugins=[plugin])
    assert values(old) == [1, 1, 1]
    (tmp_path / "near_base.py").write_text("BASE = 2")
    os.utime(tmp_path / "near_base.py", (1000, 1000))
    assert (values(loads(LANGUAGE, plugins=[plugin])), values(old)) == ([2, 2, 2], [1, 1, 1])


def test_two_folders_may_have_modules_of_the_same_names(tmp_path):
    first, second = (loads(LANGUAGE, plugins=[plugin_in(tmp_path / str(base), base)]) for base in (1, 2))
    assert [values(first), values(second), values(first)] == [[1, 1, 1], [2, 2, 2], [1, 1, 1]]


def test_a_neighbour_hides_no_installed_module(tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "fractions", raising=False)
    plugin = plugin_in(tmp_path, 3)
    (tmp_path / "near_base.py").write_text("from fractions import Fraction\nBASE = int(Fraction(6, 2))")
    assert values(loads(LANGUAGE, plugins=[plugin])) == [3, 3, 3]
