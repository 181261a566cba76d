_BITS = {"b": 8, "h": 16, "i": 32, "l": 64, "q": 64}


class array(_Closed):
    """Python makes those that hold anything but integers."""

    def __init__(self, typecode: str, initializer=(), /):
        if (
            not ops.is_written_as(0, "b B h H i I l L q Q")
            or isinstance(initializer, str | _Bytes)
            or ops.is_python(initializer)
        ):
            ops.unsupported("an array is compiled only with integers, and a type code that is written out")
        self.typecode, self._highest = typecode, (1 << _BITS[typecode.lower()] - typecode.islower()) - 1
        self._lowest = -self._highest - 1 if typecode.islower() else 0
        self._items = [self._fitting(item) for item in initializer]

    def _like(self, items):
        made = ops.new(array)
        made.typecode, made._lowest, made._highest, made._items = self.typecode, self._lowest, self._highest, items
        return made

    def _fitting(self, item: int):
        if not self._lowest <= item <= self._highest:
            _raise_as(OverflowError, "real('array', 'array')(x, [y])", self.typecode, +item)
        return +item

    def _position(self, index, use):
        position = _index(index) if isinstance(index, int) else ops.fault("a[b]", self, index)
        if not -len(self) <= position < len(self):
            raise IndexError(f"{use} index out of range")
        return position

    def __bytes__(self):
        return _python("bytes", self)

    def __len__(self):
        return len(self._items)

    def __iter__(self):
        return iter(self._items)

    def __getitem__(self, index):
        return self._items[self._position(index, "array")]

    def __setitem__(self, index, item):
        position = self._position(index, "array assignment")
        self._items[position] = self._fitting(item)

    def __getslice__(self, start, stop, step):
        return self._like(self._items[start:stop:step])

    def __mul__(self, times):
        return self._like(self._items * _index(times))

    def __imul__(self, times: int):
        self._items *= times
        return self

    def __eq__(self, other):
        return self._items == other._items if isinstance(other, array) else NotImplemented

    def __copy__(self):
        return self[:]

    def __repr__(self):
        return f"array({self.typecode!r}, {self._items})" if self else f"array({self.typecode!r})"

    def append(self, item, /):
        self._items.append(self._fitting(item))

    def extend(self, items, /):
        if isinstance(items, array) and items.typecode != self.typecode:
            raise TypeError("can only extend with array of same kind")
        for item in items.tolist() if isinstance(items, array) else items:
            self.append(item)

    def pop(self, index: int = -1, /):
        if not self._items:
            raise IndexError("pop from empty array")
        return self._items.pop(self._position(index, "pop"))

    def count(self, item, /):
        return self._items.count(item)

    def tolist(self):
        return list(self._items)
