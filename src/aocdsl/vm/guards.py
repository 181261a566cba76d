"""Python's operations that could outlast a time limit, or take any amount of memory, in a single call into C.

`instrument` routes these through here wherever it cannot see that they are small. They give what Python gives.
"""

from __future__ import annotations

import operator
import re
import sys
from collections import deque
from collections.abc import Iterable
from itertools import chain, compress, repeat
from types import BuiltinMethodType, FunctionType, GeneratorType, MethodType
from typing import Any

from ..job.job import ITERATIONS_PER_STEP
from ..job.memory import BYTES_PER_ITEM, WORD_BYTES
from ..job.wording import MISSING_ITEM
from .comparisons import NESTABLE, SEQUENCES, Probe, is_heavy
from .meter import Meter

COLLECTORS = ("dict", "frozenset", "list", "set", "sorted", "tuple")
COMPARERS = ("max", "min", "sorted")
CONSUMERS = (*COLLECTORS, "all", "any", "max", "min", "sum")
# The standard library's other functions and methods that can draw on an iterable for ever without coming back to
# Python, with the arguments that they only iterate.
DRAINS = {
    **dict.fromkeys(("Counter", "OrderedDict", "bytearray", "bytes", "deque", "fromkeys"), slice(1)),
    **dict.fromkeys(("extend", "extendleft", "isdisjoint", "issubset", "issuperset", "writelines"), slice(1)),
    **dict.fromkeys(("countOf", "fmean", "fsum", "indexOf", "prod", "from_iterable", "groupby", "islice"), slice(1)),
    **dict.fromkeys(("combinations", "combinations_with_replacement", "permutations"), slice(1)),
    **dict.fromkeys(("array", "defaultdict", "nlargest", "nsmallest", "reduce"), slice(1, 2)),
    **dict.fromkeys(("dropwhile", "filter", "filterfalse"), slice(1, 2)),
    **dict.fromkeys(("difference", "intersection", "symmetric_difference", "union", "update"), slice(None)),
    **dict.fromkeys(("difference_update", "intersection_update", "symmetric_difference_update"), slice(None)),
    **dict.fromkeys(("compress", "product", "sumprod"), slice(None)),
}
# Those that make as many bytes as an argument says.
SIZED = ("bytearray", "bytes", "expandtabs", "getrandbits", "randbytes", "to_bytes")
SEARCHES, PADDINGS = ("count", "index", "remove"), ("center", "ljust", "rjust", "zfill")
METHODS = (*SEARCHES, *PADDINGS, "join", "replace", "sort")
VIEWS: tuple[type, ...] = (type({}.keys()), type({}.values()), type({}.items()))
FINITE = frozenset({*NESTABLE, *VIEWS, str, set, frozenset, GeneratorType})  # A generator can at least be stopped.
FEW_ITEMS = 1000


