"""A class that native code cannot own is run by CPython, and the run is then just as it is on the VM."""

import gc
import os
import signal
import threading
import weakref
from functools import cache

import pytest
from helpers import wait_until

import aocdsl
from aocdsl.api import loaded_of
from aocdsl.compiler.translate import survey
from aocdsl.job.objects.snapshots import Snapshot
from aocdsl.support.errors import report

GRAMMAR = """
start: _item*
_item: command | group
command: WORD
group: WORD "{" body "}"
body: _item*
WORD: /[a-z_]+/
%ignore " "
"""


def text_of(code):
    return "".join(f"//@ {line}\n" for line in code.strip().splitlines()) + GRAMMAR


@cache
def language_of(code, trust=True):
    return aocdsl.loads(text_of(code), trust=trust)


def outcome(language, program, engine, **options):
    """All that a user sees of a run."""
    shown = []
    try:
        run = language.run(program, engine=engine, on_output=shown.append, **options)
        return "".join(shown), {name: repr(run.results[name]) for name in run.results}, repr(run.state)
    except aocdsl.RunError as error:
        assert error.engine == engine
        return "".join(shown), report(error)


def same_on_both(language, program, **options):
    native = outcome(language, program, "native", **options)
    assert native == outcome(language, program, "vm", **options)
    return native


CLASSES = """
import ast, json, queue
from collections import UserDict, namedtuple
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cache
from typing import Generic, TypeVar
SCALE = 10
T = TypeVar("T")
Pair = tuple[int, int]
state seen = []
state calls = 0
state last = None
def weight(n): return n * SCALE
@cache
def slow(n): return n if n < 2 else slow(n - 1) + slow(n - 2)
@dataclass(frozen=True)
class Task:
    cost: int
    at: Pair = (0, 0)
    def __lt__(self, other):
        calls += 1
        return weight(self.cost) < weight(other.cost)
class Colour(Enum):
    RED = auto()
    BLUE = auto()
    @property
    def other(self): return Colour.BLUE if self is Colour.RED else Colour.RED
class Plain:
    def __init__(self, x): self.x, self.tags = x, []
class Bag:
    def __init__(self): self.items = [1]
class Encoder(json.JSONEncoder):
    def default(self, value): return sorted(value) if isinstance(value, set) else super().default(value)
class Names(ast.NodeVisitor):
    def visit_Name(self, node): seen.append(node.id)
class Squares(Mapping):
    def __getitem__(self, key):
        if key not in range(3): raise KeyError(key)
        return key * key
    def __iter__(self): return iter(range(3))
    def __len__(self): return 3
class Lower(UserDict):
    def __setitem__(self, key, value): super().__setitem__(key.lower(), value)
class Positive:
    def __set_name__(self, owner, name): self.name = "_" + name
    def __get__(self, thing, owner=None): return getattr(thing, self.name)
    def __set__(self, thing, value):
        if value < 0: raise Negative(value)
        setattr(thing, self.name, value)
class Negative(ValueError):
    def __init__(self, value):
        super().__init__(f"{value} is negative")
        self.value = value
class Account:
    balance = Positive()
class Registry(type):
    made = []
    def __new__(meta, name, bases, members):
        meta.made.append(name)
        return super().__new__(meta, name, bases, members)
class Base(Generic[T], metaclass=Registry):
    def name(self): return "base"
class Derived(Base[int]):
    def name(self): return "derived of " + super().name()
class Logged:
    def __setattr__(self, name, value):
        print("set", name, len(seen), sep=":")
        object.__setattr__(self, name, value)
    def __getattr__(self, name):
        emit(name + "?")
        if name == "absent": raise AttributeError(name)
        return slow(20)
    def __lshift__(self, items):
        items.append(SCALE)
        return self
    def __contains__(self, items): items.append(2)
    def __gt__(self, items): items.append(0)
class Native:
    def __init__(self, colour): self.colour = colour
    def __repr__(self): return f"Native({self.colour is Colour.RED}, {calls})"
Spot = namedtuple("Spot", "x y")
def make():
    class Local:
        def __delattr__(self, name): seen.append(name)
    return Local
on command(word):
    if word == "queue":
        tasks = queue.PriorityQueue()
        for cost in (3, 1, 2): tasks.put(Task(cost))
        last = tasks.get()
        print(last, replace(last, cost=weight(2)), isinstance(last, Task), calls > 0, {last: 1}[Task(1)])
        print(json.dumps(last, default=lambda task: task.__dict__))
    elif word == "enum":
        print(json.dumps({"c": Colour.RED}, default=lambda each: each.other.name), list(Colour), type(Colour.RED))
        last = Native(Colour.RED)
        match Colour(2):
            case Colour.RED: print("red")
            case Colour.BLUE: print("blue")
    elif word == "vars":
        plain, tags = Plain(1), ["a"]
        plain.tags = tags
        vars(plain)["y"] = 2
        tags.append("b")
        print(vars(plain), plain.y, Bag().__dict__)
    elif word == "bases":
        Names().visit(ast.parse("a + b"))
        lower = Lower(A=1)
        lower["B"] = 2
        print(json.dumps([{2, 1}], cls=Encoder), seen, dict(Squares()), Squares().get(7), lower, {**lower})
    elif word == "descriptor":
        account = Account()
        account.balance = 5
        try: account.balance -= 7
        except Negative as error: print(error, error.value, account.balance)
    elif word == "metaclass":
        print(Registry.made, Derived().name(), issubclass(Derived, Base), type(Derived).__name__)
    elif word == "magic":
        logged, items = Logged(), [1]
        logged.a = 1
        logged << items, items in logged, items < logged
        print(logged.b, getattr(logged, "c", 0), getattr(logged, "absent", 0), items, slow.cache_info().currsize)
        del make()().gone
    elif word == "tuple":
        x, y = last = Spot(1, 2)
        print(json.dumps(last, default=str), ast.Constant(last).value, x + y)
result changed = seen.append("x") or (Task(1) < Task(2)) and (calls, len(seen))
result unchanged = calls, len(seen), last
"""


