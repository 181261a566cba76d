"""The procedures between a parse and the actions, which gather an action's arguments and call it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from ...language.signature import Signature
from ..ir.builder import INTEGER, Builder
from ..ir.instructions import Constant, Linkage, Operand, Procedure, Register, c_type
from ..ir.lines import STEP_ON_LINE
from ..ir.module import Evaluator, Module
from ..typed.primitives import Effect, Primitive
from ..typed.program import Action
from ..typed.types import BOOL, FLOAT, INT, STR, Type, block_kind, of, only, plain

TOKEN_TYPES = {kind.name: plain(kind) for kind in (INT, FLOAT, STR)}
UINT32, NODE = c_type("uint32_t"), c_type("const Cell *")
MOVE_UNLESS_EMPTY = Primitive("_move_unless_empty(start: int) -> None", "move_to")
MOVE_TO_NODE = Primitive("_move_to_node(number: int) -> None", "move_to_node")
INDEX = Primitive("_index(cells: address, index: int) -> int", "{0}[{1}]")
UNPACK = {name: Primitive(f"_unpack(cell: int) -> {name}", f"unpack_{name}") for name in TOKEN_TYPES}
RETAINED = Primitive("_retained(text: str) -> str", "(str_retain({0}), {0})")
WIDEN = {
    name: Primitive(f"_widen_to_{name}(value: boxed) -> boxed", f"widened_to_{name}(m, {{0}})", Effect.TAKES_FIRST)
    for name in ("int", "float")
}


class Bound(NamedTuple):
    """An action of one of the two passes."""

    action: Action
    signature: Signature

    @property
    def result(self) -> Type:
        return self.action.function.result.type


class Glue(Builder):
    def __init__(self, module: Module, name: str, result: Type, linkage: Linkage, **params: Type) -> None:
        registers = [Register(type_, each) for each, type_ in params.items()]
        super().__init__(Procedure(name, registers, result, linkage=linkage, is_library=True))
        self.module, self.params = module, registers

    def cell(self, cells: Operand, index: Operand | int) -> Register:
        return self.apply(INDEX, cells, index, gives=INTEGER)

    def unpacked(self, cell: Operand, token: str) -> Register:
        """A token that was read as the tree was built. The strings of the program's own tree are never counted."""
        value = self.apply(UNPACK[token], cell, gives=TOKEN_TYPES[token])
        value.is_counted = False
        return self.apply(RETAINED, value, gives=value.type) if token == "str" and self.module.has_texts else value

    def evaluated(self, evaluator: Evaluator, node: Operand) -> Register:
        return self.get(evaluator.wanted, "evaluate", [node], evaluator, self.module.effects.of_actions)

    def as_block(self, node: Operand, conversion: str | None) -> Operand:
        return self.converted(node, plain(block_kind(conversion)))

    def annotated(self, value: Operand, conversion: str | None, wanted: Type) -> Operand:
        """A child's value as an annotation converts it, and as the type that it is wanted as."""
        narrower = {"int": [BOOL], "float": [BOOL, INT]}.get(conversion or "", [])
        if conversion and any(kind in value.type for kind in narrower):
            if only(value.type):
                value = self.converted(value, TOKEN_TYPES[conversion])
            else:
                value = self.apply(WIDEN[conversion], value, gives=value.type)
        return self.converted(value, wanted)

    def default(self, bound: Bound, position: int) -> Operand:
        variable = bound.action.defaults.get(position)
        return self.get(variable.slot.type, "load", [], variable) if variable else Constant({}, 0)

    def arguments(self, bound: Bound, children: Iterable[tuple[int, Operand]]) -> list[Operand]:
        """All of an action's, given the position and the value of each child that is one."""
        action, given, rest = bound.action, {}, []
        for position, value in children:
            if action.rest and position == bound.signature.fixed:
                rest.append(self.converted(value, action.intakes[position].slot.type))
            else:
                given[position] = value
        if action.rest:
            given[bound.signature.fixed] = self.get(of(action.rest), "make", rest)
        return [given.get(position) or self.default(bound, position) for position in range(len(action.intakes))]

    def call_action(self, bound: Bound, args: list[Operand]) -> Register:
        function = bound.action.function
        return self.call(self.module.procedures[function], args, self.module.effects.of_calling(function))

    def finish_with_action(self, bound: Bound, args: list[Operand]) -> Procedure:
        self.apply(STEP_ON_LINE, 0)
        self.return_(self.call_action(bound, args))
        return self.procedure
