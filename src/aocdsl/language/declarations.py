"""The reader of `//@` lines. It notes each fault and goes on, so that a file that is half written can be looked at."""

from __future__ import annotations

import ast
import keyword
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..grammar.productions import Options
from ..support.errors import LanguageError, Place, did_you_mean
from ..support.source import Source
from .code import CodeReader, Line, is_python, noted_in
from .lines import as_python_would, by_indentation, declaring_word, marked_lines
from .rewriting import placed
from .syntax_trees import all_nodes

NAME = r"([^\W\d]\w*)"
NAMES = r"(\w+(?:\s*,\s*\w+)*)"
TITLE = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
OPERATOR = rf"(?:({TITLE})i?|(\w+))[\s,]*"
FORMS = {
    "param": "param NAME = LITERAL",
    "state": "state NAME = EXPR",
    "result": "result NAME = EXPR",
    "on": "on RULE(ARGS): BODY",
    "extends": "extends LANGUAGE",
    "use": "use LANGUAGE: NAME, ...",
    "example": 'example "TITLE" (PARAM=LITERAL, ...):',
    "always": 'always "TITLE": EXPR',
    "before": "before RULE(ARGS): BODY",
    "hide": "hide NAME, ...",
    "keywords": "keywords TERMINAL",
    "indent": "indent NEWLINE INDENT DEDENT",
    "left": 'left "OPERATOR" ...',
    "right": 'right "OPERATOR" ...',
    "parser": "parser earley",
    "verbatim": "verbatim",
}
KEYWORDS = (*FORMS, "edition")  # Files once had to say `edition 2`, and they still may.
AFTER_GRAMMAR = re.compile(rf"(?m)^(?:(?!//).)*\S[ \t]+(//@)[ \t]*(?:{'|'.join(KEYWORDS)}|def)[ \t]")


class NamedValue(NamedTuple):
    """A param, a state or a result."""

    name: str
    annotation: ast.expr | None
    value: ast.expr
    place: Place


class Base(NamedTuple):
    language: str
    place: Place


class Use(NamedTuple):
    language: str
    place: Place
    name_place: Place
    line: int  # As the syntax trees count lines.


class Claim(NamedTuple):
    """An assertion of an example, or an `always`."""

    title: str
    value: ast.expr
    place: Place


class Example:
    def __init__(self, title: str, place: Place) -> None:
        self.title, self.place = title, place
        self.params: dict[str, ast.expr] = {}
        self.param_places: dict[str, Place] = {}  # Of their names.
        self.lines: list[Line] = []
        self.inputs: list[str] = []
        self.claims: list[Claim] = []
        self.fails: str | None = None


