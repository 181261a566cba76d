"""Finding a program's first-pass errors before its params are known. What depends on one is left for the call."""

from __future__ import annotations

from contextlib import suppress
from types import CodeType

from ..grammar.tree import Node
from ..job.job import Job
from ..language.scopes import bound_names
from ..language.spec import Spec
from .compiled import compiled
from .machine import VirtualMachine


class EarlyCheck:
    def __init__(self, spec: Spec, counts_steps: bool) -> None:
        code, module, changing = compiled(spec, counts_steps), spec.module, spec.mutability.changing
        self._spec = spec
        # Each statement of the top level, with the variables that it may leave half made.
        self._top_level: list[tuple[CodeType, set[str]]] = [
            (code.statements([node]), bound_names([node]) | (module.reach([node]) & changing))
            for node in module.statements
        ]

    def check(self, job: Job, tree: Node) -> None:
        machine = VirtualMachine(self._spec, job)
        machine.terminal.is_quiet = True
        machine.guarded(lambda: self._run(machine, tree))

    def _run(self, machine: VirtualMachine, tree: Node) -> None:
        """The params are left undefined, so whatever needs one raises NameError."""
        world = machine.world
        for name in self._spec.params:
            del world.variables[name]
        with machine.running():
            for code, touched in self._top_level:
                try:
                    exec(code, world.variables)
                except NameError:
                    for name in touched:
                        world.variables.pop(name, None)
            for name, code in machine.code.states.items():
                machine.meter.at = self._spec.state_positions[name]
                with suppress(NameError):
                    world.variables[name] = world.call(code)
            try:
                machine.first_pass.visitor.use(world.call(machine.code.actions))
                machine.check(self._spec.statements(tree), tree)
            except NameError:
                if machine.first_pass.noted:
                    raise machine.first_pass.ending_with(None) from None
