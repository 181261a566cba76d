"""Reading programs and language files. Encodings, line ends and the last newline are settled here, once."""

from __future__ import annotations

import os
import sys

from .errors import Error, ParseError, Place, UsageError, did_you_mean

MAX_BYTES = 1 << 30  # Native code keeps offsets in 32 bits.


class Source:
    """A text as UTF-8 with plain newlines: the first `size` bytes of `data`, which only newlines follow.

    Native code reads the bytes in place, so a large ASCII file is never decoded or copied.
    """

    def __init__(self, name: str, original: str | bytes, fault: type[Error] = ParseError) -> None:
        """Nothing is decoded until it is needed, since a warm run finds a language's build by its `original` alone."""
        self.name, self.original = name, original
        self._fault = fault
        self._settled: tuple[bytes, int, bool] | None = None
        self._text: str | None = None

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

    def _settle(self) -> tuple[bytes, int, bool]:
        if self._settled is None:
            data = self.original
            is_ascii = isinstance(data, bytes) and data.isascii() and b"\0" not in data
            if isinstance(data, str) or not is_ascii:
                text = data if isinstance(data, str) else _decode(data, self.name, self._fault)
                data = text.lstrip("\ufeff").encode("utf-8", "surrogatepass")
            if b"\r" in data:
                data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            size = len(data)
            while data.endswith(b"\n", 0, size):
                size -= 1
            self._settled = data, size, is_ascii or data.isascii()
        return self._settled

    @property
    def data(self) -> bytes:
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
        return self._text

    @property
    def is_blank(self) -> bool:
        return not self.size or self.data.isspace()

    def characters_before(self, byte_offset: int) -> int:
        """Turn an offset in `data` into one in `text`."""
        return byte_offset if self.is_ascii else len(self.data[:byte_offset].decode("utf-8", "surrogatepass"))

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
        text = self.text
        offset = min(offset, len(text))
        start = text.rfind("\n", 0, offset) + 1
        end = text.find("\n", offset)
        line = text[start:] if end < 0 else text[start:end]
        return Place(self.name, text.count("\n", 0, start) + 1, offset - start + 1, line)

    def place_at(self, line: int, column: int = 1) -> Place:
        lines = self.text.split("\n")
        line = max(1, min(line, len(lines)))
        return Place(self.name, line, max(1, min(column, len(lines[line - 1]) + 1)), lines[line - 1])


def name_of(path: str) -> str:
    return "<stdin>" if path == "-" else path


def read_bytes(path: str, fault: type[Error]) -> bytes:
    """All of a file, or of standard input for `-`."""
    name = name_of(path)
    if os.path.isdir(name):
        raise UsageError(f"{name} is a directory, not a file")
    try:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
            size = os.fstat(file.fileno()).st_size
            if size > MAX_BYTES:
                raise _too_large(name, fault)
            if file.isatty():
                print("Type the program, then end it with Ctrl-D (Ctrl-Z on Windows).", file=sys.stderr)
            if size or file.isatty():
                return file.read()
            pieces = []
            while piece := file.read(1 << 20):  # A pipe or a device has no size, and may have no end.
                pieces.append(piece)
                if len(pieces) << 20 > MAX_BYTES:
                    raise _too_large(name, fault)
            return b"".join(pieces)
    except OSError as error:
        raise UsageError(f"cannot read {name}: {error.strerror}{similar_file(path)}") from None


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


def _decode(data: bytes, name: str, fault: type[Error]) -> str:
    from json import detect_encoding

    from bs4.dammit import UnicodeDammit

    # Latin-1 takes the five bytes that Windows-1252 leaves undefined, so the library never has to guess.
    text = UnicodeDammit(data, user_encodings=[detect_encoding(data), "windows-1252", "latin-1"]).unicode_markup or ""
    if "\0" in text:
        message = "this is a binary file, such as a Word document or a gzip archive, not text: it has a NUL character"
        start = Source.of(text[: text.index("\0") + 1], name)
        raise fault(message, start.place(len(start.text) - 1))
    return text
