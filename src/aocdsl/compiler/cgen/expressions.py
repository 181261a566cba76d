"""Writing expressions as C. Every operand goes into a temporary, since C leaves the order of evaluation open."""

from __future__ import annotations

from abc import ABC, abstractmethod

from ..typed import nodes as ir
from ..typed.effects import is_shared
from ..typed.primitives import Effect
from ..typed.program import sources_of
from ..typed.types import Atom, atoms_within, of, only
from .frame import Exit, Frame, Value
from .layout import c_bytes, fields_of
from .primitives import applied, literal
from .unit import DISCARDING, Unit, result_of

SIZES = {"dict": "Dict", "set": "Set"}


class ExpressionWriter(ABC):
    def __init__(self, unit: Unit, frame: Frame) -> None:
        self.unit, self.frame, self.layout = unit, frame, unit.layout
        self.handlers: list[Exit] = []  # Where an exception goes.
        self._steady: dict[ir.Function, str] = {}
        self.is_starting = False  # Whether an eager generator may get here as it is made, and could pause.
        self.is_rare = False  # Whether the current statement runs just once in a run.
        self.aliases: dict[ir.Variable, Value] = {}

    @property
    @abstractmethod
    def can_remember(self) -> bool:
        """Whether the frame's variables last for just one call."""

    @abstractmethod
    def block(self, statements: list[ir.Stmt]) -> None: ...

    @abstractmethod
    def place(self, variable: ir.Variable) -> str: ...

    def look_for_exception(self, effects: Effect) -> None:
        if Effect.RAISES in effects:
            self.frame.jump_if_raised(self.handlers[-1])

    def releases(self, *nodes: ir.Node) -> bool:
        return Effect.RELEASES in self.unit.effects.of_nodes(*nodes)

    def operands(self, nodes: list[ir.Expr], is_at_risk: bool = False) -> list[Value]:
        last_risk = max((index for index, node in enumerate(nodes) if self.releases(node)), default=0)
        return [self.value(node, is_at_risk or index < last_risk) for index, node in enumerate(nodes)]

    def value(self, node: ir.Expr, is_at_risk: bool = False) -> Value:
        """A value `is_at_risk` if something may be released before it has been used. Any other is only borrowed."""
        value = self._value(node, is_at_risk and is_shared(node.type))
        if not node.type and not isinstance(node, ir.Decline | ir.Inline | ir.Let | ir.Choose):
            self.frame.line("unforeseen(m);")
        return self.frame.converted(value, node.type)

    def _value(self, node: ir.Expr, is_at_risk: bool) -> Value:
        frame, layout = self.frame, self.layout
        match node:
            case ir.Const():
                return Value(literal(layout, node), node.type)
            case ir.Load(variable=variable):
                if variable.storage == "alias":
                    return self.aliases[variable]
                stored = frame.converted(Value(self.place(variable), variable.slot.type), node.type)
                if variable.storage == "local" and not variable.is_volatile:
                    return stored
                return self._read(stored, is_at_risk or variable.is_volatile)
            case ir.Let():
                return self._let(node, is_at_risk)
            case ir.Is():
                tag = f"{self.value(node.value).code}.tag"
                others = [kind for kind in node.value.type if kind not in node.kinds]
                sign, kinds = ("!", others) if len(others) < len(node.kinds) else ("", list(node.kinds))
                return frame.temporary(
                    node.type, f"{sign}({' || '.join(f'{tag} == {layout.tag(kind)}' for kind in kinds)})"
                )
            case ir.Apply():
                return self._apply(node, is_at_risk)
            case ir.Call():
                return self._call(node, is_at_risk)
            case ir.Make() | ir.Table() if atom := only(node.type):
                return self._table(atom, node.rows) if isinstance(node, ir.Table) else self._make(atom, node.values)
            case ir.Field():
                (atom,) = node.owner.type.values()
                owner = self.value(node.owner, is_at_risk and atom.kind.form == "record")
                if not node.type:
                    return frame.zero({})
                stored = Value(layout.field(atom, owner.code, node.name), atom.slot(node.name).type)
                return stored if atom.kind.form == "record" else self._read(stored, is_at_risk)
            case ir.Choose():
                return self._choose(node)
            case ir.Inline():
                was_starting, self.is_starting = self.is_starting, False
                self.block(node.body)
                self.is_starting = was_starting
                return self.value(node.value, is_at_risk)
            case ir.RunBlock():
                return self._run_block(node)
            case ir.Answer():
                return self._answer(node.function)
            case ir.Rerun():
                return self._rerun(node)
            case ir.Decline():
                frame.line(f"hand_over(m, {c_bytes(node.reason.encode())});")
        return frame.zero({})

    def _read(self, stored: Value, is_at_risk: bool) -> Value:
        """A value from somewhere that may change before the statement ends."""
        value = self.frame.temporary(stored.type, stored.code)
        if is_at_risk and is_shared(value.type):
            self.frame.line(self.layout.retain(value.type, value.code))
            return self.frame.hold(value)
        return value

    def _let(self, node: ir.Let, is_at_risk: bool) -> Value:
        is_passed_on = is_at_risk and _may_be(node.body, node.alias)
        value = self.value(node.value, is_passed_on or self._releases_before_the_end(node.body))
        self.aliases[node.alias] = value._replace(holder="")
        result = self.value(node.body, is_at_risk)
        return value if result.code == value.code and value.type.keys() == result.type.keys() else result

    def _releases_before_the_end(self, node: ir.Expr) -> bool:
        """A primitive that changes a container takes care not to free its own arguments."""
        if isinstance(node, ir.Let):
            return self.releases(node.value) or self._releases_before_the_end(node.body)
        if isinstance(node, ir.Apply):
            return self.releases(*node.args) or Effect.RELEASES in self.unit.effects.of_callees(node)
        return self.releases(node)

    def _apply(self, node: ir.Apply, is_at_risk: bool) -> Value:
        effects = node.primitive.effects
        values = self.operands(node.args, Effect.RELEASES in self.unit.effects.of_callees(node))
        result = applied(self.frame, node, values, self.is_rare)
        if Effect.RUNS_BLOCKS in effects:
            self.look_for_exception(self.unit.effects.of_actions)
        return self._read(result, is_at_risk) if Effect.LENDS in effects else self.frame.hold(result)

    def _call(self, node: ir.Call, is_at_risk: bool) -> Value:
        callee, frame = node.function, self.frame
        if callee.is_steady and self.can_remember:
            kept = self._steady.get(callee) or self._steady.setdefault(callee, frame.variable(node.type, True))
            frame.line(f"if (!{kept}) {kept} = {self.unit.function(callee)}(m);")
            return Value(kept, node.type)
        values = self.operands(node.args, Effect.RELEASES in self.unit.effects.of(callee))
        args = [
            self.frame.converted(value, param.slot.type).code
            for value, param in zip(values, callee.params, strict=True)
        ]
        result = self.frame.temporary(result_of(callee), f"{self.unit.function(callee)}({', '.join(['m', *args])})")
        self.look_for_exception(
            Effect.NONE if callee.generator and not callee.is_eager else self.unit.effects.of(callee)
        )
        if self.unit.ownership.lends(callee):
            return self._read(result, is_at_risk and not callee.is_steady)
        return self.frame.hold(result)

    def _make(self, atom: Atom, nodes: list[ir.Expr]) -> Value:
        frame, type_, form = self.frame, of(atom), atom.kind.form
        values = self.operands(nodes)
        if form == "record":
            parts = [frame.take(value, part) for value, part in zip(values, fields_of(atom).values(), strict=True)]
            return frame.hold(frame.temporary(type_, f"{{{', '.join(parts) or 0}}}"))
        descriptor = self.layout.descriptor(type_)
        if form == "list":
            made = frame.temporary(type_, f"list_new(m, {descriptor}, {len(values)})")
            for value in values:
                frame.append(made, value)
        elif form == "object":
            made = frame.temporary(type_, f"object_new(m, {descriptor})")
            for value, (name, slot) in zip(values, atom.slots.items(), strict=False):
                frame.line(f"{self.layout.field(atom, made.code, name)} = {frame.take(value, slot.type)};")
        else:
            made = frame.temporary(type_, f"heap_new(m, {descriptor}, sizeof({SIZES[form]}))")
        return frame.hold(made)

    def _table(self, atom: Atom, rows: list[ir.Expr]) -> Value:
        frame = self.frame

        def leaves(node: ir.Expr) -> list[ir.Const]:
            return (
                [node]
                if isinstance(node, ir.Const)
                else [leaf for each in getattr(node, "values", ()) for leaf in leaves(each)]
            )

        def from_row(node: ir.Expr) -> ir.Expr:
            if isinstance(node, ir.Make):
                return ir.Make(node.type, [*map(from_row, node.values)])
            columns.append(alias := ir.Variable("", "alias"))
            self.aliases[alias] = Value(f"{table}[i].f{len(columns) - 1}", node.type)
            return ir.Load(node.type, alias)

        table, columns = frame.fresh("table"), list[ir.Variable]()
        written = ", ".join(f"{{{', '.join(literal(self.layout, leaf) for leaf in leaves(row))}}}" for row in rows)
        frame.line(f"const {self.layout.struct(leaf.type for leaf in leaves(rows[0]))} {table}[] = {{{written}}};")
        made = frame.temporary(of(atom), f"list_new(m, {self.layout.descriptor(of(atom))}, {len(rows)})")
        with frame.scope(f"for (int i = 0; i < {len(rows)}; i++)"):
            frame.append(made, self.value(from_row(rows[0])))
        return frame.hold(made)

    def _choose(self, node: ir.Choose) -> Value:
        test, result = self.value(node.condition), self.frame.temporary(node.type)
        for header, branch in ((f"if ({test.code})", node.then), ("else", node.otherwise)):
            with self.frame.scope(header):
                self._store(result, branch)
        return self.frame.hold(result)

    def _store(self, result: Value, node: ir.Expr) -> None:
        value = self.value(node)
        if node.type:
            self.frame.line(f"{result.code} = {self.frame.take(value, result.type)};")

    def _run_block(self, node: ir.RunBlock) -> Value:
        block, (kind,) = self.value(node.block), node.block.type
        result = self.frame.temporary(node.type, str(self.layout.tag(*node.type)) if node.is_discarded else "{0}")
        sources = sources_of(node.block.type)
        way = DISCARDING if node.is_discarded else self.unit.giver(sources, kind.meaning or None, node.type)
        call = self.call_block(way, block.code, "" if node.is_discarded else f"{result.code} = ")
        self.frame.line(f"KEEPING_NODE({call});" if self.unit.calls.must_keep_node else f"{call};")
        self.frame.hold(result)
        self.look_for_exception(self.unit.effects.of_actions)
        return result._replace(holder=result.code)

    def _answer(self, result: ir.Function) -> Value:
        in_own_run = self.unit.queries.needs_own_run(result)
        forms = {atom.kind.form for atom in atoms_within([result.result.type])}
        if "generator" in forms or (in_own_run and self.unit.program.may_share_objects(result.result.type)):
            self.frame.line(
                'hand_over(m, "a result that another names holds an iterator, or objects that it changes");'
            )
        value = self.frame.temporary(result.result.type, f"{self.unit.answer(result, in_own_run)}(m)")
        self.look_for_exception(self.unit.effects.of(result))
        return value

    def call_block(self, way: str, block: str, assignment: str) -> str:
        return f"AS_BLOCK_CALL({assignment}CALL_BLOCK({self.unit.ways.index(way)}, {way}, {block}))"

    def _rerun(self, node: ir.Rerun) -> Value:
        frame = self.frame
        values = self.operands(node.values, is_at_risk=True)
        outer, result = frame.fresh("outer"), frame.temporary(node.type)
        frame.line(f"Suspended {outer}; start_afresh(m, &{outer});")
        with frame.scope():
            frame.on_leaving(outer, f"resume(m, &{outer});")
            for param, value in zip(node.params, values, strict=True):
                frame.replace(param.slot.type, self.place(param), value)
            frame.line(f"run_again(m, &{outer});")
            self._store(result, node.question)
        return frame.hold(result)


def _may_be(node: ir.Expr, alias: ir.Variable) -> bool:
    """Whether an expression may give an alias's value, or a part of it, without a reference of its own."""
    match node:
        case ir.Let():
            return _may_be(node.body, alias) or (_may_be(node.value, alias) and _may_be(node.body, node.alias))
        case ir.Inline(value=inner) | ir.Field(owner=inner):
            return _may_be(inner, alias)
    return isinstance(node, ir.Load) and node.variable is alias
