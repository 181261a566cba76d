"""What a language takes and gives, as plain data: a warm run reads it from the cache in place of the language."""

from __future__ import annotations

import marshal

from ..support.errors import Place, UsageError, did_you_mean

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

# How far a run must have got before a query can be answered.
NOTHING, PARSED, EXECUTED = range(3)

NOWHERE = -1  # The position of a run that is in no instruction and no declaration.

EXACT_TYPES = {"int": int, "float": float, "bool": bool, "str": str}
NOUNS = {"int": "an integer", "float": "a number", "bool": "true or false", "str": "text"}
TRUTHS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def declaration_position(index: int) -> int:
    """Turn an index of `Interface.places` into a position, or back. Positions from 0 up are offsets in the program."""
    return NOWHERE - 1 - index


class Written:
    """The value of an `object` param as a file or a setting gives it. Each run gets a copy, which it may change."""

    def __init__(self, value: Any) -> None:
        self._data = marshal.dumps(value, 2)

    def copy(self) -> Any:
        return marshal.loads(self._data)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Written) and self._data == other._data

    def __hash__(self) -> int:
        return hash(self._data)

    def __repr__(self) -> str:
        return repr(self.copy())


class Interface:
    def __init__(
        self,
        params: dict[str, tuple[str, Any]],
        results: list[str],
        result_names: list[str],
        parts: dict[str, tuple[str, int]],
        queries: dict[str, int],
        places: list[tuple[str, int, int, str]],
        endings: list[str],
        is_verbatim: bool,
        hidden: list[str],
        hidden_results: list[str],
        is_random: bool,
        is_harmless: bool,
    ) -> None:
        self.params = params  # The type, as written, and the default.
        self.results = results  # What the engines are asked for. `result a, b = EXPR` is one, called `a, b,`.
        self.result_names = result_names  # What users ask for.
        self.parts = parts  # For `a` and `b`: that name, and an index in its value.
        self.queries = queries  # For results and assertions: how far each needs the run to have got.
        self.places = places  # Of declarations, for failures that no instruction caused.
        self.endings = endings  # What to try after the program's last line, in order.
        self.is_verbatim = is_verbatim
        self.hidden = hidden  # The states that are shown only when they are asked for.
        self.hidden_results = hidden_results
        self.is_random = is_random
        self.is_harmless = is_harmless

    @property
    def shown_results(self) -> list[str]:
        """The results that are computed unless others are asked for."""
        return [name for name in self.result_names if name not in self.hidden_results]

    def place(self, position: int) -> Place:
        return Place(*self.places[declaration_position(position)])

    def settle(self, given: Mapping[str, object]) -> dict[str, Any]:
        """Every param's value for a run."""
        defaults = {name: Written(value) if kind == "object" else value for name, (kind, value) in self.params.items()}
        return self.changed(defaults | dict(given))

    def lent(self, given: Mapping[str, object]) -> list[object]:
        """Those of some params' values that a run is given by reference, and that stay the host's own."""
        objects = (value for name, value in given.items() if self._type_of(name) == "object")
        return [value for value in objects if not isinstance(value, Written)]

    def changed(self, given: Mapping[str, object]) -> dict[str, Any]:
        """Some params' values, each as its type."""
        return {name: accept(name, self._type_of(name), value) for name, value in given.items()}

    def read_settings(self, settings: Iterable[str]) -> dict[str, Any]:
        """Read `NAME=VALUE` strings, each as its param's type."""
        values = {}
        for setting in settings:
            name, equals, text = setting.partition("=")
            name = name.strip()
            if not equals:
                raise UsageError(f"a setting is written NAME=VALUE, not {setting}")
            values[name] = _read(name, self._type_of(name), text)
        return values

    def visible(self, state: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in state.items() if name not in self.hidden}

    def check_results(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.queries:
                raise _unknown("result", name, self.result_names)

    def _type_of(self, name: str) -> str:
        if name not in self.params:
            raise _unknown("param", name, self.params)
        return self.params[name][0]


def _unknown(noun: str, name: str, known: Iterable[str]) -> UsageError:
    listed = ", ".join(known) or "none"
    return UsageError(f"unknown {noun} {name} (this language has {listed}){did_you_mean(str(name), known)}")


def accept(name: str, type_name: str, value: Any) -> Any:
    if type_name == "object":
        return value.copy() if isinstance(value, Written) else value
    if type_name.startswith("list["):
        if isinstance(value, list | tuple | range):
            return [accept(name, type_name[5:-1], item) for item in value]
    elif type_name == "bool" or isinstance(value, bool):
        if type_name == "bool" and isinstance(value, bool):
            return value
    elif type_name == "str":
        if isinstance(value, str):
            return str(value)
    elif hasattr(value, "__index__") or (type_name == "float" and isinstance(value, float)):
        return int(value) if type_name == "int" else float(value)
    raise UsageError(f"param {name} takes {NOUNS.get(type_name, 'a ' + type_name)}, not {value!r}")


def _read(name: str, type_name: str, text: str) -> Any:
    if type_name.startswith("list["):
        return [_read(name, type_name[5:-1], item) for item in text.split(",")] if text else []
    if type_name == "str":
        return text
    if type_name == "object":
        return _read_json(name, text)
    try:
        return TRUTHS[text.strip().lower()] if type_name == "bool" else int(text) if type_name == "int" else float(text)
    except (KeyError, ValueError):
        raise UsageError(f"param {name} takes {NOUNS[type_name]}, not {text!r}") from None


def _read_json(name: str, text: str) -> Written:
    import json

    try:
        return Written(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"param {name} takes JSON, not {text!r}: {error}") from None
