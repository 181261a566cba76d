"""Writing loops as C."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ..ir import nodes as ir
from ..ir.types import INT, STR
from .frame import Value

if TYPE_CHECKING:
    from .functions import FunctionWriter

# Writes the test for a cursor's end, given the statement that leaves the loop, and gives its next item.
Advance = Callable[[str], Value]


def write(writer: FunctionWriter, node: ir.While | ir.For) -> None:
    frame = writer.frame
    cursors = node.cursors if isinstance(node, ir.For) else []
    advances = [_open(writer, cursor) for cursor in cursors]
    after = frame.exit()
    with frame.scope("for (;;)"):
        if isinstance(node, ir.While):
            frame.line(f"if (!{writer.condition(node.condition)}) break;")
        with frame.scope():
            # No name is given its item until every cursor has one.
            items = [
                frame.borrow(cursor.variable.type, advance(frame.jump(after)))
                for cursor, advance in zip(cursors, advances, strict=True)
            ]
            owned = [frame.own(cursor.variable.type, Value(item)) for cursor, item in zip(cursors, items, strict=True)]
            for cursor, item in zip(cursors, owned, strict=True):
                writer.assign(cursor.variable, item)
        frame.line(writer.tick(node.is_written))
        again = frame.exit()
        writer.loops.append((after, again))
        writer.block(node.body)
        writer.loops.pop()
        frame.land(again)
    frame.land(after)


def _open(writer: FunctionWriter, cursor: ir.Cursor) -> Advance:
    """Evaluate what a cursor walks, and hold it for the whole loop."""
    frame = writer.frame
    writer.consider(*cursor.operands)
    operands = [frame.temporary(operand.type, writer.owned(operand)) for operand in cursor.operands]
    source = cursor.operands[0].type
    frame.borrow(source, Value(operands[0], is_owned=True))
    if cursor.kind == "range":
        return _range(writer, cursor, *operands)
    if cursor.kind == "count":
        taken = frame.temporary(INT)
        return lambda _: Value(frame.temporary(INT, f"int_add(m, {operands[0]}, {taken}++)"))
    if source == STR:
        return _characters(writer, operands[0])
    return _items(writer, cursor, operands[0]) if source.name == "list" else _entries(writer, cursor, operands[0])


def _range(writer: FunctionWriter, cursor: ir.Cursor, start: str, stop: str, step: str) -> Advance:
    frame = writer.frame
    match cursor.operands[2]:
        case ir.Const(value=1) if not cursor.backwards:
            is_over, following = f"{start} >= {stop}", f"{start}++"
        case _:
            left = frame.fresh("left")
            frame.line(
                f"check_step(m, {step}); uint64_t {left} = range_length({start}, {stop}, {step}), {left}_all = {left};"
            )
            index = left if cursor.backwards else f"({left}_all - {left} - 1)"
            is_over, following = f"!{left}--", f"{start} + {index} * {step}"

    def advance(leave: str) -> Value:
        frame.line(f"if ({is_over}) {{ {leave} }}")
        return Value(frame.temporary(INT, following))

    return advance


def _characters(writer: FunctionWriter, text: str) -> Advance:
    frame = writer.frame
    offset, view = frame.temporary(INT), frame.fresh("view")
    frame.line(f"View {view} = view(&{text});")

    def advance(leave: str) -> Value:
        frame.line(f"if ({offset} >= {view}.size) {{ {leave} }}")
        return writer.made(STR, f"str_next(m, {view}, &{offset})")

    return advance


def _items(writer: FunctionWriter, cursor: ir.Cursor, items: str) -> Advance:
    frame, type_ = writer.frame, cursor.variable.type
    index = frame.temporary(INT, f"{items}->length - 1" if cursor.backwards else "0")

    def advance(leave: str) -> Value:
        frame.line(f"if ((uint64_t){index} >= (uint64_t){items}->length) {{ {leave} }}")
        position = f"{index}{'--' if cursor.backwards else '++'}"
        return Value(frame.temporary(type_, f"(({writer.layout.c_type(type_)} *){items}->items)[{position}]"))

    return advance


def _entries(writer: FunctionWriter, cursor: ir.Cursor, table: str) -> Advance:
    frame, layout = writer.frame, writer.layout
    number, version, length = (frame.temporary(INT, code) for code in ("0", f"{table}->version", f"{table}->length"))
    entry = frame.fresh("Entry")
    frame.line(f"typedef struct {{ Word hash; {layout.members(cursor.operands[0].type.args)} }} {entry};")
    current = f"(({entry} *){table}->entries)[{number}]"

    def advance(leave: str) -> Value:
        frame.line(f"if ({table}->version != {version}) dict_changed(m, {table}, {length});")
        frame.line(f"while ({number} < {table}->used && !{current}.hash) {number}++;")
        frame.line(f"if ({number} == {table}->used) {{ {leave} }}")
        item = {"each": f"{current}.f0", "values": f"{current}.f1", "items": f"{{{current}.f0, {current}.f1}}"}
        value = Value(frame.temporary(cursor.variable.type, item[cursor.kind]))
        frame.line(f"{number}++;")
        return value

    return advance
