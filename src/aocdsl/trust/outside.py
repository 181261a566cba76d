"""Which of Python's names let trusted code have an effect outside its run, so that the run cannot be started again."""

from __future__ import annotations

import ast

from ..language.module import DEFINITIONS
from ..language.spec import Spec
from .allowed import MODULES

DOORS = frozenset({"__import__", "breakpoint", "eval", "exec", "help", "open"})  # Among the built-ins.
MODULES_WITH_DOORS = frozenset({"codecs", "io", "sys"})  # Only their harmless members have no effect.
CLOSED_MODULES = {*MODULES, "types"} - MODULES_WITH_DOORS - {"builtins"}


def leads_outside(module: str, member: str | None) -> bool:
    """Whether a member of a module may, or with None, the module as a whole."""
    if module == "builtins":
        return member is None or member in DOORS
    return module not in CLOSED_MODULES and member not in MODULES.get(module, ())


def names_the_outside(spec: Spec) -> bool:
    """Whether a language plainly may. If not, only its typed code can tell."""
    module = spec.module
    top_level = (each for each in module.statements if not isinstance(each, DEFINITIONS))
    named = module.reach([*top_level, *module.running, *module.results.values()]) - {*module.resolver.top_level}
    imports = (each for each in module.statements if isinstance(each, ast.Import | ast.ImportFrom))
    imported = {getattr(node, "module", None) or alias.name for node in imports for alias in node.names}
    return bool(spec.object_params or named & DOORS or imported - {*MODULES, *CLOSED_MODULES, *spec.modules})
