"""Results and states come out of native code as the objects that the VM gives, with the file's own classes."""

import gc
import os
import sys
from itertools import pairwise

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
//@ def count_edges(): return len(edges)
//@ size = count_edges
//@ class Reader:
//@     def __str__(self): return f"{size()} edges"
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


def test_a_class_sees_the_final_values_of_the_run(language, engine):
    results = language.run("", engine=engine).results
    assert str(results["reader"]) == "1 edges"
    assert results["counted"].made == 1


def test_standard_error_is_written_once_whatever_answers(language, capsys):
    language.run("", {"is_noted": True}, "native")
    assert capsys.readouterr().err == "a note\n"
    run = language.run("", {"is_noted": True})
    assert (run.results["big"], run.engine) == (2**64, "native")
    assert capsys.readouterr().err == "a note\n"


SHAPES = """
//@ import array, io, queue, random
//@ from collections import Counter, OrderedDict, deque
//@ from dataclasses import dataclass
//@ param depth = 3
//@ WIDTH = depth * 2
//@ class Link:
//@     def __init__(self, after): self.after = after
//@ class Room:
//@     def __init__(self, name): self.name, self.doors = name, set()
//@     def __hash__(self): return hash(self.name)
//@     def __eq__(self, other): return self.name == other.name
//@ class Bag:
//@     def __init__(self, *items): self.counts = Counter(items)
//@     def __hash__(self): return hash(frozenset(self.counts.items()))
//@     def __eq__(self, other): return self.counts == other.counts
//@ class Outer:
//@     width = WIDTH
//@     @dataclass(frozen=True)
//@     class Inner:
//@         x: int
//@     def __format__(self, spec): return f"<{spec}:{self.width}>"
//@ class Refusal(Exception): pass
//@ def nested(make, innermost):
//@     for _ in range(depth): innermost = make(innermost)
//@     return innermost
//@ def looped():
//@     ring = deque()
//@     pair = (1, [ring])
//@     ring.append(pair)
//@     return pair, ring
//@ def rooms():
//@     a, b = Room("a"), Room("b")
//@     a.doors.add(b), b.doors.add(a)
//@     return a
//@ def bags():
//@     bag = Bag(1, 1, 2)
//@     return [bag], {bag, Bag(3)}, frozenset([Bag(4), Bag(5)])
//@ def library():
//@     waiting, text = queue.Queue(), io.StringIO()
//@     waiting.put(4), text.write("ab")
//@     return waiting, text, random.Random(1), array.array("i", [1]), {1: 2}.items()
//@ state template = "{} {:x} {.x} {}"
//@ state mixed = [1, lambda: 2]
//@ result chain = nested(Link, None)
//@ result lists = nested(lambda inner: [inner], [])
//@ result pairs = nested(lambda inner: (0, inner), None)
//@ result doubled = nested(lambda inner: (inner, inner), None)
//@ result repeated = [str(depth) * 10**6] * 10**5
//@ result loop = looped()
//@ result maze = rooms()
//@ result hashed = bags()
//@ result others = library()
//@ result plain = [-(2**200), 2**64, 1j, b"a", range(3), OrderedDict(a=1), Refusal("no", 1), KeyError(2)]
//@ result shown = template.format({9, 1, 17} - {1}, Outer(), Outer.Inner(7), [Outer.Inner(8), b"a"])
//@ result values = mixed
start:
"""


@pytest.fixture(scope="module")
def shapes():
    language = aocdsl.loads(SHAPES)
    return lambda name, engine="native", **params: language.run("", params, engine).results[name]


@pytest.mark.parametrize(
    ("name", "inner"), [("chain", lambda x: x.after), ("lists", lambda x: x[0]), ("pairs", lambda x: x[1])]
)
def test_a_value_may_be_nested_deeply(shapes, name, inner):
    value = shapes(name, depth=100_000)
    for _ in range(100_000):
        value = inner(value)
    assert not value