@pytest.mark.parametrize(
    ("word", "printed"),
    {
        "queue": 'Task(cost=1, at=(0, 0)) Task(cost=20, at=(0, 0)) True True 1\n{"cost": 1, "at": [0, 0]}\n',
        "enum": """{"c": "BLUE"} [<Colour.RED: 1>, <Colour.BLUE: 2>] <enum 'Colour'>\nblue\n""",
        "vars": "{'x': 1, 'tags': ['a', 'b'], 'y': 2} 2 {'items': [1]}\n",
        "bases": "[[1, 2]] ['a', 'b'] {0: 0, 1: 1, 2: 4} None {'a': 1, 'b': 2} {'a': 1, 'b': 2}\n",
        "descriptor": "-2 is negative -2 5\n",
        "metaclass": "['Base', 'Derived'] derived of base True Registry\n",
        "magic": "set:a:0\nb?c?absent?6765 6765 0 [1, 10, 2, 0] 21\n",
        "tuple": "[1, 2] Spot(x=1, y=2) 3\n",
    }.items(),
)
def test_each_kind_of_class_works(word, printed):
    assert same_on_both(language_of(CLASSES), word)[0] == printed


def test_results_and_the_state_have_the_real_class_whose_methods_outlive_the_run():
    run = language_of(CLASSES).run("queue", engine="native")
    (calls, _), (final, count, task) = run.results["changed"], run.results["unchanged"]
    assert (calls - final, count) == (1, 0)
    assert type(task) is type(run.state["last"])
    assert task < type(task)(2)


@pytest.mark.skipif("AOCDSL_CHECKED" in os.environ.get("AOCDSL_CFLAGS", ""), reason="the leak check keeps machines")
def test_a_class_is_freed_with_its_run():
    run = language_of(RERUNS).run("a", engine="native")
    cls = weakref.ref(type(run.state["tosses"][0][0]))
    del run

    def is_freed():  # The run's threads may take a moment to end.
        gc.collect()
        return cls() is None

    wait_until(is_freed)


