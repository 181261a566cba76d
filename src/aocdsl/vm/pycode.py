"""Writing checked code as Python, which is how the VM gives it Python's meaning.

State and params are globals of the generated module. No call in it passes through C, so that calls can nest deeper
than the C stack allows.
"""

from __future__ import annotations

import warnings
from types import CodeType
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from ..check.typed import Spec
from ..ir import nodes as ir
from ..ir.types import DYNAMIC, NONE
from ..text.errors import LanguageError

STATEMENTS = ("list_set", "list_set_slice", "list_delete_slice", "dict_set")
SOURCES = {"range": "range({})", "count": "count({})", "each": "{}", "values": "{}.values()", "items": "{}.items()"}


class Module(NamedTuple):
    code: CodeType
    objects: dict[str, Any]  # Classes, types and plugins' own functions, by the names that the code has for them.
    names: dict[object, str]  # Of variables and functions.


_modules: WeakKeyDictionary[Spec, dict[tuple[bool, bool], Module]] = WeakKeyDictionary()


def module_of(spec: Spec, counts_steps: bool, calls_plugins: bool) -> Module:
    """`calls_plugins` has every backend's own Python called, where its translation would otherwise run."""
    variants = _modules.setdefault(spec, {})
    if (counts_steps, calls_plugins) not in variants:
        variants[counts_steps, calls_plugins] = Writer(spec, counts_steps, calls_plugins).module()
    return variants[counts_steps, calls_plugins]


