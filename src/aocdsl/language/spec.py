"""A loaded language: all that the engines and the tools need to know of it. Its code is untyped Python."""

from __future__ import annotations

import ast
from collections.abc import Callable
from copy import copy
from functools import cached_property
from typing import Any, NamedTuple

from ..grammar.grammar import Grammar
from ..grammar.productions import START
from ..grammar.tree import Node, outermost
from ..support.errors import LanguageError, Place, did_you_mean
from ..support.source import Source
from .binding import Pass
from .code import CodeReader, noted_in
from .declarations import Claim, Declarations, Example, part_of
from .interface import EXECUTED, Interface, declaration_position
from .module import Module, compile_fault
from .mutability import Mutability
from .names import PARSE
from .needs import stage_needed
from .params import read_param, read_value
from .rewriting import placed, thunk
from .shapes import Origin
from .syntax_trees import imported_modules

EXPRESSION_FILE = "<expression>"


class Query(NamedTuple):
    """A result, a claim of an example or a property, or an expression that a tool asks about."""

    value: ast.expr  # Resolved.
    position: int  # Where its failures point; see `Interface.place`.
    reader: CodeReader  # Of the text that it stands in.


class ResolvedExample(NamedTuple):
    example: Example
    params: dict[str, Any]
    queries: list[str]  # One for each of its claims.


class Surroundings(NamedTuple):
    """What a language draws on besides its own file."""

    modules: dict[str, Module]  # Those beside it and those that it borrows from, by the names that imports use.
    backends: dict[str, type]
    files: dict[str, bytes | None]  # Each other file that was looked for, with what it held.
    has_plugins: bool  # Whether any backend is not a bundled one.
    is_harmless: bool
    admit: Callable[[ast.expr, CodeReader], ast.expr]  # Refuses an expression that would need trust.


