"""Defs and lambdas: their code, and the closures that hold what they share and their defaults."""

from __future__ import annotations

import ast

from ...language.scopes import mentioned, table_of
from ...language.syntax_trees import Function, arguments_of, body_of, defaults_of, is_generator, own_nodes
from ..typed.nodes import run_variable
from ..typed.types import UNSET
from . import core
from .captures import captured_by, cells_among
from .constants import constant, library_name
from .control import finally_, holding_variables
from .desugaring import as_class, title_of
from .evaluation import keeping_locals
from .generators import generator_body
from .guards import guards
from .live_ranges import split_live_ranges
from .scope import Binding, Scope, lowers
from .source import is_synthesised


def closure(scope: Scope, node: Function, owner: core.Class | None = None) -> tuple[core.Code, core.Expr]:
    """A function's code, and the expression that makes it a value."""
    outer, args = scope.function or scope, node.args
    type_params = {each.name for each in getattr(node, "type_params", ())}
    names = sorted(captured_by(node) - type_params) if outer.names else []
    shared = {name: each for name in names if isinstance(each := outer.names.get(name), Binding)}
    held: dict[str, core.Expr] = {}
    defaults: dict[str, core.Const | str] = {}
    for name, value in defaults_of(node).items():
        defaults[name] = default = constant(scope, value) or f"default {name}"
        if isinstance(default, str):
            held[default] = scope.value(value)
    held |= {name: core.Read(each.local) for name, each in shared.items()}
    if not held and scope.module.needs_object(node):
        held["its identity"] = core.Const(None)
    params = [core.Param(each.arg, "positional", defaults.get(each.arg)) for each in args.posonlyargs]
    params += [core.Param(each.arg, "either", defaults.get(each.arg)) for each in args.args]
    params += [core.Param(args.vararg.arg, "*")] if args.vararg else []
    params += [core.Param(each.arg, "keyword", defaults.get(each.arg)) for each in args.kwonlyargs]
    params += [core.Param(args.kwarg.arg, "**")] if args.kwarg else []
    is_library, name = scope.module.is_library, title_of(node)
    is_copied = is_library and not getattr(node, "returns", None)
    code: core.Code = core.Code(
        name,
        params,
        lambda: _body(outer.with_type_params(node), node, shared, code, owner),
        list(held),
        is_library,
        is_copied=is_copied,
    )
    code.place = scope.module.place(node) if isinstance(node, ast.FunctionDef) and not is_library else None
    code.module, code.origin = scope.module.name, None if is_library else scope.module.origin(node)
    if (decorators := getattr(node, "decorator_list", ())) and is_generator(node):
        code.is_managed = library_name(scope, decorators[-1]) == "contextmanager"
    code.is_synthesised, code.path = is_synthesised(node), f"{owner.path}{owner.name}." if owner else outer.path
    if not held:
        return code, core.Const(code.kind)
    return code, scope.op("make", node, *held.values(), detail=(code.kind, code.held))


def _body(
    outer: Scope, node: Function, shared: dict[str, Binding], code: core.Code, owner: core.Class | None
) -> core.Body:
    arguments = [each.arg for each in arguments_of(node)]
    is_lambda = isinstance(node, ast.Lambda)
    statements = [ast.copy_location(ast.Return(each), node) if is_lambda else as_class(each) for each in body_of(node)]
    if code.is_library:
        statements = [*guards(node, defaults_of(node)), *statements]
    table = table_of(node)
    constants = {
        name: each for name, each in outer.names.items() if not isinstance(each, Binding) and name not in table.globals
    }
    scope = Scope(outer.module, dict(constants), owner, f"{code.path}{getattr(node, 'name', '<lambda>')}.<locals>.")
    scope.receiver = arguments[0] if owner and arguments else ""
    nodes = own_nodes(statements)
    scope.nodes = [*arguments_of(node), *nodes]
    scope.is_managed = code.is_managed
    itself, given = core.Local("closure"), [core.Local(name) for name in arguments]
    opening: list[core.Stmt] = []
    for name, binding in shared.items():
        scope.names[name] = own = Binding(core.Local(name), binding.is_cell)
        opening.append(core.Assign(own.local, scope.op("field", node, core.Read(itself), detail=name)))
    names = table.locals - {each.name for each in statements if isinstance(each, ast.ClassDef)}
    scope.declare(names, (), node)  # Finding the cells needs to know which built-ins are shadowed.
    if table.children():
        opening += scope.declare(names, cells_among(scope, names, body_of(node), arguments), node)
    classes = [each for each in nodes if isinstance(each, ast.ClassDef)]
    if classes and (lent := names & mentioned(classes)):
        # A class is the same in every call, so what it shares with this function belongs to the run.
        opening += scope.only_once(node, "a class that uses a function's variables is made again")
        for name in sorted(lent):
            scope.names[name] = run_variable(name, UNSET)
    for index, name in enumerate(arguments):
        if isinstance(meaning := scope.names[name], Binding) and not meaning.is_cell:
            given[index] = meaning.local
        else:
            opening += scope.store(name, core.Read(given[index]), node)
    opening += keeping_locals(scope, node)
    yields = any(isinstance(each, ast.Yield | ast.YieldFrom) for each in nodes)

    def lowered(outer: Scope) -> list[core.Stmt]:
        return holding_variables(outer, given, lambda inner: inner.block(statements), node)

    def counted(helper: str) -> list[core.Stmt]:
        numbers = scope.module.registry.recursive
        number = numbers.setdefault(scope.module.origin(node), len(numbers))
        return [core.Do(scope.helper(helper, node, core.Const(number)))]

    if not scope.module.may_recurse(node):
        body = lowered(scope)
    elif yields or is_lambda:
        body = [core.Do(scope.helper("_iterate", node)), *lowered(scope)]
    else:
        body = counted("_enter") + finally_(scope, lowered, lambda: counted("_leave"))
    if yields:
        body = generator_body(scope, body, node)
    params = [itself, *given] if code.held else given
    return split_live_ranges(params, [*opening, *body, core.Return(core.Const(None))], is_generator=yields)


def decorated(scope: Scope, decorators: list[ast.expr], value: core.Expr) -> core.Expr:
    for decorator in reversed(decorators):
        value = scope.call(scope.value(decorator), decorator, value)
    return value


@lowers(ast.Lambda)
def _lambda(scope: Scope, node: ast.Lambda) -> core.Expr:
    return closure(scope, node)[1]


@lowers(ast.FunctionDef)
def _def(scope: Scope, node: ast.FunctionDef) -> list[core.Stmt]:
    if isinstance(scope.meaning(node.name), core.Const):
        return []
    return scope.store(node.name, decorated(scope, node.decorator_list, closure(scope, node)[1]), node)