STEERING = """
from collections import UserList
param size = 5
state turns = 0
def divide(n): return 12 // n
def down(n, then): return then() if n == 0 else 1 + down(n - 1, then)
class Machine(UserList):
    def divide(self, n): return divide(n)
    def refuse(self): fail("refused")
    def stop(self):
        try: halt()
        except BaseException: print("caught")
        finally: print("cleaned")
    def swallow(self, work):
        try: work()
        finally: return 1
    def call(self, work): return work()
    def catch(self, work):
        try: work()
        except Mine as error: print(error.extra)
    def deep(self, n): return 0 if n == 0 else 1 + self.deep(n - 1)
    def under(self, n, then): return then() if n == 0 else 1 + self.under(n - 1, then)
    def count(self, n):
        for _ in range(n): pass
    def spin(self):
        while True:
            try: self.count(100)
            except BaseException: pass
    wheel = [0, 1, 2]
    def turn(self):
        self.wheel.append(self.wheel.pop(0))
        turns = (turns + 1) % 7
    def unpack(self):
        a, b = self.data + [1, 2, 3]
    def __enter__(self): return self
    def __exit__(self, kind, error, traceback): print(kind.__name__, error)
class Mine(Exception):
    def __init__(self, extra): self.extra = extra
machine = Machine()
def throw(): raise Mine(7)
def native(n): return machine.call(lambda: machine.divide(n))
def inner(n): return [1][n]
on command(word):
    if word == "divide": machine.divide(0)
    elif word == "refuse":
        try: machine.refuse()
        except BaseException: print("caught")
        finally: print("cleaned")
    elif word == "stop": machine.stop()
    elif word == "say": print("said")
    elif word == "swallow": machine.swallow(lambda: fail("inside"))
    elif word == "through": machine.call(lambda: native(0))
    elif word == "back": machine.call(lambda: machine.call(lambda: inner(3)))
    elif word == "catch": machine.catch(throw)
    elif word == "with":
        with machine: fail("held")
    elif word == "unpack": machine.unpack()
    elif word == "deep": print(machine.deep(size))
    elif word == "mixed": print(down(4000, lambda: machine.under(3000, lambda: down(10, lambda: machine.deep(size)))))
    elif word == "count":
        for _ in range(3): machine.count(size)
    elif word == "spin": machine.spin()
    elif word == "loud": print("x" * 70_000) or machine.spin()
    elif word == "turn": machine.turn()
    elif word == "show": print(machine.wheel, turns)
on group(word, body: Block):
    if word == "repeat": return repeat(body, 10**9)
    machine.call(body) if word == "call" else machine.swallow(body)
"""


@pytest.mark.parametrize(
    ("program", "wanted"),
    {
        "divide": "in divide: def divide(n)",
        "refuse": "refused",
        "stop say": "cleaned",
        "swallow say": "inside",
        "through": "in native",
        "back": "in inner",
        "catch": "7",
        "with": "Failure held",
        "unpack": "expected 2 values to unpack, not 3",
        "say call { say divide }": "division by zero",
        "swallow { divide } say": "said",
        "call { stop } say": "cleaned",
    }.items(),
)
def test_failures_pass_through_both_kinds_of_code(program, wanted):
    assert wanted in str(same_on_both(language_of(STEERING), program))


@pytest.mark.parametrize(("program", "deepest"), [("deep", 10_000), ("mixed", 2987), ("deep mixed", 2987)])
def test_both_kinds_of_code_count_towards_one_depth(program, deepest):
    assert len(same_on_both(language_of(STEERING), program, params={"size": deepest})) == 3
    assert "deep" in same_on_both(language_of(STEERING), program, params={"size": deepest + 1})[1]


def test_both_kinds_of_code_count_towards_one_number_of_steps():
    ends = [len(same_on_both(language_of(STEERING), "count deep", max_steps=most)) for most in range(15, 30)]
    assert ends[0] == 2
    assert ends[-1] == 3


