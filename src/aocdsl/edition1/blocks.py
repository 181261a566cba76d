"""Calls of blocks, which are spelled out once all that a file's blocks can be is known.

Edition 1 widened a block's value, failed if one was needed and there was none, and let None be called as a block.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable
from functools import partial

from .edits import Edits
from .scope import Blocks
from .types import BLOCK, NONE, fits


def spell_out_calls(blocks: Blocks, actions: Iterable[ast.FunctionDef], edits: Edits, is_borrowed: bool) -> None:
    direct: dict[ast.Call, ast.arg] = {}  # The calls of an action's own arguments.
    absences = set(blocks.absences)
    for action in actions:
        nodes = [node for statement in action.body for node in ast.walk(statement)]
        names = [node for node in nodes if isinstance(node, ast.Name)]
        assigned = {node.id for node in names if isinstance(node.ctx, ast.Store)}
        arguments = {
            each.arg: each for each in action.args.args if each in blocks.arguments and each.arg not in assigned
        }
        calls = {node.func: node for node in nodes if isinstance(node, ast.Call)}
        tested = {node.left for node in nodes if isinstance(node, ast.Compare)}
        tested |= {node.test for node in nodes if isinstance(node, ast.If | ast.IfExp)}
        direct |= {calls[node]: arguments[node.id] for node in names if node in calls and node.id in arguments}
        escaping = {node.id for node in names if node not in calls and node not in tested}
        for argument, default in zip(reversed(action.args.args), reversed(action.args.defaults), strict=False):
            if argument.arg not in escaping:
                absences.discard(default)
    for call, (block, wanted) in blocks.calls.items():
        if call in direct:
            values = blocks.arguments[direct[call]].values
        else:
            values = {
                value for each in blocks.arguments.values() if block in (BLOCK, each.type) for value in each.values
            }
        if wanted != NONE:
            edits.widen(call, [value for value in values if fits(value, wanted)], wanted, at_first=True)
            if NONE in values:
                edits.changes[call].insert(0, lambda text: f"{edits.name('block_value')}({text})")
        if call not in direct and (absences or is_borrowed):
            edits.changes[call].insert(0, partial(_unless_absent, call, edits))


def _unless_absent(call: ast.Call, edits: Edits, text: str) -> str:
    callee = text[: text.rindex("(")].rstrip(" ")
    if "\n" not in callee and not any(isinstance(node, ast.Call) for node in ast.walk(call.func)):
        return f"({callee} and {text})"
    block = edits.fresh("block")
    return f"[{block} and {block}() for {block} in [{callee}]][0]"
