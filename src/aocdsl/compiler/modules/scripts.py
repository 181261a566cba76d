"""A language's own Python, and that of the files beside it, whose top level runs as part of each run."""

from __future__ import annotations

import ast
import builtins
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cached_property
from importlib import import_module

from ...language import module as language
from ...language.names import PARSE
from ...language.scopes import SymbolTable, bound_names, mentioned
from ...language.syntax_trees import all_nodes, declared_globals, decorator_names, defaults_of, imported_name, own_nodes
from ...support.catalog import SUFFIX, portable
from ...support.errors import Place
from ..lower import core
from ..lower.captures import captured_by, lasting_closures
from ..lower.classes import class_of
from ..lower.constants import constant
from ..lower.desugaring import as_class
from ..lower.functions import closure
from ..lower.imports import OnlyInPython, imported
from ..lower.namespace import ENDING_EARLY, HELPER, LOCALS, Meaning, ModuleRegistry, Namespace, SharedVariable, span
from ..lower.scope import Scope, Unsupported
from ..typed.nodes import Variable, run_variable
from ..typed.types import BOOL, UNSET, Kind
from .annotations import first_failing
from .interpreted import CALLED_BACK, Interpreted
from .starters import procedure, run_at_start


class ScriptModule(Namespace):
    written: language.Module
    counts_steps = True

    def __init__(
        self,
        interpreted: Interpreted,
        registry: ModuleRegistry,
        beside: Callable[[language.Module, str, int], Namespace | None],
        params: Collection[str] | None = None,
        queries: Collection[ast.expr] = (),
    ) -> None:
        """`params` are given for the language's own file, whose names no other module can reach."""
        written = interpreted.module
        super().__init__(written.name, registry)
        self.title, self._interpreted = written.title, interpreted
        self._namespace = run_variable(f"the namespace of {self.name}") if interpreted.key else registry.main_namespace
        self.written, self._beside, self._params, self._queries = written, beside, params, queries
        self.statements = [self._expanded(as_class(node)) for node in written.statements]
        self._in_python = {self.statements[index]: index for index in interpreted.statements}
        if "__file__" in written.mentions:  # The run asks for it, since a built language moves when it is installed.
            asking = f"__file__ = {HELPER}_host_list('', 'path', {portable(self.name)!r})[0]"
            self.statements[:0] = ast.parse(asking).body
        nodes = all_nodes([*self.statements, *written.running, *queries])
        self._reassigned = {*declared_globals(nodes), *(params or ()), *written.states}
        bound = [(name, node) for node in self.statements for name in bound_names([node])]
        self._binders, self._counts = dict(bound), Counter(name for name, _ in bound)
        self._read_past_locals = _read_by_local_classes(nodes, self.statements)
        self._defs = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
        self._recursive = set(map(span, written.recursive))  # By place, since a class's body is copied.
        self._names = {*self._binders, *self._reassigned, *interpreted.owned}
        self._has_namespace = bool(interpreted.needed or (interpreted.evaluators and interpreted.is_used))
        self._resolving: set[str] = set()

    def place(self, node: ast.AST) -> Place:
        return self.written.reader.place(node)

    def may_recurse(self, function: ast.AST) -> bool:
        return span(function) in self._recursive

    def defines(self, method: str) -> bool:
        return method in self._defs

    def is_defined_yet(self, name: str) -> Variable | None:
        return self._used_early.get(name)

    def latest_binder(self, name: ast.expr) -> ast.stmt | None:
        spelled, latest = ast.unparse(name), None
        binders = [] if spelled in self._reassigned else SymbolTable(self.statements).bindings.get(spelled, [])
        if len(binders) < 2:
            return next((each for each in binders if isinstance(each, ast.stmt)), None)
        # It goes by the lines, since a def that replaces a base's may have moved up.
        later = [node for node in self.statements if _end_of(node) > (name.lineno, name.col_offset)]
        holder = min(later, key=_end_of, default=None)
        for node in self.statements:
            is_binder = spelled in bound_names([node])
            if node is holder:
                return latest if isinstance(node, ast.ClassDef) or not is_binder else None
            latest = node if is_binder else latest
        return None

    def import_path(self, name: str) -> str:
        node = self._binders.get(name) if self._counts[name] == 1 and name not in self._reassigned else None
        if not isinstance(node, ast.Import | ast.ImportFrom):
            return ""
        path = next((each.name for each in node.names if each.asname == name), name)
        return f"{node.module}.{path}" if isinstance(node, ast.ImportFrom) else path

    def imported(self, name: str, level: int = 0) -> Namespace:
        return self._beside(self.written, name, level) or super().imported(name, level)

    def submodule(self, name: str) -> Namespace | None:
        written = self.written
        is_there = written.is_package and f"{written.home}{written.name}.{name}" in self.registry.spec.modules
        return self.imported(name, level=1) if is_there else None

    def resolve(self, name: str) -> Meaning | None:
        if inner := self.submodule(name):  # Importing that sets the name, so the order would decide any other value.
            binders = [node for node in self.statements if name in bound_names([node])]
            sources = {self.imported(each.module or "", each.level) for each in binders if type(each) is ast.ImportFrom}
            if name in self._reassigned or len(sources) < len(binders) or sources - {self, inner}:
                return core.Const(Kind(name, "nothing", core.Uncompiled(f"{inner.name}, which is also a variable,")))
            if inner not in sources:
                return inner.as_value()
        if name not in self._names or name in self._resolving:
            return None
        is_shared = name in self._interpreted.shared
        if self._counts[name] == 1 and name not in self._reassigned and not is_shared:
            self._resolving.add(name)
            with suppress(Unsupported):  # Its statement is then unsupported.
                if known := self._constant(name, self._binders[name]):
                    return known
        is_sure = self._params is not None and name in self._set_in_time and ENDING_EARLY not in self.registry.objects
        variable = run_variable(name) if is_sure else run_variable(name, UNSET)
        if not is_shared:
            return variable
        return SharedVariable(**vars(variable), namespace=self._namespace, is_pythons=name in self._interpreted.owned)

    def own(self, name: str) -> Meaning | None:
        return None if name in self._resolving and name not in self._meanings else super().own(name)

    def _constant(self, name: str, node: ast.stmt) -> Meaning | None:
        scope = Scope(self)
        match node:
            case ast.ClassDef() if node.name == name:
                return core.Const(class_of(scope, node, lambda own: self._meanings.update({name: own})).own_kind)
            case _ if type(node).__name__ == "TypeAlias":  # Python 3.11 has no such node.
                return self.helper("_Alias")
            case _ if name not in self._set_in_time:
                return None
            case ast.Import() | ast.ImportFrom() if getattr(node, "module", None) != "__future__":
                alias = next(each for each in node.names if name == imported_name(each))
                source, meaning = imported(self, node, alias)
                return meaning if isinstance(meaning, core.Const) or source.is_library else None
            case ast.FunctionDef(decorator_list=[]) if all(
                constant(scope, each) for each in defaults_of(node).values()
            ):
                code = closure(scope, node)[0]
                code.is_made_once = True
                return None if code.held else core.Const(code.kind)
            case ast.Assign(targets=[ast.Name()], value=value) | ast.AnnAssign(value=ast.expr() as value):
                return constant(scope, value)
            case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
                pairs = zip(targets, values, strict=False) if len(targets) == len(values) else ()
                return next((constant(scope, value) for target, value in pairs if ast.unparse(target) == name), None)
        return None

    def _expanded(self, node: ast.stmt) -> ast.stmt:
        """`from module import *`, with the names that are used spelled out."""
        if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
            with suppress(Exception):  # The module's own code may fail as it is imported.
                wanted = sorted(name for name in self.written.mentions if name.isidentifier() and name[0] != "_")
                names = [ast.alias(name) for name in self._exported(node, wanted)]
                return ast.copy_location(ast.ImportFrom(node.module, names, node.level), node)
        return node

    def _exported(self, node: ast.ImportFrom, names: list[str]) -> list[str]:
        try:
            source = self.imported(node.module or "", node.level)
        except OnlyInPython:
            if not self.registry.is_trusted:
                raise
            return [name for name in names if _is_exported(node.module or "", name)]
        names = [name for name in names if not source.is_library or _is_exported(source.name, name)]
        return list(filter(source.own, names))

    @cached_property
    def _set_in_time(self) -> set[str]:
        """The names that surely have a value before any code that mentions them can run."""
        later: dict[str, set[str]] = {}  # What the body of each def or class mentions.
        reached: set[str] = set()
        timely = set(self._params or ())
        steps = [(node, bound_names([node]) if _always_binds(node) else set()) for node in self.statements]
        for node, names in [*steps, *((value, {name}) for name, value in self.written.states.items())]:
            new = self._mentioned([node])
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name not in reached:
                later.setdefault(node.name, set()).update(new)
                runs_now = (each.id for each in own_nodes(_heads(node)) if isinstance(each, ast.Name))
                new = new if _may_call(node) or self.defines("__init_subclass__") else set(runs_now)
            while new := new - reached:
                reached |= new
                new = {name for each in new for name in later.get(each, ())}
            if reached.isdisjoint(self._interpreted.evaluators):  # Their text may call any def.
                timely |= names - reached
        return timely - self._read_past_locals

    @cached_property
    def _used_early(self) -> dict[str, Variable]:
        """A flag for each class that the code above its statement may use."""
        classes = [index for index, node in enumerate(self.statements) if isinstance(node, ast.ClassDef)]
        definitions: dict[str, ast.stmt] = {}
        reached: set[str] = set()
        flags = {}
        for node in self.statements[: classes[-1] + 1] if classes else ():
            new: list[ast.AST] = [node]
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                if isinstance(node, ast.ClassDef) and node.name in reached and self._counts[node.name] == 1:
                    flags[node.name] = run_variable(f"{node.name} is defined", BOOL)
                definitions[node.name] = node
                new = [each for each in own_nodes(_heads(node)) if isinstance(each, ast.Call)]
            while names := self._mentioned(new) - reached:
                reached |= names
                new = [definitions[name] for name in names if name in definitions]
        return flags

    def _mentioned(self, code: list[ast.AST]) -> set[str]:
        """Through `parse`, code leads to every action, and so to whatever those name."""
        names = mentioned(code)
        imports = self.registry.parses_in_modules and any(
            isinstance(each, ast.Import | ast.ImportFrom) for each in all_nodes(code)
        )
        if imports or ("parse" in names and PARSE in self.written.mentions):
            return names | mentioned([*self.written.actions.values(), *self.written.befores.values()])
        return names

    def top_level(self) -> list[core.Stmt]:
        """Names that no function mentions are locals of the top level, which makes them faster and more exact."""
        scope = Scope(self)
        scope.names[LOCALS] = core.Const(None)
        # A global's generator outlives the top level, and `eval` would take a local for one of a comprehension's.
        if self._params is not None and not self.closes_generators and not self._interpreted.evaluators:
            closures = lasting_closures(scope, self.statements)
            shared = {name for each in closures for name in captured_by(each)} | self._reassigned
            shared |= self._read_past_locals | self._interpreted.shared
            shared |= mentioned([*self.written.running, *self._queries])
            shared |= mentioned(node for node in own_nodes(self.statements) if isinstance(node, ast.ClassDef))
            private = (name for name in self._binders.keys() - shared if not isinstance(self.own(name), core.Const))
            scope.declare(private, (), ast.Pass())
        if part := first_failing(self.statements, self._is_given):
            return [core.Do(scope.unsupported(part, "Python evaluates this annotation, which may fail: quote it"))]
        steps = (step for node in self.statements for step in self._lowered(scope, node))
        return [*steps, *scope.close_dropped(ast.Pass())]

    def _lowered(self, scope: Scope, node: ast.stmt) -> list[core.Stmt]:
        """For a statement that CPython runs, native code then takes the values of the names that it has bound."""
        if (index := self._in_python.get(node)) is None:
            return scope.block([node])
        interpreted, main = self._interpreted, scope.reading(self.registry.main_namespace, node)
        running = core.Do(scope.helper("_interpret", node, main, core.Const(interpreted.key), core.Const(index)))
        if index in interpreted.twins:
            return [*scope.block([node]), running]
        steps: list[core.Stmt] = [running]
        for name in sorted(bound_names([node]) - interpreted.owned - {"*"}):
            value = scope.helper("_global_of", node, scope.reading(self._namespace, node), core.Const(name))
            is_code = isinstance(node, ast.ClassDef | ast.Import)
            steps += scope.store(name, scope.helper("_as_python", node, value) if is_code else value, node)
        return steps

    def refused_classes(self) -> list[Place]:
        """Those of a top level that has been lowered. Inference would stop at the first."""
        classes = (node for node in self.statements if isinstance(node, ast.ClassDef))
        return [self.place(node) for node in classes if node not in self.classes]

    def opening(self) -> list[core.Stmt]:
        """What makes the module's namespace in Python, if it needs one."""
        interpreted, scope, at = self._interpreted, Scope(self), ast.Pass()
        main = scope.reading(self.registry.main_namespace, at)
        if not interpreted.is_used:
            return [scope.set_global(self._namespace, self._plain_namespace(), at)] if interpreted.needed else []
        if interpreted.key and not self._has_namespace:
            return []
        key = core.Const(interpreted.key)
        made = scope.helper("_namespace_of", at, main, key) if interpreted.key else scope.helper("_main_namespace", at)
        steps = [scope.set_global(self._namespace, made, at)]
        if fixed := " ".join(sorted(interpreted.compiled_in())):
            steps.append(core.Do(scope.helper("_watch", at, scope.reading(self._namespace, at), core.Const(fixed))))
        named = interpreted.built_ins | ({"emit"} if "print" in interpreted.built_ins else set())
        for name in (each for each in CALLED_BACK if each in named):
            function = scope.built_in(name.replace("@", "_read_"), at)
            given = scope.reading(self._namespace, at), core.Const(name), function
            steps.append(core.Do(scope.helper("_call_back", at, *given)))
        if any(isinstance(node, ast.With) or getattr(node, "finalbody", None) for node in interpreted.nodes):
            steps.append(core.Do(scope.op("catches", at, scope.built_in("_Unwinding", at))))
        return steps

    def globals_for_text(self) -> Variable:
        if not self._has_namespace:  # It is made only if the call can be reached.
            self._has_namespace = True
            run_at_start(
                self, self.name, [Scope(self).set_global(self._namespace, self._plain_namespace(), ast.Pass())]
            )
        return self._namespace

    def _plain_namespace(self) -> core.Expr:
        return Scope(self).helper("_plain_namespace", ast.Pass(), core.Const(self.title))

    def _is_given(self, name: str) -> bool:
        """Whether a name may have a value that no statement of the top level gave it."""
        with suppress(Unsupported):
            return name in self._reassigned or hasattr(builtins, name) or self.built_in(name) is not None
        return True

    @cached_property
    def _starter(self) -> core.Code:
        has_started, scope, at = run_variable(f"{self.name} has started", BOOL), Scope(self), ast.Pass()
        test, mark = scope.reading(has_started, at), scope.set_global(has_started, core.Const(True), at)
        return procedure(self.name, lambda: [core.If(test, [], [mark, *self.opening(), *self.top_level()])])

    def start(self) -> list[core.Stmt]:
        parent = "" if self.name.endswith(SUFFIX) else self.name.rpartition(".")[0]
        first = self.imported(parent).start() if parent else []
        return [*first, core.Do(core.Call(core.Const(self._starter.kind), []))]


