"""Text. What needs Unicode's tables is asked of Python unless the text is ASCII."""

_LONGEST_TRANSLATED = 100  # Python is quicker at more characters than this, once it has been given the table.


class str:
    def __new__(cls, value="", /, encoding: str = _ABSENT):
        if encoding is not _ABSENT:
            return value.decode(encoding) if isinstance(value, _Bytes) else ops.fault("str(a, 'ascii')", value)
        if type(value) is int:
            return _digits(value)
        if ops.defines(value, "__str__"):
            return ops.text(value.__str__(), "str(giving('__str__', a))")
        return _text(value) if isinstance(value, str) else repr(value)

    def __iter__(self):
        offset, size = 0, _size(self)
        while offset < size:
            character = _character_at(self, offset)
            offset = _wrapping_add(offset, _size(character))
            yield character

    def __len__(self):
        return len(self)

    def __getitem__(self, index):
        return _subscripted(self, index)

    def __rmul__(self, times):
        return self * _word(times, True) if isinstance(times, int) else NotImplemented

    def __mod__(self, values):
        operands = values if type(values) is tuple else (values,)
        if ops.are_scalars(operands) and (text := _interpolated(self, operands)) is not None:
            return text
        return _host("", "interpolate", self, ops.shown_as_copy(values))

    def format(self, /, *values, **named):
        fields = values if len(ops.entries(named)) == 0 else dict(**named)
        if ops.are_scalars(fields) and (text := _filled_in(self, fields)) is not None:
            return text
        return _host("", "formatted", self, *ops.shown_as_copy((values, ops.entries(named))))

    def format_map(self, named, /):
        if type(named) is not dict:
            ops.unsupported("format_map() is compiled only with a dict")
        if ops.are_scalars(named) and (text := _filled_in(self, named)) is not None:
            return text
        return _host("", "formatted", self, (), tuple(ops.shown_as_copy(named).items()))

    def join(self, items, /):
        listed = items if type(items) is list else list(items)
        if ops.holds_only(listed, "str"):
            return _join(listed, self)
        return _join([_joined_text(listed, index) for index in range(len(listed))], self)

    def split(self, sep: str | None = None, maxsplit: size = -1):
        parts = _strings()
        _split_words(parts, self, maxsplit, True) if sep is None else _split(parts, self, sep, maxsplit)
        return parts

    def rsplit(self, sep: str | None = None, maxsplit: size = -1):
        if sep is None and maxsplit < 0:
            return self.split()
        if sep is None or not sep:
            return _host_list("", "str.rsplit", self, sep, maxsplit)
        parts, end = _strings(), len(self)
        while len(parts) != maxsplit and (found := self.rfind(sep, 0, end)) >= 0:
            parts.append(self[found + len(sep) : end])
            end = found
        parts.append(self[:end])
        parts.reverse()
        return parts

    def splitlines(self, keepends: int = False):
        if not (self.isascii() and 0 <= keepends <= 1):
            return _host_list("", "str.splitlines", self, keepends)
        lines = _strings()
        _split_lines(lines, self, bool(keepends))
        return lines

    def partition(self, sep: str, /):
        found = self.find(_separator(sep))
        return (self[:found], sep, self[found + len(sep) :]) if found >= 0 else (self, "", "")

    def rpartition(self, sep: str, /):
        found = self.rfind(_separator(sep))
        return (self[:found], sep, self[found + len(sep) :]) if found >= 0 else ("", "", self)

    def strip(self, chars=None, /):
        return self.strip() if chars is None else ops.fault("''.strip(a)", chars)

    def lstrip(self, chars: str | None = None, /):
        start = 0
        while start < len(self) and (self[start].isspace() if chars is None else self[start] in chars):
            start += 1
        return self[start:]

    def rstrip(self, chars: str | None = None, /):
        end = len(self)
        while end and (self[end - 1].isspace() if chars is None else self[end - 1] in chars):
            end -= 1
        return self[:end]

    def startswith(self, prefixes, start: int | None = None, end: int | None = None, /):
        choices = ops.container(prefixes) if isinstance(prefixes, tuple) else ops.fault("''.startswith(a)", prefixes)
        return any(self.startswith(ops.text(each, "''.startswith((a,))"), start, end) for each in choices)

    def endswith(self, suffixes, start: int | None = None, end: int | None = None, /):
        choices = ops.container(suffixes) if isinstance(suffixes, tuple) else ops.fault("''.endswith(a)", suffixes)
        return any(self.endswith(ops.text(each, "''.endswith((a,))"), start, end) for each in choices)

    def removeprefix(self, prefix: str, /):
        return self[len(prefix) :] if self.startswith(prefix) else self

    def removesuffix(self, suffix: str, /):
        return self[: len(self) - len(suffix)] if self.endswith(suffix) else self

    def index(self, part, start=None, end=None, /):
        return _found(self.find(part, start, end))

    def rindex(self, part, start=None, end=None, /):
        return _found(self.rfind(part, start, end))

    def ljust(self, width: size, fill: str = " ", /):
        return self + _character(fill) * (width - len(self))

    def rjust(self, width: size, fill: str = " ", /):
        return _character(fill) * (width - len(self)) + self

    def center(self, width: size, fill: str = " ", /):
        gap = max(width - len(self), 0)
        return self.rjust(len(self) + gap // 2 + (gap & width & 1), fill).ljust(width, fill)

    def zfill(self, width: size, /):
        sign = self[:1] if self.startswith(("+", "-")) else ""
        return sign + self[len(sign) :].rjust(width - len(sign), "0")

    def isidentifier(self):
        if not self.isascii():
            return _host(True, "str.isidentifier", self)
        return self.replace("_", "a").isalnum() and not self[0].isdigit()

    def capitalize(self):
        return self[:1].upper() + self[1:].lower() if self.isascii() else _host("", "str.capitalize", self)

    def casefold(self):
        return self.lower() if self.isascii() else _host("", "str.casefold", self)

    def swapcase(self):
        if not self.isascii():
            return _host("", "str.swapcase", self)
        return "".join([each.lower() if each < "a" else each.upper() for each in self])

    def expandtabs(self, tabsize=8):
        return _host("", "str.expandtabs", self, tabsize)

    def translate(self, table, /):
        if isinstance(table, _Bytes):
            return "".join([chr(table[ord(each)]) if ord(each) < len(table) else each for each in self])
        if type(table) is not dict:
            ops.unsupported("translate() is compiled only with a dict or bytes")
        if len(self) > _LONGEST_TRANSLATED + 4 * len(table):
            return _host("", "str.translate", self, table)
        parts = [table.get(ord(each), each) for each in self]
        return "".join([_from_code(each) if isinstance(each, int) else each for each in parts if each is not None])

    @staticmethod
    def maketrans(old: str | dict, new: str = _ABSENT, dropped: str = "", /):
        if new is not _ABSENT and type(old) is dict:
            ops.fault("str.maketrans(a, '')", old)
        if new is _ABSENT:
            if type(old) is not dict:
                ops.fault("str.maketrans(a)", old)
            return {_as_code(key): value for key, value in old.items()}
        if len(old) != len(new):
            ops.fault("str.maketrans('', 'a')")
        table = {ord(one): ord(other) for one, other in zip(_text(old), new)}
        return table | {ord(each): None for each in dropped}

    def encode(self, encoding: str = "utf-8", errors: str = "strict"):
        if self.isascii() and encoding in ("utf-8", "utf8", "ascii", "latin-1"):
            return _record(bytes, self)
        if encoding in ("utf-8", "utf8") and _raw_of([0xED]) not in (
            raw := _encoded(self)
        ):  # That may begin a surrogate.
            return _record(bytes, raw)
        if ops.may_catch(UnicodeError) or ops.may_catch(LookupError):  # Only Python can make all of such an exception.
            _python_copying("str.encode", self, encoding, errors)
        return _record(bytes, _host("", "str.encode", self, encoding, errors))


def _strings():
    made = []
    _admit(made, "")
    return made


def _joined_text(items, index):
    item = _item(items, index)
    if not isinstance(item, str):
        _raise_about(TypeError, "''.join([''] * x + [a])", ops.stand_in(item), "", (index,))
    return ops.container(item)


def _separator(text):
    if not text:
        raise ValueError("empty separator")
    return text


def _character(text):
    return text if len(text) == 1 else ops.fault("''.center(1, '')")


def _as_code(key):
    if isinstance(key, int):
        return key
    return ord(key) if len(ops.text(key, "str.maketrans({a: 0})")) == 1 else ops.fault("str.maketrans({'': 0})")


def _from_code(code: int):
    return chr(code) if 0 <= code <= 0x10FFFF else ops.fault("'a'.translate({97: -1})")


def _found(index):
    if index < 0:
        raise ValueError("substring not found")
    return index
