"""The one generic visitor. It visits nodes children first, makes a closure of each, and knows no language.

The nodes come from a tree, or straight from the parser, in which case no tree is built. An eager visit runs each
closure as it is made, and so keeps nothing but values.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from operator import attrgetter
from typing import Any

from ..grammar.builders import builders
from ..grammar.grammar import Grammar
from ..grammar.productions import Production
from ..grammar.tree import Node, Reducer, Token
from ..job.recursion_limit import raise_recursion_limit
from ..language.binding import Pass
from ..support.collector import collector_paused
from .blocks import BlockBody
from .calls import ActionCall, Form, maker
from .closures import (
    NARROWER,
    NOTHING,
    READERS,
    TOKEN,
    VALUE,
    VOID,
    Closure,
    Constant,
    Failing,
    Gathering,
    Reading,
    Sequence,
    Widening,
)
from .here import Sites
from .meter import Meter
from .stages import Binder, MissingValue

# Called before each action with its node, its name and its arguments.
StepListener = Callable[[Node, str, list[Any]], None]
Maker = Callable[[Any, Any, Any], Any]  # Takes a node's children, its place and, if the run is watched, the node.

MOST_CHILDREN_REMEMBERED = 12

_type_of = attrgetter("type")


class Visitor:
    def __init__(
        self,
        grammar: Grammar,
        actions: Pass,
        numbers: dict[str, int],
        meter: Meter,
        sites: Sites | None,
        on_step: StepListener | None,
    ) -> None:
        """`numbers` says where each action is, by its name, in the list that `use` is given."""
        self._grammar, self._pass, self._numbers = grammar, actions, numbers
        self._meter, self._sites, self._on_step = meter, sites, on_step
        self._readers = {name: terminal.value_type for name, terminal in grammar.terminals.items()}
        self._names = {f"a{number}": number for number in numbers.values()}
        self._makers: dict[tuple[str, Form, bool], Maker] = {}
        self._visits: dict[tuple[int, bool, object], Maker] = {}
        self.tallest = 0  # How deeply the closures nest, between two Blocks.
        self._namespace: dict[str, Any] = {
            **{"meter": meter, "tell": self._tell, "new": object.__new__, "__name__": __name__},
            **{"block": self._block, "evaluator": self._evaluator, "gathering": self._gathering},
            **{"ActionCall": ActionCall, "Constant": Constant, "Sequence": Sequence, "NOTHING": NOTHING},
        }

    def use(self, actions: list[Callable[..., Any]]) -> None:
        """Have all closures call one run's functions."""
        for name, number in self._names.items() if actions else ():
            self._namespace[name] = actions[number]

    def allow_nesting(self) -> None:
        """Closures nest as deeply as nodes do."""
        raise_recursion_limit(self._meter.frames_needed + self.tallest)

    def compile_tree(self, root: Any) -> Closure:
        """The closure of a node or a token. It gives that child's value, or None if it has none."""
        with collector_paused():
            return self._walk(root)

    def as_block(self, closure: Closure) -> Callable[[], Any]:
        """A function that runs a closure, and is written out once it has been called often."""
        return BlockBody(closure, self._namespace).block

    def block_of(self, root: Any) -> Callable[[], Any]:
        return self._block(self.compile_tree(root), None)

    def compile_text(self, text: str, is_eager: bool = False) -> Closure:
        """The closure of a whole program, or what is left of that after an eager visit. Raises Mismatch."""
        productions = self._grammar.productions
        # With no action, a node of one child is that child, as it is for a `?rule`.
        shaped = [
            each if each.is_spliced or each.key in self._pass.actions else each._replace(collapses=True)
            for each in productions
        ]
        splicer = partial(_thinner, self._gathered_rules()) if is_eager else None
        reducers = builders(shaped, partial(self._reducer, is_eager), splicer)
        root = self._grammar.reduce(text, reducers)
        return self._whole(Sequence(root) if type(root) is list else root)

    def _walk(self, root: Any) -> Closure:
        outcome: list[Any] = []
        stack: list[tuple[Any, Iterator[Any], list[Any]]] = [(None, iter([root]), outcome)]
        visits, sites, actions = self._visits, self._sites, self._pass.actions
        while True:
            node, children, parts = stack[-1]
            for child in children:
                if type(child) is not Token:
                    stack.append((child, iter(child.children), []))
                    break
                parts.append(child)
            else:
                stack.pop()
                if not stack:
                    return self._whole(outcome[0])
                production = node.production
                if sites is not None and production.key in actions:
                    at: object = sites.mark(node)
                else:  # An offset alone would mean the program's text.
                    at = node.start if type(node) is Node or node.start < 0 else node
                key = production.number, at != -1, production.missing
                visit = visits.get(key) or visits.setdefault(key, self._visit(production, at != -1, False))
                stack[-1][2].append(visit(parts, at, node))

    def _whole(self, child: Any) -> Closure:
        closure = self._evaluator(child, None, None)
        if closure.height > self.tallest:
            self.tallest = closure.height
            self.allow_nesting()
        return closure

    def _reducer(self, is_eager: bool, production: Production) -> Reducer:
        symbols = production.symbols
        if production.key in self._pass.actions and all(each.is_terminal for each in symbols):
            return self._maker(production, tuple(each.name for each in production.children), bool(symbols), is_eager)
        visit = self._visit(production, True, is_eager)
        if production.key not in self._pass.actions or any(each.name in self._readers for each in symbols):
            return visit
        visit_empty = self._visit(production, False, is_eager)
        return lambda children, start, end: (visit if start < end else visit_empty)(children, start, end)

    def _visit(self, production: Production, has_place: bool, is_eager: bool) -> Maker:
        """What makes the closure of any node of a production."""
        if production.key not in self._pass.actions:
            return partial(_pass_on, production.label, is_eager)
        makers: dict[tuple[str, ...], Maker] = {}

        def visit(children: Any, at: Any, node: Any) -> Any:
            kinds = tuple(map(_type_of, children))
            if not (make := makers.get(kinds)):
                make = self._maker(production, kinds, has_place, is_eager)
                if len(kinds) <= MOST_CHILDREN_REMEMBERED:
                    makers[kinds] = make
            return make(children, at, node)

        return visit

    def _maker(self, production: Production, kinds: tuple[str, ...], has_place: bool, is_eager: bool) -> Maker:
        """What makes the closure of a node whose children are of these types."""
        key, action = production.key, self._pass.actions[production.key]
        holes = {label for owner, label in self._pass.shapes.holes if owner == key}
        gives = VALUE if action.signature.gives_value else VOID
        missing = [(each.before, self._pass.shapes.kind_of(each)) for each in production.missing]
        try:
            stages = Binder(action, kinds, missing, self._readers, holes).stages()
        except MissingValue as unfinished:
            message = str(unfinished)
            return lambda c, at, _: Sequence([*c, Failing(self._meter, message, at if has_place else None)], gives)
        name, is_counted = f"a{self._numbers[action.node.name]}", self._meter.steps_left is not None
        form = Form(name, stages, gives == VALUE, has_place, is_counted, self._on_step is not None)

        def unreadable(children: Any, at: Any, node: Any) -> Any:
            """A token that cannot be read is an error only if the run gets to it."""
            later = tuple(TOKEN if type(each) is Token else each.type for each in children)
            return self._maker(production, later, has_place, is_eager)(children, at, node)

        if (key, form, is_eager) not in self._makers:
            self._makers[key, form, is_eager] = maker(form, is_eager, self._namespace, unreadable)
        return self._makers[key, form, is_eager]

    def _block(self, child: Any, conversion: str | None) -> Callable[[], Any]:
        return self.as_block(self._whole(self._evaluator(child, conversion, None)))

    def _gathering(self, children: Any, conversion: str | None, at: Any) -> Closure:
        return Gathering([each if each.type[0] == VOID else self._evaluator(each, conversion, at) for each in children])

    def _evaluator(self, child: Any, conversion: str | None, at: Any) -> Closure:
        """A closure that gives a child's value as an annotation wants it. A token that cannot be read fails `at`."""
        closure: Closure = child
        if type(child) is Token:
            try:
                return Constant(self._read(conversion, None, child))
            except ValueError:
                closure = Sequence((), TOKEN, child)
        if closure.type == VALUE:
            return Widening(closure, conversion) if conversion in NARROWER else closure
        if closure.type == TOKEN:
            return Reading(closure, partial(self._read, conversion, at))
        if conversion:
            problem = (
                f"{closure.type[1:]} has no action yet" if closure.type[1:] else f"this block gives no {conversion}"
            )
            return Sequence([closure, Failing(self._meter, problem, None)])
        return closure

    def _read(self, conversion: str | None, at: Any, token: Token) -> Any:
        try:
            return READERS[conversion or self._readers.get(token.type, "str")](token.value)
        except ValueError as error:
            if at is None:
                raise
            from ..job.wording import explain

            return Failing(self._meter, explain(error), at).run()

    def _gathered_rules(self) -> set[str]:
        """The rules whose children take their place among the arguments of some action."""
        productions, found = self._grammar.productions, set[str]()
        takers = [each for each in productions if each.key in self._pass.actions and not each.is_spliced]
        while new := {child.name for each in takers for child in each.children if child.is_spliced} - found:
            found |= new
            takers = [each for each in productions if each.rule in new]
        return found

    def _tell(self, node: Node, /, *arguments: Any, **named: Any) -> None:
        assert self._on_step
        action = self._pass.actions[node.production.key]
        absent = [None] * (action.signature.fixed - len(arguments))
        self._on_step(node, action.node.name, [*arguments, *absent, *named.values()])


