"""Answering queries about a run that has ended: results, the results that they name, and `rerun`."""

from __future__ import annotations

import ast
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache
from types import FunctionType
from typing import Any, Protocol

from ..job.job import Job
from ..language.spec import Query, Spec
from ..text.errors import UsageError
from .compiled import Compiled
from .meter import Failure, Meter
from .snapshots import detached
from .world import World

# Code made of these alone can change nothing, short of a special method that does.
INERT = ast.Name | ast.Constant | ast.Tuple | ast.BinOp | ast.UnaryOp | ast.expr_context | ast.operator | ast.unaryop
PENDING = object()


def is_inert(value: ast.expr) -> bool:
    return all(isinstance(node, INERT) for node in ast.walk(value))


class Host(Protocol):
    spec: Spec
    job: Job
    meter: Meter
    code: Compiled
    world: World
    is_running: bool

    def another_run(self, changes: dict[str, Any]) -> AbstractContextManager[None]: ...


class Queries:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._names_results = cache(host.spec.module.names_results)
        self._reruns_name_results = cache(lambda _: host.spec.module.reruns_name_results)

    def ask(self, name: str, query: Query) -> Any:
        """Answer a query, leaving the state as it is for the next."""
        world, code = self._host.world, self._host.code.query(query)
        is_last = self._host.job.is_last_query and not self._names_results(query.value)
        if name not in world.answers and (is_last or is_inert(query.value)):
            world.final.put_back()
            return detached(world.call(code))
        if name not in world.answers:
            world.answers[name] = world.final.ask(lambda: detached(world.call(code)))
        return detached(world.answers[name])

    def answer(self, name: str) -> Any:
        """A result, named by another. It sees the final state, whatever the one that asks has done so far."""
        host, world = self._host, self._host.world
        if host.is_running:
            host.meter.end(Failure(f"{name} is a result, which only results and examples can use"))
        if world.answers.get(name) is PENDING:
            host.meter.end(Failure(f"{name} is defined in terms of itself"))
        if name not in world.answers:
            code, world.answers[name] = host.code.query(host.spec.queries[name]), PENDING
            try:
                if world.final.is_lost and host.job.is_repeatable():
                    value = self.rerun(name)
                else:
                    value = world.final.ask_within(lambda: detached(world.call(code)))
            finally:
                del world.answers[name]
            world.answers[name] = value
        return detached(world.answers[name])

    def rerun(self, question: FunctionType | str, /, **changes: Any) -> Any:
        """The question is a result's name, or a function to be asked in the other run's namespace."""
        host = self._host
        if host.is_running:
            host.meter.end(Failure("rerun() belongs in a result"))
        try:
            params = host.job.interface.changed(changes)
        except UsageError as error:
            host.meter.end(Failure(error.message))
        if isinstance(question, str):
            query = host.spec.queries[question]
            code, closure, names_results = host.code.query(query), None, self._names_results(query.value)
        else:
            code, closure, names_results = (
                question.__code__,
                question.__closure__,
                self._reruns_name_results(question.__code__),
            )
        with host.another_run(params):
            ask: Callable[[], Any] = FunctionType(code, host.world.variables, closure=closure)
            return host.world.final.ask(ask) if names_results else ask()
