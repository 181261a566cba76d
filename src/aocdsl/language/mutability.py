"""Which names of a file's top level can have another value, or a changed one, after some code has run.

When unsure, the answer is that they can.
"""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Collection, Mapping
from functools import cached_property

from .module import Module
from .scopes import bound_names
from .syntax_trees import all_nodes, attribute_stores, declared_globals, defaults_of, last_name, own_nodes

CHANGING_MODULES = ("decimal", "random", "sys", "time")
READERS = {"all", "any", "enumerate", "len", "list", "max", "min", "reversed", "set", "sorted", "sum", "tuple", "zip"}
SETTERS = {"__dict__", "__setattr__", "delattr", "setattr", "update_wrapper", "vars", "wraps"}
CONTAINERS = ast.List | ast.Dict | ast.Set | ast.ListComp | ast.DictComp | ast.SetComp | ast.GeneratorExp
# Calls that give something unchanging, and decorators that keep nothing which could show.
CONSTANT_CALLS = {
    *("Enum", "IntEnum", "NamedTuple", "NewType", "TypeVar", "auto", "field", "frozenset", "namedtuple", "range"),
    *("abstractmethod", "cached_property", "classmethod", "dataclass", "property", "setter", "staticmethod"),
    *("total_ordering", "unique"),
}


class Mutability:
    def __init__(self, module: Module, params: Mapping[str, str], others: Mapping[str, Module]) -> None:
        """`params` gives the type of each, and `others` are the modules that an import may name."""
        self._module, self._params, self._others = module, params, others
        self._lists = {name for name, type_name in params.items() if type_name.startswith("list")}
        self._objects = {name for name, type_name in params.items() if type_name == "object"}
        self._nodes = module.nodes
        self._stores = attribute_stores(self._nodes)

    @cached_property
    def changing(self) -> set[str]:
        """The names that may be bound again, or whose values may change. A class's instances are not counted."""
        statements = self._module.statements
        found = self._rebound | bound_names(node for node in statements if not self._is_constant(node))
        escaping_functions = self._escaping & bound_names([*filter(self._gives_functions, statements)])
        if escaping_functions and self._may_set_attributes:
            found |= escaping_functions
        return found | self._objects | (self._escaping & self._lists)

    @cached_property
    def changeable(self) -> set[str]:
        """The `changing` names, and those that may lead to an instance that changes, as an enum's does. Not states."""
        statements = (node for node in self._module.statements if not isinstance(node, ast.FunctionDef))
        makers = ast.ClassDef | ast.Call
        making = (node for node in statements if any(isinstance(each, makers) for each in ast.walk(node)))
        return (self.changing | bound_names(making)) - self._module.states.keys()

    @cached_property
    def imports_late(self) -> bool:
        """Whether a function imports a module that can change, which no name of the top level then stands for."""
        imports = (node for node in self._nodes if isinstance(node, ast.Import | ast.ImportFrom))
        return not all(node in self._module.statements or self._is_constant(node) for node in imports)

    @cached_property
    def renewed(self) -> list[ast.stmt]:
        """The top-level statements that a later run has to repeat, if it is to keep what the others have made.

        It must also see that none of the `modifiable` has been given an attribute.
        """
        statements, imports = self._module.statements, ast.Import | ast.ImportFrom
        if self.has_changing_modules:
            return statements
        stale, found = {*self._params}, []
        for node in statements:
            bound = bound_names([node])
            if isinstance(node, imports) or self._is_plain_definition(node):
                is_kept = bound.isdisjoint(self._rebound)
            else:
                is_kept = (self._is_constant(node) and bound.isdisjoint(self.changing)) or self._is_table(node)
            if not is_kept or stale & _evaluated_names(node):
                stale |= bound
                found.append(node)
        return found

    @cached_property
    def modifiable(self) -> list[str]:
        """The defs and classes that are not `renewed`, though the code might set their attributes, or an enum's."""
        kept = [node for node in self._module.statements if node not in self.renewed]
        enums = [node for node in kept if self._may_set_attributes and _may_make_enum(node)]
        defined = bound_names(node for node in kept if self._is_plain_definition(node))
        return sorted((defined & self.changing) | bound_names(enums))

    @cached_property
    def has_changing_modules(self) -> bool:
        """Whether a run may change one of the modules beside the file, or a file that it borrows from."""
        return not all(map(self._is_constant_module, self._others))

    @cached_property
    def _rebound(self) -> set[str]:
        """The names that may be bound again, or given an attribute."""
        counts = Counter(name for node in self._module.statements for name in bound_names([node]))
        found = {name for name, count in counts.items() if count > 1}
        found |= declared_globals(self._nodes)
        return found | ({ast.unparse(store.value).partition(".")[0] for store in self._stores} & counts.keys())

    def _is_table(self, node: ast.stmt) -> bool:
        """Whether it names a container of constants, which the code only ever reads."""
        match node:
            case ast.Assign([ast.Name(name)], ast.Dict(keys, values)) if None not in keys:
                parts = [*filter(None, keys), *values]
            case ast.Assign([ast.Name(name)], ast.List(values) | ast.Set(values)):
                parts = values
            case _:
                return False
        is_private = name not in self._rebound and name not in self._escaping
        is_open = self._may_set_attributes and any(isinstance(each, ast.Lambda) for each in all_nodes(parts))
        return is_private and not is_open and all(map(self._is_constant_value, parts))

    @cached_property
    def _escaping(self) -> set[str]:
        """The names whose values may be kept or changed under another name."""
        shadowed = self._module.resolver.top_level
        only_used = {each for node in self._nodes for each in _only_used_by(node, shadowed)}
        return {node.id for node in self._nodes if isinstance(node, ast.Name) and node not in only_used}

    @cached_property
    def _may_set_attributes(self) -> bool:
        nodes = [*self._nodes, *all_nodes(node for other in self._others.values() for node in other.statements)]
        return bool(attribute_stores(nodes)) or not SETTERS.isdisjoint(map(last_name, nodes))

    def _gives_functions(self, node: ast.stmt) -> bool:
        if isinstance(node, ast.Import | ast.ImportFrom):
            return any(self._key(name) in self._others for name in _imported(node))
        return not isinstance(node, ast.ClassDef) and any(
            isinstance(each, ast.FunctionDef | ast.Lambda) for each in ast.walk(node)
        )

    def _is_constant(self, node: ast.stmt) -> bool:
        match node:
            case ast.Import() | ast.ImportFrom():
                return all(map(self._is_constant_module, _imported(node)))
            case ast.FunctionDef():
                is_plain = all(map(self._is_constant_call, node.decorator_list))
                return is_plain and all(map(self._is_constant_value, defaults_of(node).values()))
            case ast.ClassDef():
                members = _members(node)
                is_left_alone = not any(_may_change_class(store, members) for store in self._stores)
                return is_left_alone and self._is_plain_definition(node)
            case ast.Assign() | ast.AnnAssign() | ast.Expr():
                return node.value is None or self._is_constant_value(node.value)
        return isinstance(node, ast.Pass)

    def _is_plain_definition(self, node: ast.stmt) -> bool:
        """Whether it makes a def or a class that can change only by being given an attribute."""
        if not isinstance(node, ast.ClassDef):
            return isinstance(node, ast.FunctionDef) and self._is_constant(node)
        is_plain = all(map(self._is_constant_call, node.decorator_list)) and "__init_subclass__" not in _members(node)
        return is_plain and all(map(self._is_constant, node.body))

    def _is_constant_call(self, node: ast.expr) -> bool:
        name = last_name(node.func if isinstance(node, ast.Call) else node)
        is_own = any(getattr(each, "name", None) == name for each in self._module.statements)
        return name in CONSTANT_CALLS and not is_own

    def _is_constant_value(self, value: ast.expr) -> bool:
        if isinstance(value, ast.Call) and last_name(value.func).lower().endswith(("namedtuple", "enum")):
            return True
        return not any(
            isinstance(each, CONTAINERS) or (isinstance(each, ast.Call) and not self._is_constant_call(each))
            for each in own_nodes([value])
        )

    def _is_constant_module(self, name: str) -> bool:
        if (key := self._key(name)) not in self._others:
            return name not in CHANGING_MODULES
        lender = self._others[key]
        theirs = Mutability(lender, {}, {each: module for each, module in self._others.items() if each != key})
        return not (theirs.changeable or theirs.imports_late or "input" in lender.mentions)

    def _key(self, name: str) -> str:
        return name if name in self._others else self._module.home + name


