"""Give each exception an edge to follow.

    L0:  # except L1                    L0:
      t1 = call parse(text)               t1 = call parse(text) -> L2 except L1
      return t1                         L2:
                                          return t1

An exception is a value in the machine, which is looked for after whatever may raise. Where there is no handler, the
procedure returns with the exception still pending. From here on, all control flow is in the successors.
"""

from __future__ import annotations

from ..ir.instructions import BasicBlock, Instruction, Procedure


def add_exception_edges(procedure: Procedure) -> None:
    unwind = BasicBlock([Instruction("propagate")], is_handler=True, is_cold=True)
    blocks, is_unwound = [], False
    for block in procedure.blocks:
        handler, instructions = block.handler, block.instructions
        block.handler, block.instructions = None, []
        blocks.append(block)
        for instruction in instructions:
            block.instructions.append(instruction)
            if instruction.op == "propagate" and handler:
                instruction.op, instruction.successors = "jump", [handler]
            elif instruction.may_raise:
                if not instruction.successors:
                    blocks.append(block := BasicBlock(is_cold=block.is_cold))
                    instruction.successors = [block]
                instruction.successors = [*instruction.successors, handler or unwind]
                is_unwound = is_unwound or not handler
    procedure.blocks = [*blocks, unwind] if is_unwound else blocks
