"""Telling which bundled language a program is in. Some accept almost anything, so it must also look like theirs."""

from __future__ import annotations

import re

from . import catalog
from .errors import LanguageError
from .language.declarations import Declarations
from .language.grammar import Grammar, Mismatch
from .source import Source

SAMPLE_BYTES = 2000
LONGEST_CUT_TOKEN = 80
LEAST_LIKENESS, CLOSE_SECOND = 0.4, 0.25
WORD = re.compile(r"[^\W\d_]{2,}")


def head_of(source: Source) -> str:
    return source.data[: min(source.size, SAMPLE_BYTES)].decode("utf-8", "ignore")


def languages_of(program: Source, tried: Source | None = None) -> list[str]:
    """The bundled languages that accept a program's start, and that it resembles about as well as `tried`."""
    head = head_of(program)
    files = {name: Source.read(path, LanguageError) for name, path in catalog.bundled().items()}
    likeness = {name: _likeness(head, file) for name, file in files.items() if not tried or file.text != tried.text}
    least = max(LEAST_LIKENESS, _likeness(head, tried) - CLOSE_SECOND if tried else 0)
    names = []
    for name in sorted(likeness, key=likeness.__getitem__, reverse=True):
        if likeness[name] >= least and _accepts(files[name], head, is_cut=program.size > SAMPLE_BYTES):
            names.append(name)
            least = max(least, likeness[name] - CLOSE_SECOND)
    return names


def _likeness(text: str, language: Source) -> float:
    """Up to 1 for having the same kinds of character as a language's examples, and up to 1 for using its words."""
    examples = [
        " ".join(line.text for line in each.lines) for each in Declarations(language).examples if not each.fails
    ]
    kinds, others = _kinds(text), map(_kinds, [*examples, "".join(examples)])
    rules = re.sub(r"(?m)^\s*//.*", "", language.text)
    known = set(WORD.findall(" ".join([*examples, *re.findall(r'"([^"\n]*)"', rules)])))
    words = WORD.findall(text)
    shared_words = sum(word in known for word in words) / max(len(words), 1)
    return shared_words + max(len(kinds & other) / max(len(kinds | other), 1) for other in others)


def _kinds(text: str) -> set[str]:
    return {"0" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in text if not c.isspace()}


def _accepts(language: Source, head: str, is_cut: bool) -> bool:
    def read(imported: str) -> Source | None:
        return Source.read(imported, LanguageError) if imported in catalog.bundled().values() else None

    grammar = Grammar(language, catalog.bundled_folder(), read)
    for ending in grammar.endings:
        try:
            grammar.parse(head + ending)
        except Mismatch as mismatch:
            if not (is_cut and mismatch.offset > len(head) - LONGEST_CUT_TOKEN):
                continue
        return True
    return False
