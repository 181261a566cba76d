"""A loop over a generator that has just been made needs no generator.

    for n in evens(limit):          The blocks of `evens` are copied into the caller. Its `yield` jumps to the
        total += n                  loop's body, and the end of that body jumps back to just after the `yield`.

`range`, `enumerate`, `zip` and the iterators of all containers are generators, so this is what makes loops plain.
"""

from __future__ import annotations

from collections import Counter

from ..ir.graph import Cloner
from ..ir.instructions import WITH_EXCEPTION, BasicBlock, Instruction, Procedure
from ..typed.primitives import RELAY, RETRY
from .generators import must_be_closed

LARGEST_FUSED = 1000  # In instructions. A generator may loop over several others, so sizes could double at each level.


def fuse_generators(procedure: Procedure) -> None:
    """Callees must come first. One that has not been through this pass is recursive."""
    for block in _blocks_before_loops(procedure):
        generator = block.instructions[-2].detail
        if generator.stage == procedure.stage + 1 and _can_fuse(generator):
            _fuse(procedure, block)


def _blocks_before_loops(procedure: Procedure) -> list[BasicBlock]:
    """Those that end by making a generator which nothing uses but the loop that follows."""
    candidates = {}
    for block in procedure.blocks:
        if len(block.instructions) > 1 and block.instructions[-1].op in ("jump", "start"):
            call = block.instructions[-2]
            if call.op == "call" and call.detail.generator:
                resume = _head(block).instructions[0]
                if resume.op == "resume" and resume.args[0] is call.target:
                    candidates[block] = resume.args[0]
    uses = Counter(arg for each in procedure.instructions() for arg in each.args) if candidates else Counter()
    return [block for block, generator in candidates.items() if uses[generator] == 1]


def _head(before: BasicBlock) -> BasicBlock:
    """The block that a loop's body goes back to."""
    (head,) = before.successors
    first = head.instructions[0]
    return first.successors[0] if before.instructions[-1].op == "start" and first.op == "jump" else head


def _can_fuse(generator: Procedure) -> bool:
    instructions = list(generator.instructions())
    yields = [each for each in instructions if each.op == "yield" and each.args]
    return len(yields) <= 1 and len(instructions) <= LARGEST_FUSED and not must_be_closed(generator)


def _fuse(procedure: Procedure, before: BasicBlock) -> None:
    head, (call, entering) = _head(before), before.instructions[-2:]
    resume, generator = head.instructions[0], call.detail
    body, after = resume.successors
    cloner = Cloner(generator.blocks)
    blocks, params = list(cloner.blocks.values()), map(cloner.register, generator.params)
    passing = (Instruction("copy", [arg], param) for arg, param in zip(call.args, params, strict=True))
    before.instructions[-2:] = [*passing, _jump(blocks[0])]
    head.instructions = [Instruction("unreachable")]
    # Where the caller would only ask again, as `map` does, the generator's end and its exceptions become the caller's.
    passes_errors, passes_end = resume.detail in (RETRY, RELAY), resume.detail is RELAY
    for block in blocks:
        block.handler = block.handler or (None if passes_errors else head.handler)
        for each in block.instructions:
            each.lines = resume.lines + each.lines
        last = block.instructions[-1]
        if last.op == "yield" and last.args:
            block.instructions[-1:] = [Instruction("copy", last.args, resume.target), _jump(body)]
            head.instructions = [_jump(last.successors[0])]
        elif last.op == "yield" and last.detail is WITH_EXCEPTION:
            block.instructions[-1] = last if passes_errors else Instruction("propagate")
        elif last.op in ("return", "yield"):
            block.instructions[-1] = last if passes_end else _jump(after)
        elif last.op == "start":  # If the caller is a generator that is only now being made, it pauses here instead.
            last.op = entering.op
    position = procedure.blocks.index(head)
    procedure.blocks[position:position] = blocks


def _jump(target: BasicBlock) -> Instruction:
    return Instruction("jump", successors=[target])
