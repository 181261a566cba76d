"""Pyodide, which is CPython for browsers: getting it, and what it cannot do."""

from __future__ import annotations

import shutil
import subprocess
import sys
import tarfile
from collections.abc import Iterable
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from ..support.cache import BUILD_FOLDER_PREFIX, PREFIX, Cache
from ..support.errors import Error

VERSION = "314.0.8"
DIGEST = "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb"  # The SHA-256 of its npm package.
FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json", "python_stdlib.zip")
FETCH_SECONDS = 300

# The standard modules that it lacks, or that need threads, processes or sockets.
LACKING = """
    _thread aifc asynchat asyncore audioop cgi cgitb chunk concurrent crypt curses dbm distutils ensurepip grp imghdr
    imp lib2to3 mailcap msvcrt multiprocessing nis nntplib pipes pwd readline resource smtpd sndhdr socket
    socketserver spwd subprocess sunau syslog telnetlib threading tkinter turtle uu venv winreg winsound xdrlib
"""


def require_modules(imports: Iterable[str], supplied: set[str]) -> None:
    """Refuse a language that imports what neither Pyodide nor the playground has."""
    available = supplied | (sys.stdlib_module_names - set(LACKING.split()))
    if missing := sorted({name.partition(".")[0] for name in imports} - available):
        raise Error(
            f"this language cannot run in a browser, since it imports {', '.join(missing)}\n"
            "a playground has only Python's standard library, with no threads, processes or sockets"
        )


def unpack(folder: Path) -> None:
    folder.mkdir()
    with tarfile.open(fileobj=BytesIO(_package())) as archive:
        for name in FILES:
            file = archive.extractfile(f"package/{name}")
            assert file is not None
            (folder / name).write_bytes(file.read())


def _package() -> bytes:
    cache, name = Cache(), f"{PREFIX}pyodide-{VERSION}.tgz"
    if (data := cache.read(name)) and sha256(data).hexdigest() == DIGEST:
        cache.touch(name)
        return data
    data = _fetch()
    if sha256(data).hexdigest() != DIGEST:
        raise _unavailable("what npm gave has the wrong checksum")
    cache.write(name, data)
    return data


def _fetch() -> bytes:
    """`npm pack` only downloads. It runs in an empty folder, where no project's settings apply."""
    if not (npm := shutil.which("npm")):
        raise _unavailable("npm is not on PATH; it comes with Node.js")
    command = [npm, "pack", f"pyodide@{VERSION}", "--loglevel=error"]
    with TemporaryDirectory(prefix=BUILD_FOLDER_PREFIX) as folder:
        try:
            done = subprocess.run(command, cwd=folder, input=b"", capture_output=True, timeout=FETCH_SECONDS)
        except (OSError, subprocess.TimeoutExpired) as error:
            raise _unavailable(str(error)) from None
        if done.returncode or not (package := Path(folder, f"pyodide-{VERSION}.tgz")).exists():
            said = done.stderr.decode(errors="replace").strip().splitlines()[:5]
            raise _unavailable("\n".join([f"npm gave no package, and exit code {done.returncode}", *said]))
        return package.read_bytes()


def _unavailable(cause: str) -> Error:
    return Error(f"cannot fetch Pyodide {VERSION}, which a playground runs on: {cause}")
