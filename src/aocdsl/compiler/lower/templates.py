"""`"..." % values` and `"...".format(values)` with a constant template, which are lowered much as an f-string is.

Each function gives None for a template that is faulty or unusual. Python then fills it in, through the library.
"""

from __future__ import annotations

import ast
import re
from string import Formatter

from . import core
from .scope import Scope, kept

CONVERSIONS = {"r": "repr", "s": "str", "a": "ascii"}
PERCENT_FIELD = re.compile(r"%(?P<flags>[-+ 0]*)(?P<width>[0-9]{0,3})(?P<places>\.[0-9]{1,2})?(?P<kind>[srdixXofeg])")


def joined(scope: Scope, parts: list[core.Expr], at: ast.AST) -> core.Expr:
    if len(parts) < 2:
        return parts[0] if parts else core.Const("")
    half = len(parts) // 2
    return scope.op("binary", at, joined(scope, parts[:half], at), joined(scope, parts[half:], at), detail="add")


def interpolated(scope: Scope, template: str, values: core.Expr, at: ast.AST) -> core.Expr | None:
    pieces = [piece for piece in re.split(r"(%[-+ .0-9]*.?)", template) if piece]
    fields = [piece for piece in pieces if piece.startswith("%") and piece != "%%"]
    matches = [match for field in fields if (match := PERCENT_FIELD.fullmatch(field))]
    if not 0 < len(matches) == len(fields) or any(each["places"] and each["kind"] in "dixXo" for each in matches):
        return None
    steps: list[core.Stmt] = []
    operands = kept(scope.helper("_operands", at, values, core.Const(len(fields))), steps)
    texts = (
        _percent(scope, match, scope.op("subscript", at, operands(), core.Const(number), detail="__getitem__"), at)
        for number, match in enumerate(matches)
    )
    parts = [next(texts) if piece in fields else core.Const(piece.replace("%%", "%")) for piece in pieces]
    return core.Inline(steps, joined(scope, parts, at))


def _percent(scope: Scope, field: re.Match[str], value: core.Expr, at: ast.AST) -> core.Expr:
    flags, kind, size = field["flags"], field["kind"].replace("i", "d"), field["width"] + (field["places"] or "")
    if kind in CONVERSIONS:
        text = scope.helper(CONVERSIONS[kind], at, value)
        return scope.helper("format", at, text, core.Const(("<" if "-" in flags else ">") + size)) if size else text
    sign = "+" if "+" in flags else " " if " " in flags else ""
    padding = "0" if "0" in flags else ""
    spec = ("<" + sign if "-" in flags else sign + padding) + size + kind
    return scope.helper("_percent_float" if kind in "feg" else "_percent_integer", at, value, core.Const(spec))


def formatted(scope: Scope, template: str, call: ast.Call) -> core.Expr | None:
    if not call.args and [each.arg for each in call.keywords] == [None]:
        return scope.method(core.Const(template), "format_map", call, scope.value(call.keywords[0].value))
    if any(isinstance(each, ast.Starred) for each in call.args) or not all(each.arg for each in call.keywords):
        return None
    try:
        pieces = list(Formatter().parse(template))
    except ValueError:
        return None
    names = [name for _, name, _, _ in pieces if name is not None]
    if "" in names and any(map(str.isdigit, names)):
        return None
    steps: list[core.Stmt] = []
    given = {str(number): kept(scope.value(each), steps) for number, each in enumerate(call.args)}
    given |= {str(each.arg): kept(scope.value(each.value), steps) for each in call.keywords}
    numbers = map(str, range(len(names)))
    parts: list[core.Expr] = []
    for text, name, spec, conversion in pieces:
        parts += [core.Const(text)] if text else []
        if name is None:
            continue
        read = given.get(name or next(numbers))
        if not read or "{" in (spec or "") or (conversion and conversion not in CONVERSIONS):
            return None
        value = scope.helper(CONVERSIONS[conversion], call, read()) if conversion else read()
        parts.append(scope.helper("format", call, value, *([core.Const(spec)] if spec else [])))
    return core.Inline(steps, joined(scope, parts, call))
