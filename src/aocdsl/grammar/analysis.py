"""Turning what Lark makes of a grammar into plain data, which the cache can keep."""

from __future__ import annotations

import re
import sys
from collections import defaultdict
from collections.abc import Collection
from typing import Any

from lark.lexer import _regexp_has_newline

from .loading import Collision, Loader
from .productions import ACCEPT, END, NO_STATE, Options, Production, Terminal
from .refusals import can_join, check_lexer, check_options

ASKED_FOR = "the file asks for it, with `parser earley`"


def analyse(loader: Loader) -> dict[str, Any]:
    """The record from which a `Grammar` is made."""
    options, why_earley = loader.options, ASKED_FOR if loader.options.earley else None
    try:
        lark = loader.load("earley" if why_earley else "lalr")
    except Collision as collision:
        lark, why_earley = loader.load("earley"), str(collision)
    productions = lark.grammar.productions
    terminals = {str(each.name): _terminal(each, lark) for each in lark.terminals}
    check_options(loader, terminals, {str(name): tree is None for name, (tree, _) in lark.grammar.term_defs})
    terminals = _with_reserved(terminals, options.keywords, lark)
    moves = [] if why_earley else _moves(lark, options.start)
    lexers = [(states, *_lexer(names, terminals, lark)) for names, states in _wants(moves, terminals, options).items()]
    for _, names, _ in lexers:
        check_lexer(loader.source, [terminals[name] for name in names])
    return {
        "why_earley": why_earley,
        "terminals": [tuple(terminal) for terminal in terminals.values()],
        "productions": [each.plain() for each in productions],
        "moves": moves,
        "lexers": lexers,
        "labels": _labels(lark),
        "endings": ["\n", ""] if options.indent else _endings(options.start, productions, terminals.values()),
    }


def _terminal(terminal: Any, lark: Any) -> Terminal:
    name, pattern = str(terminal.name), terminal.pattern
    literal = str(pattern.value) if pattern.type == "str" else None
    ignored = name in lark.ignore_tokens
    return Terminal(name, str(pattern.to_regexp()), literal, "i" in pattern.flags, ignored, terminal.priority)


def _with_reserved(terminals: dict[str, Terminal], owners: tuple[str, ...], lark: Any) -> dict[str, Terminal]:
    """Mark the terminals that are made of quoted words, if the terminal of a `keywords` could match one of those."""
    definitions = {str(name): tree for name, (tree, _) in lark.grammar.term_defs}

    def reserved_by(terminal: Terminal) -> tuple[str, ...]:
        words = [terminal.literal] if terminal.literal is not None else _quoted_words(definitions.get(terminal.name))
        if "(?i" in terminal.regex:
            words = [form for word in words for form in (word, word.lower(), word.upper())]
        return tuple(
            owner
            for owner in owners
            if any((found := re.match(terminals[owner].regex, word)) and found[0] == word for word in words)
        )

    return {
        name: terminal if terminal.ignored or name in owners else terminal._replace(reserved_by=reserved_by(terminal))
        for name, terminal in terminals.items()
    }


def _quoted_words(definition: Any) -> list[str]:
    """The strings of a terminal such as `"int" | "char"`; nothing if it has a regex, a range or a repetition."""
    leaves = list(definition.scan_values(lambda _: True)) if definition else []
    is_plain = definition and not any(definition.find_data("range")) and all(each.type == "STRING" for each in leaves)
    return [leaf.removesuffix("i")[1:-1] for leaf in leaves] if is_plain else []


def _moves(lark: Any, start: str) -> list[dict[str, int]]:
    """Lark numbers its states differently in each process; this numbers them in the order they are reached."""
    table = lark.parser.parser._parse_table  # noqa: SLF001
    reductions = {rule: ~number for number, rule in enumerate(lark.rules)}
    order = [table.start_states[start]]
    numbers = {order[0]: 0}
    moves: list[dict[str, int]] = []
    for state in order:
        moves.append({})
        for symbol, (_, target) in sorted(table.states[state].items()):
            if isinstance(target, int) and target not in numbers:
                numbers[target] = len(order)
                order.append(target)
            moves[-1][sys.intern(str(symbol))] = numbers[target] if isinstance(target, int) else reductions[target]
    moves[numbers[table.end_states[start]]][END] = ACCEPT
    return moves


