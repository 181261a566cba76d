"""The errors that keep a language from loading. The loader stops at the first; this goes on where that is safe."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from ...check.typed import Spec
from ...grammar.diagnosis import diagnose_language
from ...grammar.productions import Production, Symbol, is_repetition
from ...grammar.tree import Node
from ...language.declarations import MARKED, Declarations, group_lines
from ...language.shapes import Misfit, Shapes, signature_of
from ...text.errors import LanguageError
from ...text.source import Source
from ..specimens import tree_of
from .finding import Finding
from .witnesses import Witnesses

MOST_ERRORS = 20
MOST_REPEATS = 12
FIXES = {
    "there is no rule or alias called": "rename the action, or end an alternative with `->` and its name",
    "and the action needs": "give the arguments that can be missing defaults, or keep the keywords with `!rule`",
    "that the action takes": "add arguments, or take the remaining children with `*rest`",
}


def load_errors(
    source: Source, load: Callable[[Source], Spec], witnesses: Witnesses | None
) -> tuple[list[Finding], Spec | None]:
    """Every error found, or else the language. A faulty declaration that nothing else needs is blanked out."""
    findings: list[Finding] = []
    remaining: Source | None = source
    while remaining and len(findings) < MOST_ERRORS:
        try:
            spec = load(remaining)
        except LanguageError as error:
            diagnose_language(error, source)
            fix = next((fix for symptom, fix in FIXES.items() if symptom in error.message), "")
            misfit = error.__context__
            program = (
                _misfit_program(witnesses, remaining, misfit) if witnesses and isinstance(misfit, Misfit) else None
            )
            findings.append(Finding(error.message, error.place, fix, program, "error"))
            remaining = _without_fault(remaining, error)
        else:
            return findings, None if findings else spec
    return findings, None


def _without_fault(source: Source, error: LanguageError) -> Source | None:
    lines = source.text.split("\n")
    try:
        groups = group_lines(source)
    except LanguageError:
        return None
    for group in groups:
        numbers = {line.number for line in group}
        if error.file == source.name and error.line in numbers:
            kept = ["" if number in numbers else line for number, line in enumerate(lines, 1)]
            others = "\n".join(filter(MARKED.match, kept))
            word, name, *_ = [*re.findall(r"\w+", group[0].text), "", ""]
            if word == "on":  # Its parent may need the value of this, or of the action that it was meant to be.
                is_needed = any(re.search(r"\breturn\b\s*[^\s#]", line.text) for line in group)
            else:
                is_needed = word not in ("example", "always") and bool(re.search(rf"\b{name}\b", others))
            return None if is_needed or word == "use" else Source.of("\n".join(kept), source.name)
    return None


def _misfit_program(witnesses: Witnesses, source: Source, misfit: Misfit) -> str | None:
    """A program in which the action really gets too few or too many values."""
    actions, productions = Declarations(source).actions, witnesses.grammar.productions
    signatures = {each.key: signature_of(actions[each.label]) for each in productions if each.label in actions}
    if not (signature := signatures.get(misfit.production.key)):
        return None
    shapes = Shapes(productions, signatures)

    def misfits(node: Node) -> bool:
        filled = 0
        for child in node.children:
            origins = shapes.gives(child.production) if isinstance(child, Node) else None
            filled += origins is None or signature.takes_block(filled) or any(each.has_value for each in origins)
        return filled < signature.required or (filled > signature.fixed and not signature.has_rest)

    for middle in _longer_and_longer(witnesses, misfit.production):
        program = witnesses.program(witnesses.through(misfit.production, middle))
        nodes = tree.walk() if program is not None and (tree := tree_of(witnesses.grammar, program)) else ()
        if any(
            isinstance(node, Node) and node.production.key == misfit.production.key and misfits(node)
            for _, node in nodes
        ):
            return program
    return None


def _longer_and_longer(witnesses: Witnesses, production: Production) -> Iterator[list[str]]:
    """A production's terminals, with its repetitions taken once, twice and so on."""
    derivations = witnesses.derivations

    def spell(symbol: Symbol, times: int) -> list[str]:
        return derivations.terminals((symbol,)) * (
            times if is_repetition(symbol.name) and not symbol.is_terminal else 1
        )

    for times in range(1, MOST_REPEATS if derivations.can_end(production) else 0):
        yield [name for symbol in production.symbols for name in spell(symbol, times)]
