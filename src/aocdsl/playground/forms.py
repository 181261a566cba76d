"""A language's params and examples, as the page's fields hold them."""

from __future__ import annotations

import ast
from typing import Any

from ..authoring.examples import program_of
from ..language.interface import Interface, Written
from ..language.params import SCALARS
from ..language.spec import Spec
from ..support.errors import UsageError


def describe(spec: Spec) -> dict[str, Any]:
    """The examples that are meant to fail come last, since the page opens with the first."""
    params = [
        {"name": name, "type": kind, "initial": _text(kind, value)}
        for name, (kind, value) in spec.interface.params.items()
    ]
    examples = [
        {
            "title": example.title,
            "program": program_of(example).text,
            "input": "".join(f"{line}\n" for line in example.inputs),
            "settings": {name: _text(spec.interface.params[name][0], value) for name, value in settings.items()},
        }
        for example, settings, _ in sorted(spec.tests, key=lambda test: test.example.fails is not None)
    ]
    return {"params": params, "examples": examples}


def read_params(interface: Interface, settings: dict[str, str]) -> dict[str, Any]:
    """The values in the fields. One whose param has been edited out of the language is left out."""
    values: dict[str, Any] = {}
    for name, (kind, _) in interface.params.items():
        if name in settings and kind in SCALARS:
            values |= interface.read_settings([f"{name}={settings[name]}"])
        elif name in settings:
            values[name] = _literal(name, kind, settings[name])
    return values


def _text(kind: str, value: object) -> str:
    return str(value) if kind == "str" else repr(value)


def _literal(name: str, kind: str, text: str) -> object:
    """A list or an object is written as in the language file."""
    try:
        value = ast.literal_eval(text.strip())
    except (SyntaxError, ValueError, TypeError):
        raise UsageError(f"param {name} takes a literal, such as [1, 2], not {text!r}") from None
    return Written(value) if kind == "object" else value
