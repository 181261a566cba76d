"""An action's function as specialised code has it: it knows the Blocks that it is given, and is small enough to inline.

The C compiler's time goes by the code that is inlined at each node, and most of that is seldom run: growing a list, or
wording a failure. So what is bulky and only conditional becomes a function of its own, which all the nodes share.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby

from ..cgen.frame import Exit, Frame, Value
from ..cgen.functions import enclosed
from ..cgen.statements import Activation, StatementWriter
from ..cgen.unit import Unit
from ..typed import nodes as ir
from .folding import Folding

FEWEST_NODES_TO_MOVE = 24
TIED_TO_THE_FUNCTION = ir.Leave | ir.Return | ir.Yield | ir.RunBlock


class ActionWriter(StatementWriter):
    def __init__(
        self,
        known: Callable[[str], list[int]],
        folding: Folding,
        unit: Unit,
        frame: Frame,
        activation: Activation,
        end: Exit,
    ) -> None:
        """`known` gives the nodes that a call of a Block may well be for, and that have code for that way."""
        super().__init__(unit, frame, activation, end)
        self._known, self._folding, self._branches = known, folding, 0

    def _value(self, node: ir.Expr, is_at_risk: bool) -> Value:
        if isinstance(node, ir.Choose) and (test := self._folding.constant(node.condition)):
            result = self.frame.temporary(node.type)  # Its callers count on a choice having its own reference.
            with self.frame.scope():
                self._store(result, node.then if test.value else node.otherwise)
            return self.frame.hold(result)
        return super()._value(self._folding.constant(node) or node, is_at_risk)

    def call_block(self, way: str, block: str, assignment: str) -> str:
        direct = (
            f"if ({block} == {each}) AS_KNOWN_CALL({assignment}block{each}(m, {each})); else "
            for each in self._known(way)
        )
        return "".join(direct) + super().call_block(way, block, assignment)

    def block(self, statements: list[ir.Stmt]) -> None:
        for is_tied, alike in groupby(self._reached(statements), _is_tied):
            run = list(alike)
            is_bulky = self._branches and not is_tied and self._size(run) >= FEWEST_NODES_TO_MOVE
            if is_bulky and (inputs := self._inputs(run)) is not None:
                self._move_out(run, inputs)
                continue
            for statement in run:
                is_branch = isinstance(statement, ir.If | ir.Loop)
                self._branches += is_branch
                super().block([statement])
                self._branches -= is_branch

    def _reached(self, statements: list[ir.Stmt]) -> Iterator[ir.Stmt]:
        """Without the branches that the notes rule out."""
        for statement in statements:
            branch = self._folding.branch(statement) if isinstance(statement, ir.If) else None
            for each in [statement] if branch is None else self._reached(branch):
                yield each
                if isinstance(each, ir.Leave | ir.Return):
                    return

    def _size(self, run: list[ir.Stmt]) -> int:
        nodes = list(ir.walk(run))
        return len(nodes) + sum(self.unit.inlined_size(each.function) for each in nodes if isinstance(each, ir.Call))

    def _inputs(self, run: list[ir.Stmt]) -> list[ir.Variable] | None:
        """The locals that some statements only read. None if they share any others with the rest of the function."""
        nodes = list(ir.walk(run))
        bound = {each.alias for each in nodes if isinstance(each, ir.Let)}
        if any(each.storage == "alias" and each not in bound for each in _variables(nodes)):
            return None
        outside = _variables([*(Counter(ir.walk(self.activation.function.body)) - Counter(nodes))])
        written = [each for each in _variables(nodes, writing=True) if each.storage == "local"]
        if any(each in outside or not _is_set_first(each, run) for each in written):
            return None
        return [each for each in _variables(nodes) if each.storage == "local" and each not in written]

    def _move_out(self, run: list[ir.Stmt], inputs: list[ir.Variable]) -> None:
        unit, function = self.unit, self.activation.function

        def write(name: str) -> None:
            frame, places = Frame(unit.layout), {each: f"a{index}" for index, each in enumerate(inputs)}
            params = "".join(f", {unit.layout.c_type(each.slot.type)} {place}" for each, place in places.items())
            activation, end = replace(self.activation, function=function, outer=None, places=places), frame.exit()
            StatementWriter(unit, frame, activation, end).block(run)
            frame.land(end)
            unit.define(f"COLD void {name}(Machine *m{params})", *enclosed(frame))

        moved = unit.once(("moved", *run), "H", write)
        self.frame.line(f"{moved}({', '.join(['m', *map(self.place, inputs)])});")
        self.look_for_exception(unit.effects.of_nodes(*run))


def _is_tied(statement: ir.Stmt) -> bool:
    return any(isinstance(each, TIED_TO_THE_FUNCTION) for each in ir.walk([statement]))


def _variables(nodes: list[ir.Node], writing: bool = False) -> dict[ir.Variable, None]:
    """Those that some nodes mention, or only those that they write, in order."""
    mentions = (each for each in nodes if isinstance(each, ir.Assign | ir.For | ir.Try | ir.Load))
    return dict.fromkeys(each.variable for each in mentions if not (writing and isinstance(each, ir.Load)))


def _is_set_first(variable: ir.Variable, run: list[ir.Stmt]) -> bool:
    """Whether nothing in some statements can see what the variable held before them."""
    first = next(each for each in run if variable in _variables([*ir.walk([each])]))
    if not isinstance(first, ir.Assign) or first.variable is not variable:
        return False
    return variable not in _variables([*ir.walk([first.value])])
