"""How types and strings are spelled in C. Users' names and text never appear there: only numbers and escaped bytes."""

from __future__ import annotations

from collections.abc import Iterable

from ..check.typed import Spec
from ..ir.types import BOOL, FLOAT, INT, NEVER, NONE, STR, Type, is_shared, mentions

SCALARS = {INT: "int", BOOL: "bool", FLOAT: "float", STR: "str", NONE: "none", NEVER: "none"}
C_TYPES = {"float": "double", "str": "Str", "list": "List *", "dict": "Dict *", "set": "Dict *"}
LONGEST_SHORT_STRING = 7


def c_bytes(data: bytes) -> str:
    return '"' + "".join(f"\\{byte:03o}" for byte in data) + '"'


def has_value(type_: Type) -> bool:
    return type_ not in (NONE, NEVER)


class Layout:
    """Gathers the declarations that the types and strings in use need."""

    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self._numbers: dict[Type, int] = {}
        self._strings: dict[str, int] = {}
        self._forward: list[str] = []
        self._tuples: dict[Type, str] = {}
        self._rest: list[str] = []

    def declarations(self) -> list[str]:
        inner_first = sorted(self._tuples, key=_nesting)  # A struct is complete before another one holds it.
        return [*self._forward, *(self._tuples[each] for each in inner_first), *self._rest]

    def c_type(self, type_: Type) -> str:
        if not has_value(type_):
            return "void"
        if type_.cls:
            return f"struct S{self._number(type_)} *"
        return f"struct S{self._number(type_)}" if type_.name == "tuple" else C_TYPES.get(type_.name, "Int")

    def descriptor(self, type_: Type) -> str:
        if type_.name == "Block" or type_ in SCALARS:
            return f"&type_{SCALARS.get(type_, 'block')}"
        return f"&type{self._number(type_)}"

    def members(self, types: Iterable[Type]) -> str:
        """The inside of a struct, whose members are called f0, f1 and so on."""
        return " ".join(f"{self.c_type(type_)} f{index};" for index, type_ in enumerate(types))

    def field(self, owner: Type, name: str) -> str:
        return f"f{list(self.spec.fields[owner]).index(name)}"

    def field_flag(self, owner: Type, name: str) -> str | None:
        """The field that says whether another has been set, for one that might be read before it is."""
        uncertain = sorted(self.spec.backends[owner].uncertain_fields)
        return f"f{len(self.spec.fields[owner]) + uncertain.index(name)}" if name in uncertain else None

    def string(self, text: str) -> str:
        data = text.encode("utf-8", "surrogatepass")
        if len(data) <= LONGEST_SHORT_STRING and data.isascii():
            return f"(Str){int.from_bytes(data, 'little') << 8 | len(data) << 1 | 1:#x}u"
        if text not in self._strings:
            number = self._strings[text] = len(self._strings)
            self._rest.append(
                f"static Text text{number} = {{0, {len(data)}, {len(text)}, 0, (Byte *){c_bytes(data)}}};"
            )
        return f"LITERAL(text{self._strings[text]})"

    def keeping(self, type_: Type, call: str) -> str:
        """A statement that makes a call, and keeps its value in `r` if it has one."""
        return f"{self.c_type(type_)} r = {call};" if has_value(type_) else f"{call};"

    def retain(self, type_: Type, code: str) -> str:
        """Statements that count one more reference to a value."""
        if type_.name == "tuple":
            return "".join(self.retain(item, f"{code}.f{index}") for index, item in enumerate(type_.args))
        return f"str_retain({code});" if type_ == STR else f"retain({code});" if is_shared(type_) else ""

    def release(self, type_: Type, code: str) -> str:
        if type_.name == "tuple":
            return "".join(self.release(item, f"{code}.f{index}") for index, item in enumerate(type_.args))
        if type_ == STR:
            return f"str_release(m, {code});"
        return f"release(m, {self.descriptor(type_)}, {code});" if is_shared(type_) else ""

    def _number(self, type_: Type) -> int:
        type_ = _erased(type_)
        if type_ not in self._numbers:
            number = self._numbers[type_] = len(self._numbers)
            self._forward.append(f"static const Type type{number}; struct S{number};")
            self._declare(type_, number)
        return self._numbers[type_]

    def _declare(self, type_: Type, number: int) -> None:
        parts = [*type_.args, *[NONE] * (type_.name == "set")]
        if type_.cls:
            backend = self.spec.backends.get(type_)  # A class that is only named in an annotation has no objects.
            parts = [*backend.fields.values(), *[BOOL] * len(backend.uncertain_fields)] if backend else []
            self._rest.append(f"struct S{number} {{ Header header; {self.members(parts)} }};")
        elif type_.name == "tuple":
            self._tuples[type_] = f"struct S{number} {{ {self.members(parts)} }};"
        kind = "OBJECT" if type_.cls else type_.name.upper()
        is_plain = not is_shared(type_) and not mentions(type_, "float")
        facts = f"{kind}, {_words(type_)}, {is_shared(type_):d}, {is_plain:d}, {len(parts)}"
        listed = ", ".join([*map(self.descriptor, parts), "NULL"])
        self._rest.append(f"static const Type type{number} = {{{facts}, (const Type *const[]){{{listed}}}}};")


def _words(type_: Type) -> int:
    return sum(map(_words, type_.args)) if type_.name == "tuple" else 1


def _nesting(type_: Type) -> int:
    return 1 + max(map(_nesting, type_.args)) if type_.name == "tuple" else 0


def _erased(type_: Type) -> Type:
    """All blocks are alike in C."""
    if type_.name == "Block":
        return Type("Block", (NONE,))
    return type_ if type_.cls else type_._replace(args=tuple(map(_erased, type_.args)))
