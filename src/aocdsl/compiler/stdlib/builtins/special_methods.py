"""Special methods: as the runtime's containers call them, and as built-ins and their subclasses have them."""


def _truth_of(value):
    if not ops.defines(value, "__bool__"):
        return len(value) != 0
    truth = value.__bool__()
    return truth if isinstance(truth, bool) else ops.fault("bool(giving('__bool__', a))", truth)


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


def _as_exponent(value):
    return float(value) if type(value) is int and value < 0 else value


def _verdict_of_items(comparison, items, others):
    for item, other in zip(items, others):
        if not _is_same(item, other):
            return comparison(item, other)
    return comparison(len(items), len(others))


def _is_same_class(other, instance):
    """This never asks for the type of something else, which may be one that does not compile."""
    return ops.by_kinds(_is_exactly, other, type(instance))


def _is_exactly(value, cls):
    return type(value) is cls if isinstance(value, cls) else False


def _hook_eq(one, other):
    return bool(one == other)


def _hook_lt(one, other):
    return ops.verdict(one < other)


def _hook_hash(value):
    if ops.is_bound(value):
        return _place_of(ops.bound_to(value)) ^ hash(value.__name__)
    if value.__hash__ is None:
        ops.fault("hash(unhashable(a))", value)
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


_define(
    "def {0}(one, other): return ops.container(one) {1} ops.container(other)",
    _container_eq="==",
    _container_ne="!=",
    _container_lt="<",
    _container_le="<=",
    _container_gt=">",
    _container_ge=">=",
)
