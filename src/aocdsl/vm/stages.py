"""Binding: which of a node's children go to which of its action's arguments. It goes by their types alone."""

from __future__ import annotations

from collections.abc import Container, Mapping

from ..language.binding import Action
from .calls import Stage
from .closures import NARROWER, TOKEN, VALUE, VOID


class Unfinished(Exception):
    """The action needs a value from a child that has none."""


class Binder:
    def __init__(self, action: Action, kinds: tuple[str, ...], readers: Mapping[str, str], holes: Container[str]):
        """`readers` gives each terminal's own conversion, and `holes` the labels that the action cannot pass over."""
        self._action, self._signature = action, action.signature
        self._kinds, self._readers, self._holes = kinds, readers, holes
        self._has_value = [not kind.startswith(VOID) for kind in kinds]

    def stages(self) -> tuple[Stage, ...]:
        signature, count = self._signature, len(self._kinds)
        stages: list[Stage] = []
        filled = done = 0
        for index in range(count):
            if filled < signature.fixed and self._fits(index, filled):
                stages += [*self._passed_over(done, index), self._argument(index, filled)]
                filled, done = filled + 1, index + 1
        if filled < signature.required:
            self._passed_over(done, count)
            raise self._unfinished(0, count)
        if signature.has_rest and filled < signature.fixed:
            return (*stages, *self._passed_over(done, count), *self._rest(count, count))
        return (*stages, *(self._rest if signature.has_rest else self._passed_over)(done, count))

    def _rest(self, start: int, end: int) -> list[Stage]:
        signature, last = self._signature, list[Stage]()
        after = list(enumerate(signature.after, signature.fixed + 1))
        # Those with defaults go without, from the right, if there are too few children.
        offered = end - start if True in signature.blocks[signature.fixed :] else sum(self._has_value[start:end])
        del after[max(offered, signature.required_after) :]
        for position, name in reversed(after):
            index = next((each for each in reversed(range(start, end)) if self._fits(each, position)), None)
            if index is None:
                self._passed_over(start, end)
                raise self._unfinished(start, start)
            last[:0] = [self._argument(index, position, name), *self._passed_over(index + 1, end)]
            end = index
        return [self._gathered(start, end), *last]

    def _gathered(self, start: int, end: int) -> Stage:
        assert self._action.node.args.vararg
        name, position = self._action.node.args.vararg.arg, self._signature.fixed
        conversion, children = self._signature.conversions[position], self._slice(start, end)
        if self._signature.blocks[position]:
            return Stage("copied", f"[block(each, {conversion!r}) for each in {children}]", name)
        self._passed_over(start, end)
        readers = {self._readers.get(kind) for kind in self._kinds[start:end]}
        if None not in readers and (conversion or len(readers) == 1):
            return Stage("copied", f"[{conversion or readers.pop()}(each.value) for each in {children}]", name)
        return Stage("computed", f"gathering({children}, {conversion!r}, at)", name)

    def _argument(self, index: int, position: int, name: str = "") -> Stage:
        conversion, kind = self._signature.conversions[position], self._kinds[index]
        child = f"c[{index - len(self._kinds) if name else index}]"
        if self._signature.blocks[position]:
            return Stage("constant", f"block({child}, {conversion!r})", name)
        if kind not in (VALUE, TOKEN):
            read = conversion or self._readers.get(kind, "str")
            return Stage("constant", f"{child}.value" if read == "str" else f"{read}({child}.value)", name)
        is_ready = kind == VALUE and conversion not in NARROWER
        return Stage("computed", child if is_ready else f"giver({child}, {conversion!r}, at)", name)

    def _passed_over(self, start: int, end: int) -> list[Stage]:
        kinds = self._kinds[start:end]
        for index, kind in enumerate(kinds if self._holes else (), start):
            if kind.startswith(VOID) and kind[1:] in self._holes:
                raise self._unfinished(index, index + 1)
        if len(kinds) == 1 and kinds[0].startswith(VOID):
            return [Stage("effect", f"c[{start}]")]
        return [Stage("effect", f"Sequence({self._slice(start, end)})")] if kinds else []

    def _fits(self, index: int, position: int) -> bool:
        return self._has_value[index] or self._signature.blocks[position]

    def _slice(self, start: int, end: int) -> str:
        """Its end is counted from the right, so that lists of any length share a form."""
        return f"c[{start}:{end - len(self._kinds) or ''}]"

    def _unfinished(self, start: int, end: int) -> Unfinished:
        labels = (kind[1:] for kind in self._kinds[start:end] if kind.startswith(VOID))
        lacking = next(filter(None, labels), "one of its children")
        return Unfinished(f"{self._action.node.name} needs a value from {lacking}, which has no action yet")
