"""Which of Python's names let trusted code have an effect outside its run, so that the run cannot be started again."""

from __future__ import annotations

import ast
from collections.abc import Container

from .allowed import MODULES

DOORS = frozenset({"__import__", "breakpoint", "eval", "exec", "help", "open"})  # Among the built-ins.
NAMESPACES = frozenset({"globals", "vars"})
BACK_DOORS = frozenset({"__builtins__", "__globals__", "__subclasses__"})
MODULES_WITH_DOORS = frozenset({"codecs", "io", "sys"})  # Only their harmless members have no effect.
CLOSED_MODULES = {*MODULES, "types"} - MODULES_WITH_DOORS - {"builtins"}


def leads_outside(module: str, member: str | None) -> bool:
    """Whether a member of a module may, or with None, the module as a whole."""
    if module == "builtins":
        return member is None or member in DOORS
    return module not in CLOSED_MODULES and member not in MODULES.get(module, ())


def has_door(nodes: list[ast.AST], own_modules: Container[str] = ()) -> bool:
    imports = (alias for node in nodes if isinstance(node, ast.Import) for alias in node.names)
    modules = {alias.asname or alias.name: alias.name for alias in imports if alias.name not in own_modules}
    for node in nodes:
        match node:
            case ast.ImportFrom(home, aliases) if home not in own_modules:
                if any(leads_outside(home or "", alias.name) for alias in aliases):
                    return True
            case ast.Attribute(ast.Name(name), member) if name in modules:
                if member.startswith("_") or leads_outside(modules[name], member):
                    return True
            case ast.Attribute(attr=member) if member in BACK_DOORS:
                return True
    return any(leads_outside(each, None) for each in {*modules.values()} - MODULES_WITH_DOORS)
