"""Finding in a language file the place of what Lark complains about."""

from __future__ import annotations

import re
from importlib.resources import files

from lark.exceptions import LarkError

from ..support.errors import LanguageError, did_you_mean
from ..support.source import Source
from .expansion import BadRule
from .places import definition, find, place_of
from .productions import START

DEFINED = re.compile(r"(?m)^[ \t]*[?!]*(\w+)[^\n:]*:")


def explain(source: Source, error: Exception) -> LanguageError:
    """Give a place to Lark's complaint, which often has none."""
    cause = getattr(error, "orig_exc", error)
    if isinstance(cause, BadRule):
        return LanguageError(cause.problem, place_of(source, cause.rule))
    message = str(cause).strip().split("\n\n")[0].rstrip(":") or "this grammar is not valid"
    if isinstance(cause, RecursionError):
        message = "this grammar is nested too deeply, or a terminal is defined by itself"
    if unknown := re.match(
        r"Can't (extend|override) (?:rule|terminal) (\w+)|Cannot (override) a nonexisting \w+ (\w+)", message
    ):
        verb, name = filter(None, unknown.groups())
        problem = f"there is no {name} to {verb}{did_you_mean(name, set(DEFINED.findall(source.text)) - {name})}"
        return LanguageError(problem, find(source, rf"%{verb}\s+[?!]*({name})\b"))
    message = re.sub(r"Unexpected token Token\('\w+', (.*)\)( at .*)\.", r"unexpected \1 in the grammar\2", message)
    if spot := re.search(r",? at line (\d+),? col(?:umn)? (\d+)( in .*)?", message):
        place = source.place_at(int(spot[1]), int(spot[2]))
        return LanguageError(message.replace(spot[0], "").split("\n")[0], place)
    quoted = re.findall(r"'(\w+)'|\((\w+): |: '?(.+?)'?\)?$|\b([A-Z_]{2,}\w*)", message, re.MULTILINE)
    names = [re.escape("".join(groups)) for groups in quoted]
    twice = [
        rf"^(?:[?!]*|%import.*\b){name}\b[\s\S]*?^[?!]*({name})\b" for name in names if "more than once" in message
    ]
    defined = [definition(name) for name in names[:1]]
    imported = [rf"^%import.*\b({name})\b" for name in names[:1]]
    clashing = imported if "already defined" in message else []
    place = find(source, *twice, *clashing, *defined, *imported, *(rf"(?<!\w)({name})(?!\w)" for name in names))
    if source.files[1:] and re.search("more than once|already defined", message):
        message += "; to change what a base defines, write %override or %extend before it"
    if missing := re.search(r"'(\w+)'(?: used but not defined|.* marked to ignore)", message):
        message = _undefined(source, missing[1])
    return LanguageError(message if isinstance(cause, LarkError) else f"the grammar is not valid: {message}", place)


def no_start(source: Source, start: str) -> LanguageError:
    rules = [name for name in DEFINED.findall(source.text) if name.islower()]
    advice = f"; `parse` and `check` can begin at another, as with `--start {rules[0]}`" if rules else ""
    problem = f"the grammar needs a rule called {start}"
    return LanguageError(problem + (advice if start == START else did_you_mean(start, rules)), source.beginning)


def _undefined(source: Source, name: str) -> str:
    problem = f"{name} is used but not defined"
    common = DEFINED.findall(files("lark").joinpath("grammars/common.lark").read_text(encoding="utf-8"))
    if name in common:
        return f"{problem}; add `%import common.{name}`"
    return problem + did_you_mean(
        name, [*DEFINED.findall(source.text), *(common if name.isupper() else [])], cutoff=0.7
    )
