"""What the debugger's commands do: moving a run, and showing where it has come to.

A run that is paused before a step moves by steps, and one that is paused before a line of code moves by lines.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from typing import Any

from ..console.printing import result_line
from ..grammar import tree
from ..job.streams import as_host
from ..job.tracebacks import code_lines, frame_lines
from ..render.brief import brief
from ..render.figures import clipped
from ..support.errors import UsageError, inert
from ..support.lines import LineIndex
from ..vm.failures import open_frames
from .changes import changes, outline
from .code_lines import CodeLines, LineWatch, line_of, variables_of
from .conversation import Conversation
from .position import position
from .questions import Condition, examine
from .timeline import Timeline, Watch


def step(conversation: Conversation, steps: int) -> None:
    with _moving(conversation) as run:
        if not run.frame:
            run.forward(steps)
        elif steps:
            counted = count(1)
            run.forward(0, line_watch=LineWatch(CodeLines(run.machine.spec).all, lambda _: next(counted) == steps))


def back(conversation: Conversation, steps: int) -> None:
    with _moving(conversation, needs_pause=False) as run:
        run.back(steps)


def until(conversation: Conversation, expression: str) -> None:
    with _moving(conversation) as run:
        condition = Condition(run, expression)
        try:
            if run.frame:
                run.forward(line_watch=LineWatch(CodeLines(run.machine.spec).all, condition))
            else:
                run.forward(watch=condition)
            if not run.upcoming and not conversation.workspace.within_limits(condition) and not condition.problem:
                conversation.note("the run ended before the expression held")
        finally:
            if condition.problem:
                conversation.note(f"the expression cannot be computed: {condition.problem}")


def go_on(conversation: Conversation) -> None:
    """With a breakpoint in the language's code, the run goes on into its results."""
    lines, code = conversation.breakpoints, conversation.code_breakpoints
    with _moving(conversation, needs_pause=not code) as run:
        line_in_program = LineIndex(run.job.source.text).line_of
        if code and not (run.results_due or run.is_in_result):
            _expect_results(conversation, run, conversation.language.interface.shown_results)
        watch = _arriving(run, line_in_program, lines) if lines else None
        run.forward(watch=watch, line_watch=LineWatch(code) if code else None)
        _examine_results(run)
        if run.upcoming:
            at = line_of(run.frame) if run.frame else f"line {line_in_program(run.machine.position())}"
            conversation.say(inert(f"breakpoint at {at}"))


def enter_results(conversation: Conversation, names: list[str]) -> None:
    """Compute results of a program that has ended, as far as a breakpoint."""
    run = conversation.workspace.stepped()
    _expect_results(conversation, run, names)
    _examine_results(run)
    if run.frame:
        conversation.say("\n".join([inert(f"breakpoint at {line_of(run.frame)}"), *_place(conversation, run)]))


def where(conversation: Conversation) -> None:
    if not (run := conversation.workspace.paused):
        raise UsageError("the run is not paused; :back goes back into it")
    frames = frame_lines(open_frames(run.machine.meter.frames), run.job.place)
    callers = code_lines(CodeLines(run.machine.spec).calls(run.frame))[1:] if run.frame else []
    conversation.say("\n".join([*_place(conversation, run), *(f"  {line}" for line in (*callers, *frames))]))


def list_breakpoints(conversation: Conversation) -> None:
    listed = [inert(str(line)) for line in sorted(conversation.code_breakpoints)]
    if conversation.breakpoints:
        listed.insert(0, f"line {', '.join(map(str, sorted(conversation.breakpoints)))}")
    conversation.say(f"breakpoints: {', '.join(listed)}" if listed else "no breakpoints")


def require_instruction(conversation: Conversation, line: int) -> None:
    language, source = conversation.language, conversation.workspace.setup.program.source
    line_of = LineIndex(source.text).line_of
    if not 0 < line <= (last := line_of(len(source.text))):
        raise UsageError(f"there is no line {line}; the program has {last:,}")
    nodes = (node for _, node in language.parse(source).walk() if isinstance(node, tree.Node))
    starts = (node.start for node in nodes if node.start >= 0 and node.production.key in language.spec.on.actions)
    if line not in map(line_of, starts):
        raise UsageError(f"no instruction starts on line {line}")


@contextmanager
def _moving(conversation: Conversation, needs_pause: bool = True) -> Iterator[Timeline]:
    """Show where a move ends and what it changed, also if it stops early."""
    workspace = conversation.workspace
    if not workspace.setup.program.pieces:
        raise UsageError("there is no program to step through; enter one, or :load one")
    if needs_pause and not workspace.paused:
        raise UsageError("the program has finished; :back goes back into it")
    run = workspace.stepped()
    before, began, is_done = workspace.within_limits(lambda: outline(conversation.visible_state())), run.steps, False
    try:
        yield run
        is_done = True
    finally:
        if is_done or run.steps != began:
            words, pictured = workspace.within_limits(lambda: changes(before, conversation.visible_state()))
            conversation.show_state(pictured)
            conversation.say("\n".join([*_place(conversation, run), *words]))


def _place(conversation: Conversation, run: Timeline) -> list[str]:
    """The position, and at a line of code that line with the variables of its call."""
    width = conversation.transcript.width
    lines = [position(run, width)]
    if frame := run.frame:
        lines.append(f"  {code_lines(CodeLines(run.machine.spec).calls(frame)[:1])[0]}")
        lines += conversation.workspace.within_limits(lambda: _listed(variables_of(frame), width))
    return lines


def _listed(variables: dict[str, Any], width: int) -> list[str]:
    """As many on a line as fit."""
    lines: list[str] = []
    for name, value in variables.items():
        text = clipped(f"    {name} = {brief(value)}", width)
        if lines and len(lines[-1] + text) <= width:
            lines[-1] += text
        else:
            lines.append(text)
    return lines


def _expect_results(conversation: Conversation, run: Timeline, names: list[str]) -> None:
    parts = {name: conversation.language.interface.parts.get(name, (name, None)) for name in names}

    def show(computed: str, value: Any) -> None:
        for name, (whole, index) in parts.items():
            if whole == computed:
                as_host(conversation.say, result_line(name, value if index is None else value[index]))

    def compute(name: str) -> None:
        examine(run, name, partial(show, name), LineWatch(conversation.code_breakpoints))

    run.results_due = [partial(compute, whole) for whole in dict(parts.values())]


def _examine_results(run: Timeline) -> None:
    while run.results_due and not run.upcoming:
        run.results_due.pop(0)()


def _arriving(run: Timeline, line_at: Callable[[int], int], lines: set[int]) -> Watch:
    """A watch that pauses when the run comes to one of these lines, from another or by going round again."""
    first, current = run.upcoming, line_at(run.machine.position())

    def arrives(node: tree.Node) -> bool:
        nonlocal first, current
        if isinstance(node, tree.TextNode):  # Breakpoints are lines of the program.
            return False
        line = line_at(run.machine.position())
        if line == current and node is not first:
            return False
        first, current = node, line
        return line in lines

    return arrives
