"""Plugins whose objects hold objects: chains, cycles and sharing, in native code and on the way back to Python."""

from __future__ import annotations

import pytest

import aocdsl


class Link:
    def __init__(self, value: int) -> None:
        self.value = value
        self.others: list[Link] = []

    def ahead(self) -> Link:
        made = Link(self.value + 1)
        made.others.append(self)
        return made

    def tie(self) -> None:
        self.others.append(self)


class Knot:
    """Its field's type holds the type of the state that holds it."""

    def __init__(self, first: Link) -> None:
        self.first = first
        self.ends: dict[str, tuple[tuple[Knot, int], int]] = {}

    def tie(self, end: tuple[Knot, int]) -> None:
        self.ends["a name longer than a word"] = (end, 2)


LANGUAGE = """
//@ state knot = (Knot(Link(7)), 1)
//@ state head = Link(0)
//@ state links = [head, head, knot[0].first]

start: op*
op: "chain" INT -> chain | "drop" -> drop | "tie" -> tie | "litter" INT -> litter

//@ on chain(n):
//@   for _ in range(n): head = head.ahead()
//@ on drop(): head = Link(-1)
//@ on tie():
//@   head.tie()
//@   knot[0].tie(knot)
//@ on litter(n):
//@   for _ in range(n): Link(0).tie()
//@ result value = head.value

%import common (INT, WS)
%ignore WS
"""


@pytest.fixture(scope="module")
def language():
    return aocdsl.loads(LANGUAGE, backends=[Link, Knot])


def test_objects_that_are_shared_stay_shared(language, engine):
    state = language.run("chain 3", engine=engine).state
    assert state.links[0] is state.links[1] is state.head.others[0].others[0].others[0]
    assert state.links[2] is state.knot[0].first
    assert state.links[2].value == 7


def test_cycles_come_back_as_cycles(language, engine):
    state = language.run("tie", engine=engine).state
    assert state.head.others == [state.head]
    assert state.knot[0].ends == {"a name longer than a word": (state.knot, 2)}


def test_a_very_long_chain_is_freed_without_recursion(language):
    assert language.run("chain 3000000 drop", engine="native").results["value"] == -1


def test_dropped_chains_leave_nothing_behind(language):
    assert language.run("chain 1000 drop " * 1000, engine="native", max_memory=500_000).results["value"] == -1


def test_the_state_of_a_long_chain_arrives_whole(language):
    run = language.run("chain 5000", engine="native")
    assert run.results["value"] == 5000
    assert run.state.head.others[0].value == 4999


def test_cycles_are_collected_before_they_fill_the_memory(language):
    assert language.run("litter 100000", engine="native", max_memory=1_000_000).engine == "native"


class Dial:
    step = 1

    def turn(self) -> int:
        return self.step


@pytest.mark.parametrize(("name", "value"), [("step", 2), ("turn", lambda self: 2)])
def test_a_class_that_its_host_has_changed_is_not_compiled_from_its_source(monkeypatch, name, value):
    monkeypatch.setattr(Dial, name, value)
    language = aocdsl.loads("//@ result turned = Dial().turn()\nstart:\n", backends=[Dial])
    assert language.run("", engine="native").results["turned"] == 2
