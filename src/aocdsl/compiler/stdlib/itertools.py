def count(start=0, step=1):
    ops.by_kinds(_require_countable, start, step)
    if type(start) is bool and isinstance(step, int) and step == 1:
        start = +start
    while True:
        yield start
        start = start + step


def _require_countable(start, step):
    if not (_is_countable(start) and _is_countable(step)):
        ops.fault("real('itertools', 'count')(a, b)", start, step)


def _is_countable(value):
    return True if _is_number(value) else ops.defines(value, "__float__")


def cycle(items, /):
    saved = []
    _retry()
    for item in items:
        saved.append(item)
        yield item
    while saved:
        yield from saved


def repeat(object, times: size = _ABSENT):
    for _ in count() if times is _ABSENT else range(times):
        yield object


class chain(_Unknowable, _Sealed):
    def __new__(cls, *iterables):
        return chain.from_iterable(ops.each(_lazy_iterator, iterables))

    @staticmethod
    def from_iterable(iterables, /):
        for items in iterables:
            _retry()
            yield from items


def _lazy_iterator(items):
    """Calls `iter(items)` only once the first item is wanted, where that could be noticed."""
    if isinstance(items, list | tuple | str | range | _generator) and not ops.overrides(items, "__iter__"):
        return _iterator(items)
    return _deferred(items)


def _deferred(items):
    while True:
        _retry()
        yield from items
        break


def accumulate(iterable, func=None, *, initial=None):
    total = _ABSENT
    _relay()
    for item in iterable if initial is None else chain([initial], iter(iterable)):
        total = item if total is _ABSENT else total + item if func is None else func(total, item)
        yield total


def _bound_or_invalid(bound):
    if bound is None or bound is _ABSENT:
        return bound
    return _index(bound) if isinstance(bound, int) and _index(bound) >> 63 == 0 else -1


def islice(items, one, two=_ABSENT, three=None, /):
    first, stop, step = _bound_or_invalid(one), _bound_or_invalid(two), _bound_or_invalid(three)
    start, end = (0, first) if stop is _ABSENT else (first or 0, stop)
    stride = 1 if step is None else step
    if start < 0 or stride < 1 or (end is not None and end < 0):
        _raise_as(ValueError, "real('itertools', 'islice')((), x, y, z)", start, end, stride)
    if end is None or max(start, end) > 0:
        for index, item in enumerate(items):
            if index >= start and (index - start) % stride == 0 and (end is None or index < end):
                yield item
            if end is not None and index + 1 >= max(start, end):
                return
    else:
        iter(items)


def pairwise(items, /):
    previous = _ABSENT
    for item in items:
        if previous is not _ABSENT:
            yield previous, item
        previous = item


def batched(iterable, n: size):
    if ops.python_version() < 312:
        ops.unsupported("this Python has no itertools.batched")
    if n < 1:
        raise ValueError("n must be at least one")
    return _batches(_iterator(iterable), n)


def _batches(iterator, size):
    while batch := tuple(islice(iterator, size)):
        yield batch


def tee(iterable, n: size = 2, /):
    iterator = _iterator(iterable)
    queues = [[] for _ in range(n)]

    def branch(own):
        while True:
            for item in iterator if not own else ():
                for queue in queues:
                    queue.append(item)
                break
            if not own:
                return
            yield own.pop(0)

    return tuple(branch(each) for each in queues) if n >= 0 else ops.fault("real('itertools', 'tee')((), -1)")


def compress(data, selectors):
    _relay()
    for item, is_chosen in zip(data, selectors):
        if is_chosen:
            yield item


def filterfalse(predicate, items, /):
    _relay()
    for item in items:
        if not (item if predicate is None else predicate(item)):
            yield item


def starmap(function, items, /):
    _relay()
    for arguments in items:
        yield function(*arguments)


def takewhile(predicate, items, /):
    _relay()
    for item in items:
        if not predicate(item):
            return
        yield item


def dropwhile(predicate, items, /):
    is_dropping = True
    _relay()
    for item in items:
        is_dropping = is_dropping and bool(predicate(item))
        if not is_dropping:
            yield item


class _ENDED:
    pass


