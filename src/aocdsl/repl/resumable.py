"""Action code that can stop wherever it runs a block, and be continued any number of times from there.

Python's own stack cannot be copied, so each function that may run a block is written a second time, as numbered pieces:

    def loop(label, variables, value): ...

It starts at a label, with its variables and the value that it was waiting for. It returns the next label, its
variables, what it wants (one of the words below) and the operands of that. All other code is the VM's, unchanged.
"""

from __future__ import annotations

from copy import copy
from typing import Any

from ..check.typed import Spec
from ..ir import nodes as ir
from ..ir.types import DYNAMIC, INT, NONE
from ..vm.operations import fail
from ..vm.pycode import Writer, module_of

RETURN, RUN_BLOCK, REPEAT, CALL = range(4)
UNSET = ...  # In place of a variable that has no value yet.

# A place in a loop: its kind, what it walks, the next index, the stride and, for a dict, its keys.
Cursor = tuple[str, Any, int, int, tuple[Any, ...]]


def add_resumables(spec: Spec, namespace: dict[str, Any], calls_plugins: bool) -> dict[ir.Function, Any]:
    """Define the resumable functions in the namespace of a VM's module. Each has `width`, its number of variables."""
    writer = _ResumableWriter(spec, calls_plugins)
    widths = {function: writer.resumable(function) for function in writer.waiting}
    namespace |= writer.objects | {"first_cursor": first_cursor, "next_cursor": next_cursor}
    exec(compile("\n".join(writer.lines), "<resumable actions>", "exec"), namespace)
    resumables = {function: namespace[f"{writer.name(function)}_resumed"] for function in widths}
    for function, resumable in resumables.items():
        resumable.width = widths[function]
    return resumables


def first_cursor(kind: str, backwards: bool, *operands: Any) -> Cursor:
    """What stands in for an iterator, which could not be put back to an earlier place."""
    if kind == "count":
        return kind, None, operands[0], 1, ()
    if kind == "range":
        return kind, range(*operands)[:: -1 if backwards else 1], 0, 1, ()
    items = operands[0]
    if isinstance(items, dict):
        return kind, items, 0, 1, tuple(reversed(items) if backwards else items)
    items = items if isinstance(items, list | str | tuple) else list(items)
    return (kind, items, len(items) - 1, -1, ()) if backwards else (kind, items, 0, 1, ())


def next_cursor(cursor: Cursor) -> tuple[Any, Cursor] | None:
    """The next item and the cursor after it, or None at the end."""
    kind, items, index, stride, keys = cursor
    item: Any
    if kind == "count":
        item = index
    elif isinstance(items, dict):
        if len(items) != len(keys) or (index < len(keys) and keys[index] not in items):
            fail("a dict changed while it was being iterated")
        if index == len(keys):
            return None
        key = keys[index]
        item = key if kind == "each" else items[key] if kind == "values" else (key, items[key])
    elif index < 0 or not items[index : index + 1]:
        return None
    else:
        item = items[index]
    return item, (kind, items, index + stride, stride, keys)


