"""What the server says of a language file as it is typed, and of its examples when it is asked."""

import sys
from pathlib import Path

import pytest
from helpers import aocdsl
from lsp_support import ERROR, HINT, INFORMATION, WARNING, started
from lsprotocol import types

pytestmark = pytest.mark.asyncio(loop_scope="module")

GRAMMAR = """
start: op*
op: "add" INT -> add
  | "show"    -> show
%import common (INT, WS)
%ignore WS
"""
COUNTER = f"""\
//@ state total = 0
//@ on add(n): total += n
//@ on show(): print(total)
{GRAMMAR}"""
MARKER = '//@ open("ran", "w").close()\n'


@pytest.mark.parametrize(
    ("lines", "severity", "marked", "message"),
    [
        ("//@ on ad(n): pass", ERROR, "ad", "did you mean add?"),
        ("//@ before show(a, b): pass", ERROR, "show", "do not fit"),
        ("//@ state total = 1", ERROR, "total", "declared twice"),
        ("//@ x = 1 +", ERROR, "+", "invalid syntax"),
        ("//@ x = len([1, 2", ERROR, "[", "never closed"),
        ("//@ def f():", ERROR, ":", "expected an indented block"),
        ("//@ def f(): break", ERROR, "break", "outside loop"),
        ("//@ hide total, totl", ERROR, "totl", "no state or result called totl"),
        ("//@ keywords INT, NAME", ERROR, "NAME", "NAME"),
        ("//@ use calc: nothing", ERROR, "nothing", "no def called nothing"),
        ("//@ use nowhere: thing", ERROR, "nowhere", "no nowhere.lark"),
        ('//@ example "e" (speed=1):\n//@   | show', ERROR, "speed", "no param called speed"),
        ("//@ param size = len([1]) + 2", ERROR, "len([1]) + 2", "param"),
        ("other: MISSING", ERROR, "MISSING", "not defined"),
        ('other: "a" )', ERROR, ")", "unexpected"),
        ('other: "a"', WARNING, "other", "unused"),
        ('//@ def f(): return "é😀" + totl', WARNING, "totl", "did you mean total?"),
        ('//@ def f(): return "\f\u2028" + totl', WARNING, "totl", "did you mean total?"),
    ],
)
async def test_each_problem_marks_its_text(editor, lines, severity, marked, message):
    ((found, text, said),) = await editor.open(COUNTER + lines + "\n").problems()
    assert (found, text) == (severity, marked) and message in said


async def test_a_fault_marks_the_whole_expression(editor):
    file = editor.open(COUNTER + '\n//@ param size = 1 + len("é😀")')
    assert [marked for _, marked, _ in await file.problems()] == ['1 + len("é😀")']


async def test_a_half_written_file_shows_all_its_faults_and_loses_them_when_mended(editor):
    file = editor.open(COUNTER.replace("+= n", "+= n *").replace("(total)", "(total))").replace("op*", "ops*"))
    assert [marked for _, marked, _ in await file.problems()] == ["*", ")", "ops"]
    file.change(COUNTER)
    assert await file.problems() == []


@pytest.mark.parametrize("text", ["", "%PDF-1.4", "//@ edition 9", "//@", "\0", "//@ x = " + "(" * 210, '"//@ on'])
async def test_what_is_no_language_is_an_error_and_still_has_colours(editor, text):
    file = editor.open(text)
    assert ERROR in [severity for severity, _, _ in await file.problems()]
    await file.colours(), await file.hover(), await file.completions(), await file.actions()


async def test_a_fault_in_another_file_is_shown_at_its_import(editor):
    (editor.folder / "broken.py").write_text("x = 1\ny = = 2\n")
    file = editor.open(COUNTER + "//@ import broken\n")
    (found,) = await file.diagnostics()
    cause = found.related_information[0].location
    assert (file.under(found.range), Path(cause.uri).name, cause.range.start.line) == ("broken", "broken.py", 1)
    (editor.folder / "broken.py").write_text("x = 1\n")
    file.save()
    assert await file.problems() == []


async def test_what_keeps_a_file_from_compiling_is_a_hint(editor):
    file = editor.open(COUNTER + "//@ parser earley\n")
    (hint,) = await file.diagnostics(until=bool)
    assert (hint.severity, file.under(hint.range)) == (HINT, "earley") and "runs on the VM" in hint.message


async def test_outdated_versions_are_dropped(editor):
    file = editor.open(COUNTER)
    for count in range(1, 41):
        file.change(COUNTER + f"//@ def f(): return name{count}\n")
    assert [marked for _, marked, _ in await file.problems()] == ["name40"]
    assert len({each.version for each in editor.published if each.uri == file.uri}) < 20


