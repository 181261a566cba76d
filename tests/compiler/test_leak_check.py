"""The leak check of `make sanitize` finds leaks, also after `halt` and among objects that hold themselves."""

import pytest

import aocdsl
from aocdsl.compiler.cgen.layout import Layout
from aocdsl.native import machine

LANGUAGE = """
//@ state rows = [[0]]
//@ state knot = Knot(0)
start: op*
op: "rows" -> renew | "knot" -> tie | "halt" -> stop
%ignore " "

//@ def halt_within(): halt()
//@ on renew(): rows = [[len(rows)]]
//@ on tie(): knot = Knot(1)
//@ on stop():
//@   held = [str(rows) * 3]
//@   halt_within()
//@   emit(held[0])
"""
PROGRAMS = ["rows", "rows halt", "knot"]


class Knot:
    def __init__(self, loops: int) -> None:
        self.ties: list[Knot] = []
        for _ in range(loops):
            self.ties.append(self)


@pytest.fixture
def leaks(monkeypatch, tmp_path):
    """Gives the number of leaks for each program, in a checked build."""
    monkeypatch.setenv("AOCDSL_CFLAGS", "-O0 -D AOCDSL_CHECKED")
    monkeypatch.setenv("AOCDSL_CACHE_DIR", str(tmp_path))
    handles, call = [], machine.Handle.call

    def count(language, program):
        with monkeypatch.context() as patch:
            patch.setattr(
                machine.Handle, "call", lambda handle, request: handles.append(handle) or call(handle, request)
            )
            language.run(program, engine="native")
        return handles[-1].take(call(handles[-1], handles[-1].layout["REQUEST_LEAKS"])[1], "AS_RESULT", dict)[""]

    return lambda: [count(aocdsl.loads(LANGUAGE, backends=[Knot]), program) for program in PROGRAMS]


def test_garbage_is_no_leak(leaks):
    assert leaks() == [0, 0, 0]


def test_a_missing_release_is_found(leaks, monkeypatch):
    monkeypatch.setattr(Layout, "release", lambda *_, **__: "")
    assert all(leaks())
