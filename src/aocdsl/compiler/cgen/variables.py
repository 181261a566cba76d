"""The C that `runtime/control.h` asks of each language: making, showing and setting aside the run's variables."""

from __future__ import annotations

from ..typed import nodes as ir
from .layout import c_bytes
from .unit import Unit


def write_entries(unit: Unit) -> None:
    program, layout, define = unit.program, unit.layout, unit.define
    define(
        "static void load_params(Machine *m)",
        f"m->is_guarded = {program.is_guarded:d};",
        *(f"load(m, {layout.descriptor(each.slot.type)}, (Word *)&{unit.variable(each)});" for each in program.params),
    )
    keeping = "m->run.output = EMPTY;" * unit.calls.uses("run_output")
    define(
        "static void run_top_level(Machine *m)",
        keeping,
        *(f"if (!m->raised.tag) {unit.function(each)}(m);" for each in program.start),
    )
    define("static void make_state(Machine *m)", f"{unit.function(program.make_state)}(m);")
    thrown = program.uncaught.params[0].slot.type
    exception = "raised" if len(thrown) > 1 else f"({layout.c_type(thrown)})raised.word"
    define(
        "static void settle(Machine *m)",
        "Value raised = m->raised; if (!raised.tag) return;",
        "m->raised.tag = 0, m->at = m->raised_at;",
        "m->is_guarded = m->run.is_quiet; /* Whoever asked for a rerun may have a handler. */",
        f"{unit.function(program.uncaught)}(m, {exception});",
        f"tagged_release(m, raised), m->is_guarded = {program.is_guarded:d};",
    )
    named = (
        f"put_text(m, {c_bytes(name.encode())}, {len(name.encode())}); {_dump(unit, state)}"
        for name, state in program.states.items()
    )
    define("static void dump_state(Machine *m)", 'put(m, "{", 1);', *named, 'put(m, "0", 1);')
    _write_queries(unit)


def _write_queries(unit: Unit) -> None:
    layout, queries = unit.layout, unit.program.queries
    cases = (
        f"case {number}: {{ m->at = {unit.spec.queries[name].position}; "
        f"{layout.c_type(query.result.type)} r = {unit.answer(query)}(m); settle(m); begin_message(m); "
        f"return dump(m, 1, {layout.descriptor(query.result.type)}, (Word *)&r); }}"
        for number, (name, query) in enumerate(queries.items())
    )
    unit.define("static void dump_query(Machine *m, Int number)", "switch (number) {", *cases, "}")
    changing = bytes(map(unit.queries.is_changing, queries.values()))
    unit.define("static int is_changing(int query)", f"return {c_bytes(changing)}[query];")


def _dump(unit: Unit, variable: ir.Variable) -> str:
    return f"dump(m, 1, {unit.layout.descriptor(variable.slot.type)}, (Word *)&{unit.variable(variable)});"


def write_variables(unit: Unit) -> list[str]:
    """Once all the variables are known: define what concerns them all, and give their declarations."""
    layout, define = unit.layout, unit.define
    held = {name: variable.slot.type for variable, name in unit.variables.items()} | unit.answers
    given = [name for variable, name in unit.variables.items() if variable.storage == "machine"]
    compared = list(unit.variables) if unit.calls.uses("run_repeat") else []
    define("static Int machine_size(void)", "return sizeof(Whole);")
    define("static void dump_variables(Machine *m)", *(_dump(unit, each) for each in compared))
    define(
        "static void release_variables(Machine *m)",
        "str_release(m, m->run.output);",
        *(layout.release(type_, f"V.{name}") for name, type_ in held.items()),
    )
    define(
        "static void start_afresh(Machine *m, Suspended *outer)",
        "require_whole_run(m); check_stack(m);",
        "*outer = (Suspended){m->run, V, m->at};",
        "m->run = (Run){.is_quiet = 1};",
        "V = (Variables){0};",
        *(f"V.{name} = outer->variables.{name}; {layout.retain(held[name], f'V.{name}')}" for name in given),
    )
    define(
        "static void run_again(Machine *m, Suspended *outer)", "execute(m); require_whole_run(m); m->at = outer->at;"
    )
    define(
        "static void catch_up(Machine *m, Suspended *outer)",
        "if (outer->run.was_executed) run_again(m, outer); else begin(m), m->at = outer->at;",
    )
    define(
        "static void resume(Machine *m, Suspended *outer)",
        "release_variables(m);",
        "m->run = outer->run, V = outer->variables;",
    )
    members = [f"{layout.c_type(type_)} {name};" for name, type_ in held.items()]
    members += [f"Int {name}_set;" for name in unit.answers]
    return [
        f"typedef struct {{ Int unused; {' '.join(members)} }} Variables;",
        "typedef struct { Machine machine; Variables variables; } Whole;",
        "typedef struct { Run run; Variables variables; Int at; } Suspended;",
        "#define V (((Whole *)m)->variables)",
    ]
