"""The text of a draft, in the order that every language file keeps."""

from __future__ import annotations

import json
import re
from itertools import pairwise
from typing import NamedTuple

from ...support.errors import inert
from . import names
from .brackets import PAIRS
from .items import Separation, tokens_within
from .shapes import Element, Keyword, Placeholder, Series, Shape

COMMON = ("INT", "SIGNED_INT", "NUMBER", "SIGNED_NUMBER", "WORD")
GROUP_RULES = {"(": "parentheses", "[": "brackets", "{": "braces"}
WIDEST_ALIGNED = 70
OPERAND_HELPER = """\
//@ def value(operand):
//@   return registers[operand] if operand[0].isalpha() else int(operand)"""


class HelperRule(NamedTuple):
    """A rule that makes one value of a list, or of a member of a list."""

    name: str
    arguments: str


class DraftWriter:
    def __init__(self, separation: Separation, shapes: list[Shape]) -> None:
        self.separation, self.shapes = separation, shapes
        self.rule = "item" if separation.separator else "line"
        self.fields = [field for shape in shapes for field in shape.fields]
        self.terminals: dict[str, str] = {}  # With their regexes, unless they are imported.
        self.helpers: dict[str, HelperRule] = {}  # By their bodies.
        self.inlined: dict[str, str] = {}  # The bodies of rules that need no action, by name.
        self.group = self._add_group_rules() if any(field.kind == "group" for field in self.fields) else ""
        self.bodies = [self._body(shape.elements) for shape in shapes]
        taken = {"start", "row", self.rule, *(helper.name for helper in self.helpers.values())}
        self.aliases = names.aliases(shapes, self.rule, taken)

    def text(self, sample_name: str) -> str:
        has_operands = "OPERAND" in self.terminals
        sections = [
            f"// A first draft, made from {inert(sample_name)}. Each action only counts, until you fill it in.",
            "//@ state count = 0" + ("\n//@ state registers = Memory[str]()" if has_operands else ""),
            self._start(),
            self._alternatives(),
            "\n".join(f"{helper.name}: {body}" for body, helper in self.helpers.items()),
            "\n".join(f"{name}: {body}" for name, body in self.inlined.items()),
            "\n".join(f"{name}: {regex}" for name, regex in self.terminals.items() if regex),
            self._actions(),
            "\n".join(f"//@ on {name}({taken}): return {taken.lstrip('*')}" for name, taken in self.helpers.values()),
            OPERAND_HELPER if has_operands else "",
            "//@ result part1 = count",
            self._example(),
            self._directives(),
        ]
        return "\n\n".join(filter(None, sections)) + "\n"

    def _start(self) -> str:
        separator = f'"{self.separation.separator}"'
        items = f"item ({separator} item)* {separator}?"
        if not self.separation.by_lines:
            return f"start: {items}"
        return f"start: (row? _NEWLINE)*\nrow: {items}" if self.separation.separator else "start: (line? _NEWLINE)*"

    def _alternatives(self) -> str:
        width = min(max(map(len, self.bodies)), WIDEST_ALIGNED)
        lines = (f"{body:{width}} -> {alias}" for body, alias in zip(self.bodies, self.aliases, strict=True))
        return f"{self.rule}: " + f"\n{' ' * len(self.rule)}| ".join(lines)

    def _body(self, elements: list[Element]) -> str:
        words, pending = [], list(elements)
        while pending:
            element = pending.pop(0)
            if isinstance(element, Keyword):
                words.append(json.dumps(element.text, ensure_ascii=not element.text.isprintable()))
            elif isinstance(element, Placeholder):
                words.append(self.group if element.kind == "group" else self._terminal(element))
            else:
                is_trailed = any(pending[:1] == [Keyword(each)] for each in element.separators[-1:])
                if is_trailed:
                    del pending[0]
                word = self._series(element, is_trailed)
                # Only the last argument can take any number of children.
                is_last = all(isinstance(each, Keyword) for each in pending)
                words.append(word if is_last else self._helper("list", word, "*items"))
        return " ".join(words)

    def _series(self, series: Series, is_trailed: bool) -> str:
        """`is_trailed` if the last member also has a separator after it."""
        member = self._body(series.part)
        if len(series.part) > 1:
            member = self._helper("part", member, ", ".join(names.arguments(series.part)))
        if not series.separators:
            return f"{member}+"
        *inner, outer = series.separators
        for separator in inner:
            member = self._helper("list", f'{member} ("{separator}" {member})*', "*items")
        return f'({member} "{outer}")+' if is_trailed else f'{member} ("{outer}" {member})*'

    def _add_group_rules(self) -> str:
        """Add the recursive rules for nests of brackets, and give the name of the one for any nest."""
        groups = [tokens_within(value) for field in self.fields if field.kind == "group" for value in field.values]
        tokens = [token for group in groups for token in group]
        held = [token for token in tokens if token.text not in {*PAIRS, *PAIRS.values(), ","}]
        kinds = sorted({token.kind for token in held})
        fields = [Placeholder(kind, frozenset(token.text for token in held if token.kind == kind)) for kind in kinds]
        self.fields += fields
        # Commas separate the members if one stands between every two, and nowhere else.
        is_separated = all(
            (left.text in (*PAIRS, ",")) != (right.text in (*PAIRS.values(), ",")) or PAIRS.get(left.text) == right.text
            for group in groups
            for left, right in pairwise(group)
        )
        texts = {token.text for token in tokens}
        if "," not in texts:
            members = "_member*"
        else:
            members = '(_member ("," _member)*)?' if is_separated else '(_member | ",")*'
        rules = {left: name for left, name in GROUP_RULES.items() if left in texts}
        for left, name in rules.items():
            self.helpers[f'"{left}" {members} "{PAIRS[left]}"'] = HelperRule(name, "*items")
        group = " | ".join(rules.values())
        if len(rules) > 1:
            self.inlined["_group"], group = group, "_group"
        self.inlined["_member"] = " | ".join([*map(self._terminal, fields), group])
        return group

    def _helper(self, noun: str, body: str, arguments: str) -> str:
        number = 1 + sum(helper.name.startswith(noun) for helper in self.helpers.values())
        return self.helpers.setdefault(body, HelperRule(f"{noun}{number}", arguments)).name

    def _terminal(self, field: Placeholder) -> str:
        kindred = {value for each in self.fields if each.kind == field.kind for value in each.values}
        name, regex = _TERMINALS[field.kind](field.values, kindred)
        self.terminals[name] = regex
        return name

    def _actions(self) -> str:
        heads = []
        for shape, alias in zip(self.shapes, self.aliases, strict=True):
            arguments = names.arguments(shape.elements)
            if arguments and isinstance([each for each in shape.elements if not isinstance(each, Keyword)][-1], Series):
                arguments[-1] = f"*{arguments[-1]}"
            heads.append(f"//@ on {alias}({', '.join(arguments)}):")
        width = min(max(map(len, heads)), WIDEST_ALIGNED)
        return "\n".join(f"{head:{width}} count += 1" for head in heads)

    def _example(self) -> str:
        """The first item of each shape, unless it is long."""
        texts = [min(shape.items, key=lambda item: max(len(item.text), 40)).text for shape in self.shapes]
        lines = self.separation.separator.join(texts).split("\n") if self.separation.separator else texts
        program = "".join(f"//@   | {line}\n" for line in lines)
        return f'//@ example "one {self.rule} of each shape":\n{program}//@   part1 == {len(texts)}'

    def _directives(self) -> str:
        space = "WS_INLINE" if self.separation.by_lines else "WS"
        imported = [*(name for name in COMMON if self.terminals.get(name) == ""), space]
        lines = [f"%import common ({', '.join(imported)})"]
        if self.separation.by_lines:
            lines.append("%import common.NEWLINE -> _NEWLINE")
        lines.append(f"%ignore {space}")
        if self.separation.comment:
            lines.append("%ignore /" + self.separation.comment.replace("/", r"\/") + ".*/")
        return "\n".join(lines)


