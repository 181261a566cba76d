"""The lines of the file's code that a traceback may show, each with a number. See `runtime/trace.h`."""

from __future__ import annotations

from collections import Counter
from functools import cache, cached_property
from zlib import crc32

from ...support.catalog import portable
from ...support.graphs import reachable
from ..typed import nodes as tree
from ..typed.calls import Calls
from ..typed.primitives import OPEN_FRAME, Primitive
from .instructions import Tracing

WORD_BITS = 60  # So that a constant is never a big int.
FEWEST_NODES_TO_STACK = 80
GET_LINES = Primitive("_get_lines() -> int", "m->trace.lines")
SET_LINES = Primitive("_set_lines(lines: int) -> None", "m->trace.lines = {0}")
STEP_ON_LINE = Primitive("_step_on_line(lines: int) -> None", "STEP_ON({0})")


class Lines:
    def __init__(self, calls: Calls) -> None:
        self._calls = calls
        self._numbers: dict[tuple[str, tree.Line, bool], int] = {}
        self._taken: set[int] = set()
        self._counts: Counter[str] = Counter()
        passes = {"before": calls.program.befores, "on": calls.program.actions}
        self._titles = {x.function: f"{word} {x.function.name}" for word in passes for x in passes[word].values()}
        self._shown = {each for each in calls.functions if any(node.line for node in each.nodes)}
        most = sum(len({node.line for node in each.nodes} | {None}) for each in self._shown)  # One more, for its def.
        self._bits = most.bit_length() + 1  # The top one is always set, so a number tells how wide all of them are.
        self._callees = {each: {*calls.called_by(each.nodes, through_blocks=False)} for each in calls.functions}
        self._called = set[tree.Function]().union(*self._callees.values())
        self._shown_callees, self._height = cache(self._find_shown_callees), cache(self._find_height)
        self.tracing = cache(self._choose_tracing)

    def number(self, function: tree.Function, line: tree.Line) -> int:
        name = self._titles.get(function) or ("<file>" if function.runs_once else function.name)
        key = name, line, self.tracing(function) == "stacks"
        if key not in self._numbers:
            self._counts[name] += 1
            self._numbers[key] = self._free_number(crc32(f"{name} {self._counts[name]}".encode()))
        return self._numbers[key]

    def _free_number(self, hash_: int) -> int:
        """Numbers are hashed, not counted, so that a new line in one function seldom changes the C of the others."""
        top = 1 << (self._bits - 1)
        while (number := top + hash_ % top) in self._taken:
            hash_ += 1
        self._taken.add(number)
        return number

    def unpacked(self, word: int) -> tuple[int, ...] | None:
        """The numbers in a word, the outermost first. None if that is not all of them, since more are on the stack."""
        numbers: list[int] = []
        while word:
            word, number = divmod(word, 1 << self._bits)
            numbers.insert(0, number)
        is_stacked = any(number in numbers[:1] for (*_, is_stacked), number in self._numbers.items() if is_stacked)
        return None if is_stacked else tuple(numbers)

    def table(self) -> str:
        """For `native/trace.py`: the bits of a number, and then a row for each line.

        That has its number, its function, its module, its place there, and whether its callers are on the stack.
        """
        rows = (
            f"{number}\t{name}\t{portable(line.module)}\t{line.number}\t{is_stacked:d}"
            for (name, line, is_stacked), number in self._numbers.items()
        )
        return "\n".join([str(self._bits), *rows])

    def may_push(self, statements: list[tree.Stmt]) -> bool:
        """Whether they may open a frame, or put their lines on the stack."""
        nodes = tree.walk(statements)
        return any(map(_opens_frame, nodes)) or not self._pushing.isdisjoint(self._calls.called_by(nodes))

    @cached_property
    def _pushing(self) -> set[tree.Function]:
        return self._calls.with_callers(x for x in self._shown if self.tracing(x) == "stacks" or x.applies(OPEN_FRAME))

    def _choose_tracing(self, function: tree.Function) -> Tracing:
        if function not in self._shown:
            return "hidden"
        if function not in self._called:
            return "starts"
        return "nests" if self._height(function) else "stacks"

    def _find_height(self, function: tree.Function) -> int:
        """How much of its caller's word a function may fill, with its callees."""
        if function in reachable(self._shown_callees(function), self._shown_callees):
            return 0
        if _is_long_loop(function):  # There a constant on each line saves more than the stack costs.
            return 0
        height = 1 + max(map(self._height, self._shown_callees(function)), default=0)
        return height if height < WORD_BITS // self._bits or function.generator else 0  # A generator may be fused.

    def _find_shown_callees(self, function: tree.Function) -> set[tree.Function]:
        """Those that it calls itself, or through the library."""
        found = reachable(self._callees[function], lambda each: () if each in self._shown else self._callees[each])
        return found & self._shown


def _opens_frame(node: tree.Node) -> bool:
    return isinstance(node, tree.Apply) and node.primitive is OPEN_FRAME


def _is_long_loop(function: tree.Function) -> bool:
    has_loop = any(isinstance(node, tree.Loop | tree.For) for node in function.nodes)
    return has_loop and len(function.nodes) >= FEWEST_NODES_TO_STACK and not function.generator
