"""Operations that are about the run itself."""

from __future__ import annotations

import sys
from functools import partial

from ..lower.namespace import CHAINING
from ..typed import nodes as tree
from ..typed.types import PYTHON, abstracts_within
from .calls import call
from .classes import library_class
from .context import Context, literal, once, operation, stopped
from .primitives import may_catch


@operation("unsupported")
def _unsupported(context: Context, reason: tree.Const) -> tree.Expr:
    return context.unsupported(str(reason.value))


@operation("stop")
def _stop(context: Context, name: tree.Const) -> tree.Expr:
    """One of the classes of `stdlib/stops.py`, which no code can import."""
    return literal(context.library(str(name.value), "stops"))


@operation("is_watched")
def _is_watched(context: Context) -> tree.Expr:
    """Whether a `finally` or a `with` may do something visible as a failure passes through it."""
    return literal(library_class(context, "_Unwinding").own_kind in context.read(context.solver.caught))


@operation("chains_exceptions")
def _chains_exceptions(context: Context) -> tree.Expr:
    """Have inference start again, with code that keeps track of the exception that is being handled."""
    context.solver.wanted_objects.add(CHAINING)
    return literal(None)


@operation("may_catch")
def _may_catch(context: Context, error: tree.Expr) -> tree.Expr:
    return literal(any(may_catch(context, kind.meaning) for kind in error.type))


@operation("require_python")
def _require_python(context: Context) -> tree.Expr:
    if context.solver.environment.may_reach_python:
        return literal(None)
    return context.unsupported("Python objects are not compiled where only some of the files are trusted")


@operation("python_version")
def _python_version(context: Context) -> tree.Expr:
    return literal(sys.version_info[0] * 100 + sys.version_info[1])


@operation("python_fuses")
def _python_fuses(context: Context, product: tree.Const) -> tree.Expr:
    """Whether CPython adds a product within complex arithmetic before rounding it, as its builds for Arm do."""
    up, down = 1 + 2**-30, 1 - 2**-30  # Their product rounds to 1, so each of these is 0 unless it is fused.
    remainders = {
        "ac": (complex(up, 1) * complex(down, 1)).real,
        "bd": (complex(1, up) * complex(1, down)).real,
        "ad": (complex(up, -1) * complex(1, down)).imag,
        "bc": (complex(-1, up) * complex(down, 1)).imag,
        "ratio": (complex(-1, up) / complex(1, down)).real,
    }
    return literal(remainders[str(product.value)] != 0)


@operation("answer")
def _answer(context: Context, name: str) -> tree.Expr:
    function = context.solver.environment.result(name)
    return tree.Answer(context.read(function.result), function)


@operation("rerun")
def _rerun(context: Context, names: list[str | None], question: tree.Expr, *values: tree.Expr) -> tree.Expr:
    """The question is a function, or just the name of a result."""
    params = [param for name in names if name and (param := context.solver.environment.param(name))]
    if len(params) < len(names):
        return context.unsupported("a rerun is compiled only with params that are named one by one")

    def asked(loads: list[tree.Expr]) -> tree.Expr:
        given = [
            context.at_own_site(param, partial(_as_param, context, param, value))
            for param, value in zip(params, loads[1:], strict=True)
        ]
        for param, value in zip(params, given, strict=True):
            param.slot.admit(value.type)
        result = context.solver.environment.result(name) if (name := getattr(question, "value", None)) else None
        answer = tree.Call(context.read(result.result), result, []) if result else call(context, loads[0], [])
        namespace = context.solver.environment.namespace
        if not (namespace and PYTHON in {each.kind for each in abstracts_within([answer.type], context.read)}):
            return stopped(given) or tree.Rerun(answer.type, params, given, answer)
        ours, theirs = (tree.Load(context.read(namespace.slot), namespace) for _ in range(2))
        pair = context.at_own_site("pair", lambda: context.tuple([answer, theirs]))
        return stopped(given) or context.helper("_adopted", tree.Rerun(pair.type, params, given, pair), ours)

    return once([question, *values], asked)


def _as_param(context: Context, param: tree.Variable, value: tree.Expr) -> tree.Expr:
    if PYTHON in param.slot.type:
        return context.helper("_as_object_param", value)
    return context.helper("_as_param", tree.Load(param.slot.type, param), value, literal(param.name))
