"""Regular expressions as automata that match exactly as `re` does: the first alternative wins, not the longest.

Threads of the NFA are kept in order of priority, and a match cuts off those below it. A lookaround becomes a test
inside the DFA, decided when it is reached by a DFA of its own.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from ...support.graphs import reachable

_parser, _compiler, _ops = (import_module(f"re._{name}") for name in ("parser", "compiler", "constants"))

MOST_STATES = 5000
LONGEST_SHAPE = len("-0.0e-0")
ASCII = "".join(map(chr, range(128)))
FOLD_INTO_ASCII = (0x130, 0x131, 0x17F, 0x212A)  # The only others that match an ASCII letter when case is ignored.
LAST_CODE = 0x10FFFF
FIRST_PLAIN_CODE = 0x40000  # From here on, Unicode has no letters, digits or spaces.
ANCHORS = {
    "AT_BEGINNING": (r"(?<![\s\S])", r"(?<![^\n])"),
    "AT_BEGINNING_STRING": (r"(?<![\s\S])",) * 2,
    "AT_END": (r"(?=\n?(?![\s\S]))", r"(?![^\n])"),
    "AT_END_STRING": (r"(?![\s\S])",) * 2,
    "AT_BOUNDARY": (r"(?<=\w)(?!\w)|(?<!\w)(?=\w)",) * 2,
    "AT_NON_BOUNDARY": (r"(?<=\w)(?=\w)|(?<!\w)(?!\w)",) * 2,
}


class Untranslatable(Exception):
    pass


@dataclass(eq=False)
class Characters:
    ascii: frozenset[int]
    others: tuple[tuple[int, int], ...]  # First and last codes.


class Look(NamedTuple):
    """Whether a pattern matches from `behind` characters back."""

    start: int
    behind: int


class Step(NamedTuple):
    """A DFA state: what it accepts, if anything, and the threads that wait for each set of characters."""

    accepts: int | None
    moves: tuple[tuple[Characters, int], ...]


class Test(NamedTuple):
    look: Look
    if_true: Step | Test
    if_false: Step | Test


class Nfa:
    def __init__(self) -> None:
        # ("accept", label), ("read", characters, next), ("split", first, second) or ("look", look, wanted, next).
        self.nodes: list[tuple[Any, ...]] = []
        self._states: dict[tuple[int, ...], Step | Test] = {}

    def add(self, regex: str, label: int) -> int:
        """Add a pattern, and give the node at which it starts."""
        parsed = _parser.parse(regex)
        return self._sequence(parsed, parsed.state.flags, self._node("accept", label))

    def alphabet(self) -> list[Characters]:
        return list(dict.fromkeys(node[1] for node in self.nodes if node[0] == "read"))

    def state(self, threads: tuple[int, ...]) -> Step | Test:
        if threads not in self._states:
            if len(self._states) > 4 * MOST_STATES:
                raise Untranslatable("needs too large an automaton")
            self._states[threads] = self._close(threads, {})
        return self._states[threads]

    def _close(self, threads: tuple[int, ...], known: dict[Look, bool]) -> Step | Test:
        moves: list[tuple[Characters, int]] = []
        seen, pending = set(), list(reversed(threads))
        while pending:
            if (number := pending.pop()) in seen:
                continue
            seen.add(number)
            match self.nodes[number]:
                case ("accept", label):
                    return Step(label, tuple(moves))
                case ("read", characters, following):
                    moves.append((characters, following))
                case ("split", first, second):
                    pending += [second, first]
                case ("look", look, _, _) if look not in known:
                    if len(known) > 8:
                        raise Untranslatable("has too many lookarounds at one place")
                    return Test(look, *(self._close(threads, known | {look: outcome}) for outcome in (True, False)))
                case ("look", look, wanted, following) if known[look] == wanted:
                    pending.append(following)
        return Step(None, tuple(moves))

    def _node(self, *node: Any) -> int:
        if len(self.nodes) > 20 * MOST_STATES:
            raise Untranslatable("needs too large an automaton")
        self.nodes.append(node)
        return len(self.nodes) - 1

    def _sequence(self, items: Any, flags: int, following: int) -> int:
        for operation, argument in reversed(list(items)):
            following = self._item(operation, argument, flags, following)
        return following

    def _item(self, operation: Any, argument: Any, flags: int, following: int) -> int:
        match str(operation):
            case "LITERAL" | "NOT_LITERAL" | "ANY" | "IN":
                members = tuple(argument) if isinstance(argument, list) else argument
                return self._node("read", _characters(operation, members, flags), following)
            case "BRANCH":
                *others, start = [self._sequence(branch, flags, following) for branch in argument[1]]
                for other in reversed(others):
                    start = self._node("split", other, start)
                return start
            case "SUBPATTERN":
                _, added, removed, body = argument
                kept = flags & ~(re.ASCII | re.UNICODE) if added & (re.ASCII | re.UNICODE) else flags
                return self._sequence(body, (kept | added) & ~removed, following)
            case "MAX_REPEAT" | "MIN_REPEAT":
                least, most, body = argument
                return self._repeat(least, most, body, flags, following, is_greedy=str(operation) == "MAX_REPEAT")
            case "POSSESSIVE_REPEAT" if argument[1] == _ops.MAXREPEAT and argument[2].getwidth() == (1, 1):
                no_more = self._item(_ops.ASSERT_NOT, (1, argument[2]), flags, following)
                return self._item(_ops.MAX_REPEAT, argument, flags, no_more)
            case "ASSERT" | "ASSERT_NOT":
                direction, body = argument
                look = Look(self._sequence(body, flags, self._node("accept", 0)), body.getwidth()[0] * (direction < 0))
                return self._node("look", look, str(operation) == "ASSERT", following)
            case "AT":
                spelled_out = _parser.parse(ANCHORS[str(argument)][bool(flags & re.MULTILINE)])
                return self._sequence(spelled_out, flags, following)
        raise Untranslatable(
            "has a backreference" if "GROUPREF" in str(operation) else "has an atomic or possessive group"
        )

    def _repeat(self, least: int, most: int, body: Any, flags: int, following: int, is_greedy: bool) -> int:
        def choice(again: int) -> tuple[Any, ...]:
            return ("split", again, following) if is_greedy else ("split", following, again)

        if most > 1 and body.getwidth()[0] == 0:  # `re` has rules of its own for a round that matches nothing.
            raise Untranslatable("repeats something that can be empty")
        start = following
        if most == _ops.MAXREPEAT:
            start = self._node()
            self.nodes[start] = choice(self._sequence(body, flags, start))
        else:
            for _ in range(most - least):
                start = self._node(*choice(self._sequence(body, flags, start)))
        for _ in range(least):
            start = self._sequence(body, flags, start)
        return start


@cache
def spells_only_numbers(regex: str, read: type[int | float]) -> bool:
    """Whether `int` or `float` takes every match. It is tried on their shapes, where "0" is any run of digits."""
    nfa = Nfa()

    def following(state: tuple[int, str]) -> list[tuple[int, str]]:
        number, shape = state
        match nfa.nodes[number]:
            case ("read", characters, after):
                if len(shape) > LONGEST_SHAPE:
                    raise ValueError
                float(f"{shape}0")  # Or it is the beginning of no number.
                return [(after, (shape + each).replace("00", "0")) for each in _samples(characters)]
            case ("split", *branches) | ("look", _, _, *branches):
                return [(each, shape) for each in branches]
        read(shape)
        return []

    try:
        return bool(reachable([(nfa.add(regex, 0), "")], following))
    except (ValueError, Untranslatable):
        return False


def _samples(characters: Characters) -> set[str]:
    samples = {"0" if chr(code).isdigit() else chr(code) for code in characters.ascii}
    for first, last in characters.others:
        samples.add("0" if all(chr(code).isdecimal() for code in range(first, last + 1)) else "?")
    return samples


@cache
def _characters(operation: Any, argument: Any, flags: int) -> Characters:
    """Ask `re` itself which characters an atom matches, so that classes and case folding are exactly its own."""
    state = _parser.State()
    state.flags = flags
    atom = _parser.SubPattern(state, [(operation, list(argument) if isinstance(argument, tuple) else argument)])
    runs = _compiler.compile(_parser.SubPattern(state, [(_ops.MAX_REPEAT, (1, _ops.MAXREPEAT, atom))]))
    in_ascii = frozenset(ord(character) for run in runs.findall(ASCII) for character in run)
    members = argument if isinstance(argument, tuple) else [(operation, argument)]
    codes = [code for _, member in members for code in (member if isinstance(member, tuple) else [member or 0])]
    if max(codes) >= 128 or any(kind == _ops.CATEGORY for kind, _ in members):
        last = FIRST_PLAIN_CODE if max(codes) < FIRST_PLAIN_CODE else LAST_CODE
        found = [(128 + run.start(), 127 + run.end()) for run in runs.finditer(_others_up_to(last))]
        return Characters(in_ascii, tuple((first, LAST_CODE if end == last else end) for first, end in found))
    # It names only ASCII, so all the rest fare alike, but for the few that fold into ASCII.
    starts = sorted({128, *FOLD_INTO_ASCII, *(code + 1 for code in FOLD_INTO_ASCII)})
    spans = zip(starts, [*starts[1:], LAST_CODE + 1], strict=True)
    return Characters(in_ascii, tuple((first, after - 1) for first, after in spans if runs.match(chr(first))))


@cache
def _others_up_to(last: int) -> str:
    from array import array

    return array("I", range(128, last + 1)).tobytes().decode("utf-32-le", "surrogatepass")
