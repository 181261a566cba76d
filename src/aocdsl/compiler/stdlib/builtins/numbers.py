"""Numbers. Arithmetic on ints and floats is all primitives."""


class int:
    def __new__(cls, value=0, /, base: int = _ABSENT):
        if isinstance(value, str) and not (base is _ABSENT and ops.overrides(value, "__int__")):
            return int(_text(value), 10 if base is _ABSENT else base)
        if isinstance(value, _Bytes):
            return _int_of_bytes(_raw(value), 10 if base is _ABSENT else base)
        if base is not _ABSENT:
            ops.fault("int(a, 10)", value)
        if type(value) is int or type(value) is bool:
            return +value
        number = value.__int__()
        return _index(number) if isinstance(number, int) else ops.fault("int(giving('__int__', a))", number)

    @property
    def numerator(self):
        return +self

    @property
    def denominator(self):
        return 1

    def as_integer_ratio(self):
        return +self, 1

    def to_bytes(self, length: int = 1, byteorder: str = "big", *, signed=False):
        number = +self
        bits = (~number if number < 0 else number).bit_length() + (1 if signed else 0)
        if byteorder not in ("big", "little") or bits > 8 * length or (number < 0 and not signed):
            return _record(bytes, _host("", "integer_bytes", number, length, byteorder, signed))
        data = [0] * length
        _write_bytes(data, number)
        return _record(bytes, _raw_of(data[::-1] if byteorder == "big" else data))

    @classmethod
    def from_bytes(cls, source, /, byteorder="big", *, signed=False):
        if byteorder not in ("big", "little"):
            ops.fault("int.from_bytes(b'', a)", byteorder)
        if isinstance(source, int | str | float | None):
            ops.fault("int.from_bytes(a)", source)
        data = _bytes_in(source, _ABSENT, "bytes must be in range(0, 256)")[:: 1 if byteorder == "big" else -1]
        number = _read_bytes(data)
        return cls(number - (1 << 8 * len(data)) if signed and data and data[0] > 127 else number)

    @property
    def real(self):
        return +self

    @property
    def imag(self):
        return 0

    def conjugate(self):
        return +self


def _int_of_bytes(text, base):
    """Text allows more spaces and digits than bytes do, and is shown differently in an error."""
    is_plain = _is_ascii(text) and base == 10 and text.strip(" \n").removeprefix("-").isdigit()
    if not is_plain and (not _is_ascii(text) or _host("", "complaint", "int", text, base)):
        _raise_as(ValueError, "int(x.encode('latin-1'), y)", text, base)
    return int(text, base)


class bool(int):
    def __new__(cls, value=False, /):
        return True if value else False


class float:
    def __new__(cls, value=0.0, /):
        number = value if type(value) is float else value.__float__()
        return number if type(number) is float else ops.fault("float(giving('__float__', a))", number)

    @property
    def real(self):
        return self

    @property
    def imag(self):
        return 0.0

    def conjugate(self):
        return self

    def as_integer_ratio(self):
        numerator, denominator = _host_list(0, "float.as_integer_ratio", self)
        return numerator, denominator

    def is_integer(self):
        return abs(self) < 1e400 and self % 1 == 0


def abs(value, /):
    return value.__abs__()


def divmod(a, b, /):
    return ops.by_kinds(_divmod, a, b)


def _divmod(a, b):
    if ops.overrides(b, "__rdivmod__") and isinstance(b, type(a)) and type(a) is not type(b):
        ops.unsupported("divmod() is not compiled for a subclass that has its own __rdivmod__")
    if not (isinstance(a, int | float) and isinstance(b, int | float)) or ops.overrides(a, "__divmod__"):
        pair = a.__divmod__(b) if ops.defines(a, "__divmod__") else NotImplemented
        if pair is NotImplemented and ops.defines(b, "__rdivmod__") and type(a) is not type(b):
            pair = b.__rdivmod__(a)
        return ops.fault("divmod(a, b)", a, b) if pair is NotImplemented else pair
    if ops.may_catch(ZeroDivisionError) and b == 0:
        ops.fault("divmod(a, b * 0)", ops.container(a), ops.container(b))
    return ops.container(a) // ops.container(b), ops.container(a) % ops.container(b)


