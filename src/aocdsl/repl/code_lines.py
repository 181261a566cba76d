"""The lines of a language's own code, and pausing a run before one of them."""

from __future__ import annotations

import ast
import os
import sys
from collections.abc import Callable, Collection, Iterator
from inspect import CO_OPTIMIZED
from types import FrameType
from typing import Any, NamedTuple

from ..language.spec import Spec
from ..language.syntax_trees import Function, all_nodes, own_nodes
from ..support.errors import UsageError, did_you_mean
from ..support.source import Source
from ..vm.compiled import sources_by_file

COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")


class CodeLine(NamedTuple):
    file: str
    number: int

    def __str__(self) -> str:
        return f"{self.file}:{self.number}"


class LineWatch(NamedTuple):
    lines: Collection[CodeLine]
    pauses: Callable[[FrameType], bool] = lambda frame: True  # Asked before each of those lines.


class CodeLines:
    """The lines that can be paused at: the statements of functions, and the expressions of results and lambdas."""

    def __init__(self, spec: Spec) -> None:
        self.sources = sources_by_file(spec)
        self.all: set[CodeLine] = set()
        self._named: dict[str, set[CodeLine]] = {}  # The first line of each def, action and result.
        self._under: dict[CodeLine, CodeLine] = {}  # The same, by the line of its heading.
        for module in spec.all_modules:
            source = module.reader.source
            trees = [*module.statements, *module.actions.values(), *module.befores.values()]
            for function in (node for node in all_nodes(trees) if isinstance(node, Function)):
                self._add(source, getattr(function, "name", ""), function, _runnable(function))
        for name, value in spec.module.results.items():
            self._add(spec.source, name, value, [value])

    def find(self, text: str) -> set[CodeLine]:
        """The lines that `FILE:LINE` or a name stands for."""
        file, _, number = text.rpartition(":")
        if not (file and number.isdecimal() and len(number) < 20):
            if text not in self._named:
                hint = did_you_mean(text, self._named) or "; a line is written LINE or FILE:LINE"
                raise UsageError(f"there is no def, action or result called {text}{hint}")
            return self._named[text]
        files = sorted({line.file for line in self.all})
        if not (meant := [each for each in files if _may_mean(file, each)]):
            raise UsageError(f"there is no code in a file called {file}; there is in {', '.join(files) or 'none'}")
        line = CodeLine(meant[0], int(number))
        if (line := line if line in self.all else self._under.get(line, line)) not in self.all:
            raise UsageError(f"no statement of an action or a def, and no result, starts at {line}")
        return {line}

    def calls(self, frame: FrameType) -> list[tuple[str, Source, int]]:
        """The calls of the language's code that are under way, innermost first."""
        own = (each for each in _outwards(frame) if each.f_code.co_filename in self.sources)
        return [(each.f_code.co_name, self.sources[each.f_code.co_filename], each.f_lineno) for each in own]

    def _add(self, source: Source, name: str, heading: ast.stmt | ast.expr, body: list[Any]) -> None:
        places = (source.place_at(node.lineno) for node in (heading, *body))
        top, *lines = (CodeLine(place.file, place.line) for place in places)
        if lines:
            self.all.update(lines)
            self._under[top] = min(lines)
            for each in name.replace(",", " ").split():
                self._named.setdefault(each, set()).add(min(lines))


def follow(watch: LineWatch | None, pause: Callable[[FrameType], None]) -> None:
    """From now on, call `pause` in this thread before each line that the watch asks for."""
    lines = watch.lines if watch else ()
    files = {line.file for line in lines}

    def on_call(frame: FrameType, *_: object) -> Any:
        code = frame.f_code
        is_function = code.co_flags & CO_OPTIMIZED and code.co_name != "actions"  # A rerun defines those again.
        return on_line if code.co_filename in files and is_function else None

    def on_line(frame: FrameType, event: str, _: object) -> Any:
        if watch and event == "line" and (frame.f_code.co_filename, frame.f_lineno) in lines and watch.pauses(frame):
            pause(frame)
        return frame.f_trace  # It is another after a pause.

    if watch or getattr(sys.gettrace(), "__module__", None) == __name__:  # Leave `breakpoint()` its own tracing.
        sys.settrace(on_call if watch else None)
        for frame in _outwards(sys._getframe()):  # noqa: SLF001
            frame.f_trace = on_call(frame)


def line_of(frame: FrameType) -> CodeLine:
    return CodeLine(frame.f_code.co_filename, frame.f_lineno)


def variables_of(frame: FrameType) -> dict[str, Any]:
    """A call's local variables. A comprehension also shows those of the function that it stands in."""
    found = {name: value for name, value in frame.f_locals.items() if name.isidentifier()}
    outer = frame.f_back
    if frame.f_code.co_name in COMPREHENSIONS and outer and frame.f_code in outer.f_code.co_consts:
        return variables_of(outer) | found
    return found


def _outwards(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def _runnable(function: Function) -> list[Any]:
    if isinstance(function, ast.Lambda):
        return [function.body]
    body = function.body[1:] if ast.get_docstring(function) is not None else function.body
    statements = (node for node in own_nodes(body) if isinstance(node, ast.stmt))
    return [node for node in statements if not isinstance(node, ast.Global | ast.Nonlocal)]


def _may_mean(given: str, file: str) -> bool:
    name = os.path.basename(file)
    return given in (name, os.path.splitext(name)[0]) or os.path.abspath(given) == os.path.abspath(file)
