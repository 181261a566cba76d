"""Whichever engines a run passes through, what it shows is what one run of this process's CPython would show."""

import pytest

from aocdsl import RunError, loads
from aocdsl.compiler.frontend import typed_program
from aocdsl.compiler.typed.calls import Calls
from aocdsl.compiler.typed.hashing import shown_hashing
from aocdsl.engine import race
from aocdsl.job.job import BY_ADDRESS, BY_PROCESS

GRAMMAR = "start: WORD*\nWORD: /\\S+/\n%ignore /\\s+/\n"
WORDS = "ant bee cat dog elephant fox gnu hen hippopotamus naïve Ωmega 😀 x ÿ"
ORDERS = """
from dataclasses import dataclass
from enum import Enum, IntEnum, StrEnum
from typing import NamedTuple
Colour = Enum("Colour", "RED GREEN BLUE CYAN MAGENTA YELLOW")
class Size(IntEnum):
    SMALL = 40
    LARGE = 9
class Mood(StrEnum):
    GLAD = "glad"
    SAD = "sad"
@dataclass(frozen=True)
class Name:
    text: str
    size: int
class Pair(NamedTuple):
    text: str
    size: float
def show(words):
    print(set(words), frozenset(words), [hash(word) for word in words], hash(""), hash(None), hash(b""))
    print({(word, None, len(word) / 3) for word in words}, {frozenset(word) for word in words})
    print({None, 1.5, "a", *range(9)}, {word.encode() for word in words}, set(words) - {"ant"}, set(words) ^ set("xyz"))
    print({Name(word, 1) for word in words}, {Pair(word, 0.5) for word in words}, set(words) & set(words[2:]))
    print(set(Colour), set(Size), set(Mood), hash(Colour.RED), set(words).pop(), set(dict.fromkeys(words)))
    print({"a!", "b!", "c!", "d!", "e!", "f!", "g!"}, [each for each in {"a?", "b?", "c?", "d?", "e?", "f?", "g?"}])
    print({("a", 1), ("b", 2), ("c", 3), ("d", 4), ("e", 5), ("f", 6)})
"""
OBJECTS = """
class Node:
    def __init__(self, name):
        self.name = name
state left = []
on start(*words):
    nodes = {Node(word) for word in words[1:]}
    for node in nodes:
        print(node.name)
        left.append(node.name)
        for _ in range(int(words[0])):
            pass
result order = left
result again = left
"""


def language_of(code, **options):
    return loads("".join(f"//@ {line}\n" for line in code.strip().splitlines()) + GRAMMAR, **options)


def compiled(code):
    language = language_of(code)
    language.run("0", engine="native")
    return language


def test_sets_and_hashes_are_this_process_s(engine, capsys):
    names = {}
    exec(ORDERS, names)
    names["show"](WORDS.split())
    expected = capsys.readouterr().out.splitlines()
    run = language_of(ORDERS + "on start(*words): show(words)").run(WORDS, engine=engine)
    assert run.output.splitlines() == expected


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("print(len(s), 'a' in s, sorted(s), len(s & s | s - s ^ s), s.isdisjoint(s))", 0),
        ("print({len(word) for word in words}, {(1, 2.5)}.pop(), hash(3))", 0),
        ("print({Name(word): 1 for word in words}, len({Plain()}))", 0),
        ("print(sorted(s, key=len))", BY_PROCESS),
        ("print(sorted({frozenset([1]), frozenset(s)})[0] == s)", BY_PROCESS),
        ("print([{'a': s}])", BY_PROCESS),
        ("print(hash(Name('a')))", BY_PROCESS),
        ("print({(1, None)}.pop())", BY_PROCESS),
        ("print({(1, Plain())}.pop()[0])", BY_ADDRESS),
        ("print(id(s))", BY_ADDRESS),
    ],
)
def test_hashes_are_exact_only_where_they_can_show(statement, expected):
    classes = "from dataclasses import dataclass\n@dataclass(frozen=True)\nclass Name: text: str\nclass Plain: pass\n"
    spec = language_of(f"{classes}on start(*words):\n  s = set(words)\n  {statement}")._loaded.spec
    program, unsupported = typed_program(spec, [])
    assert (unsupported, shown_hashing(Calls(program))) == ([], expected)


def test_a_set_of_plain_objects_has_one_order():
    run = compiled(OBJECTS).run(f"0 {WORDS}")
    assert run.output.split() == run.results["order"] == dict(run.results)["again"]
    assert (sorted(run.output.split()), run.engine) == (sorted(WORDS.split()), "native")


