"""What the two ways of running a parse share: handing children to actions, as the VM's visitor does.

Where a production always fills the same arguments from the same children, that is settled here. Otherwise a binder
sorts the children out at run time.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ...grammar.productions import Production, Symbol
from ...language.binding import Pass
from ...language.shapes import Shapes, Signature
from ..cgen.frame import Frame, Value
from ..cgen.unit import Unit
from ..typed.primitives import Effect
from ..typed.program import Action, Intake
from ..typed.types import BOOL, FLOAT, INT, STR, Type, of, only, plain

TOKEN_TYPES = {kind.name: plain(kind) for kind in (INT, FLOAT, STR)}
UNLESS_SINGLE = "if (count != first + 1)"  # A node with one child may give way to it.


class Bound(NamedTuple):
    """An action of one of the two passes."""

    action: Action
    signature: Signature

    @property
    def result(self) -> Type:
        return self.action.function.result.type


class Stage(NamedTuple):
    shapes: Shapes
    actions: dict[str, Bound]

    @classmethod
    def of(cls, written: Pass, checked: dict[str, Action]) -> Stage:
        return cls(
            written.shapes, {key: Bound(action, written.actions[key].signature) for key, action in checked.items()}
        )


class Child(NamedTuple):
    symbol: Symbol
    slot: str  # Its entry on the parser's stack.
    position: int | None  # The argument that it fills or joins, or None if it is passed over.


class Call:
    """The C that gathers an action's arguments and calls it. Whatever happens, it then lets go of them."""

    def __init__(self, unit: Unit, bound: Bound, most_in_rest: str, frame: Frame | None = None) -> None:
        self.unit, self.action, self.signature = unit, bound.action, bound.signature
        self.frame = frame = frame or Frame(unit.layout)
        self.end, self._lent = frame.exit(), set[str]()
        self.result = frame.temporary(bound.result)
        self.args = [frame.temporary(param.slot.type) for param in self.action.function.params]
        if self.action.rest:
            self.rest = frame.temporary(
                of(self.action.rest), f"list_new(m, {unit.layout.descriptor(of(self.action.rest))}, {most_in_rest})"
            )
            rest = self.args[self.signature.fixed]
            frame.line(f"{rest.code} = {frame.converted(self.rest, rest.type).code};")

    def fill(self, position: int, child: Callable[[Frame, Intake], Value] | None) -> None:
        """From a child, or else from the argument's default."""
        frame, intake = self.frame, self.action.intakes[position]
        with frame.scope():
            default = self.action.defaults.get(position)
            value = (
                child(frame, intake)
                if child
                else Value(self.unit.variable(default), default.slot.type)
                if default
                else None
            )
            if self.action.rest and position == self.signature.fixed:
                frame.append(self.rest, value or frame.zero({}))
            else:
                frame.line(f"{self.args[position].code} = {frame.take(value or frame.zero({}), intake.slot.type)};")

    def lend(self, position: int, token: Value) -> None:
        """From a token of the tree, which outlives the call."""
        if self.action.rest and position == self.signature.fixed:
            return self.fill(position, lambda *_: token)
        arg = self.args[position]
        self.frame.line(f"{arg.code} = {self.frame.converted(token, arg.type).code};")
        self._lent.add(arg.code)

    def look_for_exception(self) -> None:
        if Effect.RAISES in self.unit.effects.of_actions:
            self.frame.jump_if_raised(self.end)

    def lines(self, move: str) -> list[str]:
        """The whole of a function that makes the call."""
        self.make(f"{move} step(m);", self.unit.function(self.action.function))
        return [*self.frame.lines, f"return {self.result.code};"]

    def make(self, preparation: str, function: str) -> None:
        frame, args = self.frame, ", ".join(["m", *(arg.code for arg in self.args)])
        frame.line(preparation)
        frame.line(f"{self.result.code} = {function}({args});")
        frame.land(self.end)
        frame.line("".join(frame.layout.release(arg.type, arg.code) for arg in self.args if arg.code not in self._lent))


