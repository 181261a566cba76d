"""Printing a procedure as a C function: its registers are variables, and its blocks have labels."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Protocol, get_args

from ..ir.instructions import VOID, BasicBlock, Constant, Instruction, Op, Operand, Procedure, Register
from ..ir.module import Evaluator, Module
from ..link.definitions import Definition
from ..typed.nodes import Variable
from ..typed.primitives import CONTAINER_PATTERNS, SLOT_PATTERNS, Primitive
from ..typed.types import FLOAT, NONE, Type, is_big, is_counted, only
from .layout import Layout
from .weights import is_heavy, weight_of

CONTAINER_STRUCTS = {"dict": "Dict", "set": "Set"}


class Names(Protocol):
    """What a procedure's C refers to outside itself."""

    module: Module
    layout: Layout

    def procedure(self, procedure: Procedure) -> str: ...
    def instance(self, instruction: Instruction) -> Procedure: ...
    def variable(self, variable: Variable) -> str: ...
    def evaluator(self, evaluator: Evaluator) -> str: ...
    def answer(self, query: Procedure, in_own_run: bool) -> str: ...


def printed(names: Names, procedure: Procedure, symbol: str) -> Definition:
    return _Printer(names, procedure).definition(symbol)


class _Printer:
    def __init__(self, names: Names, procedure: Procedure) -> None:
        self._names, self._layout, self._procedure = names, names.layout, procedure
        self._registers = {param: f"a{number}" for number, param in enumerate(procedure.params)}
        self._labels = {block: f"L{number}" for number, block in enumerate(procedure.blocks)}
        self._is_cold = False  # Whether the block that is being printed is.
        self._spills: list[str] = []  # Variables for the operands that the current instruction takes by address.

    def definition(self, symbol: str) -> Definition:
        procedure, c_type, lines, weight = self._procedure, self._layout.c_type, [], 0
        for block, following in zip(procedure.blocks, [*procedure.blocks[1:], None], strict=True):
            self._is_cold = block.is_cold
            lines.append(f"{self._labels[block]}:;")
            for instruction in map(self._shared, block.instructions):
                if line := self._line(instruction, following):
                    lines.append(f"    {line}")
                    weight += weight_of(instruction, block.is_cold)
        declared = [f"{c_type(register.type)} {name}" for register, name in self._registers.items()]
        params, variables = declared[: len(procedure.params)], declared[len(procedure.params) :]
        header = f"{c_type(procedure.result)} {symbol}({', '.join(['Machine *m', *params])})"
        body = "\n".join([" {", *(f"    {each};" for each in variables), *lines, "}"])
        linkage = procedure.linkage or "static"
        return Definition(linkage, header, body, weight, linkage in ("INLINE", "static") and not procedure.must_inline)

    def _shared(self, instruction: Instruction) -> Instruction:
        """A heavy primitive becomes a call of its instance for these types."""
        is_guarded = instruction.op == "primitive" and instruction.detail.is_guarded
        if self._procedure.is_instance or not (is_guarded or is_heavy(instruction, self._is_cold)):
            return instruction
        return replace(instruction, op="call", detail=self._names.instance(instruction))

    def _line(self, instruction: Instruction, following: BasicBlock | None) -> str:
        args = [self._operand(each) for each in instruction.args]
        line = _PRINTERS[instruction.op](self, instruction, *args)
        if self._spills:
            line, self._spills = f"{{ {' '.join(self._spills)} {line} }}", []
        if not instruction.successors or instruction.op == "switch":
            return line
        labels = [self._labels[each] for each in instruction.successors]
        if instruction.op in ("branch", "resume"):
            raised = f"if (UNLIKELY(m->raised.tag)) goto {labels[2]}; " if instruction.may_raise else ""
            line = f"if (!{line}) {{ {raised}goto {labels[1]}; }}"
        elif instruction.may_raise:
            line += f" if (UNLIKELY(m->raised.tag)) goto {labels[1]};"
        return line if instruction.successors[0] is following else f"{line} goto {labels[0]};".lstrip()

    def _operand(self, operand: Operand) -> str:
        if isinstance(operand, Constant):
            return self._layout.constant(operand)
        return self._registers.get(operand) or self._registers.setdefault(operand, f"r{len(self._registers)}")

    def _assigned(self, instruction: Instruction, value: str) -> str:
        return f"{self._operand(instruction.target)} = {value};" if instruction.target else f"{value};"

    def _address(self, operand: Operand) -> str:
        name = f"operand{len(self._spills)}"
        self._spills.append(f"{self._layout.c_type(operand.type)} {name} = {self._operand(operand)};")
        return f"(Word *)&{name}"

    def _place(self, instruction: Instruction) -> tuple[str, Type]:
        """A variable of the run, or a field of the first operand."""
        if isinstance(place := instruction.detail, Variable):
            return self._names.variable(place), place.slot.type
        owner = instruction.args[0]
        (abstract,) = owner.type.values()
        return self._layout.field(abstract, self._operand(owner), place), abstract.slot(place).type

    def copy(self, instruction: Instruction, value: str) -> str:
        return self._assigned(instruction, value)

    def float(self, instruction: Instruction, value: str) -> str:
        return self._assigned(instruction, f"int_to_float(m, {value})")

    def box(self, instruction: Instruction, value: str) -> str:
        (bare,), layout = instruction.args, self._layout
        (kind,) = bare.type
        if kind.form == "record":
            return self._assigned(instruction, f"tagged(m, {layout.descriptor(bare.type)}, {self._address(bare)})")
        word = f"float_word({value})" if kind == FLOAT else f"(Word){value}"
        return self._assigned(instruction, f"(Value){{{layout.tag(kind)}, {word}}}")

    def unbox(self, instruction: Instruction, box: str) -> str:
        return self._assigned(instruction, self._layout.unboxed(_result(instruction), box))

    def is_(self, instruction: Instruction, box: str) -> str:
        others = [kind for kind in instruction.args[0].type if kind not in instruction.detail]
        sign, kinds = ("!", others) if len(others) < len(instruction.detail) else ("", instruction.detail)
        tests = " || ".join(f"{box}.tag == {self._layout.tag(kind)}" for kind in kinds)
        return self._assigned(instruction, f"{sign}({tests or 0})")

    def primitive(self, instruction: Instruction, *args: str) -> str:
        primitive: Primitive = instruction.detail
        c_type = self._layout.c_type(instruction.target.type) if instruction.target else ""
        if primitive.c.isidentifier():
            passed = map(self._passed, primitive.patterns, instruction.args, args)
            function = primitive.cold_c if self._is_cold and primitive.cold_c else primitive.c
            code = f"{function}({', '.join(['m', *passed])})"
        else:
            code = primitive.c.format(*args, type=c_type)
        line = self._assigned(instruction, f"*({c_type} *){code}" if primitive.returns in SLOT_PATTERNS else code)
        return f"GUARD({self.return_(instruction)}) {line} UNGUARD" if primitive.is_guarded else line

    def _passed(self, pattern: str, operand: Operand, code: str) -> str:
        if pattern == "bound":
            return "OMITTED" if NONE in operand.type else f"given({code})"
        if pattern in SLOT_PATTERNS:
            return self._address(operand)
        if pattern == "any":
            return f"{self._layout.descriptor(operand.type)}, {self._address(operand)}"
        return f"{self._layout.descriptor(operand.type)}, {code}" if pattern in CONTAINER_PATTERNS else code

    def call(self, instruction: Instruction, *args: str) -> str:
        return self._assigned(instruction, f"{self._names.procedure(instruction.detail)}({', '.join(['m', *args])})")

    def make(self, instruction: Instruction, *values: str) -> str:
        layout, type_ = self._layout, _result(instruction)
        (abstract,), made = type_.values(), self._operand(instruction.target or Register(type_))
        if abstract.kind.form == "record":
            return f"{made} = ({layout.c_type(type_)}){{{', '.join(values) or 0}}};"
        if abstract.kind.form == "list":
            pushes = (self._push(made, each.type, code) for each, code in zip(instruction.args, values, strict=True))
            return " ".join([self.reserve(instruction, str(len(values))), *pushes])
        if abstract.kind.form == "object":
            fields = (
                f"{layout.field(abstract, made, name)} = {x};" for name, x in zip(abstract.slots, values, strict=False)
            )
            return " ".join([f"{made} = object_new(m, {layout.descriptor(type_)});", *fields])
        return f"{made} = heap_new(m, {layout.descriptor(type_)}, sizeof({CONTAINER_STRUCTS[abstract.kind.form]}));"

    def reserve(self, instruction: Instruction, room: str) -> str:
        return self._assigned(instruction, f"list_new(m, {self._layout.descriptor(_result(instruction))}, {room})")

    def push(self, instruction: Instruction, items: str, item: str) -> str:
        return self._push(items, instruction.args[1].type, item)

    def _push(self, items: str, type_: Type, item: str) -> str:
        return f"(({self._layout.c_type(type_)} *){items}->items)[{items}->length++] = {item};"

    def lookup(self, instruction: Instruction, index: str) -> str:
        c_type, column = self._layout.c_type(_result(instruction)), map(self._layout.constant, instruction.detail)
        storage = "" if any(is_big(each.value) for each in instruction.detail) else "static "
        table = f"{storage}const {c_type} column[] = {{{', '.join(column)}}};"
        return f"{{ {table} {self._assigned(instruction, f'column[{index}]')} }}"

    def load(self, instruction: Instruction, *_: str) -> str:
        return self._assigned(instruction, self._place(instruction)[0])

    def store(self, instruction: Instruction, *args: str) -> str:
        place, type_ = self._place(instruction)
        if not is_counted(type_):
            return f"{place} = {args[-1]};"
        release = self._layout.release(type_, "old", self._is_cold)
        return f"{{ {self._layout.c_type(type_)} old = {place}; {place} = {args[-1]}; {release} }}"

    def append(self, instruction: Instruction, *args: str) -> str:
        return f"str_append(m, &{self._place(instruction)[0]}, {args[-1]});"

    def save(self, instruction: Instruction, _: str, value: str) -> str:
        return f"{self._place(instruction)[0]} = {value};"

    def restore(self, instruction: Instruction, _: str) -> str:
        place, type_ = self._place(instruction)
        clearing = f" {place} = {self._layout.constant(Constant(type_, 0))};" if is_counted(type_) else ""
        return self._assigned(instruction, place) + clearing

    def answer(self, instruction: Instruction, _: str) -> str:
        (in_own_run,) = instruction.args
        assert isinstance(in_own_run, Constant)
        return self._assigned(instruction, f"{self._names.answer(instruction.detail, bool(in_own_run.value))}(m)")

    def evaluate(self, instruction: Instruction, node: str) -> str:
        evaluator = instruction.detail
        return self._assigned(instruction, f"EVALUATE({evaluator.number}, {self._names.evaluator(evaluator)}, {node})")

    def run_block(self, instruction: Instruction, block: str) -> str:
        evaluator = instruction.detail
        call = f"CALL_BLOCK({evaluator.number}, {self._names.evaluator(evaluator)}, {block})"
        keeping = f" KEEP_TEXT({block});" if self._names.module.has_texts else ""
        return self._block_call("AS_BLOCK_CALL", self._assigned(instruction, call)) + keeping

    def run_known(self, instruction: Instruction, block: str) -> str:
        return self._block_call("AS_KNOWN_CALL", self.call(instruction, block))

    def _block_call(self, macro: str, statement: str) -> str:
        call = f"{macro}({statement})"
        return f"KEEPING_NODE({call});" if self._names.module.calls.must_keep_node else f"{call};"

    def throw(self, instruction: Instruction, exception: str) -> str:
        if bare := only(instruction.args[0].type):
            exception = f"(Value){{{self._layout.tag(bare.kind)}, (Word){exception}}}"
        is_again = instruction.detail  # Then it keeps its place.
        return f"m->raised = {exception};" if is_again else f"raise_here(m, {exception});"

    def catch(self, instruction: Instruction) -> str:
        type_ = _result(instruction)
        exception = self._layout.unboxed(type_, "m->raised") if only(type_) else "m->raised"
        return f"{self._assigned(instruction, exception)} m->raised.tag = 0;"

    def retain(self, instruction: Instruction, value: str) -> str:
        return self._layout.retain(instruction.args[0].type, value)

    def release(self, instruction: Instruction, value: str) -> str:
        return self._layout.release(instruction.args[0].type, value, self._is_cold)

    def jump(self, _: Instruction) -> str:
        return ""

    def branch(self, _: Instruction, test: str) -> str:
        return test

    def resume(self, instruction: Instruction, generator: str) -> str:
        item = self._operand(instruction.target or Register({}))
        return f"RESUME({generator}, {item})"

    def switch(self, instruction: Instruction, number: str) -> str:
        *cases, last = (self._labels[each] for each in instruction.successors)
        listed = " ".join(f"case {value}: goto {label};" for value, label in enumerate(cases))
        return f"switch ({number}) {{ {listed} default: goto {last}; }}"

    def return_(self, _: Instruction, value: str = "") -> str:
        result = self._procedure.result
        return "return;" if result is VOID else f"return {value or self._layout.constant(Constant(result, 0))};"

    def unreachable(self, _: Instruction) -> str:
        return "unforeseen(m);"


_ALIASES = {"is": "is_", "return": "return_", "propagate": "return_", "here": "call"}
_PRINTERS: dict[str, Callable[..., str]] = {
    op: getattr(_Printer, _ALIASES.get(op, op)) for op in get_args(Op) if op not in ("start", "yield")
}


def _result(instruction: Instruction) -> Type:
    assert instruction.target
    return instruction.target.type
