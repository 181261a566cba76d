"""From rules as they are written to productions: groups and optional items are multiplied out.

    box: "box" [width] [height]    box: "box" width height
                                      | "box" width
                                      | "box" height          with a width missing before its first child
                                      | "box"

Lark names the terminals, applies the templates and makes the rules for repeats. Its own expansion would forget which
items were left out.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from lark import Tree, load_grammar, v_args
from lark.grammar import NonTerminal, RuleOptions

from .productions import Missing, Production, Symbol, gapped_rules, plain_name

LARK: Any = load_grammar
FEW_EXPANSIONS, MOST_EXPANSIONS = 256, 4096  # Of one row of items.
MOST_PRODUCTIONS = 50_000
DEEPEST_TEMPLATE = 50


class BadRule(Exception):
    def __init__(self, rule: str, problem: str) -> None:
        self.rule, self.problem = rule, problem


class Places(NamedTuple):
    """The children of a piece of a rule, with every optional one present, as far as its first repeat."""

    places: tuple[frozenset[Symbol], ...]  # What can stand at each.
    repeats: bool


class Expansion(NamedTuple):
    """One way to read a piece of a rule."""

    symbols: tuple[Symbol, ...] = ()
    missing: tuple[Missing, ...] = ()
    numbered: int | None = None  # How many children there are up to the first repeat, if there is one.
    alias: str | None = None

    @property
    def size(self) -> int:
        return sum(symbol.kept for symbol in self.symbols)

    def then(self, other: Expansion) -> Expansion:
        symbols = self.symbols + other.symbols
        if self.numbered is not None or (not other.missing and other.numbered is None):
            return self._replace(symbols=symbols)
        size = self.size
        missing = self.missing + tuple(Missing(size + before, options) for before, options in other.missing)
        return Expansion(symbols, missing, None if other.numbered is None else size + other.numbered)


@v_args(inline=True)
class _Repeats(LARK.EBNF_to_BNF):  # type: ignore[misc]
    """Lark's step that gives repeats rules of their own, but leaving a mark on them and on optional items."""

    def maybe(self, item: Any) -> Any:
        return Tree("optional", [item])

    def expr(self, item: Any, sign: Any, *counts: Any) -> Any:
        return self.maybe(item) if sign == "?" else Tree("repeat", [item, super().expr(item, sign, *counts)])


class Rules:
    """A grammar's rules once their leaves are all symbols, and its terminals, which the quoted words have joined."""

    def __init__(self, written: Any) -> None:
        self.terminals = LARK.Grammar([], written.term_defs, written.ignore).compile([], "*")[0]
        self.trees: dict[str, tuple[Any, Any]] = {}  # Each with its options.
        definitions = [
            (name, params, LARK.nr_deepcopy_tree(tree), opts) for name, params, tree, opts in written.rule_defs
        ]
        naming, repeats = LARK.PrepareAnonTerminals(self.terminals), _Repeats()
        prepare = LARK.PrepareLiterals() * LARK.ValidateSymbols() * naming * LARK.ApplyTemplates(definitions) * repeats
        for name, params, tree, options in definitions:  # Each instance of a template joins the list.
            if name.count("{") > DEEPEST_TEMPLATE or len(definitions) > MOST_PRODUCTIONS:
                raise BadRule(name, f"{plain_name(name)} makes too many rules, as a template that uses itself can")
            if not params:
                repeats.prefix = name
                repeats.rule_options = naming.rule_options = RuleOptions(options.keep_all_tokens)
                self.trees[str(name)] = prepare.transform(tree), options
        self.trees |= {name: (tree, options) for name, tree, options in repeats.new_rules}

    def productions(self, starts: list[str], limit: int) -> list[Production]:
        """In a row of items that would have more than `limit` expansions, each choice gets a rule of its own."""
        return _Expander(dict(self.trees), starts, limit).productions()


