"""Type inference: from the untyped core to typed trees.

    def double(x): return x + x       def double(x: int) -> int: return add(x, x)
    double(2), double("a")            def double(x: str) -> str: return concat(x, x)

Every variable, field and result has a slot, whose type only widens. A function is typed once for each shape of its
arguments, and again whenever a slot that it has read widens, until nothing changes (`solver.py`). An operation on a
value of several kinds becomes a test of the kind, with a branch for each (`Context.split`). Each branch ends in a
primitive, a call, a `Fault` that raises what Python would, or a `Decline` for what is not compiled.

The modules below register their rules with `context.infers` and `context.operation`.
"""

from . import attributes, class_tests, containers, crossing, evaluation, generators, operators, run, statements, texts

__all__ = [
    "attributes",
    "class_tests",
    "containers",
    "crossing",
    "evaluation",
    "generators",
    "operators",
    "run",
    "statements",
    "texts",
]
