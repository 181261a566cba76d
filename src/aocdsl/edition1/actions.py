"""Actions, whose arguments take their types from the grammar and from other actions."""

from __future__ import annotations

import ast
import copy

from ..grammar.grammar import Grammar
from ..language.binding import Pass
from ..language.shapes import Origin
from ..support.errors import LanguageError
from .edits import Node, Widening, differs
from .expressions import Expressions
from .file import File
from .flow import Local, Store
from .headers import check_defaults, evaluate_late_defaults, require_plain_arguments
from .scope import HINT, BlockArgument, Function, Pending
from .statements import Statements
from .types import BLOCK, FLOAT, INT, NAMED, NEVER, NONE, STR, Type, fits, join_all, list_of

GUESSES = (NONE, INT)  # For a rule that depends on itself. The next round checks what it does give.
TOKEN_TYPES = (INT, FLOAT, STR)
DEEPEST_TYPE = 20

Children = dict[Origin, Type | None]  # None while a type is not known.


class Actions:
    def __init__(self, file: File, grammar: Grammar) -> None:
        self.file, self.grammar = file, grammar
        self.written = file.declared.actions
        self.functions: dict[str, Function] = {}  # By key.
        self._with_values = {name for name, node in self.written.items() if _seems_to_give_a_value(node)}
        self._gives: dict[str, Type] = {}
        self._widenings: dict[str, set[tuple[Node, Widening]]] = {}
        self._checked_with: dict[str, object] = {}
        self._bind()

    def check(self) -> list[LanguageError]:
        """Check every action with what is known of its children, and again whenever more becomes known.

        Until nothing more does, a fault may only be one of a type that has yet to widen.
        """
        blocks = self.file.blocks
        while True:
            before = dict(self._checked_with)
            faults = [fault for key in self.binding.actions if (fault := self._attempt(key, blocks.may_guess))]
            if self._forget_false_values():
                self._checked_with.clear()
            elif self._checked_with == before:
                if not faults or blocks.may_guess:
                    break
                blocks.may_guess = True
        blocks.may_guess = True
        self._reconcile_instances()
        unfinished = [LanguageError(fault.message + HINT, fault.place) for fault in self.binding.unfinished]
        certain = [*self.binding.faults, *unfinished, *(each for each in faults if not isinstance(each, Pending))]
        return certain or faults

    def _bind(self) -> None:
        """Match the actions to the grammar. Edition 2 asks only whether there is a `return EXPR`, so show it that."""
        stand_ins = {name: copy.copy(node) for name, node in self.written.items()}
        for name, node in stand_ins.items():
            node.body = [ast.Return(ast.Constant(0) if name in self._with_values else None)]
        self.binding = Pass(self.grammar, stand_ins, self.file.place)

    def _forget_false_values(self) -> bool:
        """Correct the binding for actions such as `return jump(2)`, which only looked as if they gave a value."""
        false = self._with_values & {each.name for each in self.functions.values() if each.returns == NONE}
        if false:
            self._with_values -= false
            self._bind()
        return bool(false)

    def _reconcile_instances(self) -> None:
        """The instances of a template share one action, which can widen only what they all do."""
        changes = self.file.edits.changes
        for key, function in self.functions.items():
            others = (other for other, each in self.functions.items() if each.name == function.name)
            for node, widening in self._widenings[key] - set.intersection(*map(self._widenings.__getitem__, others)):
                changes[node] = [each for each in changes[node] if each != widening]

    def _attempt(self, key: str, may_guess: bool, guess: Type | None = None) -> LanguageError | None:
        """Check an action unless nothing has changed for it. `guess` is for children whose type is not known yet."""
        action = self.binding.actions[key]
        node = self.written[action.node.name]
        children = [{each: self._type_of(each) or guess for each in sorted(origins)} for origins in action.origins]
        if any(fault.place == self.file.place(node) for fault in (*self.binding.faults, *self.binding.unfinished)):
            return None
        try:
            if self._checked_with.get(key) != (children, self.file.blocks.plain_types):
                plain_types = set(self.file.blocks.plain_types)
                self._check(key, node, children)
                self._checked_with[key] = children, plain_types
        except LanguageError as fault:
            is_guessable = may_guess and isinstance(fault, Pending)
            if not is_guessable or all(self._attempt(key, False, guess) for guess in GUESSES):
                return fault
        return None

    def _type_of(self, origin: Origin) -> Type | None:
        if origin.kind == "token":
            terminal = self.grammar.terminals.get(origin.name)
            return NAMED[terminal.value_type] if terminal else STR
        return self._gives.get(origin.name) if origin.kind == "action" else NONE

    def _check(self, key: str, node: ast.FunctionDef, children: list[Children]) -> None:
        function = Function(node.name)
        header = Expressions(self.file, function, "action")
        if node.returns:
            self._gives[key] = function.returns = header.annotation(node.returns)
        require_plain_arguments(header, node)
        arguments = [*node.args.args, *filter(None, [node.args.vararg])]
        held = {
            each.arg: _argument(header, node, each, reaching)
            for each, reaching in zip(arguments, children, strict=True)
        }
        function.params = {name: local.type for name, local in held.items()}
        check_defaults(header, node)
        body = Statements(self.file, function, "action")
        body.names |= held
        self._gives[key] = function.returns = body.check_body(node)
        if _depth(function.returns) > DEEPEST_TYPE:
            raise body.refusal(node, f"the type of {node.name} would contain itself")
        _spell_out_returns(body, node)
        evaluate_late_defaults(header, node)
        self.functions[key] = function
        self._widenings[key] = self.file.edits.widenings_in(node)


