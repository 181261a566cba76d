"""Generators, and the values that pass to and from the one that is being resumed."""

_RUNNING = 1  # As the C writer numbers a generator's states.
_SENT = [None]
_THROWN = [None]
_RETURNED = [None]  # By the one that ended last. It is kept only in a language where some generator returns a value.


class _generator:
    def __iter__(self):
        return self

    def __next__(self):
        if ops.generators_return():
            _keep_returned(None)
        for item in self:
            return item
        raise _ending() if ops.generators_return() else StopIteration

    def send(self, value):
        ops.sends()
        _SENT[0] = value
        if ops.generators_return():
            _keep_returned(None)
        for item in self:
            return item if _received() is None else ops.decline("a value is sent that no yield is waiting for")
        _SENT[0] = None
        raise _ending() if ops.generators_return() else StopIteration


def _ending():
    value = _returned()
    return StopIteration() if value is None else StopIteration(value)


def _received():
    value, _SENT[0] = _SENT[0], None
    return value


def _expect_nothing_sent():
    if _SENT[0] is not None:
        ops.decline("a value is sent that no yield is waiting for")


def _thrown():
    error, _THROWN[0] = _THROWN[0], None
    return error


def _keep_returned(value):
    _RETURNED[0] = value


def _lose_returned():
    """Some of Python's own iterators pass on the StopIteration of a generator within them, and some do not."""
    if _RETURNED[0] is not None:
        _RETURNED[0] = _ABSENT


def _returned():
    value, _RETURNED[0] = _RETURNED[0], None
    return ops.decline("what a generator returns may pass through an iterator") if value is _ABSENT else value


def _lent(generator):
    """For a `yield from` over a generator that other code may hold too.

    Python closes it if the outer one is dropped unfinished. So between items it counts as running, and any other use
    of it hands the run back.
    """
    for item in generator:
        state = _exchange_state(generator, _RUNNING)
        yield item
        _exchange_state(generator, state)


def _delegate(items):
    """For a `yield from` whose value is used."""
    iterator = iter(items)
    _RETURNED[0] = None
    return iterator if isinstance(iterator, _generator) else ops.decline("an iterator's last value is asked for")
