"""A language's C as one file, or as parts that are compiled at once and cached by their text.

A part holds only what it uses, and numbers its own symbols. So an edit elsewhere usually leaves its text as it was.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from string import digits
from typing import NamedTuple
from zlib import crc32

from ..ir.graph import postorder
from . import runtime
from .definitions import FACT, MARK, MEMBER, MEMBERS, TYPE, Definition

SHARED_LINKAGES = {"GENERATED": "GENERATED", "EXPORT": "EXPORT", "COLD": "SHARED __attribute__((cold))"}


class CFiles(NamedTuple):
    runtime: tuple[str, ...]  # The headers that it needs.
    once: str  # The header that only one part has, with what the host calls.
    declarations: str
    definitions: dict[str, Definition]
    roots: list[str]  # The definitions that are known by a name of their own.
    shares: list[list[str]]  # The functions of each part. Specialised code has none, since it is all one part.

    def whole(self) -> str:
        """One file with all of the runtime, which compiles anywhere."""
        return runtime.whole([*self.runtime, self.once]) + self._text(self.roots, {})

    def parts(self) -> list[str]:
        """Files that must be linked with the common parts of the runtime."""
        if not self.shares:
            return [runtime.for_part([*self.runtime, self.once], "WHOLE", "PARSER_PART") + self._text(self.roots, {})]
        shared = self._shared_names()
        facts = [each for each in self.definitions.values() if each.linkage == FACT]
        inlined = [name for name in self.roots if self.definitions[name].linkage == "INLINE"]  # For the runtime.
        leaves = [name for name in inlined if not self.definitions[name].uses]  # Only one part needs the others.
        first, *others = self.shares
        headers = runtime.for_part(self.runtime)
        return [
            runtime.for_part([self.once]),  # It is the same for all languages.
            runtime.for_part(self.runtime, "PARSER_PART") + self._text([*first, *inlined], shared),
            *(headers + self._text([*share, *leaves], shared) for share in others),
            runtime.markers() + "".join(f"{FACT} {each.header}{each.body}\n" for each in facts),
        ]

    def _shared_names(self) -> dict[str, str]:
        """A name for each function that other parts can call. It stays the same when functions are added or edited."""
        names, namesakes = {}, Counter[int]()
        for name in (name for share in self.shares for name in share):
            each = self.definitions[name]
            text = each.header + (each.title or each.body)
            stem = crc32("".join(text.split(MARK)[::2]).encode())
            names[name] = name if name in self.roots else f"shared_{stem:x}_{namesakes[stem]}"
            namesakes[stem] += 1
        return names

    def _text(self, own: list[str], shared: dict[str, str]) -> str:
        """Some definitions with all that they use. `shared` names the functions that other parts can call."""
        elsewhere = shared.keys() - own

        def uses(name: str) -> Iterable[str]:
            each = self.definitions[name]
            return each.header.split(MARK)[1::2] if name in elsewhere else each.uses

        called_by_name = (name for name in self.roots if name in elsewhere)
        used = postorder([*self.declarations.split(MARK)[1::2], *own, *called_by_name], uses)
        names, members, bodies = {}, [], []
        types: list[str] = []
        prototypes: list[str] = []
        for number, name in enumerate(used):
            each = self.definitions[name]
            linkage = SHARED_LINKAGES.get(each.linkage, "SHARED") if name in shared else each.linkage
            names[name] = shared.get(name) or (name if each.keeps_name else f"{name.rstrip(digits)}_{number}")
            if linkage == MEMBER:
                members.append(f"{each.header};")
                continue
            (types if linkage == TYPE else prototypes).append(f"{linkage} {each.header};")
            if each.body and name not in elsewhere:
                bodies.append(f"{linkage} {each.header}{each.body}")
        declarations = self.declarations.replace(MEMBERS, " ".join(members))
        pieces = "\n".join([*types, declarations, *prototypes, *bodies, ""]).split(MARK)
        pieces[1::2] = map(names.__getitem__, pieces[1::2])
        return "".join(pieces)
