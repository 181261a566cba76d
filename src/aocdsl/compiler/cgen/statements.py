"""Writing statements as C.

An exception is a value in `m->raised`, which every call that may raise looks at. A loop over a generator that has just
been made needs no generator: its code is written in place, with the loop's body where it yields.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field

from ..typed import nodes as ir
from ..typed.effects import is_shared
from ..typed.ownership import Loans
from ..typed.primitives import Effect
from ..typed.types import ITEM, UNSET, only
from .expressions import ExpressionWriter
from .frame import Exit, Frame, Value
from .unit import Unit

MOST_INLINED_GENERATORS = 24  # Of the file's own in one function, since each may loop over several others.
FINISHED, RUNNING, BROKEN = -1, -2, -3  # A generator's state is otherwise the number of the yield that it stands at.


@dataclass
class Activation:
    """A function whose statements are being written, as its own C function or within another's."""

    function: ir.Function
    on_return: Callable[[Value], None]
    on_yield: Callable[[Value], None]
    outer: Activation | None = None
    loop_body: list[ir.Stmt] = field(default_factory=list)  # What runs in `outer` after each yield.
    loop_handlers: list[Exit] = field(default_factory=list)
    places: dict[ir.Variable, str] = field(default_factory=dict)
    exits: dict[ir.Label, Exit] = field(default_factory=dict)