def _imported(node: ast.Import | ast.ImportFrom) -> list[str]:
    return [alias.name for alias in node.names] if isinstance(node, ast.Import) else [node.module or ""]


def _evaluated_names(node: ast.AST) -> set[str]:
    """The names that running a statement reads, other than in the functions that it defines."""
    if isinstance(node, ast.Name):
        return {node.id}
    is_function = isinstance(node, ast.FunctionDef | ast.Lambda)
    parts = [node.args, *getattr(node, "decorator_list", ())] if is_function else ast.iter_child_nodes(node)  # type: ignore[attr-defined]
    return set[str]().union(*map(_evaluated_names, parts))


def _members(cls: ast.ClassDef) -> set[str]:
    return bound_names(each for each in cls.body if isinstance(each, ast.Assign | ast.FunctionDef))


def _may_make_enum(node: ast.stmt) -> bool:
    makers = getattr(node, "bases", None) or [getattr(getattr(node, "value", None), "func", node)]
    return any(last_name(each).endswith(("Enum", "Flag")) for each in makers)


def _may_change_class(store: ast.Attribute, members: set[str]) -> bool:
    owner = ast.unparse(store.value)
    return owner == "cls" or owner.endswith((")", "__class__")) or (owner != "self" and store.attr in members)


def _only_used_by(node: ast.AST, shadowed: Collection[str]) -> list[ast.expr]:
    """The operands that a node neither changes nor keeps, if they are functions or flat lists."""
    match node:
        case ast.For(iter=value) | ast.comprehension(iter=value) | ast.FormattedValue(value=value):
            return [value]
        case ast.Subscript(value=value, ctx=ast.Load()) | ast.Starred(value=value, ctx=ast.Load()):
            return [value]
        case ast.BinOp() | ast.Compare():
            return [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
        case ast.Call(func=ast.Name(id=name)) if name in READERS and name not in shadowed:
            return [*node.args, *(each.value for each in node.keywords if each.arg == "key")]
        case ast.Call(func=function):
            return [function]
        case ast.Attribute(value=value, attr="get" | "items" | "keys" | "values"):
            return [value]
    return []
