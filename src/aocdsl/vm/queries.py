"""Answering queries about a run that has ended: results, the results that they name, and `rerun`."""

from __future__ import annotations

import ast
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import cache, cached_property
from types import CodeType, FunctionType
from typing import TYPE_CHECKING, Any, Protocol

from ..job.job import Job
from ..job.objects.copies import detached
from ..job.objects.graph import ATOMS, COLLECTIONS, ObjectGraph
from ..language.names import RERUN
from ..language.spec import Query, Spec
from ..support.errors import UsageError
from .answers import SavedAnswer
from .compiled import Compiled
from .meter import Failure, Meter
from .terminal import RunTerminal
from .world import World

if TYPE_CHECKING:
    from .forked import Forker
    from .read_only import ReadOnlyCheck


def _is_inert(node: ast.expr, variables: dict[str, Any], is_operand: bool = False) -> bool:
    """Whether an expression calls no code and looks into no container, so that the state's size does not matter."""
    match node:
        case ast.Name(name):
            return not is_operand or type(variables.get(name)) in ATOMS
        case ast.Call(ast.Name("len"), [ast.Name(name)], []):
            return "len" not in variables and type(variables.get(name)) in (*COLLECTIONS, str, Counter, defaultdict)
        case ast.Tuple(parts):
            return all(_is_inert(each, variables, is_operand) for each in parts)
        case ast.BinOp(left, _, right):
            return _is_inert(left, variables, True) and _is_inert(right, variables, True)
        case ast.UnaryOp(_, operand):
            return _is_inert(operand, variables, True)
    return isinstance(node, ast.Constant)


class QueryHost(Protocol):
    spec: Spec
    job: Job
    meter: Meter
    code: Compiled
    terminal: RunTerminal
    world: World
    graph: ObjectGraph
    is_running: bool

    def another_world(self, changes: dict[str, Any]) -> World: ...

    def another_run(self, other: World) -> AbstractContextManager[None]: ...


class QueryEvaluator:
    def __init__(self, host: QueryHost) -> None:
        self._host = host
        self._forker: Forker | None = None
        if not host.spec.is_harmless or host.spec.has_plugins:  # It must see which files are open before the run.
            self._new_forker()
        self._names_results = cache(host.spec.module.names_results)

    @cached_property
    def _reruns_name_results(self) -> bool:
        return self._host.spec.module.reruns_name_results

    def ask(self, name: str, query: Query) -> Any:
        """Answer a query, leaving the state as it is for the next."""
        world, code = self._host.world, self._host.code.query(query)
        world.named = {}
        is_last = self._host.job.is_last_query and not self._names_results(query.value)
        if name in world.answers:
            return world.answers[name].copy()
        world.final.put_back(with_caches=False)
        if (is_last and not world.final.keeps_caches) or _is_inert(query.value, world.variables):
            return detached(world.call(code), self._host.graph.lent)
        if check := self._checked_as_read_only(query):
            return world.final.read(lambda: self._read(name, code), check.defaultdicts, check.caches).copy()
        if is_last:
            world.final.put_back()
            return detached(world.call(code), self._host.graph.lent)
        return world.final.ask(lambda: self._kept(name, self._call(name, code, is_named=False))).copy()

    def _checked_as_read_only(self, query: Query) -> ReadOnlyCheck | None:
        """The finished check, if it shows that the query only reads the state."""
        from .read_only import ReadOnlyCheck

        spec, code, world = self._host.spec, self._host.code, self._host.world

        @cache
        def result(name: str) -> Any:
            if name in world.answers:
                return world.answers[name].shared()
            named = spec.queries.get(name)
            return named and FunctionType(code.query(named), world.variables)

        check = ReadOnlyCheck(code.changing_lines(spec, query), () if spec.is_sealed else [RERUN], result)
        only_reads = check.only_reads(FunctionType(code.query(query), world.variables))
        return check if only_reads and world.final.can_put_back(check.caches) else None

    def _read(self, name: str, code: CodeType) -> SavedAnswer:
        with self._host.terminal.part(name):
            return self._kept(name, self._host.world.call(code))

    def answer(self, name: str) -> Any:
        """A result, named by another. It sees the final state, whatever the one that asks has done so far."""
        host, world = self._host, self._host.world
        if host.is_running:
            host.meter.end(Failure(f"{name} is a result, which only results and examples can use"))
        if name in world.pending:
            host.meter.end(Failure(f"{name} is defined in terms of itself"))
        if name not in world.named and self._forker and self._forker.copied is world:
            world.named[name] = self._forker.fork.ask_parent("answer", name)
        if name not in world.named:
            world.named[name] = (world.answers.get(name) or self._computed(name)).shared()
        return world.named[name]

    def _computed(self, name: str) -> SavedAnswer:
        host, world = self._host, self._host.world
        code = host.code.query(host.spec.queries[name])
        askers, world.named = world.named, {}
        world.pending.add(name)
        try:
            if world.final.is_being_read:
                return self._read(name, code)
            if world.final.is_lost and host.job.is_repeatable():
                return self._kept(name, self._rerun(name, {}, prints=not host.terminal.is_quiet))
            return world.final.ask_within(lambda: self._kept(name, self._call(name, code, is_named=True)))
        finally:
            world.named = askers
            world.pending.remove(name)

    def _call(self, name: str, code: CodeType, is_named: bool) -> Any:
        """Compute a result from the final state: in a child process, if only that can keep the state for the next."""
        host, world = self._host, self._host.world
        question = FunctionType(code, world.variables)
        if world.final.saved.missing and (forker := self._forker or self._new_forker()).is_needed(question, world):
            with host.terminal.part(name):
                if answered := forker.call(question, world, self.answer, is_named):
                    return answered[0]
        world.final.is_exposed = True
        with host.terminal.part(name):
            return question()

    def _new_forker(self) -> Forker:
        from .forked import Forker

        self._forker = Forker(self._host.spec, self._host.job, self._host.meter, self._host.graph)
        return self._forker

    def _kept(self, name: str, value: Any) -> SavedAnswer:
        """A generator can be read only once, so each who asks gets one of their own."""
        answer = SavedAnswer(value, self._host.graph)
        if not isinstance(value, Iterator):
            self._host.world.answers[name] = answer
        return answer

    def rerun(self, question: FunctionType | str, /, **changes: Any) -> Any:
        """The question is a result's name, or a function to be asked in the other run's namespace."""
        return self._rerun(question, changes, prints=False)

    def _rerun(self, question: FunctionType | str, changes: dict[str, Any], prints: bool) -> Any:
        """If it `prints`, the output of the question itself is shown as that result's own."""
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
            code, closure, names_results = question.__code__, question.__closure__, self._reruns_name_results
        # The other run defines its classes afresh, so what comes out of it is given this run's.
        ours, theirs = host.world, host.another_world(params)
        try:
            with host.another_run(theirs):
                ask: Callable[[], Any] = FunctionType(code, theirs.variables, closure=closure)
                theirs.final.is_exposed = True
                host.terminal.is_quiet = not prints
                with host.terminal.part(question) if isinstance(question, str) else nullcontext():
                    value = theirs.final.ask(ask) if names_results else ask()
        except BaseException as error:
            if kind := ours.counterparts(theirs).get(id(type(error))):
                BaseException.__setattr__(error, "__class__", kind)
            raise
        if type(value) in ATOMS or not (instead := ours.counterparts(theirs)):
            return value
        return detached(value, instead | host.graph.lent)
