"""`open`. A text file gives its text as `str`, so that reading one makes nothing else a Python object."""


class _Front(_Sealed):
    """Stands for the Python object in `_real`, and gives types to what its methods return."""

    def __python__(self):
        return self._real

    def __repr__(self):
        return repr(self._real)

    def __eq__(self, other):
        if isinstance(other, _Front):
            return _is_true(self._real == other._real)
        return _is_true(self._real == other) if ops.is_python(other) else NotImplemented

    def __hash__(self):
        return hash(self._real)


class _TextFile(_Front, _Record):
    _real: object

    def __enter__(self):
        _python("enter", self._real)
        return self

    def __exit__(self, *error):
        self.close()

    def __iter__(self):
        return self

    def __next__(self):
        line = _next_of(self._real)
        if _has_ended():
            raise StopIteration
        return _str_of(line)

    def read(self, size: int | None = -1, /):
        return _str_of(_python(".read", self._real, size))

    def readline(self, size: int = -1, /):
        return _str_of(_python(".readline", self._real, size))

    def readlines(self, hint: int | None = -1, /):
        return [_str_of(line) for line in _as_python(_python(".readlines", self._real, hint))]

    def write(self, text, /):
        if not (ops.is_python(text) or isinstance(text, str)):
            return ops.fault("real('io', 'TextIOWrapper')(real('io', 'BytesIO')()).write(a)", text)
        return _int_of(_python(".write", self._real, ops.container(text)))

    def writelines(self, lines, /):
        for line in lines:
            self.write(line)

    def flush(self):
        _python(".flush", self._real)

    def close(self):
        _python(".close", self._real)

    def __getattr__(self, name):
        return _python("getattr", self._real, name)


def _path(file):
    """What is no path fails here, so that it need not be able to cross to Python."""
    if ops.is_python(file) or isinstance(file, str | int | bytes):
        return ops.container(file)
    if ops.defines(file, "__fspath__"):
        return file.__fspath__()
    return ops.fault("real('os', 'fspath')(a)", file)


def _open_text(file, *more, **named):
    ops.require_trust()
    return _record(_TextFile, _as_python(_python("open", _path(file), *more, **named)))


def open(file, *more, **named):
    """For binary files, and wherever the mode is not written out."""
    ops.require_trust()
    return _python("open", _path(file), *more, **named)
