"""Choosing the statements of a top level that CPython runs, as it would on the VM. See `vm/interpreted.py`.

    SCALE = 10                            both sides run this
    state moves = 0                       stays native, and each new value is copied to Python
    def cost(a): return a.x * SCALE       both sides have this def, since it is only ever called
    class Node:                           native code cannot own this class, so CPython runs its statement
        def __lt__(self, other): return cost(self) + moves < cost(other)

Such a statement takes with it the defs, classes and imports that it names. Its methods so run at the VM's speed,
and can outlive the run.
"""

from __future__ import annotations

import ast
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property

from ...language.computed_names import ASSIGNING, EVALUATORS
from ...language.module import DEFINITIONS, Module
from ...language.names import ANSWER, ASSIGN, BUILT_IN_NAMES, PARSE, RERUN, RUN_FUNCTIONS
from ...language.scopes import bound_names, mentioned
from ...language.spec import Spec
from ...language.syntax_trees import (
    all_nodes,
    attribute_stores,
    declared_globals,
    defaults_of,
    imported_modules,
    last_name,
    own_nodes,
)
from ...support.catalog import SUFFIX
from ...support.errors import LanguageError, Place
from ...support.graphs import reachable
from ..lower.desugaring import as_class

INTERPRETED = "interpreted"  # Among a registry's objects, with a module's key and the index of a statement.
# The notation's built-ins that such code calls back for, and those that it cannot have.
CALLED_BACK = ("emit", "error", "fail", "halt", "input", "jump", "parse", "@output", "@pc", "@source")
OUT_OF_REACH = {"Block", "frame", "repeat", "rerun", "@here", PARSE, RERUN}
# Each run has its own of these modules, and only one side can keep that.
WITH_STATE = {"random", "time"}
NATIVE_MEMBERS_OF_SYS = {"getrecursionlimit", "modules", "setrecursionlimit", "stderr"}
USE_GLOBALS = {"eval", "exec", "globals"}
ENDED_BY_THE_VM = {"atexit", "threading"}
AFTER_THE_RUN = ("__eq__", "__format__", "__hash__", "__repr__", "__str__")
Import = ast.Import | ast.ImportFrom


