"""Glue for a program's Blocks. It calls the same actions as the general code, but knows each node beforehand.

A Block becomes one procedure, in which its literals and children are constants. What is not worth knowing beforehand
is left to the general library's evaluators.
"""

from __future__ import annotations

from collections.abc import Callable, Set

from ..ir.builder import INTEGER
from ..ir.instructions import Constant, Operand, Procedure, Register
from ..ir.module import Evaluator
from ..parsergen.glue import MOVE_TO_NODE, MOVE_UNLESS_EMPTY, TOKEN_TYPES, UINT32, Glue
from ..parsergen.tree import CALL_SPECIALISED, TreeBuilder
from ..typed.types import is_big
from .nodes import FIRST_ACTION, PASS, TOKENS, ActionNode, Argument, Nodes
from .path import SET_NODE
from .profile import Profile


class GlueWriter:
    def __init__(
        self, tree: TreeBuilder, profile: Profile, nodes: Nodes, hot: Set[int], runs_blocks: Callable[[Procedure], bool]
    ) -> None:
        self._tree, self._module, self._profile, self._nodes = tree, tree.module, profile, nodes
        self._hot, self._runs_blocks = hot, runs_blocks
        self.sites: dict[Register, int | None] = {}  # The position of each call site, by the register of its result.
        self.feeding_sites: set[Register] = set()

    def block(self, block: int, evaluator: Evaluator) -> Procedure:
        glue = Glue(self._module, f"block{block}", evaluator.wanted, "OUTLINE", node=UINT32)
        if evaluator is self._module.discarding:
            self._run(glue, block)
            glue.return_()
        else:
            glue.return_(self._value(glue, block, evaluator))
        return glue.procedure

    def general_block(self, evaluator: Evaluator) -> Procedure:
        glue = Glue(self._module, "block", evaluator.wanted, "OUTLINE", node=UINT32)
        glue.return_(glue.evaluated(evaluator, glue.params[0]))
        return glue.procedure

    def loop(self, node: int, action: ActionNode) -> Procedure:
        glue = Glue(self._module, f"loop{node}", action.bound.result, "OUTLINE")
        glue.return_(self._call(glue, node, action))
        return glue.procedure

    def _run(self, glue: Glue, node: int) -> None:
        """Do what `run_node` would."""
        if action := self._nodes.action(node):
            self._call(glue, node, action)
        elif self._nodes.cells[node] >= FIRST_ACTION:
            glue.evaluated(self._module.discarding, Constant(INTEGER, node))
        for child in self._nodes.children(node):
            self._run(glue, child)

    def _value(self, glue: Glue, node: int, evaluator: Evaluator, feeds_site: bool = False) -> Operand:
        """Do what an evaluator would."""
        cells, sources, conversion = self._nodes.cells, evaluator.sources, evaluator.conversion
        token, action = TOKENS.get(cells[node]), self._nodes.action(node)
        value: Operand
        if cells[node] == PASS:
            return self._passed_on(glue, node, evaluator, feeds_site)
        if action and any(each.action is action.bound.action for each in sources):
            value = result = self._call(glue, node, action)
            if feeds_site:
                self.feeding_sites.add(result)
        elif token and conversion in (None, token) and any(each.token == token for each in sources):
            value = self._literal(glue, token, cells[node + 3])
        else:
            value = glue.evaluated(evaluator, Constant(INTEGER, node))
        return glue.annotated(value, conversion, evaluator.wanted)

    def _passed_on(self, glue: Glue, node: int, evaluator: Evaluator, feeds_site: bool) -> Operand:
        children, valued = self._nodes.children(node), self._nodes.cells[node + 2]
        for child in children[:valued]:
            self._run(glue, child)
        value = self._value(glue, children[valued], evaluator, feeds_site)
        for child in children[valued + 1 :]:
            self._run(glue, child)
        return value

    def _literal(self, glue: Glue, token: str, cell: int) -> Operand:
        value = self._nodes.token(token, cell)
        if is_big(value):  # This is only its handle, which means nothing to another run.
            return glue.unpacked(Constant(INTEGER, cell), token)
        return Constant(TOKEN_TYPES[token], value)

    def _call(self, glue: Glue, node: int, action: ActionNode) -> Register:
        bound = action.bound
        if node in self._profile.loops and self._hot.isdisjoint(action.named_blocks()):
            return glue.apply(CALL_SPECIALISED, node, gives=bound.result, effects=self._module.effects.of_actions)
        is_site = not any(bound.signature.blocks) and self._runs_blocks(self._module.procedures[bound.action.function])
        children = []
        for argument in action.arguments:
            if argument.position is None:
                self._run(glue, argument.cell)
            else:
                children.append((argument.position, self._argument(glue, action, argument, is_site)))
        args, position = glue.arguments(bound, children), self._nodes.position_of(action)
        if position is None:
            glue.apply(MOVE_TO_NODE, action.start)
        else:
            if self._tree.is_numbered(bound):
                glue.apply(SET_NODE, action.start)
            glue.apply(MOVE_UNLESS_EMPTY, position)
        result = glue.call_action(bound, args)
        if is_site:
            self.sites[result] = position
        return result

    def _argument(self, glue: Glue, action: ActionNode, argument: Argument, feeds_site: bool) -> Operand:
        assert argument.position is not None
        intake = action.bound.action.intakes[argument.position]
        if argument.token:
            return self._literal(glue, argument.token, argument.cell)
        if intake.is_block:
            return glue.as_block(Constant(INTEGER, argument.cell), intake.conversion)
        evaluator = self._module.evaluator(intake.sources, intake.conversion, intake.slot.type)
        return self._value(glue, argument.cell, evaluator, feeds_site)
