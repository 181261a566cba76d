"""Results and states come out of native code as the objects that the VM gives, with the file's own classes."""

import pytest

import aocdsl

LANGUAGE = """
//@ from __future__ import annotations
//@ import sys
//@ from collections import defaultdict, namedtuple
//@ from dataclasses import dataclass, field
//@ from enum import Enum, Flag
//@ from fractions import Fraction
//@ print("the top level")
//@ SCALE = 10
//@ Point = namedtuple("Point", "x y")
//@ class Colour(Enum):
//@     RED = 1
//@     BLUE = 2
//@ class Side(Flag):
//@     N = 1
//@     E = 2
//@ class Word(str): pass
//@ class Stack(list): pass
//@ @dataclass(frozen=True)
//@ class Edge:
//@     to: Point
//@     colour: Colour = Colour.RED
//@ def scaled(n): return n * SCALE
//@ @dataclass(eq=False)
//@ class Node:
//@     value: int
//@     links: list[Node] = field(default_factory=list)
//@     def __str__(self): return f"node {scaled(self.value)}"
//@ class Reader:
//@     def __str__(self): return f"{len(edges)} edges"
//@ class Counted:
//@     made = 0
//@     def __init__(self): Counted.made += 1
//@ param is_noted = False
//@ state edges = defaultdict(set)
//@ state ring = Node(1)
//@ on start():
//@     edges[Point(0, 0)].add(Edge(Point(1, 2), Colour.BLUE))
//@     ring.links.append(ring)
//@     if is_noted: print("a note", file=sys.stderr)
//@ def grouped():
//@     groups = defaultdict(int)
//@     groups[Colour.RED] += 1
//@     return groups
//@ result various = [grouped(), Side(3), {Word("w"): Stack([1])}, Fraction(1, 2), frozenset([(1, Colour.RED)])]
//@ result node = ring
//@ result groups = defaultdict(int, {1: 2})
//@ result named = groups[7]
//@ class Tally:
//@     total = 0
//@     def after(self, n):
//@         self.total += n
//@         return self
//@ result tally = Tally().after(2)
//@ result tallies = [tally.after(1).total, tally.total]
//@ result again = tally.total
//@ first_word = Word("first")
//@ def words():
//@     found = [first_word]
//@     found.append(Word("second"))
//@     return found
//@ result all_words = words()
//@ result last_word = all_words[-1].upper()
//@ result reader = Reader()
//@ result counted = Counted()
//@ result big = 2**62 * len(edges) * 4
start:
"""


@pytest.fixture(scope="module")
def language():
    return aocdsl.loads(LANGUAGE)


def test_results_are_as_on_the_vm(language, engine):
    run = language.run("", engine=engine)
    assert repr(run.results["various"]) == (
        "[defaultdict(<class 'int'>, {<Colour.RED: 1>: 1}), <Side.N|E: 3>, {'w': [1]}, Fraction(1, 2), "
        "frozenset({(1, <Colour.RED: 1>)})]"
    )
    assert [type(each).__name__ for entry in run.results["various"][2].items() for each in entry] == ["Word", "Stack"]
    assert str(run.results["node"]) == "node 10"
    assert (run.results["tallies"], run.results["again"]) == ([3, 3], 2)
    assert run.results["last_word"] == "SECOND"
    assert (run.results["named"], run.results["groups"]) == (0, {1: 2})


def test_the_state_is_as_on_the_vm(language, engine):
    run = language.run("", engine=engine)
    state = run.state
    assert run.output == "the top level\n"
    assert repr(state.edges[0, 0]) == "{Edge(to=Point(x=1, y=2), colour=<Colour.BLUE: 2>)}"
    assert state.edges[1] == set()
    assert state.ring.links[0] is state.ring
    assert list(vars(state.ring)) == ["value", "links"]


@pytest.mark.parametrize("name", ["reader", "counted"])
def test_a_class_that_depends_on_the_run_is_left_to_the_vm(language, name):
    with pytest.raises(aocdsl.EngineError, match="is asked for; only the VM"):
        language.run("", engine="native").results[name]


def test_standard_error_is_written_once_whatever_answers(language, capsys):
    language.run("", {"is_noted": True}, "native")
    assert capsys.readouterr().err == "a note\n"
    run = language.run("", {"is_noted": True})
    assert (run.results["big"], run.engine) == (2**64, "native")
    assert capsys.readouterr().err == "a note\n"
