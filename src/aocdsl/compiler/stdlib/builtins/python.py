"""Python objects. See `infer/python.py` for what crosses, and `native/bridge.py` for the functions that are named here.

`_python(name, ...)` calls one. `_python_taking_items` is for a function that keeps no argument, but perhaps its items,
and `_python_copying` for one that neither keeps nor changes anything. The name must be a literal.

A def called `_python_NAME` takes the place of the built-in `NAME` or `_NAME` where a Python object is given for a
parameter whose name begins with `python`.
"""


class _Python:
    """The special methods that syntax and the library call. Any other method is the object's own."""

    def __iter__(self):
        source, index = _source_of(self), 0
        _retry()
        while True:
            item = _next_of(source, index)
            if _has_ended():
                return
            index = _wrapping_add(index, 1)
            yield item

    def __next__(self):
        return _python("next", self)

    def __len__(self):
        return _int_of(_python_copying("len", self))

    def __contains__(self, item):
        return _is_true(_python_copying("operator.contains", self, item))

    def __getitem__(self, key):
        return _python("operator.getitem", self, key)

    def __setitem__(self, key, value):
        _python("operator.setitem", self, key, value)

    def __delitem__(self, key):
        _python("operator.delitem", self, key)

    def __getslice__(self, start, stop, step):
        return self[_python_copying("slice", start, stop, step)]

    def __setslice__(self, start, stop, step, items):
        _python_taking_items("operator.setitem", self, _python_copying("slice", start, stop, step), items)

    def __delslice__(self, start, stop, step):
        del self[_python_copying("slice", start, stop, step)]

    def __neg__(self):
        return _python_copying("operator.neg", self)

    def __pos__(self):
        return _python_copying("operator.pos", self)

    def __invert__(self):
        return _python_copying("operator.invert", self)

    def __abs__(self):
        return _python_copying("abs", self)


def _python_int(python, base=_ABSENT):
    return _int_of(_python_copying("int", python) if base is _ABSENT else _python_copying("int", python, base))


def _python_float(python):
    return _float_of(_python_copying("float", python))


def _python_str(python, *more, **named):
    return _str_of(_python_copying("str", python, *more, **named))


def _python_format(python, spec="", /):
    return _str_of(_python_copying("format", python, spec))


def _python_percent_integer(python, spec):
    digits = _str_of(_python_copying("operator.mod", "%" + spec[-1], (python,)))
    return _format(int(digits, 16 if spec[-1] in "xX" else 8 if spec[-1] == "o" else 10), spec)


def _python_percent_float(python, spec):
    return _format(_float_of(python), spec)


def _python_ord(python):
    return _int_of(_python_copying("ord", python))


def _python_chr(python):
    return chr(_int_of(python))


def _python_round(python, ndigits=None):
    return _python_copying("round", python, ndigits)


def _python_pow(python_base, python_exp, python_mod=None):
    return _python_copying("pow", python_base, python_exp, python_mod)


def _python_divmod(python_a, python_b):
    pair = _python_copying("divmod", python_a, python_b)
    return pair[0], pair[1]


def _python_callable(python):
    return _is_true(_python_copying("callable", python))


def _python_range(python_first, python_stop=_ABSENT, python_step=1):
    if python_stop is _ABSENT:
        return range(_int_of(python_first))
    return range(_int_of(python_first), _int_of(python_stop), _int_of(python_step))


def _python_iter(python, sentinel=_ABSENT):
    """No limit could stop a loop in CPython's own C over `iter(function, sentinel)`."""
    if sentinel is _ABSENT:
        return _as_python(_python("iter", python))
    if not callable(python):
        _python("iter", python, None)  # This raises Python's own TypeError.
    return _until(python, sentinel)


def _python_next(python, default=_ABSENT):
    if default is _ABSENT:
        return _python("next", python)
    item = _next_of(_as_python(_python("iterator", python)))
    return default if _has_ended() else item


def _python_reversed(python):
    return _python("reversed", python)


def _python_index(python):
    return _int_of(python)


def _python_is_index(python):
    return True  # Or else `_index` raises Python's TypeError.


def _python_text(python):
    return _str_of(python)


