"""The operations that C does, one to a line. The rest of Python is written in terms of these, in `compiler/stdlib/`.

Each gives a signature, the C, and the effects. The signature's name is how code reaches it: a built-in's own
name, a method's if the first argument is `self`, and with a leading underscore something only the library can name.
The first that fits wins, and if none does, the library's def of that name is called.

In a signature an `int` admits a bool, a `float` admits either, and `any` anything. A `size` is an int that must fit in
a machine word if the file's own code gives it. `T`, `K` and `V` are the slots of the first container, `seq` is a list
or a tuple of any length, and `like` is any such whose items may join `T`.
The C is an expression with {0} for the first argument, or else the name of a function in the runtime. That takes the
machine and the arguments; a slot's value goes by address, and a container or an `any` comes after its descriptor.
"""

from __future__ import annotations

import re
from copy import copy
from enum import Flag, auto
from functools import cache, cached_property

from .types import ITEM, KEY, VALUE


class Effect(Flag):
    NONE = 0
    MUTATES = auto()  # Changes its first argument.
    RELEASES = auto()  # May let go of a value that a caller has only borrowed.
    LENDS = auto()  # Gives an item that stays in its container.
    COMPARES = auto()  # These four may call special methods of whatever their arguments hold.
    ORDERS = auto()
    HASHES = auto()
    SHOWS = auto()
    RUNS_BLOCKS = auto()
    RAISES = auto()  # Sets the machine's pending exception itself.
    CALLS_PYTHON = auto()  # Which may call back any compiled function that it has been given.
    TAKES_FIRST = auto()  # Takes over the reference to its first argument.


class Primitive:
    is_guarded = False

    def __init__(self, signature: str, c: str, effects: Effect = Effect.NONE, raises: str = "", cold_c: str = ""):
        self.signature, self.c, self.effects = signature.replace(": size", ": int"), c, effects
        self.size_at = signature.partition(": size")[0].count(",") if ": size" in signature else None
        self.raises = raises  # Where this can be caught, the def named as the C is in `stdlib/checked.py` is called.
        self.cold_c = cold_c  # A copy of the function that is not inlined, for code that seldom runs.
        name, _, arguments = signature.partition("(")
        self.spelling = "." + name if arguments.startswith("self") else name  # `abs`, or `.split` for a method.
        self.returns = signature.rpartition(" ")[2]

    @cached_property
    def patterns(self) -> list[str]:
        return re.findall(r": (\w+)", self.signature)


@cache
def guarded(primitive: Primitive) -> Primitive:
    """The same, called so that an exception from within the runtime comes back to it. See `runtime/errors.h`."""
    twin = copy(primitive)
    twin.is_guarded = True
    return twin


SLOT_PATTERNS = {"T": ITEM, "K": KEY, "V": VALUE}
CONTAINER_PATTERNS = ("list", "seq", "like", "dict", "set", "anyset", "likeset")
P, PURE = Primitive, Effect.NONE
GROWS, SHRINKS, LENDS = Effect.MUTATES, Effect.MUTATES | Effect.RELEASES, Effect.LENDS
COMPARES, ORDERS, SHOWS = Effect.COMPARES, Effect.COMPARES | Effect.ORDERS, Effect.SHOWS
LOOKS = Effect.COMPARES | Effect.HASHES
ZERO = "ZeroDivisionError"
SPAN = "start: bound = None, end: bound = None"
SLICE = "start: bound, stop: bound, step: bound"
SIGNS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
LIBM_UNARY = (
    *("exp", "expm1", "log", "log1p", "log2", "log10", "erf"),
    *("tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"),
)
LIBM_BINARY = ("atan2", "fmod", "hypot", "pow")
CATEGORIES = {
    "alpha": "LETTERS",
    "decimal": "DECIMALS",
    "digit": "DIGITS",
    "numeric": "NUMERALS",
    "space": "WHITESPACE",
}
CATEGORIES |= {"alnum": "LETTERS | NUMERALS"}
BITWISE = {"and": "&", "or": "|", "xor": "^"}

