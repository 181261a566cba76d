"""Doing some work in a copy of the process, which sends back its value and leaves output and input to its parent."""

from __future__ import annotations

import io
import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import FunctionType, ModuleType
from typing import Any

from ..language.module_names import is_own
from ..support.folders import cache_folder
from .job import Job

CAN_LIST_FILES = sys.platform == "linux" and os.path.isdir("/proc/self/fd")  # A bare container has no /proc.
POLL_SECONDS = 0.02
OF_THE_OUTPUT = ("write", "enter", "leave")


class NotSendable(Exception):
    """A value cannot be pickled."""


class Fork:
    def __init__(self, job: Job) -> None:
        """It is made before the run, so that it can tell which threads and files are the run's."""
        self._job = job
        self._threads, self._files = set(threading.enumerate()), _open_files()

    def is_safe(self) -> bool:
        """A child cannot share a run that has threads, sockets or files that are being written."""
        has_threads = not all(_is_ours(each) for each in threading.enumerate() if each not in self._threads)
        writes = any(name.startswith("socket:") or _is_written(number) for number, name in self._own_files().items())
        return CAN_LIST_FILES and not (has_threads or writes)

    def call(self, work: Callable[[], Any], known: list[Any], answer: Callable[[str], Any] = str) -> Any:
        """Raises NotSendable. The `known` objects are not copied. `answer` gives a child other results."""
        files = (number for number, name in self._own_files().items() if os.path.isfile(name))
        positions = {number: os.lseek(number, 0, os.SEEK_CUR) for number in files}  # A child moves its parent's too.

        def answer_from_the_end(name: str) -> Any:
            childs = _seek(positions)
            try:
                return answer(name)
            finally:
                _seek(childs)

        services = {name: getattr(self._job.output, name) for name in OF_THE_OUTPUT}
        services |= {"read_line": self._job.read_line, "answer": answer_from_the_end}
        try:
            return self._fork(work, known, services)
        finally:
            _seek(positions)

    def ask_parent(self, service: str, *arguments: Any) -> Any:
        try:
            self._channel.send((service, arguments))
            value, error = self._channel.receive()
        except NotSendable:
            os._exit(0)
        if error is not None:
            raise error
        return value

    def _fork(self, work: Callable[[], Any], known: list[Any], services: dict[str, Any]) -> Any:
        from multiprocessing.connection import Pipe

        ours, theirs = Pipe()
        self._files[ours.fileno()] = os.readlink(f"/proc/self/fd/{ours.fileno()}")  # It is not the run's.
        with warnings.catch_warnings(action="ignore"):  # The other threads only keep watch, and hold no lock.
            child = os.fork()
        if not child:
            try:
                self._channel = Channel(theirs, known)
                vars(self._job.output).update({name: partial(self.ask_parent, name) for name in OF_THE_OUTPUT})
                vars(self._job)["read_line"] = partial(self.ask_parent, "read_line")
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

    def _own_files(self) -> dict[int, str]:
        cache, opened = os.path.realpath(cache_folder()), _open_files().items() - self._files.items()
        return {number: name for number, name in opened if not name.startswith((cache + os.sep, "/proc/"))}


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
    for number in os.listdir("/proc/self/fd") if CAN_LIST_FILES else ():
        with suppress(OSError):  # That of the listing itself is closed by now.
            files[int(number)] = os.readlink(f"/proc/self/fd/{number}")
    return files


def _resident_bytes(process: int) -> int:
    with open(f"/proc/{process}/statm", "rb") as figures:
        return int(figures.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
