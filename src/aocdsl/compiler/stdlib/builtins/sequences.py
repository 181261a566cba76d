"""Lists, tuples and slices."""


def _on_heap(items):
    """A list or a tuple, as the primitives take one."""
    if not ops.is_fixed(items):
        return ops.container(items)
    made = ops.new(tuple)
    _append_all(made, items)
    return made


def _empty_like(items):
    return [] if isinstance(items, list) else ops.new(tuple)


def _each_item(items):
    index = 0
    while index < len(items):
        yield items[index] if ops.is_fixed(items) else _item(items, index)
        index = _wrapping_add(index, 1)


def _each_backwards(items):
    index = len(items) - 1
    while 0 <= index < len(items):
        yield items[index]
        index = _wrapping_add(index, -1)


def _sliced(items, start, stop, step):
    made = _empty_like(items)
    _append_slice(made, _on_heap(items), _bound_of(start), _bound_of(stop), _bound_of(step))
    return made


def _concatenated(items, more):
    if not (isinstance(more, list) if isinstance(items, list) else isinstance(more, tuple)):
        return NotImplemented
    made = _empty_like(items)
    _reserve(made, len(ops.container(items)) + len(ops.container(more)))
    _append_all(made, items)
    _append_all(made, ops.container(more))
    return made


def _repeated(items, times):
    if not isinstance(times, int):
        return NotImplemented
    made = _empty_like(items)
    _append_all(made, items)
    _repeat(made, _word(times, True))
    return made


class list:
    def __init__(self, items=(), /):
        self.clear()
        _append_all(self, items)

    def _fill(self, items=(), /):
        _append_all(self, items)

    __iter__ = _each_item
    __reversed__ = _each_backwards
    __getslice__ = _sliced
    __add__ = _concatenated
    __mul__ = _repeated
    __rmul__ = _repeated

    def __len__(self):
        return len(self)

    def __getitem__(self, index):
        return _subscripted(self, index)

    def __setitem__(self, index, item):
        if isinstance(index, slice):
            self[index.start : index.stop : index.step] = item
        else:
            self[_position_in(self, index)] = item

    def __setslice__(self, start, stop, step, items):
        self[_bound_of(start) : _bound_of(stop) : _bound_of(step)] = list(items)

    def __delitem__(self, index):
        if isinstance(index, slice):
            del self[index.start : index.stop : index.step]
        elif -len(self) <= _position_in(self, index) < len(self):
            self.pop(index)
        else:
            _out_of_range(_index(index), "list assignment index out of range")

    def __iadd__(self, items):
        _append_all(self, items)
        return self

    def __imul__(self, times):
        _repeat(self, _word(times, True) if _is_index(times) else times)
        return self

    def extend(self, items, /):
        _append_all(self, items)

    def copy(self):
        return list(self)

    def index(self, item, start: int = 0, end: int = 2**60, /):
        found = _find(self, item, start, end)
        if found < 0 and ops.python_version() < 314:
            raise ValueError(f"{item!r} is not in list")
        if found < 0:
            _not_in_list("list.index(x): x not in list", item)
        return found

    def remove(self, item, /):
        found = _find(self, item, None, None)
        if found < 0:
            _not_in_list("list.remove(x): x not in list", item)
        self.pop(found)

    def sort(self, *, key=None, reverse=False):
        if key is None:
            return _sort_by(self, None, reverse)
        items = []
        _move_items(items, self)  # A key function finds the list empty, as it does in CPython.
        try:
            _sort_by(items, key, reverse)
            _move_items(self, items)
        finally:
            if items:  # After an exception.
                self += items


def _not_in_list(text, item):
    """The item is named only if nothing catches the error."""
    if ops.may_catch(ValueError):
        error = ValueError(text)
        error._sought_ = (item,)
        raise error
    fail(f"{item!r} is not there")


def _is_nonzero(number: int):
    if not -(2**31) <= number < 2**31:
        _raise_as(OverflowError, "sorted((), reverse=x)", number)
    return number != 0


def _sort_by(items, key, reverse):
    is_reversed = _is_nonzero(reverse) if ops.python_version() < 312 else bool(reverse)
    keys = items if key is None else [key(item) for item in items]
    _sort(items, keys, is_reversed, ops.python_version())


class tuple:
    def __new__(cls, items=(), /):
        if type(items) is tuple:
            return items
        made = ops.new(tuple)
        _append_all(made, items)
        return made

    __iter__ = _each_item
    __reversed__ = _each_backwards
    __add__ = _concatenated
    __mul__ = _repeated
    __rmul__ = _repeated

    def __len__(self):
        return len(self)

    def __getslice__(self, start, stop, step):
        is_whole = type(self) is tuple and start is None and stop is None and step is None
        return self if is_whole else _sliced(self, start, stop, step)

    def __getitem__(self, index):
        return self[index] if ops.is_fixed(self) else _subscripted(self, index)

    def __contains__(self, item):
        return any(_is_same(each, item) for each in self)

    def count(self, item, /):
        return _on_heap(self).count(item)

    def index(self, item, start: int = 0, end: int = 2**60, /):
        found = _find(_on_heap(self), item, start, end)
        if found < 0:
            raise ValueError("tuple.index(x): x not in tuple")
        return found


class slice(_Record):
    start: object
    stop: object
    step: object

    def __new__(cls, first, stop=_ABSENT, step=None, /):
        return _record(cls, None, first, None) if stop is _ABSENT else _record(cls, first, stop, step)

    def __python__(self):
        return _python("slice", self.start, self.stop, self.step)

    def __eq__(self, other):
        if not isinstance(other, slice):
            return NotImplemented
        return (self.start, self.stop, self.step) == (other.start, other.stop, other.step)

    def __repr__(self):
        return f"slice({self.start!r}, {self.stop!r}, {self.step!r})"


def _subscripted(items, index):
    """`items[index]`, where the index is not a plain int."""
    if isinstance(index, slice):
        return items[index.start : index.stop : index.step]
    return items[_position_in(items, index)]


def _position_in(items, index):
    return _index(index) if isinstance(index, int) else ops.fault("a[b]", items, index)


def _bound_of(bound):
    return None if bound is None else _index(bound) if isinstance(bound, int) else ops.fault("()[a:]", bound)