def _pass_on(label: str, is_eager: bool, children: Any, *_: object) -> Any:
    """A node with no action gives its one value, or drops them all."""
    if len(children) == 1:
        return children[0]
    valued = [each for each in children if each.type[0] != VOID]
    if len(valued) == 1:
        result = valued[0]
        return result if is_eager else Sequence(children, TOKEN if type(result) is Token else result.type, result)
    if is_eager:
        return NOTHING
    return Sequence(children, VOID + label if valued or not children else max(map(_type_of, children)))


def _thinner(gathered: set[str], production: Production) -> Reducer:
    """An eager reducer for a rule whose children take its place. It keeps only those that can make a difference.

    They are the first two, which tell a `?rule` whether it has just one, and then the values that an action will take.
    Without an action, two values are as good as any more.
    """
    is_gathered = production.rule in gathered

    def thin(children: tuple[Any, ...], start: int, end: int) -> list[Any]:
        kept: list[Any] = []
        for child in children:
            if type(child) is list and not kept:
                kept = child
                continue
            for item in child if type(child) is list else (child,):
                if len(kept) < 2 or (item is not NOTHING and (is_gathered or len(kept) < 4)):
                    kept.append(item)
        return kept

    def thin_one_more(children: tuple[Any, ...], start: int, end: int) -> Any:
        kept, item = children
        if len(kept) < 2 or (item is not NOTHING and (is_gathered or len(kept) < 4)):
            kept.append(item)
        return kept

    return thin_one_more if [each.is_spliced for each in production.children] == [True, False] else thin
