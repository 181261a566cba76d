maxsize = 2**63 - 1
_DEEPEST = 1_000_000


class _Writer:
    def writelines(self, lines, /):
        for line in lines:
            self.write(line)

    def flush(self):
        pass


class _Terminal:
    """What standard input and output have in common, as on the VM."""

    @property
    def encoding(self):
        return "utf-8"

    @property
    def closed(self):
        return False

    def isatty(self):
        return False


class _Output(_Writer, _Terminal):
    def write(self, text, /):
        text = _written(text)
        _emit(text)
        return len(text)

    def reconfigure(self, **settings):
        pass

    @property
    def buffer(self):
        return _BinaryOutput()


class _BinaryOutput(_Writer):
    def write(self, data, /):
        own = _own_bytes(data) if ops.is_python(data) else data
        if not isinstance(own, bytes | bytearray):
            ops.fault("memoryview(a)", own)
        emit(own)
        return len(own)


def _own_bytes(python):
    """Text is what crosses by conversion."""
    return _str_of(_python("memoryview", python).tobytes().decode("latin-1")).encode("latin-1")


class _Errors(_Writer):
    def write(self, text, /):
        text = _written(text)
        _next_reading()
        if not _is_quiet():
            _host(None, "write_error", text)
        return len(text)


def _written(text):
    """An annotation would leave a call with a Python object to CPython, which does not have the run's streams."""
    return ops.text(text, "real('io', 'TextIOWrapper')(real('io', 'BytesIO')()).write(a)")


class _Reader:
    def __iter__(self):
        while line := self.readline():
            yield line

    def __next__(self):
        if line := self.readline():
            return line
        raise StopIteration

    def readlines(self):
        return list(self)


class _Input(_Reader, _Terminal):
    def readline(self):
        return _next_line()

    def read(self):
        return "".join(self)

    @property
    def buffer(self):
        return _BinaryInput()


class _BinaryInput(_Reader):
    def readline(self):
        return _next_line().encode()

    def read(self):
        return _Input().read().encode()


class _FloatInfo(_Record):
    max: float
    min: float
    epsilon: float


float_info = _record(_FloatInfo, 1.7976931348623157e308, 2.2250738585072014e-308, 2.0**-52)
stdout = _Output()
stderr = _Errors()
stdin = _Input()


def exception():
    return _handled_exception()


def exc_info():
    error = _handled_exception()
    return (None, None, None) if error is None else (type(error), error, _Traceback())


def exit(code=None, /):
    if isinstance(code, SystemExit):
        raise code
    if isinstance(code, tuple) and ops.python_version() < 312:
        raise SystemExit(*code)
    raise SystemExit() if code is None else SystemExit(code)


def setrecursionlimit(limit, /):
    _allow_depth(max(min(_index(limit), _DEEPEST), _depth_limit()))


def set_int_max_str_digits(maxdigits):
    """A run has no such limit."""


def getrecursionlimit():
    return _depth_limit()


def intern(string, /):
    return ops.text(string, "real('sys', 'intern')(a)")
