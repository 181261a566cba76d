"""These take CPython's own steps, so that a heap's list has its items in the same places."""


def _is_less(heap, one, other):
    if ops.is_fixed(_item(heap, one)):  # It is compared where it lies, since a copy would take as long.
        return _precedes(heap, one, other)
    return _item(heap, one) < _item(heap, other)


def _sink(heap, start, position):
    while start < _small(position) < len(heap):
        parent = (_small(position) - 1) >> 1
        if not _is_less(heap, position, parent):
            break
        _swap(heap, position, parent)
        position = parent


def _sift(heap, position):
    start, child = position, 2 * _small(position) + 1
    while child < len(heap):
        if child + 1 < len(heap):  # A branch on the comparison would be mispredicted half the time.
            child = _small(child) + (not _is_less(heap, child, child + 1))
        _swap(heap, position, child)
        position, child = child, 2 * _small(child) + 1
    _sink(heap, start, position)


def heappush(heap: list, item, /):
    heap.append(item)
    _sink(heap, 0, len(heap) - 1)


def heappop(heap: list, /):
    if not heap:
        raise IndexError("index out of range")
    last = heap.pop()
    return heapreplace(heap, last) if heap else last


def heapreplace(heap: list, item, /):
    if not heap:
        raise IndexError("index out of range")
    first, heap[0] = heap[0], item
    _sift(heap, 0)
    return first


def heappushpop(heap: list, item, /):
    return heapreplace(heap, item) if heap and heap[0] < item else item


def heapify(heap: list, /):
    for position in reversed(range(len(heap) // 2)):
        _sift(heap, position)


def nsmallest(n: int, iterable, key=None):
    return _first_in_order(n, iterable, key, False)


def nlargest(n: int, iterable, key=None):
    return _first_in_order(n, iterable, key, True)


def _first_in_order(n, iterable, key, reverse):
    if n <= 0:
        iter(iterable)
        return []
    best, worst = [], _ABSENT  # The first has ranks with their items, and is cut back now and then.
    for item in iterable:
        rank = _rank(item, key)
        if worst is _ABSENT or (worst < rank if reverse else rank < worst):
            best.append((rank, item))
            if len(best) > 2 * n + 8:
                best = sorted(best, key=lambda each: each[0], reverse=reverse)[:n]
                worst = best[-1][0]
    return [item for _, item in sorted(best, key=lambda each: each[0], reverse=reverse)[:n]]


def _rank(item, key):
    """CPython breaks ties with `==`, so for a class that has only `<` the order depends on its heap."""
    rank = item if key is None else key(item)
    if ops.overrides(rank, "__lt__") and not ops.overrides(rank, "__eq__"):
        ops.unsupported("this function of heapq is not compiled for objects that have __lt__ and no __eq__")
    return rank


def merge(*iterables, key=None, reverse=False):
    heads = []  # The next item of each iterable that has one, after its key.
    for iterator in ops.each(_iterator, iterables):
        _advance(heads, len(heads), iterator, key)
    while heads:
        index = (max if reverse else min)(range(len(heads)), key=lambda each: heads[each][0])
        _, item, iterator = heads.pop(index)
        yield item
        if not heads:  # CPython no longer calls the key function.
            yield from iterator
        _advance(heads, index, iterator, key)


def _advance(heads, index, iterator, key):
    for item in iterator:
        heads.insert(index, (_rank(item, key), item, iterator))
        break
