"""Checking a whole file, a declaration at a time."""

from __future__ import annotations

import ast
from collections.abc import Callable
from contextlib import suppress

from ..grammar.grammar import Grammar
from ..language.code import CodeReader, noted_in
from ..language.declarations import Declarations, Use
from ..support.errors import LanguageError, Place
from ..support.source import Source
from .actions import Actions
from .blocks import spell_out_calls
from .expressions import Expressions
from .file import File, Library
from .scope import Function, Pending

FOR_ACTIONS = ("emit", "halt", "jump")


class Upgrade:
    """The `faults` of a file in edition 1, and if it has none, its `text` in edition 2, less the line that says so."""

    def __init__(
        self,
        declarations: Declarations,
        grammar: Grammar | None,
        find_backend: Callable[[str], type | None],
        borrow: Callable[[Use, Declarations], Declarations],
    ) -> None:
        """A file that is only borrowed from has no grammar. Its faults are told to those who borrow the faulty def."""
        self._file = file = File(Library(find_backend, borrow), declarations, is_borrowed=grammar is None)
        self._declared = declarations
        faults: list[LanguageError] = []
        if grammar:
            self._check(grammar, faults)
        else:
            file.blocks.may_guess = True
            self._check_defs([])
        self.faults = [LanguageError(*fault) for fault in dict.fromkeys((each.message, each.place) for each in faults)]
        spell_out_calls(file.blocks, declarations.actions.values(), file.edits, file.is_borrowed)
        file.edits.hidden = {*file.own_names, *_arguments_and_locals(declarations)}
        self.text = declarations.source.text if self.faults else file.edits.apply()
        for declaration in file.edits.appendix.values():
            self.text += "\n" + "".join(f"\n//@ {line}" for line in declaration.split("\n"))

    def expression(self, text: str) -> str:
        """An expression among the file's names, in edition 2. One that edition 1 would refuse is left as it is."""
        reader = CodeReader(Source.of(text, "<expression>"))
        scope = self._file.seen_from(reader)
        with suppress(LanguageError):
            Expressions(scope, Function(""), "claim").expr(reader.expression(reader.whole_text()))
            upgraded = scope.edits.apply()
            if scope.edits.appendix.keys() <= self._file.edits.appendix.keys():
                return upgraded
        return text

    def _check(self, grammar: Grammar, faults: list[LanguageError]) -> None:
        file, declared = self._file, self._declared
        for state in declared.states.values():
            with noted_in(faults), suppress(Pending):
                file.value(state, "state", state.value)
        actions = Actions(file, grammar)
        faults += actions.check()
        self._check_defs(faults)
        made: set[str] = set()
        for name, state in declared.states.items():
            with noted_in(faults):
                reached = _outside_a_run(file.value(state, "state", state.value), state.place)
                if later := [other for other in declared.states if f"state {other}" in reached and other not in made]:
                    raise LanguageError(f"{name} needs {later[0]}, which is not made yet", state.place)
            made.add(name)
        for result in declared.results.values():
            with noted_in(faults):
                _outside_a_run(file.value(result, "result", result.value), result.place)
        for claim in (*(claim for example in declared.examples for claim in example.claims), *declared.properties):
            with noted_in(faults):
                Expressions(file, function := Function(claim.title), "claim").condition(claim.value)
                _outside_a_run(function, claim.place)
        for param in declared.params.values():
            if param.annotation:
                with noted_in(faults):
                    Expressions(file, Function(param.name), "state").annotation(param.annotation)

    def _check_defs(self, faults: list[LanguageError]) -> None:
        for name in self._declared.uses:
            with noted_in(faults):
                self._file.lookup(name, ast.Name(name))
        for node in self._file.defs.values():
            with noted_in(faults):
                self._file.check_body(node)


def _outside_a_run(function: Function, place: Place) -> set[str | Function]:
    """All that a state, a result or a claim reaches, which must be nothing that steers a run."""
    reached = function.reached()
    for name in (name for name in FOR_ACTIONS if name in reached):
        raise LanguageError(f"{name}() belongs in an action, or in a def that one calls", place)
    return reached


def _arguments_and_locals(declared: Declarations) -> set[str]:
    nodes = [node for tree in declared.trees() for node in ast.walk(tree)]
    stored = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    return stored | {node.arg for node in nodes if isinstance(node, ast.arg)}
