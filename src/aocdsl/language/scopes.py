"""Python's rules of scope, and a way to rewrite a syntax tree that knows which scope it is in."""

from __future__ import annotations

import ast
from collections.abc import Container, Iterable
from typing import Any, NamedTuple, TypeVar

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
Enclosure = Function | ast.ClassDef
PLAIN = {
    ast.Attribute,
    ast.BinOp,
    ast.Call,
    ast.Constant,
    ast.Load,
    ast.Store,
    ast.Subscript,
}  # They bind nothing.
ATOMS = {str, int, type(None), ast.Load, ast.Store}  # A copy of a tree shares these.
NodeT = TypeVar("NodeT", bound=ast.AST)


def all_nodes(trees: Iterable[ast.AST], skipped: Container[type] = ()) -> list[ast.AST]:
    """As `ast.walk`, which takes four times as long. It leaves out the bodies of the `skipped` kinds of node."""
    nodes = list(trees)
    for node in nodes:
        for field in node._fields:
            value = getattr(node, field, None)
            if field == "body" and type(node) in skipped:
                continue
            if type(value) is list:
                nodes += [each for each in value if isinstance(each, ast.AST)]
            elif isinstance(value, ast.AST):
                nodes.append(value)
    return nodes


def own_nodes(nodes: Iterable[ast.AST]) -> list[ast.AST]:
    """Every node that runs in the same call: nothing from the bodies of the functions and classes among them."""
    return all_nodes(nodes, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef))


def body_of(node: Function | ast.ClassDef) -> list[Any]:
    return [node.body] if isinstance(node, ast.Lambda) else node.body


def arguments_of(function: Function) -> list[ast.arg]:
    args = function.args
    return [*args.posonlyargs, *args.args, *filter(None, [args.vararg]), *args.kwonlyargs, *filter(None, [args.kwarg])]


def is_generator(function: Function) -> bool:
    return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in own_nodes(body_of(function)))


def bound_names(body: Iterable[ast.AST]) -> set[str]:
    """The names that a body assigns, defines, imports or deletes."""
    nodes = [node for node in own_nodes(body) if type(node) not in PLAIN]
    private = {each for node in nodes if isinstance(node, ast.comprehension) for each in ast.walk(node.target)}
    names = set()
    for node in nodes:
        match node:
            case ast.Name(id=name, ctx=ast.Store() | ast.Del()) if node not in private:
                names.add(name)
            case ast.alias():
                names.add(node.asname or node.name.partition(".")[0])
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                names.add(node.name)
            case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
                names.add(name)
            case ast.MatchMapping(rest=str(name)):
                names.add(name)
    return names


def declared_names(body: Iterable[ast.AST], kind: type[ast.Global | ast.Nonlocal]) -> set[str]:
    return {name for node in own_nodes(body) if isinstance(node, kind) for name in node.names}


def module_names(statements: list[ast.stmt], functions: Iterable[ast.AST] = ()) -> set[str]:
    """The globals that a module may bind: at its top level, or by `global` there or in some further functions."""
    nodes = all_nodes([*statements, *functions])
    return bound_names(statements) | {name for node in nodes if isinstance(node, ast.Global) for name in node.names}


class Scope(NamedTuple):
    node: ast.AST  # A function, a class, a comprehension, or the first of some type parameters.
    local: set[str]
    outer: set[str]  # Named by `global`.


class Rewriter:
    """Gives a changed copy of a tree. A method named after a kind of node, as `visit_Call`, takes the copy of one."""

    def __init__(self) -> None:
        self.scopes: list[Scope] = []

    def is_global(self, name: str) -> bool:
        """Whether a name here means a global or a built-in."""
        for scope in reversed(self.scopes):
            if scope is self.scopes[-1] or not isinstance(scope.node, ast.ClassDef):
                if name in scope.outer:
                    return True
                if name in scope.local:
                    return False
        return True

    def scope_of(self, node: Function | ast.ClassDef) -> Scope:
        arguments = set() if isinstance(node, ast.ClassDef) else {each.arg for each in arguments_of(node)}
        return Scope(node, bound_names(body_of(node)) | arguments, declared_names(body_of(node), ast.Global))

    def finish_scope(self, node: Any, scope: Scope) -> None:
        """Called with the copy of a function or a class, while its scope is still open."""

    def visit(self, node: Any) -> Any:
        if isinstance(node, list):
            copies: list[Any] = []
            for each in map(self.visit, node):
                copies += each if type(each) is list else (each,)
            return copies
        if not isinstance(node, ast.AST) or not vars(node):
            return node
        copy: Any = type(node).__new__(type(node))
        vars(copy).update(vars(node))
        if parameters := getattr(node, "type_params", None):
            self.scopes.append(Scope(parameters[0], {each.name for each in parameters}, set()))
        if isinstance(node, Enclosure):
            self._copy_fields(copy, but="body")
            self.scopes.append(self.scope_of(node))
            copy.body = self.visit(node.body)
            self.finish_scope(copy, self.scopes[-1])
            self.scopes.pop()
        elif isinstance(node, Comprehension):
            self._copy_comprehension(copy)
        else:
            self._copy_fields(copy)
        if parameters:
            self.scopes.pop()
        method = getattr(self, f"visit_{type(node).__name__}", None)
        return method(copy) if method else copy

    def _copy_fields(self, node: ast.AST, but: str = "") -> None:
        for field in node._fields:
            value = getattr(node, field, None)
            setattr(node, field, value if type(value) in ATOMS or field == but else self.visit(value))

    def _copy_comprehension(self, node: Comprehension) -> None:
        """What the first `for` walks belongs to the scope around it."""
        first, *others = node.generators
        walked = self.visit(first.iter)
        node.generators = [ast.comprehension(first.target, ast.Constant(None), first.ifs, first.is_async), *others]
        self.scopes.append(Scope(node, bound_names(clause.target for clause in node.generators), set()))
        self._copy_fields(node)
        self.scopes.pop()
        node.generators[0].iter = walked


def placed(node: NodeT, at: ast.AST) -> NodeT:
    """A node that was made up, with the position of another wherever it has none."""
    if not hasattr(node, "lineno"):
        ast.copy_location(node, at)
        for child in ast.iter_child_nodes(node):
            placed(child, at)
    return node


def call(name: str, at: ast.AST, *arguments: ast.expr) -> ast.Call:
    return placed(ast.Call(ast.Name(name, ast.Load()), list(arguments), []), at)


def thunk(value: ast.expr) -> ast.Lambda:
    return placed(ast.Lambda(ast.arguments([], [], None, [], [], None, []), value), value)


def sole_unpacking(node: ast.Assign) -> ast.expr | None:
    """The one target of an assignment that may be given too many values, whose count its failure can then tell."""
    targets, value = node.targets, node.value
    if len(targets) == 1 and isinstance(targets[0], ast.Tuple) and isinstance(value, ast.Tuple):
        is_paired = not any(isinstance(each, ast.Starred) for each in (*targets[0].elts, *value.elts))
        targets = targets[0].elts if is_paired and len(targets[0].elts) == len(value.elts) else targets
    found = [each for each in targets if isinstance(each, ast.Tuple | ast.List)]
    is_flat = len(found) == 1 and not any(isinstance(each, ast.Tuple | ast.List) for each in found[0].elts)
    return found[0] if is_flat else None
