class Fraction(_Record):
    numerator: int
    denominator: int

    def __new__(cls, numerator=0, denominator=None):
        if isinstance(numerator, int) and denominator is None:
            return _record(cls, +numerator, 1)
        if isinstance(numerator, int) and isinstance(denominator, int):
            return _reduced(+numerator, +denominator)
        if denominator is not None:
            if not (_is_rational(numerator) and _is_rational(denominator)):
                ops.fault("real('fractions', 'Fraction')(a, b)", numerator, denominator)
            return Fraction(numerator) / denominator
        if isinstance(numerator, Fraction):
            return numerator
        parts = _host_list(0, "ratio", numerator)
        return _record(cls, parts[0], parts[1])

    def __python__(self):
        return _python_copying("fractions.Fraction", self.numerator, self.denominator)

    def __add__(self, other):
        if not _is_rational(other):
            return float(self) + other if isinstance(other, float) else NotImplemented
        # Only a factor of both denominators can cancel, and that is quicker to look for.
        shared = _gcd(self.denominator, other.denominator)
        mine, theirs = self.denominator // shared, other.denominator // shared
        total = self.numerator * theirs + other.numerator * mine
        common = _gcd(total, shared)
        return _record(Fraction, total // common, mine * (other.denominator // common))

    def __sub__(self, other):
        if not _is_rational(other):
            return float(self) - other if isinstance(other, float) else NotImplemented
        return self + -other

    def __rsub__(self, other):
        if not _is_rational(other):
            return other - float(self) if isinstance(other, float) else NotImplemented
        return -self + other

    def __mul__(self, other):
        if not _is_rational(other):
            return float(self) * other if isinstance(other, float) else NotImplemented
        one, two = _reduced(self.numerator, other.denominator), _reduced(other.numerator, self.denominator)
        return _record(Fraction, one.numerator * two.numerator, one.denominator * two.denominator)

    __radd__ = __add__
    __rmul__ = __mul__

    def __truediv__(self, other):
        if not _is_rational(other):
            return float(self) / other if isinstance(other, float) else NotImplemented
        return self * _reduced(other.denominator, other.numerator)

    def __rtruediv__(self, other):
        if not _is_rational(other):
            return other / float(self) if isinstance(other, float) else NotImplemented
        return Fraction(other) / self

    def __floordiv__(self, other):
        if not _is_rational(other):
            return float(self) // other if isinstance(other, float) else NotImplemented
        return self.numerator * other.denominator // (self.denominator * other.numerator)

    def __rfloordiv__(self, other):
        return _widened(other) // _beside(self, other) if _is_real(other) else NotImplemented

    def __mod__(self, other):
        if not _is_rational(other):
            return float(self) % other if isinstance(other, float) else NotImplemented
        rest = self.numerator * other.denominator % (self.denominator * other.numerator)
        return _reduced(rest, self.denominator * other.denominator)

    def __rmod__(self, other):
        return _widened(other) % _beside(self, other) if _is_real(other) else NotImplemented

    def __divmod__(self, other):
        if not _is_rational(other):
            return divmod(float(self), other) if isinstance(other, float) else NotImplemented
        return self // other, self % other

    def __rdivmod__(self, other):
        return divmod(_widened(other), _beside(self, other)) if _is_real(other) else NotImplemented

    def __pow__(self, power):
        if isinstance(power, Fraction) and power.denominator == 1:
            return self**power.numerator
        if not isinstance(power, int):
            return _real_power(float(self), float(power)) if _is_real(power) else NotImplemented
        base = self if _index(power) >= 0 else _reduced(self.denominator, self.numerator)
        return _record(Fraction, base.numerator ** abs(power), base.denominator ** abs(power))

    def __rpow__(self, base):
        if not _is_real(base):
            return NotImplemented
        if self.denominator == 1 and self.numerator >= 0:
            return base**self.numerator
        return _real_power(base, float(self)) if isinstance(base, float) else Fraction(base) ** self

    def __neg__(self):
        return _record(Fraction, -self.numerator, self.denominator)

    def __pos__(self):
        return self

    def __abs__(self):
        return _record(Fraction, abs(self.numerator), self.denominator)

    def _compared_with(self, other):
        """A number that has the sign of `self - other`."""
        if isinstance(other, float) and not abs(other) < 1e400:
            return -other
        return (self - Fraction(other)).numerator

    def __eq__(self, other):
        if _is_rational(other):
            return self.numerator == other.numerator and self.denominator == other.denominator
        if isinstance(other, complex):
            return other.imag == 0 and self == other.real
        return self._compared_with(other) == 0 if _is_real(other) else NotImplemented

    def __lt__(self, other):
        return self._compared_with(other) < 0 if _is_real(other) else NotImplemented

    def __le__(self, other):
        return self._compared_with(other) <= 0 if _is_real(other) else NotImplemented

    def __gt__(self, other):
        return self._compared_with(other) > 0 if _is_real(other) else NotImplemented

    def __ge__(self, other):
        return self._compared_with(other) >= 0 if _is_real(other) else NotImplemented

    def __hash__(self):
        if self.denominator == 1:
            return hash(self.numerator)
        if self.denominator % _HASH_MODULUS == 0:
            return hash(1e400 * (1 if self.numerator > 0 else -1))
        size = abs(self.numerator) * pow(self.denominator, -1, _HASH_MODULUS) % _HASH_MODULUS
        return size if self.numerator > 0 else -size

    def __bool__(self):
        return self.numerator != 0

    def __float__(self):
        return self.numerator / self.denominator

    def __floor__(self):
        return self.numerator // self.denominator

    def __ceil__(self):
        return -(-self.numerator // self.denominator)

    def __int__(self):
        return self.__floor__() if self.numerator >= 0 else self.__ceil__()

    def __round__(self, ndigits=None):
        if ndigits is not None:
            if not isinstance(ndigits, int):
                ops.fault("round(a, b)", self, ndigits)
            scale = Fraction(10) ** ndigits
            return (self * scale).__round__() / scale
        whole, rest = divmod(self.numerator, self.denominator)
        return whole + 1 if 2 * rest + whole % 2 > self.denominator else whole

    def __str__(self):
        return f"{self.numerator}/{self.denominator}" if self.denominator != 1 else str(self.numerator)

    def __repr__(self):
        return f"Fraction({self.numerator}, {self.denominator})"

    def as_integer_ratio(self):
        return self.numerator, self.denominator


_HASH_MODULUS = 2**61 - 1


def _is_rational(value):
    return isinstance(value, int | Fraction)


def _is_real(value):
    return isinstance(value, int | float | Fraction)


def _widened(number):
    return number if isinstance(number, float) else Fraction(number)


def _beside(fraction, number):
    """Arithmetic with a float is done in floats."""
    return float(fraction) if isinstance(number, float) else fraction


def _real_power(base, exponent):
    return _complex_power(base, exponent) if _is_complex_power(base, exponent) else base**exponent


def _reduced(numerator, denominator):
    if denominator == 0:
        raise ZeroDivisionError(f"Fraction({numerator}, 0)")
    common = _gcd(numerator, denominator) * (1 if denominator > 0 else -1)
    return _record(Fraction, numerator // common, denominator // common)
