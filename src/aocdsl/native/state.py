"""Turning the state that native code dumps back into the Python objects that the VM would have."""

from __future__ import annotations

from typing import Any

from ..check.typed import Spec
from ..ir.types import Type, is_data


class FinishedBlock:
    """Stands for a block of a native run, which cannot be called from Python."""

    def __repr__(self) -> str:
        return "<Block>"


def rebuild(spec: Spec, values: tuple[Any, ...]) -> dict[str, Any]:
    built: dict[int, Any] = {}  # By the identity of what was dumped, so that shared objects stay shared.

    def build(value: Any, type_: Type) -> Any:
        if is_data(type_):
            return value
        if type_.name == "Block":
            return built.setdefault(-value, FinishedBlock()) if value else None
        if type_.name == "tuple":
            return tuple(map(build, value, type_.args))
        if id(value) not in built:
            made = built[id(value)] = object.__new__(type_.cls) if type_.cls else type(value)()
            if type_.cls:
                fields = spec.fields[type_]
                is_set = dict(zip(sorted(spec.backends[type_].uncertain_fields), value[len(fields) :], strict=True))
                for (name, field_type), field in zip(fields.items(), value, strict=False):
                    if is_set.get(name, True):
                        setattr(made, name, build(field, field_type))
            elif type_.name == "dict":
                made.update({build(key, type_.args[0]): build(item, type_.args[1]) for key, item in value.items()})
            else:
                (made.extend if type_.name == "list" else made.update)(build(item, type_.args[0]) for item in value)
        return built[id(value)]

    return {state.name: build(value, state.type) for state, value in zip(spec.states, values, strict=True)}
