"""Generators, and the values that pass to and from the one that is being resumed."""

_FINISHED = 0  # As passes/generators.py numbers a generator's states.
_RUNNING = 1
_UNSTARTED = 2
_SENT = [None]
_THROWN = [None]
_MADE_FROM_CLASS = [None]  # An iterator's own `throw` is given the class, if the generator's was.
_RETURNED = [None]  # By the one that ended last. It is kept only in a language where some generator returns a value.
_LEFT = [None]  # The last StopIteration that left one.
_IN_TRACEBACK = []  # The generators in the variables of the functions that an exception has left.


class _generator:
    """Also stands for Python's built-in iterators, which have no `send`, `throw` or `close`."""

    def __iter__(self):
        return self

    def __next__(self):
        if ops.generators_return():
            _keep_returned(None)
        for item in self:
            return item
        raise _ending() if ops.generators_return() else StopIteration

    def send(self, value, /):
        ops.sends()
        state = _state_for(self, "iter([]).send")
        if value is not None and state == _UNSTARTED:
            raise TypeError("can't send non-None value to a just-started generator")
        if state != _FINISHED:
            _SENT[0] = value
        return self.__next__()

    def throw(self, error, value=None, traceback=None, /):
        ops.sends()
        state = _state_for(self, "iter([]).throw")
        if not (ops.is_python(error) or isinstance(error, BaseException | _Halt | type)):
            if ops.any_own_throw():  # A `yield from` would pass it on.
                ops.unsupported("in a file that defines a throw(), a generator's is compiled only with an exception")
            ops.fault("(each for each in '').throw(a)", error)
        thrown = ops.exception(error) if value is None else _made_of(error, value)
        if state == _FINISHED or state == _UNSTARTED:
            _finish(self)
            raise thrown
        if ops.any_own_throw() and isinstance(error, type):
            _MADE_FROM_CLASS[0] = thrown
        _THROWN[0] = thrown
        return self.__next__()

    def close(self):
        _state_for(self, "iter([]).close")
        try:
            self.throw(GeneratorExit())
        except GeneratorExit:
            return None
        except StopIteration as ending:
            return ending.value if ops.python_version() >= 313 else None
        raise RuntimeError("generator ignored GeneratorExit")


def _made_of(cls, value):
    if isinstance(cls, BaseException):
        raise TypeError("instance exception may not have a separate value")
    return value if isinstance(value, cls) else cls(*value) if isinstance(value, tuple) else cls(value)


def _state_for(generator, use):
    """For a method that only a true generator has."""
    if not _is_own(generator):
        _raise_as(AttributeError, use)
    return _state_of(_idle(generator))


def _idle(generator):
    if _state_of(generator) == _RUNNING and _is_own(generator):
        raise ValueError("generator already executing")
    return generator


def _ending():
    value = _returned()
    ending = StopIteration() if value is None else StopIteration(value)
    _keep_returned(None)
    return ending


def _resumed():
    if (error := _thrown()) is not None:
        raise error
    return _received()


def _received():
    value, _SENT[0] = _SENT[0], None
    return value


def _thrown():
    error, _THROWN[0] = _THROWN[0], None
    return error


def _keep_returned(value):
    _RETURNED[0] = value


def _returned():
    value, _RETURNED[0] = _RETURNED[0], None
    return value


def _leaves_generator(error):
    if isinstance(error, StopIteration):
        _LEFT[0] = error
        raise RuntimeError("generator raised StopIteration")


def _delegated(iterator):
    """The items of a `yield from`. An exception that is not for the iterator is left for the outer generator."""
    sent = error = None
    while True:
        try:
            if ops.overrides(iterator, "throw") and error is not None and error is _MADE_FROM_CLASS[0]:
                item = iterator.throw(type(error))
            elif error is not None and _has_throw(iterator):
                item = iterator.throw(error)
            else:
                item = next(iterator) if sent is None else iterator.send(sent)
        except StopIteration as ending:
            _keep_returned(ops.may_return(ending.value))
            return
        yield item
        if ops.any_sends():
            sent, error = _received(), _thrown()
            if isinstance(error, GeneratorExit):
                if _has_close(iterator):
                    iterator.close()
                break
            if error is not None and not _has_throw(iterator):
                break
    if isinstance(error, StopIteration) and ops.python_version() >= 312:
        _keep_returned(ops.may_return(error.value))
    else:
        _THROWN[0] = error


def _has_close(iterator):
    return _is_own(iterator) if isinstance(iterator, _generator) else hasattr(iterator, "close")


def _has_throw(iterator):
    return _is_own(iterator) if isinstance(iterator, _generator) else hasattr(iterator, "throw")


def _close_dropped():
    if _any_dropped():
        _close_all()


def _close_all() -> None:
    """Python only reports an exception that leaves a generator which nothing holds."""
    _cold()
    waiting, held = [], _IN_TRACEBACK.copy()
    while _any_dropped():
        waiting.append(ops.next_dropped())
    while waiting:
        generator = waiting.pop()
        try:
            generator.close()
        except BaseException:
            _finish(generator)
        _IN_TRACEBACK[:] = held
        _close_dropped()


def _hold_in_traceback(value):
    if isinstance(value, _generator):
        _IN_TRACEBACK.append(value)


def _drop_traceback() -> None:
    _IN_TRACEBACK.clear()