def zip_longest(*iterables, fillvalue=None):
    iterators = ops.each(_iterator, iterables)
    while True:
        row = ops.each(lambda iterator: next(iterator, _ENDED), iterators)
        if all(ops.each(lambda item: item is _ENDED, row)):
            return
        yield ops.each(lambda item: fillvalue if item is _ENDED else item, row)


def groupby(iterable, key=None):
    iterator = _iterator(iterable)
    waiting = []  # The item that has been read and not yet given, after its key.
    number = 0

    def has_more():
        for item in iterator if not waiting else ():
            waiting.append((item if key is None else key(item), item))
            break
        return bool(waiting)

    def group(own, wanted):
        while own == number and has_more() and _is_same(wanted, waiting[0][0]):
            yield waiting.pop()[1]

    while has_more():
        wanted = waiting[0][0]
        yield wanted, group(number, wanted)
        while has_more() and _is_same(wanted, waiting[0][0]):
            waiting.pop()
        number += 1


def product(*iterables, repeat: int = _ABSENT):
    if repeat is _ABSENT and ops.is_fixed(iterables) and len(iterables) == 2:
        firsts, seconds = ops.each(list, iterables)
        for one in firsts:
            for other in seconds:
                yield one, other
    else:
        if repeat is not _ABSENT and repeat < 0:
            raise ValueError("repeat argument cannot be negative")
        times = 1 if repeat is _ABSENT else repeat
        pools = [list(each) for each in iterables if times] * times
        yield from _product(pools, ops.positions(iterables, "repeat"))


def _product(pools, positions):
    """Like those below, it keeps a list of the chosen items, and changes only those that it must."""
    position = 0 if all(pools) else -1
    indices, chosen = [0] * len(pools), [pool[0] for pool in pools if position == 0]
    while position >= 0:
        yield _first_items(chosen, len(chosen), positions)
        position = len(pools) - 1
        while position >= 0:
            pool, index = _item(pools, position), _small(_item(indices, position)) + 1
            index = 0 if index == len(pool) else index
            indices[position], chosen[position] = index, _item(pool, index)
            if index:
                break
            position -= 1


def _first_items(items, count, positions):
    """Where the count is known when this is compiled, the tuple need not be on the heap."""
    if positions is not None:
        return ops.each(lambda position: _item(items, position), positions)
    row = ops.new(tuple)
    _fill_row(row, items, count)
    return row


def _pool(items, r: int):
    if r < 0:
        raise ValueError("r must be non-negative")
    return list(items)


def permutations(iterable, r: int | None = None):
    pool = _pool(iterable, r or 0)
    yield from _permutations(pool, len(pool) if r is None else r, ops.positions(None, "r"))


def _permutations(pool, r, positions):
    """`turns` counts how many items each position has yet to take. After the last, the rest are put back in order."""
    position = 0 if r <= len(pool) else -1
    turns = list(range(len(pool), len(pool) - r, -1)) if position == 0 else []
    while position >= 0:
        yield _first_items(pool, r, positions)
        position = len(turns) - 1
        while position >= 0 and _item(turns, position) == 1:
            turns[position] = len(pool) - position
            for later in range(position + 1, len(pool)):
                _swap(pool, _small(later) - 1, later)
            position -= 1
        if position >= 0:
            turns[position] = left = _small(_item(turns, position)) - 1
            _swap(pool, position, len(pool) - left)


def combinations(iterable, r):
    yield from _combinations(_pool(iterable, r), r, 1, ops.positions(None, "r"))


def combinations_with_replacement(iterable, r):
    yield from _combinations(_pool(iterable, r), r, 0, ops.positions(None, "r"))


def _combinations(pool, r, gap, positions):
    """Each index is at least `gap` more than the one before it."""
    position = 0 if r == 0 or (r - 1) * gap < len(pool) else -1
    indices = [each * gap for each in range(r if position == 0 else 0)]
    chosen = [pool[index] for index in indices]
    while position >= 0:
        yield _first_items(chosen, r, positions)
        position, highest = len(indices) - 1, len(pool) - 1
        while position >= 0 and _item(indices, position) == highest:
            position, highest = position - 1, _wrapping_add(highest, -_small(gap))
        if position >= 0:
            later, index = position, _small(_item(indices, position)) + 1
            while later < len(indices):
                indices[later], chosen[later] = index, _item(pool, index)
                later, index = later + 1, _wrapping_add(index, gap)
