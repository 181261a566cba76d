"""What an entry adds to a run, and whether carrying the run on with it means the same as running the whole program."""

from __future__ import annotations

from typing import Any, NamedTuple

from ..grammar import syntax_errors
from ..grammar.tree import Node, outermost, walk
from ..language.spec import Spec
from ..support.errors import ParseError, UsageError
from ..support.source import Source

IN_ORDER = {"@pc", "@output", "emit", "print", "input", "halt", "jump", "exit", "quit"}


class Entry(NamedTuple):
    checked: list[Any]  # What the first pass visits.
    statements: list[Any]

    @classmethod
    def of(cls, spec: Spec, root: Node) -> Entry:
        statements = spec.statements(root)
        if not spec.uses_pc:  # A separator would pass for the value of an entry.
            statements = [each for each in statements if isinstance(each, Node) or any(map(str.isalnum, each.value))]
        checked = outermost(root, spec.before.actions)
        return cls([each for each in checked if isinstance(each, Node)], statements)

    def shifted(self, offset: int) -> Entry:
        nodes = {node for part in (*self.checked, *self.statements) for _, node in walk(part) if isinstance(node, Node)}
        for node in nodes:
            if node.start >= 0:
                node.start += offset
        return self


def added(spec: Spec, earlier: str, addition: str, context: int) -> Entry | None:
    """The parts that an addition gives a program, unless it changes those that were there.

    Only the text from `context` on is parsed, so that a long session stays quick.
    """
    text = earlier[context:] + addition
    try:
        old, new = _parsed(spec, earlier[context:]), _parsed(spec, text)
    except ParseError:
        return added(spec, earlier, addition, 0) if context else None
    for before, after in zip(old, new, strict=True):
        if [_extent(each, text) for each in before] != [_extent(each, text) for each in after[: len(before)]]:
            return None
    return Entry(new.checked[len(old.checked) :], new.statements[len(old.statements) :]).shifted(context)


def apart(spec: Spec, text: str, boundary: int) -> Entry:
    """The end of a program as a program in itself, for when what came before it cannot run again."""
    try:
        return _parsed(spec, text[boundary:]).shifted(boundary)
    except ParseError:
        whole = _parsed(spec, text)
    for node in whole.statements:
        if isinstance(node, Node) and node.start < boundary < node.start + len(text[node.start : node.end].rstrip()):
            raise UsageError(f"this entry would be part of a {node.data} that has run already, and cannot run again")
    return Entry(*([each for each in parts if _extent(each, text)[1] >= boundary] for parts in whole))


def passes_meet(spec: Spec) -> bool:
    """Whether the first pass shares state or output with the run, so that running entry by entry changes results."""
    module = spec.module
    first = module.reach(module.befores.values())
    shared = first & module.reach(module.actions.values()) & {*module.states, *spec.mutability.changeable}
    return bool(shared or first & IN_ORDER or (first and "@parse" in spec.mentions))


def echoes(spec: Spec) -> bool:
    """Whether a top-level statement can have a value to show."""
    rules, seen = {spec.grammar.start}, set[str]()
    while rules:
        seen |= rules
        found = [(each, spec.on.actions.get(each.key)) for each in spec.grammar.productions if each.rule in rules]
        if any(action and action.signature.gives_value for _, action in found):
            return True
        rules = {symbol.name for each, action in found if not action for symbol in each.symbols} - seen
    return False


def end_of(part: Any) -> int:
    return part.end if isinstance(part, Node) else int(part.end_pos)


def _parsed(spec: Spec, text: str) -> Entry:
    source = Source.of(text, "").verbatim_if(spec.grammar.options.verbatim)
    return Entry.of(spec, syntax_errors.parse(spec.grammar, source))


def _extent(part: Any, text: str) -> tuple[object, int, int]:
    """What identifies a statement. Trailing whitespace is left out, since the next entry may add to it."""
    kind, start = (part.production, part.start) if isinstance(part, Node) else (part.type, part.start_pos)
    return kind, start, len(text[start : end_of(part)].rstrip())
