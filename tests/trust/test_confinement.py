"""Harmless code means what it means in Python, and code that gets past the judge still gets nowhere."""

import io
from collections import Counter
from contextlib import redirect_stdout
from textwrap import dedent

import pytest
from trust.scripts import ORDINARY, language

import aocdsl
from aocdsl.backends.grid import Grid

SAME = "def same(value): return value\n"  # It hides from the judge what a value is.
METHOD_NAMED_BY_THE_FILE = """
from functools import wraps
from typing import TypeVar
class Holder:
    def method(self): pass
Method = type(Holder().method)
def victim(): pass
@wraps(TypeVar("__globals__"))
def spoof(): pass
method = Method(spoof, victim)
"""

# Each script passes the judge. With it is a word of the failure that stops it.
DEVIOUS = {
    "a built-in that is read before it is hidden": (
        "def call(f): return f()\n@call\ndef early(): return open\nopen = 1",
        "'open' is not defined",
    ),
    "a member that a star did not bring": (
        "from operator import *\nif False: attrgetter = 1\nattrgetter('__class__')",
        "'attrgetter' is not defined",
    ),
    "the class of a class": ("type(same(int))('A', (), {})", "positional argument"),
    "the class of a class, as an attribute": ("same(int).__class__('A', (), {})", "positional argument"),
    "the class of an abstract class": ("from abc import ABC\ntype(same(ABC))('A', (), {})", "positional argument"),
    "type through a subscript": ("{0: type[int]}[0]('A', (), {})", "instantiate"),
    "a metaclass as a base": ("from typing import Type\nclass Meta(Type): pass", "ordinary classes"),
    "an object as a base": ("class A:\n  def __init__(*all): pass\nclass B(A()): pass", "ordinary classes"),
    "an Enum with no members": (
        "from enum import Enum\nclass Empty(Enum): pass\nEmpty('A', {'__match_args__': ('format',)}, type=str)",
        "trusted",
    ),
    "computed fields": ("from collections import namedtuple\nnamedtuple('A', 'gi_' + 'frame')", "trusted"),
    "computed fields with types": ("from typing import NamedTuple\nNamedTuple('A', [('for' + 'mat', 1)])", "trusted"),
    "source in the keys of a TypedDict": (
        "from dataclasses import dataclass\nfrom typing import TypedDict\n"
        "@dataclass\nclass A(TypedDict('B', {'x=print(1)': int})): pass",
        "trusted",
    ),
    "source in the name of a field": (
        "from dataclasses import field\nclass A:\n  x: int = field()\nA.x.name = 'x=print(1)'",
        "trusted",
    ),
    "format, as if it were the file's own": (
        "class A:\n  def format(self): return self.format(1)\n  __call__ = format\nA.__call__('{0.__class__}')",
        "trusted",
    ),
    "register, as if it were the file's own": (
        "from collections.abc import Sequence\nregister = 1\nSequence.register(dict)",
        "trusted",
    ),
    "obj, as if it were the file's own": ("obj = 1\ntry: [].x\nexcept Exception as e: same(e).obj", "trusted"),
    "an annotation that evaluates itself": (
        "from typing import Annotated\n_evaluate = 1\nAnnotated['1', 1]._evaluate({}, {}, frozenset())",
        "trusted",
    ),
    "a method in a super object": (
        f"from copy import deepcopy\n{METHOD_NAMED_BY_THE_FILE}deepcopy([super(Method, method)])",
        "super",
    ),
    "a method in a super object in a dataclass": (
        f"from dataclasses import *\n{METHOD_NAMED_BY_THE_FILE}@dataclass\nclass A:\n  x: int\n"
        "astuple(A(super(Method, method)))",
        "super",
    ),
    "the memo of a copy": ("from copy import deepcopy\nsame(deepcopy)([], {})", "positional argument"),
    "the file under a stream": ("import sys\nsys.stderr.buffer", "buffer"),
    "a class of the library": ("from collections import Counter\nsame(Counter).mark = 1", "others share"),
    "a class of the library, by its alias": ("from typing import Counter\nsame(Counter).mark = 1", "others share"),
    "a class of the library, by a copy": (
        "from collections import Counter\nfrom copy import copy\n"
        "class A:\n  __slots__ = ('mark',)\n  def __new__(cls): return Counter\n"
        "a = object.__new__(A)\na.mark = 1\ncopy(a)",
        "others share",
    ),
    "a backend": ("type(Grid(1, 1)).mark = 1", "others share"),
    "a backend, as a loop's variable": ("[0 for same(Grid).mark in [1]]", "others share"),
    "a backend's method": ("del same(Grid.count).mark", "others share"),
    "a backend, as self": ("Grid.__init__(Grid, 1, 1)", "others share"),
    "a flag": ("import re\nflag = re.I\nobject.__setattr__(flag, 'mark', 1)", "others share"),
    "a property": ("from fractions import Fraction\nFraction.numerator.__init__(same)", "others share"),
}


@pytest.mark.parametrize("script", ORDINARY.values(), ids=ORDINARY)
def test_ordinary_python_prints_what_cpython_prints(script):
    with redirect_stdout(io.StringIO()) as expected:
        exec(compile(dedent(script), "<script>", "exec", dont_inherit=True), {"__name__": "builtins"})
    assert aocdsl.loads(language(script)).run("go", engine="vm").output == expected.getvalue()


@pytest.mark.parametrize(("script", "word"), DEVIOUS.values(), ids=DEVIOUS)
def test_what_the_judge_cannot_see_is_stopped_in_the_run(script, word):
    loaded = aocdsl.loads(language(SAME + script))
    with pytest.raises(aocdsl.RunError, match=word):
        loaded.run("go", engine="vm")
    assert not hasattr(Counter, "mark") and not hasattr(Grid, "mark")


def test_copying_a_method_does_not_read_the_attribute_of_its_name():
    script = f"""from copy import copy\n{METHOD_NAMED_BY_THE_FILE}
result copied = type(copy(method)).__name__
result wrapped = super(Method, method)
result handed_on = type(wrapped).__name__"""
    results = aocdsl.loads(language(script)).run("go", engine="vm").results
    assert (results["copied"], results["handed_on"]) == ("method", "super")


def test_a_trusted_file_is_not_confined():
    script = SAME + "print(type(same(int))('A', (), {}).__name__)"
    assert aocdsl.loads(language(script), trust=True).run("go", engine="vm").output == "A\n"


class Printer:
    def __init__(self):
        self._connection = object()

    def format(self, number):
        return f"<{number}>"

    def register(self):
        return "done"


@pytest.mark.parametrize("edition", ["", "//@ edition 2\n"])
def test_a_plugin_keeps_all_its_public_members(edition):
    text = f'{edition}//@ state p = Printer()\n//@ result r = p.format(1) + p.register()\nstart: "go"\n'
    assert aocdsl.loads(text, backends=[Printer]).run("go", engine="vm").results["r"] == "<1>done"


def test_a_plugin_opens_no_way_out():
    with pytest.raises(aocdsl.LanguageError, match="private to a plugin"):
        aocdsl.loads(language("_connection = Printer()._connection"), backends=[Printer])
    with pytest.raises(aocdsl.RunError, match="trusted"):
        aocdsl.loads(language("text = '{0.__class__}'\ntext.format(1)"), backends=[Printer]).run("go", engine="vm")
