"""Built-ins that need more than Python's own, and the words for their failures. Native code asks here too."""

from __future__ import annotations

import re
from collections.abc import Sized
from typing import Any, NoReturn

WORD_BYTES = 8

# Python words these differently from type to type and from version to version.
REWORDED = (
    (r"^(list|string|pop|list assignment) index out of range|^cannot fit 'int' into", "index out of range"),
    (r"^pop from empty list", "pop from an empty list"),
    (r"^math domain error|^expected a (nonnegative|finite) input", "math domain error"),
    (
        r"Numerical result out of range|Result too large|too large (for|to convert to) (a )?float",
        "too large for a float",
    ),
    (r"^(dictionary|Set) (keys )?changed", "a dict changed while it was being iterated"),
    (r"^attempt to assign sequence of size", "a slice with a step takes as many items as it has"),
    (r"^range\(\) arg 3 must not be zero", "the step of a range cannot be zero"),
    (r"^invalid literal for int\(\) with base \d+: (.*)", r"\1 is not an integer"),
    (r"^could not convert string to float: (.*)", r"\1 is not a number"),
    (r"local variable '(\w+)_\d+'|free variable '(\w+)_\d+'", r"\1\2 has no value yet"),
)


class Failure(Exception):
    """`fail()`, or a built-in's refusal, with its final wording."""


def explain(error: Exception) -> str:
    if isinstance(error, Failure):
        return str(error)
    if isinstance(error, ZeroDivisionError):
        return "division by zero"
    if type(error) is KeyError and len(error.args) == 1:
        return missing(error.args[0])
    text = str(error)
    for pattern, wording in REWORDED:
        if found := re.search(pattern, text, re.DOTALL):
            return found.expand(wording)
    is_deliberate = text and isinstance(error, ValueError | IndexError | OverflowError | RuntimeError)
    return text if is_deliberate else f"{type(error).__name__}: {text}".removesuffix(": ")


def missing(key: object) -> str:
    return f"{key!r} is not there"


def fail(message: str) -> NoReturn:
    raise Failure(message)


def character(code: int) -> str:
    return chr(code) if 0 <= code < 0x110000 else fail("chr() takes a code from 0 to 1114111")


def code_point(text: str) -> int:
    return ord(text) if len(text) == 1 else fail("ord() takes one character")


def float_power(base: float, exponent: float) -> float:
    result = base**exponent
    return result if isinstance(result, float) else fail("math domain error")


def unpack(items: Sized, count: int, or_more: bool) -> None:
    if len(items) < count or (len(items) > count and not or_more):
        fail(f"expected {'at least ' * or_more}{count} values to unpack, not {len(items)}")


def index_of(items: list[Any], item: object, start: int | None, end: int | None) -> int:
    try:
        return items.index(item, start or 0, len(items) if end is None else end)
    except ValueError:
        fail(missing(item))


def remove(items: list[Any], item: object) -> None:
    del items[index_of(items, item, None, None)]


def sort_by(items: list[Any], keys: list[Any], reverse: bool) -> None:
    if len(items) != len(keys):
        fail("the list changed while it was being sorted")
    items[:] = [items[index] for index in sorted(range(len(keys)), key=keys.__getitem__, reverse=reverse)]


def subset(one: set[Any], other: set[Any], strictly: bool) -> bool:
    return one < other if strictly else one <= other


class Sizing:
    """The built-ins that can ask for any amount of memory in one go, refused before they do."""

    def __init__(self, limit: int) -> None:
        self._limit = limit

    def times(self, items: Any, count: int) -> Any:
        self._require(len(items) * count * (1 if isinstance(items, str) else WORD_BYTES))
        return items * count if items and count > 0 else items[:0]

    def joined(self, separator: str, items: list[str]) -> str:
        self._require(sum(map(len, items)) + len(separator) * len(items))
        return separator.join(items)

    def replaced(self, text: str, old: str, new: str, count: int) -> str:
        if len(text) * len(new) > self._limit:
            found = text.count(old)
            self._require((len(new) - len(old)) * (found if count < 0 else min(found, count)))
        return text.replace(old, new, count)

    def shift(self, value: int, count: int) -> int:
        if count > 4096:
            if not value:
                return 0
            self._require(count // 8)
        return value << count

    def power(self, base: int, exponent: int) -> int:
        if exponent < 0:
            fail("an int to a negative power is not an int; make the base a float")
        self._require((abs(base).bit_length() - 1) * exponent // 8)
        return int(base**exponent)

    def list_range(self, start: int, stop: int, step: int) -> list[int]:
        self._require(step and (stop - start) // step * WORD_BYTES)
        return list(range(start, stop, step))

    def format_within(self, value: object, spec: str) -> str:
        if len(spec) > 6:
            self._require(max(map(int, re.findall(r"[0-9]+", spec)), default=0))
        return format(value, spec)

    def _require(self, size: int) -> None:
        if size > self._limit:
            raise MemoryError