def _wants(
    moves: list[dict[str, int]], terminals: dict[str, Terminal], options: Options
) -> dict[frozenset[str], list[int]]:
    """The states that look for each set of terminals. A token is read at the start, and just after another."""
    # Earley needs its lexer only for `indent`. Otherwise that serves for guesses, and may leave out what would clash.
    joined = frozenset(
        name for name, each in terminals.items() if can_join(each.regex) or (options.indent and not moves)
    )
    states: dict[frozenset[str], list[int]] = defaultdict(list, {joined: [NO_STATE]})
    always = {name for name, terminal in terminals.items() if terminal.ignored} | set((options.indent or ())[:1])
    tokens = {*terminals, *(options.indent or ())}
    reading = {move for row in moves for symbol, move in row.items() if move > 0 and symbol in tokens}
    for state in [0, *sorted(reading)] if moves else []:
        states[frozenset(always | (moves[state].keys() & terminals))].append(state)
    return states


def _lexer(names: Collection[str], terminals: dict[str, Terminal], lark: Any) -> tuple[Any, Any]:
    """The terminals to try, in Lark's order, and for some of them the keywords that they may turn out to be."""
    patterns = {name: lark.get_terminal(name).pattern for name in names}

    def rank(name: str) -> tuple[int, int, int, str]:
        return -terminals[name].priority, -patterns[name].max_width, -len(patterns[name].value), name

    def takes_whole(terminal: Terminal, word: Terminal) -> bool:
        if terminal.literal is not None or word.literal is None or terminal.priority != word.priority:
            return False
        return (found := re.match(terminal.regex, word.literal)) is not None and found[0] == word.literal

    order = [terminals[name] for name in sorted(names, key=rank)]
    keywords = {each.name: [word.name for word in order if takes_whole(each, word)] for each in order}
    covered = {word for name in names for word in keywords[name] if patterns[word].flags <= patterns[name].flags}
    for owner in {owner for each in order for owner in each.reserved_by} | set(names):
        # Of two terminals for one word, the one that this state can take comes first.
        reserved = [each.name for each in (*order, *terminals.values()) if owner in each.reserved_by]
        keywords[owner] = list(dict.fromkeys(keywords.get(owner, []) + reserved))
    tried = tuple(each.name for each in order if each.name not in covered)
    return tried, tuple((name, tuple(words)) for name, words in sorted(keywords.items()) if words)


def _labels(lark: Any) -> set[str]:
    definitions = lark.grammar.rule_defs
    aliases = (node.children[1] for _, _, tree, _ in definitions for node in tree.find_data("alias"))
    return {str(name) for name, *_ in definitions} | {str(getattr(alias, "name", alias)) for alias in aliases}


def _endings(start: str, productions: list[Production], terminals: Collection[Terminal]) -> list[str]:
    """What to try after a program's last line: nothing, or a newline if the grammar may want one."""
    if _always_ends_in_a_newline(start, productions, terminals):
        return ["\n", ""]
    may_want_one = any(
        re.search(r"(\n|\\n)\)*$", terminal.regex) or (not terminal.ignored and _regexp_has_newline(terminal.regex))
        for terminal in terminals
    )
    return ["", "\n"] if may_want_one else [""]


def _always_ends_in_a_newline(start: str, productions: list[Production], terminals: Collection[Terminal]) -> bool:
    """Whether a program can only end in a terminal for line ends, so that trying without one would be wasted."""
    last, before = {start}, set[str]()
    while last != before:
        before = set(last)
        last |= {each.symbols[-1].name for each in productions if each.rule in last and each.symbols}
    if any(each.rule in last - {start} and not each.symbols for each in productions):
        return False
    patterns = [re.compile(terminal.regex) for terminal in terminals if terminal.name in last]
    others = [chr(code) for code in range(ord(" "), ord("~") + 1)]
    return bool(patterns) and all(each.fullmatch("\n") and not any(map(each.fullmatch, others)) for each in patterns)
