"""From a language to C.

frontend.py     Python -> the typed tree, by way of lower/ and infer/
ir/             the typed tree -> basic blocks
parsergen/      the grammar -> C for the lexers and the parser, and IR that hands children to actions
passes/         IR -> IR
cgen/           IR -> a C definition for each procedure and type
link/           those definitions and the runtime -> C files
specialise/     more IR, for the program that a long run is running
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from ..job.job import BY_ADDRESS
from ..job.recursion_limit import recursion_limit
from ..language.spec import Spec
from ..support.errors import LanguageError, Place
from . import outside, results
from .cgen.layout import c_bytes
from .cgen.unit import Unit
from .cgen.variables import write_entries, write_variables
from .frontend import typed_program
from .ir.from_tree import build_all
from .ir.graph import cloned
from .ir.hooks import build_hooks
from .ir.instructions import Procedure
from .ir.module import Module, callees_first
from .ir.printer import printed
from .link.costs import Costs
from .link.files import CFiles
from .lower import core
from .parsergen.builder import ParseBuilder
from .parsergen.parser import ParserWriter
from .parsergen.streaming import StreamBuilder
from .parsergen.tree import TreeBuilder
from .passes import sampling
from .passes.pipeline import BEFORE_SPECIALISING, PASSES, run_passes
from .summary import Types, interpreted_statements, python_variables, types_of
from .typed import nodes as tree
from .typed.calls import Calls
from .typed.hashing import shown_hashing
from .typed.program import Program
from .typed.types import GENERATOR, Kind

if TYPE_CHECKING:
    from .specialise.profile import Profile

LARGE, HUGE = 8500, 120_000  # Weights of the C: its statements and branches, after inlining.
LARGE_IF_HOT = 4000
MOST_FRAMES = 8000
STAGES = ("blocks", *PASSES, "specialise")  # What `stage_text` can show the result of.


class Translation(NamedTuple):
    files: CFiles
    is_large: bool = False  # Whether inlining all that could be would keep its user waiting for seconds.
    is_huge: bool = False  # Whether optimising it at all would take a quarter of a minute.

    @property
    def code(self) -> str:
        return self.files.whole()


def translate(spec: Spec, queries: list[str]) -> Translation:
    """The C for a language. Raises LanguageError at the first thing that is unsupported.

    `queries` names what can be asked of a finished run: results, examples' claims, or expressions from the REPL.
    """
    with _deep_recursion(spec):
        builder = _built(spec, queries)
        unit = builder.unit
        if spec.is_profiled:
            _add_sampling(unit)
        unit.define_fact("checksum", "int", str(_print(builder)))
        for name, value in _traits(spec, unit.module.calls).items():
            unit.define_fact(name, "int", f"{value:d}")
        unit.define_fact("unshared_names", "const char *", c_bytes(outside.left_to_the_job(unit.module.calls).encode()))
    costs = _costs(unit)
    weights = costs.weights(is_large=False)
    weight = sum(weights.values())
    shares = costs.shares(
        costs.weights(is_large=True) if weight > LARGE else weights, unit.parser_roots, unit.queries()
    )
    return Translation(_files(builder, costs, shares), weight > LARGE, weight > HUGE)


def specialise(spec: Spec, profile: Profile) -> Translation | None:
    """The C for a running program's hot Blocks, if it has some and this language's C is the very one that runs it."""
    from .specialise.specialiser import Specialiser

    with _deep_recursion(spec):
        builder = _built(spec, spec.results)
        if not isinstance(builder, TreeBuilder):
            return None
        unit = builder.unit
        sources = _sources(unit.module)
        if _print(builder) != profile.checksum or not (entries := Specialiser(builder, profile, sources).entries()):
            return None
        listed = ", ".join(f"{{{node}, {way}, {unit.entry(procedure)}}}" for node, way, procedure in entries)
        run_passes(unit.module.entries)
        unit.print_procedures()
    table = unit.symbol("entries", "T")
    unit.define_data(table, f"Entry {table}[{len(entries)}]", f"{{{listed}}}")
    unit.define("EXPORT", "void", "aocdsl_install", "Machine *m", f"install(m, {table}, {len(entries)});")
    costs = _costs(unit, roots=["aocdsl_install"])
    return Translation(_files(builder, costs, shares=[]), sum(costs.weights(is_large=False).values()) > LARGE_IF_HOT)


def _sources(module: Module) -> dict[Procedure, Procedure]:
    """A copy of each procedure as the specialiser needs it."""
    run_passes(module.entries, until=BEFORE_SPECIALISING)
    return {each: cloned(each) for each in callees_first(module.entries)}


def stage_text(spec: Spec, stage: str) -> str:
    """The language's own functions as they are after one of the STAGES. The library's are named, but not shown."""
    with _deep_recursion(spec):
        module = _built(spec, spec.results).unit.module
        roots = module.entries
        if stage == "specialise":  # For no node in particular.
            from .specialise.specialiser import for_any_node

            roots = for_any_node(module, _sources(module))
        elif stage != "blocks":
            run_passes(roots, until=stage)
        return printed(each for each in callees_first(roots) if not each.is_library)


def _traits(spec: Spec, calls: Calls) -> dict[str, int]:
    """What the host asks of a library before it runs it."""
    interprets = outside.interprets(calls)  # Such code is not typed, so it may show any address.
    return {
        "hashing": shown_hashing(calls) | (BY_ADDRESS if interprets else 0),
        "interprets": interprets,
        "uses_python": calls.uses_python,
        "reaches_outside": outside.reaches_outside(spec, calls),
        "gives_code": any(map(_is_code, calls.program.value.slot.type)),
        "names_results": any(isinstance(node, tree.Answer) for node in calls.nodes),
    }


def _is_code(kind: Kind) -> bool:
    """A function, a generator or a Block cannot outlive a native run."""
    return kind == GENERATOR or kind.name == "Block" or isinstance(kind.meaning, core.Code)


def _refusals(spec: Spec, program: Program, found: list[LanguageError]) -> list[LanguageError]:
    """Those that inference has `found`, and the rest."""
    found = found or list(results.refusals(spec, program))
    return found if spec.is_sealed else [*found, *outside.refusals(spec, Calls(program))]


def _built(spec: Spec, queries: list[str]) -> ParseBuilder:
    program, found = typed_program(spec, queries)
    for problem in [*_unsupported_grammar(spec), *_refusals(spec, program, found)]:
        raise problem
    return _builder_of(spec, program)


def _builder_of(spec: Spec, program: Program) -> ParseBuilder:
    """A builder whose unit has the parser and the entries, and whose module has all the IR before any pass."""
    module = Module(program)
    build_all(module)
    build_hooks(module)
    unit = Unit(module)
    needs_tree = spec.is_for_calls or spec.has_blocks or spec.uses_pc or program.befores or module.uses_here
    builder = (TreeBuilder if needs_tree or module.queries.may_rerun_often else StreamBuilder)(unit, spec)
    ParserWriter(builder).write()
    builder.finish()
    unit.parser_roots = unit.roots.copy()
    write_entries(unit, spec)
    return builder


def _add_sampling(unit: Unit) -> None:
    run_passes(unit.module.entries)
    for procedure in callees_first(unit.module.entries):
        sampling.mark_samples(procedure)
    unit.declarations.append(sampling.DECLARATION)
    unit.define("EXPORT", "volatile Int *", "aocdsl_sampled", "void", f"return &{sampling.SAMPLED};")


def _print(builder: ParseBuilder) -> int:
    """Run the passes and print the C. Gives its checksum."""
    unit = builder.unit
    run_passes(unit.module.entries)
    unit.print_procedures()
    write_variables(unit)
    unit.print_procedures()  # The variables' descriptors may name hooks that nothing else does.
    return unit.checksum()


def _costs(unit: Unit, roots: list[str] | None = None) -> Costs:
    costs = Costs(unit.linked(), roots or unit.roots)
    costs.limit_inlining()
    return costs


def _files(builder: ParseBuilder, costs: Costs, shares: list[list[str]]) -> CFiles:
    unit = builder.unit
    hosting = "calls.h" if builder.spec.is_for_calls else "hosting.h"
    once = hosting if shares else "steering.h"  # Python calls specialised code only to install it.
    return CFiles(builder.runtime, once, "\n".join(unit.declarations), costs.definitions, unit.roots, shares)


class Survey(NamedTuple):
    """What the compiler can tell of a language, short of translating it."""

    unsupported: list[LanguageError]  # All that keeps it off the native engine.
    python_objects: list[tuple[Place, list[str]]]  # The lines on which variables get them, with those variables.
    types: Types  # There are none if some code does not compile, since it might have widened any of them.
    interpreted: list[Place]  # The statements that CPython runs, other than imports.


def survey(spec: Spec) -> Survey:
    sources = {each.name: each.reader.source for each in (spec.module, *spec.modules.values())}
    found = Survey(_unsupported_grammar(spec), [], {}, [])
    try:
        with _deep_recursion(spec):
            program, problems = typed_program(spec, spec.results)
            if not problems:
                lines = python_variables(program).items()
                objects = [(sources[line.module].place_at(line.number), names) for line, names in lines]
                types = types_of(program, spec.source.name)
                found = Survey(found.unsupported, objects, types, [*_interpreted_places(spec, program)])
            found.unsupported.extend(_refusals(spec, program, problems))
            if not found.unsupported:
                _builder_of(spec, program)  # A terminal's pattern may be beyond the lexers.
    except LanguageError as error:
        found.unsupported.append(error)
    return found


def _interpreted_places(spec: Spec, program: Program) -> Iterator[Place]:
    for key, index in interpreted_statements(program):
        module = spec.modules[key] if key else spec.module
        if not isinstance(node := module.statements[index], ast.Import | ast.ImportFrom):
            yield module.reader.place(node)


def _unsupported_grammar(spec: Spec) -> list[LanguageError]:
    grammar = spec.grammar
    if not grammar.why_earley:
        return []
    if grammar.options.earley:
        return [LanguageError("Earley parses only on the VM", grammar.options.places.get("parser"))]
    message = f"the grammar is not LALR(1), so it needs Earley: {' '.join(grammar.why_earley.split())}"
    return [LanguageError(message, grammar.place_of(grammar.start))]


@contextmanager
def _deep_recursion(spec: Spec) -> Iterator[None]:
    try:
        with recursion_limit(MOST_FRAMES):
            yield
    except RecursionError:
        raise LanguageError("the code is nested too deeply", spec.source.beginning) from None
