"""Answering a query in a copy of the process, for a state that can neither be saved nor be made again.

A trusted file's run may have had effects outside itself, and a set of plain objects has another order in each run. If
the state of such a run holds a generator, or some library's object, only `fork` can copy that. The child sends back its
value, and leaves output, input and other results to its parent.
"""

from __future__ import annotations

import ast
import io
import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from types import CodeType, FunctionType, ModuleType
from typing import Any

from ..job.job import Job, Stop
from ..job.objects.graph import ObjectGraph, Opaque, walk
from ..language.module_names import is_own
from ..language.scopes import all_nodes
from ..language.spec import Spec
from ..support.folders import cache_folder
from .answers import SavedAnswer
from .failures import error_of
from .meter import Meter
from .world import World

POLL_SECONDS = 0.02
NAMES_OF_EVERYTHING = {"eval", "exec", "globals", "vars"}


class NotSendable(Exception):
    """A value cannot be pickled."""


class Forker:
    def __init__(self, spec: Spec, job: Job, meter: Meter, graph: ObjectGraph) -> None:
        """It is made before the run, so that it can tell which threads and files are the run's."""
        self._spec, self._job, self._meter, self._graph = spec, job, meter, graph
        self._threads, self._files = set(threading.enumerate()), _open_files()
        self.copied: World | None = None  # In a child, the run that it was made for.

    def is_needed(self, question: FunctionType, world: World) -> bool:
        """Whether a question could change what cannot be put back, and a child could safely share the run."""
        if sys.platform != "linux" or self.copied:
            return False
        if self._job.is_repeatable():
            return self._may_show_addresses
        if not self._reaches_opaque([question, *(world.actions if self._spec.has_blocks else ())]):
            return False
        has_threads = not all(_is_ours(each) for each in threading.enumerate() if each not in self._threads)
        writes = any(name.startswith("socket:") or _is_written(number) for number, name in self._own_files().items())
        return not (has_threads or writes)

    @cached_property
    def _may_show_addresses(self) -> bool:
        spec = self._spec
        modules = [spec.module, *spec.modules.values()]
        trees = (tree for module in modules for tree in (*module.statements, *module.running))
        kinds = set(map(type, all_nodes(trees)))
        has_sets = kinds & {ast.Set, ast.SetComp} or spec.mentions & {"set", "frozenset", "hash"}
        return bool("id" in spec.mentions or (has_sets and (ast.ClassDef in kinds or "object" in spec.mentions)))

    def call(
        self, question: Callable[[], Any], world: World, answer: Callable[[str], Any], is_named: bool
    ) -> tuple[Any] | None:
        """The value that a question gives in a child, unless that cannot be sent. `answer` gives other results."""
        known = [*(value for _, value in world.final.saved.objects.values()), *world.variables.values()]
        files = (number for number, name in self._own_files().items() if os.path.isfile(name))
        positions = {number: os.lseek(number, 0, os.SEEK_CUR) for number in files}  # A child moves its parent's too.

        def answer_from_the_end(name: str) -> Any:
            childs = _seek(positions)
            try:
                return answer(name)
            finally:
                _seek(childs)

        services = {"write": self._job.output.write, "read_line": self._job.read_line, "answer": answer_from_the_end}
        work = partial(self._work, question, world)
        try:
            value, cause, error, self._meter.steps_left = self._fork(work, known, services)
        except NotSendable:
            return None
        finally:
            _seek(positions)
        if cause is None:
            return (value,)
        if not is_named:
            raise error from cause
        if isinstance(cause, Stop):
            self._meter.end(cause)
        raise cause  # The result that has named this one may catch it.

    def ask_parent(self, service: str, *arguments: Any) -> Any:
        try:
            self._channel.send((service, arguments))
            value, error = self._channel.receive()
        except NotSendable:
            os._exit(0)
        if error is not None:
            raise error
        return value

    def _work(self, question: Callable[[], Any], world: World) -> tuple[Any, ...]:
        self.copied = world
        vars(self._job.output)["write"] = partial(self.ask_parent, "write")
        vars(self._job)["read_line"] = partial(self.ask_parent, "read_line")
        try:
            answer = SavedAnswer(question(), self._graph)
        except BaseException as cause:
            return None, cause, error_of(cause, self._spec, self._job, self._meter, None), self._meter.steps_left
        world.final.put_back()  # So that the instances which it has not changed go as themselves.
        return answer.shared(), None, None, self._meter.steps_left

    def _fork(self, work: Callable[[], Any], known: list[Any], services: dict[str, Any]) -> Any:
        from multiprocessing.connection import Pipe

        ours, theirs = Pipe()
        self._files[ours.fileno()] = os.readlink(f"/proc/self/fd/{ours.fileno()}")  # It is not the run's.
        with warnings.catch_warnings(action="ignore"):  # The other threads only keep watch, and hold no lock.
            child = os.fork()
        if not child:
            try:
                self._channel = Channel(theirs, known)
                self._channel.send(("", work()))
            finally:
                os._exit(0)
        try:
            theirs.close()
            channel = Channel(ours, known)
            while True:
                while not ours.poll(POLL_SECONDS):
                    if _resident_bytes(child) - _resident_bytes(os.getpid()) > self._job.limits.max_memory:
                        raise MemoryError
                service, arguments = channel.receive()
                if not service:
                    return arguments
                reply: tuple[Any, Exception | None]
                try:
                    reply = services[service](*arguments), None
                except Exception as error:
                    reply = None, error
                channel.send(reply)
        finally:
            ours.close()
            os.kill(child, signal.SIGKILL)
            with suppress(ChildProcessError):
                os.waitpid(child, 0)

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

    def _own_files(self) -> dict[int, str]:
        cache, opened = os.path.realpath(cache_folder()), _open_files().items() - self._files.items()
        return {number: name for number, name in opened if not name.startswith((cache, "/proc/"))}


