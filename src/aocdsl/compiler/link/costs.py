"""What a language's C will cost the compiler, which goes by the code that there is once all inlining is done.

A weight counts statements and branches. gcc does about 10,000 in a second.
"""

from __future__ import annotations

from collections import Counter

from ..ir.graph import postorder
from .definitions import DATA, FACT, MEMBER, TYPE, Definition

ALWAYS_INLINED = 40
SELDOM_INLINED = 300  # From here on, a call costs little beside the function itself.
MOST_REPEATED = 1200  # What the further copies of one function may add.
INLINED_UNASKED = 60  # The compiler may well inline anything lighter.
EACH_FUNCTION = 12
LIGHTEST_PART = 400  # Each part reads the headers and compiles some of the runtime again, which weighs about this.
USUAL_PART = 2000
HEAVY_FRACTION = 0.4
PARTS_OF_THE_LARGEST = 16


class Costs:
    def __init__(self, definitions: dict[str, Definition], roots: list[str]) -> None:
        """The compiler drops at once whatever the roots do not lead to."""
        self.definitions, self._roots = definitions, set(roots)
        self._used = postorder(roots, lambda name: definitions[name].uses)
        self._callers = Counter(name for each in self._used for name in definitions[each].uses)
        self._in_data = {name for each in self._used if self._is_data(each) for name in definitions[each].uses}

    def limit_inlining(self) -> None:
        """Forbid inlining the procedures that are heavy, or are called in too many places."""
        weights: dict[str, int] = {}
        for name in self._used:
            each, weight = self.definitions[name], self._weigh(name, weights, is_large=False)
            is_repeated = each.linkage == "INLINE" and weight > ALWAYS_INLINED
            repeated = weight * (self._callers[name] - 1) if is_repeated else 0
            if each.may_outline and (weight >= SELDOM_INLINED or repeated > MOST_REPEATED):
                self.definitions[name] = each._replace(linkage="OUTLINE")

    def weights(self, is_large: bool) -> dict[str, int]:
        """The weight of each function that is not inlined."""
        weights: dict[str, int] = {}
        for name in self._used:
            self._weigh(name, weights, is_large)
        separate = (name for name in weights if name in self._roots or not self._is_inlined(name, weights, is_large))
        return {name: weights[name] + EACH_FUNCTION for name in separate if not self._is_data(name)}

    def shares(self, weights: dict[str, int], parser_roots: list[str], queries: set[str]) -> list[list[str]]:
        """The functions of each part. What is edited apart is compiled apart.

        First come those that the parser leads to, then the other defs, and last the results with all the entries.
        """
        of_parser = set(postorder(parser_roots, lambda name: self.definitions[name].uses))
        groups: list[dict[str, int]] = [{}, {}, {}]
        for name, weight in weights.items():
            if self.definitions[name].linkage not in ("INLINE", FACT):
                is_outermost = name in queries or name in self._roots
                groups[0 if name in of_parser else 2 if is_outermost else 1][name] = weight
        if sum(groups[1].values()) < LIGHTEST_PART:
            groups[1:] = [groups[1] | groups[2]]
        room = max(USUAL_PART, 1 << (sum(weights.values()) // PARTS_OF_THE_LARGEST).bit_length())
        return [share for group in groups for share in _divided(group, room)]

    def _weigh(self, name: str, weights: dict[str, int], is_large: bool) -> int:
        """Callees have been weighed already, unless they are recursive."""
        each = self.definitions[name]
        inlined = (used for used in each.uses if used in weights and self._is_inlined(used, weights, is_large))
        weights[name] = each.weight + sum(weights[used] for used in inlined)
        return weights[name]

    def _is_inlined(self, name: str, weights: dict[str, int], is_large: bool) -> bool:
        linkage = self.definitions[name].linkage
        if linkage == "INLINE" or (linkage == "INLINABLE" and not is_large):
            return True
        is_cheap = self._callers[name] == 1 or weights[name] < INLINED_UNASKED
        return linkage == "static" and is_cheap and name not in self._in_data

    def _is_data(self, name: str) -> bool:
        return self.definitions[name].linkage in (DATA, TYPE, MEMBER)


def _divided(weights: dict[str, int], room: int) -> list[list[str]]:
    """Some functions in runs that each about fill a part. A heavy one stands alone, as it is the likeliest edited."""
    shares: list[list[str]] = [[]]
    load, left, is_full = 0, sum(weights.values()), False
    for name, weight in weights.items():
        is_heavy = weight > room * HEAVY_FRACTION
        if (is_full or is_heavy or load + weight / 2 > room) and min(load, left) >= LIGHTEST_PART:
            shares.append([])
            load = 0
        shares[-1].append(name)
        load, left, is_full = load + weight, left - weight, is_heavy
    return shares
