"""Languages whose programs keep their line ends and final newlines."""

import subprocess

import pytest
from helpers import COMMAND

import aocdsl

TEMPLATE = """
//@ verbatim
start: (TEXT | hole)*
hole: "{name}"
TEXT: /[^{]+/
//@ on hole(): return "World"
//@ on start(*parts): emit("".join(parts))
//@ result text = source
"""


@pytest.fixture(scope="module")
def template():
    return aocdsl.loads(TEMPLATE)


@pytest.mark.parametrize("text", ["a\r\n{name}\n\n", "\n", "é\r{name}\r", "{name}", ""])
def test_the_text_arrives_as_it_is(template, engine, text):
    for given in (text, text.encode()):
        run = template.run(given, engine=engine)
        assert (run.output, run.results["text"]) == (text.replace("{name}", "World"), text)


def test_an_error_has_its_place(template, engine):
    with pytest.raises(aocdsl.ProgramError) as caught:
        template.run("a\r\nb{x\r\n", engine=engine)
    assert caught.value.place[1:] == (2, 2, "b{x")


def test_no_final_newline_is_supplied(engine):
    language = aocdsl.loads('//@ verbatim\nstart: ("a" "\\n")+')
    language.run("a\n", engine=engine)
    with pytest.raises(aocdsl.ProgramError, match="ends too early"):
        language.run("a", engine=engine)


def test_a_tree_has_the_same_text(template):
    assert template.parse("a\r\n\n").children == ["a\r\n\n"]


def test_a_large_file_keeps_its_line_ends(engine, tmp_path):
    (tmp_path / "template.lark").write_text(TEMPLATE + "//@ hide text")
    (tmp_path / "page.txt").write_bytes(text := (b"x" * 999 + b"\r\n") * 5000 + b"\n")
    arguments = ["run", "template.lark", "page.txt", "--engine", engine]
    assert subprocess.run([*COMMAND, *arguments], cwd=tmp_path, capture_output=True, check=True).stdout == text


def test_the_repl_loads_and_saves_a_file_as_it_is(template, tmp_path):
    (tmp_path / "in.txt").write_bytes(b"a\r\n{name}\n\n")
    session = aocdsl.Session(template)
    session.feed(f":load {tmp_path / 'in.txt'}\n:save {tmp_path / 'out.txt'}")
    assert (tmp_path / "out.txt").read_bytes() == session.results["text"].encode() == b"a\r\n{name}\n\n"


def test_the_word_is_not_reserved():
    assert aocdsl.loads("//@ verbatim = 2\n//@ result n = verbatim\nstart:").run("", engine="vm").results["n"] == 2


def test_a_compiled_program_is_verbatim_too(template, engine, capsys):
    template.compile("{name}\r\n\n", engine=engine)()
    assert capsys.readouterr().out == "World\r\n\n"
