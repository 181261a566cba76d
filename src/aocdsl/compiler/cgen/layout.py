"""How types and strings are spelled in C. Users' names and text never appear there: only numbers and escaped bytes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from math import copysign

from ...job.fields import FACTORIES
from ..ir.instructions import C_TYPE, Constant
from ..link.definitions import Definitions
from ..typed.types import (
    BOOL,
    CLOSING_FRAME,
    FLOAT,
    FRAMES,
    FROZENSET,
    GENERATOR,
    INT,
    ITEM,
    KEY,
    NONE,
    OWN_FRAME,
    PYTHON,
    SERIAL,
    STR,
    TUPLE,
    UNSET,
    AbstractValue,
    Kind,
    Type,
    holds_python,
    is_big,
    is_counted,
    of,
    only,
)
from .keys import MOST_WORDS, HashWriter, Part, masks

C_TYPES = {
    "str": "Str",
    "list": "List *",
    "dict": "Dict *",
    "set": "Set *",
    "object": "Header *",
    "generator": "Header *",
}
FIXED_TAGS = {UNSET: 0, NONE: 1, BOOL: 2, INT: 3, FLOAT: 4, STR: 1 << 20, PYTHON: 1 << 20 | 1}  # See values.h.
BLOCK_TAGS = {"": 5, "int": 6, "float": 7, "str": 8}
FIRST_OTHER_TAG = 16
CLASS_TAGS = {f"class {cls.__name__}": tag for tag, cls in enumerate(FACTORIES, FIRST_OTHER_TAG)}
LONGEST_SHORT_STRING = 7


def c_bytes(data: bytes) -> str:
    return '"' + "".join(f"\\{byte:03o}" for byte in data) + '"'


def _hash(data: bytes) -> int:
    """As `hash_text` in runtime/hashing.h."""
    hash_, whole = 0, len(data) // 8 * 8
    rest = memoryview(data[-8:]).cast("Q") if 0 < whole < len(data) else data[whole:]
    for word in (*memoryview(data[:whole]).cast("Q"), *rest):
        hash_ = ((hash_ << 23 | hash_ >> 41) ^ word) * 0x9E3779B97F4A7C15 % 2**64
    return hash_ >> 32 | 1


def fields_of(abstract: AbstractValue) -> dict[str, Type]:
    """An object has no room for what is never stored in it."""
    types = {name: slot.type for name, slot in abstract.slots.items()}
    return {name: types[name] for name in sorted(types) if types[name]} if abstract.kind.form == "object" else types


def words(type_: Type) -> int:
    abstract = only(type_)
    if abstract and abstract.kind.form == "record":
        return max(1, sum(map(words, fields_of(abstract).values())))
    return 2 if len(type_) > 1 else 1


def is_tuple(kind: Kind) -> bool:
    is_fixed = isinstance(kind.meaning, int) and kind not in FRAMES
    return is_fixed or ("builtins.tuple" in kind.lineage and not kind.is_boxed)


class Layout:
    """Gathers the declarations that the types and strings in use need."""

    def __init__(self, definitions: Definitions, hooks: Callable[[AbstractValue], dict[str, str]]) -> None:
        """`hooks` gives the functions for the members of a descriptor such as `equal`."""
        self._definitions, self._hooks = definitions, hooks
        self._tags: dict[Kind, int] = dict(FIXED_TAGS)
        self._c_types: dict[AbstractValue, str] = {}
        self._tracked: dict[AbstractValue, bool] = {}

    def tag(self, kind: Kind) -> int:
        if kind in FRAMES:
            return self.tag(GENERATOR)
        if kind.name == "Block" and kind.form == "word":
            return BLOCK_TAGS[kind.meaning]
        if kind.name in CLASS_TAGS and kind.meaning.is_library:
            return CLASS_TAGS[kind.name]
        first = FIRST_OTHER_TAG if kind.form == "nothing" else FIXED_TAGS[STR]
        return self._tags.setdefault(kind, first + len(self._tags))

    def c_type(self, type_: Type) -> str:
        if not (abstract := only(type_)):
            return "Value" if type_ else "Int"
        if abstract.kind.meaning is C_TYPE:
            return abstract.kind.name
        if abstract.kind.form != "record":
            return "double" if abstract.kind == FLOAT else C_TYPES.get(abstract.kind.form, "Int")
        if abstract.root not in self._c_types:
            self._c_types[abstract.root] = self.struct(fields_of(abstract).values() or [{}])
        return self._c_types[abstract.root]

    def struct(self, types: Iterable[Type], has_header: bool = False) -> str:
        """A struct whose members are called f0, f1 and so on."""
        members = " ".join(f"{self.c_type(each)} f{index};" for index, each in enumerate(types))
        return self._definitions.struct(f"Header header; {members}" if has_header else members)

    def field(self, abstract: AbstractValue, owner: str, name: str) -> str:
        fields = fields_of(abstract)
        member = f"f{list(fields).index(name)}"
        return (
            f"{owner}.{member}"
            if abstract.kind.form == "record"
            else f"(({self.struct(fields.values(), True)} *){owner})->{member}"
        )

    def constant(self, constant: Constant) -> str:
        type_, value = constant.type, constant.value
        if value is None:
            return f"(Int){self.tag(*type_) if type_ else 0}"
        if isinstance(value, str):
            return self._string(value) if STR in type_ else c_bytes(value.encode())
        if isinstance(value, float):
            sign = "-" if copysign(1, value) < 0 else ""  # `hex` would drop that of a NaN.
            return f"({sign}{abs(value).hex().replace('inf', 'INFINITY').replace('nan', 'NAN')})"
        if not value and (c_type := self.c_type(type_)) != "Int":
            return f"({c_type}){{0}}"
        if not is_big(value):
            return f"((Int){value:d})"
        return self._big(value) if INT in type_ else f"{value:#x}u"

    def _big(self, value: int) -> str:
        def write(name: str) -> None:
            count = (value.bit_length() + 63) // 64
            limbs = memoryview(abs(value).to_bytes(8 * count, "little")).cast("Q")
            listed = ", ".join([str(count if value > 0 else -count), *(f"{limb:#x}u" for limb in limbs)])
            self._definitions.define_data(name, f"Limb {name}[{count + 1}]", f"{{{listed}}}")

        return f"int_literal(m, {self._definitions.symbol(('big', value), 'big', write)})"

    def unboxed(self, type_: Type, box: str) -> str:
        (kind,), c_type = type_, self.c_type(type_)
        if kind.form == "record":
            return f"*({c_type} *)FIELDS({box}.word)"
        return f"as_float({box}.word)" if kind == FLOAT else f"({c_type}){box}.word"

    def _string(self, text: str) -> str:
        data = text.encode("utf-8", "surrogatepass")
        if len(data) <= LONGEST_SHORT_STRING and data.isascii():
            return f"(Str){int.from_bytes(data, 'little') << 8 | len(data) << 1 | 1:#x}u"

        def write(name: str) -> None:
            members = f"0, {_hash(data)}u, {len(data)}, {len(text)}, 0, (Byte *){c_bytes(data)}"
            self._definitions.define_data(name, f"Text {name}", f"{{{members}}}")

        return f"LITERAL({self._definitions.symbol(('text', text), 'text', write)})"

    def retain(self, type_: Type, code: str) -> str:
        """Statements that count one more reference to a value."""
        return self._counting(type_, code, "retain(")

    def release(self, type_: Type, code: str, is_cold: bool = False) -> str:
        return self._counting(type_, code, "release_apart(m, " if is_cold else "release(m, ")

    def _counting(self, type_: Type, code: str, call: str) -> str:
        if not is_counted(type_):
            return ""
        abstract = only(type_)
        if abstract and abstract.kind.form == "record":
            parts = enumerate(fields_of(abstract).values())
            return "".join(self._counting(part, f"{code}.f{index}", call) for index, part in parts)
        prefix = ("str_" if abstract else "tagged_") if STR in type_ else ("" if abstract else "held_")
        return f"{prefix}{call}{code});"

    def descriptor(self, type_: Type) -> str:
        if len(type_) > 1:
            lists = tuple(abstract.root for abstract in type_.values() if abstract.kind.form == "list")
            traits = ["IS_SHARED"] if is_counted(type_) else []
            if holds_python([type_]):
                traits.append("HOLDS_PYTHON")
            return self._described((lists, *traits), lambda: (["TAGGED", "0"], traits, 2, [*map(of, lists)], {}))
        abstract = only(type_)
        if not abstract or abstract.kind.form == "nothing":
            return "&type_nothing"
        if abstract.kind in FIXED_TAGS:
            return f"&type_{abstract.kind.name}"
        return self._described(abstract.root, lambda: self._description(abstract.root))

    def _described(
        self, key: object, describe: Callable[[], tuple[list[str], list[str], int, list[Type], dict[str, str]]]
    ) -> str:
        def write(name: str) -> None:
            first, traits, count, parts, named = describe()
            size = max(1, sum(map(words, parts)))  # The empty tuple's struct has one word too.
            parts = parts[:-1] if "HAS_SERIAL" in traits else parts
            listed = f"(const Type *const[]){{{', '.join([*map(self.descriptor, parts), 'NULL'])}}}"
            members = [*first, " | ".join(traits) or "0", count, size, len(parts), listed]
            members += (f".{member} = {value}" for member, value in named.items())
            if is_compared := bool(named.keys() & {"equal", "less"}):
                members.append(f'.symbol = "{name}"')
            self._definitions.define_data(name, f"Type {name}", f"{{{', '.join(map(str, members))}}}", is_compared)

        return "&" + self._definitions.symbol(("type", key), "T", write)

    def _description(self, abstract: AbstractValue) -> tuple[list[str], list[str], int, list[Type], dict[str, str]]:
        kind, named = abstract.kind, self._hooks(abstract)
        fields = {} if kind.form in ("word", "generator") else fields_of(abstract)
        items = {name: each for name, each in fields.items() if name != SERIAL}
        flat = self._flattened(of(abstract))
        traits = {
            "IS_SHARED": is_counted(of(abstract)),
            "IS_PLAIN": self._is_plain(of(abstract)),
            "IS_TRACKED": self._is_tracked(abstract),
            "IS_FROZEN": kind in (TUPLE, FROZENSET) or is_tuple(kind),
            "IS_COMPLEX": "builtins.complex" in kind.lineage,
            "IS_UNIQUE": not {"enum.Enum", "builtins._function"}.isdisjoint(kind.lineage),
            "IS_STRICT": kind.is_strict,
            "IS_BOXED": kind.is_boxed,
            "HAS_SERIAL": SERIAL in fields,
            "HOLDS_PYTHON": holds_python([of(abstract)]),
            "IS_GENERATOR": kind in (OWN_FRAME, CLOSING_FRAME),
            "IS_FLAT": flat is not None,
            "HOLDS_INTS": flat is not None and all(each.keys() == {INT} for each in fields.values()),
        }
        if flat:
            named |= masks([*flat.leaves()])
        elif kind in FRAMES and sum(map(words, fields.values())) <= MOST_WORDS:
            named |= masks([leaf for part in self._parts(fields.values(), 0) for leaf in part.leaves()])
        if kind.form in ("dict", "set") and not holds_python([fields[KEY]]):
            key = self._flattened(fields[KEY]) or Part(fields[KEY], 0, None)
            if key.items or key.form == "complex":
                named["hash_key"] = self._hasher(abstract, key)
        if kind.form not in ("word", "generator"):
            named["destroy"] = "drop_generator" if kind == CLOSING_FRAME else self._destroyer(abstract)
        if kind.lineage:
            named["name"] = c_bytes(",".join([kind.lineage[0], *items]).encode())
        form = {"word": "BLOCK", "generator": "OBJECT"}.get(kind.form, kind.form.upper())
        held = [trait for trait, holds in traits.items() if holds]
        return [form, str(self.tag(kind))], held, words(of(abstract)), list(fields.values()), named

    def _flattened(self, type_: Type, offset: int = 0) -> Part | None:
        """The parts of a flat tuple. See keys.py."""
        abstract = only(type_)
        if not abstract or not is_tuple(abstract.kind) or offset + words(type_) > MOST_WORDS:
            return None
        fields = fields_of(abstract)
        if not fields or SERIAL in fields or self._hooks(abstract.root).keys() & {"equal", "less", "hash"}:
            return None
        items = [*self._parts(fields.values(), offset)]
        is_flat = all(each.type and (each.items or each.form != "record") for each in items)
        return Part(type_, offset, items) if is_flat else None

    def _parts(self, types: Iterable[Type], offset: int) -> Iterator[Part]:
        for each in types:
            yield self._flattened(each, offset) or Part(each, offset, None)
            offset += words(each)

    def _hasher(self, table: AbstractValue, key: Part) -> str:
        def write(name: str) -> None:
            is_dict = table.kind.form == "dict"
            writer = HashWriter(self.descriptor, key, "dict key" if is_dict else "set element")
            lines = writer.quick() if is_dict else writer.pythons()
            self._definitions.define("INLINABLE", "Word", name, "Machine *m, const Word *key", *lines)

        return self._definitions.symbol(("hasher", table), "F", write)

    def _destroyer(self, abstract: AbstractValue) -> str:
        """An object's or a list's is written out, since going by the descriptor takes three times as long."""
        is_tracked, fields = self._is_tracked(abstract), fields_of(abstract)

        def write(name: str) -> None:
            if abstract.kind.form == "list":
                item, size = fields[ITEM], "sizeof(List)"
                work = f"List *list = (List *)object; {self.c_type(item)} *items = (void *)list->items; "
                if release := self.release(item, "items[i]"):
                    work += f"for (Int i = 0, length = list->length; i < length; i++) {{ {release} }} "
                work += f"free_items(m, list, {words(item)})"
            else:
                size = f"sizeof(Header) + {max(1, sum(map(words, fields.values())))} * sizeof(Word)"
                work = "".join(
                    self.release(type_, self.field(abstract, "object", each)) for each, type_ in fields.items()
                )
            line, weight = f"DESTROY({is_tracked:d}, {size}, {work});", 4 * len(fields) + 4
            self._definitions.define("static", "void", name, "Machine *m, Header *object", line, weight=weight)

        is_written = abstract.kind.form in ("object", "list") and abstract.kind not in FRAMES
        return self._definitions.symbol(("destroyer", abstract), "F", write) if is_written else "destroy_any"

    def _is_plain(self, type_: Type) -> bool:
        abstract = only(type_)
        if abstract and is_tuple(abstract.kind) and not self._hooks(abstract.root).keys() & {"equal", "hash"}:
            fields = fields_of(abstract)
            return bool(fields) and SERIAL not in fields and all(map(self._is_plain, fields.values()))
        return bool(abstract and abstract.kind.form in ("word", "nothing") and abstract.kind != FLOAT)

    def _is_tracked(self, abstract: AbstractValue) -> bool:
        """Whether a value may lead to a cycle. What a generator holds is not in its type, so it may."""
        if (abstract := abstract.root) not in self._tracked:
            self._tracked[abstract] = True
            held = [inner for slot in abstract.slots.values() for inner in slot.type.values()]
            self._tracked[abstract] = abstract.kind == GENERATOR or any(map(self._is_tracked, held))
        return self._tracked[abstract]
