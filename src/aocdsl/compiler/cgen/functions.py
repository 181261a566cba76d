"""Writing functions as C. A generator keeps its variables on the heap, and resumes by a jump."""

from __future__ import annotations

from collections.abc import Callable

from ..typed import nodes as ir
from ..typed.types import INT, ITEM, plain
from .frame import Exit, Frame, Value
from .statements import BROKEN, FINISHED, RUNNING, Activation, StatementWriter
from .unit import Unit


def write(unit: Unit, function: ir.Function, name: str) -> None:
    (write_generator if function.generator else write_function)(unit, function, name)


def write_function(
    unit: Unit,
    function: ir.Function,
    name: str,
    new_writer: Callable[..., StatementWriter] | None = None,
    is_small: bool = False,
) -> None:
    layout, frame = unit.layout, Frame(unit.layout)
    end = frame.exit()

    def on_return(value: Value) -> None:
        wanted = function.result.type
        is_lent = unit.ownership.lends(function)
        frame.line(f"result = {frame.converted(value, wanted).code if is_lent else frame.take(value, wanted)};")
        frame.line(frame.jump(end))

    writer = (new_writer or StatementWriter)(unit, frame, Activation(function, on_return, on_return), end)
    for index, param in enumerate(function.params):
        if param in unit.ownership.loans(function).assigned:
            writer.assign(param, Value(f"a{index}", param.slot.type))
        else:
            writer.activation.places[param] = f"a{index}"
    writer.block(function.body)
    frame.land(end)
    unit.define(
        unit.header(function, name, is_small),
        "check_stack(m);" * (function in unit.calls.bottomless),
        "poll_stop(m);" * (not unit.inlined_size(function) and function not in unit.actions),
        f"{layout.c_type(function.result.type)} result = {{0}};",
        *enclosed(frame),
        "return result;",
    )


def enclosed(frame: Frame) -> list[str]:
    """A frame's lines, between the making and the release of its variables."""
    layout, variables = frame.layout, frame.variables.items()
    made = (f"{layout.c_type(type_)} {each} = {{0}};" for each, type_ in variables)
    return [
        *made,
        *frame.lines,
        *(layout.release(type_, each) for each, type_ in variables if each not in frame.borrowed),
    ]


def write_generator(unit: Unit, function: ir.Function, name: str) -> None:
    assert function.generator
    layout, frame = unit.layout, Frame(unit.layout, "g->f")
    state, end, item = frame.variable(plain(INT)), frame.exit(), function.generator.slot(ITEM).type
    resumptions: list[str] = []

    def on_yield(value: Value) -> None:
        frame.line(f"*({layout.c_type(item)} *)item = {frame.take(value, item)};")
        frame.line(frame.jump(pause := Exit(frame.fresh("L"), end.depth)))
        resumptions.append(pause.label)

    def on_pause(is_start: bool) -> None:
        resumptions.extend([frame.fresh("L")] * is_start)
        label, pause = resumptions[-1], f"{state} = {len(resumptions)}; return 1;"
        frame.line(f"if (!item) {{ {pause} }} {label}_resume:;" if is_start else f"{label}: {pause} {label}_resume:;")

    writer = StatementWriter(
        unit, frame, Activation(function, lambda _: frame.line(frame.jump(end)), on_yield), end, on_pause
    )
    params = [writer.place(param) for param in function.params]
    writer.is_starting = function.is_eager
    writer.generator_body(function, end)
    last_state = f"m->raised.tag ? {BROKEN} : {FINISHED}" if function.is_library else FINISHED
    struct = layout.struct(frame.variables.values(), has_header=True)

    def write_resume(resume: str) -> None:
        unit.define(
            f"static int {resume}(Machine *m, Header *generator, void *item)",
            f"{struct} *g = ({struct} *)generator; Int state = {state}; {state} = {RUNNING}; check_stack(m);",
            "switch (state) {",
            *(f"case {number}: goto {label}_resume;" for number, label in enumerate(resumptions, 1)),
            f"case {FINISHED}: {state} = {FINISHED}; return 0;",
            f'case {RUNNING}: hand_over(m, "a generator resumes itself");',
            f'case {BROKEN}: hand_over(m, "an iterator is used again after an exception");',
            "}",
            *frame.lines,
            f"{struct} old = *g; *g = ({struct}){{old.header, {last_state}}};",
            *(layout.release(type_, each.replace("g->", "old.")) for each, type_ in frame.variables.items()),
            "return 0;",
        )

    descriptor = layout.frame_descriptor(
        function, list(frame.variables.values()), unit.once(("resume", function), "F", write_resume)
    )
    unit.define(
        unit.header(function, name),
        f"{struct} *g = ({struct} *)object_new(m, {descriptor});",
        *(f"{place} = a{i}; {layout.retain(frame.variables[place], place)}" for i, place in enumerate(params)),
        "g->header.type->resume(m, &g->header, NULL);" * function.is_eager,
        "return &g->header;",
    )
