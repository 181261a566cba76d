"""However a file was saved, it gives the same result."""

import codecs
import subprocess
import sys
from functools import cache

import pytest
from helpers import GRAMMARS

import aocdsl
from aocdsl.support.source import Source

SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 1).encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "more final newlines": lambda text: (text + "\n\r\n").encode(),
    "utf-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "utf-16 with no mark": lambda text: text.encode("utf-16-le"),
    "utf-16 big-endian with no mark": lambda text: text.encode("utf-16-be"),
    "utf-32 big-endian": lambda text: codecs.BOM_UTF32_BE + text.encode("utf-32-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "windows-1252": lambda text: text.encode("cp1252"),
}
WORDS = """
//@ state words: list[str] = []
start: {start}
word: /\\w+/
_NL: "\\n"
//@ on word(text): words.append(text)
//@ result seen = "+".join(words)
//@ result text = source
"""
STARTS = {"demands a final newline": "(word _NL)+", "forbids a final newline": "word (_NL word)*"}


@cache
def words(start):
    return aocdsl.loads(WORDS.format(start=STARTS[start]))


@pytest.mark.parametrize("start", STARTS)
@pytest.mark.parametrize("way", SAVED)
def test_a_program(way, start, engine):
    run = words(start).run(SAVED[way]("one\ncafé\nthree\n"), engine=engine)
    assert (dict(run.results), run.engine) == ({"seen": "one+café+three", "text": "one\ncafé\nthree"}, engine)


@pytest.mark.parametrize("way", SAVED)
def test_a_language_file(way, tmp_path):
    path = tmp_path / "hex (copy 2).lark"
    path.write_bytes(SAVED[way]("// Café\n" + (GRAMMARS / "hex.lark").read_text()))
    assert aocdsl.load(path).run("ne,ne,s,s", engine="vm").results["part1"] == 2


@pytest.mark.parametrize("way", SAVED)
def test_an_error_has_the_same_place(way):
    with pytest.raises(aocdsl.ParseError) as caught:
        words("demands a final newline").run(SAVED[way]("one\ncafé?\n"), engine="vm")
    assert (caught.value.line, caught.value.column) == (2, 5)


@pytest.mark.parametrize("cut", [b"\xc3\xa9t\xc3\n\xa9", b"\xe2\x80\n\x9c", b"\x01\xe9"])
def test_what_is_not_utf_8_is_windows_1252(cut):
    language = aocdsl.loads("start: /.+/s\n//@ result text = source")
    assert language.run(b"\x80 " + cut, engine="vm").results["text"].startswith("€ ")


def test_a_declared_encoding_is_only_text():
    page = '<?xml version="1.0" encoding="koi8-r"?><meta charset="koi8-r">é'
    for encoding in ("utf-8", "cp1252"):
        assert Source.of(page.encode(encoding), "page").text == page


def test_a_warm_run_on_ascii_decodes_nothing_even_if_the_language_file_is_not_ascii(tmp_path):
    (tmp_path / "cafe.lark").write_text('start: "a"\n//@ result drink = len("café")', "utf-8")
    command = [sys.executable, "-X", "importtime", "-m", "aocdsl", "run", "cafe.lark", "--engine", "native"]
    cold, warm = (subprocess.run(command, input="a", cwd=tmp_path, capture_output=True, text=True) for _ in range(2))
    assert (cold.stdout, "bs4" in cold.stderr) == ("drink: 4\n", True)
    assert (warm.stdout, "bs4" in warm.stderr) == ("drink: 4\n", False)


@pytest.mark.parametrize("skipped", [0, 5])
def test_a_large_file_is_read_whole_from_where_it_stands(tmp_path, skipped):
    data = b"0123456789abcdef" * 100_000 + "é".encode()
    (tmp_path / "large.txt").write_bytes(data)
    script = "import sys; from aocdsl.support.source import Source; sys.stdout.buffer.write(Source.read('-').data)"
    with (tmp_path / "large.txt").open("rb", buffering=0) as file:
        file.seek(skipped)
        assert subprocess.check_output([sys.executable, "-c", script], stdin=file) == data[skipped:]
