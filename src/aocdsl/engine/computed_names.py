"""Finding, before a run, the names that its text may give to `eval` or `getattr` and that a library lacks."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cache

from ..language.computed_names import Making, Unshared, words_of
from ..support.errors import ParseError
from ..support.source import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..language.spec import Spec
    from ..loader.record import LanguageRecord


def missing_names(
    lines: str, record: LanguageRecord, spec: Callable[[], Spec], program: Source, params: Mapping[str, object] | None
) -> set[str]:
    """`lines` are the library's `Unshared`. `params` is None if they are not known yet."""
    tokens, missing = cache(lambda: _words_of_tokens(record, spec, program)), set()
    for names, provenance in map(Unshared.of_line, lines.splitlines()):
        making = provenance.making
        given = [program.text] if Making.SOURCE in making else []
        if Making.PARAMS in making and params is None:
            provenance |= Making.ANYTHING
        elif Making.PARAMS in making and params:
            given += (str(item) for each in params.values() for item in (each if isinstance(each, list) else [each]))
        # Most programs are cleared without being parsed.
        if Making.TOKENS in making and (provenance | Making.CUT).can_spell(names, [*given, program.text]):
            given.append(tokens())
        missing |= provenance.can_spell(names, given)
    return missing


def _words_of_tokens(record: LanguageRecord, spec: Callable[[], Spec], program: Source) -> str:
    """The cache remembers them, so that a warm run need not load the grammar."""
    from hashlib import blake2b

    key = record.fields and ("words", record.fields["build"], blake2b(program.data[: program.size]).digest())
    words: str | None = record.cache.recall(key) if key else None
    if words is None:
        words = words_of(_tokens(spec(), program))
        if key:
            record.cache.remember(key, words, is_slight=True)
    return words


def _tokens(spec: Spec, program: Source) -> Iterator[str]:
    from ..grammar.syntax_errors import parse
    from ..grammar.tree import Token

    try:
        yield from (each.value for _, each in parse(spec.grammar, program).walk() if isinstance(each, Token))
    except ParseError:  # That is what the run will report.
        return
