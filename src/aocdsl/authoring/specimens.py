"""Short texts that a terminal matches, and programs made of them."""

from __future__ import annotations

import re
import string
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import import_module
from itertools import islice, product
from typing import Any

from ..grammar.grammar import Grammar
from ..grammar.syntax_errors import parse
from ..grammar.tree import Node
from ..support.errors import ParseError
from ..support.source import Source

REGEX_PARSER: Any = import_module("re._parser")
MOST_SPECIMENS = 200
LETTERS = "a1bxzAZ09_" + string.ascii_letters + string.digits + string.punctuation + " \n\té٣日"
CATEGORIES = {"DIGIT": r"\d", "NOT_DIGIT": r"\D", "SPACE": r"\s", "NOT_SPACE": r"\S", "WORD": r"\w", "NOT_WORD": r"\W"}


@cache
def specimens(regex: str) -> list[str]:
    """Some texts that a regex matches in full, shortest first, with every branch of a small one among them."""
    texts = dict.fromkeys(_sequence(REGEX_PARSER.parse(regex)))
    return sorted((text for text in texts if text and re.fullmatch(regex, text)), key=len)


def join_tokens(tokens: Iterable[str], gap: str) -> str:
    """Put a gap wherever two tokens would run into one word."""
    text = ""
    for token in tokens:
        text += gap + token if re.fullmatch(r"\w[-\w]", text[-1:] + token[:1]) else token
    return text


def layout(grammar: Grammar, sentence: Sequence[str]) -> dict[int, str]:
    """By their index in a sentence of terminals, the texts of those that `indent` names."""
    newline, indent, dedent = grammar.options.indent or ("", "", "")
    texts, depth, line_end = {}, 0, None
    for at, name in enumerate(sentence):
        if name in (newline, indent, dedent):
            texts[at], line_end = "", at if name == newline else line_end
            depth += (name == indent) - (name == dedent)
            if line_end is not None:
                texts[line_end] = "\n" + "  " * depth
    return texts


def tree_of(grammar: Grammar, program: str) -> Node | None:
    """A program's tree, if it parses."""
    try:
        return parse(grammar, Source.of(program, ""))
    except ParseError:
        return None


def _sequence(items: Any) -> list[str]:
    """The plainest text, then those that differ from it in one item, then those that differ in more."""
    options = [_item(operator.name, argument) or [""] for operator, argument in items]
    plain = [each[0] for each in options]
    varied = ([*plain[:at], other, *plain[at + 1 :]] for at, each in enumerate(options) for other in each[1:])
    mixed = islice(product(*options), MOST_SPECIMENS)
    return list(dict.fromkeys("".join(pieces) for pieces in [plain, *varied, *mixed]))[:MOST_SPECIMENS]


def _item(operator: str, argument: Any) -> list[str]:
    match operator:
        case "LITERAL":
            return [chr(argument)]
        case "ANY" | "NOT_LITERAL":
            return [letter for letter in "a1 " if ord(letter) != argument]
        case "IN":
            return _members(argument)
        case "BRANCH":
            branches = [_sequence(branch) for branch in argument[1]]
            return [texts[0] for texts in branches] + [text for texts in branches for text in texts[1:]]
        case "SUBPATTERN":
            return _sequence(argument[-1])
        case "ATOMIC_GROUP":
            return _sequence(argument)
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            least, most, body = argument
            texts = _sequence(body)
            return [text * count for count in range(least, min(most, max(least, 1) + 1) + 1) for text in texts]
    return []  # An anchor or a look-around, which takes no text.


def _members(items: Any) -> list[str]:
    def holds(letter: str, operator: Any, argument: Any) -> bool:
        if operator.name == "CATEGORY":
            return bool(re.match(CATEGORIES[argument.name.removeprefix("CATEGORY_")], letter))
        return bool(argument[0] <= ord(letter) <= argument[1] if operator.name == "RANGE" else ord(letter) == argument)

    is_negated = items[0][0].name == "NEGATE"
    written = [chr(value) for kind, value in items if kind.name == "LITERAL"]
    written += [chr(value[0]) for kind, value in items if kind.name == "RANGE"]
    letters = dict.fromkeys([*LETTERS, *written])
    members = [letter for letter in letters if any(holds(letter, *item) for item in items) != is_negated]
    return list(dict.fromkeys([*members[:4], *(letter for letter in members if letter in written or letter.isspace())]))
