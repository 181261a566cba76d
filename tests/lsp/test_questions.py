"""Colours, hover, completion, navigation and quick fixes in a language file. ‸ marks the cursor."""

import asyncio
import random
from pathlib import Path

import pytest
import pytest_asyncio
from helpers import GRAMMARS
from lsp_support import CURSOR, ERROR, PATIENCE
from lsprotocol import types

pytestmark = pytest.mark.asyncio(loop_scope="module")

SIGNS = '''\
// Signs that light up.
//@ import math
//@ param width = 5
//@ state grid = Grid(width, 3)
//@ state count = 0
//@ state last = Lamp("é😀")

start: op*
op: "light" INT INT        -> light
  | "say" WORD [value]     -> say
  | "times" value "{" op* "}" -> times
?value: number | value "+" number -> add
number: NUMBER

//@ class Lamp:
//@     """A lamp <b>with</b> a name."""
//@     def __init__(self, name):
//@         self.name = name
//@     def flash(self):
//@         return """on
//@         off"""

//@ on light(x, y):
//@     grid.fill(x, y, 1, 1)  # One cell.
//@     count += 1
//@ on say(word, amount=None): emit(word * math.floor(amount or 1))
//@ on times(n, *ops: Block):
//@     for count_left in range(int(n)): [op() for op in ops]
//@ on add(a, b): return a + b
//@ def peek(count): return last.flash() * count
//@ result count = count

//@ example "it counts":
//@   | light 1 2
//@   count == 1

%import common (INT, NUMBER, WORD, WS)
%ignore WS
'''


def at(spot, new=None, text=SIGNS):
    """The file with the cursor in some of its text, or with new text in place of that."""
    assert spot.replace(CURSOR, "") in text
    return text.replace(spot.replace(CURSOR, ""), spot if new is None else new, 1)


@pytest_asyncio.fixture(scope="module")
async def signs(shared_editor):
    """The file, open for all tests, once the compiler has given its types."""
    file = shared_editor.open(SIGNS)
    shared_editor.files.remove(file)
    async with asyncio.timeout(PATIENCE):
        while "list[" not in await file.point(at("*o‸ps: Block")).hover():
            await asyncio.sleep(0.01)
    return file


def lines_of(file, locations):
    return [file.text.split("\n")[each.range.start.line].removeprefix("//@").strip() for each in locations]


@pytest.mark.parametrize("text", [SIGNS, at("count += 1", "count += (1"), at("start: op*", "start: op* (")])
async def test_colours(editor, text):
    colours = await editor.open(text).colours()
    assert set(colours) >= {
        *[("// Signs that light up.", "comment"), ("# One cell.", "comment"), ('"light"', "string")],
        *[("light", "function"), ("INT", "enumMember"), ("%import", "keyword"), ("->", "operator")],
        *[("on", "keyword"), ("state", "keyword"), ("return", "keyword"), ("3", "number"), ('"é😀"', "string")],
        *[("Grid", "class"), ("Lamp", "class"), ("emit", "function"), ("math", "namespace"), ("grid", "variable")],
        *[("word", "parameter"), ("fill", "method"), ("name", "property"), (" light 1 2", "string")],
        *[('"""on', "string"), ('off"""', "string")],
    }


async def test_the_words_that_declare_are_soft(editor):
    colours = await editor.open("//@ result = 5\n//@ on if(x): pass\n").colours()
    assert ("result", "variable") in colours and ("if", "function") in colours


@pytest.mark.parametrize(
    ("spot", "shown"),
    [
        ("on light(‸x, y)", ["x: int", "`x` receives INT as int."]),
        ("emit(wo‸rd *", ["word: str", "receives WORD as str."]),
        ("on add(‸a, b)", ["a: float", "receives NUMBER as float, or the value of add."]),
        ("*o‸ps: Block", ["ops: list[Block]", "a list of Blocks"]),
        ("on li‸ght", ['"light" INT INT', "`y` receives INT as int."]),
        ("-> ti‸mes", ["on times(n: float, *ops: list[Block]) -> None"]),
        ("number: NUM‸BER", ["`float`"]),
        ("cou‸nt += 1", ["state count: int"]),
        ("cou‸nt == 1", ["result count: int"]),
        ("(amo‸unt or", ["amount: float | None"]),
        ("state gr‸id", ["state grid: Grid", "A rectangle of cells"]),
        ("Gr‸id(", ["class Grid(width: int, height: int)", "A rectangle of cells"]),
        ("grid.fi‸ll", ["def fill(x: int", "Turn a rectangle on"]),
        ("em‸it(", ["def emit(", "adding no newline"]),
        ("ra‸nge(", ["class range("]),
        ("La‸mp(", ["class Lamp(name)", r"\<b>"]),
        ("pa‸ram width", ["param NAME = LITERAL", "--set"]),
    ],
)
async def test_hover(signs, spot, shown):
    text = await signs.point(at(spot)).hover()
    assert [each for each in shown if each not in text] == [], text


