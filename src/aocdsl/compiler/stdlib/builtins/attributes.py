"""Descriptors, bound methods, and the lookups that `infer/lookup.py` leaves for the run."""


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


def _descriptor_value(descriptor, owner):
    return descriptor._through(owner)


def _other_attribute(others, name, owner, default=_ABSENT):
    """For a computed name that no code spells out. `owner` is a stand-in."""
    if others is not None and (text := ops.text(name, "getattr(0, a)")) in others:
        return others[text]
    text = ops.text(name, "getattr(0, a)")
    return _raise_about(AttributeError, "getattr(a, x)", owner, "", (text,)) if default is _ABSENT else default


def _require_open(name, is_set, insides):
    """The check that a confined file's `getattr` or `setattr` makes. Most names need not be shown to Python."""
    text = ops.text(name, "getattr(0, a)")
    if text.startswith(("_", "@")) or f" {text} " in insides or (is_set and not text.isidentifier()):
        if ops.may_catch(Exception):  # Only Python has the class of the error.
            _python("aocdsl.trust.attributes.require_open", text, is_set)
        else:
            _host(None, "aocdsl.trust.attributes.require_open", text, is_set)


def _has_other_attribute(others, name, inherited):
    text = ops.text(name, "getattr(0, a)")
    return (others is not None and text in others) or (text.isidentifier() and f" {text} " in inherited)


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


def _fallback(owner, name):
    return owner.__getattr__(name)


def _fallback_or(owner, name, default):
    try:
        return owner.__getattr__(name)
    except AttributeError:
        return default
