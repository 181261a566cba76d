"""Checked operations: versions of the primitives that raise an exception where the primitive would end the run.

Each has the name of its primitive's C function. It is used only in a language that may catch that exception, so other
languages do not pay for the check.
"""


def _require_index(items, index, complaint):
    if not -len(items) <= index < len(items):
        _out_of_range(index, complaint)


def require_word(number, is_index):
    if not -(2**63) <= number < 2**63:
        _raise_as(OverflowError, "[] * x" if is_index else "[].insert(x, 0)", number)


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


def int_divide(a, b):
    return a / b if b else ops.fault("a / (b * 0)", a, b)


def int_floor_divide(a, b):
    return a // b if b else ops.fault("a // (b * 0)", a, b)


def int_modulo(a, b):
    return a % b if b else ops.fault("a % (b * 0)", a, b)


def int_multiply_modulo(a, b, modulus):
    return _multiply_modulo(a, b, modulus) if modulus else ops.fault("1 % 0")


def int_power_modulo(base, exponent, modulus):
    if modulus == 0 or (exponent < 0 and _gcd(base, modulus) != 1):
        raise ValueError(_host("", "complaint", "pow", base, exponent, modulus))
    return pow(base, exponent, modulus)


float_divide = int_divide
float_floor_divide = int_floor_divide
float_modulo = int_modulo


_LONGEST_SHOWN = 48  # Python cuts the `repr` of a longer text short, if it is all escapes.
_NAMED_FLOATS = ("inf", "infinity", "nan")


def _unsigned(text):
    body = text.strip()
    if len(body) < len(text) and body != text.strip(" \t\n\r\x0b\x0c"):  # Only these are spaces around a number.
        return ""
    return body[1:] if body.startswith("-") or body.startswith("+") else body


def str_to_int(text, base):
    if 10 <= base <= 36 and text.isascii() and (text.isdigit() or _unsigned(text).isdigit()):
        return int(text, base)
    if base == 10 and text.isascii() and len(text) <= _LONGEST_SHOWN and "_" not in text:
        raise ValueError(f"invalid literal for int() with base 10: {text!r}")
    if complaint := _host("", "complaint", "int", text, base):
        raise ValueError(complaint)
    return int(text, base)


def str_to_float(text):
    if text.isascii():
        body = _unsigned(text)
        digits, letter, exponent = body.partition("e")
        if digits.replace(".", "", 1).isdigit() and (not letter or exponent.removeprefix("-").isdigit()):
            return float(text)
        if not (body[:1].isdigit() or (body.startswith(".") and len(body) > 1) or body.lower() in _NAMED_FLOATS):
            raise ValueError(f"could not convert string to float: {text!r}")
    if complaint := _host("", "complaint", "float", text):
        raise ValueError(complaint)
    return float(text)


def enter_function(number) -> None:
    if _is_too_deep():
        _raise_too_deep()
    _enter(number)


def int_shift_left(a, count):
    return a << count if count >= 0 else ops.fault("1 << -1")


def int_shift_right(a, count):
    return a >> count if count >= 0 else ops.fault("1 >> -1")


def str_chr(code):
    return chr(code) if 0 <= code <= 0x10FFFF else _refuse_code(code)


def _refuse_code(code):
    _raise_as(OverflowError if abs(code) >= 2**31 and ops.python_version() < 313 else ValueError, "chr(x)", code)


def str_ord(text):
    return ord(text) if len(text) == 1 else _raise_as(TypeError, "ord(x)", text)