class Writer:
    def __init__(self, spec: Spec, counts_steps: bool, calls_plugins: bool) -> None:
        self.spec = spec
        self.counts_steps = counts_steps
        self.calls_plugins = calls_plugins
        self.names: dict[object, str] = {}
        self.objects: dict[str, Any] = {}
        self.lines: list[str] = []
        self.indent = ""
        # Python that was not translated may change its module's globals, so the rest of that module runs as it is.
        self.foreign = {_home(function) for function in spec.plugin_functions if function.obstacle}

    def module(self) -> Module:
        for variable in (*self.spec.params, *self.spec.states):
            self.name(variable)
        for variable, value in self.spec.constants.items():
            self.line(f"{self.name(variable)} = {self.expr(value)}")
        for function in self.spec.reached(list(self.spec.queries)):
            self.function(function)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return Module(compile("\n".join(self.lines), "<actions>", "exec"), self.objects, self.names)
        except (SyntaxError, RecursionError, MemoryError):
            place = self.spec.declarations.source.place(0)
            raise LanguageError("some code in this file is nested too deeply", place) from None

    def name(self, thing: object) -> str:
        if thing not in self.names:
            written = getattr(thing, "name", "")
            self.names[thing] = f"{written if written.isidentifier() else 'it'}_{len(self.names)}"
        return self.names[thing]

    def refer(self, thing: object) -> str:
        name = f"object_{len(self.objects)}_"
        self.objects[name] = thing
        return name

    def line(self, text: str) -> None:
        self.lines.append(self.indent + text)

    def block(self, header: str, statements: list[ir.Stmt], *first: str) -> None:
        self.line(header)
        self.indent += " "
        for text in first or ["pass"] * (not statements):
            self.line(text)
        for statement in statements:
            self.statement(statement)
        self.indent = self.indent[:-1]

    def is_foreign(self, function: ir.Function) -> bool:
        return bool(function.original) and (self.calls_plugins or _home(function) in self.foreign)

    def function(self, function: ir.Function) -> None:
        self.current, name = function, self.name(function)
        if function.obstacle or self.is_foreign(function):
            self.objects[name] = function.original
            return
        params = ", ".join(map(self.name, function.params))
        states = {node.variable for node in function.walk() if isinstance(node, ir.Assign)} & set(self.spec.states)
        opening = [f"global {self.name(state)}" for state in states] or ["pass"]
        if function.kind == "action":  # It takes a list, in which None asks for the default.
            opening.append(f"[{params}] = arguments")
            for param in (param for param in function.params if param.name in function.defaults):
                default = self.expr(function.defaults[param.name])
                opening.append(f"if {self.name(param)} is None: {self.name(param)} = {default}")
        self.block(f"def {name}({'arguments' if function.kind == 'action' else params}):", function.body, *opening)
        if self.spec.effects.is_recursive(function):
            calling = [*self.tick(), "machine.descend()", f"value = {name}({params})", "machine.depth -= 1"]
            self.block(f"def {name}_again({params}):", [], *calling, "return value")

    def tick(self) -> list[str]:
        return ["machine.tick()"] if self.counts_steps and self.current.kind != "backend" else []

    def statement(self, node: ir.Stmt) -> None:
        match node:
            case ir.Assign():
                self.line(f"{self.name(node.variable)} = {self.expr(node.value)}")
            case ir.SetField():
                self.line(f"{self.expr(node.owner)}.{node.name} = {self.expr(node.value)}")
            case ir.Evaluate():
                self.line(self.expr(node.value))
            case ir.If():
                chain = [node]
                while len(chain[-1].otherwise) == 1 and isinstance(chain[-1].otherwise[0], ir.If):
                    chain.append(chain[-1].otherwise[0])
                for index, (branch, test) in enumerate([(each, self.expr(each.condition)) for each in chain]):
                    self.block(f"{'elif' if index else 'if'} {test}:", branch.then)
                if chain[-1].otherwise:
                    self.block("else:", chain[-1].otherwise)
            case ir.While():
                self.block(f"while {self.expr(node.condition)}:", node.body, *self.tick())
            case ir.For(cursors=cursors):
                targets = ", ".join(self.name(cursor.variable) for cursor in cursors)
                sources = ", ".join(map(self.cursor, cursors))
                sources = f"zip({sources})" if cursors[1:] else sources
                self.block(f"for {targets} in {sources}:", node.body, *self.tick())
            case ir.Return():
                self.line(f"return {self.expr(node.value)}")
            case _:
                self.line("break" if isinstance(node, ir.Break) else "continue")

    def cursor(self, cursor: ir.Cursor) -> str:
        source = SOURCES[cursor.kind].format(", ".join(map(self.expr, cursor.operands)))
        return f"reversed({source})" if cursor.backwards else source

    def expr(self, node: ir.Expr) -> str:
        match node:
            case ir.Const(value=value):
                is_plain = not isinstance(value, float) or value - value == 0
                return f"({hex(value) if type(value) is int else repr(value)})" if is_plain else f"float('{value}')"
            case ir.Load():
                return self.name(node.variable)
            case ir.Bind():
                return f"({self.name(node.variable)} := {self.expr(node.value)})"
            case ir.Apply():
                return self.apply(node)
            case ir.Call(function=function):
                again = self.spec.effects.is_recursive_call(self.current, function) and not self.is_foreign(function)
                call = f"{self.name(function)}{'_again' * again}({self.arguments(node.args)})"
                is_unchecked = function.obstacle or self.is_foreign(function)
                return f"as_promised({call}, {self.refer(node.type)})" if is_unchecked else call
            case ir.New(init=init):
                cls = self.refer(node.type.cls)
                if init.obstacle or self.is_foreign(init):
                    return f"{cls}({self.arguments(node.args)})"
                made = self.name(ir.Variable("", node.type))
                return f"({self.name(init)}(({made} := object.__new__({cls})), {self.arguments(node.args)}) or {made})"
            case ir.Class():
                return self.refer(node.backend.cls)
            case ir.Field():
                return f"{self.expr(node.owner)}.{node.name}"
            case ir.Display():
                return self.display(node)
            case ir.Part():
                return f"{self.expr(node.owner)}[{node.index}]"
            case ir.Choose():
                return f"({self.expr(node.then)} if {self.expr(node.condition)} else {self.expr(node.otherwise)})"
            case ir.Inline(body=[ir.Return(value=value)]):
                return self.expr(value)
            case ir.Inline() if all(map(_is_expression, node.body)):
                return self.sequence(node.body)
            case ir.Inline():
                return f"{self.nested(node.body)}()"
            case ir.Answer():
                return f"machine.answer({self.name(node.function)})"
            case ir.Rerun():
                values = map(self.expr, node.values)
                params = ", ".join(f"{param.name!r}: {value}" for param, value in zip(node.params, values, strict=True))
                return f"machine.rerun({{{params}}}, {self.nested([ir.Return(node.question)])})"
        raise AssertionError(node)

    def apply(self, node: ir.Apply) -> str:
        args = [self.expr(arg) for arg in node.args]
        match node.primitive.name, node.args:
            case "run_block", _ if node.type not in (NONE, DYNAMIC):
                return f"machine.call({args[0]}, {self.refer(node.type)})"
            case "int_shift_left", [_, ir.Const(value=int(count))] if count < 4096:
                return f"({args[0]} << {args[1]})"
        return node.primitive.python.format(*args)

    def display(self, node: ir.Display) -> str:
        items = [self.expr(item) for item in node.items]
        if node.type.name == "dict":
            return "{" + ", ".join(f"{key}: {value}" for key, value in zip(items[::2], items[1::2], strict=True)) + "}"
        form = {"tuple": "({},)", "list": "[{}]", "set": "set([{}])"}
        return form[node.type.name].format(", ".join(items))

    def arguments(self, args: list[ir.Expr]) -> str:
        return ", ".join(map(self.expr, args))

    def sequence(self, statements: list[ir.Stmt]) -> str:
        """Statements as one expression, which costs far less than a closure."""
        terms = []
        for node in statements:
            assert isinstance(node, ir.Assign | ir.Evaluate | ir.Return)
            value = self.expr(node.value)
            if isinstance(node, ir.Assign):
                value = f"({self.name(node.variable)} := {value})"
            terms.append(value if isinstance(node, ir.Return) else f"{value} is ...")  # Never so: on to the next.
        return f"({' or '.join(terms)}{'' if isinstance(statements[-1], ir.Return) else ' or None'})"

    def nested(self, statements: list[ir.Stmt]) -> str:
        """Define a closure, ahead of the statement that is being written."""
        name = self.name(object())
        self.block(f"def {name}():", statements)
        return name


def _is_expression(node: ir.Stmt) -> bool:
    """Whether Python can write a statement as an expression."""
    if isinstance(node, ir.Evaluate):
        return not (isinstance(node.value, ir.Apply) and node.value.primitive.name in STATEMENTS)
    return isinstance(node, ir.Assign | ir.Return)


def _home(function: ir.Function) -> object:
    return getattr(function.original, "__module__", None)