# The primitives that the compiler looks for by name. They are in the table too.
KEEP_ALIVE = P("_keep_alive(value: kept) -> None", "(void){0}")
MUST_BE_CLOSED = P("_must_be_closed() -> None", "(void)0")  # Marks a generator whose closing may show.
NEXT_DROPPED = P("_next_dropped() -> generator", "next_dropped")
# Python's own iterators can be asked again after their end or an exception. See `ir/from_tree.py`.
RETRY = P("_retry() -> None", "(void)0")  # After an exception, that starts the next round of the loop that follows.
RELAY = P("_relay() -> None", "(void)0")  # The same, and the end of that loop is an end only for now.
END_FOR_NOW = P("_end_for_now() -> None", "(void)0")  # Being asked again goes on from here.
ADDRESS = P("_address(x: any) -> int", "value_address")
COLD = P("_cold() -> None", "(void)0")  # Marks a function of the library that is best kept out of its callers.
CONCATENATE = P("_add(a: str, b: str) -> str", "str_concat")
CURRENT_NODE = P("_node() -> int", "m->node")
OUTPUT = P("_output() -> str", "run_output")
NEXT_ROUNDS = P("_next_rounds(repetition: int, body: any) -> int", "rounds_of_function", Effect.RUNS_BLOCKS)
REPEAT = P("_repeat_block(body: Block, times: int) -> None", "run_repeat", Effect.RUNS_BLOCKS)
FAIL_PENDING = P("_fail_pending() -> Never", "fail_pending")
MOVE = P("_move(position: int) -> None", "m->at = {0}")
PARSE_TEXT = P(
    "_parse_text(text: str, name: str, state: int, size: int, ending: int, has_first_pass: bool) -> int",
    "m->texts.parse(m, {0}, {1}, {2}, {3}, {4}, {5})",
)
STEP = P("_step() -> None", "step")
ASK = P("_ask(answer: seq, question: any) -> None", "ask_for_list")
EQUAL = P("_equal(a: any, b: any) -> bool", "value_equal", COMPARES)
MOVE_ITEMS = P("_move_items(items: list, source: like) -> None", "list_move_items", SHRINKS)
OPEN_FRAME, CLOSE_FRAME = (
    P("_open_frame(label: str) -> None", "open_frame"),
    P("_close_frame() -> None", "m->trace.frames--"),
)
POSITION = P("_position() -> int", "m->at")
STR_OF_STR = P("str(x: str) -> str", "(str_retain({0}), {0})")
OF_DEPTH = ENTER, LEAVE, IS_AT_DEPTH_LIMIT, IS_TOO_DEEP = [
    P("_enter(function: int) -> None", "enter_function", PURE, "RecursionError"),
    P("_leave(function: int) -> None", "leave_function"),
    P("_is_at_depth_limit() -> bool", "m->depth >= m->depth_limit"),
    P("_is_too_deep() -> bool", "m->depth > m->depth_limit"),
]