def test_ctrl_c_in_a_method_is_not_caught_there():
    timers = [threading.Timer(0, signal.raise_signal, [signal.SIGINT])]

    def interrupt(text):
        if timers:
            timers.pop().start()

    with pytest.raises(KeyboardInterrupt):
        language_of(STEERING).run("loud", engine="native", on_output=interrupt, timeout=60)


def test_repeat_sees_what_a_method_changes():
    assert same_on_both(language_of(STEERING), "repeat { turn } show")[0] == "[1, 2, 0] 6\n"


def test_a_method_cannot_catch_the_time_limit():
    with pytest.raises(aocdsl.LimitError, match="time"):
        language_of(STEERING).run("spin", engine="native", timeout=0.2)


RERUNS = """
import random
from enum import Enum
param bias = 0
class Side(Enum):
    LOW = 0
    HIGH = 1
    def __setattr__(self, name, value): super().__setattr__(name, value)
    @classmethod
    def toss(cls): return cls(min(1, random.randrange(2) + bias))
random.seed(4)
state tosses = []
on command(word): tosses.append((Side.toss(), random.random()))
result next_toss = random.random()
result same_toss = random.random()
result biased = rerun([side for side, _ in tosses], bias=1) == [Side.HIGH] * 3
result first = tosses[0]
"""


def test_a_rerun_gives_this_runs_classes_and_random_is_one_generator():
    results = same_on_both(language_of(RERUNS), "a b c")[1]
    assert results["biased"] == "True"
    assert results["next_toss"] == results["same_toss"]


def test_a_class_may_be_in_a_module_beside_the_file_and_use_another(tmp_path):
    (tmp_path / "words.py").write_text("LOUD = ['!']\ndef shout(text): return text.upper() + ''.join(LOUD)\n")
    (tmp_path / "things.py").write_text(
        "import words\nfrom words import shout\nmade = 0\nclass Thing:\n"
        "    def __setattr__(self, name, value):\n        global made\n        made += 1\n"
        "    def __repr__(self): return shout('thing') + str(words.LOUD)\n"
    )
    code = """
import things, words
state thing = things.Thing()
on command(word):
    thing.name = word
    words.LOUD.append("?")
result answer = thing, things.made
"""
    (tmp_path / "beside.lark").write_text(text_of(code))
    results = same_on_both(aocdsl.load(tmp_path / "beside.lark", trust=True), "a b")[1]
    assert results == {"answer": "(THING!??['!', '?', '?'], 2)"}


FIELDS = """
from collections import UserList
from typing import NamedTuple
class Loose:
    shared = 5
    def __init__(self): self.count = self._own = 0
class Slotted:
    __slots__ = ("count", "_own", "shared")
    def __init__(self): self.count = self._own = self.shared = 0
class Row(NamedTuple):
    count: int
    shared: int
class Maker(UserList):
    def made(self): return [Loose(), Loose(), Slotted()], Row(1, 2)
    def watch(self): Loose.count = Slotted.count = property(lambda _: 100, lambda _, value: print(value))
things, row = Maker().made()
def use():
    for _ in range(40):
        for thing in things:
            thing.count += thing.shared + row.shared
            thing._own += type(thing) is Loose and isinstance(thing, Loose)
on command(word):
    if word == "use": use()
    elif word == "watch": Maker().watch()
    elif word == "delete": del things[0].count
    elif word == "empty": del things[2].count
    elif word == "hide": things[1].shared = 1000
result counts = [(thing.count, thing._own) for thing in things]
result again = use() or things[0].count
result still = things[0].count
"""


@pytest.mark.parametrize("program", ["use", "use hide use", "use watch use", "use delete use", "use empty use"])
def test_an_attribute_that_is_in_steady_use_follows_its_object_and_its_class(program):
    found = same_on_both(language_of(FIELDS, trust=False), program)
    if program == "use":
        assert found[1] == {"counts": "[(280, 40), (280, 40), (80, 0)]", "again": "560", "still": "280"}


