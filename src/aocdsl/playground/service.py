"""Answering the page. A request has all that the page's fields hold, and says what to do with that."""

from __future__ import annotations

import gc
import json
import os
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from ..console.printing import value_text
from ..engine.loaded import Loaded
from ..engine.run import Runner, new_job
from ..job.inputs import Inputs, reader_of
from ..job.job import Limits, Output
from ..lsp.draft import Draft, Problem, ServerSetup, Span
from ..lsp.programs import analysis as programs
from ..render.layout import scene_of
from ..render.panels import panels_of
from ..render.svg import svg
from ..support.errors import Error, LanguageError, UntrustedError, report
from ..support.source import Source
from . import forms, small_stack
from .transcript import Transcript

PROGRAM_NAME = "program"
NEEDS_TRUST = "so this needs your trust"
Answer = dict[str, Any]


class Request(NamedTuple):
    action: str
    language: str
    program: str
    settings: dict[str, str]
    input: str
    is_language_from_link: bool  # Whether its text is, or began as, one that a link has brought.
    is_program_from_link: bool  # Likewise for the program, the settings and the input.
    has_overflowed: bool = False  # Whether this request has already overflowed the stack of another worker.


class Service:
    def __init__(self, manifest: str, send_output: Callable[[str], object]) -> None:
        """The language's files are in the current folder."""
        built = json.loads(manifest)
        self._trust: bool = built["trust"]
        self._setup = ServerSetup(built["backends"], list(map(os.path.abspath, built["plugins"])), trust=False)
        self._send_output = send_output
        self._last_run: object = None
        self._load = lru_cache(1)(self._load_afresh)
        self._root = os.path.join(os.getcwd(), "")
        folder, self._name = os.path.split(os.path.abspath(built["main"]))
        os.chdir(folder)
        self._served = programs.ServedLanguage(self._name, self._setup)
        self._served.grammar()  # The first load is slow, and checks are timed.

    def answer(self, message: str) -> str:
        request = Request(**json.loads(message))
        Path(self._name).write_text(request.language, "utf-8", errors="replace")  # The language server reads it there.
        actions = {"program": self._check_program, "language": self._check_language}
        actions |= {"run": self._run, "test": self._test}
        try:
            with small_stack.spared(self._served.load().spec) if request.has_overflowed else nullcontext():
                return json.dumps(actions[request.action](request))
        except Error as error:
            if isinstance(error, UntrustedError) and self._trusts_language(request):
                return json.dumps({"errors": [], "needsTrust": True})
            error.message = _reworded(error.message, request)
            return json.dumps({"errors": [report(error).replace(self._root, "")]})

    def free_last_run(self) -> None:
        """This can be slow, so the page gets its answer first."""
        if self._last_run:
            with small_stack.freeing_in_a_loop():
                self._last_run = None
                gc.collect()

    def _check_program(self, request: Request) -> Answer:
        """This is done unasked, and the program may be a stranger's. So it runs no code that needs trust."""
        draft = Draft(PROGRAM_NAME, request.program)
        problems = [each for each in programs.problems(self._served, draft) if each.severity != "information"]
        return self._checked(programs.colours(self._served, draft), problems)

    def _check_language(self, request: Request) -> Answer:
        from ..lsp.languages import analysis, layout, words

        draft = Draft(self._name, request.language)
        problems = analysis.problems(self._setup._replace(trust=self._trusts_language(request)), draft)
        problems = [each._replace(message=_reworded(each.message, request)) for each in problems]
        return self._checked(words.words_of(draft, layout.parts_of(draft)), problems)

    def _checked(self, colours: Iterable[tuple[Span, str]], problems: list[Problem]) -> Answer:
        answer: Answer = {"colours": list(colours), "problems": [each[:3] for each in problems]}
        loading = self._served.load()
        if loading.spec and all(isinstance(fault, UntrustedError) for fault in loading.faults):
            answer["form"] = forms.describe(loading.spec)
        return answer

    def _run(self, request: Request) -> Answer:
        """To a language that needs trust, a program may be code. So one from a link gets no trust."""
        language = self._load(request.language, self._trusts_language(request) and not request.is_program_from_link)
        interface, transcript = language.interface, Transcript(self._send_output)
        output = Output(transcript.write, keep=False)
        output.error_listener = transcript.write
        source = Source.of(request.program, PROGRAM_NAME).verbatim_if(interface.is_verbatim)
        params, inputs = forms.read_params(interface, request.settings), Inputs(reader_of(request.input))
        self._last_run = run = Runner(language, new_job(language, source, params, Limits(), output, inputs), "vm")
        try:
            run.begin()
            picture = _picture(run)
            return {**_results(run), "picture": picture, "exitCode": run.job.exit_code}
        finally:
            transcript.flush(is_last=True)

    def _test(self, request: Request) -> Answer:
        from ..authoring.examples import ExampleRunner, failure_report

        self._last_run = runner = ExampleRunner(self._load(request.language, self._trusts_language(request)))
        verdicts = [(test.example, runner.judge(test, "vm")) for test in runner.tests]
        return {
            "results": [(example.title, verdict.status) for example, verdict in verdicts],
            "errors": [failure_report(example, {"vm": each}) for example, each in verdicts if each.status != "passed"],
        }

    def _trusts_language(self, request: Request) -> bool:
        """The author's trust covers a visitor's own edits, and nothing that came in a link."""
        return self._trust and not request.is_language_from_link

    def _load_afresh(self, text: str, trust: bool) -> Loaded:
        source = Source.of(text, self._name, LanguageError)
        return Loaded(source, os.getcwd(), self._setup.backends, self._setup.plugins, trust)


def _reworded(message: str, request: Request) -> str:
    """A refusal tells how to give trust, which cannot be done on a page."""
    reason, is_refusal, _ = message.partition(f", {NEEDS_TRUST}")
    why = "a link cannot bring such code" if request.is_language_from_link else "this page runs only harmless code"
    return f"{reason}, and {why}" if is_refusal else message


def _results(run: Runner) -> Answer:
    def text_of(name: str) -> str:
        value = run.answer(name)
        return run.within_limits(lambda: value_text(value))

    results, errors = [], []
    for name in run.names:
        try:
            results.append((name, text_of(name)))
        except Error as error:
            error.message = f"no {name}: {error.message}"
            errors.append(report(error))
    return {"results": results, "errors": errors}


def _picture(run: Runner) -> str | None:
    state = run.job.interface.visible(run.state())
    return svg(scene_of(run.within_limits(lambda: panels_of(state, forgiving=True)))) if state else None