NUMBERS = [
    *(P(f"_{name}(a: bool, b: bool) -> bool", f"{{0}} {sign} {{1}}") for name, sign in BITWISE.items()),
    *(P(f"_{name}(a: int, b: int) -> int", f"int_{name}") for name in BITWISE),
    P("_add(a: int, b: int) -> int", "int_add"),
    P("_sub(a: int, b: int) -> int", "int_subtract"),
    P("_mul(a: int, b: int) -> int", "int_multiply"),
    P("_truediv(a: int, b: int) -> float", "int_divide", PURE, ZERO),
    P("_floordiv(a: int, b: int) -> int", "int_floor_divide", PURE, ZERO),
    P("_mod(a: int, b: int) -> int", "int_modulo", PURE, ZERO),
    P("_pow(a: int, b: int) -> int", "int_power"),
    P("_lshift(a: int, b: int) -> int", "int_shift_left", PURE, "ValueError"),
    P("_rshift(a: int, b: int) -> int", "int_shift_right", PURE, "ValueError"),
    P("_neg(a: int) -> int", "int_negate"),
    P("_pos(a: int) -> int", "{0}"),
    P("_invert(a: int) -> int", "int_invert"),
    P("_add(a: float, b: float) -> float", "{0} + {1}"),
    P("_sub(a: float, b: float) -> float", "{0} - {1}"),
    P("_mul(a: float, b: float) -> float", "{0} * {1}"),
    P("_truediv(a: float, b: float) -> float", "float_divide", PURE, ZERO),
    P("_floordiv(a: float, b: float) -> float", "float_floor_divide", PURE, ZERO),
    P("_mod(a: float, b: float) -> float", "float_modulo", PURE, ZERO),
    P("_pow(a: float, b: float) -> float", "float_power"),
    P("_neg(a: float) -> float", "-{0}"),
    P("_pos(a: float) -> float", "{0}"),
    *(
        P(f"_{name}(a: {left}, b: {right}) -> bool", f"{first} {sign} {second}")
        for name, sign in SIGNS.items()
        for left, right, first, second in [
            ("int", "int", "{0}", "{1}" if name in ("eq", "ne") else "comparable(m, {0}, {1})"),
            ("int", "float", "int_beside(m, {0}, {1})", "{1}"),
            ("float", "int", "{0}", "int_beside(m, {1}, {0})"),
            ("float", "float", "{0}", "{1}"),
        ]
    ),
    P("bool(x: int) -> bool", "{0} != 0"),
    P("bool(x: float) -> bool", "{0} != 0"),
    P("abs(x: int) -> int", "int_abs"),
    P("abs(x: float) -> float", "fabs({0})"),
    P("pow(base: int, exp: int, mod: int) -> int", "int_power_modulo", PURE, "ValueError"),
    P("round(number: int) -> int", "{0}"),
    P("round(number: int, ndigits: int) -> int", "int_round_to"),
    P("round(number: float) -> int", "float_round"),
    P("round(number: float, ndigits: int) -> float", "float_round_to"),
    P("bit_count(self: int) -> int", "int_bit_count"),
    P("bit_length(self: int) -> int", "int_bit_length"),
    P("int(x: int) -> int", "{0}"),
    P("int(x: float) -> int", "float_to_int"),
    P("int(x: str, base: int = 10) -> int", "str_to_int", PURE, "ValueError"),
    P("float(x: float) -> float", "{0}"),
    P("float(x: str) -> float", "str_to_float", PURE, "ValueError"),
    P("_multiply_modulo(a: int, b: int, modulus: int) -> int", "int_multiply_modulo", PURE, ZERO),
    P("_read_bytes(data: list) -> int", "int_from_bytes"),
    P("_write_bytes(data: list, number: int) -> None", "int_to_bytes", GROWS),
    P("_gcd(a: int, b: int) -> int", "int_gcd"),
    P("_lcm(a: int, b: int) -> int", "int_lcm"),
    P("_floor(x: float) -> int", "float_floor"),
    P("_ceil(x: float) -> int", "float_ceil"),
    P("_trunc(x: float) -> float", "trunc({0})"),
    P("_sqrt(x: float) -> float", "float_sqrt"),
    P("_sin(x: float) -> float", "float_sin"),
    P("_cos(x: float) -> float", "float_cos"),
    P("_fma(x: float, y: float, z: float) -> float", "__builtin_fma({0}, {1}, {2})"),
    P("_copysign(x: float, y: float) -> float", "copysign({0}, {1})"),
    *(P(f"_libm_{name}(x: float) -> float", f"LIBM({name})({{0}})") for name in LIBM_UNARY),
    *(P(f"_libm_{name}(x: float, y: float) -> float", f"LIBM({name})({{0}}, {{1}})") for name in LIBM_BINARY),
    P("_wrapping_add(a: int, b: int) -> int", "(Int)((uint64_t){0} + {1})"),
    P("_require_word(a: int, is_index: bool = False) -> None", "require_word", PURE, "OverflowError"),
    P("_small(a: int) -> int", "{0}"),  # It is no more than a length, so needs no check. See passes/small_ints.py.
    P("_range_next(value: int, start: int, step: int) -> int", "range_next"),
    P("_range_rounds(start: int, stop: int, step: int) -> int", "range_rounds"),
    P("_range_length(start: int, stop: int, step: int) -> int", "range_size"),
]