def _end_of(node: ast.stmt) -> tuple[int, int]:
    return node.end_lineno or 0, node.end_col_offset or 0


def _read_by_local_classes(nodes: list[ast.AST], statements: list[ast.stmt]) -> set[str]:
    """A class body that reads a name before binding it gets the global, even past a function's variable."""
    names = set()
    for node in nodes:
        if isinstance(node, ast.ClassDef) and node not in statements:
            read = (each for each in own_nodes(node.body) if isinstance(each, ast.Name) and type(each.ctx) is ast.Load)
            names |= {each.id for each in read} & bound_names(node.body)
    return names


def _is_exported(module: str, name: str) -> bool:
    """The library's modules have names of their own beside those that Python's have."""
    real = import_module(module)
    return name in getattr(real, "__all__", dir(real))


def _always_binds(node: ast.stmt) -> bool:
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return node.value is not None and not bound_names([node.value])
    return isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom)


def _heads(node: ast.FunctionDef | ast.ClassDef) -> list[ast.AST]:
    """What runs as a def or a class is defined."""
    if isinstance(node, ast.FunctionDef):
        return [*node.decorator_list, *defaults_of(node).values()]
    parts = (
        _heads(each)
        if isinstance(each, ast.FunctionDef | ast.ClassDef)
        else [getattr(each, "value", None) or ast.Pass()]
        for each in node.body
    )
    return [*node.decorator_list, *node.bases, *(head for heads in parts for head in heads)]


def _may_call(node: ast.FunctionDef | ast.ClassDef) -> bool:
    """Whether a decorator of the file's own might run what it is given at once."""
    return bool(decorator_names(node) - {"cache", "lru_cache", "dataclass", "total_ordering", "unique"})
