import collections.abc as abc  # noqa: F401


def namedtuple(typename, field_names, **options):
    ops.unsupported('namedtuple is compiled only as `Name = namedtuple("Name", "literal fields")`')


class defaultdict(dict):
    def __init__(self, default_factory=None, entries=(), /, **named):
        if default_factory is not None and not callable(default_factory):
            ops.fault("real('collections', 'defaultdict')(a)", default_factory)
        self.default_factory = default_factory
        ops.container(self).update(entries, **named)

    @classmethod
    def fromkeys(cls, iterable, value=None, /):
        made = cls()
        for key in iterable:
            made[key] = value
        return made

    def __missing__(self, key):
        factory = self.default_factory
        if factory is None:
            raise KeyError(key)
        self[key] = value = factory()
        return value

    def copy(self):
        return type(self)(self.default_factory, self)

    __copy__ = copy

    def __or__(self, other: dict):
        return type(self)(self.default_factory, ops.container(self) | ops.container(other))

    def __ror__(self, other: dict):
        return type(self)(self.default_factory, ops.container(other) | ops.container(self))

    def __repr__(self):
        return f"{type(self).__name__}({_shown_factory(self.default_factory)}, {ops.container(self)})"


def _shown_factory(factory):
    return ops.class_text(factory) if isinstance(factory, type) else repr(factory)


class OrderedDict(dict, _Closed):
    def __init__(self, entries=(), /, **named):
        self.update(entries, **named)

    def __iter__(self):
        return _each_key(self)

    def __reversed__(self):
        return _each_key_backwards(self)

    def keys(self):
        return _record(_Keys, self)

    def values(self):
        return _record(_Values, self)

    def items(self):
        return _record(_Items, self)

    @classmethod
    def fromkeys(cls, iterable, value=None):
        return cls((key, value) for key in iterable)

    def move_to_end(self, key, last=_ABSENT):
        if last is not _ABSENT and not ops.is_written_as(-1, "True"):
            ops.unsupported("moving a key to the start is not compiled")  # A native dict would have to move all.
        self[key] = self.pop(key)

    def popitem(self, last: int = True):
        if not self:
            raise KeyError("dictionary is empty")
        key = next(reversed(self)) if last else next(iter(self))
        return key, self.pop(key)

    def update(self, entries=(), /, **named):
        """Unlike a dict, it asks a subclass of dict for its keys and values."""
        if isinstance(entries, dict) and (ops.overrides(entries, "keys") or ops.overrides(entries, "__getitem__")):
            return super().update(((key, entries[key]) for key in entries.keys()), **named)
        return super().update(entries, **named)

    def copy(self):
        return type(self)(self)

    __copy__ = copy

    def __eq__(self, other):
        is_equal = ops.container(self) == ops.container(other)
        return is_equal and list(self) == list(other) if isinstance(other, OrderedDict) else is_equal

    def __or__(self, other: dict):
        return type(self)(self).__ior__(other)

    def __ior__(self, other):
        self.update(other)
        return self

    def __ror__(self, other: dict):
        return type(self)(other) | self

    def __repr__(self):
        shown = str(list(self.items())) if ops.python_version() < 312 else str(dict(self))
        return f"{type(self).__name__}({shown if self else ''})"


