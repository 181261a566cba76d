"""What a language's C will cost the compiler, which goes by the code that there is once all inlining is done.

This reads the text, and relies on what `runtime/markers.h` asks of the way that a function is written.
"""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

from .headers import DECLARED, DIVIDE, FUNCTION

DATA = re.compile(r"(?m)^static [^=\n]*?\b(T\d+|entries)\b[^=\n]*= (.*);$")
MENTIONED = re.compile(r"\b(?:[a-z_]+(?=\()|[a-zA-Z]+\d+\b|run_node\b|entries\b)")

# Weights, in statements and branches.
ALWAYS_INLINED = 40
SELDOM_INLINED = 300  # From here on, a call costs little beside the function itself.
MOST_REPEATED = 1200  # What the further copies of one function may add.
SMALLEST_APART = 60  # The compiler may well inline anything lighter.
EACH_FUNCTION = 12


class Function(NamedTuple):
    marker: str
    size: int
    mentions: list[str]
    is_own: bool  # Whether it is compiled with each language.


class Costs:
    def __init__(self, code: str, most_repeated: float = MOST_REPEATED) -> None:
        self._code, self._is_large, self._most_repeated = code, False, most_repeated
        divide = code.find(DIVIDE)
        self._functions = {
            found[2]: Function(
                found[1],
                sum(map(found[3].count, ("if (", "?", "for (", "case ", " = ", "(m"))),
                MENTIONED.findall(found[3]),
                found.start() > divide,
            )
            for found in FUNCTION.finditer(code)
        }
        data = {name: MENTIONED.findall(text) for name, text in DATA.findall(code, divide)}
        self._in_data = {name for names in data.values() for name in names}
        self._used = self._reached(data | {name: each.mentions for name, each in self._functions.items()})
        self._callers = Counter(name for each in self._used for name in self._functions[each].mentions)
        self._weights: dict[str, int] = {}
        self._too_heavy: set[str] = set()

    def trimmed(self) -> str:
        """The C, without inlining those of the language's functions that are heavy or are called in too many places."""
        for name in self._used:
            self._weight(name)
        return DECLARED.sub(lambda each: f"OUTLINE {each[2]}" if each[3] in self._too_heavy else each[0], self._code)

    def count_as_large(self) -> None:
        """From now on, what is only INLINABLE is not inlined."""
        self._is_large, self._weights = True, {}

    @property
    def apart(self) -> dict[str, int]:
        """The weight of each function that is not a part of its callers."""
        weights = {name: self._weight(name) for name in self._used if self._functions[name].is_own}
        return {name: weight + EACH_FUNCTION for name, weight in weights.items() if not self._is_taken_in(name)}

    @property
    def total(self) -> int:
        return sum(self.apart.values())

    def _reached(self, mentions: dict[str, list[str]]) -> list[str]:
        """The functions that the exported ones lead to. The compiler drops the others at once."""
        order = [name for name, function in self._functions.items() if function.marker == "EXPORT"]
        for name in order:
            order += [each for each in dict.fromkeys(mentions.pop(name, ())) if each in mentions]
        return [name for name in dict.fromkeys(order) if name in self._functions]

    def _weight(self, name: str) -> int:
        if name not in self._weights:
            function = self._functions[name]
            self._weights[name] = SMALLEST_APART  # For a call of itself.
            inner = [(each, self._weight(each)) for each in function.mentions if each in self._functions]
            weight = self._weights[name] = function.size + sum(part for each, part in inner if self._is_taken_in(each))
            is_generated = function.marker in ("INLINE", "static") and re.fullmatch(r"[FH]\d+", name)
            repeated = weight * (self._callers[name] - 1) * (weight > ALWAYS_INLINED and function.marker == "INLINE")
            if is_generated and not self._is_large and (weight >= SELDOM_INLINED or repeated > self._most_repeated):
                self._too_heavy.add(name)
        return self._weights[name]

    def _is_taken_in(self, name: str) -> bool:
        marker, _, _, is_own = self._functions[name]
        if name in self._too_heavy:
            return False
        if marker == "INLINE" or (marker == "INLINABLE" and not self._is_large):
            return True
        is_single = self._callers[name] == 1 and name not in self._in_data
        is_light = self._weights[name] < SMALLEST_APART and name not in self._in_data
        return is_own and marker in ("static", "ROUTINE") and (is_single or is_light)
