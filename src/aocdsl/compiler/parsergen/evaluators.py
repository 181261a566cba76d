"""Running any node of the tree, either for its effects alone or for a value of some type. See `runtime/tree.h`.

An evaluator is a table with a function for each operation, so that a node's child costs it one call.
"""

from __future__ import annotations

from ..cgen.layout import c_bytes
from ..cgen.unit import Unit
from ..ir.builder import INTEGER
from ..ir.from_tree import NOTHING
from ..ir.instructions import VOID, Constant, Linkage, Operand, Procedure, c_type
from ..ir.module import Evaluator
from ..typed.primitives import Primitive
from ..typed.types import NONE, Type
from .glue import NODE, TOKEN_TYPES, Bound, Glue

ON_A_NODE = "Machine *m, const Cell *n"
NUMBER_OF = Primitive("_number_of(node: address) -> int", "{0} - CELLS(0)")
BEFORE_PASSING = Primitive("_before_passing(node: address) -> int", "before_passing")
AFTER_PASSING = Primitive("_after_passing(node: address) -> None", "after_passing")
FAIL = Primitive("_fail(message: text) -> Never", "fail")
READ = {x: Primitive(f"_read(node: address) -> {x}", f"token_{x}(m, {{0}}[1], {{0}}[2])") for x in TOKEN_TYPES}


class EvaluatorWriter:
    def __init__(self, unit: Unit, operations: list[tuple[Procedure, Bound]]) -> None:
        """`operations` has the procedure and the action of each, from FIRST_ACTION on."""
        self._unit, self._module, self._layout, self._operations = unit, unit.module, unit.layout, operations
        self._adapters: dict[Procedure, Procedure] = {}  # One for each operation that has any.

    def write(self) -> None:
        unit, evaluators = self._unit, self._module.evaluators
        for evaluator in evaluators[1:]:
            self._write_evaluator(evaluator)
        cases = [
            f"case FIRST_ACTION + {number}: return {unit.entry(self._discarding(operation))}(m, n);"
            for number, (operation, _) in enumerate(self._operations)
        ]
        unit.define("INLINE", "void", "run_action", ON_A_NODE, "switch (*n) {", *cases, "}", "run_plain_node(m, n);")
        has_raised = "UNLIKELY(m->raised.tag)" if self._module.effects.of_actions.may_raise else 0
        unit.define("INLINE", "int", "has_raised", "Machine *m", f"return {has_raised};")
        valued = c_bytes(bytes(bound.signature.gives_value for _, bound in self._operations))
        unit.define("INLINE", "int", "gives_value", "Cell action", f"return {valued}[action];")
        table, listed = unit.symbol("evaluators", "T"), ", ".join(map(unit.evaluator, evaluators))
        unit.define_data(table, f"Address {table}[{len(evaluators)}]", f"{{{listed}}}")
        unit.define("GENERATED", "const Address *", "all_evaluators", "void", f"return {table};")

    def _on_a_node(self, name: str, result: Type, linkage: Linkage = "static") -> tuple[Glue, Operand]:
        glue = Glue(self._module, name, result, linkage, node=NODE)
        return glue, glue.params[0]

    def _discarding(self, operation: Procedure) -> Procedure:
        """It goes through an adapter if there is one, which is then the only caller and can take the operation in."""
        glue, node = self._on_a_node("discard", VOID, "INLINE" if operation.linkage == "INLINE" else "INLINABLE")
        glue.call(self._adapters.get(operation, operation), [node], self._module.effects.of_actions)
        glue.return_()
        return glue.procedure

    def _write_evaluator(self, evaluator: Evaluator) -> None:
        unit, entries = self._unit, {}
        for number, (operation, bound) in enumerate(self._operations):
            if any(source.action is bound.action for source in evaluator.sources):
                entries[f"FIRST_ACTION + {number}"] = self._adapted(operation, evaluator)
        tokens = sorted({source.token for source in evaluator.sources if source.token})
        entries |= {f"OP_{token.upper()}": self._token(token, evaluator) for token in tokens}
        if numbers := [token for token in tokens if token != "str"]:
            entries["OP_UNREAD"] = self._unread(numbers, evaluator)
        entries["OP_PASS"] = self._passing(evaluator)
        size, c_type = f"FIRST_ACTION + {len(self._operations)}", self._layout.c_type(evaluator.wanted)
        listed = [f"[0 ... {size} - 1] = {unit.entry(self._valueless(evaluator))}"]
        listed += [f"[{operation}] = {unit.entry(procedure)}" for operation, procedure in entries.items()]
        table = unit.symbol(("table", evaluator), "T")
        unit.define_data(table, f"Address {table}[{size}]", f"{{{', '.join(listed)}}}")
        call = f"return (({c_type} (*)({ON_A_NODE})){table}[*CELLS(node)])(m, CELLS(node));"
        unit.define("INLINE", c_type, unit.evaluator(evaluator), "Machine *m, uint32_t node", call)

    def _adapted(self, operation: Procedure, evaluator: Evaluator) -> Procedure:
        result, c_type = operation.result, self._layout.c_type
        if not evaluator.conversion and result and c_type(result) == c_type(evaluator.wanted):
            return operation
        glue, node = self._on_a_node("adapt", evaluator.wanted)
        _give(glue, glue.call(operation, [node], self._module.effects.of_actions), evaluator)
        if not evaluator.conversion and result and not any(kind.form == "record" for kind in result):
            self._adapters.setdefault(operation, glue.procedure)
        return glue.procedure

    def _token(self, token: str, evaluator: Evaluator) -> Procedure:
        glue, node = self._on_a_node("token", evaluator.wanted)
        if (read := evaluator.conversion or token) == token:
            _give(glue, glue.unpacked(glue.cell(node, 3), token), evaluator)
        else:
            _give(glue, glue.apply(READ[read], node, gives=TOKEN_TYPES[read]), evaluator)
        return glue.procedure

    def _unread(self, tokens: list[str], evaluator: Evaluator) -> Procedure:
        glue, node = self._on_a_node("unread_token", evaluator.wanted)
        for token in tokens:
            with glue.when(glue.test(f"{{0}}[3] == OP_{token.upper()}", node)):
                read = evaluator.conversion or token
                _give(glue, glue.apply(READ[read], node, gives=TOKEN_TYPES[read]), evaluator)
        glue.end("unreachable")
        return glue.procedure

    def _passing(self, evaluator: Evaluator) -> Procedure:
        (glue, node), effects = self._on_a_node("pass_on", evaluator.wanted), self._module.effects.of_actions
        value = glue.evaluated(evaluator, glue.apply(BEFORE_PASSING, node, gives=INTEGER, effects=effects))
        glue.apply(AFTER_PASSING, node, effects=effects)
        glue.return_(value)
        return glue.procedure

    def _valueless(self, evaluator: Evaluator) -> Procedure:
        glue, node = self._on_a_node("valueless", evaluator.wanted)
        glue.evaluated(self._module.discarding, glue.apply(NUMBER_OF, node, gives=INTEGER))
        if evaluator.conversion:
            glue.apply(FAIL, Constant(c_type("const char *"), f"this block gives no {evaluator.conversion}"))
        elif NONE in evaluator.wanted:
            glue.return_(NOTHING)
        glue.end("unreachable")
        return glue.procedure


def _give(glue: Glue, value: Operand, evaluator: Evaluator) -> None:
    glue.return_(glue.annotated(value, evaluator.conversion, evaluator.wanted))
