"""A whole run, just as `aocdsl run` makes it. It can be native, and cannot be carried on."""

from __future__ import annotations

from typing import Any

from ..engine.loaded import Loaded
from ..engine.run import Runner
from .questions import EXPRESSION, answer, answer_afresh
from .setup import Setup
from .timeline import Timeline
from .transcript import Listener


class FinishedRun:
    def __init__(self, setup: Setup, listener: Listener) -> None:
        self.setup = setup
        self.runner = runner = Runner(setup.language, setup.job(listener, keeps_output=True), "auto")
        runner.begin()
        self.output = self.printed = runner.job.output.text
        self._state = runner.state()

    @property
    def state(self) -> dict[str, Any]:
        """The VM's queries may have changed the state's objects, so it is asked each time, and restores them."""
        return self.runner.state() if self.runner.engine == "vm" else self._state

    def result(self, name: str) -> Any:
        self.runner.seconds_used = 0
        return self.runner.answer(name)

    def evaluate(self, language: Loaded) -> Any:
        """The language's `EXPRESSION`: on the state at hand if that is all it needs, or else by a run of its own."""
        spec = language.spec
        reached = spec.module.reach([spec.queries[EXPRESSION].value])
        if reached & {"@pc", "@output", "@parse", *spec.mutability.changeable}:
            return answer_afresh(self.setup._replace(language=language), EXPRESSION)
        return answer(Timeline(self.setup, lambda text: None, inherited=self.state), language, EXPRESSION)
