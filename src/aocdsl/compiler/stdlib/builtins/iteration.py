"""Ranges, and the built-ins that take any iterable."""

_BEYOND = 2**59  # An index that no sequence reaches.


class range(_Record):
    start: int
    stop: int
    step: int

    def __new__(cls, first: int, stop: int = _ABSENT, step: int = 1, /):
        if step == 0:
            raise ValueError("range() arg 3 must not be zero")
        if stop is _ABSENT:
            return _record(cls, 0, _index(first), 1)
        return _record(cls, _index(first), _index(stop), _index(step))

    def __iter__(self):
        value, left = self.start, _range_rounds(self.start, self.stop, self.step)
        while left:
            yield value
            value, left = _range_next(value, self.start, self.step), _wrapping_add(left, -1)

    def __reversed__(self):
        value, left = self.start + self._length() * self.step, _range_rounds(self.start, self.stop, self.step)
        while left:
            value, left = value - self.step, _wrapping_add(left, -1)
            yield value

    def __len__(self):
        return _word(self._length())

    def _length(self):
        return _range_length(self.start, self.stop, self.step)

    def __bool__(self):
        return self.start < self.stop if self.step > 0 else self.stop < self.start

    def __contains__(self, value):
        if not isinstance(value, int):
            return _is_among(value, self)
        number = _index(value)
        is_within = self.start <= number < self.stop if self.step > 0 else self.stop < number <= self.start
        return is_within and (number - self.start) % self.step == 0

    def __getitem__(self, index: int):
        length = self._length()
        if not -length <= index < length:
            raise IndexError("range object index out of range")
        return self.start + (index + length if index < 0 else index) * self.step

    def __getslice__(self, start: int | None, stop: int | None, step: int | None):
        stride, length = 1 if step is None else step, self._length()
        if stride == 0:
            raise ValueError("slice step cannot be zero")
        lowest, highest = (0, length) if stride > 0 else (-1, length - 1)
        first = (lowest if stride > 0 else highest) if start is None else _clamped(start, length, lowest, highest)
        last = (highest if stride > 0 else lowest) if stop is None else _clamped(stop, length, lowest, highest)
        return range(self.start + first * self.step, self.start + last * self.step, self.step * stride)

    def __python__(self):
        return _python_copying("range", self.start, self.stop, self.step)

    def _normalised(self):
        length = self._length()
        return length, self.start if length else 0, self.step if length > 1 else 0

    def __eq__(self, other):
        return self._normalised() == other._normalised() if isinstance(other, range) else NotImplemented

    def __hash__(self):
        return _host(0, "range_hash", self.start, self.stop, self.step)

    def __repr__(self):
        return f"range({self.start}, {self.stop}{'' if self.step == 1 else f', {self.step}'})"


def _clamped(bound, length, lowest, highest):
    return max(lowest, min(bound + length if bound < 0 else +bound, highest))


def len(items, /):
    length = _index(items.__len__())
    if ops.overrides(items, "__len__") and length < 0:
        raise ValueError("__len__() should return >= 0")
    return _word(length, True) if ops.overrides(items, "__len__") else length


def iter(items, sentinel=_ABSENT, /):
    if sentinel is not _ABSENT:
        return _until(items, sentinel) if callable(items) else ops.fault("iter(a, 0)", items)
    if ops.defines(items, "__getitem__") and not ops.defines(items, "__iter__"):
        return _by_index(items)
    if not ops.overrides(items, "__iter__"):
        return items.__iter__()
    iterator = items.__iter__()
    return iterator if ops.defines(iterator, "__next__") else ops.fault("iter(giving('__iter__', a))", iterator)


def _until(function, sentinel):
    _retry()
    while not _is_same(value := function(), sentinel):
        yield value


def _by_index(items):
    index = 0
    _retry()
    while True:
        try:
            item = items[index]
        except IndexError:
            return
        yield item
        index += 1


def next(iterator, default=_ABSENT, /):
    if default is _ABSENT:
        return iterator.__next__()
    for item in iterator if isinstance(iterator, _generator) else _drained(iterator):
        return item
    return default


def reversed(items, /):
    iterator = items.__reversed__() if ops.defines(items, "__reversed__") else _backwards(items)
    if ops.overrides(items, "__reversed__") and not (ops.is_python(iterator) or ops.defines(iterator, "__next__")):
        ops.unsupported("reversed() is not compiled for a __reversed__ that gives no iterator")
    for item in iterator:
        yield item


def _backwards(items):
    if not (isinstance(items, str) or ops.defines(items, "__getitem__")):
        ops.fault("reversed(a)", items)
    for index in range(len(items) - 1, -1, -1):
        if isinstance(items, bytearray) or ops.overrides(items, "__getitem__"):
            try:
                item = items[index]
            except IndexError:
                return
        else:
            item = items[index]
        yield item


def enumerate(iterable, start=0):
    number = _index(start)
    _relay()
    for item in iterable:
        yield number, item
        number += 1


