"""The stages of a call: how each argument is made of a node's children. It goes by their types alone."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence

from ..language.binding import MatchedAction
from ..language.signature import WITH_VALUE, WITHOUT_VALUE, ChildKind
from .calls import CallStage
from .closures import NARROWER, TOKEN, VALUE, VOID


class MissingValue(Exception):
    """The action needs a value from a child that has none."""


class Binder:
    def __init__(
        self,
        action: MatchedAction,
        kinds: tuple[str, ...],
        missing: Sequence[tuple[int, ChildKind]],
        readers: Mapping[str, str],
        holes: Container[str],
    ):
        """`missing` has the optional children that are left out, each with the index of the child that follows it.

        `readers` gives each terminal's own conversion, and `holes` the labels that the action cannot pass over.
        """
        self._action, self._signature = action, action.signature
        self._kinds, self._readers, self._holes = kinds, readers, holes
        children = [WITHOUT_VALUE if kind.startswith(VOID) else WITH_VALUE for kind in kinds]
        self._positions = self._signature.assign_present(children, missing)

    def stages(self) -> tuple[CallStage, ...]:
        signature, count = self._signature, len(self._kinds)
        index_of = dict(zip(reversed(self._positions), reversed(range(count)), strict=True))  # Of the first child.
        if any(position not in index_of for position in signature.required):
            self._passed_over(0, count)
            raise self._unfinished(0, count)
        stages: list[CallStage] = []
        done = filled = 0
        for position in filter(index_of.__contains__, range(signature.fixed)):
            stages += (CallStage("default", str(skipped - signature.fixed)) for skipped in range(filled, position))
            stages += [*self._passed_over(done, index_of[position]), self._argument(index_of[position], position)]
            done, filled = index_of[position] + 1, position + 1
        last = [
            (position, name)
            for position, name in zip(signature.last, signature.after, strict=True)
            if position in index_of
        ]
        if signature.has_rest:
            end = index_of[last[0][0]] if last else count
            start = index_of.get(signature.fixed, end) if signature.blocks[signature.fixed] else done
            stages += [*self._passed_over(done, start), self._gathered(start, end)]
            done = end
        for position, name in last:
            stages += [*self._passed_over(done, index_of[position]), self._argument(index_of[position], position, name)]
            done = index_of[position] + 1
        return (*stages, *self._passed_over(done, count))

    def _gathered(self, start: int, end: int) -> CallStage:
        assert self._action.node.args.vararg
        name, position = self._action.node.args.vararg.arg, self._signature.fixed
        conversion, children = self._signature.conversions[position], self._slice(start, end)
        if self._signature.blocks[position]:
            return CallStage("copied", f"[block(each, {conversion!r}) for each in {children}]", name)
        self._passed_over(start, end)
        readers = {self._readers.get(kind) for kind in self._kinds[start:end]}
        if None not in readers and (conversion or len(readers) == 1):
            return CallStage("copied", f"[{conversion or readers.pop()}(each.value) for each in {children}]", name)
        return CallStage("computed", f"gathering({children}, {conversion!r}, at)", name)

    def _argument(self, index: int, position: int, name: str = "") -> CallStage:
        conversion, kind = self._signature.conversions[position], self._kinds[index]
        child = f"c[{index - len(self._kinds) if name else index}]"
        if self._signature.blocks[position]:
            return CallStage("constant", f"block({child}, {conversion!r})", name)
        if kind not in (VALUE, TOKEN):
            read = conversion or self._readers.get(kind, "str")
            return CallStage("constant", f"{child}.value" if read == "str" else f"{read}({child}.value)", name)
        is_ready = kind == VALUE and conversion not in NARROWER
        return CallStage("computed", child if is_ready else f"evaluator({child}, {conversion!r}, at)", name)

    def _passed_over(self, start: int, end: int) -> list[CallStage]:
        kinds = self._kinds[start:end]
        for index, kind in enumerate(kinds if self._holes else (), start):
            if kind.startswith(VOID) and kind[1:] in self._holes:
                raise self._unfinished(index, index + 1)
        if len(kinds) == 1 and kinds[0].startswith(VOID):
            return [CallStage("effect", f"c[{start}]")]
        return [CallStage("effect", f"Sequence({self._slice(start, end)})")] if kinds else []

    def _slice(self, start: int, end: int) -> str:
        """Its end is counted from the right, so that lists of any length share a form."""
        return f"c[{start}:{end - len(self._kinds) or ''}]"

    def _unfinished(self, start: int, end: int) -> MissingValue:
        labels = (kind[1:] for kind in self._kinds[start:end] if kind.startswith(VOID))
        lacking = next(filter(None, labels), "one of its children")
        return MissingValue(f"{self._action.node.name} needs a value from {lacking}, which has no action yet")
