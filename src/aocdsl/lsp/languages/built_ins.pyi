"""The built-ins that the notation adds to Python's, as an editor shows them."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from math import atan2 as atan2
from math import ceil as ceil
from math import cos as cos
from math import floor as floor
from math import gcd as gcd
from math import lcm as lcm
from math import pi as pi
from math import sin as sin
from math import sqrt as sqrt
from typing import Any, Generic, NoReturn, TypeVar

_T = TypeVar("_T")

class Block(Generic[_T]):
    """An argument with this annotation takes its child unevaluated. Calling it runs the child, and gives its value."""

    def __call__(self) -> _T: ...

class _Here:
    file: str
    """The name of the text that holds the node: the program's, or the `filename` that `parse` was given."""
    line: int
    """The line on which the node starts, from 1."""
    column: int
    """The column at which the node starts, from 1."""
    text: str
    """The program's text that the node covers."""

pc: int
"""The index of the current statement, among the children of `start`."""
output: str
"""All the program's output so far."""
source: str
"""The program's text."""
here: _Here
"""The current node. A `before` can set attributes of its own on it, which that node's `on` reads."""

def emit(text: str | bytes) -> None:
    """Write to the program's output at once, adding no newline."""

def fail(message: object = "failed") -> NoReturn:
    """Stop with an error at the current place in the program. No `except` catches it."""

def error(message: object, at: _Here | int | None = None) -> None:
    """In the first pass, note an error and go on. It is at the current node, or `at` a kept `here` or a line."""

def parse(text: str, start: str = "start", filename: str = "<text>") -> Block[Any]:
    """Parse a text with this grammar, and make the first pass over it. A mistake raises `SyntaxError`."""

def halt() -> NoReturn:
    """End the run now. Results are still computed."""

def jump(offset: int) -> None:
    """Make the next statement `pc + offset`, once this one has finished."""

def repeat(body: Callable[[], object] | None, n: int) -> None:
    """Run a block `n` times, skipping ahead once the whole state recurs. It never skips output."""

def rerun(expression: _T, /, **params: Any) -> _T:
    """The expression's value after a fresh run of the same program, with those params changed."""

def frame(label: object) -> AbstractContextManager[None]:
    """In a `with`, name a call of the interpreted language. An error lists the frames that are open."""

def input(prompt: object = "") -> str:
    """Output the prompt, and read a line of the program's input. At the end of the input, raise `EOFError`."""
