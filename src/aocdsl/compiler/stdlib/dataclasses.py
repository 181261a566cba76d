"""A dataclass's methods are written by `lower/data_classes.py`."""

from copy import deepcopy

InitVar = KW_ONLY = _Alias


class FrozenInstanceError(AttributeError):
    pass


def dataclass(cls=None, /, **options):
    ops.unsupported("dataclass is compiled only as a decorator")


def field(**options):
    ops.unsupported("field() is compiled only in a dataclass")


def is_dataclass(obj):
    return (
        ops.unsupported("is_dataclass is not compiled for a class")
        if isinstance(obj, type)
        else ops.defines(_own(obj), "__entries__")
    )


def _own(obj):
    return ops.unsupported("this is compiled only for the file's own dataclasses") if ops.is_python(obj) else obj


def replace(obj, /, **changes):
    return _own(obj).__changed__(**changes)


def astuple(obj):
    return ops.each(lambda entry: _plain(entry[1], astuple), _own(obj).__entries__())


def asdict(obj):
    made = {}
    ops.each(lambda entry: made.__setitem__(entry[0], _plain(entry[1], asdict)), _own(obj).__entries__())
    return made


def _plain(value, convert):
    if ops.defines(value, "__entries__"):
        return convert(value)
    if type(value) is list:
        return [_plain(item, convert) for item in value]
    if type(value) is tuple:
        return ops.each(lambda item: _plain(item, convert), value)
    if type(value) is dict:
        return {_plain(key, convert): _plain(item, convert) for key, item in value.items()}
    return (
        ops.unsupported("asdict() and astuple() are not compiled for a field that holds a special container")
        if isinstance(value, list | tuple | dict)
        else deepcopy(value)
    )
