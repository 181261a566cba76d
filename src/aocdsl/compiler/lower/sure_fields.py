"""Which fields `__init__` sets before anything can read them. Those need no test for being unset."""

from __future__ import annotations

import ast

from ...language.scopes import bound_names
from ...language.syntax_trees import all_nodes, arguments_of, own_nodes
from . import core


def sure_fields(body: list[ast.stmt], cls: core.Class) -> set[str]:
    if any("__new__" in each.members and not each.is_library for each in cls.ancestors):
        return set()  # Anything may be done with an instance before `__init__` has it.
    if "__init__" not in cls.members:
        return set(parent.sure_fields) if (parent := _trusted_parent(cls)) else set()
    last = [each for each in body if "__init__" in bound_names([each])][-1]
    return _set_first(last, cls) if isinstance(last, ast.FunctionDef) else set()


def _trusted_parent(cls: core.Class) -> core.Class | None:
    """The ancestor whose `__init__` comes next, if that does here what it does for the ancestor's own instances."""
    if not (parent := cls.owner_of("__init__", after=cls)):
        return None
    chain = _initialisers(parent.ancestors)
    has_same_chain = _initialisers(cls.ancestors[1:])[: len(chain)] == chain  # So its `super()` leads the same way.
    return parent if has_same_chain and not any(cls.find(f"{name}=") for name in parent.sure_fields) else None


def _initialisers(classes: list[core.Class]) -> list[core.Class]:
    return [each for each in classes if "__init__" in each.members]


def _set_first(init: ast.FunctionDef, cls: core.Class) -> set[str]:
    """The fields that `__init__` sets before it does anything else with its object."""
    sure: set[str] = set()
    this = "" if init.decorator_list else next((each.arg for each in arguments_of(init)), "")
    for statement in init.body:
        nodes = all_nodes([statement])
        own = [each for each in nodes if isinstance(each, ast.Attribute) and getattr(each.value, "id", 0) == this]
        uses = sum(isinstance(each, ast.Name) and each.id in (this, "super") for each in nodes)
        is_simple = isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value is not None
        stored = {each.attr for each in own if isinstance(each.ctx, ast.Store) and is_simple}
        if uses == 1 and not own and ast.unparse(statement).startswith("super().__init__("):
            if not cls.owner_of("__init__", after=cls):
                continue
            if not (parent := _trusted_parent(cls)):
                return sure
            sure |= parent.sure_fields
            if not parent.init_keeps_self:
                return sure
        elif (
            uses > len(own)
            or any(each.attr not in sure for each in own if not (isinstance(each.ctx, ast.Store) and is_simple))
            or any(isinstance(each, ast.Return) for each in own_nodes([statement]))
            or any(cls.find(f"{name}=") for name in stored)
        ):
            return sure
        sure |= stored
    cls.init_keeps_self = True
    return sure
