"""Refusing the values that only the VM could give to Python. See `native/values.py` for those that native code can."""

from __future__ import annotations

from collections.abc import Iterator

from ..job.fields import FACTORIES
from ..job.objects.recipes import is_rebuilt
from ..language.classes import classes_by_module
from ..language.spec import Spec
from ..support.errors import LanguageError
from .cgen.layout import is_tuple
from .lower import core
from .typed import nodes as tree
from .typed.program import Program
from .typed.types import NONE, PYTHON, UNSET, Kind, Type, abstracts_within

GIVEN_CLASSES = {f"class {cls.__name__}" for cls in FACTORIES}
TEMPLATE_METHODS = {"str.__mod__", "str.format", "str.format_map"}


def refusals(spec: Spec, program: Program) -> Iterator[LanguageError]:
    judge = _Judge(spec)
    for name, function in program.queries.items():
        if found := min(judge.obstacles(function.result.type), default=None):
            message = f"{name} may hold {found}, which only the VM can give"
            yield LanguageError(message, spec.interface.place(spec.queries[name].position))
    for function, types in _formatted(program):
        if found := min(judge.local_instances(types), default=None):
            message = f"a template that is not a literal is not compiled for {found}"
            yield LanguageError(message, function.place or spec.source.beginning)


def local_classes_given(spec: Spec, program: Program) -> list[Kind]:
    """Those that only CPython's running their statements could give the real instances of."""
    types = [function.result.type for function in program.queries.values()]
    return _Judge(spec).undefinable([*types, *(each for _, given in _formatted(program) for each in given)])


def _formatted(program: Program) -> Iterator[tuple[tree.Function, list[Type]]]:
    for function in (each for each in program.functions() if not each.is_library):
        for call in (node for node in function.nodes if isinstance(node, tree.Call) and _is_formatting(node)):
            yield function, [each.type for each in call.args]


def _is_formatting(call: tree.Call) -> bool:
    """Python fills such a template in, and is given its values as results are."""
    return call.function.is_library and call.function.path + call.function.name in TEMPLATE_METHODS


class _Judge:
    def __init__(self, spec: Spec) -> None:
        self._modules = classes_by_module(spec)

    def obstacles(self, type_: Type) -> Iterator[str]:
        """Code has a stand-in where it is only one of the kinds of value, as an interpreter's functions are."""
        containers = abstracts_within([type_], is_entered=_is_container)
        inner = (slot.type for each in containers if _is_container(each.kind) for slot in each.slots.values())
        for kinds in (each.keys() - {NONE, UNSET} for each in (type_, *inner)):
            if kinds and all(map(_is_code, kinds)):
                yield "a function, a class or an iterator"
        yield from self.local_instances([type_])

    def local_instances(self, types: list[Type]) -> Iterator[str]:
        for kind in self.undefinable(types):
            yield f"an instance of {kind.name}, a class that is defined in a function or more than once"

    def undefinable(self, types: list[Type]) -> list[Kind]:
        within = abstracts_within(types, is_entered=lambda kind: not _is_code(kind))
        return [each.kind for each in within if not self._can_define(each.kind)]

    def _can_define(self, kind: Kind) -> bool:
        cls = kind.meaning
        if not kind.lineage or not isinstance(cls, core.Class) or cls.is_library or cls.is_plugin:
            return True
        if is_tuple(kind) and not any(member.code for member in cls.members.values()):
            return True  # Its stand-in is a named tuple too.
        return cls.module in self._modules and self._modules[cls.module].path_of(cls.name) is not None


def _is_container(kind: Kind) -> bool:
    return kind.form in ("list", "dict", "set") or is_tuple(kind)


def _is_code(kind: Kind) -> bool:
    if _is_container(kind) or kind.form in ("word", "str") or kind.name in GIVEN_CLASSES or kind in (NONE, PYTHON):
        return False
    if kind.lineage:
        return kind.meaning.is_library and kind.lineage[0] != "builtins.complex" and not is_rebuilt(kind.lineage[0])
    return True
