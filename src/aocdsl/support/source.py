"""Reading programs and language files. Encodings, line ends and the last newline are settled here, once."""

from __future__ import annotations

import os
import sys

from .errors import Error, LanguageError, ParseError, Place, UsageError, did_you_mean

TYPE_CHECKING = False
if TYPE_CHECKING:
    from io import BufferedReader

MAX_BYTES = 1 << 30  # Native code keeps offsets in 32 bits.
LARGE_BYTES = 4 << 20
MADV_HUGEPAGE, PAGE_BYTES = 14, 4096

WEB_PAGE = "this is an HTML page, perhaps one that asks you to log in; download the plain text again"
SERVER_MESSAGE = "this is a web server's message, saved in place of the file"

# Documents that a lenient grammar would parse: how each starts, the word by which a language shows that it is meant
# for such documents, and what to say.
DOCUMENTS = (
    (b"{\\rtf", b"rtf", "this is an RTF document, not plain text; save it as plain text"),
    (b"<!doctype html", b"doctype", WEB_PAGE),
    (b"%pdf-", b"pdf", "this is a PDF document, not plain text"),
    (b"puzzle inputs differ by user", b"inputs differ", f"{SERVER_MESSAGE}; log in and download it again"),
    (b"please log in to get", b"log in", f"{SERVER_MESSAGE}; log in and download it again"),
    (b"please don't repeatedly request", b"repeatedly", f"{SERVER_MESSAGE}; download it again later"),
    (b"404 not found", b"404", f"{SERVER_MESSAGE}; check the address and download it again"),
)


class Source:
    """Settled text as UTF-8: the first `size` bytes of `data`, which only newlines follow.

    Native code reads the bytes in place, so a large plain file is never decoded or copied.
    """

    def __init__(self, name: str, data: bytes, is_ascii: bool = False) -> None:
        self.name = name
        self.data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data
        self.size = len(self.data)
        while self.data.endswith(b"\n", 0, self.size):
            self.size -= 1
        self.is_ascii = is_ascii or data.isascii()
        self._text: str | None = None

    @classmethod
    def of(cls, text: str | bytes, name: str, fault: type[Error] = ParseError) -> Source:
        """Settle text, or a file's bytes. What is not text is refused as a `fault`."""
        if not isinstance(text, str | bytes):
            raise UsageError(f"expected text or bytes, not {type(text).__name__}")
        if len(text) > MAX_BYTES:
            raise _too_large(name, fault)
        if isinstance(text, bytes) and text.isascii() and b"\0" not in text:
            source = cls(name, text, is_ascii=True)
        else:
            text = _decode(text, name, fault) if isinstance(text, bytes) else text
            source = cls(name, text.lstrip("\ufeff").encode("utf-8", "surrogatepass"))
        if fault is LanguageError:
            source.refuse_documents(fault=fault)
        return source

    @classmethod
    def read(cls, path: str, fault: type[Error] = ParseError) -> Source:
        """Read a file, or standard input for `-`."""
        name = "<stdin>" if path == "-" else path
        if os.path.isdir(name):
            raise UsageError(f"{name} is a directory, not a file")
        try:
            with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
                size = os.fstat(file.fileno()).st_size
                if size > MAX_BYTES:
                    raise _too_large(name, fault)
                if file.isatty():
                    print("Type the program, then end it with Ctrl-D (Ctrl-Z on Windows).", file=sys.stderr)
                pieces = [_read_whole(file, size)] if size or file.isatty() else []
                # A pipe or a device has no size, and may have no end.
                while not file.isatty() and (piece := file.read(1 << 20)):
                    pieces.append(piece)
                    if len(pieces) << 20 > MAX_BYTES:
                        raise _too_large(name, fault)
        except OSError as error:
            raise UsageError(f"cannot read {name}: {error.strerror}{similar_file(path)}") from None
        return cls.of(b"".join(pieces), name, fault)

    def refuse_documents(self, language: Source | None = None, fault: type[Error] = ParseError) -> None:
        """Refuse a document saved in place of plain text, unless the language that is to read it speaks of such."""
        head = self.data[:256].lstrip().lower()
        for start, word, message in DOCUMENTS:
            if head.startswith(start) and not (language and word in language.data.lower()):
                raise fault(message, self.place(0))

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


def _read_whole(file: BufferedReader, size: int) -> bytes:
    """Two thirds of the time for a large file would go in faults on fresh pages, so huge ones are asked for."""
    if size < LARGE_BYTES or sys.platform != "linux":
        return file.read()
    import ctypes

    data = bytes(size)  # Its pages are untouched so far, and it is filled before anyone sees it.
    address = ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p).value or 0
    ctypes.CDLL(None).madvise(ctypes.c_void_p(address & -PAGE_BYTES), ctypes.c_size_t(size), MADV_HUGEPAGE)
    return data[: file.readinto((ctypes.c_char * size).from_address(address))]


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
    encoding = "utf-8"
    if b"\0" in data[:2] or data[:1] >= b"\xef":  # Only then can it be marked or wide; this spares others the import.
        from json import detect_encoding

        encoding = detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        if encoding != "utf-8":
            message = f"this is a binary file, or text in an unknown encoding: it starts as {encoding} but is not"
            raise fault(f"{message} ({error.reason}); save it as UTF-8", Place(name, 1, 1, "")) from None
        text = data.decode("cp1252", "replace")
    if "\0" in text:
        message = "this is a binary file, such as a Word document or a gzip archive, not text: it has a NUL character"
        start = Source.of(text[: text.index("\0") + 1], name)
        raise fault(message, start.place(len(start.text) - 1))
    return text
