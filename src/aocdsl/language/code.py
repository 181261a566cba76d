"""Parsing the Python in a language file, into syntax trees whose positions point into the file."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType
from typing import Any, NamedTuple

from ..support.errors import LanguageError, Place
from ..support.source import Source
from .syntax_trees import all_nodes


class Line(NamedTuple):
    """What is left of a line of the file after its first `offset` characters, such as `//@ `."""

    number: int
    offset: int
    text: str

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())

    @property
    def is_blank(self) -> bool:
        """Whether it holds at most a comment."""
        return self.text.lstrip()[:1] in ("", "#")

    def after(self, count: int) -> Line:
        return Line(self.number, self.offset + count, self.text[count:])

    def stripped(self) -> Line:
        return self.after(self.indent)

    def column(self, utf8_offset: int) -> int:
        """Turn one of Python's offsets in the text into a count of characters in the file's line."""
        before = utf8_offset if self.text.isascii() else len(self.text.encode()[:utf8_offset].decode(errors="ignore"))
        return max(self.offset + before, 0)


class NodePlace(Place):
    """The place of an expression or a simple statement, which also knows its end, for an editor to mark."""

    end: tuple[int, int] | None = None  # A line and a column, just after it.


class CodeReader:
    def __init__(self, source: Source) -> None:
        self.source = source

    def place(self, node: ast.AST) -> Place:
        place = NodePlace(*self.source.place_at(getattr(node, "lineno", 1), getattr(node, "col_offset", 0) + 1))
        line, offset = getattr(node, "end_lineno", None), getattr(node, "end_col_offset", None)
        if line and offset and not isinstance(getattr(node, "body", getattr(node, "cases", None)), list):
            place.end = place.line + line - getattr(node, "lineno", 1), offset + 1
        return place

    def place_of_line(self, line: Line) -> Place:
        return self.source.place_at(line.number, line.offset + 1)

    def fault(self, message: str, line: Line) -> LanguageError:
        return LanguageError(message, self.place_of_line(line))

    def whole_text(self) -> list[Line]:
        return [Line(number, 0, text) for number, text in enumerate(self.source.text.split("\n"), 1)]

    def expression(self, lines: list[Line]) -> ast.expr:
        """Parse lines that hold one expression."""
        statement = self.statement(lines)
        if not isinstance(statement, ast.Expr):
            raise LanguageError("expected an expression", self.place(statement))
        return statement.value

    def statement(self, lines: list[Line]) -> ast.stmt:
        while len(lines) > 1 and lines[0].is_blank:
            lines = lines[1:]
        body = self.suite([lines[0].stripped(), *lines[1:]])
        if len(body) > 1:
            raise LanguageError("a declaration ends before this; indent it, or start a new one", self.place(body[1]))
        if not body:
            raise self.fault("expected an expression", lines[0])
        return body[0]

    def suite(self, lines: list[Line]) -> list[ast.stmt]:
        """Parse lines as Python, and move the positions to where the lines are in the file."""
        try:
            module = parse_python("\n".join(line.text for line in lines))
        except SyntaxError as error:
            line = lines[min(error.lineno or 1, len(lines)) - 1]
            message = re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg)
            if message.startswith("expected an indented block"):
                message += "; each of its lines starts with //@ too"
            raise self.fault(message, line.after(max(error.offset or 1, 1) - 1)) from None
        except (ValueError, RecursionError, MemoryError):
            raise self.fault("this is nested too deeply, or holds a character that code cannot", lines[0]) from None
        node: Any
        for node in all_nodes([module]):
            if hasattr(node, "col_offset"):
                first, last = lines[min(node.lineno, len(lines)) - 1], lines[min(node.end_lineno, len(lines)) - 1]
                node.lineno, node.col_offset = start = first.number, first.column(node.col_offset)
                node.end_lineno, node.end_col_offset = max(start, (last.number, last.column(node.end_col_offset)))
        return module.body


@contextmanager
def noted_in(faults: list[LanguageError]) -> Iterator[None]:
    """Add a fault to a list and carry on, so that all of a file's faults can be reported together."""
    try:
        yield
    except LanguageError as fault:
        faults.append(fault)


def parse_python(text: str | bytes) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text)


def is_python(text: str) -> bool:
    try:
        parse_python(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def compile_python(statements: list[ast.stmt], file: str) -> CodeType:
    with warnings.catch_warnings(action="ignore"):
        return compile(ast.Module(statements, []), file, "exec", dont_inherit=True, optimize=0)
