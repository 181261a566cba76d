"""Refusing the results that only the VM could give. See `native/values.py` for those that native code can."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from ..job.fields import FACTORIES
from ..job.objects.recipes import is_rebuilt
from ..language.classes import OwnClasses
from ..language.spec import Spec
from ..support.errors import LanguageError
from .cgen.layout import is_tuple
from .lower import core
from .typed.program import Program
from .typed.types import NONE, PYTHON, UNSET, Kind, Type, abstracts_within

GIVEN_CLASSES = {f"class {cls.__name__}" for cls in FACTORIES}


def refusals(spec: Spec, program: Program) -> Iterator[LanguageError]:
    judge = _Judge(spec)
    for name, function in program.queries.items():
        if found := min(judge.obstacles(function.result.type), default=None):
            message = f"{name} may hold {found}, which only the VM can give"
            yield LanguageError(message, spec.interface.place(spec.queries[name].position))


class _Judge:
    def __init__(self, spec: Spec) -> None:
        self._spec = spec

    @cached_property
    def _classes(self) -> OwnClasses:
        return OwnClasses(self._spec)

    def obstacles(self, type_: Type) -> Iterator[str]:
        """Code has a stand-in where it is only one of the kinds of value, as an interpreter's functions are."""
        containers = abstracts_within([type_], is_entered=_is_container)
        inner = (slot.type for each in containers if _is_container(each.kind) for slot in each.slots.values())
        for kinds in (each.keys() - {NONE, UNSET} for each in (type_, *inner)):
            if kinds and all(map(_is_code, kinds)):
                yield "a function, a class or an iterator"
        for each in abstracts_within([type_], is_entered=lambda kind: not _is_code(kind)):
            if not self._can_define(each.kind):
                yield f"an instance of {each.kind.name}, a class that is defined in a function or in another file"

    def _can_define(self, kind: Kind) -> bool:
        cls = kind.meaning
        if not kind.lineage or not isinstance(cls, core.Class) or cls.is_library or cls.is_plugin:
            return True
        if is_tuple(kind) and not any(member.code for member in cls.members.values()):
            return True  # Its stand-in is a named tuple too.
        return cls.module == self._spec.module.name and self._classes.path_of(cls.name) is not None


def _is_container(kind: Kind) -> bool:
    return kind.form in ("list", "dict", "set") or is_tuple(kind)


def _is_code(kind: Kind) -> bool:
    if _is_container(kind) or kind.form in ("word", "str") or kind.name in GIVEN_CLASSES or kind in (NONE, PYTHON):
        return False
    if kind.lineage:
        return kind.meaning.is_library and kind.lineage[0] != "builtins.complex" and not is_rebuilt(kind.lineage[0])
    return True
