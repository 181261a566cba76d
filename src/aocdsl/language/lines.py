"""Finding the `//@` lines of a file, and telling where each declaration or statement ends."""

from __future__ import annotations

import keyword
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress

from ..support.source import Source
from .code import Line, is_python

MARKED = re.compile(r"\s*//@")
CLAUSE = re.compile(r"\s*(else|elif|except|finally)\b")


def marked_lines(source: Source) -> list[Line]:
    lines = enumerate(source.text.split("\n"), 1)
    return [Line(number, 0, text).after(mark.end()) for number, text in lines if (mark := MARKED.match(text))]


def by_indentation(lines: list[Line], is_whole: Callable[[Line], bool] = lambda line: False) -> list[list[Line]]:
    """Join to each line those that continue it: the ones indented further, and closing brackets."""
    groups: list[list[Line]] = []
    for line in (line for line in lines if not line.is_blank):
        if groups and not is_whole(groups[-1][0]) and not is_whole(line) and _continues(groups[-1][0], line):
            groups[-1].append(line)
        else:
            groups.append([line])
    return groups


def as_python_would(lines: list[Line], words: Collection[str]) -> Iterator[list[Line]]:
    """Like `by_indentation`, but clauses, decorators, brackets and strings go on as they do in Python."""
    start = 0
    while start < len(lines):
        if lines[start].is_blank:
            start += 1
            continue
        end = _end_of_group(lines, start, declaring_word(lines[start], words) != "example")
        indent = lines[start].indent
        yield [line.after(min(indent, line.indent)) for line in lines[start:end]]
        start = end


def declaring_word(line: Line, words: Collection[str]) -> str | None:
    """The word with which a line begins a declaration. In `result = 5` and `state in seen` it is only a name."""
    if idle := re.fullmatch(r"\s*(verbatim|extends(?=\s+/))(\s+/\S+)?\s*(#.*)?", line.text):
        return idle[1]  # As Python, a lone name or a division would do nothing.
    found = re.match(r"""\s*(\w+)(?:\s+([\w./~]\w*)|\s*["'])""", line.text)
    if not found or found[1] not in words:
        return None
    if found[1] in ("left", "right") and re.fullmatch(r"[\w\s]+(#.*)?", line.text):
        return found[1]  # `left or xor` ranks two aliases. As Python it would do nothing.
    could_be_python = found[2] and (keyword.iskeyword(found[2]) or not found[2][0].isalnum())
    return None if could_be_python and is_python(line.text.strip()) else found[1]


def _continues(first: Line, line: Line) -> bool:
    return line.indent > first.indent or line.text.lstrip()[0] in ")]}"


def _end_of_group(lines: list[Line], start: int, is_code: bool) -> int:
    first, end = lines[start], start
    awaits_definition = True
    for index in range(start, len(lines)):
        line = lines[index]
        if index < end or line.is_blank:
            continue
        if not (awaits_definition or _continues(first, line) or (is_code and CLAUSE.match(line.text))):
            break
        end = _end_of_logical_line(lines, index) if is_code else index + 1
        awaits_definition = is_code and line.text.lstrip().startswith("@")
    return end


def _end_of_logical_line(lines: list[Line], start: int) -> int:
    """A bracket that is never closed takes only its own line, so that the rest of the file can still be read."""
    if _is_closed(lines[start].text):
        return start + 1
    import tokenize

    texts = (line.text.lstrip() + "\n" for line in lines[start:])
    with suppress(tokenize.TokenError, SyntaxError, ValueError):
        for token in tokenize.generate_tokens(lambda: next(texts, "")):
            if token.type == tokenize.NEWLINE:
                return start + token.start[0]
    return start + 1


def _is_closed(text: str) -> bool:
    """Whether a line surely ends what it begins. Most do, and the tokenizer is slow to load."""
    code = re.sub(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|#.*""", "", text)
    is_balanced = sum(map(code.count, "([{")) == sum(map(code.count, ")]}"))
    return is_balanced and '"' * 3 not in text and "'" * 3 not in text and not {*code} & {*"\\\"'"}
