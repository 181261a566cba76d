"""Parsing the Python in a language file, into syntax trees whose positions point into the file."""

from __future__ import annotations

import ast
import re
import warnings
from typing import NamedTuple

from ..text.errors import LanguageError, Place
from ..text.source import Source


class Line(NamedTuple):
    """The end of a line of the file, from `offset` characters in."""

    number: int
    offset: int
    text: str

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())

    def after(self, count: int) -> Line:
        return Line(self.number, self.offset + count, self.text[count:])

    def stripped(self) -> Line:
        return self.after(self.indent)


class CodeReader:
    def __init__(self, source: Source) -> None:
        self.source = source

    def place(self, node: ast.AST) -> Place:
        return self.source.place_at(getattr(node, "lineno", 1), getattr(node, "col_offset", 0) + 1)

    def expression(self, lines: list[Line]) -> ast.expr:
        """Parse lines that hold one expression."""
        statement = self.statement(lines)
        if not isinstance(statement, ast.Expr):
            raise LanguageError("expected an expression", self.place(statement))
        return statement.value

    def statement(self, lines: list[Line]) -> ast.stmt:
        """Parse lines as one Python statement, and move its positions to where the lines are in the file."""
        while len(lines) > 1 and not lines[0].text.strip():
            lines = lines[1:]
        lines = [lines[0].stripped(), *lines[1:]]
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                body = ast.parse("\n".join(line.text for line in lines)).body
        except SyntaxError as error:
            line = lines[min(error.lineno or 1, len(lines)) - 1]
            message = re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg)
            if message.startswith("expected an indented block"):
                message += "; each of its lines starts with //@ too"
            raise self._fault(message, line.after(max(error.offset or 1, 1) - 1)) from None
        except (ValueError, RecursionError, MemoryError):
            raise self._fault("this is nested too deeply, or holds a character that code cannot", lines[0]) from None
        for statement in body:
            for node in ast.walk(statement):
                if isinstance(node, ast.expr | ast.stmt | ast.arg | ast.keyword):
                    line = lines[min(node.lineno, len(lines)) - 1]
                    characters = len(line.text.encode()[: node.col_offset].decode(errors="ignore"))
                    node.lineno, node.col_offset = line.number, line.offset + characters
        if len(body) > 1:
            raise LanguageError("a declaration ends before this; indent it, or start a new one", self.place(body[1]))
        if not body:
            raise self._fault("expected an expression", lines[0])
        return body[0]

    def _place(self, line: Line) -> Place:
        return self.source.place_at(line.number, line.offset + 1)

    def _fault(self, message: str, line: Line) -> LanguageError:
        return LanguageError(message, self._place(line))