STRINGS = [
    P("len(x: str) -> int", "str_length"),
    P("bool(x: str) -> bool", "{0} != EMPTY"),
    STR_OF_STR,
    P("chr(i: int) -> str", "str_chr", PURE, "ValueError"),
    P("ord(c: str) -> int", "str_ord", PURE, "TypeError"),
    P("_eq(a: str, b: str) -> bool", "str_equal(m, {0}, {1})"),
    P("_ne(a: str, b: str) -> bool", "!str_equal(m, {0}, {1})"),
    *(P(f"_{name}(a: str, b: str) -> bool", f"str_order({{0}}, {{1}}) {sign} 0") for name, sign in SIGNS.items()),
    CONCATENATE,
    P("_mul(a: str, b: size) -> str", "str_repeat"),
    P("__contains__(self: str, part: str) -> bool", "str_contains"),
    P("__getitem__(self: str, index: int) -> str", "str_at", PURE, "IndexError"),
    P(f"__getslice__(self: str, {SLICE}) -> str", "str_slice"),
    P(f"count(self: str, sub: str, {SPAN}) -> int", "str_count"),
    P(f"endswith(self: str, suffix: str, {SPAN}) -> bool", "str_ends_with"),
    P(f"find(self: str, sub: str, {SPAN}) -> int", "str_find"),
    P(f"rfind(self: str, sub: str, {SPAN}) -> int", "str_find_last"),
    P(f"startswith(self: str, prefix: str, {SPAN}) -> bool", "str_starts_with"),
    *(P(f"is{name}(self: str) -> bool", f"str_is_all(m, {{0}}, {each})") for name, each in CATEGORIES.items()),
    P("isprintable(self: str) -> bool", "({0} == EMPTY || str_is_all(m, {0}, PRINTABLES))"),
    P("islower(self: str) -> bool", "str_is_in_case(m, {0}, SMALL_LETTERS)"),
    P("isupper(self: str) -> bool", "str_is_in_case(m, {0}, CAPITALS)"),
    P("isascii(self: str) -> bool", "str_length(m, {0}) == str_size({0})"),
    P("lower(self: str) -> str", "str_lower"),
    P("upper(self: str) -> str", "str_upper"),
    P("replace(self: str, old: str, new: str, count: size = -1) -> str", "str_replace"),
    P("strip(self: str) -> str", "str_strip_spaces"),
    P("strip(self: str, chars: str) -> str", "str_strip"),
    P("_raw_of(numbers: seq) -> str", "str_of_bytes"),  # See `stdlib/builtins/bytes.py` for these five.
    P("_append_bytes(numbers: list, raw: str) -> None", "list_append_bytes", GROWS),
    P("_is_ascii(raw: str) -> bool", "bytes_are_ascii"),
    P("_in_hex(raw: str) -> str", "bytes_in_hex"),
    P("title(self: str) -> str", "str_title"),
    P("_encoded(text: str) -> str", "str_recoded(m, {0}, 1)"),
    P("_decoded(raw: str) -> str", "str_recoded(m, {0}, 0)"),  # It must be valid UTF-8.
    P("_join(items: seq, separator: str) -> str", "str_join"),
    P("_split(parts: seq, text: str, separator: str, most: int) -> None", "str_split"),
    P("_split_words(parts: seq, text: str, most: int, is_text: bool) -> None", "str_split_words"),
    P("_split_lines(parts: seq, text: str, keeps_ends: bool) -> None", "str_split_lines"),
    P("_digits(x: int) -> str", "int_to_str"),
    P("_size(text: str) -> int", "str_size({0})"),
    P("_byte_at(text: str, offset: int) -> int", "str_byte({0}, {1})"),
    P("_character_at(text: str, offset: int) -> str", "str_character_at"),
    P("_format(x: str, spec: str) -> str", "str_format"),
    P("_format(x: int, spec: str) -> str", "int_format"),
    P("_format(x: float, spec: str) -> str", "float_format"),
]

