"""What the names in one file's code may stand for: the file's own things, built-ins, modules or their members."""

from __future__ import annotations

import ast
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate

from ..language.scopes import Comprehension, Function, body_of
from ..support.errors import Place
from .allowed import BUILTINS, MODULES, WITHHELD_BUILTINS
from .standard import standard_module

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
TOKENS = (ast.expr_context, ast.operator, ast.unaryop, ast.boolop, ast.cmpop)


class Python:
    """All the code of a language file, or of a module beside one."""

    def __init__(
        self, statements: Sequence[ast.stmt], place: Callable[[ast.AST], Place], beside: Mapping[str, Python]
    ) -> None:
        self.statements = statements  # What starts a run, in order.
        self.place = place
        self.beside = beside  # The modules in its folder that anything imports, by their full names.
        self.later: Sequence[ast.AST] = ()  # Actions, results and claims. An action's name is not a variable.
        self.borrowed: Collection[str] = ()
        self.name = self.package = ""  # Of a module.


# A dotted name in the library, such as "math", "math.pi" or "builtins.len", or a module beside the file.
Meaning = str | Python


class Scope:
    def __init__(self, node: ast.AST | None, outer: Scope | None) -> None:
        self.node, self.outer = node, outer
        self.bindings: dict[str, list[ast.AST]] = {}
        self.globals: set[str] = set()


