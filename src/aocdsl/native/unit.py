"""The C file of one language as it is being put together: functions on demand, and the run's variables."""

from __future__ import annotations

from collections.abc import Callable

from ..check.conversions import widen
from ..check.typed import Spec
from ..ir import nodes as ir
from ..ir.effects import types_within
from ..ir.types import Type, same_layout
from .functions import FunctionWriter
from .layout import Layout

LARGEST_INLINED = 120


class Unit:
    def __init__(self, spec: Spec, queries: list[str]) -> None:
        self.spec = spec
        self.queries = [spec.queries[name] for name in queries]
        self.layout = Layout(spec)
        self.prototypes: list[str] = []
        self.definitions: list[str] = []
        self.wanted_of_nodes: dict[Type, str] = {}
        self._names: dict[object, str] = {}
        self._pending: list[Callable[[], None]] = []
        self._variables = {each: f"g{i}" for i, each in enumerate([*spec.params, *spec.constants, *spec.states])}
        self._sizes: dict[ir.Function, int] = {}
        self._answers: dict[ir.Function, str] = {}

    def define(self, header: str, *lines: str) -> None:
        self.prototypes.append(f"{header};")
        self.definitions.append("\n    ".join([f"{header} {{", *filter(None, lines)]) + "\n}")

    def once(self, key: object, prefix: str, write: Callable[[str], None]) -> str:
        """The name of a C function, which `write` is asked to define later if it is new."""
        if key not in self._names:
            name = self._names[key] = f"{prefix}{len(self._names)}"
            self._pending.append(lambda: write(name))
        return self._names[key]

    def finish(self) -> None:
        while self._pending:
            self._pending.pop(0)()

    def function(self, function: ir.Function) -> str:
        def write(name: str) -> None:
            params = "".join(f", {self.layout.c_type(param.type)} a{i}" for i, param in enumerate(function.params))
            linkage = "INLINE" if self._inlined_size(function) else "static"
            header = f"{linkage} {self.layout.c_type(function.returns)} {name}(Machine *m{params})"
            self.prototypes.append(f"{header};")
            self.definitions.append(FunctionWriter(self, function).write(header))

        return self.once(function, "f", write)

    def _inlined_size(self, function: ir.Function) -> int:
        """The nodes that a call would be replaced by, or 0 if the function is better called.

        Left to itself, the compiler counts each check's cold path against a function, and inlines too little.
        """
        if function not in self._sizes:
            self._sizes[function] = 0
            runs_once = function.kind == "query" or function.name == "__init__"
            if not runs_once and not self.spec.effects.is_recursive(function):
                nodes = list(function.walk())
                callees = [node.function for node in nodes if isinstance(node, ir.Call)]
                size = len(nodes) + sum(map(self._inlined_size, callees))
                self._sizes[function] = size if size <= LARGEST_INLINED else 0
        return self._sizes[function]

    def evaluation(self, value: ir.Expr) -> str:
        """C that gives an expression's value, owned."""
        return f"{self.function(ir.Function('', 'def', [], value.type, body=[ir.Return(value)]))}(m)"

    def conversion(self, given: Type, wanted: Type, owned: str) -> str:
        """C that widens an owned value."""
        if same_layout(given, wanted):
            return owned

        def write(name: str) -> None:
            param = ir.Variable("", given)
            convert = self.function(
                ir.Function("", "def", [param], wanted, body=[ir.Return(widen(ir.load(param), wanted))])
            )
            types = self.layout.c_type(wanted), self.layout.c_type(given)
            header = f"static {types[0]} {name}(Machine *m, {types[1]} a)"
            self.define(header, f"{types[0]} r = {convert}(m, a);", self.layout.release(given, "a"), "return r;")

        return f"{self.once((given, wanted), 'widen', write)}(m, {owned})"

    def giver(self, wanted: Type) -> str:
        """The function that evaluates a node of the tree to a value of this type. `tree.py` writes it."""
        return self.wanted_of_nodes.setdefault(wanted, f"give{len(self.wanted_of_nodes)}")

    def variable(self, variable: ir.Variable) -> str:
        return f"V.{self._variables[variable]}"

    def answer(self, query: ir.Function) -> str:
        """The function that lends a result's value, computing it the first time."""

        def write(name: str) -> None:
            compute = f"if (!V.{name}_set) V.{name} = {self.function(query)}(m), V.{name}_set = 1;"
            self.define(f"static {self.layout.c_type(query.returns)} {name}(Machine *m)", compute, f"return V.{name};")

        return self._answers.setdefault(query, self.once(("answer", query), "answer", write))

    def write_state_functions(self) -> None:
        """What `control.h` asks of each language, apart from parsing and running."""
        spec, layout, variable = self.spec, self.layout, self.variable
        self.define(
            "static void load_params(Machine *m)",
            f"m->may_hold_garbage = {any(map(self._can_hold_itself, spec.fields)):d};",
            *(f"*(Word *)&{variable(param)} = load(m, {layout.descriptor(param.type)});" for param in spec.params),
            *(f"{variable(constant)} = {self.evaluation(value)};" for constant, value in spec.constants.items()),
        )
        self.define(
            "static void make_state(Machine *m)",
            "m->run.output = EMPTY;" if spec.reads_output else "",
            *(
                f"m->at = {make.position}; {variable(state)} = {self.function(make)}(m);"
                for state, make in spec.states.items()
            ),
        )
        self._write_dump_state()
        cases = [
            f"case {number}: {{ m->at = {query.position}; {layout.c_type(query.returns)} r = {self.answer(query)}(m); "
            f"return dump(m, begin_message(m), {layout.descriptor(query.returns)}, (Word *)&r); }}"
            for number, query in enumerate(self.queries)
        ]
        self.define("static void dump_query(Machine *m, Int number)", "switch (number) {", *cases, "}")

    def _can_hold_itself(self, backend: Type) -> bool:
        fields = self.spec.fields
        return any(backend in types_within(field, fields) for field in fields[backend].values())

    def _write_dump_state(self) -> None:
        layout, states = self.layout, self.spec.states
        self.define(
            "static void dump_state(Machine *m)",
            f"Int base = begin_message(m); put_tag(m, '(', {len(states)});",
            *(f"dump(m, base, {layout.descriptor(each.type)}, (Word *)&{self.variable(each)});" for each in states),
        )
        lines = []
        for type_, method in self.spec.snapshots.items():
            if type_ in types_within(method.returns, self.spec.fields):  # A copy of itself: its fields will do.
                continue
            lines += [
                f"if (type == {layout.descriptor(type_)}) {{",
                f"    {layout.c_type(method.returns)} snapshot = {self.function(method)}(m, object);",
                f"    dump(m, base, {layout.descriptor(method.returns)}, (Word *)&snapshot);",
                f"    {layout.release(method.returns, 'snapshot')} return 1;",
                "}",
            ]
        self.define("int dump_snapshot(Machine *m, Int base, const Type *type, void *object)", *lines, "return 0;")

    def variables_struct(self) -> list[str]:
        """The run's variables, and the functions that set them aside for a rerun. Written last, when all are known."""
        layout = self.layout
        held = {name: variable.type for variable, name in self._variables.items()}
        held |= {name: query.returns for query, name in self._answers.items()}
        inherited = [self._variables[variable] for variable in (*self.spec.params, *self.spec.constants)]
        self.define("static Int machine_size(void)", "return sizeof(Whole);")
        self.define(
            "static void release_variables(Machine *m)",
            "str_release(m, m->run.output);",
            *(layout.release(type_, f"V.{name}") for name, type_ in held.items()),
        )
        self.define(
            "static void suspend(Machine *m, Suspended *outer)",
            "*outer = (Suspended){m->run, V, m->at};",
            "m->run = (Run){.is_quiet = 1};",
            "V = (Variables){0};",
            *(f"V.{name} = outer->variables.{name}; {layout.retain(held[name], f'V.{name}')}" for name in inherited),
        )
        self.define(
            "static void resume(Machine *m, Suspended *outer)",
            "release_variables(m);",
            "m->run = outer->run, V = outer->variables;",
        )
        members = [f"{layout.c_type(type_)} {name};" for name, type_ in held.items()]
        members += [f"Int {name}_set;" for name in self._answers.values()]
        return [
            f"typedef struct {{ Int unused; {' '.join(members)} }} Variables;",
            "typedef struct { Machine machine; Variables variables; } Whole;",
            "typedef struct { Run run; Variables variables; Int at; } Suspended;",
            "#define V (((Whole *)m)->variables)",
        ]
