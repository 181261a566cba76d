"""What the two ways of running a parse share: handing children to actions, as the VM's visitor does.

Where a production always fills the same arguments from the same children, that is settled here. Otherwise a binder
sorts the children out at run time.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import NamedTuple

from ...grammar.productions import Production, Symbol, gapped_rules
from ...language.binding import Pass
from ...language.shapes import Shapes
from ...language.signature import ChildKind
from ...language.spec import Spec
from ..cgen.unit import Unit
from ..ir.instructions import VOID, Operand
from ..typed.program import Action, Intake
from ..typed.types import Type
from .glue import Bound, Glue
from .regexes import spells_only_numbers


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
    depth: int  # Its entry on the parser's stack is `top[depth]`.
    position: int | None  # The argument that it fills or joins, or None if it is passed over.


class ParseBuilder(ABC):
    """What the parser does with each production. Its `runtime` or its unit defines `Item`, a child that waits."""

    runtime: tuple[str, ...] = ("tables.h",)

    def __init__(self, unit: Unit, spec: Spec) -> None:
        self.unit, self.module, self.spec = unit, unit.module, spec
        self.run = Stage.of(spec.on, self.module.program.actions)
        self.empty_rules: set[str] = set()
        productions = self.spec.grammar.productions
        while found := {each.rule for each in productions if self.may_be_empty(each)} - self.empty_rules:
            self.empty_rules |= found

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
    def take(self, glue: Glue, intake: Intake, child: Operand) -> Operand:
        """A child's value."""

    def keeping_value(self, type_: Type, root: str) -> str:
        """A C statement that keeps the value of `start`, given a root that has one. It is empty if none can."""
        outcome = self.module.program.outcome
        if not outcome.slot.type:
            return ""
        glue = Glue(self.module, "keep_value", VOID, "static", root=type_)
        glue.do("store", [self.take(glue, outcome, glue.params[0])], self.module.program.value)
        glue.return_()
        return f"{self.unit.entry(glue.procedure)}(m, {root}), V.has_value = !m->raised.tag;"

    def token_type(self, name: str) -> str:
        terminal = self.spec.grammar.terminals.get(name)
        return terminal.value_type if terminal else "str"

    def is_number(self, name: str, read: str) -> bool:
        """Whether every token of a terminal can be read as an "int", or as a "float"."""
        terminal = self.spec.grammar.terminals.get(name)
        return bool(terminal and spells_only_numbers(terminal.regex, int if read == "int" else float))

    def may_be_unreadable(self, intake: Intake) -> bool:
        """Whether an argument may be a token that is not the number that it is read as. That fails at the node."""
        given = {source.token for source in intake.sources if source.token}
        terminals = (name for name in self.spec.grammar.terminals if self.token_type(name) in given)
        reads = ((name, intake.conversion or self.token_type(name)) for name in terminals)
        return not intake.is_block and any(read != "str" and not self.is_number(name, read) for name, read in reads)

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
        depths = [depth for depth, symbol in enumerate(production.symbols, 1) if symbol.kept]
        return [Child(production.symbols[at - 1], at, position) for at, position in zip(depths, positions, strict=True)]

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
