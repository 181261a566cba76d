"""The statements that CPython runs. See `modules/interpreted.py`, and `vm/interpreted.py` for the other side."""


def _main_namespace():
    ops.require_python()
    return _as_python(_python("interpreted.begin"))


def _namespace_of(main, key):
    return _as_python(_python("interpreted.namespace", main, key))


def _call_back(namespace, name, function):
    _python("interpreted.call_back", namespace, name, function)


def _watch(namespace, names):
    _python("interpreted.watch", namespace, names)


def _interpret(main, key, index):
    _python("interpreted.run", main, key, index)


def _has_global(namespace, name):
    return _is_true(_python("operator.contains", namespace, name))


def _global_of(namespace, name):
    return _python("operator.getitem", namespace, name)


def _set_global_of(namespace, name, value):
    _python("operator.setitem", namespace, name, value)


def _delete_global_of(namespace, name):
    _python("operator.delitem", namespace, name)


def _adopted(answer, ours):
    """The answer of a rerun comes with that run's namespace."""
    return _python_copying("interpreted.adopt", answer[0], answer[1], ours)


def vars(value=_ABSENT, /):
    if not ops.is_python(value):
        ops.unsupported("vars() is compiled only for an object that Python makes")
    return _python("vars", value)
