"""What the judge lets through and what it refuses. Nothing here is run."""

import shutil
from pathlib import Path

import pytest
from trust.scripts import ORDINARY, language

from aocdsl.loader.loading import Loading
from aocdsl.support import catalog
from aocdsl.support.errors import UntrustedError
from aocdsl.support.source import Source

SHARED = ["calendar.setfirstweekday", "csv.register_dialect", "decimal.DefaultContext", "typing.no_type_check"]

# Each script, with what the objection to it must name.
WAYS_OUT = [
    # Modules
    ("import os", "`os`"),
    ("import os.path as math", "`os.path`"),
    ("from subprocess import *", "`subprocess`"),
    ("from . import math", "`.`"),
    ("def never():\n  if False:\n    import socket", "`socket`"),
    ("from sys import modules", "sys.modules"),
    ("import sys\nsys._getframe()", "_getframe"),
    ("import random\nrandom._os", "_os"),
    ("import random\n_os = 1\nrandom._os", "random._os"),
    ("import typing\ntyping.sys.modules", "typing.sys"),
    ("import collections\ncollections.abc.sys", "collections.abc.sys"),
    ("import typing\nhidden = [typing]", "as a value"),
    ("import typing\ntyping |= 1", "as a value"),
    ("def f():\n  global m\n  import typing as m\ndef g(): return m.sys", "typing.sys"),
    ("def f():\n  import typing\n  return lambda: typing.sys", "typing.sys"),
    ("import typing\nclass A:\n  typing = typing", "as a value"),
    ("import typing\n[typing for typing in [typing]]", "as a value"),
    ("import typing\ndef f(typing=typing): pass", "as a value"),
    ("from builtins import open as o", "builtins.open"),
    ("__import__('os')", "__import__"),
    # Built-ins, also behind a variable that does not hide them yet
    *((f"{name}('x')", f"`{name}`") for name in ("open", "eval", "exec", "compile", "breakpoint", "help", "license")),
    *((f"{name}()", f"`{name}`") for name in ("globals", "locals", "vars")),
    ("open = open", "`open`"),
    ("if False: eval = 1\neval('1')", "`eval`"),
    ("eval = 1\ndel eval\neval('1')", "`eval`"),
    ("eval = 1\ntry: 1 / 0\nexcept Exception as eval: pass\neval('1')", "`eval`"),
    ("def early(): return eval\nkept = early()\neval = 1", "`eval`"),
    ("def early(): return eval\ndef call(): return early()\nkept = call()\neval = 1", "`eval`"),
    ("eval = (lambda: eval)()", "`eval`"),
    ("eval: int\neval('1')", "`eval`"),
    ("class A:\n  exec = exec", "`exec`"),
    ("class A:\n  exec = 1\n  def f(self): exec('1')", "`exec`"),
    ("def f(open):\n  def g():\n    global open\n    return open", "`open`"),
    ("state open = open", "`open`"),
    ("result open = open('x')", "`open`"),
    ("on open(): open('x')", "`open`"),
    ("__builtins__", "__builtins__"),
    ("__builtins__ = {}", "__builtins__"),
    ("__loader__", "__loader__"),
    ("\N{FULLWIDTH LATIN SMALL LETTER E}val('1')", "`eval`"),
    # Attributes by a computed name
    *((f"{name}(1, x)", f"`{name}`") for name in ("getattr", "setattr", "delattr")),
    *((f"{name}(x, '__class__' + y)", "written out") for name in ("getattr", "setattr", "delattr")),
    *((f"{name}(x, '__globals__')", "__globals__") for name in ("getattr", "setattr", "delattr")),
    *((f"getattr(x, {name})", "written out") for name in ("'_' + y", "f'gi_{y}'", "'%s' % y", "*names")),
    ("read = getattr", "`getattr`"),
    ("getattr(Grid(1, 1), '_index')", "private"),
    ("import typing\ngetattr(typing, 'sys')", "as a value"),
    ("import math\nsetattr(math, 'pi', 3)", "others share"),
    ("hasattr(1, str(1))", "written out"),
    ("from operator import attrgetter\nattrgetter(name)", "written out"),
    ("from operator import attrgetter\nattrgetter('a', 'b.__globals__')", "__globals__"),
    ("from operator import *\nmethodcaller(x)", "methodcaller"),
    ("from operator import *\nmethodcaller('__subclasses__')", "__subclasses__"),
    ("object.__getattribute__(1, 'x')", "__getattribute__"),
    ("object.__setattr__(A, name, 1)", "__setattr__"),
    ("object.__setattr__(A, '__class__', 1)", "__setattr__"),
    ("class A:\n  def __getattr__(self, name): pass", "__getattr__"),
    ("from types import SimpleNamespace", "`types`"),
    # Format strings
    ("text = '{0.__class__}'\ntext.format(1)", "__class__"),
    ("'{0.__class__}'.format(1)", "__class__"),
    ("'{0:{1[0].gi_frame}}'.format(1)", "gi_frame"),
    ("from string import Formatter", "Formatter"),
    ("from collections import UserString", "UserString"),
    # The insides of classes, functions and generators
    *(
        (f"x.{name}", name)
        for name in (
            *("__bases__", "__mro__", "mro", "__subclasses__", "__dict__", "__globals__", "__code__", "__closure__"),
            *("__self__", "__func__", "__reduce_ex__", "__traceback__", "__wrapped__", "__annotations__", "__args__"),
            *("gi_frame", "gi_code", "cr_frame", "ag_frame", "tb_frame", "f_globals", "f_back", "_convert_"),
        )
    ),
    ("class A:\n  gi_frame = 1\nx.gi_frame", "gi_frame"),
    ("x._\N{FULLWIDTH LOW LINE}globals_\N{FULLWIDTH LOW LINE}", "__globals__"),
    ("f'{x.__globals__}'", "__globals__"),
    ("x.__class__ = A", "__class__"),
    ("Grid(1, 1)._index", "private"),
    ("try: x.y\nexcept AttributeError as error: error.obj", "`obj`"),
    ("x.obj = 1\ntry: x.y\nexcept Exception as error: error.obj", "`obj`"),
    # Patterns
    ("match x:\n  case object(__globals__=g): pass", "__globals__"),
    ("match x:\n  case str(format=f): pass", "format"),
    ("match x:\n  case y.__class__: pass", "__class__"),
    ("class A:\n  __match_args__ = ('gi_frame',)", "gi_frame"),
    ("class A:\n  __match_args__ = ('gi_' + 'frame',)", "written out"),
    ("class A:\n  names = __slots__ = ['a']", "written out"),
    ("class A:\n  for __match_args__ in [names]: pass", "written out"),
    ("A.__match_args__ = names", "__match_args__"),
    ("class A:\n  def __subclasshook__(cls, other): pass", "__subclasshook__"),
    # Classes that are computed
    ("type('A', (), members)", "`type`"),
    ("type(*parts)", "`type`"),
    ("make = type", "`type`"),
    ("class Meta(type): pass", "`type`"),
    ("type(type(1))('A', (), members)", "`type`"),
    ("type(int)('A', (), members)", "`type`"),
    ("x.__class__.__class__", "metaclass"),
    ("class A(metaclass=make): pass", "metaclass"),
    ("class A(**options): pass", "metaclass"),
    ("from abc import ABCMeta\nABCMeta('A', (), members)", "ABCMeta"),
    ("from enum import Enum\nEnum('A', members)", "Enum"),
    ("from enum import Enum\nEnum('A', {'__match_args__': ('format',)})", "Enum"),
    # Generated source, and text that is evaluated
    ("from dataclasses import make_dataclass", "make_dataclass"),
    ("from dataclasses import dataclass\ndataclass(A)", "decorator"),
    ("from dataclasses import dataclass\n@dataclass\n@swap\nclass A: pass", "decorator"),
    ("from dataclasses import field\nkept = field()", "field"),
    ("class A:\n  __annotations__[text] = int", "__annotations__"),
    ("class A(str):\n  format: int", "format"),
    ("from collections import namedtuple\nnamedtuple('A', 'x gi_frame')", "namedtuple"),
    ("from typing import get_type_hints", "get_type_hints"),
    ("from functools import singledispatch", "singledispatch"),
    ("x._evaluate({}, {}, set())", "_evaluate"),
    # Copying
    ("from functools import update_wrapper", "update_wrapper"),
    ("from functools import wraps\nwraps(object)(spy)", "wraps"),
    ("from functools import wraps\n@wraps(f, ['__globals__'])\ndef g(): pass", "wraps"),
    ("class A:\n  def __reduce__(self): pass", "__reduce__"),
    ("class A:\n  @spy\n  def __deepcopy__(self, memo): pass", "plain method"),
    ("class A:\n  __deepcopy__ = spy", "plain method"),
    ("A.__deepcopy__ = spy", "__deepcopy__"),
    ("x.__deepcopy__({})", "__deepcopy__"),
    ("from copy import deepcopy\ndeepcopy(x, memo)", "one argument"),
    # What others share
    *((f"from {name.replace('.', ' import ')}", name) for name in SHARED),
    ("from collections import Counter\nCounter.update = f", "others share"),
    ("import math\ndel math.pi", "others share"),
    ("Grid.count = f", "others share"),
    ("from collections.abc import Sequence\nSequence.register(dict)", "register"),
    ("reset = x.__init__", "__init__"),
    ("class A:\n  def __del__(self): pass", "__del__"),
]