async def test_closing_a_file_clears_its_problems(editor):
    file = editor.open("start: missing")
    assert await file.problems()
    file.close()
    await file.diagnostics(until=lambda found: not found)


async def test_columns_are_in_the_units_that_the_client_chose(tmp_path):
    async with started(tmp_path, encoding="utf-8") as editor:
        text = '\ufeff//@ state é = "😀" + miss‸ing # 😀\n' + COUNTER + "//@ result r = é\n"
        file = editor.open(text.replace("\n", "\r\n"))
        assert [marked for _, marked, _ in await file.problems()] == ["missing"]
        coloured = [text for text, _ in await file.colours()]
        assert coloured[:9] == ["//@", "state", "é", "=", '"😀"', "+", "missing", "# 😀", "//@"]
        assert [file.under(each.range) for each in await file.references()] == ["missing"]


EXAMPLES = """\
//@ example "right":
//@   | add 2
//@   total == 2
//@ example "a false claim":
//@   | add 2 add 3
//@   total > 0
//@   total == 6
//@ example "a wrong program":
//@   | add 2
//@   | add two
"""


async def test_examples_run_only_when_asked_and_fail_on_their_lines(editor):
    file = editor.open(COUNTER + EXAMPLES)
    assert await file.problems() == []
    lenses = await editor.client.text_document_code_lens_async(types.CodeLensParams(file.id))
    right, everything, false = (each.command for each in lenses[:3])
    assert (await file.run(right), await file.problems()) == ("1 passed, 0 failed", [])
    assert await file.run(everything) == "1 passed, 2 failed"
    claim, program = await file.problems()
    assert claim[:2] == (ERROR, "total == 6") and "total = 5" in claim[2]
    assert program[:2] == (ERROR, "two") and "expected an integer" in program[2]
    assert (await file.run(false), await file.problems()) == ("0 passed, 1 failed", [claim, program])
    file.change(COUNTER + EXAMPLES.replace("== 6", "== ‸5"))
    assert await file.problems() == []
    assert await file.run((await file.actions())["Run example"]) == "1 passed, 0 failed"


async def test_examples_run_under_limits(editor):
    file = editor.open(COUNTER.replace("print(total)", "print(len([0] * 10**11))") + '//@ example "e":\n//@  | show\n')
    assert await file.run() == "0 passed, 1 failed"
    assert (
        "memory" in (await file.diagnostics(until=lambda found: ERROR in [each.severity for each in found]))[-1].message
    )


async def test_code_that_needs_trust_runs_only_with_it(editor):
    for name in ("helpers", "gi", "pickle", "asyncio"):  # Jedi imports a `gi`, and a worker the last two.
        (editor.folder / f"{name}.py").write_text('open("ran", "w").close()\ndef assist(): pass\n')
    text = (
        COUNTER + MARKER + "//@ state idle = 0\n//@ def f():\n//@   import helpers, gi\n//@   gi.x, helpers.as‸sist\n"
    )
    file = editor.open(text + '//@ example "e":\n//@  | show\n', "risky.lark")
    found = await file.problems()
    assert (INFORMATION, "open") in [each[:2] for each in found] and (WARNING, "idle") in [each[:2] for each in found]
    assert "def assist()" in await file.hover() and "assist" in await file.completions()
    file.change(file.text.replace("gi.x", "gi.‸x"))
    await file.completions(), await file.definitions()
    assert "needs your trust" in await file.run()
    assert not (editor.folder / "ran").exists()

    for name in ("helpers", "gi", "pickle", "asyncio"):
        (editor.folder / f"{name}.py").unlink()
    assert aocdsl("trust", file.path).returncode == 0
    file.change(file.text + "//@ import os\n//@ os.write(1, b'noise'), os.read(0, 1)\n")
    assert [marked for _, marked, _ in await file.problems()] == ["idle"]
    assert await file.run() == "no example was run: save the file first"
    file.save()
    await file.problems()
    assert not (editor.folder / "ran").exists()
    assert await file.run() == "1 passed, 0 failed" and (editor.folder / "ran").exists()

    file.change(file.text + "//@ os._exit(0)\n")
    file.save()
    assert await file.run() == "running the examples was cut short"


async def test_without_the_extra_the_command_says_how_to_install_it(monkeypatch, capsys):
    from aocdsl.cli import main

    monkeypatch.setitem(sys.modules, "pygls", None)
    assert main(["lsp"]) == 2
    assert "pip install '.[lsp]'" in capsys.readouterr().err
