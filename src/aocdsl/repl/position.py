"""Showing where a run stands in its source."""

from __future__ import annotations

from ..grammar.tree import Node
from ..job.job import TextOffset
from ..support.errors import EXCERPT_WIDTH, excerpt, inert
from ..vm.here import position_of
from .timeline import Timeline


def position(run: Timeline, width: int) -> str:
    """The step count, with the instruction that was run last and the one that comes next."""
    count, noun = f"{run.steps:,}", "step" if run.steps == 1 else "steps"
    lines = [f"step {count}" if run.upcoming else f"finished after {count} {noun}"]
    if run.is_in_result:
        return f"computing results, after {count} {noun}"
    if last := run.machine.meter.last:
        lines += _instruction(run, "last" if run.frame else "ran ", last, width)
    if isinstance(run.upcoming, Node):
        lines += _instruction(run, "next", run.upcoming, width)
    return "\n".join(lines)


def _instruction(run: Timeline, word: str, node: Node, width: int) -> list[str]:
    """A line of the program, over a caret and an action's name. If either wrapped, the caret would point elsewhere."""
    action = inert(run.machine.spec.on.actions[node.production.key].node.name)
    at = position_of(node) if node.start >= 0 else max(run.machine.position(), 0)
    place = run.job.place(at)
    margin = f"  {word} {place.line:>4} | "
    space = width - len(margin)
    length = EXCERPT_WIDTH if len(place.text) <= space else max(min(space, EXCERPT_WIDTH) - 2 * len("..."), 1)
    text, caret = (line.removeprefix("  ") for line in excerpt(place, length).split("\n"))
    goes_before = len(f"{caret} {action}") > space and len(f"{action} ^") <= len(caret)
    pointer = f"{action} ^".rjust(len(caret)) if goes_before else f"{caret} {action}"
    if isinstance(at, TextOffset):
        pointer = pointer + f" in {inert(place.file)}"
    return [margin + text, "| ".rjust(len(margin)) + pointer]