def test_what_is_shared_is_made_once(shapes):
    doubled, repeated = shapes("doubled", depth=100), shapes("repeated")
    assert doubled[0] is doubled[1]
    assert (len(repeated), len(set(map(id, repeated)))) == (10**5, 1)


def test_cycles_pass_through_tuples_and_keys(shapes):
    pair, ring = shapes("loop")
    assert ring[0][1] is pair[1]
    assert pair[1][0] is ring
    (other,) = (room := shapes("maze")).doors
    assert (other.name, room in other.doors, other in room.doors) == ("b", True, True)


def test_a_key_is_whole_before_it_is_hashed(shapes):
    (bag,), bags, frozen = shapes("hashed")
    assert (len(bags), len(frozen), bag in bags, type(bag)(4) in frozen) == (2, 2, True, True)


def test_the_librarys_objects_are_pythons(shapes):
    waiting, text, numbers, *others = shapes("others")
    assert (waiting.get_nowait(), text.getvalue(), numbers.random()) == (4, "ab", 0.13436424411240122)
    assert repr(others) == "[array('i', [1]), dict_items([(1, 2)])]"
    assert repr(shapes("plain")) == repr(shapes("plain", "vm"))


def test_a_template_that_is_no_literal_shows_instances_and_sets(shapes, engine):
    assert shapes("shown", engine) == f"{ {9, 1, 17} - {1} } <x:6> 7 [Outer.Inner(x=8), b'a']"


@pytest.mark.skipif("AOCDSL_CHECKED" in os.environ.get("AOCDSL_CFLAGS", ""), reason="the leak check keeps machines")
@pytest.mark.parametrize("name", ["lists", "doubled", "loop", "maze", "hashed", "plain", "shown"])
def test_taking_a_value_leaks_no_python_object(shapes, name):
    def blocks_after(rounds):
        for _ in range(rounds):
            shapes(name, depth=300 if name == "lists" else 3)
        gc.collect()
        (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
        return sys.getallocatedblocks()

    counts = [blocks_after(20) for _ in range(5)]  # Caches fill and empty meanwhile.
    assert min(after - before for before, after in pairwise(counts)) < 20


def test_a_function_among_other_values_has_a_stand_in(shapes):
    assert repr(shapes("values")) == "[1, <compiled code>]"


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("lambda: 1", "a function, a class or an iterator"),
        ("[(n for n in [1])]", "a function, a class or an iterator"),
    ],
)
def test_a_result_that_only_the_vm_can_give_is_refused_at_load(value, words):
    code = f"result x = {value}"
    with pytest.raises(aocdsl.Error, match=f"x may hold {words}") as refusal:
        aocdsl.loads(f"//@ {code}\nstart:").run("", engine="native")
    assert refusal.value.line == 1


def test_a_local_class_is_the_real_one_in_a_result_and_in_a_template():
    code = """
//@ def local():
//@     class Local:
//@         def __repr__(self): return "mine"
//@     return Local()
//@ result given = local()
//@ result shown = source.strip() % local()
start: "%r"
"""
    results = aocdsl.loads(code).run("%r", engine="native").results
    assert (repr(results["given"]), results["shown"]) == ("mine", "mine")


BESIDE = {
    "units.py": 'print("units")\nnames = ["m"]\nFIRST = names[0]\ndef unit(): return names[-1]\n',
    "lengths.py": """
from dataclasses import dataclass
import units
from units import FIRST
@dataclass
class Length:
    size: int
    origin: str = FIRST
    def __str__(self): return f"{self.size} {units.unit()}"
""",
    "main.lark": """
//@ import units
//@ from lengths import Length
//@ state lengths = [Length(1)]
//@ on start(): units.names.append("km")
//@ result longest = Length(2)
start:
""",
}


def test_a_class_from_a_file_beside_is_the_real_one(tmp_path, engine):
    for name, text in BESIDE.items():
        (tmp_path / name).write_text(text)
    run = aocdsl.load(tmp_path / "main.lark").run("", engine=engine)
    assert (str(run.results["longest"]), repr(run.state.lengths)) == ("2 km", "[Length(size=1, origin='m')]")
    assert run.output == "units\n"