class Guards:
    def __init__(self, meter: Meter, max_memory: int) -> None:
        self._meter, self._limit = meter, max_memory

    def times(self, left: Any, right: Any) -> Any:
        if type(left) in BYTES_PER_ITEM or type(right) in BYTES_PER_ITEM:
            self._check_repetition(left, right)
        return left * right

    def times_in_place(self, left: Any, right: Any) -> Any:
        self._check_repetition(left, right)
        left *= right
        return left

    def shift(self, value: Any, count: Any) -> Any:
        if type(count) is int and count > 4096:
            self.shift_count(value, count)
        return value << count

    def shift_count(self, value: Any, count: Any) -> Any:
        """The right side of `<<=`."""
        if type(count) is int and isinstance(value, int) and value:
            self._require(count // 8)
        return count

    def power(self, base: Any, exponent: Any) -> Any:
        if type(exponent) is int and exponent > 64:
            self.exponent(base, exponent)
        return base**exponent

    def exponent(self, base: Any, exponent: Any) -> Any:
        """The right side of `**=`."""
        if type(exponent) is int and type(base) is int:
            self._require(max(abs(base).bit_length() - 1, 0) * exponent // 8)
        return exponent

    def sized(self, function: Any, /, *arguments: Any, **options: Any) -> Any:
        """Call something that has the name of one of the `SIZED`."""
        if _is_standard(function):
            name, owner = function.__name__, getattr(function, "__self__", None)
            size = arguments[0]
            if type(size) is not int:
                return self.drain(function, *arguments, **options)
            if name == "expandtabs":
                size *= owner.count("\t" if isinstance(owner, str) else b"\t")  # type: ignore[union-attr]
            self._require(size // 8 if name == "getrandbits" else size)
        return function(*arguments, **options)

    def drain(self, function: Any, /, *arguments: Any, **options: Any) -> Any:
        """Call something that has the name of one of the `DRAINS`."""
        given = list(arguments)
        if _is_standard(function) and (drained := DRAINS.get(function.__name__)):
            given[drained] = [self.paced(each, is_collected=False) for each in given[drained]]
        return function(*given, **options)

    def extension(self, target: Any, items: Any) -> Any:
        """The right side of `+=` or `|=`."""
        return self.paced(items) if type(target) in (list, deque, dict) else items

    def iterator(self, items: Any) -> Any:
        """As `paced`, where a range has to stay one."""
        return items if type(items) is range else self.paced(items)

    def width(self, spec: str) -> str:
        if len(spec) > 6:
            self._require(max(map(int, re.findall(r"[0-9]+", spec)), default=0))
        return spec

    def compare(self, function: Any, items: Any, /, *arguments: Any, **options: Any) -> Any:
        """Call one of the `COMPARERS`."""
        if type(items) not in FINITE:
            items = self.paced(items, function.__name__ in COLLECTORS)
        elif not arguments and "key" not in options and is_heavy(items):
            options["key"] = Probe
        return function(items, *arguments, **options)

    def paced(self, items: Any, is_collected: bool = True) -> Any:
        """The same items, but a range or one of C's iterators comes back to Python now and then."""
        if type(items) in FINITE:
            return items
        if type(items) is range:
            length = (items.stop - items.start) // items.step
            if is_collected:
                self._require(length * WORD_BYTES)
            if length < ITERATIONS_PER_STEP:
                return items
        elif type(items).__module__ not in ("builtins", "itertools") or not hasattr(type(items), "__next__"):
            return items
        return compress(items, chain(repeat(True, ITERATIONS_PER_STEP), chain.from_iterable(iter(self._pause, None))))

    def joined(self, text: str, items: Any) -> Any:
        """The items that are about to be joined with a text."""
        if type(items) is not list and type(items) is not tuple:
            if type(items) not in FINITE and not hasattr(items, "__next__"):
                return items
            items = list(self.paced(items))
        if len(items) > FEW_ITEMS:
            self._require(sum(map(operator.length_hint, items)) + len(text) * len(items))
        return items

    def search(self, method: Any, item: Any, /) -> Any:
        """As `method`, for the commonest call of one of the `SEARCHES`."""
        if type(method) is not BuiltinMethodType or type(method.__self__) not in SEQUENCES:
            return method(item)
        try:
            is_light = type(item) is int or (type(item) is str and len(item) < FEW_ITEMS)
            return method(item if is_light or not is_heavy(method.__self__) else Probe(item))
        except ValueError as error:
            if "not in" in str(error):  # Python does not always say what.
                vars(error)[MISSING_ITEM] = item
            raise

    def method(self, method: Any, /, *arguments: Any, **options: Any) -> Any:
        """Call something that has the name of one of the `METHODS`."""
        if type(method) is BuiltinMethodType:
            owner, name = method.__self__, method.__name__
            if type(owner) is str and arguments:
                arguments = self._check_text(owner, name, *arguments)
            elif name in SEARCHES and arguments and type(owner) in SEQUENCES and is_heavy(owner):
                arguments = (Probe(arguments[0]), *arguments[1:])
            elif name == "sort" and "key" not in options and is_heavy(owner):
                options["key"] = Probe
            elif type(owner) in (bytes, bytearray) and name in PADDINGS and arguments and type(arguments[0]) is int:
                self._require(arguments[0])
        try:
            return method(*arguments, **options)
        except ValueError as error:
            if str(error).startswith("list.index(x)") and type(method) is BuiltinMethodType:
                vars(error)[MISSING_ITEM] = arguments[0]
            raise

    def _pause(self) -> Iterable[bool]:
        self._meter.tick()
        return repeat(True, ITERATIONS_PER_STEP)

    def _check_repetition(self, left: Any, right: Any) -> None:
        items, count = (left, right) if type(right) is int else (right, left)
        if type(items) in BYTES_PER_ITEM and type(count) is int:
            self._require(len(items) * count * BYTES_PER_ITEM[type(items)])

    def _check_text(self, text: str, name: str, first: Any, *others: Any) -> tuple[Any, ...]:
        if name == "join":
            first = self.joined(text, first)
        elif name == "replace" and others and type(first) is type(others[0]) is str:
            if len(text) * len(others[0]) > self._limit and not others[1:]:
                self._require((len(others[0]) - len(first)) * text.count(first))
        elif name in PADDINGS and type(first) is int:
            self._require(first)
        return first, *others

    def _require(self, size: int) -> None:
        if size > self._limit:
            raise MemoryError


def _is_standard(function: Any) -> bool:
    """Whether it is the standard library's own, so that it does nothing with an iterable but iterate."""
    if type(function) not in (type, BuiltinMethodType, FunctionType, MethodType):
        return False
    module = function.__module__
    if module is None and type(function) is BuiltinMethodType:
        owner = function.__self__
        module = (owner if isinstance(owner, type) else type(owner)).__module__
    return type(module) is str and module.partition(".")[0] in sys.stdlib_module_names
