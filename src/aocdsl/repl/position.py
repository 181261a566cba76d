"""Showing where a run stands in its source."""

from __future__ import annotations

from ..grammar.tree import Node
from ..text.errors import EXCERPT_WIDTH, Place, excerpt, inert
from .runs import Stepped
from .stepper import Stepper


def position(run: Stepped, width: int) -> str:
    """The step count, with the instruction that was run last and the one that comes next."""
    machine = run.machine
    count = f"{machine.steps:,}"
    lines = [f"step {count}" if machine.upcoming else f"finished after {count} step{'s' * (machine.steps != 1)}"]
    if machine.last:
        lines += _instruction(machine, "ran ", *machine.last, width)
    if machine.upcoming:
        lines += _instruction(machine, "next", machine.upcoming, machine.at, width)
    return "\n".join(lines)


def _instruction(machine: Stepper, word: str, node: Node, offset: int, width: int) -> list[str]:
    """A line of the program, over a caret and an action's name. If either wrapped, the caret would point elsewhere."""
    action = inert(machine.spec.actions[node.production.key].function.name)
    place = machine.job.source.place(max(offset, 0))
    margin = f"  {word} {place.line:>4} | "
    room = width - len(margin)
    text, caret = (line.removeprefix("  ") for line in excerpt(_trimmed(place, room)).split("\n"))
    goes_before = len(f"{caret} {action}") > room and len(f"{action} ^") <= len(caret)
    pointer = f"{action} ^".rjust(len(caret)) if goes_before else f"{caret} {action}"
    return [margin + text, "| ".rjust(len(margin)) + pointer]


def _trimmed(place: Place, room: int) -> Place:
    """A place with only as much of its line as there is room for."""
    if len(place.text) <= room:
        return place
    length = max(min(room, EXCERPT_WIDTH) - 2 * len("..."), 1)
    start = max(0, min(place.column - 1 - length // 2, len(place.text) - length))
    before, after = "..." * (start > 0), "..." * (start + length < len(place.text))
    text = before + place.text[start : start + length] + after
    return place._replace(text=text, column=place.column - start + len(before))
