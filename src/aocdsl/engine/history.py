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

USUAL_SPEED_UP = 20  # Of native code over the VM, unless it calls Python.
LEAST_BUILD_SECONDS, BUILD_SECONDS_A_BYTE = 0.2, 3e-5


class History:
    def __init__(self, language: Loaded, job: Job) -> None:
        self._language, self._cache = language, Cache()
        name = language.path if os.path.isfile(language.path) else language.source.original  # All texts share a name.
        self._key = ("history", name, job.source.name, job.source.size)
        seconds: tuple[float, float] = self._cache.recall(self._key) or (0, 0)  # Either is 0 while it is unknown.
        self._vm, self._native = seconds

    def favours_waiting(self) -> bool:
        building = LEAST_BUILD_SECONDS + BUILD_SECONDS_A_BYTE * len(self._language.source.original)
        return self._vm > self._native + building

    def note(self, vm: float, native: float) -> None:
        """Record the seconds that a finished run spent on each engine."""
        favoured_waiting, is_calibrated = self.favours_waiting(), self._native > 0
        if native and (vm or not self._vm):  # The VM was cut short, or has never been timed.
            vm = max(vm, native if self._language.builds.uses_python() else native * USUAL_SPEED_UP)
        elif native:  # An edit changes the amount of work more than the ratio of the engines.
            vm = self._vm * native / self._native if is_calibrated else self._vm
        self._vm, self._native = vm, native
        if self.favours_waiting() != favoured_waiting or (favoured_waiting and not is_calibrated):
            self._cache.remember(self._key, (vm, native), is_slight=True)

    def forget(self) -> None:
        """There is nothing to wait for, as the language does not compile."""
        if self._vm:
            self._cache.remember(self._key, None, is_slight=True)
