def _search(items, lo: size, hi, key, is_before):
    if not (hi is None or isinstance(hi, int)):
        ops.fault("real('bisect', 'bisect')((), 0, 0, a)", hi)
    if isinstance(items, dict):
        ops.fault("real('bisect', 'bisect')(a, 0)", items)
    if lo < 0:
        raise ValueError("lo must be non-negative")
    low, high = +lo, len(items) if hi is None or hi == -1 else _word(hi, True)
    while low < high:
        middle = (low + high) // 2
        if is_before(items[middle] if key is None else key(items[middle])):
            low = middle + 1
        else:
            high = middle
    return low


def bisect_left(a, x, lo=0, hi=None, *, key=None):
    return _search(a, lo, hi, key, lambda item: item < x)


def bisect_right(a, x, lo=0, hi=None, *, key=None):
    return _search(a, lo, hi, key, lambda item: not x < item)


def insort_left(a, x, lo=0, hi=None, *, key=None):
    a.insert(bisect_left(a, x if key is None else key(x), lo, hi, key=key), x)


def insort_right(a, x, lo=0, hi=None, *, key=None):
    a.insert(bisect_right(a, x if key is None else key(x), lo, hi, key=key), x)


bisect = bisect_right
insort = insort_right
