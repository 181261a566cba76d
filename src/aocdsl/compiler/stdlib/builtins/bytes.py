"""Bytes and bytearrays, which hold their numbers in `_data`."""


def _byte(value, complaint="byte must be in range(0, 256)"):
    if not 0 <= _index(value) < 256:
        raise ValueError(complaint)
    return _index(value)


def _bytes_in(source, encoding=_ABSENT, complaint="byte must be in range(0, 256)"):
    if isinstance(source, str) and encoding is _ABSENT:
        ops.fault("bytes('')")
    if isinstance(source, str) or encoding is not _ABSENT:
        return list(ops.text(source, "bytes(a, 'ascii')").encode(encoding)._data)
    if isinstance(source, int):
        return [0] * source if source >= 0 else ops.fault("bytes(-1)")
    if isinstance(source, _Bytes):
        return list(source._data)
    if ops.defines(source, "__bytes__") or ops.defines(source, "__buffer__"):
        ops.unsupported("bytes() is not compiled for an object that has bytes of its own")
    made = [_byte(each, complaint) for each in source]
    _admit(made, 0)
    return made


def _listed_bytes(source):
    return ops.fault("bytearray().extend(a)", source) if isinstance(source, int | str) else _bytes_in(source)


def _bytes_of(text):
    return _record(bytes, tuple(ord(each) for each in text))


def _latin(value):
    """The bytes as Latin-1 text, so that the methods of `str` can do the work."""
    if not isinstance(value, _Bytes):
        ops.fault("b''.strip(a)", value)
    return _utf8(value._data) if _is_ascii(value._data) else "".join([chr(each) for each in value._data])


def _is_ascii(data):
    bits = 0
    for each in data:
        bits |= each
    return bits < 128


def _is_plain_utf8(data):
    """Whether it is valid, and has none of the leading bytes after which only some others may come."""
    awaited = 0
    for each in data:
        if (each & 0xC0 == 0x80) != (awaited > 0) or each in (0xC0, 0xC1, 0xE0, 0xED) or each >= 0xF0:
            return False
        awaited = awaited - 1 if awaited else (each >= 0xC0) + (each >= 0xE0)
    return not awaited


def _spaces_or(chars):
    return " \t\n\r\x0b\x0c" if chars is None else _latin(chars)


class _Bytes:
    def _from_text(self, text):
        if text.isascii():
            return self._like([_byte_at(text, offset) for offset in range(len(text))])
        return self._like([ord(each) for each in text])

    def __iter__(self):
        yield from self._data

    def __len__(self):
        return len(self._data)

    def __getslice__(self, start, stop, step):
        return self._like(self._data[start:stop:step])

    def __contains__(self, part):
        return _byte(part) in self._data if isinstance(part, int) else _latin(part) in _latin(self)

    def __add__(self, other):
        return self._like([*self._data, *other._data]) if isinstance(other, _Bytes) else NotImplemented

    def __mul__(self, times):
        return self._like(self._data * _index(times)) if _is_index(times) else NotImplemented

    __rmul__ = __mul__

    def __eq__(self, other):
        return tuple(self._data) == tuple(other._data) if isinstance(other, _Bytes) else NotImplemented

    def __lt__(self, other):
        return tuple(self._data) < tuple(other._data) if isinstance(other, _Bytes) else NotImplemented

    def __le__(self, other):
        return tuple(self._data) <= tuple(other._data) if isinstance(other, _Bytes) else NotImplemented

    def decode(self, encoding: str = "utf-8", errors: str = "strict"):
        if _is_plain_utf8(self._data) if encoding == "utf-8" else encoding == "ascii" and _is_ascii(self._data):
            return _utf8(self._data)
        if encoding == "latin-1":
            return _latin(self)
        if ops.may_catch(UnicodeError) or ops.may_catch(LookupError):  # Only Python can make all of such an exception.
            return _str_of(_python_copying("bytes.decode", bytes(self), encoding, errors))
        return _host("", "decoded", self._data, encoding, errors)

    def hex(self):
        return "".join([_format(each, "02x") for each in self._data])

    def count(self, part, /):
        return self._data.count(_byte(part)) if isinstance(part, int) else _latin(self).count(_latin(part))

    def find(self, part, start=None, end=None, /):
        if isinstance(part, int):
            return _find(self._data, _byte(part), start, end)
        return _latin(self).find(_latin(part), start, end)

    def rfind(self, part, start=None, end=None, /):
        return _latin(self).rfind(chr(_byte(part)) if isinstance(part, int) else _latin(part), start, end)

    def index(self, part, start=None, end=None, /):
        found = self.find(part, start, end)
        if found < 0:
            raise ValueError("subsection not found")
        return found

    def startswith(self, prefix, /):
        return _latin(self).startswith(ops.each(_latin, prefix) if isinstance(prefix, tuple) else _latin(prefix))

    def endswith(self, suffix, /):
        return _latin(self).endswith(ops.each(_latin, suffix) if isinstance(suffix, tuple) else _latin(suffix))

    def replace(self, old, new, count=-1, /):
        return self._from_text(_latin(self).replace(_latin(old), _latin(new), count))

    def join(self, parts, /):
        return self._from_text(_latin(self).join([_latin(each) for each in parts]))

    def split(self, sep=None, maxsplit=-1):
        if sep is None and any(each > 127 or 28 <= each < 32 for each in self._data):
            # Text has more spaces than bytes have, so these are moved out of their way.
            text = "".join([chr(each + 256 if each > 127 or 28 <= each < 32 else each) for each in self._data])
            return [self._like([ord(each) & 255 for each in part]) for part in text.split(None, maxsplit)]
        return [self._from_text(each) for each in _latin(self).split(None if sep is None else _latin(sep), maxsplit)]

    def strip(self, chars=None, /):
        return self._from_text(_latin(self).strip(_spaces_or(chars)))

    def lstrip(self, chars=None, /):
        return self._from_text(_latin(self).lstrip(_spaces_or(chars)))

    def rstrip(self, chars=None, /):
        return self._from_text(_latin(self).rstrip(_spaces_or(chars)))

    def translate(self, table, /):
        if not isinstance(table, _Bytes) or len(table) != 256:
            ops.fault("b''.translate(a)", table)
        return self._like([table._data[each] for each in self._data])

    @staticmethod
    def maketrans(old: _Bytes, new: _Bytes, /):
        if len(old) != len(new):
            ops.fault("bytes.maketrans(b'', b'a')")
        table = dict(zip(old._data, new._data))
        return bytes([table.get(each, each) for each in range(256)])

    def lower(self):
        return self._like([each + 32 if 65 <= each <= 90 else each for each in self._data])

    def upper(self):
        return self._like([each - 32 if 97 <= each <= 122 else each for each in self._data])

    def isdigit(self):
        return len(self) > 0 and all(48 <= each <= 57 for each in self._data)


