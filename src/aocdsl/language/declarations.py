"""The reader of `//@` lines."""

from __future__ import annotations

import ast
import keyword
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from ..text.errors import LanguageError, Place, did_you_mean
from ..text.source import Source
from .code import CodeReader, Line

MARKED = re.compile(r"\s*//@")
NAME = r"([^\W\d]\w*)"
TITLE = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
FORMS = {
    "param": "param NAME = LITERAL",
    "state": "state NAME = EXPR",
    "result": "result NAME = EXPR",
    "on": "on RULE(ARGS): BODY",
    "def": "def NAME(ARG: TYPE, ...) -> TYPE: BODY",
    "use": "use LANGUAGE: NAME, ...",
    "example": 'example "TITLE" (PARAM=LITERAL, ...):',
    "always": 'always "TITLE": EXPR',
}
KEYWORDS = tuple(FORMS)
AFTER_GRAMMAR = re.compile(rf"^(?:(?!//).)*\S\s+(//@)\s*(?:{'|'.join(KEYWORDS)})\s")


class Definition(NamedTuple):
    """A param, a state or a result."""

    name: str
    annotation: ast.expr | None
    value: ast.expr
    place: Place


class Use(NamedTuple):
    language: str
    place: Place


class Claim(NamedTuple):
    """An assertion of an example, or an `always`."""

    title: str
    value: ast.expr
    place: Place


@dataclass(eq=False, repr=False)
class Example:
    title: str
    place: Place
    params: dict[str, ast.expr]
    lines: list[Line] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    fails: str | None = None


