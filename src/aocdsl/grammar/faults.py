"""Finding in a language file the place of what Lark complains about."""

from __future__ import annotations

import re
from importlib.resources import files

from lark.exceptions import LarkError

from ..support.errors import LanguageError, did_you_mean
from ..support.source import Source
from .places import definition, find
from .productions import START

DEFINED = re.compile(r"(?m)^[ \t]*[?!]*(\w+)[^\n:]*:")


def explain(source: Source, error: Exception, start: str) -> LanguageError:
    """Give a place to Lark's complaint, which often has none."""
    cause = getattr(error, "orig_exc", error)
    message = str(cause).strip().split("\n\n")[0].rstrip(":") or "this grammar is not valid"
    if empty := re.search(r"zero-width (?:regexps.*?'|terminals\. \()(\w+)", message):
        name = "a pattern" if empty[1].startswith("__") else empty[1]
        pattern = re.escape(str(getattr(cause.args[-1], "pattern", message.rpartition(": ")[2][:-1]))[1:-1])
        problem = (
            f"{name} can match empty text, and Lark allows no zero-width terminal; use `+` and make its uses optional"
        )
        return LanguageError(problem, find(source, definition(empty[1]), f"({pattern})"))
    if isinstance(cause, RecursionError):
        message = "this grammar is nested too deeply, or a terminal is defined by itself"
    if f"undefined rule: NonTerminal({start!r})" in message:
        return _no_start(source, start)
    message = re.sub(r"Unexpected token Token\('\w+', (.*)\)( at .*)\.", r"unexpected \1 in the grammar\2", message)
    if spot := re.search(r",? at line (\d+),? col(?:umn)? (\d+)( in .*)?", message):
        place = source.place_at(int(spot[1]), int(spot[2]))
        return LanguageError(message.replace(spot[0], "").split("\n")[0], place)
    if twins := re.match(r"Rules defined twice:\s*\* <(\w+) :", message):
        problem = f"two alternatives of {twins[1]} can be the same symbols, so nothing tells them apart"
        return LanguageError(problem, find(source, definition(twins[1])))
    quoted = re.findall(r"'(\w+)'|\((\w+): |: '?(.+?)'?\)?$|<(\w+) :|\b([A-Z_]{2,}\w*)", message, re.MULTILINE)
    names = [re.escape("".join(groups)) for groups in quoted]
    twice = [rf"^[?!]*{name}\b[\s\S]*?^[?!]*({name})\b" for name in names if "more than once" in message]
    defined = [definition(name) for name in names[:1]]
    imported = [rf"^%import.*\b({name})\b" for name in names[:1]]
    place = find(source, *twice, *defined, *imported, *(rf"(?<!\w)({name})(?!\w)" for name in names))
    if missing := re.search(r"'(\w+)'(?: used but not defined|.* marked to ignore)", message):
        message = _undefined(source, missing[1])
    return LanguageError(message if isinstance(cause, LarkError) else f"the grammar is not valid: {message}", place)


def explain_collision(error: Exception) -> str:
    """One of Lark's reduce/reduce collisions, the same in every process."""
    rivals = min(sorted(set(re.findall(r"<(\S+) :", each))) for each in str(error).strip().split("\n\n"))
    return f"the same text could be {' or '.join(rivals)}; `aocdsl check` shows where"


def _no_start(source: Source, start: str) -> LanguageError:
    rules = [name for name in DEFINED.findall(source.text) if name.islower()]
    advice = f"; `parse` and `check` can begin at another, as with `--start {rules[0]}`" if rules else ""
    problem = f"the grammar needs a rule called {start}"
    return LanguageError(problem + (advice if start == START else did_you_mean(start, rules)), source.place(0))


def _undefined(source: Source, name: str) -> str:
    problem = f"{name} is used but not defined"
    common = DEFINED.findall(files("lark").joinpath("grammars/common.lark").read_text(encoding="utf-8"))
    if name in common:
        return f"{problem}; add `%import common.{name}`"
    return problem + did_you_mean(
        name, [*DEFINED.findall(source.text), *(common if name.isupper() else [])], cutoff=0.7
    )