def pow(base, exp, mod=None):
    return base**exp if mod is None else _misfit_power(base, exp, mod)


def _misfit_power(base, exp, mod):
    if ops.defines(base, "__pow__") and not isinstance(base, complex):
        return base.__pow__(exp, mod)
    if isinstance(base, complex) or isinstance(exp, complex):
        ops.unsupported("pow() is not compiled for a complex number and a modulus")
    _raise_about(TypeError, "pow(a, *b)", ops.stand_in(base), f"({ops.stand_in(exp)}, {ops.stand_in(mod)})", ())


def round(number, ndigits=None):
    if isinstance(number, int | float) and not ops.overrides(number, "__round__"):
        if ndigits is None:
            return round(+number)
        if not isinstance(ndigits, int):
            ops.fault("round(a, b)", number, ndigits)
    return number.__round__() if ndigits is None else number.__round__(ndigits)


def bin(number, /):
    return _prefixed(number, "0b", "b")


def hex(number, /):
    return _prefixed(number, "0x", "x")


def oct(number, /):
    return _prefixed(number, "0o", "o")


def _prefixed(number, prefix, spec):
    return ("-" + prefix if _index(number) < 0 else prefix) + _format(abs(_index(number)), spec)


def sum(items, /, start=0):
    state = _sum_from(start)
    for item in items:
        state = _summed(state, item)
    return _sum_of(state)


def _sum_from(start):
    """From Python 3.12 on, the state is the total, its real and imaginary errors, and whether those are kept."""
    if isinstance(start, str | _Bytes):
        ops.fault("sum((), a)", start)
    return start if ops.python_version() < 312 else (start, 0.0, 0.0, _sum_stage(start) > 0)


def _summed(state, item):
    """CPython has a loop for ints, then one for floats, and from 3.14 one for complex numbers.

    From 3.12, the last two keep their rounding errors. A total that fits no later loop is added plainly from then on.
    """
    if ops.python_version() < 312:
        return state + item
    total, real_error, imag_error, is_compensated = state
    if type(total) is int and (type(item) is int or type(item) is bool):
        return total + item, 0.0, 0.0, is_compensated
    if type(total) is float and (type(item) is float or isinstance(item, int)) and is_compensated:
        number = float(ops.container(item))
        if type(item) is float or ops.python_version() >= 314:
            real_error += _rounding_error(total, number)
        return total + number, real_error, 0.0, True
    if ops.python_version() >= 314 and type(total) is complex and _is_number(item) and is_compensated:
        real_error += _rounding_error(float(total.real), float(item.real))
        if isinstance(item, complex):
            imag_error += _rounding_error(float(total.imag), float(item.imag))
        return total + ops.container(item), real_error, imag_error, True
    added = _sum_of(state) + item
    return added, 0.0, 0.0, is_compensated and _sum_stage(added) > _sum_stage(total)


def _sum_of(state):
    if ops.python_version() < 312:
        return state
    total, real_error, imag_error, _ = state
    if type(total) is complex:
        return complex(_plus_error(float(total.real), real_error), _plus_error(float(total.imag), imag_error))
    return _plus_error(total, real_error) if type(total) is float else total


def _sum_stage(total):
    return 1 if type(total) is int else 2 if type(total) is float else 3 if type(total) is complex else 0


def _rounding_error(total, item):
    """Of `total + item`, by Neumaier's method."""
    rounded = total + item
    return (total - rounded) + item if abs(total) >= abs(item) else (item - rounded) + total


def _plus_error(number, error):
    return number + error if error and abs(error) < 1e400 else number