def _python_iterator(python):
    return python.__iter__()


def _python_as_it_is(python):
    return list(python)


def _python_append(python, item):
    python.append(item)


def _python_include(python, item):
    python.add(item)


def _python_append_all(python_made, python_items):
    for item in python_items:
        _append(python_made, item)


def _python_include_all(python_made, python_items):
    for item in python_items:
        _include(python_made, item)


def _python_spread_entries(python_made, python_entries):
    for key in python_entries.keys():
        python_made[key] = python_entries[key]


def _python_named_rest(python, unfilled):
    named = _python_taking_items("dict", **python)
    return {_str_of(name): named[name] for name in named if _str_of(name) not in unfilled}


def _python_unpacked(python, count, or_more, is_assignment):
    listed = []
    for item in python:
        listed.append(item)
        if len(listed) > count and not or_more:
            break
    if len(listed) < count or (len(listed) > count and not or_more):
        _misfit(len(listed), count, or_more, False, 0)
    return listed


def _python_enter_with(python):
    return _python("enter", python)


def _python_leave_with(python):
    _python("leave", python, None)


def _python_exit_with(python, error):
    return _is_true(_python("leave", python, _stopping(error, False) if isinstance(error, _Halt) else error))


def _stopping(stop, is_raised):
    return _python("stopping", str(stop) if isinstance(stop, _Failure) else None, is_raised)


def _class_has(value, name):
    return ops.is_python(value) and _is_true(_python_copying("hasattr", _python_copying("type", value), name))


_MISSING = _as_python(_python("object"))


def _missing():
    """A default for Python's `getattr`, since asking `hasattr` first would run a property twice."""
    return _MISSING


def _is_missing(value):
    return value is _MISSING


def _base_class(value):
    return ops.base_class(value)


def _matched_parts(subject, cls, written):
    if not ops.is_python(cls):
        ops.unsupported("a class pattern is compiled only with the name of a class")
    return _python("operator.call", _python("matcher", written), subject, cls)


def _template(*parts):
    return _python("string.templatelib.Template", *parts)


def _interpolation(value, expression, conversion, spec):
    return _python("string.templatelib.Interpolation", value, expression, conversion, spec)


def _uncaught_in_python(error):
    if isinstance(error, SystemExit) and _is_running():
        _take_exit_code(error.code)
    else:
        _end(_str_of(_python("explain", error)))


def _exception_in_python(error):
    arguments = ops.each(_plain_or_shown, error.args)
    return _python("exception", type(error).__name__, ops.base_class(error), str(error), arguments)


def _plain_or_shown(value):
    if ops.is_python(value) or value is None or type(value) is str or type(value) is int or type(value) is float:
        return value
    return repr(value)


def _hook_python(value):
    return ops.as_python(value)


def _hook_constant(held):
    return ops.as_python(held[0])


def _hook_call(closure):
    """What Python's call of a compiled function runs."""
    try:
        _give(ops.crossed(closure()))
    except (BaseException, _Halt) as error:
        _throw(_as_python(_stopping(error, True) if isinstance(error, _Halt) else ops.crossed(error)), error)


def _function_in_python(function):
    call = ops.callback(lambda: ops.called_back(function))
    return _python("function", _identity(function), call, *ops.signature(function))


def _callable_in_python(function):
    """For what has no def of its own, such as a bound method or a Block."""
    if isinstance(function, Block):
        return _python("function", 0, ops.callback(lambda: function()), "Block", "")
    return _python("function", 0, ops.callback(lambda: function(*_as_python(_argument(0)))), "compiled", "*values")


def _generator_in_python(generator):
    def resume():
        for item in generator:
            return (item,)
        return ()

    def send_or_throw():
        sent, error = _argument(0), _argument(1)
        try:
            return True, ops.crossed(generator.send(sent) if error is None else generator.throw(_as_python(error)))
        except StopIteration as ending:
            return False, ops.crossed(ending.value)

    if ops.may_be_def(generator) and _is_own(generator):
        return _python("aocdsl.native.generator.CompiledGenerator", ops.callback(send_or_throw))
    return _python("generator", ops.callback(resume))
