"""From a grammar's text to plain data that the cache can keep: its productions, its LALR tables and its lexers."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection
from typing import Any

from lark.lexer import _regexp_has_newline

from ..support.errors import LanguageError
from ..support.graphs import reachable
from .automaton import MOST_ITEMS, ParserState, TooLarge, automaton
from .expansion import FEW_EXPANSIONS, MOST_EXPANSIONS, Rules
from .faults import no_start
from .lexer_choice import LexerChooser, with_keywords
from .loading import GrammarReader
from .precedence import Precedence, ranked
from .productions import ACCEPT, END, Options, Production, Row, Terminal, is_part
from .refusals import check_lexer, check_options, check_pattern, check_starts

ASKED_FOR = "the file asks for it, with `parser earley`"


def analyse(reader: GrammarReader, options: Options) -> dict[str, Any]:
    """The record from which a `Grammar` is made."""
    source = reader.source
    with reader.placing_faults():
        written = reader.definitions()
        rules = Rules(written)
        if options.start not in rules.trees:
            raise no_start(source, options.start)
        check_starts(options, rules.trees)
        defined = {str(each.name): _terminal(each, written.ignore) for each in rules.terminals}
        labels = _labels(written)
        try:
            productions, states = _expand(rules, options, lambda found: ranked(found, defined, labels, options))
        except TooLarge:
            problem = f"this grammar is too large: its parser's states would hold more than {MOST_ITEMS:,} items"
            raise LanguageError(problem, source.beginning) from None
    patterns = {str(each.name): each.pattern for each in rules.terminals}
    used = {symbol.name for each in productions for symbol in each.symbols}
    terminals = {name: each for name, each in defined.items() if name in used or each.ignored}
    for terminal in terminals.values():
        check_pattern(source, terminal)
    trees = {str(name): tree for name, (tree, _) in written.term_defs}
    keywords = (name for name in options.keywords if name in terminals or name not in options.inherited)
    options = options._replace(keywords=tuple(keywords))
    check_options(source, options, terminals, {name: tree is None for name, tree in trees.items()})
    words = {
        name: _quoted_words(trees.get(name)) if each.literal is None else [each.literal]
        for name, each in terminals.items()
    }
    terminals = with_keywords(terminals, words, options.keywords)
    precedence = Precedence(productions, options)
    why_earley = ASKED_FOR if options.earley else _collision(states)
    rows = [] if why_earley else _rows(states, precedence, options.starts)
    lexers = LexerChooser(terminals, patterns, options).lexers(rows)
    for _, names, _ in lexers:
        check_lexer(source, [terminals[name] for name in names])
    return {
        "why_earley": why_earley,
        "terminals": [tuple(terminal) for terminal in terminals.values()],
        "productions": [each.plain() for each in productions],
        "unsettled": precedence.unsettled(is_lalr=not why_earley),
        "rows": rows,
        "lexers": lexers,
        "labels": labels,
        "endings": _endings(options, productions, terminals.values()),
    }


def _expand(
    rules: Rules, options: Options, rank: Callable[[list[Production]], list[Production]]
) -> tuple[list[Production], list[ParserState]]:
    """The productions and their automaton.

    A long row of optional items gets a rule for each. If LALR then lacks the lookahead to tell whether one is there,
    the row is multiplied out after all, as far as that can be done.
    """
    for limit in (FEW_EXPANSIONS, MOST_EXPANSIONS):
        productions = rank(rules.productions(options.starts, limit))
        states = automaton(productions, options.starts)
        contested = (each for state in states for name in state.conflicts() for each in state.ending_before(name))
        if not any(is_part(each.rule) for each in contested):
            break
    return productions, states


def _collision(states: list[ParserState]) -> str | None:
    """What keeps the grammar from being LALR: a reduce/reduce conflict."""
    contests = (state.ending_before(name) for state in states if state.reductions[1:] for name in state.conflicts())
    rivals = min((sorted({each.rule for each in ending}) for ending in contests if ending[1:]), default=None)
    return f"the same text could be {' or '.join(rivals)}; `aocdsl check` shows where" if rivals else None


def _rows(states: list[ParserState], precedence: Precedence, starts: list[str]) -> list[Row]:
    """Settle each conflict by the rules' priorities, then by the operators' ranks, and else by shifting."""
    rows: list[Row] = []
    for state in states:
        moves = dict(state.transitions)
        for name in state.conflicts():
            (ending,) = state.ending_before(name)
            if name not in moves or precedence.reduces(state, ending, name):
                moves[name] = ~ending.number
        rows.append((moves, [(~production.number, following) for production, following in state.reductions]))
    for first, start in zip(states, starts, strict=False):
        rows[first.transitions[start]][0][END] = ACCEPT
    return rows


def _terminal(terminal: Any, ignored: list[str]) -> Terminal:
    name, pattern = str(terminal.name), terminal.pattern
    literal = str(pattern.value) if pattern.type == "str" else None
    return Terminal(name, str(pattern.to_regexp()), literal, "i" in pattern.flags, name in ignored, terminal.priority)


def _quoted_words(definition: Any) -> list[str]:
    """The strings of a terminal such as `"int" | "char"`; nothing if it has a regex, a range or a repetition."""
    leaves = list(definition.scan_values(lambda _: True)) if definition else []
    is_plain = definition and not any(definition.find_data("range")) and all(each.type == "STRING" for each in leaves)
    return [leaf.removesuffix("i")[1:-1] for leaf in leaves] if is_plain else []


def _labels(written: Any) -> set[str]:
    """Every rule and alias."""
    definitions = written.rule_defs
    aliases = (node.children[1] for _, _, tree, _ in definitions for node in tree.find_data("alias"))
    return {str(name) for name, *_ in definitions} | {str(getattr(alias, "name", alias)) for alias in aliases}


def _endings(options: Options, productions: list[Production], terminals: Collection[Terminal]) -> list[str]:
    """What to try after a program's last line: nothing, or a newline if the grammar may want one."""
    if options.verbatim:
        return [""]
    if options.indent or _always_ends_in_a_newline(options.start, productions, terminals):
        return ["\n", ""]
    may_want_one = any(
        re.search(r"(\n|\\n)\)*$", terminal.regex) or (not terminal.ignored and _regexp_has_newline(terminal.regex))
        for terminal in terminals
    )
    return ["", "\n"] if may_want_one else [""]


def _always_ends_in_a_newline(start: str, productions: list[Production], terminals: Collection[Terminal]) -> bool:
    """Whether a program can only end in a terminal for line ends, so that trying without one would be wasted."""
    endings: dict[str, set[str]] = defaultdict(set)
    for each in productions:
        endings[each.rule].update(symbol.name for symbol in each.symbols[-1:])
    last = reachable([start], endings.__getitem__)
    if any(each.rule in last - {start} and not each.symbols for each in productions):
        return False
    patterns = [re.compile(terminal.regex) for terminal in terminals if terminal.name in last]
    others = [chr(code) for code in range(ord(" "), ord("~") + 1)]
    return bool(patterns) and all(each.fullmatch("\n") and not any(map(each.fullmatch, others)) for each in patterns)
