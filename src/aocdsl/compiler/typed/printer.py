"""The typed tree as text, for `aocdsl check FILE --emit ir`. The library's own functions are named but not shown."""

from __future__ import annotations

from collections.abc import Iterator

from . import nodes as ir
from .program import Program
from .types import spelled


def printed(program: Program) -> str:
    functions = [function for function in program.functions() if not function.is_library]
    return "\n".join(Printer().function(function) for function in functions)


class Printer:
    def __init__(self) -> None:
        self._names: dict[object, str] = {}

    def function(self, function: ir.Function) -> str:
        params = ", ".join(f"{self._variable(param)}: {spelled(param.slot.type)}" for param in function.params)
        result = {function.generator.kind: function.generator} if function.generator else function.result.type
        return "".join(
            f"{line}\n" for line in self._suite(f"def {function.name}({params}) -> {spelled(result)}", function.body)
        )

    def _name(self, thing: object, name: str) -> str:
        """Things of one name are told apart by a number."""
        if thing not in self._names:
            count = sum(each.partition("#")[0] == name for each in self._names.values())
            self._names[thing] = f"{name}#{count + 1}" if count else name
        return self._names[thing]

    def _variable(self, variable: ir.Variable) -> str:
        return self._name(variable, variable.name or "it")

    def _suite(self, header: str, body: list[ir.Stmt]) -> Iterator[str]:
        yield f"{header}:"
        yield from (f"    {line}" for statement in body for line in self._statement(statement))

    def _statement(self, node: ir.Stmt) -> Iterator[str]:
        match node:
            case ir.Assign(variable=variable):
                yield f"{self._variable(variable)}: {spelled(variable.slot.type)} = {self._value(node.value)}"
            case ir.SetField():
                yield f"{self._value(node.owner)}.{node.name} = {self._value(node.value)}"
            case ir.Evaluate(value=ir.Inline(body=body, value=ir.Const())):
                yield from (line for statement in body for line in self._statement(statement))
            case ir.Evaluate():
                yield self._value(node.value)
            case ir.If():
                yield from self._suite(f"if {self._value(node.condition)}", node.then)
                yield from self._suite("else", node.otherwise) if node.otherwise else ()
            case ir.Block():
                yield from self._suite(self._name(node.label, "block"), node.body)
            case ir.Leave():
                yield f"leave {self._name(node.label, 'block')}"
            case ir.Loop():
                yield from self._suite("loop", node.body)
            case ir.For():
                yield from self._suite(f"for {self._variable(node.variable)} in {self._value(node.source)}", node.body)
            case ir.Try():
                yield from self._suite("try", node.body)
                yield from self._suite(f"except as {self._variable(node.variable)}", node.handler)
            case ir.Yield() | ir.Return() | ir.Raise():
                yield f"{type(node).__name__.lower()} {self._value(node.value)}"

    def _value(self, node: ir.Expr) -> str:
        match node:
            case ir.Const():
                return spelled(node.type) if node.value is None else repr(node.value)
            case ir.Load():
                return self._variable(node.variable)
            case ir.Let():
                return f"(let {self._variable(node.alias)} = {self._value(node.value)} in {self._value(node.body)})"
            case ir.Is():
                return f"{self._value(node.value)} is {' | '.join(kind.name for kind in node.kinds)}"
            case ir.Apply():
                return self._applied(node.primitive.spelling.strip("._"), node.args)
            case ir.Call():
                return self._applied(node.function.name, node.args)
            case ir.Make(values=values) | ir.Table(rows=values):
                return self._applied(f"new {spelled(node.type)}", values)
            case ir.Field():
                return f"{self._value(node.owner)}.{node.name}"
            case ir.Choose():
                return f"({self._value(node.then)} if {self._value(node.condition)} else {self._value(node.otherwise)})"
            case ir.Inline():
                lines = (line.strip() for statement in node.body for line in self._statement(statement))
                return f"{{{'; '.join([*lines, self._value(node.value)])}}}"
            case ir.RunBlock():
                return self._applied("run", [node.block])
            case ir.Answer():
                return f"result {node.function.name}"
            case ir.Rerun():
                return self._applied("rerun", [node.question, *node.values])
        return f"hand over ({getattr(node, 'reason', '')})"

    def _applied(self, name: str, args: list[ir.Expr]) -> str:
        return f"{name}({', '.join(map(self._value, args))})"
