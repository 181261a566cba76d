"""The exception that is being handled, how one exception leads to another, and groups of them."""

_HANDLED = [None]
_RAISED_LAST = [None]  # By a `raise` that names it.


def _as_cause(cause):
    return None if cause is None else ops.exception(cause)


def _set_cause(error, cause):
    if ops.defines(error, "_cause_"):
        error._cause_, error._suppresses_ = cause, True
    else:
        error.__cause__ = cause


def _raising(error):
    _RAISED_LAST[0] = error
    if ops.defines(error, "_context_"):
        error._has_context_ = False
        _note_context(error)


def _note_context(error):
    """What the library raises gets its context at the first handler or cleanup that it meets."""
    if ops.is_python(error) and _HANDLED[0] is not None and _HANDLED[0] is not error and error.__context__ is None:
        error.__context__ = _HANDLED[0]
    if not ops.defines(error, "_context_") or error._has_context_:
        return
    error._has_context_, link = True, _HANDLED[0]
    if link is not None and link is not error:
        error._context_ = link
        while ops.defines(link, "_context_"):  # As in Python, a chain never leads back to its start.
            if link._context_ is error:
                link._context_ = None
            link = link._context_


def _begin_handling(error):
    _note_context(error)
    outer = _HANDLED[0]
    if isinstance(error, BaseException):
        _HANDLED[0] = error
    return outer


def _exchange_handled(error):
    old, _HANDLED[0] = _HANDLED[0], error
    return old


def _handled_exception():
    ops.chains_exceptions()
    return _HANDLED[0]


def _active_exception():
    error = _handled_exception()
    return RuntimeError("No active exception to reraise") if error is None else error


class BaseExceptionGroup(BaseException):
    def __init__(self, message: str, exceptions, /):
        self.args, self.message, self.exceptions = (message, exceptions), message, tuple([each for each in exceptions])
        if not isinstance(self, Exception):
            ops.unsupported("BaseExceptionGroup() is not compiled")
        if len(exceptions) == 0:
            raise ValueError("second argument (exceptions) must be a non-empty sequence")
        for index, each in enumerate(self.exceptions):
            if not isinstance(each, BaseException):
                raise ValueError(f"Item {index} of second argument (exceptions) is not an exception")
            if not isinstance(each, Exception):
                raise TypeError("Cannot nest BaseExceptions in an ExceptionGroup")

    def __str__(self):
        count = len(self.exceptions)
        return f"{self.message} ({count} sub-exception{'' if count == 1 else 's'})"

    def derive(self, exceptions, /):
        return ExceptionGroup(self.message, exceptions)

    def subgroup(self, condition, /):
        return self.split(condition)[0]

    def split(self, condition, /):
        if _meets(self, condition):
            return self, None
        met, rest = [], []
        for each in self.exceptions:
            if isinstance(each, BaseExceptionGroup):
                one, other = each.split(condition)
            else:
                one, other = (each, None) if _meets(each, condition) else (None, each)
            if one is not None:
                met.append(one)
            if other is not None:
                rest.append(other)
        return _derived(self, met), _derived(self, rest)


class ExceptionGroup(BaseExceptionGroup, Exception):
    pass


def _meets(error, condition):
    return isinstance(error, condition) if isinstance(condition, type | tuple) else bool(condition(error))


def _derived(group, exceptions):
    if not exceptions:
        return None
    made = group.derive(exceptions)
    made._cause_, made._context_, made._has_context_ = group._cause_, group._context_, True
    return made


def _is_within(error, whole):
    if isinstance(whole, BaseExceptionGroup):
        return any(_is_within(error, each) for each in whole.exceptions)
    return error is whole


class _Parts:
    """An exception on its way through the `except*` clauses of a `try`."""

    def __init__(self, error):
        if not isinstance(error, BaseException):
            raise error
        _note_context(error)
        self.whole = self.rest = error
        self.taken, self.new, self.unhandled = None, [], []

    def take(self, classes):
        rest = self.rest
        self.taken = _RAISED_LAST[0] = None
        if isinstance(rest, BaseExceptionGroup):
            self.taken, self.rest = rest.split(classes)
        elif isinstance(rest, classes):
            self.taken, self.rest = ExceptionGroup("", (rest,)), None
        return self.taken

    def add_failure(self, error):
        if not isinstance(error, BaseException):
            raise error
        is_again = error is self.taken and error is not _RAISED_LAST[0]
        (self.unhandled if is_again else self.new).append(error)

    def finish(self):
        """What is unhandled keeps the shape that it had in the whole group."""
        whole, unhandled, errors = self.whole, self.unhandled, self.new
        if self.rest is not None:
            unhandled.append(self.rest)
        if unhandled and isinstance(whole, BaseExceptionGroup):
            errors.append(whole.subgroup(lambda one: any(_is_within(one, each) for each in unhandled)))
        else:
            errors += unhandled
        if errors:
            raise errors[0] if len(errors) == 1 else ExceptionGroup("", errors)
