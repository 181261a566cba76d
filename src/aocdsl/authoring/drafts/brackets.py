"""Brackets in a sample: whether they match, and what stands outside them."""

from __future__ import annotations

import re

PAIRS = {"(": ")", "[": "]", "{": "}"}
BRACKET = re.compile(r"[][(){}]")


def outermost_groups(text: str) -> list[tuple[int, int]]:
    """Where each pair that no other encloses starts and ends. A text whose brackets do not all match has none."""
    groups, opened = [], list[re.Match[str]]()
    for bracket in BRACKET.finditer(text):
        if bracket[0] in PAIRS:
            opened.append(bracket)
        elif not opened or PAIRS[opened[-1][0]] != bracket[0]:
            return []
        else:
            start = opened.pop().start()
            if not opened:
                groups.append((start, bracket.end()))
    return [] if opened else groups


def split_outside(text: str, separator: str) -> list[str]:
    """Like `str.split`, but what is in brackets stays whole."""
    pieces, done = [""], 0
    for start, end in [*outermost_groups(text), (len(text), len(text))]:
        first, *others = text[done:start].split(separator)
        pieces[-1] += first
        pieces += others
        pieces[-1] += text[start:end]
        done = end
    return pieces


def that_nest(texts: list[str]) -> set[str]:
    """The opening brackets that hold others in no fixed pattern, so that only a recursive rule describes them."""
    groups = [text[start:end] for text in texts for start, end in outermost_groups(text)]
    found = set()
    for opening in PAIRS:
        patterns = [re.sub(r"[-+]?\w+", "x", group) for group in groups if group[0] == opening]
        is_fixed = len(patterns) > 1 and len(set(patterns)) == 1
        if not is_fixed and any(len(BRACKET.findall(pattern)) > 2 for pattern in patterns):
            found.add(opening)
    return found
