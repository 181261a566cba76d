"""`--exe`: the private runtime and a Python in one file, which PyInstaller makes."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from ..compiler.modules.library import module_names
from ..language.neighbours import usual_path
from ..support.errors import Error
from ..trust.allowed import MODULES
from .parcel import Parcel, require
from .runtime import private_name, stage

SCRIPT = """\
import os

# PyInstaller has pointed this at its own libraries, which the programs that a language starts must not load.
if "LD_LIBRARY_PATH_ORIG" in os.environ:
    os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG")
else:
    os.environ.pop("LD_LIBRARY_PATH", None)

from {runtime}.cli.built import launch

launch()
"""
# Libraries that the runtime or its dependencies can use, and that the command never does.
UNUSED = ("PIL", "numpy", "IPython", "lxml", "html5lib", "setuptools", "pydot", "filelock")
BEYOND_THE_HARMLESS = ("_hashlib", "ssl", "sqlite3", "readline", "lzma", "bz2", "pydoc", "tkinter")
NOT_A_LIBRARY = {"antigravity", "ensurepip", "idlelib", "lib2to3", "this", "tkinter", "turtle", "turtledemo"}
IMPORTING_BY_NAME = {"__import__", "eval", "exec", "importlib", "pickle", "runpy"}


def build(parcel: Parcel, folder: Path) -> Path:
    require("PyInstaller")
    runtime = private_name(parcel)
    stage(parcel, folder, is_for_hosts=False)
    (folder / "_command.py").write_text(SCRIPT.format(runtime=runtime), "utf-8")
    imports = sorted({*_modules_of(folder / runtime), *_imported_as_it_runs(parcel)})
    (folder / "hook").mkdir()
    (folder / "hook" / f"hook-{runtime}.py").write_text(f"hiddenimports = {imports!r}\n", "utf-8")
    options = [
        *("--onefile", "--noupx", f"--name={parcel.name}", "--log-level=ERROR", "--additional-hooks-dir=hook"),
        *(f"--add-data={runtime}/{each}:{runtime}/{each}" for each in _opened_folders(parcel)),
        *(f"--collect-{kind}={name}" for name in parcel.libraries for kind in ("data", "binaries")),
        *(f"--exclude-module={name}" for name in _unused(parcel)),
        *(["--strip"] if sys.platform == "linux" and shutil.which("strip") and not parcel.libraries else []),
    ]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(folder), *usual_path()]),
        "PYINSTALLER_CONFIG_DIR": str(folder),
    }
    command = [sys.executable, "-m", "PyInstaller", *options, "_command.py"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, cwd=folder, env=environment)
    if done.returncode:
        lines = done.stderr.decode(errors="replace").strip().splitlines() or [f"exit code {done.returncode}"]
        raise Error(f"PyInstaller failed: {next((line for line in lines if 'ERROR' in line), lines[-1])}")
    (executable,) = (folder / "dist").iterdir()
    return executable


def _unused(parcel: Parcel) -> set[str]:
    """What can be left out. Each start unpacks the compiled libraries, so OpenSSL alone would add a fifth to it."""
    spec, unused = parcel.language.spec, set()
    if not parcel.libraries:
        unused |= {*UNUSED}
    if spec.is_harmless and not spec.has_plugins:
        unused |= {*BEYOND_THE_HARMLESS} - ({"_hashlib"} if "hashlib" in spec.imports else set())
    return unused - {name.partition(".")[0] for name in parcel.imports}


def _opened_folders(parcel: Parcel) -> list[str]:
    """Those whose files the runtime reads. A language with plugins is translated again, to check its library."""
    spec = parcel.language.spec
    for_translating = ["backends", "compiler/stdlib", "compiler/runtime"] if spec.has_plugins else []
    return ["carried", "grammars", "grammar", *for_translating]


def _modules_of(package: Path) -> Iterator[str]:
    """The runtime imports many of its modules by name."""
    for path in package.rglob("*.py"):
        parts = path.relative_to(package.parent).with_suffix("").parts
        if {"carried", "grammars", "stdlib", "distribution", "cli", "__main__"}.isdisjoint(parts):
            yield ".".join(parts).removesuffix(".__init__")


def _imported_as_it_runs(parcel: Parcel) -> set[str]:
    """What the language's code, its native code or the REPL can import."""
    names = {*parcel.imports, *MODULES, *module_names()}
    if IMPORTING_BY_NAME & {*parcel.imports, *parcel.language.spec.mentions}:
        names |= sys.stdlib_module_names - NOT_A_LIBRARY - {"_tkinter"}
    return {name for name in names if name.partition(".")[0] in {*sys.stdlib_module_names, *parcel.libraries}}