ANY_VALUES = [
    EQUAL,
    P("_ordered(a: any, b: any, outcomes: int) -> bool", "value_ordered", ORDERS),
    P("_identical(a: any, b: any) -> bool", "value_identical"),
    ADDRESS,
    RELAY,
    RETRY,
    END_FOR_NOW,
    P("_place_of(x: any) -> int", "shown_address"),
    P("_state_of(generator: generator) -> int", "generator_state"),
    P("_finish(generator: generator) -> None", "generator_finish", Effect.MUTATES),
    P("_is_own(generator: generator) -> bool", "generator_is_own"),
    P("_any_dropped() -> bool", "(m->dropped.size != 0)"),
    KEEP_ALIVE,
    MUST_BE_CLOSED,
    P("_hash(x: any) -> int", "hash_as_int", Effect.HASHES),
    P("_hash_bytes(raw: str) -> int", "bytes_hash"),
    P("repr(x: any) -> str", "value_repr", SHOWS),
    ASK,
]

SEQUENCES = [
    P("len(x: seq) -> int", "{0}->length"),
    P("bool(x: seq) -> bool", "{0}->length != 0"),
    P("__contains__(self: seq, item: any) -> bool", "list_contains", COMPARES),
    P("__getitem__(self: seq, index: int) -> T", "list_at", LENDS, "IndexError"),
    P("__setitem__(self: list, index: int, item: T) -> None", "list_set", SHRINKS, "IndexError"),
    P(f"__setslice__(self: list, {SLICE}, items: like) -> None", "list_set_slice", SHRINKS),
    P(f"__delslice__(self: list, {SLICE}) -> None", "list_delete_slice", SHRINKS),
    P("append(self: list, item: T) -> None", "list_append", GROWS),
    P("clear(self: list) -> None", "list_clear", SHRINKS),
    P("count(self: seq, item: any) -> int", "list_count", COMPARES),
    P("extend(self: list, items: like) -> None", "list_extend", GROWS),
    P("insert(self: list, index: size, item: T) -> None", "list_insert", GROWS),
    P("pop(self: list, index: size = -1) -> T", "list_pop", SHRINKS, "IndexError"),
    P("reverse(self: list) -> None", "list_reverse", GROWS),
    P("_append(items: seq, item: T) -> None", "list_append", GROWS),
    P("_extend(items: seq, more: like) -> None", "list_extend", GROWS),
    MOVE_ITEMS,
    P("_append_copy(items: list, item: T, is_deep: bool) -> None", "list_append_copy", GROWS),
    P("_admit(items: seq, item: T) -> None", "(void){1}"),
    P(f"_append_slice(items: seq, whole: like, {SLICE}) -> None", "list_append_slice", GROWS),
    P("_fill_row(row: seq, items: like, count: int) -> None", "list_fill", GROWS),
    P("_reserve(items: seq, length: int) -> None", "list_reserve"),
    P("_repeat(items: seq, times: int) -> None", "list_repeat", SHRINKS),
    P("_item(items: seq, index: int) -> T", "list_item", LENDS),
    P("_swap(items: list, one: int, other: int) -> None", "list_swap", GROWS),
    P("_precedes(items: seq, one: int, other: int) -> bool", "list_precedes", ORDERS),
    P("_rotate(items: list, steps: int) -> None", "list_rotate", GROWS),
    P("_find(items: seq, item: any, start: bound, end: bound) -> int", "list_index", COMPARES),
    P("_sort(items: list, keys: seq, reverse: bool, python_version: int) -> None", "list_sort", GROWS | ORDERS),
]