class Spec:
    def __init__(
        self, declarations: Declarations, grammar: Grammar, module: Module, surroundings: Surroundings
    ) -> None:
        self.source, self.declarations, self.grammar, self.module = declarations.source, declarations, grammar, module
        self.modules, self.backends, self.files, self.has_plugins, self.is_harmless, self._admit = surroundings
        self.on = Pass(grammar, module.actions, declarations.place)
        self.before = Pass(grammar, module.befores, declarations.place, is_first=True)
        self.faults: list[LanguageError] = [*self.on.faults, *self.before.faults]
        self.places: list[Place] = []
        self.is_for_calls = False  # Whether its library also takes the calls of a `Program`.
        self.is_profiled = False  # Whether its library says which line is running.
        self.shared_names: tuple[str, ...] = ()  # What its library lets a job's text name. See `computed_names.py`.

        self.params: dict[str, tuple[str, Any]] = {}  # The type, as it would be written, and the default.
        for name, param in declarations.params.items():
            with noted_in(self.faults):
                self.params[name] = read_param(param, declarations.place(param.value))
        self.state_positions = {name: self._position(each.place) for name, each in declarations.states.items()}
        self.result_names = list(filter(str.isidentifier, declarations.results))
        self.parts = {name: part for name, each in declarations.results.items() if (part := part_of(each))}
        self.results = [name for name in declarations.results if name not in self.parts]  # See `Interface.results`.
        self.queries = {
            name: Query(module.results[name], self._position(each.place), declarations)
            for name, each in declarations.results.items()
        }
        self.tests = [self._test(example) for example in declarations.examples]
        self.properties = [self._claim(claim) for claim in declarations.properties]
        self.faults += module.faults(query.value for name, query in self.queries.items() if name not in module.results)
        self._check_names()

    def profiled(self) -> Spec:
        twin = copy(self)
        twin.is_profiled = True
        return twin

    def sharing(self, names: tuple[str, ...]) -> Spec:
        twin = copy(self)
        twin.shared_names = names
        return twin

    def for_calls(self) -> Spec:
        twin = copy(self)
        twin.is_for_calls = True
        return twin

    @property
    def all_modules(self) -> list[Module]:
        return [self.module, *self.modules.values()]

    @cached_property
    def goes_deep(self) -> bool:
        """Whether its code may raise the limit on depth."""
        return any("setrecursionlimit" in each.reader.source.text for each in self.all_modules)

    def with_queries(self, expressions: dict[str, str], variables: list[str] | None = None) -> Spec:
        """The same language with more queries, from their text. With `variables`, each gives a function of those."""
        twin, resolver = copy(self), self.module.resolver
        twin.places, twin.queries = list(self.places), dict(self.queries)
        for outdated in ("interface", "mentions"):
            vars(twin).pop(outdated, None)
        for name, text in expressions.items():
            reader = CodeReader(Source.of(text, EXPRESSION_FILE))
            written = reader.expression(reader.whole_text())
            if variables is not None:
                written = thunk(written)
                written.args.args = [placed(ast.arg(each), written) for each in variables]
            resolved = resolver.expression(written, name)
            value = self._admit(resolved, reader)
            resolver.mentions[value] = resolver.mentions[resolved]
            if fault := compile_fault([placed(ast.Expr(thunk(value)), value)], reader):
                raise fault
            twin.places.append(reader.source.place(0))
            twin.queries[name] = Query(value, declaration_position(len(twin.places) - 1), reader)
        return twin

    @cached_property
    def mentions(self) -> set[str]:
        """Every global and built-in that any of the code names. `pc` and `here` are there as `@pc` and `@here`."""
        return self.module.mentions.union(*(module.mentions for module in self.modules.values()))

    @cached_property
    def imports(self) -> set[str]:
        """The top-level name of every module that any of the code imports."""
        return {name.partition(".")[0] for each in self.all_modules for name in imported_modules(each.nodes)}

    @property
    def is_sealed(self) -> bool:
        """Whether its text alone shows that a run can reach nothing outside itself."""
        return self.is_harmless and not self.has_plugins and not self.object_params

    @property
    def object_params(self) -> list[str]:
        return [name for name, (type_name, _) in self.params.items() if type_name == "object"]

    @cached_property
    def value_origins(self) -> set[Origin]:
        """Where the value of `start` may come from. A program that runs under `pc` has none."""
        whole = (each for each in self.grammar.productions if each.rule == self.grammar.start and not self.uses_pc)
        return {origin for each in whole for origin in self.on.shapes.gives(each) if origin.has_value}

    @property
    def uses_pc(self) -> bool:
        return "@pc" in self.mentions or ("jump" in self.mentions and "jump" not in self.module.resolver.top_level)

    @property
    def parses(self) -> bool:
        return PARSE in self.mentions

    @property
    def has_blocks(self) -> bool:
        return self.parses or any(True in action.signature.blocks for action in self.on.actions.values())

    def statements(self, root: Node) -> list[Any]:
        """The parts of a program that run one after another, with no action waiting for them."""
        actions = self.on.actions
        if self.uses_pc:
            return list(root.children) if root.production.key not in actions else [root]
        return outermost(root, actions)

    @cached_property
    def mutability(self) -> Mutability:
        return Mutability(self.module, {name: type_name for name, (type_name, _) in self.params.items()}, self.modules)

    @cached_property
    def interface(self) -> Interface:
        is_known = self.is_harmless and not self.parses  # Through `parse`, any code can lead to any action.

        def needs(query: Query) -> int:
            return stage_needed(query.value, self.module, self.mutability) if is_known else EXECUTED

        return Interface(
            self.params,
            self.results,
            self.result_names,
            self.parts,
            {name: needs(query) for name, query in self.queries.items()},
            [(place.file, place.line, place.column, place.text) for place in self.places],
            self.grammar.endings,
            self.grammar.options.verbatim,
            [name for name in self.declarations.hidden if name in self.declarations.states],
            [name for name in self.declarations.hidden if name not in self.declarations.states],
            "random" in self.imports and "random" not in self.modules,
            self.is_harmless,
        )

    def _position(self, place: Place) -> int:
        self.places.append(place)
        return declaration_position(len(self.places) - 1)

    def _test(self, example: Example) -> ResolvedExample:
        params = {}
        for name, node in example.params.items():
            place = self.declarations.place(node)
            if name not in self.declarations.params:
                hint = did_you_mean(name, self.declarations.params)
                self.faults.append(LanguageError(f"there is no param called {name}{hint}", example.param_places[name]))
            elif name in self.params:
                with noted_in(self.faults):
                    params[name] = read_value(name, self.params[name][0], node, place)
        return ResolvedExample(example, params, [self._claim(claim) for claim in example.claims])

    def _claim(self, claim: Claim) -> str:
        name = f"claim {len(self.queries)}"
        truth = placed(ast.UnaryOp(ast.Not(), ast.UnaryOp(ast.Not(), claim.value)), claim.value)
        value = self.module.resolver.expression(truth, name)
        self.queries[name] = Query(value, self._position(claim.place), self.declarations)
        return name

    def _check_names(self) -> None:
        declared = self.declarations
        showable = [*declared.states, *self.result_names]
        for name, place in declared.hidden.items():
            if name not in showable:
                message = f"there is no state or result called {name}{did_you_mean(name, showable)}"
                self.faults.append(LanguageError(message, place))
        whole = (self.on.actions.get(each.key) for each in self.grammar.productions if each.rule == START)
        if self.uses_pc and (action := next(filter(None, whole), None)):
            message = "pc and jump() work on the children of start, so start cannot have an action"
            self.faults.append(LanguageError(message, declared.place(action.node)))
