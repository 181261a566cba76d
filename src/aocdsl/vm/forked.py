"""Answering a query in a copy of the process, for a state that can neither be saved nor be made again.

A trusted file's run may have had effects outside itself, and a set of plain objects has another order in each run. If
the state of such a run holds a generator, or some library's object, only `fork` can copy that.
"""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable
from functools import cached_property, partial
from types import CodeType, FunctionType, ModuleType
from typing import Any

from ..job.forking import Fork, NotSendable
from ..job.job import Job, Stop
from ..job.objects.graph import ObjectGraph, Opaque, walk
from ..language.spec import Spec
from .answers import SavedAnswer
from .failures import error_of
from .meter import Meter
from .world import World

NAMES_OF_EVERYTHING = {"eval", "exec", "globals", "vars"}


class Forker:
    def __init__(self, spec: Spec, job: Job, meter: Meter, graph: ObjectGraph) -> None:
        """Make it before the run starts, so that it can tell which files and threads are the run's."""
        self._spec, self._job, self._meter, self._graph = spec, job, meter, graph
        self.fork = Fork(job)
        self.copied: World | None = None  # In a child, the run that it was made for.

    def is_needed(self, question: FunctionType, world: World) -> bool:
        """Whether a question could change what cannot be put back, and a child could safely share the run."""
        if sys.platform != "linux" or self.copied:
            return False
        if self._job.is_repeatable():
            return self._may_show_addresses
        return (
            self._reaches_opaque([question, *(world.actions if self._spec.has_blocks else ())]) and self.fork.is_safe()
        )

    @cached_property
    def _may_show_addresses(self) -> bool:
        spec = self._spec
        kinds = {type(node) for module in spec.all_modules for node in module.nodes}
        has_sets = kinds & {ast.Set, ast.SetComp} or spec.mentions & {"set", "frozenset", "hash"}
        return bool("id" in spec.mentions or (has_sets and (ast.ClassDef in kinds or "object" in spec.mentions)))

    def call(
        self, question: Callable[[], Any], world: World, answer: Callable[[str], Any], is_named: bool
    ) -> tuple[Any] | None:
        """The value that a question gives in a child, unless that cannot be sent. `answer` gives other results."""
        known = [*(value for _, value in world.final.saved.objects.values()), *world.variables.values()]
        work = partial(self._work, question, world)
        try:
            value, cause, error, self._meter.steps_left = self.fork.call(work, known, answer)
        except NotSendable:
            return None
        if cause is None:
            return (value,)
        if not is_named:
            raise error from cause
        if isinstance(cause, Stop):
            self._meter.end(cause)
        raise cause  # The result that has named this one may catch it.

    def _work(self, question: Callable[[], Any], world: World) -> tuple[Any, ...]:
        self.copied = world
        try:
            answer = SavedAnswer(question(), self._graph)
        except BaseException as cause:
            return None, cause, error_of(cause, self._spec, self._job, self._meter, None), self._meter.steps_left
        world.final.put_back()  # So that the instances which it has not changed go as themselves.
        return answer.shared(), None, None, self._meter.steps_left

    def _reaches_opaque(self, functions: list[Any]) -> bool:
        def visit(value: Any) -> list[Any]:
            held = self._graph.parts(value).held(value)
            if self._graph.is_own_function(value):
                names, variables = _names_in(value.__code__), value.__globals__
                return [*held, variables] if names & NAMES_OF_EVERYTHING else [*held, *map(variables.get, names)]
            return [vars(value)] if type(value) is ModuleType and "@key" in vars(value) else held

        try:
            walk(functions, visit)
        except Opaque:
            return True
        return False


def _names_in(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(_names_in(each) for each in code.co_consts if isinstance(each, CodeType)))
