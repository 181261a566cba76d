"""What a compiled language does outside its own run, and what it therefore cannot be allowed."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ..language.computed_names import Making
from ..language.spec import Spec
from ..support.errors import LanguageError
from ..trust.effects import may_lead_outside
from ..trust.outside import leads_outside
from .lower import core
from .typed import nodes as tree
from .typed.calls import Calls
from .typed.provenance import unshared_names
from .typed.queries import Queries

EVALUATION = "aocdsl.native.evaluation"
# These call a function on another thread, in another process or after the run, or look for its code.
NEED_REAL_FUNCTIONS = {
    *("_thread", "asyncio", "concurrent", "joblib", "multiprocessing", "threading"),
    *("atexit", "signal", "weakref"),
    *("cloudpickle", "dill", "dis", "inspect", "numba", "pickle"),
}


def interprets(calls: Calls) -> bool:
    """Whether CPython runs some of the language's own statements."""
    return any(each.is_library and each.name == "_main_namespace" for each in calls.functions)


def reaches_outside(spec: Spec, calls: Calls) -> bool:
    """Whether a run may have an effect outside itself. Only a Python object can lead there."""
    if spec.object_params or (not spec.is_sealed and interprets(calls) and may_lead_outside(spec)):
        return True
    is_all_judged = all(query.reader is spec.declarations for query in spec.queries.values())  # The REPL adds some.
    return not (spec.is_sealed and is_all_judged) and any(map(_leads_outside, _applications(calls, "python_call")))


def left_to_the_job(calls: Calls) -> str:
    """The lines for the names that `eval` or `getattr` lacks, and that a job's own text may spell."""
    unshared = (each for each in unshared_names(calls) if each.names and each.provenance.making & Making.GIVEN)
    return "\n".join(sorted({each.line() for each in unshared}))


def refusals(spec: Spec, calls: Calls) -> Iterator[LanguageError]:
    if any(_applications(calls, "callback_new")):
        for module in spec.all_modules:
            for node in module.nodes:
                for name in sorted(_imported(node) & NEED_REAL_FUNCTIONS):
                    yield LanguageError(f"{name} may be given a compiled function", module.reader.place(node))
    if not all(module.is_trusted for module in spec.all_modules):
        for name in sorted({each.name for each in calls.functions if _unpacks_secrets(each)}):
            message = f"{name}() is not compiled for a plugin's private fields, which only a trusted file may read"
            yield LanguageError(message, spec.source.place(max(spec.source.text.rfind(name), 0)))
    if reaches_outside(spec, calls):
        queries, named = Queries(calls), {node.function for node in calls.nodes if isinstance(node, tree.Answer)}
        for name, function in calls.program.queries.items():
            if function in named and queries.needs_own_run(function):
                message = f"{name} is named by a result, and needs a run of its own, which would repeat the effects"
                yield LanguageError(message, spec.interface.place(spec.queries[name].position))


def _applications(calls: Calls, c_name: str) -> Iterator[tree.Apply]:
    return (node for node in calls.nodes if isinstance(node, tree.Apply) and node.primitive.c == c_name)


def _called(call: tree.Apply) -> tuple[str, list[object]]:
    """The name of a function of `native/bridge.py`, if that is a literal, and the literals that it is given."""
    name, *texts = (node.value for node in tree.walk(call.args) if isinstance(node, tree.Const))
    return name if isinstance(name, str) else "", [*texts]


def _leads_outside(call: tree.Apply) -> bool:
    name, texts = _called(call)
    match name, texts:
        case "imported", [str(module), *_]:
            return leads_outside(module, None)
        case "member", [str(module), str(member), *_]:
            return leads_outside(module, member)
    return not name or name.startswith(("imported", "member", "plugin", EVALUATION)) or leads_outside("builtins", name)


def _unpacks_secrets(function: tree.Function) -> bool:
    if not function.is_library or function.name not in ("asdict", "astuple"):
        return False
    classes = (kind.meaning for param in function.params for kind in param.slot.type)
    ancestors = (each for cls in classes if isinstance(cls, core.Class) for each in cls.ancestors)
    return any(field.name.startswith("_") for each in ancestors if each.is_plugin for field in each.fields)


def _imported(node: ast.AST) -> set[str]:
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return set()
    return {(getattr(node, "module", None) or alias.name).partition(".")[0] for alias in node.names}
