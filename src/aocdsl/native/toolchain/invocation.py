"""Calling the C compiler, in a build worker's folder."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from threading import Event
from typing import NamedTuple

from ...compiler.link import runtime
from ...support.cache import LIBRARY_SUFFIX, Cache, platform
from ...support.errors import EngineError
from . import compilers
from .request import CSource

POLL_SECONDS = 0.002
MOST_AT_ONCE = 8


class BuildCancelled(Exception):
    pass


class Part(NamedTuple):
    command: list[str]
    code: str
    flags: list[str]

    def key(self) -> object:
        return sha256(self.code.encode()).digest(), self.command, self.flags, platform()


class Invocation:
    def __init__(self, cache: Cache, folder: str, must_stop: Event, is_specialising: bool = False) -> None:
        """If it `is_specialising`, it leaves the other cores to the run, and makes nothing for other languages."""
        self._is_specialising = is_specialising
        self.parts_put_off: list[Part] = []  # Those of a language that was compiled whole.
        self._cache, self._folder, self._must_stop = cache, Path(folder), must_stop

    def library(self, commands: list[list[str]], source: CSource) -> bytes:
        """The shared library, from the first compiler that can make it."""
        for command in commands[:-1]:
            with suppress(EngineError):
                return self._link(command, source)
        return self._link(commands[-1], source)

    def _link(self, command: list[str], source: CSource) -> bytes:
        flags, objects = source.flags, []
        common = [Part(command, code, compilers.flags(is_large=False)) for code in runtime.common()]
        parts = [*common, *(Part(command, code, flags) for code in source.files.parts())]
        if self._is_worth_parting(common[0], compilers.IS_LARGE in flags):
            code, objects = "", self.object_files(parts)
        else:
            code, self.parts_put_off = source.files.whole(), [] if self._is_specialising else parts
        options = [*flags, "-shared", *objects, *compilers.LIBRARIES]
        return self._compile(command, code, options, f"language{LIBRARY_SUFFIX}")

    def _is_worth_parting(self, common: Part, is_large: bool) -> bool:
        """False if a small language is the first to need the runtime, of which it uses a fraction, or has no cache."""
        if compiled := self._cache.recall(common.key()):
            return True
        can_keep = not self._is_specialising and self._cache.remember(common.key(), b"")
        return can_keep and (is_large or compiled is not None)

    def object_files(self, parts: list[Part]) -> list[str]:
        """Those that the cache lacks are compiled, the longest first so that the cores finish together."""
        named, missing = {f"part{number}.o": part for number, part in enumerate(parts)}, []
        for name, part in named.items():
            if compiled := self._cache.recall(part.key(), touch=True):
                (self._folder / name).write_bytes(compiled)
            else:
                missing.append(name)
        missing.sort(key=lambda name: -len(named[name].code))
        with ThreadPoolExecutor(min(_cores(), MOST_AT_ONCE)) as pool:
            list(pool.map(lambda name: self._compile_part(named[name], name), missing))
        return [str(self._folder / name) for name in named]

    def _compile_part(self, part: Part, name: str) -> None:
        compiled = self._compile(part.command, part.code, [*part.flags, "-c"], name)
        self._cache.remember(part.key(), compiled, is_slight=True)

    def _compile(self, command: list[str], code: str, options: list[str], name: str) -> bytes:
        product = self._folder / name
        source, log = product.with_suffix(".c"), product.with_suffix(".txt")
        source.write_text(code, encoding="utf-8")
        sources = [str(source)] if code else []
        try:
            status = self._call([*command, *sources, *options, "-o", str(product)], log)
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
                    raise BuildCancelled
        return process.returncode


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
