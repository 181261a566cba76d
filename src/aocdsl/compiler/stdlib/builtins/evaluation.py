"""`eval` and `exec`. See `lower/evaluation.py` for the variables that their text may name."""


def _evaluator(own_locals, look_up, starred):
    def global_for_text():
        name = _str_of(_argument(0))
        found = None if _argument(1) else look_up(name)
        if found is None:
            _end(f"native code gives eval() {name} only in a namespace, as in eval(text, {{{name!r}: {name}}})")
        return found

    def evaluated(source, globals=None, locals=None, /):
        ops.require_trust()
        if ops.is_python(globals) or globals is not None:
            return eval(source, globals, locals)
        text, callback = _source(source), ops.callback(global_for_text)
        return _python("aocdsl.native.evaluation.evaluate", text, callback, starred, own_locals, locals)

    return evaluated


def _is_called(name, wanted):
    return name == wanted


def _source(source):
    """What is no code fails here, so that it need not be able to cross to Python."""
    if ops.is_python(source) or isinstance(source, str | bytes):
        return ops.container(source)
    if isinstance(source, bytearray):
        return bytes(source)
    raise TypeError("eval() arg 1 must be a string, bytes or code object")


def _namespace(globals):
    ops.require_trust()
    if ops.is_python(globals) or globals is not None:
        return globals
    return ops.unsupported("this is compiled only with a namespace for its text")


def eval(source, globals=None, locals=None, /):
    return _python("aocdsl.native.evaluation.run", "eval", _source(source), _namespace(globals), locals)


def exec(source, globals=None, locals=None, /):
    _python("aocdsl.native.evaluation.run", "exec", source, _namespace(globals), locals)
