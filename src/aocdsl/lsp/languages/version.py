"""One version of an open language file, with all that has been found out about it."""

from __future__ import annotations

from functools import cached_property

from pygls.workspace import TextDocument

from ..document import Document
from ..draft import Problem, ServerSetup
from .file import LanguageFile
from .shadow import Shadow


class FileVersion(Document):
    def __init__(self, item: TextDocument, setup: ServerSetup, former: FileVersion | None) -> None:
        super().__init__(item)
        self._setup = setup
        self.file: LanguageFile = LanguageFile(self.draft, former.file if former else None)
        self.findings: list[Problem] = []
        self.hints: list[Problem] = []
        self.failures: dict[int, list[Problem]] = {}  # By the line of each example that has been run.

    @cached_property
    def shadow(self) -> Shadow:
        return Shadow(self.file, self._setup)

    @property
    def problems(self) -> list[Problem]:
        marked = {each.span for each in self.findings}
        hints = (each for each in self.hints if each.span not in marked)  # A problem there says enough.
        return [*self.findings, *hints, *(each for found in self.failures.values() for each in found)]
