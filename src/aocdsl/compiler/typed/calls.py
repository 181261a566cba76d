"""Which functions may call which: by name, by resuming a generator, through a container, or through a Block."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property

from ...support.graphs import reachable
from . import nodes as tree
from .primitives import CURRENT_NODE, Effect, Primitive
from .program import CALLING, Program
from .types import PYTHON, AbstractValue, Type

Graph = dict[tree.Function, set[tree.Function]]
CALLED_BY_PYTHON = ("__call__", "__python__", "constant")
HOOKED = {"__eq__": Effect.COMPARES, "__lt__": Effect.ORDERS, "__hash__": Effect.HASHES, "__repr__": Effect.SHOWS}


class Calls:
    def __init__(self, program: Program) -> None:
        self.program, self.functions = program, program.functions()
        self.generators: dict[AbstractValue, list[tree.Function]] = {}
        for function in self.functions:
            if function.generator:
                self.generators.setdefault(function.generator.root, []).append(function)
        self._hooks_of = cache(self._find_hooks)
        self.nodes = [node for function in self.functions for node in function.nodes]
        self.callees = {each: {*self.called_by(each.nodes)} for each in self.functions}

    def called_by(self, nodes: list[tree.Node], through_blocks: bool = True) -> Iterator[tree.Function]:
        for node in nodes:
            if isinstance(node, CALLING):
                yield node.function
            elif isinstance(node, tree.For):
                yield from self.resumed(node.source.type)
            elif isinstance(node, tree.Apply):
                yield from self._hooks_of(node.primitive)
        if through_blocks and any(map(runs_blocks, nodes)):
            yield from (action.function for action in self.program.all_actions)

    def _find_hooks(self, primitive: Primitive) -> list[tree.Function]:
        """The special methods that a primitive may call."""
        hooks, effects = self.program.hooks.items(), primitive.effects
        found = [hook for (_, name), hook in hooks if name in HOOKED and HOOKED[name] in effects]
        if Effect.CALLS_PYTHON in effects:
            found += (hook for (_, name), hook in hooks if name in CALLED_BY_PYTHON)
        return found

    def resumed(self, generator: Type) -> list[tree.Function]:
        return [function for abstract in generator.values() for function in self.generators.get(abstract.root, ())]

    def uses(self, primitive: Primitive) -> bool:
        return primitive in self._primitives

    @cached_property
    def _primitives(self) -> set[Primitive]:
        return {node.primitive for node in self.nodes if isinstance(node, tree.Apply)}

    @cached_property
    def new_objects(self) -> set[tree.Variable]:
        """The temporaries that hold what has only just been made."""
        return {node.alias for node in self.nodes if isinstance(node, tree.Let) and isinstance(node.value, tree.Make)}

    @cached_property
    def uses_python(self) -> bool:
        return PYTHON in self.program.raised.type

    @cached_property
    def direct(self) -> dict[tree.Function, list[tree.Function]]:
        """The function of each call that is written in each."""
        return {each: [node.function for node in each.nodes if isinstance(node, CALLING)] for each in self.functions}

    @cached_property
    def may_recurse(self) -> set[tree.Function]:
        """The functions whose calls may nest without limit, even if no Block is called."""
        verdicts: dict[tree.Function, bool] = {}

        def visit(function: tree.Function) -> bool:
            if function not in verdicts:
                verdicts[function] = True
                verdicts[function] = any([visit(callee) for callee in self.direct[function]])  # noqa: C419
            return verdicts[function]

        return set(filter(visit, self.functions))

    def reads_node(self, action: tree.Function) -> bool:
        """Whether an action asks for `here` itself, as opposed to the actions of its Blocks."""
        return action in self._reading_node

    @cached_property
    def must_keep_node(self) -> bool:
        """Whether an action or a result may ask for `here` after a Block has been called."""
        running, reading, queries = self.leading_to(runs_blocks), self._reading_node, self.program.queries.values()
        in_an_action = any(each.function in running & reading for each in self.program.all_actions)
        return in_an_action or (not running.isdisjoint(queries) and not reading.isdisjoint(queries))

    @cached_property
    def _reading_node(self) -> set[tree.Function]:
        return self.leading_to(lambda node: isinstance(node, tree.Apply) and node.primitive is CURRENT_NODE)

    def leading_to(self, is_wanted: Callable[[tree.Node], bool]) -> set[tree.Function]:
        """The functions that can get to such a node without calling a Block."""
        found = (function for function in self.functions if any(map(is_wanted, function.nodes)))
        return reachable(found, self._plain_callers.__getitem__)

    def line_of(self, node: tree.Node) -> tree.Line | None:
        """The user's line that a node is on, or else one that leads to it through the library."""
        for function in self.functions:
            if node in function.nodes and not function.is_library:
                before = function.nodes[: function.nodes.index(node) + 1]
                return next((each.line for each in reversed(before) if each.line), None)
        inside = reachable(
            (each for each in self.functions if node in each.nodes),
            lambda each: (caller for caller in self._plain_callers[each] if caller.is_library),
        )
        outside = (each for function in self.functions if not function.is_library for each in function.nodes)
        call = next((each for each in outside if isinstance(each, tree.Call) and each.function in inside), None)
        return self.line_of(call) if call else None

    def entered_by(self, function: tree.Function) -> tree.Function:
        """The library's function that the user has called, and that has led to this one of the library's."""
        met = [function]
        while callers := [each for each in self._plain_callers[met[-1]] if each.is_library and each not in met]:
            if not (calling := [each for each in callers if met[-1] in self.direct[each]]):
                break
            met.append(min(calling, key=lambda each: each.name))
        return met[-1]

    def with_callers(self, functions: Iterable[tree.Function]) -> set[tree.Function]:
        """Some functions, and all that may lead to them in any way."""
        return reachable(functions, self._callers.__getitem__)

    @cached_property
    def _callers(self) -> Graph:
        return self._reversed(self.callees.__getitem__)

    @cached_property
    def _plain_callers(self) -> Graph:
        return self._reversed(lambda function: self.called_by(function.nodes, through_blocks=False))

    def _reversed(self, callees_of: Callable[[tree.Function], Iterable[tree.Function]]) -> Graph:
        callers: Graph = {function: set() for function in self.functions}
        for function in self.functions:
            for callee in callees_of(function):
                callers[callee].add(function)
        return callers


def runs_blocks(node: tree.Node) -> bool:
    return isinstance(node, tree.RunBlock) or (
        isinstance(node, tree.Apply) and Effect.RUNS_BLOCKS in node.primitive.effects
    )
