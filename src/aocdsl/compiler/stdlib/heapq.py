"""These take CPython's own steps, so that a heap's list has its items in the same places."""


def _sink(heap, start, position):
    item = heap[position]
    while position > start and item < _item(heap, (position - 1) >> 1):
        heap[position] = _item(heap, (position - 1) >> 1)
        position = (position - 1) >> 1
    heap[position] = item


def _sift(heap, position):
    start, item, child = position, heap[position], 2 * position + 1
    while child < len(heap):
        if child + 1 < len(heap) and not heap[child] < heap[child + 1]:
            child += 1
        heap[position] = heap[child]
        position, child = child, 2 * child + 1
    heap[position] = item
    _sink(heap, start, position)


def heappush(heap, item, /):
    heap.append(item)
    _sink(heap, 0, len(heap) - 1)


def heappop(heap, /):
    if not heap:
        raise IndexError("index out of range")
    last = heap.pop()
    return heapreplace(heap, last) if heap else last


def heapreplace(heap, item, /):
    if not heap:
        raise IndexError("index out of range")
    first, heap[0] = heap[0], item
    _sift(heap, 0)
    return first


def heappushpop(heap, item, /):
    return heapreplace(heap, item) if heap and heap[0] < item else item


def heapify(heap, /):
    for position in reversed(range(len(heap) // 2)):
        _sift(heap, position)


def nsmallest(n, iterable, key=None):
    return sorted(iterable, key=key)[: max(n, 0)]


def nlargest(n, iterable, key=None):
    return sorted(iterable, key=key, reverse=True)[: max(n, 0)]


def merge(*iterables, key=None, reverse=False):
    heads = []  # The next item of each iterable that has one, after its key.
    for iterator in ops.each(_iterator, iterables):
        _advance(heads, len(heads), iterator, key)
    while heads:
        index = (max if reverse else min)(range(len(heads)), key=lambda each: heads[each][0])
        _, item, iterator = heads.pop(index)
        yield item
        _advance(heads, index, iterator, key)


def _advance(heads, index, iterator, key):
    for item in iterator:
        heads.insert(index, (item if key is None else key(item), item, iterator))
        break
