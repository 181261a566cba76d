"""Procedures for a program's hot Blocks. They call the same actions as the general code, but know each node beforehand.

A Block becomes one procedure, in which its literals and children are constants, and the C compiler does the rest. What
is not worth knowing beforehand is left to the general library's evaluators.
"""

from __future__ import annotations

from ..ir.builder import INTEGER
from ..ir.from_tree import CHECK_STACK
from ..ir.instructions import Constant, Instruction, Operand, Procedure
from ..ir.module import Evaluator
from ..parsergen.attributes import START
from ..parsergen.glue import MOVE_UNLESS_EMPTY, TOKEN_TYPES, UINT32, Glue
from ..parsergen.tree import CALL_SPECIALISED, TreeBuilder
from ..passes.specialise import specialised
from ..typed.primitives import STEP, Primitive
from ..typed.types import is_big
from .nodes import FIRST_ACTION, PASS, TOKENS, ActionNode, Argument, Nodes
from .profile import Profile

SET_NODE = Primitive("_set_node(number: int) -> None", "m->node = {0}")
WHOLE_ACTION = "WHOLE_ACTION"  # In place of an evaluator's number. See `runtime/blocks.h`.


class Specialiser:
    def __init__(self, tree: TreeBuilder, profile: Profile, actions: dict[Procedure, Procedure]) -> None:
        """`actions` has a copy of each as it was before its references were counted."""
        self._tree, self._module, self._profile = tree, tree.module, profile
        self._nodes, evaluators = Nodes(tree, profile), tree.module.evaluators
        self._hot = {block: evaluators[profile.blocks[block].evaluator] for block in self._nodes.hottest()}
        self._glue = {
            block: Glue(self._module, f"block{block}", evaluator.wanted, "INLINE", node=UINT32)
            for block, evaluator in self._hot.items()
        }
        self._current = 0  # The Block that is being built.
        self._callers: dict[int, int] = {}  # For a hot Block that another calls directly, that other.
        self._originals, self._actions = actions, dict[object, Procedure]()

    def entries(self) -> list[tuple[int, int | str, Procedure]]:
        """The node, the evaluator's number and the procedure of each way in from the general code.

        An innermost loop has none, since it is only a part of the one around it.
        """
        for block, evaluator in self._hot.items():
            glue, self._current = self._glue[block], block
            glue.procedure.must_inline = True
            if evaluator is self._module.discarding:
                self._run(glue, block)
                glue.return_()
            else:
                glue.return_(self._value(glue, block, evaluator))
        loops = sorted(self._nodes.loops_over(self._hot.keys()).items())
        entries: list[tuple[int, int | str, Procedure]] = [(at, WHOLE_ACTION, self._loop(at, x)) for at, x in loops]
        entered = self._hot.keys() - self._callers.keys() | {*self._callers.values()}
        entries += [(at, self._hot[at].number, self._glue[at].procedure) for at in self._hot if at in entered]
        for _, _, procedure in entries:
            # Steps are not counted here, but the run must still be heard and stopped.
            procedure.blocks[0].instructions[:0] = [Instruction("primitive", detail=x) for x in (CHECK_STACK, STEP)]
            procedure.linkage = "OUTLINE"
        for glue in self._glue.values():
            glue.procedure.lends = False
        return entries

    def _loop(self, node: int, action: ActionNode) -> Procedure:
        glue, self._current = Glue(self._module, f"loop{node}", action.bound.result, "OUTLINE"), 0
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

    def _value(self, glue: Glue, node: int, evaluator: Evaluator) -> Operand:
        """Do what an evaluator would."""
        cells, sources, conversion = self._nodes.cells, evaluator.sources, evaluator.conversion
        token, action = TOKENS.get(cells[node]), self._nodes.action(node)
        if cells[node] == PASS:
            return self._passed_on(glue, node, evaluator)
        if action and any(each.action is action.bound.action for each in sources):
            value = self._call(glue, node, action)
        elif token and conversion in (None, token) and any(each.token == token for each in sources):
            value = self._literal(glue, token, cells[node + 3])
        else:
            value = glue.evaluated(evaluator, Constant(INTEGER, node))
        return glue.annotated(value, conversion, evaluator.wanted)

    def _passed_on(self, glue: Glue, node: int, evaluator: Evaluator) -> Operand:
        children, valued = self._nodes.children(node), self._nodes.cells[node + 2]
        for child in children[:valued]:
            self._run(glue, child)
        value = self._value(glue, children[valued], evaluator)
        for child in children[valued + 1 :]:
            self._run(glue, child)
        return value

    def _literal(self, glue: Glue, token: str, cell: int) -> Operand:
        value = self._nodes.token(token, cell)
        if is_big(value):  # This is only its handle, which means nothing to another run.
            return glue.unpacked(Constant(INTEGER, cell), token)
        return Constant(TOKEN_TYPES[token], value)

    def _call(self, glue: Glue, node: int, action: ActionNode) -> Operand:
        bound, tree = action.bound, self._tree
        if node in self._profile.loops and not self._hot.keys() & action.named_blocks():
            return glue.apply(CALL_SPECIALISED, node, gives=bound.result, effects=self._module.effects.of_actions)
        children = []
        for argument in action.arguments:
            if argument.position is None:
                self._run(glue, argument.cell)
            else:
                children.append((argument.position, self._argument(glue, action, argument, argument.position)))
        args = glue.arguments(bound, children)
        attributes = tree.attributes.of(action.start, self._profile.attributes) if tree.is_numbered(bound) else {}
        if start := attributes.pop(START, None):
            glue.apply(SET_NODE, action.start)
            glue.apply(MOVE_UNLESS_EMPTY, start)
        else:
            glue.apply(tree.move(bound), action.start)
        return glue.call_action(bound, args, self._action(action, attributes))

    def _argument(self, glue: Glue, action: ActionNode, argument: Argument, position: int) -> Operand:
        intake = action.bound.action.intakes[position]
        if argument.token:
            return self._literal(glue, argument.token, argument.cell)
        if intake.is_block:
            return glue.as_block(Constant(INTEGER, argument.cell), intake.conversion)
        evaluator = self._module.evaluator(intake.sources, intake.conversion, intake.slot.type)
        return self._value(glue, argument.cell, evaluator)

    def _action(self, action: ActionNode, attributes: dict[str, Constant]) -> Procedure:
        """A copy of the action for its node's attributes, and for the hot Blocks that it is given by name."""
        general = self._module.procedures[action.bound.action.function]
        given = tuple(each for each in action.named_blocks() if each in self._hot)
        key = general, given, *((name, *each.type, repr(each.value)) for name, each in attributes.items())

        def known(evaluator: Evaluator) -> dict[int, Procedure]:
            blocks = [each for each in given if self._hot[each] is evaluator]
            self._callers |= dict.fromkeys(blocks, self._current)
            return {each: self._glue[each].procedure for each in blocks}

        if key not in self._actions and not general.generator:
            self._actions[key] = specialised(self._originals[general], attributes, known)
            if attributes and not given and not general.may_recurse:  # It is small once they are folded in.
                self._actions[key].linkage = "INLINE"
        return self._actions.get(key, general)
