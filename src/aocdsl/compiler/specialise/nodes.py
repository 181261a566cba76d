"""A program's tree as `runtime/tree.h` lays it out, and the choice of the Blocks that are worth specialising."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Set
from functools import cache, cached_property
from typing import NamedTuple

from ...language.signature import ChildKind
from ..parsergen.attributes import START, as_float
from ..parsergen.glue import Bound
from ..parsergen.tree import TreeBuilder
from .profile import Profile, Sample

ABSENT, SET_PC, SEQUENCE, PASS, INT, FLOAT, STR, UNREAD, FIRST_ACTION = range(9)
TOKENS = {INT: "int", FLOAT: "float", STR: "str"}
MISSING = {1: ChildKind(False, True), 2: ChildKind(True, True)}  # The nodes that stand for missing children.
LARGEST_IN_A_CELL = 2**31 - 1
MOST_NODES = 500  # In one library: the compiler takes some milliseconds for each.
LARGEST_LOOP_HEAD, MOST_ROUNDS_JOINED = 20, 64
SHARE_OF_WORK = 0.99  # What lies beyond it is left to a later round.


class Argument(NamedTuple):
    position: int | None  # What it fills or joins, or None if it is passed over.
    cell: int
    token: str = ""  # The type of the token in its cell, if that holds no node.


class ActionNode(NamedTuple):
    bound: Bound
    start: int
    arguments: list[Argument]

    def is_block(self, argument: Argument) -> bool:
        return argument.position is not None and self.bound.signature.blocks[argument.position]

    def named_blocks(self) -> list[int]:
        """Those that fill an argument each, and do not join `*rest`."""
        rest = self.bound.signature.fixed
        return [each.cell for each in self.arguments if self.is_block(each) and each.position != rest]

    def listed_blocks(self) -> list[int]:
        """Those that make up `*rest`."""
        return [x.cell for x in self.arguments if self.is_block(x) and x.position == self.bound.signature.fixed]


class Nodes:
    def __init__(self, tree: TreeBuilder, profile: Profile) -> None:
        self.cells, self._spilled = memoryview(profile.cells).cast("I"), memoryview(profile.spilled).cast("q")
        self._operations = dict(enumerate(tree.operations.values(), FIRST_ACTION))
        self._tree, self._profile, self._blocks = tree, profile, profile.blocks
        self.action, self.size, self._below = cache(self._action_of), cache(self._size_of), cache(self._children_of)

    def token(self, type_: str, cell: int) -> int | float | str:
        """The value that a cell stands for. See `pack_str` for a long string's, and `Str` for a short one's."""
        word = self._word(cell)
        if type_ != "str":
            return as_float(word) if type_ == "float" else word
        if word & 1:
            return (word >> 8).to_bytes(7, "little")[: (word & 0xFF) >> 1].decode()
        start, end = divmod(self._word(cell - 1) % 2**64, 2**32)
        return self._profile.text[start:end].decode("utf-8", "surrogatepass")

    def children(self, node: int) -> list[int]:
        """Of a node that calls no action."""
        count = self.cells[node + 1] if self.cells[node] in (SEQUENCE, PASS) else 0
        return self.cells[node + 3 : node + 3 + count].tolist()

    def _action_of(self, node: int) -> ActionNode | None:
        """What a node calls, unless it calls nothing or it has too few children."""
        cells, operation = self.cells, self._operations.get(self.cells[node])
        if operation is None:
            return None
        bound, start = operation.bound, cells[node + 1]
        if operation.shape is not None:
            placed = enumerate(operation.shape, node + 2)
            return ActionNode(bound, start, [Argument(position, cells[at], token) for at, (position, token) in placed])
        children = cells[node + 3 : node + 3 + cells[node + 2]]
        positions = bound.signature.assign([MISSING.get(each) or ChildKind(self._has_value(each)) for each in children])
        arguments = [Argument(at, each) for at, each in zip(positions, children, strict=True) if each not in MISSING]
        is_complete = {each.position for each in arguments}.issuperset(bound.signature.required)
        return ActionNode(bound, start, arguments) if is_complete else None

    def hottest(self) -> list[int]:
        """The Blocks that do nearly all the work, or as many of them as can be compiled soon."""
        sizes = {block: size for block in self._blocks if (size := self.size(block)) <= MOST_NODES}
        work = {block: size * self._blocks[block].number for block, size in sizes.items()}
        chosen, room, work_left = [], MOST_NODES, SHARE_OF_WORK * sum(work.values())
        for block in sorted(sizes, key=lambda each: -self._blocks[each].number):
            if work_left > 0 and sizes[block] <= room:
                chosen.append(block)
                room, work_left = room - sizes[block], work_left - work[block]
        for block in chosen:  # A small Block that does little but run those is needed to join them up.
            outer = self._outer(block)
            if outer is None or outer in chosen or self.size(outer) > LARGEST_LOOP_HEAD:
                continue
            if self._blocks[outer].number * MOST_ROUNDS_JOINED >= self._blocks[block].number:
                chosen.append(outer)
        return sorted(chosen)

    def loops_over(self, entered: Set[int], inlined: Set[int]) -> dict[int, ActionNode]:
        """The nodes that general code runs, and that call a specialised Block over and over."""
        found, calls = {}, self._blocks
        for block in entered:
            outer, parent = self._outer(block), self.ancestors(block)[-1]
            if outer and (outer in entered or outer in inlined or calls[outer].number >= calls[block].number):
                continue
            action = self.action(parent)
            if action and block in action.named_blocks() and self.size(parent) <= LARGEST_LOOP_HEAD:
                found[parent] = action
        return found

    @cached_property
    def calls_from_afar(self) -> list[Sample]:
        """Those that an action makes which was not given the Block."""
        parents = ((each, self.action(self.ancestors(each.block)[-1])) for each in sorted(self._profile.samples))
        return [each for each, parent in parents if parent and each.position != self.position_of(parent)]

    def is_called_from_afar(self, block: int) -> bool:
        """Whether it lies outside a node that has run it, as the body of a function does."""
        return any(each in self._afar for each in (*self.ancestors(block), block))

    def ancestors(self, node: int) -> list[int]:
        """From the root to its parent. Nodes are numbered in postorder, so each is under the next child above it."""
        found = [self._profile.root]
        while (index := bisect_left(below := self._below(found[-1]), node)) < len(below) and below[index] != node:
            found.append(below[index])
        return found

    def _size_of(self, block: int) -> int:
        return len(self._reached(block))

    def position_of(self, action: ActionNode) -> int | None:
        """Where it starts in the text. A node that has a number in place of that may not tell."""
        if not self._tree.is_numbered(action.bound):
            return action.start
        start = self._tree.attributes.of(action.start, self._profile.attributes).get(START)
        return int(start.value or 0) if start else None

    def _outer(self, block: int) -> int | None:
        """The nearest Block around one that the profile has seen called."""
        return next((each for each in reversed(self.ancestors(block)) if each in self._blocks), None)

    def _children_of(self, node: int) -> list[int]:
        action = self.action(node)
        return sorted([each.cell for each in action.arguments if not each.token] if action else self.children(node))

    @cached_property
    def _afar(self) -> set[int]:
        return {each.block for each in self.calls_from_afar}

    def _word(self, cell: int) -> int:
        return cell if cell <= LARGEST_IN_A_CELL else self._spilled[2**32 - 1 - cell]

    def _has_value(self, node: int) -> bool:
        operation = self._operations.get(self.cells[node])
        return operation.bound.signature.gives_value if operation else self.cells[node] >= PASS

    def _reached(self, top: int) -> list[int]:
        """The nodes that run whenever this one does, found only as far as there is room for."""
        reached = [top]
        for node in reached:
            if len(reached) > MOST_NODES:
                break
            if action := self.action(node):
                reached += (each.cell for each in action.arguments if not each.token and not action.is_block(each))
            else:
                reached += self.children(node)
        return reached