def zip(*iterables, strict=_ABSENT):
    _relay()
    if not ops.is_fixed(iterables) and strict is _ABSENT and ops.holds_only(iterables, "list tuple str"):
        yield from _columns(iterables)
    elif not ops.is_fixed(iterables):
        yield from _zip_many(iterables, strict)
    elif len(iterables) == 2 and (
        type(iterables[1]) is list or type(iterables[1]) is str or type(iterables[1]) is tuple
    ):
        yield from _zip_by_index(iterables[0], iterables[1], strict)
    elif len(iterables) == 2:
        yield from _zip_two(iterables[0], _iterator(iterables[1]), strict, 1)
    elif len(iterables) == 3 and strict is not _ABSENT:
        for (one, two), three in _zip_two(
            zip(iterables[0], iterables[1], strict=strict), _iterator(iterables[2]), strict, 2
        ):
            yield one, two, three
    elif len(iterables) == 3:
        for one, (two, three) in _zip_two(iterables[0], zip(iterables[1], iterables[2]), strict, 1):
            yield one, two, three
    elif len(iterables) == 1:
        for item in iterables[0]:
            yield (item,)
    else:
        yield from _zip_many(iterables, strict)


def _iterator(items):
    """`iter(items)` as a generator, so that each loop over it resumes where the last one stopped."""
    iterator = iter(items)
    return iterator if isinstance(iterator, _generator) else _drained(iterator)


def _zip_by_index(first, second, strict):
    index = 0
    _retry()
    for one in first:
        if index < len(second):
            yield one, second[index]
            index += 1
        else:
            index = _BEYOND
            if strict is not _ABSENT and strict:
                _zip_misfit(1, False)
            _end_for_now()
    if strict is not _ABSENT and strict and index < len(second):
        _zip_misfit(1, True)


def _zip_misfit(position, is_longer) -> Never:
    earlier = "argument 1" if position == 1 else f"arguments 1-{position}"
    raise ValueError(f"zip() argument {position + 1} is {'longer' if is_longer else 'shorter'} than {earlier}")


def _zip_two(first, second, strict, position):
    _retry()
    for one in first:
        for other in second:
            yield one, other
            break
        else:
            if strict is not _ABSENT and strict:
                _zip_misfit(position, False)
            _end_for_now()
    if strict is not _ABSENT and strict:
        for _ in second:
            _zip_misfit(position, True)


def _zip_many(iterables, strict):
    iterators = [_iterator(each) for each in iterables]
    _retry()
    while iterators:
        row = ops.new(tuple)
        for iterator in iterators:
            for item in iterator:
                _append(row, item)
                break
            else:
                if strict is not _ABSENT and strict:
                    _require_ended(iterators, len(row))
                _end_for_now()
                break
        else:
            yield row


def _columns(rows):
    index = 0
    while rows:
        column = ops.new(tuple)
        for row in rows:
            if index >= len(row):
                return
            _append(column, row[index])
        yield column
        index += 1


def _require_ended(iterators, first_to_end):
    if first_to_end:
        _zip_misfit(first_to_end, False)
    for position in range(1, len(iterators)):
        for _ in iterators[position]:
            _zip_misfit(position, True)


def map(function, first, /, *others):
    if len(others) == 0:
        _relay()
        for item in first:
            yield function(item)
    else:
        _relay()
        for items in zip(first, *others):
            yield function(*items)


def filter(function, items, /):
    _relay()
    for item in items:
        if item if function is None else function(item):
            yield item


def any(items, /):
    for item in items:
        if item:
            return True
    return False


def all(items, /):
    for item in items:
        if not item:
            return False
    return True


def sorted(items, /, *, key=None, reverse=False):
    if key is None and (type(items) is set or type(items) is frozenset):
        made = list(_members_to_sort(items))
    else:
        made = list(items)
    _sort_by(made, key, reverse)
    return made


def min(*values, key=None, default=_ABSENT):
    if ops.is_fixed(values) and len(values) == 2 and key is None and default is _ABSENT:
        return values[1] if values[1] < values[0] else values[0]
    if ops.is_fixed(values) and len(values) == 3 and key is None and default is _ABSENT:
        return min(min(values[0], values[1]), values[2])
    return _best("min", _candidates("min", values, default), lambda one, other: one < other, key, default)


def max(*values, key=None, default=_ABSENT):
    if ops.is_fixed(values) and len(values) == 2 and key is None and default is _ABSENT:
        return values[1] if values[1] > values[0] else values[0]
    if ops.is_fixed(values) and len(values) == 3 and key is None and default is _ABSENT:
        return max(max(values[0], values[1]), values[2])
    return _best("max", _candidates("max", values, default), lambda one, other: one > other, key, default)


def _candidates(name, values, default):
    if len(values) == 1:
        return values[0]
    if len(values) == 0 or default is not _ABSENT:
        _raise_as(TypeError, "real('builtins', x)(*[0] * y, default=0)", name, len(values))
    return values


def _best(name, items, beats, key, default):
    best = rank = _ABSENT
    for item in items:
        if key is None:
            if best is _ABSENT or beats(item, best):
                best = item
        else:
            own = key(item)
            if rank is _ABSENT or beats(own, rank):
                best, rank = item, own
    return _best_found(name, best, default)


def _least_yet(best, item):
    """These two are for `min` and `max` of a generator expression. See `lower/comprehensions.py`."""
    return item if best is _ABSENT or item < best else best


def _most_yet(best, item):
    return item if best is _ABSENT or item > best else best


def _none_yet():
    return _ABSENT


def _best_found(name, best, default=_ABSENT):
    if best is not _ABSENT:
        return best
    if default is not _ABSENT:
        return default
    raise ValueError(
        name + ("() arg is an empty sequence" if ops.python_version() < 312 else "() iterable argument is empty")
    )
