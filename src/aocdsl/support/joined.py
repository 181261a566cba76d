"""The files of a language that extends another, as one text."""

from __future__ import annotations

from .errors import LanguageError, Place
from .source import Source


class JoinedSource(Source):
    """Offsets and line numbers run on from each file to the next, but a `Place` is in the file that it came from.

    The furthest base comes first. The language's own file is the last, and gives the whole its name.
    """

    def __init__(self, files: list[Source]) -> None:
        super().__init__(files[-1].name, "\n".join(file.text for file in files), LanguageError)
        self._files = files

    @property
    def files(self) -> list[Source]:
        return self._files

    def place(self, offset: int) -> Place:
        for file in self._files[:-1]:
            if offset <= len(file.text):
                return file.place(offset)
            offset -= len(file.text) + 1
        return self._files[-1].place(offset)

    def place_at(self, line: int, column: int = 1) -> Place:
        for file in self._files[:-1]:
            if line <= line_count(file):
                return file.place_at(line, column)
            line -= line_count(file)
        return self._files[-1].place_at(line, column)


def line_count(source: Source) -> int:
    return source.text.count("\n") + 1
