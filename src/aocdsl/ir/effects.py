"""What running a piece of code may do, through everything that it calls."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator

from . import nodes as ir
from .primitives import MUTATING, SHRINKING
from .types import Type, is_shared

FRESH = {"list_copy", "list_repeat", "list_slice", "list_concat", "list_range", "dict_copy", "str_encode", "str_split"}

# A fact is one of these words, the name of a primitive, ("reads", state), ("assigns", state) or ("mutates", type).
RELEASES = "releases"  # May let go of a value that a caller has only borrowed.
UNBOUNDED = "unbounded"  # May take far longer than the program's length suggests.
RERUNS = "reruns"

Facts = set[Hashable]


class Effects:
    def __init__(self, actions: Iterable[ir.Function]) -> None:
        self._actions = list(actions)
        self._direct: dict[ir.Function, tuple[Facts, set[ir.Function]]] = {}
        self._reached: dict[tuple[ir.Function, bool], set[ir.Function]] = {}

    def of(self, *functions: ir.Function, through_blocks: bool = True) -> Facts:
        reached = {each for function in functions for each in self.reach(function, through_blocks)}
        return {fact for each in reached for fact in self._scan(each)[0]}

    def of_node(self, node: ir.Node) -> Facts:
        facts, callees = self._examine(list(node.walk()), None)
        return facts | self.of(*callees, *(self._actions if "run_block" in facts else []))

    def reach(self, function: ir.Function, through_blocks: bool = True) -> set[ir.Function]:
        """A function and all that it may call."""
        if (function, through_blocks) not in self._reached:
            found, pending = set(), [function]
            while pending:
                if (each := pending.pop()) not in found:
                    found.add(each)
                    facts, callees = self._scan(each)
                    pending += [*callees, *(self._actions if through_blocks and "run_block" in facts else [])]
            self._reached[function, through_blocks] = found
        return self._reached[function, through_blocks]

    def is_recursive_call(self, caller: ir.Function, callee: ir.Function) -> bool:
        return caller in self.reach(callee, through_blocks=False)

    def is_recursive(self, function: ir.Function) -> bool:
        return any(self.is_recursive_call(function, callee) for callee in self._scan(function)[1])

    def _scan(self, function: ir.Function) -> tuple[Facts, set[ir.Function]]:
        if function not in self._direct:
            self._direct[function] = self._examine(list(function.walk()), function)
        return self._direct[function]

    def _examine(self, nodes: list[ir.Node], function: ir.Function | None) -> tuple[Facts, set[ir.Function]]:
        facts: Facts = set()
        callees: set[ir.Function] = set()
        # What a rerun asks is about another run's state.
        elsewhere = {inner for node in nodes if isinstance(node, ir.Rerun) for inner in node.question.walk()}
        own = _own_containers(nodes, function)
        for node in (node for node in nodes if node not in elsewhere):
            if callee := ir.callee_of(node):
                callees.add(callee)
            match node:
                case ir.Call(function=ir.Function(name="__init__"), args=[owner, *_]) if not _is_among(owner, own):
                    facts |= {("mutates", owner.type), RELEASES}  # It takes its object for new, but this one is not.
                case ir.Rerun():
                    facts.add(RERUNS)
                case ir.Load(variable=variable) if variable.kind == "state":
                    facts.add(("reads", variable))
                case ir.Assign(variable=variable) if variable.kind == "state":
                    facts |= {("assigns", variable), *[RELEASES] * is_shared(variable.type)}
                case ir.SetField(owner=owner, value=value) if not _is_among(owner, own):
                    facts |= {("mutates", owner.type), *[RELEASES] * is_shared(value.type)}
                case ir.While() | ir.Cursor(kind="range") if function and function.kind != "backend":
                    facts.add(UNBOUNDED)
                case ir.Apply(primitive=primitive, args=args):
                    facts |= {primitive.name, *["run_block"] * (primitive.name == "run_repeat")}
                    if primitive.name in MUTATING and not _is_among(args[0], own):
                        facts.add(("mutates", args[0].type))
                    if primitive.name in SHRINKING and any(map(is_shared, args[0].type.args)):
                        facts.add(RELEASES)
        return facts, callees


def subjects(facts: Facts, verb: str) -> Iterator[Hashable]:
    return (fact[1] for fact in facts if isinstance(fact, tuple) and fact[0] == verb)


def types_within(type_: Type, fields: dict[Type, dict[str, Type]]) -> set[Type]:
    """A type and all that its values may hold."""
    found: set[Type] = set()
    pending = [type_]
    while pending:
        if (each := pending.pop()) not in found:
            found.add(each)
            pending += fields.get(each, {}).values() if each.cls else each.args
    return found


def _own_containers(nodes: list[ir.Node], function: ir.Function | None) -> set[ir.Variable]:
    """The locals that only ever hold what the function itself made, so that changing them changes no state."""

    def is_fresh(value: ir.Expr) -> bool:
        match value:
            case ir.Apply(primitive=primitive):
                return primitive.name in FRESH
            case ir.Inline(body=[ir.Assign(variable=first, value=made), *_, ir.Return(value=ir.Load(variable=last))]):
                return first is last and is_fresh(made) and first not in borrowed_temporaries
        return isinstance(value, ir.Display | ir.New)

    assignments = [node for node in nodes if isinstance(node, ir.Assign | ir.Bind)]
    borrowed_temporaries = {node.variable for node in assignments if isinstance(node.value, ir.Load | ir.Choose)}
    others = {node.variable for node in assignments if not is_fresh(node.value)}
    others |= {node.variable for node in nodes if isinstance(node, ir.Cursor)}
    others |= set(function.params if function else [])
    own = {node.variable for node in assignments if node.variable.kind == "local"} - others
    return own | set(function.params[:1] if function and function.name == "__init__" else [])


def _is_among(value: ir.Expr, variables: set[ir.Variable]) -> bool:
    return isinstance(value, ir.Load) and value.variable in variables
