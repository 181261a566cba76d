"""An action's arguments, and which of a node's children goes to which.

`Signature.fits` and `Signature.assign` are the one statement of that rule. The check at load, the VM, the language
server and the generated parser all ask them.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from typing import NamedTuple

from .syntax_trees import own_nodes


class ChildKind(NamedTuple):
    """All that binding knows of a child. An optional one that is missing has a value if it could have had one."""

    has_value: bool
    is_missing: bool = False


WITH_VALUE, WITHOUT_VALUE = ChildKind(True), ChildKind(False)
CHILD_KINDS = (WITH_VALUE, WITHOUT_VALUE, ChildKind(True, True), ChildKind(False, True))


class Signature(NamedTuple):
    """What binding needs to know of an action. Its arguments come as the `fixed` ones, `*rest`, then those `after`."""

    blocks: tuple[bool, ...]  # Whether each argument is a Block.
    defaults: tuple[bool, ...]  # Whether each has a default.
    conversions: tuple[str | None, ...]  # For each: "int", "float" or "str" if it is annotated so.
    has_rest: bool
    after: tuple[str, ...]  # The names of the arguments after `*rest`, which take the last children.
    gives_value: bool

    @property
    def fixed(self) -> int:
        """How many arguments come before `*rest`, which is also the position of that."""
        return len(self.blocks) - len(self.after) - self.has_rest

    @property
    def last(self) -> range:
        """The positions of the arguments after `*rest`."""
        return range(self.fixed + 1, len(self.blocks))

    @property
    def required(self) -> list[int]:
        """The positions that a child must fill."""
        return [position for position in (*range(self.fixed), *self.last) if not self.defaults[position]]

    @property
    def heeds_missing(self) -> bool:
        """Whether a missing child can make any difference."""
        return any(self.defaults[: self.fixed])

    def fits(self, position: int, child: ChildKind) -> bool:
        """Whether an argument takes a child. One that takes a missing child has its default."""
        if position >= len(self.blocks) or not (child.has_value or self.blocks[position]):
            return False
        return not child.is_missing or (position < self.fixed and self.defaults[position])

    def is_spare(self, child: ChildKind) -> bool:
        """Whether a child that the fixed arguments leave over could fit some later one."""
        return any(self.fits(position, child) for position in range(self.fixed, len(self.blocks)))

    def spare_needed(self, position: int) -> int:
        """How many spare children it takes to fill an argument after `*rest`. Those with defaults are served last."""
        return sum(not self.defaults[each] or each <= position for each in self.last) if self.defaults[position] else 0

    def assign(self, children: Sequence[ChildKind]) -> list[int | None]:
        """For each child, the position of the argument that it fills or joins, or None if it is only run."""
        positions: list[int | None] = [None] * len(children)
        fixed, filled, start, end = self.fixed, 0, 0, len(children)
        while filled < fixed and start < end:
            if self.fits(filled, children[start]):
                positions[start] = filled
                filled += 1
            start += 1
        spare = sum(map(self.is_spare, children[start:])) if self.after else 0
        for position in reversed(self.last):
            if spare >= self.spare_needed(position):
                while end > start and not self.fits(position, children[end - 1]):
                    end -= 1
                if end > start:
                    end -= 1
                    positions[end] = position
        if self.has_rest:
            joining = {kind: fixed for kind in CHILD_KINDS if self.fits(fixed, kind)}
            positions[start:end] = map(joining.get, children[start:end])
        return positions

    def assign_present(
        self, present: Sequence[ChildKind], missing: Sequence[tuple[int, ChildKind]]
    ) -> list[int | None]:
        """The same for the children that are there. Each missing one comes with the index of the child after it."""
        children = list(present)
        for before, kind in reversed(missing):
            children.insert(before, kind)
        return [at for at, child in zip(self.assign(children), children, strict=True) if not child.is_missing]


def signature_of(action: ast.FunctionDef) -> Signature:
    args = action.args
    fixed = [*args.posonlyargs, *args.args]
    written = [_annotation(each) for each in fixed]
    defaults = [index >= len(fixed) - len(args.defaults) for index in range(len(fixed))]
    if args.vararg:
        written += [_item_annotation(args.vararg), *map(_annotation, args.kwonlyargs)]
        defaults += [False, *(default is not None for default in args.kw_defaults)]
    conversions = (re.fullmatch(r"(?:Block\[)?(int|float|str)\]?", text) for text in written)
    return Signature(
        tuple(map(_names_block, written)),
        tuple(defaults),
        tuple(found[1] if found else None for found in conversions),
        bool(args.vararg),
        tuple(each.arg for each in args.kwonlyargs) if args.vararg else (),
        any(isinstance(node, ast.Return) and node.value for node in own_nodes(action.body)),
    )


def is_block(argument: ast.arg) -> bool:
    return _names_block(_annotation(argument))


def _annotation(argument: ast.arg) -> str:
    """An argument's annotation as text, without `Optional[...]` or `| None`."""
    text = ast.unparse(argument.annotation).strip("'") if argument.annotation else ""
    return re.sub(r"^(?:typing\.)?Optional\[(.*)\]$", r"\1", text).removesuffix(" | None")


def _item_annotation(rest: ast.arg) -> str:
    """`*rest: list[int]` is taken to mean what Python writes as `*rest: int`."""
    return re.sub(r"^[lL]ist\[(.*)\]$", r"\1", _annotation(rest))


def _names_block(annotation: str) -> bool:
    return re.match(r"Block\b", annotation) is not None
