"""Plans: what the visitor makes of a node. To run one is to call its actions in order, with their tokens already read.

A plan can also write itself out as Python, which a Block that is called often has it do. There is a plan for every few
bytes of a program, so they are kept small.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from ..grammar.tree import Token
from .meter import Failure, Meter

# A plan's `type` says what it gives, as a token's does. One that gives nothing has VOID, and then the label of the
# node that could give a value if it had an action.
VALUE, TOKEN, VOID = "=", "'", "-"

PLAN_FILE = "<visitor>"
READERS: dict[str, Callable[[str], Any]] = {"int": int, "float": float, "str": str}
NARROWER = {"float": (int, bool), "int": (bool,)}
MOST_PLANS_WRITTEN = 200


class Plan:
    __slots__ = ()
    type = VALUE
    height = 1  # How deeply its runs nest, up to the next Block.

    def run(self) -> Any:
        raise NotImplementedError

    def write(self, writer: Writer) -> str:
        """Write the lines that run it, and give an expression for its value."""
        return writer.call_of(self)


class Writer:
    """Collects lines of Python. All that they need of a program is in a list, `k`, so that its text is never code."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.constants: list[Any] = []
        self.room = MOST_PLANS_WRITTEN

    def value_of(self, plan: Plan) -> str:
        self.room -= 1
        return plan.write(self) if self.room > 0 else self.call_of(plan)

    def call_of(self, plan: Plan) -> str:
        return self.keep(f"{self.constant(plan)}.run()")

    def constant(self, value: Any) -> str:
        if type(value) is int and 0 <= value < 1 << 62:
            return str(value)
        self.constants.append(value)
        return f"k[{len(self.constants) - 1}]"

    def keep(self, expression: str) -> str:
        name = f"v{len(self.lines)}"
        self.lines.append(f"{name} = {expression}")
        return name


class Constant(Plan):
    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value

    def run(self) -> Any:
        return self.value

    def write(self, writer: Writer) -> str:
        return writer.constant(self.value)


class Sequence(Plan):
    """Plans that run one after another. It gives what the `giver` does, which may be a token, or else nothing."""

    __slots__ = ("giver", "height", "plans", "type")

    def __init__(self, children: Any, kind: str = VOID, giver: Plan | Token | None = None) -> None:
        for child in children:
            if type(child) is Token or child is NOTHING:
                children = [each for each in children if type(each) is not Token and each is not NOTHING]
                break
        self.plans: tuple[Plan, ...] = tuple(children)  # Mostly no copy, which matters for a whole program's.
        self.type, self.giver, self.height = kind, giver, _height_over(self.plans)

    def run(self) -> Any:
        given = giver = self.giver
        for plan in self.plans:
            value = plan.run()
            if plan is giver:
                given = value
        return given

    def write(self, writer: Writer) -> str:
        if len(self.plans) > writer.room:
            return writer.call_of(self)
        values = {plan: writer.value_of(plan) for plan in self.plans}
        return values[self.giver] if isinstance(self.giver, Plan) else writer.constant(self.giver)


class Gathering(Plan):
    """Makes the list of `*rest`, of the values of those plans that have one."""

    __slots__ = ("height", "plans")

    def __init__(self, plans: list[Plan]) -> None:
        self.plans, self.height = plans, _height_over(plans)

    def run(self) -> list[Any]:
        values = []
        for plan in self.plans:
            value = plan.run()
            if plan.type == VALUE:
                values.append(value)
        return values

    def write(self, writer: Writer) -> str:
        if len(self.plans) > writer.room:
            return writer.call_of(self)
        values = [(plan.type, writer.value_of(plan)) for plan in self.plans]
        return writer.keep(f"[{', '.join(value for kind, value in values if kind == VALUE)}]")


class Widening(Plan):
    """Makes a float of an int, or either of a bool, as an annotation asks."""

    __slots__ = ("conversion", "height", "plan")

    def __init__(self, plan: Plan, conversion: str) -> None:
        self.plan, self.conversion, self.height = plan, conversion, plan.height + 1

    def run(self) -> Any:
        value = self.plan.run()
        return READERS[self.conversion](value) if type(value) in NARROWER[self.conversion] else value

    def write(self, writer: Writer) -> str:
        value = writer.keep(writer.value_of(self.plan))
        narrower = writer.constant(NARROWER[self.conversion])
        writer.lines.append(f"if type({value}) in {narrower}: {value} = {self.conversion}({value})")
        return value


class Reading(Plan):
    """Reads a token that could not be read beforehand, because actions come with it or because that fails."""

    __slots__ = ("height", "plan", "read")

    def __init__(self, plan: Plan, read: Callable[[Token], Any]) -> None:
        self.plan, self.read, self.height = plan, read, plan.height + 1

    def run(self) -> Any:
        return self.read(self.plan.run())


class Failing(Plan):
    """A fault that is an error only if the run gets to it."""

    __slots__ = ("at", "message", "meter")

    def __init__(self, meter: Meter, message: str, at: Any) -> None:
        self.meter, self.message, self.at = meter, message, at

    def run(self) -> None:
        self.meter.at = self.meter.at if self.at is None else self.at
        self.meter.end(Failure(self.message))


def _height_over(plans: Iterable[Plan]) -> int:
    height = 0
    for plan in plans:
        if plan.height > height:
            height = plan.height
    return height + 1


NOTHING = Sequence(())
