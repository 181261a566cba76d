"""What a run in the REPL is made from."""

from __future__ import annotations

import ast
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..engine.loaded import Loaded
from ..engine.run import new_job
from ..job.inputs import Inputs
from ..job.job import Job, Limits, Output
from ..language.spec import Spec
from ..support.source import Source
from .transcript import Listener

LITERALS = {ast.List: list, ast.ListComp: list, ast.Dict: dict, ast.DictComp: dict, ast.Set: set, ast.SetComp: set}
MAKERS = {kind.__name__: kind for kind in (int, float, bool, str, list, dict, set)}


class JoinedEntries(NamedTuple):
    """Entries, and the separators between them. Its versions in the undo history share their text."""

    pieces: tuple[str, ...] = ()
    name: str = "<repl>"

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    @property
    def source(self) -> Source:
        return Source.of(self.text, self.name)


class Setup(NamedTuple):
    language: Loaded
    params: Mapping[str, object]
    given_state: Mapping[str, Any]
    limits: Limits
    program: JoinedEntries
    inputs: Inputs
    advise: Listener = lambda advice: None

    @property
    def is_live(self) -> bool:
        """Whether running may have effects outside the run, so that no entry may be run again unasked."""
        spec = self.language.spec
        if spec.object_params and spec.is_harmless and not spec.has_plugins:  # Each job copies what `:set` has read.
            return bool(self.given_state or self.language.interface.lent(self.params))
        return bool(self.given_state) or not self.language.is_repeatable()

    def job(self, listener: Listener | None = None, keeps_output: bool = False) -> Job:
        output = Output(listener, keeps_output)
        job = new_job(self.language, self.program.source, self.params, self.limits, output, self.inputs)
        job.notify, job.is_repeatable = self.advise, lambda: not (self.is_live or self.language.spec.object_params)
        return job

    def starting_again(self, program: JoinedEntries) -> Setup:
        """The same setup with another program, which has read no input yet."""
        return self._replace(program=program, inputs=Inputs(self.inputs.read, self.inputs.seed))


def kind_of_state(spec: Spec, name: str) -> type:
    """The class of what the language would make, where its declaration shows that."""
    match spec.module.states[name]:
        case ast.Call(func=ast.Name(id=maker)) if maker not in spec.module.resolver.top_level:
            return spec.backends.get(maker) or MAKERS.get(maker, object)
        case expression:
            return LITERALS.get(type(expression), object)
