"""What `aocdsl run` does for `--show`, `--render` and `--trace`."""

from __future__ import annotations

import json
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING, Any

from ..console.printing import jsonable
from ..engine.loaded import Loaded
from ..engine.run import Runner
from ..job.job import TextOffset
from ..support.destination import Destination
from ..support.errors import Error, ProgramError, UsageError
from ..support.lines import LineIndex
from ..vm.blocks import Block

if TYPE_CHECKING:
    from ..grammar.tree import Node
    from ..render.recording import AnimationFrame

MOST_FRAMES = {".png": 0, ".gif": 200, ".html": 1000}
TRACE_START = b'{"step"'


class Pictures:
    def __init__(self, arguments: Namespace, language: Loaded) -> None:
        """Check the request, before the program is read."""
        self._arguments = arguments
        self._image = self._trace = None
        self._format = os.path.splitext(arguments.render or "")[1].lower()
        protected = _files_in_use(arguments, language) if (arguments.render, arguments.trace) != (None, None) else {}
        if arguments.render is not None:
            self._image = Destination("--render", arguments.render, protected)
            if self._format not in MOST_FRAMES:
                raise UsageError(f"--render writes a .png, a .gif or a .html file, not {arguments.render}")
            protected[arguments.render] = "the picture"
        if arguments.trace is not None:
            self._trace = Destination("--trace", arguments.trace, protected)
            if arguments.program == "-" and self._trace.exists:
                _require_old_trace(arguments.trace)

    def make(self, run: Runner, names: list[str] | None, write: Callable[[str], object]) -> None:
        """Run the program to its end, and show or write what was asked for. `write` is given what `--show` shows."""
        with self._image or nullcontext(), self._trace or nullcontext():
            if self._trace or MOST_FRAMES.get(self._format):
                self._follow(run)
            run.begin(names)
            state = run.job.interface.visible(run.state()) if self._arguments.show or self._format == ".png" else {}
            if self._arguments.show:
                from ..render.terminal import text_for

                stream = sys.stderr if self._arguments.json else sys.stdout
                write(run.within_limits(lambda: text_for(stream, state)))
            if self._format == ".png":
                from ..render import layout, panels, raster

                state |= _results(run) if run.job.interface.hidden else {}
                self._save(raster.png(layout.scene_of(run.within_limits(lambda: panels.panels_of(state)))))

    def _follow(self, run: Runner) -> None:
        """Take the steps on the VM, which alone can be watched. The results may still come from native code."""
        from ..render.recording import Recording

        job, trace = run.job, self._trace
        lines = LineIndex(job.source.text)
        recording = Recording(most) if (most := MOST_FRAMES.get(self._format)) else None
        steps = 0

        def on_step(node: Node, action: str, arguments: list[Any]) -> None:
            nonlocal steps
            steps += 1
            if trace:
                trace.write(_trace_line(steps, place_of(machine.position()), action, arguments))
            if recording:
                recording.before_step(node, action, shown)

        def place_of(position: int) -> dict[str, Any]:
            if isinstance(position, TextOffset):
                return dict(zip(("file", "line", "column"), job.place(position), strict=False))
            return dict(zip(("line", "column"), lines.line_and_column(max(position, 0)), strict=True))

        def shown() -> dict[str, Any]:
            return job.interface.visible(machine.state())

        machine = run.watch(on_step)
        try:
            run.run_watched()
        except (ProgramError, KeyboardInterrupt) as stop:
            # The steps up to a failure are what a reader wants, but an unfinished picture replaces no other.
            if trace and steps:
                trace.commit()
            if isinstance(stop, Error) and recording and steps and self._image and not self._image.exists:
                with suppress(Error):
                    self._save_replay(run, recording.frames(shown()), failure=str(stop))
            raise
        if trace:
            trace.commit()
        if recording:
            self._save_replay(run, recording.frames(shown()))

    def _save_replay(self, run: Runner, frames: list[AnimationFrame], failure: str = "") -> None:
        from ..render import replay

        if self._format == ".gif":
            self._save(replay.animation(frames, run.job.source.text))
        else:
            title = f"{run.language.name}: {os.path.basename(run.job.source.name)}"
            self._save(replay.page(frames, run.job.source.text, title, failure))

    def _save(self, data: bytes) -> None:
        assert self._image is not None
        self._image.write(data)
        self._image.commit()


def _results(run: Runner) -> dict[str, Any]:
    """The results that can be computed. The others are reported where results are printed."""
    results = {}
    for name in run.names:
        with suppress(Error):
            results[name] = run.answer(name)
    return results


def _trace_line(step: int, place: dict[str, Any], action: str, arguments: list[Any]) -> bytes:
    entry = {"step": step, **place, "action": action, "args": jsonable(_named(arguments))}
    return json.dumps(entry).encode() + b"\n"


def _named(value: Any) -> Any:
    """A value with its blocks and backends as the names of their classes."""
    if isinstance(value, list | tuple):
        return [_named(item) for item in value]
    if isinstance(value, Mapping):
        return {key: _named(item) for key, item in value.items()}
    if value is None or isinstance(value, int | float | str | set):
        return value
    return "<Block>" if isinstance(value, Block) else f"<{type(value).__name__}>"


def _files_in_use(arguments: Namespace, language: Loaded) -> dict[str | int, str]:
    others = [path for path, contents in language.spec.files.items() if contents is not None]
    return {
        **dict.fromkeys(others, "a file that the language uses"),
        **dict.fromkeys(arguments.plugin, "a plugin"),
        language.source.name: "the language file",
        **dict.fromkeys(filter(None, [arguments.input]), "the input"),
        0 if arguments.program == "-" else arguments.program: "the program",
    }


def _require_old_trace(path: str) -> None:
    """Replace only an earlier trace, since `run robot.lark --trace input.txt` is an easy slip that loses a program."""
    with open(path, "rb") as file:
        if file.read(len(TRACE_START)) not in (b"", TRACE_START):
            raise UsageError(f"--trace would overwrite {path}, which is not a trace; is it the program?")
