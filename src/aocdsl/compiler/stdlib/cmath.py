from math import e, inf, pi, tau  # noqa: F401


def phase(z, /):
    return _host(0.0, "cmath.phase", z)


def polar(z, /):
    angle = phase(z)  # It checks the argument's type.
    return abs(complex(z)), angle


def rect(r, phi, /):
    return _by_host("cmath.rect", r, phi)


def exp(z, /):
    return _by_host("cmath.exp", z)


def sqrt(z, /):
    return _by_host("cmath.sqrt", z)
