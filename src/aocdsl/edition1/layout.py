"""Laying out an upgraded text as a file of its own, which is read by edition 2's rules. Only here are lines added."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import partial

from ..language.declarations import Declarations
from ..language.lines import marked_lines
from ..support.errors import LanguageError
from ..support.source import Source
from .edits import Edits

EDITION_LINE = "//@ edition 2"
BREAK = "\r"  # No settled text has one, so it can stand for a new line without changing the count of the old.


def lines_in_edition_2(upgraded: Declarations) -> list[list[str]]:
    """The lines that take the place of each line of the text."""
    source = upgraded.source
    edits = Edits(source.text)
    for literal in _texts_on_several_lines(upgraded):
        edits.change(literal, partial(_on_one_line, literal))
    for node in upgraded.defs.values():
        first = node.body[0]
        if first.lineno == node.lineno and isinstance(first, ast.If | ast.For | ast.While):
            margin = re.match(r"\s*//@\s*", source.place_at(node.lineno).text)
            edits.wrap(first, f"{BREAK}{margin[0] if margin else '//@ '}  ")
    lines = edits.apply().split("\n")
    for node in upgraded.defs.values():  # Edition 1 let a def with no arguments go without its brackets.
        end = node.col_offset + len(node.name)
        line = lines[node.lineno - 1]
        lines[node.lineno - 1] = line if line[end:].lstrip().startswith("(") else f"{line[:end]}(){line[end:]}"
    _add_edition_line(lines, source)
    laid_out = [[piece.rstrip() for piece in line.split(BREAK)] if BREAK in line else [line] for line in lines]
    _require_same_code(upgraded, "\n".join(piece for line in laid_out for piece in line))
    return laid_out


def _texts_on_several_lines(declared: Declarations) -> Iterator[ast.expr]:
    lines = declared.source.text.split("\n")
    waiting = list(declared.trees())
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Constant | ast.JoinedStr) and node.end_lineno:
            if any(re.search(r"\"\"\"|'''|\\$", line) for line in lines[node.lineno - 1 : node.end_lineno - 1]):
                yield node
        elif not _is_docstring(node):
            waiting += ast.iter_child_nodes(node)


def _on_one_line(literal: ast.expr, text: str) -> str:
    """Edition 1 kept the margin of each line of a text, and dropped those that were blank."""
    return f"({ast.unparse(literal)}" + "\n//@   " * text.count("\n") + ")"


def _add_edition_line(lines: list[str], source: Source) -> None:
    """It goes under the comment that opens the file, unless there is an `edition 1` to replace."""
    for line in marked_lines(source):
        if re.fullmatch(r"\s*edition\s+1\s*(#.*)?", line.text):
            lines[line.number - 1] = lines[line.number - 1].replace("1", "2", 1)
            return
    index = next((index for index, line in enumerate(lines) if not re.match(r"\s*//(?!@)", line)), 0)
    if lines[index].strip():
        lines[0] = f"{EDITION_LINE}{BREAK}{BREAK}{lines[0]}"
    else:
        lines[index] = f"{BREAK * bool(index)}{EDITION_LINE}{BREAK}"


def _require_same_code(upgraded: Declarations, text: str) -> None:
    def code(declared: Declarations) -> list[str]:
        trees = list(declared.trees())
        for node in (node for tree in trees for node in ast.walk(tree)):
            if isinstance(node, ast.Expr) and _is_docstring(node):
                node.value = ast.Constant("")
        return [ast.dump(tree) for tree in trees]

    again = Declarations(upgraded.source, is_upgraded=True)
    after = [*code(Declarations(Source.of(text, upgraded.source.name))), *[""] * len(code(again))]
    for tree, old, new in zip(again.trees(), code(again), after, strict=False):
        if old != new:
            message = "edition 2 would read this differently; lay it out as plain Python, then try again"
            raise LanguageError(message, again.place(tree))


def _is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
