"""Sets. Each operation takes CPython's own steps, since those decide the order of the result."""


def _is_set(value):
    return isinstance(value, set | frozenset)


def _unwrapped(items):
    """CPython reads the table of a subclass of set, whatever methods it has."""
    return ops.container(items) if _is_set(items) else items


def _each_member(members):
    size, number = len(members), -1
    while True:
        if len(members) != size:
            raise RuntimeError("Set changed size during iteration")
        number = _next_entry(members, _wrapping_add(number, 1))
        if number < 0:
            break
        yield _key(members, number)


def _members_to_sort(members):
    number = _next_to_sort(members, 0)
    while number >= 0:
        yield _key(members, number)
        number = _next_to_sort(members, _wrapping_add(number, 1))


def _members_in_any_order(members):
    number = _next_in_any_order(members, 0)
    while number >= 0:
        yield _key(members, number)
        number = _next_in_any_order(members, _wrapping_add(number, 1))


def _unordered(items):
    """For a loop whose order shows in nothing but the order of another set."""
    return _members_in_any_order(ops.container(items)) if isinstance(items, set | frozenset) else items


def _include_all(members, items):
    if isinstance(items, set | frozenset):
        _merge(members, ops.container(items))
        return
    if type(items) is dict:
        _expect(members, len(items))
    for item in items:
        _include(members, item)


def _set_like(members, items=()):
    made = ops.new(type(members))
    _include_all(made, items)
    return made


def _frozen_constants(items):
    """Python's compiler makes a frozenset of them. Before 3.14 it then makes another from that, in another order."""
    return frozenset(list(frozenset(items))) if ops.python_version() < 314 else frozenset(items)


def _hashes_quietly(key):
    """Whether hashing it is sure neither to fail nor to run the user's code."""
    return key is None or type(key) is complex or ops.are_scalars(key if type(key) is tuple else (key,))


def _frozen_if_set(item):
    return frozenset(item) if type(item) is set else item


def _copied_set(members):
    return _set_like(members, members)


def _union(members, *others):
    made = _copied_set(members)
    ops.each(lambda other: None if other is members else _include_all(made, other), others)
    return made


def _common(members, given):
    other = _unwrapped(given)
    if other is members:
        return _copied_set(members)
    if not _is_set(other):
        return _set_like(members, (each for each in other if _has(ops.container(members), each)))
    made = ops.new(type(members))
    if len(other) > len(members):
        _select(made, members, other, True)
    else:
        _select(made, other, members, True)
    return made


def _intersection(members, *others):
    if len(others) == 0:
        return _copied_set(members)
    made = _common(members, others[0])
    for other in others[1:] if len(others) > 1 else ():
        made = _common(made, other)
    return made


def _take_away(members, other):
    if _is_set(other):
        _exclude_all(members, ops.container(other))
    else:
        for item in other:
            _exclude(members, item)
    _tidy(members)


def _difference(members, *others):
    if len(others) == 0:
        return _copied_set(members)
    other = _unwrapped(others[0])
    if _is_set(other) and len(members) >> 2 <= len(other):
        made = ops.new(type(members))
        _select(made, members, other, False)
    elif type(other) is dict and len(members) >> 2 <= len(other):
        made = _set_like(members, (each for each in _unordered(members) if each not in other))
    else:
        made = _copied_set(members)
        _take_away(made, other)
    for other in others[1:] if len(others) > 1 else ():
        _take_away(made, other)
    return made


def _toggle(members, other):
    for item in list(_unordered(other if type(other) is dict or _is_set(other) else set(other))):
        if not _exclude(members, item):
            _include(members, item)


def _symmetric_difference(members, other, /):
    made = _set_like(members, other)
    _toggle(made, members)
    return made


def _issubset(members, other, /):
    return members <= (ops.container(other) if _is_set(other) else set(other))


def _issuperset(members, other, /):
    return all(_has(ops.container(members), each) for each in _unordered(other))


def _isdisjoint(members, other, /):
    if _is_set(other) and not ops.overrides(other, "__iter__"):
        return not _overlaps(members, ops.container(other))
    return not any(_has(ops.container(members), each) for each in other)


def _set_or(members, other):
    return _union(members, other) if _is_set(other) else NotImplemented


def _set_and(members, other):
    return _common(members, other) if _is_set(other) else NotImplemented


def _set_sub(members, other):
    return _difference(members, other) if _is_set(other) else NotImplemented


def _set_xor(members, other):
    return _symmetric_difference(members, other) if _is_set(other) else NotImplemented


class _AnySet:
    __iter__ = _each_member
    __or__ = _set_or
    __and__ = _set_and
    __sub__ = _set_sub
    __xor__ = _set_xor
    copy = _copied_set
    union = _union
    intersection = _intersection
    difference = _difference
    symmetric_difference = _symmetric_difference
    issubset = _issubset
    issuperset = _issuperset
    isdisjoint = _isdisjoint

    def __len__(self):
        return len(self)


class frozenset(_AnySet):
    def __new__(cls, items=(), /):
        if type(items) is frozenset:
            return items
        made = ops.new(frozenset)
        _include_all(made, items)
        return made

    def copy(self):
        return self


class set(_AnySet):
    def __init__(self, items=(), /):
        self.clear()
        _include_all(self, items)

    def _fill(self, items=(), /):
        _include_all(self, items)

    def discard(self, item, /):
        _exclude(self, _frozen_if_set(item))

    def remove(self, item, /):
        if not _exclude(self, _frozen_if_set(item)):
            raise KeyError(item)

    def pop(self):
        if not self:
            raise KeyError("pop from an empty set")
        return _take(self)

    def update(self, *others):
        ops.each(lambda other: _include_all(self, other), others)

    def difference_update(self, *others):
        ops.each(lambda other: self.clear() if _unwrapped(other) is self else _take_away(self, other), others)

    def intersection_update(self, *others):
        _take_over(self, _intersection(self, *others))

    def symmetric_difference_update(self, other, /):
        if _unwrapped(other) is self:
            self.clear()
        else:
            _toggle(self, other)

    def __ior__(self, other):
        if not _is_set(other):
            return NotImplemented
        self.update(other)
        return self

    def __iand__(self, other):
        if not _is_set(other):
            return NotImplemented
        self.intersection_update(other)
        return self

    def __isub__(self, other):
        if not _is_set(other):
            return NotImplemented
        self.difference_update(other)
        return self

    def __ixor__(self, other):
        if not _is_set(other):
            return NotImplemented
        self.symmetric_difference_update(other)
        return self
