def add(a, b, /):
    return a + b


def sub(a, b, /):
    return a - b


def mul(a, b, /):
    return a * b


def truediv(a, b, /):
    return a / b


def floordiv(a, b, /):
    return a // b


def mod(a, b, /):
    return a % b


def pow(a, b, /):
    return a**b


def lshift(a, b, /):
    return a << b


def rshift(a, b, /):
    return a >> b


def and_(a, b, /):
    return a & b


def or_(a, b, /):
    return a | b


def xor(a, b, /):
    return a ^ b


def lt(a, b, /):
    return a < b


def le(a, b, /):
    return a <= b


def eq(a, b, /):
    return a == b


def ne(a, b, /):
    return a != b


def gt(a, b, /):
    return a > b


def ge(a, b, /):
    return a >= b


def is_(a, b, /):
    return a is b


def is_not(a, b, /):
    return a is not b


def contains(a, b, /):
    return b in a


def getitem(a, b, /):
    return a[b]


def neg(a, /):
    return -a


def pos(a, /):
    return +a


def invert(a, /):
    return ~a


def not_(a, /):
    return not a


def truth(a, /):
    return bool(a)


def abs(a, /):
    return _library_abs(a)


def index(a, /):
    return _index(a)


def concat(a, b, /):
    return a + b if isinstance(a, str | list | tuple | _Bytes) else ops.fault("real('operator', 'concat')(a, b)", a, b)


def countOf(a, b, /):
    return list(a).count(b)


def setitem(a, b, c, /):
    a[b] = c


def delitem(a, b, /):
    del a[b]


def iadd(a, b, /):
    a += b
    return a


def isub(a, b, /):
    a -= b
    return a


def imul(a, b, /):
    a *= b
    return a


def iand(a, b, /):
    a &= b
    return a


def ior(a, b, /):
    a |= b
    return a


def ixor(a, b, /):
    a ^= b
    return a


def ifloordiv(a, b, /):
    a //= b
    return a


def imod(a, b, /):
    a %= b
    return a


def itruediv(a, b, /):
    a /= b
    return a


def ilshift(a, b, /):
    a <<= b
    return a


def irshift(a, b, /):
    a >>= b
    return a


inv = invert


def itemgetter(*keys):
    if len(keys) == 0:
        ops.fault("real('operator', 'itemgetter')()")
    return lambda items: items[keys[0]] if len(keys) == 1 else ops.each(lambda key: items[key], keys)


def attrgetter(*names):
    ops.unsupported("attrgetter is compiled only with literal names")


def methodcaller(name, /, *values, **named):
    ops.unsupported("methodcaller is compiled only with a literal name")
