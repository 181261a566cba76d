"""What the names in one file's code may stand for: the file's own things, built-ins, modules or their members."""

from __future__ import annotations

import ast
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate

from ..language.scopes import SymbolTable
from ..language.syntax_trees import Function, bound_name, parts_of
from ..support.errors import Place
from ..support.graphs import reachable
from .allowed import BUILTINS, CHECKED_BUILTINS, MODULES, WITHHELD_BUILTINS
from .standard import standard_module

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
ALL_BUILTINS = BUILTINS | CHECKED_BUILTINS | WITHHELD_BUILTINS


class FileCode:
    """All the code of a language file, or of a module beside one."""

    def __init__(
        self, statements: Sequence[ast.stmt], place: Callable[[ast.AST], Place], beside: Mapping[str, FileCode]
    ) -> None:
        self.statements = statements  # The top level, in the order that it runs.
        self.place = place
        self.beside = beside  # The modules in its folder that anything imports, by their full names.
        self.later: Sequence[ast.AST] = ()  # Actions, results and claims. An action's name is not a variable.
        self.borrowed: Collection[str] = ()  # The names that `use` brings in.
        self.name = self.package = ""  # Empty for a language file.


# A dotted name in the library, such as "math", "math.pi" or "builtins.len", or a module beside the file.
Meaning = str | FileCode


