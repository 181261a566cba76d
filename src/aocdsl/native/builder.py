"""What the two ways of running a parse share: handing children to actions, as the VM's visitor does.

Where a production always fills the same arguments from the same children, that is settled here. Otherwise a binder
sorts the children out at run time.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import NamedTuple

from ..check.actions import Action
from ..grammar.productions import Production, Symbol
from ..ir.types import FLOAT, INT, NONE, STR, Type
from ..language.shapes import Origin
from .layout import has_value
from .unit import Unit

TOKEN_TYPES = {INT: "int", FLOAT: "float", STR: "str"}
UNLESS_SINGLE = "if (count != first + 1)"  # A node with one child may give way to it.


class Child(NamedTuple):
    symbol: Symbol
    slot: str  # Its entry on the parser's stack.
    wanted: Type | None  # What it becomes as an argument, or None if it is passed over.


class Builder(ABC):
    runtime: tuple[str, ...] = ()

    def __init__(self, unit: Unit) -> None:
        self.unit, self.spec, self.layout = unit, unit.spec, unit.layout
        self.empty_rules: set[str] = set()
        productions = self.spec.grammar.productions
        while found := {each.rule for each in productions if self._may_be_empty(each)} - self.empty_rules:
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
    def pass_over(self, child: str) -> str:
        """In a binder, C that continues the loop if a child has no value."""

    @abstractmethod
    def take(self, child: str, wanted: Type) -> str:
        """C that gives a child's value, owned."""

    def token_type(self, name: str) -> Type:
        terminal = self.spec.grammar.terminals.get(name)
        return Type(terminal.value_type) if terminal else STR

    def gives(self, origin: Origin) -> Type:
        return self.spec.actions[origin.name].function.returns if origin.kind == "action" else NONE

    def kept(self, production: Production) -> list[tuple[Symbol, str]]:
        return [(symbol, f"top[{index + 1}]") for index, symbol in enumerate(production.symbols) if symbol.kept]

    def kept_tokens(self, production: Production) -> list[tuple[Symbol, str]]:
        return [(symbol, slot) for symbol, slot in self.kept(production) if symbol.is_terminal]

    def set_move(self, production: Production) -> str:
        return "move_to(m, start);" if self._may_be_empty(production) else "m->at = start;"

    def fixed_children(self, production: Production, action: Action) -> list[Child] | None:
        """What becomes of each child, if that is the same every time."""
        children, filled = [], 0
        for symbol, slot in self.kept(production):
            if symbol.is_spliced:
                return None
            has_values = {each.has_value for each in self.spec.shapes.origins(symbol)}
            is_block = action.signature.takes_block(filled)
            if len(has_values) != 1 and not is_block:
                return None
            is_argument = is_block or True in has_values
            children.append(Child(symbol, slot, action.wants(filled) if is_argument else None))
            filled += is_argument
        return children

    def call(self, action: Action, values: list[str], move: str) -> list[str]:
        """C that calls an action with owned values, and leaves what it gives in `r`."""
        params, fixed = action.function.params, action.signature.fixed
        singles = [*values[:fixed], *(self._default(action, i) for i in range(len(values), fixed))]
        lines = [f"{self.layout.c_type(params[i].type)} a{i} = {value};" for i, value in enumerate(singles)]
        if action.signature.has_rest:
            lines.append(self._new_rest(action, str(len(values[fixed:]))))
            lines += [self._append_rest(action, value) for value in values[fixed:]]
        return [*lines, *self._invoke(action, move)]

    def binder(self, key: str) -> str:
        """The function that calls an action with a run of children."""
        action = self.spec.actions[key]
        params, fixed = action.function.params, action.signature.fixed

        def fill(position: int) -> str:
            is_block = action.signature.takes_block(position)
            skip = "" if is_block else self.pass_over("children[i]")
            if position == fixed and not action.signature.has_rest:
                return f"{skip} break;"
            value = "children[i]" if is_block else self.take("children[i]", action.wants(position))
            store = f"a{position} = {value}; filled++;" if position < fixed else self._append_rest(action, value)
            return f"{skip} {store} break;"

        def write(name: str) -> None:
            returns = action.function.returns
            arguments = "Machine *m, const Item *children, Int count, uint32_t start"
            self.unit.define(
                f"INLINABLE {self.layout.c_type(returns)} {name}({arguments})",
                *(f"{self.layout.c_type(param.type)} a{index} = {{0}};" for index, param in enumerate(params[:fixed])),
                self._new_rest(action, "count") if action.signature.has_rest else "",
                "Int filled = 0;",
                "for (Int i = 0; i < count; i++) switch (filled) {",
                *(f"case {position}: {fill(position)}" for position in range(fixed + 1)),
                "}",
                *(
                    f"if (filled <= {i}) a{i} = {self._default(action, i)};"
                    for i in range(action.signature.required, fixed)
                ),
                *self._invoke(action, "move_to(m, start);"),
                "return r;" if has_value(returns) else "",
            )

        return self.unit.once(("binder", key), "bind", write)

    def _may_be_empty(self, production: Production) -> bool:
        return all(symbol.name in self.empty_rules for symbol in production.symbols)

    def _default(self, action: Action, index: int) -> str:
        return self.unit.evaluation(action.function.defaults[action.function.params[index].name])

    def _new_rest(self, action: Action, capacity: str) -> str:
        descriptor = self.layout.descriptor(action.function.params[-1].type)
        return f"List *a{action.signature.fixed} = list_new(m, {descriptor}, {capacity});"

    def _append_rest(self, action: Action, owned: str) -> str:
        rest, c_type = f"a{action.signature.fixed}", self.layout.c_type(action.wants(action.signature.fixed))
        return f"{{ {c_type} item = {owned}; (({c_type} *){rest}->items)[{rest}->length++] = item; }}"

    def _invoke(self, action: Action, move: str) -> list[str]:
        function = action.function
        call = f"{self.unit.function(function)}({', '.join(['m', *(f'a{i}' for i in range(len(function.params)))])})"
        return [
            f"{move} step(m);",
            self.layout.keeping(function.returns, call),
            *(self.layout.release(param.type, f"a{index}") for index, param in enumerate(function.params)),
        ]
