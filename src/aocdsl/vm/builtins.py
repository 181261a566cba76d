"""The built-ins that the notation adds to Python's, and the names that instrumented code uses.

Code sees only plain functions here, whose insides no harmless attribute leads to.
"""

from __future__ import annotations

import builtins
import math
from typing import Any, NoReturn

from ..language.module import Module
from ..language.names import MATH_NAMES
from ..trust.confinement import Confinement
from ..trust.library import Library
from .blocks import Block
from .comparisons import BULKY, NESTABLE, SEQUENCES, interruptible, searchable
from .guards import FINITE, Guards
from .meter import Failure, Meter

GUARDS = [name for name in vars(Guards) if not name.startswith("_")]


class BuiltIns:
    """A job's built-ins: all of them for trusted code, and only the harmless ones for the rest."""

    def __init__(self, names: dict[str, Any]) -> None:
        confinement = Confinement()
        self.library = Library(confinement)
        self._all, self._harmless = names | confinement.checks(), confinement.restricted(names)

    def of(self, module: Module) -> dict[str, Any]:
        return self._all if module.is_trusted else self._harmless

    def are(self, value: object) -> bool:
        return value is self._all or value is self._harmless


def pythons_own(meter: Meter, max_memory: int) -> dict[str, Any]:
    """All the built-ins that need nothing of a machine."""
    guards = Guards(meter, max_memory)

    def fail(message: object = "failed") -> NoReturn:
        meter.end(Failure(str(message)))

    def exit(code: object = None) -> NoReturn:
        raise SystemExit(code)

    class frame:
        """Names a call of the interpreted language, for as long as a `with` lasts."""

        __slots__ = ("__label", "__outer")

        def __init__(self, label: object) -> None:
            self.__label = label if type(label) is str else str(label)

        def __enter__(self) -> None:
            self.__outer = outer = meter.frames
            meter.frames = self.__label, meter.at, outer

        def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
            if error is not None and meter.unwinding is not error:
                meter.unwind(error)
            meter.frames = self.__outer

    return {
        **vars(builtins),
        **{name: getattr(math, name) for name in MATH_NAMES},
        **{f"@{name}": getattr(guards, name) for name in GUARDS},
        **{"@meter": meter, "@type": type, "@int": int, "@float": float, "@str": str, "@len": len},
        **{"@nestable": NESTABLE, "@interruptible": interruptible, "@finite": FINITE},
        **{"@sequences": SEQUENCES, "@searchable": searchable, "@bulky": BULKY},
        **{"Block": Block, "fail": fail, "frame": frame, "exit": exit, "quit": exit},
    }
