"""The `__init__` of a dataclass, which has no source, written out from the class's own."""

from __future__ import annotations

import ast
from dataclasses import MISSING, fields
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .modules import Modules

EMPTY_FACTORIES = (list, dict, set)


def dataclass_init(cls: Any, modules: Modules) -> ast.FunctionDef | None:
    """Give None unless each field is declared in the class itself, with a literal default, an empty one or none."""
    if "__dataclass_fields__" not in vars(cls) or len(fields(cls)) < len(cls.__dataclass_fields__):
        return None
    namespace = getattr(cls.__init__, "__globals__", {})
    definitions = modules.definitions(namespace.get("__file__", ""), namespace)
    found = [node for node in definitions if node.name == cls.__name__]
    if len(found) != 1 or any(getattr(node, "name", "") == "__init__" for node in found[0].body):
        return None
    written = {ast.unparse(node.target): node.annotation for node in found[0].body if isinstance(node, ast.AnnAssign)}
    params, lines = ["self"], ["pass"]
    for field in fields(cls):
        factory = field.default_factory
        if field.name not in written or field.kw_only or (factory is not MISSING and factory not in EMPTY_FACTORIES):
            return None
        declared = f"{field.name}: {ast.unparse(written[field.name])}"
        default = f"{factory.__name__}()" if factory is not MISSING else repr(field.default)
        if field.init:
            params.append(declared if field.default is MISSING and factory is MISSING else f"{declared} = {default}")
        if field.init or field.default is not MISSING or factory is not MISSING:
            lines.append(f"self.{declared} = {field.name if field.init else default}")
    if hasattr(cls, "__post_init__"):
        lines.append("self.__post_init__()")
    try:
        init = ast.parse(f"def __init__({', '.join(params)}) -> None: {'; '.join(lines)}").body[0]
    except SyntaxError:
        return None
    for node in ast.walk(init):
        ast.copy_location(node, found[0])
    return init if isinstance(init, ast.FunctionDef) else None
