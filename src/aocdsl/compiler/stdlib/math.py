pi = 3.141592653589793
e = 2.718281828459045
tau = 2 * pi
inf = 1e400
nan = inf - inf


def floor(x, /):
    return +x if isinstance(x, int) else _floor(x) if isinstance(x, float) else x.__floor__()


def ceil(x, /):
    return +x if isinstance(x, int) else _ceil(x) if isinstance(x, float) else x.__ceil__()


def trunc(x, /):
    return int(x) if isinstance(x, int | float) else ops.decline("trunc() takes a number")


def sqrt(x, /):
    if x < 0 and ops.python_version() < 314:
        raise ValueError("math domain error")
    return _sqrt(x)


def sin(x, /):
    return _sin(x)


def cos(x, /):
    return _cos(x)


def tan(x, /):
    return _tan(x) if isfinite(x) else _host(0.0, "math.tan", x)


def atan(x, /):
    return _atan(x)


def atan2(y, x, /):
    return _atan2(y, x)


def copysign(x, y, /):
    return _copysign(x, y)


def fabs(x, /):
    return abs(_real(x))


def _real(x):
    return float(x) if isinstance(x, int | float) else ops.decline("a real number is required")


def isfinite(x, /):
    return fabs(x) < inf


def isinf(x, /):
    return fabs(x) == inf


def isnan(x, /):
    return _real(x) != _real(x)


def isclose(a, b, *, rel_tol=1e-09, abs_tol=0.0):
    gap = fabs(_real(b) - _real(a))
    return a == b or (gap < inf and (gap <= fabs(rel_tol * b) or gap <= fabs(rel_tol * a) or gap <= abs_tol))


def exp(x, /):
    return _exp(x) if x < 700 else _host(0.0, "math.exp", x)


def log(x, base=None, /):
    natural = _log(x) if x > 0 else _host(0.0, "math.log", x)
    return natural if base is None else natural / log(base)


def log2(x, /):
    return _log2(x) if x > 0 else _host(0.0, "math.log2", x)


def log10(x, /):
    return _log10(x) if x > 0 else _host(0.0, "math.log10", x)


def pow(x, y, /):
    return _real(x) ** _real(y) if x > 0 else _host(0.0, "math.pow", x, y)


def radians(x, /):
    return _real(x) * (pi / 180)


def degrees(x, /):
    return _real(x) * (180 / pi)


def asin(x, /):
    return _asin(x) if -1 <= x <= 1 else _host(0.0, "math.asin", x)


def acos(x, /):
    return _acos(x) if -1 <= x <= 1 else _host(0.0, "math.acos", x)


def tanh(x, /):
    return _tanh(x)


def sinh(x, /):
    return _host(0.0, "math.sinh", x)


def cosh(x, /):
    return _host(0.0, "math.cosh", x)


def cbrt(x, /):
    return _host(0.0, "math.cbrt", x)


def log1p(x, /):
    return _host(0.0, "math.log1p", x)


def expm1(x, /):
    return _host(0.0, "math.expm1", x)


def erf(x, /):
    return _host(0.0, "math.erf", x)


def gamma(x, /):
    return _host(0.0, "math.gamma", x)


def lgamma(x, /):
    return _host(0.0, "math.lgamma", x)


def modf(x, /):
    fraction, whole = _host_list(0.0, "all", "math.modf", x)
    return fraction, whole


def ldexp(x, i, /):
    return _host(0.0, "math.ldexp", x, i)


def fmod(x, y, /):
    return _fmod(x, y) if isfinite(x) and isfinite(y) and y else _host(0.0, "math.fmod", x, y)


def hypot(*sides):
    """Python rounds only once, as `sqrt` does where the sum of the squares is exact."""
    squares = 0.0
    for side in sides:
        size = fabs(side)
        squares += size * size if size < 2**20 and size == int(size) else inf
    return _sqrt(squares) if squares < 2**42 else _host(0.0, "spread", "math.hypot", sides)


def dist(p, q, /):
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
    root = int(_sqrt(n))
    while root and root > n // root:
        root -= 1
    return root + (root + 1 <= n // (root + 1))


def factorial(n, /):
    return perm(n) if _index(n) >= 0 else _host(0, "math.factorial", n)


def perm(n, k=None, /):
    count = n if k is None else k
    return _host(0, "math.perm", n, k) if n < 0 or not 0 <= count <= n else prod(range(n - count + 1, n + 1))


def comb(n, k, /):
    if _index(n) < 0 or _index(k) < 0:
        return _host(0, "math.comb", n, k)
    ways = int(k <= n)
    for taken in range(min(k, n - k)):
        common = _gcd(ways, taken + 1)  # Dividing first keeps every product within the answer's size.
        ways = ways // common * ((n - taken) // ((taken + 1) // common))
    return ways
