"""Tokens that the lexer never gives, because it takes the first terminal to match and not the longest."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ...grammar.grammar import Grammar
from ...grammar.lark_details import Written
from ...grammar.productions import Terminal
from ...grammar.syntax_errors import quoted, slashed
from ...support.errors import Place
from ..specimens import specimens
from .finding import Finding
from .witnesses import Witnesses

# With these, stopping early is the point.
STOPS_ON_PURPOSE = re.compile(r"(?<![\\(])[*+?}]\?|\(\?<?[=!]")


class Loss(NamedTuple):
    """A text that was meant as one terminal, and of which another takes the first part."""

    text: str
    winner: Terminal
    taken: str


def find_lost_tokens(witnesses: Witnesses, written: Written) -> Iterator[Finding]:
    grammar = witnesses.grammar
    for terminal in grammar.terminals.values():
        yield from _cut_short(witnesses, written, terminal)
    if grammar.why_earley:  # Its lexer tries every terminal.
        return
    reported = set()
    for state, ways in witnesses.paths_by_lexer.items():
        lexer = grammar.lexers[state]
        keywords = [keyword for _, group in lexer.keywords for keyword in group]
        for terminal in dict.fromkeys([*lexer.terminals, *keywords]):
            loss = None if terminal.ignored else _loss(grammar, state, terminal) or _overrun(grammar, state, terminal)
            if loss and (terminal, loss.winner) not in reported:
                # LALR also looks for terminals that cannot really come next; those have no sentence.
                for sentence, at in islice(witnesses.sentences(ways, terminal.name), 1):
                    reported.add((terminal, loss.winner))
                    program = next(witnesses.spellings(sentence, {at: loss.text}), None)
                    yield _explain(grammar, written, terminal, loss)._replace(program=program)
    for terminal in grammar.terminals.values():
        users = [each for each in grammar.productions if any(symbol.name == terminal.name for symbol in each.symbols)]
        if terminal.ignored and users:
            message = f"%ignore swallows {_name(terminal)}, which {users[0].label.lstrip('_')} needs"
            program = next(witnesses.spellings(witnesses.through(users[0]) or [""]), None)
            yield Finding(
                message, place_of_terminal(grammar, written, terminal), "do not both ignore it and use it", program
            )


def _loss(grammar: Grammar, state: int, terminal: Terminal) -> Loss | None:
    """Terminals may overlap, as names and keywords do. This finds only overlaps that nobody would intend."""
    texts = specimens(terminal.regex)
    losses = [loss for text in texts if (loss := _lex(grammar, state, text)) and loss.winner != terminal]
    if losses and len(losses) == len(texts):
        return losses[0]
    is_word_list = bool(re.fullmatch(r"(?:\(\?:|[()|]|\\\W|[^\\.*+?\[{])+", terminal.regex))
    for loss in losses:
        is_chosen = loss.winner.literal is not None or loss.winner.priority > terminal.priority
        is_wanted = loss.text in " \n" or not loss.text[0].isspace()  # Nobody minds other leading space.
        if is_wanted if loss.winner.ignored else is_word_list and not (is_chosen and loss.taken == loss.text):
            return loss
    return None


def _overrun(grammar: Grammar, state: int, terminal: Terminal) -> Loss | None:
    """Ignored text can also start before a token and run on into it."""
    texts = specimens(terminal.regex)
    trials = [(" ", text) for text in texts if text[0] not in " \t"]
    if "\n" in texts:  # A comment may take its line's end with it. After a backslash, that is meant.
        skipped = (text for each in grammar.terminals.values() if each.ignored for text in specimens(each.regex))
        trials += [(text[:-1], "\n") for text in skipped if re.fullmatch(r"[^\s\\]+\n", text)]
    losses = ((gap, _lex(grammar, state, gap + text)) for gap, text in trials)
    return next((loss for gap, loss in losses if loss and loss.winner.ignored and len(loss.taken) > len(gap)), None)


def _lex(grammar: Grammar, state: int, text: str) -> Loss | None:
    name, _, end = grammar.try_reading(state, f"\0{text}", 1)
    return Loss(text, grammar.terminals[name], text[: end - 1]) if name in grammar.terminals else None


def _explain(grammar: Grammar, written: Written, terminal: Terminal, loss: Loss) -> Finding:
    name, winner, text = _name(terminal), _name(loss.winner), quoted(loss.text)
    is_named = any(each.name == terminal.name for each in written.terminals)
    # A string is left out of the tree, and so is a terminal whose name starts with an underscore.
    unnamed = terminal.name if terminal.literal and terminal.name[0] != "_" else "TOKEN"
    if terminal.literal is not None:
        unnamed = f"_{unnamed}"
    priority = f"{terminal.name if is_named else unnamed}.{max(loss.winner.priority, 1) + 1}: ..."
    outrank = (
        f"give it a higher priority, as in `{priority}`"
        if is_named
        else f"make it a terminal of its own, as `{priority}`"
    )
    if not loss.winner.ignored:
        part = "" if loss.taken == loss.text else f"the {quoted(loss.taken)} of "
        message = f"{name} is shadowed by {winner}, which is tried first and takes {part}{text}"
        is_twin = all(re.fullmatch(terminal.regex, each) for each in specimens(loss.winner.regex))
        # A priority would only make this terminal shadow the other.
        fix = "use one terminal for both" if is_twin and loss.taken == loss.text else outrank
        return Finding(message, place_of_terminal(grammar, written, terminal), fix)
    if "\n" in loss.text:
        fix = "ignore only spaces and tabs, with `%ignore WS_INLINE`"
        fix = fix if loss.text.isspace() else "end what is ignored before the newline"
    else:
        fix = f"ignore less, or {outrank}" if re.fullmatch(terminal.regex, loss.text) else "ignore less"
    message = f"%ignore {winner} swallows {text} where the grammar needs {'it' if name == text else name}"
    return Finding(message, place_of_terminal(grammar, written, loss.winner), fix)


def _cut_short(witnesses: Witnesses, written: Written, terminal: Terminal) -> Iterator[Finding]:
    """A terminal can shadow itself, as /n|ne/ does."""
    if terminal.ignored or "|" not in terminal.regex or STOPS_ON_PURPOSE.search(terminal.regex):
        return
    for text in specimens(terminal.regex):
        if (found := re.match(terminal.regex, text)) and found[0] != text:
            wanted, taken = quoted(text), quoted(found[0])
            sentence = next(witnesses.sentences(_paths_to(witnesses, terminal), terminal.name), None)
            yield Finding(
                f"{_name(terminal)} never matches {wanted}, which is shadowed by its earlier alternative for {taken}",
                place_of_terminal(witnesses.grammar, written, terminal),
                "put the longer alternatives first",
                sentence and next(witnesses.spellings(sentence[0], {sentence[1]: text}), None),
            )
            return


def _paths_to(witnesses: Witnesses, terminal: Terminal) -> list[list[str]]:
    return [
        paths[0] for state, paths in witnesses.paths.items() if terminal.name in witnesses.states[state].transitions
    ]


def _name(terminal: Terminal) -> str:
    if terminal.literal is not None and (terminal.name.startswith("__") or not terminal.name.startswith("_")):
        return quoted(terminal.literal)
    return slashed(terminal.regex) if terminal.name.startswith("__") else terminal.name


def place_of_terminal(grammar: Grammar, written: Written, terminal: Terminal) -> Place:
    """Where it is ignored, or else defined, or else first written out in a rule."""
    offsets = []
    if terminal.ignored:
        parts = (part for ignore in written.ignores for part in ignore.walk())
        offsets += [part.span[0] for part in parts if part.text in (terminal.name, terminal.regex)]
        offsets += [ignore.span[0] for ignore in written.ignores]
    offsets += [each.offset for each in written.terminals if each.name == terminal.name]
    parts = (part for rule in written.rules for part in rule.body.walk() if part.kind in ("literal", "terminal"))
    offsets += [part.span[0] for part in parts if part.text in (terminal.name, terminal.regex)]
    return grammar.source.place(offsets[0]) if offsets else grammar.place_of(terminal.name)
