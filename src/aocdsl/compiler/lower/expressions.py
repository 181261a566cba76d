"""Lowering expressions, but for comprehensions and lambdas."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import reduce
from typing import Any

from ...language.computed_names import EVALUATORS
from ...language.names import ANSWER, ASSIGN, RERUN
from ...language.syntax_trees import all_nodes
from ..typed.nodes import Label
from ..typed.types import DICT, LIST, SET, TUPLE
from . import core
from .comprehensions import folded_call
from .constants import OPERATOR_NAMES, constant, folded, is_folded_by_python, library_name, meaning_of
from .desugaring import attribute_getter, method_caller
from .evaluation import ByName, evaluator
from .generators import then_closing
from .scope import Binding, Scope, Unsupported, either, kept, lowers, negated
from .signs import is_natural
from .targets import iterable, subscripted
from .templates import CONVERSIONS, formatted, interpolated, joined

LONGEST_RECORD = 12  # A longer tuple is kept on the heap.
MOST_COMPARED_ONE_BY_ONE = 8
CHAINED = ("__cause__", "__context__", "__suppress_context__")
PYTHON_CALLS = ("_python", "_python_taking_items", "_python_copying")  # See stdlib/builtins/python.py.
REFLECTING = {"getattr": (2, 3), "hasattr": (2,), "setattr": (3,), "super": (0, 2)}  # How many arguments each takes.


@lowers(ast.Constant)
def _literal(scope: Scope, node: ast.Constant) -> core.Expr:
    if isinstance(node.value, complex):
        return scope.helper("complex", node, core.Const(node.value.real), core.Const(node.value.imag))
    if isinstance(node.value, bytes):
        return scope.helper("_bytes_of", node, core.Const(node.value.decode("latin-1")))
    return constant(scope, node) or scope.load("Ellipsis", node)


@lowers(ast.Name)
def _name(scope: Scope, node: ast.Name) -> core.Expr:
    if scope.is_built_in(node, *EVALUATORS) and not scope.module.is_library:
        return evaluator(scope, node.id, node)
    return scope.load(node.id, node)


@lowers(ast.Attribute)
def _attribute(scope: Scope, node: ast.Attribute) -> core.Expr:
    if known := constant(scope, node):
        return known
    match owner := scope.value(node.value):
        case core.Op(name="super"):
            return scope.op("super_attribute", node, *owner.args, detail=(node.attr, owner.detail))
    value = scope.op("attribute", node, owner, detail=node.attr)
    if node.attr in CHAINED and not scope.module.is_library:
        return core.Inline([core.Do(scope.op("chains_exceptions", node))], value)
    return value


@lowers(ast.Subscript)
def _subscript(scope: Scope, node: ast.Subscript) -> core.Expr:
    if known := constant(scope, node):
        return known
    name, indices = subscripted(scope, node.slice, "get")
    return scope.op("subscript", node, scope.value(node.value), *indices, detail=name)


@lowers(ast.UnaryOp)
def _unary(scope: Scope, node: ast.UnaryOp) -> core.Expr:
    if isinstance(node.op, ast.Not):
        return scope.test(node)
    name, operand = OPERATOR_NAMES[type(node.op)], scope.value(node.operand)
    return folded(name, [operand]) or scope.op("unary", node, operand, detail=name)


@lowers(ast.BinOp)
def _binary(scope: Scope, node: ast.BinOp) -> core.Expr:
    name, left, right = OPERATOR_NAMES[type(node.op)], scope.value(node.left), scope.value(node.right)
    match name, left, right:
        case "mod", core.Const(str(template)), _ if text := interpolated(scope, template, right, node):
            return text
        case "mod", core.Op(name="binary", detail="mul"), core.Read() | core.Const() | core.Op(name="global"):
            return scope.op("product_modulo", node, *left.args, right)
        case "pow", _, _:
            left, right = _signed(scope, left, node.left), _signed(scope, right, node.right)
    return folded(name, [left, right]) or scope.op("binary", node, left, right, detail=name)


def _signed(scope: Scope, value: core.Expr, node: ast.expr) -> core.Expr:
    is_marked = not isinstance(value, core.Const) and is_natural(node, scope)
    return scope.op("natural", node, value) if is_marked else value


@lowers(ast.BoolOp)
def _boolean(scope: Scope, node: ast.BoolOp) -> core.Expr:
    """Each operand is tested once. A long chain stays flat."""
    is_and = isinstance(node.op, ast.And)
    steps: list[core.Stmt] = []
    if len(node.values) == 2:
        first, second = kept(scope.value(node.values[0]), steps), scope.value(node.values[1])
        outcomes = (second, first()) if is_and else (first(), second)
        return core.Inline(steps, core.Choose(scope.op("truth", node, first()), *outcomes))
    result, decided = core.Local("result"), Label()
    for each in node.values[:-1]:
        operand = kept(scope.value(each), steps)
        test = scope.op("truth", node, operand())
        steps.append(core.If(negated(test) if is_and else test, [core.Assign(result, operand()), core.Leave(decided)]))
    steps.append(core.Assign(result, scope.value(node.values[-1])))
    return core.Inline([core.Block(decided, steps)], core.Read(result))


@lowers(ast.IfExp)
def _conditional(scope: Scope, node: ast.IfExp) -> core.Expr:
    return core.Choose(scope.test(node.test), scope.value(node.body), scope.value(node.orelse))


@lowers(ast.Compare)
def _comparison(scope: Scope, node: ast.Compare) -> core.Expr:
    def chain(left: core.Expr, index: int) -> core.Expr:
        op, right = node.ops[index], node.comparators[index]
        if index == len(node.ops) - 1:
            return _membership(scope, op, left, right) or _compared(scope, op, left, scope.value(right), node)
        steps: list[core.Stmt] = []
        first, middle = kept(left, steps), kept(scope.value(right), steps)
        verdict = kept(_compared(scope, op, first(), middle(), node), steps)
        failed = scope.op("false_value", node, verdict())
        return core.Inline(steps, core.Choose(scope.op("truth", node, verdict()), chain(middle(), index + 1), failed))

    return chain(scope.value(node.left), 0)


def _compared(scope: Scope, op: ast.cmpop, left: core.Expr, right: core.Expr, at: ast.AST) -> core.Expr:
    if type(op) in OPERATOR_NAMES:
        return scope.op("binary", at, left, right, detail=OPERATOR_NAMES[type(op)])
    test = scope.op("is" if isinstance(op, ast.Is | ast.IsNot) else "in", at, left, right)
    return negated(test) if isinstance(op, ast.IsNot | ast.NotIn) else test


def _membership(scope: Scope, op: ast.cmpop, left: core.Expr, right: ast.expr) -> core.Expr | None:
    """`x in (1, 2)` needs no container."""
    if isinstance(op, ast.In | ast.NotIn) and isinstance(right, ast.Set) and is_folded_by_python(right):
        return _among_constants(scope, op, left, right)
    if not isinstance(op, ast.In | ast.NotIn) or not isinstance(right, ast.Tuple | ast.List):
        return None
    choices = [each for item in right.elts if (each := constant(scope, item)) and each.value == each.value]
    if not 0 < len(choices) == len(right.elts) <= MOST_COMPARED_ONE_BY_ONE:
        return None
    steps: list[core.Stmt] = []
    sought = kept(left, steps)
    tests: list[core.Expr] = [
        scope.op("truth", right, scope.op("binary", right, sought(), each, detail="eq")) for each in choices
    ]
    test = reduce(either, tests[1:], tests[0])
    return core.Inline(steps, negated(test) if isinstance(op, ast.NotIn) else test)


def _among_constants(scope: Scope, op: ast.cmpop, left: core.Expr, right: ast.Set) -> core.Expr:
    """`x in {1, 2}`. Looking through the constants is quicker than making a set of them, if nothing can tell."""
    steps: list[core.Stmt] = []
    sought, listed = kept(left, steps), ast.copy_location(ast.List(right.elts, ast.Load()), right)
    in_list = _membership(scope, op, sought(), listed) or _compared(scope, op, sought(), scope.value(listed), right)
    in_set = _compared(scope, op, sought(), scope.value(right), right)
    return core.Inline(steps, core.Choose(scope.helper("_hashes_quietly", right, sought()), in_list, in_set))


@lowers(ast.NamedExpr)
def _walrus(scope: Scope, node: ast.NamedExpr) -> core.Expr:
    if isinstance(binding := scope.meaning(node.target.id), Binding):
        binding.local.is_volatile = True
    return core.Inline(scope.store(node.target.id, scope.value(node.value), node), scope.load(node.target.id, node))


@lowers(ast.JoinedStr)
def _text(scope: Scope, node: ast.JoinedStr) -> core.Expr:
    return joined(scope, scope.values(node.values), node)


@lowers(ast.FormattedValue)
def _formatted(scope: Scope, node: ast.FormattedValue) -> core.Expr:
    value = scope.value(node.value)
    if node.conversion > 0:
        value = scope.helper(CONVERSIONS[chr(node.conversion)], node, value)
    return scope.helper("format", node, value, *scope.values(filter(None, [node.format_spec])))


@lowers("TemplateStr")
def _template(scope: Scope, node: Any) -> core.Expr:
    return scope.helper("_template", node, *scope.values(node.values))


@lowers("Interpolation")
def _interpolation(scope: Scope, node: Any) -> core.Expr:
    conversion = core.Const(chr(node.conversion) if node.conversion > 0 else None)
    value, spec = scope.value(node.value), scope.value(node.format_spec) if node.format_spec else core.Const("")
    return scope.helper("_interpolation", node, value, core.Const(node.str), conversion, spec)


@lowers(ast.Tuple, ast.List)
def _sequence(scope: Scope, node: ast.Tuple | ast.List) -> core.Expr:
    kind = LIST if isinstance(node, ast.List) else TUPLE
    if not any(isinstance(item, ast.Starred) for item in node.elts):
        if kind == TUPLE and len(node.elts) <= LONGEST_RECORD:
            return scope.op("tuple", node, *scope.values(node.elts))
        return scope.op("sequence", node, *scope.values(node.elts), detail=kind)
    return _filled(scope, scope.op("sequence", node, detail=kind), node.elts, "_append", "_append_all")


@lowers(ast.Set)
def _set(scope: Scope, node: ast.Set) -> core.Expr:
    if len(node.elts) > 2 and is_folded_by_python(node):
        return scope.helper("set", node, iterable(scope, node))
    return _filled(scope, scope.op("make", node, detail=(SET, [])), node.elts, "_include", "_include_all")


def _filled(scope: Scope, empty: core.Op, items: list[ast.expr], add: str, add_all: str) -> core.Expr:
    steps: list[core.Stmt] = []
    made = kept(empty, steps)
    for item in items:
        adder, value = (add_all, item.value) if isinstance(item, ast.Starred) else (add, item)
        steps.append(core.Do(scope.helper(adder, item, made(), scope.value(value))))
    return core.Inline(steps, made())


@lowers(ast.Dict)
def _dict(scope: Scope, node: ast.Dict) -> core.Expr:
    entries = [ast.Tuple([key, value]) for key, value in zip(node.keys, node.values, strict=True) if key]
    if len(entries) == len(node.keys) > MOST_COMPARED_ONE_BY_ONE and all(map(is_folded_by_python, entries)):
        return scope.helper("dict", node, scope.op("sequence", node, *scope.values(entries), detail=LIST))
    steps: list[core.Stmt] = []
    made = kept(scope.op("make", node, detail=(DICT, [])), steps)
    for key, value in zip(node.keys, node.values, strict=True):
        if key:
            steps.append(core.Do(scope.method(made(), "__setitem__", value, scope.value(key), scope.value(value))))
        else:
            steps.append(core.Do(scope.helper("_spread_entries", value, made(), scope.value(value))))
    return core.Inline(steps, made())


@lowers(ast.Call)
def _call(scope: Scope, node: ast.Call) -> core.Expr:
    call = _plain_call(scope, node)
    return call if isinstance(call, core.Op) else then_closing(scope, call, node)


def _plain_call(scope: Scope, node: ast.Call) -> core.Expr:
    if special := _special_call(scope, node) or folded_call(scope, node):
        return special
    args, keywords = _arguments(scope, node)
    at, path = scope.where(node), _import_path(scope, node.func)
    if isinstance(node.func, ast.Attribute) and not constant(scope, node.func):
        return core.Call(scope.value(node.func.value), args, keywords, at, node.func.attr, path)
    return core.Call(scope.value(node.func), args, keywords, at, imported=path)


def _import_path(scope: Scope, node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return (owner := _import_path(scope, node.value)) and f"{owner}.{node.attr}"
    return scope.module.import_path(node.id) if isinstance(node, ast.Name) else ""


def _arguments(scope: Scope, node: ast.Call) -> tuple[list[core.Expr], list[str]]:
    args = [scope.value(each.value if isinstance(each, ast.Starred) else each) for each in node.args]
    for index, each in enumerate(node.args):
        if isinstance(each, ast.Starred) and len(node.args) > 1:  # Python spreads a lone `*` last.
            later = all_nodes([*node.args[index + 1 :], *node.keywords])
            if any(isinstance(part, ast.Call) for part in later):
                args[index] = scope.helper("_as_it_is", each, args[index])
    args += scope.values(each.value for each in node.keywords)
    keywords = ["*" if isinstance(each, ast.Starred) else "" for each in node.args]
    return args, keywords + [each.arg or "**" for each in node.keywords]


def _special_call(scope: Scope, node: ast.Call) -> core.Expr | None:
    """The calls that are really syntax."""
    match node.func, node.args:
        case ast.Attribute(value=ast.Name(id="ops"), attr=name), args if scope.module.is_library:
            return scope.op(name, node, *scope.values(args))
        case ast.Name(id=name), [ast.Constant(str(callee)), *args] if name in PYTHON_CALLS and scope.module.is_library:
            values, keywords = _arguments(scope, ast.Call(node.func, args, node.keywords))
            return scope.op("python", node, *values, detail=(name, callee, keywords))
        case ast.Name(id=name), args if name in MARKED:
            return MARKED[name](scope, node)
        case ast.Attribute(value=owner, attr="format"), _ if template := constant(scope, owner):
            return formatted(scope, template.value, node) if isinstance(template.value, str) else None
    if function := scope.built_in_name(node.func):
        return _built_in_call(scope, function, node)
    match node.args and library_name(scope, node.func), node.args:
        case "attrgetter", _ if getter := attribute_getter(node):
            return scope.value(getter)
        case "methodcaller", _ if getter := method_caller(node):
            return scope.value(getter)
    return None


def _built_in_call(scope: Scope, function: str, node: ast.Call) -> core.Expr | None:
    if function in REFLECTING and (node.keywords or len(node.args) not in REFLECTING[function]):
        raise Unsupported(f"{function}() is not compiled with these arguments")
    if function == "open" and _opens_text(node):
        return core.Call(scope.built_in("_open_text", node), *_arguments(scope, node), scope.where(node))
    if function == "dict" and _spreads_a_dict(scope, node):
        given = node.args[0] if node.args else ast.Tuple([])
        return scope.helper("_merged", node, scope.value(given), scope.value(node.keywords[0].value))
    if node.keywords:
        return None
    match function, node.args:
        case "pow", [base, exponent] if not any(isinstance(each, ast.Starred) for each in node.args):
            return scope.value(ast.copy_location(ast.BinOp(base, ast.Pow(), exponent), node))
        case "vars", [value]:
            return scope.helper("vars", node, scope.value(value))
        case "isinstance", [value, classes]:
            return scope.op("isinstance", node, scope.value(value), scope.value(classes))
        case "type", [value] if not isinstance(value, ast.Starred):
            return scope.op("type", node, scope.value(value))
        case "setattr", [owner, ast.Constant(value=str(name)), value]:
            steps: list[core.Stmt] = []
            target = kept(scope.value(owner), steps)
            return core.Inline(steps, scope.op("set_attribute", node, scope.value(value), target(), detail=name))
        case "hasattr" | "getattr", [value, ast.Constant(value=str(name)), *rest]:
            operation = "has" if function == "hasattr" else "attribute"
            return scope.op(operation, node, *scope.values([value, *rest]), detail=name)
        case "getattr" | "hasattr" | "setattr", args:
            return scope.op("by_name", node, *scope.values(args), detail=ByName.of(scope, function, args[1]))
        case "super", [cls, value] if isinstance(start := meaning_of(constant(scope, cls)), core.Class):
            return scope.op("super", node, scope.value(value), detail=start)
        case "super", [] if scope.owner:
            return scope.op("super", node, scope.load(scope.receiver, node), detail=scope.owner)
        case "super", _:
            raise Unsupported("super() is compiled only in a method, or with the name of a class and an object")
    return None


def _opens_text(node: ast.Call) -> bool:
    modes = [*node.args[1:2], *(each.value for each in node.keywords if each.arg in ("mode", None))]
    is_text = all(isinstance(each, ast.Constant) and "b" not in str(each.value) for each in modes)
    return is_text and not any(isinstance(each, ast.Starred) for each in node.args)


def _spreads_a_dict(scope: Scope, node: ast.Call) -> bool:
    is_plain = len(node.args) < 2 and not any(isinstance(each, ast.Starred) for each in node.args)
    return is_plain and not scope.module.is_library and [each.arg for each in node.keywords] == [None]


def _rerun(scope: Scope, node: ast.Call) -> core.Expr:
    changes = scope.values(each.value for each in node.keywords)
    match node.args[0]:
        case ast.Lambda(body=ast.Call(func=ast.Name(id=marked), args=[name])) if marked == ANSWER:
            question = scope.value(name)
        case function:
            question = scope.value(function)
    return scope.op("rerun", node, question, *changes, detail=[each.arg for each in node.keywords])


def _assign_state(scope: Scope, node: ast.Call) -> core.Expr:
    name = ast.literal_eval(node.args[0])
    outside = Scope(scope.module)
    return core.Inline(outside.store(name, scope.value(node.args[1]), node), outside.load(name, node))


MARKED: dict[str, Callable[[Scope, ast.Call], core.Expr]] = {
    ANSWER: lambda scope, node: scope.op("answer", node, detail=ast.literal_eval(node.args[0])),
    RERUN: _rerun,
    ASSIGN: _assign_state,
}
