"""The built-ins that the notation adds, with output and input."""


class Block:
    pass


class _Here:
    """Outside any action its node is 0."""

    def __init__(self, node):
        self._node = node

    @property
    def line(self):
        return _host_list(0, "place", self._start())[0]

    @property
    def column(self):
        return _host_list(0, "place", self._start())[1]

    @property
    def text(self):
        return _node_text(self._node) if self._node else ""

    def __repr__(self):
        return f"<here at {self.line}:{self.column}>"

    @property
    def file(self):
        if hasattr(self, "_file_"):  # A note can have this name too.
            return self._file_
        return _host("", "file", _start_of_text(self._node) if ops.parsing("is_used") else 0)

    @file.setter
    def file(self, value):
        self._file_ = value

    def _start(self):
        return _node_start(self._node) if self._node else 0


_TOO_DEEP = "maximum recursion depth exceeded"
_HERES = []


def _read_here() -> _Here:
    node = _node()
    if node < len(_HERES):
        return _item(_HERES, node)
    return _add_heres(node)


def _add_heres(node) -> _Here:
    _cold()
    while len(_HERES) <= node:
        _HERES.append(_Here(len(_HERES)))
    return _HERES[node]


def _read_pc():
    return _pc()


def _read_output():
    return _output()


def _read_source():
    return _source()


def emit(text):
    if isinstance(text, bytes | bytearray):
        _emit(_text(text.decode("utf-8", "surrogateescape")) if len(text) != 1 else _escaped_byte(text[0]))
    elif isinstance(text, str):
        _emit(_text(text))
    else:
        raise TypeError(f"emit() takes text or bytes, not {type(text).__name__}; use str() or print()")


def _escaped_byte(byte):
    return chr(byte if byte < 128 else 0xDC00 + byte)


def print(*values, sep=None, end=None, file=None, flush=False):
    """Each value is written before the next is turned into text, which may print or fail."""
    if len(values) == 1 and sep is None and end is None and file is None:
        _emit(str(values[0]))
        return _emit("\n")
    gap = " " if sep is None else sep if _has_own_text(sep) else ops.text(sep, "print(sep=a)")
    ending = "\n" if end is None else end if _has_own_text(end) else ops.text(end, "print(end=a)")
    if len(values) == 1:
        _write(file, str(values[0]))
    elif len(values) > 1:
        _write_apart(file, gap, *values)
    _write(file, str(ending))
    if file is not None and flush:
        file.flush()


def _has_own_text(text):
    return ops.overrides(text, "__str__") and isinstance(text, str)


def _write_apart(file, gap, first, *others):
    _write(file, str(first))
    ops.each(lambda value: _write(file, str(gap)) or _write(file, str(value)), others)


def _write(file, text):
    if file is None:
        _emit(text)
    else:
        file.write(text)


def input(prompt="", /):
    _emit(str(prompt))
    line = _next_line()
    if not line:
        raise EOFError("EOF when reading a line")
    return line.removesuffix("\n")


def _next_line() -> str:
    _next_reading()
    return _host("", "line")


def fail(message="failed"):
    text = str(message)
    _own_message()
    if ops.is_watched():
        raise ops.stop("Failure")(text)
    _end(text)


def error(message, at=None):
    _cold()
    position = _position()
    if at is not None:
        position = at._start() if isinstance(at, _Here) else _host(0, "line_start", _index(at), position)
    if ops.parsing("is_used") and _PASSES:
        _PASSES[-1].append((str(message), position))
        return
    if not _is_first_pass():
        _move(position)
        fail(message)
    _note_error()
    _host(None, "note", str(message), position)


def halt():
    if not _is_running():
        fail("halt() was reached after the run had ended")
    raise ops.stop("Halt")


def exit(code=None):
    raise SystemExit(code)


quit = exit


def jump(offset):
    _jump(_index(offset))


def repeat(body, n):
    if isinstance(body, Block):
        _repeat_block(body, _index(n))
    elif body is not None:
        _repeat_function(body, _record(_Repetition, _new_repetition(_index(n))))


class _Repetition(_Record):
    address: int

    def clear(self):
        """A `finally` that calls only methods such as this does not make every failure unwind."""
        _free_repetition(self.address)


def _repeat_function(body, repetition):
    try:
        while rounds := _next_rounds(repetition.address, body):
            for _ in range(rounds):
                _step()
                body()
    finally:
        repetition.clear()


def _raise_too_deep() -> Never:
    raise RecursionError(_TOO_DEEP)


def _as_param(given, value, name):
    """What a rerun makes of a param's new value."""
    if not isinstance(given, list):
        return _as_item(given, value, name)
    if not (ops.is_python(value) or isinstance(value, list | tuple | range)):
        _misfit_param(name, f"list[{type(ops.example(given)).__name__}]", value)
    return [_as_item(ops.example(given), item, name) for item in value]


def _as_object_param(value):
    """The same value, by way of Python."""
    return _python("operator.getitem", (value,), 0)


def _as_item(given, value, name):
    """As `accept` in `language/interface.py`."""
    if ops.is_python(value):
        accepted = _python_copying("aocdsl.language.interface.accept", name, type(given).__name__, value)
        return type(given)(accepted)
    if isinstance(value, _accepted_for(given)) and (isinstance(given, bool) or not isinstance(value, bool)):
        return type(given)(value)
    return _misfit_param(name, type(given).__name__, value)


def _accepted_for(given):
    return int | float if isinstance(given, float) else type(given)


def _misfit_param(name, wanted, value):
    _cold()
    nouns = {"int": "an integer", "float": "a number", "bool": "true or false", "str": "text"}
    fail(f"param {name} takes {nouns.get(wanted, f'a {wanted}')}, not {value!r}")
