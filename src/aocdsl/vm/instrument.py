"""The additions that limits need, made to a file's Python without changing what it means.

They count steps and depth, keep `except` from catching a stop, and send operations that may be huge to `guards`.
Names that start with @ are the machine's; no code can spell them.
"""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable
from functools import cache
from typing import Any, cast

from ..language.module import Module
from ..language.rewriting import Rewriter, call, placed, sole_unpacking
from ..language.scopes import ScopedRewriter
from ..language.syntax_trees import Function, is_generator, last_name, own_nodes
from .bulk import ANYTHING, BULK, Bulk, may_repeat
from .guards import COLLECTORS, COMPARERS, CONSUMERS, DRAINS, METHODS, SEARCHES, SIZED
from .laziness import LazyNames

SMALL = 1024  # A count, a shift or an exponent up to this cannot overshoot the memory limit by much.
ARITHMETIC = {
    ast.Mult: ("times", "$type(A) is $type(B) or $type(A) is $float or $type(B) is $float"),
    ast.LShift: ("shift", "$type(B) is $int and B < 4096"),
    ast.Pow: ("power", "$type(A) is $float"),
}
NUMERIC_OPERATORS = ast.Sub | ast.Div | ast.FloorDiv | ast.Mod | ast.Pow | ast.LShift | ast.RShift | ast.BitAnd
NUMERIC_FUNCTIONS = ("abs", "float", "int", "len", "ord")
WRITTEN_OUT = ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp | ast.List | ast.Tuple | ast.Constant
SEARCH = "B if $type(A) not in $bulky or $type(A) is $str and $len(A) < 1000 else $searchable(B)"
DESCENT = """
try:
    $meter.depth_left -= 1
    if $meter.depth_left < -1: $meter.too_deep()
finally:
    $meter.depth_left += 1
"""


