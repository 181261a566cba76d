"""What the two ways of running a parse share: handing children to actions, as the VM's visitor does.

Where a production always fills the same arguments from the same children, that is settled here. Otherwise a binder
sorts the children out at run time.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from ...grammar.productions import Production, Symbol, gapped_rules
from ...language.binding import Pass
from ...language.shapes import Shapes
from ...language.signature import CHILD_KINDS, ChildKind, Signature
from ..cgen.frame import Frame, Value
from ..cgen.unit import Unit
from ..typed.primitives import Effect
from ..typed.program import Action, Intake
from ..typed.types import BOOL, FLOAT, INT, STR, Type, of, only, plain

TOKEN_TYPES = {kind.name: plain(kind) for kind in (INT, FLOAT, STR)}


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
    gapped: set[str]  # The spliced rules that leave items for their missing children.

    @classmethod
    def of(cls, written: Pass, checked: dict[str, Action]) -> Stage:
        actions = {key: Bound(action, written.actions[key].signature) for key, action in checked.items()}
        stage, productions = cls(written.shapes, actions, set()), written.shapes.productions
        if any(each.inherits and stage.heeds_missing(each) for each in productions):
            stage.gapped.update(gapped_rules(productions))
        return stage

    def heeds_missing(self, production: Production) -> bool:
        if production.is_spliced:
            return production.rule in self.gapped
        return production.key in self.actions and self.actions[production.key].signature.heeds_missing

    def has_missing_items(self, production: Production) -> bool:
        """Whether some of the items that a production's action is called with may stand for missing children."""
        return self.heeds_missing(production) and bool(production.missing or production.inherits)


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
    def missing_item(self, kind: ChildKind) -> str | None:
        """C for the item that stands for a missing child, if one of that kind can make a difference."""

    @abstractmethod
    def is_kind(self, kind: ChildKind, child: str) -> str:
        """C that tells whether an item is a child of some kind."""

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
        signature, kept = stage.actions[production.key].signature, self.kept(production)
        if signature.after or any(symbol.is_spliced for symbol, _ in kept):
            return None
        has_values = [{each.has_value for each in stage.shapes.origins(symbol)} for symbol, _ in kept]
        missing = [(each.before, stage.shapes.kind_of(each)) for each in production.missing]
        positions = signature.assign_present([ChildKind(each == {True}) for each in has_values], missing)
        # A child that only sometimes has a value is sure of its place only if a Block takes it.
        if any(len(each) != 1 and position is None for each, position in zip(has_values, positions, strict=True)):
            return None
        return [Child(symbol, slot, position) for (symbol, slot), position in zip(kept, positions, strict=True)]

    def has_gapped_child(self, stage: Stage, production: Production) -> bool:
        return any(symbol.name in stage.gapped for symbol in production.symbols)

    def placing_missing(self, stage: Stage, production: Production) -> str:
        """C that leaves an item for each missing child that counts, and takes away those that do not."""
        kept, is_heeded, work = self.kept(production), stage.heeds_missing(production), []
        inherited = production.inherits if is_heeded else ()
        for index, (symbol, slot) in enumerate(kept):
            if symbol.name in stage.gapped and index not in inherited:
                work.append(f"DROP_MISSING({slot}.first);")
                break
        for missing in reversed(production.missing if is_heeded else ()):
            if item := self.missing_item(stage.shapes.kind_of(missing)):
                place = f"{kept[missing.before][1]}.first" if missing.before < len(kept) else "count"
                work.append(f"INSERT_ITEM({place}, {item});")
        return " ".join(work)

    def unless_single(self, stage: Stage, production: Production) -> str:
        """The head of a C statement that is skipped if a node has just one child, and so gives way to it."""
        if stage.has_missing_items(production):
            counting = "Int present = 0; for (Int i = first; i < count; i++) present += !IS_MISSING(items[i]);"
            return f"{counting} if (present == 1) DROP_MISSING(first); else"
        return "if (count != first + 1)"

    def fill_defaults(self, call: Call, positions: Iterable[int | None]) -> None:
        for position in sorted(call.action.defaults.keys() - {*positions}):
            call.fill(position, None)

    def binder(self, bound: Bound, move: str) -> str:
        """The function that calls an action with a run of children. `move` goes to the node, given its `start`.

        It takes the steps of `Signature.assign`, with the answers of `Signature.fits` written in.
        """

        def write(name: str) -> None:
            call = Call(self.unit, bound, "count")
            call.frame.line("Int i = 0, end = count;")
            for position in range(bound.signature.fixed):
                self._bind_fixed(call, position)
            self._bind_others(call)
            arguments = "Machine *m, const Item *children, Int count, uint32_t start"
            self.unit.define(f"INLINABLE {self.layout.c_type(bound.result)} {name}({arguments})", *call.lines(move))

        return self.unit.once(("binder", bound), "F", write)

    def _bind_fixed(self, call: Call, position: int) -> None:
        frame, signature = call.frame, call.signature
        with frame.scope(f"for (; i < count && !{self._test(partial(signature.fits, position), 'i')}; i++)"):
            self.pass_over(call, "children[i]")
        with frame.scope("if (i < count && !IS_MISSING(children[i]))"):
            self.take(call, position, "children[i]")
        with frame.scope("else"):
            self._go_without(call, position)
        frame.line("if (i < count) i++;")

    def _bind_others(self, call: Call) -> None:
        """`*rest` and the arguments after it, which first pick their children from the right."""
        frame, signature = call.frame, call.signature
        if signature.after:
            frame.line(
                f"Int spare = 0; for (Int j = i; j < count; j++) spare += {self._test(signature.is_spare, 'j')};"
            )
        for position in reversed(signature.last):
            frame.line(f"Int last{position} = -1;")
            with frame.scope(f"if (spare >= {signature.spare_needed(position)})"):
                frame.line(f"while (end > i && !{self._test(partial(signature.fits, position), 'end - 1')}) end--;")
                frame.line(f"if (end > i) last{position} = --end;")
            with frame.scope(f"if (last{position} < 0)"):
                self._go_without(call, position)
        takers = {position: f"i == last{position}" for position in signature.last}
        if signature.has_rest:
            takers[signature.fixed] = f"i < end && {self._test(partial(signature.fits, signature.fixed), 'i')}"
        with frame.scope("for (; i < count; i++)"):
            for position, condition in takers.items():
                with frame.scope(f"if ({condition})"):
                    self.take(call, position, "children[i]")
                    frame.line("continue;")
            self.pass_over(call, "children[i]")

    def _go_without(self, call: Call, position: int) -> None:
        if call.signature.defaults[position]:
            call.fill(position, None)
        else:
            call.frame.line('hand_over(m, "an action gets too few values");')

    def _test(self, accepts: Callable[[ChildKind], bool], index: str) -> str:
        """C that tells whether the child at an index is of a kind that is accepted."""
        tests = [self.is_kind(kind, f"children[{index}]") for kind in CHILD_KINDS if accepts(kind)]
        return f"({' || '.join(tests) or 0})"


def annotated(frame: Frame, value: Value, conversion: str | None, wanted: Type) -> Value:
    """A child's value as an annotation converts it, and as the type that it is wanted as."""
    narrower = {"int": [BOOL], "float": [BOOL, INT]}.get(conversion or "", [])
    if conversion and any(kind in value.type for kind in narrower):
        if only(value.type):
            value = frame.converted(value, TOKEN_TYPES[conversion])
        else:
            value = frame.temporary(value.type, f"widened_to_{conversion}({value.code})")._replace(holder=value.holder)
    return frame.converted(value, wanted)
