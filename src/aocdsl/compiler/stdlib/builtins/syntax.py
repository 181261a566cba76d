"""What Python's syntax is lowered to, and what the rest of the library builds on."""

from collections.abc import Hashable as _Hashable
from enum import auto as _auto


class object:
    pass


class NoneType:
    pass


class _Record:
    pass


class _Unknowable:
    """A class of which `isinstance` cannot be told, such as an abstract one."""


class _Sealed:
    """A class that the file's own cannot inherit from."""


class _Alias(_Unknowable, _Sealed):
    """Stands for one that is of use only in annotations."""


class _ABSENT:
    pass


class _function:
    pass


class _Opaque:
    """The class of a module, of `...` and of NotImplemented."""


class _Union(_Record):
    """`int | None`."""

    first: object
    second: object

    def __python__(self):
        first, second = ops.each(lambda part: None if part is NoneType else part, (self.first, self.second))
        return _python("operator.or_", first, second)

    def __eq__(self, other):
        return _python("operator.eq", self, other) if isinstance(other, _Union) else NotImplemented

    def __hash__(self):
        return hash(self.__python__())

    def __repr__(self):
        return repr(self.__python__())


class type:
    """The methods of classes themselves. Only enums have a use for most of them."""

    def __new__(cls, value):
        return type(value)

    def __str__(self):
        return ops.class_text(self)

    def __iter__(self):
        yield from self._members

    def __reversed__(self):
        yield from reversed(self._members)

    def __len__(self):
        return len(self._members)

    def __contains__(self, member):
        return member in self._members if hasattr(member, "_members") else _has_value(self, member)

    def __getitem__(self, key):
        return self._by_name[key] if hasattr(self, "_by_name") else ops.fault("a[0]", self)


def _has_value(cls, value):
    if ops.python_version() < 312 or not hasattr(cls, "_members"):
        ops.fault("b in a", cls, value)
    return any(each.value == value for each in cls._members)


class _Descriptor(_Sealed):
    """Used where lowering cannot tell a member's role: `x = property(f)`, or a stack of decorators."""

    def __init__(self, function, /):
        self._function = function


class staticmethod(_Descriptor):
    def _through(self, owner):
        return self._function


class classmethod(_Descriptor):
    def _through(self, owner):
        if isinstance(self._function, _Descriptor):
            ops.unsupported("a classmethod is compiled only for a function")
        return _bound(self._function, owner if isinstance(owner, type) else type(owner))


class property(_Descriptor):
    def _through(self, owner):
        return self if isinstance(owner, type) else self._function(owner)


class NamedTuple(tuple):
    pass


Ellipsis = _ELLIPSIS


def _record(cls, *fields):
    return ops.record(cls, fields)


def _arguments(*values):
    return values


def _as_tuple(items):
    return items if type(items) is tuple else tuple(items)


def _index(value):
    return +ops.container(value) if isinstance(value, int) else ops.fault("[].pop(a)", value)


def _operated(operation, is_reflected, comparison, owner, given):
    """A built-in's special method for an operator."""
    other = ops.container(given)
    if isinstance(owner, int | float):
        if not (isinstance(other, int) or type(other) is type(owner)):
            return NotImplemented
    elif type(other) is not type(owner):
        if comparison is None or isinstance(owner, set | frozenset):
            ops.unsupported("a special method of a built-in is not compiled for an operand of another type")
        return NotImplemented
    return operation(other, owner) if is_reflected else operation(owner, other)


def _without_arguments(mistake, /, *values, **named):
    if len(values) > 0 or len(ops.entries(named)) > 0:
        _raise_as(TypeError, mistake)


def _still_itself(cls, decorated):
    if decorated is not cls:
        ops.unsupported("a decorator is compiled on a class only if it gives that class")


class _Bound(_Record):
    function: object
    owner: object

    def __call__(self, /, *values, **named):
        return self.function(self.owner, *values, **named)

    def __eq__(self, other):
        if not isinstance(other, _Bound):
            return NotImplemented
        return self.function is other.function and self.owner is other.owner

    def __hash__(self):
        return hash(self.function)

    def __repr__(self):
        return _method_text(repr(self.function).split()[1], self.owner)

    @property
    def __name__(self):
        return self.function.__name__


def _bound(function, owner):
    return _record(_Bound, function, owner)


def _truth_of(value):
    if not ops.defines(value, "__bool__"):
        return len(value) != 0
    truth = value.__bool__()
    return truth if isinstance(truth, bool) else ops.fault("bool(giving('__bool__', a))", truth)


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
        raise IndexError("tuple index out of range")
    return position + length if position < 0 else position


def _joined(items, more):
    return [*items, *more]


def _has_length(items, length):
    return len(items) == length


def _is_longer(items, length):
    return len(items) > length


def _as_it_is(items):
    """What a call spreads, where a later argument might change it."""
    return items if isinstance(items, tuple) else list(items)


