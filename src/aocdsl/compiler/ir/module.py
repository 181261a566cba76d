"""All the procedures of one language, with what is known about its typed tree."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from ..typed import nodes as tree
from ..typed.calls import Calls
from ..typed.effects import EffectAnalysis
from ..typed.finalisers import mark_finalisers
from ..typed.fixed_fields import FixedFields
from ..typed.identity import give_serials
from ..typed.primitives import CURRENT_NODE, PARSE_TEXT
from ..typed.program import Program, Source
from ..typed.queries import Queries
from ..typed.types import AbstractValue, Type, of
from .graph import postorder
from .instructions import VOID, Procedure, Register
from .lines import Lines


@dataclass(eq=False)
class Evaluator:
    """A way to run any node of a program's tree: for its value as some type, or for nothing."""

    number: int
    wanted: Type
    conversion: str | None = None  # "int", "float" or "str", if an annotation asks for that.
    sources: dict[Source, None] = field(default_factory=dict)  # What the node may be.


class Module:
    def __init__(self, program: Program) -> None:
        self.program, self.calls = program, Calls(program)
        self.effects, self.queries = EffectAnalysis(self.calls), Queries(self.calls)
        self.lines, self.fields = Lines(self.calls), FixedFields(self.calls)
        give_serials(self.calls)
        mark_finalisers(self.calls)
        actions = {action.function for action in program.all_actions}
        self.procedures = {each: self._declared(each, each in actions) for each in self.calls.functions}
        self.entries: list[Procedure] = []  # Those that hand-written C calls.
        self.hooks: dict[AbstractValue, dict[str, Procedure]] = {}  # For the members of descriptors, such as `equal`.
        self.uses_here = self.calls.uses(CURRENT_NODE)
        self.has_texts = self.calls.uses(PARSE_TEXT)
        self.discarding = Evaluator(0, VOID)
        self._evaluators: dict[object, Evaluator] = {None: self.discarding}

    def entry(self, procedure: Procedure) -> Procedure:
        """Keep a procedure for C to call, which then owns its result."""
        procedure.lends = False
        self.entries.append(procedure)
        return procedure

    def evaluator(self, sources: Iterable[Source], conversion: str | None, wanted: Type) -> Evaluator:
        key = (
            conversion,
            frozenset((kind, abstract.root if abstract.slots else None) for kind, abstract in wanted.items()),
        )
        evaluator = self._evaluators.setdefault(key, Evaluator(len(self._evaluators), wanted, conversion))
        evaluator.sources.update(dict.fromkeys(sources))
        return evaluator

    @property
    def evaluators(self) -> list[Evaluator]:
        return list(self._evaluators.values())

    def _declared(self, function: tree.Function, is_action: bool) -> Procedure:
        return Procedure(
            function.name,
            [Register(param.slot.type, param.name) for param in function.params],
            of(function.generator) if function.generator else function.result.type,
            linkage="OUTLINE" if function.is_cold else None,
            generator=function.generator,
            is_library=function.is_library,
            is_action=is_action,
            may_recurse=function in self.calls.may_recurse,
            tracing=self.lines.tracing(function),
        )


def callees_first(roots: Iterable[Procedure]) -> list[Procedure]:
    """Some procedures and all that they call. Each comes after its callees, unless they are recursive."""
    return postorder(roots, Procedure.callees)
