"""Bytes and bytearrays. The `_data` of a bytearray is a list of numbers, and that of bytes is a *raw* string.

A raw string has one character for each byte, so the runtime treats it as it does ASCII, and Python gets it as Latin-1.
It can be sliced, joined, searched and compared. Only `_byte_at` may read its characters.
"""


def _byte(value, complaint="byte must be in range(0, 256)"):
    if not 0 <= _index(value) < 256:
        raise ValueError(complaint)
    return _index(value)


def _bytes_in(source, encoding=_ABSENT, complaint="byte must be in range(0, 256)"):
    if isinstance(source, str) and encoding is _ABSENT:
        ops.fault("bytes('')")
    if isinstance(source, str) or encoding is not _ABSENT:
        return _numbers(ops.text(source, "bytes(a, 'ascii')").encode(encoding)._data)
    if isinstance(source, int):
        return [0] * source if _word(source, True) >= 0 else ops.fault("bytes(-1)")
    if isinstance(source, _Bytes):
        return _numbers(source._data) if isinstance(source, bytes) else source._data.copy()
    if ops.defines(source, "__bytes__") or ops.defines(source, "__buffer__"):
        ops.unsupported("bytes() is not compiled for an object that has bytes of its own")
    made = [_byte(each, complaint) for each in source]
    _admit(made, 0)
    return made


def _listed_bytes(source):
    return ops.fault("bytearray().extend(a)", source) if isinstance(source, int | str) else _bytes_in(source)


def _bytes_of(text):
    """From Latin-1."""
    return _record(bytes, text if text.isascii() else _raw_of([ord(each) for each in text]))


def _raw(value):
    if not isinstance(value, _Bytes):
        ops.fault("b''.strip(a)", value)
    return value._data if isinstance(value, bytes) else _raw_of(value._data)


def _raw_part(part):
    """What is searched for."""
    return _raw_of([_byte(part)]) if isinstance(part, int) else _raw(part)


def _numbers(raw):
    made = []
    _admit(made, 0)
    _append_bytes(made, raw)
    return made


def _is_plain_utf8(raw):
    """Whether it is valid, and has none of the leading bytes after which only some others may come."""
    awaited = 0
    for offset in range(len(raw)):
        each = _byte_at(raw, offset)
        if (each & 0xC0 == 0x80) != (awaited > 0) or each in (0xC0, 0xC1, 0xE0, 0xED) or each >= 0xF0:
            return False
        awaited = awaited - 1 if awaited else (each >= 0xC0) + (each >= 0xE0)
    return not awaited


def _stripped(raw, chars, from_start, from_end):
    unwanted, start, end = " \t\n\r\x0b\x0c" if chars is None else _raw(chars), 0, len(raw)
    while from_start and start < end and raw[start : start + 1] in unwanted:
        start += 1
    while from_end and start < end and raw[end - 1 : end] in unwanted:
        end -= 1
    return raw[start:end]


class _Bytes:
    def __len__(self):
        return len(self._data)

    def __getslice__(self, start, stop, step):
        return self._holding(self._data[start:stop:step])

    def __contains__(self, part):
        return self.find(part) >= 0

    def __add__(self, other):
        return self._like(_raw(self) + _raw(other)) if isinstance(other, _Bytes) else NotImplemented

    def __mul__(self, times):
        return self._holding(self._data * _word(times, True)) if _is_index(times) else NotImplemented

    __rmul__ = __mul__

    def __eq__(self, other):
        return _raw(self) == _raw(other) if isinstance(other, _Bytes) else NotImplemented

    def __lt__(self, other):
        return _raw(self) < _raw(other) if isinstance(other, _Bytes) else NotImplemented

    def __le__(self, other):
        return _raw(self) <= _raw(other) if isinstance(other, _Bytes) else NotImplemented

    def __repr__(self):
        return _host("", "shown_bytes", _raw(self), isinstance(self, bytearray))

    def decode(self, encoding: str = "utf-8", errors: str = "strict"):
        raw = _raw(self)
        if encoding in ("utf-8", "utf8", "ascii", "latin-1") and _is_ascii(raw):
            return raw
        if encoding == "utf-8" and _is_plain_utf8(raw):
            return _decoded(raw)
        if encoding == "latin-1":
            return "".join([chr(each) for each in self])
        if ops.may_catch(UnicodeError) or ops.may_catch(LookupError):  # Only Python can make all of such an exception.
            return _str_of(_python_copying("bytes.decode", bytes(self), encoding, errors))
        return _host("", "decoded", raw, encoding, errors)

    def hex(self):
        return _in_hex(_raw(self))

    def count(self, part, /):
        if isinstance(self, bytearray) and isinstance(part, int):
            return self._data.count(_byte(part))
        return _raw(self).count(_raw_part(part))

    def find(self, part, start=None, end=None, /):
        wanted = _raw_part(part)
        if isinstance(self, bytes) or not wanted:
            return _raw(self).find(wanted, start, end)
        stop = len(self) if end is None else _clamped(_index(end), len(self), 0, len(self))
        while (found := _find(self._data, _byte_at(wanted, 0), start, stop - len(wanted) + 1)) >= 0 and stop >= len(
            wanted
        ):
            if all(self._data[found + at] == _byte_at(wanted, at) for at in range(1, len(wanted))):
                return found
            start = found + 1
        return -1

    def rfind(self, part, start=None, end=None, /):
        return _raw(self).rfind(_raw_part(part), start, end)

    def index(self, part, start=None, end=None, /):
        found = self.find(part, start, end)
        if found < 0:
            raise ValueError("subsection not found")
        return found

    def startswith(self, prefix, /):
        if isinstance(prefix, tuple):
            return _raw(self).startswith(ops.each(_raw, prefix))
        return _raw(self[: len(wanted := _raw(prefix))]) == wanted

    def endswith(self, suffix, /):
        if isinstance(suffix, tuple):
            return _raw(self).endswith(ops.each(_raw, suffix))
        return _raw(self[max(len(self) - len(wanted := _raw(suffix)), 0) :]) == wanted

    def replace(self, old, new, count=-1, /):
        return self._like(_raw(self).replace(_raw(old), _raw(new), _word(count)))

    def join(self, parts, /):
        return self._like(_raw(self).join([_raw(each) for each in parts]))

    def split(self, sep=None, maxsplit: size = -1):
        parts = _strings()
        _split_words(parts, _raw(self), maxsplit, False) if sep is None else _split(
            parts, _raw(self), _raw(sep), maxsplit
        )
        return [self._like(each) for each in parts]

    def strip(self, chars=None, /):
        return self._like(_stripped(_raw(self), chars, True, True))

    def lstrip(self, chars=None, /):
        return self._like(_stripped(_raw(self), chars, True, False))

    def rstrip(self, chars=None, /):
        return self._like(_stripped(_raw(self), chars, False, True))

    def lower(self):
        return self._like(_raw(self).lower())

    def upper(self):
        return self._like(_raw(self).upper())

    def isdigit(self):
        return _raw(self).isdigit()


