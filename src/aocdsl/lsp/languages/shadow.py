"""A language file's code as a Python module, so that Jedi can say what it knows of it. Lines are put in running order.

    //@ state grid = Grid(5, 5)         grid = Grid(5, 5)
    //@ on rect(w, h: Block): ...       def _on_rect(w: int, h: Block): ...
    //@ example "a square":             if "a square":

A base's code comes first. Jedi only reads: it runs neither this code nor the modules beside it.
"""

from __future__ import annotations

import os
import re
import sys
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property
from importlib.metadata import entry_points
from typing import Any

import jedi  # type: ignore[import-untyped]

from ...grammar.productions import plain_name
from ...language.names import BUILT_IN_NAMES
from ...language.plugins import ENTRY_POINTS
from ...support.catalog import PACKAGE
from ..draft import ServerSetup, Span
from .arguments import Argument, received
from .file import LanguageFile
from .index import GLOBAL, Meaning
from .layout import ACTIONS, Part, span_of

HIDDEN = "_aocdsl_"  # Begins the names that only the shadow has.
STAGES: dict[str | None, int] = {"param": 0, "use": 0, "state": 2, "result": 3, "example": 4, "always": 4}
MOST_FOLLOWED = 4  # Jedi can take long over an argument that gets the values of many actions.

# These search the whole file, and others, for calls and for `append`s, which can take seconds.
jedi.settings.dynamic_params = jedi.settings.dynamic_array_additions = False

Edit = tuple[Span, str]


