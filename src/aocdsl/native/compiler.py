"""Finding a C compiler and calling it."""

from __future__ import annotations

import os
import platform
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec

from ..errors import EngineError

LONGEST_SECONDS = 300
FLAGS = [
    *("-O2", "-std=gnu11", "-shared", "-w", "-fvisibility=hidden", "-fno-math-errno", "-fno-stack-protector"),
    # Floats must come out as Python's do: no fused operations, and the library's functions, not the compiler's.
    *("-ffp-contract=off", "-fno-builtin-sin", "-fno-builtin-cos", "-fno-builtin-pow", "-fno-builtin-atan2"),
    *(["-fPIC"] if os.name == "posix" else []),
    *(["-mpopcnt"] if platform.machine().lower() in ("x86_64", "amd64") else []),
]
NO_COMPILER = "there is no C compiler; install gcc or clang, or get one from pip with aocdsl's ziglang extra (pip install ziglang)"


def find() -> list[str]:
    """The command for the compiler that `CC` names, or else the system's, or else that of the ziglang extra."""
    chosen = shlex.split(os.environ.get("CC", ""), posix=os.name == "posix")
    for command in [chosen] if chosen else [["cc"], ["gcc"], ["clang"]]:
        if shutil.which(command[0]):
            return command
    if find_spec("ziglang"):
        return [sys.executable, "-m", "ziglang", "cc", "-s"]
    raise EngineError(f"CC is {chosen[0]}, which was not found, so {NO_COMPILER}" if chosen else NO_COMPILER)


def flags() -> list[str]:
    return [*FLAGS, *shlex.split(os.environ.get("AOCDSL_CFLAGS", ""))]


def compile_library(command: list[str], code: str, folder: str) -> bytes:
    """Compile C in a folder of one's own, and give the shared library."""
    source, library = os.path.join(folder, "language.c"), os.path.join(folder, "language.lib")
    with open(source, "w", encoding="utf-8") as file:
        file.write(code)
    call = [*command, *flags(), source, "-o", library, "-lm"]
    environment = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
    try:
        done = subprocess.run(
            call, stdin=subprocess.DEVNULL, capture_output=True, timeout=LONGEST_SECONDS, env=environment
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        reason = getattr(error, "strerror", f"no result in {LONGEST_SECONDS} s")
        raise EngineError(f"the C compiler {command[0]} failed: {reason}") from None
    if done.returncode or not os.path.exists(library):
        lines = done.stderr.decode(errors="replace").strip().splitlines()
        reason = next(
            (line for line in lines if "error" in line), lines[-1] if lines else f"exit code {done.returncode}"
        )
        raise EngineError(f"the C compiler {command[0]} failed: {reason.replace(folder + os.sep, '')}")
    with open(library, "rb") as file:
        return file.read()
