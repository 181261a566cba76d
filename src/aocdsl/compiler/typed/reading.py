"""Whether a query only reads Python's objects, as far as native code goes. `vm/read_only.py` judges the objects."""

from __future__ import annotations

import builtins

from ...language.changing_lines import CHANGING_METHODS
from ...support.graphs import reachable
from . import nodes as tree
from .calls import Calls

UNSURE = "!"
# The functions of `native/bridge.py` that change nothing, unless an object's own code does.
READERS = {
    *("abs", "attribute", "divmod", "float", "format", "int", "isinstance", "len", "repr", "round", "slice", "str"),
    *("all", "any", "dict", "frozenset", "list", "max", "min", "set", "sorted", "sum", "tuple", "type", "reversed"),
    *("apply", "confined.read", "confined.type", "exception", "explain", "function", "matcher", "stopping"),
    "object",
}
CHANGING_OPERATORS = {"delitem", "setitem", "iadd", "iand", "imul", "ior", "isub", "ixor"}


def names_read_by(query: tree.Function, calls: Calls) -> list[str]:
    """The words that may name an attribute or a global which a query asks Python for, or else `UNSURE`."""
    nodes = [node for function in reachable([query], calls.callees.__getitem__) for node in function.nodes]
    names = {node.value.lstrip(".") for node in nodes if isinstance(node, tree.Const) and isinstance(node.value, str)}
    asked = (node for node in nodes if isinstance(node, tree.Apply) and node.primitive.c == "python_call")
    if names & CHANGING_METHODS or not all(map(_only_reads, asked)):
        return [UNSURE]
    return sorted(filter(str.isidentifier, names))


def _only_reads(call: tree.Apply) -> bool:
    """A method is found among the words, and what is called is among the objects."""
    function, *texts = (str(node.value) for node in tree.walk(call.args) if isinstance(node, tree.Const))
    if function == "member":  # Native exceptions and classes cross as Python's.
        return texts[0] == "builtins" and isinstance(getattr(builtins, texts[1], None), type)
    owner, _, name = function.partition(".")
    return function in READERS or function.startswith(".") or (owner == "operator" and name not in CHANGING_OPERATORS)
