"""Grammars that Lark lets through, but that could only fail or mislead once there is a program to read."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from re import _parser
from typing import Any

from ..support.errors import LanguageError, did_you_mean, inert
from ..support.source import Source
from .places import place_of
from .productions import Options, Terminal

NEWLINE_RECIPE = r"/(\n[\t ]*)+/"


def check_pattern(source: Source, terminal: Terminal) -> None:
    if terminal.literal:
        return
    try:
        re.compile(terminal.regex)
        if _parser.parse(terminal.regex).getwidth()[0]:
            return
        name = "a pattern" if terminal.name.startswith("__") else terminal.name
        problem = (
            f"{name} can match empty text, and Lark allows no zero-width terminal; use `+` and make its uses optional"
        )
    except (re.error, OverflowError, RecursionError) as error:
        problem = _unicode_property(terminal.regex) or str(error)
        advice = "; put flags after the last slash" if "global flags" in problem else ""
        problem = f"the pattern /{inert(terminal.regex)}/ is not valid: {problem}{advice}"
    raise LanguageError(problem, place_of(source, terminal.name, terminal))


def _unicode_property(regex: str) -> str | None:
    if not (found := re.search(r"(?<!\\)(?:\\\\)*(\\[pP](?:\{[^}]*\}|\w))", regex)):
        return None
    advice = r"write [^\W\d_] for a letter, \d for a digit, \w for either or `_`, or a range such as [\u0370-\u03ff]"
    return f"{found[1]} is a Unicode property, which Python's `re` does not have; {advice}"


def check_starts(options: Options, rules: Collection[str]) -> None:
    """Refuse a call of `parse` that names a rule which no text can start from."""
    for name in options.starts[1:]:
        place = options.places.get(f"parse {name}")
        if name not in rules:
            raise LanguageError(f"there is no rule called {name} to parse from{did_you_mean(name, rules)}", place)
        if name.startswith("_"):
            raise LanguageError(f"{name} makes no node in the tree, so parse() cannot start from it", place)


def check_options(
    source: Source, options: Options, terminals: Mapping[str, Terminal], is_declared: Mapping[str, bool]
) -> None:
    """`is_declared` tells, for each terminal that the file names, whether it comes from `%declare`."""

    def fault(declaration: str, message: str) -> LanguageError:
        return LanguageError(message, options.places.get(declaration) or source.beginning)

    def find(declaration: str, name: str) -> Terminal:
        if name in terminals and not terminals[name].ignored:
            return terminals[name]
        if name in terminals:
            raise fault(f"{declaration} {name}", f"{name} is ignored, so `{declaration}` would never see it")
        if name in is_declared:
            problem = "is only declared, and has no pattern" if is_declared[name] else "is not used by any rule"
            raise fault(f"{declaration} {name}", f"the terminal {name} {problem}")
        raise fault(f"{declaration} {name}", f"there is no terminal called {name}{did_you_mean(name, is_declared)}")

    for name in options.keywords:
        find("keywords", name)
    if options.indent:
        newline, indent, dedent = options.indent
        if not all(re.fullmatch(find("indent", newline).regex, text) for text in ("\n", "\n    ")):
            advice = f"define it as `{newline}: {NEWLINE_RECIPE}`"
            raise fault("indent", f"{newline} must match a line's end and the next line's indentation; {advice}")
        if indent == dedent:
            raise fault("indent", "`indent` needs one terminal to open a block and another to close it")
        if not (is_declared.get(indent) and is_declared.get(dedent)):
            raise fault(
                "indent", f"`indent` makes {indent} and {dedent} itself, so they need `%declare {indent} {dedent}`"
            )


def check_lexer(source: Source, terminals: list[Terminal]) -> None:
    """Terminals that are looked for together become groups of one pattern, where they can clash."""
    owners = {terminal.name: terminal.name for terminal in terminals}
    for terminal in terminals:
        if problem := _trouble_as_a_group(terminal.regex):
            raise LanguageError(f"Lark cannot use this pattern: {problem}", place_of(source, terminal.name, terminal))
        for group in re.compile(terminal.regex).groupindex if "(?P<" in terminal.regex else ():
            if group in owners:
                other = "a terminal's name" if owners[group] == group else f"used in {_name(owners[group])}"
                message = f"the group name {group} is also {other}, which is looked for at the same point; rename one"
                raise LanguageError(message, place_of(source, terminal.name, terminal))
            owners[group] = terminal.name


def can_join(regex: str) -> bool:
    """Whether a pattern is safe in any lexer."""
    return "(?P<" not in regex and not _trouble_as_a_group(regex)


def _name(terminal: str) -> str:
    return "another pattern" if terminal.startswith("__") else terminal


@cache
def _trouble_as_a_group(regex: str) -> str | None:
    if not re.search(r"\\[1-9]|\(\?(\(|[a-z]+\))", regex):
        return None
    try:
        shifted = _parser.parse(f"()(?:{regex})")
    except re.error as error:
        return f"{error.msg}; put flags after the last slash"
    if [number + 1 for number in _references(_parser.parse(regex))] != list(_references(shifted)):
        return "it renumbers the groups, so refer to a group by name, as in `(?P<quote>.)` and `(?P=quote)`"
    return None


def _references(parsed: Any) -> Iterator[int]:
    """The numbers of the groups that a parsed pattern refers to."""
    for item in parsed:
        if isinstance(item, tuple) and item and str(item[0]).startswith("GROUPREF"):
            yield item[1][0] if isinstance(item[1], tuple) else item[1]
        if isinstance(item, tuple | list | _parser.SubPattern):
            yield from _references(item)
