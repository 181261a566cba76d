"""Which names a computed string can hold. `eval` and `getattr` are compiled for those, and so never meet another.

    "lambda old: " + token        the words `lambda` and `old`, and those of the program's tokens
    token[1:]                     any part of such a word
    input()                       anything

A *word* is a run of letters and underscores, so `part1` can be made of the word `part` and a number.
`compiler/typed/provenance.py` follows the strings through a language.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from enum import IntFlag, auto
from typing import NamedTuple

WORD = re.compile(r"[^\W\d]+")
EVALUATORS = ("eval", "exec", "globals", "locals", "vars")
ASSIGNING = {":=", "global"}  # They count as names. Text that has one may assign a global.
# Text that has one of these may use any variable, whatever else it spells.
REFLECTING = {*EVALUATORS, "dir", "__globals__", "f_globals", "f_locals"}


class Making(IntFlag):
    """What else than literals goes into a string, and what is done to it."""

    TOKENS = auto()
    SOURCE = auto()
    PARAMS = auto()
    ANYTHING = auto()
    CUT = auto()  # Within a word.
    GLUED = auto()  # One word may run into the next.
    RECASED = auto()
    STARTS_WORD = auto()  # It may begin with a letter, or be empty.
    ENDS_WORD = auto()
    GIVEN = TOKENS | SOURCE | PARAMS
    EDGES = STARTS_WORD | ENDS_WORD


class Provenance(NamedTuple):
    making: Making = Making(0)
    literals: frozenset[str] = frozenset()

    def __or__(self, other: Provenance | Making) -> Provenance:
        if isinstance(other, Making):
            return Provenance(self.making | other, self.literals)
        return Provenance(self.making | other.making, self.literals | other.literals)

    def can_spell(self, names: Iterable[str], given: Iterable[str] = ()) -> set[str]:
        """Those of some names that the string may hold. `given` is the text of all that is `GIVEN`."""
        if Making.ANYTHING in self.making:
            return {*names}
        material = self._normalised(" ".join([*self.literals, *given]))

        def is_spelled(name: str) -> bool:
            if name == ":=":
                return ":" in material and "=" in material
            return all(self._can_make(word, material) for word in WORD.findall(self._normalised(name)))

        found = set(filter(is_spelled, names := {*names}))
        return names if found & REFLECTING else found

    def _normalised(self, text: str) -> str:
        text = _as_python_reads(text)
        return text.upper().casefold() if Making.RECASED in self.making else text

    def _can_make(self, word: str, material: str) -> bool:
        if Making.GLUED not in self.making:
            return word in material if Making.CUT in self.making else _has_word(material, word)
        if not all(letter in material for letter in word):
            return False
        if Making.CUT in self.making:
            return True
        ends = [0]  # Of the beginnings of the word that whole words can make.
        for end in range(1, len(word) + 1):
            if any(_has_word(material, word[start:end]) for start in ends):
                ends.append(end)
        return len(word) in ends


def words_of(texts: Iterable[str]) -> str:
    """All that matters of some texts, on one line."""
    return " ".join(sorted({*re.findall(r"[^\W\d]+|[:=]", _as_python_reads(" ".join(texts)))}))


def _as_python_reads(text: str) -> str:
    """A name has one of each letter that Unicode has in several forms."""
    if text.isascii():
        return text
    from unicodedata import normalize

    return normalize("NFKC", text)


def _has_word(text: str, word: str) -> bool:
    return word in text and bool(re.search(rf"{word}(?<![^\W\d]{word})(?![^\W\d])", text))


class Unshared(NamedTuple):
    """The names that a library has not been built for at one call, though what a job is given may spell them."""

    names: list[str]
    provenance: Provenance

    def line(self) -> str:
        return f"{' '.join(self.names)}\t{self.provenance.making:d}\t{words_of(self.provenance.literals)}"

    @classmethod
    def of_line(cls, line: str) -> Unshared:
        names, making, material = line.split("\t")
        return cls(names.split(), Provenance(Making(int(making)), frozenset([material])))