class Outline:
    """A file's symbol table, with its imports followed and each node's parent."""

    def __init__(self, code: FileCode, outlines: dict[FileCode, Outline]) -> None:
        self.code, self._outlines = code, outlines
        self.nodes: list[ast.AST] = [*code.statements, *code.later]  # All of them, each before its parts.
        self.top = SymbolTable(self.nodes)
        self.scopes = self.top.by_node()
        self.parents: dict[ast.AST, ast.AST] = {}
        for node in self.nodes:
            for part in parts_of(node):
                self.parents[part] = node
                self.nodes.append(part)
        self._binders: dict[tuple[SymbolTable, str], list[ast.AST]] = {}  # By the scope that owns the variable.
        actions = set(code.later)
        for table in self.top.walk():
            for name, nodes in table.bindings.items():
                variable = table.owner(name), name
                self._binders.setdefault(variable, []).extend(node for node in nodes if node not in actions)

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def bindings(self, node: ast.AST) -> list[ast.AST]:
        """If a node is a variable: the nodes that bind it, in the scope where Python would look first."""
        return self._binders.get(self._variable(node), []) if isinstance(node, ast.Name) else []

    def is_bound_by(self, node: ast.AST, kind: type[ast.AST]) -> bool:
        return any(isinstance(each, kind) for each in self.bindings(node))

    def values(self, name: ast.Name) -> list[ast.expr | None]:
        """What each of a variable's bindings assigns to it, or None where that is not a plain assignment."""
        statements = [self.parents.get(node) for node in self.bindings(name)]
        return [each.value if isinstance(each, ast.Assign | ast.AnnAssign) else None for each in statements]

    def is_own_class(self, node: ast.AST) -> bool:
        return self.is_bound_by(node, ast.ClassDef)

    def meanings(self, node: ast.AST) -> set[Meaning]:
        """What a name or a module's member may be, leaving out the file's own things."""
        path: list[str] = []
        while isinstance(node, ast.Attribute):
            path.append(node.attr)
            node = node.value
        if not isinstance(node, ast.Name):
            return set()
        found = self.imported(*self._variable(node), frozenset())
        if not found and node.id in ALL_BUILTINS and not self._is_hidden(node):
            found.add(f"builtins.{node.id}")
        for name in reversed(path):
            found = {member for owner in found for member in self.member(owner, name)}
        return found

    def member(self, owner: Meaning, name: str, seen: frozenset[tuple[FileCode, str]] = frozenset()) -> set[Meaning]:
        if isinstance(owner, str):
            return {f"{owner}.{name}"} if owner in MODULES else set()
        if submodule := owner.beside.get(f"{owner.name}.{name}"):
            return {submodule}
        if (owner, name) in seen:
            return set()
        outline = self._outlines[owner]
        return outline.imported(outline.top, name, seen | {(owner, name)})

    def module(self, name: str) -> Meaning:
        return self.code.beside.get(name, name)

    def source_of(self, alias: ast.alias) -> Meaning:
        """The module that is imported, or from which something is."""
        statement = self.parents[alias]
        if not isinstance(statement, ast.ImportFrom):
            return self.module(alias.name)
        if not statement.level:
            return self.module(statement.module or "")
        base = self.code.package.rsplit(".", statement.level - 1)[0]
        name = ".".join(filter(None, [base, statement.module]))
        return self.code.beside.get(name, "." * statement.level + (statement.module or ""))

    def modules_beside(self) -> Iterator[FileCode]:
        """The modules beside the file that it imports directly, with the packages that hold them."""
        for node in self.nodes:
            if isinstance(node, ast.alias) and isinstance(source := self.source_of(node), FileCode):
                names = accumulate([*source.name.split("."), node.name], "{}.{}".format)
                yield from filter(None, map(self.code.beside.get, names))

    def imported(self, scope: SymbolTable, name: str, seen: frozenset[tuple[FileCode, str]]) -> set[Meaning]:
        """What the imports in a scope may bind a name to. `seen` stops the search where modules import each other."""
        found: set[Meaning] = set()
        for alias in self._binders.get((scope, name)) or self._binders.get((scope, "*"), []):
            if not isinstance(alias, ast.alias):
                continue
            module = self.source_of(alias)
            if isinstance(self.parents[alias], ast.Import):
                found.add(module if alias.asname else self.module(name))
            elif alias.name != "*":
                found |= self.member(module, alias.name, seen)
            elif isinstance(module, FileCode) or (name not in self.code.borrowed and name in _exports(module)):
                found |= self.member(module, name, seen)
        return found

    def _variable(self, name: ast.Name) -> tuple[SymbolTable, str]:
        """The scope in which Python first looks for a name, and its spelling there."""
        scope = self.scopes[name]
        owner = scope.owner(name.id)
        if owner.kind == "class" and not self._is_set_before(name, getattr(owner.node, "body", [])):
            owner = self.top
        return owner, scope.mangled(name.id)

    def _is_hidden(self, name: ast.Name) -> bool:
        """Whether a variable of the file's hides a built-in. Until it is set, Python finds the built-in."""
        home, _ = self._variable(name)
        if name.id in self.code.borrowed or home.kind not in ("module", "class"):
            return True
        bindings = self.bindings(name)
        if name.id in BUILTINS:
            return bool(bindings)
        if any(
            isinstance(node, ast.ExceptHandler) or isinstance(getattr(node, "ctx", 0), ast.Del) for node in bindings
        ):
            return False
        return home is not self.top or self._is_set_before(name, self.code.statements)

    def _is_set_before(self, name: ast.Name, block: Sequence[ast.stmt]) -> bool:
        """Whether a statement of the block, which no condition can skip, sets a variable before this use of it."""
        ancestors = set(self.ancestors(name))
        is_deferred = any(isinstance(node, Function) and self._is_in_body(name, node) for node in ancestors)
        holder = next((statement for statement in block if statement in ancestors), None)
        is_passed = False
        for statement in block:
            is_passed |= statement is holder
            if holder and is_passed and (not is_deferred or self._may_call(statement, holder)):
                return False
            if name.id in _set_by(statement):
                return True
        return False

    def _is_in_body(self, node: ast.AST, function: ast.AST) -> bool:
        scope: SymbolTable | None = self.scopes[node]
        while scope and not (scope.node is function and scope.kind == "function"):
            scope = scope.parent
        return scope is not None

    def _may_call(self, statement: ast.stmt, holder: ast.stmt) -> bool:
        """Whether `statement` visibly calls a function that `holder` defines, directly or through other globals."""
        calls = [] if isinstance(statement, DEFINITIONS) else ast.walk(statement)
        callees = [node for call in calls if isinstance(call, ast.Call) for node in ast.walk(call.func)]
        if statement is holder:
            return any(isinstance(node, ast.Lambda) for node in callees)
        named = (node.id for node in callees if isinstance(node, ast.Name))
        return not reachable(named, lambda name: self._mentions.get(name, ())).isdisjoint(_set_by(holder))

    @cached_property
    def _mentions(self) -> dict[str | None, set[str]]:
        """For each top-level name, the names in the statement that sets it."""
        return {
            name: {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
            for statement in self.code.statements
            for name in _set_by(statement)
        }


def _set_by(statement: ast.stmt) -> set[str | None]:
    """The variables that a statement is sure to set."""
    match statement:
        case ast.Assign(targets=targets):
            return {bound_name(node) for target in targets for node in getattr(target, "elts", [target])}
        case ast.AnnAssign(target=target, value=ast.expr()):
            return {bound_name(target)}
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            return {bound_name(alias) for alias in aliases}
    return {bound_name(statement)}


def _exports(module: str) -> Collection[str]:
    """What `from module import *` binds. Only a module on the list is loaded to find out."""
    if module not in MODULES:
        return ()
    loaded = standard_module(module)
    return getattr(loaded, "__all__", None) or [name for name in vars(loaded) if not name.startswith("_")]
