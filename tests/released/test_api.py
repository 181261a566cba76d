"""Every public name and keyword."""

import io
from importlib import import_module
from pathlib import Path

import lark
import pytest

import aocdsl
from aocdsl.backends.font import GLYPH_HEIGHT, GLYPH_WIDTH, GLYPHS
from aocdsl.backends.grid import Grid

TILL = "languages/till.lark"
SHOPPING = "tea costs 3\nbuy tea 2"


class Gauge:
    def __init__(self, limit: int) -> None:
        self.highest = 0

    def record(self, value: int) -> None:
        self.highest = max(self.highest, value)

    def mean(self) -> int:
        return self.highest


def test_names():
    errors = {"Error", "EngineError", "LanguageError", "LimitError", "ParseError", "ProgramError", "RunError"}
    assert set(aocdsl.__all__) >= errors | {"UsageError", "Language", "Run", "Session", "interact", "load", "loads"}
    assert isinstance(aocdsl.__version__, str)


@pytest.mark.parametrize(
    "name", ["Automaton", "Clocks", "Graph", "Grid", "HexWalker", "Lcg", "Memory", "Ring", "Stacks", "Turtle"]
)
def test_backends_can_be_imported(name):
    module = import_module(f"aocdsl.backends.{name.lower().replace('hex', 'hex_')}")
    assert isinstance(getattr(module, name), type)


def test_the_font_that_the_example_plugin_imports():
    assert (GLYPH_WIDTH, GLYPH_HEIGHT, GLYPHS[16, 16, 16, 16, 16, 30]) == (5, 6, "L")


def test_loading():
    language = aocdsl.load(name_or_path=Path(TILL))
    assert isinstance(language, aocdsl.Language) and language.name == "till"
    assert language.results == ["total", "in_cents", "last", "basket", "untaxed", "heading"]
    defaults = {"tax": 0.25, "float_by_annotation": 2.0, "bags": 0, "shop": "corner", "loud": False, "coupons": []}
    assert repr(language.params) == repr(defaults)
    assert aocdsl.loads(text=Path(TILL).read_text(), filename="languages/copy.lark").name == "copy"
    assert aocdsl.load("screen.lark").name == "screen"


@pytest.mark.parametrize(
    ("options", "mean"),
    [({"backends": [Gauge]}, 8), ({"backends": {"Gauge": Gauge}}, 8), ({"plugins": [Path("plugins/gauge.py")]}, 5)],
)
def test_offering_backends(options, mean):
    path = Path("languages/readings.lark")
    for language in (aocdsl.load(path, **options), aocdsl.loads(path.read_text(), **options)):
        assert language.run("3 4 8", engine="vm").results == {"mean": mean}


def test_a_run(engine):
    pieces = []
    run = aocdsl.load(TILL).run(
        text=SHOPPING.replace("\n", "\r\n").encode("utf-16"),
        params={"tax": 1, "coupons": [2]},
        engine=engine,
        results=["total", "last", "basket"],
        timeout=60,
        max_steps=100,
        max_memory=2**32,
        on_output=pieces.append,
        filename="shopping.txt",
    )
    assert isinstance(run, aocdsl.Run) and run.engine == engine
    assert repr(dict(run.results)) == "{'total': 10.0, 'last': 'tea', 'basket': (2, ['tea'])}"
    assert run.output == "".join(pieces) == "tea\n"
    assert (run.state["prices"], run.state.basket, run.state.seen) == ({"tea": 3}, ["tea", "tea"], set())
    with pytest.raises(TypeError):
        run.results["total"] = 0


def test_backends_in_the_state_are_instances(engine):
    run = aocdsl.load("screen").run("rect 3x2\nrotate row y=0 by 1", {"width": 7, "height": 3}, engine)
    assert isinstance(run.state["screen"], Grid) and run.state.screen[3, 0]
    assert "<svg" in run._repr_html_() and "<svg" in run.state._repr_html_()


def test_a_result_fails_when_it_is_read(engine):
    results = aocdsl.load(TILL).run("close", engine=engine).results
    with pytest.raises(aocdsl.RunError):
        results["last"]
    assert results["total"] == 0


def test_a_result_that_needs_no_parse():
    run = aocdsl.load("knot").run("not a list of lengths", engine="vm", results=["part2"])
    assert run.results == {"part2": "81d274338b6a73f1a31776e7f39b2a10"}