class _Expander:
    def __init__(self, rules: dict[str, tuple[Any, Any]], starts: list[str], limit: int) -> None:
        self._rules, self._starts, self._limit = rules, starts, limit
        self._layouts: dict[str, Places | None] = {}  # Of spliced rules; None while one is being worked out.
        self._recursive: set[str] = set()
        self._parts: dict[int, NonTerminal] = {}  # The rules that were made for choices, by the `id` of their trees.
        self._rule = starts[0]  # The one that is being expanded.

    def productions(self) -> list[Production]:
        """Those of the rules that the starts lead to, in the order in which they are written."""
        expansions: dict[str, list[Expansion]] = {}
        pending, count = self._starts[::-1], 0
        while pending:
            if (rule := pending.pop()) not in expansions:
                self._rule = rule
                expansions[rule] = list(self._alternatives(rule))
                pending += {
                    symbol.name: 0 for each in expansions[rule] for symbol in each.symbols if not symbol.is_terminal
                }
                if (count := count + len(expansions[rule])) > MOST_PRODUCTIONS:
                    raise BadRule(rule, f"with {rule}, this grammar has more than {MOST_PRODUCTIONS:,} expansions")
        used = [(rule, each) for rule in self._rules for each in expansions.get(rule, ())]
        productions = [self._production(number, *pair) for number, pair in enumerate(used)]
        return _inheriting_only_gaps(productions)

    def _alternatives(self, rule: str) -> Iterator[Expansion]:
        tree, options = self._rules[rule]
        seen: set[tuple[str, ...]] = set()
        for each in self._expand(tree, options.keep_all_tokens):
            if each.alias and rule.startswith("_"):
                raise BadRule(rule, f"{rule} starts with an underscore, so it makes no node to call {each.alias}")
            if (names := tuple(symbol.name for symbol in each.symbols)) not in seen:
                seen.add(names)
                yield each
            elif names:
                raise BadRule(rule, f"two alternatives of {rule} can be the same symbols, so nothing tells them apart")

    def _production(self, number: int, rule: str, expansion: Expansion) -> Production:
        options = self._rules[rule][1]
        label = str(expansion.alias or options.template_source or rule)
        key = f"{label} in {rule}" if options.template_source else label
        collapses = bool(options.expand1 and not expansion.alias)
        production = Production(number, rule, expansion.symbols, label, key, collapses, options.priority or 0)
        if production.is_spliced and (rule in self._recursive or rule in self._starts):
            return production
        children = production.children
        inherits = tuple(index for index, child in enumerate(children[: expansion.numbered]) if child.is_spliced)
        # A node's last children make way for nothing.
        missing = tuple(each for each in expansion.missing if production.is_spliced or each.before < len(children))
        return production._replace(missing=missing, inherits=inherits)

    def _expand(self, tree: Any, keeps_tokens: bool) -> list[Expansion]:
        if not isinstance(tree, Tree):
            symbol = _symbol(tree, keeps_tokens)
            return [Expansion((symbol,), (), 1 if self._layout(tree, keeps_tokens).repeats else None)]
        first = tree.children[0] if tree.children else None
        match tree.data:
            case "expansions":
                return _distinct(each for part in tree.children for each in self._expand(part, keeps_tokens))
            case "alias":
                alias = _symbol(tree.children[1], True).name
                return [each._replace(alias=alias) for each in self._expand(first, keeps_tokens)]
            case "optional":
                places, repeats = self._layout(first, keeps_tokens)
                absent = Expansion(
                    (), tuple(Missing(0, tuple(sorted(each))) for each in places), 0 if repeats else None
                )
                return _distinct([*self._expand(first, keeps_tokens), absent])
            case "repeat":
                numbered = 0 if self._layout(tree, keeps_tokens).repeats else None
                return [Expansion(each.symbols, (), numbered) for each in self._expand(tree.children[1], keeps_tokens)]
        parts = [self._expand(part, keeps_tokens) for part in tree.children]
        if (expansions := _product(parts, self._limit)) is None:
            parts = [
                self._expand(self._rule_for(part, keeps_tokens), keeps_tokens) if found[1:] else found
                for part, found in zip(tree.children, parts, strict=True)
            ]
            expansions = _product(parts, 1)
        return expansions or []

    def _rule_for(self, choice: Any, keeps_tokens: bool) -> NonTerminal:
        if id(choice) not in self._parts:
            name = f"__{self._rule.lstrip('_')}_part_{len(self._parts)}"
            self._parts[id(choice)], self._rules[name] = NonTerminal(name), (choice, RuleOptions(keeps_tokens))
        return self._parts[id(choice)]

    def _layout(self, tree: Any, keeps_tokens: bool) -> Places:
        """Of a choice, the longest alternative counts. What has no children, such as `";"+`, counts for nothing."""
        if not isinstance(tree, Tree):
            symbol = _symbol(tree, keeps_tokens)
            if symbol.is_spliced:
                return self._spliced_layout(symbol.name)
            return Places((frozenset([symbol]),) if symbol.kept else (), False)
        if tree.data == "repeat":
            return Places((), self._layout(tree.children[0], keeps_tokens) != ((), False))
        parts = [self._layout(part, keeps_tokens) for part in tree.children]
        repeats = any(part.repeats for part in parts)
        if tree.data == "expansions":
            size = max(len(part.places) for part in parts)
            longest = [part.places for part in parts if len(part.places) == size]
            return Places(tuple(frozenset[Symbol]().union(*place) for place in zip(*longest, strict=True)), repeats)
        end = next((index + 1 for index, part in enumerate(parts) if part.repeats), None)
        return Places(tuple(place for part in parts[:end] for place in part.places), repeats)

    def _spliced_layout(self, rule: str) -> Places:
        """The places of a spliced rule's children. A recursive rule counts as a repeat."""
        if rule not in self._layouts:
            self._layouts[rule] = None
            tree, options = self._rules[rule]
            self._layouts[rule] = self._layout(tree, options.keep_all_tokens)
        if (layout := self._layouts[rule]) is None:
            self._recursive.add(rule)
            return Places((), True)
        return layout


def _symbol(leaf: Any, keeps_tokens: bool) -> Symbol:
    return Symbol(str(leaf.name), leaf.is_term, keeps_tokens or not (leaf.is_term and leaf.filter_out))


def _product(parts: list[list[Expansion]], limit: int) -> list[Expansion] | None:
    """Each way to take one expansion of each part, unless the choices multiply to more than `limit`."""
    expansions = [Expansion()]
    for endings in parts:
        if min(len(expansions), len(endings)) > 1 and len(expansions) * len(endings) > limit:
            return None
        expansions = _distinct(each.then(ending) for each in expansions for ending in endings)
    return expansions


def _distinct(expansions: Iterable[Expansion]) -> list[Expansion]:
    """Of those with the same symbols the first stays, so one `a` is the first of `a? a?`."""
    found: dict[object, Expansion] = {}
    for each in expansions:
        found.setdefault((each.alias, *(symbol.name for symbol in each.symbols)), each)
    return list(found.values())


def _inheriting_only_gaps(productions: list[Production]) -> list[Production]:
    """Leave in `inherits` only the children that can have something missing, so that the others cost nothing."""
    gapped = {each.rule for each in productions if each.is_spliced and each.missing}

    def narrowed(production: Production) -> Production:
        inherits = tuple(index for index in production.inherits if production.children[index].name in gapped)
        return production._replace(inherits=inherits) if production.inherits else production

    while (wider := gapped_rules(found := list(map(narrowed, productions)))) != gapped:
        gapped = wider
    return found
