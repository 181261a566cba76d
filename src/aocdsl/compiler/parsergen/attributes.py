"""What the first pass writes on `here` and nothing changes afterwards. Specialised code has it as constants."""

from __future__ import annotations

from struct import pack, unpack

from ..cgen.frame import Frame, Value
from ..cgen.layout import FIXED_TAGS
from ..cgen.unit import Unit
from ..typed import nodes as ir
from ..typed.types import BOOL, FLOAT, INT, ITEM, NONE, UNSET, Kind, only, plain

START = "the start"  # No field can be called so.
KINDS = {FIXED_TAGS[kind]: kind for kind in (UNSET, NONE, BOOL, INT, FLOAT)}
ANY_SCALAR = {kind: atom for each in KINDS.values() for kind, atom in plain(each).items()}


class Notes:
    def __init__(self, unit: Unit) -> None:
        self._unit, self._fields = unit, list[str]()
        reads = (node for function in unit.calls.functions if function.is_steady for node in function.nodes)
        self._heres = next(
            (node for node in reads if isinstance(node, ir.Load) and node.variable.storage == "run"), None
        )
        self._atom = self._heres and only(next(iter(self._heres.type.values())).slot(ITEM).type)
        if self._atom and unit.program.befores and not unit.queries.may_start_afresh:
            self._fields = [name for name in sorted(self._atom.slots) if self._is_note(name)]

    def keeping(self) -> list[str]:
        """C that copies the notes to where Python can read them: for each `here`, its start and then its fields."""
        if not self._fields:
            return []
        assert self._heres and self._atom
        frame, heres = Frame(self._unit.layout), self._unit.variable(self._heres.variable)
        with frame.scope(f"for (Int i = 0; i < {heres}->length; i++)"):
            frame.line("keep_note(m, (Value){TAG_INT, i ? node_span(m, i)[0] : 0});")
            for name in self._fields:
                field = self._unit.layout.field(self._atom, f"{heres}->items[i]", name)
                frame.line(
                    f"keep_note(m, {frame.converted(Value(field, self._atom.slot(name).type), ANY_SCALAR).code});"
                )
        return [*frame.lines, "publish_notes(m);"]

    def of(self, number: int, kept: bytes) -> dict[str, ir.Const]:
        """Those of one node."""
        words = memoryview(kept).cast("q")[2 * number * (1 + len(self._fields)) :]
        pairs = zip([START, *self._fields], words[::2], words[1::2], strict=False)
        return {name: _constant(KINDS[tag], word) for name, tag, word in pairs if tag in KINDS}

    def _is_note(self, name: str) -> bool:
        def sets(node: ir.Node) -> bool:
            owners = node.owner.type.values() if isinstance(node, ir.SetField) and node.name == name else ()
            return any(owner.root is self._atom.root for owner in owners if self._atom)

        assert self._atom
        kinds, program = self._atom.slot(name).type.keys(), self._unit.program
        later = {*(action.function for action in program.actions.values()), *program.queries.values()}
        is_scalar = bool(kinds & KINDS.values()) and all(kind.form != "record" for kind in kinds)
        return is_scalar and later.isdisjoint(self._unit.calls.leading_to(sets))


def _constant(kind: Kind, word: int) -> ir.Const:
    value = unpack("d", pack("q", word))[0] if kind == FLOAT else word if kind.form == "word" else None
    return ir.Const(plain(kind), value)