class Declarations(CodeReader):
    """All that one file declares, in its order. `extension.py` adds what it inherits."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.base: Base | None = None
        self.extended: Declarations | None = None  # What that base declares or inherits.
        self.left_behind: list[ast.AST] = []  # The code of its bases that it does not inherit.
        self.known_from: dict[str, int] = {}  # For a state or a result that a base lacks, the first line past it.
        self.shadowed_from: dict[str, int] = {}  # Likewise for a new global that has the name of a base's result.
        self.params: dict[str, NamedValue] = {}
        self.states: dict[str, NamedValue] = {}
        self.results: dict[str, NamedValue] = {}
        self.statements: list[ast.stmt] = []
        self.actions: dict[str, ast.FunctionDef] = {}
        self.befores: dict[str, ast.FunctionDef] = {}
        self.uses: dict[str, Use] = {}
        self.hidden: dict[str, Place] = {}
        self.examples: list[Example] = []
        self.properties: list[Claim] = []
        self.grammar_options = Options((), None, False, {})
        self.faults: list[LanguageError] = []

        for stray in AFTER_GRAMMAR.finditer(source.text):
            self.faults.append(LanguageError("a declaration needs a line of its own", source.place(stray.start(1))))
        for group in as_python_would(marked_lines(source), KEYWORDS):
            with noted_in(self.faults):
                self._read(group)

    @property
    def defs(self) -> dict[str, ast.FunctionDef]:
        return {node.name: node for node in self.statements if isinstance(node, ast.FunctionDef)}

    def trees(self) -> Iterator[ast.AST]:
        """All the Python in the file."""
        yield from (*self.statements, *self.actions.values(), *self.befores.values())
        for each in (*self.params.values(), *self.states.values(), *self.results.values()):
            yield from filter(None, [each.annotation, each.value])
        for example in self.examples:
            yield from (*example.params.values(), *(claim.value for claim in example.claims))
        yield from (claim.value for claim in self.properties)

    def _read(self, lines: list[Line]) -> None:
        head, more = lines[0].stripped(), lines[1:]
        word = declaring_word(head, KEYWORDS)
        rest = head.after(len(word or "")).stripped()
        match word:
            case None:
                self._read_python(head, more)
            case "example":
                self._read_example(head, rest, more)
            case "always":
                title = self._match(rf"({TITLE})\s*:", rest, word)
                value = self.expression([rest.after(title.end()), *more])
                self.properties.append(Claim(self._string(title[1], rest), value, self.place_of_line(head)))
            case "on" | "before":
                self._read_action(word, rest, more)
            case "result" if re.match(rf"{NAME}\s*,", rest.text):
                self._read_results(rest, more)
            case "param" | "state" | "result":
                self._read_definition(word, rest, more)
            case "left" | "right":
                self._read_operators(word, [rest, *more])
            case _:
                text = " ".join(line.text.partition("#")[0] for line in [rest, *more])
                self._read_setting(word, rest._replace(text=text.rstrip()))

    def _read_python(self, head: Line, more: list[Line]) -> None:
        try:
            self.statements += self.suite([head, *more])
        except LanguageError as fault:
            word = re.split(r"\W", head.text, maxsplit=1)[0]
            if fault.line == head.number:
                fault.message = f"expected {FORMS[word]}" if word in FORMS else fault.message + self._typo_hint(head)
            elif any(line.number == fault.line and declaring_word(line, KEYWORDS) for line in more):
                fault.message = "a declaration stands by itself, so it cannot be decorated or be inside a statement"
            raise

    def _typo_hint(self, head: Line) -> str:
        """Suggest `state` for a line such as `stat total = 0`, whose first word is a misspelled declaration."""
        found = re.match(rf"{NAME}\s+[\w\"']", head.text)
        return did_you_mean(found[1], FORMS) if found and not keyword.iskeyword(found[1]) else ""

    def _read_definition(self, word: str, rest: Line, more: list[Line]) -> None:
        name = self._match(rf"{NAME}\s*[:=]", rest, word)[1]
        self._claim_name(name, rest, is_result=word == "result")
        match self.statement([rest, *more]):
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                annotation = None
            case ast.AnnAssign(target=ast.Name(id=name), annotation=annotation, value=ast.expr() as value):
                pass
            case _:
                raise self.fault(f"expected {FORMS[word]}", rest)
        table = {"param": self.params, "state": self.states, "result": self.results}[word]
        table[name] = NamedValue(name, annotation, value, self.place_of_line(rest))

    def _read_results(self, rest: Line, more: list[Line]) -> None:
        """`result a, b = EXPR` makes a result called `a, b,`, which no code can spell, and then takes that apart."""
        match statement := self.statement([rest, *more]):
            case ast.Assign(targets=[ast.Tuple() as pattern], value=value) if _is_only_names(pattern):
                targets = [each for each in all_nodes([pattern]) if isinstance(each, ast.Name)]
            case _:
                raise self.fault("expected result NAME, NAME = EXPR", rest)
        targets.sort(key=lambda each: (each.lineno, each.col_offset))
        whole = "".join(f"{each.id}, " for each in targets).rstrip()
        for index, target in enumerate(targets):
            self._claim_name(target.id, rest, is_result=True)
            part = ast.Subscript(ast.Name(whole, ast.Load()), ast.Constant(index), ast.Load())
            self.results[target.id] = NamedValue(target.id, None, placed(part, target), self.place(target))
        self.results[whole] = NamedValue(whole, None, _unpacking(pattern, targets, value), self.place(statement))

    def _read_action(self, word: str, rest: Line, more: list[Line]) -> None:
        name, opening = self._match(rf"{NAME}\s*(\(|:|->)", rest, word).groups()
        actions = self.befores if word == "before" else self.actions
        if name in actions:
            raise self.fault(f"{name} already has an action, on line {actions[name].lineno}", rest)
        # A rule may be called `if` or `and`, so Python is shown another name.
        prefix = "def _" if opening == "(" else "def _()"
        header = Line(rest.number, rest.offset + len(name) - len(prefix), prefix + rest.text[len(name) :])
        function = self.statement([*_unfolded(header), *more])
        assert isinstance(function, ast.FunctionDef)
        function.name, function.col_offset = name, rest.offset
        actions[name] = function

    def _read_setting(self, word: str, rest: Line) -> None:
        place, options = self.place_of_line(rest), self.grammar_options
        match word:
            case "edition" if rest.text != "2":
                raise self.fault(f'edition {rest.text} is not supported; see "Upgrading" in aocdsl\'s changelog', rest)
            case "extends" if self.base or "," in rest.text:
                raise self.fault("a language has only one base; `use` borrows defs from others", rest)
            case "extends":
                self.base = Base(self._match(r"\S+$", rest, word)[0].strip("\"'"), place)
            case "use":
                found = self._match(rf"([^\s:]+)\s*:\s*{NAMES}$", rest, word)
                for name, line in _names_in(rest.after(found.start(2))):
                    self._claim_name(name, line)
                    self.uses[name] = Use(found[1], place, self.place_of_line(line), rest.number)
            case "hide":
                self._match(f"{NAMES}$", rest, word)
                self.hidden |= {name: self.place_of_line(line) for name, line in _names_in(rest)}
            case "keywords":
                names = re.findall(r"\w+", self._match(f"{NAMES}$", rest, word)[0])
                self.grammar_options = options._replace(keywords=(*options.keywords, *names))
            case "indent":
                newline, indent, dedent = self._match(r"(\w+)[\s,]+(\w+)[\s,]+(\w+)$", rest, word).groups()
                self.grammar_options = options._replace(indent=(newline, indent, dedent))
            case "verbatim":
                self.grammar_options = options._replace(verbatim=bool(self._match("$", rest, word)))
            case "parser":
                self.grammar_options = options._replace(earley=bool(self._match("earley$", rest, word)))
        options.places[word] = place
        options.places.update({f"{word} {name}": self.place_of_line(line) for name, line in _names_in(rest)})

    def _read_operators(self, word: str, lines: list[Line]) -> None:
        """Quoted operators, terminals and aliases, which all get the next rank."""
        options, operators = self.grammar_options, []
        self._match(OPERATOR, lines[0], word)
        for line in map(Line.stripped, lines):
            while line.text and not line.text.startswith("#"):
                found = self._match(OPERATOR, line, word)
                operators.append(found[2] or f'"{self._string(found[1], line)}"')
                options.places[f"{word} {operators[-1]}"] = self.place_of_line(line)
                line = line.after(found.end())
        self.grammar_options = options._replace(operators=(*options.operators, (word, *operators)))

    def _read_example(self, head: Line, rest: Line, body: list[Line]) -> None:
        found = self._match(rf"({TITLE})\s*(\(.*\))?\s*:\s*(#.*)?$", rest, "example")
        example = Example(self._string(found[1], rest), self.place_of_line(head))
        if found[2]:
            call = self.expression([Line(rest.number, rest.offset + found.start(2) - 1, "_" + found[2])])
            if not isinstance(call, ast.Call) or call.args or not all(item.arg for item in call.keywords):
                raise self.fault(f"expected {FORMS['example']}", rest.after(found.start(2)))
            example.params = {str(item.arg): item.value for item in call.keywords}
            example.param_places = {str(item.arg): Place(*self.place(item)) for item in call.keywords}
        marks = ("|", "<")
        for lines in by_indentation(body, is_whole=lambda line: line.text.lstrip().startswith(marks)):
            line = lines[0].stripped()
            quoted = line.after(2 if line.text[1:2] == " " else 1)
            if line.text.startswith("|"):
                example.lines.append(quoted)
            elif line.text.startswith(marks):
                example.inputs.append(quoted.text)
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
            form = 'a line of an example is `| PROGRAM TEXT`, `< INPUT`, a claim such as `x == 1`, or `fails "TEXT"`'
            raise LanguageError(f"{error.message}; {form}", error.place) from None
        return Claim(" ".join(line.text.strip() for line in [first, *lines[1:]]), value, self.place_of_line(first))

    def _claim_name(self, name: str, line: Line, is_result: bool = False) -> None:
        """Results have names of their own, so that `result total = total` can report a state."""
        if keyword.iskeyword(name):
            raise self.fault(f"{name} is a Python keyword, so it cannot be a name", line)
        if name in (self.results if is_result else [*self.params, *self.states, *self.defs, *self.uses]):
            raise self.fault(f"{name} is declared twice", line)

    def _match(self, pattern: str, line: Line, word: str) -> re.Match[str]:
        if found := re.match(pattern, line.text):
            return found
        raise self.fault(f"expected {FORMS[word]}", line)

    def _string(self, literal: str, line: Line) -> str:
        return str(ast.literal_eval(self.expression([line._replace(text=literal)])))


def _names_in(line: Line) -> list[tuple[str, Line]]:
    return [(found[0], line.after(found.start())) for found in re.finditer(r"\w+", line.text)]


def part_of(result: NamedValue) -> tuple[str, int] | None:
    """For one of several results: the name of the result that has them all, and its index there."""
    match result.value:
        case ast.Subscript(value=ast.Name(id=whole), slice=ast.Constant(int(index))) if "," in whole:
            return whole, index
    return None


def _is_only_names(pattern: ast.expr) -> bool:
    kinds = ast.Name | ast.Tuple | ast.List | ast.Starred
    return all(isinstance(each, kinds) for each in all_nodes([pattern]))


def _unpacking(pattern: ast.expr, names: list[ast.Name], value: ast.expr) -> ast.expr:
    """`(lambda whole: [(a, b) for a, b in [whole]][0])(value)`, which unpacks as an assignment does."""
    parts = ast.Tuple([ast.Name(each.id, ast.Load()) for each in names], ast.Load())
    loop = ast.comprehension(pattern, ast.List([ast.Name("whole", ast.Load())], ast.Load()), [], 0)
    first = ast.Subscript(ast.ListComp(parts, [loop]), ast.Constant(0), ast.Load())
    function = ast.Lambda(ast.arguments([], [ast.arg("whole")], None, [], [], None, []), first)
    return placed(ast.Call(function, [value], []), pattern)


def _unfolded(header: Line) -> list[Line]:
    """Give a line of its own to the `if x: y` of `on f(x): if x: y`, which Python would not take."""
    for colon in re.finditer(r":(?=\s*(if|for|while|with)\b)", header.text):
        signature, body = header._replace(text=header.text[: colon.end()]), header.after(colon.end()).stripped()
        if is_python(signature.text + " pass"):
            return [signature, Line(body.number, body.offset - 1, " " + body.text)]
    return [header]
