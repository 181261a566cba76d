"""Reading programs and language files. Encodings, line ends and the last newline are settled here, once."""

from __future__ import annotations

import os
import sys

from .errors import Error, ParseError, Place, UsageError, did_you_mean

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from mmap import mmap

MAX_BYTES = 1 << 30  # Native code keeps offsets in 32 bits.
LARGE_BYTES = 4 << 20  # A program's file that is larger goes to a spool.
PIECE_BYTES = 256 << 10  # Small enough to stay in the processor's cache while it is scanned.
CONTINUATION_BYTES = bytes(range(0x80, 0xC0))  # In UTF-8, those that begin no character.


class Source:
    """A text as UTF-8 with plain newlines: the first `size` bytes of `data`, which only newlines follow.

    Native code reads the bytes in place, so an ASCII file is never decoded.
    """

    def __init__(self, name: str, original: str | bytes, fault: type[Error] = ParseError) -> None:
        """Nothing is decoded until it is needed, since a warm run finds a language's build by its `original` alone."""
        self.name, self.original = name, original
        self.is_verbatim = False
        self._fault = fault
        self._settled: tuple[bytes | mmap, int, bool] | None = None
        self._text: str | None = None
        self._lines: list[str] = []  # Once a place has been asked for.

    @classmethod
    def of(cls, text: str | bytes, name: str, fault: type[Error] = ParseError) -> Source:
        """From text, or from a file's bytes. What is not text is refused at once, as a `fault`."""
        if not isinstance(text, str | bytes):
            raise UsageError(f"expected text or bytes, not {type(text).__name__}")
        if len(text) > MAX_BYTES:
            raise _too_large(name, fault)
        source = cls(name, text, fault)
        source._settle()
        return source

    @classmethod
    def read(cls, path: str, fault: type[Error] = ParseError) -> Source:
        """From a file, or from standard input for `-`."""
        return cls.of(read_bytes(path, fault), name_of(path), fault)

    @classmethod
    def read_program(cls, path: str, is_verbatim: bool = False) -> Source:
        """As `read`, but a large text is kept out of memory where it can be, and then has no `original`."""
        if is_verbatim or os.name != "posix":  # A spool has plain newlines, and only POSIX can drop its pages.
            return cls.read(path).verbatim_if(is_verbatim)
        name, pieces = name_of(path), _pieces(path, ParseError, whole_up_to=LARGE_BYTES)
        first, second = next(pieces, b""), next(pieces, b"")
        if not second:
            return cls.of(first, name)
        from itertools import chain

        return cls._spooled(name, chain([first.removeprefix("\ufeff".encode()), second], pieces))

    @classmethod
    def _spooled(cls, name: str, pieces: Iterator[bytes]) -> Source:
        """Text in another encoding than UTF-8, or for which the disk has no room, is read into memory after all."""
        from .spool import Spool

        try:
            spool = Spool()
        except OSError:
            return cls.of(b"".join(pieces), name)
        with spool.file:
            size, length, is_ascii, is_after_return = 0, 0, True, False
            for piece in pieces:
                rest = piece.removeprefix(b"\n") if is_after_return else piece
                plain, is_after_return = _with_plain_newlines(rest), piece.endswith(b"\r")
                is_piece_ascii = plain.isascii()
                is_settled = b"\0" not in plain and (is_piece_ascii or _decode(plain, name).encode() == plain)
                if not (is_settled and spool.add(plain)):
                    return cls.of(b"".join([spool.read(), rest, *pieces]), name)
                if kept := len(plain.rstrip(b"\n")):
                    size = length + kept
                length, is_ascii = length + len(plain), is_ascii and is_piece_ascii
            # A grammar may demand a final newline, and the native lexers read one byte past that.
            if not spool.add(b"\n\n"):
                return cls.of(spool.read(), name)
            source = cls(name, b"")
            try:
                source._settled = spool.mapped(), size, is_ascii
            except OSError:
                return cls.of(spool.read(), name)
            return source

    def verbatim_if(self, is_verbatim: bool) -> Source:
        """The text as a language reads it: a verbatim one gets its line ends and final newlines as they were."""
        if not is_verbatim or self.is_verbatim:
            return self
        exact = Source(self.name, self.original, self._fault)
        exact.is_verbatim = True
        return exact

    def _settle(self) -> tuple[bytes | mmap, int, bool]:
        if self._settled is None:
            data = self.original
            is_ascii = isinstance(data, bytes) and data.isascii() and b"\0" not in data
            if isinstance(data, str) or not is_ascii:
                text = data if isinstance(data, str) else _decode(data, self.name, self._fault)
                data = (text if self.is_verbatim else text.lstrip("\ufeff")).encode("utf-8", "surrogatepass")
            data = data if self.is_verbatim else _with_plain_newlines(data)
            size = len(data)
            while not self.is_verbatim and data.endswith(b"\n", 0, size):
                size -= 1
            self._settled = data, size, is_ascii or data.isascii()
        return self._settled

    @property
    def files(self) -> list[Source]:
        """The files that this text is made of; see `JoinedSource`."""
        return [self]

    @property
    def beginning(self) -> Place:
        """The place of a fault in a language as a whole, which is in its own file and not in a base."""
        return self.files[-1].place(0)

    @property
    def data(self) -> bytes | mmap:
        return self._settle()[0]

    @property
    def size(self) -> int:
        return self._settle()[1]

    @property
    def is_ascii(self) -> bool:
        return self._settle()[2]

    @property
    def text(self) -> str:
        if self._text is None:
            self._text = str(memoryview(self.data)[: self.size], "utf-8", "surrogatepass")
            self.drop_pages()
        return self._text

    @property
    def is_blank(self) -> bool:
        if self.is_verbatim:
            return not self.size
        return all(piece.isspace() for piece in self._pieces_before(self.size))

    def drop_pages(self) -> None:
        """Give back the memory of what has been read, if the text is in a spool."""
        if not isinstance(self.data, bytes):
            from .spool import drop_pages

            drop_pages(self.data)

    def _pieces_before(self, end: int) -> Iterator[bytes]:
        for start in range(0, end, PIECE_BYTES):
            yield self.data[start : min(start + PIECE_BYTES, end)]
            self.drop_pages()

    def characters_before(self, byte_offset: int) -> int:
        """Turn an offset in `data` into one in `text`."""
        if self.is_ascii:
            return byte_offset
        pieces = self._pieces_before(byte_offset)
        return sum(len(each if each.isascii() else each.translate(None, CONTINUATION_BYTES)) for each in pieces)

    def line_start(self, line: int) -> int:
        """The offset in `data` of a line, counted from 1. Any that is past the end is the last."""
        start = 0
        for _ in range(line - 1):
            if not (following := self.data.find(b"\n", start, self.size) + 1):
                break
            start = following
        return start

    def place(self, offset: int) -> Place:
        """The place of an offset in `text`."""
        lines_before, text, offset = self._lines_around(offset)
        offset = min(offset, len(text))
        start = text.rfind("\n", 0, offset) + 1
        end = text.find("\n", offset)
        line = text[start:] if end < 0 else text[start:end].removesuffix("\r")
        return Place(self.name, lines_before + text.count("\n", 0, start) + 1, offset - start + 1, line)

    def _lines_around(self, offset: int) -> tuple[int, str, int]:
        """Some whole lines that hold an offset, between the number of those before them and the offset in them."""
        if isinstance(self.data, bytes):
            return 0, self.text, offset
        start = lines_before = 0
        while True:
            end = self.data.find(b"\n", start + PIECE_BYTES, self.size)
            text = self.data[start : self.size if end < 0 else end].decode()
            self.drop_pages()
            if end < 0 or offset <= len(text):
                return lines_before, text, offset
            start, lines_before, offset = end + 1, lines_before + text.count("\n") + 1, offset - len(text) - 1

    def place_at(self, line: int, column: int = 1) -> Place:
        lines = self._lines = self._lines or self.text.split("\n")
        line = max(1, min(line, len(lines)))
        return Place(self.name, line, max(1, min(column, len(lines[line - 1]) + 1)), lines[line - 1])


