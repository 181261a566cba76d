"""Follow every attribute that harmless code could name, from all that it can hold, on this version of Python."""

import builtins
import io
import operator
import sys
import types
import warnings

from trust.scripts import language

import aocdsl
from aocdsl.backends import BUNDLED
from aocdsl.trust.allowed import CHECKED_BUILTINS, MODULES, WITHHELD_BUILTINS
from aocdsl.trust.attributes import CONTESTED, is_closed
from aocdsl.trust.confinement import READ, Confinement
from aocdsl.trust.library import Library

CONFINEMENT = Confinement()
DEEPEST = 5
SAMPLES = f"""
import collections, contextlib, dataclasses, datetime, enum, functools, hashlib, itertools, random, re, string, sys
import calendar, copy, csv, decimal, difflib, io, json, operator, queue, struct, time, typing
from collections import UserDict
class Kind(enum.Flag):
    A = enum.auto()
@dataclasses.dataclass
class Record:
    x: typing.List["Record"]
    y: dataclasses.InitVar[int] = 0
class Bare:
    x: int = dataclasses.field()
    def __enter__(self): pass
    def __exit__(self, *failure): held.append(failure)
    def __deepcopy__(self, memo): return memo
    def draw(self, canvas): held.append(canvas), canvas.text("a caption")
async def waiting(): pass
async def flowing(): yield
@contextlib.contextmanager
def scope(): yield
state drawn = Bare()
state held = [
    {", ".join(BUNDLED)}, Grid(1, 1), Memory[int](), Turtle(), Ring([1]), Block, frame("label"),
    emit, fail, halt, jump, repeat, rerun, error, input, exit, print, type(1), sys.stdout, sys.stderr, sys.exit,
    sys.stdin,
    sys.setrecursionlimit, random.randint, random.Random(), time.time, time.sleep,
    Kind.A, Record([]), Bare.x, (x for x in ()), waiting(), flowing(), scope(), functools.cache(len), re.I,
    functools.partial(len), re.compile("a").match("a"), re.compile("a").scanner("a"),
    typing.Optional["x"], typing.Annotated["x", 1], typing.TypeVar("T", bound="x"), typing.NewType("N", int),
    typing.TypedDict("D", {{}}), collections.namedtuple("P", "x")(1), UserDict(), {{}}.keys(), super(Bare, Bare()),
    datetime.date.min, list[int] | None, hashlib.md5(), string.Template(""), memoryview(b""),
    operator.attrgetter("a"), operator.methodcaller("a"), dataclasses.fields(Record), struct.Struct("b"), "a".format,
    decimal.getcontext(), csv.reader([]), csv.writer(io.StringIO()), csv.DictReader([]), csv.Sniffer(),
    csv.get_dialect("excel"), calendar.TextCalendar(), contextlib.ExitStack(), difflib.SequenceMatcher(),
    json.JSONDecoder(), json.JSONEncoder(), re.Scanner([("a", None)]), functools.partialmethod(len), time.gmtime(0),
    queue.SimpleQueue(), hashlib.new("md5"), typing.TypeVarTuple("Ts"), copy.deepcopy(Bare()),
    {'t"{1}"' if sys.version_info >= (3, 14) else ""}
]
on holder(child: Block):
    held.extend([child, here])
    with frame("open"), Bare(): halt()
"""


def is_way_out(value):
    if isinstance(value, type):
        makers = (type, types.CodeType, types.SimpleNamespace, io.FileIO, io.TextIOWrapper, io.BufferedWriter)
        return issubclass(value, (*makers, operator.attrgetter, operator.methodcaller))
    if isinstance(value, dict | types.MappingProxyType):
        return any(key in value for key in ("__builtins__", "__import__", "__getattribute__", "__module__"))
    if isinstance(value, types.ModuleType):
        return hasattr(value, "__builtins__") or value.__spec__ is not None
    is_machine = type(value).__name__ in (
        "Meter",
        "Job",
        "World",
        "VirtualMachine",
        "Terminal",
        "Confinement",
        "Value",
        "Caption",
    )
    if value is str.format or value is str.format_map:
        return True
    is_withheld = any(
        value is getattr(builtins, name, object) is not object for name in WITHHELD_BUILTINS | CHECKED_BUILTINS
    )
    return is_machine or is_withheld or isinstance(value, types.FrameType | types.CodeType | types.CellType)


def ways_out(roots):
    """The path to each object that code must not hold."""
    read = CONFINEMENT.checks()[READ]
    seen, layer, found = {}, roots, []
    for _ in range(DEEPEST):
        layer = {path: seen.setdefault(id(value), value) for path, value in layer.items() if id(value) not in seen}
        found += [path for path, value in layer.items() if is_way_out(value)]
        layer = {path + step: part for path, value in layer.items() for step, part in parts(value, read)}
    return found


def parts(value, read):
    if type(value) in (int, float, bool, str, bytes, types.MethodWrapperType, types.BuiltinMethodType):
        return
    if type(value) in (list, tuple, set, frozenset, dict, types.MappingProxyType):
        items = [*value, *value.values()] if hasattr(value, "values") else value
        yield from ((f"[{index}]", item) for index, item in enumerate(items))
    for name in {*dir(value), *CONTESTED}:
        try:
            if not is_closed(name):
                yield f".{name}", read(value, name) if name in CONTESTED | {"__class__"} else getattr(value, name)
        except Exception:
            pass


def test_no_attribute_leads_out():
    run = aocdsl.loads(language(SAMPLES, 'start: holder\nholder: child\nchild: "go"')).run("go", engine="vm")
    run._repr_html_()
    library = Library(CONFINEMENT)
    roots = {name: library.module(name) for name in MODULES if name not in ("builtins", "sys")}
    roots |= {name: value for name, value in CONFINEMENT.restricted(vars(builtins)).items() if name.isalpha()}
    with warnings.catch_warnings(action="ignore"):
        assert ways_out({**roots, "held": run.state["held"]}) == []
        run.state["held"].clear()  # A coroutine that never ran would warn.


def test_the_search_finds_a_way_out_where_there_is_one():
    assert ways_out({"root": [io.StringIO(), {"key": property(open)}]}) == ["root[1][1].fget"]
