from math import e, inf, pi, tau  # noqa: F401


def phase(z, /):
    return _host(0.0, "cmath.phase", z)


def polar(z, /):
    return abs(complex(z)), phase(z)


def rect(r, phi, /):
    return _by_host("cmath.rect", r, phi)


def exp(z, /):
    return _by_host("cmath.exp", z)


def sqrt(z, /):
    return _by_host("cmath.sqrt", z)
