"""Dicts and their views."""

from collections.abc import Mapping as _Mapping  # noqa: F401


class _Closed:
    """Marks a class whose methods the file's own classes cannot override.

    The library's methods call one another where CPython's do not, so an override would run at other times.
    """


class dict:
    def __init__(self, entries=(), /, **named):
        self.update(entries, **named)

    def __len__(self):
        return len(self)

    __iter__ = _each_key
    __reversed__ = _each_key_backwards

    def __delitem__(self, key):
        self.pop(key)

    def __or__(self, other):
        if not isinstance(other, dict):
            return NotImplemented
        made = dict(self)
        made.update(other)
        return made

    def __ior__(self, other):
        self.update(other)
        return self

    def get(self, key, default=None, /):
        number = _entry(self, key)
        return _value(self, number) if number >= 0 else default

    def setdefault(self, key, /):
        return self.setdefault(key, None)

    def pop(self, key, default=_ABSENT, /):
        number = _entry(self, key)
        if number >= 0:
            value = _value(self, number)
            _delete_entry(self, number)
            return value
        if default is _ABSENT:
            raise KeyError(key)
        return default

    def popitem(self):
        for number in _entries_backwards(self):
            entry = _key(self, number), _value(self, number)
            _delete_entry(self, number)
            return entry
        raise KeyError("popitem(): dictionary is empty")

    def update(self, entries=(), /, **named):
        if isinstance(entries, dict) and not ops.overrides(entries, "__iter__"):
            if not _clone(self, ops.container(entries)):
                for key, value in ops.container(entries).items():
                    self[key] = value
        elif ops.defines(entries, "keys"):
            for key in list(entries.keys()):
                self[key] = entries[key]
        elif not ops.is_fixed(entries) or len(entries) > 0:
            position = 0
            for entry in entries:
                key, value = _pair(entry, position)
                self[key] = value
                position = _wrapping_add(position, 1)
        ops.each(lambda entry: self.__setitem__(*entry), ops.entries(named))

    def copy(self):
        return dict(self)

    def keys(self):
        return _record(_Keys, self)

    def values(self):
        return _record(_Values, self)

    def items(self):
        return _record(_Items, self)

    @staticmethod
    def fromkeys(keys, value=None, /):
        return {key: value for key in keys}


def _value_or_missing(table, key):
    """`table[key]`, for a subclass that defines `__missing__`."""
    number = _entry(ops.container(table), key)
    return _value(ops.container(table), number) if number >= 0 else table.__missing__(key)


def _item_of_base(items, key):
    """`dict.__getitem__(self, key)`, which still asks a subclass for what is missing."""
    if isinstance(items, dict) and ops.defines(items, "__missing__"):
        return _value_or_missing(items, key)
    return ops.container(items)[key]


def _merged(entries, named):
    """`dict(entries, **named)`."""
    made = dict(entries)
    for key, value in named.items():
        made[key] = value if isinstance(key, str) else ops.fault("dict(**{a: 0})", key)
    return made


def _pair(entry, position):
    if not (ops.defines(entry, "__iter__") or ops.defines(entry, "__getitem__") or isinstance(entry, _generator)):
        _raise_about(TypeError, "dict([(0, 0)] * x + [a])", ops.stand_in(entry), "", (position,))
    items = entry if type(entry) is tuple or type(entry) is list else list(entry)
    if len(items) != 2:
        _raise_as(ValueError, "dict([(0, 0)] * x + [[0] * y])", position, len(items))
    return items


def _has_key(table, key):
    return key in table


def _at_key(table, key):
    return table[key]


def _add_entry(table, entry):
    key, value = entry
    table[key] = value


def _each_key(mapping):
    for number in _entries(mapping):
        yield _key(ops.container(mapping), number)


def _each_key_backwards(mapping):
    for number in _entries_backwards(mapping):
        yield _key(ops.container(mapping), number)


def _entries(mapping):
    """The numbers of the entries of a dict or an OrderedDict. The latter may be changed after its last."""
    table = ops.container(mapping)
    size, version, number, done = len(table), _version(table), -1, 0
    while type(mapping) is dict or done < size:
        if _version(table) != version:
            _changed(mapping, size)
        done = _wrapping_add(done, 1)
        number = _next_entry(table, _wrapping_add(number, 1))
        if number < 0:
            break
        yield number