PLACES = [
    "{}",
    "@{}\ndef f(): pass",
    "def f(x={}): pass",
    "def f(x: {}): pass",
    "class A({}): pass",
    "param x = {}",
    "param x: {} = 1",
    "state x = {}",
    "state x: {} = 1",
    "result x = rerun({})",
    "on start(): {}",
    "on start(x={}): pass",
    "before start(): {}",
    'always "x": {}',
    'example "x":\n  | go\n  {}',
    'param x = 1\nexample "x" (x={}):\n  | go',
]


def loading(text, folder):
    return Loading(Source.of(text, "a.lark"), str(folder), {}, [])


def refusals(script, folder):
    return [fault for fault in loading(language(script), folder).faults if isinstance(fault, UntrustedError)]


@pytest.mark.parametrize(("script", "named"), WAYS_OUT)
def test_each_known_way_out_is_refused(script, named, tmp_path):
    [refusal] = refusals(script, tmp_path)
    assert named in refusal.reason


@pytest.mark.parametrize("template", PLACES)
def test_code_is_judged_wherever_it_stands(template, tmp_path):
    [refusal] = refusals(template.format("open('x')"), tmp_path)
    assert refusal.place.text[refusal.column - 1 :].startswith("open('x')")


@pytest.mark.parametrize("script", ORDINARY.values(), ids=ORDINARY)
def test_ordinary_python_is_harmless(script, tmp_path):
    assert loading(language(script), tmp_path).sound_spec().is_harmless


