"""Numbers. Arithmetic on ints and floats is all primitives."""


class int:
    def __new__(cls, value=0, /, base=None):
        if isinstance(value, str | _Bytes):
            return int(
                _text(value) if isinstance(value, str) else value.decode("ascii"), 10 if base is None else _index(base)
            )
        if base is not None:
            ops.decline("int() with a base takes text")
        return +value if type(value) is int or type(value) is bool else _index(value.__int__())

    @property
    def numerator(self):
        return +self

    @property
    def denominator(self):
        return 1

    def as_integer_ratio(self):
        return +self, 1

    def to_bytes(self, length=1, byteorder="big", *, signed=False):
        return bytes(_host_list(0, "integer_bytes", +self, length, byteorder, signed))

    @staticmethod
    def from_bytes(source, byteorder="big", *, signed=False):
        if byteorder not in ("big", "little"):
            ops.decline("the order of bytes is big or little")
        data = _bytes_in(iter(source), None)[:: 1 if byteorder == "big" else -1]
        number = -1 if signed and data and data[0] > 127 else 0
        for byte in data:
            number = number * 256 + byte
        return number

    @property
    def real(self):
        return +self

    @property
    def imag(self):
        return 0

    def conjugate(self):
        return +self


class bool(int):
    def __new__(cls, value=False):
        return True if value else False


class float:
    def __new__(cls, value=0.0):
        return value if type(value) is float else value.__float__()

    @property
    def real(self):
        return self

    @property
    def imag(self):
        return 0.0

    def conjugate(self):
        return self

    def as_integer_ratio(self):
        numerator, denominator = _host_list(0, "all", "float.as_integer_ratio", self)
        return numerator, denominator

    def hex(self):
        return _host("", "float.hex", self)

    def is_integer(self):
        return abs(self) < 1e400 and self % 1 == 0


def abs(value):
    return value.__abs__()


def divmod(a, b):
    if isinstance(a, int | float) and isinstance(b, int | float) and not ops.overrides(a, "__divmod__"):
        return ops.container(a) // ops.container(b), ops.container(a) % ops.container(b)
    return a.__divmod__(b)


def pow(base, exp, mod=None):
    return base**exp if mod is None else ops.decline("pow() with a modulus takes integers")


def _truncated_power(base, exponent):
    """`int(2 ** n)` is an int even where `n` is negative, and `2 ** n` is not."""
    is_fraction = type(base) is int and type(exponent) is int and exponent < 0
    return int(float(base) ** exponent if is_fraction else base**exponent)


def round(number, ndigits=None):
    if isinstance(number, int | float) and ndigits is None and not ops.overrides(number, "__round__"):
        return round(+number)
    return number.__round__() if ndigits is None else number.__round__(ndigits)


def bin(number):
    return _prefixed(number, "0b", "b")


def hex(number):
    return _prefixed(number, "0x", "x")


def oct(number):
    return _prefixed(number, "0o", "o")


def _prefixed(number, prefix, spec):
    return ("-" + prefix if number < 0 else prefix) + _format(abs(_index(number)), spec)


def sum(items, /, start=0):
    if isinstance(start, str):
        ops.decline("sum() cannot add strings")
    total = _sum_from(start)
    for item in items:
        total = _summed(total, item)
    return _sum_of(total)


def _sum_from(start):
    """From Python 3.12 on, a sum of floats carries its rounding error along."""
    return start if ops.python_version() < 312 else (start, 0.0)


def _summed(state, item):
    if ops.python_version() < 312:
        return state + item
    total, error = state
    if type(total) is not float or not isinstance(item, int | float):
        return _sum_of(state) + item, 0.0
    if type(item) is not float and ops.python_version() < 314:
        return total + item, error
    new = total + item
    return new, error + ((total - new) + item if abs(total) >= abs(item) else (item - new) + total)


def _sum_of(state):
    if ops.python_version() < 312:
        return state
    total, error = state
    return total + error if type(total) is float and error and abs(error) < 1e400 else total
