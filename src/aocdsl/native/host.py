"""What native code asks about its run: input, the clock, places, and the words for failures.

A question is a name and arguments. The names all come from the runtime and from `compiler/stdlib/`, never from users.
Those that have nothing to do with the run are in `questions.py`.
"""

from __future__ import annotations

import builtins
from collections.abc import Callable, Iterable
from time import monotonic
from typing import TYPE_CHECKING, Any

from ..job import wording
from ..job.inputs import Sleep
from ..job.job import Job
from ..job.tracebacks import in_order
from ..support.catalog import portable
from ..support.errors import Error, ParseError, Place, RunError
from ..support.source import Source
from .formats import Formats
from .questions import answerer, standard

if TYPE_CHECKING:
    from typing import Protocol

    from ..language.spec import Spec

    class Positions(Protocol):
        def position_at(self, at: int) -> int: ...
        def text_around(self, at: int) -> tuple[Source, int]: ...


LATE_SECONDS = 0.1
FAULTS = (ArithmeticError, AttributeError, LookupError, PermissionError, TypeError, ValueError)

# Those that `_raise_pending` in the compiler's library can raise.
PENDING_ERRORS = [
    "AttributeError",
    "IndexError",
    "KeyError",
    "OverflowError",
    "TypeError",
    "ValueError",
    "ZeroDivisionError",
]


class Host:
    def __init__(
        self,
        job: Job,
        noted: list[RunError],
        spec: Callable[[], Spec],
        line: Callable[[], str],
        interruptibly: Callable[..., Any],
        positions: Positions,
    ) -> None:
        self._job, self._noted, self._spec, self._line = job, noted, spec, line
        self._interruptibly, self._error = interruptibly, Exception()
        self._formats = Formats(job.limits.max_memory, spec)
        self._position, self._text_around = positions.position_at, positions.text_around
        self.blamed: list[RunError] = []

    def find(self, name: str) -> tuple[Callable[..., Any], bool]:
        """The function that answers a question, and whether that is about the run."""
        function = getattr(self._formats, f"ask_{name}", None) or answerer(name)
        return function or getattr(self, f"ask_{name}"), function is None

    @staticmethod
    def attempt(function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
        """An answer, or the exception in its place. The VM that watches the file's classes would report that itself."""
        try:
            return function(*arguments.values())
        except FAULTS as error:
            return error

    def explain(self, error: BaseException) -> str:
        """The VM's words for the failure of a question. What is no fault of the program is raised."""
        if not isinstance(error, FAULTS):
            raise error
        self._error = error.with_traceback(None)
        return wording.explain(error)

    def ask_error_class(self) -> str:
        """The class of the last failed question's exception, for a handler that may be waiting."""
        kind = type(self._error)
        return next((each for each in kind.__mro__ if each.__name__ in PENDING_ERRORS), kind).__name__

    def ask_error_text(self) -> str:
        return str(self._error.args[0] if len(self._error.args) == 1 else self._error)

    def ask_fault(self, is_caught: bool, code: str, first: str, second: str, values: tuple[Any, ...]) -> str | None:
        """The words for what some code raises: its own for a handler, and otherwise the VM's."""
        from ..job.stand_ins import error_of, message_of

        error = error_of(code, [*filter(None, (first, second))], values)
        if error is None:
            return None  # Only a bug in the compiler names a mistake that is none, and the runtime reports that.
        return message_of(error) if is_caught else wording.explain(error)

    def ask_missing(self, shown: str) -> None:
        raise ValueError(f"KeyError: {shown}")

    def ask_explanation(self, name: str, base: str, text: str) -> str:
        """The VM's words for an exception of the class `name`, which is or inherits from one of Python's own."""
        members = {"__str__": lambda _: text, "__module__": "builtins" if name == base else ""}
        return wording.explain(type(name, (getattr(builtins, base),), members)())

    def ask_ratio(self, value: object) -> Any:
        return self._interruptibly(lambda: standard("fractions.Fraction")(value)).as_integer_ratio()

    def ask_plugin_data(self, file: str, name: str, part: str) -> list[Any]:
        from ..compiler.modules.data import plugin_value

        value = plugin_value(self._spec().backends.values(), file, name)
        return list([value] if part == "whole" else value.values() if part == "values" else value)

    def ask_path(self, name: str) -> list[str]:
        spec = self._spec()
        return [each.path for each in (spec.module, *spec.modules.values()) if portable(each.name) == name]

    def ask_line(self) -> str:
        return self._line()

    def ask_write_error(self, text: str) -> None:
        self._job.output.write_error(text)

    def ask_clock(self, number: int, name: str) -> Any:
        return self._job.inputs.reading(number, standard(f"time.{name}"))

    def ask_sleep(self, number: int, seconds: float) -> None:
        """A sleep past the time limit is cut short just after it, and the limit then stops the run."""
        self._job.inputs.reading(number, Sleep(min(seconds, max(self._job.deadline - monotonic(), 0) + LATE_SECONDS)))

    def ask_exit(self, code: int) -> None:
        self._job.exit_code = code

    def ask_seed(self) -> int:
        return self._job.inputs.seed

    def ask_place(self, offset: int) -> list[Any]:
        return list(self._job.place(self._position(offset))[1:3])

    def ask_file(self, at: int) -> str:
        return self._text_around(at)[0].name

    def ask_line_start(self, line: int, near: int) -> int:
        source, start = self._text_around(near)
        return start + source.line_start(line)

    def ask_note(self, message: str, offset: int) -> None:
        self._noted.append(self._job.failure(message, self._position(offset)))

    def ask_mismatch(self, text: str, state: int, name: str) -> list[str]:
        """Why `parse` has refused a text. It is read again, so that the words are the VM's."""
        return self._interruptibly(lambda: self._mismatch(text, state, name))  # type: ignore[no-any-return]

    def _mismatch(self, text: str, state: int, name: str) -> list[str]:
        from ..grammar.syntax_errors import parse_text

        grammar = self._spec().grammar
        try:
            parse_text(grammar, Source(name, text).verbatim_if(True), grammar.options.starts[state])
        except ParseError as error:
            return _as_words([error])
        raise AssertionError("the two parsers disagree")

    def ask_mistakes(self, notes: list[tuple[str, int]]) -> list[str]:
        """The errors that the first pass over a text has noted, as words."""
        return _as_words(in_order(self._job.failure(message, self._position(at)) for message, at in notes))

    def ask_blame(self, words: list[str]) -> None:
        """The run is about to fail of these mistakes in a text."""
        rows = (words[at : at + 5] for at in range(0, len(words), 5))
        self.blamed = [
            RunError(said, Place(file, int(line), int(column), text)) for said, file, line, column, text in rows
        ]


def _as_words(mistakes: Iterable[Error]) -> list[str]:
    """Five for each: its message, and the parts of its place."""
    return [str(part) for each in mistakes for part in (each.message, *(each.place or ()))]
