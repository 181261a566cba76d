class _OfFunctions(_Unknowable, _Sealed):
    """These are only what `type` gives for a function. No value is an instance of one."""

    def __new__(cls, *values, **named):
        ops.unsupported("the class of a function cannot be called")


class FunctionType(_OfFunctions):
    pass


class BuiltinFunctionType(_OfFunctions):
    pass


class MethodType(_OfFunctions):
    pass


class MethodDescriptorType(_OfFunctions):
    pass


class SimpleNamespace:
    def __init__(self, /, **named):
        ops.set_all(self, named)

    def __eq__(self, other):
        return _python("operator.eq", self, other) if isinstance(other, SimpleNamespace) else NotImplemented


class MappingProxyType(_Sealed):
    def __init__(self, mapping: dict):
        self._table = mapping

    def __getitem__(self, key):
        return self._table[key]

    def __contains__(self, key):
        return key in self._table

    def __iter__(self):
        return iter(self._table)

    def __reversed__(self):
        return reversed(self._table)

    def __len__(self):
        return len(self._table)

    def __eq__(self, other):
        return self._table == other

    def __str__(self):
        return str(self._table)

    def __repr__(self):
        return f"mappingproxy({self._table!r})"

    def get(self, key, default=None, /):
        return self._table.get(key, default)

    def keys(self):
        return self._table.keys()

    def values(self):
        return self._table.values()

    def items(self):
        return self._table.items()

    def copy(self):
        return self._table.copy()