class Declarations(CodeReader):
    """All that one file declares, in its order."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.params: dict[str, Definition] = {}
        self.states: dict[str, Definition] = {}
        self.results: dict[str, Definition] = {}
        self.defs: dict[str, ast.FunctionDef] = {}
        self.actions: dict[str, ast.FunctionDef] = {}
        self.uses: dict[str, Use] = {}
        self.examples: list[Example] = []
        self.properties: list[Claim] = []
        for lines in group_lines(source):
            self._read(lines)

    def _read(self, lines: list[Line]) -> None:
        head = lines[0].stripped()
        word = re.split(r"\W", head.text, maxsplit=1)[0]
        if word not in KEYWORDS:
            is_assignment = re.match(rf"{NAME}\s*[:=]", head.text)
            hint = f"; did you mean state {word}?" if is_assignment else did_you_mean(word, KEYWORDS)
            raise self._fault(f"a declaration starts with one of {', '.join(KEYWORDS)}{hint}", head)
        rest = head.after(len(word)).stripped()
        if word == "example":
            self._read_example(head, rest, lines[1:])
        elif word == "always":
            title = self._match(rf"({TITLE})\s*:", rest, word)
            value = self.expression([rest.after(title.end()), *lines[1:]])
            self.properties.append(Claim(self._string(title[1], rest), value, self._place(head)))
        elif word == "use":
            self._read_use(rest._replace(text=" ".join(line.text.partition("#")[0] for line in [rest, *lines[1:]])))
        elif word in ("on", "def"):
            self._read_function(word, rest, lines[1:])
        else:
            self._read_definition(word, rest, lines[1:])

    def _read_definition(self, word: str, rest: Line, more: list[Line]) -> None:
        name = self._match(rf"{NAME}\s*[:=]", rest, word)[1]
        self._claim_name(name, rest, is_result=word == "result")
        match self.statement([rest, *more]):
            case ast.Assign(targets=[ast.Name()], value=value):
                annotation = None
            case ast.AnnAssign(annotation=annotation, value=ast.expr() as value):
                pass
            case _:
                raise self._fault(f"expected {FORMS[word]}", rest)
        table = {"param": self.params, "state": self.states, "result": self.results}[word]
        table[name] = Definition(name, annotation, value, self._place(rest))

    def _read_function(self, word: str, rest: Line, more: list[Line]) -> None:
        name, opening = self._match(rf"{NAME}\s*(\(|:|->)", rest, word).groups()
        if word == "def":
            self._claim_name(name, rest)
        elif name in self.actions:
            raise self._fault(f"{name} already has an action, on line {self.actions[name].lineno}", rest)
        # A rule may be called `if` or `and`, so Python is shown another name.
        prefix = "def _" if opening == "(" else "def _()"
        header = Line(rest.number, rest.offset + len(name) - len(prefix), prefix + rest.text[len(name) :])
        function = self.statement([*_unfolded(header), *more])
        assert isinstance(function, ast.FunctionDef)
        function.name, function.col_offset = name, rest.offset
        (self.defs if word == "def" else self.actions)[name] = function

    def _read_use(self, rest: Line) -> None:
        found = self._match(r"([^\s:]+)\s*:\s*(\w+(?:\s*,\s*\w+)*)\s*$", rest, "use")
        for name in re.findall(r"\w+", found[2]):
            self._claim_name(name, rest)
            self.uses[name] = Use(found[1], self._place(rest))

    def _read_example(self, head: Line, rest: Line, body: list[Line]) -> None:
        found = self._match(rf"({TITLE})\s*(\(.*\))?\s*:\s*(#.*)?$", rest, "example")
        example = Example(self._string(found[1], rest), self._place(head), {})
        if found[2]:
            call = self.expression([Line(rest.number, rest.offset + found.start(2) - 1, "_" + found[2])])
            if not isinstance(call, ast.Call) or call.args or not all(item.arg for item in call.keywords):
                raise self._fault(f"expected {FORMS['example']}", rest.after(found.start(2)))
            example.params = {str(item.arg): item.value for item in call.keywords}
        for lines in _split(body, is_whole=lambda line: line.text.lstrip().startswith("|")):
            line = lines[0].stripped()
            if line.text.startswith("|"):
                example.lines.append(line.after(2 if line.text.startswith("| ") else 1))
            elif failure := re.match(rf"fails\s+({TITLE})\s*(#.*)?$", line.text):
                example.fails = self._string(failure[1], line)
            else:
                example.claims.append(self._claim(lines))
        self.examples.append(example)

    def _claim(self, lines: list[Line]) -> Claim:
        first = lines[0].stripped()
        if word := re.match(r"assert\s+", first.text):
            first = first.after(word.end())
        try:
            value = self.expression([first, *lines[1:]])
        except LanguageError as error:
            form = 'a line of an example is `| PROGRAM TEXT`, a claim such as `x == 1`, or `fails "TEXT"`'
            raise LanguageError(f"{error.message}; {form}", error.place) from None
        return Claim(" ".join(line.text.strip() for line in [first, *lines[1:]]), value, self._place(first))

    def _claim_name(self, name: str, line: Line, is_result: bool = False) -> None:
        """Results have names of their own, so that `result total = total` can report a state."""
        if keyword.iskeyword(name):
            raise self._fault(f"{name} is a Python keyword, so it cannot be a name", line)
        if name in (self.results if is_result else [*self.params, *self.states, *self.defs, *self.uses]):
            raise self._fault(f"{name} is declared twice", line)

    def _match(self, pattern: str, line: Line, word: str) -> re.Match[str]:
        if found := re.match(pattern, line.text):
            return found
        raise self._fault(f"expected {FORMS[word]}", line)

    def _string(self, literal: str, line: Line) -> str:
        return str(ast.literal_eval(self.expression([line._replace(text=literal)])))


def group_lines(source: Source) -> list[list[Line]]:
    """The marked lines, a list for each declaration."""
    marked = []
    for number, text in enumerate(source.text.split("\n"), 1):
        if mark := MARKED.match(text):
            marked.append(Line(number, 0, text).after(mark.end()))
        elif "//@" in text and (stray := AFTER_GRAMMAR.match(text)):
            raise LanguageError("a declaration needs a line of its own", source.place_at(number, stray.start(1) + 1))
    return _split(marked)


def _unfolded(header: Line) -> list[Line]:
    """Give a line of its own to the `if x: y` of `def f(x): if x: y`, which Python would not take."""
    for colon in re.finditer(r":(?=\s*(if|for|while)\b)", header.text):
        signature, body = header._replace(text=header.text[: colon.end()]), header.after(colon.end()).stripped()
        with suppress(SyntaxError, ValueError):
            ast.parse(signature.text + " pass")
            return [signature, Line(body.number, body.offset - 1, " " + body.text)]
    return [header]


def _split(lines: list[Line], is_whole: Callable[[Line], bool] = lambda line: False) -> list[list[Line]]:
    """Join to each line those that continue it: the ones indented further, and closing brackets."""
    groups: list[list[Line]] = []
    for line in lines:
        text = line.text.strip()
        if not text or text.startswith("#"):
            continue
        first = groups[-1][0] if groups else None
        if first and not is_whole(first) and not is_whole(line) and (line.indent > first.indent or text[0] in ")]}"):
            groups[-1].append(line)
        else:
            groups.append([line])
    return groups
