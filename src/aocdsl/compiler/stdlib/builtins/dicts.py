"""Dicts and their views."""

from collections.abc import Mapping as _Mapping  # noqa: F401


class dict:
    def __init__(self, entries=(), /, **named):
        self.update(entries, **named)

    def __len__(self):
        return len(self)

    def __iter__(self):
        for number in _entries(self):
            yield _key(self, number)

    def __reversed__(self):
        for number in _entries_backwards(self):
            yield _key(self, number)

    def __delitem__(self, key):
        self.pop(key)

    def __or__(self, other):
        if not isinstance(other, dict) or ops.defines(other, "__ror__"):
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
        if ops.defines(entries, "keys") and not isinstance(entries, dict):
            for key in entries.keys():
                self[key] = entries[key]
        elif not ops.is_fixed(entries) or len(entries) > 0:
            for key, value in entries.items() if isinstance(entries, dict) else entries:
                self[key] = value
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
    """Of a subclass that defines `__missing__`."""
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
        made[key] = value if isinstance(key, str) else ops.decline("a keyword is not text")
    return made


def _has_key(table, key):
    return key in table


def _at_key(table, key):
    return table[key]


def _add_entry(table, entry):
    key, value = entry
    table[key] = value


def _entries(table):
    size, version = len(table), _version(table)
    number = _next_entry(table, 0)
    while number >= 0:
        yield number
        if _version(table) != version:
            _changed(len(table) != size)
        number = _next_entry(table, _wrapping_add(number, 1))


def _entries_backwards(table):
    size, version = len(table), _version(table)
    number = _previous_entry(table, 2**62)
    while number >= 0:
        yield number
        if _version(table) != version:
            _changed(len(table) != size)
        number = _previous_entry(table, number - 1)


def _changed(is_resized):
    """What Python does when keys were both added and deleted depends on its table's size."""
    if is_resized:
        raise RuntimeError("dictionary changed size during iteration")
    ops.decline("a dict's keys are replaced while it is being iterated")


class _View(_Record):
    table: dict

    def __len__(self):
        return len(self.table)

    def __iter__(self):
        for number in _entries(self.table):
            yield self._at(number)

    def __reversed__(self):
        for number in _entries_backwards(self.table):
            yield self._at(number)


class _Values(_View):
    table: dict

    def _at(self, number):
        return _value(self.table, number)

    def __eq__(self, other):
        return ops.decline("a view of a dict's values is compared")

    def __repr__(self):
        return f"dict_values({list(self)})"


class _SetView(_View):
    table: dict

    def _as_set(self):
        return set(self.table) if isinstance(self, _Keys) else set(self)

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
    table: dict

    def _at(self, number):
        return _key(self.table, number)

    def __contains__(self, key):
        return key in self.table

    def __repr__(self):
        return f"dict_keys({list(self)})"


class _Items(_SetView):
    table: dict

    def _at(self, number):
        return _key(self.table, number), _value(self.table, number)

    def __contains__(self, entry):
        return (
            isinstance(entry, tuple)
            and len(entry) == 2
            and entry[0] in self.table
            and _is_same(self.table[entry[0]], entry[1])
        )

    def __repr__(self):
        return f"dict_items({list(self)})"


def _is_set_like(value):
    return isinstance(value, set | frozenset | _SetView)
