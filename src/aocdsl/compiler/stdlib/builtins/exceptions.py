"""Python's exceptions, and what becomes of one that nothing catches."""


class BaseException:
    def __init__(self, *args):
        self.args = args

    def __str__(self):
        args = self.args
        return "" if len(args) == 0 else str(args[0]) if len(args) == 1 else str(args)

    def __repr__(self):
        return f"{type(self).__name__}({', '.join(ops.each(repr, self.args))})"

    def __python__(self):
        return _exception_in_python(self)

    def with_traceback(self, traceback, /):
        return self

    @property
    def __cause__(self):
        ops.chains_exceptions()
        return self._cause_

    @__cause__.setter
    def __cause__(self, cause):
        _set_cause(self, cause)

    @property
    def __context__(self):
        ops.chains_exceptions()
        return self._context_

    @__context__.setter
    def __context__(self, context):
        self._context_, self._has_context_ = context, True

    @property
    def __suppress_context__(self):
        ops.chains_exceptions()
        return self._suppresses_

    # These become fields only in a language that asks for one of the three above. See `chaining.py`.
    @_library_constant
    def _cause_():
        return None

    @_library_constant
    def _context_():
        return None

    @_library_constant
    def _suppresses_():
        return False

    @_library_constant
    def _has_context_():
        return False


class _Halt:
    pass


class _Failure(_Halt):
    pass


class _Unwinding:
    """Stands among the classes that are caught for a `finally` or a `with` that would see any exception."""


class SystemExit(BaseException):
    def __init__(self, *args):
        self.args = args
        self.code = args[0] if len(args) == 1 else None if len(args) == 0 else args

    @_library_constant
    def code():
        return None


class KeyError(LookupError):
    def __str__(self):
        return repr(self.args[0]) if len(self.args) == 1 else super().__str__()


_define("class {0}(BaseException): pass", "Exception", "GeneratorExit", "KeyboardInterrupt")
_define("class {0}(Exception): pass", "ArithmeticError", "AssertionError", "AttributeError", "EOFError")
_define("class {0}(Exception): pass", "ImportError", "LookupError", "NameError", "RuntimeError", "TypeError")
_define("class {0}(LookupError): pass", "IndexError")
_define("class {0}(RuntimeError): pass", "NotImplementedError", "RecursionError")
_define("class {0}(ArithmeticError): pass", "OverflowError", "ZeroDivisionError")
_define("class {0}(NameError): pass", "UnboundLocalError")
_define("class {0}(ValueError): pass", "UnicodeError")


class StopIteration(Exception):
    def __init__(self, *args):
        self.args = args
        self.value = args[0] if len(args) > 0 else None
        if len(args) > 0:  # It may end an iterator such as `map`, which then gives this to a `yield from`.
            _keep_returned(ops.may_return(args[0]))

    @_library_constant
    def value():
        return None


class ValueError(Exception):
    @_library_constant
    def _sought_():
        return None  # Or a tuple of the item that a list does not have.


class SyntaxError(Exception):
    def __init__(self, *args):
        self.args = args
        if len(args) > 0:
            self.msg = args[0]
        if len(args) == 2:
            self.filename, self.lineno, self.offset, self.text = args[1][0], args[1][1], args[1][2], args[1][3]
            if len(args[1]) > 5:
                self.end_lineno, self.end_offset = args[1][4], args[1][5]

    def __str__(self):
        place = [self.filename.rpartition("/")[2]] if isinstance(self.filename, str) else []
        if type(self.lineno) is int:
            place.append(f"line {self.lineno}")
        return f"{self.msg} ({', '.join(place)})" if place else str(self.msg)

    @_library_constant
    def msg():
        return None

    @_library_constant
    def filename():
        return None

    @_library_constant
    def lineno():
        return None

    @_library_constant
    def offset():
        return None

    @_library_constant
    def text():
        return None

    @_library_constant
    def end_lineno():
        return None

    @_library_constant
    def end_offset():
        return None

    @_library_constant
    def _mistakes_():
        """If it comes from `parse`: all that is wrong with the text."""
        return None


class _Traceback:
    """What an `__exit__` is given. None of its attributes compiles."""

    def __repr__(self):
        return f"<traceback object at {hex(id(self))}>"


def _raise(error, message) -> Never:
    _cold()
    raise error(message)


def _end(message) -> Never:
    """For an exception that nothing can catch."""
    _cold()
    _fail(message)


def _raise_as(error, code, *values) -> Never:
    """Raise an exception in the words that Python has for some code, which calls the values `x`, `y` and `z`."""
    _cold()
    _raise_about(error, code, "", "", values)


def _raise_about(error, code, first, second, values) -> Never:
    """The code also has two stand-ins, `a` and `b`. See `job/stand_ins.py`."""
    _cold()
    words = _item(_host_list("", "fault", ops.may_catch(error), code, first, second, values), 0)
    _raise(error, words) if ops.may_catch(error) else _end(words)


def _raise_by_tags(error, code, first, second) -> Never:
    _cold()
    _raise_about(error, code, _stand_in_by_tag(first), _stand_in_by_tag(second), ())


def _stand_in_by_tag(tag) -> str:
    _cold()
    return ops.stand_in_by_tag(tag)


def _refuse(error, message):
    """Raise an exception, which has other words if nothing catches it."""
    if ops.may_catch(error):
        raise error
    fail(message)


def _take_exit_code(code):
    if isinstance(code, int):
        if code and not _is_quiet():  # A rerun's code is not the run's.
            _host(None, "exit", int(code))
    elif code is not None:
        _end(str(code))


def _uncaught(error):
    if ops.is_python(error):
        _uncaught_in_python(error)
    elif isinstance(error, _Failure):
        _end(str(error))
    elif isinstance(error, _Halt):
        return
    elif isinstance(error, SystemExit) and _is_running():
        _take_exit_code(error.code)
    elif type(error) is ValueError and (sought := error._sought_) is not None:
        _end(f"{sought[0]!r} is not there")
    elif type(error) is RecursionError and str(error) == _TOO_DEEP:
        _too_deep()
    else:
        if ops.parsing("is_used") and isinstance(error, SyntaxError) and error._mistakes_:
            _host(None, "blame", error._mistakes_)
        _fail(_host("", "explanation", type(error).__name__, ops.library_name(error), str(error)))
