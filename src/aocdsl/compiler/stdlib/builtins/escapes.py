"""What the runtime leaves to compiled code. See `infer/escapes.py`."""


def _raise_pending() -> Never:
    """Make an exception of the error that has come back to a guard."""
    _cold()
    name, text = _error_class(), _error_text()
    _raise_if(AttributeError, name, text)
    _raise_if(IndexError, name, text)
    _raise_if(KeyError, name, text)
    if ops.may_catch(OverflowError) and name == "OverflowError" and text.startswith("(34, '"):  # C's ERANGE.
        _forget_error()
        raise OverflowError(34, text[6:-2])
    _raise_if(OverflowError, name, text)
    _raise_if(TypeError, name, text)
    _raise_if(ValueError, name, text)
    _raise_if(ZeroDivisionError, name, text)
    _fail_pending()


def _raise_if(error, name, text):
    if ops.may_catch(error) and name == error.__name__:
        _forget_error()
        raise error(text)


def _meet_eq(pair):
    first, second = pair
    return bool(second == first if ops.is_python(first) else first == second)


_define("def {0}(pair): return ops.verdict(pair[0] {1} pair[1])", _meet_lt="<", _meet_le="<=")
_define("def {0}(pair): return ops.verdict(pair[0] {1} pair[1])", _meet_gt=">", _meet_ge=">=")


def _meet_repr(pair):
    value = pair[0]
    if value is None or isinstance(value, bool):
        return ""
    if isinstance(value, type):
        return ops.class_text(value)
    title = ops.title(value)
    return f"{title}{hex(_place_of(value))}>" if title.endswith(" at ") else title


def _method_text(path, owner):
    return f"<bound method {path} of {owner!r}>"


def _built_in_method_text(name, owner):
    return f"<built-in method {name} of {type(owner).__name__} object at {hex(_place_of(owner))}>"


def _fitting_a_float(number) -> int:
    """Anything larger is rounded to infinity."""
    if -(2**60) < number < 2**60 or abs(number) < (1 << 1024) - (1 << 970):
        return number
    return ops.fault("float(1 << 1024)")
