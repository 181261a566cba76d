"""The node attributes that the first pass writes on `here` and nothing changes afterwards.

Specialised code has them as constants.
"""

from __future__ import annotations

from functools import cached_property
from struct import pack, unpack

from ..cgen.layout import FIXED_TAGS
from ..ir.builder import INTEGER
from ..ir.instructions import VOID, Constant, Procedure
from ..ir.module import Module
from ..typed import nodes as tree
from ..typed.primitives import Effect, Primitive
from ..typed.types import BOOL, FLOAT, INT, ITEM, NONE, UNSET, Kind, is_big, of, only, plain
from .glue import Glue

START = "the start"  # No field can be called so.
KINDS = {FIXED_TAGS[kind]: kind for kind in (UNSET, NONE, BOOL, INT, FLOAT)}
ANY_SCALAR = {kind: abstract for each in KINDS.values() for kind, abstract in plain(each).items()}
LENGTH = Primitive("_length(items: list) -> int", "{0}->length")
OBJECT_AT = Primitive("_object_at(items: list, index: int) -> object", "(Header *){0}->items[{1}]", Effect.LENDS)
START_OF = Primitive("_start_of(node: int) -> int", "{0} ? node_start(m, {0}) : 0")
KEEP = Primitive("_keep_attribute(value: boxed) -> None", "keep_attribute")
PUBLISH = Primitive("_publish_attributes() -> None", "publish_attributes")


class NodeAttributes:
    def __init__(self, module: Module) -> None:
        self._module, self._fields = module, list[str]()
        reads = (node for function in module.calls.functions if function.gives_here for node in function.nodes)
        loads = (node for node in reads if isinstance(node, tree.Load) and node.variable.storage == "run")
        self._heres = next(loads, None)  # The list of them all.
        self._abstract = self._heres and only(next(iter(self._heres.type.values())).slot(ITEM).type)
        if self._abstract and module.program.befores and not module.queries.may_start_afresh:
            self._fields = [name for name in sorted(self._abstract.slots) if self._is_constant(name)]

    def publishing(self) -> Procedure | None:
        """Copies them to where Python can read them: for each `here`, its start and then its fields."""
        if not (self._fields and self._heres and self._abstract):
            return None
        glue, variable = Glue(self._module, "publish_attributes", VOID, "static"), self._heres.variable
        heres = glue.converted(glue.get(variable.slot.type, "load", [], variable), self._heres.type)
        with glue.counting(glue.apply(LENGTH, heres, gives=INTEGER)) as index:
            glue.apply(KEEP, glue.converted(glue.apply(START_OF, index, gives=INTEGER), ANY_SCALAR))
            here = glue.apply(OBJECT_AT, heres, index, gives=of(self._abstract))
            for name in self._fields:
                glue.apply(
                    KEEP, glue.converted(glue.get(self._abstract.slot(name).type, "load", [here], name), ANY_SCALAR)
                )
        glue.apply(PUBLISH)
        glue.return_()
        return glue.procedure

    def of(self, number: int, published: bytes) -> dict[str, Constant]:
        """Those of one node."""
        words = memoryview(published).cast("q")[2 * number * (1 + len(self._fields)) :]
        pairs = zip([START, *self._fields], words[::2], words[1::2], strict=False)
        return {name: _constant(KINDS[tag], word) for name, tag, word in pairs if _is_portable(tag, word)}

    def _is_constant(self, name: str) -> bool:
        def sets(node: tree.Node) -> bool:
            owners = node.owner.type.values() if isinstance(node, tree.SetField) and node.name == name else ()
            return any(owner.root is self._abstract.root for owner in owners if self._abstract)

        assert self._abstract
        kinds, program = self._abstract.slot(name).type.keys(), self._module.program
        later = {*(action.function for action in program.actions.values()), *program.queries.values()}
        is_scalar = bool(kinds & KINDS.values()) and all(kind.form != "record" for kind in kinds)
        if self._module.has_texts and any(
            sets(node) and not self._is_on_here(node) for node in self._module.calls.nodes
        ):
            return False  # The first pass over a later text could change it, on a `here` that was kept.
        return is_scalar and later.isdisjoint(self._module.calls.leading_to(sets))

    def _is_on_here(self, store: tree.Node) -> bool:
        owner = getattr(store, "owner", None)
        while isinstance(owner, tree.Load):
            owner = self._aliases.get(owner.variable)
        return isinstance(owner, tree.Call) and owner.function.gives_here

    @cached_property
    def _aliases(self) -> dict[tree.Variable, tree.Expr]:
        return {node.alias: node.value for node in self._module.calls.nodes if isinstance(node, tree.Let)}


def _is_portable(tag: int, word: int) -> bool:
    """A big int's handle means nothing to another run."""
    return tag in KINDS and not (KINDS[tag] == INT and is_big(word))


def _constant(kind: Kind, word: int) -> Constant:
    if kind.form != "word":
        return Constant(plain(kind), None)
    return Constant(plain(kind), as_float(word) if kind == FLOAT else word)


def as_float(word: int) -> float:
    value: float = unpack("d", pack("q", word))[0]
    return value
