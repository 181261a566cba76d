"""Entries that act on the world, through a host's objects or a plugin. Each runs once, on the state as it stands."""

from __future__ import annotations

from ..check.typed import Spec
from ..grammar import syntax_errors
from ..grammar.productions import START
from ..grammar.tree import Node
from ..ir.types import mentions
from ..render.locator import Locator
from ..text.errors import ParseError, UsageError
from ..text.source import Source
from ..vm.values import Block
from .runs import Stepped
from .setup import Setup
from .snapshots import Snapshot
from .timeline import Timeline, obstacle_to


class Mark:
    """A live run as it was between two entries."""

    def __init__(self, run: Stepped) -> None:
        machine = run.machine
        self.setup, self.statements = run.setup, machine.program
        self.snapshot: Snapshot = machine.guarded(machine.snapshot)
        self.obstacle = obstacle_to(self.snapshot, machine)

    def return_to(self, run: Stepped) -> None:
        """Put back all that can be put back."""
        run.machine.guarded(self.snapshot.restore)
        _adopt(run, self.setup, self.statements)
        run.forget_later_output()


def carry_on(run: Stepped, setup: Setup, entry: str) -> None:
    """Run the entry with which a setup's program ends."""
    machine = run.machine
    statements, is_new_program = _statements(run, setup.program.source, entry), len(setup.program.pieces) == 1
    if is_new_program or not machine.spec.uses_pc:
        machine.pc = 0
        machine.is_halted &= not is_new_program
    else:
        statements = [*machine.program, *statements]
    _adopt(run, setup, statements)
    machine.job.start_clock()
    run.timeline.forward(recovers=False)  # Recovering replays, and a failed entry is taken back whole anyway.


def handed_over(run: Stepped, setup: Setup) -> Stepped:
    """A run with another language or other params, that goes on from where this one has ended."""
    old, spec = run.machine, setup.language._spec
    if any(mentions(state.type, "Block") for state in old.spec.states):
        raise UsageError("the state holds code that has run already and cannot be replayed; use :reset first")
    types = {state.name: str(state.type) for state in spec.states}
    kept = {each.name: run.state[each.name] for each in old.spec.states if types.get(each.name) == str(each.type)}
    heir = Stepped(setup._replace(given_state={**setup.given_state, **kept}), run.listener)
    machine = heir.machine
    machine.parse()
    machine.program = machine.statements() if spec.uses_pc else []
    machine.pc = old.pc if old.spec.uses_pc else len(machine.program)
    machine.steps, machine.is_halted = old.steps, old.is_halted
    listener, heir.listener = heir.listener, lambda text: None
    machine.emit(run.output)
    heir.listener = listener
    _adopt(heir, setup, machine.program)
    return heir


def spans_entries(spec: Spec) -> bool:
    """Whether the language does something with a program as a whole, which it cannot do here."""
    outer, keys = {START}, set()
    for _ in range(2):  # `start`, and a rule that it merely names.
        productions = [each for each in spec.grammar.productions if each.rule in outer]
        keys |= {each.key for each in productions}
        alternatives = {each.children[0].name for each in productions if len(each.children) == 1}
        outer = alternatives if len(productions) == 1 else set()
    return bool(keys & spec.actions.keys()) or "run_source" in spec.effects.of(*spec.states.values())


def _adopt(run: Stepped, setup: Setup, statements: list[Block]) -> None:
    machine = run.machine
    machine.job.source, machine.program, machine.root = setup.program.source, statements, None
    run.setup = setup
    run.locator = Locator(machine.job.source.text)
    run.timeline = Timeline(machine)


def _statements(run: Stepped, source: Source, entry: str) -> list[Block]:
    """An entry as a program in itself if it can be, or else the parts that it adds to the whole."""
    machine, boundary = run.machine, len(source.text) - len(entry)
    try:
        machine.root = syntax_errors.parse(machine.spec.grammar, Source.of(entry, source.name))
    except ParseError:
        parts = _parts_after(machine.spec, syntax_errors.parse(machine.spec.grammar, source), boundary)
        return [Block(part, machine.call) for part in parts]
    for _, node in machine.root.walk():
        if isinstance(node, Node) and node.start >= 0:
            node.start += boundary
    return machine.statements()


def _parts_after(spec: Spec, root: Node, boundary: int) -> list[Node]:
    parts: list[Node] = []
    pending = [root]
    while pending:
        node = pending.pop()
        if node.start >= boundary:
            parts.append(node)
        elif node.production.key not in spec.actions:
            pending += (child for child in reversed(node.children) if isinstance(child, Node))
        elif any(
            (item.start if isinstance(item, Node) else item.start_pos or 0) >= boundary for _, item in node.walk()
        ):
            raise UsageError(f"this entry would be part of a {node.data} that has run already, and cannot run again")
    return parts
