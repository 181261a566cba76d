"""The ways of running any node of the tree: for nothing, or for its value as some type. See `runtime/tree.h`.

A giver is a table with a function for each operation, so that a node's child costs it one call.
"""

from __future__ import annotations

from ..cgen.frame import Frame, Value
from ..cgen.layout import c_bytes
from ..cgen.unit import Giver, Unit
from ..typed.primitives import Effect
from ..typed.types import NONE, Type, plain
from .builder import TOKEN_TYPES, Bound, annotated

ON_A_NODE = "(Machine *m, const Cell *n)"


class Givers:
    def __init__(self, unit: Unit, operations: list[tuple[str, Bound]]) -> None:
        """`operations` has the function and the action of each, from FIRST_ACTION on."""
        self._unit, self._layout, self._operations = unit, unit.layout, operations
        self._adapters: dict[str, tuple[str, Type]] = {}  # One for each function that has any, with its result.

    def write(self) -> None:
        define = self._unit.define
        for name, giver in self._unit.givers.items():
            self._write_giver(name, giver)
        cases = [
            f"case FIRST_ACTION + {number}: return {self._discarding(function, bound)}(m, n);"
            for number, (function, bound) in enumerate(self._operations)
        ]
        define(f"INLINE void run_action{ON_A_NODE}", "switch (*n) {", *cases, "default: run_plain_node(m, n); }")
        may_raise = Effect.RAISES in self._unit.effects.of_actions
        define("INLINE int has_raised(Machine *m)", f"return {'UNLIKELY(m->raised.tag)' if may_raise else 0};")
        valued = c_bytes(bytes(bound.signature.gives_value for _, bound in self._operations))
        define("INLINE int gives_value(Cell action)", f"return {valued}[action];")
        listed = f"static void *const ways[] = {{{', '.join(self._unit.ways)}}};"
        define("static void *const *all_ways(void)", listed, "return ways;")

    def _function(self, c_type: str, *lines: str, linkage: str = "static") -> str:
        return self._unit.once(
            (c_type, *lines), "F", lambda name: self._unit.define(f"{linkage} {c_type} {name}{ON_A_NODE}", *lines)
        )

    def _discarding(self, function: str, bound: Bound) -> str:
        """It goes through an adapter if there is one, which is then the only caller and can take the function in."""
        function, result = self._adapters.get(function, (function, bound.result))
        work = f"{self._layout.c_type(result)} r = {function}(m, n); {self._layout.release(result, 'r')}"
        return self._function("void", work, linkage="INLINABLE")

    def _write_giver(self, name: str, giver: Giver) -> None:
        sources, conversion, wanted = giver
        c_type, entries = self._layout.c_type(wanted), {}
        opening = f"{c_type} r = {{0}};"
        for number, (function, bound) in enumerate(self._operations):
            if any(source.action is bound.action for source in sources):
                entries[f"FIRST_ACTION + {number}"] = self._adapted(function, bound.result, giver)
        unread = []
        for token in sorted({source.token for source in sources if source.token}):
            read = conversion or token
            early = Value(f"early_{read}(m, n[1], n[2])", TOKEN_TYPES[read])
            value = early._replace(code=f"unpack_{read}(m, n[3])") if read == token else early
            entries[f"OP_{token.upper()}"] = self._function(c_type, *self._giving(value, giver))
            unread += [f"if (n[3] == OP_{token.upper()}) {{", *self._giving(early, giver), "}"] * (token != "str")
        if unread:
            entries["OP_UNREAD"] = self._function(c_type, *unread, "unforeseen(m);")
        entries["OP_PASS"] = self._function(
            c_type,
            f"uint32_t child = before_passing(m, n); {opening}",
            f"if (!m->raised.tag) r = {name}(m, child);",
            "return after_passing(m, n), r;",
        )
        nothing = Value(str(self._layout.tag(NONE)), plain(NONE))
        otherwise = self._function(
            c_type,
            f"run_node(m, n - CELLS(0)); if (m->raised.tag) return ({c_type}){{0}};",
            *(self._giving(nothing, giver) if NONE in wanted and not conversion else []),
            'hand_over(m, "a block gives no value");',
        )
        listed = ", ".join(f"[{operation}] = {function}" for operation, function in entries.items())
        table = self._unit.once(("table", name), "T", lambda _: None)
        header = f"static {c_type} (*const {table}[FIRST_ACTION + {len(self._operations)}]){ON_A_NODE}"
        self._unit.add(
            header, f"{header} = {{[0 ... FIRST_ACTION + {len(self._operations) - 1}] = {otherwise}, {listed}}};"
        )
        self._unit.define(
            f"INLINE {c_type} {name}(Machine *m, uint32_t node)", f"return {table}[*CELLS(node)](m, CELLS(node));"
        )

    def _adapted(self, function: str, result: Type, giver: Giver) -> str:
        c_type = self._layout.c_type(giver.wanted)
        if not giver.conversion and result and self._layout.c_type(result) == c_type:
            return function
        adapter = self._function(c_type, *self._giving(Value(f"{function}(m, n)", result), giver))
        if not giver.conversion and result and not any(kind.form == "record" for kind in result):
            self._adapters.setdefault(function, (adapter, giver.wanted))
        return adapter

    def _giving(self, owned: Value, giver: Giver) -> list[str]:
        frame = Frame(self._layout)
        result = frame.temporary(giver.wanted)
        with frame.scope():
            made = frame.hold(frame.temporary(owned.type, owned.code))
            converted = annotated(frame, made, giver.conversion, giver.wanted)
            frame.line(f"{result.code} = {frame.take(converted, giver.wanted)};")
        return [*frame.lines, f"return {result.code};"]
