"""The partial evaluator. It walks a procedure's blocks with what is known on each path, and writes what is left to do.

The callees and the Blocks that it looks into become part of the one procedure, as far as a *call site*: an action that
runs Blocks from elsewhere in the program, as the call of a function does. That gets a variant of its own.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Protocol

from ..ir.builder import INTEGER, TRUTH
from ..ir.from_tree import CHECK_STACK
from ..ir.graph import reachable
from ..ir.instructions import VOID, BasicBlock, Constant, Instruction, Procedure, Register
from ..ir.module import Evaluator, Module
from ..passes.lines import STACK, UNSTACK
from ..passes.outlining import outline_cold_code
from ..passes.simplify import simplify
from ..typed.nodes import Variable
from ..typed.primitives import STEP, Primitive
from .flow import Flow
from .footprints import NOTHING, Footprints, Place
from .guards import Guards
from .inlining import as_leaf, is_worth_inlining, must_inline
from .loops import LoopHead, is_block, is_unrolled
from .merging import as_choice, keeps_paths_apart, merge, merged
from .objects import LONGEST_LIST
from .operations import Operations
from .path import Path, Value, Virtual
from .profile import Targets
from .variants import Variant, Variants

HAS_ROOM = Primitive("_has_room(levels: int) -> bool", "LIKELY(m->depth + {0} <= m->depth_limit)")
MOST_EVALUATED = 100_000  # Past this many instructions nothing more is inlined, which bounds the time.
RETURNED, RAISED = BasicBlock(), BasicBlock()  # Where the paths that leave a procedure wait.
Waiting = defaultdict[BasicBlock, list[Path]]
Outcomes = list[tuple[Path, int]]  # Each path that goes on from an instruction, with the number of its successor.


class Program(Protocol):
    """What is known of the running program. Its glue's calls are known by the registers that they assign."""

    sites: dict[Register, Targets]
    feeding_sites: set[Register]  # The calls whose results are arguments of a call site.

    def inlined(self, block: int, evaluator: Evaluator, is_needed: bool, /) -> Procedure | None: ...
    def entry(self, block: int, evaluator: Evaluator, /) -> Procedure | None: ...
    def attributes(self, node: int, /) -> dict[str, Constant]: ...
    def lists_of(self, blocks: Sequence[int], /) -> list[list[Constant]]: ...


@dataclass
class Frame:
    """One inlined call."""

    flow: Flow
    lines: tuple[int, ...] = ()  # Those of its callers that are in the same word of a traceback.
    held: tuple[Virtual, ...] = ()  # The virtual objects that its callers will need afterwards.
    callers: tuple[Procedure, ...] = ()
    targets: Targets | None = None  # Within a variant, and until a Block is entered.
    is_eager: bool = False  # Whether the objects that its callees make are likely to stay virtual.
    is_looping: bool = False  # Whether it is within a loop that is left to run time.
    result: Register = field(default_factory=lambda: Register({}))


