"""The front end: lowering and typing a language's top level, its state, its actions and its queries."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Iterable, Iterator
from copy import copy
from functools import cached_property
from typing import cast

from ..grammar.productions import Symbol
from ..language import binding
from ..language.classes import classes_by_module
from ..language.computed_names import EVALUATORS, REFLECTING, Making
from ..language.interface import NOWHERE
from ..language.names import ANSWER
from ..language.scopes import bound_names
from ..language.shapes import Origin
from ..language.spec import Spec
from ..language.syntax_trees import arguments_of, bound_name, defaults_of
from ..support.errors import LanguageError, Place
from ..support.graphs import reachable
from .infer.calls import given_by
from .infer.classes import is_instance
from .infer.primitives import RESULTS
from .infer.solver import BudgetExceeded, Need, Solver
from .infer.statements import infer
from .lower import core
from .lower.captures import cells_among
from .lower.constants import meaning_of
from .lower.control import finally_
from .lower.functions import closure
from .lower.namespace import ENDING_EARLY, HELPER, NAMED
from .lower.scope import Scope
from .lower.source import parsed
from .modules.registry import BACKENDS_IN_PYTHON, PLUGINS_IN_PYTHON, Modules
from .modules.starters import procedure
from .results import local_classes_given
from .typed import nodes as tree
from .typed.calls import Calls
from .typed.copying import doubtful_copies
from .typed.identity import doubtful_tests
from .typed.program import SOURCES, Action, Intake, Program, Source
from .typed.provenance import unshared_names
from .typed.queries import Queries
from .typed.refusals import refusals_of
from .typed.rekeying import rekeyed_dicts
from .typed.titles import doubtful_texts
from .typed.types import (
    BUILT_IN_KINDS,
    ITEM,
    LIST,
    PYTHON,
    AbstractValue,
    Kind,
    Type,
    TypeVariable,
    abstracts_within,
    block_kind,
    is_ending,
    of,
    only,
    plain,
)

WIDEST_RECORD = 2000


def typed_program(spec: Spec, queries: list[str]) -> tuple[Program, list[LanguageError]]:
    """A language's typed tree, and all that keeps it from being compiled."""
    program, problems = _typed(spec, queries, set())
    fallbacks: list[set[Hashable]] = [{PLUGINS_IN_PYTHON}] if spec.has_plugins else []
    if problems and spec.mentions & spec.backends.keys() and spec.mentions & {*EVALUATORS} and not spec.is_harmless:
        fallbacks.append({PLUGINS_IN_PYTHON, BACKENDS_IN_PYTHON})
    for objects in fallbacks if problems else ():
        other, others = _typed(spec, queries, objects)
        if not others:
            return other, []
    return program, problems


def _typed(spec: Spec, queries: list[str], objects: set[Hashable]) -> tuple[Program, list[LanguageError]]:
    """Each attempt that is refused leaves more classes to CPython."""
    best: tuple[Program, list[LanguageError]] | None = None
    while True:
        frontend, program, problems = _attempt(spec, queries, objects)
        if best is None or len(problems) <= len(best[1]):
            best = program, problems
        if not problems or not (more := frontend.refused_classes(Calls(program), problems)):
            return best
        objects = frontend.objects | more


def _attempt(spec: Spec, queries: list[str], objects: set[Hashable]) -> tuple[Frontend, Program, list[LanguageError]]:
    try:
        while True:  # Each round may find that a function needs an identity, or that a site needs Python.
            frontend = Frontend(spec, queries, objects)
            program = frontend.program()
            calls = Calls(program)
            wanted = frontend.solver.wanted_objects | _sites_for_python(frontend.solver, calls) | _named(spec, calls)
            wanted |= frontend.crossing_classes(calls)
            if (queries or spec.module.states) and _may_end_early(frontend.solver, calls):
                wanted.add(ENDING_EARLY)
            if wanted <= objects:
                break
            objects = objects | wanted
    except BudgetExceeded:
        raise LanguageError("inferring this language's types takes too long", spec.source.beginning) from None
    if _widest_record(node.type for node in calls.nodes if isinstance(node, tree.Make)) > WIDEST_RECORD:
        raise LanguageError("tuples are nested in tuples too often", spec.source.beginning)
    problems = [
        *spec.on.unfinished,
        *spec.before.unfinished,
        *_changes_that_last(calls, frontend.modules.lasting),
        *refusals_of(spec, calls),
        *_still_shared(frontend.solver),
        *_doubts(spec, calls),
        *frontend.refusals_beside_python(calls),
    ]
    return frontend, program, problems


