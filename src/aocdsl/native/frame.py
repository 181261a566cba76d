"""The C of one function as it is being written: its lines, its temporaries, and the references that it holds.

Locals own their values, and arguments are borrowed. An expression's value is owned if it was just made, and then it
is released at the end of its statement unless something takes it over.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ..ir import nodes as ir
from ..ir.types import Type
from .layout import Layout, has_value


class Value(NamedTuple):
    code: str  # Has no effects, and stays true to the end of the statement.
    is_owned: bool = False


class Exit(NamedTuple):
    """Where a `return`, `break` or `continue` goes."""

    label: str
    depth: int  # The scopes from here on are left.
    result: str = ""


class Frame:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.lines: list[str] = []
        self.locals: dict[ir.Variable, str] = {}
        self.scopes: list[list[str]] = []  # What to release on leaving each.
        self._count = 0

    def line(self, text: str) -> None:
        if text:
            self.lines.append("    " * (1 + len(self.scopes)) + text)

    def fresh(self, prefix: str) -> str:
        self._count += 1
        return f"{prefix}{self._count}"

    def local(self, variable: ir.Variable) -> str:
        if variable not in self.locals:
            self.locals[variable] = self.fresh("v")
        return self.locals[variable]

    def temporary(self, type_: Type, code: str = "{0}") -> str:
        if not has_value(type_):
            self.line("" if code == "{0}" else f"{code};")
            return ""
        name = self.fresh("t")
        self.line(f"{self.layout.c_type(type_)} {name} = {code};")
        return name

    def address(self, type_: Type, code: str) -> str:
        return f"(Word *)&{self.temporary(type_, code)}"

    def store(self, temporary: str, code: str) -> None:
        """Set a temporary, unless one side has no value, as with `fail()`."""
        if temporary and code:
            self.line(f"{temporary} = {code};")

    def borrow(self, type_: Type, value: Value) -> str:
        if value.is_owned:
            self.scopes[-1].append(self.layout.release(type_, value.code))
        return value.code

    def own(self, type_: Type, value: Value) -> str:
        if not value.is_owned:
            self.line(self.layout.retain(type_, value.code))
        return value.code

    def replace(self, type_: Type, target: str, owned: str) -> None:
        """Store an owned value, and let go of what was there."""
        if release := self.layout.release(type_, "old"):
            self.line(f"{{ {self.layout.c_type(type_)} old = {target}; {target} = {owned}; {release} }}")
        else:
            self.line(f"{target} = {owned};")

    @contextmanager
    def scope(self, header: str = "") -> Iterator[None]:
        self.line(f"{header} {{".lstrip())
        self.scopes.append([])
        yield
        self.line("".join(self.scopes[-1]))
        self.scopes.pop()
        self.line("}")

    def exit(self, result: str = "") -> Exit:
        return Exit(self.fresh("L"), len(self.scopes), result)

    def jump(self, exit: Exit) -> str:
        return f"{''.join(release for scope in self.scopes[exit.depth :] for release in scope)}goto {exit.label};"

    def land(self, exit: Exit) -> None:
        self.line(f"{exit.label}:;")
