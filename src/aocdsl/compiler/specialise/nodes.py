"""A program's tree as `runtime/tree.h` lays it out, and the choice of the Blocks that are worth specialising."""

from __future__ import annotations

from collections.abc import Set
from typing import NamedTuple

from ..parsergen.builder import Bound
from ..parsergen.tree import Tree
from .profile import Profile

ABSENT, SET_PC, SEQUENCE, PASS, INT, FLOAT, STR, UNREAD, FIRST_ACTION = range(9)
TOKENS = {INT: "int", FLOAT: "float", STR: "str"}
LARGEST_IN_A_CELL = 2**31 - 1
MOST_NODES = 500  # In one library: the compiler takes some milliseconds for each.
LARGEST_LOOP_HEAD = 20
SHARE_OF_WORK = 0.99  # What lies beyond it is left to a later round.


class Argument(NamedTuple):
    position: int | None  # What it fills or joins, or None if it is passed over.
    cell: int
    token: str = ""  # The type of the token in its cell, if that holds no node.


class Action(NamedTuple):
    bound: Bound
    start: int
    arguments: list[Argument]

    def is_block(self, argument: Argument) -> bool:
        return argument.position is not None and self.bound.signature.blocks[argument.position]

    def named_blocks(self) -> list[int]:
        """Those that fill an argument each, and do not join `*rest`."""
        rest = self.bound.signature.fixed
        return [each.cell for each in self.arguments if self.is_block(each) and each.position != rest]


class Nodes:
    def __init__(self, tree: Tree, profile: Profile) -> None:
        self.cells, self._spilled = memoryview(profile.cells).cast("I"), memoryview(profile.spilled).cast("Q")
        self._operations = dict(enumerate(tree.operations.values(), FIRST_ACTION))
        self._blocks, self._text = profile.blocks, profile.text

    def word(self, cell: int) -> int:
        return cell if cell <= LARGEST_IN_A_CELL else self._spilled[2**32 - 1 - cell]

    def long_string(self, cell: int) -> str:
        start, end = divmod(self.word(cell - 1), 2**32)
        return self._text[start:end].decode("utf-8", "surrogatepass")

    def children(self, node: int) -> list[int]:
        """Of a node that calls no action."""
        count = self.cells[node + 1] if self.cells[node] in (SEQUENCE, PASS) else 0
        return self.cells[node + 3 : node + 3 + count].tolist()

    def action(self, node: int) -> Action | None:
        """What a node calls, unless it calls nothing or only the general code can sort its children out."""
        cells, operation = self.cells, self._operations.get(self.cells[node])
        if operation is None:
            return None
        bound, start = operation.bound, cells[node + 1]
        if operation.shape is not None:
            placed = enumerate(operation.shape, node + 2)
            return Action(bound, start, [Argument(position, cells[at], token) for at, (position, token) in placed])
        signature, arguments, filled = bound.signature, [], 0
        for child in cells[node + 3 : node + 3 + cells[node + 2]]:
            is_argument = filled < len(signature.blocks) and (signature.blocks[filled] or self._has_value(child))
            arguments.append(Argument(filled if is_argument else None, child))
            filled += is_argument and filled < signature.fixed
        return None if signature.after else Action(bound, start, arguments)

    def hottest(self) -> list[int]:
        """The Blocks that do nearly all the work, or as many of them as can be compiled soon."""
        sizes = {block: size for block in self._blocks if (size := len(self._reached(block))) <= MOST_NODES}
        work = {block: size * self._blocks[block].number for block, size in sizes.items()}
        chosen, room, work_left = [], MOST_NODES, SHARE_OF_WORK * sum(work.values())
        for block in sorted(sizes, key=lambda each: -self._blocks[each].number):
            if work_left > 0 and sizes[block] <= room:
                chosen.append(block)
                room, work_left = room - sizes[block], work_left - work[block]
        return sorted(chosen)

    def loops_over(self, hot: Set[int]) -> dict[int, Action]:
        """The nodes in the other Blocks that call a hot one over and over, and are worth specialising with it."""
        blocks = self._blocks
        return {
            node: action
            for outer in blocks.keys() - hot
            for node in self._reached(outer)
            if (action := self.action(node))
            and any(each in hot and blocks[each].number > blocks[outer].number for each in action.named_blocks())
            and len(self._reached(node)) <= LARGEST_LOOP_HEAD
        }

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