def _entries_backwards(mapping):
    table = ops.container(mapping)
    size, version, number, done = len(table), _version(table), 2**60, 0
    while type(mapping) is dict or done < size:
        if _version(table) != version:
            _changed(mapping, size)
        done = _wrapping_add(done, 1)
        number = _previous_entry(table, _wrapping_add(number, -1))
        if number < 0:
            break
        yield number


def _changed(mapping, size):
    """Where the size is the same, Python may raise or go on, and CPython does as the layout of its table has it."""
    if type(mapping) is not dict:
        raise RuntimeError("OrderedDict mutated during iteration")
    if len(mapping) != size:
        raise RuntimeError("dictionary changed size during iteration")
    raise RuntimeError("dictionary keys changed during iteration")


class _View(_Record):
    _mapping: dict  # Or an OrderedDict.

    def __len__(self):
        return len(ops.container(self._mapping))

    def __iter__(self):
        for number in _entries(self._mapping):
            yield self._at(ops.container(self._mapping), number)

    def __reversed__(self):
        for number in _entries_backwards(self._mapping):
            yield self._at(ops.container(self._mapping), number)

    def _shown(self, name):
        return f"{'dict' if type(self._mapping) is dict else 'odict'}_{name}({list(self)})"


class _Values(_View):
    _mapping: dict

    def _at(self, table, number):
        return _value(table, number)

    def __eq__(self, other):
        return _python("operator.eq", self, other) if isinstance(other, _Values) else NotImplemented

    def __hash__(self):
        return _int_of(_python("hash", self))

    def __repr__(self):
        return self._shown("values")


class _SetView(_View):
    _mapping: dict

    def _as_set(self):
        return set(self._mapping) if isinstance(self, _Keys) else set(self)

    def __eq__(self, other):
        return len(self) == len(other) and self <= other if _is_set_like(other) else NotImplemented

    def __le__(self, other):
        return all(each in other for each in self) if _is_set_like(other) else NotImplemented

    def __ge__(self, other):
        return all(each in self for each in other) if _is_set_like(other) else NotImplemented

    def __lt__(self, other):
        return len(self) < len(other) and self <= other if _is_set_like(other) else NotImplemented

    def __gt__(self, other):
        return len(self) > len(other) and self >= other if _is_set_like(other) else NotImplemented

    def __or__(self, other):
        made = self._as_set()
        made.update(other)
        return made

    def __ror__(self, other):
        made = set(other)
        made.update(self)
        return made

    def __sub__(self, other):
        made = self._as_set()
        made.difference_update(other)
        return made

    def __rsub__(self, other):
        made = set(other)
        made.difference_update(self)
        return made

    def __xor__(self, other):
        if isinstance(self, _Items) and isinstance(other, _Items):
            return set([*(each for each in other if each not in self), *(each for each in self if each not in other)])
        made = self._as_set()
        made.symmetric_difference_update(other)
        return made

    def __rxor__(self, other):
        made = set(other)
        made.symmetric_difference_update(self)
        return made

    def __and__(self, other):
        if type(other) is set and len(self) <= len(other):
            return other.intersection(self)
        if isinstance(other, _SetView) and len(other) > len(self):
            return {each for each in self if each in other}
        return {each for each in other if each in self}

    __rand__ = __and__

    def isdisjoint(self, other):
        return not any(each in self for each in other)


class _Keys(_SetView):
    _mapping: dict

    def _at(self, table, number):
        return _key(table, number)

    def __contains__(self, key):
        return key in self._mapping

    def __repr__(self):
        return self._shown("keys")


class _Items(_SetView):
    _mapping: dict

    def _at(self, table, number):
        return _key(table, number), _value(table, number)

    def __contains__(self, entry):
        return (
            isinstance(entry, tuple)
            and len(entry) == 2
            and entry[0] in self._mapping
            and _is_same(ops.container(self._mapping)[entry[0]], entry[1])
        )

    def __repr__(self):
        return self._shown("items")


def _is_set_like(value):
    return isinstance(value, set | frozenset | _SetView)
