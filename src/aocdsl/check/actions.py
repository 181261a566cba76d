"""Checking actions, whose arguments take their types from the grammar and from other actions."""

from __future__ import annotations

import ast
from typing import NamedTuple

from ..grammar.grammar import Grammar
from ..grammar.productions import Production
from ..ir import nodes as ir
from ..ir.types import INT, NONE, STR, UNKNOWN, Type
from ..language.shapes import NOTHING, Misfit, Origin, Shapes, Signature, signature_of
from ..text.errors import LanguageError, did_you_mean
from . import arguments
from .body import Body, Scope
from .checker import Checker, Pending

GUESSES = (NONE, INT)  # For a rule that depends on itself. The next round checks what it does give.
DEEPEST_TYPE = 20


class Action(NamedTuple):
    function: ir.Function
    signature: Signature
    origins: list[set[Origin]]  # For each argument.

    def wants(self, position: int) -> Type:
        """The type of the argument that a child becomes, after `position` have been filled."""
        if position < self.signature.fixed:
            return self.function.params[position].type
        return self.function.params[-1].type.args[0]


class ActionChecker:
    def __init__(self, checker: Checker, scope: Scope, grammar: Grammar, written: dict[str, ast.FunctionDef]) -> None:
        self.checker, self.scope, self.grammar = checker, scope, grammar
        checker.action_names = set(written)
        self.nodes = self._match_rules(written)
        self._shape({key: signature_of(node) for key, node in self.nodes.items()})
        self._actions: dict[str, Action] = {}
        self._checked_with: dict[str, object] = {}
        self.gives: dict[str, Type] = {}
        for key, node in self.nodes.items():
            if node.returns:
                self.gives[key] = self._body(node).annotation(node.returns)

    def check(self) -> dict[str, Action]:
        """Check every action with what is known of its children, and again whenever more becomes known.

        Until nothing more does, a fault may only be one of a type that has yet to widen.
        """
        may_guess = False
        while True:
            before = dict(self._checked_with)
            faults = [fault for key in self.nodes if (fault := self._attempt(key, may_guess))]
            if self._forget_false_values():
                self._checked_with.clear()
            elif self._checked_with == before:
                if not faults:
                    return {key: self._actions[key] for key in self.nodes}
                if may_guess:
                    raise min(faults, key=lambda fault: isinstance(fault, Pending))
                may_guess = self.checker.may_guess_block_types = True

    def _attempt(self, key: str, may_guess: bool, guess: Type | None = None) -> LanguageError | None:
        """Check an action unless nothing has changed for it. `guess` is for children whose type is not known yet."""
        try:
            params = self._params(key, guess)
            known = ([param.type for param in params], set(self.checker.plain_block_types))
            if self._checked_with.get(key) != known:
                self._actions[key] = self._action(key, params)
                self._checked_with[key] = known
        except LanguageError as fault:
            is_guessable = may_guess and isinstance(fault, Pending)
            if not is_guessable or all(self._attempt(key, False, guess) for guess in GUESSES):
                return fault
        return None

    def _shape(self, signatures: dict[str, Signature]) -> None:
        self.shapes = Shapes(self.grammar.productions, signatures)
        self.origins = {key: self._bind(key) for key in self.nodes}

    def _forget_false_values(self) -> bool:
        """Correct the shapes for actions such as `return jump(2)`, which only looked as if they gave a value."""
        signatures = self.shapes.signatures
        corrected = {
            key: signatures[key]._replace(gives_value=False)
            for key, action in self._actions.items()
            if signatures[key].gives_value and action.function.returns == NONE
        }
        if corrected:
            self._shape(signatures | corrected)
        return bool(corrected)

    def _match_rules(self, written: dict[str, ast.FunctionDef]) -> dict[str, ast.FunctionDef]:
        productions = [each for each in self.grammar.productions if not each.is_spliced]
        nodes = {}
        for production in productions:
            if node := written.get(production.label) or written.get(production.label.rpartition("__")[2]):
                nodes[production.key] = node
        for name, node in written.items():
            if name.startswith("_") or name in self.grammar.terminals:
                raise self._body(node).error(node, f"{name} makes no node in the tree, so it cannot have an action")
            if node not in nodes.values():
                aliases = sorted({each.label for each in productions if each.rule == name})
                if aliases:
                    problem = f"every alternative of {name} has an alias; write actions for {', '.join(aliases)}"
                    raise self._body(node).error(node, problem)
                if name not in self.grammar.written_labels:
                    hint = did_you_mean(name, {each.label for each in productions})
                    raise self._body(node).error(node, f"there is no rule or alias called {name}{hint}")
        return nodes

    def _bind(self, key: str) -> list[set[Origin]]:
        node = self.nodes[key]
        self.checker.require_plain_arguments(node, self.scope, allow_rest=True)
        try:
            return self.shapes.bind(key)
        except Misfit as misfit:
            expansion = self.grammar.show(misfit.production)
            problem = f"`{expansion}` {misfit.problem}" if expansion else f"when empty, it {misfit.problem}"
            if misfit.problem.startswith("can have only") and (silent := self._silent_children(misfit.production)):
                problem += f"; no value comes from {', '.join(silent)}"
            raise self._body(node).error(node, f"the arguments of {node.name} do not fit its rule: {problem}") from None

    def _silent_children(self, production: Production) -> list[str]:
        rules = {symbol.name for symbol in production.children if not symbol.is_spliced}
        children = (each for each in self.grammar.productions if each.rule in rules)
        return sorted({each.label for each in children if NOTHING in self.shapes.gives(each)})

    def _params(self, key: str, guess: Type | None) -> list[ir.Variable]:
        node = self.nodes[key]
        children = [{each: self._type_of(each) or guess for each in sorted(origins)} for origins in self.origins[key]]
        return arguments.of_action(self._body(node), node.args, children)

    def _type_of(self, origin: Origin) -> Type | None:
        if origin.kind == "token":
            return (
                Type(self.grammar.terminals[origin.name].value_type) if origin.name in self.grammar.terminals else STR
            )
        return self.gives.get(origin.name) if origin.kind == "action" else NONE

    def _action(self, key: str, params: list[ir.Variable]) -> Action:
        node, signature = self.nodes[key], self.shapes.signatures[key]
        function = ir.Function(node.name, "action", params, UNKNOWN)
        self.checker.define(function, node, self.scope, at_once=True)
        if _depth(function.returns) > DEEPEST_TYPE:
            raise self._body(node).error(node, f"the type of {node.name} would contain itself")
        self.gives[key] = function.returns
        return Action(function, signature, self.origins[key])

    def _body(self, node: ast.FunctionDef) -> Body:
        return Body(self.checker, self.scope, ir.Function(node.name, "action", [], NONE))


def _depth(type_: Type) -> int:
    return 1 + max(map(_depth, type_.args), default=0)