class Instrumenter(ScopedRewriter):
    def __init__(self, module: Module, counts_steps: bool, bulk: Callable[[], Bulk] | None) -> None:
        """`bulk` gives the analysis of the module. It is asked for only if some operation is in doubt."""
        self._module, self._counts_steps, self._bulk = module, counts_steps, bulk
        self._may_be_lazy = LazyNames(module).may_be_lazy

    def visit(self, node: Any) -> Any:
        copy = super().visit(node)
        if isinstance(node, Function) and node in self._module.recursive:
            self._count_calls(copy)
        return copy

    def _count_calls(self, function: Function) -> None:
        if isinstance(function, ast.Lambda):
            if self._counts_steps:
                function.body = _written("$meter.iterate() or A", function, A=function.body)
            return
        first = ast.get_docstring(function, clean=False) is not None
        if is_generator(function) or isinstance(function, ast.AsyncFunctionDef):  # A suspended call has no depth.
            if self._counts_steps:
                function.body.insert(first, _statement("$meter.iterate()", function))
            return
        descent = _statement(DESCENT, function)
        if self._counts_steps:
            descent.body.insert(1, _statement(f"$meter.enter({id(function)})", function))
            descent.finalbody.append(_statement(f"$meter.leave({id(function)})", function))
        descent.body += function.body[first:]
        function.body[first:] = [descent]

    def visit_Constant(self, node: ast.Constant) -> ast.Constant:
        """CPython rebuilds a set of constants, in another order, if it holds a copy of an interned string."""
        if type(node.value) is str:
            node.value = sys.intern(node.value)
        return node

    def visit_While(self, node: ast.While | ast.For) -> ast.stmt:
        if self._counts_steps:
            node.body.insert(0, _statement("$meter.tick()", node))
        return node

    visit_For = visit_AsyncFor = visit_While

    def visit_comprehension(self, node: ast.comprehension) -> ast.comprehension:
        if self._counts_steps:
            node.ifs.insert(0, _written("$meter.tick()", node.target))
        return node

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.ExceptHandler:
        node.body.insert(0, _statement("$meter.caught()", node))
        return node

    def visit_Try(self, node: ast.Try) -> ast.stmt:
        """A `finally` that returns or breaks drops the exception."""
        cleanup = list(own_nodes(node.finalbody))
        for handler in (each for each in cleanup if isinstance(each, ast.ExceptHandler)):
            handler.body[0] = _statement("$meter.caught(True)", handler)
        if not any(isinstance(each, ast.Return | ast.Break | ast.Continue) for each in cleanup):
            return node
        return placed(ast.Try([node], [], [], [_statement("$meter.not_swallowed()", node)]), node)

    def visit_With(self, node: ast.With | ast.AsyncWith | ast.TryStar) -> list[ast.stmt]:
        return [node, _statement("if $meter.stop: $meter.not_swallowed()", node)]

    visit_AsyncWith = visit_TryStar = visit_With

    def visit_Call(self, node: ast.Call) -> ast.expr:
        match node:
            case ast.Call(
                func=ast.Name(id="@rerun"), args=[ast.Lambda(body=ast.Call(func=ast.Name(id="@answer")) as of)]
            ):
                node.args = of.args  # Just a result's name, which can be asked for with no state saved.
            case ast.Call(func=ast.Name(id="@here")):
                return _written("$sites[$meter.at]", node)
            case ast.Call(func=ast.Name(id=name), args=[items, *others]) if name in CONSUMERS:
                compares = name in COMPARERS and isinstance(items, ast.List | ast.Tuple | ast.ListComp)
                is_small = (isinstance(items, WRITTEN_OUT | ast.Starred) and not compares) or (others and name != "sum")
                if not is_small and self._is_built_in(name):
                    if name in COMPARERS:
                        return _through("compare", node)
                    node.args[0] = self._paced(items, name in COLLECTORS)
            case ast.Call(func=ast.Attribute(attr="join", value=ast.Constant(value=str()) as text), args=[items]):
                node.args = [items if isinstance(items, ast.Starred) else call("@joined", items, text, items)]
            case ast.Call(func=ast.Attribute(attr=name)) if name in METHODS:
                if name in ("index", "remove", "sort") or not all(map(_is_small, node.args)):
                    is_plain = len(node.args) == 1 and not node.keywords and not isinstance(node.args[0], ast.Starred)
                    return _through("search" if name in SEARCHES and is_plain else "method", node)
            case ast.Call(func=ast.Name(id="pow"), args=[base, exponent], keywords=[]) if self._is_built_in("pow"):
                if not (_is_small(exponent) or isinstance(base, ast.Starred) or isinstance(exponent, ast.Starred)):
                    return call("@power", node, base, exponent)
            case ast.Call(func=function, args=[size, *_]) if last_name(function) in SIZED:
                if not (_is_small(size) or isinstance(size, ast.List | ast.ListComp | ast.Starred)):
                    return _through("sized", node)
            case ast.Call(func=function) if last_name(function) in DRAINS and any(map(self._may_be_lazy, node.args)):
                return _through("drain", node)
        return node

    def _paced(self, items: ast.expr, is_collected: bool) -> ast.expr:
        match items:
            case ast.Call(func=ast.Name(id="zip" | "enumerate" as name), args=[ast.Name() as first, *_]) if (
                self._is_built_in(name)
            ):
                items.args[0] = self._paced(first, False)  # A zip ends when its first argument does.
                return items
        template = "A if $type(A) in $finite else $paced(A, B)" if isinstance(items, ast.Name) else "$paced(A, B)"
        return _written(template, items, A=items, B=placed(ast.Constant(is_collected), items))

    def visit_Starred(self, node: ast.Starred) -> ast.expr:
        if isinstance(node.ctx, ast.Load) and (isinstance(node.value, ast.Call) or self._may_be_lazy(node.value)):
            node.value = call("@paced", node, node.value)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        left, right = node.left, node.right
        if type(node.op) not in ARITHMETIC or self._is_modest(node.op, left, right):
            return node
        if isinstance(node.op, ast.Mult) and not may_repeat(self._kinds("left"), self._kinds("right")):
            return node
        name, is_safe = ARITHMETIC[type(node.op)]
        if not (isinstance(left, ast.Name | ast.Constant) and isinstance(right, ast.Name | ast.Constant)):
            return call(f"@{name}", node, left, right)
        return _written(f"C if {is_safe} else ${name}(A, B)", node, A=left, B=right, C=node)

    def visit_Assign(self, node: ast.Assign) -> list[ast.stmt]:
        """Show the meter what is unpacked, since Python does not say how many values were too many."""
        if self._may_be_lazy(node.value) and len(node.targets) == 1 and _takes_all(node.targets[0]):
            node.value = call("@iterator", node.value, node.value)
        if not (target := sole_unpacking(node)):
            return [node]
        forgetting = _statement("$meter.unpacked = $meter.passed_over = None", node)
        shown, other = forgetting.targets
        if target in node.targets:
            forgetting.targets.pop()
        else:
            parts = [shown if each is target else other for each in getattr(node.targets[0], "elts", ())]
            shown = placed(ast.Tuple(parts, ast.Store()), node)
        node.targets.insert(0, shown)
        return [node, forgetting]

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        is_lazy = isinstance(node.op, ast.Add | ast.BitOr) and self._may_be_lazy(node.value)
        if not isinstance(node.target, ast.Name):
            node.value = call("@iterator", node, node.value) if is_lazy else node.value
            return node
        old = ast.Name(node.target.id, ast.Load())
        if is_lazy:
            node.value = call("@extension", node, old, node.value)
        elif isinstance(node.op, ast.LShift | ast.Pow) and not _is_small(node.value):
            node.value = call("@exponent" if isinstance(node.op, ast.Pow) else "@shift_count", node, old, node.value)
        elif isinstance(node.op, ast.Mult) and not _is_small(node.value) and may_repeat(ANYTHING, self._kinds("value")):
            return placed(ast.Assign([node.target], call("@times_in_place", node, old, node.value)), node)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        """A comparison is long only if both sides are heavy, so it is enough to look at one."""
        left, operator, right = node.left, node.ops[0], node.comparators[0]
        is_search = isinstance(operator, ast.In | ast.NotIn)
        is_range = isinstance(right, ast.Call) and last_name(right.func) == "range"  # It finds an integer at once.
        if is_search and len(node.ops) == 1 and self._may_be_lazy(right) and not is_range:
            node.comparators = [call("@searchable", right, call("@iterator", right, right))]
            return node
        if isinstance(operator, ast.Is | ast.IsNot) or self._is_light(left) or self._is_light(right):
            return node
        if not (self._kinds("left") & self._kinds("comparators") & BULK):
            return node
        if self._is_flat(cast(ast.Compare, self.original).left):
            return node
        if isinstance(left, ast.Name) and not is_search:
            node.left = _interruptible(left, False)
        elif isinstance(left, ast.Name) and len(node.ops) == 1 and isinstance(right, ast.Attribute | ast.Subscript):
            node.comparators = [_written(SEARCH, right, A=left, B=right)]
        elif len(node.ops) == 1:
            node.comparators = [_interruptible(right, is_search)]
        return node

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.expr:
        match node.format_spec:
            case ast.JoinedStr(values=[ast.Constant(value=str(text))]) if len(text) <= 6:
                pass
            case ast.expr() as spec:
                node.format_spec = placed(ast.JoinedStr([ast.FormattedValue(call("@width", spec, spec), -1)]), spec)
        return node

    def _kinds(self, field: str) -> int:
        """Of an operand of the node that is being visited."""
        operand = getattr(self.original, field)
        return self._bulk().kinds(operand[0] if isinstance(operand, list) else operand) if self._bulk else ANYTHING

    def _is_flat(self, original: ast.expr) -> bool:
        """Whether it is a written tuple of numbers, such as `(x, y)`."""
        if not (self._bulk and isinstance(original, ast.Tuple)):
            return False
        return not any(isinstance(each, ast.Starred) or self._bulk().kinds(each) & BULK for each in original.elts)

    def _is_built_in(self, name: str) -> bool:
        top_level = self._module.resolver.top_level
        return self.scope.is_global(name) and name not in top_level and "*" not in top_level

    def _is_modest(self, operator: ast.operator, left: ast.expr, right: ast.expr) -> bool:
        if not isinstance(operator, ast.Mult):
            return _is_small(right)
        if isinstance(left, ast.Name) and isinstance(right, ast.Name) and left.id == right.id:
            return True
        is_count = [
            _is_small(each) and not isinstance(getattr(each, "value", 0), str | bytes) for each in (left, right)
        ]
        return any(is_count) or (self._is_number(left) and self._is_number(right))

    def _is_number(self, node: ast.expr) -> bool:
        match node:
            case ast.Constant(value=int() | float()) | ast.UnaryOp():
                return True
            case ast.BinOp(op=ast.Add()):
                return self._is_number(node.left) or self._is_number(node.right)
            case ast.BinOp():
                return isinstance(node.op, NUMERIC_OPERATORS)
            case ast.Call(func=ast.Name(id=name)):
                return name in NUMERIC_FUNCTIONS and self._is_built_in(name)
        return False

    def _is_light(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Tuple | ast.List | ast.Set):
            return all(map(self._is_light, node.elts))
        return isinstance(node, ast.Constant | ast.JoinedStr | ast.Compare) or self._is_number(node)


