"""Where there is no right result, the message names the cause."""

import gzip
from functools import cache

import pytest
from helpers import GRAMMARS

import aocdsl
from aocdsl.cli import main

RTF = r"{\rtf1\ansi{\fonttbl}}"
PAGE = "<!DOCTYPE html>\n<html><body>Log in</body></html>"
SCREEN = (GRAMMARS / "screen.lark").read_text()

load = cache(aocdsl.load)


def refusal(language, program, engine="vm", **options):
    with pytest.raises(aocdsl.ParseError) as caught:
        load(language).run(program, engine=engine, **options)
    return caught.value


@pytest.mark.parametrize(
    ("language", "program", "cause"),
    [
        ("hex", " \n", "the program is empty"),
        ("hex", "```\nne\n```", "a Markdown code fence"),
        ("hex", "\u201cne\u201d", 'a curly quote (U+201C); type a plain "'),
        ("hex", "ne,\u200bs", "an invisible character (U+200B)"),
        ("hex", "ne\uff0cs", "fullwidth comma (U+FF0C); type a plain ,"),
        ("hex", "ne\n\x1a", "a control character (U+001A)"),
        ("hex", "ne\u0301", "an accent stored apart"),
        ("hex", "ne,SW", 'did you mean "sw"?'),
        ("hex", SCREEN, "a language file, not a program"),
        ("screen", "rect 1x1\nrect\u00a03x2", "a no-break space (U+00A0)"),
        ("screen", "rect 3\u00d72", "type a plain x"),
        ("screen", "\x1b[32mrect\x1b[0m 3x2", "colour codes"),
        ("screen", "RECT 3x2", 'did you mean "rect"?'),
        ("screen", "rotate Row y=0 by 1", 'did you mean "row"?'),
        ("screen", "rotate colum x=0 by 1", 'did you mean "column"?'),
        ("screen", "rotat", 'did you mean "rotate"?'),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_syntax_error_names_its_cause(language, program, cause, engine):
    error = refusal(language, program, engine)
    assert cause in error.message
    assert error.engine == engine


@pytest.mark.parametrize(
    ("language", "program"),
    [
        ("screen", "rect 3x"),
        ("screen", "rect 3 2"),
        ("hex", "ne ne"),
        ("hex", "ne,x"),
        ("hex", "b"),
        ("hex", "rect 3x2\nrotate row y=0 by 4"),
        ("calc", "a + b = 1;"),
        ("stream", "{<\u201c>, }}"),
    ],
)
def test_a_plain_mistake_gets_no_guess(language, program):
    assert refusal(language, program).message.count(";") == 1


def test_a_keyword_that_passed_for_a_name_is_found():
    language = aocdsl.loads('start: "print" NAME | NAME "=" NAME\nNAME: /\\w+/\n%ignore " "')
    with pytest.raises(aocdsl.ParseError, match='did you mean "print"'):
        language.parse("Print x")


@pytest.mark.parametrize(
    ("language", "program", "cause"),
    [
        ("knot", gzip.compress(b"1,2", mtime=0), "gzip"),
        ("knot", b"PK\x03\x04\x14\x00", "Word"),
        ("knot", bytes(range(256)), "binary"),
        ("knot", "1,2".encode("utf-16")[:-1], "binary"),
        ("knot", b"1,2\x00\x00", "NUL"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_a_binary_file_is_refused_even_by_a_lenient_language(language, program, cause, engine):
    error = refusal(language, program, engine, results=["part2"])
    assert (cause in error.message, error.line) == (True, 1)


@pytest.mark.parametrize("document", [RTF, PAGE, "%PDF-1.4", "404 Not Found", "Please log in to get your input."])
def test_the_grammar_decides_what_is_a_program(document, engine):
    language = aocdsl.loads("start: /.+/s\n//@ result size = len(source)")
    assert language.run(document, engine=engine).results["size"] == len(document)
    error = refusal("hex", document, engine)
    assert (error.line, error.place.text) == (1, document.partition("\n")[0])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n", "the language file is empty"),
        (PAGE, "not a language file"),
        (f"```lark\n{SCREEN}```", "code fence"),
        ("rect 3x2\n", "not a language file: it has no grammar rules"),
        ("0: 3\n1: 2\n", "is it a program?"),
        ('start\t: item\nitem\t: "x" missing', "missing is used but not defined"),
        ("// A licence.\n" * 200 + "list{a, b}\t: a missing", "missing is used but not defined"),
        ("@@ ~ @@", "is it a program?"),
        (SCREEN.replace('"rect"', "\u201crect\u201d"), "a curly quote"),
        (SCREEN.replace('"rect"', '"rect\u201d'), "a curly quote"),
        (SCREEN.replace('"L?"', "\u201cL?\u201d"), "a curly quote"),
        (SCREEN.replace("start: op*", "start:\u00a0op*"), "a no-break space"),
        (SCREEN.replace("0, 0, w, h", "0, 0, w,\u00a0h"), "a no-break space"),
    ],
    ids=lambda value: ascii(value[-20:]),
)
def test_a_language_file_that_does_not_load(text, cause):
    with pytest.raises(aocdsl.LanguageError) as caught:
        aocdsl.loads(text)
    assert cause in caught.value.message


@pytest.mark.parametrize(
    ("command", "code", "cause"),
    [
        ("run input.txt screen.lark", 2, "swapped; the language comes first, then the program: screen.lark input.txt"),
        ("parse input.txt screen", 2, "swapped"),
        ("run input.txt", 3, "is it a program?"),
        ("parse hex my_lang.lark", 1, "a language file, not a program"),
        ("run screen folder", 2, "folder is a directory"),
        ("run folder input.txt", 2, "folder is a directory"),
        ("run screen inptu.txt", 2, "did you mean input.txt?"),
        ("run scren input.txt", 2, "did you mean screen?"),
        ("run mylang.lark input.txt", 2, "did you mean my_lang.lark?"),
        ("run screen empty.txt --engine vm", 0, "the program in empty.txt is empty"),
        ("run screen input.txt --set widht=3", 2, "did you mean width?"),
        ("run screen input.txt --set width=wide", 2, "param width takes an integer"),
    ],
)
def test_a_slip_on_the_command_line(command, code, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "input.txt").write_text("rect 3x2\n")
    (tmp_path / "my_lang.lark").write_text(SCREEN)
    (tmp_path / "empty.txt").touch()
    (tmp_path / "folder").mkdir()
    assert main(command.split()) == code
    assert cause in capsys.readouterr().err
