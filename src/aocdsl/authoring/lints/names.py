"""Keywords that split or swallow a name. Lark's keywords are neither whole words nor reserved, unless declared so."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from ...grammar.automaton import ParserState
from ...grammar.lark_details import Written
from ...grammar.productions import Terminal
from ...grammar.syntax_errors import quoted
from ...grammar.tree import Token
from ..specimens import specimens, tree_of
from .finding import Finding
from .tokens import place_of_terminal
from .witnesses import Witnesses

MOST_TRIED = 20


class Sample(NamedTuple):
    """A keyword's text and a short name, which together make a longer name."""

    name: Terminal
    word: Terminal
    keyword: str
    rest: str

    @property
    def longer(self) -> str:
        return self.keyword + self.rest


def find_split_names(witnesses: Witnesses, written: Written) -> Iterator[Finding]:
    """One finding for each terminal for names, since one declaration mends all of its keywords."""
    grammar = witnesses.grammar
    if not grammar.ignores(" "):  # Words are then meant to run together.
        return
    for name in filter(_is_for_names, grammar.terminals.values()):
        samples = list(_samples(name, grammar.terminals.values()))
        trials = (
            (each.word, found) for lint in (_swallows, _splits) for each in samples if (found := lint(witnesses, each))
        )
        for word, (problem, program) in islice(trials, 1):
            fix = f"make the keywords whole words, with `//@ keywords {name.name}`"
            yield Finding(problem, place_of_terminal(grammar, written, word), fix, program)


def _is_for_names(terminal: Terminal) -> bool:
    if terminal.ignored or terminal.literal is not None or terminal.name.startswith("__"):
        return False
    takes_words = any(re.fullmatch(terminal.regex, word) for word in ("abcdefgh", "ABCDEFGH"))
    return takes_words and not re.fullmatch(terminal.regex, "ab cd") and not re.fullmatch(terminal.regex, "AB CD")


def _samples(name: Terminal, words: Iterable[Terminal]) -> Iterator[Sample]:
    is_name = re.compile(name.regex).fullmatch
    for word in words:
        text = word.literal or ""
        if text.isalpha() and not word.ignored and name.name not in word.reserved_by:
            forms = [text, text.lower(), text.upper()] if word.ignores_case else [text]
            samples = (Sample(name, word, form, rest) for form in forms for rest in specimens(name.regex)[:MOST_TRIED])
            yield from islice((each for each in samples if is_name(each.keyword) and is_name(each.longer)), 1)


def _swallows(witnesses: Witnesses, sample: Sample) -> tuple[str, str] | None:
    """A name that the grammar allows is not read as one, since a keyword of higher priority takes its start."""
    grammar, (name, word, keyword, _) = witnesses.grammar, sample
    paths = [
        path
        for state, ways in witnesses.paths_by_lexer.items()
        if name in grammar.lexers[state].terminals and grammar.read_any(state, sample.longer, 0)[0] == word.name
        for path in ways
    ]
    for sentence, at in witnesses.sentences(paths, name.name):
        for program in witnesses.spellings(sentence, {at: sample.longer}):
            return f"the keyword {quoted(keyword)} swallows the start of a name such as {sample.longer}", program
    return None


def _splits(witnesses: Witnesses, sample: Sample) -> tuple[str, str] | None:
    """A stray name is no error, since it is read as a keyword and a shorter name."""
    name, word, keyword, rest = sample
    paths = [[*ways[0], word.name] for at, ways in witnesses.paths.items() if _may_go_on(witnesses.states[at], word)]
    for sentence, at in witnesses.sentences(paths, name.name):
        for program in islice(witnesses.spellings([*sentence[: at - 1], *sentence[at:]], {at - 1: sample.longer}), 1):
            tree = tree_of(witnesses.grammar, program)
            if tree and not any(isinstance(each, Token) and each.value == sample.longer for _, each in tree.walk()):
                reading = f"{sample.longer} is read as {keyword} {rest}"
                return f"the keyword {quoted(keyword)} can split a name: {reading}", program
    return None


def _may_go_on(state: ParserState, word: Terminal) -> bool:
    """Whether a keyword is one of several ways to go on with a rule, as an operator is.

    Where it begins a rule or is the only thing that can come, a reader takes it for the keyword too.
    """
    following = [each.symbols[read].name for each, read in state.kernel if 0 < read < len(each.symbols)]
    return word.name in following and (bool(state.reductions) or len(set(following)) > 1)
