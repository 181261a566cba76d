"""What running a piece of code may do, through everything that it calls."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from . import nodes as ir
from .primitives import Effect
from .program import Program
from .types import Atom, Type, atoms_within

HOOKED = {"__eq__": Effect.COMPARES, "__lt__": Effect.ORDERS, "__hash__": Effect.HASHES, "__repr__": Effect.SHOWS}
RELEASES, RAISES, NONE = Effect.RELEASES, Effect.RAISES, Effect.NONE


def is_shared(type_: Type) -> bool:
    """Whether values are, or hold, counted references."""
    for kind, atom in type_.items():
        if kind.form == "record" and len(type_) == 1:
            return any(is_shared(slot.type) for slot in atom.slots.values())
        if kind.is_on_heap or kind.form in ("str", "record"):
            return True
    return False


def changed_by(node: ir.Node) -> Type:
    """The type of the object that a node itself changes, if it changes one."""
    match node:
        case ir.SetField(owner=changed) | ir.For(source=changed):
            return changed.type
        case ir.Apply() if Effect.MUTATES in node.primitive.effects:
            return node.args[0].type
    return {}


class Effects:
    def __init__(self, program: Program, functions: list[ir.Function]) -> None:
        self._program, self._functions = program, functions
        self._generators: dict[Atom, list[ir.Function]] = {}
        for function in functions:
            if function.generator:
                self._generators.setdefault(function.generator.root, []).append(function)
        self._nodes = {function: function.nodes for function in functions}
        self._of_trees: dict[ir.Node, Effect] = {}
        self._callees = {each: {*self._called_by(nodes)} for each, nodes in self._nodes.items()}
        self._new = {
            node.alias
            for nodes in self._nodes.values()
            for node in nodes
            if isinstance(node, ir.Let) and isinstance(node.value, ir.Make)
        }
        self._effects = {each: self._own(nodes, _initialised(each)) for each, nodes in self._nodes.items()}
        callers: dict[ir.Function, list[ir.Function]] = {function: [] for function in functions}
        for function, callees in self._callees.items():
            for callee in callees:
                callers[callee].append(function)
        pending = list(functions)
        while pending:
            effects = self._effects[callee := pending.pop()]
            for caller in callers[callee] if effects else ():
                if effects not in self._effects[caller]:
                    self._effects[caller] |= effects
                    pending.append(caller)

    def of(self, *functions: ir.Function) -> Effect:
        effects = NONE
        for function in functions:
            effects |= self._effects[function]
        return effects

    def of_nodes(self, *trees: ir.Node) -> Effect:
        """Whether these may release or raise."""
        effects = NONE
        for tree in trees:
            if tree not in self._of_trees:
                self._of_trees[tree] = self.of_itself(tree) | self.of_nodes(*ir.children(tree))
            effects |= self._of_trees[tree]
        return effects

    def of_itself(self, node: ir.Node) -> Effect:
        """Without its operands."""
        return self._own([node]) | self.of_callees(node)

    def _own(self, nodes: list[ir.Node], initialised: ir.Variable | None = None) -> Effect:
        """Filling a new object frees nothing that was borrowed before it was made."""
        filled = (getattr(each, "variable", 0) for each in map(_filled, nodes) if each)
        refills = any(each not in self._new and each is not initialised for each in filled)
        return _own_effects(nodes) | RELEASES if refills else _own_effects(nodes)

    def of_callees(self, node: ir.Node) -> Effect:
        return self.of(*self._called_by([node], through_blocks=False)) | (
            self.of_actions if _runs_blocks(node) else NONE
        )

    def reads_node(self, action: ir.Function) -> bool:
        """Whether an action asks for `here` itself, as opposed to the actions of its Blocks."""
        return action in self._reading_node

    @cached_property
    def must_keep_node(self) -> bool:
        """Whether an action may ask for `here` after it has called a Block."""
        running = self.leading_to(_runs_blocks)
        return any(self.reads_node(each.function) and each.function in running for each in self._program.all_actions)

    @cached_property
    def _reading_node(self) -> set[ir.Function]:
        return self.leading_to(lambda node: isinstance(node, ir.Apply) and node.primitive.c == "m->node")

    def leading_to(self, is_wanted: Callable[[ir.Node], bool]) -> set[ir.Function]:
        """The functions that can get to such a node without calling a Block."""
        found = {function for function, nodes in self._nodes.items() if any(map(is_wanted, nodes))}
        pending = list(found)
        while pending:
            new = self._plain_callers[pending.pop()] - found
            found |= new
            pending += new
        return found

    @cached_property
    def _plain_callers(self) -> dict[ir.Function, set[ir.Function]]:
        callers: dict[ir.Function, set[ir.Function]] = {function: set() for function in self._functions}
        for function, nodes in self._nodes.items():
            for callee in self._called_by(nodes, through_blocks=False):
                callers[callee].add(function)
        return callers

    def of_resuming(self, generator: Type) -> Effect:
        return self.of(*self._resumed(generator))

    @cached_property
    def of_actions(self) -> Effect:
        return self.of(*(action.function for action in self._program.all_actions))

    @cached_property
    def calls(self) -> dict[ir.Function, list[ir.Function]]:
        """The function of each call that is written in each."""
        calling = ir.Call | ir.Answer
        return {
            each: [node.function for node in nodes if isinstance(node, calling)] for each, nodes in self._nodes.items()
        }

    @cached_property
    def bottomless(self) -> set[ir.Function]:
        """The functions whose calls may nest without limit, even if no Block is called."""
        verdicts: dict[ir.Function, bool] = {}

        def visit(function: ir.Function) -> bool:
            if function not in verdicts:
                verdicts[function] = True
                verdicts[function] = any([visit(callee) for callee in self.calls[function]])  # noqa: C419
            return verdicts[function]

        return set(filter(visit, self._functions))

    @cached_property
    def may_rerun_often(self) -> bool:
        """Whether a rerun stands in a loop or in a function, as that of a search does."""
        for function, nodes in self._nodes.items():
            loops = [node for node in nodes if isinstance(node, ir.For | ir.Loop)]
            if any(isinstance(node, ir.Rerun) for node in (ir.walk(loops) if function.runs_once else nodes)):
                return True
        return False

    @cached_property
    def may_start_afresh(self) -> bool:
        nodes = (node for each in self._nodes.values() for node in each)
        return any(
            isinstance(node, ir.Rerun) or (isinstance(node, ir.Answer) and self.needs_own_run(node.function))
            for node in nodes
        )

    def uses(self, c: str) -> bool:
        """Whether the primitive with this C is applied anywhere."""
        return c in self._applied

    @cached_property
    def _applied(self) -> set[str]:
        return {node.primitive.c for nodes in self._nodes.values() for node in nodes if isinstance(node, ir.Apply)}

    def is_changing(self, query: ir.Function) -> bool:
        """Whether a query may leave the state, or another's answer, changed."""
        return query in self._changing

    def needs_own_run(self, result: ir.Function) -> bool:
        """Whether a result that another names could see, or leave, anything but the final state."""
        return any(result in self._reach(query, through_reruns=True) for query in self._changing)

    @cached_property
    def _changing(self) -> set[ir.Function]:
        nodes = [node for each in self._nodes.values() for node in each]
        variables = [node.variable for node in nodes if isinstance(node, ir.Load) and node.variable.storage == "run"]
        answers = {node.function for node in nodes if isinstance(node, ir.Answer)}
        held = set(atoms_within([*(each.slot.type for each in variables), *(each.result.type for each in answers)]))
        held |= set(atoms_within(state.slot.type for state in self._program.states.values()))
        held = set(atoms_within(self._frames(held))) | held
        prints = self.uses("run_output")

        def changes(node: ir.Node) -> bool:
            if isinstance(node, ir.Assign):
                return node.variable.storage == "run"
            if any(atom.root in held for atom in changed_by(node).values()):
                return True
            return isinstance(node, ir.Apply) and node.primitive.c in (
                "next_reading",
                "run_emit" if prints else "",
            )

        queries = {*self._program.queries.values(), *answers}
        return {
            query for query in queries if any(changes(node) for each in self._reach(query) for node in self._here(each))
        }

    def _frames(self, atoms: Iterable[Atom]) -> Iterator[Type]:
        """What the generators among some atoms were given."""
        return (param.slot.type for atom in atoms for each in self._generators.get(atom, ()) for param in each.params)

    def _here(self, function: ir.Function) -> list[ir.Node]:
        """A function's nodes, but for those that ask about another run or fill a new object."""
        nodes = self._nodes[function]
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
                pending += self._callees[each] if through_reruns else self._called_by(self._here(each))
        return found

    def _resumed(self, generator: Type) -> list[ir.Function]:
        return [function for atom in generator.values() for function in self._generators.get(atom.root, ())]

    def _called_by(self, nodes: list[ir.Node], through_blocks: bool = True) -> Iterator[ir.Function]:
        for node in nodes:
            if isinstance(node, ir.Call | ir.Answer):
                yield node.function
            elif isinstance(node, ir.For):
                yield from self._resumed(node.source.type)
            elif isinstance(node, ir.Apply) and (effects := node.primitive.effects):
                yield from (
                    hook for (_, name), hook in self._program.hooks.items() if HOOKED.get(name, RAISES) in effects
                )
        if through_blocks and any(map(_runs_blocks, nodes)):
            yield from (action.function for action in self._program.all_actions)


