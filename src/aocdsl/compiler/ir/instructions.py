"""What the IR is made of.

    def double(n: int) -> int:
      L0:
        t1: int = mul n, 2
        return t1

An instruction's operands have exactly the representation that it needs, so boxing is explicit. The last instruction of
a basic block is its only way out. A register may be assigned many times, but only by `copy` or `box`: any other
instruction assigns a temporary of its own.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from ..typed.types import AbstractValue, Kind, Type, is_counted, plain

Op = Literal[
    "copy",
    "box",  # Give a bare value a tag. A record is copied to the heap for that.
    "unbox",
    "float",  # Convert an int.
    "is",  # Whether a boxed value has one of the kinds in `detail`.
    "primitive",  # `detail` is the `Primitive`.
    "call",  # `detail` is the `Procedure`.
    "make",  # A record, an object or a container, with values for its first slots.
    "reserve",  # An empty list, with room for some items.
    "push",  # Append to a list that has room.
    "lookup",  # Index the constants in `detail`.
    "load",  # `detail` is a variable of the run, or the name of a field of the first operand.
    "store",  # The last operand replaces what is in such a place.
    "append",  # The last operand is appended to the string in such a place.
    "here",  # The current node's `here`. `detail` is the procedure that finds it.
    "answer",  # A result's value, computed at most once. `detail` is the procedure that computes it.
    "evaluate",  # Run a node of the program's tree. `detail` is the `Evaluator`.
    "run_block",  # The same, as a Block's call: one level deeper, and by specialised code if there is any.
    "run_known",  # A Block's call that goes straight to the specialised procedure in `detail`.
    "throw",  # Set the pending exception.
    "catch",  # Take the pending exception.
    # Passes add these.
    "retain",
    "release",
    "save",  # Move a value into a field of a generator's frame.
    "restore",  # Move it out again.
    # These end a basic block, as does whatever may raise once `passes/exceptions.py` has run.
    "jump",
    "branch",  # To the first successor if the operand is true, and otherwise to the second.
    "switch",  # To the successor that the operand numbers.
    "return",
    "propagate",  # Go to the block's handler, or else to the caller, with the exception still pending.
    "unreachable",
    "resume",  # Ask a generator for an item. The second successor is for when it has no more.
    "start",  # Pause a new generator until its first item is asked for.
    "yield",
]

# How the C compiler is asked to treat a procedure. `runtime/markers.h` defines these.
Linkage = Literal["static", "INLINE", "INLINABLE", "OUTLINE", "COLD"]

# How a procedure's lines join those of its callers. See `runtime/trace.h`.
Tracing = Literal[
    "starts",  # No caller is shown, as for an action.
    "nests",  # They go in the same word.
    "stacks",  # The callers' word goes on a stack.
    "hidden",  # It has no lines that are shown, as in the library.
]


class Register:
    __slots__ = ("is_counted", "name", "type")

    def __init__(self, type_: Type, name: str = "") -> None:
        self.type, self.name = type_, name
        self.is_counted = is_counted(type_)  # Whether it may hold a counted reference.


class Constant:
    """A number or a string, or with None the tag of its one kind. Any type's zero is 0."""

    __slots__ = ("type", "value")
    is_counted = False

    def __init__(self, type_: Type, value: int | float | str | None) -> None:
        self.type, self.value = type_, value


Operand = Register | Constant


@dataclass(eq=False, repr=False, slots=True)
class Instruction:
    op: Op
    args: Sequence[Operand] = ()
    target: Register | None = None  # If there are successors, only the first finds it assigned.
    detail: Any = None
    successors: Sequence[BasicBlock] = ()
    may_raise: bool = False  # If there are successors, the last is then the handler.
    may_release: bool = False  # Whether it may drop a reference that an object or a variable of the run holds.
    runs_code: bool = False  # Whether it calls code that may drop one, so that its operands must be kept alive.
    lines: tuple[int, ...] = ()  # The number of its line, after those of any loops that it was fused into.
    is_fixed: bool = False  # Whether it loads a field that never changes. See `typed/fixed_fields.py`.


@dataclass(eq=False, repr=False, slots=True)
class BasicBlock:
    instructions: list[Instruction] = field(default_factory=list)
    handler: BasicBlock | None = None  # Where its exceptions go, until `passes/exceptions.py` makes that an edge.
    is_handler: bool = False  # Whether it is entered with an exception pending.
    is_cold: bool = False  # Whether it runs so seldom that short code is better than fast code.

    @property
    def successors(self) -> Sequence[BasicBlock]:
        return self.instructions[-1].successors


@dataclass(eq=False, repr=False)
class Procedure:
    name: str
    params: list[Register]
    result: Type
    blocks: list[BasicBlock] = field(default_factory=list)  # The first is the entry.
    linkage: Linkage | None = None  # If it has none, `passes/inlining.py` chooses.
    generator: AbstractValue | None = None  # What a call makes, if it yields.
    is_library: bool = False
    is_action: bool = False
    is_instance: bool = False  # Whether it is only one primitive, for certain types. See `cgen/unit.py`.
    may_recurse: bool = False
    must_inline: bool = False  # However heavy it turns out.
    stage: int = 0  # How many passes it has been through.
    resuming: Procedure | None = None  # Of a generator, once it is a state machine.
    size: int = 0  # As `passes/inlining.py` counts it.
    result_bits: int = 0  # The most that an int that it returns can have, once `passes/small_ints.py` has looked.
    lends: bool | None = None  # Whether its caller only borrows the result. `passes/refcounts.py` decides.
    tracing: Tracing | None = None  # Procedures that the compiler makes up have none.
    may_fail: bool = True  # Whether its caller must say which line it is on. `passes/lines.py` decides.
    moves_line: bool = True  # Whether its caller must say so again afterwards.

    def instructions(self) -> Iterator[Instruction]:
        for block in self.blocks:
            yield from block.instructions

    def callees(self) -> list[Procedure]:
        called = [each.detail for block in self.blocks for each in block.instructions if each.op in CALLS]
        return [*called, self.resuming] if self.resuming else called


CALLS = ("call", "here", "answer", "run_known")
C_TYPE = "a type of C's"

# A `yield` with no item tells its resumer that the generator has ended, or with this detail, that it has raised.
WITH_EXCEPTION = "with an exception"


def c_type(spelling: str) -> Type:
    """The type of something that only the runtime looks into, such as a pointer to a node."""
    return plain(Kind(spelling, "word", C_TYPE))


VOID = c_type("void")