def test_a_result_that_changes_plain_objects_or_fails_leaves_their_order_as_it_was():
    results = "result taken = left.pop(0)\nresult wrong = [left.pop(), left[99]]\nresult odd = 1 // 0\nresult order"
    run = language_of(OBJECTS.replace("result order", results)).run(f"0 {WORDS}", engine="native")
    assert run.results["taken"] == run.output.split()[0]
    for name in ("wrong", "odd"):
        with pytest.raises(RunError):
            run.results[name]
    assert run.output.split() == run.results["order"] == run.state["left"]


def test_the_vm_carries_on_once_it_has_shown_plain_objects(monkeypatch):
    language = compiled(OBJECTS)
    monkeypatch.setattr(race.Race, "begins_natively", lambda *_: False)
    monkeypatch.setattr(race, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(race.Race, "_watch", watching_after_output(race.Race._watch))
    run = language.run("2000000 a b c d e")
    assert (run.engine, run.output.split()) == ("vm", run.results["order"])


def watching_after_output(watch):
    def later(self, turn):
        while self._job.output.is_empty:
            if turn.acquire(timeout=0.001):
                return
        watch(self, turn)

    return later


PRINTING = """
import sys
state items = []
state k = 0
print("top")
def noisy(n):
    print("in", n)
    print("error", n, file=sys.stderr)
    items.append(n)
    return 2**n
def one():
    k = 1 - k
    print("e", end="", file=sys.stderr)
on start(*words: Block):
    print("run")
    repeat(one, 40)
result first = noisy(4) + small
result small = noisy(3)
result big = noisy(80 * len(source))
result last = noisy(5) + small + rerun(small)
"""


@pytest.mark.parametrize("engine", ["vm", "auto"])
def test_each_part_of_the_output_is_written_once(engine, capsys):
    language = language_of(PRINTING) if engine == "vm" else compiled(PRINTING)
    capsys.readouterr()
    run = language.run("a", engine=engine)
    assert dict(run.results) == {"first": 24, "small": 8, "big": 2**80, "last": 48}
    assert run.output == "top\nrun\nin 4\nin 3\nin 80\nin 5\n"
    assert capsys.readouterr().err == "e" * 40 + "error 4\nerror 3\nerror 80\nerror 5\n"


def test_classes_are_named_after_their_file(engine):
    code = """
import json
from collections import defaultdict
from enum import Enum
class A:
    class B: pass
    def __str__(self): return "an A"
class E(Enum): X = 1
on start(*words):
    print(__name__, json.dumps(1), A, A(), f"{type(A.B())}", A().__module__, E, type(1), end=" ")
    print(defaultdict(A), defaultdict(int))
"""
    expected = "json 1 <class 'json.A'> an A <class 'json.A.B'> json <enum 'E'> <class 'int'> "
    expected += "defaultdict(<class 'json.A'>, {}) defaultdict(<class 'int'>, {})\n"
    assert language_of(code, filename="json.lark", trust=True).run("", engine=engine).output == expected


def test_a_run_of_plain_objects_that_has_shown_nothing_tiers_up(monkeypatch):
    quiet = OBJECTS.replace("        print(node.name)\n", "")
    language = compiled(quiet.replace("result order", "    print(*left)\nresult order"))
    monkeypatch.setattr(race.Race, "begins_natively", lambda *_: False)
    monkeypatch.setattr(race, "PATIENCE_SECONDS", 0)
    run = language.run("20000000 a b c d e")
    assert (run.engine, run.output.split()) == ("native", run.results["order"])


def test_what_the_vm_prints_of_plain_objects_once_it_is_being_left_is_not_shown(monkeypatch):
    language, enter = compiled(OBJECTS), race.Race.__enter__

    def enter_and_leave_at_once(self):
        enter(self)
        self._watch(self._turn)

    monkeypatch.setattr(race.Race, "begins_natively", lambda *_: False)
    monkeypatch.setattr(race, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(race.Race, "__enter__", enter_and_leave_at_once)
    run = language.run(f"0 {WORDS}")
    assert (run.engine, run.output.split()) == ("native", run.results["order"])


def test_a_prompt_is_shown_before_its_answer_is_read():
    code = "class Node: pass\non start(*words):\n  for _ in {Node() for _ in words[1:]}: print(input('? '))"
    shown = []

    def lines():
        yield "".join(shown)

    run = compiled(code).run("0 a", input=lines(), on_output=shown.append)
    assert (run.engine, run.output) == ("native", "? ? \n")
