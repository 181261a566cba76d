"""The functions, backends and constants of one language, each checked once and only when it is reached."""

from __future__ import annotations

import ast
from collections.abc import Callable

from ..ir import nodes as ir
from ..ir.types import (
    DYNAMIC,
    NEVER,
    NONE,
    UNKNOWN,
    Type,
    is_generic,
    is_shared,
    join,
    join_all,
    learn,
    substitute,
    type_of_value,
)
from ..text.errors import LanguageError, Place
from .backends import Backend
from .body import Body, Scope
from .conversions import literal, unshared, widen
from .modules import Modules


class Pending(LanguageError):
    """A type is needed that may be known once other actions have been checked."""


class Checker:
    def __init__(self) -> None:
        self.backends: dict[Type, Backend] = {}
        self.modules = Modules(self)
        self.constants: dict[int, tuple[ir.Variable, ir.Expr, object]] = {}  # By the identity of the last.
        self.plugin_functions: list[ir.Function] = []
        self.action_names: set[str] = set()
        self.plain_block_types: set[Type] = set()
        self.may_guess_block_types = False
        self._waiting: list[tuple[ir.Function, ast.FunctionDef, Scope]] = []
        self._defined: dict[ast.FunctionDef, ir.Function] = {}

    def definition(self, node: ast.FunctionDef, scope: Scope) -> ir.Function:
        """A language file's `def`."""
        if node not in self._defined:
            function = ir.Function(node.name, "def", [], UNKNOWN)
            body = Body(self, scope, function)
            self.require_plain_arguments(node, scope)
            for argument in node.args.args:
                if argument.annotation is None:
                    raise body.error(argument, f"a def's arguments need types, as in `{argument.arg}: int`")
                function.params.append(ir.Variable(argument.arg, body.annotation(argument.annotation)))
            if NONE in (param.type for param in function.params):
                raise body.error(node, "an argument cannot be None")
            self._defined[node] = function
            try:
                self.define(function, node, scope)
            except LanguageError:  # It may be asked for again, once more types are known.
                del self._defined[node]
                raise
        return self._defined[node]

    def define(self, function: ir.Function, node: ast.FunctionDef, scope: Scope, at_once: bool = False) -> None:
        """Finish a function whose params are known. Its body waits, unless the return type must come from it."""
        body = Body(self, scope, ir.Function(function.name, function.kind, [], NONE))
        written = len(node.args.args)
        for param, default in zip(reversed(function.params[:written]), reversed(node.args.defaults), strict=False):
            function.defaults[param.name] = value = body.expect(default, param.type)
            if any(isinstance(each, ir.Inline | ir.Bind | ir.Call | ir.New) for each in value.walk()):
                raise body.error(default, "a default must be a simple value")
        if node.returns:
            function.returns = body.annotation(node.returns)
        if node.returns and not at_once:
            self._waiting.append((function, node, scope))
        else:
            self.check_body(function, node, scope)

    def finish(self) -> None:
        """Check the bodies that were left waiting."""
        while self._waiting:
            function, node, scope = self._waiting.pop(0)
            try:
                if not function.obstacle:
                    self.check_body(function, node, scope)
            except LanguageError as error:
                if function.kind != "backend":
                    raise
                function.obstacle = error

    def check_body(self, function: ir.Function, node: ast.FunctionDef, scope: Scope) -> None:
        body = Body(self, scope, function)
        body.returned = {} if function.returns == UNKNOWN else None
        statements = body.block(node.body)
        if body.returned is not None:
            function.returns = _common_return_type(body, body.returned)
        if body.is_reachable and function.returns not in (NONE, DYNAMIC):
            raise body.error(node, f"{function.name} can end without returning its {function.returns}")
        function.body = statements

    def expression(
        self, name: str, node: ast.expr, scope: Scope, kind: ir.FunctionKind, wanted: Type | None
    ) -> ir.Function:
        """A function of no arguments that gives an expression's value."""
        function = ir.Function(name, kind, [], UNKNOWN)
        body = Body(self, scope, function)
        value = body.expect(node, wanted) if wanted else unshared(body.value(node))
        function.returns, function.body = wanted or value.type, [ir.Return(value)]
        return function

    def require_plain_arguments(self, node: ast.FunctionDef, scope: Scope, allow_rest: bool = False) -> None:
        arguments = node.args
        names = [argument.arg for argument in (*arguments.args, *filter(None, [arguments.vararg]))]
        if allow_rest and arguments.vararg and arguments.kwonlyargs:
            advice = "gather those children in a rule of their own"
            raise LanguageError(f"*{arguments.vararg.arg} must come last; {advice}", scope.place(node))
        if arguments.posonlyargs or arguments.kwonlyargs or arguments.kwarg or (arguments.vararg and not allow_rest):
            raise LanguageError(f"{node.name} can take only plain arguments", scope.place(node))
        if len(set(names)) < len(names):
            raise LanguageError(f"{node.name} has two arguments of one name", scope.place(node))

    def require_return_type(self, function: ir.Function, place: Place) -> None:
        if function.returns == UNKNOWN:
            raise LanguageError(f"{function.name} is recursive, so its type must be written: `-> TYPE`", place)

    def plain_block_value(self, hint: Type | None, place: Place) -> Type:
        """What a stored plain `Block` gives: the one type that the language's blocks give, if there is just one."""
        common = join_all(self.plain_block_types)
        if common == NEVER and not self.may_guess_block_types:
            raise Pending("say what this block gives, as in Block[int]", place)
        if common is None:  # They give several, so what the caller wants is checked when the block runs.
            return hint if hint and not is_generic(hint) else NONE
        return NONE if common == NEVER else common

    def backend(self, type_: Type) -> Backend:
        if type_ not in self.backends:
            self.backends[type_] = backend = Backend(self, type_)
            backend.check_init()
        return self.backends[type_]

    def infer_arguments(self, generic: Type, node: ast.Call, check: Callable[[ast.expr], ir.Expr]) -> Type:
        """`Ring[str]`, from `Ring(["a"])`."""
        patterns = Backend(self, generic).init_patterns()
        given = dict(zip(patterns, node.args, strict=False)) | {str(each.arg): each.value for each in node.keywords}
        bindings: dict[Type, Type] = {}
        for name, argument in given.items():
            if name in patterns:
                learn(patterns[name], check(argument).type, bindings)
        return substitute(generic, bindings)

    def constant(self, name: str, value: object) -> ir.Expr | None:
        """A plugin's constant. One that lives on the heap is built once for each run."""
        type_ = type_of_value(value)
        if type_ is None:
            return None
        if not type_.args or not is_shared(type_):
            return literal(value, type_)
        variable = ir.Variable(name, type_, "constant")
        return ir.load(self.constants.setdefault(id(value), (variable, literal(value, type_), value))[0])


def _common_return_type(body: Body, returned: dict[ast.stmt, ir.Return]) -> Type:
    common = NEVER if returned else NONE
    for node, statement in returned.items():
        wider = join(common, statement.value.type)
        if wider is None:
            raise body.error(node, f"this returns {statement.value.type}, but another return gives {common}")
        common = wider
    common = NONE if common == NEVER else common
    for statement in returned.values():
        statement.value = widen(unshared(statement.value), common)
    return common
