"""Complex numbers. Division and powers are left to Python where they involve an infinity or may fail."""


class complex(_Record):
    real: float
    imag: float

    def __new__(cls, real=0.0, imag=_ABSENT):
        return ops.by_kinds(_complex, real, imag)

    def __add__(self, other):
        if not _is_number(other):
            return NotImplemented
        return complex(self.real + other.real, self.imag if _stays_real(other) else self.imag + other.imag)

    def __sub__(self, other):
        if not _is_number(other):
            return NotImplemented
        return complex(self.real - other.real, self.imag - other.imag)

    def __rsub__(self, other):
        if not _is_number(other):
            return NotImplemented
        return complex(other.real - self.real, -self.imag if _stays_real(other) else other.imag - self.imag)

    def __mul__(self, other):
        if not _is_number(other):
            return NotImplemented
        real, imag = float(other.real), float(other.imag)
        if _stays_real(other):
            return complex(self.real * real, self.imag * real)
        product = _product(self.real, self.imag, real, imag)
        if ops.python_version() >= 314 and product.real != product.real:  # It may recover an infinity.
            return _by_host("operator.mul", self, other)
        return product

    def __truediv__(self, other):
        return _quotient(self, other) if _is_number(other) else NotImplemented

    def __rtruediv__(self, other):
        return _quotient(other, self) if _is_number(other) else NotImplemented

    def __pow__(self, other):
        if isinstance(other, int) and 0 <= other <= 100:
            power, square, left = complex(1), self, +other
            while left:
                power, square, left = power * square if left & 1 else power, square * square, left >> 1
            if _is_finite(power):
                return power
        return _by_host("pow", self, other) if _is_number(other) else NotImplemented

    def __rpow__(self, other):
        return _by_host("pow", other, self) if _is_number(other) else NotImplemented

    def __eq__(self, other):
        return self.real == other.real and self.imag == other.imag if _is_number(other) else NotImplemented

    def __hash__(self):
        return _hash(self)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self):
        return complex(-self.real, -self.imag)

    def __pos__(self):
        return self

    def __abs__(self):
        size = _libm_hypot(self.real, self.imag)
        return size if size < 1e400 else _host(0.0, "abs", self)

    def __bool__(self):
        return self.real != 0 or self.imag != 0

    def __repr__(self):
        return _host("", "repr", self)

    def __format__(self, spec):
        return _host("", "format", self, spec)

    def conjugate(self):
        return complex(self.real, -self.imag)


def _complex(real, imag):
    if isinstance(real, int | float) and (imag is _ABSENT or isinstance(imag, int | float)):
        return _record(complex, float(real), 0.0 if imag is _ABSENT else float(imag))
    if not (_is_number(real) and _is_number(imag)) and imag is not _ABSENT:
        ops.fault("complex(a, b)", real, imag)
    if not (_is_number(real) or isinstance(real, str)):
        ops.fault("complex(a)", real)
    return _by_host("complex", real) if imag is _ABSENT else _by_host("complex", real, imag)


def _is_number(value):
    return isinstance(value, int | float | complex)


def _stays_real(number):
    """Before 3.14, a real operand is first made complex, which shows in the signs of zeros."""
    return ops.python_version() >= 314 and not isinstance(number, complex)


def _is_finite(number):
    return abs(number.real) + abs(number.imag) < 1e400


def _product(a, b, c, d):
    """Each part is rounded as this CPython rounds it."""
    real, imag = a * c - b * d, a * d + b * c
    if ops.python_fuses("ac"):
        real = _fma(a, c, -(b * d))
    if ops.python_fuses("bd"):
        real = _fma(-b, d, a * c)
    if ops.python_fuses("ad"):
        imag = _fma(a, d, b * c)
    if ops.python_fuses("bc"):
        imag = _fma(b, c, a * d)
    return _record(complex, real, imag)


def _scaled_sum(x, ratio, y):
    return _fma(x, ratio, y) if ops.python_fuses("ratio") else x * ratio + y


def _quotient(top, bottom):
    """Smith's method, as CPython has it."""
    a, b, c, d = float(top.real), float(top.imag), float(bottom.real), float(bottom.imag)
    if not (_is_finite(top) and _is_finite(bottom) and (c or d)):
        return _by_host("operator.truediv", top, bottom)
    if _stays_real(bottom):
        return complex(a / c, b / c)
    if abs(c) >= abs(d):
        ratio = d / c
        real, imag = (a, -a * ratio) if _stays_real(top) else (_scaled_sum(b, ratio, a), _scaled_sum(-a, ratio, b))
        divisor = _scaled_sum(d, ratio, c)
        return complex(real / divisor, imag / divisor)
    ratio = c / d
    real, imag = (a * ratio, -a) if _stays_real(top) else (_scaled_sum(a, ratio, b), _scaled_sum(b, ratio, -a))
    divisor = _scaled_sum(c, ratio, d)
    return complex(real / divisor, imag / divisor)


def _is_complex_power(base, exponent):
    return -1e400 < base < 0 and exponent % 1 > 0


def _complex_power(base, exponent):
    _cold()
    return _by_host("pow", base, exponent)


def _by_host(*question):
    parts = _host_list(0.0, *question)
    return _record(complex, parts[0], parts[1])
