"""A language's C as one file, or as parts that are compiled at once and cached by their text.

A part holds only what it uses, and numbers its own symbols. So an edit elsewhere usually leaves its text as it was.
"""

from __future__ import annotations

from collections.abc import Iterable
from string import digits
from typing import NamedTuple

from ..ir.graph import postorder
from . import runtime
from .definitions import MARK, TYPE, Definition

SHARED_LINKAGES = {"GENERATED": "GENERATED", "EXPORT": "EXPORT", "COLD": "SHARED __attribute__((cold))"}


class CFiles(NamedTuple):
    runtime: tuple[str, ...]  # The headers that it needs.
    declarations: str
    definitions: dict[str, Definition]
    roots: list[str]  # The definitions that are known by a name of their own.
    shares: list[list[str]]  # The functions of each part. Specialised code has none, since it is all one part.

    def whole(self) -> str:
        """One file with all of the runtime, which compiles anywhere."""
        return runtime.whole(self.runtime) + self._text(self.roots, {})

    def parts(self) -> list[str]:
        """Files that must be linked with the common part of the runtime."""
        if not self.shares:
            return [runtime.for_part(self.runtime, "WHOLE", "PARSER_PART") + self._text(self.roots, {})]
        names = (name for share in self.shares for name in share)
        shared = {name: name if name in self.roots else f"shared{number}" for number, name in enumerate(names)}
        inlined = [name for name in self.roots if name not in shared]  # The runtime calls these.
        leaves = [name for name in inlined if not self.definitions[name].uses]  # Only one part needs the others.
        first, *others = self.shares
        later = runtime.for_part(self.runtime, "LATER_PART")
        return [
            runtime.for_part(
                ["hosting.h", *{"calls.h"}.intersection(self.runtime)]
            ),  # What the host calls, which is the same for all languages.
            runtime.for_part(self.runtime, "LATER_PART", "PARSER_PART") + self._text([*first, *inlined], shared),
            *(later + self._text([*share, *leaves], shared) for share in others),
        ]

    def _text(self, own: list[str], shared: dict[str, str]) -> str:
        """Some definitions with all that they use. `shared` names the functions that other parts can call."""
        elsewhere = shared.keys() - own

        def uses(name: str) -> Iterable[str]:
            each = self.definitions[name]
            return each.header.split(MARK)[1::2] if name in elsewhere else each.uses

        called_by_name = (name for name in self.roots if name in elsewhere)
        used = postorder([*self.declarations.split(MARK)[1::2], *own, *called_by_name], uses)
        names, bodies = {}, []
        types: list[str] = []
        prototypes: list[str] = []
        for number, name in enumerate(used):
            each = self.definitions[name]
            linkage = SHARED_LINKAGES.get(each.linkage, "SHARED") if name in shared else each.linkage
            names[name] = shared.get(name) or (name if each.keeps_name else f"{name.rstrip(digits)}_{number}")
            (types if linkage == TYPE else prototypes).append(f"{linkage} {each.header};")
            if each.body and name not in elsewhere:
                bodies.append(f"{linkage} {each.header}{each.body}")
        pieces = "\n".join([*types, self.declarations, *prototypes, *bodies, ""]).split(MARK)
        pieces[1::2] = map(names.__getitem__, pieces[1::2])
        return "".join(pieces)
