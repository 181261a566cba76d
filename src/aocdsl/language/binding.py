"""Matching a pass's actions to the grammar: which nodes call which, and whether their arguments fit."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import NamedTuple

from ..grammar.grammar import Grammar
from ..grammar.operators import unsettled_operators
from ..support.errors import LanguageError, Place, did_you_mean
from .shapes import NOTHING, Misfit, Origin, Shapes
from .signature import Signature, signature_of
from .syntax_trees import is_generator


class MatchedAction(NamedTuple):
    node: ast.FunctionDef
    signature: Signature
    origins: list[set[Origin]]  # For each argument.


class Pass:
    """The `on` actions of a file, or its `before` actions."""

    def __init__(
        self,
        grammar: Grammar,
        written: dict[str, ast.FunctionDef],
        place: Callable[[ast.AST], Place],
        is_first: bool = False,
    ) -> None:
        self.faults: list[LanguageError] = []
        self.unfinished: list[LanguageError] = []  # Where a node must give a value, and has no action yet.
        self.misfits: dict[LanguageError, Misfit] = {}
        self._grammar, self._place = grammar, place
        nodes = self._match_rules(written)
        signatures = {key: signature_of(node) for key, node in nodes.items()}
        self.shapes = Shapes(grammar.productions if nodes or not is_first else [], signatures, drops_surplus=is_first)
        self.actions = {key: MatchedAction(node, signatures[key], self._bind(key, node)) for key, node in nodes.items()}
        self.faults += unsettled_operators(grammar, nodes)

    def _match_rules(self, written: dict[str, ast.FunctionDef]) -> dict[str, ast.FunctionDef]:
        productions = [each for each in self._grammar.productions if not each.is_spliced]
        nodes = {}
        for production in productions:
            if node := written.get(production.label) or written.get(production.label.rpartition("__")[2]):
                nodes[production.key] = node
        for name, node in written.items():
            if name.startswith("_") or name in self._grammar.terminals:
                self._refuse(node, f"{name} makes no node in the tree, so it cannot have an action")
            elif node in nodes.values() or self._is_inherited(node):
                continue  # A base's action is not at fault if its rule has been overridden.
            elif aliases := sorted({each.label for each in productions if each.rule == name}):
                self._refuse(node, f"every alternative of {name} has an alias; write actions for {', '.join(aliases)}")
            elif name not in self._grammar.written_labels:
                hint = did_you_mean(name, {each.label for each in productions})
                self._refuse(node, f"there is no rule or alias called {name}{hint}")
        return nodes

    def _bind(self, key: str, node: ast.FunctionDef) -> list[set[Origin]]:
        if not node.args.vararg and None in node.args.kw_defaults:
            self._refuse(node, f"the arguments of {node.name} are filled in order, so none can follow a bare *")
        if is_generator(node) and not signature_of(node).gives_value:
            self._refuse(
                node, f"an action cannot yield; put the code of {node.name} in a def, and return a call of that"
            )
        origins, misfits = self.shapes.bind(key)
        lacking = sorted({name for misfit in misfits for name in misfit.lacking})
        if misfit := next((each for each in misfits if not each.lacking), None):
            self.misfits[self._refuse(node, self._explain(node, misfit))] = misfit
        elif lacking:
            verb = "has" if len(lacking) == 1 else "have"
            wanted = f"a value from {' and '.join(lacking)}, which {verb} no action yet"
            if self._is_inherited(node):  # Dozens of a base's actions may wait for one new alternative.
                self.unfinished.append(LanguageError(f"the base needs {wanted}", self._grammar.place_of(lacking[0])))
            else:
                self.unfinished.append(LanguageError(f"{node.name} needs {wanted}", self._place(node)))
        return origins

    def _is_inherited(self, node: ast.FunctionDef) -> bool:
        return self._place(node).file != self._grammar.source.name

    def _explain(self, node: ast.FunctionDef, misfit: Misfit) -> str:
        expansion = self._grammar.show(misfit.production)
        problem = f"`{expansion}` {misfit.problem}" if expansion else f"when empty, it {misfit.problem}"
        rules = {symbol.name for symbol in misfit.production.children if not symbol.is_spliced}
        children = (each for each in self._grammar.productions if each.rule in rules)
        silent = sorted({each.label for each in children if NOTHING in self.shapes.gives(each)})
        if misfit.problem.startswith("can have only") and silent:
            problem += f"; no value comes from {', '.join(silent)}"
        return f"the arguments of {node.name} do not fit its rule: {problem}"

    def _refuse(self, node: ast.AST, message: str) -> LanguageError:
        self.faults.append(LanguageError(message, self._place(node)))
        return self.faults[-1]
