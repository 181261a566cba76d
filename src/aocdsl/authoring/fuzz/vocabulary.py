"""The tokens that programs are made of, steered towards those that run."""

from __future__ import annotations

import re
import string
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from enum import Enum, auto
from functools import cache

from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from ...grammar.productions import Terminal
from ...grammar.tree import Token
from ...language.spec import Spec
from ..examples import program_of
from ..specimens import specimens, tree_of

ALPHABET = string.ascii_letters + string.digits + string.punctuation + " \t\né٣日😀\u212a"
LIKELY = [*"120ab3456789cdABCD", "-1", "-2", "-3", "0.5", "2.5", "-1.5", "ab", "foo"]
EDGES = [str(sign * 2**bits + by) for bits in (8, 31, 32, 53, 62, 63, 64) for by in (-1, 0, 1) for sign in (1, -1)]
MOST_LEARNED = 30
LONGEST_LEARNED = 7


class TokenPool(Enum):
    KNOWN = auto()  # What has run in the same slot.
    TAME = auto()  # Small numbers, a few short words, and what the examples and params say.
    WILD = auto()  # Also numbers at the edges of machine words, and anything that the terminal matches.


class Vocabulary:
    """The token texts for one choice of params, since the params decide which numbers run."""

    def __init__(self, spec: Spec, params: Mapping[str, object]) -> None:
        hints = [value for value in spec.interface.settle(params).values() if isinstance(value, str)]
        self._hints = [piece for hint in hints for piece in (*hint, *hint.split())]
        self._from_examples = _tokens_of_examples(spec, params)
        self._learning: dict[str, set[str]] = defaultdict(set)
        self._learned: dict[str, set[str]] = {}
        self._strategies: dict[tuple[str, TokenPool], st.SearchStrategy[str]] = {}

    def learn(self, tokens: Iterable[tuple[str, str]]) -> None:
        for slot, text in tokens:
            if len(self._learning[slot]) < MOST_LEARNED and len(text) <= LONGEST_LEARNED:
                self._learning[slot].add(text)

    def refresh(self) -> None:
        """Start to use what was learned. Hypothesis needs strategies to stay the same during a round."""
        self._learned = {slot: texts.copy() for slot, texts in self._learning.items()}
        self._strategies.clear()

    def texts(self, slot: str, terminal: Terminal, pool: TokenPool) -> st.SearchStrategy[str]:
        if (slot, pool) not in self._strategies:
            self._strategies[slot, pool] = self._texts(slot, terminal, pool)
        return self._strategies[slot, pool]

    def _texts(self, slot: str, terminal: Terminal, pool: TokenPool) -> st.SearchStrategy[str]:
        if terminal.literal is not None and not (terminal.ignores_case and pool is TokenPool.WILD):
            return st.just(terminal.literal)
        tame = _matching(terminal, [*self._hints, *LIKELY])
        if len(tame) < 4 or len(specimens(terminal.regex)) < 20:
            tame += [text for text in specimens(terminal.regex)[:20] if text.replace("\n", "").isprintable()]
        from_examples = self._from_examples[terminal.name]
        if not tame + from_examples:
            return any_text(terminal)
        if pool is TokenPool.KNOWN:
            return _one_of(self._learned.get(slot) or [*from_examples, *tame[:3]])
        if pool is TokenPool.TAME:
            return _one_of(tame + from_examples)
        numbers = [_matching(terminal, each) for each in (map(str, range(-20, 300)), EDGES)]
        return st.one_of(_one_of(tame + from_examples), *map(_one_of, filter(None, numbers)), any_text(terminal))


@cache
def any_text(terminal: Terminal) -> st.SearchStrategy[str]:
    with suppress(InvalidArgument, NotImplementedError):  # It needs other characters than the alphabet's.
        strategy = st.from_regex(terminal.regex, fullmatch=True, alphabet=ALPHABET)
        strategy.validate()
        return strategy
    return _one_of(specimens(terminal.regex) or [""])


def _matching(terminal: Terminal, texts: Iterable[str]) -> list[str]:
    return [text for text in texts if re.fullmatch(terminal.regex, text)]


def _one_of(texts: Iterable[str]) -> st.SearchStrategy[str]:
    """Any of some texts, shrinking towards the shortest."""
    return st.sampled_from(sorted(set(texts), key=lambda text: (len(text), text)))


def _tokens_of_examples(spec: Spec, params: Mapping[str, object]) -> dict[str, list[str]]:
    """The token texts, by terminal, of the examples whose params agree with these."""
    tokens = defaultdict(list)
    for test in spec.tests:
        is_fitting = test.example.fails is None and test.params.items() <= params.items()
        if is_fitting and (tree := tree_of(spec.grammar, program_of(test.example).text)):
            for _, item in tree.walk():
                if isinstance(item, Token):
                    tokens[item.type].append(item.value)
    return tokens
