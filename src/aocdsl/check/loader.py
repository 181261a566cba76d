"""Loading a language file: its declarations, its grammar, and every check that needs the whole of it."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Mapping
from contextlib import suppress

from ..grammar.grammar import Grammar
from ..grammar.productions import START
from ..ir import nodes as ir
from ..ir.effects import Effects, subjects, types_within
from ..ir.types import BOOL, NONE, Type
from ..job.job import declaration_position
from ..language.code import CodeReader, Line
from ..language.declarations import Claim, Declarations, Example
from ..language.plugins import Registry
from ..text.errors import LanguageError, UsageError, did_you_mean
from ..text.source import Source
from .actions import ActionChecker
from .checker import Checker, Pending
from .containers import UnknownContents
from .scope import ExpressionScope, FileScope, Library
from .typed import Spec, Test


def load_spec(source: Source, folder: str, backends: Mapping[str, type | str], plugins: Iterable[str]) -> Spec:
    """Load and check a language. `folder` is where it imports and borrows from."""
    registry = Registry(backends, list(plugins))
    spec = _Loader(source, folder, registry).check({})
    for name, choice in backends.items():
        if isinstance(choice, str) and name not in registry.asked:
            raise UsageError(f"this language uses no backend called {name}{did_you_mean(name, registry.asked)}")
    return spec


class _Loader:
    def __init__(self, source: Source, folder: str, registry: Registry) -> None:
        self.source, self.folder, self.registry = source, folder, registry
        self.files: dict[str, bytes | None] = {}
        self.declarations = Declarations(source)
        self.grammar = Grammar(source, folder, self._read)

    def check(self, extra_queries: dict[str, str]) -> Spec:
        try:
            return self._check(extra_queries)
        except RecursionError:
            raise LanguageError("some code in this file is nested too deeply", self.source.place(0)) from None
        except (Pending, UnknownContents) as error:  # These kinds matter only to the checker.
            raise LanguageError(error.message, error.place) from None

    def _check(self, extra_queries: dict[str, str]) -> Spec:
        declared = self.declarations
        library = Library(self.registry, self._read)
        checker, scope = library.checker, FileScope(library, declared, self.folder)
        params = [scope.variable(name, each.place) for name, each in declared.params.items()]
        for name, each in declared.states.items():
            with suppress(Pending):
                scope.state(name, each.place)
        action_checker = ActionChecker(checker, scope, self.grammar, declared.actions)
        actions = action_checker.check()
        checker.may_guess_block_types = True
        states = {scope.variable(name, at.place): scope.state(name, at.place) for name, at in declared.states.items()}
        for name in (*declared.defs, *declared.uses):
            scope.lookup(name, self.source.place(0))
        queries = {name: scope.result(name, each.place) for name, each in declared.results.items()}
        tests = [self._test(scope, example, queries) for example in declared.examples]
        properties = [self._claim(scope, claim, queries) for claim in declared.properties]
        for name, text in extra_queries.items():
            queries[name] = _extra_query(scope, name, text)
        checker.finish()
        snapshots = _snapshots(checker, states, [action.function for action in actions.values()])
        spec = Spec(
            declarations=declared,
            grammar=self.grammar,
            shapes=action_checker.shapes,
            params={param: scope.defaults[param] for param in params},
            constants={variable: value for variable, value, _ in checker.constants.values()},
            states=states,
            actions=actions,
            results=list(declared.results),
            queries=queries,
            tests=tests,
            properties=properties,
            backends=checker.backends,
            snapshots=snapshots,
            plugin_functions=checker.plugin_functions,
            places=library.places,
            files=self.files,
            is_all_bundled=self.registry.is_all_bundled,
            with_queries=lambda more: self.check(extra_queries | more),
        )
        _check_effects(spec)
        return spec

    def _read(self, path: str) -> Source | None:
        if path not in self.files:
            self.files[path] = None
            with suppress(OSError), open(path, "rb") as file:
                self.files[path] = file.read()
        data = self.files[path]
        return None if data is None else Source.of(data, path, LanguageError)

    def _test(self, scope: FileScope, example: Example, queries: dict[str, ir.Function]) -> Test:
        params = {}
        for name, node in example.params.items():
            if name not in self.declarations.params:
                hint = did_you_mean(name, self.declarations.params)
                raise LanguageError(f"there is no param called {name}{hint}", scope.place(node))
            params[name] = scope.literal(node, scope.variable(name, example.place).type)[1]
        return Test(example, params, [self._claim(scope, claim, queries) for claim in example.claims])

    def _claim(self, scope: FileScope, claim: Claim, queries: dict[str, ir.Function]) -> str:
        name = f"claim {len(queries)}"
        negated = ast.copy_location(ast.UnaryOp(ast.Not(), claim.value), claim.value)
        truth = ast.copy_location(ast.UnaryOp(ast.Not(), negated), claim.value)
        queries[name] = scope.library.checker.expression(name, truth, scope, "query", BOOL)
        queries[name].position = scope.library.position(claim.place)
        return name


def _extra_query(scope: FileScope, name: str, text: str) -> ir.Function:
    source = Source.of(text, "<expression>")
    reader = CodeReader(source)
    node = reader.expression([Line(number, 0, line) for number, line in enumerate(source.text.split("\n"), 1)])
    function = scope.library.checker.expression(name, node, ExpressionScope(scope, reader.place), "query", None)
    function.position = scope.library.position(source.place(0))
    return function


def _snapshots(checker: Checker, states: Iterable[ir.Variable], actions: list[ir.Function]) -> dict[Type, ir.Function]:
    """The `snapshot` methods that `repeat` compares states by, where they are action code."""
    if "run_repeat" not in Effects(actions).of(*actions):
        return {}
    fields = {type_: backend.fields for type_, backend in checker.backends.items()}
    held = {type_ for state in states for type_ in types_within(state.type, fields)}
    types = [type_ for type_ in checker.backends if type_ in held and hasattr(type_.cls, "snapshot")]
    methods = {type_: checker.backend(type_).method("snapshot") for type_ in types}
    checker.finish()
    usable = (type_ for type_, each in methods.items() if len(each.params) == 1 and each.returns != NONE)
    return {type_: methods[type_] for type_ in usable if not methods[type_].obstacle}


def _check_effects(spec: Spec) -> None:
    """Refuse built-ins where they have no meaning, and state that is read before it is made."""
    declared, effects = spec.declarations, spec.effects
    made: set[object] = set()
    for state, function in spec.states.items():
        facts = effects.of(function)
        needed = {*subjects(facts, "reads"), *subjects(facts, "assigns")} - made
        if other := next((other for other in spec.states if other in needed), None):
            message = f"{state.name} needs {other.name}, which is not made yet"
            raise LanguageError(message, declared.states[state.name].place)
        made.add(state)
    for function in (*spec.states.values(), *spec.queries.values()):
        used = effects.of(function, through_blocks=False)
        for name in (name for name in ("run_emit", "run_halt", "run_jump") if name in used):
            message = f"{name.removeprefix('run_')}() belongs in an action, or in a def that one calls"
            raise LanguageError(message, spec.places[declaration_position(function.position)])
    for production in spec.grammar.productions:
        if production.rule == START and production.key in spec.actions and spec.action_facts & {"run_jump", "run_pc"}:
            message = "pc and jump() work on the children of start, so start cannot have an action"
            raise LanguageError(message, declared.place(declared.actions[spec.actions[production.key].function.name]))
