"""One language's C as it is being written: its definitions, its layout and its run's variables."""

from __future__ import annotations

from ..ir.instructions import VOID, BasicBlock, Instruction, Linkage, Procedure, Register
from ..ir.module import Evaluator, Module
from ..link.definitions import MARK, Definitions
from ..typed.nodes import Variable
from ..typed.titles import title_of
from ..typed.types import BOOL, AbstractValue, Type, plain
from .layout import Layout, c_bytes
from .procedures import printed


class Unit(Definitions):
    def __init__(self, module: Module) -> None:
        super().__init__()
        self.module, self.layout = module, Layout(self, self._hooks)
        self.variables: dict[Variable, str] = {}
        self.answers: dict[str, Type] = {}  # By the members that keep them, or say whether they are known.
        self.parser_roots: list[str] = []  # Those of the roots that parse a program and run its actions.
        self._functions = {procedure: function for function, procedure in module.procedures.items()}
        self._titles: dict[AbstractValue, str] = {}  # By the frames of generators.
        self._unprinted: list[tuple[Procedure, str]] = []

    def procedure(self, procedure: Procedure) -> str:
        """Its symbol. It is printed by `print_procedures`, once the passes have run."""
        return self.symbol(procedure, "F", lambda symbol: self._unprinted.append((procedure, symbol)))

    def entry(self, procedure: Procedure) -> str:
        """The same, for C that is not printed from the IR."""
        return self.procedure(self.module.entry(procedure))

    def instance(self, instruction: Instruction) -> Procedure:
        """A procedure that only applies an instruction's primitive. Linking folds those for the same types into one.

        The C compiler then fits the primitive to its types once, and `link/costs.py` can keep it out of its callers.
        """
        params = [Register(each.type) for each in instruction.args]
        target = instruction.target and Register(instruction.target.type)
        applied = Instruction("primitive", params, target, instruction.detail)
        body = BasicBlock([applied, Instruction("return", [target] if target else [])])
        linkage: Linkage = "OUTLINE" if applied.detail.is_guarded else "INLINE"
        return Procedure(applied.detail.c, params, target.type if target else VOID, [body], linkage, is_instance=True)

    def print_procedures(self) -> None:
        """Depth first, so that the numbers which are given out on the way depend on as little as can be."""
        waiting, self._unprinted = self._unprinted, []
        for procedure, symbol in waiting:
            if resuming := procedure.resuming:
                (frame,) = resuming.params[0].type.values()
                self.module.hooks[frame] = {"resume": resuming}
                self._titles[frame] = title_of(self._functions[procedure], self.module.calls)
            self.add(symbol, printed(self, procedure, symbol)._replace(title=procedure.name))
            self.print_procedures()

    def queries(self) -> set[str]:
        """The names of the procedures that compute results."""
        procedures = (self.module.procedures[each] for each in self.module.program.queries.values())
        return {self.procedure(each).strip(MARK) for each in procedures}

    def variable(self, variable: Variable) -> str:
        return "V." + self.variables.setdefault(variable, self.symbol(("variable", variable), "g"))

    def evaluator(self, evaluator: Evaluator) -> str:
        """The parser generator defines these."""
        return "run_node" if evaluator is self.module.discarding else self.symbol(evaluator, "evaluate")

    def answer(self, query: Procedure, in_own_run: bool = False) -> str:
        """The function that lends a result's value, computing it the first time."""

        def define(symbol: str) -> None:
            member, is_known = (self.symbol((each, symbol), each) for each in ("kept", "is_known"))
            self.answers |= {member: query.result, is_known: plain(BOOL)}
            c_type = self.layout.c_type(query.result)
            compute = f"{c_type} r = {self.entry(query)}(m);"
            if in_own_run:
                compute = f"Suspended outer = start_afresh(m); catch_up(m, &outer); {compute} resume(m, &outer);"
            complaint = f"{query.name} is a result, which only results and examples can use"
            self.define(
                *("static", c_type, symbol, "Machine *m"),
                f"require_result(m, {c_bytes(complaint.encode())}); require_whole_run(m); check_stack(m);",
                f"if (!V.{is_known}) {{ {compute} V.{member} = r, V.{is_known} = !m->raised.tag; }}",
                f"return V.{member};",
            )

        return self.symbol(("answer", query, in_own_run), "answer", define)

    def _hooks(self, abstract: AbstractValue) -> dict[str, str]:
        named = {member: self.procedure(hook) for member, hook in self.module.hooks.get(abstract, {}).items()}
        if abstract in self._titles:
            named["title"] = c_bytes(self._titles[abstract].encode())
        return named
