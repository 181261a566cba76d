"""C for a program's hot Blocks. It calls the same actions as the general code does, but knows each node beforehand.

A Block becomes one function, in which its literals and children are constants, and the C compiler does the rest. What
is not worth knowing beforehand is left to the general library, by one of its ways.
"""

from __future__ import annotations

from functools import partial

from ..cgen import functions
from ..cgen.frame import Frame, Value
from ..parsergen.attributes import START
from ..parsergen.builder import TOKEN_TYPES, Call, annotated
from ..parsergen.tree import Tree
from ..typed import nodes as ir
from ..typed.primitives import Effect
from ..typed.program import Intake
from ..typed.types import block_kind, plain
from .actions import ActionWriter
from .folding import Folding
from .nodes import FIRST_ACTION, PASS, TOKENS, Action, Argument, Nodes
from .profile import Profile

ENTERING = "check_stack(m), step(m);"  # Steps are not counted here, but the run must still be heard and stopped.


class Writer:
    def __init__(self, tree: Tree, profile: Profile) -> None:
        self._tree, self._unit, self._layout = tree, tree.unit, tree.layout
        self._nodes, self._ways = Nodes(tree, profile), tree.unit.ways
        self._hot = {block: self._ways[profile.blocks[block].way] for block in self._nodes.hottest()}
        self._loops, self._notes = profile.loops, profile.notes
        self._current = 0  # The Block that is being written.
        self._callers: dict[int, int] = {}  # For a hot Block that another calls directly, that other.
        self._unless_raised = "if (!m->raised.tag)" * (Effect.RAISES in self._unit.effects.of_actions)

    def write(self) -> list[str]:
        """Define the hot Blocks, and give their entries as C. An innermost loop is only a part of the one around it."""
        bodies = {block: self._body(block, way) for block, way in self._hot.items()}
        entries = [self._loop(*each) for each in sorted(self._nodes.loops_over(self._hot.keys()).items())]
        self._unit.finish()
        entered = self._hot.keys() - self._callers.keys() | {*self._callers.values()}
        for block, way in self._hot.items():
            giver, is_entered = self._unit.givers.get(way), block in entered
            c_type = self._layout.c_type(giver.wanted) if giver else "void"
            header = f"{'OUTLINE' if is_entered else 'INLINE'} {c_type} block{block}(Machine *m, uint32_t node)"
            self._unit.define(header, ENTERING * is_entered, *bodies[block])
            entries += [f"{{{block}, {self._ways.index(way)}, block{block}}}"] * is_entered
        return entries

    def _loop(self, node: int, action: Action) -> str:
        frame, self._current = Frame(self._layout), 0
        result = self._call(frame, node, action)
        header = f"OUTLINE {self._layout.c_type(result.type)} loop{node}(Machine *m)"
        self._unit.define(header, ENTERING, *frame.lines, f"return {result.code};")
        return f"{{{node}, WHOLE_ACTION, loop{node}}}"

    def _body(self, block: int, way: str) -> list[str]:
        frame, self._current = Frame(self._layout), block
        if way not in self._unit.givers:
            self._run(frame, block)
            return frame.lines
        result = self._give(frame, block, way)
        return [*frame.lines, f"return {result.code};"]

    def _generally(self, node: int, way: str) -> str:
        return f"CALL_AS({way}, m->ways[{self._ways.index(way)}], {node})"

    def _run(self, frame: Frame, node: int, condition: str = "") -> None:
        """Do what `run_node` would."""
        with frame.scope(condition):
            if action := self._nodes.action(node):
                self._call(frame, node, action)
            elif self._nodes.cells[node] >= FIRST_ACTION:
                frame.line(f"{self._generally(node, self._ways[0])};")
            for child in self._nodes.children(node):
                self._run(frame, child, self._unless_raised)

    def _give(self, frame: Frame, node: int, way: str) -> Value:
        """Do what a giver would. The caller must hold the value."""
        giver, cells = self._unit.givers[way], self._nodes.cells
        (sources, conversion, wanted), token, action = giver, TOKENS.get(cells[node]), self._nodes.action(node)
        result = frame.temporary(wanted)
        with frame.scope():
            if cells[node] == PASS:
                self._pass_on(frame, node, way, result)
                return result
            if action and any(each.action is action.bound.action for each in sources):
                value = self._call(frame, node, action)
            elif token and conversion in (None, token) and any(each.token == token for each in sources):
                value = self._literal(token, cells[node + 3])
            else:
                value = frame.hold(frame.temporary(wanted, self._generally(node, way)))
            frame.line(f"{result.code} = {frame.take(annotated(frame, value, conversion, wanted), wanted)};")
        return result

    def _pass_on(self, frame: Frame, node: int, way: str, result: Value) -> None:
        for index, child in enumerate(self._nodes.children(node)):
            with frame.scope(self._unless_raised):
                if index == self._nodes.cells[node + 2]:
                    frame.line(f"{result.code} = {self._give(frame, child, way).code};")
                else:
                    self._run(frame, child)

    def _literal(self, token: str, cell: int) -> Value:
        word = f"{self._nodes.word(cell):#x}ull"
        if token == "str" and not self._nodes.word(cell) & 1:
            return Value(self._layout.string(self._nodes.long_string(cell)), TOKEN_TYPES[token])
        return Value(f"{'as_float' if token == 'float' else f'({token.title()})'}({word})", TOKEN_TYPES[token])

    def _call(self, frame: Frame, node: int, action: Action) -> Value:
        if node in self._loops and not self._hot.keys() & action.named_blocks():
            result = action.bound.result
            return frame.hold(frame.temporary(result, f"CALL_ACTION({self._layout.c_type(result)}, {node})"))
        positions = [each.position for each in action.arguments]
        call = Call(self._unit, action.bound, str(positions.count(action.bound.signature.fixed)), frame)
        for argument in action.arguments:
            if argument.position is None:
                self._run(frame, argument.cell)
            elif argument.token:
                call.lend(argument.position, self._literal(argument.token, argument.cell))
            else:
                call.fill(argument.position, partial(self._argument, argument))
            if not argument.token and not action.is_block(argument) and self._may_raise(argument.cell):
                call.look_for_exception()
        self._tree.fill_defaults(call, positions)
        notes = self._tree.notes.of(action.start, self._notes) if self._tree.is_numbered(action.bound) else {}
        move = self._tree.move(action.bound, f"{action.start}u")
        if start := notes.pop(START, None):
            move = f"m->node = {action.start}, move_to(m, {start.value}u);"
        call.make(move, self._callee(action, notes))
        return frame.hold(call.result)

    def _may_raise(self, node: int) -> bool:
        if not (action := self._nodes.action(node)):
            return self._nodes.cells[node] >= FIRST_ACTION or any(map(self._may_raise, self._nodes.children(node)))
        operands = (each.cell for each in action.arguments if not each.token and not action.is_block(each))
        return Effect.RAISES in self._unit.effects.of(action.bound.action.function) or any(
            map(self._may_raise, operands)
        )

    def _argument(self, argument: Argument, frame: Frame, intake: Intake) -> Value:
        if intake.is_block:
            return Value(f"(Int){argument.cell}", plain(block_kind(intake.conversion)))
        way = self._unit.giver(intake.sources, intake.conversion, intake.slot.type)
        return frame.hold(self._give(frame, argument.cell, way))

    def _callee(self, action: Action, notes: dict[str, ir.Const]) -> str:
        """The action's function, in a copy for its notes and for the hot Blocks that it is given by name."""
        unit, function, caller = self._unit, action.bound.action.function, self._current
        given = tuple(each for each in action.named_blocks() if each in self._hot)
        is_small = bool(notes) and not given and function not in unit.calls.bottomless  # Once they are folded in.
        key = function, given, *((name, *each.type, repr(each.value)) for name, each in notes.items())

        def known(way: str) -> list[int]:
            blocks = [each for each in given if self._hot[each] == way]
            self._callers |= dict.fromkeys(blocks, caller)
            return blocks

        def write(name: str) -> None:
            functions.write_function(unit, function, name, partial(ActionWriter, known, Folding(notes)), is_small)

        return unit.function(function) if function.generator else unit.once(key, "H", write)