class Interpreted:
    """What CPython runs of one module."""

    def __init__(self, key: str, module: Module, modules: dict[str, Interpreted]) -> None:
        """`modules` are all of the language's, by key. That of its own file is empty."""
        self.key, self.module, self._modules = key, module, modules
        self.statements: set[int] = set()
        self.twins: set[int] = set()  # Those that native code runs too, for its own use.
        self.needed: set[str] = set()  # The globals that Python's namespace has.
        self.owned: set[str] = set()  # Those that Python may assign at any time, so that only it has them.
        self.built_ins: set[str] = set()
        self.is_assigned_by_text = False

    @cached_property
    def shared(self) -> set[str]:
        """The globals that are one variable for both sides."""
        return self.needed - {name for index in self.twins for name in self._bound[index]}

    @property
    def is_used(self) -> bool:
        """Whether any of the language's modules needs a namespace of the VM's."""
        return any(each.statements or each.built_ins or each.is_assigned_by_text for each in self._modules.values())

    @cached_property
    def evaluators(self) -> set[str]:
        """Which of `eval` and its kin the module names."""
        return self.module.mentions.intersection(EVALUATORS).difference(self.module.resolver.top_level)

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return all_nodes(self.module.statements[index] for index in self.statements)

    def special_names(self) -> Iterator[str]:
        """Those of the defs that CPython runs, and "except" if it runs code that can look at an exception."""
        for node in self.nodes:
            if isinstance(node, ast.FunctionDef):
                yield node.name
            if (isinstance(node, ast.ExceptHandler) and node.name) or isinstance(node, ast.With):
                yield "except"

    def key_at(self, place: Place) -> Hashable:
        """What stands for the statement around a place, if that has a class or is interpreted already."""
        source = self.module.reader.source
        for index, node in enumerate(self.module.statements):
            first = source.place_at(min(each.lineno for each in (node, *getattr(node, "decorator_list", ()))))
            is_around = first.file == place.file and first.line <= place.line <= source.place_at(_last_line(node)).line
            if is_around and (index in self.statements or _has_class(node)):
                return INTERPRETED, self.key, index
        return None

    def take(self, index: int, may_be_twin: bool = False) -> None:
        """Have CPython run a statement."""
        if index in self.statements:
            return
        self.statements.add(index)
        node, bound = self.module.statements[index], self._bound[index]
        nodes = all_nodes([node])
        if may_be_twin and self._can_be_twin(node, bound):
            self.twins.add(index)
        elif not isinstance(node, DEFINITIONS | ast.Assign | ast.AnnAssign):
            self.owned |= bound
        self.owned |= declared_globals(nodes) | {*_assigned_by_call(nodes)}
        for name in _in_types(nodes) & {*self.module.resolver.top_level}:
            self.need(name, is_type=True)
        for name in self.module.resolver.mentions[node] | bound | self.owned:
            self.need(name)
        self._follow_imports(node)
        for other, each in enumerate(self.module.statements):
            is_subclass = isinstance(each, ast.ClassDef) and bound & mentioned(each.bases) and _has_class(node)
            if is_subclass or _has_names_for_all(each):
                self.take(other, may_be_twin=not is_subclass)

    def need(self, name: str, is_type: bool = False) -> None:
        """Give Python a global. Native code has no true value for an alias or a `TypeVar`."""
        if name not in self.module.resolver.top_level:
            self.built_ins.add(name)
        elif name not in self.needed or is_type:
            self.needed.add(name)
            for index in (index for index, names in enumerate(self._bound) if name in names):
                node, is_new = self.module.statements[index], index not in self.statements
                is_alias = is_type and _is_assignment(node)
                if is_alias or _defines(node, name) or (_is_literal(node) and self._is_fixed(name)):
                    self.take(index, may_be_twin=True)
                for part in mentioned([node]) if is_alias and is_new else ():
                    self.need(part, is_type=True)

    def share_with_text(self, names: set[str], spec: Spec) -> None:
        """Give Python the names that the text of `eval` or `exec` may have. Variables and defs stay compiled."""
        module, of_the_run = self.module, {*RUN_FUNCTIONS, *spec.backends, "Block", "__file__"}
        own = {*module.resolver.top_level}
        if names & ASSIGNING:
            self.is_assigned_by_text = True
            undefined = module.mentions - BUILT_IN_NAMES - of_the_run
            self.owned |= names & (own | undefined) - {"*", *self._imported_for_good()}
        self.built_ins |= names & of_the_run - (set() if spec.parses else {"parse"})
        indices = [index for index, bound in enumerate(self._bound) if bound & names]
        compiled = {name for index in indices if self._stays_compiled(index) for name in self._bound[index]}
        self.needed |= self.owned & compiled | self.owned - own
        for name in sorted({name for index in indices for name in self._bound[index]} & names - compiled):
            self.need(name)
        self.needed |= names & own
        for index, node in enumerate(module.statements):
            if _has_names_for_all(node) and self.evaluators & USE_GLOBALS:
                self.take(index, may_be_twin=True)
            for _, source in self._modules_named(node) if index in indices else ():
                for name in source.module.resolver.top_level:
                    source.need(name)
        self.twins = {index for index in self.twins if not self._bound[index] & self.owned}

    def compiled_in(self) -> set[str]:
        """The built-ins and imports that compiled code uses, and would go on using if text gave them new values."""
        if not self.is_assigned_by_text:
            return set()
        module = self.module
        only_pythons = {*all_nodes(module.statements[index] for index in self.statements - self.twins)}
        used = {node.id for node in module.nodes if isinstance(node, ast.Name) and node not in only_pythons}
        return used & {*self._imported_for_good(), *BUILT_IN_NAMES.difference(module.resolver.top_level)}

    def _stays_compiled(self, index: int) -> bool:
        """A def that may be replaced is called through Python, which is then quicker at running it too."""
        node = self.module.statements[index]
        if not isinstance(node, ast.FunctionDef):
            return not (_has_class(node) or any(isinstance(each, Import) for each in own_nodes([node])))
        mentions = self.module.resolver.mentions[node]
        needs_run = mentions & {*OUT_OF_REACH, "sys"} or any(name.startswith(ANSWER) for name in mentions)
        return node.name not in self.owned or bool(needs_run)

    def _imported_for_good(self) -> Iterator[str]:
        """Native code must keep its own `sys`, and its own modules beside the file."""
        for index, node in enumerate(self.module.statements):
            if isinstance(node, Import) and ("sys" in imported_modules([node]) or any(self._beside(node))):
                yield from self._bound[index]

    def refusals(self) -> Iterator[LanguageError]:
        module, types = self.module, {*all_nodes(_annotations(self.nodes))}
        top_level = module.resolver.top_level
        missing = self.built_ins & OUT_OF_REACH | {name for name in self.built_ins if name.startswith(ANSWER)}
        missing = {name.removeprefix("@").partition(" ")[0] for name in missing}
        for node in self.nodes:
            names = {*imported_modules([node])} & ENDED_BY_THE_VM
            if isinstance(node, ast.Name) and node not in types and node.id not in top_level:
                names = {node.id.removeprefix("@")} & missing
            elif "sys" in imported_modules(module.nodes) and isinstance(node, ast.Attribute | ast.alias):
                names = {getattr(node, "attr", None) or getattr(node, "name", "")} & NATIVE_MEMBERS_OF_SYS
            for name in names:
                title = "a result" if f"@{name}" == ANSWER else name
                yield self._refusal(f"a class that CPython has to run cannot use {title}", node)
        yield from self._refused_imports()
        classes = {name for index in self.statements for name in self._bound[index]} & self.shared
        for node in module.nodes if RERUN in module.mentions else ():
            is_native_handler = isinstance(node, ast.ExceptHandler) and node not in self.nodes
            if is_native_handler and classes & mentioned(filter(None, [getattr(node, "type", None)])):
                yield self._refusal("this may have to catch another run's class, which CPython has made", node)

    def late_calls(self) -> Iterator[LanguageError]:
        """Results are copied and shown after the run, when a compiled function can no longer be called."""
        fields = {each.attr for each in attribute_stores(self.module.nodes)}
        fields |= {last_name(each.target) for each in self.nodes if isinstance(each, ast.AnnAssign)}
        variables = self.shared - {name for index in self.statements for name in self._bound[index]}
        defs = [each for each in self.nodes if isinstance(each, ast.FunctionDef)]

        def called_in(name: str) -> list[ast.expr]:
            nodes = all_nodes(each for each in defs if each.name == name)
            return [each.func for each in nodes if isinstance(each, ast.Call)]

        for name in sorted(reachable(AFTER_THE_RUN, lambda each: map(last_name, called_in(each)))):
            for callee in called_in(name):
                held = fields if isinstance(callee, ast.Attribute) else variables
                if isinstance(callee, ast.Subscript) or last_name(callee) in held:
                    yield self._refusal("this may call a compiled function after the run, to show a result", callee)

    def _refused_imports(self) -> Iterator[LanguageError]:
        twins = [self.module.statements[index] for index in self.twins]
        kept = {name for each in self._modules.values() for name in imported_modules(each.nodes)} & WITH_STATE
        for node in (each for each in self.module.nodes if isinstance(each, Import)):
            if node not in self.nodes:
                for name in sorted(kept & {*imported_modules([node])}):
                    yield self._refusal(f"{name} cannot be imported here, since a class in CPython uses it", node)
            elif any(self._beside(node)) and (node not in twins or node.names[0].name == "*"):
                yield self._refusal("a class that CPython has to run cannot use this import", node)
        aliases = {alias.asname or alias.name for node in twins for alias, _ in self._modules_named(node)}
        reads = {each.value for each in self.nodes if isinstance(each, ast.Attribute) and type(each.ctx) is ast.Load}
        for use in (each for each in self.nodes if isinstance(each, ast.Name) and each.id in aliases):
            if use not in reads:
                yield self._refusal(f"a class that CPython has to run can only read from {use.id}", use)

    def follow_attributes(self) -> bool:
        """Give Python the `name` of each `module.name`, for the modules beside the file. False if it has them all."""
        nodes = all_nodes(self.module.statements[index] for index in self.statements)
        sources = {alias.asname or alias.name: each for node in nodes for alias, each in self._modules_named(node)}
        has_grown = False
        for node in nodes:
            match node:
                case ast.Attribute(ast.Name(owner), name) if owner in sources:
                    source = sources[owner]
                    if name in source.module.resolver.top_level and name not in source.needed:
                        source.need(name)
                        has_grown = True
        return has_grown

    def _follow_imports(self, node: ast.stmt) -> None:
        for alias, source in self._beside(node):
            if isinstance(node, ast.ImportFrom):
                source.need(alias.name)
        if kept := {*imported_modules(all_nodes([node]))} & WITH_STATE:
            for each in self._modules.values():
                for index, other in enumerate(each.module.statements):
                    if kept & {*imported_modules([other])}:
                        each.take(index)

    def _beside(self, node: ast.AST) -> Iterator[tuple[ast.alias, Interpreted]]:
        """The names of an import that come from the language's other modules."""
        for alias in node.names if isinstance(node, Import) else ():
            name = getattr(node, "module", None) or alias.name
            if source := self._modules.get(name if name.endswith(SUFFIX) else self.module.home + name):
                yield alias, source

    def _modules_named(self, node: ast.AST) -> Iterable[tuple[ast.alias, Interpreted]]:
        return self._beside(node) if isinstance(node, ast.Import) else ()

    def _can_be_twin(self, node: ast.stmt, bound: set[str]) -> bool:
        """Whether nothing could show that there are two of what a statement makes."""
        if isinstance(node, Import) and WITH_STATE & {*imported_modules([node])}:
            return False
        if not all(map(self._is_fixed, bound - {"*"})):
            return False
        if not isinstance(node, ast.FunctionDef):
            return isinstance(node, Import) or _is_literal(node)
        has_literals = all(isinstance(each, ast.Constant) for each in defaults_of(node).values())
        is_plain = has_literals and not node.decorator_list and not _has_class(node)
        return is_plain and node.name not in self._used_as_values and not self.module.recursive & {*all_nodes([node])}

    def _is_fixed(self, name: str) -> bool:
        return self._counts[name] == 1 and name not in self._reassigned

    def _refusal(self, message: str, node: ast.AST) -> LanguageError:
        return LanguageError(message, self.module.reader.place(node))

    @cached_property
    def _bound(self) -> list[set[str]]:
        return [bound_names([node]) for node in self.module.statements]

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(name for names in self._bound for name in names)

    @cached_property
    def _reassigned(self) -> set[str]:
        module = self.module
        return {*declared_globals(module.nodes), *module.states, *getattr(module.reader, "params", ())}

    @cached_property
    def _used_as_values(self) -> set[str]:
        callees = {node.func for node in self.module.nodes if isinstance(node, ast.Call)}
        return {node.id for node in self.module.nodes if isinstance(node, ast.Name) and node not in callees}