class bytes(_Bytes, _Record):
    _data: str

    def __new__(cls, source=(), encoding: str = _ABSENT):
        if isinstance(source, _Bytes) and encoding is _ABSENT:
            return _record(cls, _raw(source))
        if isinstance(source, int) and encoding is _ABSENT and _word(source, True) >= 0:
            return _record(cls, "\0" * source)
        return _record(cls, _raw_of(_bytes_in(source, encoding, "bytes must be in range(0, 256)")))

    def _like(self, raw):
        return _record(bytes, raw)

    _holding = _like

    def __python__(self):
        return _python_of_bytes(self._data)

    def __iter__(self):
        for offset in range(len(self)):
            yield _small(_byte_at(self._data, offset))

    def __getitem__(self, index: int):
        if not -len(self) <= index < len(self):
            _out_of_range(index, "index out of range")
        return _small(_byte_at(self._data, index + len(self) if index < 0 else index))

    def __hash__(self):
        return _hash_bytes(self._data)

    @staticmethod
    def fromhex(text: str, /):
        return _record(bytes, _host("", "bytes.fromhex", text))


class bytearray(_Bytes):
    def __init__(self, source=(), encoding: str = _ABSENT):
        self._data = _bytes_in(source, encoding)

    def _like(self, raw):
        return self._holding(_numbers(raw))

    def _holding(self, data):
        made = ops.new(bytearray)
        made._data = data
        return made

    def __iter__(self):
        yield from self._data

    def _position(self, index: int):
        if not -len(self._data) <= index < len(self._data):
            _out_of_range(index, "bytearray index out of range")
        return index

    def __getitem__(self, index):
        if isinstance(index, slice):
            return self[index.start : index.stop : index.step]
        return self._data[self._position(index)]

    def __setitem__(self, index, byte):
        if isinstance(index, slice):
            return self.__setslice__(index.start, index.stop, index.step, byte)
        self._data[self._position(index)] = _byte(byte)

    def __delitem__(self, index):
        del self._data[index if isinstance(index, slice) else self._position(index)]

    def __setslice__(self, start, stop, step, source):
        if isinstance(source, int | float | str | None):
            ops.fault("bytearray()[:] = a", source)
        raw = _raw(source) if isinstance(source, _Bytes) else _raw_of(_bytes_in(source))
        places = range(len(self))[start:stop:step]
        if len(raw) == len(places):
            for offset, place in enumerate(places):
                self._data[place] = _byte_at(raw, offset)
        elif places.step == 1:
            self._data[start:stop] = _numbers(raw)
        elif raw:
            _raise_as(ValueError, "bytearray(2 * x)[::2] = bytes(y)", len(places), len(raw))
        else:
            del self._data[start:stop:step]

    def __delslice__(self, start, stop, step):
        del self._data[start:stop:step]

    def __iadd__(self, more):
        _append_bytes(
            self._data, _raw(more) if isinstance(more, _Bytes) else ops.fault("bytearray().__iadd__(a)", more)
        )
        return self

    def __imul__(self, times):
        self._data *= times
        return self

    def append(self, byte, /):
        self._data.append(_byte(byte))

    def extend(self, source, /):
        self._data.extend(_listed_bytes(source))

    def insert(self, index, byte, /):
        self._data.insert(_word(index), _byte(byte))

    def pop(self, index: size = -1, /):
        return (
            self._data.pop(index)
            if -len(self) <= index < len(self)
            else _raise_as(IndexError, "bytearray(x).pop(1)", min(len(self), 1))
        )

    def reverse(self):
        self._data.reverse()

    def clear(self):
        self._data.clear()

    def copy(self):
        return self._holding(self._data.copy())