class Counter(dict, _Closed):
    def __init__(self, items=None, /, **named):
        self.update(items, **named)

    def __missing__(self, key):
        return 0

    @classmethod
    def fromkeys(cls, iterable, v=None):
        ops.fault("real('collections', 'Counter').fromkeys(())")

    def __delitem__(self, key):
        self.pop(key, None)

    def update(self, items=None, /, **named):
        self._count(items, 1)
        if len(ops.entries(named)) > 0:
            self._count(dict(**named), 1)

    def subtract(self, items=None, /, **named):
        self._count(items, -1)
        if len(ops.entries(named)) > 0:
            self._count(dict(**named), -1)

    def _count(self, items, sign):
        if isinstance(items, dict) and sign > 0 and not self:
            ops.container(self).update(items)
        elif isinstance(items, _Mapping):
            for key, count in items.items():
                self[key] = count + self.get(key, 0) if sign > 0 else self.get(key, 0) - count
        elif items is not None:
            for key in items:
                if (number := _entry(ops.container(self), key)) >= 0:
                    _set_value(ops.container(self), number, _value(ops.container(self), number) + sign)
                else:
                    self[key] = sign

    def most_common(self, n: int | None = None):
        entries = sorted(self.items(), key=lambda entry: entry[1], reverse=True)
        return entries if n is None else entries[: max(n, 0)]

    def elements(self):
        for key, count in self.items():
            for _ in range(count):
                yield key

    def total(self):
        return sum(self.values())

    def copy(self):
        return type(self)(self)

    __copy__ = copy

    def _combined(self, other, combine):
        made = Counter()
        for key in [*self, *(key for key in other if key not in self)]:
            if (count := combine(self[key], other[key])) > 0:
                made[key] = count
        return made

    def _keep_positive(self):
        for key in [key for key, count in self.items() if not count > 0]:
            del self[key]
        return self

    def __add__(self, other):
        return self._combined(other, lambda a, b: a + b) if isinstance(other, Counter) else NotImplemented

    def __sub__(self, other):
        return self._combined(other, lambda a, b: a - b) if isinstance(other, Counter) else NotImplemented

    def __or__(self, other):
        return self._combined(other, max) if isinstance(other, Counter) else NotImplemented

    def __and__(self, other):
        return self._combined(other, lambda a, b: min(b, a)) if isinstance(other, Counter) else NotImplemented

    def __iadd__(self, other: dict):
        for key, count in other.items():
            self[key] += count
        return self._keep_positive()

    def __isub__(self, other: dict):
        for key, count in other.items():
            self[key] -= count
        return self._keep_positive()

    def __ior__(self, other: dict):
        for key, count in other.items():
            if count > self[key]:
                self[key] = count
        return self._keep_positive()

    def __iand__(self, other: dict):
        for key, count in self.items():
            if other[key] < count:
                self[key] = other[key]
        return self._keep_positive()

    def __pos__(self):
        return Counter({key: count for key, count in self.items() if count > 0})

    def __neg__(self):
        return Counter({key: 0 - count for key, count in self.items() if count < 0})

    def __eq__(self, other):
        return self <= other and self >= other if isinstance(other, Counter) else ops.container(self) == other

    def __le__(self, other):
        return all(self[key] <= other[key] for key in [*self, *other]) if isinstance(other, Counter) else NotImplemented

    def __ge__(self, other):
        return other <= self if isinstance(other, Counter) else NotImplemented

    def __lt__(self, other: Counter):
        return self <= other and self != other

    def __gt__(self, other: Counter):
        return self >= other and self != other

    def __repr__(self):
        return f"{type(self).__name__}({dict(self.most_common()) if self else ''})"


