"""Checked operations: versions of the primitives that raise an exception where the primitive would end the run.

Each has the name of its primitive's C function. It is used only in a language that may catch that exception, so other
languages do not pay for the check.
"""


def _require_index(items, index, complaint):
    if not -len(items) <= index < len(items):
        raise IndexError(complaint)


def list_at(items, index):
    _require_index(items, index, "list index out of range" if isinstance(items, list) else "tuple index out of range")
    return items[index]


def list_set(items, index, item):
    _require_index(items, index, "list assignment index out of range")
    items[index] = item


def list_pop(items, index):
    _require_index(items, index, "pop index out of range" if items else "pop from empty list")
    return items.pop(index)


def str_at(text, index):
    _require_index(text, index, "string index out of range")
    return text[index]


def dict_at(table, key):
    number = _entry(table, key)
    if number < 0:
        raise KeyError(key)
    return _value(table, number)


def _require_divisor(operation, a, b):
    if b == 0:
        raise ZeroDivisionError(_host("", "complaint", operation, a, b))


def int_divide(a, b):
    _require_divisor("operator.truediv", a, b)
    return a / b


def int_floor_divide(a, b):
    _require_divisor("operator.floordiv", a, b)
    return a // b


def int_modulo(a, b):
    _require_divisor("operator.mod", a, b)
    return a % b


def int_multiply_modulo(a, b, modulus):
    _require_divisor("operator.mod", a, modulus)
    return _multiply_modulo(a, b, modulus)


def int_power_modulo(base, exponent, modulus):
    if modulus == 0 or (exponent < 0 and _gcd(base, modulus) != 1):
        raise ValueError(_host("", "complaint", "pow", base, exponent, modulus))
    return pow(base, exponent, modulus)


float_divide = int_divide
float_floor_divide = int_floor_divide
float_modulo = int_modulo


def str_to_int(text, base):
    is_plain = base == 10 and text.isascii() and text.removeprefix("-").isdigit()
    if not is_plain and (complaint := _host("", "complaint", "int", text, base)):
        raise ValueError(complaint)
    return int(text, base)


def str_to_float(text):
    is_plain = text.isascii() and text.removeprefix("-").replace(".", "", 1).isdigit()
    if not is_plain and (complaint := _host("", "complaint", "float", text)):
        raise ValueError(complaint)
    return float(text)


def enter_function(number) -> None:
    if _depth_left() < 0:
        _raise_too_deep()
    _enter(number)
