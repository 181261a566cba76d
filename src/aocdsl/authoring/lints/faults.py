"""What loading found, with a fix and a program that shows it where there is one."""

from __future__ import annotations

from collections.abc import Iterator

from ...grammar.productions import Production, Symbol, is_repetition
from ...grammar.tree import Node, Token
from ...language.binding import Pass
from ...language.shapes import Misfit
from ...language.signature import WITH_VALUE, ChildKind
from ...language.spec import Spec
from ...loader.loading import Loading
from ..specimens import tree_of
from .finding import Finding
from .witnesses import Witnesses

MOST_REPEATS = 12
FIXES = {
    "there is no rule or alias called": "rename the action, or end an alternative with `->` and its name",
    "and the action needs": "give the arguments that can be missing defaults, or keep the keywords with `!rule`",
    "that the action takes": "add arguments, or take the remaining children with `*rest`",
}


def explain_faults(loading: Loading, witnesses: Witnesses | None) -> Iterator[Finding]:
    passes = (loading.spec.on, loading.spec.before) if loading.spec else ()
    misfits = {fault.place: (each, misfit) for each in passes for fault, misfit in each.misfits.items()}
    for fault in loading.faults:
        fix = next((fix for symptom, fix in FIXES.items() if symptom in fault.message), "")
        program = _misfit_program(witnesses, *misfits[fault.place]) if witnesses and fault.place in misfits else None
        yield Finding(fault.message, fault.place, fix, program, "error")


def find_unfinished_actions(spec: Spec) -> Iterator[Finding]:
    for each in (*spec.on.unfinished, *spec.before.unfinished):
        yield Finding(
            each.message, each.place, "write an action that returns it; until then, a run that needs it fails"
        )


def _misfit_program(witnesses: Witnesses, actions: Pass, misfit: Misfit) -> str | None:
    """A program in which the action really gets too few or too many values."""
    shapes, signature = actions.shapes, actions.actions[misfit.production.key].signature

    def kind_of(child: Node | Token) -> ChildKind:
        return ChildKind(isinstance(child, Token) or any(each.has_value for each in shapes.gives(child.production)))

    def misfits(node: Node) -> bool:
        children = list(map(kind_of, node.children))
        missing = [(each.before, shapes.kind_of(each)) for each in node.production.missing]
        positions = signature.assign_present(children, missing)
        has_surplus = (WITH_VALUE, None) in zip(children, positions, strict=True)
        return has_surplus or not set(signature.required) <= set(positions)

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