def _number(values: frozenset[str], kindred: set[str]) -> tuple[str, str]:
    """One sign anywhere suggests that any number may have one."""
    is_padded = any(value[0] == "0" or len(value) > 18 for value in values)
    if is_padded and all(value.isdigit() and len(value) > 4 for value in values):
        return "DIGITS", "/[0-9]+/"
    sign = "SIGNED_" if any(value[0] in "+-" for value in kindred) else ""
    return sign + ("NUMBER" if any("." in value for value in values) else "INT"), ""


def _word(values: frozenset[str], kindred: set[str]) -> tuple[str, str]:
    if all(re.fullmatch("[A-Za-z]+", value) for value in kindred):
        return "WORD", ""
    return "NAME", r"/\w+/" if any(re.search("[0-9]", value) for value in kindred) else r"/[^\W0-9]+/"


def _operand(values: frozenset[str], kindred: set[str]) -> tuple[str, str]:
    return "OPERAND", r"/[-+]?[\w.]+/" if any("." in value for value in kindred) else r"/[-+]?\w+/"


def _mark(values: frozenset[str], kindred: set[str]) -> tuple[str, str]:
    marks = sorted({mark for value in kindred for mark in value})
    return "SYMBOLS", "/[" + "".join(f"\\{mark}" if mark in r"\]^-/[" else inert(mark) for mark in marks) + "]+/"


def _text(values: frozenset[str], kindred: set[str]) -> tuple[str, str]:
    return "TEXT", r"/[^ \t\n].*/"


_TERMINALS = {"number": _number, "word": _word, "operand": _operand, "mark": _mark, "text": _text}
