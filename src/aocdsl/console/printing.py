"""How results, and any text beside a line of progress, are printed."""

from __future__ import annotations

import os
import sys

from ..job.order import in_order
from ..support.errors import Error, ParseError, inert

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TextIO

    from ..engine.run import Runner
    from .progress import Progress


ERROR_KEYS = ("message", "file", "line", "column")
DEEPEST = 200  # Of the containers that are taken apart to be printed.


def start_progress(run: Runner | None = None) -> Progress | None:
    """A line of progress, if standard error is a terminal that can erase one."""
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        return None
    from .progress import Progress

    return Progress(run)


def write(stream: TextIO, text: str, progress: Progress | None) -> None:
    if progress:
        progress.write(stream, text)
    else:
        stream.write(text)
        stream.flush()


def is_stuck(stream: TextIO) -> bool:
    """Whether a stream is a full pipe, as under a pager."""
    from select import select

    try:
        return not select([], [stream], [], 0.1)[1]
    except (OSError, ValueError):
        return False


def result_line(name: str, value: object) -> str:
    return f"{name}: {value_text(value)}"


def value_text(value: object) -> str:
    """One line, whatever the value holds."""
    return inert(str(_ordered(value)))


def print_json(
    results: dict[str, Any], output: str, engine: str | None, error: Error | None, seed: int | None = None
) -> None:
    """`results` are `jsonable` already."""
    import json

    report: dict[str, Any] = {"results": results, "output": output, "engine": engine}
    if seed is not None:
        report["seed"] = seed
    if error:
        found = [{key: getattr(each, key) for key in ERROR_KEYS} for each in (error, *error.others)]
        report["error"] = found[0]
        if error.is_from_first_pass or isinstance(error, ParseError):
            report["errors"] = found
    print(json.dumps(report))


def jsonable(value: Any, within: tuple[int, ...] = ()) -> Any:
    """A value that JSON has no form for is given as its `str`."""
    if isinstance(value, float) and value - value != 0:  # JSON has no infinity and no NaN.
        return repr(value)
    if value is None or isinstance(value, int | float | str):
        return value
    if id(value) in within or len(within) > DEEPEST:
        return str(value)
    if isinstance(value, dict):
        return {_key(key): jsonable(item, (*within, id(value))) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        within += (id(value),)
        return [jsonable(item, within) for item in (in_order(value) if isinstance(value, set | frozenset) else value)]
    from numbers import Integral

    if isinstance(value, Integral):
        return int(value)
    return jsonable(value.tolist()) if hasattr(value, "tolist") else str(value)


def _key(key: Any) -> Any:
    return key if key is None or isinstance(key, int | float | str) else str(key)


def _ordered(value: Any, within: tuple[int, ...] = ()) -> Any:
    """A value with its sets as sorted lists, so that every run prints the same."""
    if type(value) not in (dict, list, tuple) or id(value) in within or len(within) > DEEPEST:
        return in_order(value) if isinstance(value, set | frozenset) else value
    within += (id(value),)
    if type(value) is dict:
        return {key: _ordered(item, within) for key, item in value.items()}
    return type(value)(_ordered(item, within) for item in value)
