"""The built-ins that the notation adds, with output and input."""


class Block:
    pass


class _Here:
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
        return _node_text(self._node)

    def _start(self):
        start = _node_start(self._node)
        return start if start != _NO_START else ops.decline("the place of a node that covers no text is asked for")


_NO_START = 2**32 - 1
_TOO_DEEP = "maximum recursion depth exceeded"
_HERES = []


def _read_here() -> _Here:
    node = _node()
    if 0 < node < len(_HERES):
        return _item(_HERES, node)
    return _add_heres(node)


def _add_heres(node) -> _Here:
    _cold()
    if not node:
        ops.decline("`here` is used outside any action")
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
    if isinstance(text, bytes):
        _emit(text.decode("utf-8", "surrogateescape") if len(text) != 1 else _escaped_byte(text[0]))
    else:
        _emit(_text(text))


def _escaped_byte(byte):
    return chr(byte if byte < 128 else 0xDC00 + byte)


def print(*values, sep=None, end=None, file=None, flush=False):
    """Each value is written before the next is turned into text, which may print or fail."""
    if len(values) == 1 and sep is None and end is None and file is None:
        _emit(str(values[0]))
        return _emit("\n")
    gap, ending = (
        " " if sep is None else ops.text(sep, "print(sep=a)"),
        "\n" if end is None else ops.text(end, "print(end=a)"),
    )
    if len(values) == 1:
        _write(file, str(values[0]))
    elif len(values) > 1:
        _write_apart(file, gap, *values)
    _write(file, ending)
    if file is not None and flush:
        file.flush()


def _write_apart(file, gap, first, *others):
    _write(file, str(first))
    ops.each(lambda value: _write(file, gap) or _write(file, str(value)), others)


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
    position = _position() if at is None else _host(0, "line_start", at) if isinstance(at, int) else at._start()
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
    _jump(offset)


def repeat(body, n):
    if isinstance(body, Block):
        _repeat_block(body, n)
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


def _as_param(given, value):
    """What a rerun makes of a param's new value."""
    if isinstance(given, list):
        return [_as_item(ops.example(given), item) for item in _listed_param(value)]
    return _as_item(given, value)


def _as_object_param(value):
    """The same value, by way of Python."""
    return _python("operator.getitem", (value,), 0)


def _as_item(given, value):
    if type(given) is float and type(value) is int:
        return float(value)
    return value if type(value) is type(given) else ops.decline("a rerun gives a param a value of another type")


def _listed_param(value):
    return value if isinstance(value, list | tuple | range) else ops.decline("a rerun gives a param that is no list")
