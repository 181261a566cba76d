maxsize = 2**63 - 1
_DEEPEST = 1_000_000


class _Output:
    def write(self, text):
        _emit(_text(text))
        return len(text)

    def flush(self):
        pass


class _Errors(_Output):
    def write(self, text):
        text = _text(text)
        _next_reading()
        if not _is_quiet():
            _host(None, "write_error", text)
        return len(text)


class _Input:
    def readline(self):
        return _next_line()

    def __iter__(self):
        while line := _next_line():
            yield line

    def readlines(self):
        return list(self)

    def read(self):
        return "".join(self)


class _FloatInfo(_Record):
    max: float
    min: float
    epsilon: float


float_info = _record(_FloatInfo, 1.7976931348623157e308, 2.2250738585072014e-308, 2.0**-52)
stdout = _Output()
stderr = _Errors()
stdin = _Input()


def exit(code=None, /):
    raise SystemExit(code)


def setrecursionlimit(limit, /):
    _allow_depth(max(min(_index(limit), _DEEPEST), _depth_limit()))


def set_int_max_str_digits(maxdigits):
    """A run has no such limit."""


def getrecursionlimit():
    return _depth_limit()


def intern(string, /):
    return _text(string)
