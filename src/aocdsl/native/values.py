"""What `runtime/conversion.c` needs in order to give the objects that the VM would have, beyond plain data."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from ..job.fields import FACTORIES
from ..job.job import Job
from ..job.objects.recipes import Recipe, fill, library_recipe, recipe_of, stand_in_recipe
from ..language.interface import NOWHERE
from .final_state import is_unchanging

if TYPE_CHECKING:
    from ..job.job import Classes

SPARE_STACK_BYTES = 2 << 20
VARIABLE = "="  # Begins the names of the variables that are given for the classes' sake.


class FinishedBlock:
    """Stands for a Block of a native run, which cannot be called from Python."""

    def __repr__(self) -> str:
        return "<Block>"


class FinishedCode:
    """Stands for a function, a class or a generator of a native run."""

    def __repr__(self) -> str:
        return "<compiled code>"


class _OwnClassNeeded(Exception):
    pass


def rebuilt(
    walk: Callable[[Rebuilder, int], dict[str, Any]],
    backends: Callable[[], Iterable[type]],
    job: Job,
    use: Callable[[dict[str, Any]], Any],
) -> Any:
    """Take some values and use them. `walk` is told how much stack there is, or 0 for as much as any thread has."""

    def build(stack_bytes: int, classes: Classes | None) -> tuple[Any] | None:
        for _ in range(2):
            rebuilder = Rebuilder(backends, job, classes)
            try:
                values = walk(rebuilder, stack_bytes)
            except RecursionError:
                return None
            variables = {name[1:]: values.pop(name) for name in list(values) if name.startswith(VARIABLE)}
            known = {name: value for name, value in variables.items() if not isinstance(value, FinishedCode)}
            if not (classes and classes.set_variables(known)):
                break
        rebuilder.finish()
        return (use(values),)

    def attempt(stack_bytes: int) -> tuple[Any] | None:
        """The file's classes are defined only if they are needed."""
        with suppress(_OwnClassNeeded):
            return build(stack_bytes, None)
        classes = classes_of(job)
        return classes.guarded(partial(build, stack_bytes, classes))

    if not (found := attempt(0)):
        from ..job.stack import with_deep_stack

        found = with_deep_stack(lambda size: attempt(size - SPARE_STACK_BYTES), True, False, lambda: None)
    if not found:
        raise job.over("stack", NOWHERE)
    return found[0]


def classes_of(job: Job) -> Classes:
    assert job.new_classes
    job.classes = job.classes or job.new_classes(job)
    return job.classes


class Rebuilder:
    """The walk calls all the public methods but `finish`."""

    def __init__(self, backends: Callable[[], Iterable[type]], job: Job, classes: Classes | None) -> None:
        self._backends, self._job, self.classes = backends, job, classes
        self._blocks: dict[int, FinishedBlock] = {}
        self._copies: dict[int, Any] = {}
        self._unfilled: deque[tuple[Any, Sequence[Any]]] = deque()  # Inner containers come first.

    def block(self, node: int) -> FinishedBlock:
        return self._blocks.setdefault(node, FinishedBlock())

    def constant(self, number: int) -> Any:
        return FACTORIES[number] if number < len(FACTORIES) else FinishedCode()

    def copy(self, held: object) -> Any:
        """Copy a Python object that is part of a result."""
        if is_unchanging(type(held)):
            return held
        if id(held) not in self._copies:
            from ..job.objects.copies import detached
            from ..job.objects.graph import lent_objects

            self._copies[id(held)] = detached(held, lent_objects(self._job.lent))
        return self._copies[id(held)]

    def fill_table(self, table: Any, items: list[Any]) -> None:
        """A set with its members, or a dict with its keys and values in turn. The keys cannot be hashed yet."""
        self.fill_last(table, [items if type(table) is set else zip(items[::2], items[1::2], strict=True)])

    def fill_last(self, container: object, contents: Sequence[Any]) -> None:
        self._unfilled.append((container, contents))

    def finish(self) -> None:
        while self._unfilled:
            container, contents = self._unfilled.popleft()
            fill(container, contents)

    def whole_set(self, members: list[Any], is_frozen: int, is_shown: int) -> Any:
        self.finish()
        kind = frozenset if is_frozen else set
        if not is_shown or len(members) < 2:
            return kind(members)

        def in_order(_: object) -> Iterator[Any]:
            return iter(members)

        def shown(_: object) -> str:
            return ("frozenset({%s})" if is_frozen else "{%s}") % repr(members)[1:-1]

        return type(kind.__name__, (kind,), {"__iter__": in_order, "__repr__": shown})(members)

    def recipe(self, description: str | None, is_tuple: int) -> Recipe:
        """The description has the class's name and its fields' names. A closure or a generator has none."""
        if description is None:
            return Recipe(FinishedCode, (), {}, ())
        name, *fields = description.split(",")
        if found := library_recipe(name, fields):
            return found
        if cls := self._backend(name):
            return recipe_of(cls, fields, bool(is_tuple))
        if self.classes is None:
            raise _OwnClassNeeded
        if own := self.classes.own_class(name):
            return recipe_of(own[0], fields, bool(is_tuple), order=own[1])
        return stand_in_recipe(name.rpartition(".")[2], fields, bool(is_tuple))

    def _backend(self, name: str) -> type | None:
        """One of the backends, or a class of the module that one is in."""
        module, _, title = name.rpartition(".")
        is_home = any(cls.__module__ == module for cls in self._known.values())
        return self._known.get(name) or (getattr(sys.modules.get(module), title, None) if is_home else None)

    @cached_property
    def _known(self) -> dict[str, type]:
        return {f"{cls.__module__}.{cls.__name__}": cls for cls in self._backends()}


class LastingRebuilder(Rebuilder):
    """For one value after another of the same job, whose classes need none of its variables."""

    def __init__(self, backends: Callable[[], Iterable[type]], job: Job) -> None:
        super().__init__(backends, job, None)
        self._recipes: dict[str | None, Recipe] = {}

    def block(self, node: int) -> FinishedBlock:
        return FinishedBlock()

    def recipe(self, description: str | None, is_tuple: int) -> Recipe:
        if description not in self._recipes:
            find = partial(super().recipe, description, is_tuple)
            try:
                self._recipes[description] = find()
            except _OwnClassNeeded:
                self.classes = classes_of(self._job)
                try:
                    self._recipes[description] = self.classes.guarded(find)
                finally:
                    self.classes = None
        return self._recipes[description]

    def forget(self) -> None:
        """What a walk that has failed has left."""
        self._unfilled.clear()
