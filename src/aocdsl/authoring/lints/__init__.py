"""Finding the mistakes in a language file: the faults that keep it from loading, and what loads but misleads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ...grammar.lark_details import Written
from ...loader.loading import Loading
from ...support.errors import LanguageError
from ...support.source import Source
from .code import (
    find_hidden_built_ins,
    find_lost_assignments,
    find_undefined_names,
    find_unread_declarations,
    find_unused_variables,
)
from .conflicts import find_conflicts
from .faults import explain_faults, find_unfinished_actions
from .finding import Finding
from .keywords import find_dropped_keywords
from .names import find_split_names
from .tokens import find_lost_tokens
from .unused import find_unsupplied_terminals, find_unused_rules
from .witnesses import Witnesses


def check(loading: Loading) -> list[Finding]:
    """Errors and warnings, in the order of the file. Each half of the file is looked at even if the other is faulty."""
    witnesses = Witnesses(loading.grammar) if loading.grammar else None
    findings = [*explain_faults(loading, witnesses), *_code_findings(loading)]
    if witnesses:
        findings += _grammar_findings(loading, witnesses)
    return _in_order(finding for finding in findings if not finding.is_accepted)


def unsupported_features(unsupported: list[LanguageError]) -> list[Finding]:
    """A note for each thing that keeps a language off the native engine."""
    return _in_order(Finding(each.message, each.place, severity="note") for each in unsupported)


def _grammar_findings(loading: Loading, witnesses: Witnesses) -> Iterator[Finding]:
    written, declared = Written(witnesses.grammar), loading.declarations
    yield from find_conflicts(witnesses)
    yield from find_lost_tokens(witnesses, written)
    yield from find_split_names(witnesses, written)
    yield from _own(find_unused_rules(witnesses.grammar, written, witnesses.derivations), witnesses.grammar.source)
    if declared and not declared.faults:  # A faulty declaration may be the one that would have mattered.
        yield from find_unsupplied_terminals(witnesses.grammar)
        yield from _own(find_dropped_keywords(witnesses, written, declared.actions), declared.source)


def _code_findings(loading: Loading) -> Iterator[Finding]:
    if not (declared := loading.declarations):
        return
    yield from find_unread_declarations(declared.source.files[-1])
    if declared.faults:
        return
    yield from _own(find_lost_assignments(declared), declared.source)
    yield from find_hidden_built_ins(declared)
    if loading.spec:
        yield from find_undefined_names(loading.spec)
    if loading.spec and not loading.faults:
        yield from _own(find_unused_variables(declared), declared.source)
        yield from find_unfinished_actions(loading.spec)


def _own(findings: Iterable[Finding], source: Source) -> Iterator[Finding]:
    """Leave out a base's, which are for its author, or come of replacing what used them."""
    return (each for each in findings if not each.place or each.place.file == source.name)


def _in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(dict.fromkeys(findings), key=lambda each: each.place[:3] if each.place else ("", 0, 0))