def test_integers_have_no_limit():
    language = aocdsl.load("languages/steering.lark")
    assert language.run("factorial 20", engine="native").results["value"] == 2432902008176640000
    assert language.run("factorial 21").results["value"] == 51090942171709440000


def test_syntax_trees():
    class Area(lark.Transformer):
        def rect(self, sides):
            return int(sides[0]) * int(sides[1])

        start = sum

    tree = aocdsl.load("screen").parse(text="rect 3x2\nrect 1x5", filename="two.txt")
    assert isinstance(tree, lark.Tree) and Area().transform(tree) == 11
    assert [node.start for depth, node in tree.walk() if depth == 1] == [0, 9]


@pytest.mark.parametrize(
    ("program", "limits", "kind", "words", "place"),
    [
        ("close\n  costs", {}, aocdsl.ParseError, "ends too early", (2, 3)),
        ("tea costs 1\n  buy jam", {}, aocdsl.RunError, "jam has no price", (2, 3)),
        ("spin", {"max_steps": 1000}, aocdsl.LimitError, "stopped at the limit of 1,000 steps", (1, 1)),
        ("spin", {"timeout": 0.2}, aocdsl.LimitError, "stopped at the time limit of 0.2 s", None),
        ("hoard", {"max_memory": 2**24}, aocdsl.LimitError, "needs more than the memory limit", (1, 1)),
    ],
)
def test_errors_of_a_program(engine, program, limits, kind, words, place):
    with pytest.raises(kind) as caught:
        aocdsl.load(TILL).run(program, engine=engine, filename="bad.txt", **limits)
    error = caught.value
    assert isinstance(error, aocdsl.ProgramError) and words in error.message and error.engine == engine
    assert place is None or (error.file, error.line, error.column) == ("bad.txt", *place)


def test_other_errors():
    assert issubclass(aocdsl.LimitError, aocdsl.RunError)
    for kind in (aocdsl.UsageError, aocdsl.LanguageError, aocdsl.ProgramError, aocdsl.EngineError):
        assert issubclass(kind, aocdsl.Error)
    with pytest.raises(aocdsl.UsageError) as caught:
        aocdsl.load("no_such_language")
    assert (caught.value.file, caught.value.line, caught.value.column) == (None, None, None)
    with pytest.raises(aocdsl.UsageError):
        aocdsl.load(TILL).run("", {"bags": "two"})
    with pytest.raises(aocdsl.LanguageError) as caught:
        aocdsl.loads('//@ edition 2\nstart: "a"\n//@ on absent(): halt()', filename="bad.lark")
    assert (caught.value.file, caught.value.line) == ("bad.lark", 3)


def test_a_session():
    pieces = []
    session = aocdsl.Session(language=TILL, params={"tax": 0}, timeout=60, on_output=pieces.append)
    session.feed(text="tea costs")
    assert session.is_unfinished
    session.feed("3")
    assert session.feed("buy tea 2").startswith("tea\n")
    with pytest.raises(aocdsl.RunError):
        session.feed("buy jam")
    assert (session.program, session.language.name) == ("tea costs\n3\nbuy tea 2", "till")
    assert (session.results["total"], session.state["net"], session.evaluate(expression="cents(net)")) == (6, 6, 600)
    assert session.output == "".join(pieces) == "tea\n"
    assert session.feed(":eval net + 1") == "7.0\n" and not session.is_closed
    session.feed(":quit")
    assert session.is_closed


def test_a_session_that_steps_through_a_program():
    session = aocdsl.Session(aocdsl.load("languages/steering.lark"), program="add 1\nadd 2\nadd 4\nadd 8", filename="a")
    moves = [":step", ":s 2", ":back", ":back 2", ":break 2", ":continue", ":clear 2", ":until n > 4", ":c"]
    assert [(session.feed(move), session.state["n"])[1] for move in moves] == [1, 7, 3, 0, 0, 1, 1, 7, 15]


def test_a_session_over_the_hosts_object():
    display = Grid(width=7, height=3)
    session = aocdsl.Session("screen", state={"screen": display})
    session.feed("rect 3x2")
    assert display.count() == 6
    session.feed(":undo")
    assert display.count() == 0


def test_interact(monkeypatch):
    display = Grid(7, 3)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"rect 1x1\n")))
    session = aocdsl.interact(language="screen", params={"width": 7}, state={"screen": display})
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"rect 2x2\n")))
    assert aocdsl.interact(session) is session
    assert (session.program, display.count()) == ("rect 1x1\nrect 2x2", 4)
