"""From a language to one C file.

check/         Python -> the typed tree
functions.py   its functions -> C, with statements.py, expressions.py, frame.py and layout.py
parser.py      the grammar -> C, with lexers.py and tables.py, and with tree.py and givers.py or else streaming.py
               to call the actions
variables.py   what the runtime asks of each language
costs.py       what the compiler will make of it, and less inlining where that is dear
parts.py       that file as several, to compile at once
hot/           more C, for the program that a long run is running
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import inf
from typing import NamedTuple
from zlib import crc32

from ..job.recursion_limit import room
from ..language.spec import Spec
from ..support.errors import LanguageError
from .cgen import functions
from .cgen.costs import Costs
from .cgen.headers import pasted
from .cgen.unit import Unit
from .cgen.variables import write_entries, write_variables
from .frontend import checked
from .parsergen.builder import Builder
from .parsergen.parser import ParserWriter
from .parsergen.streaming import Streaming
from .parsergen.tree import Tree
from .specialise.profile import Profile
from .specialise.writer import Writer
from .summary import Types, types_of
from .typed.hashing import shown_hashing
from .typed.printer import printed

LARGE, HUGE = 9000, 120_000  # As costs.py counts. gcc does about 10,000 in a second.
MOST_FRAMES = 8000


class Translation(NamedTuple):
    code: str
    weights: dict[str, int]  # Of the functions that the compiler will keep apart.
    is_large: bool  # Whether inlining all that could be would keep its user waiting for seconds.
    is_huge: bool  # Whether optimising it at all would take a quarter of a minute.


def code_obstacles(spec: Spec, queries: list[str]) -> list[LanguageError]:
    """What in a language's code keeps it off the native engine, whatever its grammar."""
    try:
        with _deep_recursion(spec):
            return checked(spec, queries)[1]
    except LanguageError as error:
        return [error]


def obstacles(spec: Spec, queries: list[str]) -> list[LanguageError]:
    """All that keeps a language off the native engine."""
    found = [*_grammar_obstacles(spec), *code_obstacles(spec, queries)]
    try:
        return found or [] * bool(translate(spec, queries))
    except LanguageError as error:
        return [error]


def translate(spec: Spec, queries: list[str]) -> Translation:
    """The C for a language and these queries. Raises LanguageError at the first obstacle."""
    builder, types = _written(spec, queries)
    own = _own_code(builder, types)
    checksum = f"EXPORT int aocdsl_checksum(void) {{ return {_checksum(own)}; }}\n"
    hashing = f"EXPORT int aocdsl_hashing(void) {{ return {shown_hashing(builder.unit.calls)}; }}\n"
    costs = Costs(f"{_runtime(builder)}{own}{checksum}{hashing}")
    code, total = costs.trimmed(), costs.total
    if total > LARGE:
        costs.count_as_large()
    return Translation(code, costs.apart, total > LARGE, total > HUGE)


def specialise(spec: Spec, profile: Profile) -> str | None:
    """The C for a running program's hot Blocks, if it has some and this language's C is the very one that runs it."""
    builder, types = _written(spec, spec.results)
    if not isinstance(builder, Tree) or _checksum(_own_code(builder, types)) != profile.checksum:
        return None
    with _deep_recursion(spec):
        entries = Writer(builder, profile).write()
    table = f"static const Entry entries[] = {{{', '.join(entries)}}};\n"
    installer = f"EXPORT void aocdsl_install(Machine *m) {{ install(m, entries, {len(entries)}); }}\n"
    code = f"{_runtime(builder)}{_own_code(builder, types)}{table}{installer}"
    return Costs(code, most_repeated=inf).trimmed() if entries else None  # To repeat light actions is its purpose.


def _written(spec: Spec, queries: list[str]) -> tuple[Builder, list[str]]:
    """A builder whose unit has all its definitions, and the declarations that must come before them."""
    with _deep_recursion(spec):
        program, found = checked(spec, queries)
        for obstacle in [*_grammar_obstacles(spec), *found]:
            raise obstacle
        unit = Unit(spec, program, functions.write)
        needs_tree = (
            spec.has_blocks or spec.uses_pc or program.befores or unit.uses_here or unit.queries.may_rerun_often
        )
        builder = Tree(unit) if needs_tree else Streaming(unit)
        ParserWriter(unit, builder).write()
        write_entries(unit)
        unit.finish()
        builder.finish()
        unit.finish()
        types = [*write_variables(unit), *builder.declarations()]
        unit.finish()
    return builder, types


def _runtime(builder: Builder) -> str:
    return f"#define AOCDSL_LANGUAGE\n{pasted(('tables', *builder.runtime))}"


def _own_code(builder: Builder, types: list[str]) -> str:
    return "\n".join([*builder.layout.declarations, *types, builder.unit.text(), ""])


def _checksum(code: str) -> int:
    return crc32(code.encode()) >> 1


def typed_tree_text(spec: Spec) -> str:
    with _deep_recursion(spec):
        return printed(checked(spec, spec.results)[0])


def inferred_types(spec: Spec) -> Types:
    """There are none if some code does not compile, since it might have widened any of them."""
    with suppress(LanguageError), _deep_recursion(spec):
        program, found = checked(spec, spec.results)
        return {} if found else types_of(program, spec.source.name)
    return {}


def _grammar_obstacles(spec: Spec) -> list[LanguageError]:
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
        with room(MOST_FRAMES):
            yield
    except RecursionError:
        raise LanguageError("the code is nested too deeply", spec.source.place(0)) from None