@pytest.mark.parametrize(
    "script",
    [
        "state open = set()\non start(): open = open | {1}\nresult size = len(open)",
        "def one(): return 1\ndef size(): return len(vars)\nstate first = one()\nstate vars = {}",
        "param vars = 3\nresult twice = vars * 2",
        'result exec = 1\nresult more = exec + 1\nexample "x":\n  | go\n  exec == 1',
        "from builtins import max as largest, floor",
        "on start(): unknown.misspelt(Unknown)",
        "total = " + " + ".join(["1"] * 500),
    ],
)
def test_the_notation_and_plain_mistakes_need_no_trust(script, tmp_path):
    assert loading(language(script), tmp_path).sound_spec().is_harmless


@pytest.mark.parametrize("path", catalog.bundled().values(), ids=catalog.bundled())
def test_a_copy_of_a_bundled_language_needs_no_trust(path, tmp_path):
    for module in Path(path).parent.glob("*.py"):
        shutil.copy(module, tmp_path)
    assert loading(Source.read(path).data, tmp_path).sound_spec().is_harmless


def test_attributes_that_one_file_defines_can_be_used_in_another(tmp_path):
    (tmp_path / "shapes").mkdir()
    (tmp_path / "shapes/__init__.py").write_text("from .box import Box\n")
    (tmp_path / "shapes/box.py").write_text("class Box:\n    def __init__(self):\n        self._size = self.obj = 1\n")
    assert not refusals("import shapes.box\nprint(shapes.Box()._size, shapes.box.Box().obj)", tmp_path)


@pytest.mark.parametrize(
    ("script", "named"),
    [
        ("import helpers\nhelpers.typing.sys", "typing.sys"),
        ("from helpers import typing as t\nt.sys", "typing.sys"),
        ("from helpers import *\ndataclass(A)", "decorator"),
        ("from helpers import __builtins__ as everything", "__builtins__"),
        ("import helpers\nhidden = helpers", "as a value"),
    ],
)
def test_a_module_beside_the_file_hides_nothing(script, named, tmp_path):
    (tmp_path / "helpers.py").write_text("import typing\nfrom dataclasses import dataclass\n")
    [refusal] = refusals(script, tmp_path)
    assert named in refusal.reason


def test_a_module_is_judged_as_its_coding_line_has_it_read(tmp_path):
    (tmp_path / "helpers.py").write_text("# coding: utf-7\n# only a comment +AAo-import os\n")
    [refusal] = refusals("import helpers", tmp_path)
    assert "`os`" in refusal.reason
    assert refusal.file.endswith("helpers.py")