DICTS = [
    P("len(x: dict) -> int", "{0}->length"),
    P("bool(x: dict) -> bool", "{0}->length != 0"),
    P("__contains__(self: dict, key: K) -> bool", "dict_contains", LOOKS),
    P("__getitem__(self: dict, key: K) -> V", "dict_at", LOOKS | LENDS, "KeyError"),
    P("__setitem__(self: dict, key: K, value: V) -> None", "dict_set", LOOKS | SHRINKS, cold_c="dict_set_apart"),
    P("clear(self: dict) -> None", "dict_clear", SHRINKS),
    P("setdefault(self: dict, key: K, default: V) -> V", "dict_set_default", LOOKS | GROWS | LENDS),
    P("_entry(table: dict, key: K) -> int", "dict_entry", LOOKS),
    P("_next_entry(table: dict, number: int) -> int", "dict_next"),
    P("_previous_entry(table: dict, number: int) -> int", "dict_previous"),
    P("_key(table: dict, number: int) -> K", "dict_key", LENDS),
    P("_value(table: dict, number: int) -> V", "dict_value", LENDS),
    P("_set_value(table: dict, number: int, value: V) -> None", "dict_set_value", SHRINKS),
    P("_delete_entry(table: dict, number: int) -> None", "dict_delete", SHRINKS),
    P("_clone(table: dict, source: dict) -> bool", "dict_clone", GROWS),
    P("_version(table: dict) -> int", "{0}->version"),
]

SETS = [
    P("len(x: anyset) -> int", "{0}->length"),
    P("bool(x: anyset) -> bool", "{0}->length != 0"),
    P("__contains__(self: anyset, item: K) -> bool", "set_contains", LOOKS),
    P("_has(items: anyset, item: K) -> bool", "set_has", LOOKS),  # It does not take a set for a frozenset.
    P("add(self: set, item: K) -> None", "set_add", LOOKS | GROWS, cold_c="set_add_apart"),
    P("clear(self: set) -> None", "set_clear", SHRINKS),
    P("_include(items: anyset, item: K) -> None", "set_add", LOOKS | GROWS, cold_c="set_add_apart"),
    P("_exclude(items: anyset, item: K) -> bool", "set_discard", LOOKS | SHRINKS),
    P("_merge(items: anyset, more: likeset) -> None", "set_merge", LOOKS | GROWS),
    P("_select(made: anyset, items: likeset, among: likeset, is_wanted: bool) -> None", "set_select", LOOKS | GROWS),
    P("_exclude_all(items: anyset, unwanted: likeset) -> None", "set_take_away", LOOKS | SHRINKS),
    P("_overlaps(items: anyset, other: likeset) -> bool", "set_overlaps", LOOKS),
    P("_take_over(items: set, other: likeset) -> None", "set_take_over", SHRINKS),
    P("_expect(items: anyset, count: int) -> None", "set_expect"),
    P("_tidy(items: anyset) -> None", "set_tidy"),
    P("_take(items: set) -> K", "set_pop", SHRINKS),
    P("_next_entry(items: anyset, number: int) -> int", "set_next"),
    P("_next_in_any_order(items: anyset, number: int) -> int", "set_next"),  # See typed/hashing.py for these two.
    P("_next_to_sort(items: anyset, number: int) -> int", "set_next"),
    P("_key(items: anyset, number: int) -> K", "set_key", LENDS),
]

