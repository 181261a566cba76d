"""From a checked language to one C file."""

from __future__ import annotations

from ..check.typed import Spec
from ..grammar.productions import START
from ..text.errors import LanguageError
from .headers import pasted
from .parser import ParserWriter
from .streaming import Streaming
from .tree import Tree
from .unit import Unit

NODES_PER_STATE = 5  # A parser's state takes the compiler about as long as this much code.
MOST_NODES = 1500


def obstacles(spec: Spec, queries: list[str] | None = None) -> list[LanguageError]:
    """All that keeps a language off the native engine."""
    queries = spec.results if queries is None else queries
    found = _known_obstacles(spec, queries)
    if not found:
        try:
            translate(spec, queries)
        except LanguageError as error:
            found.append(error)
    return found


def translate(spec: Spec, queries: list[str]) -> str:
    """The C for a language and these queries. Raises LanguageError at the first obstacle."""
    for obstacle in _known_obstacles(spec, queries):
        raise obstacle
    unit = Unit(spec, queries)
    builder = Tree(unit) if spec.has_blocks or spec.uses_pc else Streaming(unit)
    ParserWriter(unit, builder).write()
    unit.write_state_functions()
    builder.finish()
    unit.finish()
    types = [*unit.variables_struct(), *builder.declarations()]
    return "\n".join(
        [
            "#define AOCDSL_LANGUAGE",
            pasted(["parsing", *builder.runtime]),
            *unit.layout.declarations(),
            *types,
            *unit.prototypes,
            *unit.definitions,
            "",
        ]
    )


def is_large(spec: Spec) -> bool:
    """Whether optimising a language fully would keep its user waiting for more than a few seconds."""
    nodes = sum(1 for function in spec.reached(spec.results) for _ in function.walk())
    return nodes + NODES_PER_STATE * len(spec.grammar.tables.moves) > MOST_NODES


def _known_obstacles(spec: Spec, queries: list[str]) -> list[LanguageError]:
    found = spec.obstacles(queries)
    if spec.grammar.why_earley:
        message = f"the grammar is not LALR(1), so it needs Earley: {' '.join(spec.grammar.why_earley.split())}"
        found = [LanguageError(message, spec.grammar.place_of(START)), *found]
    return found
