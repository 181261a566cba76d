"""Every built-in operation, in one table that serves the checker, both engines and the manual.

A row gives the operation's name, which is also its function in the C runtime; its signature, where `self` marks a
method and a leading underscore something that has syntax of its own; and the Python that the VM runs. Where rows
share a spelling, the first that fits wins. An int that defaults to None may be left open, like a slice's bound.
"""

from __future__ import annotations

from typing import NamedTuple


class Primitive(NamedTuple):
    name: str
    signature: str
    python: str

    @property
    def spelling(self) -> str:
        """`sqrt` for a function, `.split` for a method, `_Add` for syntax."""
        name, _, arguments = self.signature.partition("(")
        return "." + name if arguments.startswith("self") else name


SPAN = "start: int = None, end: int = None"
SLICE = "start: int = None, stop: int = None, step: int = None"

ROWS = [
    # Numbers
    ("bool_and", "_BitAnd(a: bool, b: bool) -> bool", "({0} & {1})"),
    ("bool_or", "_BitOr(a: bool, b: bool) -> bool", "({0} | {1})"),
    ("bool_xor", "_BitXor(a: bool, b: bool) -> bool", "({0} ^ {1})"),
    ("bool_not", "_Not(a: bool) -> bool", "(not {0})"),
    ("int_add", "_Add(a: int, b: int) -> int", "({0} + {1})"),
    ("int_subtract", "_Sub(a: int, b: int) -> int", "({0} - {1})"),
    ("int_multiply", "_Mult(a: int, b: int) -> int", "({0} * {1})"),
    ("int_divide", "_Div(a: int, b: int) -> float", "({0} / {1})"),
    ("int_floor_divide", "_FloorDiv(a: int, b: int) -> int", "({0} // {1})"),
    ("int_modulo", "_Mod(a: int, b: int) -> int", "({0} % {1})"),
    ("int_power", "_Pow(a: int, b: int) -> int", "power({0}, {1})"),
    ("int_shift_left", "_LShift(a: int, b: int) -> int", "shift({0}, {1})"),
    ("int_shift_right", "_RShift(a: int, b: int) -> int", "({0} >> {1})"),
    ("int_and", "_BitAnd(a: int, b: int) -> int", "({0} & {1})"),
    ("int_or", "_BitOr(a: int, b: int) -> int", "({0} | {1})"),
    ("int_xor", "_BitXor(a: int, b: int) -> int", "({0} ^ {1})"),
    ("int_negate", "_USub(a: int) -> int", "(-{0})"),
    ("int_invert", "_Invert(a: int) -> int", "(~{0})"),
    ("float_add", "_Add(a: float, b: float) -> float", "({0} + {1})"),
    ("float_subtract", "_Sub(a: float, b: float) -> float", "({0} - {1})"),
    ("float_multiply", "_Mult(a: float, b: float) -> float", "({0} * {1})"),
    ("float_divide", "_Div(a: float, b: float) -> float", "({0} / {1})"),
    ("float_floor_divide", "_FloorDiv(a: float, b: float) -> float", "({0} // {1})"),
    ("float_modulo", "_Mod(a: float, b: float) -> float", "({0} % {1})"),
    ("float_power", "_Pow(a: float, b: float) -> float", "float_power({0}, {1})"),
    ("float_negate", "_USub(a: float) -> float", "(-{0})"),
    ("int_abs", "abs(x: int) -> int", "abs({0})"),
    ("float_abs", "abs(x: float) -> float", "abs({0})"),
    ("int_power_modulo", "pow(base: int, exp: int, mod: int) -> int", "pow({0}, {1}, {2})"),
    ("int_gcd", "gcd(a: int, b: int) -> int", "math.gcd({0}, {1})"),
    ("int_lcm", "lcm(a: int, b: int) -> int", "math.lcm({0}, {1})"),
    ("int_bit_count", "bit_count(self: int) -> int", "({0}).bit_count()"),
    ("int_bit_length", "bit_length(self: int) -> int", "({0}).bit_length()"),
    ("int_round_to", "round(number: int, ndigits: int) -> int", "round({0}, {1})"),
    ("int_identity", "round(number: int) -> int", "{0}"),
    ("float_round", "round(number: float) -> int", "round({0})"),
    ("float_round_to", "round(number: float, ndigits: int) -> float", "round({0}, {1})"),
    ("int_identity", "floor(x: int) -> int", "{0}"),
    ("float_floor", "floor(x: float) -> int", "math.floor({0})"),
    ("int_identity", "ceil(x: int) -> int", "{0}"),
    ("float_ceil", "ceil(x: float) -> int", "math.ceil({0})"),
    ("float_sqrt", "sqrt(x: float) -> float", "math.sqrt({0})"),
    ("float_sin", "sin(x: float) -> float", "math.sin({0})"),
    ("float_cos", "cos(x: float) -> float", "math.cos({0})"),
    ("float_atan2", "atan2(y: float, x: float) -> float", "math.atan2({0}, {1})"),
    # Conversions
    ("bool_to_int", "int(x: bool) -> int", "int({0})"),
    ("int_identity", "int(x: int) -> int", "{0}"),
    ("float_to_int", "int(x: float) -> int", "int({0})"),
    ("str_to_int", "int(x: str, base: int = 10) -> int", "int({0}, {1})"),
    ("int_to_float", "float(x: int) -> float", "float({0})"),
    ("float_identity", "float(x: float) -> float", "{0}"),
    ("str_to_float", "float(x: str) -> float", "float({0})"),
    ("int_compared_as_float", "_exact(x: int) -> float", "{0}"),
    ("int_to_str", "_str(x: int) -> str", "str({0})"),
    ("int_format", "_format(x: int, spec: str) -> str", "format_within({0}, {1})"),
    ("value_format", "_format(x: T, spec: str) -> str", "format_within({0}, {1})"),
    ("value_repr", "_repr(x: T) -> str", "repr({0})"),
    ("value_ascii", "_ascii(x: T) -> str", "ascii({0})"),
    ("str_chr", "chr(i: int) -> str", "character({0})"),
    ("str_ord", "ord(c: str) -> int", "code_point({0})"),
    # Comparisons
    ("set_subset", "_subset(a: set[K], b: set[K], strictly: bool) -> bool", "subset({0}, {1}, {2})"),
    ("value_equal", "_Eq(a: T, b: T) -> bool", "({0} == {1})"),
    ("value_unequal", "_NotEq(a: T, b: T) -> bool", "({0} != {1})"),
    ("value_less", "_Lt(a: T, b: T) -> bool", "({0} < {1})"),
    ("value_less_equal", "_LtE(a: T, b: T) -> bool", "({0} <= {1})"),
    ("value_greater", "_Gt(a: T, b: T) -> bool", "({0} > {1})"),
    ("value_greater_equal", "_GtE(a: T, b: T) -> bool", "({0} >= {1})"),
    ("value_truth", "_truth(a: T) -> bool", "(True if {0} else False)"),
    ("range_contains", "_in_range(x: int, a: int, b: int, step: int) -> bool", "({0} in range({1}, {2}, {3}))"),
    # Strings
    ("str_length", "len(x: str) -> int", "len({0})"),
    ("str_concat", "_Add(a: str, b: str) -> str", "({0} + {1})"),
    ("str_repeat", "_Mult(a: str, b: int) -> str", "times({0}, {1})"),
    ("str_contains", "_In(part: str, whole: str) -> bool", "({0} in {1})"),
    ("str_at", "_get(text: str, index: int) -> str", "{0}[{1}]"),
    ("str_slice", f"_slice(text: str, {SLICE}) -> str", "{0}[{1}:{2}:{3}]"),
    ("str_count", f"count(self: str, sub: str, {SPAN}) -> int", "{0}.count({1}, {2}, {3})"),
    ("str_ends_with", f"endswith(self: str, suffix: str, {SPAN}) -> bool", "{0}.endswith({1}, {2}, {3})"),
    ("str_find", f"find(self: str, sub: str, {SPAN}) -> int", "{0}.find({1}, {2}, {3})"),
    ("str_index", f"index(self: str, sub: str, {SPAN}) -> int", "{0}.index({1}, {2}, {3})"),
    ("str_is_alpha", "isalpha(self: str) -> bool", "{0}.isalpha()"),
    ("str_is_digit", "isdigit(self: str) -> bool", "{0}.isdigit()"),
    ("str_join", "join(self: str, items: list[str]) -> str", "joined({0}, {1})"),
    ("str_lower", "lower(self: str) -> str", "{0}.lower()"),
    ("str_replace", "replace(self: str, old: str, new: str, count: int = -1) -> str", "replaced({0}, {1}, {2}, {3})"),
    ("str_split", "split(self: str, sep: str, maxsplit: int = -1) -> list[str]", "{0}.split({1}, {2})"),
    ("str_split_words", "split(self: str, maxsplit: int = -1) -> list[str]", "{0}.split(None, {1})"),
    ("str_split_lines", "splitlines(self: str, keepends: bool = False) -> list[str]", "{0}.splitlines({1})"),
    ("str_starts_with", f"startswith(self: str, prefix: str, {SPAN}) -> bool", "{0}.startswith({1}, {2}, {3})"),
    ("str_strip_spaces", "strip(self: str) -> str", "{0}.strip()"),
    ("str_strip", "strip(self: str, chars: str) -> str", "{0}.strip({1})"),
    ("str_upper", "upper(self: str) -> str", "{0}.upper()"),
    ("str_encode", "encode(self: str) -> list[int]", "list({0}.encode('utf-8', 'surrogatepass'))"),
    # Lists
    ("list_length", "len(x: list[T]) -> int", "len({0})"),
    ("list_concat", "_Add(a: list[T], b: list[T]) -> list[T]", "({0} + {1})"),
    ("list_repeat", "_Mult(a: list[T], b: int) -> list[T]", "times({0}, {1})"),
    ("list_contains", "_In(item: T, items: list[T]) -> bool", "({0} in {1})"),
    ("list_at", "_get(items: list[T], index: int) -> T", "{0}[{1}]"),
    ("list_set", "_set(items: list[T], index: int, item: T) -> None", "{0}[{1}] = {2}"),
    ("list_slice", f"_slice(items: list[T], {SLICE}) -> list[T]", "{0}[{1}:{2}:{3}]"),
    ("list_set_slice", f"_set_slice(items: list[T], new: list[T], {SLICE}) -> None", "{0}[{2}:{3}:{4}] = {1}"),
    ("list_delete_slice", f"_delete_slice(items: list[T], {SLICE}) -> None", "del {0}[{1}:{2}:{3}]"),
    ("list_unpack", "_unpack(items: list[T], count: int, or_more: bool) -> None", "unpack({0}, {1}, {2})"),
    ("list_range", "_range(start: int, stop: int, step: int) -> list[int]", "list_range({0}, {1}, {2})"),
    ("list_append", "append(self: list[T], item: T) -> None", "{0}.append({1})"),
    ("list_clear", "clear(self: list[T]) -> None", "{0}.clear()"),
    ("list_copy", "copy(self: list[T]) -> list[T]", "{0}.copy()"),
    ("list_count", "count(self: list[T], item: T) -> int", "{0}.count({1})"),
    ("list_extend", "extend(self: list[T], items: list[T]) -> None", "{0}.extend({1})"),
    ("list_index", f"index(self: list[T], item: T, {SPAN}) -> int", "index_of({0}, {1}, {2}, {3})"),
    ("list_insert", "insert(self: list[T], index: int, item: T) -> None", "{0}.insert({1}, {2})"),
    ("list_pop", "pop(self: list[T], index: int = -1) -> T", "{0}.pop({1})"),
    ("list_remove", "remove(self: list[T], item: T) -> None", "remove({0}, {1})"),
    ("list_reverse", "reverse(self: list[T]) -> None", "{0}.reverse()"),
    ("list_sort", "sort(self: list[T], reverse: bool = False) -> None", "{0}.sort(reverse={1})"),
    ("list_sort_by", "_sort_by(items: list[T], keys: list[K], reverse: bool) -> None", "sort_by({0}, {1}, {2})"),
    # Dicts
    ("dict_length", "len(x: dict[K, V]) -> int", "len({0})"),
    ("dict_contains", "_In(key: K, table: dict[K, V]) -> bool", "({0} in {1})"),
    ("dict_at", "_get(table: dict[K, V], key: K) -> V", "{0}[{1}]"),
    ("dict_set", "_set(table: dict[K, V], key: K, value: V) -> None", "{0}[{1}] = {2}"),
    ("dict_clear", "clear(self: dict[K, V]) -> None", "{0}.clear()"),
    ("dict_copy", "copy(self: dict[K, V]) -> dict[K, V]", "{0}.copy()"),
    ("dict_get", "get(self: dict[K, V], key: K, default: V) -> V", "{0}.get({1}, {2})"),
    ("dict_pop", "pop(self: dict[K, V], key: K) -> V", "{0}.pop({1})"),
    ("dict_pop_or", "pop(self: dict[K, V], key: K, default: V) -> V", "{0}.pop({1}, {2})"),
    ("dict_set_default", "setdefault(self: dict[K, V], key: K, default: V) -> V", "{0}.setdefault({1}, {2})"),
    # Sets, which the C runtime keeps as dicts with no values
    ("dict_length", "len(x: set[K]) -> int", "len({0})"),
    ("dict_contains", "_In(item: K, items: set[K]) -> bool", "({0} in {1})"),
    ("set_union", "_BitOr(a: set[K], b: set[K]) -> set[K]", "({0} | {1})"),
    ("set_intersection", "_BitAnd(a: set[K], b: set[K]) -> set[K]", "({0} & {1})"),
    ("set_difference", "_Sub(a: set[K], b: set[K]) -> set[K]", "({0} - {1})"),
    ("set_either", "_BitXor(a: set[K], b: set[K]) -> set[K]", "({0} ^ {1})"),
    ("set_add", "add(self: set[K], item: K) -> None", "{0}.add({1})"),
    ("dict_clear", "clear(self: set[K]) -> None", "{0}.clear()"),
    ("dict_copy", "copy(self: set[K]) -> set[K]", "{0}.copy()"),
    ("set_discard", "discard(self: set[K], item: K) -> None", "{0}.discard({1})"),
    ("set_remove", "remove(self: set[K], item: K) -> None", "{0}.remove({1})"),
    # The run
    ("run_emit", "emit(text: str) -> None", "machine.emit({0})"),
    ("run_fail", "fail(message: str) -> Never", "fail({0})"),
    ("run_halt", "halt() -> Never", "machine.halt()"),
    ("run_jump", "jump(offset: int) -> None", "machine.jump({0})"),
    ("run_repeat", "repeat(body: Block, n: int) -> None", "machine.repeat({0}, {1})"),
    ("run_block", "_run(body: Block) -> None", "machine.call({0})"),
    ("run_output", "_output() -> str", "machine.output()"),
    ("run_pc", "_pc() -> int", "machine.pc"),
    ("run_source", "_source() -> str", "machine.job.source.text"),
]

TABLE = [Primitive(*row) for row in ROWS]
BY_NAME = {primitive.name: primitive for primitive in reversed(TABLE)}
BY_SPELLING: dict[str, list[Primitive]] = {}
for _primitive in TABLE:
    BY_SPELLING.setdefault(_primitive.spelling, []).append(_primitive)

# These change their first argument: the first kind only adds to it, the second may also let go of items.
GROWING = {"list_append", "list_extend", "list_insert", "list_reverse", "list_sort", "list_sort_by"}
GROWING |= {"dict_set_default", "set_add"}
SHRINKING = {"list_set", "list_set_slice", "list_delete_slice", "list_clear", "list_pop", "list_remove"}
SHRINKING |= {"dict_set", "dict_clear", "dict_pop", "dict_pop_or", "set_discard", "set_remove"}
MUTATING = GROWING | SHRINKING

# These give an item that stays in its container. Any other primitive gives a value of its own.
LENDING = {"list_at", "dict_at", "dict_get", "dict_set_default"}


def dynamic(python: str) -> Primitive:
    """An operation on a value from an untyped plugin."""
    return Primitive("dynamic", "", python)
