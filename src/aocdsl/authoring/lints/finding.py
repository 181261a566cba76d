"""One thing that `aocdsl check` has to say."""

from __future__ import annotations

from typing import Literal, NamedTuple

from ...text.errors import Error, Place, inert, report


class Finding(NamedTuple):
    """An error keeps the language from loading. With a warning it runs, but perhaps not as its author meant."""

    message: str
    place: Place | None
    fix: str = ""
    program: str | None = None  # A tiny one that shows it.
    severity: Literal["error", "warning"] = "warning"

    def __str__(self) -> str:
        lines = [report(Error(self.message, self.place), self.severity)]
        if self.program is not None:
            is_plain = self.program.isprintable() and self.program == self.program.strip() != ""
            lines.append(f"  program: {inert(self.program if is_plain else repr(self.program))}")
        return "\n".join(lines + [f"  fix: {inert(self.fix)}"] * bool(self.fix))
