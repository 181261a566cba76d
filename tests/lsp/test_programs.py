"""`aocdsl lsp --language FILE`. ‸ marks the cursor."""

import asyncio

import pytest
import pytest_asyncio
from helpers import aocdsl, wait_until
from lsp_support import ERROR, INFORMATION, started

pytestmark = pytest.mark.asyncio(loop_scope="module")

ASKING = """\
//@ state known = set()
//@ before ask(name): known.add(name)
//@ before say(name):
//@   print("a first pass may print")
//@   if name not in known: error(f"nobody asked for {name}")
//@ on say(name): fail("only the first pass may run")
start: (ask | say)*
ask: "ask" WORD
say: "say" WORD
%import common (WORD, WS)
%ignore WS
"""


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def lox(tmp_path_factory):
    async with started(tmp_path_factory.mktemp("lox"), "--language", "lox") as editor:
        yield editor


@pytest.mark.parametrize(
    ("program", "problems"),
    [
        ("while (true) print 1;", []),
        ('print "é😀" + ;', [(";", 'unexpected ";"')]),
        ('print 1 "two words";', [('"two words"', "unexpected")]),
        ("print 1 +;\nprint 2;\nvar = 3;\nprint (4", [(";", "unexpected"), ("=", "NAME"), ("4", "ends too early")]),
        ("print 1 +\n\n", [("+", "ends too early")]),
        ('"😀"; { var a; var a; }\nreturn 1;', [("var a;", "Already a variable"), ("return 1;", "top-level")]),
    ],
)
async def test_errors(lox, program, problems):
    found = await lox.open(program).problems()
    assert [each[:2] for each in found] == [(ERROR, marked) for marked, _ in problems]
    assert all(message in said for (_, message), (_, _, said) in zip(problems, found, strict=True))


@pytest.mark.parametrize("before", ["", "} @ "])
async def test_colours_go_on_after_an_error(lox, before):
    assert (await lox.open(before + 'var order = "😀\nb" or 1.5; // why\n').colours())[-9:] == [
        *[("var", "keyword"), ("order", "variable"), ("=", "operator"), ('"😀', "string"), ('b"', "string")],
        *[("or", "keyword"), ("1.5", "number"), (";", "operator"), ("// why", "comment")],
    ]


async def test_completion_offers_what_the_grammar_allows(lox):
    assert list(await lox.open("class A ‸").completions()) == ["<", "{"]
    assert "else" in await lox.open("if (x) print 1; ‸").completions()
    assert "else" not in await lox.open("print 1; ‸").completions()
    file = lox.open('print "😀";\nwh‸ (x) {}')
    file.apply((await file.completions())["while"].text_edit)
    assert file.text.endswith("\nwhile (x) {}")


async def test_the_language_can_change_while_it_is_served(tmp_path):
    language = tmp_path / "asking.lark"
    language.write_text(ASKING)
    async with started(tmp_path, "--language", language) as editor:
        file = editor.open("")

        async def problems(text, program="ask a  say a  say b"):
            language.write_text(text)
            file.change(program)
            return await file.problems()

        assert await problems(ASKING) == [(ERROR, "say b", "nobody asked for b")]
        assert await problems(ASKING + "//@ parser earley\n") == [(ERROR, "say b", "nobody asked for b")]
        assert (await file.colours())[:2] == [("ask", "keyword"), ("a", "variable")]
        await problems(
            ASKING.replace("| say)", "| say | _COMMENT | STRING)") + "_COMMENT: /REM.*/\nSTRING: /<.*>/\n", "<a> REM b"
        )
        assert await file.colours() == [("<a>", "string"), ("REM b", "comment")]
        assert "does not load" in (await problems(ASKING.replace("(ask |", "((ask |")))[0][2]
        assert await file.colours() == []
        assert "cannot start" in (await problems(ASKING.replace("set()", "1 // 0")))[0][2]
        assert "input" in (await problems(ASKING.replace("known.add(name)", "input()")))[0][2]

        risky = ASKING + '//@ open("ran", "w").close()\n'
        assert [each[0] for each in await problems(risky)] == [INFORMATION]
        assert [each[:2] for each in await problems(risky, "ask 1")] == [(INFORMATION, "ask 1"), (ERROR, "1")]
        assert await file.colours() and not (tmp_path / "ran").exists()
        assert aocdsl("trust", tmp_path).returncode == 0
        assert await problems(risky) == [(ERROR, "say b", "nobody asked for b")]

        await problems(ASKING)
        language.write_text(
            ASKING + "//@ import time\n//@ before start():\n//@   open('began', 'w'), time.sleep(1e3)\n"
        )
        file.change("ask a")
        await asyncio.to_thread(wait_until, (tmp_path / "began").exists)
        assert await problems(ASKING, "say c") == [(ERROR, "say c", "nobody asked for c")]


async def test_a_language_that_is_not_there_is_refused_at_once():
    done = aocdsl("lsp", "--language", "nowhere")
    assert done.returncode == 2 and "no language file" in done.stderr


async def test_a_verbatim_language_sees_the_editors_line_ends(tmp_path):
    (tmp_path / "base.lark").write_text('//@ verbatim\nstart: ("get" "\\r\\n")+')
    (tmp_path / "wire.lark").write_text("//@ extends base")
    async with started(tmp_path, "--language", "wire.lark") as editor:
        assert await editor.open("get\r\nget\r\n").problems() == []
        assert [marked for _, marked, _ in await editor.open("get\r\nput\r\n").problems()] == ["put"]
