"""The C that `runtime/control.h` asks of each language: making, showing and setting aside the run's variables."""

from __future__ import annotations

import sys

from ...language.spec import Spec
from ..ir.instructions import Constant
from ..link.definitions import MEMBERS
from ..typed.nodes import Variable
from ..typed.primitives import NEXT_ROUNDS, OUTPUT, REPEAT
from ..typed.reading import names_read_by
from ..typed.types import PYTHON, STR, Type, is_ending, of, plain
from .layout import c_bytes
from .unit import Unit


def define_generated(unit: Unit, name: str, *lines: str, result: str = "void", params: str = "Machine *m") -> None:
    """Define one of the functions that the runtime declares as GENERATED."""
    unit.define("GENERATED", result, name, params, *lines)


def write_entries(unit: Unit, spec: Spec) -> None:
    module, layout = unit.module, unit.layout
    program, procedures = module.program, module.procedures
    loads = (
        f"{'load_object' if each.name in spec.object_params else 'load_param'}(m, {number}, {_described(unit, each)});"
        for number, each in enumerate(program.params)
    )
    constants = (f"m->constants = {layout.descriptor(of(each))};" for each, name in program.hooks if name == "constant")
    facts = [f"m->meetings[{how}] = {layout.descriptor(of(pair))};" for how, pair in program.meetings.items()]
    facts.append(f"m->python_version = {sys.version_info[0] * 100 + sys.version_info[1]};")
    facts.append(f"m->may_raise_python = {PYTHON in program.raised.type:d};")
    if spec.parses:
        facts.append("allow_parsing(m);")
    endings = filter(is_ending, program.raised.type)
    has_ended = " || ".join(f"raised.tag == {layout.tag(kind)}" for kind in endings) or "0"
    define_generated(unit, "load_params", *facts, *constants, *loads)
    starts = (f"if (!m->raised.tag) {unit.entry(procedures[each])}(m);" for each in program.start)
    define_generated(unit, "run_top_level", "m->run.output = EMPTY;" if module.calls.uses(OUTPUT) else "", *starts)
    define_generated(unit, "make_state", f"{unit.entry(procedures[program.make_state])}(m);")
    thrown = program.uncaught.params[0].slot.type
    exception = "raised" if len(thrown) > 1 else f"({layout.c_type(thrown)})raised.word"
    define_generated(
        unit,
        "settle",
        "Value raised = m->raised; if (!raised.tag) return;",
        f"if (m->run.is_quiet && !({has_ended})) return; /* It goes to whoever asked for the rerun. */",
        "Trace trace = m->trace; m->raised.tag = 0, m->at = m->raised_at, m->trace = m->raised_trace;",
        f"{unit.entry(procedures[program.uncaught])}(m, {exception});",
        "tagged_release(m, raised), m->trace = trace, m->trace.lines = 0;",
    )
    define_generated(unit, "give_state", *(_give(unit, *each) for each in program.states.items()))
    define_generated(
        unit, "give_for_classes", *(_give(unit, f"={name}", each) for name, each in program.for_classes.items())
    )
    given = f"if (V.has_value) return seen({_described(unit, program.value)});" if program.value.slot.type else ""
    none = "static const Word none = TAG_NONE; return (Seen){&type_nothing, &none};"
    define_generated(unit, "start_value", given, none, result="Seen")
    _write_queries(unit, spec)
    unit.define_fact("lines", "const char *", c_bytes(module.lines.table().encode()))


def _write_queries(unit: Unit, spec: Spec) -> None:
    module, layout, cases = unit.module, unit.layout, []
    for number, (name, function) in enumerate(module.program.queries.items()):
        query = module.procedures[function]
        cases += [
            f"case {number}: {{ m->at = {spec.queries[name].position}, m->trace.lines = 0;",
            f"{layout.c_type(query.result)} r = {unit.answer(query)}(m); settle(m);",
            "m->trace.lines = 0;",
            f"return give_only(m, {layout.descriptor(query.result)}, (Word *)&r); }}",
        ]
    define_generated(unit, "give_query", "switch (number) {", *cases, "}", params="Machine *m, Int number")
    asked = module.program.queries.values() if module.calls.uses_python else ()
    lines = (" ".join(names_read_by(function, module.calls)) for function in asked)
    unit.define_fact("names_read", "const char *", c_bytes("\n".join(lines).encode()))
    changing = bytes(map(module.queries.is_changing, module.program.queries.values()))
    define_generated(unit, "is_changing", f"return {c_bytes(changing)}[query];", result="int", params="int query")


def _give(unit: Unit, name: str, variable: Variable) -> str:
    return f"give(m, {unit.layout.constant(Constant(plain(STR), name))}, {_described(unit, variable)});"


def _described(unit: Unit, variable: Variable) -> str:
    return f"{unit.layout.descriptor(variable.slot.type)}, (Word *)&{unit.variable(variable)}"


def write_variables(unit: Unit) -> None:
    """Once all the variables are known, declare them and define what concerns them all."""
    layout = unit.layout
    held = {name: variable.slot.type for variable, name in unit.variables.items()} | unit.answers
    given = [name for variable, name in unit.variables.items() if variable.storage == "machine"]
    compared = list(unit.variables) if any(map(unit.module.calls.uses, (REPEAT, NEXT_ROUNDS))) else []
    last = unit.define_members({name: layout.c_type(type_) for name, type_ in held.items()})
    unit.declarations += [
        f"typedef struct {{ Int has_value; {MEMBERS} }} Variables;",
        "typedef struct { Machine machine; Variables variables; } Whole;",
        "#define V (((Whole *)m)->variables)",
    ]
    define_generated(unit, "machine_size", f"return sizeof(Whole); /* Up to {last} */", result="Int", params="void")
    define_generated(
        unit, "fingerprint_variables", *(f"fingerprint(m, {_described(unit, each)});" for each in compared)
    )
    releases = (layout.release(type_, f"V.{name}", is_cold=True) for name, type_ in held.items())
    define_generated(unit, "release_variables", "str_release(m, m->run.output);", *releases)
    if unit.module.queries.may_start_afresh:
        suspended = f"typedef struct {{ Run run; Variables variables; /* Up to {last} */ Int at; }} Suspended;"
        unit.declarations.append(suspended)
        _write_reruns(unit, {name: held[name] for name in given})


def _write_reruns(unit: Unit, params: dict[str, Type]) -> None:
    """A rerun sets the run aside, and starts another with the same params."""
    unit.define(
        *("static", "Suspended", "start_afresh", "Machine *m"),
        'require_result(m, "rerun() belongs in a result"); require_whole_run(m); check_stack(m);',
        "Suspended outer = {m->run, V, m->at};",
        "m->run = (Run){.is_quiet = 1, .reruns = m->run.reruns + 1}, V = (Variables){0};",
        *(f"V.{name} = outer.variables.{name}; {unit.layout.retain(params[name], f'V.{name}')}" for name in params),
        "return outer;",
    )
    for name, line in {
        "run_again": "execute(m); if (!m->raised.tag) require_whole_run(m); m->at = outer->at;",
        "catch_up": "if (outer->run.was_executed) run_again(m, outer); else begin(m), m->at = outer->at; "
        "m->run.is_quiet = outer->run.is_quiet;",
        "resume": "release_variables(m); m->run = outer->run, V = outer->variables;",
    }.items():
        unit.define("static", "void", name, "Machine *m, Suspended *outer", line)