class Shadow:
    lines: list[str]

    def __init__(self, file: LanguageFile, setup: ServerSetup) -> None:
        self._file, self._draft = file, file.draft
        self._edits = sorted(edit for part in file.parts for edit in self._edits_of(part))
        self._margins = self._margins_of_lines()
        self._order = sorted(self._margins, key=self._stage_of)
        self._folders = [*(each.draft.folder for each in (file, *file.bases)), *map(os.path.dirname, setup.plugins)]
        before = Shadow(file.bases[0], setup).lines if file.bases else [_imports(setup)]
        self.lines = [*before, *map(self._shadow_of, self._order)]
        self._first_line = len(before) + 1

    @cached_property
    def _script(self) -> Any:
        path = [*self._folders, os.path.dirname(PACKAGE), *sys.path]
        project = jedi.Project(self._draft.folder, sys_path=path, smart_sys_path=False)
        return jedi.Script("\n".join(self.lines), project=project, environment=jedi.InterpreterEnvironment())

    def ask(self, question: str, offset: int, **options: Any) -> list[Any]:
        """Jedi's answer about a place in the file. It fails on some odd code, which must cost only that answer."""
        number = self._draft.line_of(offset)
        line, column = self._order.index(number) + self._first_line, len(self._shadow_of(number, offset))
        try:
            return list(getattr(self._script, question)(line, column, **options))
        except Exception:
            return []

    def line_in_file(self, name: Any) -> int | None:
        """The line of a name that Jedi has found, if it is in the language file."""
        is_here = name.module_path is None and (name.line or 0) >= self._first_line
        return self._order[name.line - self._first_line] if is_here else None

    def _stage_of(self, number: int) -> int:
        index = bisect_right(self._file.parts, number, key=lambda part: part.lines[0].number)
        return STAGES.get(self._file.parts[index - 1].word if index else None, 1)

    def _margins_of_lines(self) -> dict[int, int]:
        """Where each marked line's Python starts. A blank one is taken to belong to the part before it."""
        margins: dict[int, int] = {}
        heads, margin = {part.lines[0].number: part.lines[0].stripped().offset for part in self._file.parts}, 0
        for number, text in enumerate(self._draft.lines, 1):
            if mark := re.match(r"(\s*//@)\s*", text):
                margin = heads.get(number, margin)
                margins[number] = max(mark.end(1), min(margin, mark.end()))
        return margins

    def _shadow_of(self, number: int, until: int | None = None) -> str:
        done = self._draft.offset(number, self._margins[number])
        end = self._draft.line_at(done).end if until is None else until
        pieces: list[str] = []
        for span, text in self._edits:
            if done <= span.start and (span.start < end or (until is None and span.start == end)):
                pieces += self._draft.text[done : span.start], text
                done = span.end
        text = "".join([*pieces, self._draft.text[done:end]])
        return text + "pass" if text.isspace() and until is None else text  # Or Jedi would end the block before it.

    def _edits_of(self, part: Part) -> Iterator[Edit]:
        draft, word, start = self._draft, part.word, part.span.start
        head = Span(start, draft.line_at(start).end)
        if word == "use":
            yield head, "".join(f"{name} = " for name in re.findall(r"\w+", draft[head].partition(":")[2])) + "..."
        elif not part.has_code:
            yield head, ""
        elif word in ACTIONS and part.name:
            name, has_brackets = draft[part.name], draft.text[part.name.end : head.end].lstrip().startswith("(")
            yield Span(start, part.name.end), f"def {HIDDEN}{word}_{name}" + ("" if has_brackets else "()")
            yield from self._typed_arguments(part, word, received(self._file, word, name))
        elif word in ("example", "always"):
            yield Span(start, start + len(word)), "if"
            yield from ((span_of(draft, line), "") for line in part.lines if part.is_quoted(line))
        elif word and part.name:
            name = draft[part.name]
            is_namesake = word == "result" and (name in BUILT_IN_NAMES or self._file.index.kind(Meaning(GLOBAL, name)))
            yield Span(start, part.name.start), HIDDEN if is_namesake else ""

    def _typed_arguments(self, part: Part, word: str, arguments: list[Argument]) -> Iterator[Edit]:
        """What an argument receives becomes its default, or its annotation if it has a default."""
        assert part.name
        done = part.name.end
        for argument in arguments:
            name = re.compile(rf"[(,][\s*]*(?://@[\s*]*)?({argument.node.arg})\b\s*(.)")
            if not (found := name.search(self._draft.text, done, part.span.end)):
                return
            done, after = found.end(1), Span(found.end(1), found.end(1))
            if argument.is_rest:  # It is a list, not a tuple.
                star = self._draft.text.rindex("*", found.start(), done)
                yield Span(star, star + 1), ""
                items = self._values(word, argument)
                end = re.compile(r"[^,)\[\n]*(\[.*?\]+)?").match(self._draft.text, done)
                yield Span(done, end.end() if end else done), f"=[{items}]"
            elif not argument.node.annotation and found[2] == "=":
                is_plain = len(argument.token_types) == 1 and all(each.kind == "token" for each in argument.origins)
                yield after, f": {argument.token_types[0]}" if is_plain else ""
            elif not argument.node.annotation and (values := self._values(word, argument)):
                yield after, f"=[{values}][int()]"

    def _values(self, word: str, argument: Argument) -> str:
        """Expressions of each type that an argument may have."""
        if argument.is_block:
            return "Block()"
        actions = sorted({plain_name(each.name) for each in argument.origins if each.kind == "action"})
        calls = [*argument.token_types, *(f"{HIDDEN}{word}_{name}" for name in actions)]
        return ", ".join(f"{name}()" for name in calls) if len(calls) <= MOST_FOLLOWED else ""


def _imports(setup: ServerSetup) -> str:
    """One line that brings in the built-ins, the backends and the plugins."""
    backends = _installed_backends()
    plugins = [os.path.splitext(os.path.basename(path))[0] for path in setup.plugins]
    modules = [f"{__package__}.built_ins", *filter(str.isidentifier, plugins)]
    swaps = [f"{name} = {other}" for name, other in setup.backends.items() if (name + other).isidentifier()]
    return "; ".join([*backends, *(f"from {module} import *" for module in modules), *swaps])


@cache
def _installed_backends() -> list[str]:
    points = entry_points(group=ENTRY_POINTS)
    return [f"from {each.module} import {f'{each.attr} as {each.name}' if each.attr else '*'}" for each in points]
