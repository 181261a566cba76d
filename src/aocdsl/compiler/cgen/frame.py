"""The C of one function as it is being written: its lines, its temporaries, and the references that it holds.

Arguments are borrowed, and variables own their values unless
`ir/ownership.py` finds that they need not. A value that was just made is held by the scope that it was
made in, which releases it on every way out, unless something has taken it over.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ..typed.types import BOOL, FLOAT, INT, ITEM, Type, only
from .layout import Layout


class Value(NamedTuple):
    code: str  # Has no effects, and stays true to the end of the statement.
    type: Type
    holder: str = ""  # The temporary that owns it, if that can be taken over.


class Exit(NamedTuple):
    label: str
    depth: int  # The scopes from here on are left.


class Frame:
    def __init__(self, layout: Layout, prefix: str = "v") -> None:
        self.layout, self._prefix = layout, prefix
        self.lines: list[str] = []
        self.variables: dict[str, Type] = {}
        self.borrowed: set[str] = set()  # The variables that hold no reference of their own.
        self._scopes: list[dict[str, str]] = [{}]  # What to do on leaving each.
        self._count = 0

    def line(self, text: str) -> None:
        if text:
            self.lines.append("    " * (len(self._scopes) - 1) + text)

    def fresh(self, prefix: str) -> str:
        self._count += 1
        return f"{prefix}{self._count}"

    def variable(self, type_: Type, is_borrowed: bool = False) -> str:
        name = f"{self._prefix}{len(self.variables)}"
        self.variables[name] = type_
        self.borrowed |= {name} if is_borrowed else set()
        return name

    def zero(self, type_: Type) -> Value:
        return Value(f"({self.layout.c_type(type_)}){{0}}", type_)

    def temporary(self, type_: Type, code: str = "{0}") -> Value:
        name = self.fresh("t")
        self.line(f"{self.layout.c_type(type_)} {name} = {code};")
        return Value(name, type_)

    def hold(self, value: Value) -> Value:
        """Have the current scope release a temporary that owns its value."""
        self.on_leaving(value.code, self.layout.release(value.type, value.code))
        return value._replace(holder=value.code)

    def on_leaving(self, key: str, statements: str) -> None:
        self._scopes[-1][key] = statements

    def take(self, value: Value, wanted: Type) -> str:
        """A value as some type, with a reference that the caller must now store."""
        value = self.converted(value, wanted)
        if self._scopes[-1].pop(value.holder, None) is None:
            self.line(self.layout.retain(value.type, value.code))
        return value.code

    def address(self, value: Value) -> str:
        return f"(Word *)&{self.temporary(value.type, value.code).code}"

    def converted(self, value: Value, wanted: Type) -> Value:
        """Tag a value, or take its tag off, or make a float of an int."""
        given, bare = only(value.type), only(wanted)
        if not value.type or not wanted:
            return self.zero(wanted)
        if given and bare:
            is_widened = bare.kind == FLOAT and given.kind in (INT, BOOL)
            return Value(f"(double){value.code}" if is_widened else value.code, wanted, value.holder)
        if bare:
            return Value(self._untagged(value.code, wanted), wanted)
        if not given:
            return Value(value.code, wanted, value.holder)
        if given.kind.form == "record":
            record = self.address(Value(self.take(value, value.type), value.type))
            return self.hold(self.temporary(wanted, f"tagged(m, {self.layout.descriptor(value.type)}, {record})"))
        word = f"float_word({value.code})" if given.kind == FLOAT else f"(Word){value.code}"
        return self.temporary(wanted, f"{{{self.layout.tag(given.kind)}, {word}}}")._replace(holder=value.holder)

    def _untagged(self, code: str, type_: Type) -> str:
        (kind,), c_type = type_, self.layout.c_type(type_)
        if kind.form == "record":
            return f"(*({c_type} *)FIELDS({code}.word))"
        return f"as_float({code}.word)" if kind == FLOAT else f"(({c_type}){code}.word)"

    def replace(self, type_: Type, target: str, value: Value) -> None:
        """Store a value, and let go of what was there."""
        if target in self.borrowed:
            return self.line(f"{target} = {self.converted(value, type_).code};")
        owned = self.take(value, type_)
        if release := self.layout.release(type_, "old"):
            self.line(f"{{ {self.layout.c_type(type_)} old = {target}; {target} = {owned}; {release} }}")
        else:
            self.line(f"{target} = {owned};")

    def append(self, items: Value, value: Value) -> None:
        """To a list that has room."""
        (item,) = (atom.slot(ITEM).type for atom in items.type.values())
        owned = self.take(value, item)
        self.line(f"(({self.layout.c_type(item)} *){items.code}->items)[{items.code}->length++] = {owned};")

    @contextmanager
    def scope(self, header: str = "") -> Iterator[None]:
        self.line(f"{header} {{".lstrip())
        self._scopes.append({})
        yield
        self.line("".join(self._scopes[-1].values()))
        self._scopes.pop()
        self.line("}")

    def exit(self) -> Exit:
        return Exit(self.fresh("L"), len(self._scopes))

    def jump(self, exit: Exit) -> str:
        return f"{''.join(each for scope in self._scopes[exit.depth :] for each in scope.values())}goto {exit.label};"

    def jump_if_raised(self, exit: Exit) -> None:
        self.line(f"if (UNLIKELY(m->raised.tag)) {{ {self.jump(exit).replace('release(', 'release_rarely(')} }}")

    def land(self, exit: Exit) -> None:
        self.line(f"{exit.label}:;")
