"""The one generic visitor. It walks an AST children first, with an explicit stack, and knows no language.

A walk gives a runner: a function that calls the actions in order, each with its tokens already read. So a block or a
statement that runs a million times is walked once.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

from ..grammar.grammar import Grammar
from ..grammar.tree import Node
from ..job.room import widen
from ..language.binding import Action, Pass
from .blocks import Runner, block_of
from .here import Sites
from .meter import Failure, Meter

# Called before each action with its node, its name and its arguments.
StepListener = Callable[[Node, str, list[Any]], None]

RUNNER_FILE = "<visitor>"
READERS: dict[str, Callable[[str], Any]] = {"int": int, "float": float, "str": str}
WIDENED = {"float": (int, bool), "int": (bool,)}


class Part(NamedTuple):
    """What visiting a child comes to."""

    run: Runner | None  # None if that calls no action.
    has_value: bool = False  # The value is the runner's, unless there is a token.
    token: Any = None
    lacks: str = ""  # The label of a node that has no value, and no action that could give it one.


class Slot(NamedTuple):
    """A stage of calling an action: a "constant" argument, a "computed" one, or an "effect" between them."""

    kind: str
    content: Any
    name: str = ""  # Of an argument that is passed by name.


class Visitor:
    def __init__(
        self,
        grammar: Grammar,
        actions: Pass,
        numbers: dict[str, int],
        table: list[Callable[..., Any]],
        meter: Meter,
        sites: Sites | None,
        on_step: StepListener | None,
    ) -> None:
        """`numbers` says where in `table` each action is, by its name. Each run puts its own functions there."""
        self._pass, self._numbers, self._table = actions, numbers, table
        self._meter, self._sites, self._on_step = meter, sites, on_step
        self._readers = {name: READERS[terminal.value_type] for name, terminal in grammar.terminals.items()}

    def runner(self, root: Any) -> Runner:
        """The runner of a node or a token. It gives that child's value, or None if it has none."""
        outcome: list[Part] = []
        stack: list[tuple[Any, Iterator[Any], list[Part]]] = [(None, iter([root]), outcome)]
        actions, nearby = self._pass.actions, 0
        while stack:
            node, children, parts = stack[-1]
            for child in children:
                if isinstance(child, Node):
                    stack.append((child, iter(child.children), []))
                    nearby = max(nearby, child.start)
                    if not len(stack) % 1024:  # Runners nest as deeply as nodes do.
                        widen(self._meter.frames_needed + 2 * len(stack))
                    break
                parts.append(Part(None, True, child))
            else:
                stack.pop()
                if stack:
                    action = actions.get(node.production.key)
                    stack[-1][2].append(self._call(node, action, parts, nearby) if action else _pass_on(node, parts))
        return self._giver(outcome[0], None)

    def _call(self, node: Node, action: Action, parts: list[Part], nearby: int) -> Part:
        at = self._sites.of(node, nearby) if self._sites else node.start if node.start >= 0 else None
        try:
            slots = self._bind(node, action, parts)
        except Failure as misfit:  # It is an error only if the run gets here.
            slots = [Slot("effect", _in_order(parts)), Slot("effect", self._failing(misfit, at))]
        number = self._numbers[action.node.name]
        is_counted, is_watched = self._meter.steps_left is not None, self._on_step is not None
        make = _factory(tuple((kind, name) for kind, _, name in slots), at is not None, is_counted, is_watched)
        tell = self._tell if is_watched else None
        run = make(self._meter, at, self._table, number, node, tell, *(slot.content for slot in slots))
        return Part(run, action.signature.gives_value)

    def _bind(self, node: Node, action: Action, parts: list[Part]) -> list[Slot]:
        signature, slots = action.signature, []
        fixed, filled, rest = signature.fixed, 0, []
        for part in parts:
            if filled == fixed and signature.has_rest:
                rest.append(part)
            elif filled < fixed and (part.has_value or signature.blocks[filled]):
                slots += self._argument(node, action, filled, part)
                filled += 1
            else:
                slots += self._passed_over(node, action, part)
        if filled < signature.required:
            raise _unfinished(action, parts)
        return slots + self._bind_rest(node, action, rest) if signature.has_rest else slots

    def _bind_rest(self, node: Node, action: Action, parts: list[Part]) -> list[Slot]:
        signature, last = action.signature, list[Slot]()
        fixed, after = signature.fixed, list(enumerate(signature.after, signature.fixed + 1))
        if after:  # Those with defaults go without, from the right, if there are too few children.
            offered = len(parts) if True in signature.blocks[fixed:] else sum(part.has_value for part in parts)
            del after[max(offered, signature.required_after) :]
        while after and parts:
            part, (position, name) = parts.pop(), after[-1]
            if part.has_value or signature.blocks[position]:
                last[:0] = self._argument(node, action, position, part, name)
                after.pop()
            else:
                last[:0] = self._passed_over(node, action, part)
        if after:
            raise _unfinished(action, parts)
        takes_all, items = signature.blocks[fixed], []
        for part in parts:
            is_item = takes_all or part.has_value
            items += self._argument(node, action, fixed, part) if is_item else self._passed_over(node, action, part)
        assert action.node.args.vararg
        return [Slot("computed", _gatherer(items), action.node.args.vararg.arg), *last]

    def _passed_over(self, node: Node, action: Action, part: Part) -> list[Slot]:
        if (node.production.key, part.lacks) in self._pass.shapes.holes:
            raise _unfinished(action, [part])
        return [Slot("effect", part.run)] if part.run else []

    def _argument(self, node: Node, action: Action, position: int, part: Part, name: str = "") -> list[Slot]:
        conversion = action.signature.conversions[position]
        if action.signature.blocks[position]:
            return [Slot("constant", block_of(self._giver(part, conversion), self._meter), name)]
        if part.token is None:
            return [Slot("computed", self._giver(part, conversion), name)]
        effects = [Slot("effect", part.run)] if part.run else []
        read, text = self._reader(part.token, conversion), str(part.token.value)
        try:
            return [*effects, Slot("constant", read(text), name)]
        except ValueError as error:
            from ..job.wording import explain

            return [*effects, Slot("effect", self._failing(Failure(explain(error)), node.start))]

    def _giver(self, part: Part, conversion: str | None) -> Runner:
        """A runner that gives a part's value, as an annotation wants it."""
        run = part.run or _nothing
        if part.token is not None:
            read, text = self._reader(part.token, conversion), str(part.token.value)
            return lambda: (run(), read(text))[1]
        if not part.has_value and conversion:
            problem = f"{part.lacks} has no action yet" if part.lacks else f"this block gives no {conversion}"
            return _in_order([part, Part(self._failing(Failure(problem), None))])
        if conversion not in WIDENED:
            return run
        narrower, convert = WIDENED[conversion], READERS[conversion]
        return lambda: convert(value) if type(value := run()) in narrower else value

    def _reader(self, token: Any, conversion: str | None) -> Callable[[str], Any]:
        return READERS[conversion] if conversion else self._readers.get(token.type, str)

    def _failing(self, failure: Failure, at: Any) -> Runner:
        def run() -> None:
            self._meter.at = self._meter.at if at is None else at
            self._meter.end(Failure(*failure.args))

        return run

    def _tell(self, node: Node, /, *arguments: Any, **named: Any) -> None:
        assert self._on_step
        action = self._pass.actions[node.production.key]
        absent = [None] * (action.signature.fixed - len(arguments))
        self._on_step(node, action.node.name, [*arguments, *absent, *named.values()])


