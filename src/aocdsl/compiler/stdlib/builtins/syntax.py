"""What displays, unpacking, loops, `in`, `match` and `with` are lowered to."""


def _as_tuple(items):
    return items if type(items) is tuple else tuple(items)


def _is_among(wanted, items):
    return any(_is_same(item, wanted) for item in items)


def _is_same(one, other):
    """As containers compare their items."""
    return _equal((one,), (other,))


def _drained(iterator):
    _retry()
    while True:
        try:
            item = iterator.__next__()
        except StopIteration as ending:
            if ops.generators_return():
                _keep_returned(ending.value)
            if not ops.overrides(iterator, "__next__"):
                return
        else:
            yield item
            continue
        _end_for_now()


def _mapped(function, items):
    return tuple(function(item) for item in items)


def _append_all(made, items):
    held = ops.container(items)
    if isinstance(held, list | tuple) and not ops.is_fixed(held) and not ops.overrides(items, "__iter__"):
        _extend(made, held)
    elif ops.defines(items, "__listed__") and not ops.overrides(items, "__listed__"):  # A deque.
        _extend(made, items.__listed__())
    elif ops.overrides(items, "__len__"):
        iterator = _iterator(items)
        len(items)  # Python asks, to make room.
        for item in iterator:
            _append(made, item)
    else:
        for item in items:
            _append(made, item)


def _unpacked(items, count, or_more, is_assignment):
    if type(items) is list:
        listed = items
    elif type(items) is tuple:
        listed = items
    elif or_more or isinstance(items, str):
        listed = list(items)
    else:
        listed = []
        for item in items:
            listed.append(item)
            if len(listed) > count:
                break
    if len(listed) < count or (len(listed) > count and not or_more):
        _misfit(len(listed), count, or_more, is_assignment and isinstance(items, list | tuple | str), _size_told(items))
    return listed


def _row_of(python, count):
    """The items of a Python object as a plain list or tuple, for so many targets."""
    if _row_length(python) == count:
        return python
    return _as_python(tuple(_python_unpacked(python, count, False, False)))


def _size_told(items):
    return len(items) if type(items) is list or type(items) is tuple or type(items) is dict else 0


def _misfit(length, count, or_more, tells_length, size):
    """From 3.14, Python's own message gives the size of a list, a tuple or a dict."""
    if length > count:
        got = f", got {size}" if ops.python_version() >= 314 and size else ""
        error = ValueError(f"too many values to unpack (expected {count}{got})")
        _refuse(error, f"expected {count} values to unpack, not {length if tells_length else 'more'}")
    raise ValueError(f"not enough values to unpack (expected {'at least ' if or_more else ''}{count}, got {length})")


def _middle(items, before, after):
    made = []
    _append_slice(made, items, before, len(items) - after, None)
    return made


def _position_among(index, length):
    position = _index(index) if isinstance(index, int) else ops.fault("()[a]", index)
    if not -length <= position < length:
        _out_of_range(position, "tuple index out of range")
    return position + length if position < 0 else position


def _without_keys(entries, *keys):
    return {key: value for key, value in entries.items() if key not in keys}


def _spread_entries(made, entries):
    """For `{**entries}`, which takes no list of pairs."""
    made.update(entries) if hasattr(entries, "keys") else ops.fault("{**a}", entries)


def _matched_entries(entries):
    """Python reads a mapping pattern's keys with `get`, which for a dict calls none of its special methods."""
    return (
        ops.unsupported("a pattern is not compiled for a mapping with its own get")
        if ops.overrides(entries, "get")
        else ops.container(entries)
    )


def _enter_with(manager):
    if not ops.defines(manager, "__exit__"):
        ops.fault("with a: pass", manager)
    return manager.__begin__() if ops.defines(manager, "__begin__") else manager.__enter__()


def _leave_with(manager):
    manager.__exit__(None, None, None)


def _exit_with(manager, error):
    return bool(manager.__exit__(type(error), error, _Traceback()))
