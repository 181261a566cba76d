"""What `is` and `id` can tell of values that have no address.

    for a in points:
        for b in points:
            if a is not b: ...

A record, such as a pair, is copied as it moves. Where one may be tested, it gets a *serial*: a last word that differs
each time that one is made. Numbers and strings have no room for that, so equal ones are one object, as Python allows.
CPython has its own habits there, so a test that is only ever about them is refused.
"""

from __future__ import annotations

from collections.abc import Iterator

from . import nodes as tree
from .calls import Calls
from .primitives import Primitive
from .program import IDENTITY_TESTS
from .types import BOOL, FLOAT, INT, NONE, SERIAL, STR, AbstractValue, Kind, plain

NEXT_SERIAL = Primitive("_next_serial() -> int", "++m->serial")
TESTERS = ("id", "is_", "is_not")  # The library's other tests are of its own objects.
WITHOUT_ADDRESS = {INT, FLOAT, STR}
PLAIN = {*WITHOUT_ADDRESS, BOOL, NONE}


def give_serials(calls: Calls) -> None:
    """Add the slot, and a value for it wherever such a record is made. Equal literals are one object in CPython."""
    tested = {arg.type[kind].root for test in _tests(calls) for arg in test.args for kind in _in_common(test)}
    tested = {each for each in tested if each.kind.form == "record"}
    made = [node for node in calls.nodes if isinstance(node, tree.Make) and _abstract_of(node) in tested]
    literals = {node: spelling for node in made if (spelling := _spelling(node))}
    numbers = {spelling: -number for number, spelling in enumerate(dict.fromkeys(literals.values()), 1)}
    integer = plain(INT)
    for node in made:
        _abstract_of(node).slot(SERIAL).admit(integer)
        is_literal = node in literals
        serial = (
            tree.Const(integer, numbers[literals[node]]) if is_literal else tree.Apply(integer, NEXT_SERIAL, [], [])
        )
        node.values = [*node.values, serial]


def doubtful_tests(calls: Calls) -> Iterator[tuple[tree.Node, str]]:
    for test in _tests(calls):
        is_plain = all(arg.type.keys() <= PLAIN for arg in test.args)
        if is_plain and _in_common(test) & WITHOUT_ADDRESS and not any(map(_is_made_once, test.args)):
            yield test, "only CPython knows whether equal numbers or strings are one object; compare them with =="


def _tests(calls: Calls) -> Iterator[tree.Apply]:
    functions = (each for each in calls.functions if not each.is_library or each.name in TESTERS)
    nodes = (node for function in functions for node in function.nodes)
    return (node for node in nodes if isinstance(node, tree.Apply) and node.primitive.spelling in IDENTITY_TESTS)


def _abstract_of(made: tree.Make) -> AbstractValue:
    (abstract,) = made.type.values()
    return abstract.root


def _spelling(value: tree.Expr) -> str:
    """Of a literal, or of a tuple of them. Anything else has none."""
    if isinstance(value, tree.Const):
        return repr(value.value) if value.type.keys() <= PLAIN else ""
    if not isinstance(value, tree.Make) or not isinstance(_abstract_of(value).kind.meaning, int):
        return ""
    parts = [*map(_spelling, value.values)]
    return str(parts) if all(parts) else ""


def _in_common(test: tree.Apply) -> set[Kind]:
    return set.intersection(*(set(arg.type) for arg in test.args))


def _is_made_once(value: tree.Expr) -> bool:
    """CPython has only one of each small int, and of each shortest string."""
    match value:
        case tree.Const(value=int(number)):
            return -5 <= number <= 256
        case tree.Const(value=str(text)):
            return len(text) <= 1 and text.isascii()
    return False