def _nothing() -> None:
    pass


def _unfinished(action: Action, parts: list[Part]) -> Failure:
    lacking = next((part.lacks for part in parts if part.lacks), "one of its children")
    return Failure(f"{action.node.name} needs a value from {lacking}, which has no action yet")


def _in_order(parts: list[Part]) -> Runner:
    runners = [part.run for part in parts if part.run]

    def run() -> None:
        for each in runners:
            each()

    return runners[0] if len(runners) == 1 and not any(part.has_value and part.run for part in parts) else run


def _pass_on(node: Node, parts: list[Part]) -> Part:
    """A node with no action gives its one value, or drops them all."""
    if len(parts) == 1:
        return parts[0]
    valued = [index for index, part in enumerate(parts) if part.has_value]
    effects = _in_order(parts) if any(part.run for part in parts) else None
    if len(valued) != 1:
        is_named = valued or not parts
        return Part(effects, lacks=node.production.label if is_named else max(part.lacks for part in parts))
    giver = parts[valued[0]]
    if giver.token is not None or sum(part.run is not None for part in parts) == 1:
        return giver if giver.token is None else giver._replace(run=effects)
    before, give, after = _in_order(parts[: valued[0]]), giver.run or _nothing, _in_order(parts[valued[0] + 1 :])
    return Part(lambda: (before(), give(), after())[1], True)


def _gatherer(items: list[Slot]) -> Runner:
    """What makes the list of `*rest`, afresh for each call."""
    contents, kinds = [item.content for item in items], {item.kind for item in items}
    if kinds <= {"constant"}:
        return contents.copy

    def gather() -> list[Any]:
        values = []
        for kind, content, _ in items:
            value = content if kind == "constant" else content()
            if kind != "effect":
                values.append(value)
        return values

    return gather


@cache
def _factory(shape: tuple[tuple[str, str], ...], moves: bool, counts: bool, tells: bool) -> Callable[..., Runner]:
    """What makes the runner for an action whose slots have these kinds and names. Written out, it needs no loop."""
    stages = [f"v{index} = s{index}()" for index, (kind, _) in enumerate(shape) if kind != "constant"]
    arguments = ", ".join(
        f"{name}{'=' * bool(name)}{'s' if kind == 'constant' else 'v'}{index}"
        for index, (kind, name) in enumerate(shape)
        if kind != "effect"
    )
    lines = [*stages, *["meter.at = at"] * moves, *["meter.tick()"] * counts]
    if tells:
        lines += [f"if meter.actions >= meter.watched_from: tell(node, {arguments})"]
        lines += ["meter.actions += 1", "meter.last = node"]
    slots = "".join(f", s{index}" for index in range(len(shape)))
    body = "\n  ".join([*lines, f"return table[number]({arguments})"])
    text = f"def make(meter, at, table, number, node, tell{slots}):\n def run():\n  {body}\n return run"
    namespace: dict[str, Any] = {}
    exec(compile(text, RUNNER_FILE, "exec"), namespace)
    return namespace["make"]  # type: ignore[no-any-return]
