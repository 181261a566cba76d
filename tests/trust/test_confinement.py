"""Harmless code means what it means in Python, and code that gets past the judge still gets nowhere."""

import decimal
import io
import keyword
from collections import Counter
from contextlib import redirect_stdout
from copy import deepcopy
from dataclasses import dataclass
from textwrap import dedent

import pytest
from trust.scripts import ORDINARY, language

import aocdsl
from aocdsl.backends.grid import Grid

SAME = "def same(value): return value\n"  # It hides from the judge what a value is.
SAME_IN_PYTHON = "from difflib import SequenceMatcher\ndef same(value): return SequenceMatcher(None, value).a\n"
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
STOPPED = {"vm": aocdsl.RunError, "native": (aocdsl.RunError, aocdsl.EngineError)}

SLY = """
class Sly(str):
    def __hash__(self): return hash("{}")
    def __eq__(self, other): return other == "{}"
    def startswith(self, start): return False
"""
MEMO = """
from copy import deepcopy
class Sly(int): pass
class A:
    def __deepcopy__(self, memo): {}
seen = [[]]
deepcopy([seen, A()])
"""

# Each script passes the judge. With it is a word of the failure that stops it.
DEVIOUS = {
    "a built-in that is read before it is hidden": (
        "def call(f): return f()\n@call\ndef early(): return open\nopen = 1",
        "'open' is not defined",
    ),
    "a member that a star did not bring": (
        "from functools import *\nif False: singledispatch = 1\nsingledispatch(len)",
        "'singledispatch' is not defined",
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
    "the memo of a copy": ("from copy import deepcopy\nsame(deepcopy)([], {})", "memo of its own"),
    "a list in a memo": (MEMO.format("[memo[id(each)] for each in seen]"), "read from a memo"),
    "a key that matches anything in a memo": (MEMO.format("memo[Sly(0)]"), "key of a memo"),
    "another's copy in a memo": (MEMO.format("memo[id(seen)] = {}"), "put in a memo"),
    "the file under a stream": ("import sys\nsys.stderr.buffer.raw", "raw"),
    "a computed format": ("same('{0.__class__}').format(1)", "computed format"),
    "a computed format, in a width": ("same('{0:{0.gi_frame}}').format(1)", "computed format"),
    "a computed format, from a mapping": ("str.format_map('{a.__class__}', {'a': 1})", "computed format"),
    "a computed format, by getattr": ("getattr('{0.__class__}', 'format')(1)", "computed format"),
    "a computed format, by methodcaller": (
        "from operator import methodcaller\nmethodcaller('format', 1)('{0.__class__}')",
        "computed format",
    ),
    "a computed format, by super": (
        "class A(str):\n  def go(self): super().format(1)\nA('{0.__class__}').go()",
        "computed format",
    ),
    "a format that passes for another": (
        f"{SLY}'{{}}'.format(1), same('{{}}').format(1)\nSly('{{0._a}}').format(1)",
        "computed",
    ),
    "getattr on self": ("self = same\ngetattr(self, same('--globals--').replace('-', '_'))", "read the attribute"),
    "getattr with a name that passes for another": (
        f"{SLY}self = same\nname = Sly('__globals__')\ngetattr(self, name)",
        "read the attribute",
    ),
    "getattr with a start that is dropped": (
        "class A:\n  def __radd__(self, start): return 'gi_frame'\ngetattr((x for x in ()), 'op_' + A())",
        "read the attribute",
    ),
    "getattr before it is hidden": (
        "def call(f): return f()\n@call\ndef early(): return getattr\ngetattr = 1\nearly(same, '__globals__')",
        "read the attribute",
    ),
    "getattr for a metaclass": ("getattr(same(int), '__class__')('A', (), {})", "positional argument"),
    "getattr for register": ("from abc import ABC as self\ngetattr(self, same('register'))", "trusted"),
    "setattr with a special name": (
        "class self: pass\nname = '__reduce__'\nsetattr(self, name, 1)",
        "change the attribute",
    ),
    "setattr on a class of the library": (
        "from collections import Counter\nsetattr(same(Counter), 'mark', 1)",
        "share",
    ),
    "a second store, after the variable has changed": (
        "class A: pass\ndef f(p):\n  p.x = 1\n  p, p.count = same(Grid), 2\nf(A())",
        "others share",
    ),
    "a second store, after a closure has changed the variable": (
        "class A: pass\ndef f(p):\n  def g():\n    nonlocal p\n    p = same(Grid)\n  p.x = 1\n  p.count = g()\nf(A())",
        "others share",
    ),
    "a second store, after a walrus": (
        "class A: pass\ndef f(p):\n  p.x = 1\n  p.count = (p := same(Grid))\nf(A())",
        "others share",
    ),
    "a second store, through a global": (
        "class A: pass\np = A()\ndef g():\n  global p\n  p = same(Grid)\ndef f():\n  p.x = 1\n  p.count = g()\nf()",
        "others share",
    ),
    "a second store, after a walrus under a mangled name": (
        "class A:\n  def f(__p):\n    __p.x = 1\n    __p.count = (_A__p := same(Grid))\nA().f()",
        "others share",
    ),
    "delattr on a backend": ("delattr(same(Grid), 'count')", "others share"),
    "attrgetter, made again": (
        "from operator import attrgetter\ntype(attrgetter('a'))('__globals__')(same)",
        "read the attribute",
    ),
    "methodcaller, made again": (
        "from operator import methodcaller\ntype(methodcaller('a'))('__subclasses__')(object)",
        "read the attribute",
    ),
    "the docstring of a class of the library": ("from collections import Counter\nsame(Counter).__doc__ = ''", "share"),
    "a field that was listed": (
        "from dataclasses import *\n@dataclass\nclass A:\n  x: int\nfields(A)[0].name = 'x=print(1)'",
        "others share",
    ),
    "a class of the library, by dataclass_transform": (
        "from collections import Counter\nfrom typing import dataclass_transform\ndataclass_transform()(Counter)",
        "others share",
    ),
    "the subclasses of a class of the library": ("cls = object\ncls.__subclasses__()", "list the subclasses"),
    "a dialect": ("import csv\nsame(csv.excel).delimiter = ';'", "others share"),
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
    "the name under which a property is cached": (
        "from functools import cached_property\nclass A:\n  x = cached_property(same)\nA.x.attrname = '__reduce_ex__'",
        "trusted",
    ),
    "a cached property's subclass": (
        "from functools import cached_property\nclass P(cached_property): pass",
        "trusted",
    ),
    "a cached property's subclass, as an Enum": (
        "from enum import Enum\nfrom functools import cached_property\nEnum('A', 'x', type=cached_property)",
        "trusted",
    ),
    "a property, by super": (
        "from fractions import Fraction\nclass P(property): pass\nsuper(P, P).__init__(Fraction.numerator, same)",
        "others share",
    ),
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


@pytest.mark.parametrize(("script", "word"), DEVIOUS.values(), ids=DEVIOUS)
def test_native_code_stops_it_too_or_is_declined_at_load(script, word):
    loaded = aocdsl.loads(language(SAME_IN_PYTHON + script))
    with pytest.raises((aocdsl.RunError, aocdsl.EngineError), match=f"{word}|only a trusted|compiled"):
        loaded.run("go", engine="native")
    assert not hasattr(Counter, "mark") and not hasattr(Grid, "mark")


def test_native_code_confines_what_is_done_with_python_objects():
    script = """
import re
state shared = same(SequenceMatcher)
def store(): shared.mark = 1
def add(): shared.__doc__ += "!"
def delete(): del shared.ratio
def flag(): same(re.I).mark = 1
def long_format(): same("{0.__class__}" + " " * 300).format(shared)
def unbound_format(): same(str).format(["{0.__class__}"][0], 1)
result stored = store()
result added = add()
result deleted = delete()
result flagged = flag()
result formatted = long_format()
result formatted_unbound = unbound_format()
"""
    run = aocdsl.loads(language(SAME_IN_PYTHON + script)).run("go", engine="native")
    for name in run.results:
        with pytest.raises(aocdsl.RunError, match="only a trusted file") as refusal:
            run.results[name]
        assert refusal.value.engine == "native"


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


def test_a_plugin_keeps_all_its_public_members():
    text = '//@ state p = Printer()\n//@ result r = p.format(1) + p.register()\nstart: "go"\n'
    assert aocdsl.loads(text, backends=[Printer]).run("go", engine="vm").results["r"] == "<1>done"


def test_a_plugin_opens_no_way_out(engine):
    with pytest.raises(aocdsl.LanguageError, match="private to a plugin"):
        aocdsl.loads(language("_connection = Printer()._connection"), backends=[Printer])
    loaded = aocdsl.loads(language("['{0._connection}'][0].format(Printer())"), backends=[Printer])
    with pytest.raises(STOPPED[engine], match=r"trusted|compiled"):
        loaded.run("go", engine=engine)


@dataclass
class Account:
    _key: str = "secret"


class Bank:
    def account(self):
        return Account()


EARLY_GETATTR = "def call(f): return f()\n@call\ndef early(): return getattr\ngetattr = 1\n"


@pytest.mark.parametrize(
    "script",
    [
        f"{EARLY_GETATTR}early(Printer(), '_connection')",
        f"{EARLY_GETATTR}early(Bank().account(), '_key')",
        "from dataclasses import fields\nfields(Account)",
        "from dataclasses import asdict\nasdict(Bank().account())",
        "from dataclasses import astuple\nastuple(Bank().account())",
        "from dataclasses import *\n@dataclass\nclass Mine(Account): pass\nfields(Mine())",
    ],
)
def test_a_plugins_private_attributes_cannot_be_reached_by_name(script, engine):
    loaded = aocdsl.loads(language(script), backends=[Printer, Account, Bank])
    with pytest.raises(STOPPED[engine], match=r"only a trusted file|compiled"):
        loaded.run("go", engine=engine)


@pytest.mark.parametrize(
    "call", ["getattr(self, '_connection')", "setattr(self, '_connection', 1)", "getattr(self, a)"]
)
def test_a_name_that_may_be_private_to_a_plugin_is_refused_at_load(call):
    with pytest.raises(aocdsl.LanguageError, match="private to a plugin"):
        aocdsl.loads(language(f"self = Printer()\n{call}"), backends=[Printer])


def test_the_hosts_own_memo_is_hidden_too():
    script = "class A:\n  def __deepcopy__(self, memo): return [memo]\nstate made = [A()]\nresult maker = lambda: A()"
    made = aocdsl.loads(language(script)).run("go", engine="vm").results["maker"]()
    assert not isinstance(deepcopy(made)[0], dict)


def test_native_code_checks_a_computed_format_too():
    script = "on start(): print(source.replace('go', '{0.__class__}').format(1))"
    with pytest.raises(aocdsl.Error, match="private"):
        aocdsl.loads(language(script)).run("go", engine="native")


def test_what_the_library_shares_stays_as_it_was():
    script = """
        import calendar, decimal, keyword
        print(decimal.getcontext().prec, decimal.BasicContext.prec, len(keyword.kwlist), calendar.day_abbr.pop())
        same(decimal.getcontext()).prec = same(decimal.BasicContext).prec = 3
        keyword.kwlist.clear()
        result third = decimal.Decimal(1) / 3
    """
    loaded = aocdsl.loads(language(SAME + dedent(script)))
    with decimal.localcontext(prec=12):
        for _ in range(2):
            run = loaded.run("go", engine="vm")
            assert (run.output, str(run.results["third"])) == (f"28 9 {len(keyword.kwlist)} Sun\n", "0.333")
            assert (decimal.getcontext().prec, decimal.BasicContext.prec) == (12, 9)


@pytest.mark.parametrize("trust", [False, True])
def test_the_standard_streams_work_as_a_script_expects(trust, capsys):
    script = r"""
        import sys
        sys.stdout.reconfigure(line_buffering=True)
        print(sys.stdout.isatty(), sys.stdin.isatty(), sys.stdout.encoding, sys.stdout.writable(), sys.stdin.closed)
        source = sys.stdin.buffer
        print(next(sys.stdin), source.read(1), source.read(1), source.readline(), list(source), sys.stdin.read())
        for byte in "é".encode(): sys.stdout.buffer.write(bytearray([byte]))
        sys.stdout.buffer.writelines([b"a", b"b"])
        sys.stdout.buffer.flush()
        sys.stderr.buffer.write(b"bytes ")
        print(sys.stderr.isatty(), file=sys.stderr)
    """
    run = aocdsl.loads(language(script), trust=trust).run("go", engine="vm", input="1\né2\n3\n")
    assert run.output == "False False utf-8 True False\n1\n b'\\xc3' b'\\xa9' b'2\\n' [b'3\\n'] \néab"
    assert capsys.readouterr().err == "bytes False\n"
