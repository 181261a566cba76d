"""Finding a C compiler and calling it."""

from __future__ import annotations

import os
import platform
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec

from ..files.cache import LIBRARY_SUFFIX
from ..text.errors import EngineError

FLAGS = [
    *("-O2", "-std=gnu11", "-shared", "-w", "-fvisibility=hidden", "-fno-math-errno", "-fno-stack-protector"),
    # Floats must come out as Python's do: no fused operations, and the library's functions, not the compiler's.
    *("-ffp-contract=off", "-fno-builtin-sin", "-fno-builtin-cos", "-fno-builtin-pow", "-fno-builtin-atan2"),
    *(["-fPIC"] if os.name == "posix" else []),
    *(["-mpopcnt"] if platform.machine().lower() in ("x86_64", "amd64") else []),
]
FLAGS_IF_LARGE = ["-O1", "-DAOCDSL_LARGE"]
LIBRARIES = ["-lm"] if os.name == "posix" else []
ZIG = [sys.executable, "-P", "-m", "ziglang", "cc", "-s", "-mcpu=baseline"]  # Or it builds for this very processor.
NO_COMPILER = "there is no C compiler; install gcc or clang, or get one from pip with `pip install ziglang`"


class TooSlow(EngineError):
    """The compiler was stopped, and might yet succeed with more time."""


def flags(is_large: bool) -> list[str]:
    return [*FLAGS, *(FLAGS_IF_LARGE if is_large else []), *_words("AOCDSL_CFLAGS")]


def find() -> list[list[str]]:
    """The commands to try: the one that `CC` names, or else the system's compiler and then the ziglang extra's."""
    chosen = _words("CC")
    if chosen and shutil.which(chosen[0]):
        return [chosen]
    commands = [] if chosen else [[name] for name in ("cc", "gcc", "clang") if shutil.which(name)][:1]
    if find_spec("ziglang"):  # The system's may be a mere stub, as on macOS without the command line tools.
        commands.append(ZIG)
    if not commands:
        raise EngineError(f"CC is {chosen[0]}, which was not found, so {NO_COMPILER}" if chosen else NO_COMPILER)
    return commands


def compile_library(commands: list[list[str]], code: str, options: list[str], folder: str, seconds: float) -> bytes:
    """Compile C in a folder of one's own, with the first compiler that can, and give the shared library."""
    source, library = os.path.join(folder, "language.c"), os.path.join(folder, "language" + LIBRARY_SUFFIX)
    with open(source, "w", encoding="utf-8") as file:
        file.write(code)
    for command in commands:
        name = "ziglang" if command is ZIG else command[0]
        try:
            status, messages = _call([*command, *options, source, "-o", library, *LIBRARIES], folder, seconds)
        except subprocess.TimeoutExpired:
            raise TooSlow(f"the C compiler {name} gave no result in {seconds:g} s") from None
        except OSError as error:
            status, messages = 1, str(error.strerror)
        if status == 0 and os.path.exists(library):
            with open(library, "rb") as file:
                return file.read()
    lines = messages.replace(folder + os.sep, "").strip().splitlines() or [f"exit code {status}"]
    reason = next((line for line in lines if "error" in line), lines[-1])
    raise EngineError(f"the C compiler {name} failed: {reason}")


def _call(command: list[str], folder: str, seconds: float) -> tuple[int, str]:
    """Run a compiler, with its own temporary files in the folder. If it is cut short, so are its stages."""
    environment = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"} | {"TMPDIR": folder}
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env=environment,
        start_new_session=True,
    ) as process:
        try:
            messages = process.communicate(timeout=seconds)[1]
        except BaseException:
            with suppress(OSError):
                process.kill() if sys.platform == "win32" else os.killpg(process.pid, signal.SIGKILL)
            raise
    return process.returncode, messages.decode(errors="replace")


def _words(variable: str) -> list[str]:
    """An environment variable as a shell would split it."""
    text = os.environ.get(variable, "")
    try:
        return shlex.split(text if os.name == "posix" else text.replace("\\", "\\\\"))
    except ValueError as error:
        raise EngineError(f"{variable} cannot be read: {str(error).lower()}") from None