class deque(_Closed):
    """The runtime's lists grow and shrink at both ends in constant time, so one holds the items."""

    def __init__(self, iterable=(), maxlen=None):
        if ops.is_python(maxlen):
            _python("collections.deque", (), maxlen)  # It takes no `__index__`.
        elif not isinstance(maxlen, int | None):
            ops.fault("real('collections', 'deque')((), a)", maxlen)
        self._items = []
        self._changes = 0
        self.maxlen = None if maxlen is None else _word(maxlen)
        if self.maxlen is not None and self.maxlen < 0:
            raise ValueError("maxlen must be non-negative")
        self.extend(iterable)

    def __snapshot__(self):
        """What `repeat` compares."""
        return self._items, self.maxlen

    def __listed__(self):
        return self._items

    def _trim(self, end):
        self._changes = _wrapping_add(self._changes, 1)
        if self.maxlen is not None and len(self._items) > self.maxlen:
            self._items.pop(end)

    def append(self, item, /):
        self._items.append(item)
        self._trim(0)

    def appendleft(self, item, /):
        self._items.insert(0, item)
        self._trim(-1)

    def _take(self, end):
        if not self._items:
            raise IndexError("pop from an empty deque")
        self._changes = _wrapping_add(self._changes, 1)
        return self._items.pop(end)

    def pop(self):
        return self._take(-1)

    def popleft(self):
        return self._take(0)

    def extend(self, items, /):
        for item in list(items) if isinstance(items, deque) else items:
            self.append(item)

    def extendleft(self, items, /):
        for item in list(items) if isinstance(items, deque) else items:
            self.appendleft(item)

    def rotate(self, n: size = 1, /):
        size = len(self._items)
        if size > 1:
            steps = _small(+n if -size <= 2 * n <= size else (n + size // 2) % size - size // 2)
            self._changes = _wrapping_add(self._changes, 1)
            _rotate(self._items, steps)

    def insert(self, index: size, item, /):
        if len(self._items) == self.maxlen:
            raise IndexError("deque already at its maximum size")
        self._items.insert(index, item)
        self._changes += 1

    def index(self, item, start: int = 0, end: int = 2**60, /):
        found = _find(self._items, item, start, end)
        if found >= 0:
            return found
        if ops.python_version() >= 314:
            ops.fault("real('collections', 'deque')().index(0)")
        raise ValueError(f"{item!r} is not in deque")

    def remove(self, item, /):
        if ops.python_version() >= 314 and item not in self:
            ops.fault("real('collections', 'deque')().remove(0)")
        del self[self.index(item)]

    def count(self, item, /):
        return self._items.count(item)

    def reverse(self):
        self._items.reverse()
        self._changes += 1

    def clear(self):
        self._items.clear()
        self._changes += 1

    def copy(self):
        return type(self)(self._items, self.maxlen)

    __copy__ = copy

    def _position(self, index: int):
        if not -len(self._items) <= index < len(self._items):
            _out_of_range(index, "deque index out of range")
        return index

    def __getitem__(self, index):
        return self._items[self._position(index)]

    def __setitem__(self, index, item):
        self._items[self._position(index)] = item

    def __delitem__(self, index):
        self._take(self._position(index))

    def __len__(self):
        return len(self._items)

    def __contains__(self, item):
        return item in self._items

    def _watched(self, items, is_forwards):
        changes, left = self._changes, len(self._items)
        for item in items:
            self._require_unchanged(changes)
            yield item
            left = _wrapping_add(left, -1)
        if is_forwards or left:
            self._require_unchanged(changes)

    def _require_unchanged(self, changes):
        if self._changes != changes:
            raise RuntimeError("deque mutated during iteration")

    def __iter__(self):
        return self._watched(self._items, True)

    def __reversed__(self):
        return self._watched(reversed(self._items), False)

    def __iadd__(self, items):
        self.extend(items)
        return self

    def __add__(self, other):
        return type(self)(self._items + other._items, self.maxlen) if isinstance(other, deque) else NotImplemented

    def __eq__(self, other):
        return self._items == other._items if isinstance(other, deque) else NotImplemented

    def __lt__(self, other):
        return self._items < other._items if isinstance(other, deque) else NotImplemented

    def __le__(self, other):
        return self._items <= other._items if isinstance(other, deque) else NotImplemented

    def __repr__(self):
        limit = "" if self.maxlen is None else f", maxlen={self.maxlen}"
        return f"{type(self).__name__}({list(self._items)}{limit})"


def _found_or_absent(table, key):
    try:
        return table[key]
    except KeyError:
        return _ABSENT


class ChainMap(_Closed):
    def __init__(self, *maps):
        self.maps = list(maps) or [{}]

    def copy(self):
        return type(self)(self.maps[0].copy(), *self.maps[1:])

    __copy__ = copy

    def new_child(self, m=None):
        return type(self)({} if m is None else m, *self.maps)

    @property
    def parents(self):
        return type(self)(*self.maps[1:])

    def __getitem__(self, key):
        for table in self.maps:
            if type(table) is not dict:
                found = _found_or_absent(table, key)
                if found is not _ABSENT:
                    return found
            elif key in table:
                return table[key]
        return self.__missing__(key)

    def __missing__(self, key):
        raise KeyError(key)

    def get(self, key, default=None):
        return self[key] if key in self else default

    def __setitem__(self, key, value):
        self.maps[0][key] = value

    def __contains__(self, key):
        return any(key in table for table in self.maps)

    def __iter__(self):
        return iter({key: None for table in reversed(self.maps) for key in table})

    def __reversed__(self):
        ops.fault("reversed(a)", self)

    def __len__(self):
        return len(list(iter(self)))

    def __eq__(self, other):
        return dict(self.items()) == dict(other.items()) if isinstance(other, _Mapping) else NotImplemented

    def __delitem__(self, key):
        if key not in self.maps[0]:
            raise KeyError(f"Key not found in the first mapping: {key!r}")
        del self.maps[0][key]

    def __bool__(self):
        return any(self.maps)

    def update(self, entries=(), /, **named):
        self.maps[0].update(entries, **named)

    def setdefault(self, key, default=None):
        return self[key] if key in self else self.maps[0].setdefault(key, default)

    def keys(self):
        return _ChainView(self, lambda key: key)

    def values(self):
        return _ChainView(self, lambda key: self[key])

    def items(self):
        return _ChainView(self, lambda key: (key, self[key]))


class _ChainView:
    def __init__(self, chain, at):
        self._chain, self._at = chain, at

    def __len__(self):
        return len(self._chain)

    def __iter__(self):
        return map(self._at, self._chain)

    def __eq__(self, other):
        return _python_copying("operator.eq", self, other)
