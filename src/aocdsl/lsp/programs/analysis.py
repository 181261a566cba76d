"""Reading a program, in a worker. The language is loaded again whenever one of its files has changed."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from ...grammar import assistance, syntax_errors
from ...grammar.diagnosis import diagnose
from ...grammar.grammar import Grammar
from ...grammar.scanner import Lexeme, Scanner
from ...grammar.tree import Node
from ...job.inputs import Inputs
from ...job.job import Job, Limits, Output
from ...language.spec import Spec
from ...loader.loading import Loading
from ...support.contents import are_unchanged
from ...support.errors import Error, LanguageError, ParseError, UntrustedError
from ...support.source import Source
from ...vm.machine import VirtualMachine
from ..draft import Draft, Problem, ServerSetup, Span

FIRST_PASS_LIMITS = Limits(timeout=5, max_memory=1 << 30)
WORD = re.compile(r"\w+|.?")

_loaded: dict[str, tuple[Source, Loading]] = {}


class ServedLanguage(NamedTuple):
    path: str
    setup: ServerSetup

    def load(self) -> Loading:
        source = Source.read(self.path, LanguageError)
        if self.path not in _loaded or not _is_current(source, *_loaded[self.path]):
            _loaded[self.path] = source, self.setup.load(source, os.path.dirname(self.path))
        return _loaded[self.path][1]

    def grammar(self) -> Grammar | None:
        try:
            return self.load().grammar
        except Error:
            return None


def problems(language: ServedLanguage, draft: Draft) -> list[Problem]:
    """Syntax errors need only the grammar. The first pass also needs sound code, which is harmless or trusted."""
    try:
        loading = language.load()
    except Error as error:
        return [_fault_of_language(draft, error)]
    found = [_fault_of_language(draft, fault) for fault in loading.faults[:1]]
    if not (grammar := loading.grammar):
        return found
    source = draft.source().verbatim_if(grammar.options.verbatim)
    try:
        if loading.spec and loading.spec.before.actions and not loading.faults:
            return list(_first_pass(loading.spec, draft, source))
        syntax_errors.check(grammar, source)
    except ParseError as error:
        diagnose(error, source, grammar)
        for each in (error, *error.others):
            start = draft.offset_of(each.place or source.place(0))
            found.append(Problem(_token_at(grammar, draft, start), each.message))
    return found


def colours(language: ServedLanguage, draft: Draft) -> list[tuple[Span, assistance.Colour]]:
    grammar = language.grammar()
    spans = [(_trimmed(draft, each), each.terminal) for each in _lexemes(grammar, draft.text)] if grammar else []
    return [(span, assistance.colour(terminal, draft[span])) for span, terminal in spans if draft[span]]


def completions(language: ServedLanguage, draft: Draft, offset: int) -> tuple[Span, list[str]]:
    """Words, and the text that they would replace."""
    if not (grammar := language.grammar()):
        return Span(offset, offset), []
    length, words = assistance.completions(grammar, partial(Scanner(grammar).scan, ""), draft.text[:offset])
    return Span(offset - length, offset), words


def _is_current(source: Source, former: Source, loading: Loading) -> bool:
    """A language with a fault is always tried again, since trusting it would change none of its files."""
    if loading.faults or not loading.spec or source.data != former.data:
        return False
    return are_unchanged(loading.spec.files)


def _fault_of_language(draft: Draft, fault: Error) -> Problem:
    if isinstance(fault, UntrustedError):
        return Problem(draft.line_at(0), f"only the syntax is checked: {fault}", "information", fault.place)
    return Problem(draft.line_at(0), f"the language does not load: {fault}", "error", fault.place)


def _first_pass(spec: Spec, draft: Draft, source: Source) -> Iterator[Problem]:
    job = Job(spec.interface, source, spec.interface.settle({}), FIRST_PASS_LIMITS, Output(keep=False), Inputs(seed=0))
    machine = VirtualMachine(spec, job)

    def check(root: Node) -> None:
        with machine.running():
            machine.make_state()
            machine.check(spec.statements(root), root)

    job.start_clock()
    root = None
    try:
        root = machine.tree()
        machine.guarded(partial(check, root))
    except ParseError:
        raise
    except Error as first:
        spans = {} if "\r" in source.text else _checked_nodes(spec, root)  # The draft's offsets count no `\r`.
        for error in (first, *first.others):
            if error.place and error.place.file == source.name:
                start = draft.offset_of(error.place)
                end = spans.get(start) or _token_at(spec.grammar, draft, start).end
                yield Problem(Span(start, min(end, draft.line_at(start).end)), error.message)
            else:
                words = "fails outside this text" if spec.parses else "cannot start"
                yield Problem(draft.line_at(0), f"the first pass {words}: {error}", "error", error.place)


def _checked_nodes(spec: Spec, root: Node | None) -> dict[int, int]:
    """An error has only a start. For each start, this gives the end of the innermost node there with a `before`."""
    nodes = (node for _, node in root.walk() if isinstance(node, Node)) if root else ()
    return {node.start: node.end for node in nodes if node.production.key in spec.before.actions}


def _lexemes(grammar: Grammar, text: str) -> list[Lexeme]:
    followed = [] if grammar.why_earley else Scanner(grammar).scan("", text).lexemes
    return [*followed, *assistance.guessed_lexemes(grammar, text, followed[-1].end if followed else 0)]


def _trimmed(draft: Draft, lexeme: Lexeme) -> Span:
    text = draft.text[lexeme.start : lexeme.end]
    start = lexeme.end - len(text.lstrip())
    return Span(start, start + len(text.strip()))


def _token_at(grammar: Grammar, draft: Draft, start: int) -> Span:
    """What the grammar reads there, or the whole word if that is more. It ends with its line."""
    lexeme, word = next(assistance.guessed_lexemes(grammar, draft.text, start), None), WORD.match(draft.text, start)
    end = max(lexeme.end if lexeme and lexeme.start == start else start, word.end() if word else start)
    return Span(start, min(end, draft.line_at(start).end))
