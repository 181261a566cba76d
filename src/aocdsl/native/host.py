"""What native code asks of Python: Unicode's tables, unusual formats, regexes, input, and the words for failures.

A question is a name and arguments. The names all come from the runtime and from `compiler/stdlib/`, never from users.
"""

from __future__ import annotations

import builtins
import re
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from time import monotonic
from typing import TYPE_CHECKING, Any

from ..job import wording
from ..job.inputs import Sleep
from ..job.job import Handover, Job
from ..support.errors import RunError
from .regex_cost import longest_quick_text

if TYPE_CHECKING:
    from ..language.spec import Spec

LONGEST_QUICK_INTEGER = 4000  # Digits. Such a number has to go to the VM anyway.
PLAIN_SPEC = 6  # A format spec this short cannot ask for much memory.
LARGE_QUESTION_BYTES = 1 << 20
UNBOUNDED = frozenset({"math.comb", "math.factorial", "math.perm", "ratio"})  # A small question can take any time.
LATE_SECONDS = 0.1
REGEX_QUESTIONS = frozenset({"found", "spans", "split", "substituted"})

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
    def __init__(self, job: Job, noted: list[RunError], spec: Callable[[], Spec], line: Callable[[], str]) -> None:
        self._job, self._noted, self._spec, self._line = job, noted, spec, line
        self._error = Exception()

    def may_take_long(self, question: tuple[Any, ...], size: int) -> bool:
        """Whether it must be answered where it can be interrupted, which costs two switches between threads."""
        name = question[0]
        if name not in REGEX_QUESTIONS:
            return size > LARGE_QUESTION_BYTES or (name in UNBOUNDED and not isinstance(question[1], float))
        how, pattern, flags, text = question[1:5] if name == "spans" else ("search", *question[1:4])
        if name == "substituted":
            text = question[4]
        try:
            return len(text) >= longest_quick_text(pattern, flags, how)
        except (re.error, ArithmeticError, TypeError, ValueError):
            return False  # Answering it will fail in the same way.

    def answer(self, question: tuple[Any, ...], is_list: bool) -> tuple[bool, Any]:
        """Whether it worked, with the value or else the VM's words for the failure."""
        try:
            value = self._function(question[0])(*question[1:])
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            self._error = error
            return False, wording.explain(error)
        except re.error as error:
            raise Handover(str(error), None) from None
        return True, list(value) if is_list and isinstance(value, Items) else [value] if is_list else value

    def _function(self, name: str) -> Callable[..., Any]:
        return getattr(self, f"ask_{name}", None) or _standard(name)

    def ask_error_class(self) -> str:
        """Of the last question that failed, for a handler that may be waiting."""
        error = self._error
        if type(error).__name__ not in PENDING_ERRORS or [*map(type, error.args)] != [str]:
            raise Handover(f"a handler may be waiting for a {type(error).__name__} that only Python can make", None)
        return type(error).__name__

    def ask_error_text(self) -> str:
        return str(self._error.args[0])

    def ask_all(self, name: str, *arguments: Any) -> Items:
        return Items(self._function(name)(*arguments))

    def ask_spread(self, name: str, arguments: tuple[Any, ...]) -> Any:
        return self._function(name)(*arguments)

    def ask_with_options(self, name: str, argument: Any, options: dict[str, Any]) -> Any:
        return self._function(name)(argument, **options)

    def ask_parts(self, name: str, *arguments: Any) -> Items:
        number = self._function(name)(*arguments)
        return Items([number.real, number.imag])

    def ask_range_hash(self, *bounds: int) -> int:
        return hash(range(*bounds))

    def ask_complaint(self, name: str, *arguments: Any) -> str:
        """The text of the error that something raises, if it does."""
        try:
            self._function(name)(*arguments)
        except (ArithmeticError, ValueError) as error:
            return str(error)
        return ""

    def ask_fault(self, is_caught: bool, code: str, first: str, second: str, values: tuple[Any, ...]) -> str:
        """The words for what some code raises: its own for a handler, and otherwise the VM's."""
        from ..job.stand_ins import error_of, message_of

        error = error_of(code, [*filter(None, (first, second))], values)
        return "" if error is None else message_of(error) if is_caught else wording.explain(error)

    def ask_int(self, value: Any, *base: int) -> int:
        return 2**64 if base and len(value) > LONGEST_QUICK_INTEGER else int(value, *base)

    def ask_format(self, value: object, spec: str) -> str:
        self._require_narrow(spec)
        return format(value, spec)

    def ask_interpolate(self, template: str, values: object) -> str:
        self._require_narrow(template)
        return template % values

    def ask_formatted(self, template: str, values: tuple[Any, ...], named: tuple[tuple[str, Any], ...]) -> str:
        self._require_narrow(template)
        if "." in template:
            from ..trust.attributes import is_safe_template

            if not is_safe_template(template):  # The VM knows whether the file is trusted.
                raise Handover("a format reads a private or special attribute", None)
        return template.format(*values, **dict(named))

    def _require_narrow(self, spec: str) -> None:
        if len(spec) > PLAIN_SPEC and any(len(each) > 7 for each in re.findall(r"[0-9]+", spec)):
            raise Handover("a format is very wide", None)

    def ask_escape(self, text: str) -> str:
        return text.encode("ascii", "backslashreplace").decode()

    def ask_missing(self, shown: str) -> None:
        raise ValueError(f"KeyError: {shown}")

    def ask_explanation(self, name: str, base: str, text: str) -> str:
        """For an exception of the class `name`, which is or inherits from one of Python's own."""
        if re.match(wording.UNNAMED_ITEM, text):
            raise Handover("an item is missing from a list, and only the VM still knows which", None)
        members = {"__str__": lambda _: text, "__module__": "builtins" if name == base else ""}
        return wording.explain(type(name, (getattr(builtins, base),), members)())

    def ask_decoded(self, data: tuple[int, ...], *arguments: str) -> str:
        return bytes(data).decode(*arguments)

    def ask_shown_bytes(self, data: tuple[int, ...], is_array: bool) -> str:
        return repr(bytearray(data) if is_array else bytes(data))

    def ask_integer_bytes(self, number: int, length: int, order: Any, is_signed: bool) -> Items:
        self._require_narrow(str(length))
        return Items(number.to_bytes(length, order, signed=is_signed))

    def ask_digest(self, name: str, data: list[int]) -> Items:
        return Items(_standard("hashlib.new")(name, bytes(data)).digest())

    def ask_ratio(self, value: object, largest_denominator: int | None) -> Items:
        number = _standard("fractions.Fraction")(value)
        near = number if largest_denominator is None else number.limit_denominator(largest_denominator)
        return Items(near.as_integer_ratio())

    def ask_flattened(self, name: str, text: str) -> Items:
        try:
            return Items(_flattened(self._function(name)(text)))
        except (ArithmeticError, ValueError, SyntaxError, RecursionError):
            raise Handover("some text is more than plain data", None) from None

    def ask_evaluated(self, text: str) -> Any:
        """Text is run only if it names nothing, and cannot take long."""
        import ast

        tree = ast.parse(text.lstrip(" \t"), mode="eval")
        syntax = ast.Expression | ast.BinOp | ast.BoolOp | ast.Compare | ast.UnaryOp
        signs = ast.operator | ast.boolop | ast.cmpop | ast.unaryop
        for node in ast.walk(tree):
            is_number = isinstance(node, ast.Constant) and isinstance(node.value, int | float)
            if isinstance(node, ast.Pow | ast.LShift | ast.Is | ast.IsNot) or not (
                is_number or isinstance(node, syntax | signs)
            ):
                return ast.literal_eval(tree)
        return eval(compile(tree, "<string>", "eval"), {"__builtins__": {}})

    def ask_plugin_data(self, file: str, name: str, part: str) -> Items:
        from ..compiler.modules.data import plugin_value

        value = plugin_value(self._spec().backends.values(), file, name)
        return Items([value] if part == "whole" else value.values() if part == "values" else value)

    def ask_spans(self, how: str, pattern: str, flags: int, text: str, start: int, end: int) -> Items:
        """For each match, where each group starts and ends, and then the number of the last that matched."""
        compiled = re.compile(pattern, flags)
        found = getattr(compiled, how)(text, start, end)
        matches = found if how == "finditer" else filter(None, [found])
        return Items([*(at for span in each.regs for at in span), each.lastindex or 0] for each in matches)

    def ask_found(self, pattern: str, flags: int, text: str, start: int, end: int) -> Items:
        return Items(re.compile(pattern, flags).findall(text, start, end))

    def ask_split(self, pattern: str, flags: int, text: str, most: int) -> Items:
        return Items(re.compile(pattern, flags).split(text, most))

    def ask_substituted(self, pattern: str, flags: int, template: str, text: str, count: int) -> str:
        return re.compile(pattern, flags).sub(template, text, count)

    def ask_group_names(self, pattern: str, flags: int) -> Items:
        compiled = re.compile(pattern, flags)
        names = {number: name for name, number in compiled.groupindex.items()}
        return Items(names.get(number, "") for number in range(compiled.groups + 1))

    def ask_line(self) -> str:
        try:
            return self._line()
        except UnicodeError:
            raise Handover("the input is not text", None) from None

    def ask_write_error(self, text: str) -> None:
        self._job.output.write_error(text)

    def ask_clock(self, number: int, name: str) -> Any:
        return self._job.inputs.reading(number, _standard(f"time.{name}"))

    def ask_sleep(self, number: int, seconds: float) -> None:
        """It ends a little after the time limit, which then stops the run."""
        self._job.inputs.reading(number, Sleep(min(seconds, max(self._job.deadline - monotonic(), 0) + LATE_SECONDS)))

    def ask_seed(self) -> int:
        return self._job.inputs.seed

    def ask_random_state(self, seed: Any) -> Items:
        return Items(_standard("random.Random")(seed).getstate()[1])

    def ask_place(self, offset: int) -> Items:
        return Items(self._job.place(self._position(offset))[1:3])

    def ask_line_start(self, line: int) -> int:
        return self._job.source.line_start(line)

    def ask_note(self, message: str, offset: int) -> None:
        self._noted.append(self._job.failure(message, self._position(offset)))

    def _position(self, offset: int) -> int:
        return self._job.source.characters_before(offset) if offset > 0 else offset


class Items(list[Any]):
    """An answer of several values, each of which is appended to the list that native code gave."""


def _flattened(value: Any) -> Iterator[Any]:
    """What `_host_data` reads."""
    if type(value) in (list, tuple, dict):
        items = [each for entry in value.items() for each in entry] if isinstance(value, dict) else value
        for item in items:
            yield from _flattened(item)
        yield from (type(value).__name__, len(items))
    elif isinstance(value, int | float | str | None):
        yield from (None, value)
    else:
        raise ValueError


@cache
def _standard(name: str) -> Callable[..., Any]:
    """`round`, `str.title` or `math.gamma`."""
    owner, _, last = name.rpartition(".")
    found: Callable[..., Any] = getattr(getattr(builtins, owner, None) or import_module(owner or "builtins"), last)
    return found
