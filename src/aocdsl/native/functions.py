"""Writing checked functions as C. Every operand goes into a temporary, since C leaves the order of evaluation open."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..ir import nodes as ir
from ..ir.effects import RELEASES, RERUNS
from ..ir.primitives import MUTATING
from ..ir.types import BOOL, INT, Type, is_shared
from . import loops, primitives
from .frame import Exit, Frame, Value
from .layout import c_bytes, has_value

if TYPE_CHECKING:
    from .unit import Unit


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

    def tick(self, is_written: bool = True) -> str:
        return "step(m);" if is_written and self.function.kind != "backend" else "minor_step(m);"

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
            case ir.Assign(variable=variable) if more := self.appended(node):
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
                if isinstance(value, ir.Apply) and value.primitive.name in MUTATING:
                    self.consider(*value.args)  # A container's own method takes care of its arguments.
                else:
                    self.consider(value)
                self.borrowed(value)
            case ir.If():
                self.branches(node)
            case ir.While() | ir.For():
                loops.write(self, node)
            case ir.Return():
                self.consider(node.value)
                frame.store(self.returns[-1].result, self.owned(node.value))
                frame.line(frame.jump(self.returns[-1]))
            case _:
                after, again = self.loops[-1]
                frame.line(frame.jump(again if isinstance(node, ir.Continue) else after))

    def appended(self, node: ir.Assign) -> ir.Expr | None:
        """What `text = text + more` adds, if that can be done in place."""
        variable = node.variable
        match node.value:
            case ir.Apply(primitive=primitive, args=[ir.Load() as text, more]) if primitive.name == "str_concat":
                is_steady = not variable.may_be_unset and ("assigns", variable) not in self.effects.of_node(more)
                return more if text.variable is variable and is_steady else None
        return None

    def branches(self, node: ir.If) -> None:
        """A chain of `elif` stays flat, since clang limits how deeply braces nest."""
        after = self.frame.exit()
        rest: list[ir.Stmt] = [node]
        while len(rest) == 1 and isinstance(branch := rest[0], ir.If):
            with self.frame.scope(f"if ({self.condition(branch.condition)})"):
                self.block(branch.then)
                self.frame.line(self.frame.jump(after))
            rest = branch.otherwise
        self.block(rest)
        self.frame.land(after)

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
        return Value(self.frame.own(type_, value), is_owned=True) if self.must_retain and is_shared(type_) else value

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
                return primitives.apply(self, node)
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
                return primitives.display(self, node)
            case ir.Part():
                return Value(f"{self.borrowed(node.owner)}.f{node.index}")
            case ir.Choose():
                return self.choose(node)
            case ir.Inline():
                return self.inline(node.type, node.body)
            case ir.Answer():
                return Value(frame.temporary(node.type, f"{self.unit.answer(node.function)}(m)"))
            case ir.Rerun():
                return self.rerun(node)
        raise AssertionError(node)

    def choose(self, node: ir.Choose) -> Value:
        test, result = self.borrowed(node.condition), self.frame.temporary(node.type)
        for header, branch in ((f"if ({test})", node.then), ("else", node.otherwise)):
            with self.frame.scope(header):
                self.frame.store(result, self.owned(branch))
        return Value(result, is_owned=True)

    def constant(self, node: ir.Const) -> str:
        value = node.value
        if not has_value(node.type):
            return ""
        if value is None:
            return "OMITTED" if node.type == INT else "0"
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
        return Value(exit.result, is_owned=True)

    def call(self, callee: ir.Function, args: list[str]) -> Value:
        is_recursive = self.effects.is_recursive_call(self.function, callee)
        self.frame.line(f"{self.tick()} descend(m);" if is_recursive else "")
        result = self.made(callee.returns, f"{self.unit.function(callee)}({', '.join(['m', *args])})")
        self.frame.line("m->depth--;" if is_recursive else "")
        return result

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
        return Value(result, is_owned=True)
