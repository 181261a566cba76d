"""An action's arguments: what those that are written receive, and which would fit a rule that has no action yet."""

from __future__ import annotations

import ast
import keyword
import re
from collections import Counter
from typing import NamedTuple

from ...grammar.grammar import Grammar
from ...grammar.productions import Symbol, plain_name
from ...grammar.syntax_errors import describe
from ...language.shapes import MOST_CHILDREN, NOTHING, Origin, Shapes
from ...language.syntax_trees import arguments_of
from .file import LanguageFile, action_of

MOST_LISTED = 8


class Argument(NamedTuple):
    node: ast.arg
    is_block: bool
    is_rest: bool
    origins: list[Origin]
    token_types: list[str]  # What its tokens arrive as.

    def receives(self, grammar: Grammar) -> str:
        """What the argument receives, in words."""
        tokens = sorted({_token(grammar, each.name) for each in self.origins if each.kind == "token"})
        actions = sorted({plain_name(each.name) for each in self.origins if each.kind == "action"})
        sources = []
        if tokens:
            sources.append(f"{_listed(tokens)} as {_listed(self.token_types)}")
        if actions:
            sources.append(f"the value of {_listed(actions)}")
        value = ", or ".join(sources)
        if self.is_block:
            noun = "a list of Blocks, each of" if self.is_rest else "a Block,"
            return f"{noun} which runs a child" + (f" and can give {value}" if value else "")
        return f"a list, with each item {value}" if self.is_rest and value else value or "nothing yet"


def received(file: LanguageFile, word: str, name: str) -> list[Argument]:
    """The arguments of an action. A template's instances are taken together."""
    actions = file.passes[word].actions.values() if file.passes else ()
    if not (instances := [each for each in actions if each.node.name == name]) or not file.grammar:
        return []
    (node, signature, _), terminals, found = instances[0], file.grammar.terminals, []
    for index, argument in enumerate(arguments_of(node)[: len(signature.blocks)]):
        origins = sorted({origin for each in instances for origin in each.origins[index]})
        tokens = [terminals.get(each.name) for each in origins if each.kind == "token"]
        types = sorted({signature.conversions[index] or (each.value_type if each else "str") for each in tokens})
        found.append(Argument(argument, signature.blocks[index], argument is node.args.vararg, origins, types))
    return found


def unwritten(file: LanguageFile, word: str) -> list[str]:
    """The rules and aliases that make nodes, and have no action in a pass."""
    shapes = _shapes(file, word)
    productions = (each for each in shapes.productions if not each.is_spliced)
    labels = (each.label for each in productions if not (each.collapses and shapes.counts(each) == {1}))
    return [each for each in dict.fromkeys(labels) if not {each, each.rpartition("__")[2]} & file.actions[word].keys()]


def fitting(file: LanguageFile, word: str, label: str) -> str:
    """Arguments for a new action. A child that may have no value is taken as a Block, so that each fills one."""
    shapes = _shapes(file, word)
    places, always = shapes.children(label)
    tail = {symbol for symbols in places[always:] for symbol in symbols}
    has_rest = len(places) == MOST_CHILDREN
    if has_rest:
        tail |= places[-1]
        places = places[: next(index for index, each in enumerate(places) if each <= tail)]
    names = _distinct(file, [*map(_name, places), *([_name(tail).removesuffix("s") + "s"] if has_rest else [])])
    written = []
    for index, symbols in enumerate([*places, tail] if has_rest else places):
        origins = [shapes.origins(symbol) for symbol in symbols]
        is_block = any(NOTHING in each or not any(origin.has_value for origin in each) for each in origins)
        text = f"{names[index]}: Block" if is_block else names[index]
        if index == len(places):
            text = "*" + text
        elif index >= always:
            text += " = None" if is_block else "=None"
        written.append(text)
    return ", ".join(written)


def stub(file: LanguageFile, word: str, label: str) -> str:
    """A whole action. It has a value if that suits the actions above it better, or if the node has one now."""
    arguments = fitting(file, word, label)
    bodies = ["pass", f'return fail("{label} is not written yet")']
    shapes = _shapes(file, word)
    rules = {each.rule for each in shapes.productions if each.label == label}
    others = (each for each in shapes.productions if each.rule in rules and each.key in shapes.signatures)
    if any(shapes.signatures[each.key].gives_value for each in others):
        bodies.reverse()

    def complaints(body: str) -> tuple[int, int, int]:
        trial = file.pass_with(word, {label: action_of(label, arguments, body)})
        starved = sum(not origins for action in trial.actions.values() for origins in action.origins)
        return len(trial.faults), len(trial.unfinished), starved

    return f"{word} {label}({arguments}): {min(bodies, key=complaints)}"


def _shapes(file: LanguageFile, word: str) -> Shapes:
    """A first pass that has no actions has not looked at the grammar."""
    shapes = file.passes[word].shapes if file.passes else None
    return shapes if shapes and shapes.productions else Shapes(file.grammar.productions if file.grammar else [], {})


def _name(symbols: set[Symbol]) -> str:
    names = {
        re.sub(r"^(signed_|escaped_|c(?=name))", "", plain_name(each.name).lower().split("__")[-1]) for each in symbols
    }
    name = names.pop() if len(names) == 1 else "item"
    return "n" if name == "int" else "text" if name.startswith("anon_") else name


def _distinct(file: LanguageFile, names: list[str]) -> list[str]:
    """An argument must not hide a state or a param, which its action may need."""
    taken, counts, seen = {*file.with_bases.states, *file.with_bases.params}, Counter(names), Counter[str]()
    distinct = []
    for name in names:
        seen[name] += 1
        text = f"{name}{seen[name]}" if counts[name] > 1 else name
        while text in taken or keyword.iskeyword(text):
            text += "_"
        taken.add(text)
        distinct.append(text)
    return distinct


def _token(grammar: Grammar, name: str) -> str:
    return describe(grammar.terminals[name]) if name.startswith("__") else name


def _listed(names: list[str]) -> str:
    if len(names) > MOST_LISTED:
        names = [*names[: MOST_LISTED - 1], f"{len(names) - MOST_LISTED + 1} more"]
    return " or ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
