"""The context of writing one language's C: its definitions, its layout and its run's variables."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ...language.spec import Spec
from ..typed import nodes as ir
from ..typed.calls import Calls
from ..typed.effects import Effects
from ..typed.ownership import Ownership
from ..typed.program import Program, Source
from ..typed.queries import Queries
from ..typed.types import Atom, Type, of, only
from .definitions import Definitions
from .frame import Frame, Value
from .layout import Layout

DISCARDING = "run_node"  # The way of running a node that gives no value.
LARGEST_INLINED = 60
COLD_DISCOUNT = 4
HOOK_MEMBERS = {"__eq__": "equal", "__lt__": "less", "__hash__": "hash", "__repr__": "repr", "snapshot": "snapshot"}


class Giver(NamedTuple):
    """What a node may be, how its value is converted, and what it must give."""

    sources: dict[Source, None]
    conversion: str | None
    wanted: Type


class Unit(Definitions):
    def __init__(self, spec: Spec, program: Program, write: Callable[[Unit, ir.Function, str], None]) -> None:
        super().__init__()
        self.spec, self.program, self._write = spec, program, write
        self.calls = Calls(program)
        self.actions = {action.function for action in program.all_actions}
        self.effects, self.queries = Effects(self.calls), Queries(self.calls)
        self.ownership = Ownership(program, self.effects)
        self.layout = Layout(self, self._hooks)
        self.uses_here = self.calls.uses("m->node")
        self.variables: dict[ir.Variable, str] = {}
        self.answers: dict[str, Type] = {}
        self.givers: dict[str, Giver] = {}  # By the names of their functions, which the builder writes last.
        self._sizes: dict[ir.Function, int] = {}

    def function(self, function: ir.Function) -> str:
        return self.once(function, "F", lambda name: self._write(self, function, name))

    def header(self, function: ir.Function, name: str, is_small: bool = False) -> str:
        """Its arguments are called a0, a1 and so on."""
        c_type = self.layout.c_type
        params = "".join(f", {c_type(param.slot.type)} a{index}" for index, param in enumerate(function.params))
        linkage = "INLINE" if is_small or self.inlined_size(function) else "OUTLINE" if function.is_rare else "static"
        return f"{linkage} {c_type(result_of(function))} {name}(Machine *m{params})"

    def inlined_size(self, function: ir.Function) -> int:
        """The operations that a call would be replaced by, or 0 if the function is better called.

        Left to itself, the compiler counts each check's cold path against a function, and inlines too little.
        """
        if function not in self._sizes:
            self._sizes[function] = 0
            if not function.is_rare and result_of(function) and function not in self.calls.bottomless:
                size = 1 + self._weight(function.body)
                self._sizes[function] = size if size <= LARGEST_INLINED else 0
        return self._sizes[function]

    def _weight(self, nodes: Iterable[ir.Node]) -> int:
        total = 0
        for node in nodes:
            parts = ir.children(node)
            if isinstance(node, ir.If) and node.then and _is_dead_end(node.then[-1]):
                total += self._weight(node.then) // COLD_DISCOUNT
                parts = [node.condition, *node.otherwise]
            total += self._weight(parts)
            total += isinstance(
                node, ir.Apply | ir.Make | ir.Field | ir.SetField | ir.If | ir.Choose | ir.For | ir.RunBlock
            )
            total += (self.inlined_size(node.function) or 3) - 1 if isinstance(node, ir.Call) else 0
        return total

    def variable(self, variable: ir.Variable) -> str:
        return "V." + self.variables.setdefault(variable, f"g{len(self.variables)}")

    def giver(self, sources: tuple[Source, ...], conversion: str | None, wanted: Type) -> str:
        """The function that evaluates a node of the tree."""
        key = conversion, frozenset((kind, atom.root if atom.slots else None) for kind, atom in wanted.items())
        way = self.once(key, "F", lambda _: None)
        self.givers.setdefault(way, Giver({}, conversion, wanted)).sources.update(dict.fromkeys(sources))
        return way

    @property
    def ways(self) -> list[str]:
        """The functions that run any node."""
        return [DISCARDING, *self.givers]

    def answer(self, query: ir.Function, in_own_run: bool = False) -> str:
        """The function that lends a result's value, computing it the first time."""

        def write(name: str) -> None:
            self.answers[name] = query.result.type
            compute = f"{self.layout.c_type(query.result.type)} r = {self.function(query)}(m);"
            if in_own_run:
                compute = f"Suspended outer; start_afresh(m, &outer); catch_up(m, &outer); {compute} resume(m, &outer);"
            self.define(
                f"static {self.layout.c_type(query.result.type)} {name}(Machine *m)",
                "require_whole_run(m); check_stack(m);",
                f"if (!V.{name}_set) {{ {compute} V.{name} = r, V.{name}_set = !m->raised.tag; }}",
                f"return V.{name};",
            )

        return self.once(("answer", query, in_own_run), "answer", write)

    def _hooks(self, atom: Atom) -> dict[str, str]:
        hooks = ((member, self.program.hooks.get((atom, special))) for special, member in HOOK_MEMBERS.items())
        return {member: self._hook(atom, member, function) for member, function in hooks if function}

    def _hook(self, atom: Atom, member: str, function: ir.Function) -> str:
        """A special method as the runtime calls it, with its arguments by address."""

        def write(name: str) -> None:
            frame = Frame(self.layout)
            given = (Value(f"(*({self.layout.c_type(of(atom))} *){each})", of(atom)) for each in ("value", "other"))
            args = [
                frame.converted(value, param.slot.type).code
                for value, param in zip(given, function.params, strict=False)
            ]
            result = frame.temporary(function.result.type, f"{self.function(function)}({', '.join(['m', *args])})")
            frame.line("require_no_exception(m);")
            if member == "snapshot":
                frame.line(f"dump(m, 1, {self.layout.descriptor(result.type)}, {frame.address(result)});")
                frame.line(f"{self.layout.release(result.type, result.code)} return 0;")
            else:
                frame.line(f"return {result.code};" if only(result.type) else "unforeseen(m);")
            self.define(f"static Int {name}(Machine *m, const Word *value, const Word *other)", *frame.lines)

        return self.once((atom, member), "F", write)


def _is_dead_end(node: ir.Stmt) -> bool:
    return isinstance(node, ir.Raise) or (isinstance(node, ir.Evaluate) and not node.value.type)


def result_of(function: ir.Function) -> Type:
    return of(function.generator) if function.generator else function.result.type