class Channel:
    """Messages between a process and its fork. Classes, functions and instances that both hold go by address."""

    def __init__(self, connection: Any, known: list[Any]) -> None:
        self._connection = connection
        self._shared = {id(each): each for each in known if _has_identity(each)}

    def send(self, message: Any) -> None:
        shared, data = self._shared, io.BytesIO()

        class Pickler(pickle.Pickler):
            def persistent_id(self, value: Any) -> int | None:
                return id(value) if id(value) in shared else None

            def reducer_override(self, value: Any) -> Any:
                if isinstance(value, BaseException) and type(value).__module__ != "builtins":
                    return _exception, (type(value), value.args), vars(value)
                return NotImplemented

        try:
            Pickler(data, pickle.HIGHEST_PROTOCOL).dump(message)
        except Exception:
            raise NotSendable from None
        self._connection.send_bytes(data.getbuffer())

    def receive(self) -> Any:
        shared = self._shared

        class Unpickler(pickle.Unpickler):
            def persistent_load(self, address: int) -> Any:
                return shared[address]

        try:
            return Unpickler(io.BytesIO(self._connection.recv_bytes())).load()
        except Exception:  # The other process has ended, or its value cannot be made here.
            raise NotSendable from None


def _has_identity(value: object) -> bool:
    return isinstance(value, type | FunctionType | ModuleType) or type(value) is object or is_own(type(value))


def _exception(kind: type[BaseException], arguments: tuple[Any, ...]) -> BaseException:
    """Without its `__init__`, which may take other arguments than it keeps."""
    return kind.__new__(kind, *arguments)


def _names_in(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(_names_in(each) for each in code.co_consts if isinstance(each, CodeType)))


def _is_ours(thread: threading.Thread) -> bool:
    return str(getattr(getattr(thread, "_target", None) or thread, "__module__", "")).startswith("aocdsl.")


def _is_written(number: int) -> bool:
    """Whether a descriptor is that of a file which is open for writing."""
    from fcntl import F_GETFL, fcntl

    return os.path.isfile(f"/proc/self/fd/{number}") and fcntl(number, F_GETFL) & os.O_ACCMODE != os.O_RDONLY


def _seek(positions: dict[int, int]) -> dict[int, int]:
    """Move some open files, and give the positions that they had."""
    former = {number: os.lseek(number, 0, os.SEEK_CUR) for number in positions}
    for number, position in positions.items():
        os.lseek(number, position, os.SEEK_SET)
    return former


def _open_files() -> dict[int, str]:
    files = {}
    for number in os.listdir("/proc/self/fd") if sys.platform == "linux" else ():
        with suppress(OSError):  # That of the listing itself is closed by now.
            files[int(number)] = os.readlink(f"/proc/self/fd/{number}")
    return files


def _resident_bytes(process: int) -> int:
    with open(f"/proc/{process}/statm", "rb") as figures:
        return int(figures.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
