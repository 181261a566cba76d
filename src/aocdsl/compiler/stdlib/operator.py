_define("def {0}(a, b, /): return a {1} b", add="+", sub="-", mul="*", truediv="/", floordiv="//", mod="%", pow="**")
_define("def {0}(a, b, /): return a {1} b", lshift="<<", rshift=">>", and_="&", or_="|", xor="^")
_define("def {0}(a, b, /): return a {1} b", lt="<", le="<=", eq="==", ne="!=", gt=">", ge=">=")
_define("def {0}(a, b, /): return a {1} b", is_="is", is_not="is not")
_define("def {0}(a, /): return {1} a", neg="-", pos="+", invert="~", not_="not")
_define("def {0}(a, b, /): a {1}= b; return a", iadd="+", isub="-", imul="*", itruediv="/", ifloordiv="//", imod="%")
_define("def {0}(a, b, /): a {1}= b; return a", ilshift="<<", irshift=">>", iand="&", ior="|", ixor="^")


def contains(a, b, /):
    return b in a


def getitem(a, b, /):
    return a[b]


def truth(a, /):
    return bool(a)


def abs(a, /):
    return _library_abs(a)


def index(a, /):
    return _index(a)


def setitem(a, b, c, /):
    a[b] = c


def delitem(a, b, /):
    del a[b]


inv = invert


def itemgetter(*keys):
    if len(keys) == 0:
        ops.fault("real('operator', 'itemgetter')()")
    return lambda items: items[keys[0]] if len(keys) == 1 else ops.each(lambda key: items[key], keys)


def attrgetter(*names):
    ops.unsupported("attrgetter is compiled only with literal names")


def methodcaller(name, /, *values, **named):
    ops.unsupported("methodcaller is compiled only with a literal name")
