"""Changing the params or the language under a run that may have had effects, and so cannot be replayed."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from ..job.objects.graph import Opaque, walk
from ..language.module_names import is_own
from ..support.errors import UsageError
from ..vm.blocks import Block
from .entries import Entry
from .setup import Setup, kind_of_state
from .timeline import Timeline


def carried_on(run: Timeline, setup: Setup) -> Timeline:
    """A run with another setup, that goes on from where this one has ended."""
    if setup.language is not run.setup.language:
        return _handed_over(run, setup)
    world, params = run.machine.world, setup.language.interface.settle(setup.params)
    changed = {name for name, value in setup.params.items() if value is not run.setup.params.get(name)}
    world.variables |= {name: params[name] for name in changed}
    world.params = run.job.params = setup.language.interface.settle(setup.params)
    run.setup, run.can_restart = setup, False
    run.mark()
    return run


def _handed_over(run: Timeline, setup: Setup) -> Timeline:
    old, new = run.machine.spec, setup.language.spec
    if _holds_code(run) or (new.uses_pc and new.before.actions):
        raise UsageError("the state holds code that has run already and cannot be replayed; use :reset first")
    states = {name: value for name, value in run.state.items() if name in new.module.states}
    heir = Timeline(setup, run.listener, {name: each for name, each in states.items() if _fits(setup, name, each)})
    entry = heir.whole() if new.uses_pc else Entry([], [])
    heir.skip(entry, run.machine.world.progress.pc if old.uses_pc and new.uses_pc else len(entry.statements), run)
    return heir


def _fits(setup: Setup, name: str, value: object) -> bool:
    """Whether a value is of a state's class. Names are compared, since a reloaded plugin has new classes."""
    return kind_of_state(setup.language.spec, name).__name__ in (kind.__name__ for kind in type(value).__mro__)


def _holds_code(run: Timeline) -> bool:
    """Whether the state holds a block, or a function or an object of the file's, which would act on the old run."""

    def visit(value: Any) -> list[Any]:
        with suppress(Opaque):
            return run.machine.graph.parts(value).held(value)
        return []

    reached = (value for _, value in walk(run.state.values(), visit).values())
    return any(isinstance(each, Block) or is_own(each if callable(each) else type(each)) for each in reached)