def _may_end_early(solver: Solver, calls: Calls) -> bool:
    """Whether the top level or a state's value may halt or exit."""
    endings = {kind for kind in solver.thrown.type if is_ending(kind) and "builtins._Failure" not in kind.lineage}
    starting = reachable([*calls.program.start, calls.program.make_state], calls.callees.__getitem__) if endings else ()
    raises = (node for function in starting for node in function.nodes if isinstance(node, tree.Raise))
    return any(not node.is_again and endings & node.value.type.keys() for node in raises)


def _doubts(spec: Spec, calls: Calls) -> list[LanguageError]:
    """Where native code could give another answer than CPython's, which shows only once all the types are known."""
    sources = {each.name: each.reader.source for each in (spec.module, *spec.modules.values())}

    def place(line: tree.Line | None) -> Place:
        return sources[line.module].place_at(line.number) if line and line.module in sources else spec.source.beginning

    doubts = [*doubtful_tests(calls), *doubtful_copies(calls), *doubtful_texts(calls)]
    found = {(place(calls.line_of(node)), why) for node, why in doubts}
    return [LanguageError(why, at) for at, why in sorted(found)]


def _sites_for_python(solver: Solver, calls: Calls) -> set[Hashable]:
    """A container is converted as it is made. One of the library's other objects is made by the real class."""
    refused = {(Need.IN_PYTHON, solver.refused[node]) for node in calls.nodes if node in solver.refused}
    return refused | {
        (Need.IN_PYTHON if is_instance(abstract.kind) else Need.SHARED, origin)
        for abstract in (*solver.shared, *rekeyed_dicts(calls))
        for origin in abstract.root.origins
    }


def _named(spec: Spec, calls: Calls) -> set[Hashable]:
    """The names that text may have, whatever the job. A variable that no code reads is surely meant for a job's."""
    found: set[str] = set()
    for names, provenance in unshared_names(calls):
        found |= provenance.can_spell(names)
        if provenance.making & Making.GIVEN:
            found |= _unread_variables(spec).intersection(names)
    return {(NAMED, name) for name in found}


def _unread_variables(spec: Spec) -> set[str]:
    nodes = [node for module in spec.all_modules for node in module.nodes]
    read = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    bound = {str(bound_name(node)) for node in nodes if isinstance(node, ast.Name | ast.arg)} | {*spec.module.states}
    return {name for name in bound - read - {"self", "cls", *REFLECTING} if not name.startswith("_")}


def _still_shared(solver: Solver) -> list[LanguageError]:
    found = {(at.place_of(at.node), abstract.kind.name) for abstract, at in solver.shared.items() if at}
    message = "a {} reaches Python that cannot be made there"
    return [LanguageError(message.format(name), place) for place, name in sorted(found)]


def _changes_that_last(calls: Calls, lasting: dict[tree.Variable, Place]) -> list[LanguageError]:
    """A plugin's own data outlives each run on the VM, so native code may not change it."""
    changed = Queries(calls).changed_after_start(lasting) if lasting else []
    return [LanguageError(f"{each.name} may be changed, and would outlive the run", lasting[each]) for each in changed]


def _widest_record(types: Iterable[Type]) -> int:
    """A record holds those within it whole, so its size can double with each line of code."""
    widths: dict[AbstractValue, int] = {}

    def width(type_: Type) -> int:
        if not (abstract := only(type_)) or abstract.kind.form != "record":
            return 1
        if abstract.root not in widths:
            widths[abstract.root] = sum(width(slot.type) for slot in abstract.slots.values())
        return widths[abstract.root]

    return max(map(width, types), default=0)


