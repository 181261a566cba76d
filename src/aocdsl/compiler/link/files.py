"""A language's C as one file, or as several for as many compilers at once."""

from __future__ import annotations

from typing import NamedTuple

from . import runtime
from .definitions import Definition

SMALLEST_PART = 500  # As costs.py counts. Each part has to read all the declarations again.
WEIGHT_OF_THE_RUNTIME = 450  # Of what is compiled with each language, in its first part.
IN_THE_FIRST_PART = ("EXPORT", "INLINE")  # The runtime inlines the second kind.
SHARED_LINKAGES = {"GENERATED": "GENERATED", "EXPORT": "EXPORT", "COLD": "SHARED __attribute__((cold))"}


class CFiles(NamedTuple):
    runtime: tuple[str, ...]  # The headers that it needs.
    declarations: str
    definitions: dict[str, Definition]
    weights: dict[str, int]  # Of the functions that are not inlined, and so can be shared out among parts.

    @property
    def weight(self) -> int:
        return WEIGHT_OF_THE_RUNTIME + sum(self.weights.values())

    def whole(self) -> str:
        """One file with all of the runtime, which compiles anywhere."""
        return runtime.whole(self.runtime) + self._text({}, 0)

    def parts(self, most: int) -> list[str]:
        """Files of about equal cost, which must be linked with the common part of the runtime."""
        count = max(1, min(most, sum(self.weights.values()) // SMALLEST_PART))
        homes = self.homes(count) if count > 1 else {}
        return [runtime.for_part(self.runtime, part, count) + self._text(homes, part) for part in range(count)]

    def homes(self, count: int) -> dict[str, int]:
        """The part for each function that is not inlined."""
        loads = [WEIGHT_OF_THE_RUNTIME, *[0] * (count - 1)]
        homes = {name: 0 for name in self.weights if self.definitions[name].linkage in IN_THE_FIRST_PART}
        for name, weight in sorted(self.weights.items(), key=lambda each: (each[0] not in homes, -each[1])):
            loads[homes.setdefault(name, loads.index(min(loads)))] += weight
        return {name: part for name, part in homes.items() if self.definitions[name].linkage != "INLINE"}

    def _text(self, homes: dict[str, int], part: int) -> str:
        """Whatever has no home is in every part, and is dropped from those that do not use it."""
        prototypes, bodies = [], []
        for name, each in self.definitions.items():
            linkage = SHARED_LINKAGES.get(each.linkage, "SHARED") if name in homes else each.linkage
            prototypes.append(f"{linkage} {each.header};")
            if homes.get(name, part) == part:
                bodies.append(f"{linkage} {each.header}{each.body}")
        return "\n".join([self.declarations, *prototypes, *bodies, ""])
