"""Finding the mistakes in a language file that Lark lets through."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress

from ...errors import Error, LanguageError
from ...language.declarations import Declarations
from ...language.grammar import Grammar
from ...language.lark_details import Written
from ...language.loader import load_spec
from ...language.spec import Spec
from ...source import Source
from .conflicts import find_conflicts
from .finding import Finding
from .keywords import find_dropped_keywords
from .loading import load_errors
from .tokens import find_lost_tokens
from .unused import find_unused_rules, find_unused_variables
from .witnesses import Witnesses


def check(source: Source, backends: Mapping[str, str], plugins: list[str]) -> list[Finding]:
    """All findings, in the order of the file. The grammar is looked at even if the declarations do not load."""
    folder = os.path.dirname(os.path.abspath(source.name))
    witnesses = None
    with suppress(LanguageError):  # Loading reports it.
        witnesses = Witnesses(Grammar(source, folder, _read_import))
    findings, spec = load_errors(source, lambda text: load_spec(text, folder, backends, plugins), witnesses)
    if witnesses:
        findings += _grammar_findings(witnesses)
    if spec:
        findings += [*find_unused_variables(spec), *_native_obstacles(spec)]
    return sorted(
        dict.fromkeys(findings), key=lambda each: (each.place.line, each.place.column) if each.place else (0, 0)
    )


def _grammar_findings(witnesses: Witnesses) -> Iterator[Finding]:
    grammar = witnesses.grammar
    written = Written(grammar)
    yield from find_conflicts(witnesses)
    yield from find_lost_tokens(witnesses, written)
    yield from find_unused_rules(grammar, written, witnesses.derivations)
    with suppress(LanguageError):
        yield from find_dropped_keywords(witnesses, written, Declarations(grammar.source).actions)


def _native_obstacles(spec: Spec) -> Iterator[Finding]:
    from ...native.translate import obstacles

    for obstacle in obstacles(spec):
        if not (spec.grammar.why_earley and "Earley" in obstacle.message):  # Its conflicts say more.
            message = f"this keeps the language off the native engine: {obstacle.message}"
            yield Finding(message, obstacle._place, "change it as the message says, or let the slower VM run it")


def _read_import(path: str) -> Source | None:
    try:
        return Source.read(path, LanguageError)
    except Error:
        return None