def interpreted_in(spec: Spec, objects: set[Hashable], named: set[str]) -> dict[str, Interpreted]:
    """By the key of each module, for the statements that earlier attempts have chosen."""
    modules: dict[str, Interpreted] = {}
    main = modules[""] = Interpreted("", spec.module, modules)
    for key, module in spec.modules.items():
        modules[key] = main if module is spec.module else Interpreted(key, module, modules)
    chosen = sorted(each[1:] for each in objects if isinstance(each, tuple) and each[0] == INTERPRETED)
    for key, index in chosen:
        modules[key].take(index)
    evaluating = [each for each in dict.fromkeys(modules.values()) if each.evaluators and each.module.is_trusted]
    for each in evaluating:
        each.share_with_text(named, spec)
    for each in evaluating:
        if each.built_ins & USE_GLOBALS:  # No analysis sees the text that CPython's statements make.
            each.share_with_text({*each.module.resolver.top_level, *each.module.mentions, *RUN_FUNCTIONS, ":="}, spec)
        if each.is_used:
            each.built_ins |= {"input", "print"}
    while any([each.follow_attributes() for each in modules.values()]):  # noqa: C419  (each must be asked)
        pass
    for key, index in chosen:
        modules[key].twins.discard(index)
    return modules


def _has_class(node: ast.stmt) -> bool:
    statements = (each for each in all_nodes([node]) if isinstance(each, ast.stmt))
    return any(isinstance(as_class(each), ast.ClassDef) for each in statements)


