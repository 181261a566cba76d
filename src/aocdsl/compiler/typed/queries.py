"""What asking for a result may do to the run that it is asked of."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property

from . import nodes as ir
from .calls import Calls
from .effects import changed_by
from .types import Atom, Type, atoms_within


class Queries:
    def __init__(self, calls: Calls) -> None:
        self._calls = calls

    def is_changing(self, query: ir.Function) -> bool:
        """Whether a query may leave the state, or another's answer, changed."""
        return query in self._changing

    def needs_own_run(self, result: ir.Function) -> bool:
        """Whether a result that another names could see, or leave, anything but the final state."""
        return any(result in self._reach(query, through_reruns=True) for query in self._changing)

    @cached_property
    def may_rerun_often(self) -> bool:
        """Whether a rerun stands in a loop or in a function, as that of a search does."""
        for function, nodes in self._calls.nodes.items():
            loops = [node for node in nodes if isinstance(node, ir.For | ir.Loop)]
            if any(isinstance(node, ir.Rerun) for node in (ir.walk(loops) if function.runs_once else nodes)):
                return True
        return False

    @cached_property
    def may_start_afresh(self) -> bool:
        nodes = (node for each in self._calls.nodes.values() for node in each)
        return any(
            isinstance(node, ir.Rerun) or (isinstance(node, ir.Answer) and self.needs_own_run(node.function))
            for node in nodes
        )

    @cached_property
    def _changing(self) -> set[ir.Function]:
        nodes = [node for each in self._calls.nodes.values() for node in each]
        variables = [node.variable for node in nodes if isinstance(node, ir.Load) and node.variable.storage == "run"]
        answers = {node.function for node in nodes if isinstance(node, ir.Answer)}
        held = set(atoms_within([*(each.slot.type for each in variables), *(each.result.type for each in answers)]))
        held |= set(atoms_within(state.slot.type for state in self._calls.program.states.values()))
        held = set(atoms_within(self._frames(held))) | held
        prints = self._calls.uses("run_output")

        def changes(node: ir.Node) -> bool:
            if isinstance(node, ir.Assign):
                return node.variable.storage == "run"
            if any(atom.root in held for atom in changed_by(node).values()):
                return True
            return isinstance(node, ir.Apply) and node.primitive.c in (
                "next_reading",
                "run_emit" if prints else "",
            )

        queries = {*self._calls.program.queries.values(), *answers}
        return {
            query for query in queries if any(changes(node) for each in self._reach(query) for node in self._here(each))
        }

    def _frames(self, atoms: Iterable[Atom]) -> Iterator[Type]:
        """What the generators among some atoms were given."""
        return (
            param.slot.type for atom in atoms for each in self._calls.generators.get(atom, ()) for param in each.params
        )

    def _here(self, function: ir.Function) -> list[ir.Node]:
        """A function's nodes, but for those that ask about another run or fill a new object."""
        nodes = self._calls.nodes[function]
        elsewhere = set(ir.walk(node.question for node in nodes if isinstance(node, ir.Rerun)))
        new = function.params[0] if function.name == "__init__" and function.params else None
        elsewhere |= {
            each for each in nodes if isinstance(each, ir.SetField) and getattr(each.owner, "variable", 0) is new
        }
        return [node for node in nodes if node not in elsewhere]

    def _reach(self, function: ir.Function, through_reruns: bool = False) -> set[ir.Function]:
        found: set[ir.Function] = set()
        pending = [function]
        while pending:
            if (each := pending.pop()) not in found:
                found.add(each)
                pending += self._calls.callees[each] if through_reruns else self._calls.called_by(self._here(each))
        return found
