"""How far a run must get before a query can be answered. When unsure, it is to the end.

Whatever code can change counts as state: a top-level list, a class, a cache, the random generator.
"""

from __future__ import annotations

import ast

from .interface import EXECUTED, NOTHING, PARSED
from .module import Module
from .mutability import Mutability
from .names import RERUN

OF_THE_RUN = {"@pc", "@output", "@here", "input"}


def stage_needed(query: ast.expr, module: Module, mutability: Mutability) -> int:
    reached = module.reach([query])
    if mutability.imports_late:
        return EXECUTED
    if reached & mutability.changeable:  # It may hold anything that the top level has made.
        if module.reach(module.running) & {*mutability.changeable, "input"}:
            return EXECUTED
        defs = {node for node in module.statements if isinstance(node, ast.FunctionDef)}
        inert = {node for node in defs if node.name not in mutability.changeable}
        reached |= module.reach(node for node in module.statements if node not in inert)
    if reached & {*module.states, *OF_THE_RUN}:
        return EXECUTED
    return PARSED if RERUN in reached else NOTHING
