"""`eval` and its kin. See `lower/evaluation.py` for what these are given, and `native/evaluation.py` for the rest."""


def _naming(text, unshared):
    """Marks a text that is used as code or as a name, with the names that it has not been given."""


def _plain_namespace(title):
    ops.require_trust()
    return _as_python(_python("aocdsl.native.evaluation.namespace", title))


class _Frame:
    """Keeps the dict of a function's locals."""

    def __init__(self):
        self.locals = None


def _locals(frame, *offers):
    frame.locals = _as_python(_python("aocdsl.native.evaluation.updated", frame.locals, offers))
    return frame.locals


def _evaluator(how, own_globals, own_locals, names, built_ins):
    def evaluated(source, /, globals=None, locals=None):
        ops.require_trust()
        text = _source(source, how)
        if globals is not None:
            _naming(text, built_ins)
            return _python("aocdsl.native.evaluation.run_apart", how, text, globals, locals, own_globals)
        _naming(text, names)
        if locals is not None:
            return _python("aocdsl.native.evaluation.run", how, text, own_globals, locals)
        if own_locals is None:
            _naming("global" if how == "exec" else "", names)
            return _python("aocdsl.native.evaluation.run", how, text, own_globals, None)
        return _python("aocdsl.native.evaluation.run", how, text, own_globals, _locals(*own_locals))

    def without_keywords(source, globals=None, locals=None, /):
        return evaluated(source, globals, locals)

    return evaluated if ops.python_version() >= 313 else without_keywords


def _reflector(how, own_globals, own_locals, names, built_ins):
    def reflected():
        ops.require_trust()
        _naming(names, names)
        return own_globals if own_locals is None or how == "globals" else _locals(*own_locals)

    return reflected


def _source(source, how):
    """What is no code fails here, so that it need not be able to cross to Python."""
    if ops.is_python(source) or isinstance(source, str | bytes):
        return ops.container(source)
    if isinstance(source, bytearray):
        return bytes(source)
    raise TypeError(f"{how}() arg 1 must be a string, bytes or code object")