class Builder(ABC):
    runtime: tuple[str, ...] = ()

    def __init__(self, unit: Unit) -> None:
        self.unit, self.spec, self.layout = unit, unit.spec, unit.layout
        self.run = Stage.of(self.spec.on, unit.program.actions)
        self.empty_rules: set[str] = set()
        productions = self.spec.grammar.productions
        while found := {each.rule for each in productions if self.may_be_empty(each)} - self.empty_rules:
            self.empty_rules |= found

    def declarations(self) -> list[str]:
        """With the files in `runtime`, these define `Item`: a child that waits for its parent."""
        return []

    @abstractmethod
    def reduce(self, production: Production) -> str:
        """C that replaces `items[first]` to `items[count - 1]`, for the symbols from `top[1]` on."""

    @abstractmethod
    def accept(self) -> str:
        """C that takes the finished program from `items`."""

    @abstractmethod
    def finish(self) -> None:
        """Define how the program is run, and whatever `reduce` has called for."""

    @abstractmethod
    def has_value(self, child: str) -> str:
        """In a binder, C that tells whether a child has a value."""

    @abstractmethod
    def pass_over(self, call: Call, child: str) -> None:
        """In a binder, write what becomes of a child that is no argument."""

    @abstractmethod
    def take(self, call: Call, position: int, child: str) -> None:
        """In a binder, fill an argument from a child."""

    def token_type(self, name: str) -> str:
        terminal = self.spec.grammar.terminals.get(name)
        return terminal.value_type if terminal else "str"

    def kept(self, production: Production) -> list[tuple[Symbol, str]]:
        return [(symbol, f"top[{index + 1}]") for index, symbol in enumerate(production.symbols) if symbol.kept]

    def kept_tokens(self, production: Production) -> list[tuple[Symbol, str]]:
        return [(symbol, slot) for symbol, slot in self.kept(production) if symbol.is_terminal]

    def may_be_empty(self, production: Production) -> bool:
        return all(symbol.name in self.empty_rules for symbol in production.symbols)

    def fixed_children(self, stage: Stage, production: Production) -> list[Child] | None:
        """What becomes of each child, if that is the same every time."""
        signature, children, filled = stage.actions[production.key].signature, [], 0
        for symbol, slot in self.kept(production):
            has_values = {each.has_value for each in stage.shapes.origins(symbol)}
            is_block = signature.takes_block(filled)
            if symbol.is_spliced or signature.after or (len(has_values) != 1 and not is_block):
                return None
            is_argument = (is_block or True in has_values) and (filled < signature.fixed or signature.has_rest)
            children.append(Child(symbol, slot, min(filled, signature.fixed) if is_argument else None))
            filled += is_argument
        return children

    def fill_defaults(self, call: Call, positions: Iterable[int | None]) -> None:
        for position in sorted(call.action.defaults.keys() - {*positions}):
            call.fill(position, None)

    def binder(self, bound: Bound, move: str) -> str:
        """The function that calls an action with a run of children. `move` goes to the node, given its `start`."""
        signature, fixed = bound.signature, bound.signature.fixed
        last = range(fixed + 1, len(signature.blocks))

        def write(name: str) -> None:
            call = Call(self.unit, bound, "count")
            frame = call.frame
            frame.line("Int filled = 0, left = 0, named = 0;")
            if last:  # These take the last children, and those with defaults go without if there are too few.
                offered = "1" if signature.blocks[fixed] else self.has_value("children[i]")
                leading = " || ".join([f"left == {each}" for each in range(fixed) if signature.blocks[each]] or ["0"])
                frame.line(f"for (Int i = 0; i < count; i++) left += {leading} || {offered};")
                frame.line(f"left -= {fixed}; named = left < 0 ? 0 : left < {len(last)} ? left : {len(last)};")
            with frame.scope("for (Int i = 0; i < count; i++)"):
                frame.line(f"if (filled == {fixed} && named && left <= named) filled++;" if last else "")
                for position in range(max(len(signature.blocks), fixed + 1)):
                    with frame.scope(f"if (filled == {position})"):
                        self._bind(call, position)
                        frame.line("continue;")
                self.pass_over(call, "children[i]")
            for position in bound.action.defaults:
                with frame.scope(f"if (filled <= {position})"):
                    call.fill(position, None)
            arguments = "Machine *m, const Item *children, Int count, uint32_t start"
            self.unit.define(f"INLINABLE {self.layout.c_type(bound.result)} {name}({arguments})", *call.lines(move))

        return self.unit.once(("binder", bound), "F", write)

    def _bind(self, call: Call, position: int) -> None:
        frame, signature = call.frame, call.signature
        if position == len(signature.blocks):
            return self.pass_over(call, "children[i]")
        if not signature.blocks[position]:
            with frame.scope(f"if (!{self.has_value('children[i]')})"):
                self.pass_over(call, "children[i]")
                frame.line("continue;")
        self.take(call, position, "children[i]")
        frame.line("left--;" if signature.has_rest and position == signature.fixed else "filled++;")


def annotated(frame: Frame, value: Value, conversion: str | None, wanted: Type) -> Value:
    """A child's value as an annotation converts it, and as the type that it is wanted as."""
    narrower = {"int": [BOOL], "float": [BOOL, INT]}.get(conversion or "", [])
    if conversion and any(kind in value.type for kind in narrower):
        if only(value.type):
            value = frame.converted(value, TOKEN_TYPES[conversion])
        else:
            value = frame.temporary(value.type, f"widened_to_{conversion}({value.code})")._replace(holder=value.holder)
    return frame.converted(value, wanted)
