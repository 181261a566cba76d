"""Finding a C compiler, and its flags."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
from importlib.util import find_spec

from ...support.cache import processor
from ...support.errors import EngineError

INEXACT = (
    *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh"),
    *("pow", "exp", "expm1", "log", "log1p", "log2", "log10", "hypot", "erf"),
)
FLAGS = [
    *("-O1", "-fstrict-aliasing", "-foptimize-sibling-calls"),  # -O2 compiles slower, and gains a tenth at most.
    "-fcaller-saves",  # Or the rare calls for big ints would keep values out of most registers.
    *("-std=gnu11", "-w", "-pipe", "-fvisibility=hidden", "-fno-math-errno", "-fno-stack-protector"),
    # Floats must come out as Python's do: no fused operations, and the library's functions, not the compiler's.
    "-ffp-contract=off",
    *(f"-fno-builtin-{name}" for name in INEXACT),
    *(["-fPIC"] if os.name == "posix" else []),
    *(["-mpopcnt"] if (processor() or "").lower() in ("x86_64", "amd64") else []),
]
IS_LARGE = "-DAOCDSL_LARGE"
FLAGS_IF_HUGE = ["-O0"]  # A long run still gets its hot Blocks optimised.
FLAGS_IF_HOT = [
    "-DAOCDSL_HOT",
    *("--param=ggc-min-heapsize=8192", "--param=ggc-min-expand=20"),  # It works beside a run, so gcc is to stay small.
]
# A small hot loop gains a fifth by -O2. A tag and its word are stored apart, so loading both as a vector would stall.
FLAGS_IF_TIGHT = ["-O2", "-fno-tree-slp-vectorize"]
LIBRARIES = ["-lm"] if os.name == "posix" else ["-static-libgcc"]  # Python would not find MinGW's own DLL.
ZIG = [sys.executable, "-P", "-m", "ziglang", "cc", "-s", "-mcpu=baseline"]  # Or it builds for this very processor.
NO_COMPILER = "there is no C compiler; install gcc or clang, or get one from pip with `pip install ziglang`"


def flags(is_large: bool, is_huge: bool = False, is_hot: bool = False) -> list[str]:
    chosen = [*FLAGS]
    if is_large:
        chosen.append(IS_LARGE)
    if is_huge:
        chosen += FLAGS_IF_HUGE
    if is_hot:
        chosen += FLAGS_IF_HOT if is_large else [*FLAGS_IF_HOT, *FLAGS_IF_TIGHT]
    return chosen + _words("AOCDSL_CFLAGS")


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


def name_of(command: list[str]) -> str:
    return "ziglang" if command == ZIG else command[0]


def _words(variable: str) -> list[str]:
    """An environment variable as a shell would split it."""
    text = os.environ.get(variable, "")
    try:
        return shlex.split(text if os.name == "posix" else text.replace("\\", "\\\\"))
    except ValueError as error:
        raise EngineError(f"{variable} cannot be read: {str(error).lower()}") from None
