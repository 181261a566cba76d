"""Passing virtual objects to a procedure that is not inlined, as a recursive one cannot be.

    t1 = make n
    call invoke(callee, t1)         becomes         call invoke_1(callee, n)

`invoke_1` is a *variant* of `invoke`, within which `t1` is virtual too.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..ir.instructions import Constant, Instruction, Operand, Procedure, Register
from ..passes.pipeline import BEFORE_SPECIALISING, PASSES
from ..typed.types import Type
from .footprints import Footprints
from .operations import Operations
from .path import Deferred, Path, Value, Virtual
from .profile import Targets

STAGE = list(PASSES).index(BEFORE_SPECIALISING) + 1


class Variant(NamedTuple):
    procedure: Procedure
    call: Instruction  # Of the general action.
    start: Path
    args: list[Value]
    targets: Targets | None  # With none, it only makes its arguments and calls the general action.


class Variants:
    def __init__(self, footprints: Footprints, operations: Operations) -> None:
        self._footprints, self._operations = footprints, operations
        self._procedures: dict[Hashable, Procedure] = {}
        self.unwritten: list[Variant] = []

    def call(
        self, path: Path, call: Instruction, args: Sequence[Value], targets: Targets | None, kept: Sequence[Value]
    ) -> list[Path]:
        action: Procedure = call.detail
        path.flush_for(call, self._footprints.of(call))
        arguments = _Arguments(path, args, action.params, kept)
        if (key := (action, targets, *arguments.shape)) not in self._procedures:
            name = f"{action.name}_{len(self._procedures) + 1}"
            procedure = Procedure(name, arguments.params, action.result, linkage="OUTLINE", stage=STAGE, lends=False)
            self._procedures[key] = procedure
            self.unwritten.append(Variant(procedure, call, arguments.start, arguments.values, targets))
        instead = replace(call, detail=self._procedures[key], args=arguments.operands)
        return self._operations.residual(path, call, args, instead)


class _Arguments:
    """Those of one call, taken apart."""

    def __init__(self, caller: Path, args: Sequence[Value], params: Sequence[Register], kept: Iterable[Value]) -> None:
        """An object that the caller has `kept` must be real, so that both see its changes."""
        for each in [*caller.objects]:
            if caller.is_choice(each) and each in caller.virtuals_within(args):
                caller.materialised(each)
        shared = caller.virtuals_within([*kept, *caller.pending.values()]) & caller.virtuals_within(args)
        for each in [each for each in caller.objects if each in shared]:
            caller.materialised(each)
        self._caller, self._numbers = caller, dict[Virtual, int]()
        self.shape: list[Hashable] = []  # It is equal for calls that can share a variant.
        self._shared: dict[Hashable, Register] = {}
        self.operands: list[Operand] = []
        self.params: list[Register] = []  # These three are the callee's view.
        self.start = Path()
        self.values = [
            self._passed(value, param.type, may_be_name=True) for value, param in zip(args, params, strict=True)
        ]

    def _passed(self, value: Value, declared: Type, may_be_name: bool = False, may_be_shared: bool = False) -> Value:
        value = self._caller.resolved(value)
        if isinstance(value, Virtual):
            return self._taken_apart(value)
        if may_be_name and isinstance(value, Constant) and isinstance(value.value, str):
            self.shape.append(value.value)
            return value
        if not may_be_shared or (value, *declared) not in self._shared:
            self.operands.append(self._caller.converted(value, declared))
            self.params.append(Register(declared))
            self._shared[value, *declared] = self.params[-1]
        self.shape.append(self.params.index(param := self._shared[value, *declared]))
        return param

    def _taken_apart(self, virtual: Virtual) -> Virtual:
        if virtual in self._numbers:
            self.shape.append(self._numbers[virtual])
            return virtual
        fields, self._numbers[virtual] = self._caller.fields(virtual) or {}, len(self._numbers)
        is_deferred = isinstance(virtual, Deferred)
        self.shape.append((virtual.abstract.root, virtual.name if isinstance(virtual, Deferred) else None, *fields))
        self.start.objects[virtual] = {
            key: self._passed(x, virtual.field_type(key, x), may_be_shared=is_deferred) for key, x in fields.items()
        }
        return virtual
