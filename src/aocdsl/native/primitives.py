"""Writing primitives and displays as C: an operator where there is one, and otherwise a call to the runtime."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..check.overloads import of_primitive
from ..ir import nodes as ir
from ..ir.primitives import LENDING
from ..ir.types import BOOL, FLOAT, INT, Type, is_generic, is_placeholder
from .frame import Value

if TYPE_CHECKING:
    from .functions import FunctionWriter

# The primitives that C has an operator for.
OPERATORS = {
    **{
        f"{kind}_{name}": f"{{0}} {sign} {{1}}"
        for kind in ("bool", "int")
        for name, sign in (("and", "&"), ("or", "|"), ("xor", "^"))
    },
    **dict.fromkeys(("bool_to_int", "int_identity", "float_identity", "int_to_float"), "{0}"),
    "bool_not": "!{0}",
    "int_invert": "~{0}",
    "float_add": "{0} + {1}",
    "float_subtract": "{0} - {1}",
    "float_multiply": "{0} * {1}",
    "float_negate": "-{0}",
    "float_abs": "fabs({0})",
    "float_atan2": "atan2({0}, {1})",
}
ON_NUMBERS = {
    "value_equal": "{0} == {1}",
    "value_unequal": "{0} != {1}",
    "value_less": "{0} < {1}",
    "value_less_equal": "{0} <= {1}",
    "value_greater": "{0} > {1}",
    "value_greater_equal": "{0} >= {1}",
    "value_truth": "{0} != 0",
}

# For each kind of container: what adds an entry to it, and how many of a display's items make one.
ADDERS = {"list": ("list_append", 1), "set": ("set_add", 1), "dict": ("dict_set", 2)}
MOST_ITEMS_AS_CODE = 8  # A table of literals compiles faster than a call for each.


def apply(writer: FunctionWriter, node: ir.Apply) -> Value:
    frame, name = writer.frame, node.primitive.name
    args = [writer.borrowed(arg) for arg in node.args]
    if name in OPERATORS:
        return writer.made(node.type, OPERATORS[name].format(*args))
    if name in ON_NUMBERS and node.args[0].type in (BOOL, INT, FLOAT):
        return writer.made(node.type, ON_NUMBERS[name].format(*args))
    if name == "run_halt":
        writer.may_halt = True
        frame.line(frame.jump(writer.halt))
        return Value("")
    if name == "run_block":
        result = frame.temporary(node.type)
        evaluation = f"{result} = {writer.unit.giver(node.type)}" if result else "run_node"
        frame.line(f"AS_BLOCK_CALL({evaluation}(m, {args[0]}));")
        return Value(result, is_owned=True)
    call = _runtime_call(writer, node, args)
    return writer.read(node.type, call) if name in LENDING else writer.made(node.type, call)


def display(writer: FunctionWriter, node: ir.Display) -> Value:
    frame, kind = writer.frame, node.type.name
    if kind == "tuple":
        parts = ", ".join([writer.borrowed(item) for item in node.items])
        return Value(frame.temporary(node.type, f"{{{parts}}}"))
    descriptor = writer.layout.descriptor(node.type)
    empty = f"list_new(m, {descriptor}, {len(node.items)})" if kind == "list" else "dict_new(m)"
    result = writer.made(node.type, empty)
    adder, width = ADDERS[kind]

    def add(addresses: list[str]) -> str:
        return f"{adder}(m, {descriptor}, {result.code}, {', '.join(addresses)});"

    if len(node.items) > MOST_ITEMS_AS_CODE and all(map(_is_literal, node.items)):
        table = _table(writer, node.items, width)
        row = [f"(Word *)&{table}[i].f{index}" for index in range(width)]
        frame.line(f"for (int i = 0; i < {len(node.items) // width}; i++) {add(row)}")
        return result
    for start in range(0, len(node.items), width):
        with frame.scope():
            entry = node.items[start : start + width]
            frame.line(add([frame.address(item.type, writer.borrowed(item)) for item in entry]))
    return result


def _runtime_call(writer: FunctionWriter, node: ir.Apply, args: list[str]) -> str:
    """A generic function takes its containers' descriptors first, and takes and gives items by address."""
    signature = of_primitive(node.primitive)
    generic: dict[Type, Type] = {}
    passed = []
    for (key, pattern), arg, code in zip(signature.params.items(), node.args, args, strict=True):
        default = signature.defaults.get(key)
        may_be_omitted = isinstance(default, ir.Const) and default.value is None
        if is_generic(pattern):
            generic.setdefault(pattern, arg.type)
        if is_placeholder(pattern):
            passed.append(writer.frame.address(arg.type, code))
        else:
            passed.append(f"given({code})" if may_be_omitted and code != "OMITTED" else code)
    containers = [type_ for pattern, type_ in generic.items() if not is_placeholder(pattern)]
    descriptors = map(writer.layout.descriptor, containers or generic.values())
    call = f"{node.primitive.name}({', '.join(['m', *descriptors, *passed])})"
    return f"*({writer.layout.c_type(node.type)} *){call}" if is_placeholder(signature.returns) else call


def _table(writer: FunctionWriter, literals: list[ir.Expr], width: int) -> str:
    """Declare an array with so many literals to a row, and give its name."""

    def flattened(node: ir.Expr) -> str:
        return ", ".join(map(flattened, node.items)) if isinstance(node, ir.Display) else writer.borrowed(node)

    name, members = writer.frame.fresh("table"), writer.layout.members(item.type for item in literals[:width])
    writer.frame.line(f"const struct {{ {members} }} {name}[] = {{{', '.join(map(flattened, literals))}}};")
    return name


def _is_literal(node: ir.Expr) -> bool:
    if isinstance(node, ir.Display):
        return node.type.name == "tuple" and all(map(_is_literal, node.items))
    return isinstance(node, ir.Const)