class StatementWriter(ExpressionWriter):
    def __init__(
        self,
        unit: Unit,
        frame: Frame,
        activation: Activation,
        end: Exit,
        on_pause: Callable[[bool], None] | None = None,
    ) -> None:
        super().__init__(unit, frame)
        self.activation, self._on_pause = activation, on_pause
        self._inlined, self.is_rare = 0, activation.function.runs_once
        self._fresh: set[ir.Variable] = set()  # Those that the current block has assigned.
        self.handlers.append(end)

    @property
    def _loans(self) -> Loans:
        return self.unit.ownership.loans(self.activation.function)

    def place(self, variable: ir.Variable) -> str:
        if variable.storage != "local":
            return self.unit.variable(variable)
        places, is_borrowed = self.activation.places, variable in self._loans.borrowed
        return places.get(variable) or places.setdefault(variable, self.frame.variable(variable.slot.type, is_borrowed))

    @property
    def can_remember(self) -> bool:
        return not self._on_pause

    def assign(self, variable: ir.Variable, value: Value) -> None:
        self.frame.replace(variable.slot.type, self.place(variable), value)

    def _moved(self, node: ir.Expr, is_last_use: bool) -> Value:
        """A value to be stored. A variable that is not read again gives up its own reference to it."""
        place = self.activation.places.get(node.variable, "") if is_last_use and isinstance(node, ir.Load) else ""
        if place not in self.frame.variables or place in self.frame.borrowed or not is_shared(node.type):
            return self.value(node)
        type_ = self.frame.variables[place]
        if any(kind.form == "record" for kind in type_) and len(type_) > len(node.type):
            return self.value(node)
        value = self.frame.temporary(node.type, self.value(node).code)
        self.frame.line(f"{place} = {self.frame.zero(type_).code};")
        return self.frame.hold(value)

    def _is_only_read(self, node: ir.Expr) -> bool:
        """Whether a variable is read only here, and has been assigned just before, as by `a, b = b, a`."""
        return isinstance(node, ir.Load) and self._loans.reads[node.variable] == 1 and node.variable in self._fresh

    def block(self, statements: list[ir.Stmt]) -> None:
        fresh: set[ir.Variable] = set()
        for node in statements:
            self._fresh = fresh
            if isinstance(node, ir.Assign | ir.SetField | ir.Evaluate | ir.Return | ir.Raise):
                with self.frame.scope():
                    self._simple(node)
            else:
                self._compound(node)
            fresh |= {node.variable} if isinstance(node, ir.Assign) else set()

    def _simple(self, node: ir.Stmt) -> None:
        frame = self.frame
        match node:
            case ir.Assign(variable=variable) if more := self._appended(node):
                frame.line(f"str_append(m, &{self.place(variable)}, {self.value(more).code});")
            case ir.Assign():
                self.assign(node.variable, self._moved(node.value, self._is_only_read(node.value)))
            case ir.SetField():
                (value, owner), (atom,) = self.operands([node.value, node.owner]), node.owner.type.values()
                frame.replace(atom.slot(node.name).type, self.layout.field(atom, owner.code, node.name), value)
            case ir.Evaluate(value=ir.Inline(value=ir.Const(type=type_), body=body)) if type_:
                self.block(body)
            case ir.Evaluate():
                self.value(node.value)
            case ir.Return():
                self.activation.on_return(self._moved(node.value, not self.activation.function.generator))
            case ir.Raise():
                self._raise(node)

    def _compound(self, node: ir.Stmt) -> None:
        frame, was_rare = self.frame, self.is_rare
        self.is_rare &= not isinstance(node, ir.Loop | ir.For)
        match node:
            case ir.If():
                test = frame.temporary(node.condition.type)
                with frame.scope():
                    frame.line(f"{test.code} = {self.value(node.condition).code};")
                for header, body in ((f"if ({test.code})", node.then), ("else", node.otherwise))[
                    : 1 + bool(node.otherwise)
                ]:
                    with frame.scope(header):
                        self.block(body)
            case ir.Block():
                exit = self.activation.exits[node.label] = frame.exit()
                self.block(node.body)
                frame.land(exit)
            case ir.Leave():
                frame.line(frame.jump(self.activation.exits[node.label]))
            case ir.Loop():
                with self._started(), frame.scope("for (;;)"):
                    self.block(node.body)
            case ir.For(source=source):
                call = _innermost(source)
                is_inlined = isinstance(call, ir.Call) and self._can_inline(call.function)
                self._inline(node, call) if isinstance(call, ir.Call) and is_inlined else self._resume(node)
            case ir.Yield():
                with self._started():
                    self._yield(node)
            case ir.Try():
                self._try(node)
        self.is_rare = was_rare

    @contextmanager
    def _started(self) -> Iterator[None]:
        """For what must wait until a generator's first item is asked for."""
        was_starting, self.is_starting = self.is_starting, False
        if was_starting and self._on_pause:
            self._on_pause(True)
        yield
        self.is_starting = was_starting

    def generator_body(self, function: ir.Function, end: Exit) -> None:
        """A StopIteration that leaves a generator becomes something else, which is left to the VM."""
        frame, escape = self.frame, self.frame.exit()
        stops = [kind for kind in self.unit.program.raised.type if "builtins.StopIteration" in kind.lineage]
        may_stop = bool(stops) and Effect.RAISES in self.unit.effects.of(function)
        outer, self.handlers = self.handlers, [escape] if may_stop else self.handlers
        self.block(function.body)
        self.handlers = outer
        if may_stop:
            frame.line(frame.jump(end))
            frame.land(escape)
            is_stop = " || ".join(f"m->raised.tag == {self.layout.tag(kind)}" for kind in stops)
            frame.line(f'if ({is_stop}) hand_over(m, "StopIteration leaves a generator"); {frame.jump(outer[-1])}')
        frame.land(end)

    def _appended(self, node: ir.Assign) -> ir.Expr | None:
        """What `text = text + more` adds, if that can be done in place."""
        variable = node.variable
        match node.value:
            case ir.Apply(primitive=row, args=[ir.Load() as text, more]) if (
                row.c == "str_concat" and text.variable is variable
            ):
                is_steady = variable.storage == "local" or not self.releases(more)
                return more if is_steady and only(variable.slot.type) and not variable.is_volatile else None
        return None

    def _raise(self, node: ir.Raise) -> None:
        frame, program = self.frame, self.unit.program
        value = self._moved(node.value, len(self.handlers) == 1 and not self.activation.function.generator)
        if not node.can_be_caught:
            exception = frame.converted(value, program.uncaught.params[0].slot.type).code
            frame.line(f"m->is_guarded = 0; {self.unit.function(program.uncaught)}(m, {exception}); unforeseen(m);")
            return
        owned = frame.take(value, value.type)
        tagged = f"(Value){{{self.layout.tag(*value.type)}, (Word){owned}}}" if only(value.type) else owned
        frame.line(f"m->raised = {tagged};{'' if node.is_again else ' m->raised_at = m->at;'}")
        frame.line(frame.jump(self.handlers[-1]))

    def _try(self, node: ir.Try) -> None:
        frame = self.frame
        handler, after = frame.exit(), frame.exit()
        self.handlers.append(handler)
        self.block(node.body)
        self.handlers.pop()
        if Effect.RAISES in self.unit.effects.of_nodes(*node.body):
            frame.line(frame.jump(after))
            frame.land(handler)
            place, type_ = self.place(node.variable), node.variable.slot.type
            taken = f"({self.layout.c_type(type_)})m->raised.word" if only(type_) else "m->raised"
            frame.line(f"{self.layout.release(type_, place)} {place} = {taken}; m->raised.tag = 0;")
            self.block(node.handler)
            frame.land(after)

    def _yield(self, node: ir.Yield) -> None:
        inner = self.activation
        with self.frame.scope():
            inner.on_yield(self.value(node.value))
        if inner.outer:
            self.activation, self.handlers, handlers = inner.outer, inner.loop_handlers, self.handlers
            self.block(inner.loop_body)
            self.activation, self.handlers = inner, handlers
        elif self._on_pause:
            self._on_pause(False)

    def _can_inline(self, function: ir.Function) -> bool:
        nodes = function.nodes
        starts_clean = not any(
            isinstance(each, ir.Load) and UNSET in each.variable.slot.type for each in nodes if _is_local(each)
        )
        is_simple = sum(isinstance(each, ir.Yield) for each in nodes) <= 1 and not any(
            isinstance(each, ir.Try) for each in nodes
        )
        activation: Activation | None = self.activation
        while activation and activation.function is not function:
            activation = activation.outer
        has_room = function.is_eager or self._inlined < MOST_INLINED_GENERATORS
        return bool(function.generator) and is_simple and starts_clean and has_room and not activation

    def _inline(self, node: ir.For, call: ir.Call) -> None:
        frame, outer, end = self.frame, self.activation, self.frame.exit()
        target = self.place(node.variable)
        self._inlined += not call.function.is_eager

        def on_yield(value: Value) -> None:
            frame.replace(node.variable.slot.type, target, value)

        inner = Activation(
            call.function, lambda _: frame.line(frame.jump(end)), on_yield, outer, node.body, self.handlers
        )
        with frame.scope():
            source, is_at_risk = node.source, self.releases(node.source)
            while isinstance(source, ir.Let):
                self.aliases[source.alias] = self.value(source.value, is_at_risk)._replace(holder="")
                source = source.body
            values, loans = self.operands(call.args, is_at_risk), self._loans
            self.activation = inner
            for param, arg, value in zip(call.function.params, call.args, values, strict=True):
                is_kept = only(param.slot.type) and param not in self._loans.assigned and self.can_remember
                if is_kept and not outer.outer and loans.outlasts(arg):
                    inner.places[param] = frame.variable(param.slot.type, is_borrowed=True)
                self.assign(param, value)
        with nullcontext() if call.function.is_eager else self._started():
            self.generator_body(call.function, end)
        self.activation = outer

    def _resume(self, node: ir.For) -> None:
        frame, (atom,) = self.frame, node.source.type.values()
        generator, end = frame.variable(node.source.type), frame.exit()
        with frame.scope():
            frame.replace(node.source.type, generator, self.value(node.source))
        with self._started(), frame.scope("for (;;)"):
            with frame.scope():
                item = frame.temporary(atom.slot(ITEM).type)
                with frame.scope(f"if (!{generator}->type->resume(m, {generator}, &{item.code}))"):
                    self.look_for_exception(self.unit.effects.of_resuming(node.source.type))
                    frame.line(frame.jump(end))
                self.assign(node.variable, frame.hold(item))
            self.block(node.body)
        frame.land(end)


def _is_local(node: ir.Node) -> bool:
    return isinstance(node, ir.Load) and node.variable.storage == "local"


def _innermost(node: ir.Expr) -> ir.Expr:
    while isinstance(node, ir.Let):
        node = node.body
    return node
