"""Checking actions, whose arguments take their types from the grammar and from other actions."""

from __future__ import annotations

import ast
from typing import NamedTuple

from ...errors import LanguageError, did_you_mean
from .. import ir
from ..grammar import Grammar
from ..productions import Production, Symbol
from ..shapes import Misfit, Origin, Shapes, Signature, signature_of
from ..types import BLOCK, FLOAT, INT, NEVER, NONE, STR, UNKNOWN, Type, block_of, fits, join, list_of
from .body import Body, Scope
from .checker import Checker, Pending

TOKEN_TYPES = (INT, FLOAT, STR)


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
        self.gives: dict[str, Type] = {}
        for key, node in self.nodes.items():
            if node.returns:
                self.gives[key] = self._body(node).annotation(node.returns)

    def check(self) -> dict[str, Action]:
        """Check every action with what is known of its children, and again whenever more becomes known.

        Until nothing more does, a fault may only be one of a type that has yet to widen.
        """
        actions: dict[str, Action] = {}
        checked_with: dict[str, object] = {}
        while True:
            faults: list[LanguageError] = []
            before = dict(checked_with)
            for key in self.nodes:
                try:
                    params = self._params(key)
                    known = ([param.type for param in params], set(self.checker.plain_block_types))
                    if checked_with.get(key) != known:
                        actions[key] = self._action(key, params)
                        checked_with[key] = known
                except LanguageError as error:
                    faults.append(error)
            if self._forget_false_values(actions):
                checked_with.clear()
            elif checked_with == before:
                if not faults:
                    return actions
                if self.checker.may_guess_block_types:
                    raise min(faults, key=lambda fault: isinstance(fault, Pending))
                self.checker.may_guess_block_types = True

    def _shape(self, signatures: dict[str, Signature]) -> None:
        self.shapes = Shapes(self.grammar.productions, signatures)
        self.origins = {key: self._bind(key) for key in self.nodes}

    def _forget_false_values(self, actions: dict[str, Action]) -> bool:
        """Correct the shapes for actions such as `return jump(2)`, which only looked as if they gave a value."""
        signatures = self.shapes.signatures
        corrected = {
            key: signatures[key]._replace(gives_value=False)
            for key, action in actions.items()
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
            problem = f"{self._show(misfit.production)} {misfit.problem}"
            raise self._body(node).error(node, f"the arguments of {node.name} do not fit its rule: {problem}") from None

    def _show(self, production: Production) -> str:
        """An expansion, much as it was written."""

        def written(symbol: Symbol) -> str:
            terminal, is_anonymous = self.grammar.terminals.get(symbol.name), symbol.name.startswith("__")
            if terminal and terminal.literal and (is_anonymous or not symbol.kept):
                return f'"{terminal.literal}"'
            return symbol.name if not is_anonymous else f"/{terminal.regex}/" if terminal else "..."

        return f"`{' '.join(map(written, production.symbols))}`" if production.symbols else "when empty, it"

    def _params(self, key: str) -> list[ir.Variable]:
        node = self.nodes[key]
        arguments = [*node.args.args, *filter(None, [node.args.vararg])]
        defaults = dict(zip(reversed(node.args.args), reversed(node.args.defaults), strict=False))
        params = []
        for argument, origins in zip(arguments, self.origins[key], strict=True):
            type_ = self._argument_type(node, argument, sorted(origins), defaults.get(argument))
            params.append(ir.Variable(argument.arg, list_of(type_) if argument is node.args.vararg else type_))
        return params

    def _argument_type(
        self, node: ast.FunctionDef, argument: ast.arg, origins: list[Origin], default: ast.expr | None
    ) -> Type:
        body = self._body(node)
        declared = body.annotation(argument.annotation) if argument.annotation else None
        given = {origin: type_ for origin in origins if (type_ := self._type_of(origin))}
        gets_lists = any(type_.name == "list" for type_ in given.values())
        is_listed_rest = argument is node.args.vararg and declared and declared.name == "list"
        if declared and is_listed_rest and ((given and not gets_lists) or declared.args[0].name == "Block"):
            declared = declared.args[0]  # `*rest: list[int]`, where Python would have `*rest: int`.
        if declared and declared != BLOCK:
            wanted = declared.args[0] if declared.name == "Block" else declared
            for origin, type_ in given.items():
                if not (wanted in TOKEN_TYPES if origin.kind == "token" else fits(type_, wanted)):
                    gives = f"{origin.name} gives {type_}" if origin.has_value else "it can be a node with no value"
                    raise body.error(argument, f"{argument.arg} is declared {declared}, but {gives}")
            return declared
        types = [type_ for type_ in given.values() if type_ != NONE]
        if not types and any(origin not in given for origin in origins):
            missing = next(origin.name for origin in origins if origin not in given)
            raise Pending(f"the type of {missing} depends on itself; write it, as `-> int`", self.scope.place(argument))
        if default and not declared:
            types += [] if types and isinstance(default, ast.List | ast.Dict) else [body.value(default).type]
        common: Type | None = NEVER
        for type_ in types:
            common = common and join(common, type_)
        if declared:
            if common and common != NEVER:
                self.checker.plain_block_types.add(common)
            return block_of(common) if common and common != NEVER else BLOCK
        if common is None or common == NEVER:
            raise body.error(argument, _no_single_type(argument.arg, given, bool(default)))
        return common

    def _type_of(self, origin: Origin) -> Type | None:
        if origin.kind == "token":
            return self.grammar.terminals[origin.name].value_type if origin.name in self.grammar.terminals else STR
        return self.gives.get(origin.name) if origin.kind == "action" else NONE

    def _action(self, key: str, params: list[ir.Variable]) -> Action:
        node, signature = self.nodes[key], self.shapes.signatures[key]
        function = ir.Function(node.name, "action", params, UNKNOWN)
        self.checker.define(function, node, self.scope, at_once=True)
        if _depth(function.returns) > 20:
            raise self._body(node).error(node, f"the type of {node.name} would contain itself")
        self.gives[key] = function.returns
        return Action(function, signature, self.origins[key])

    def _body(self, node: ast.FunctionDef) -> Body:
        return Body(self.checker, self.scope, ir.Function(node.name, "action", [], NONE))


def _no_single_type(name: str, given: dict[Origin, Type], has_default: bool) -> str:
    if not given:
        return f"no child with a value ever reaches {name}"
    sources = ", ".join(f"{type_} from {origin.name}" for origin, type_ in given.items())
    return f"{name} needs one type, but gets {sources}{', and a default' * has_default}; annotate it, or convert"


def _depth(type_: Type) -> int:
    return 1 + max(map(_depth, type_.args), default=0)
