"""Writing checked functions as C. Every operand goes into a temporary, since C leaves the order of evaluation open."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..language import ir
from ..language.check.overloads import of_primitive
from ..language.effects import RELEASES, RERUNS
from ..language.primitives import LENDING, MUTATING
from ..language.types import BOOL, FLOAT, INT, Type, is_generic, is_placeholder, is_shared
from . import loops
from .frame import Exit, Frame, Value
from .layout import c_bytes, has_value

if TYPE_CHECKING:
    from .unit import Unit

# The primitives that C has an operator for.
OPERATORS = {
    **{
        f"{kind}_{name}": f"{{0}} {sign} {{1}}"
        for kind in ("bool", "int")
        for name, sign in (("and", "&"), ("or", "|"), ("xor", "^"))
    },
    **dict.fromkeys(("bool_to_int", "int_identity", "float_identity", "int_to_float"), "{0}"),
    "bool_not": "!{0}",
    "int_invert": "~{0}",
    "float_add": "{0} + {1}",
    "float_subtract": "{0} - {1}",
    "float_multiply": "{0} * {1}",
    "float_negate": "-{0}",
    "float_abs": "fabs({0})",
    "float_atan2": "atan2({0}, {1})",
}
ON_NUMBERS = {
    "value_equal": "{0} == {1}",
    "value_unequal": "{0} != {1}",
    "value_less": "{0} < {1}",
    "value_less_equal": "{0} <= {1}",
    "value_greater": "{0} > {1}",
    "value_greater_equal": "{0} >= {1}",
    "value_truth": "{0} != 0",
}


class FunctionWriter:
    def __init__(self, unit: Unit, function: ir.Function) -> None:
        self.unit, self.function = unit, function
        self.layout, self.effects = unit.layout, unit.spec.effects
        self.frame = Frame(unit.layout)
        self.returns: list[Exit] = []
        self.loops: list[tuple[Exit, Exit]] = []  # Where `break` and `continue` go.
        self.halt = self.frame.exit()
        self.may_halt = False
        self.must_retain = False  # Whether the current statement may free what it has read.

    def write(self, header: str) -> str:
        """The function's definition. Its arguments are called a0, a1 and so on."""
        frame, layout, function = self.frame, self.layout, self.function
        assigned = {node.variable for node in function.walk() if isinstance(node, ir.Assign | ir.Cursor)}
        borrowed = {param: f"a{index}" for index, param in enumerate(function.params) if param not in assigned}
        frame.locals |= borrowed
        for index, param in enumerate(function.params):
            if param in assigned:
                self.assign(param, frame.own(param.type, Value(f"a{index}")))
        result = self.inline(function.returns, function.body).code
        own = {variable: name for variable, name in frame.locals.items() if variable not in borrowed}
        opening = [f"    {layout.c_type(variable.type)} {name} = {{0}};" for variable, name in own.items()]
        opening += [
            f"    int {name}_set = {variable in borrowed:d};"
            for variable, name in frame.locals.items()
            if variable.may_be_unset
        ]
        releases = "".join(layout.release(variable.type, name) for variable, name in own.items())
        frame.line(f"{releases} return {result};".lstrip())
        if self.may_halt:
            self.write_halt(releases)
        return "\n".join([f"{header} {{", *opening, *frame.lines, "}"])

    def write_halt(self, releases: str) -> None:
        """`halt()` never comes back, so first let go of the locals, and of an action's arguments."""
        self.frame.land(self.halt)
        if self.function.kind == "action":
            releases += "".join(self.layout.release(each.type, f"a{i}") for i, each in enumerate(self.function.params))
        self.frame.line(f"{releases} run_halt(m);")

    def tick(self) -> str:
        return "poll_stop(m);" if self.function.kind == "backend" else "step(m);"

    def block(self, statements: list[ir.Stmt]) -> None:
        for statement in statements:
            with self.frame.scope():
                self.statement(statement)

    def consider(self, *operands: ir.Expr) -> None:
        """Note whether evaluating these may release something that they borrow."""
        self.must_retain = any(self.effects.of_node(each) & {RELEASES, RERUNS} for each in operands)

    def statement(self, node: ir.Stmt) -> None:
        frame = self.frame
        match node:
            case ir.Assign(variable=variable, value=ir.Apply(args=[ir.Load() as start, more]) as value) if (
                value.primitive.name == "str_concat"
                and start.variable is variable
                and not variable.may_be_unset
                and ("assigns", variable) not in self.effects.of_node(more)
            ):
                self.consider(more)
                frame.line(f"str_append(m, &{self.place(variable)}, {self.borrowed(more)});")
            case ir.Assign():
                self.consider(node.value)
                self.assign(node.variable, self.owned(node.value))
            case ir.SetField():
                self.consider(node.value, node.owner)
                new, owner = self.owned(node.value), self.borrowed(node.owner)
                frame.replace(node.value.type, f"{owner}->{self.layout.field(node.owner.type, node.name)}", new)
                if flag := self.layout.field_flag(node.owner.type, node.name):
                    frame.line(f"{owner}->{flag} = 1;")
            case ir.Evaluate(value=value):
                # A container's own method takes care of its arguments.
                self.consider(
                    *(value.args if isinstance(value, ir.Apply) and value.primitive.name in MUTATING else [value])
                )
                self.borrowed(value)
            case ir.If():
                with frame.scope(f"if ({self.condition(node.condition)})"):
                    self.block(node.then)
                if node.otherwise:
                    with frame.scope("else"):
                        self.block(node.otherwise)
            case ir.While() | ir.For():
                loops.write(self, node)
            case ir.Return():
                self.consider(node.value)
                exit, given = self.returns[-1], self.owned(node.value)
                frame.line(f"{exit.result} = {given};" if exit.result and given else "")
                frame.line(frame.jump(exit))
            case _:
                frame.line(frame.jump(self.loops[-1][isinstance(node, ir.Continue)]))

    def condition(self, node: ir.Expr) -> str:
        result = self.frame.temporary(BOOL)
        with self.frame.scope():
            self.consider(node)
            self.frame.line(f"{result} = {self.borrowed(node) or 0};")
        return result

    def place(self, variable: ir.Variable) -> str:
        return self.frame.local(variable) if variable.kind == "local" else self.unit.variable(variable)

    def assign(self, variable: ir.Variable, owned: str) -> None:
        if owned:
            self.frame.replace(variable.type, self.place(variable), owned)
            self.frame.line(f"{self.place(variable)}_set = 1;" if variable.may_be_unset else "")

    def borrowed(self, node: ir.Expr) -> str:
        return self.frame.borrow(node.type, self.value(node))

    def owned(self, node: ir.Expr) -> str:
        return self.frame.own(node.type, self.value(node))

    def read(self, type_: Type, place: str) -> Value:
        """A value from somewhere that may change before the statement ends."""
        value = Value(self.frame.temporary(type_, place))
        return Value(self.frame.own(type_, value), True) if self.must_retain and is_shared(type_) else value

    def made(self, type_: Type, code: str) -> Value:
        return Value(self.frame.temporary(type_, code), is_shared(type_))

    def value(self, node: ir.Expr) -> Value:
        frame, layout = self.frame, self.layout
        match node:
            case ir.Const():
                return Value(self.constant(node))
            case ir.Load(variable=variable) if variable.kind == "local":
                if variable.may_be_unset:
                    message = c_bytes(f"{variable.name} has no value yet".encode())
                    frame.line(f"if (!{frame.local(variable)}_set) fail(m, {message});")
                return Value(frame.local(variable))
            case ir.Load(variable=variable) if variable.kind != "state":
                return Value(self.frame.temporary(node.type, self.place(variable)))
            case ir.Load():
                return self.read(node.type, self.place(node.variable))
            case ir.Bind():
                self.assign(node.variable, self.owned(node.value))
                return Value(frame.local(node.variable))
            case ir.Apply():
                return self.apply(node)
            case ir.Call():
                return self.call(node.function, [self.borrowed(arg) for arg in node.args])
            case ir.New():
                args = [self.borrowed(arg) for arg in node.args]
                made = self.made(node.type, f"object_new(m, sizeof({layout.c_type(node.type).rstrip(' *')}))")
                self.call(node.init, [made.code, *args])
                return made
            case ir.Field():
                owner = self.borrowed(node.owner)
                if flag := layout.field_flag(node.owner.type, node.name):
                    frame.line(f'if (!{owner}->{flag}) hand_over(m, "a field is read before it is set");')
                return self.read(node.type, f"{owner}->{layout.field(node.owner.type, node.name)}")
            case ir.Display():
                return self.display(node)
            case ir.Part():
                return Value(f"{self.borrowed(node.owner)}.f{node.index}")
            case ir.Choose():
                test, result = self.borrowed(node.condition), frame.temporary(node.type)
                for header, branch in ((f"if ({test})", node.then), ("else", node.otherwise)):
                    with frame.scope(header):
                        chosen = self.owned(branch)
                        frame.line(f"{result} = {chosen};" if result and chosen else "")
                return Value(result, True)
            case ir.Inline():
                return self.inline(node.type, node.body)
            case ir.Answer():
                return Value(frame.temporary(node.type, f"{self.unit.answer(node.function)}(m)"))
            case ir.Rerun():
                return self.rerun(node)
        raise AssertionError(node)

    def constant(self, node: ir.Const) -> str:
        value = node.value
        if value is None:
            return "OMITTED" if node.type == INT else "0" if has_value(node.type) else ""
        if isinstance(value, str):
            return self.layout.string(value)
        if isinstance(value, float):
            return f"({value.hex().replace('inf', 'INFINITY').replace('nan', 'NAN')})"
        if not -(2**63) <= value < 2**63:
            self.frame.line("overflow(m);")
            return "0"
        return "INT64_MIN" if value == -(2**63) else f"((Int){value:d})"

    def inline(self, type_: Type, statements: list[ir.Stmt]) -> Value:
        exit = self.frame.exit(self.frame.temporary(type_))
        outer = self.must_retain
        self.returns.append(exit)
        self.block(statements)
        self.returns.pop()
        self.must_retain = outer
        self.frame.land(exit)
        return Value(exit.result, True)

    def call(self, callee: ir.Function, args: list[str]) -> Value:
        is_recursive = self.effects.is_recursive_call(self.function, callee)
        self.frame.line(f"{self.tick()} descend(m);" if is_recursive else "")
        result = self.made(callee.returns, f"{self.unit.function(callee)}({', '.join(['m', *args])})")
        self.frame.line("m->depth--;" if is_recursive else "")
        return result

    def address(self, type_: Type, code: str) -> str:
        return f"(Word *)&{self.frame.temporary(type_, code)}"

    def apply(self, node: ir.Apply) -> Value:
        """Call a primitive. Generic ones take their containers' descriptors first, and items by address."""
        name, args = node.primitive.name, [self.borrowed(arg) for arg in node.args]
        if name in OPERATORS or (name in ON_NUMBERS and node.args[0].type in (BOOL, INT, FLOAT)):
            return self.made(node.type, (OPERATORS | ON_NUMBERS)[name].format(*args))
        if name == "run_halt":
            self.may_halt = True
            self.frame.line(self.frame.jump(self.halt))
            return Value("")
        if name == "run_block":
            result = self.frame.temporary(node.type)
            evaluation = f"{result} = {self.unit.giver(node.type)}" if result else "run_node"
            self.frame.line(f"AS_BLOCK_CALL({evaluation}(m, {args[0]}));")
            return Value(result, True)
        signature = of_primitive(node.primitive)
        generic: dict[Type, Type] = {}
        for index, ((key, pattern), arg) in enumerate(zip(signature.params.items(), node.args, strict=True)):
            default = signature.defaults.get(key)
            if is_generic(pattern):
                generic.setdefault(pattern, arg.type)
            if is_placeholder(pattern):
                args[index] = self.address(arg.type, args[index])
            elif isinstance(default, ir.Const) and default.value is None and args[index] != "OMITTED":
                args[index] = f"given({args[index]})"
        described = [type_ for pattern, type_ in generic.items() if not is_placeholder(pattern)] or generic.values()
        call = f"{name}({', '.join(['m', *map(self.layout.descriptor, described), *args])})"
        if is_placeholder(signature.returns):
            call = f"*({self.layout.c_type(node.type)} *){call}"
        return self.read(node.type, call) if name in LENDING else self.made(node.type, call)

    def display(self, node: ir.Display) -> Value:
        frame, kind = self.frame, node.type.name
        if kind == "tuple":
            return Value(
                frame.temporary(node.type, "{" + ", ".join([self.borrowed(item) for item in node.items]) + "}")
            )
        descriptor = self.layout.descriptor(node.type)
        result = self.made(
            node.type, f"list_new(m, {descriptor}, {len(node.items)})" if kind == "list" else "dict_new(m)"
        )
        add, width = {"list": ("list_append", 1), "set": ("set_add", 1), "dict": ("dict_set", 2)}[kind]
        if len(node.items) > 8 and all(_is_literal(item) for item in node.items):  # A table compiles faster than code.
            table = frame.fresh("table")
            members = " ".join(f"{self.layout.c_type(item.type)} f{i};" for i, item in enumerate(node.items[:width]))
            frame.line(f"const struct {{ {members} }} {table}[] = {{{', '.join(map(self.initializer, node.items))}}};")
            row = ", ".join(f"(Word *)&{table}[i].f{index}" for index in range(width))
            frame.line(
                f"for (int i = 0; i < {len(node.items) // width}; i++) {add}(m, {descriptor}, {result.code}, {row});"
            )
            return result
        for start in range(0, len(node.items), width):
            with frame.scope():
                items = [self.address(item.type, self.borrowed(item)) for item in node.items[start : start + width]]
                frame.line(f"{add}(m, {descriptor}, {result.code}, {', '.join(items)});")
        return result

    def initializer(self, node: ir.Expr) -> str:
        return ", ".join(map(self.initializer, node.items)) if isinstance(node, ir.Display) else self.borrowed(node)

    def rerun(self, node: ir.Rerun) -> Value:
        frame = self.frame
        values = [self.owned(value) for value in node.values]
        saved, result = frame.fresh("outer"), frame.temporary(node.type)
        frame.line(f"Suspended {saved}; suspend(m, &{saved});")
        for param, value in zip(node.params, values, strict=True):
            self.assign(param, value)
        frame.line(f"execute(m); m->at = {saved}.at;")
        with frame.scope():
            frame.line(f"{result} = {self.owned(node.question)};")
        frame.line(f"resume(m, &{saved});")
        return Value(result, True)


def _is_literal(node: ir.Expr) -> bool:
    if isinstance(node, ir.Display):
        return node.type.name == "tuple" and all(map(_is_literal, node.items))
    return isinstance(node, ir.Const)