def _as_exponent(value):
    return float(value) if type(value) is int and value < 0 else value


_BEING_SHOWN = []


def _shown_once(value, show):
    """A dataclass that holds itself is shown as `...` there."""
    for each in _BEING_SHOWN:
        if each is value:
            return "..."
    _BEING_SHOWN.append(value)
    try:
        return show()
    finally:
        _BEING_SHOWN.pop()


def _exactly(items, count):
    listed = list(items)
    return listed if len(listed) == count else _raise(TypeError, f"Expected {count} arguments, got {len(listed)}")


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
    return {name: value for name, value in entries.items() if ops.text(name, "dict(**{a: 0})") not in unfilled}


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


def _without_keys(entries, *keys):
    return {key: value for key, value in entries.items() if key not in keys}


def _other_attribute(others, name, owner, inherited, default=_ABSENT):
    """For a computed name that no code spells out. `owner` is a stand-in, which has the names `inherited`."""
    text = ops.text(name, "getattr(0, a)")
    if others is not None and text in others:
        return others[text]
    if f" {text} " in inherited:
        _end(f"native code cannot read {text} by a computed name; write the name out")
    return _raise_about(AttributeError, "getattr(a, x)", owner, "", (text,)) if default is _ABSENT else default


def _has_other_attribute(others, name, inherited):
    text = ops.text(name, "getattr(0, a)")
    return (others is not None and text in others) or f" {text} " in inherited


def _with_attribute(others, name, value):
    """It is a new dict, since a copy of the object has the same one."""
    made = {} if others is None else dict(others)
    made[ops.text(name, "getattr(0, a)")] = value
    return made


def _property_or(getter, owner, default):
    try:
        return getter(owner)
    except AttributeError:
        return default


def _property_or_fallback(getter, owner, name):
    try:
        return getter(owner)
    except AttributeError:
        return owner.__getattr__(name)


def _descriptor_value(descriptor, owner):
    return descriptor._through(owner)


def _fallback(owner, name):
    return owner.__getattr__(name)


def _fallback_or(owner, name, default):
    try:
        return owner.__getattr__(name)
    except AttributeError:
        return default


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


def _require_hashable(default):
    if not isinstance(default, _Hashable):
        ops.unsupported("Python refuses a field of a dataclass whose default can change")


def _value_given(given, member):
    """What the name of an enum's member means in the rest of the class's body."""
    return member.value if isinstance(given, _auto) else given


def _require_unique(enumeration):
    if len(enumeration._members) < len(enumeration._by_name):
        aliases = [f"{name} -> {each.name}" for name, each in enumeration._by_name.items() if name != each.name]
        raise ValueError(f"duplicate values found in {enumeration}: {', '.join(aliases)}")


def _enter_with(manager):
    if not ops.defines(manager, "__exit__"):
        ops.fault("with a: pass", manager)
    return manager.__begin__() if ops.defines(manager, "__begin__") else manager.__enter__()


def _leave_with(manager):
    manager.__exit__(None, None, None)


def _exit_with(manager, error):
    return bool(manager.__exit__(type(error), error, _Traceback())) and not isinstance(error, _Halt)


def _hook_eq(one, other):
    return bool(one == other)


def _hook_lt(one, other):
    return ops.verdict(one < other)


def _hook_hash(value):
    number = value.__hash__()
    return _index(number) if isinstance(number, int) else ops.fault("hash(giving('__hash__', a))", number)


def _hook_repr(value):
    if ops.defines(value, "__repr__"):
        return ops.text(value.__repr__(), "repr(giving('__repr__', a))")
    if isinstance(value, set):
        return f"{type(value).__name__}({repr(ops.container(value)) if len(ops.container(value)) else ''})"
    return repr(ops.container(value))


def _hook_snapshot(value):
    return value.__snapshot__() if ops.defines(value, "__snapshot__") else value.snapshot()


def _text(value):
    return ops.container(value) if isinstance(value, str) else ops.fault("''.partition(a)", value)


def _container_eq(one, other):
    return ops.container(one) == ops.container(other)


def _container_ne(one, other):
    return ops.container(one) != ops.container(other)


def _container_lt(one, other):
    return ops.container(one) < ops.container(other)


def _container_le(one, other):
    return ops.container(one) <= ops.container(other)


def _container_gt(one, other):
    return ops.container(one) > ops.container(other)


def _container_ge(one, other):
    return ops.container(one) >= ops.container(other)


def isinstance(value, classes, /):
    return isinstance(value, classes)


def issubclass(cls, classes, /):
    return ops.issubclass(cls, classes)


def callable(value, /):
    if isinstance(value, _function | type | Block | staticmethod):
        return True
    return ops.defines(value, "__call__")


def id(value, /):
    return _address(value)


def hash(value, /):
    return _hash(value)


def _is_index(value):
    return isinstance(value, int)
