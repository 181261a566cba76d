_BITS = {"b": 8, "h": 16, "i": 32, "l": 64, "q": 64}


class array(_Closed):
    """Only arrays of integers are compiled."""

    def __init__(self, typecode: str, initializer=(), /):
        if typecode.lower() not in _BITS or isinstance(initializer, str | _Bytes):
            ops.decline("an array is compiled only with integers")
        bits = min(_BITS[typecode.lower()] - typecode.islower(), 63)
        self.typecode, self._highest = typecode, (1 << bits - 1) - 1 + (1 << bits - 1)
        self._lowest = -self._highest - 1 if typecode.islower() else 0
        self._items = [self._fitting(item) for item in initializer]

    def _fitting(self, item: int):
        return +item if self._lowest <= item <= self._highest else ops.decline("an item does not fit its array")

    def _position(self, index: int):
        return index if -len(self) <= index < len(self) else ops.decline("an index is outside its array")

    def __bytes__(self):
        ops.decline("the bytes of an array are asked for")

    def __len__(self):
        return len(self._items)

    def __iter__(self):
        return iter(self._items)

    def __getitem__(self, index):
        return self._items[self._position(index)]

    def __setitem__(self, index, item):
        self._items[self._position(index)] = self._fitting(item)

    def __getslice__(self, start, stop, step):
        return array(self.typecode, self._items[start:stop:step])

    def __mul__(self, times):
        return array(self.typecode, self._items * _index(times))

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
            ops.decline("an array is extended by one of another type")
        for item in items.tolist() if isinstance(items, array) else items:
            self.append(item)

    def pop(self, index=-1, /):
        return self._items.pop(self._position(index))

    def count(self, item, /):
        return self._items.count(item)

    def tolist(self):
        return list(self._items)