def name_of(path: str) -> str:
    return "<stdin>" if path == "-" else path


def read_bytes(path: str, fault: type[Error]) -> bytes:
    """All of a file, or of standard input for `-`."""
    return b"".join(_pieces(path, fault, whole_up_to=MAX_BYTES))


def _pieces(path: str, fault: type[Error], whole_up_to: int) -> Iterator[bytes]:
    name = name_of(path)
    if os.path.isdir(name):
        raise UsageError(f"{name} is a directory, not a file")
    try:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
            size, total = os.fstat(file.fileno()).st_size, 0
            if size > MAX_BYTES:
                raise _too_large(name, fault)
            if file.isatty():
                print("Type the program, then end it with Ctrl-D (Ctrl-Z on Windows).", file=sys.stderr)
            if 0 < size <= whole_up_to or file.isatty():
                yield file.read()
                return
            while piece := file.read(PIECE_BYTES):  # A pipe or a device has no size, and may have no end.
                if not piece[-1:].isascii():  # It may end within a character.
                    piece += file.readline(PIECE_BYTES)
                total += len(piece)
                if total > MAX_BYTES:
                    raise _too_large(name, fault)
                yield piece
    except OSError as error:
        raise UsageError(f"cannot read {name}: {error.strerror}{similar_file(path)}") from None


def _with_plain_newlines(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _too_large(name: str, fault: type[Error]) -> Error:
    return fault(f"{name} is larger than the limit of {MAX_BYTES >> 30} GiB")


def similar_file(path: str, suffix: str = "") -> str:
    """Point from a missing file to one with a like name, such as the `input.txt.txt` of hidden extensions."""
    folder, name = os.path.split(path)
    try:
        others = [other for other in os.listdir(folder or ".") if suffix in other.lower()]
    except OSError:
        return ""
    return "" if name in others else did_you_mean(name, others, cutoff=0.75)


def can_decode_by_line(first_line: bytes) -> bool:
    """Whether a stream may be split at newline bytes before it is decoded, as UTF-16 and UTF-32 may not."""
    if first_line.isascii() and b"\0" not in first_line:
        return True
    from json import detect_encoding

    return detect_encoding(first_line.ljust(4)).startswith("utf-8")  # It goes by the first four bytes.


def _decode(data: bytes, name: str, fault: type[Error] = ParseError) -> str:
    from json import detect_encoding

    from bs4.dammit import UnicodeDammit

    # Latin-1 takes the five bytes that Windows-1252 leaves undefined, so the library never has to guess.
    text = UnicodeDammit(data, user_encodings=[detect_encoding(data), "windows-1252", "latin-1"]).unicode_markup or ""
    if "\0" in text:
        message = "this is a binary file, such as a Word document or a gzip archive, not text: it has a NUL character"
        start = Source.of(text[: text.index("\0") + 1], name)
        raise fault(message, start.place(len(start.text) - 1))
    return text
