"""Calling the C compiler, in a workshop's folder."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from threading import Event

from ...files.cache import LIBRARY_SUFFIX, Cache
from ...text.errors import EngineError
from .. import headers
from . import compilers, libraries
from .order import Translation

POLL_SECONDS = 0.005


class Stopped(Exception):
    pass


class Invocation:
    def __init__(self, cache: Cache, folder: str, must_stop: Event, is_urgent: bool = False) -> None:
        """If it `is_urgent`, nothing is compiled for the sake of later builds."""
        self._is_urgent = is_urgent
        self._cache, self._folder, self._must_stop = cache, Path(folder), must_stop

    def library(self, commands: list[list[str]], translation: Translation) -> bytes:
        """The shared library, from the first compiler that can make it."""
        for command in commands[:-1]:
            with suppress(EngineError):
                return self._link(command, translation)
        return self._link(commands[-1], translation)

    def _link(self, command: list[str], translation: Translation) -> bytes:
        code, inputs = translation.code, []
        common, own = headers.split(code)
        if compiled := self._compiled_once(command, common):
            (self._folder / "runtime.o").write_bytes(compiled)
            code, inputs = own, [str(self._folder / "runtime.o")]
        options = [*translation.flags, "-shared", *inputs, *compilers.LIBRARIES]
        return self._compile(command, code, options, f"language{LIBRARY_SUFFIX}")

    def _compiled_once(self, command: list[str], code: str) -> bytes | None:
        """The part of the runtime that all languages share, unless this is the first to need it.

        One language uses a fraction of the runtime, so a first run is quicker if it compiles only that.
        """
        flags = compilers.flags(is_large=False)
        key = (sha256(code.encode()).digest(), command, flags, libraries.platform())
        compiled: bytes | None = self._cache.recall(key, touch=True)
        if self._is_urgent:
            return compiled
        if compiled is None:
            self._cache.remember(key, b"")
        elif not compiled and self._cache.remember(key, b""):  # It pays only if it can be kept.
            compiled = self._compile(command, code, [*flags, "-c"], "runtime.o")
            self._cache.remember(key, compiled)
        return compiled

    def _compile(self, command: list[str], code: str, options: list[str], name: str) -> bytes:
        product, log = self._folder / name, self._folder / "messages"
        source = product.with_suffix(".c")
        source.write_text(code, encoding="utf-8")
        try:
            status = self._call([*command, str(source), *options, "-o", str(product)], log)
            messages = log.read_text(errors="replace")
        except OSError as error:
            status, messages = 1, str(error.strerror)
        if status == 0 and product.exists():
            return product.read_bytes()
        lines = messages.replace(f"{self._folder}{os.sep}", "").strip().splitlines() or [f"exit code {status}"]
        reason = next((line for line in lines if "error" in line), lines[-1])
        raise EngineError(f"the C compiler {compilers.name_of(command)} failed: {reason}")

    def _call(self, command: list[str], log: Path) -> int:
        """Run a compiler, with its own temporary files in the folder. If it is cut short, so are its stages."""
        environment = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
        environment |= dict.fromkeys(["TMPDIR", "TMP", "ZIG_LOCAL_CACHE_DIR"], str(self._folder))
        environment["ZIG_GLOBAL_CACHE_DIR"] = self._cache.zig_folder() or str(self._folder)
        with (
            log.open("wb") as messages,
            subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=messages,
                env=environment,
                start_new_session=True,
            ) as process,
        ):
            while process.poll() is None:
                if self._must_stop.wait(POLL_SECONDS):
                    with suppress(OSError):
                        process.kill() if sys.platform == "win32" else os.killpg(process.pid, signal.SIGKILL)
                    raise Stopped
        return process.returncode
