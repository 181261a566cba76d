"""How results, and any text beside a line of progress, are printed."""

from __future__ import annotations

import os
import sys

from ..text.errors import Error, inert

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TextIO

    from ..engine.run import Run
    from .progress import Progress


def start_progress(run: Run | None = None) -> Progress | None:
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


def result_line(name: str, value: object) -> str:
    return f"{name}: {value_text(value)}"


def value_text(value: object) -> str:
    """One line, whatever the value holds."""
    return inert(value if isinstance(value, str) else repr(_ordered(value)))


def print_json(results: dict[str, Any], output: str, engine: str | None, error: Error | None) -> None:
    import json

    report = {"results": jsonable(results), "output": output, "engine": engine}
    if error:
        report["error"] = {"message": error.message, "file": error.file, "line": error.line, "column": error.column}
    print(json.dumps(report))


def _ordered(value: Any) -> Any:
    """A value with its sets as sorted lists, so that both engines print the same."""
    if isinstance(value, dict):
        return {key: _ordered(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(_ordered, value))
    return sorted(value) if isinstance(value, set) else value


def jsonable(value: Any) -> Any:
    if isinstance(value, dict):
        return {repr(key) if isinstance(key, tuple) else key: jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set):
        return [jsonable(item) for item in (sorted(value) if isinstance(value, set) else value)]
    if isinstance(value, float) and value - value != 0:  # JSON has no infinity and no NaN.
        return repr(value)
    if value is None or isinstance(value, int | float | str):
        return value
    return jsonable(value.tolist()) if hasattr(value, "tolist") else str(value)
