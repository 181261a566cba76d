"""The closures into which the visitor compiles nodes. Running one calls its actions, with their tokens already read.

A Block that is called often has its closure written out as Python source. There is a closure for every few bytes of a
program, so they are small objects with slots, and not functions.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from ..grammar.tree import Token
from .meter import Failure, Meter

# A closure's `type` says what it gives, as a token's does. One that gives nothing has VOID, and then the label of the
# node that could give a value if it had an action.
VALUE, TOKEN, VOID = "=", "'", "-"

CLOSURE_FILE = "<visitor>"
READERS: dict[str, Callable[[str], Any]] = {"int": int, "float": float, "str": str}
NARROWER = {"float": (int, bool), "int": (bool,)}
MOST_CLOSURES_WRITTEN = 200


class Closure:
    __slots__ = ()
    type = VALUE
    height = 1  # How deeply its runs nest, up to the next Block.

    def run(self) -> Any:
        raise NotImplementedError

    def write(self, writer: SourceWriter) -> str:
        """Write the lines that run it, and give an expression for its value."""
        return writer.call_of(self)


class SourceWriter:
    """Collects lines of Python. All that they need of a program is in a list, `k`, so that its text is never code."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.constants: list[Any] = []
        self.budget = MOST_CLOSURES_WRITTEN

    def value_of(self, closure: Closure) -> str:
        self.budget -= 1
        return closure.write(self) if self.budget > 0 else self.call_of(closure)

    def call_of(self, closure: Closure) -> str:
        return self.keep(f"{self.constant(closure)}.run()")

    def constant(self, value: Any) -> str:
        if type(value) is int and 0 <= value < 1 << 62:
            return str(value)
        self.constants.append(value)
        return f"k[{len(self.constants) - 1}]"

    def keep(self, expression: str) -> str:
        name = f"v{len(self.lines)}"
        self.lines.append(f"{name} = {expression}")
        return name


class Constant(Closure):
    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value

    def run(self) -> Any:
        return self.value

    def write(self, writer: SourceWriter) -> str:
        return writer.constant(self.value)


class Sequence(Closure):
    """Closures that run one after another. Its value is that of `result`, which may be a token, or else nothing."""

    __slots__ = ("closures", "height", "result", "type")

    def __init__(self, children: Any, kind: str = VOID, result: Closure | Token | None = None) -> None:
        for child in children:
            if type(child) is Token or child is NOTHING:
                children = [each for each in children if type(each) is not Token and each is not NOTHING]
                break
        self.closures: tuple[Closure, ...] = tuple(children)  # Mostly no copy, which matters for a whole program's.
        self.type, self.result, self.height = kind, result, _height_over(self.closures)

    def run(self) -> Any:
        given = result = self.result
        for closure in self.closures:
            value = closure.run()
            if closure is result:
                given = value
        return given

    def write(self, writer: SourceWriter) -> str:
        if len(self.closures) > writer.budget:
            return writer.call_of(self)
        values = {closure: writer.value_of(closure) for closure in self.closures}
        return values[self.result] if isinstance(self.result, Closure) else writer.constant(self.result)


class Gathering(Closure):
    """Makes the list of `*rest`, of the values of those closures that have one."""

    __slots__ = ("closures", "height")

    def __init__(self, closures: list[Closure]) -> None:
        self.closures, self.height = closures, _height_over(closures)

    def run(self) -> list[Any]:
        values = []
        for closure in self.closures:
            value = closure.run()
            if closure.type == VALUE:
                values.append(value)
        return values

    def write(self, writer: SourceWriter) -> str:
        if len(self.closures) > writer.budget:
            return writer.call_of(self)
        values = [(closure.type, writer.value_of(closure)) for closure in self.closures]
        return writer.keep(f"[{', '.join(value for kind, value in values if kind == VALUE)}]")


class Widening(Closure):
    """Makes a float of an int, or either of a bool, as an annotation asks."""

    __slots__ = ("closure", "conversion", "height")

    def __init__(self, closure: Closure, conversion: str) -> None:
        self.closure, self.conversion, self.height = closure, conversion, closure.height + 1

    def run(self) -> Any:
        value = self.closure.run()
        return READERS[self.conversion](value) if type(value) in NARROWER[self.conversion] else value

    def write(self, writer: SourceWriter) -> str:
        value = writer.keep(writer.value_of(self.closure))
        narrower = writer.constant(NARROWER[self.conversion])
        writer.lines.append(f"if type({value}) in {narrower}: {value} = {self.conversion}({value})")
        return value


class Reading(Closure):
    """Reads a token that could not be read beforehand, because actions come with it or because that fails."""

    __slots__ = ("closure", "height", "read")

    def __init__(self, closure: Closure, read: Callable[[Token], Any]) -> None:
        self.closure, self.read, self.height = closure, read, closure.height + 1

    def run(self) -> Any:
        return self.read(self.closure.run())


class Failing(Closure):
    """A fault that is an error only if the run gets to it."""

    __slots__ = ("at", "message", "meter")

    def __init__(self, meter: Meter, message: str, at: Any) -> None:
        self.meter, self.message, self.at = meter, message, at

    def run(self) -> None:
        self.meter.at = self.meter.at if self.at is None else self.at
        self.meter.end(Failure(self.message))


def _height_over(closures: Iterable[Closure]) -> int:
    height = 0
    for closure in closures:
        if closure.height > height:
            height = closure.height
    return height + 1


NOTHING = Sequence(())