class bytes(_Bytes, _Record):
    _data: tuple

    def __new__(cls, source=(), encoding: str = _ABSENT):
        return _record(cls, tuple(_bytes_in(source, encoding, "bytes must be in range(0, 256)")))

    def _like(self, data):
        return _record(bytes, tuple(data))

    def __python__(self):
        return _python_of_bytes(self._data)

    def __getitem__(self, index: int):
        if not -len(self) <= index < len(self):
            raise IndexError("index out of range")
        return self._data[index]

    def __hash__(self):
        return _hash_bytes(self._data)

    def __repr__(self):
        return _host("", "shown_bytes", self._data, False)

    @staticmethod
    def fromhex(text: str, /):
        return _record(bytes, tuple(_host_list(0, "all", "bytes.fromhex", text)))


class bytearray(_Bytes):
    def __init__(self, source=(), encoding: str = _ABSENT):
        self._data = _bytes_in(source, encoding)

    def _like(self, data):
        return bytearray(data)

    def _position(self, index: int):
        if not -len(self._data) <= index < len(self._data):
            raise IndexError("bytearray index out of range")
        return index

    def __getitem__(self, index):
        return self._data[self._position(index)]

    def __setitem__(self, index, byte):
        self._data[self._position(index)] = _byte(byte)

    def __delitem__(self, index):
        del self._data[self._position(index)]

    def __setslice__(self, start, stop, step, source):
        if isinstance(source, int | float | str | None):
            ops.fault("bytearray()[:] = a", source)
        data = source._data if isinstance(source, bytes) else _bytes_in(source)
        if step is not None and step != 1 and len(data) != (size := len(range(len(self))[start:stop:step])):
            if not data:
                return self.__delslice__(start, stop, step)
            _raise_as(ValueError, "bytearray(2 * x)[::2] = bytes(y)", size, len(data))
        self._data[start:stop:step] = data

    def __delslice__(self, start, stop, step):
        del self._data[start:stop:step]

    def __iadd__(self, more):
        self._data.extend(more._data if isinstance(more, _Bytes) else ops.fault("bytearray().__iadd__(a)", more))
        return self

    def __imul__(self, times):
        self._data *= times
        return self

    def __repr__(self):
        return _host("", "shown_bytes", self._data, True)

    def append(self, byte, /):
        self._data.append(_byte(byte))

    def extend(self, source, /):
        self._data.extend(_listed_bytes(source))

    def insert(self, index, byte, /):
        self._data.insert(index, _byte(byte))

    def pop(self, index: int = -1, /):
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
        return bytearray(self._data)
