"""Python does the matching, and tells where each group starts and ends."""


class RegexFlag(int, _Sealed):
    def __or__(self, other):
        return RegexFlag(_index(self) | _index(other))

    def __and__(self, other):
        return RegexFlag(_index(self) & _index(other))

    def __xor__(self, other):
        return RegexFlag(_index(self) ^ _index(other))

    __ror__ = __or__
    __rand__ = __and__
    __rxor__ = __xor__

    def __invert__(self):
        ops.decline("a regex flag is inverted")

    def __repr__(self):
        ops.decline("a regex flag is shown")

    def __format__(self, spec):
        ops.decline("a regex flag is shown")


A = ASCII = RegexFlag(256)
I = IGNORECASE = RegexFlag(2)
M = MULTILINE = RegexFlag(8)
S = DOTALL = RegexFlag(16)
X = VERBOSE = RegexFlag(64)
_END = 2**60


class Match(_Sealed):
    def __init__(self, pattern, string, spans):
        self.re, self.string, self._spans = pattern, string, spans
        self.lastindex = spans.pop() or None

    @property
    def lastgroup(self):
        return self.re._names()[self.lastindex or 0] or None

    def span(self, group: int | str = 0, /):
        number = group if isinstance(group, int) else self.re._number(group)
        if not 0 <= number < len(self._spans) // 2:
            raise IndexError("no such group")
        return self._spans[2 * number], self._spans[2 * number + 1]

    def start(self, group=0, /):
        return self.span(group)[0]

    def end(self, group=0, /):
        return self.span(group)[1]

    def _part(self, group, default):
        start, end = self.span(group)
        return self.string[start:end] if start >= 0 else default

    def __getitem__(self, group):
        return self._part(group, None)

    def __iter__(self):
        raise TypeError("'re.Match' object is not iterable")

    def group(self, *groups):
        if len(groups) == 0:
            return self._part(0, "")
        return self[groups[0]] if len(groups) == 1 else ops.each(lambda group: self[group], groups)

    def __repr__(self):
        return f"<re.Match object; span={self.span()}, match={repr(self.group())[:50]}>"

    def groups(self, default=None):
        return tuple(self._part(number, default) for number in range(1, len(self._spans) // 2))

    def groupdict(self, default=None):
        return {name: self._part(number, default) for number, name in enumerate(self.re._names()) if name}


class Pattern(_Sealed):
    def __init__(self, pattern, flags):
        self.pattern, self._flags = _text(pattern), _index(flags)

    def __eq__(self, other):
        return ops.decline("patterns are compared") if isinstance(other, Pattern) else NotImplemented

    def _names(self):
        return _host_list("", "group_names", self.pattern, self._flags)

    def _number(self, name):
        return _find(self._names(), name, 1, None) if name else -1

    def _matches(self, how, string, pos, endpos):
        found = _host_list([0], "spans", how, self.pattern, self._flags, string, pos, endpos)
        return [Match(self, string, spans) for spans in found]

    def _first(self, how, string, pos, endpos):
        found = self._matches(how, string, pos, endpos)
        return found[0] if found else None

    def match(self, string, pos=0, endpos=_END):
        return self._first("match", string, pos, endpos)

    def fullmatch(self, string, pos=0, endpos=_END):
        return self._first("fullmatch", string, pos, endpos)

    def search(self, string, pos=0, endpos=_END):
        return self._first("search", string, pos, endpos)

    def finditer(self, string, pos=0, endpos=_END):
        return iter(self._matches("finditer", string, pos, endpos))

    def findall(self, string, pos=0, endpos=_END):
        return _host_list(_either("", tuple([""])), "found", self.pattern, self._flags, string, pos, endpos)

    def split(self, string, maxsplit=0):
        return _host_list(_either("", None), "split", self.pattern, self._flags, string, maxsplit)

    def sub(self, repl, string, count: int = 0):
        if isinstance(repl, str):
            return _host("", "substituted", self.pattern, self._flags, repl, string, count)
        if not callable(repl):
            ops.decline("a replacement is text or a function")
        parts, done = [], 0
        for match in self._first_matches(string, count):
            replacement = repl(match)
            parts += [string[done : match.start()], "" if replacement is None else _text(replacement)]
            done = match.end()
        return "".join(parts) + string[done:]

    def subn(self, repl, string, count=0):
        return self.sub(repl, string, count), len(self._first_matches(string, count))

    def _first_matches(self, string, count):
        """All of them if the count is 0, and none if it is negative."""
        return self._matches("finditer", string, 0, _END)[: max(count, 0) if count else None]


def compile(pattern, flags=0):
    made = _compiled(pattern, flags)
    made._names()  # A faulty pattern fails now.
    return made


def _compiled(pattern, flags):
    if not isinstance(pattern, Pattern):
        return Pattern(pattern, flags)
    return ops.decline("a compiled pattern is given flags") if flags else pattern


def match(pattern, string, flags=0):
    return _compiled(pattern, flags).match(string)


def fullmatch(pattern, string, flags=0):
    return _compiled(pattern, flags).fullmatch(string)


def search(pattern, string, flags=0):
    return _compiled(pattern, flags).search(string)


def finditer(pattern, string, flags=0):
    return _compiled(pattern, flags).finditer(string)


def findall(pattern, string, flags=0):
    return _compiled(pattern, flags).findall(string)


def split(pattern, string, maxsplit=0, flags=0):
    return _compiled(pattern, flags).split(string, maxsplit)


def sub(pattern, repl, string, count=0, flags=0):
    return _compiled(pattern, flags).sub(repl, string, count)


def subn(pattern, repl, string, count=0, flags=0):
    return _compiled(pattern, flags).subn(repl, string, count)


def escape(pattern):
    return _host("", "re.escape", pattern)
