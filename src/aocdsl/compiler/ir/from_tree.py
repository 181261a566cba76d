"""From the typed tree to basic blocks. Nothing here counts a reference, looks for an exception or optimises."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cached_property

from ..typed import nodes as tree
from ..typed.effects import NO_EFFECTS, Effects
from ..typed.finalisers import has_finaliser
from ..typed.primitives import ADDRESS, END_FOR_NOW, FAIL_PENDING, RELAY, RETRY, SLOT_PATTERNS, Primitive, guarded
from ..typed.program import sources_of
from ..typed.types import (
    ITEM,
    NONE,
    STR,
    UNSET,
    AbstractValue,
    Type,
    TypeVariable,
    is_counted,
    of,
    only,
    plain,
)
from .builder import INTEGER, TRUTH, Builder
from .instructions import VOID, WITH_EXCEPTION, BasicBlock, Constant, Instruction, Op, Operand, Register, c_type
from .module import Module

CHECK_STACK = Primitive("_check_stack() -> None", "check_stack")
HOLD = Primitive("_hold() -> None", "(void)0")  # Its operands are alive until here.
IS_RAISED = Primitive("_is_raised(kind: tag) -> bool", "m->raised.tag == {0}")
RAISED_PLACE = ("raised_at", "raised_trace.lines", "raised_trace.callers", "raised_trace.frames")
SAVE_PLACE = {part: Primitive("_save_place() -> int", f"m->{part}") for part in RAISED_PLACE}
RESTORE_PLACE = {part: Primitive("_restore_place(part: int) -> None", f"m->{part} = {{0}}") for part in RAISED_PLACE}
COPY_POPPED = Primitive("_copy_popped() -> str", "copy_popped")
RESTORE_POPPED = Primitive("_restore_popped(copy: str) -> None", "restore_popped")
TAKE_PENDING = Primitive("_take_pending() -> bool", "m->raised.tag == PENDING_ERROR && !(m->raised.tag = 0)")
START_AFRESH = Primitive("_start_afresh() -> Suspended", "start_afresh")
RUN_AGAIN = Primitive("_run_again(outer: Suspended) -> None", "run_again(m, &{0})")
RESUME_RUN = Primitive("_resume_run(outer: Suspended) -> None", "resume(m, &{0})")
SUSPENDED = c_type("Suspended")
CHANGES_RUNS = Effects(may_raise=False, may_release=True, runs_code=True)
NOTHING, NO_VALUE = Constant(plain(NONE), None), Constant({}, 0)


def build_all(module: Module) -> None:
    for function in module.procedures:
        FunctionBuilder(module, function).build()


class FunctionBuilder(Builder):
    def __init__(self, module: Module, function: tree.Function) -> None:
        super().__init__(module.procedures[function], is_cold=function.runs_once)
        self._module, self._effects, self._function = module, module.effects, function
        self._variables: dict[tree.Variable, Operand] = {}
        self._exits: dict[tree.Label, tuple[BasicBlock, int]] = {}  # Each with how many of `_held` are outside it.
        self._held: list[Operand] = [*self._holders.values()]  # Then the generators of the open loops, if need be.
        self._raised_places: dict[tree.Variable | None, dict[Primitive, Register]] = {}  # By handlers' variables.
        self._is_starting = False  # Whether this is where an eager generator runs as it is made.
        self._retry: Primitive | None = None  # RETRY or RELAY, if one marks the next loop.

    def build(self) -> None:
        function = self._function
        if first := next((each.line for each in function.nodes if each.line), None):
            self._go_to(first._replace(number=function.place.line) if function.place else first)
        if self.procedure.may_recurse:
            self.apply(CHECK_STACK)
        self._declare_locals()
        with self._holding():
            if function.generator:
                self._generator_body()
            else:
                self._statements(function.body)
                self._end_run()

    def _declare_locals(self) -> None:
        """A parameter is never assigned, and does not outlast the call that makes a generator."""
        function = self._function
        binding = (each for each in function.nodes if isinstance(each, tree.Assign | tree.For | tree.Try))
        assigned = dict.fromkeys(each.variable for each in binding if each.variable.storage == "local")
        for variable, param in zip(function.params, self.procedure.params, strict=True):
            if variable in assigned or function.generator:
                self.assign(self._local(variable), param)
            else:
                self._variables[variable] = param
        reads = (each.variable for each in function.nodes if isinstance(each, tree.Load))
        for variable in [*assigned, *reads]:
            if variable.storage == "local" and variable not in self._variables:
                local = self._local(variable)
                if UNSET in local.type:
                    self.assign(local, Constant(local.type, 0))
        for holder in self._holders.values():
            self.assign(holder, Constant(holder.type, 0))
        for variable in function.params:
            self._hold(variable)

    @cached_property
    def _holders(self) -> dict[object, Register]:
        """A value is freed at its last use, where CPython keeps it for as long as a variable has it.

        That could show by `id` or by a finaliser. Such a variable has a holder, which is used on every way out.
        """
        function = self._function
        if function.is_library or not (self._module.calls.uses(ADDRESS) or self._module.calls.uses_python):
            return {}
        binding = (each.variable for each in function.nodes if isinstance(each, tree.Assign | tree.For | tree.Try))
        types: dict[object, Type] = {}
        for variable in [*function.params, *binding]:
            if variable.source and self._is_held(variable):
                types[variable.source] = types.get(variable.source, plain(UNSET)) | variable.slot.type
        return {source: Register(type_, "holder") for source, type_ in types.items()}

    def _is_held(self, variable: tree.Variable) -> bool:
        return (is_counted if self._module.calls.uses(ADDRESS) else has_finaliser)(variable.slot.type)

    def _hold(self, variable: tree.Variable) -> None:
        if holder := self._holders.get(variable.source):
            self._keep_alive([holder])
            self.assign(holder, self._variables[variable] if self._is_held(variable) else Constant(holder.type, 0))

    def _keep_alive(self, held: Sequence[Operand]) -> None:
        if held:
            self.apply(HOLD, *held)

    @contextmanager
    def _holding(self) -> Iterator[None]:
        """Keep the variables until an exception leaves the function."""
        if not self._held:
            yield
            return
        with self.catching(leaving := BasicBlock()):
            yield
        self.enter(leaving)
        self._keep_alive(self._held)
        self.end("propagate")

    def _end_run(self) -> None:
        self._keep_alive(self._held)
        self.end("unreachable")

    def _local(self, variable: tree.Variable) -> Register:
        local = self._variables.get(variable) or Register(variable.slot.type, variable.name)
        self._variables[variable] = local
        assert isinstance(local, Register)
        return local

    def _generator_body(self) -> None:
        self._is_starting = self._function.is_eager
        if not self._is_starting:
            self._pause("start")
        escape = BasicBlock()
        with self.catching(escape):
            self._statements(self._function.body)
        self._return(None)
        self.enter(escape)
        self._on_stop_iteration(lambda: self._return(None))
        self.end("propagate")

    def _on_stop_iteration(self, leave: Callable[[], None]) -> None:
        """The library's generators stand for Python's iterators, which a StopIteration simply ends."""
        for kind, abstract in self._module.program.raised.type.items():
            if self._function.is_library and "builtins.StopIteration" in kind.lineage:
                with self.when(self.apply(IS_RAISED, Constant(of(abstract), None), gives=TRUTH)):
                    self.get(of(abstract), "catch", [])
                    leave()

    def _pause(self, op: Op, *item: Operand) -> None:
        self.end(op, item, [after := BasicBlock()])
        self.enter(after)

    def _return(self, value: Operand | None) -> None:
        if self._function.runs_once:  # To Python its variables are globals.
            for holder in self._holders.values():
                self._store(tree.Variable("holder", "run", TypeVariable(holder.type)), holder)
        self._keep_alive(self._held)
        self.return_(None if self._function.generator else value)

    def _statements(self, nodes: list[tree.Stmt]) -> None:
        for node in nodes:
            outer = self._go_to(node.line)
            self._statement(node)
            self.lines = outer

    def _go_to(self, line: tree.Line | None) -> tuple[int, ...]:
        """Put what follows on a line. Gives the lines to go back to."""
        outer = self.lines
        if line:
            self.lines = (self._module.lines.number(self._function, line),)
        return outer

    def _statement(self, node: tree.Stmt) -> None:
        match node:
            case tree.Assign():
                self._store(node.variable, self._value(node.value), self._effects.of(node))
            case tree.Evaluate(value=tree.Inline(value=tree.Const(type=type_), body=body)) if type_:
                self._go_to(node.value.line)
                self._statements(body)
            case tree.Evaluate(value=tree.Apply(primitive=primitive)) if primitive in (RETRY, RELAY):
                self._retry = primitive
            case tree.Evaluate(value=tree.Apply(primitive=primitive)) if primitive is END_FOR_NOW:
                self._pause("yield")
            case tree.Evaluate():
                self._value(node.value)
            case tree.If():
                then, otherwise, after = BasicBlock(), BasicBlock(), BasicBlock()
                self._branch(node.condition, then, otherwise if node.otherwise else after)
                for block, body in ((then, node.then), (otherwise, node.otherwise)):
                    self.enter(block)
                    self._statements(body)
                    self.end("jump", successors=[after])
                self.enter(after)
            case tree.Return():
                self._return(self._value(node.value))
            case tree.SetField():
                value, owner, (abstract,) = self._value(node.value), self._value(node.owner), node.owner.type.values()
                stored = self.converted(value, abstract.slot(node.name).type)
                self.do("store", [owner, stored], node.name, self._effects.of(node))
            case tree.Block():
                after = BasicBlock()
                self._exits[node.label] = after, len(self._held)
                self._statements(node.body)
                self.enter(after)
            case tree.Leave():
                after, outside = self._exits[node.label]
                self._keep_alive(self._held[outside:])
                self.end("jump", successors=[after])
            case tree.Loop():
                with self._loop():
                    self._statements(node.body)
            case tree.For():
                self._for(node)
            case tree.Yield():
                assert self._function.generator
                with self._started():
                    item = self.converted(self._value(node.value), self._function.generator.slot(ITEM).type)
                    self._pause("yield", item)
            case tree.Raise():
                self._raise(node)
            case tree.Try():
                self._try(node)

    def _store(self, variable: tree.Variable, value: Operand, effects: Effects = NO_EFFECTS) -> None:
        if variable.storage == "local":
            self.assign(self._local(variable), value)
            self._hold(variable)
        else:
            self.do("store", [self.converted(value, variable.slot.type)], variable, effects)

    @contextmanager
    def _started(self) -> Iterator[None]:
        """For what must wait until a generator's first item is asked for."""
        was_starting, self._is_starting = self._is_starting, False
        if was_starting:
            self._pause("start")
        yield
        self._is_starting = was_starting

    @contextmanager
    def _loop(self) -> Iterator[BasicBlock]:
        was_cold, self.is_cold = self.is_cold, False
        retry, self._retry = self._retry, None
        with self._started():
            head, failed = BasicBlock(), BasicBlock()
            with self.handled_by(failed) if retry else nullcontext():
                self.enter(head)
                yield head
                self._keep_alive([*self._holders.values()])  # There may be no way out.
                self.end("jump", successors=[head])
            self.enter(failed)
            self._on_stop_iteration(lambda: self.end("yield", successors=[head]))
            self.finish(Instruction("yield", detail=WITH_EXCEPTION, successors=[head]))
        self.is_cold = was_cold

    def _for(self, node: tree.For) -> None:
        (abstract,), source = node.source.type.values(), self._value(node.source)
        if source in self._variables.values():  # The loop's body may assign that variable.
            source = self.get(source.type, "copy", [source])
        item, body, after = Register(abstract.slot(ITEM).type), BasicBlock(), BasicBlock()
        retry = self._retry
        with self._loop() as head:
            self.finish(Instruction("resume", [source], item, retry, [body, after], *self._effects.of(node)))
            self.enter(body)
            self._store(node.variable, item)
            outside = self._held
            if self._has_own_finaliser(node.source.type):  # A `break` must not free it before it is reached.
                self._held = [*outside, source]
            self._statements(node.body)
            self._held = outside
        self.enter(after)
        if retry is RELAY:
            self.end("yield", successors=[head])

    def _has_own_finaliser(self, generator: Type) -> bool:
        """Whether it may be one of the file's generators with a variable that has a finaliser."""
        if not (self._module.calls.uses_python and has_finaliser(generator)):
            return False
        return any(not each.is_eager for each in self._module.calls.resumed(generator))

    def _raise(self, node: tree.Raise) -> None:
        exception = self._value(node.value)
        if node.can_be_caught:
            caught = node.value.variable if node.is_again and isinstance(node.value, tree.Load) else None
            for restore, saved in self._raised_places.get(caught, {}).items():
                self.apply(restore, saved)
            self.do("throw", [exception], node.is_again)
            self.end("propagate")
        else:
            self.call(self._module.procedures[self._module.program.uncaught], [exception], NO_EFFECTS)
            self._end_run()

    def _try(self, node: tree.Try) -> None:
        handler, after = BasicBlock(), BasicBlock()
        with self.catching(handler):
            self._statements(node.body)
        self.end("jump", successors=[after])
        self.enter(handler)
        self._store(node.variable, self.get(node.variable.slot.type, "catch", []))
        saved = self._raised_places[node.variable] = {}
        if self._module.effects.may_catch(node.handler):  # Another exception would leave its own place in the machine.
            saved.update((RESTORE_PLACE[x], self.apply(SAVE_PLACE[x], gives=INTEGER)) for x in RAISED_PLACE)
        if self._module.lines.may_push(node.handler):
            saved[RESTORE_POPPED] = self.apply(COPY_POPPED, gives=plain(STR))
        self._statements(node.handler)
        self.enter(after)

    def _branch(self, node: tree.Expr, then: BasicBlock, otherwise: BasicBlock) -> None:
        """`and`, `or` and `not` become jumps, with no truth value in between."""
        outer = self._go_to(node.line)
        match node:
            case tree.Const() if node.type:
                self.end("jump", successors=[then if node.value else otherwise])
            case tree.Choose():
                first, second = BasicBlock(), BasicBlock()
                self._branch(node.condition, first, second)
                for block, test in ((first, node.then), (second, node.otherwise)):
                    self.enter(block)
                    self._branch(test, then, otherwise)
            case tree.Let() | tree.Inline():
                self._branch(self._last_of(node), then, otherwise)
            case _:
                self.end("branch", [self._value(node)], [then, otherwise])
        self.lines = outer

    def _last_of(self, node: tree.Let | tree.Inline) -> tree.Expr:
        """Do all that comes before the expression that gives a node its value."""
        if isinstance(node, tree.Let):
            self._variables[node.alias] = self._value(node.value)
            return node.body
        was_starting, self._is_starting = self._is_starting, False
        self._statements(node.body)
        self._is_starting = was_starting
        return node.value

    def _value(self, node: tree.Expr) -> Operand:
        outer = self._go_to(node.line)
        value, self.lines = self._computed(node), outer
        if not node.type:
            self._end_run()
        return self.converted(value, node.type)

    def _computed(self, node: tree.Expr) -> Operand:
        match node:
            case tree.Load(variable=variable):
                if variable.storage in ("run", "machine"):
                    return self.get(variable.slot.type, "load", [], variable)
                value = self._variables[variable]
                return self.get(value.type, "copy", [value]) if variable.is_volatile else value
            case tree.Const():
                return Constant(node.type, node.value)
            case tree.Apply():
                return self._apply(node)
            case tree.Call():
                return self._call(node)
            case tree.Let() | tree.Inline():
                return self._value(self._last_of(node))
            case tree.Field():
                return self._field(node)
            case tree.Is():
                return self.get(node.type, "is", [self._value(node.value)], node.kinds)
            case tree.Choose():
                return self._choose(node)
            case tree.Make() if made := only(node.type):
                return self._make(made, [*map(self._value, node.values)])
            case tree.Table() if made := only(node.type):
                return self._table(made, node.rows)
            case tree.RunBlock():
                return self._run_block(node)
            case tree.Answer():
                return self._answer(node)
            case tree.Rerun():
                return self._rerun(node)
            case tree.Once():
                return Constant(node.type, None)
            case tree.Fault():
                self._value(node.body)
        return NO_VALUE

    def _apply(self, node: tree.Apply) -> Operand:
        primitive, values = node.primitive, [*map(self._value, node.args)]
        args = [self.converted(value, slot.type) for value, slot in zip(values, node.wanted, strict=True)]
        result = VOID if primitive.returns in ("None", "Never") else node.type
        if primitive.returns in SLOT_PATTERNS and (container := only(args[0].type)):
            result = container.slot(SLOT_PATTERNS[primitive.returns]).type
        effects, failed, after = self._effects.of(node), BasicBlock(), BasicBlock()
        if node.is_guarded or (node.calls_hooks and effects.may_raise):
            primitive = guarded(primitive)
        if not primitive.is_guarded:
            value = self.get(result, "primitive", args, primitive, effects)
            return NOTHING if result is VOID else value
        with self.catching(failed):
            value = self.get(result, "primitive", args, primitive, effects)
        self.end("jump", successors=[after])
        self.enter(failed)
        with self.when(self.apply(TAKE_PENDING, gives=TRUTH)):
            if node.raising:
                self._value(node.raising)
            else:  # The guard is for other exceptions, and nothing catches the runtime's own.
                self.apply(FAIL_PENDING)
                self.end("unreachable")
        self.end("propagate")
        self.enter(after)
        return NOTHING if result is VOID else value

    def _call(self, node: tree.Call) -> Operand:
        function, callee = node.function, self._module.procedures[node.function]
        if function.gives_here:
            return self.get(callee.result, "here", [], callee)
        is_deferred = function.generator and not function.is_eager
        return self.call(callee, [*map(self._value, node.args)], NO_EFFECTS if is_deferred else self._effects.of(node))

    def _choose(self, node: tree.Choose) -> Operand:
        result, then, otherwise, after = Register(node.type), BasicBlock(), BasicBlock(), BasicBlock()
        self._branch(node.condition, then, otherwise)
        for block, value in ((then, node.then), (otherwise, node.otherwise)):
            self.enter(block)
            self.assign(result, self._value(value))
            self.end("jump", successors=[after])
        self.enter(after)
        return result

    def _make(self, abstract: AbstractValue, values: list[Operand]) -> Register:
        slots = [abstract.slot(ITEM)] * len(values) if abstract.kind.form == "list" else abstract.slots.values()
        return self.get(
            of(abstract), "make", [self.converted(x, to.type) for x, to in zip(values, slots, strict=False)]
        )

    def _table(self, abstract: AbstractValue, rows: list[tree.Expr]) -> Operand:
        """A long list of literals is made by a loop over a column for each, which is much quicker to compile."""

        def item(parts: list[tree.Expr], index: Register) -> Operand:
            first = parts[0]
            if isinstance(first, tree.Make) and (made := only(first.type)):
                columns = zip(*(each.values for each in parts if isinstance(each, tree.Make)), strict=True)
                return self._make(made, [item(list(column), index) for column in columns])
            column = [Constant(each.type, each.value) for each in parts if isinstance(each, tree.Const)]
            found = self.get(first.type, "lookup", [index], column)
            found.is_counted = False
            return found

        count = Constant(INTEGER, len(rows))
        items = self.get(of(abstract), "reserve", [count])
        with self.counting(count) as index:
            self.do("push", [items, self.converted(item(rows, index), abstract.slot(ITEM).type)])
        return items

    def _field(self, node: tree.Field) -> Operand:
        owner, (abstract,) = self._value(node.owner), node.owner.type.values()
        if not node.type:
            return NO_VALUE
        value, is_fixed = Register(abstract.slot(node.name).type), self._module.fields.is_fixed(abstract, node.name)
        self.add(Instruction("load", [owner], value, node.name, is_fixed=is_fixed))
        return value

    def _run_block(self, node: tree.RunBlock) -> Operand:
        module, block, (kind,) = self._module, self._value(node.block), node.block.type
        if node.is_discarded:
            self.do("run_block", [block], module.discarding, self._effects.of_actions)
            return Constant(node.type, None)
        evaluator = module.evaluator(sources_of(node.block.type), kind.meaning or None, node.type)
        return self.get(node.type, "run_block", [block], evaluator, self._effects.of_actions)

    def _answer(self, node: tree.Answer) -> Operand:
        module, type_ = self._module, node.function.result.type
        in_own_run = module.queries.needs_own_run(node.function)
        query = module.entry(module.procedures[node.function])
        return self.get(type_, "answer", [Constant(TRUTH, in_own_run)], query, self._effects.of(node))

    def _rerun(self, node: tree.Rerun) -> Operand:
        values, failed, after = [*map(self._value, node.values)], BasicBlock(), BasicBlock()
        outer = self.apply(START_AFRESH, gives=SUSPENDED, effects=CHANGES_RUNS)
        with self.catching(failed):
            for param, value in zip(node.params, values, strict=True):
                self._store(param, value, CHANGES_RUNS)
            self.apply(RUN_AGAIN, outer, effects=CHANGES_RUNS._replace(may_raise=True))
            answer = self._value(node.question)
        self.apply(RESUME_RUN, outer, effects=CHANGES_RUNS)
        self.end("jump", successors=[after])
        self.enter(failed)
        self.apply(RESUME_RUN, outer, effects=CHANGES_RUNS)
        self.end("propagate")
        self.enter(after)
        return answer
