"""Where the strings come from that are used as names. See `language/computed_names.py` for what that allows.

Each place that holds values has a type variable, and strings flow between those as their types did. So this notes what
flows into each, and then works back from the calls of `_naming`. Whatever it does not know may give any string.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce
from operator import or_

from ...language.computed_names import WORD, Making, Provenance, Unshared
from . import nodes as tree
from .calls import Calls
from .primitives import PARSE_TEXT, SLOT_PATTERNS, STR_OF_STR
from .program import Source, sources_of
from .types import BOOL, FLOAT, INT, ITEM, NONE, PYTHON, STR, Type, TypeVariable, abstracts_within

NOTHING, ANYTHING = Provenance(), Provenance(Making.ANYTHING | Making.EDGES)
CUT = Making.CUT | Making.EDGES
# By the name of their C, what the primitives do to their first argument.
FROM_FIRST = {
    **dict.fromkeys(["str_strip_spaces", "str_split_words", "str_split_lines"], Making.EDGES),
    **dict.fromkeys(["str_lower", "str_upper", "str_title"], Making.RECASED),
    **dict.fromkeys(["str_at", "str_character_at", "str_strip"], CUT),
}
# The same for the questions that Python answers.
ASKED = {"str.splitlines": Making.EDGES, "str.rsplit": CUT}
ASKED |= dict.fromkeys(["str.capitalize", "str.casefold", "str.swapcase"], Making.RECASED)
OF_THE_PROGRAM = {"run_source": Making.SOURCE | Making.EDGES, "node_text": Making.SOURCE | CUT}
NUMBERS_WORDS = Provenance(Making.EDGES, frozenset(["True False None inf nan e"]))


def unshared_names(calls: Calls) -> list[Unshared]:
    """For each call of `_naming`."""
    marks = [node for node in calls.nodes if isinstance(node, tree.Call) and _is_call_of(node, "_naming")]
    if not marks:
        return []
    flow = _Flow(calls)

    def found() -> Iterator[Unshared]:
        for text, names in (mark.args for mark in marks):
            yield Unshared(sorted(" ".join(flow.of(names).literals).split()), flow.used_as_text(text))

    while True:
        unshared = [*found()]
        if not flow.grow():
            return unshared


def _is_call_of(node: tree.Node, name: str) -> bool:
    return isinstance(node, tree.Call) and node.function.is_library and node.function.name == name


def _union(parts: Iterable[Provenance]) -> Provenance:
    return reduce(or_, parts, NOTHING)


def _slots(owner: Type, name: str) -> list[TypeVariable]:
    return [each.slots[name] for each in owner.values() if name in each.slots]


def _glued(left: Provenance, right: Provenance) -> Provenance:
    both = left | right
    edges = left.making & Making.STARTS_WORD | right.making & Making.ENDS_WORD
    made = Provenance(both.making & ~Making.EDGES | edges, both.literals)
    return made | Making.GLUED if Making.ENDS_WORD in left.making and Making.STARTS_WORD in right.making else made


def _parted(text: Provenance, separator: Provenance) -> Provenance:
    return text | (CUT if separator.making & Making.EDGES else Making.EDGES)


def _is_decimal(spec: Provenance) -> bool:
    """Whether a format is sure to give an int no letter."""
    return not spec.making & ~Making.EDGES and not any(WORD.search(each.removesuffix("d")) for each in spec.literals)


def _shown(type_: Type) -> Provenance:
    if type_.keys() <= {INT}:
        return NOTHING
    kinds = (each.kind for each in abstracts_within([type_]))
    is_numbers = all(kind in (INT, FLOAT, BOOL, NONE) or kind.name in ("list", "tuple") for kind in kinds)
    return NUMBERS_WORDS if is_numbers else ANYTHING


class _Flow:
    def __init__(self, calls: Calls) -> None:
        self._inflows: dict[TypeVariable, list[Callable[[], Provenance]]] = defaultdict(list)
        self._found: dict[TypeVariable, Provenance] = {}  # For the places that have been asked about.
        self._tokens, self._searched = TypeVariable(), TypeVariable()  # The latter has all that `re` is given.
        self._enter(calls)
        for function in calls.functions:
            for node in function.nodes:
                for slot, value in self._stores(function, node):
                    if STR in value.type:
                        self.add(slot, partial(self.of, value))
                if isinstance(node, tree.Apply):
                    self._fill(node)
                elif isinstance(node, tree.For):
                    self._join(node.variable.slot, _slots(node.source.type, ITEM))
                elif isinstance(node, tree.Call) and _is_call_of(node, "_subject"):
                    self.add(self._searched, partial(self.used_as_text, node.args[0]))

    def add(self, slot: TypeVariable, inflow: Callable[[], Provenance]) -> None:
        self._inflows[slot.root].append(inflow)

    def held(self, slot: TypeVariable) -> Provenance:
        return self._found.setdefault(slot.root, NOTHING)

    def grow(self) -> bool:
        """Take in what flows to each place that has been asked about. False if that has changed nothing."""
        before = dict(self._found)
        for slot in reversed(before):
            self._found[slot] |= _union(inflow() for inflow in self._inflows[slot])
        return self._found != before

    def used_as_text(self, value: tree.Expr) -> Provenance:
        """Python also takes bytes, code and the like."""
        return ANYTHING if any(kind == PYTHON or kind.lineage for kind in value.type) else self.of(value)

    def of(self, value: tree.Expr) -> Provenance:
        match value:
            case _ if STR not in value.type:
                return NOTHING
            case tree.Const(value=str(text)):
                starts = Making.STARTS_WORD if WORD.match(text[:1] or "_") else Making(0)
                ends = Making.ENDS_WORD if WORD.match(text[-1:] or "_") else Making(0)
                return Provenance(starts | ends, frozenset([text]))
            case tree.Load(variable=variable):
                return self.held(variable.slot)
            case tree.Call() if _is_call_of(value, "_matched"):
                return self.held(self._searched) | CUT
            case tree.Call(function=function) | tree.Answer(function=function):
                return self.held(function.result)
            case tree.Field(owner=owner, name=name):
                return self._items(owner, name)
            case tree.Choose(then=then, otherwise=otherwise):
                return self.of(then) | self.of(otherwise)
            case tree.Let(body=last) | tree.Inline(value=last) | tree.Rerun(question=last) | tree.Fault(body=last):
                return self.of(last)
            case tree.RunBlock(block=block):
                return _union(self._child(sources_of(block.type), kind.meaning) for kind in block.type)
            case tree.Apply():
                return self._given_by(value)
        return ANYTHING

    def _items(self, owner: tree.Expr, name: str = ITEM) -> Provenance:
        return _union(map(self.held, _slots(owner.type, name)))

    def _child(self, sources: Iterable[Source], conversion: str | None) -> Provenance:
        found = NOTHING
        for source in sources:
            if source.action:
                result = source.action.function.result
                others = {kind: each for kind, each in result.type.items() if kind != STR and conversion == "str"}
                found |= self.held(result) | _shown(others)
            elif source.token:
                found |= self.held(self._tokens)
        return found

    def _given_by(self, node: tree.Apply) -> Provenance:
        primitive, args = node.primitive, node.args
        if primitive.returns in SLOT_PATTERNS:
            return self._items(args[0], SLOT_PATTERNS[primitive.returns])
        name, texts = primitive.c, [*map(self.of, args)]
        if name in FROM_FIRST or primitive is STR_OF_STR:
            return texts[0] | FROM_FIRST.get(name, Making(0))
        if name in OF_THE_PROGRAM:
            return self.held(self._tokens) | OF_THE_PROGRAM[name]
        match name, texts:
            case "str_slice", [text, *_]:
                return text | (CUT if args[3].type.keys() == {NONE} else CUT | Making.GLUED)
            case "str_concat", [left, right]:
                return _glued(left, right)
            case "str_repeat", [text, _]:
                return _glued(text, text) | Making.EDGES
            case "str_join", [_, separator]:
                return _glued(_glued(self._items(args[0]), separator), self._items(args[0])) | Making.EDGES
            case "str_replace", [text, old, new, _]:
                return _glued(_glued(_parted(text, old), new), _parted(text, old))
            case "int_format", [_, spec] if _is_decimal(spec):
                return NOTHING
            case "int_to_str" | "value_repr", _:
                return _shown(args[0].type)
        return ANYTHING

    def _enter(self, calls: Calls) -> None:
        """Note what the runtime stores."""
        program = calls.program
        self.add(self._tokens, lambda: Provenance(Making.TOKENS | Making.EDGES))
        for param in program.params:
            given = ANYTHING if PYTHON in param.slot.type else Provenance(Making.PARAMS | Making.EDGES)
            for slot in (param.slot, *_slots(param.slot.type, ITEM)):
                self.add(slot, partial(_union, [given]))
        for intake in (intake for action in program.all_actions for intake in action.intakes):
            self.add(intake.slot, partial(self._child, intake.sources, intake.conversion))
        operands = (slot for each in program.meetings.values() for slot in each.slots.values())
        for slot in (*operands, *(param.slot for hook in program.hooks.values() for param in hook.params)):
            self.add(slot, lambda: ANYTHING)

    @staticmethod
    def _stores(function: tree.Function, node: tree.Node) -> Iterator[tuple[TypeVariable, tree.Expr]]:
        match node:
            case tree.Assign(variable=variable, value=value) | tree.Let(alias=variable, value=value):
                yield variable.slot, value
            case tree.SetField(owner=owner, name=name, value=value):
                yield from ((slot, value) for slot in _slots(owner.type, name))
            case tree.Return(value=value):
                yield function.result, value
            case tree.Yield(value=value) if function.generator:
                yield function.generator.slot(ITEM), value
            case (
                tree.Call(function=tree.Function(params=params), args=values) | tree.Rerun(params=params, values=values)
            ):
                yield from zip((each.slot for each in params), values, strict=False)
            case tree.Apply(wanted=slots, args=values):
                yield from zip(slots, values, strict=False)
            case tree.Make(values=values) | tree.Table(rows=values):
                for made in node.type.values():
                    slots = [made.slot(ITEM)] * len(values) if made.kind.form == "list" else [*made.slots.values()]
                    yield from zip(slots, values, strict=False)

    def _join(self, slot: TypeVariable, sources: list[TypeVariable]) -> None:
        self.add(slot, lambda: _union(map(self.held, sources)))

    def _fill(self, node: tree.Apply) -> None:
        """Note what a primitive puts into its first argument, other than one of the others."""
        name, args = node.primitive.c, node.args
        if node.primitive is PARSE_TEXT:
            self.add(self._tokens, lambda: self.of(args[0]) | CUT)
        for key, slot in (each for first in args[:1] for made in first.type.values() for each in made.slots.items()):
            if name in FROM_FIRST:
                self.add(slot, lambda: self.of(args[1]) | FROM_FIRST[name])
            elif name == "str_split":
                self.add(slot, lambda: _parted(self.of(args[1]), self.of(args[2])))
            elif name == "ask_for_list":
                self.add(slot, partial(self._answer, args[1]))
            for pattern, other in zip(node.primitive.patterns[1:], args[1:], strict=False):
                if pattern in ("like", "likeset", "dict"):
                    self._join(slot, _slots(other.type, key))

    def _answer(self, question: tree.Expr) -> Provenance:
        asked = self._items(question, "0").literals
        return _union(self._items(question, "1") | ASKED[each] if each in ASKED else ANYTHING for each in asked)
