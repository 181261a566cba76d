"""A language's own help: its opening comment, and its params as flags."""

from __future__ import annotations

import json
import re
import tokenize
from contextlib import suppress
from itertools import takewhile
from textwrap import dedent
from typing import NamedTuple

from ..language.spec import Spec
from ..support.errors import LanguageError, inert

BUILT_IN_FLAGS = ("--help", "--json", "--timeout", "--max-steps", "--max-memory")
METAVARS = {"int": "N", "float": "NUMBER", "bool": "BOOL", "str": "TEXT", "object": "JSON"}
COMMENT = re.compile(r"\s*(//+(?![/@])|#+)")


class Flag(NamedTuple):
    flag: str
    setting: str  # As `--set` takes it. If the flag has a value, that follows.
    metavar: str  # Empty if it has none.
    purpose: str


def opening_comment(spec: Spec) -> str:
    """The comment at the top of the file, after any `#!` line."""
    lines = re.sub(r"\A#!.*", "", spec.source.files[-1].text).strip().split("\n")
    comment = "\n".join(COMMENT.sub("", line, count=1) for line in takewhile(COMMENT.match, lines))
    return "\n".join(map(inert, dedent(comment.expandtabs()).strip().split("\n")))


def flags(spec: Spec) -> list[Flag]:
    """Those of a built command's params. Raises LanguageError if one is taken."""
    owners = dict.fromkeys([*BUILT_IN_FLAGS, "--"], "a built-in flag")
    found = []
    for name, (type_name, _) in spec.params.items():
        word, purpose = name.strip("_").replace("_", "-"), _purpose(spec, name)
        if type_name == "bool":
            own = [Flag(f"--{word}", f"{name}=true", "", purpose), Flag(f"--no-{word}", f"{name}=false", "", "")]
        else:
            own = [Flag(f"--{word}", f"{name}=", _metavar(type_name), purpose)]
        for each in own:
            if each.flag in owners:
                message = f"the param {name} would be {each.flag}, which is {owners[each.flag]}; rename the param"
                raise LanguageError(message, spec.declarations.params[name].place)
            owners[each.flag] = f"a flag of the param {name}"
        found += own
    return found


def settings_table(spec: Spec) -> str:
    """The params, as `aocdsl run` takes them."""
    settings = {name: f"--set {name}={_metavar(type_name)}" for name, (type_name, _) in spec.params.items()}
    width = max(map(len, settings.values()), default=0)
    rows = [f"  {setting:{width}}  {_purpose(spec, name)}" for name, setting in settings.items()]
    return "\n".join(["params:", *rows]) if rows else ""


def _metavar(type_name: str) -> str:
    return METAVARS.get(type_name) or f"{METAVARS[type_name[5:-1]]},..."


def _purpose(spec: Spec, name: str) -> str:
    """The comment on a param's line, and its default."""
    type_name, value = spec.params[name]
    default = f"(default: {_as_typed(value) if type_name != 'object' else _as_json(value)})"
    line = spec.declarations.params[name].place.text.partition("//@")[2].strip()
    with suppress(tokenize.TokenError, SyntaxError):  # The value goes on in the next line.
        for token in tokenize.generate_tokens(iter([line, ""]).__next__):
            if token.type == tokenize.COMMENT:
                return inert(f"{token.string.lstrip('# ')} {default}")
    return inert(default)


def _as_typed(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(_as_typed, value)) or '""'
    return str(value).lower() if isinstance(value, bool) else str(value) or '""'


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, skipkeys=True, default=repr)
