pi = 3.141592653589793
e = 2.718281828459045
tau = 2 * pi
inf = 1e400
nan = abs(inf - inf)


def floor(x, /):
    if ops.defines(x, "__floor__"):
        return x.__floor__()
    return _index(x) if isinstance(x, int) else _floor(x)


def ceil(x, /):
    if ops.defines(x, "__ceil__"):
        return x.__ceil__()
    return _index(x) if isinstance(x, int) else _ceil(x)


def trunc(x, /):
    return x.__trunc__() if ops.defines(x, "__trunc__") else _index(x) if isinstance(x, int) else int(_real(x))


def sqrt(x: float, /):
    if ops.may_catch(ValueError) and x < 0:
        raise ValueError("math domain error" if ops.python_version() < 314 else _host("", "complaint", "math.sqrt", x))
    return _sqrt(x)


_define("def {0}(x: float, /): return {1}(x)", sin="_sin", cos="_cos", atan="_libm_atan", tanh="_libm_tanh")


# The maths library is called where it cannot fail, and Python is asked elsewhere.
_define(
    "def {0}(x: float, /): return _libm_{0}(x) if {1} else _host(0.0, 'math.{0}', x)",
    tan="isfinite(x)",
    asin="-1 <= x <= 1",
    acos="-1 <= x <= 1",
    sinh="-700 < x < 700",
    cosh="-700 < x < 700",
    exp="x < 700",
    expm1="x < 700",
    log1p="x > -1 and x",
    erf="isfinite(x)",
)
_define("def {0}(x, /): return _host(0.0, 'math.{0}', x)", "cbrt", "gamma", "lgamma")


def atan2(y: float, x: float, /):
    return _libm_atan2(y, x)


def copysign(x: float, y: float, /):
    return _copysign(x, y)


def fabs(x, /):
    return abs(_real(x))


def _real(x: float):
    return float(x)


def isfinite(x, /):
    return fabs(x) < inf


def isinf(x, /):
    return fabs(x) == inf


def isnan(x, /):
    return _real(x) != _real(x)


def isclose(a, b, *, rel_tol: float = 1e-09, abs_tol: float = 0.0):
    if rel_tol < 0 or abs_tol < 0:
        raise ValueError("tolerances must be non-negative")
    x, y = _real(a), _real(b)
    gap = abs(y - x)
    return x == y or (
        isfinite(x) and isfinite(y) and (gap <= abs(rel_tol * y) or gap <= abs(rel_tol * x) or gap <= abs_tol)
    )


def log(x, base=_ABSENT, /):
    natural = _libm_log(_real(x)) if _has_plain_log(x) else _host(0.0, "math.log", _for_log(x))
    return natural if base is _ABSENT else natural / log(base)


def log2(x, /):
    return _libm_log2(_real(x)) if _has_plain_log(x) else _host(0.0, "math.log2", _for_log(x))


def log10(x, /):
    return _libm_log10(_real(x)) if _has_plain_log(x) else _host(0.0, "math.log10", _for_log(x))


def _for_log(x):
    """An int has a logarithm even if it is too large for a float."""
    return _index(x) if isinstance(x, int) else _real(x)


def _has_plain_log(x):
    return 0 < _for_log(x) < 1e308


def pow(x, y, /):
    power = _libm_pow(_real(x), _real(y))
    return power if isfinite(power) and isfinite(x) and isfinite(y) else _host(0.0, "math.pow", x, y)


def radians(x, /):
    return _real(x) * (pi / 180)


def degrees(x, /):
    return _real(x) * (180 / pi)


def modf(x: float, /):
    return copysign(0.0 if isinf(x) else x - _trunc(x), x), _trunc(x)


def fmod(x, y, /):
    return _libm_fmod(x, y) if isfinite(x) and isfinite(y) and y else _host(0.0, "math.fmod", x, y)


def hypot(*sides):
    """Python rounds only once, as `sqrt` does where the sum of the squares is exact."""
    squares = 0.0
    for side in sides:
        size = fabs(side)
        squares += size * size if size < 2**20 and size == int(size) else inf
    if squares < 2**42:
        return _sqrt(squares)
    if ops.is_fixed(sides) and len(sides) <= 3:
        return _host(0.0, "math.hypot", *sides)
    return _host(0.0, "spread", "math.hypot", sides)


def dist(p, q, /):
    if ops.is_fixed(p) and ops.is_fixed(q) and len(p) == 2 and len(q) == 2:
        return hypot(_real(p[0]) - _real(q[0]), _real(p[1]) - _real(q[1]))
    if ops.is_fixed(p) and ops.is_fixed(q) and len(p) == 3 and len(q) == 3:
        return hypot(_real(p[0]) - _real(q[0]), _real(p[1]) - _real(q[1]), _real(p[2]) - _real(q[2]))
    return hypot(*[_real(one) - _real(other) for one, other in zip(p, q, strict=True)])


def fsum(items, /):
    return _host(0.0, "math.fsum", list(items))


def gcd(*numbers):
    common = 0
    for number in numbers:
        common = _gcd(common, number)
    return common


def lcm(*numbers):
    common = 1
    for number in numbers:
        common = _lcm(common, number)
    return common


def prod(items, /, *, start=1):
    for item in items:
        start = start * item
    return start


def isqrt(n, /):
    if _index(n) < 0:
        raise ValueError("isqrt() argument must be nonnegative")
    return _whole_root(_index(n))


def _whole_root(n) -> int:
    """The root of the leading half of the bits, and one step of Newton's method, fall at most one too high."""
    if n < 2**52:
        return int(_sqrt(n))
    dropped = n.bit_length() // 4 - 1
    guess = _whole_root(n >> 2 * dropped) << dropped
    root = (guess + n // guess) >> 1
    return root - (root * root > n)


def factorial(n, /):
    return perm(n) if _index(n) >= 0 else _host(0, "math.factorial", n)


def perm(n: int, k: int | None = None, /):
    count = n if k is None else k
    return _host(0, "math.perm", n, k) if n < 0 or not 0 <= count <= n else _product(n - count + 1, n + 1)


def _product(start, stop) -> int:
    """Of a range, by halves, so that the long factors are of like size."""
    if stop - start <= 1 or (stop - start) * stop.bit_length() <= 60:
        return prod(range(start, stop))
    return _product(start, (start + stop) // 2) * _product((start + stop) // 2, stop)


def comb(n: int, k: int, /):
    if _index(n) < 0 or _index(k) < 0:
        return _host(0, "math.comb", n, k)
    if k > n:
        return 0
    taken = min(k, n - k)
    if taken * n.bit_length() > 120:
        return _product(n - taken + 1, n + 1) // _product(1, taken + 1)
    ways = 1
    for done in range(taken):
        ways = ways * (n - done) // (done + 1)
    return ways
