"""Which equal arguments share an entry of a cache."""

from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache
from http import HTTPMethod, HTTPStatus


@cache
def shown(value):
    return repr(value)


print(shown(200), shown(HTTPStatus.OK), shown(200.0), shown(Decimal(200)), shown(Fraction(200)))
print(shown("GET"), shown(HTTPMethod.GET), shown(2.5), shown(Decimal("2.5")), shown((1,)), shown((1.0,)))
print(shown(2**70), shown(float(2**70)), shown(True), shown(1), shown(None), shown.cache_info())


@cache
def best(time, at="a", left=frozenset("abc")):
    """It is called with one argument and with three, whose keys must not be taken for each other."""
    return max([time + best(time - 1.5, each, left - {each}) for each in left if each != at], default=0)


print(best(9), best(9.0, left=frozenset("bc")), best(9, "a"), best.cache_info())


@lru_cache(40)
def steps(n):
    return 0 if n == 1 else 1 + steps(3 * n + 1 if n % 2 else n // 2)


@lru_cache(3, typed=True)
def halved(n, by=2):
    return n / by


print([steps(n) for n in range(1, 60)], steps.cache_info())
print([halved(n) for n in (1, 1.0, True, 1, 2, 1.0, 1)], halved(1, by=4), halved.cache_info())
