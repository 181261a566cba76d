"""A large program is read through a spool, and is the same text as if it had been read whole."""

import errno
import mmap
import os
import random
import subprocess
import sys

import pytest

import aocdsl
from aocdsl.cli import main
from aocdsl.support import source
from aocdsl.support.source import Source
from aocdsl.support.spool import Spool

pytestmark = pytest.mark.skipif(os.name != "posix", reason="only POSIX has spools")

LINES = """
//@ state count = 0
start: (word _NL)+
word: /\\w+/
_NL: "\\n"
//@ on word(text): count += 1 // (text != "bad")
//@ result words = count
"""


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Read some bytes as a program's file, with a few of them counting as large."""
    monkeypatch.setattr(source, "LARGE_BYTES", 16)
    monkeypatch.setattr(source, "PIECE_BYTES", 16)
    monkeypatch.setenv("TMPDIR", str(tmp_path))

    def read(data):
        (tmp_path / "program").write_bytes(data)
        return Source.read_program(str(tmp_path / "program"))

    return read


@pytest.fixture
def lines(tmp_path):
    (tmp_path / "lines.lark").write_text(LINES)
    return str(tmp_path / "lines.lark")


def facts(text):
    ends = [len(text.text[:count].encode()) for count in range(len(text.text) + 1)]
    counts = [text.characters_before(end) for end in ends]
    assert counts == list(range(len(ends)))
    places = [text.place(offset)[1:] for offset in range(len(ends) + 1)]
    return text.text, places, text.size, text.is_ascii, text.is_blank, text.line_start(3)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-32"])
def test_the_text_is_the_same_wherever_the_pieces_end(read, encoding):
    chance = random.Random(1)
    for _ in range(60):
        alphabet = chance.choice(["ab\n\r", " \n\r", "abcdefgh\r\né€", "é€", "a" * 60 + "\né"])
        start = "ab" if encoding == "utf-16-le" else ""  # With no mark, it is known by its first characters.
        data = (start + "".join(chance.choices(alphabet, k=chance.randrange(120)))).encode(encoding)
        assert facts(read(data)) == facts(Source.of(data, "program")), data


@pytest.mark.parametrize("line", ["one\n", "one\r\n", "one\r", "20 °C\n", "\ufeffone\n"])
def test_utf_8_is_spooled_and_leaves_no_file(read, tmp_path, line):
    data = line + line.lstrip("\ufeff") * 50
    assert isinstance(read(data.encode()).data, mmap.mmap)
    assert os.listdir(tmp_path) == ["program"]


def test_a_late_byte_decides_the_encoding_of_all(read):
    assert read("é\n".encode() * 20 + b"\xe9").text == "Ã©\n" * 20 + "é"


def test_a_late_nul_is_refused_with_its_place(read):
    with pytest.raises(aocdsl.ParseError, match="binary file") as caught:
        read(b"one\r\n" * 20 + b"ab\0")
    assert (caught.value.line, caught.value.column) == (21, 3)


def test_a_file_that_changes_later_changes_nothing(read, tmp_path):
    text = read(b"one\n" * 5000)
    (tmp_path / "program").write_bytes(b"two")
    text.drop_pages()
    assert text.text == "\n".join(["one"] * 5000)


def test_no_temporary_folder_is_needed(read, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path / "missing"))
    assert read(b"one\r\n" * 20).text == "\n".join(["one"] * 20)


@pytest.mark.parametrize("room", [0, 30, 80, 81])
def test_a_full_disk_loses_nothing(read, monkeypatch, room):
    begin = Spool.__init__

    def begin_with_little_room(spool):
        begin(spool)
        write = spool.file.write

        def write_what_fits(data):
            if spool.file.tell() == room:
                raise OSError(errno.ENOSPC, "no space")
            return write(data[: room - spool.file.tell()])

        spool.file.write = write_what_fits

    monkeypatch.setattr(Spool, "__init__", begin_with_little_room)
    text = read(b"one\r\n" * 20)
    assert (type(text.data), text.text) == (bytes, "\n".join(["one"] * 20))


@pytest.mark.parametrize("size", range(mmap.PAGESIZE - 2, mmap.PAGESIZE + 1))
def test_a_text_may_end_with_its_page(read, lines, capfd, engine, size):
    name = read(b"a\n" * 100 + b"b" * (size - 200)).name
    assert main(["run", lines, name, "--engine", engine]) == 0
    assert capfd.readouterr().out == "words: 101\n"


@pytest.mark.parametrize(("last", "place"), [("é?", ":31:2"), ("bad", ":31:1")])
def test_an_error_has_its_place(read, lines, capfd, engine, last, place):
    name = read(("café\r\n" * 30 + last).encode()).name
    assert main(["run", lines, name, "--engine", engine]) != 0
    assert name + place in capfd.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_pipe_takes_no_memory_once_it_has_been_read():
    script = """if True:
        from aocdsl.support.source import Source
        def megabytes(field):
            return int(open("/proc/self/status").read().split(field)[1].split()[0]) >> 10
        before, text = megabytes("VmHWM:"), Source.read_program("-")
        print(text.size, megabytes("VmHWM:") - before < 8)
        text.data.find(b"?")
        held = megabytes("VmRSS:")
        text.drop_pages()
        print(held - megabytes("VmRSS:") > 16)
    """
    shown = subprocess.check_output([sys.executable, "-c", script], input=b"abc\r\n" * 6_000_000)
    assert shown.split() == [b"23999999", b"True", b"True"]