class _ResumableWriter(Writer):
    def __init__(self, spec: Spec, calls_plugins: bool) -> None:
        super().__init__(spec, False, calls_plugins)
        module = module_of(spec, False, calls_plugins)
        self.names, self.objects = dict(module.names), dict(module.objects)
        functions = (each for each in spec.reached([]) if each.kind in ("action", "def"))
        self.waiting = [each for each in functions if "run_block" in spec.effects.of(each, through_blocks=False)]
        self.variables: dict[ir.Variable, None] = {}
        self.labels = 0
        self.loops: list[tuple[int, int]] = []  # Where `continue` and `break` lead.
        self.inlines: list[tuple[ir.Variable, int]] = []  # Where `return` puts its value, and leads.

    def resumable(self, function: ir.Function) -> int:
        self.current, self.labels = function, 0
        used = [getattr(node, "variable", None) for node in function.walk()]
        self.variables = dict.fromkeys([*function.params, *(each for each in used if each and each.kind == "local")])
        earlier, self.lines, self.indent = self.lines, [], "   "
        self.line("pass")
        for param in function.params:
            if function.kind == "action" and param.name in function.defaults:
                default = self.expr(function.defaults[param.name])
                self.line(f"if {self.name(param)} is None: {self.name(param)} = {default}")
        self.flatten(function.body)
        self.line(f"return 0, (), {RETURN}, None")

        # Only now are all the variables known.
        names = "".join(f"{self.name(each)}, " for each in self.variables)
        doubtful = [self.name(each) for each in self.variables if each.may_be_unset]
        saved = "".join(
            f"locals().get({name!r}, ...), " if name in doubtful else f"{name}, "
            for name in map(self.name, self.variables)
        )
        self.lines = [
            *earlier,
            f"def {self.name(function)}_resumed(label, variables, value):",
            *(f" global {self.name(state)}" for state in self.spec.states),
            f" ({names}) = variables",
            *(f" if {name} is ...: del {name}" for name in doubtful),
            " while True:",
            "  if label == 0:",
            *(line.replace("\0", f"({saved})") for line in self.lines),
        ]
        return len(self.variables)

    def flatten(self, statements: list[ir.Stmt]) -> None:
        for node in statements:
            leaves = any(isinstance(each, ir.Break | ir.Continue | ir.Return) for each in node.walk())
            if leaves or self.waits(node):
                self.flatten_one(node)
            else:
                self.statement(node)

    def flatten_one(self, node: ir.Stmt) -> None:
        match node:
            case ir.Assign():
                self.statement(ir.Assign(node.variable, self.hoist(node.value)))
            case ir.SetField():
                value, owner = self.hoist_all([node.value, node.owner])
                self.statement(ir.SetField(owner, node.name, value))
            case ir.Evaluate():
                self.statement(ir.Evaluate(self.hoist(node.value)))
            case ir.If():
                otherwise, end = self.label(), self.label()
                self.go(otherwise, unless=self.expr(self.hoist(node.condition)))
                self.flatten(node.then)
                self.go(end)
                self.place(otherwise)
                self.flatten(node.otherwise)
                self.place(end)
            case ir.While():
                top, end = self.place(self.label()), self.label()
                self.go(end, unless=self.expr(self.hoist(node.condition)))
                self.loop_body(node.body, top, end)
            case ir.For():
                places = [self.name(self.temporary()) for _ in node.cursors]
                for place, cursor in zip(places, node.cursors, strict=True):
                    operands = self.arguments(self.hoist_all(cursor.operands))
                    self.line(f"{place} = first_cursor({cursor.kind!r}, {cursor.backwards}, {operands})")
                top, end = self.place(self.label()), self.label()
                for place in places:
                    self.go(end, unless=f"({place} := next_cursor({place}))")
                for place, cursor in zip(places, node.cursors, strict=True):
                    self.line(f"{self.name(cursor.variable)}, {place} = {place}")
                self.loop_body(node.body, top, end)
            case ir.Return() if self.inlines:
                result, end = self.inlines[-1]
                self.statement(ir.Assign(result, self.hoist(node.value)))
                self.go(end)
            case ir.Return():
                self.line(f"return 0, (), {RETURN}, {self.expr(self.hoist(node.value))}")
            case _:
                self.go(self.loops[-1][isinstance(node, ir.Break)])

    def loop_body(self, body: list[ir.Stmt], top: int, end: int) -> None:
        self.loops.append((top, end))
        self.flatten(body)
        self.loops.pop()
        self.go(top)
        self.place(end)

    def hoist(self, node: ir.Expr) -> ir.Expr:
        """Write what an expression waits for, and give the rest of it."""
        if not self.waits(node):
            return node
        result = ir.Load(node.type, self.temporary())
        match node:
            case ir.Choose():
                then, otherwise = ir.Assign(result.variable, node.then), ir.Assign(result.variable, node.otherwise)
                self.flatten_one(ir.If(node.condition, [then], [otherwise]))
            case ir.Inline():
                self.inlines.append((result.variable, self.label()))
                self.flatten(node.body)
                self.place(self.inlines.pop()[1])
            case ir.Apply(primitive=primitive) if primitive.name == "run_block":
                wanted = None if node.type in (NONE, DYNAMIC) else node.type
                self.wait(result, RUN_BLOCK, f"{self.arguments(self.hoist_all(node.args))}, {self.refer(wanted)}")
            case ir.Apply(primitive=primitive) if primitive.name == "run_repeat":
                self.wait(result, REPEAT, self.arguments(self.hoist_all(node.args)))
            case ir.Call(function=callee) if callee in self.waiting:
                again = self.spec.effects.is_recursive_call(self.current, callee)
                self.wait(
                    result, CALL, f"{self.name(callee)}_resumed, [{self.arguments(self.hoist_all(node.args))}], {again}"
                )
            case _:
                rest = copy(node)
                for field, part in vars(node).items():
                    if isinstance(part, ir.Expr | list):
                        setattr(rest, field, self.hoist_all(part) if isinstance(part, list) else self.hoist(part))
                return rest
        return result

    def hoist_all(self, nodes: list[ir.Expr]) -> list[ir.Expr]:
        """Operands that come before a wait are computed before it."""
        rests = []
        for index, node in enumerate(nodes):
            rest = self.hoist(node)
            if not isinstance(rest, ir.Const) and any(map(self.waits, nodes[index + 1 :])):
                self.statement(ir.Assign(kept := self.temporary(), rest))
                rest = ir.Load(node.type, kept)
            rests.append(rest)
        return rests

    def waits(self, node: ir.Node) -> bool:
        return any(
            (isinstance(each, ir.Apply) and each.primitive.name in ("run_block", "run_repeat"))
            or (isinstance(each, ir.Call) and each.function in self.waiting)
            for each in node.walk()
        )

    def wait(self, result: ir.Load, request: int, operands: str) -> None:
        label = self.label()
        self.line(f"operands = {operands}")
        self.line(f"return {label}, \0, {request}, operands")
        self.place(label)
        self.line(f"{self.name(result.variable)} = value")

    def temporary(self) -> ir.Variable:
        variable = ir.Variable("", INT)
        self.variables[variable] = None
        return variable

    def label(self) -> int:
        self.labels += 1
        return self.labels

    def place(self, label: int) -> int:
        """Start a piece, into which the one before falls."""
        self.lines += [f"   label = {label}", f"  if label == {label}:", "   pass"]
        return label

    def go(self, label: int, unless: str = "False") -> None:
        self.line(f"if not {unless}: label = {label}; continue")