def _initialised(function: ir.Function) -> ir.Variable | None:
    """The `self` of an `__init__`."""
    if function.name != "__init__" or not function.params or function.generator:
        return None
    is_kept = all(
        node.variable is not function.params[0] for node in function.nodes if isinstance(node, ir.Assign | ir.For)
    )
    return function.params[0] if is_kept else None


def _filled(node: ir.Node) -> ir.Expr | None:
    """The object in which a node may replace a reference."""
    if isinstance(node, ir.SetField) and any(is_shared(each.slot(node.name).type) for each in node.owner.type.values()):
        return node.owner
    if isinstance(node, ir.Call) and node.function.name == "__init__" and node.args:
        return node.args[0] if any(kind.form == "object" for kind in node.args[0].type) else None
    return None


def _runs_blocks(node: ir.Node) -> bool:
    return isinstance(node, ir.RunBlock) or (
        isinstance(node, ir.Apply) and Effect.RUNS_BLOCKS in node.primitive.effects
    )


def _own_effects(nodes: list[ir.Node]) -> Effect:
    effects = NONE
    for node in nodes:
        match node:
            case ir.Apply(primitive=primitive) if RELEASES in primitive.effects:
                if any(is_shared(slot.type) for atom in node.args[0].type.values() for slot in atom.slots.values()):
                    effects |= RELEASES
            case ir.Assign(variable=variable) if variable.storage == "run" and is_shared(variable.slot.type):
                effects |= RELEASES
            case ir.Raise(can_be_caught=True):
                effects |= RAISES
            case ir.Rerun() | ir.Answer():
                effects |= RELEASES
    return effects
