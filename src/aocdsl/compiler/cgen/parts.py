"""A language's C as several files, for as many compilers at once."""

from __future__ import annotations

import re

from .headers import DECLARED, FUNCTION, prototype

ATTRIBUTES = {"COLD": "SHARED __attribute__((cold))", "EXIT": "SHARED __attribute__((cold, noreturn)) void"}
SMALLEST_PART = 500  # As costs.py counts. Each part has to read all the declarations again.


def divided(own: str, weights: dict[str, int], most: int) -> list[str]:
    """Files of about equal cost, given the weight of each function that stands apart. They need the runtime."""
    loads = [0] * max(1, min(most, sum(weights.values()) // SMALLEST_PART))
    homes = {found[3]: 0 for found in DECLARED.finditer(own) if found[1] == "EXPORT"}
    for name, weight in sorted(weights.items(), key=lambda each: (each[0] not in homes, -each[1])):
        loads[homes.setdefault(name, loads.index(min(loads)))] += weight

    def shared(found: re.Match[str]) -> str:
        is_shared = found[3] in homes and found[1] != "EXPORT"
        return f"{ATTRIBUTES.get(found[1], 'SHARED')} {found[2]}" if is_shared else found[0]

    def part(number: int) -> str:
        def declared(found: re.Match[str]) -> str:
            return found[0] if homes.get(found[2], number) == number else prototype(found)

        return DECLARED.sub(shared, FUNCTION.sub(declared, own))

    return [own] if len(loads) == 1 else [part(number) for number in range(len(loads))]
