"""Finding the mistakes in a language file that Lark lets through."""

from __future__ import annotations

import ast
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress

from ...check.loader import load_spec
from ...check.typed import Spec
from ...grammar.grammar import Grammar
from ...grammar.lark_details import Written
from ...language.declarations import Declarations
from ...text.errors import Error, LanguageError
from ...text.source import Source
from .conflicts import find_conflicts
from .finding import Finding
from .keywords import find_dropped_keywords
from .loading import load_errors
from .tokens import find_lost_tokens
from .unused import find_lost_assignments, find_unread_declarations, find_unused_rules, find_unused_variables
from .witnesses import Witnesses


def check(source: Source, backends: Mapping[str, str], plugins: list[str]) -> list[Finding]:
    """All findings, in the order of the file. The grammar is looked at even if the declarations do not load."""
    folder = os.path.dirname(os.path.abspath(source.name))
    witnesses = None
    with suppress(LanguageError):  # Loading reports it.
        witnesses = Witnesses(Grammar(source, folder, _read_import))
    findings, spec = load_errors(source, lambda text: load_spec(text, folder, backends, plugins), witnesses)
    findings += find_unread_declarations(source)
    if witnesses:
        findings += _grammar_findings(witnesses)
    if spec:
        findings += [*find_unused_variables(spec), *find_lost_assignments(spec.declarations), *_native_obstacles(spec)]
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
            yield Finding(message, obstacle.place, "change it as the message says, or let the slower VM run it")
    declared = spec.declarations
    values = [each.value for table in (declared.params, declared.states, declared.results) for each in table.values()]
    for code in (*declared.actions.values(), *declared.defs.values(), *values):
        for node in ast.walk(code):
            if isinstance(node, ast.Constant) and isinstance(node.value, int) and node.value > 1 << 63:
                message = "this number needs more than 64 bits with its sign, so a run that meets it moves to the VM"
                yield Finding(message, declared.place(node), "keep numbers below 2**63, or let the slower VM run it")


def _read_import(path: str) -> Source | None:
    try:
        return Source.read(path, LanguageError)
    except Error:
        return None