def test_only_a_result_that_may_change_an_object_has_the_state_saved(monkeypatch):
    code = """
class Cell:
    def __init__(self): self.n = 0
    def __index__(self): return 0
    def peek(self): return self.n
    def counted(self):
        self.n += 1
        return self.n
state cells = [Cell()]
result reading = cells[0].peek() + cells[0].n
result changing = cells[0].counted()
result again = cells[0].counted()
"""
    saved, save = [], Snapshot.__init__
    monkeypatch.setattr(Snapshot, "__init__", lambda *values, **named: saved.append(save(*values, **named)))
    results = language_of(code).run("", engine="native").results
    assert (results["reading"], saved) == (0, [])
    assert (results["changing"], results["again"], len(saved)) == (1, 1, 2)


def test_an_effect_in_a_method_happens_once(tmp_path):
    code = """
param log = ""
state items = [1, 2]
class Log:
    def __setattr__(self, name, value):
        with open(log, "a") as file: file.write(value)
on command(word): Log().line = word
result first = items.pop()
result second = items.pop()
"""
    run = language_of(code).run("a b", params={"log": str(tmp_path / "log")}, engine="native")
    assert (dict(run.results), (tmp_path / "log").read_text()) == ({"first": 2, "second": 2}, "ab")


CONFINED = """
import re
from collections import Counter, UserList
class Box(UserList):
    def __init__(self): self._size = self.size = 0
    def change(self, target): target.size = 1
    def shared(self): return Counter
    def flag(self): return re.I
    def read(self, name): return getattr(self, name)
    def show(self, template): return template.format(self)
    def kind(self):
        cls = self.__class__
        return cls.__class__("Made", (), {})
def change(target): target.size = 1
on command(word):
    box = Box()
    for _ in range(40): change(box)
    if word == "plain": print(box.size + box._size, box.__init__(), box.size, Box.__subclasses__())
    elif word == "method": box.change(Counter)
    elif word == "class": change(box.shared())
    elif word == "flag": change(re.I)
    elif word == "read": box.read("__" + "dict__")
    elif word == "show": box.show("{0._" + "_class__}")
    elif word == "kind": box.kind()
    elif word == "match":
        match box:
            case Box(size=size): print(size)
    elif word == "again": box.flag().__init__()
"""


@pytest.mark.parametrize("word", ["method", "class", "flag", "read", "show", "kind", "again"])
def test_a_file_that_is_not_trusted_is_confined_on_both_sides(word):
    language = language_of(CONFINED, trust=False)
    assert same_on_both(language, "plain")[0] == "1 None 0 []\n"
    assert same_on_both(language, "match")[0] == "1\n"
    assert ("TypeError" if word == "kind" else "PermissionError") in same_on_both(language, word)[1]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("here.line", "cannot use here"),
        ("repeat(print, 3)", "cannot use repeat"),
        ("answer", "cannot use a result"),
        ("sys.stderr", "cannot use stderr"),
    ],
)
def test_what_such_a_class_cannot_have_is_declined_at_its_place(body, message):
    code = f"import sys\nclass Odd:\n    def __setattr__(self, name, value):\n        {body}\nresult answer = 1"
    (problem,) = survey(loaded_of(language_of(code)).spec).unsupported
    assert (message in problem.message, problem.line) == (True, 4)


def test_a_class_that_would_show_itself_by_a_compiled_function_is_left_to_the_vm():
    code = """
class Label:
    def __index__(self): return 0
    def __init__(self, words): self.words = words
    def text(self): return self.words()
    def __repr__(self): return self.text()
result label = Label(lambda: "shown")
"""
    (problem,) = survey(loaded_of(language_of(code)).spec).unsupported
    assert ("after the run" in problem.message, problem.line) == (True, 4)
    assert repr(language_of(code).run("").results["label"]) == "shown"


def test_a_librarys_descriptor_in_a_class_is_bound_to_the_instance():
    code = """
import functools
class Doubler:
    twice = functools.singledispatchmethod(lambda self, x: 2 * x)
result eight = Doubler().twice(4)
"""
    assert same_on_both(language_of(code), "")[1] == {"eight": "8"}
