"""A file that extends another, in an editor."""

from pathlib import Path

import pytest
from lsp_support import CURSOR, ERROR
from pygls.uris import to_fs_path

pytestmark = pytest.mark.asyncio(loop_scope="module")

SHOUTING = """//@ extends lox
%extend statement: "shout" expr ";" -> shout | "hush" STRING -> hush
%override argument: expr "?"?
//@ on shout(value):
//@   scope = Scope([], scope)
//@   print(show(value), scope.outer)
//@ on nil(): return 0.0
//@ result least, most = 1, 2
//@ hide most
"""


def at(file, before):
    return file.point(file.text.replace(before, before + CURSOR, 1))


async def test_it_has_no_problems(editor):
    assert await editor.open(SHOUTING).problems() == []


async def test_a_fault_in_a_base_is_shown_on_its_name(editor):
    (editor.folder / "deep.lark").write_text("start:\n//@ def f(): break")
    (editor.folder / "near.lark").write_text("//@ extends deep")
    ((severity, marked, message),) = await editor.open("\n//@ extends near\n").problems()
    assert (severity, marked, "deep.lark:2: 'break' outside loop" in message) == (ERROR, "near", True)


@pytest.mark.parametrize(
    ("before", "file", "line"),
    [
        ("extends l", "lox", "// Lox"),
        ("%extend st", "lox", "?statement:"),
        ('"hush" ST', "lox", "STRING:"),
        ("%override arg", "lox", "//@ before argument()"),
        ("on ni", "lox", '     | "nil"'),
        ("print(sh", "lox", "//@ def show("),
        ("//@   sc", "lox", "//@ state scope ="),
        ("scope.ou", "lox", "//@     outer:"),
        ("on sh", "shouting", "%extend"),
        ("hide mo", "shouting", "//@ result least"),
    ],
)
async def test_a_name_leads_to_the_file_that_it_came_from(editor, before, file, line):
    found = (await at(editor.open(SHOUTING, "shouting.lark"), before).definitions())[0]
    path = Path(to_fs_path(found.uri))
    assert (path.stem, path.read_text().split("\n")[found.range.start.line][: len(line)]) == (file, line)


async def test_hovers_and_colours_know_the_base(editor):
    file = editor.open(SHOUTING)
    assert "def show(value):\n```\n\nIt comes from lox.lark." in await at(file, "print(sh").hover()
    assert "`value` receives NUMBER as float" in await at(file, "on sh").hover()
    assert {("extends", "keyword"), ("Scope", "class"), ("show", "function")} <= set(await file.colours())


@pytest.mark.parametrize(
    ("typed", "label"),
    [
        ("//@ def f(): return is_t", "is_true"),
        ("//@ def f(): return Scope([], None).", "slots"),
        ("other: ", "expr"),
        ("//@ on ", "hush(string)"),
        ("//@ verb", "verbatim"),
    ],
)
async def test_completions(editor, typed, label):
    assert label in await editor.open(SHOUTING + typed + CURSOR).completions()