async def test_each_built_in_of_the_notation_has_docs(editor):
    from aocdsl.language.names import CHANGING_NAMES, RUN_FUNCTIONS

    names = (*CHANGING_NAMES, *RUN_FUNCTIONS, "Block", "gcd")
    file = editor.open(f"//@ def f(): {', '.join(names)}")
    for name in names:
        assert (await file.point(at(f" ‸{name}", text=file.text)).hover()).rpartition("```")[2].strip(), name


async def test_the_types_of_locals_and_defs_are_inferred(editor):
    code = "//@ state seen = set()\n//@ def note(x):\n//@   pair = x, [x]\n//@   seen.add(pair[0])\n//@   return pair\n"
    file = editor.open(f"start: /a/\n//@ on start(a): note(a)\n{code}")
    async with asyncio.timeout(PATIENCE):
        while "set[str]" not in await file.point(at("state s‸een", text=file.text)).hover():
            await asyncio.sleep(0.01)
    assert "pair: tuple[str, list[str]]" in await file.point(at("return p‸air", text=file.text)).hover()
    assert "def note(x: str) -> tuple[str, list[str]]" in await file.point(at("n‸ote(a)", text=file.text)).hover()


@pytest.mark.parametrize(
    ("old", "new", "offered", "not_offered"),
    [
        ("count += 1", "grid.‸", {"fill", "rotate_row"}, {"emit", "__init__"}),
        ("count += 1", "last.‸", {"flash", "name"}, {"fill"}),
        ("count += 1", "x.bit‸", {"bit_length"}, set()),
        ("emit(word * math.floor(amount or 1))", "emit(word.‸", {"upper"}, {"append"}),
        ("[op() for op in ops]", "ops.‸", {"append"}, set()),
        ("last.flash() * count", "count.‸", {"flash"}, {"emit"}),
        ("count += 1", "here.slot = here.‸", {"line", "text", "slot"}, {"flash"}),
        ("count += 1", "math.‸", {"hypot"}, set()),
        ("count += 1", "‸", {"x", "count", "width", "peek", "halt", "Turtle", "len"}, {"word", "state"}),
        ("count == 1", "cou‸", {"count"}, set()),
        ("//@ import math", "//@ ‸", {"state", "before", "import", "on number(number)"}, set()),
        ("//@ import math", "//@ hide ‸", {"grid", "count"}, {"width"}),
        ("//@ import math", "//@ on ‸", {"number(number)", "start(*ops: Block)"}, {"add(value, number)", "len"}),
        ("//@ import math", "//@ before ‸", {"light(n1, n2)"}, set()),
        ("number: NUMBER", "number: (‸", {"value", "WORD"}, {"emit", "light"}),
        ("WORD, WS)", "WORD, WS, ‸)", {"CNAME"}, set()),
    ],
)
async def test_completion(editor, old, new, offered, not_offered):
    labels = (await editor.open(at(old, new)).completions()).keys()
    assert labels >= offered and not labels & not_offered


@pytest.mark.parametrize("spot", ["# One‸", '("é‸', "| light ‸", "// Signs ‸"])
async def test_nothing_is_offered_in_text(signs, spot):
    assert await signs.point(at(spot)).completions() == {}


@pytest.mark.parametrize(
    ("action", "head"),
    [
        ("on light(x, y):", "light(n1, n2)"),
        ("on say(word, amount=None):", "say(word, value=None)"),
        ("on times(n, *ops: Block):", "times(value, *ops: Block)"),
    ],
)
async def test_a_completed_action_fits(editor, action, head):
    file = editor.open(at(action, f"on {head[:2]}‸pass\n//@ def was(x, y, word, amount, n, ops):"))
    file.apply((await file.completions())[head].text_edit)
    assert f"//@ on {head}: pass\n" in file.text and await file.problems() == []


async def test_a_half_written_rule_leaves_the_last_grammar_in_use(editor):
    file = editor.open(at("on light(‸x, y)"))
    before = await file.hover()
    file.change(at("on light(‸x, y)") + "other: (")
    assert await file.hover() == before


@pytest.mark.parametrize(
    ("spot", "lines"),
    [
        ("-> li‸ght", ["on light(x, y):"]),
        ("on a‸dd", ['?value: number | value "+" number -> add']),
        ("[val‸ue]", ['?value: number | value "+" number -> add']),
        ("WO‸RD [", ["%import common (INT, NUMBER, WORD, WS)"]),
        ("cou‸nt += 1", ["state count = 0"]),
        ("* cou‸nt", ["def peek(count): return last.flash() * count"]),
        ("cou‸nt == 1", ["result count = count"]),
        ("= cou‸nt\n", ["state count = 0"]),
        ("La‸mp(", ["class Lamp:"]),
        ("last.fla‸sh", ["def flash(self):"]),
        ("fill(‸x", ["on light(x, y):"]),
    ],
)
async def test_definitions(signs, spot, lines):
    file = signs.point(at(spot))
    assert lines_of(file, await file.definitions()) == lines


