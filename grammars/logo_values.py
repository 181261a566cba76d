"""The values of logo.lark, and the variables that hold them.

A word is a str. A number is a float and a truth is a bool, and both are words to whatever looks at their letters.
"""

import math
from typing import Any


class Mistake(Exception):
    """An error that a program can catch. Its code is UCBLogo's."""

    def __init__(self, code: int, message: str) -> None:
        self.code = code
        self.message = message


class BadInput(Exception):
    """A value that a primitive cannot use. The call that gave it makes this a Mistake, with the primitive's name."""

    def __init__(self, value: "Value") -> None:
        self.value = value


class List:
    """A list, which never changes. Its members are kept last first, so that `butfirst` and `fput` can share them."""

    def __init__(self, backwards: list["Value"], size: int, source: Any = None) -> None:
        self.backwards = backwards  # Any after the first `size` belong to longer lists.
        self.size = size
        self.source = source  # Where it is written in the program, if it is.
        self.code: Any = None  # What is known of it as instructions, once it has been run.


class Array:
    def __init__(self, members: list["Value"], origin: int) -> None:
        self.members = members
        self.origin = origin  # The index of the first.


Value = str | float | bool | List | Array


# Printing


def shown(x: Value) -> str:
    if isinstance(x, str):
        return x
    if isinstance(x, bool):
        return "true" if x else "false"
    if isinstance(x, float):
        return f"{x + 0.0:.15g}"
    if isinstance(x, Array):
        return "{" + " ".join([shown(each) for each in x.members]) + "}"
    return f"[{bare(x)}]"


def bare(x: Value) -> str:
    """As `print` writes it, with no brackets around the whole."""
    return " ".join([shown(each) for each in members(x)]) if isinstance(x, List) else shown(x)


# Taking an input as one kind of value


def text(x: Value) -> str:
    if isinstance(x, (List, Array)):
        raise BadInput(x)
    return shown(x)


def numeral(word: str) -> float | None:
    """The number that a word spells, if it spells one."""
    if not word or word.strip("0123456789.eE+-") or word[0] in "+eE" or "_" in word:
        return None
    try:
        return float(word)
    except ValueError:
        return None


def as_number(x: Value) -> float | None:
    """A truth counts as 1 or 0."""
    if isinstance(x, (List, Array)):
        return None
    return numeral(x) if isinstance(x, str) else float(x)


def number(x: Value) -> float:
    if isinstance(x, float):
        return x
    found = as_number(x)
    if found is not None:
        return found
    if isinstance(x, str) and x.lower() in ("true", "false"):
        return float(x.lower() == "true")
    raise BadInput(x)


def truth(x: Value) -> bool:
    return x if isinstance(x, bool) else number(x) != 0


def whole(x: Value) -> int:
    if not math.isfinite(number(x)):
        raise BadInput(x)
    return int(number(x))


def natural(x: Value) -> int:
    if whole(x) < 0:
        raise BadInput(x)
    return whole(x)


def a_list(x: Value) -> List:
    if not isinstance(x, List):
        raise BadInput(x)
    return x


def an_array(x: Value) -> Array:
    if not isinstance(x, Array):
        raise BadInput(x)
    return x


# Members


def list_of(values: list[Value]) -> List:
    return List(values[::-1], len(values))


def members(x: Value) -> list[Value]:
    """Those of a list or an array, or the letters of a word."""
    if isinstance(x, List):
        return x.backwards[: x.size][::-1]
    return x.members[:] if isinstance(x, Array) else list(text(x))


def fresh(x: Value) -> Value:
    """A copy of an array, and of the arrays in it."""
    return Array([fresh(each) for each in x.members], x.origin) if isinstance(x, Array) else x


def count(x: Value) -> int:
    if isinstance(x, List):
        return x.size
    return len(x.members) if isinstance(x, Array) else len(text(x))


def member_at(at: int, x: Value) -> Value:
    if isinstance(x, List):
        return x.backwards[x.size - 1 - at]
    return x.members[at] if isinstance(x, Array) else text(x)[at]


def after(skipped: int, x: Value) -> Value:
    return List(x.backwards, x.size - skipped, x.source) if isinstance(x, List) else text(x)[skipped:]


# Variables


class Cell:
    """A variable's name, with the value that it has in the innermost scope that has it."""

    def __init__(self) -> None:
        self.value: Value | None = None
        self.depth = 0  # That scope's. The globals have 0.


class Scopes:
    """A local hides its name's value until its scope closes, so reading a variable takes no search."""

    def __init__(self) -> None:
        self.cells: dict[str, Cell] = {}
        self.hidden: list[tuple[Cell, Value | None, int]] = []
        self.starts: list[int] = []  # For each open scope, where its part of `hidden` starts.

    def cell(self, name: str) -> Cell:
        if name not in self.cells:
            self.cells[name] = Cell()
        return self.cells[name]

    def open(self) -> None:
        self.starts.append(len(self.hidden))

    def bind(self, cell: Cell, value: Value | None) -> None:
        """Give a local of the innermost scope a value."""
        if cell.depth != len(self.starts):
            self.hidden.append((cell, cell.value, cell.depth))
            cell.depth = len(self.starts)
        cell.value = value

    def close(self) -> None:
        start = self.starts.pop()
        while len(self.hidden) > start:
            cell, value, depth = self.hidden.pop()
            cell.value, cell.depth = value, depth