class Frontend:
    def __init__(self, spec: Spec, queries: list[str], objects: set[Hashable]) -> None:
        self.spec, self.asked = spec, queries
        self.modules = Modules(spec, queries, objects)
        self.main = self.modules.main
        self.solver = Solver(self, infer, len(spec.source.text))
        self.objects, self.is_trusted = objects, self.modules.is_trusted
        self.may_reach_python = self.is_trusted or spec.is_harmless
        self.repeats = "repeat" in spec.mentions
        self.interpreted = [*dict.fromkeys(self.modules.interpreted.values())]
        self.namespace = self.modules.main_namespace if self.interpreted[0].is_used else None
        self.interpreted_names = {name for each in self.interpreted for name in each.special_names()}
        self._params = {
            name: tree.Variable(name, "machine", TypeVariable(_param_type(written)))
            for name, (written, _) in spec.params.items()
        }
        self._queries: dict[str, tree.Function] = {}
        self._defaults: list[core.Stmt] = []
        self._on: dict[str, Action] = {}

    def library(self, module: str, name: str) -> Kind:
        constant = self.modules.internal(module).own(name)
        assert isinstance(constant, core.Const), name
        return cast(Kind, constant.value)

    def variant(self, name: str) -> core.Code | None:
        found = self.modules.internal("builtins").own(f"_python_{name.lstrip('_')}")
        return meaning_of(found)  # type: ignore[no-any-return]

    def refusals_beside_python(self, calls: Calls) -> Iterator[LanguageError]:
        """What cannot be had where CPython runs some statements, which may make functions and descriptors."""
        for each in self.interpreted:
            yield from each.refusals()
            yield from each.late_calls() if each.statements and _gives_own_functions(calls) else ()
        for script in self.modules.scripts if self.namespace else ():
            for node, cls in script.classes.items():
                variables = [*(member.variable for member in cls.members.values()), *cls.added.values()]
                if any(each and PYTHON in each.slot.type for each in variables):
                    yield LanguageError("a class that may hold a descriptor is not compiled", script.place(node))

    def crossing_classes(self, calls: Calls) -> set[Hashable]:
        """The statements of the classes that have been found to reach Python, for CPython to run."""
        kinds = [kind for node in calls.nodes for kind in self.solver.uncrossed.get(node, ())]
        has_classes = any(script.classes for script in self.modules.scripts)
        return self._defining([*kinds, *local_classes_given(self.spec, calls.program)]) if has_classes else set()

    def refused_classes(self, calls: Calls, problems: list[LanguageError]) -> set[Hashable]:
        """Likewise, for the classes that a refusal is about, or else the one that it is in."""
        solver = self.solver
        found: dict[Place | None, set[Hashable]] = {}
        for node in (each for each in calls.nodes if isinstance(each, tree.Decline)):
            operands = abstracts_within(solver.operands.get(solver.refused.get(node), ()), is_entered=_is_container)
            found.setdefault(node.place, set()).update(self._defining(each.kind for each in operands))
        places = [each.place for each in problems if each.place and not found.get(each.place)]
        places += (place for script in self.modules.scripts for place in script.refused_classes())
        return self._around(places).union(*found.values())

    def _defining(self, kinds: Iterable[Kind]) -> set[Hashable]:
        readers = {each.module.name: each.module.reader for each in self.interpreted}
        classes = {kind.meaning for kind in kinds if isinstance(kind.meaning, core.Class)}
        own = (cls for cls in classes if cls.module in readers and not cls.is_library)
        return self._around([readers[cls.module].place(cls.source) for cls in own if cls.source])

    def _around(self, places: list[Place]) -> set[Hashable]:
        """A `Program` gets none, since it would have to make its classes at each call."""
        keys = {each.key_at(place) for each in self.interpreted for place in places if not self.spec.is_for_calls}
        return keys - {None, *self.objects}

    def param(self, name: str) -> tree.Variable | None:
        return self._params.get(name)

    def result(self, name: str) -> tree.Function:
        if name not in self._queries:
            self._queries[name] = self._entry(name, lambda: self._query(name))
        return self._queries[name]

    @cached_property
    def parsed_block(self) -> Type:
        """What `parse` gives, whichever rule it starts from."""
        starts = (Symbol(name, False, True) for name in self.spec.grammar.options.starts)
        return _block_of(
            self._sources({origin for each in starts for origin in self.spec.on.shapes.origins(each)}, self._on)
        )

    @cached_property
    def defining_actions(self) -> tree.Function:
        """A call of `parse` needs the defaults, and may come before the state has been made."""
        return self._entry("the defaults", lambda: self._defaults)

    def program(self) -> Program:
        spec, solver = self.spec, self.solver
        befores, actions = self._actions(spec.before), self._actions(spec.on)
        self._on = actions
        outcome = Intake(self._sources(spec.value_origins, actions), None, TypeVariable(), is_block=False)
        self._feed(outcome)
        if spec.object_params:  # Even dropping one calls Python.
            for exceptions in (solver.thrown, solver.raised):
                exceptions.admit(RESULTS["python"])
        top_level, make_state = self._entry("the top level", self._top_level), self._entry("the state", self._state)
        queries = {name: self.result(name) for name in self.asked}
        uncaught = solver.instantiate(self.library("builtins", "_uncaught").meaning, []).function
        uncaught.params[0].slot.unite(solver.thrown)
        uncaught.runs_once = True
        starters: list[tree.Function] = []
        solver.finish()
        while new := self.modules.starters[len(starters) :]:
            starters += [solver.instantiate(code, []).function for code in new]
            solver.finish()
        states = {name: each for name in spec.module.states if isinstance(each := self.main.own(name), tree.Variable)}
        for name in self.interpreted[0].owned & states.keys():  # `NativeMachine.state` looks these up.
            states[name] = self.modules.main_namespace
        return Program(
            list(self._params.values()),
            states,
            self._variables_for_classes(),
            [*starters, top_level],
            make_state,
            actions,
            befores,
            queries,
            tree.Variable("the value of start", "run", outcome.slot),
            outcome,
            solver.raised,
            uncaught,
            {(abstract.root, name): function for (abstract, name), function in solver.hooks.items()},
            solver.meetings,
        )

    def _variables_for_classes(self) -> dict[str, tree.Variable]:
        modules = classes_by_module(self.spec)
        if not any(each.names for each in modules.values()):
            return {}
        found: dict[str, object] = {}
        for script in (each for each in self.modules.scripts if each.name in modules):
            classes = modules[script.name]
            found |= {f"{script.name}:{name}": script.own(name) for name in classes.variables()}
            for name in (each for each in classes.names if classes.key or each in classes.changing):
                cls = meaning_of(script.own(name))
                if isinstance(cls, core.Class) and "enum.Enum" not in cls.kind.lineage:
                    members = {key: member.variable for key, member in cls.members.items()} | cls.added
                    found |= {f"{script.name}:{name}.{key}": each for key, each in members.items() if key[:2] != "__"}
        return {name: each for name, each in found.items() if type(each) is tree.Variable}  # Python has the shared.

    def _entry(self, name: str, statements: Callable[[], list[core.Stmt]]) -> tree.Function:
        return self.solver.instantiate(procedure(name, statements), []).function

    def _expression(self, node: ast.expr) -> core.Expr:
        """What `:=` assigns in a declaration's value is local to it."""
        scope, names = Scope(self.main), bound_names([node])
        return core.Inline(scope.declare(names, cells_among(scope, names, [node]), node), scope.value(node))

    def _query(self, name: str) -> list[core.Stmt]:
        """What a result prints is its own part of the output, also when another result names it."""
        node = self.spec.queries[name].value
        if f"{ANSWER} {name}" not in self.spec.mentions:
            return [core.Return(self._expression(node))]
        scope, answer = Scope(self.main), core.Local(name)
        asked = finally_(
            scope,
            lambda _: [core.Assign(answer, self._expression(node))],
            lambda: [core.Do(scope.helper("_leave_part", node))],
        )
        return [core.Do(scope.helper("_enter_part", node, core.Const(name))), *asked, core.Return(core.Read(answer))]

    def _top_level(self) -> list[core.Stmt]:
        scope, at = Scope(self.main), ast.Pass()
        steps = self.main.opening()
        for name, given in self._params.items():
            value = scope.reading(given, at)
            steps += scope.store(name, scope.helper("list", at, value) if LIST in given.slot.type else value, at)
        return [*steps, *self.main.top_level()]

    def _state(self) -> list[core.Stmt]:
        scope = Scope(self.main)
        steps: list[core.Stmt] = []
        for name, value in self.spec.module.states.items():
            steps.append(core.Do(scope.helper("_move", value, core.Const(self.spec.state_positions[name]))))
            steps += scope.store(name, self._expression(value), value)
        defining = [core.Do(scope.helper("_define_actions", ast.Pass()))] if self.spec.parses else self._defaults
        return [*steps, core.Do(scope.helper("_move", ast.Pass(), core.Const(NOWHERE))), *defining]

    def _actions(self, pass_: binding.Pass) -> dict[str, Action]:
        actions = {key: self._action(key, written.node) for key, written in pass_.actions.items()}
        for key, action in actions.items():
            signature, origins = pass_.actions[key][1:]
            for index, param in enumerate(action.function.params):
                slot = param.slot
                if signature.has_rest and index == signature.fixed:
                    action.rest = AbstractValue(LIST, [ITEM])
                    action.rest.origins.add(key)
                    slot.admit(of(action.rest))
                    slot = action.rest.slot(ITEM)
                sources = self._sources(origins[index], actions)
                action.intakes.append(Intake(sources, signature.conversions[index], slot, signature.blocks[index]))
                self._feed(action.intakes[-1])
        return actions

    def _action(self, key: str, written: ast.FunctionDef) -> Action:
        """The driver passes every argument, so the defaults are variables that it can read."""
        node, scope = copy(written), Scope(self.main)
        arguments = [each for each in arguments_of(written) if each is not written.args.kwarg]
        node.args = ast.arguments([], arguments, None, [], [], None, [])
        if (Need.SHARED, key) in self.objects and (rest := written.args.vararg):  # This copy is a site like any other.
            node.body = [*parsed(f"{rest.arg} = {HELPER}list({rest.arg})", rest), *node.body]
        action = Action(self.solver.instantiate(closure(scope, node)[0], []).function)
        for name, value in defaults_of(written).items():
            index = [each.arg for each in arguments].index(name)
            action.defaults[index] = variable = tree.Variable(
                f"the default of {name}", "run", action.function.params[index].slot
            )
            self._defaults.append(scope.set_global(variable, scope.value(value), value))
        return action

    def _sources(self, origins: Iterable[Origin], actions: dict[str, Action]) -> tuple[Source, ...]:
        def source(origin: Origin) -> Source:
            if origin.kind == "token":
                terminal = self.spec.grammar.terminals.get(origin.name)
                return Source(terminal.value_type if terminal else "str")
            return Source(action=actions[origin.name]) if origin.kind == "action" else Source()

        return tuple(dict.fromkeys(map(source, sorted(origins))))

    def _feed(self, intake: Intake) -> None:
        """Keep an argument as wide as all that its children may give."""

        def feed() -> None:
            intake.slot.admit(given_by(intake.sources, intake.conversion, lambda slot: slot.read(wake)))

        def wake() -> None:
            self.solver.schedule(feed)

        if intake.is_block:
            intake.slot.admit(_block_of(intake.sources, intake.conversion))
        else:
            feed()


def _gives_own_functions(calls: Calls) -> bool:
    """Whether any but the library's own functions are given to Python."""
    wrappers = (each for each in calls.functions if each.name in ("_callable_in_python", "_function_in_python"))
    kinds = (kind for each in wrappers for kind in each.params[0].slot.type)
    return any(not (isinstance(kind.meaning, core.Code) and kind.meaning.is_library) for kind in kinds)


def _is_container(kind: Kind) -> bool:
    return not kind.lineage or bool(kind.meaning.is_library)


def _block_of(sources: Iterable[Source], conversion: str | None = None) -> Type:
    block = AbstractValue(block_kind(conversion), [SOURCES])
    for source in sources:
        block.slot(SOURCES).admit(plain(Kind("source", "nothing", source)))
    return of(block)


def _param_type(written: str) -> Type:
    if written == "object":
        return RESULTS["dynamic"]
    if not written.startswith("list["):
        return plain(BUILT_IN_KINDS[written])
    items = AbstractValue(LIST, [ITEM])
    items.slot(ITEM).admit(_param_type(written.removeprefix("list[").removesuffix("]")))
    return of(items)