def _is_assignment(node: ast.stmt) -> bool:
    return isinstance(node, ast.Assign | ast.AnnAssign) or type(node).__name__ == "TypeAlias"


def _is_literal(node: ast.stmt) -> bool:
    return isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, ast.Constant)


def _defines(node: ast.stmt, name: str) -> bool:
    """Whether a statement gives a name code, which would not outlive the run if it were compiled."""
    if _is_assignment(node):
        return _has_class(node) or any(isinstance(each, ast.Lambda) for each in all_nodes([node]))
    return any(isinstance(each, DEFINITIONS) and name in bound_names([each]) for each in own_nodes([node]))


def _has_names_for_all(node: ast.stmt) -> bool:
    return isinstance(node, ast.ImportFrom) and node.names[0].name == "*"


def _annotations(nodes: list[ast.AST]) -> list[ast.AST]:
    return [each for node in nodes for field in ("annotation", "returns") if (each := getattr(node, field, None))]


def _in_types(nodes: list[ast.AST]) -> set[str]:
    """The words of some annotations and base classes, even if they are quoted."""
    bases = [each for node in nodes if isinstance(node, ast.ClassDef) for each in node.bases]
    subscripts = [each for each in bases if isinstance(each, ast.Subscript)]
    return {*re.findall(r"\w+", " ".join(map(ast.unparse, [*_annotations(nodes), *subscripts])))}


def _assigned_by_call(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        match node:
            case ast.Call(ast.Name(function), [ast.Constant(str(name)), _]) if function == ASSIGN:
                yield name


def _last_line(node: ast.stmt) -> int:
    return node.end_lineno or node.lineno
