"""Python's exceptions, and what becomes of one that nothing catches."""


class BaseException:
    def __init__(self, *args):
        self.args = args

    def __str__(self):
        args = self.args
        return "" if len(args) == 0 else str(args[0]) if len(args) == 1 else str(args)

    def __repr__(self):
        return f"{type(self).__name__}({', '.join(ops.each(repr, self.args))})"


class _Halt:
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


class Exception(BaseException):
    pass


class KeyboardInterrupt(BaseException):
    pass


class ArithmeticError(Exception):
    pass


class AssertionError(Exception):
    pass


class AttributeError(Exception):
    pass


class EOFError(Exception):
    pass


class ImportError(Exception):
    pass


class IndexError(LookupError):
    pass


class LookupError(Exception):
    pass


class NameError(Exception):
    pass


class NotImplementedError(RuntimeError):
    pass


class OverflowError(ArithmeticError):
    pass


class RecursionError(RuntimeError):
    pass


class RuntimeError(Exception):
    pass


class StopIteration(Exception):
    def __init__(self, *args):
        self.args = args
        self.value = args[0] if len(args) > 0 else None

    @_library_constant
    def value():
        return None


class TypeError(Exception):
    pass


class UnboundLocalError(NameError):
    pass


class UnicodeError(ValueError):
    pass


class ValueError(Exception):
    pass


class ZeroDivisionError(ArithmeticError):
    pass


class SyntaxError(Exception):
    def __str__(self):
        return str(self.args[0]) if len(self.args) == 1 else ops.decline("a SyntaxError with details is shown")


class _Unworded:
    """A value that only Python can make: the message of some exceptions, or a traceback."""

    def __eq__(self, other):
        return ops.decline("an error is compared that only Python can word")

    def __repr__(self):
        return ops.decline("an error is shown that only Python can word")


def _raise_TypeError() -> Never:
    raise TypeError(_Unworded())


def _raise_AttributeError() -> Never:
    raise AttributeError(_Unworded())


def _refuse(error, message):
    """Raise an exception, which has other words if nothing catches it."""
    if ops.may_catch(error):
        raise error
    fail(message)


def _check_cause(cause):
    """For `raise ... from cause`. The cause is not kept, so `__cause__` does not compile."""
    if cause is not None:
        ops.exception(cause)


def _leaves_generator(error):
    if isinstance(error, StopIteration):
        ops.decline("StopIteration leaves a generator")


def _uncaught(error):
    if isinstance(error, _Halt):
        return
    if isinstance(error, SystemExit):
        if not _is_running() or not (error.code is None or error.code == 0):
            ops.decline("the run exits with a failure")
    elif isinstance(error, StopIteration):
        ops.decline("nothing catches a StopIteration, which may have left a generator")
    elif isinstance(error, AttributeError):
        ops.decline("nothing catches an AttributeError, which __getattr__ may have")
    elif type(error) is RecursionError and str(error) == _TOO_DEEP:
        _too_deep()
    else:
        _fail(_host("", "explanation", type(error).__name__, ops.library_name(error), str(error)))
