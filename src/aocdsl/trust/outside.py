"""Which of Python's names let trusted code have an effect outside its run, so that the run cannot be started again."""

from __future__ import annotations

import ast

from ..language.module import DEFINITIONS
from ..language.spec import Spec
from ..language.syntax_trees import all_nodes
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


def runs_only_harmless_code(spec: Spec) -> bool:
    """Whether all that a language needs trust for is in the bodies of defs that nothing calls."""
    if spec.has_plugins or spec.object_params or any(each.objections for each in spec.modules.values()):
        return False
    module = spec.module
    defs = [each for each in module.statements if isinstance(each, ast.FunctionDef) and not _runs_code(each)]
    named = module.reach([*(each for each in module.statements if each not in defs), *module.running])
    named |= module.reach(module.results.values())
    unreached = all_nodes(statement for each in defs if each.name not in named for statement in each.body)
    places = {module.reader.place(node) for node in unreached if hasattr(node, "lineno")}
    return all(each.place in places for each in module.objections)


def _runs_code(definition: ast.FunctionDef) -> bool:
    head = all_nodes([definition.args, *filter(None, [definition.returns])])
    return bool(definition.decorator_list) or any(isinstance(node, ast.Call) for node in head)
