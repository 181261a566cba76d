"""Changes to a file's text, each tied to a node of its syntax. No change adds or removes a line.

Code is checked again as more becomes known of its types, and the checking of a node begins by forgetting its
changes. What is left at the end is the work of the last pass.
"""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from itertools import accumulate, count
from typing import NamedTuple

from .types import NUMBERS, Type

Node = ast.expr | ast.stmt | ast.arg | ast.keyword
Change = Callable[[str], str]

# What edition 1 checked as it ran, for the files that need it. A built-in's name is marked, since the file may hide it.
HELPERS = {
    "natural": """def natural(exponent: int) -> int:
  if exponent < 0:
    $fail("an int to a negative power is not an int; make the base a float")
  return exponent""",
    "promised": """def promised(value, kind):
  try:
    if kind is $bool or kind(value) == value or (kind is $float and not $isinstance(value, $str)):
      return kind(value)
  except (TypeError, ValueError, OverflowError):
    pass
  name = {$int: "int", $float: "float"}.get(kind, "str")
  $fail(f"a plugin's function gave {value!r}, but is declared to give {name}")""",
    "block_value": """def block_value(value):
  return $fail("this block gives no value") if value is None else value""",
}


class Widening(NamedTuple):
    given: frozenset[Type]  # What the value may be in Python.
    wanted: Type


class Edits:
    def __init__(self, text: str, hidden: Collection[str] = ()) -> None:
        """`hidden` are the names that may mean something other than the built-in of that name."""
        self.text = text
        self.hidden = hidden
        self.changes: dict[Node, list[Change | Widening]] = defaultdict(list)
        self.appendix: dict[str, str] = {}  # Declarations for the end of the file, by the name that each makes.
        self.bare_generators: set[Node] = set()  # Their brackets are those of a call, as in `sum(x for x in xs)`.
        self._line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self._words = set(re.findall(r"\w+", "\n".join(re.findall(r"//@.*", text)) or text))

    def forget(self, node: Node) -> None:
        self.changes.pop(node, None)
        match node:
            case ast.Call(args=[ast.GeneratorExp() as generator]) if _end(generator) == _end(node):
                self.bare_generators.add(generator)

    def change(self, node: Node, change: Change) -> None:
        self.changes[node].append(change)

    def wrap(self, node: Node, before: str, after: str = "") -> None:
        self.change(node, lambda text: before + _as_one(node, text) + after)

    def call(self, node: Node, function: str) -> None:
        """Pass a value through a built-in function or a helper."""
        self.change(node, lambda text: f"{self.name(function)}({_as_one(node, text)})")

    def widen(self, node: Node, given: Iterable[Type], wanted: Type, at_first: bool = False) -> None:
        """Convert the numbers in a value. `at_first` puts this before the node's other changes."""
        widening = Widening(frozenset(each for each in given if differs(each, wanted)), wanted)
        if not widening.given:
            return
        changes = self.changes[node]
        if changes and isinstance(other := changes[0 if at_first else -1], Widening):
            widest = other.wanted if at_first else wanted
            changes[0 if at_first else -1] = Widening(widening.given | other.given, widest)
        else:
            changes.insert(0 if at_first else len(changes), widening)

    def widenings_in(self, tree: ast.AST) -> set[tuple[Node, Widening]]:
        nodes = (node for node in ast.walk(tree) if isinstance(node, Node))
        return {(node, each) for node in nodes for each in self.changes.get(node, ()) if isinstance(each, Widening)}

    def widened(self, text: str, given: Collection[Type], wanted: Type) -> str:
        """The text of a value, converted. A list stands for any iterable, of which a new list is made."""
        if not any(differs(each, wanted) for each in given):
            return text
        if wanted in NUMBERS:
            return f"{self.name(wanted.name)}({text})"
        item = self.fresh("item")
        columns = list(zip(*(each.args for each in given if each.name == wanted.name), strict=True))
        if wanted.name == "list":
            return f"[{self.widened(item, columns[0], wanted.args[0])} for {item} in {operand(text)}]"
        if not re.fullmatch(r"\w+(\[\d+\])*", text):
            return f"[{self.widened(item, given, wanted)} for {item} in [{text}]][0]"
        parts = [self.widened(f"{text}[{index}]", columns[index], part) for index, part in enumerate(wanted.args)]
        return f"({', '.join(parts)}{',' * (len(parts) == 1)})"

    def name(self, function: str) -> str:
        """What to call a built-in function or a helper in this file. Ask only while the text is being made."""
        if function in HELPERS:
            name = self.fresh(function)
            code = HELPERS[function].replace(function, name, 1)
            self.appendix[name] = re.sub(r"\$(\w+)", lambda found: self.name(found[1]), code)
        elif function in self.hidden:
            name = self.fresh(f"builtin_{function}")
            self.appendix[name] = f"from builtins import {function} as {name}"
        else:
            name = function
        return name

    def fresh(self, name: str) -> str:
        """A name like this one that the code does not have."""
        return next(name + "_" * extra for extra in count() if name + "_" * extra not in self._words)

    def apply(self) -> str:
        """The changed text, without the appendix that this fills."""
        spans = [(*self._span(node), node) for node, changes in self.changes.items() if changes]
        spans.sort(key=lambda span: (span[0], -span[1], not isinstance(span[2], ast.stmt)), reverse=True)

        def between(start: int, end: int) -> str:
            pieces = []
            while spans and spans[-1][0] < end:
                first, last, node = spans.pop()
                pieces += [self.text[start:first], self._changed(node, between(first, last))]
                start = last
            return "".join(pieces) + self.text[start:end]

        return between(0, len(self.text))

    def _changed(self, node: Node, text: str) -> str:
        for change in self.changes[node]:
            if not isinstance(change, Widening):
                text = change(text)
            elif isinstance(node, ast.arg):  # An action's argument is converted by its annotation.
                text += f": {change.wanted}"
            elif re.fullmatch(r"-?\d{1,15}|True|False", text) and text != "-0":
                number = int(ast.literal_eval(text))
                text = f"{number}.0" if change.wanted.name == "float" else str(number)
            else:
                text = self.widened(_as_one(node, text), *change)
        return text

    def _span(self, node: Node) -> tuple[int, int]:
        start, end = (
            self._line_starts[line - 1] + column for line, column in [(node.lineno, node.col_offset), _end(node)]
        )
        return (start + 1, end - 1) if node in self.bare_generators else (start, end)


def differs(given: Type, wanted: Type) -> bool:
    """Whether a number changes its type on the way."""
    if given.name == wanted.name and given.name in ("tuple", "list"):
        return any(map(differs, given.args, wanted.args))
    return given != wanted and given in NUMBERS and wanted in NUMBERS


def operand(text: str) -> str:
    """An expression as it can follow the `in` of a comprehension."""
    return f"({text})" if re.search(r"\belse\b", text) else text


def _as_one(node: Node, text: str) -> str:
    """The text of a tuple may need brackets to be an operand."""
    return f"({text})" if isinstance(node, ast.Tuple) else text


def _end(node: Node) -> tuple[int, int]:
    return node.end_lineno or 0, node.end_col_offset or 0
