"""Making a built language's native code and tables. This runs in its private runtime, as `runtime.py` has staged it."""

from __future__ import annotations

import marshal
import os
import pickle
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any
from zlib import crc32

from ..engine.loaded import Loaded
from ..language.spec import Spec
from ..loader import carried
from ..native.toolchain import compilers, libraries
from ..native.toolchain.invocation import Invocation
from ..native.toolchain.request import CSource
from ..support.cache import LIBRARY_SUFFIX, Cache
from ..support.catalog import CARRIED_FILES, PACKAGE, portable
from ..support.errors import EngineError, Error, Place
from .parcel import load_copy

FOLDER = Path(PACKAGE, carried.FOLDER)


def main(reply: str, is_for_hosts: bool) -> None:
    """The reply says whether there is native code. Then come an exit code, and the error or else any note."""
    try:
        spec = load_copy(lambda: Loaded.of_carried(carried.Carried()), lambda path: portable(path) != path)
        is_native, problem = _precompile(spec, is_for_hosts)
        exit_code = 0
    except Error as error:
        is_native, problem, exit_code = False, error, error.exit_code
    message, place = (problem.message.replace(CARRIED_FILES, ""), problem.place) if problem else ("", None)
    answer = is_native, exit_code, message, place and (place.file.removeprefix(CARRIED_FILES), *place[1:])
    Path(reply).write_bytes(pickle.dumps(answer))


def _precompile(spec: Spec, is_for_hosts: bool) -> tuple[bool, Error | None]:
    made: dict[bool, Any] = {}
    refusals: dict[bool, EngineError] = {}
    for is_for_calls in (False, True) if is_for_hosts else (False,):
        try:
            source = CSource.of(spec.for_calls() if is_for_calls else spec, None)
        except EngineError as refusal:
            refusals[is_for_calls] = refusal
        else:
            made[is_for_calls] = _library(source, "calls" if is_for_calls else "runs")
    compiled = {
        "target": carried.target(),
        "stamp": os.urandom(16),
        "interface": vars(spec.interface) | {"places": [_portable(Place(*each)) for each in spec.interface.places]},
        "libraries": made,
        "refusals": {key: (each.message, each.place and _portable(each.place)) for key, each in refusals.items()},
    }
    (FOLDER / carried.COMPILED).write_bytes(marshal.dumps(compiled, carried.MARSHAL_VERSION))
    (FOLDER / carried.TABLES).write_bytes(marshal.dumps(spec.grammar.record))
    return bool(made), refusals.get(False)


def _library(source: CSource, name: str) -> dict[str, object]:
    with TemporaryDirectory(dir=os.path.dirname(PACKAGE)) as folder:
        data = Invocation(Cache(), folder, Event()).library(compilers.find(), source)
    if os.fsencode(CARRIED_FILES) in data:
        raise EngineError("its native code would hold the paths of its files, which change when it is installed")
    if libraries.load_uncached((name + LIBRARY_SUFFIX, len(data), crc32(data)), data) is None:
        raise EngineError("the C compiler made a library that does not load")
    (FOLDER / (name + LIBRARY_SUFFIX)).write_bytes(data)
    digest = carried.digest_of(source.files.whole())
    return {"file": name + LIBRARY_SUFFIX, "digest": digest}


def _portable(place: Place) -> tuple[str, int, int, str]:
    return portable(place.file), place.line, place.column, place.text