class PartialEvaluator:
    def __init__(
        self, module: Module, sources: Mapping[Procedure, Procedure], program: Program, switched_off: Set[str]
    ) -> None:
        """`sources` has a copy of each procedure, callees first, from before its references were counted."""
        self._module, self._program = module, program
        self._budget = 0 if "inlining" in switched_off else MOST_EVALUATED
        self._sources: dict[Procedure, Procedure] = {}
        for procedure, source in sources.items():
            self._sources |= {each: each for each in outline_cold_code(source, only_failures=True)}
            self._sources[procedure] = source
        self.footprints = Footprints(module, self._sources)
        self._operations = Operations(self.footprints, switched_off)
        self._guards = Guards(self.footprints, program.lists_of)
        self._variants = Variants(self.footprints, self._operations)
        self._flow, self._as_leaf, self._must_inline = cache(Flow), cache(as_leaf), cache(must_inline)

    @property
    def _may_inline(self) -> bool:
        return self._budget > 0

    def specialise(self, procedure: Procedure, source: Procedure, fallback: Procedure) -> None:
        """Fill in a procedure, and the variants that it calls. Near the limit on depth it does as `fallback` does."""
        for path, each in zip(self._begin(procedure, Path()), (source, fallback), strict=True):
            path.values = dict(zip(each.params, procedure.params, strict=True))
            self._leave_by(Frame(self._flow(each)), path, procedure)
        _finish(procedure)
        while self._variants.unwritten:
            self._write_variant(self._variants.unwritten.pop(0))

    def _write_variant(self, variant: Variant) -> None:
        procedure, call, path = variant.procedure, variant.call, variant.start
        if variant.targets is None:
            procedure.blocks, procedure.tracing = [path.block], "starts"
            first, *raising = self._operations.residual(path, call, variant.args)
        else:
            path, general = self._begin(procedure, path)
            source, self._guards.general = self._sources[call.detail], general.block
            path.values, path.undoing = dict(zip(source.params, variant.args, strict=True)), ()
            self._leave_by(Frame(self._flow(source), targets=variant.targets, is_eager=True), path, procedure)
            first, *raising = self._variants.call(general, call, variant.args, None, [])
        _return(first, call.target and first.values[call.target], procedure)
        for each in raising:
            _propagate(each)
        _finish(procedure)

    def _begin(self, procedure: Procedure, path: Path) -> tuple[Path, Path]:
        """Gives the paths on which there is room for all its levels of depth, and on which there may not be."""
        procedure.blocks, procedure.tracing = [path.block], "starts"
        levels = self._operations.levels = Constant(INTEGER, 0)
        path.apply(CHECK_STACK)
        path.apply(STEP)  # Steps are not counted here, but the run must still be heard and stopped.
        path, general = path.branch(path.apply(HAS_ROOM, levels, gives=TRUTH))
        general.is_fallback = general.block.is_cold = True
        return path, general

    def _leave_by(self, frame: Frame, path: Path, procedure: Procedure) -> None:
        waiting = self._run(frame, path)
        for each in waiting[RETURNED]:
            _return(each, each.values.get(frame.result), procedure)
        for each in waiting[RAISED]:
            _propagate(each)

    # Blocks and loops.

    def _run(self, frame: Frame, path: Path) -> Waiting:
        procedure = frame.flow.procedure
        if is_stacked := procedure.tracing == "stacks":
            path.perform(Instruction("primitive", detail=STACK), NOTHING)
        waiting: Waiting = defaultdict(list, {procedure.blocks[0]: [path]})
        self._region(frame, procedure.blocks, waiting)
        for each in waiting[RETURNED] + waiting[RAISED] if is_stacked else ():
            each.apply(UNSTACK)
            each.undoing = None
        return waiting

    def _region(self, frame: Frame, blocks: list[BasicBlock], waiting: Waiting, head: BasicBlock | None = None) -> None:
        """The blocks are in reverse postorder, so all the paths to one have come by its turn."""
        flow = frame.flow
        for block in filter(waiting.__contains__, blocks):
            paths = waiting.pop(block)
            if block in flow.doomed:
                paths = [each for each in paths if not self._guards.starts_again(each)]
            is_apart = block not in flow.loops and keeps_paths_apart(block, paths)
            apart = [each for each in paths if is_apart and not each.block.is_cold]
            paths = apart + merged([each for each in paths if each not in apart], flow.live_at(block), frame.held)
            if block not in flow.loops or block is head:
                self._block(frame, block, paths, waiting)
                continue
            for path in paths:
                for guarded in self._guarded(frame, block.instructions[0], path):
                    self._loop(frame, block, guarded, waiting)

    def _guarded(self, frame: Frame, first: Instruction, path: Path) -> list[Path]:
        if frame.targets is None or path.is_fallback:
            return [path]
        return self._guards.of_list(path, first, frame.targets.within(frame.lines))

    def _loop(self, frame: Frame, head: BasicBlock, entry: Path, waiting: Waiting) -> None:
        path: Path | None = entry
        for _ in range(LONGEST_LIST + 1):
            if not (path and is_unrolled(frame.flow.loops[head], path)):
                break
            path, exits = self._round(replace(frame, is_looping=False), head, path)
            _extend(waiting, exits)
        while path:
            loop = LoopHead(path, frame.flow.live_at(head), frame.flow.assigned_in(head))
            back, exits = self._round(replace(frame, is_looping=True), head, loop.start)
            if loop.close(back):
                return _extend(waiting, exits)

    def _round(self, frame: Frame, head: BasicBlock, path: Path) -> tuple[Path | None, Waiting]:
        """Gives the path that goes round again, and those that leave."""
        waiting: Waiting = defaultdict(list, {head: [path]})
        self._region(frame, frame.flow.loops[head], waiting, head)
        back = waiting.pop(head, None)
        return merge(back, frame.flow.live_at(head), frame.held) if back else None, waiting

    def _block(self, frame: Frame, block: BasicBlock, paths: list[Path], waiting: Waiting) -> None:
        *straight, last = block.instructions
        for instruction in straight:
            paths = [each for path in paths for each, _ in self._instruction(frame, path, instruction)]
        successors = last.successors or [RETURNED if last.op == "return" else RAISED]
        for path in paths:
            for each, way in self._instruction(frame, path, last):
                waiting[successors[way]].append(each)

    def _instruction(self, frame: Frame, path: Path, instruction: Instruction) -> Outcomes:
        op, path.lines = instruction.op, frame.lines + instruction.lines
        self._budget -= 1
        args = [path.value_of(each) for each in instruction.args]
        if instruction.target in self._program.sites:
            return self._call_site(frame, path, instruction, args)
        if op not in ("copy", "box"):
            args = [path.materialised(each) if path.is_choice(each) else each for each in args]
        match op:
            case "call":
                return self._call(frame, path, instruction, args)
            case "run_block":
                return self._run_block(frame, path, instruction, args[0])
            case "branch":
                is_boxed = len(args[0].type) > 1
                test = path.operand(args[0], instruction.args[0].type) if is_boxed else args[0]
                return _numbered(self._operations.branch(path, test))
            case "here":
                node = path.pending.get("node") or path.stored.get("node")
                attributes = self._program.attributes(int(node.value or 0)) if isinstance(node, Constant) else {}
                return _numbered(self._operations.here(path, instruction, attributes, frame.flow.procedure))
            case "unreachable":
                path.end(op)
                return []
            case "return":
                path.values = dict(zip([frame.result], args, strict=False))
        if op in ("jump", "return", "propagate") or (instruction.detail is STEP and not frame.is_looping):
            return [(path, 0)]
        return _numbered(self._operations.evaluate(path, instruction, args))

    # Calls.

    def _call(self, frame: Frame, path: Path, call: Instruction, args: Sequence[Value]) -> Outcomes:
        source, is_eager = self._sources[call.detail], frame.is_eager or call.target in self._program.feeding_sites
        is_unseen = frame.targets and self.footprints.of(call).runs_blocks and not frame.targets.within(path.lines)
        if is_unseen and not self._guards.failed(path):
            return []
        if self._must_inline(source) or self._is_inlined(frame, path, call, args, is_eager):
            lines = path.lines if source.tracing in ("nests", "hidden") else ()
            inner = Frame(self._flow(source), lines, (), (*frame.callers, source), frame.targets, is_eager)
            return self._inline(frame, path, call, inner, args)
        is_leaf = source.is_action and source.linkage == "INLINE" and not (path.is_fallback or source.generator)
        leaf = replace(call, detail=self._as_leaf(source), args=path.operands(args, call)) if is_leaf else None
        return _numbered(self._operations.residual(path, call, args, leaf))

    def _is_inlined(self, frame: Frame, path: Path, call: Instruction, args: Sequence[Value], is_eager: bool) -> bool:
        source = self._sources[call.detail]
        if not self._may_inline or path.is_fallback or source in frame.callers or frame.flow.is_doomed(call):
            return False
        return is_worth_inlining(path, call, self._flow(source), self.footprints.of(call), args, is_eager)

    def _inline(self, frame: Frame, path: Path, call: Instruction, inner: Frame, args: Sequence[Value]) -> Outcomes:
        live, lines, is_block_call = frame.flow.live_after(call), path.lines, call.op == "run_block"
        kept = {each: path.value_of(each) for each in live if each in path.values and each is not call.target}
        inner.held = tuple(dict.fromkeys([*frame.held, *(each for each in kept.values() if isinstance(each, Virtual))]))
        restored: dict[Place, Value] = {}
        if is_block_call:
            self._operations.descend(path)
            restored["at"] = path.read("at")
            if self._module.calls.must_keep_node:
                restored["node"] = path.read("node")
        path.values = dict(zip(inner.flow.procedure.params, args, strict=False))
        waiting = self._run(inner, path)
        returned, raised = waiting[RETURNED], waiting[RAISED]
        for each in returned + raised:
            result, each.values, each.lines = each.values.get(inner.result), dict(kept), lines
            if call.target and result:
                each.values[call.target] = result
            if not frame.flow.procedure.tracing:  # Glue has called an action, which alone could ask for its node.
                each.pending.pop("node", None)
            each.depth -= is_block_call
            for place, value in restored.items():
                each.write(place, value)
        if call.target in self._program.feeding_sites and call.target in live:
            for each in returned:
                self._operations.defer_loads(each, each.values[call.target])
            returned = as_choice(returned, call.target, live, frame.held)
        if not call.may_raise:
            while raised:
                raised.pop().end("unreachable")
        return [(each, 0) for each in merged(returned, live, frame.held)] + [(each, -1) for each in raised]

    def _call_site(self, frame: Frame, path: Path, call: Instruction, args: Sequence[Value]) -> Outcomes:
        """A choice is mostly between a callee that was just made, as a bound method is, and a rare one that was not."""
        assert call.target
        source, live = self._sources[call.detail], frame.flow.live_after(call)
        if not self._may_inline or path.is_fallback or source.generator or not self._flow(source).is_reducible:
            return _numbered(self._operations.residual(path, call, args))
        kept = [*frame.held, *(path.values[each] for each in live if each in path.values)]
        outcomes: Outcomes = []
        if isinstance(choice := next(filter(path.is_choice, args), None), Virtual):
            path, other = path.choose(choice)
            other.block.is_cold = True
            outcomes += _numbered(self._variants.call(other, call, args, None, kept))
        outcomes += _numbered(self._variants.call(path, call, args, self._program.sites[call.target], kept))
        returned = merged([each for each, way in reversed(outcomes) if not way], live, frame.held)
        return [(each, 0) for each in returned] + [(each, way) for each, way in outcomes if way]

    def _run_block(self, frame: Frame, path: Path, call: Instruction, block: Value) -> Outcomes:
        known, others = {}, [path]
        if is_block(block) and not path.is_fallback:
            known, others = {int(block.value or 0): path}, []
        elif frame.targets and not path.is_fallback:
            operand = path.operand(block, call.args[0].type)
            known, others = self._guards.of_block(path, operand, frame.targets.within(path.lines))
        outcomes = [each for node, way in known.items() for each in self._run_known(frame, way, call, node)]
        return outcomes + [each for way in others for each in _numbered(self._operations.residual(way, call, [block]))]

    def _run_known(self, frame: Frame, path: Path, call: Instruction, node: int) -> Outcomes:
        is_needed = frame.targets is not None or any(isinstance(each, Variable) for each in path.pending)
        if self._may_inline and (glue := self._program.inlined(node, call.detail, is_needed)):
            return self._inline(frame, path, call, Frame(self._flow(glue)), [])
        if entry := self._program.entry(node, call.detail):
            call = replace(call, op="run_known", detail=entry)
        return _numbered(self._operations.residual(path, call, [Constant(call.args[0].type, node)]))


def _return(path: Path, value: Value | None, procedure: Procedure) -> None:
    result = [] if value is None or procedure.result is VOID else [path.operand(value, procedure.result)]
    path.flush_all()
    path.end("return", result)


def _propagate(path: Path) -> None:
    path.flush_all()
    path.end("propagate")


def _finish(procedure: Procedure) -> None:
    procedure.blocks = reachable(procedure.blocks[0])
    simplify(procedure)


def _numbered(ways: Sequence[Path | None]) -> Outcomes:
    return [(each, way) for way, each in enumerate(ways) if each]


def _extend(waiting: Waiting, more: Waiting) -> None:
    for block, paths in more.items():
        waiting[block] += paths
