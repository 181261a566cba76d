"""The definitions of a language's C, and the symbols by which they refer to each other.

A symbol stands in the text as its name between two NULs, much as a relocation does in an object file. That tells what
refers to what, and lets identical definitions be folded into one: inference makes a copy of a library function for each
call, and most come out alike.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple
from zlib import crc32

MARK = "\0"  # No other NUL gets into the C, since all text is escaped.
DATA, TYPE, MEMBER = "static const", "typedef", "member"  # In place of a function's linkage.
MEMBERS = "/* The members */"  # Where they go, in the declarations.
FACT = "FACT"  # The linkage of what the host asks about a library. Any edit may change these.


class Definition(NamedTuple):
    linkage: str  # One of the marks of `runtime/markers.h`, or DATA, TYPE or MEMBER.
    header: str
    body: str
    weight: int  # What it costs the C compiler, without what it inlines. See `costs.py`.
    may_outline: bool = False  # Whether `costs.py` may overrule its linkage.
    keeps_name: bool = False  # Whether its name must be the same in every part.
    title: str = ""  # What the language calls it, which an edit to its body does not change.
    uses: tuple[str, ...] = ()  # The name of each symbol in its text, once it is linked.


class Definitions:
    def __init__(self) -> None:
        self.declarations: list[str] = []  # What is known by name in every part. It refers only to types and members.
        self.roots: list[str] = []  # The definitions that are known by a name of their own, and not by a symbol.
        self._definitions: dict[str, Definition] = {}
        self._symbols: dict[object, str] = {}

    def symbol(self, key: object, prefix: str, define: Callable[[str], None] | None = None) -> str:
        """The symbol for something. If that is new, `define` is called with it."""
        if key not in self._symbols:
            self._symbols[key] = f"{MARK}{prefix}{len(self._symbols)}{MARK}"
            if define:
                define(self._symbols[key])
        return self._symbols[key]

    def define(self, linkage: str, result: str, name: str, params: str, *lines: str, weight: int = 0) -> None:
        """Define a function. Its name is a symbol, or else one that the runtime or Python knows it by."""
        kept = [line for line in lines if line]
        body = "\n    ".join([" {", *kept]) + "\n}"
        self.add(name, Definition(linkage, f"{result} {name}({params})", body, weight or len(kept)))

    def define_data(self, name: str, header: str, initialiser: str, keeps_name: bool = False) -> None:
        self.add(name, Definition(DATA, header, f" = {initialiser};", 0, keeps_name=keeps_name))

    def define_fact(self, name: str, result: str, value: str) -> None:
        self.define(FACT, result, f"aocdsl_{name}", "void", f"return {value};")

    def define_members(self, c_types: dict[str, str]) -> str:
        """Define the members of the run's variables, and give the last. Each refers to the one before it.

        So a part declares them only up to the last that it uses, and a new result leaves the parser's text alone.
        """
        previous = ""
        for number, (name, c_type) in enumerate(c_types.items()):
            self.add(name, Definition(MEMBER, f"{c_type} {name}", f"{number} after {previous}", 0))
            previous = name
        return previous

    def struct(self, members: str) -> str:
        def define(name: str) -> None:
            self.add(name, Definition(TYPE, f"struct __attribute__((may_alias)) {{ {members} }} {name}", "", 0))

        return self.symbol(("struct", members), "S", define)

    def add(self, name: str, definition: Definition) -> None:
        if MARK not in name:
            self.roots.append(name)
            definition = definition._replace(keeps_name=True)
        self._definitions[name.strip(MARK)] = definition

    def checksum(self) -> int:
        texts = [*self.declarations, *(each.header + each.body for each in self._definitions.values())]
        return crc32("".join(texts).encode()) >> 1

    def linked(self) -> dict[str, Definition]:
        """One of each set of identical definitions."""
        pieces = {name: (each.header + each.body).split(MARK) for name, each in self._definitions.items()}
        kept, linked = self._folded(pieces), {}
        for name, each in self._definitions.items():
            if kept[name] == name:
                parts = each.body.split(MARK)
                parts[1::2] = in_body = [kept[symbol] for symbol in parts[1::2]]
                in_header = (symbol for symbol in each.header.split(MARK)[1::2] if symbol != name)
                linked[name] = each._replace(body=MARK.join(parts), uses=(*in_header, *in_body))
        return linked

    def _folded(self, pieces: dict[str, list[str]]) -> dict[str, str]:
        """The first definition that each is identical to.

        Those of one text start out together, and are parted while they refer to definitions that have been parted.
        """
        firsts: dict[object, str] = {}
        linkages = {name: each.linkage for name, each in self._definitions.items()}
        kept = {name: firsts.setdefault((linkages[name], *parts[::2]), name) for name, parts in pieces.items()}
        count = 0
        while len(firsts) > count:
            count, firsts, before = len(firsts), {}, kept
            kept = {
                name: firsts.setdefault((before[name], *map(before.get, parts[1::2])), name)
                for name, parts in pieces.items()
            }
        return kept
