"""How long a job took the last time, which tells whether to wait for the compiler after an edit.

It is filed under the names of the language and the program, so it outlasts edits. It is a guess that costs only time.
"""

from __future__ import annotations

import os

from ..support.cache import Cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..job.job import Job
    from .loaded import Loaded

SHORT_RUN_SECONDS = 0.005
USUAL_SPEED_UP = 20  # Of native code over the VM, unless it calls Python.
LEAST_BUILD_SECONDS, BUILD_SECONDS_A_BYTE = 0.2, 3e-5


class History:
    def __init__(self, language: Loaded, job: Job) -> None:
        self._language, self._job = language, job
        self.seconds = {"vm": 0.0, "native": 0.0}  # What this run has spent on each engine.
        self._last: tuple[float, float] | None = None  # The same for the last run, once it has been looked up.

    def favours_waiting(self) -> bool:
        vm, native = self._recall()
        return vm > native + LEAST_BUILD_SECONDS + BUILD_SECONDS_A_BYTE * len(self._language.source.original)

    def note(self) -> None:
        """Record a finished run. A short warm one has nothing to tell."""
        vm, native = self.seconds["vm"], self.seconds["native"]
        if self._last is None and vm + native <= SHORT_RUN_SECONDS:
            return
        favoured_waiting, (last_vm, last_native) = self.favours_waiting(), self._recall()
        if native and (vm or not last_vm):  # The VM was cut short, or has never been timed.
            vm = max(vm, native if self._language.builds.uses_python() else native * USUAL_SPEED_UP)
        elif native:  # An edit changes the amount of work more than the ratio of the engines.
            vm = last_vm * native / last_native if last_native else last_vm
        self._last = vm, native
        if self.favours_waiting() != favoured_waiting or (favoured_waiting and not last_native):
            Cache().remember(self._key(), self._last, is_slight=True)

    def forget(self) -> None:
        """There is nothing to wait for, as the language does not compile."""
        if any(self._recall()):
            Cache().remember(self._key(), None, is_slight=True)

    def _recall(self) -> tuple[float, float]:
        """Either is 0 while it is unknown."""
        self._last = self._last or Cache().recall(self._key()) or (0.0, 0.0)
        return self._last

    def _key(self) -> object:
        language, program = self._language, self._job.source
        name = language.path if os.path.isfile(language.path) else language.source.original  # All texts share a name.
        return "history", name, program.name, program.size
