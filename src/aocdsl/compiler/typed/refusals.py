"""What keeps a language off native code, and shows only in the whole of its typed tree."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from ...language.spec import Spec
from ...support.errors import LanguageError
from ...support.graphs import reachable
from . import nodes as tree
from .calls import Calls
from .queries import Queries
from .types import abstracts_within


def refusals_of(spec: Spec, calls: Calls) -> Iterator[LanguageError]:
    found = {(node.place, node.reason) for node in calls.nodes if isinstance(node, tree.Decline)}
    found |= {(node.place, node.reason) for node in _run_twice(spec, calls)}
    yield from (LanguageError(reason, place) for place, reason in sorted(found))
    named = {node.function for node in calls.nodes if isinstance(node, tree.Answer)}
    for name, function in calls.program.queries.items():
        if function in named and (problem := _why_not_named(calls, function)):
            place = spec.interface.place(spec.queries[name].position)
            yield LanguageError(f"{name} is named by a result, and {problem}", place)


def _why_not_named(calls: Calls, result: tree.Function) -> str | None:
    """Each who names a result must get a value of their own."""
    type_ = result.result.type
    if any(each.kind.form == "generator" for each in abstracts_within([type_])):
        return "may hold an iterator"
    if calls.program.may_share_objects(type_) and Queries(calls).needs_own_run(result):
        return "may hold objects that a result changes"
    return None


def _run_twice(spec: Spec, calls: Calls) -> list[tree.Once]:
    """The nodes that must run at most once, and may not."""
    if not (marked := [node for node in calls.nodes if isinstance(node, tree.Once)]):
        return []
    loops = (node for node in calls.nodes if isinstance(node, tree.Loop | tree.For))
    looped = {node for loop in loops for node in tree.walk(loop.body)}
    sites = [node for node in calls.nodes if isinstance(node, tree.Call)]
    callers, copies = Counter(each.function for each in sites), Counter(each.place for each in marked)
    again = [each.function for each in sites if each in looped or callers[each.function] > 1]
    program, start = calls.program, spec.grammar.start
    is_nested = any(symbol.name == start for each in spec.grammar.productions for symbol in each.symbols)
    root = None if is_nested else program.actions.get(start)
    again += [*(each.function for each in program.all_actions if each is not root), *program.hooks.values()]
    repeated = {node for function in reachable(again, calls.direct.__getitem__) for node in function.nodes}
    return [node for node in marked if node in looped or node in repeated or copies[node.place] > 1]