async def test_definitions_in_other_files(editor):
    (editor.folder / "lender.lark").write_text('//@ def twice(x): return 2 * x\nstart: "a"\n')
    (editor.folder / "beside.py").write_text("\n\ndef thrice(x):\n    return 3 * x\n")
    text = SIGNS + "//@ use lender: twice\n//@ from beside import thrice\n//@ twice(1), thrice(1)\n"
    for spot, name, line in [("tw‸ice(1)", "lender.lark", 0), ("thr‸ice(1)", "beside.py", 2)]:
        file = editor.open(at(spot, text=text))
        assert [(Path(each.uri).name, each.range.start.line) for each in await file.definitions()] == [(name, line)]
        assert "ice(x)" in await file.hover()
    assert [Path(each.uri).name for each in await editor.open(at("grid.fi‸ll")).definitions()] == ["grid.py"]


async def test_references(editor):
    file = editor.open(at("state co‸unt"))
    assert lines_of(file, await file.references()) == ["state count = 0", "count += 1", "result count = count"]
    assert lines_of(file, await file.references(with_definitions=False)) == ["count += 1", "result count = count"]
    file.change(at("-> a‸dd"))
    assert lines_of(file, await file.references(with_definitions=False)) == ["on add(a, b): return a + b"]
    file.change(SIGNS + "//@ def f(‸k):\n//@  def g():\n//@   nonlocal k\n//@   k = [k for k in k]\n//@  g(k=1)\n")
    assert [each.range.start.character for each in await file.references()] == [10, 15, 6, 22]


async def test_the_outline(editor):
    file = editor.open(at("count += 1", "count += ("))
    symbols = await editor.client.text_document_document_symbol_async(types.DocumentSymbolParams(file.id))
    assert ", ".join(each.name + "".join(f"/{child.name}" for child in each.children or ()) for each in symbols) == (
        "width, grid, count, last, start, op/light/say/times, value/add, number, Lamp/__init__/flash, on light, "
        'on say, on times, on add, peek, count, example "it counts", INT, NUMBER, WORD, WS'
    )


async def test_a_quick_fix_writes_the_action_whose_value_is_needed(editor):
    file = editor.open(at("on times", "on ‸times", at("//@ on add(a, b): return a + b\n", "")))
    assert [marked for _, marked, _ in await file.problems()] == ["say", "times"]
    await file.fix("Write the action `on add`")
    assert "\n//@ on add(value, number): return " in file.text and await file.problems() == []


async def test_quick_fixes_can_write_a_whole_language(editor):
    rules = {
        "pair": "pair: INT WORD? ';'",
        "if": "if: 'if' pair '{' _op* '}' ['else' block]",
        "block": "block: '{' _op* '}'",
        "list": "list: 'list' WORD _items{INT} '!'",
        "stop": "stop: 'stop'",
    }
    rest = "start: _op*\n_op: if | list | stop\n_items{x}: x (',' x)*\n%import common (INT, WORD, WS)\n%ignore WS\n"
    file = editor.open("\n".join([*rules.values(), rest]).replace("'", '"'))
    for name in ("stop", "list", "pair", "block", "if"):
        file.change(at(f"{name}‸: ", text=file.text))
        await file.fix(f"Write the action `on {name}`")
        assert [each for each in await file.problems() if each[0] == ERROR] == [], file.text
    assert "on list(word, *ns)" in file.text and "on stop(): pass" in file.text


async def test_a_written_action_has_a_value_if_one_is_needed(editor):
    file = editor.open("start: pair\npa‸ir: /a/ /b/\n//@ on start(x): emit(str(x + 1))\n")
    await file.fix("Write the action `on pair`")
    assert await file.problems() == []


async def test_every_question_has_an_answer_in_a_damaged_file(editor):
    chance, text = random.Random(0), (GRAMMARS / "calc.lark").read_text("utf-8")
    file = editor.open("")
    for _ in range(6):
        start = chance.randrange(len(text))
        file.change(
            text[:start] + chance.choice(["", "(", '"', "\n//@ ", "."]) + CURSOR + text[start + chance.randrange(60) :]
        )
        assert all(each for each, _ in await file.colours())
        await file.hover(), await file.completions(), await file.definitions(), await file.references()
        await editor.client.text_document_document_symbol_async(types.DocumentSymbolParams(file.id))


async def test_a_line_that_ranks_operators(editor):
    text = '//@ left "+" less\nstart: e\n?e: e "+" e | e "-" e -> less | N\nN: /[0-9]/\n'
    file = editor.open(text)
    assert await file.problems() == []
    assert "binds tighter" in await file.point(at("le‸ft", text=text)).hover()
    file.point(at('"+" le‸ss', text=text))
    assert len(await file.definitions()) == 1
    assert {"less", "N"} <= (await file.completions()).keys()
