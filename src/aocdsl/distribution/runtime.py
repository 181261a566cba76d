"""The private runtime of a wheel or an executable: this package under another name, with one language inside it.

The name is changed in the text, as pip does with what it vendors. So any number of built languages, made by any
versions of aocdsl, can be in one process.
"""

from __future__ import annotations

import marshal
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

from ..console.usage import flags, opening_comment
from ..language.neighbours import usual_path
from ..loader import carried
from ..support import catalog
from ..support.errors import Error, Place, inert
from .parcel import Parcel

UNUSED = shutil.ignore_patterns("__pycache__", "authoring", "lsp", "playground", "grammars")
OWN_NAME = re.compile(rb'(?<=")aocdsl(?=["]|\.[a-z])')  # This package imports itself relatively, but for these.
FILES = Path(catalog.CARRIED_FILES).relative_to(catalog.PACKAGE).as_posix()
SHARED = "support/folders.py"  # There it names the folders of the cache and the history, which stay the same.
LINE_START = rb"(?m)^([ \t]*(?://@[ \t]*)?)"


def private_name(parcel: Parcel) -> str:
    return f"_{parcel.name.replace('-', '_')}_runtime"


def stage(parcel: Parcel, folder: Path, is_for_hosts: bool) -> bool:
    """Make the package in a folder, and say whether it has native code. `is_for_hosts` adds that for `compile`."""
    spec, name = parcel.language.spec, private_name(parcel)
    manifest = {key: getattr(parcel, key) for key in ("name", "version", "backends", "trust")}
    manifest |= {"main": _main(parcel), "plugins": [f"{FILES}/{path}" for path in parcel.plugins]}
    manifest |= {"about": opening_comment(spec), "flags": list(map(tuple, flags(spec)))}
    package = folder / name
    shutil.copytree(catalog.PACKAGE, package, ignore=UNUSED, copy_function=shutil.copyfile)
    for path in package.rglob("*.py"):
        if path != package / SHARED:
            path.write_bytes(OWN_NAME.sub(name.encode(), path.read_bytes()))
    files = {f"{FILES}/{path}": data for path, data in parcel.files.items()}
    files |= {f"grammars/{each.name}": each.read_bytes() for each in Path(catalog.bundled_folder()).glob("*.*")}
    files[f"{carried.FOLDER}/{carried.MANIFEST}"] = marshal.dumps(manifest, carried.MARSHAL_VERSION)
    files[f"{carried.FOLDER}/{carried.COMPILED}"] = marshal.dumps({})
    for file, data in files.items():
        (package / file).parent.mkdir(parents=True, exist_ok=True)
        (package / file).write_bytes(_importing(name, data) if file.endswith((".py", catalog.SUFFIX)) else data)
    return _compile(package, is_for_hosts)


def _main(parcel: Parcel) -> str:
    """Within the package. A bundled language stays one, so that its errors read as they do under `aocdsl run`."""
    path = parcel.language.path
    return f"grammars/{Path(path).resolve().name}" if catalog.is_bundled(path) else f"{FILES}/{parcel.main}"


def _importing(name: str, code: bytes) -> bytes:
    """A user's file, with the private runtime in place of aocdsl in its imports."""
    new = name.encode()
    code = re.sub(
        LINE_START + rb"import aocdsl\b([\w.]*)(?![\w.]| +as )", rb"\1import %b\2, %b as aocdsl" % (new, new), code
    )
    return re.sub(LINE_START + rb"(from|import) aocdsl\b", rb"\1\2 " + new, code)


def _compile(package: Path, is_for_hosts: bool) -> bool:
    """The copy compiles for itself, in a process of its own. That also shows that nothing has been left behind."""
    reply = package.parent / "reply"
    script = f"import sys; sys.path[:] = sys.argv[2:]; from {package.name}.distribution.precompile import main; "
    script += f"main(sys.argv[1], {is_for_hosts})"
    command = [sys.executable, "-PBc", script, str(reply), str(package.parent), *usual_path()]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, cwd=package.parent)
    if not reply.exists():
        last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise Error(f"compiling failed: {last_line or f'exit code {done.returncode}'}")
    is_native, exit_code, message, place = pickle.loads(reply.read_bytes())
    reply.unlink()
    error = Error(message, place and Place(*place))
    if exit_code:
        error.exit_code = exit_code
        raise error
    if message:
        print(f"note: it will run on the VM, which is slower: {inert(str(error))}", file=sys.stderr)
    return bool(is_native)
