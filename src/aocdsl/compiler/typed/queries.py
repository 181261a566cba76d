"""What typed code may change: a result in the run that it is asked of, and a run in its plugins.

When unsure, the answer is that it may.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from ...support.graphs import reachable
from . import nodes as tree
from .calls import Calls
from .effects import changed_by
from .primitives import OUTPUT
from .types import AbstractValue, Type, abstracts_within

MAY_SHOW = ("run_emit", "python_call")
READING = ("__next__", "read", "readline", "readlines")
IN_PASSING = ("_LEFT", "_RETURNED")  # The library's, for a generator that is ending. Each is set before it is read.


class Queries:
    def __init__(self, calls: Calls) -> None:
        self._calls = calls

    def is_changing(self, query: tree.Function) -> bool:
        """Whether a query may leave the state, or another's answer, changed."""
        return query in self._changing

    def needs_own_run(self, result: tree.Function) -> bool:
        """Whether a result that another names could see, or leave, anything but the final state."""
        return result in reachable(self._changing, self._calls.callees.__getitem__)

    @cached_property
    def may_rerun_often(self) -> bool:
        """Whether a rerun stands in a loop or in a function, as that of a search does."""
        for function in self._calls.functions:
            nodes = function.nodes
            loops = [node for node in nodes if isinstance(node, tree.For | tree.Loop)]
            if any(isinstance(node, tree.Rerun) for node in (tree.walk(loops) if function.runs_once else nodes)):
                return True
        return False

    @cached_property
    def may_start_afresh(self) -> bool:
        return any(
            isinstance(node, tree.Rerun) or (isinstance(node, tree.Answer) and self.needs_own_run(node.function))
            for node in self._calls.nodes
        )

    def changed_after_start(self, variables: Iterable[tree.Variable]) -> list[tree.Variable]:
        """Those variables that anything but the top level of the library or of a plugin may assign or change."""
        program = self._calls.program
        running = replace(program, start=program.start[-1:]).functions()
        nodes = [node for function in running for node in self._here(function, with_reruns=True)]
        assigned = {node.variable for node in nodes if isinstance(node, tree.Assign)}
        changed = {abstract.root for node in nodes for abstract in changed_by(node).values()}
        return [each for each in variables if each in assigned or changed & self._held_by([each.slot.type])]

    @cached_property
    def _changing(self) -> set[tree.Function]:
        program, nodes = self._calls.program, self._calls.nodes
        variables = {node.variable for node in nodes if isinstance(node, tree.Load) and node.variable.storage == "run"}
        variables |= set(program.states.values()).union(*(each.defaults.values() for each in program.all_actions))
        variables -= self._in_passing()
        answers = {node.function for node in nodes if isinstance(node, tree.Answer)}
        held = self._held_by([*(each.slot.type for each in variables), *(each.result.type for each in answers)])
        steering = {"_next_reading", "_allow_depth"}
        if self._calls.uses(OUTPUT):
            steering.add("_emit")
        aliased = {node.alias: node.value for node in nodes if isinstance(node, tree.Let)}

        def is_held(value: tree.Expr) -> bool:
            if isinstance(value, tree.Load) and value.variable in aliased:
                return is_held(aliased[value.variable])
            if isinstance(value, tree.Apply) and value.primitive.spelling == "_as_python":
                return is_held(value.args[0])
            return isinstance(value, tree.Field) or _variable_of(value) in variables

        def changes(node: tree.Node, held: set[AbstractValue]) -> bool:
            if isinstance(node, tree.Assign):
                return node.variable.storage == "run"
            if isinstance(node, tree.Call) and node.function.name == "_python_next":  # It cannot be put back.
                return is_held(node.args[0])
            if isinstance(node, tree.Call) and node.function.path == "_TextFile." and node.function.name in READING:
                return any(abstract.root in held for abstract in node.args[0].type.values())
            if any(abstract.root in held for abstract in changed_by(node).values()):
                return True
            return isinstance(node, tree.Apply) and node.primitive.spelling in steering

        queries = {*program.queries.values(), *answers}
        reached = {query: [node for each in self._reach(query) for node in self._here(each)] for query in queries}
        changing = {query for query in queries if any(changes(node, held) for node in reached[query])}
        # What a cache learns stays true for as long as nothing else changes.
        others = held - self._pure_caches(held)
        return changing if any(changes(node, others) for query in changing for node in reached[query]) else set()

    def _in_passing(self) -> set[tree.Variable]:
        nodes = (node for each in self._calls.functions if each.is_library for node in each.nodes)
        return {node.variable for node in nodes if isinstance(node, tree.Load) and node.variable.name in IN_PASSING}

    def _pure_caches(self, held: set[AbstractValue]) -> set[AbstractValue]:
        """Those of `functools` with their tables of answers, unless the code could tell a hit from a miss."""
        caches = {each for each in held if "functools._Cached" in each.kind.lineage}
        methods = [each for each in self._calls.functions if each.is_library and each.path.startswith("_Cached")]
        if not caches or any(each.name == "cache_info" for each in methods):
            return set()
        nodes = (node for method in methods for each in self._reach(method) for node in each.nodes)
        if any(isinstance(node, tree.Apply) and node.primitive.c in MAY_SHOW for node in nodes):
            return set()
        tables = {table.root for each in caches for table in each.slot("_answers").type.values()}
        written = (node for each in self._calls.functions if not each.is_library for node in each.nodes)
        used = {each.root for node in written if isinstance(node, tree.Expr) for each in node.type.values()}
        return caches | (tables - used)

    def _held_by(self, types: list[Type]) -> set[AbstractValue]:
        """The abstract values of some types and of all that they hold, which for a generator is its variables."""
        held: set[AbstractValue] = set()
        while new := abstracts_within(types) - held:
            held |= new
            frames = [each for abstract in new for each in self._calls.generators.get(abstract, ())]
            assigned = (node for each in frames for node in each.nodes if isinstance(node, tree.Assign | tree.For))
            variables = [*(node.variable for node in assigned), *(param for each in frames for param in each.params)]
            types = [variable.slot.type for variable in variables]
        return held

    def _here(self, function: tree.Function, with_reruns: bool = False) -> list[tree.Node]:
        """A function's nodes, but for those that ask about another run or fill a new object."""
        nodes = function.nodes
        reruns = () if with_reruns else (node.question for node in nodes if isinstance(node, tree.Rerun))
        elsewhere = set(tree.walk(reruns))
        if function in self._constructors:
            stores = (node for node in nodes if isinstance(node, tree.SetField))
            elsewhere |= {node for node in stores if _variable_of(node.owner) is function.params[0]}
        return [node for node in nodes if node not in elsewhere]

    @cached_property
    def _constructors(self) -> set[tree.Function]:
        """The `__init__`s that are only ever given an object which has just been made."""
        nodes = self._calls.nodes
        assigned = {node.variable for node in nodes if isinstance(node, tree.Assign | tree.For)}
        found = {each for each in self._calls.functions if each.name == "__init__" and each.params}
        found = {each for each in found if not each.generator and each.params[0] not in assigned}
        calls = [node for node in nodes if isinstance(node, tree.Call) and node.function in found]
        lets = [node for node in nodes if isinstance(node, tree.Let)]
        while True:
            new: set[tree.Variable | None] = {each.params[0] for each in found}
            for let in lets:
                if isinstance(let.value, tree.Make) or _variable_of(let.value) in new:
                    new.add(let.alias)
            again = {call.function for call in calls if _variable_of(call.args[0]) not in new} & found
            if not again:
                return found
            found -= again

    def _reach(self, function: tree.Function) -> set[tree.Function]:
        return reachable([function], lambda each: self._calls.called_by(self._here(each)))


def _variable_of(value: tree.Expr) -> tree.Variable | None:
    return value.variable if isinstance(value, tree.Load) else None
