"""Choosing what to specialise: the ways in from the general code, and the Blocks that are inlined from there."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from ..ir.builder import Builder
from ..ir.graph import cloned
from ..ir.instructions import Constant, Procedure, Register
from ..ir.module import Evaluator, Module
from ..parsergen.tree import TreeBuilder
from ..passes.pipeline import BEFORE_SPECIALISING, run_passes
from ..typed.types import block_kind, plain
from .evaluator import PartialEvaluator
from .flow import Flow
from .nodes import MOST_NODES, Nodes
from .profile import Profile, Targets
from .writer import GlueWriter

WHOLE_ACTION = "WHOLE_ACTION"  # In place of an evaluator's number. See `runtime/blocks.h`.
MOST_INLINED = 3 * MOST_NODES  # In one library, since a Block may be inlined in several places.
MOST_IN_A_PROCEDURE = 150  # The C compiler's time grows faster than a function does.
MOST_REPEATED = 40  # The nodes of a Block that is inlined although it has a procedure of its own.
LARGEST_LOOP = 80  # Beside more nodes than this, the general code of a loop costs little.
MOST_TARGETS = 8


class Specialiser:
    def __init__(self, tree: TreeBuilder, profile: Profile, sources: Mapping[Procedure, Procedure]) -> None:
        """`sources` has a copy of each procedure, callees first, from before its references were counted."""
        self._tree, self._module, self._profile, self._nodes = tree, tree.module, profile, Nodes(tree, profile)
        self._hot = {block: tree.module.evaluators[profile.blocks[block].evaluator] for block in self._nodes.hottest()}
        self._evaluator = PartialEvaluator(tree.module, sources, self, profile.switched_off)
        self._writer = GlueWriter(tree, profile, self._nodes, self._hot.keys(), self._evaluator.footprints.runs_blocks)
        self._glue = cache(self._written)
        self._entries: dict[int, Procedure] = {}
        self._unwritten: list[int] = []
        self._sizes: dict[int, int] = {}  # Of each entry, with all that it has inlined.
        self._inlined: set[int] = set()
        self._spent = self._spent_before = 0  # Nodes, and those ahead of the procedure that is being written.
        self._targets = self._targets_by_position()
        self.sites: dict[Register, Targets] = {}
        self.feeding_sites = self._writer.feeding_sites

    def entries(self) -> list[tuple[int, int | str, Procedure]]:
        """The node, the evaluator's number and the procedure of each way in from the general code."""
        # A parent has a higher number than its children. A function's body may be inlined by way of a call site.
        for block in sorted(self._hot, key=lambda each: (self._nodes.is_called_from_afar(each), -each)):
            if block not in self._inlined:
                self.entry(block, self._hot[block])
            self._write_entries()
        entries: list[tuple[int, int | str, Procedure]] = []
        for node, action in sorted(self._nodes.loops_over(self._entries.keys(), self._inlined).items()):
            if sum(self._sizes.get(each, 0) for each in action.named_blocks()) > LARGEST_LOOP:
                continue
            glue = self._prepared(self._writer.loop(node, action))
            entries.append((node, WHOLE_ACTION, self._specialised(replace(glue), glue, glue)))
            self._write_entries()
        return entries + [(block, self._hot[block].number, each) for block, each in self._entries.items()]

    def _targets_by_position(self) -> dict[int | None, Targets]:
        """Call sites that have several callees, and any of them in common, pool them and so share a variant."""
        seen: dict[int | None, Targets] = defaultdict(Targets)
        for call in self._nodes.calls_from_afar:
            seen[call.position] = Targets({*seen[call.position], (call.block, self._module.lines.unpacked(call.lines))})
        pools: list[set[int | None]] = []
        for position, targets in seen.items():
            if len(self._parents(targets)) > 2:
                joined = [pool for pool in pools if any(seen[each] & targets for each in pool)]
                pools = [*(pool for pool in pools if pool not in joined), {position}.union(*joined)]
        for pool in pools:
            pooled = Targets(target for each in pool for target in seen[each])
            if len(self._parents(pooled)) <= MOST_TARGETS:
                seen |= dict.fromkeys(pool, pooled)
        return seen

    def _parents(self, targets: Targets) -> set[int]:
        return {self._nodes.ancestors(block)[-1] for block, _ in targets}

    def _write_entries(self) -> None:
        while self._unwritten:
            block, before = self._unwritten.pop(), self._spent
            evaluator = self._hot[block]
            self._spent += self._nodes.size(block)
            general = self._prepared(self._writer.general_block(evaluator))
            self._specialised(self._entries[block], self._glue(block, evaluator), general)
            self._sizes[block] = self._spent - before

    def _specialised(self, procedure: Procedure, glue: Procedure, fallback: Procedure) -> Procedure:
        self._spent_before, procedure.lends = self._spent, False
        self._evaluator.specialise(procedure, glue, fallback)
        return procedure

    def _written(self, block: int, evaluator: Evaluator) -> Procedure:
        return self._prepared(self._writer.block(block, evaluator))

    def _prepared(self, glue: Procedure) -> Procedure:
        run_passes([glue], until=BEFORE_SPECIALISING)
        while self._writer.sites:
            result, position = self._writer.sites.popitem()
            self.sites[result] = self._targets.get(position, Targets())
        return glue

    # What the partial evaluator asks.

    def inlined(self, block: int, evaluator: Evaluator, is_needed: bool) -> Procedure | None:
        """The glue of a Block that is to be inlined. It `is_needed` if a call would cost objects that are virtual."""
        size = self._nodes.size(block)
        has_room = self._spent - self._spent_before + size <= MOST_IN_A_PROCEDURE
        is_wanted = block in self._hot and has_room and self._sizes.get(block, 0) <= MOST_REPEATED
        if not (is_needed or is_wanted) or size > MOST_NODES or self._spent + size > MOST_INLINED:
            return None
        self._spent += size
        self._inlined.add(block)
        return self._glue(block, evaluator)

    def entry(self, block: int, evaluator: Evaluator) -> Procedure | None:
        if self._hot.get(block) is not evaluator:
            return None
        if block not in self._entries:
            self._entries[block] = replace(self._glue(block, evaluator))
            self._unwritten.append(block)
        return self._entries[block]

    def attributes(self, node: int) -> dict[str, Constant]:
        return self._tree.attributes.of(node, self._profile.attributes)

    def lists_of(self, blocks: Sequence[int]) -> list[list[Constant]]:
        """The lists of Blocks that some are in, the busiest first. With none it is an empty one, which runs nothing."""
        calls, lists = self._profile.blocks, {}
        for block in sorted(blocks, key=lambda each: -calls[each].number if each in calls else 0):
            if (parent := self._nodes.action(self._nodes.ancestors(block)[-1])) and block in parent.listed_blocks():
                kind = block_kind(parent.bound.action.intakes[parent.bound.signature.fixed].conversion)
                lists[*parent.listed_blocks()] = [Constant(plain(kind), each) for each in parent.listed_blocks()]
        return list(lists.values())[:MOST_TARGETS] or [[]]


class _NoProgram:
    """Of which nothing is known."""

    def __init__(self) -> None:
        self.sites: dict[Register, Targets] = {}
        self.feeding_sites: set[Register] = set()

    def inlined(self, *_: object) -> None:
        return None

    entry = inlined

    def attributes(self, _: int) -> dict[str, Constant]:
        return {}

    def lists_of(self, _: Sequence[int]) -> list[list[Constant]]:
        return []


def for_any_node(module: Module, sources: Mapping[Procedure, Procedure]) -> list[Procedure]:
    """Each action as the partial evaluator leaves it when it knows nothing of the node, for `--emit ir` to show."""
    evaluator, found = PartialEvaluator(module, sources, _NoProgram(), frozenset()), []
    for action, source in sources.items():
        if action.is_action and not action.generator and Flow(source).is_reducible:
            general = Builder(replace(cloned(source), blocks=[], stage=0))
            effects = module.effects.of_actions
            general.return_(general.call(action, general.procedure.params, effects))
            run_passes([general.procedure], until=BEFORE_SPECIALISING)
            found.append(replace(cloned(source), name=f"specialised_{action.name}", linkage=None))
            evaluator.specialise(found[-1], source, general.procedure)
    return found