CROSSES = Effect.RAISES | Effect.CALLS_PYTHON
PYTHON_OBJECTS = [
    P("_call_python(name: str, values: any, keywords: any) -> dynamic", "python_call", CROSSES),
    P("_as_python(value: any) -> python", "python_wrap"),
    P("_python_of_bytes(raw: str) -> python", "python_bytes"),
    P("_is_true(value: any) -> bool", "python_truth", CROSSES),
    P("_int_of(value: any) -> int", "python_index", CROSSES),
    P("_float_of(value: any) -> float", "python_float", CROSSES),
    P("_str_of(value: any) -> str", "python_text", CROSSES),
    P("_source_of(iterable: python) -> python", "python_source", CROSSES),
    P("_next_of(source: python, index: int = 0) -> dynamic", "python_next", CROSSES),
    P("_row_length(source: python) -> int", "python_row_length"),
    P("_has_ended() -> bool", "m->python->has_ended"),
    P("_identity(function: any) -> int", "(Int){0}"),
    P("_new_callback(closure: any) -> python", "callback_new"),
    P("_argument(number: int) -> dynamic", "callback_argument"),
    P("_give(result: any) -> None", "callback_return", Effect.CALLS_PYTHON),
    P("_throw(carrier: python, error: any) -> None", "callback_raise"),
]

THE_RUN = [
    COLD,
    STEP,
    *OF_DEPTH,
    P("_iterate() -> None", "minor_step"),
    P("_depth_limit() -> int", "m->depth_limit"),
    P("_allow_depth(limit: int) -> None", "m->depth_limit = {0}"),
    P("_too_deep() -> Never", 'over_limit(m, "depth")'),
    P("_error_class() -> str", "(str_retain(m->error_class), m->error_class)"),
    P("_error_text() -> str", "(str_retain(m->error_text), m->error_text)"),
    P("_forget_error() -> None", "str_release(m, m->error_class), str_release(m, m->error_text)"),
    FAIL_PENDING,
    MOVE,
    OPEN_FRAME,
    CLOSE_FRAME,
    P("_emit(text: str) -> None", "run_emit"),
    P("_fail(message: str) -> Never", "run_fail"),
    P("_own_message() -> None", "m->is_own_message = 1"),
    P("_is_running() -> bool", "m->run.is_running"),
    P("_is_quiet() -> bool", "m->run.is_quiet"),
    P("_jump(offset: int) -> None", "run_jump"),
    REPEAT,
    P("_new_repetition(times: int) -> int", "new_repetition"),
    NEXT_ROUNDS,
    P("_free_repetition(repetition: int) -> None", "free_repetition"),
    P("_enter_part(name: str) -> None", "enter_part"),
    P("_leave_part() -> None", "leave_part"),
    OUTPUT,
    P("_pc() -> int", "m->run.pc"),
    P("_source() -> str", "run_source"),
    CURRENT_NODE,
    P("_node_start(node: int) -> int", "node_start(m, {0})"),
    P("_node_text(node: int) -> str", "node_text"),
    POSITION,
    P("_is_first_pass() -> bool", "m->is_first_pass"),
    P("_note_error() -> None", "m->has_errors = 1"),
    P("_next_reading() -> int", "next_reading"),
]

TEXTS = [
    PARSE_TEXT,
    P("_first_root() -> int", "m->texts.first_root"),
    P("_nodes_from() -> int", "nodes_from"),
    P("_nodes_to() -> int", "nodes_to"),
    P("_start_of_text(node: int) -> int", "start_of_text"),
    P("_must_collect_texts() -> bool", "must_collect_texts"),
    P("_is_shared(items: seq, index: int) -> bool", "((Header *){0}->items[{1}])->references > 1"),
    P("_keep_text_of(node: int) -> None", "text_of_node(m, {0})->is_found = 1"),
    P("_collect_texts() -> None", "collect_texts"),
]

TABLE = [*NUMBERS, *STRINGS, *ANY_VALUES, *SEQUENCES, *DICTS, *SETS, *PYTHON_OBJECTS, *THE_RUN, *TEXTS]
BY_SPELLING: dict[str, list[Primitive]] = {}
for _primitive in TABLE:
    BY_SPELLING.setdefault(_primitive.spelling, []).append(_primitive)
