from typing import NamedTuple


def reduce(function, items, initial=_ABSENT, /):
    total = initial
    for item in items:
        total = item if total is _ABSENT else function(total, item)
    return ops.fault("real('functools', 'reduce')(len, ())") if total is _ABSENT else total


def partial(function, /, *first, **fixed):
    if not callable(function):
        ops.fault("real('functools', 'partial')(a)", function)
    return lambda *more, **named: function(*first, *more, **fixed, **named)


class _Wrapper(_function):
    def __init__(self, function, wrapped):
        self._function, self.__wrapped__ = function, wrapped

    def __call__(self, /, *values, **named):
        return self._function(*values, **named)

    @property
    def __name__(self):
        return self.__wrapped__.__name__


def wraps(wrapped):
    return lambda function: _Wrapper(function, wrapped)


class CacheInfo(NamedTuple):
    hits: int
    misses: int
    maxsize: int | None
    currsize: int


class _Apart(NamedTuple):
    """A key that equals no tuple of arguments. As a plain tuple, it would share its items' types with any three."""

    mark: object
    values: tuple
    entries: tuple


class _Cached(_Wrapper):
    def __init__(self, function, limit):
        if not callable(function):
            ops.fault("real('functools', 'cache')(a)", function)
        super().__init__(function, function)
        self._limit = limit
        self._answers = {}  # If there is a limit, the least recently used comes first.
        self._hits = self._misses = 0

    def __call__(self, /, *values, **named):
        key = self._key(values, ops.entries(named))
        answers = self._answers
        number = _entry(answers, key)
        if number >= 0:
            self._hits += 1
            answer = _value(answers, number)
            if self._limit is not None:
                _delete_entry(answers, number)
                answers[key] = answer
            return answer
        self._misses += 1
        answers[key] = answer = self._function(*values, **named)
        if self._limit is not None and len(answers) > self._limit:
            _delete_entry(answers, _next_entry(answers, 0))
        return answer

    def _key(self, values, entries):
        """Python keeps a lone int or str apart from anything else that equals it."""
        if len(entries) == 0 and (len(values) != 1 or isinstance(values[0], tuple | frozenset) or _is_bare(values[0])):
            return values
        return _Apart(_ABSENT, values, entries)

    def cache_clear(self):
        self._answers.clear()
        self._hits = self._misses = 0

    def cache_info(self):
        return CacheInfo(self._hits, self._misses, self._limit, len(self._answers))


def _is_bare(key):
    return type(key) is int or type(key) is str


class _CachedByType(_Cached):
    def __init__(self, function, limit, is_typed):
        super().__init__(function, limit)
        self._is_typed = is_typed

    def _key(self, values, entries):
        if not self._is_typed:
            return super()._key(values, entries)
        return _Apart(ops.each(type, values), values, (entries, ops.each(lambda entry: type(entry[1]), entries)))


def cache(function, /):
    return _Cached(function, None)


def lru_cache(maxsize=128, typed=_ABSENT):
    def cached(function, limit):
        return _Cached(function, limit) if typed is _ABSENT else _CachedByType(function, limit, bool(typed))

    if maxsize is None or isinstance(maxsize, int):
        return lambda function: cached(function, maxsize if maxsize is None else max(+maxsize, 0))
    return cached(maxsize, 128) if callable(maxsize) else ops.fault("real('functools', 'lru_cache')(a)", maxsize)


class _Key(_Record):
    compare: object
    obj: object

    def __lt__(self, other: _Key):
        return self.compare(self.obj, other.obj) < 0

    def __gt__(self, other: _Key):
        return self.compare(self.obj, other.obj) > 0

    def __le__(self, other: _Key):
        return self.compare(self.obj, other.obj) <= 0

    def __ge__(self, other: _Key):
        return self.compare(self.obj, other.obj) >= 0

    def __eq__(self, other: _Key):
        return self.compare(self.obj, other.obj) == 0


def cmp_to_key(mycmp):
    return lambda value: _record(_Key, mycmp, value)


def total_ordering(cls):
    ops.unsupported("total_ordering is compiled only as a decorator")


def cached_property(func):
    ops.unsupported("cached_property is compiled only as a decorator")
