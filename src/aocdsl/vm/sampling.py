"""The line of the language that the VM is on, as another thread sees it."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import FrameType

from ..language.spec import Spec
from ..support.source import Source
from .closures import CLOSURE_FILE
from .compiled import sources_by_file
from .inlining import inlined_call


def line_sampler(spec: Spec) -> Callable[[], tuple[Source, int] | None]:
    sources = sources_by_file(spec)

    def line_of(frame: FrameType | None) -> tuple[Source, int] | None:
        while frame:
            file, line = frame.f_code.co_filename, frame.f_lineno or frame.f_code.co_firstlineno
            if file in sources:
                return sources[file], line
            if file == CLOSURE_FILE:
                return next((call[1:] for call in inlined_call(spec, line)), None)
            frame = frame.f_back
        return None

    return lambda: next(filter(None, map(line_of, sys._current_frames().values())), None)  # noqa: SLF001
