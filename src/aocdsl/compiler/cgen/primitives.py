"""Writing literals and the rows of `ir/primitives.py` as C."""

from __future__ import annotations

from ..typed import nodes as ir
from ..typed.types import ITEM, KEY, NONE, VALUE, only
from .frame import Frame, Value
from .layout import Layout

SLOTS = {"T": ITEM, "K": KEY, "V": VALUE}
CONTAINERS = ("list", "seq", "like", "dict", "set", "anyset", "likeset")
BULKY = ("dict_set", "set_add")  # The runtime has a copy of each that is not inlined.


def literal(layout: Layout, node: ir.Const) -> str:
    value = node.value
    if value is None:
        return str(layout.tag(*node.type)) if node.type else "0"
    if isinstance(value, str):
        return layout.string(value)
    if isinstance(value, float):
        return f"({value.hex().replace('inf', 'INFINITY').replace('nan', 'NAN')})"
    return "INT64_MIN" if value == -(2**63) else f"((Int){value:d})"


def applied(frame: Frame, node: ir.Apply, values: list[Value], is_rare: bool) -> Value:
    layout, row = frame.layout, node.primitive
    values = [frame.converted(value, slot.type) for value, slot in zip(values, node.wanted, strict=True)]
    if row.c.isidentifier():
        passed = (
            each for pattern, value in zip(row.patterns, values, strict=True) for each in _passed(frame, pattern, value)
        )
        code = f"{row.c}{'_rarely' * (is_rare and row.c in BULKY)}({', '.join(['m', *passed])})"
    else:
        code = row.c.format(*(f"({value.code})" for value in values))
    if row.returns in SLOTS and (container := only(values[0].type)):
        item = container.slot(SLOTS[row.returns]).type
        return frame.temporary(item, f"*({layout.c_type(item)} *){code}")
    if row.returns in ("None", "Never"):
        frame.line(f"{code};")
        return Value(str(layout.tag(NONE)), node.type)
    return frame.temporary(node.type, code)


def _passed(frame: Frame, pattern: str, value: Value) -> list[str]:
    if pattern == "bound":
        return ["OMITTED" if NONE in value.type else f"given({value.code})"]
    if pattern in SLOTS:
        return [frame.address(value)]
    if pattern == "any" or pattern in CONTAINERS:
        return [frame.layout.descriptor(value.type), frame.address(value) if pattern == "any" else value.code]
    return [value.code]
