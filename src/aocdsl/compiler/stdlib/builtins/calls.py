"""Calls with `*` and `**`. See `infer/spreading.py` and `infer/passing.py`."""


def _arguments(*values):
    return values


def _without_arguments(mistake, /, *values, **named):
    if len(values) > 0 or len(ops.entries(named)) > 0:
        _raise_as(TypeError, mistake)


def _joined(items, more):
    return [*items, *more]


def _has_length(items, length):
    return len(items) == length


def _is_longer(items, length):
    return len(items) > length


def _as_it_is(items):
    """What a call spreads, where a later argument might change it."""
    return items if isinstance(items, tuple) else list(items)


def _on_first(method, items):
    """For `set.union(*items)`."""
    listed = list(items)
    return method(listed[0], *listed[1:]) if listed else ops.fault("a()", method)


def _gathered(plain, items, count, signature, others):
    """For `function(*plain, *items)`: the first `count` of those, and the rest."""
    listed = [*plain, *items]
    if len(listed) < count:
        _raise_for_count(signature, others, len(listed))
    return listed, tuple(listed[count:])


def _raise_for_count(signature, others, count) -> Never:
    """For a call with `*`. The function and its other arguments are given as code."""
    _cold()
    _raise_as(TypeError, f"{signature}\nf(*[0] * x, {others})", count)


def _raise_for_call(signature, others, entries):
    """For a call with `**`."""
    _cold()
    _raise_as(TypeError, f"{signature}\nf({others}**dict.fromkeys(x))", [_text(name) for name in entries.keys()])


def _named_rest(entries, unfilled):
    if not ops.defines(entries, "keys"):
        ops.fault("(lambda: 0)(**a)", entries)
    return {name: entries[name] for name in entries.keys() if ops.text(name, "dict(**{a: 0})") not in unfilled}


def _has_keys(entries):
    return len(entries) > 0


def _has_any_key(entries, names):
    return any(name in names for name in entries)


def _both_named(first, second, signature, later_wins):
    """For `function(**first, **second)`."""
    made = _named_rest(first, ())
    for name, value in _named_rest(second, ()).items():
        if name in made and not later_wins:
            _raise_as(TypeError, f"{signature}\nf(**{{x: 0}}, **{{x: 0}})", name)
        made[name] = value
    return made


def _pairs_of(named):
    return tuple(named.items())
