"""What a plugin keeps at its top level or in a class outlives each run on the VM, so native code may not change it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..support.errors import LanguageError, Place
from .typed import nodes as ir
from .typed.effects import changed_by
from .typed.program import Program
from .typed.types import atoms_within


def changes_that_last(program: Program, lasting: dict[ir.Variable, Place]) -> Iterator[LanguageError]:
    running = replace(program, start=program.start[-1:]).functions() if lasting else []
    nodes = [node for function in running for node in ir.walk(function.body)]
    assigned = {node.variable for node in nodes if isinstance(node, ir.Assign)}
    changed = {atom.root for node in nodes for atom in changed_by(node).values()}
    for variable, place in lasting.items():
        if variable in assigned or changed.intersection(atoms_within([variable.slot.type])):
            yield LanguageError(f"{variable.name} may be changed, and would outlive the run", place)