def _is_small(node: ast.expr) -> bool:
    value = node.operand if isinstance(node, ast.UnaryOp) else node
    return isinstance(value, ast.Constant) and (not isinstance(value.value, int) or value.value <= SMALL)


def _takes_all(target: ast.expr) -> bool:
    """Whether assigning to it uses up an iterator, as for `a[:]` and `first, *rest`."""
    if isinstance(target, ast.Subscript):
        return isinstance(target.slice, ast.Slice)
    return any(isinstance(each, ast.Starred) for each in getattr(target, "elts", ()))


def _interruptible(node: ast.expr, is_searched: bool) -> ast.expr:
    guard, kinds = ("$searchable(A)", "$sequences") if is_searched else ("$interruptible(A)", "$nestable")
    return _written(f"{guard} if $type(A) in {kinds} else A" if isinstance(node, ast.Name) else guard, node, A=node)


def _through(guard: str, node: ast.Call) -> ast.Call:
    return placed(ast.Call(ast.Name(f"@{guard}", ast.Load()), [node.func, *node.args], node.keywords), node)


def _written(template: str, at: ast.AST, **parts: ast.expr) -> ast.expr:
    return cast(ast.expr, _Filler(at, parts).visit(_parsed(template).value))


def _statement(template: str, at: ast.AST) -> Any:
    return _Filler(at, {}).visit(_parsed(template))


@cache
def _parsed(template: str) -> Any:
    return ast.parse(template.replace("$", "_")).body[0]


class _Filler(Rewriter):
    """Copies a template to a place, with the machine's names for `$name` and some expressions for its capitals."""

    def __init__(self, at: ast.AST, parts: dict[str, ast.expr]) -> None:
        self._at, self._parts = at, parts

    def visit(self, node: Any) -> Any:
        if isinstance(node, ast.Name):
            return self._parts.get(node.id) or placed(ast.Name("@" + node.id[1:], node.ctx), self._at)
        copy = super().visit(node)
        return ast.copy_location(copy, self._at) if isinstance(copy, ast.expr | ast.stmt) else copy
