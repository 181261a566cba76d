"""Which equal arguments share an entry of a cache."""

from decimal import Decimal
from fractions import Fraction
from functools import cache
from http import HTTPMethod, HTTPStatus


@cache
def shown(value):
    return repr(value)


print(shown(200), shown(HTTPStatus.OK), shown(200.0), shown(Decimal(200)), shown(Fraction(200)))
print(shown("GET"), shown(HTTPMethod.GET), shown(2.5), shown(Decimal("2.5")), shown((1,)), shown((1.0,)))
print(shown(2**70), shown(float(2**70)), shown(True), shown(1), shown(None), shown.cache_info())
