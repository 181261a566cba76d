"""What a terminal's pattern says about the texts that it matches."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product
from re import _parser
from typing import Any

from .productions import Terminal

MOST_SPELLINGS = 64


def spellings(terminal: Terminal) -> list[str]:
    """All the texts that a terminal matches, if they are few enough to list."""
    if terminal.literal is not None:
        return [terminal.literal]
    try:
        return [text for text in dict.fromkeys(_spell(_parser.parse(terminal.regex))) if text]
    except OverflowError:
        return []


def is_one_character(terminal: Terminal) -> bool:
    return bool(_parser.parse(terminal.regex).getwidth()[1] == 1)


def _spell(pattern: Iterable[tuple[Any, Any]]) -> list[str]:
    texts = [""]
    for operator, operand in pattern:
        match operator.name:
            case "LITERAL":
                options = [chr(operand)]
            case "IN":
                options = [text for item in operand for text in _spell([item])]
            case "BRANCH":
                options = [text for branch in operand[1] for text in _spell(branch)]
            case "SUBPATTERN":
                options = _spell(operand[-1])
            case "MAX_REPEAT" if operand[:2] == (0, 1):
                options = ["", *_spell(operand[2])]
            case "AT" | "ASSERT" | "ASSERT_NOT":
                options = [""]
            case _:
                raise OverflowError
        if len(texts) * len(options) > MOST_SPELLINGS:
            raise OverflowError
        texts = ["".join(pair) for pair in product(texts, options)]
    return texts
