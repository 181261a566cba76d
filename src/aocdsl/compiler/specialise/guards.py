"""Guards: tests that the Blocks which a call site is about to run are those that the profile has seen there.

Where one fails, the path is left to general code. If it has done nothing that cannot be taken back, that starts the
whole call again, which needs the least code.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..ir.builder import TRUTH
from ..ir.instructions import BasicBlock, Constant, Instruction, Operand, Register
from ..typed.primitives import Primitive
from ..typed.types import ITEM
from .footprints import Footprints
from .path import Path

IS_BLOCK = Primitive("_is_block(block: Block, node: int) -> bool", "{0} == {1}")
HAS_LENGTH = Primitive("_has_length(items: seq, length: int) -> bool", "{0}->length == {1}")
HOLDS = Primitive("_holds(items: seq, index: int, item: T) -> bool", "list_holds")


class Guards:
    def __init__(self, footprints: Footprints, lists_of: Callable[[Sequence[int]], list[list[Constant]]]) -> None:
        self._footprints, self._lists_of = footprints, lists_of
        self.general = BasicBlock()  # Where the variant that is being written calls the general action.

    def starts_again(self, path: Path) -> bool:
        """End a path by starting its call again, if that can be done."""
        if path.undoing is None:
            return False
        for primitive in path.undoing:
            path.apply(primitive)
        path.add(Instruction("jump", successors=[self.general]))
        return True

    def failed(self, path: Path) -> list[Path]:
        """Gives the path if it has to go on."""
        path.is_fallback = True
        return [] if self.starts_again(path) else [path]

    def of_block(self, path: Path, block: Operand, seen: Sequence[int]) -> tuple[dict[int, Path], list[Path]]:
        """A path for each Block that has been seen, and any for the others."""
        known = {}
        for node in seen:
            known[node], path = path.branch(path.apply(IS_BLOCK, block, node, gives=TRUTH))
        return known, self.failed(path)

    def of_list(self, path: Path, first: Instruction, seen: Sequence[int]) -> list[Path]:
        """If a loop that begins so is over some Blocks, a path for each list of them, which then knows its items."""
        if (
            first.op != "primitive"
            or first.detail.spelling != "len"
            or not self._footprints.never_changes(first.args[0])
        ):
            return [path]
        items, (abstract,) = path.value_of(first.args[0]), first.args[0].type.values()
        item_type = abstract.slots[ITEM].type if ITEM in abstract.slots else {}
        if not isinstance(items, Register) or items in path.items or all(kind.name != "Block" for kind in item_type):
            return [path]
        paths, bare = [], path.converted(items, first.args[0].type)
        for blocks in self._lists_of(seen):
            if all(each.type.keys() <= item_type.keys() for each in blocks):
                tests = [(HOLDS, (index, path.converted(each, item_type))) for index, each in enumerate(blocks)]
                otherwise = path.fork()
                for test, operands in (HAS_LENGTH, (len(blocks),)), *tests:
                    verdict, then = path.apply(test, bare, *operands, gives=TRUTH), path.fork()
                    path.end("branch", [verdict], [then, otherwise])
                    path = then
                path.items[items] = dict(enumerate(blocks))
                paths.append(path)
                path = otherwise
        return paths + self.failed(path)
