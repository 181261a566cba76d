"""The IR as text, for `aocdsl check FILE --emit ir` and for the tests of the passes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from ..typed.types import spelled
from .instructions import BasicBlock, Constant, Instruction, Operand, Procedure


def printed(procedures: Iterable[Procedure]) -> str:
    return "\n".join(_Printer(each).text() for each in procedures)


class _Printer:
    def __init__(self, procedure: Procedure) -> None:
        self._procedure = procedure
        self._labels = {block: f"L{number}" for number, block in enumerate(procedure.blocks)}
        self._names: dict[Operand, str] = {}
        self._counts = Counter[str]()

    def text(self) -> str:
        procedure = self._procedure
        params = ", ".join(f"{self._operand(each)}: {spelled(each.type)}" for each in procedure.params)
        notes = [procedure.linkage.lower()] if procedure.linkage not in (None, "static") and procedure.linkage else []
        if procedure.lends:
            notes.append("lends")
        lines = [f"def {procedure.name}({params}) -> {spelled(procedure.result)}:{_comment(notes)}"]
        for block in procedure.blocks:
            lines.append(f"  {self._labels[block]}:{_comment(self._notes(block))}")
            lines += (f"    {self._instruction(each)}" for each in block.instructions)
        return "".join(f"{line}\n" for line in lines)

    def _notes(self, block: BasicBlock) -> list[str]:
        return [f"except {self._labels[block.handler]}"] if block.handler in self._labels and block.handler else []

    def _instruction(self, instruction: Instruction) -> str:
        args, labels = [*map(self._operand, instruction.args)], [self._labels[each] for each in instruction.successors]
        text = self._operation(instruction, args)
        if instruction.may_raise and labels:
            text = f"{text} -> {', '.join(labels[:-1])} except {labels[-1]}"
        elif labels:
            text = f"{text} {'' if instruction.op == 'jump' else '-> '}{', '.join(labels)}"
        if target := instruction.target:
            declared = "" if target in self._names else f": {spelled(target.type)}"
            text = f"{self._operand(target)}{declared} = {text}"
        return text

    def _operation(self, instruction: Instruction, args: list[str]) -> str:
        op, detail = instruction.op, instruction.detail
        match op:
            case "copy":
                return args[0]
            case "primitive":
                return f"{detail.spelling.strip('._')} {', '.join(args)}".rstrip()
            case "call" | "run_known":
                return f"{op} {detail.name}({', '.join(args)})"
            case "answer":
                return f"answer {detail.name}"
            case "is":
                return f"{args[0]} is {' | '.join(kind.name for kind in detail)}"
            case "load" | "store" | "append" | "save" | "restore":
                args = [f"{args[0]}.{detail}", *args[1:]] if isinstance(detail, str) else [detail.name, *args]
        return f"{op} {', '.join(args)}".rstrip()

    def _operand(self, operand: Operand) -> str:
        """Registers of one name are told apart by a number."""
        if isinstance(operand, Constant):
            return spelled(operand.type) if operand.value is None else repr(operand.value)
        if operand not in self._names:
            name = operand.name
            self._counts[name] += 1
            count = self._counts[name]
            self._names[operand] = f"t{count}" if not name else name if count == 1 else f"{name}#{count}"
        return self._names[operand]


def _comment(notes: list[str]) -> str:
    return f"  # {', '.join(notes)}" if notes else ""