def _argument(body: Expressions, node: ast.FunctionDef, argument: ast.arg, children: Children) -> Local:
    """An argument's type, with those of the values that Python would give it."""
    default = dict(zip(reversed(node.args.args), reversed(node.args.defaults), strict=False)).get(argument)
    body.edits.forget(argument)
    is_rest = argument is node.args.vararg
    declared = body.annotation(argument.annotation) if argument.annotation else None
    if declared and is_rest and _describes_the_whole(declared, children):
        declared = declared.args[0]
    given = {type_ for type_ in children.values() if type_}
    if declared is None:
        type_ = _inferred(body, argument, children, default)
    elif declared == BLOCK:
        common = join_all(_known(body, argument, children))
        type_ = BLOCK if common is None or common == NEVER else Type("Block", (common,))
        body.scope.blocks.plain_types |= set(type_.args) - {NONE}
    else:
        type_ = _verified(body, argument, children, declared)
    if type_.name == "Block":
        is_converted = declared is not None and declared.args[0] in TOKEN_TYPES
        values = set(type_.args) if is_converted else given
        body.scope.blocks.arguments[argument] = BlockArgument(type_, values | ({NONE} if default else set()))
    if type_ in TOKEN_TYPES:
        body.edits.widen(argument, () if declared else given, type_)
        given = set()
    stores = [
        Store(list_of(each) if is_rest else each) for each in (type_, *given) if each == type_ or differs(each, type_)
    ]
    return Local(list_of(type_) if is_rest else type_, frozenset(stores))


def _describes_the_whole(declared: Type, children: Children) -> bool:
    """Whether it says `*rest: list[int]`, where Python would have `*rest: int`."""
    if declared.name != "list":
        return False
    known = [type_.name for type_ in children.values() if type_]
    return declared.args[0].name == "Block" or (bool(known) and "list" not in known)


def _verified(body: Expressions, argument: ast.arg, children: Children, declared: Type) -> Type:
    wanted = declared.args[0] if declared.name == "Block" else declared
    for origin, type_ in children.items():
        if type_ and not (wanted in TOKEN_TYPES if origin.kind == "token" else fits(type_, wanted)):
            gives = f"{origin.name} gives {type_}" if origin.has_value else "it can be a node with no value"
            raise body.mistake(argument, f"{argument.arg} is declared {declared}, but {gives}")
    return declared


def _inferred(body: Expressions, argument: ast.arg, children: Children, default: ast.expr | None) -> Type:
    types = _known(body, argument, children, may_be_none=isinstance(default, ast.Constant))
    if default and not (types and isinstance(default, ast.List | ast.Dict)):
        types.append(body.value(default))
    common = join_all(types)
    if common is None:
        sources = ", ".join(f"{type_} from {origin.name}" for origin, type_ in children.items() if type_)
        raise body.refusal(
            argument, f"{argument.arg} needs one type, but gets {sources}{', and a default' * bool(default)}"
        )
    if common == NEVER:
        raise body.refusal(argument, f"no child with a value ever reaches {argument.arg}")
    return common


def _known(body: Expressions, argument: ast.arg, children: Children, may_be_none: bool = False) -> list[Type]:
    """The types of the children's values so far. With none of them, the argument waits for any that are to come."""
    types = [type_ for type_ in children.values() if type_ and type_ != NONE]
    waiting = [origin.name for origin, type_ in children.items() if type_ is None]
    if waiting and not types and not may_be_none:
        raise Pending(f"the type of {waiting[0]} depends on itself{HINT}", body.scope.place(argument))
    return types


def _seems_to_give_a_value(node: ast.FunctionDef) -> bool:
    returned = [each.value for each in ast.walk(node) if isinstance(each, ast.Return) and each.value]
    outcomes = [node.returns] if node.returns else returned
    return any(not (isinstance(each, ast.Constant) and each.value is None) for each in outcomes)


def _spell_out_returns(body: Statements, action: ast.FunctionDef) -> None:
    """An action had a value if its type said so. In edition 2, it has one if it has a `return EXPR`."""
    with_values = [node for node in body.returned if node.value]
    if body.function.returns != NONE:
        for dead_end in () if with_values else body.dead_ends:
            body.edits.wrap(dead_end, "return ")
        return
    for node in with_values:
        if isinstance(node.value, ast.Constant):
            body.edits.change(node, lambda _: "return")
        else:
            body.edits.change(node, lambda text: text.removeprefix("return").lstrip(" "))
            body.edits.wrap(node, "", "" if node is action.body[-1] else "; return")


def _depth(type_: Type) -> int:
    return 1 + max(map(_depth, type_.args), default=0)
