"""What native code leaves to CPython: other people's libraries, and plugins that do not compile."""

import subprocess
import sys
import threading

import pytest

import aocdsl
from aocdsl.api import loaded_of
from aocdsl.compiler.translate import survey

GRAMMAR = "start: item*\nitem: INT\n%import common (INT, WS)\n%ignore WS\n"
WITH_NUMPY = """
import numpy as np
state rows = []
state kept = []
on item(n):
    rows.append([n, n * n])
    kept.append(n)
def summary():
    table = np.array(rows)
    table[1:, 0] += 10
    np.random.default_rng(0).shuffle(kept)
    doubled = np.vectorize(lambda value: value * 2)(table[:, 1])
    return int(table.sum()), doubled.tolist(), kept
result answer = summary()
"""


def text_of(code):
    return "".join(f"//@ {line}\n" for line in code.strip().splitlines()) + GRAMMAR


def test_numpy_changes_a_list_that_it_is_given_and_copies_one_that_it_reads():
    np = pytest.importorskip("numpy")
    np.random.default_rng(0).shuffle(shuffled := [1, 2, 3])
    language = aocdsl.loads(text_of(WITH_NUMPY), trust=True)
    assert language.run("1 2 3", engine="native").results["answer"] == (40, [2, 8, 18], shuffled)
    found = [name for _, names in survey(loaded_of(language).spec).python_objects for name in names]
    assert found == ["kept", "table", "doubled"]


class Ledger:
    """It does not compile, since it is written with `__setattr__` and keeps a count that outlives the run."""

    made = 0

    def __init__(self):
        Ledger.made += 1
        self.entries, self._lock = [], threading.Lock()

    def __setattr__(self, name, value):
        vars(self)[name] = value

    def add(self, entry):
        with self._lock:
            self.entries.append(entry)


def test_a_plugin_that_does_not_compile_is_a_python_object():
    code = (
        "state book = Ledger()\nstate total = 0\non item(n): book.add(n); total += n\nresult both = book.entries, total"
    )
    language, before = aocdsl.loads(text_of(code), backends={"Ledger": Ledger}), Ledger.made
    assert language.run("1 2", engine="native").results["both"] == ([1, 2], 3)
    assert Ledger.made == before + 1


@pytest.mark.parametrize("engine", ["vm", "native"])
def test_a_confined_file_cannot_change_the_class_of_such_a_plugin(engine):
    code = "state book = Ledger()\non item(n): type(book).made = n"
    with pytest.raises(aocdsl.RunError, match="which others share"):
        aocdsl.loads(text_of(code), backends={"Ledger": Ledger}).run("2", engine=engine)


def test_check_lists_the_python_objects(tmp_path):
    code = "from decimal import Decimal\nstate count = 0\nstate total = 0\n"
    code += "on item(n):\n    count += 1\n    total += Decimal(n)"
    (tmp_path / "sums.lark").write_text(text_of(code) + "//@ result both = count, total\n")
    command = [sys.executable, "-m", "aocdsl", "check", "sums.lark"]
    lines = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout.splitlines()
    assert lines[:2] == ["sums: compiles to native code", "  sums.lark:6: total may be a Python object"]
