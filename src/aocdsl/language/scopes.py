"""The symbol table: which scope each name belongs to, by Python's rules.

    def outer(a):              binds a, b and inner
        b = [c for c in a]     the comprehension binds c, but `a` is evaluated in `outer`
        def inner(d=b):        binds d; its default is evaluated in `outer`
            return a + e       `a` is owned by `outer`, and `e` by the module

As in Python's own `symtable`, each scope has a table. That module reads text, while the code here is syntax trees.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable
from typing import Any, Literal

from .rewriting import Rewriter
from .syntax_trees import (
    Comprehension,
    Function,
    annotations_of,
    arguments_of,
    body_of,
    bound_name,
    defaults_of,
    inside,
    parts_of,
)

ScopeKind = Literal["module", "class", "function", "comprehension", "type parameters"]

# The nodes that open a scope. They go by name, since Python 3.11 has no TypeAlias.
_OPENERS: dict[str, ScopeKind] = {
    **dict.fromkeys(("FunctionDef", "AsyncFunctionDef", "Lambda"), "function"),
    **dict.fromkeys(("ListComp", "SetComp", "DictComp", "GeneratorExp"), "comprehension"),
    "ClassDef": "class",
    "TypeAlias": "type parameters",
}
_BIND_NOTHING = {ast.Attribute, ast.BinOp, ast.Call, ast.Constant, ast.Subscript, ast.Compare, ast.Assign, ast.Expr}


class SymbolTable:
    """One scope. The scopes inside it are analysed only when they are asked for."""

    def __init__(
        self,
        code: Iterable[ast.AST],
        kind: ScopeKind = "module",
        node: ast.AST | None = None,
        parent: SymbolTable | None = None,
    ) -> None:
        self.kind, self.node, self.parent = kind, node, parent
        self.nodes: list[ast.AST] = []  # All that are evaluated in this scope.
        self.bindings: dict[str, list[ast.AST]] = {}  # The nodes here that bind each name, whichever scope owns it.
        self.mentions: set[str] = set()  # The variables that are named here, other than in annotations.
        self.globals: set[str] = set()
        self.nonlocals: set[str] = set()
        self.class_name: str = node.name if isinstance(node, ast.ClassDef) else parent.class_name if parent else ""
        self._children: dict[ast.AST, SymbolTable | None] = {}
        self.walrus_targets: list[ast.Name] = []  # In a comprehension, they are bound in the scope around it.
        self._annotations: list[ast.AST] = []
        self._add(code)
        mentions = set(self.mentions)
        while annotations := self._annotations:
            self._annotations = []
            self._add(annotations)
        self.mentions = mentions

    @property
    def locals(self) -> set[str]:
        return self.bindings.keys() - self.globals - self.nonlocals

    def children(self) -> list[SymbolTable]:
        return [self._child(node) for node in self._children]

    def walk(self) -> list[SymbolTable]:
        """This table and all those inside it, each before its children."""
        tables = [self]
        for table in tables:
            tables += table.children()
        return tables

    def by_node(self) -> dict[ast.AST, SymbolTable]:
        """The scope of every node, here and further in."""
        return {node: table for table in self.walk() for node in table.nodes}

    def owner(self, name: str) -> SymbolTable:
        """The scope whose variable a name means here. The module's stands for the built-ins too.

        A class body that reads one of its own variables before it has set it gets the global of that name.
        """
        name, table = self.mangled(name), self
        sees_class = True  # A class's variables are seen only from its body and from type parameters directly in it.
        while table.parent:
            if table.kind == "class" and not sees_class:
                if name == "__class__":
                    return table
            elif name in table.globals:
                break
            elif name in table.bindings and name not in table.nonlocals:
                return table
            sees_class = sees_class and table.kind == "type parameters"
            table = table.parent
        while table.parent:
            table = table.parent
        return table

    def is_global(self, name: str) -> bool:
        """Whether a name here means a global or a built-in."""
        return self.owner(name).parent is None

    def outer_names(self) -> set[str]:
        """The names that this scope and those in it may take from the scopes around it, other than by `global`."""
        inner = {name for child in self.children() for name in child.outer_names()}
        if self.kind == "class":  # It hides nothing from its methods, and its body may read a name before setting it.
            return (self.mentions - self.globals) | self.nonlocals | inner
        if self.kind == "module":
            return self.mentions | inner
        return ((self.mentions | inner) - self.bindings.keys() - self.globals) | self.nonlocals

    def mangled(self, name: str) -> str:
        """In `class A`, the name `__x` stands for `_A__x`."""
        if not (self.class_name and name.startswith("__")):
            return name
        # The bases of a generic class are outside it, so in their scope it mangles only its type parameters.
        is_heading = self.kind == "type parameters" and isinstance(self.node, ast.ClassDef)
        if is_heading and self.parent and all(name != each.name for each in _type_parameters(self.node)):
            return self.parent.mangled(name)
        return mangled(name, self.class_name)

    def _child(self, node: ast.AST) -> SymbolTable:
        child = self._children[node]
        if child is None:
            if _type_parameters(node) and node is not self.node:
                child = SymbolTable(_generic_code(node), "type parameters", node, self)
                if isinstance(node, Function | ast.ClassDef):
                    child._children[node] = None
            else:
                child = SymbolTable(_inner_code(node), _OPENERS[type(node).__name__], node, self)
            self._children[node] = child
        return child

    def _add(self, code: Iterable[ast.AST]) -> None:
        """Walk without recursion, since a long sum is a deep tree."""
        nodes = list(code)
        for node in nodes:
            if type(node) is ast.Name:
                self.mentions.add(self.mangled(node.id))
                if type(node.ctx) is not ast.Load:
                    self._bind(node.id, node)
            elif type(node) in _BIND_NOTHING:
                nodes += parts_of(node)
            else:
                nodes += self._note(node)
        self.nodes += nodes

    def _note(self, node: Any) -> list[Any]:
        """Record what a node binds or declares, and give those of its parts that are evaluated in this scope."""
        if name := bound_name(node):
            self._bind(name, node)
        if type(node).__name__ in _OPENERS:
            return self._open(node)
        match node:
            case ast.arg():
                return []  # Its annotation belongs to the scope around the function.
            case ast.Global():
                self.globals.update(map(self.mangled, node.names))
            case ast.Nonlocal():
                self.nonlocals.update(map(self.mangled, node.names))
            case ast.AnnAssign():
                self._annotations.append(node.annotation)
                if isinstance(node.target, ast.Name) and not (node.simple or node.value):  # `(x): int` binds nothing.
                    self.nodes.append(node.target)
                    return []
                return [node.target, node.value] if node.value else [node.target]
            case ast.NamedExpr() if self.kind == "comprehension":
                self.nodes.append(node.target)
                self._bind_walrus(node.target)
                return [node.value]
        return parts_of(node)

    def _open(self, node: Any) -> list[Any]:
        """Record a scope inside this one, and give the parts of its node that are evaluated outside it."""
        self._children[node] = None
        if isinstance(node, Comprehension):
            for target in self._child(node).walrus_targets:
                self._bind_walrus(target)
            return [node.generators[0].iter]
        if isinstance(node, ast.ClassDef):
            return (
                node.decorator_list if _type_parameters(node) else [*node.decorator_list, *node.bases, *node.keywords]
            )
        if not isinstance(node, Function):
            return [node.name]
        if not _type_parameters(node):
            self._annotations += annotations_of(node)
        return [*getattr(node, "decorator_list", ()), *defaults_of(node).values()]

    def _bind(self, name: str, node: ast.AST) -> None:
        self.bindings.setdefault(self.mangled(name), []).append(node)

    def _bind_walrus(self, target: ast.Name) -> None:
        self.mentions.add(self.mangled(target.id))
        if self.kind == "comprehension":
            self.walrus_targets.append(target)
        else:
            self._bind(target.id, target)


class ScopedRewriter(Rewriter):
    """A rewriter whose methods can ask which scope they are in."""

    def rewrite(self, code: Any) -> Any:
        """`code` is a tree, or a list of them, at the top level of a module."""
        top = SymbolTable(code if isinstance(code, list) else [code])
        self.scopes = top.by_node()
        self.prepare(top.walk())
        return self.visit(code)

    def prepare(self, tables: list[SymbolTable]) -> None:
        """Called with all the scopes of the code, outermost first, before any node is visited."""

    @property
    def scope(self) -> SymbolTable:
        return self.scopes[self.original]


def table_of(node: Function | Comprehension | ast.ClassDef) -> SymbolTable:
    """The table of a function's body, a class's or a comprehension, taken apart from the code around it."""
    return SymbolTable(_inner_code(node), _OPENERS[type(node).__name__], node, SymbolTable([]))


def bound_names(code: Iterable[ast.AST]) -> set[str]:
    """The names that some code assigns, defines, imports or deletes in the scope that it stands in."""
    return set(SymbolTable(code).bindings)


def mentioned(code: Iterable[ast.AST]) -> set[str]:
    """The names that some code may take from the scope that it stands in."""
    return SymbolTable(code).outer_names()


def module_names(statements: list[ast.stmt], functions: Iterable[ast.AST] = ()) -> set[str]:
    """The globals that a module may bind: at its top level, or by `global` there or in some further functions."""
    top = SymbolTable(statements)
    return set(top.bindings).union(*(table.globals for table in [*top.walk(), *SymbolTable(functions).walk()]))


def mangled(name: str, class_name: str) -> str:
    """How Python spells a name that is written inside a class."""
    is_private = name.startswith("__") and not name.endswith("__") and class_name.strip("_")
    return f"_{class_name.lstrip('_')}{name}" if is_private else name


def _inner_code(node: Any) -> list[Any]:
    if isinstance(node, Comprehension):
        return inside(node)
    if isinstance(node, Function):
        return [*arguments_of(node), *body_of(node)]
    return node.body if isinstance(node, ast.ClassDef) else [node.value]


def _generic_code(node: Any) -> list[Any]:
    """What is evaluated in the scope of a def's, a class's or an alias's type parameters."""
    if isinstance(node, Function):
        return [*_type_parameters(node), *annotations_of(node)]
    return [
        *_type_parameters(node),
        *([*node.bases, *node.keywords] if isinstance(node, ast.ClassDef) else [node.value]),
    ]


def _type_parameters(node: ast.AST | None) -> list[Any]:
    return getattr(node, "type_params", [])
