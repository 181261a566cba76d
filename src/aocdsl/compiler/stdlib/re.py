"""The real module does the matching. This front gives its results their types, so that the code around stays fast."""


class Match(_Front, _Record):
    _real: object

    def __iter__(self):
        raise TypeError("'re.Match' object is not iterable")

    def __getitem__(self, group):
        return _text_or(_python_copying(".group", self._real, group), None)

    def group(self, *groups):
        if len(groups) == 0:
            return _matched(_python_copying(".group", self._real))
        return self[groups[0]] if len(groups) == 1 else ops.each(lambda group: self[group], groups)

    def groups(self, default=None):
        return tuple(_text_or(each, default) for each in _as_python(_python(".groups", self._real)))

    def start(self, *group):
        return _int_of(_python_copying(".start", self._real, *group))

    def end(self, *group):
        return _int_of(_python_copying(".end", self._real, *group))

    def span(self, group=0, /):
        return self.start(group), self.end(group)

    @property
    def lastgroup(self):
        name = self._real.lastgroup
        return None if name is None else _str_of(name)


class Pattern(_Front, _Record):
    """One for text. A pattern for bytes is a plain Python object."""

    _real: object

    @property
    def pattern(self):
        return _str_of(self._real.pattern)

    def match(self, string, *span, **named):
        return _match(_python_copying(".match", self._real, _subject(string), *span, **named))

    def fullmatch(self, string, *span, **named):
        return _match(_python_copying(".fullmatch", self._real, _subject(string), *span, **named))

    def search(self, string, *span, **named):
        return _match(_python_copying(".search", self._real, _subject(string), *span, **named))

    def finditer(self, string, *span, **named):
        for each in _as_python(_python_copying(".finditer", self._real, _subject(string), *span, **named)):
            yield _record(Match, _as_python(each))

    def findall(self, string, *span, **named):
        found = _as_python(_python_copying(".findall", self._real, _subject(string), *span, **named))
        has_tuples = _int_of(self._real.groups) > 1
        return [tuple(map(_matched, _as_python(each))) if has_tuples else _matched(each) for each in found]

    def split(self, string, maxsplit=0):
        parts = _as_python(_python_copying(".split", self._real, _subject(string), maxsplit))
        return [_text_or(each, None) for each in parts]

    def sub(self, repl, string, count=0):
        if ops.is_python(repl) or not callable(repl):
            return _str_of(_python_copying(".sub", self._real, _subject(repl), _subject(string), count))
        scanner, text = _as_python(_python_copying(".scanner", self._real, _subject(string))), _str_of(_subject(string))
        result, done, made = "", 0, 0
        while not (count and made >= count) and (each := _match(_python(".search", scanner))):
            result += text[done : each.start()]
            result += _piece(repl(each))
            done, made = each.end(), made + 1
        return result + text[done:]


def _text_or(value, default):
    return default if value is None else _matched(value)


def _matched(value):
    """A part of some `_subject`, as `typed/provenance.py` knows."""
    return _str_of(value)


def _match(real):
    return None if real is None else _record(Match, _as_python(real))


def _pattern(real):
    return _record(Pattern, _as_python(real))


def _subject(string):
    """What is no text fails here, so that it need not be able to cross to Python."""
    if ops.is_python(string) or isinstance(string, _Bytes):
        return string
    return _text(string) if isinstance(string, str) else ops.fault("real('re', 'match')('', a)", string)


def _piece(value):
    if ops.is_python(value) or value is None:
        return "" if value is None else _str_of(value)
    return _text(value) if isinstance(value, str) else ops.fault("real('re', 'sub')('', lambda _: a, '')", value)


def compile(pattern, flags=0):
    if ops.is_python(pattern) or isinstance(pattern, _Bytes):
        return _as_python(_python_copying("re.compile", pattern, flags))
    if isinstance(pattern, str | Pattern):
        return _pattern(_python_copying("pattern", ops.container(pattern), flags))
    return ops.fault("real('re', 'compile')(a)", pattern)


def match(pattern, string, flags=0):
    return compile(pattern, flags).match(string)


def fullmatch(pattern, string, flags=0):
    return compile(pattern, flags).fullmatch(string)


def search(pattern, string, flags=0):
    return compile(pattern, flags).search(string)


def finditer(pattern, string, flags=0):
    return compile(pattern, flags).finditer(string)


def findall(pattern, string, flags=0):
    return compile(pattern, flags).findall(string)


def split(pattern, string, maxsplit=0, flags=0):
    return compile(pattern, flags).split(string, maxsplit)


def sub(pattern, repl, string, count=0, flags=0):
    return compile(pattern, flags).sub(repl, string, count)


def escape(pattern):
    escaped = _python_copying("re.escape", _subject(pattern))
    return escaped if ops.is_python(pattern) or not isinstance(pattern, str) else _str_of(escaped)
