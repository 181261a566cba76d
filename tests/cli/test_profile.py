"""`run --profile` puts the time where the work is."""

import json

import pytest
from helpers import aocdsl

LANGUAGE = """
//@ state total = 0
//@ class Mill:
//@     def grind(self, rounds):
//@         seen = 1
//@         for n in range(rounds): seen = (seen * 31 + n) % 1009
//@         return seen
//@ def idle(): return 1
start: INT
//@ on start(rounds): total = Mill().grind(rounds) + idle()
//@ result is_done = total > 0
%import common.INT
"""
NEEDS_EARLEY = 'start: a "x" "y" | b "x" "z"\na: "a"\nb: "a"\n//@ result size = len(source)'


@pytest.mark.parametrize("engine, rounds", [("vm", 6_000_000), ("native", 100_000_000)])
def test_the_busy_def_and_its_line_are_shown(tmp_path, engine, rounds):
    (file := tmp_path / "mill.lark").write_text(LANGUAGE)
    done = aocdsl("run", file, "--profile", "--json", "--engine", engine, stdin=str(rounds))
    report, (title, *rows) = json.loads(done.stdout), done.stderr.splitlines()
    assert (report["results"], report["engine"]) == ({"is_done": True}, engine)
    assert title.endswith("on the VM" if engine == "vm" else "in native code")
    below = rows[next(index for index, row in enumerate(rows) if row.endswith("s  def Mill.grind")) + 1]
    assert below.endswith("mill.lark:6: for n in range(rounds): seen = (seen * 31 + n) % 1009")
    assert "def idle" not in done.stderr


def test_a_language_that_does_not_compile_is_profiled_on_the_vm(tmp_path):
    (file := tmp_path / "earley.lark").write_text(NEEDS_EARLEY)
    done = aocdsl("run", file, "--profile", stdin="axy")
    assert done.stdout == "size: 3\n" and "s on the VM" in done.stderr
    assert aocdsl("run", file, "--profile", "--engine=native", stdin="axy").returncode
