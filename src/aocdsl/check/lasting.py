"""What a plugin keeps at its top level or in a class outlives each run on the VM, so native code may not change it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..ir import nodes as ir
from ..ir.effects import changed_by
from ..ir.program import Program
from ..ir.types import atoms_within
from ..text.errors import LanguageError, Place


def changes_that_last(program: Program, lasting: dict[ir.Variable, Place]) -> Iterator[LanguageError]:
    running = replace(program, start=program.start[-1:]).functions() if lasting else []
    nodes = [node for function in running for node in ir.walk(function.body)]
    assigned = {node.variable for node in nodes if isinstance(node, ir.Assign)}
    changed = {atom.root for node in nodes for atom in changed_by(node).values()}
    for variable, place in lasting.items():
        if variable in assigned or changed.intersection(atoms_within([variable.slot.type])):
            yield LanguageError(f"{variable.name} may be changed, and would outlive the run", place)
