"""Lists, tuples and bytes."""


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
    _append_slice(made, _on_heap(items), start, stop, step)
    return made


def _concatenated(items, more):
    if not (isinstance(more, list) if isinstance(items, list) else isinstance(more, tuple)):
        return NotImplemented
    made = _empty_like(items)
    _append_all(made, items)
    _append_all(made, more)
    return made


def _repeated(items, times):
    if not isinstance(times, int):
        return NotImplemented
    made = _empty_like(items)
    _append_all(made, items)
    _repeat(made, times)
    return made


class list:
    def __init__(self, items=(), /):
        _append_all(self, items)

    __iter__ = _each_item
    __reversed__ = _each_backwards
    __getslice__ = _sliced
    __add__ = _concatenated
    __mul__ = _repeated
    __rmul__ = _repeated

    def __len__(self):
        return len(self)

    def __setslice__(self, start, stop, step, items):
        if not (isinstance(start, int | None) and isinstance(stop, int | None) and isinstance(step, int | None)):
            ops.decline("the bounds of a slice must be integers")
        self[start:stop:step] = list(items)

    def __delitem__(self, index):
        if not -len(self) <= index < len(self):
            raise IndexError("list assignment index out of range")
        self.pop(index)

    def __iadd__(self, items):
        _append_all(self, items)
        return self

    def __imul__(self, times):
        _repeat(self, times)
        return self

    def extend(self, items, /):
        _append_all(self, items)

    def copy(self):
        return list(self)

    def index(self, item, start=None, end=None, /):
        found = _find(self, item, start, end)
        if found < 0:
            raise ValueError(
                f"{item!r} is not in list" if ops.python_version() < 314 else "list.index(x): x not in list"
            )
        return found

    def remove(self, item, /):
        found = _find(self, item, None, None)
        if found < 0:
            _refuse(ValueError("list.remove(x): x not in list"), f"{item!r} is not there")
        self.pop(found)

    def sort(self, *, key=None, reverse=False):
        _sort(self, self if key is None else [key(item) for item in self], bool(reverse))


class tuple:
    def __new__(cls, items=(), /):
        if type(items) is tuple:
            return items
        made = ops.new(tuple)
        _append_all(made, items)
        return made

    __iter__ = _each_item
    __reversed__ = _each_backwards
    __getslice__ = _sliced
    __add__ = _concatenated
    __mul__ = _repeated
    __rmul__ = _repeated

    def __len__(self):
        return len(self)

    def __getitem__(self, index):
        return self[index] if ops.is_fixed(self) else ops.decline("an index must be an integer")

    def __contains__(self, item):
        return any(_is_same(each, item) for each in self)

    def count(self, item, /):
        return _on_heap(self).count(item)

    def index(self, item, start=None, end=None, /):
        found = _find(_on_heap(self), item, start, end)
        if found < 0:
            raise ValueError("tuple.index(x): x not in tuple")
        return found


class bytes(_Record):
    data: tuple

    def __new__(cls, source=(), encoding=None):
        if isinstance(source, str):
            return source.encode(encoding)
        data = (0,) * source if isinstance(source, int) else tuple(_index(each) for each in source)
        if not all(0 <= each < 256 for each in data):
            raise ValueError("bytes must be in range(0, 256)")
        return _record(cls, data)

    def __iter__(self):
        yield from self.data

    def __len__(self):
        return len(self.data)

    def __getitem__(self, index):
        if not -len(self) <= index < len(self):
            raise IndexError("index out of range")
        return self.data[index]

    def __getslice__(self, start, stop, step):
        return _record(bytes, self.data[start:stop:step])

    def __contains__(self, byte):
        return byte in self.data if isinstance(byte, int) else ops.obstacle("searching bytes is not compiled")

    def __add__(self, other):
        return _record(bytes, self.data + other.data) if isinstance(other, bytes) else NotImplemented

    def __mul__(self, times):
        return _record(bytes, self.data * times)

    def __eq__(self, other):
        return self.data == other.data if isinstance(other, bytes) else NotImplemented

    def __hash__(self):
        return _hash(self.data)

    def __repr__(self):
        return _host("", "shown_bytes", self.data)

    def decode(self, encoding="utf-8", errors="strict"):
        if encoding in ("utf-8", "ascii", "latin-1") and all(each < 128 for each in self.data):
            return "".join([chr(each) for each in self.data])
        return _host("", "decoded", self.data, encoding, errors)

    def hex(self):
        return "".join([_format(each, "02x") for each in self.data])


def _bytes_of(text):
    return bytes(ord(each) for each in text)
