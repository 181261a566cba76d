"""The reader of `//@` lines. It gives their Python syntax trees, with positions that point into the file."""

from __future__ import annotations

import ast
import keyword
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from ..errors import LanguageError, Place, did_you_mean
from ..source import Source

MARKED = re.compile(r"\s*//@")
KEYWORDS = ("param", "state", "on", "def", "result", "use", "example", "always")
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


class Line(NamedTuple):
    """The end of a line of the file, from `offset` characters in."""

    number: int
    offset: int
    text: str

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())

    def after(self, count: int) -> Line:
        return Line(self.number, self.offset + count, self.text[count:])

    def stripped(self) -> Line:
        return self.after(self.indent)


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


class Declarations:
    """All that one file declares, in its order."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.params: dict[str, Definition] = {}
        self.states: dict[str, Definition] = {}
        self.results: dict[str, Definition] = {}
        self.defs: dict[str, ast.FunctionDef] = {}
        self.actions: dict[str, ast.FunctionDef] = {}
        self.uses: dict[str, Use] = {}
        self.examples: list[Example] = []
        self.properties: list[Claim] = []
        for lines in _group(source):
            self._read(lines)

    def place(self, node: ast.AST) -> Place:
        return self.source.place_at(getattr(node, "lineno", 1), getattr(node, "col_offset", 0) + 1)

    def expression(self, lines: list[Line]) -> ast.expr:
        """Parse lines that hold one expression."""
        statement = self._parse(lines)
        if not isinstance(statement, ast.Expr):
            raise self._fault("expected an expression", lines[0])
        return statement.value

    def _read(self, lines: list[Line]) -> None:
        head = lines[0].stripped()
        word = re.split(r"\W", head.text, maxsplit=1)[0]
        if word not in KEYWORDS:
            hint = did_you_mean(word, KEYWORDS)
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
        name = self._match(r"([^\W\d]\w*)\s*[:=]", rest, word)[1]
        self._claim_name(name, rest)
        match self._parse([rest, *more]):
            case ast.Assign(targets=[ast.Name()], value=value):
                annotation = None
            case ast.AnnAssign(annotation=annotation, value=ast.expr() as value):
                pass
            case _:
                raise self._fault(f"expected {FORMS[word]}", rest)
        table = {"param": self.params, "state": self.states, "result": self.results}[word]
        table[name] = Definition(name, annotation, value, self._place(rest))

    def _read_function(self, word: str, rest: Line, more: list[Line]) -> None:
        name = self._match(r"([^\W\d]\w*)\s*\(", rest, word)[1]
        if word == "def":
            self._claim_name(name, rest)
        elif name in self.actions:
            raise self._fault(f"{name} already has an action, on line {self.actions[name].lineno}", rest)
        # A rule may be called `if` or `and`, so Python is shown another name.
        header = Line(rest.number, rest.offset - len("def "), "def " + "_" * len(name) + rest.text[len(name) :])
        function = self._parse([header, *more])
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
                text = " ".join(part.text.strip() for part in lines)
                example.claims.append(Claim(text, self.expression(lines), self._place(line)))
        self.examples.append(example)

    def _claim_name(self, name: str, line: Line) -> None:
        if keyword.iskeyword(name):
            raise self._fault(f"{name} is a Python keyword, so it cannot be a name", line)
        if any(name in table for table in (self.params, self.states, self.results, self.defs, self.uses)):
            raise self._fault(f"{name} is declared twice", line)

    def _match(self, pattern: str, line: Line, word: str) -> re.Match[str]:
        if found := re.match(pattern, line.text):
            return found
        raise self._fault(f"expected {FORMS[word]}", line)

    def _string(self, literal: str, line: Line) -> str:
        return str(ast.literal_eval(self.expression([line._replace(text=literal)])))

    def _parse(self, lines: list[Line]) -> ast.stmt:
        """Parse lines as one Python statement, and move its positions to where the lines are in the file."""
        while len(lines) > 1 and not lines[0].text.strip():
            lines = lines[1:]
        lines = [lines[0].stripped(), *lines[1:]]
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                body = ast.parse("\n".join(line.text for line in lines)).body
        except SyntaxError as error:
            line = lines[min(error.lineno or 1, len(lines)) - 1]
            message = re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg)
            raise self._fault(message, line.after(max(error.offset or 1, 1) - 1)) from None
        except (ValueError, RecursionError, MemoryError):
            raise self._fault("this is nested too deeply, or holds a character that code cannot", lines[0]) from None
        for statement in body:
            for node in ast.walk(statement):
                if isinstance(node, ast.expr | ast.stmt | ast.arg | ast.keyword):
                    line = lines[min(node.lineno, len(lines)) - 1]
                    characters = len(line.text.encode()[: node.col_offset].decode(errors="ignore"))
                    node.lineno, node.col_offset = line.number, line.offset + characters
        if len(body) > 1:
            raise LanguageError("a declaration ends before this; indent it, or start a new one", self.place(body[1]))
        if not body:
            raise self._fault("expected an expression", lines[0])
        return body[0]

    def _place(self, line: Line) -> Place:
        return self.source.place_at(line.number, line.offset + 1)

    def _fault(self, message: str, line: Line) -> LanguageError:
        return LanguageError(message, self._place(line))


def _group(source: Source) -> list[list[Line]]:
    """The marked lines, a list for each declaration."""
    marks = ((number, MARKED.match(text), text) for number, text in enumerate(source.text.split("\n"), 1))
    return _split([Line(number, 0, text).after(mark.end()) for number, mark, text in marks if mark])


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