class Outline:
    def __init__(self, code: Python, outlines: dict[Python, Outline]) -> None:
        self.code, self._outlines = code, outlines
        self.top = Scope(None, None)
        self.parents: dict[ast.AST, ast.AST] = {}
        self.scopes: dict[ast.AST, Scope] = {}  # Of every node, in the order of the source.
        self._survey()

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def bindings(self, name: ast.Name) -> list[ast.AST]:
        """The nodes that bind a variable, in the scope where Python would look first."""
        return self._home(name).bindings.get(name.id, [])

    def meanings(self, node: ast.AST) -> set[Meaning]:
        """What a name or a module's member may be, leaving out the file's own things."""
        if isinstance(node, ast.Attribute) and (path := _dotted(node)):
            found = self.meanings(path[0])
            for name in path[1]:
                found = {member for owner in found for member in self.member(owner, name)}
            return found
        if not isinstance(node, ast.Name):
            return set()
        found = self.imported(self._home(node), node.id, frozenset())
        if not found and (node.id in BUILTINS or node.id in WITHHELD_BUILTINS) and not self._is_hidden(node):
            found.add(f"builtins.{node.id}")
        return found

    def member(self, owner: Meaning, name: str, seen: frozenset[tuple[Python, str]] = frozenset()) -> set[Meaning]:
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

    def source_of(self, statement: ast.ImportFrom) -> Meaning:
        if not statement.level:
            return self.module(statement.module or "")
        base = self.code.package.rsplit(".", statement.level - 1)[0]
        name = ".".join(filter(None, [base, statement.module]))
        return self.code.beside.get(name, "." * statement.level + (statement.module or ""))

    def modules_beside(self) -> Iterator[Python]:
        """Those that it imports itself, with their packages."""
        for node in self.scopes:
            if isinstance(node, ast.alias):
                statement = self.parents[node]
                source = self.source_of(statement) if isinstance(statement, ast.ImportFrom) else self.module(node.name)
                if isinstance(source, Python):
                    names = accumulate([*source.name.split("."), node.name], "{}.{}".format)
                    yield from filter(None, map(self.code.beside.get, names))

    def imported(self, scope: Scope, name: str, seen: frozenset[tuple[Python, str]]) -> set[Meaning]:
        found: set[Meaning] = set()
        for alias in scope.bindings.get(name) or scope.bindings.get("*", []):
            if not isinstance(alias, ast.alias):
                continue
            statement = self.parents[alias]
            if not isinstance(statement, ast.ImportFrom):
                found.add(self.module(alias.name if alias.asname else name))
                continue
            module = self.source_of(statement)
            if alias.name != "*":
                found |= self.member(module, alias.name, seen)
            elif isinstance(module, Python) or (name not in self.code.borrowed and name in _exports(module)):
                found |= self.member(module, name, seen)
        return found

    def _home(self, name: ast.Name) -> Scope:
        scope = start = self.scopes[name]
        while scope.outer and name.id not in scope.globals:
            if isinstance(scope.node, ast.ClassDef):
                # A class's variables are not seen from its methods, nor before they are set.
                if scope is start and self._is_set_before(name, scope.node.body):
                    return scope
            elif name.id in scope.bindings:
                return scope
            scope = scope.outer
        return self.top

    def _is_hidden(self, name: ast.Name) -> bool:
        """Whether a variable of the file's hides a built-in. Until it is set, Python finds the built-in."""
        home = self._home(name)
        if name.id in self.code.borrowed or isinstance(home.node, Function | Comprehension):
            return True
        bindings = home.bindings.get(name.id, [])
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
        scope: Scope | None = self.scopes[node]
        while scope and scope.node is not function:
            scope = scope.outer
        return scope is not None

    def _may_call(self, statement: ast.stmt, holder: ast.stmt) -> bool:
        """Whether one statement plainly calls a function that another holds, or something that names it."""
        calls = [] if isinstance(statement, DEFINITIONS) else ast.walk(statement)
        callees = [node for call in calls if isinstance(call, ast.Call) for node in ast.walk(call.func)]
        if statement is holder:
            return any(isinstance(node, ast.Lambda) for node in callees)
        reached: set[str | None] = set()
        new: set[str | None] = {node.id for node in callees if isinstance(node, ast.Name)}
        while new := new - reached:
            reached |= new
            new = {mentioned for each in new for mentioned in self._mentions.get(each, ())}
        return bool(reached & _set_by(holder))

    @cached_property
    def _mentions(self) -> dict[str | None, set[str]]:
        """For each top-level name, the names in the statement that sets it."""
        return {
            name: {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
            for statement in self.code.statements
            for name in _set_by(statement)
        }

    def _survey(self) -> None:
        """Walk without recursion, as a long sum is a deep tree."""
        pending = [(tree, self.top) for tree in reversed([*self.code.statements, *self.code.later])]
        actions = set(self.code.later)
        while pending:
            node, scope = pending.pop()
            self.scopes[node] = scope
            if node not in actions:
                self._bind(node, scope)
            children = list(_children(node, scope))
            self.parents |= {child: node for child, _ in children}
            pending += reversed(children)

    def _bind(self, node: ast.AST, scope: Scope) -> None:
        if isinstance(node, ast.Global):
            scope.globals.update(node.names)
        if (name := bound_name(node)) is None:
            return
        if isinstance(self.parents.get(node), ast.NamedExpr):
            while scope.outer and isinstance(scope.node, Comprehension):
                scope = scope.outer
        (self.top if name in scope.globals else scope).bindings.setdefault(name, []).append(node)


def bound_name(node: ast.AST) -> str | None:
    """The variable that a node sets or deletes, if any."""
    match node:
        case ast.Name(id=name, ctx=ast.Store() | ast.Del()) | ast.arg(arg=name) | ast.MatchMapping(rest=name):
            return name
        case ast.alias():
            return node.asname or node.name.partition(".")[0]
    # Every other node with a `name` binds it: definitions, handlers, captures in patterns and type parameters.
    name = getattr(node, "name", None)
    return name if isinstance(name, str) else None


def _children(node: ast.AST, scope: Scope) -> Iterator[tuple[ast.AST, Scope]]:
    """Each child, with the scope in which it is evaluated."""
    if isinstance(node, Function | ast.ClassDef):
        inner = Scope(node, scope)
        body = set(body_of(node))
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.arguments):
                yield from (
                    (part, inner if isinstance(part, ast.arg) else scope) for part in ast.iter_child_nodes(child)
                )
            else:
                yield child, inner if child in body else scope
    elif isinstance(node, Comprehension):
        inner = Scope(node, scope)
        yield from ((child, inner) for child in ast.iter_child_nodes(node))
    else:
        outermost = None
        if isinstance(node, ast.arg):
            outermost = node.annotation
        elif isinstance(node, ast.comprehension) and getattr(scope.node, "generators", [None])[0] is node:
            outermost = node.iter
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, TOKENS):
                yield child, (scope.outer or scope) if child is outermost else scope


def _set_by(statement: ast.stmt) -> set[str | None]:
    match statement:
        case ast.Assign(targets=targets):
            return {bound_name(node) for target in targets for node in getattr(target, "elts", [target])}
        case ast.AnnAssign(target=target, value=ast.expr()):
            return {bound_name(target)}
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            return {bound_name(alias) for alias in aliases}
    return {bound_name(statement)}


def _dotted(node: ast.expr) -> tuple[ast.Name, list[str]] | None:
    names: list[str] = []
    while isinstance(node, ast.Attribute):
        names.insert(0, node.attr)
        node = node.value
    return (node, names) if isinstance(node, ast.Name) else None


def _exports(module: str) -> Collection[str]:
    """What `from module import *` binds. Only a module on the list is loaded to find out."""
    if module not in MODULES:
        return ()
    loaded = standard_module(module)
    return getattr(loaded, "__all__", None) or [name for name in vars(loaded) if not name.startswith("_")]
