"""The types of an action's arguments, from their annotations, their defaults and the children that reach them."""

from __future__ import annotations

import ast

from ..ir import nodes as ir
from ..ir.types import BLOCK, FLOAT, INT, NEVER, NONE, STR, Type, block_of, fits, join_all, list_of
from ..language.shapes import Origin
from .body import Body
from .checker import Pending

TOKEN_TYPES = (INT, FLOAT, STR)

Children = dict[Origin, Type | None]  # None while a type is not known.


def of_action(body: Body, written: ast.arguments, children: list[Children]) -> list[ir.Variable]:
    defaults = dict(zip(reversed(written.args), reversed(written.defaults), strict=False))
    params = []
    for argument, reaching in zip([*written.args, *filter(None, [written.vararg])], children, strict=True):
        is_rest = argument is written.vararg
        declared = body.annotation(argument.annotation) if argument.annotation else None
        if declared and is_rest and _describes_the_whole(declared, reaching):
            declared = declared.args[0]
        if declared is None:
            type_ = _inferred(body, argument, reaching, defaults.get(argument))
        elif declared == BLOCK:
            type_ = _plain_block(body, argument, reaching)
        else:
            type_ = _verified(body, argument, reaching, declared)
        params.append(ir.Variable(argument.arg, list_of(type_) if is_rest else type_))
    return params


def _describes_the_whole(declared: Type, children: Children) -> bool:
    """Whether it says `*rest: list[int]`, where Python would have `*rest: int`."""
    if declared.name != "list":
        return False
    known = [type_.name for type_ in children.values() if type_]
    return declared.args[0].name == "Block" or (bool(known) and "list" not in known)


def _verified(body: Body, argument: ast.arg, children: Children, declared: Type) -> Type:
    wanted = declared.args[0] if declared.name == "Block" else declared
    for origin, type_ in children.items():
        if type_ and not (wanted in TOKEN_TYPES if origin.kind == "token" else fits(type_, wanted)):
            gives = f"{origin.name} gives {type_}" if origin.has_value else "it can be a node with no value"
            raise body.error(argument, f"{argument.arg} is declared {declared}, but {gives}")
    return declared


def _plain_block(body: Body, argument: ast.arg, children: Children) -> Type:
    common = join_all(_known(body, argument, children))
    if common is None or common == NEVER:
        return BLOCK
    body.checker.plain_block_types.add(common)
    return block_of(common)


def _inferred(body: Body, argument: ast.arg, children: Children, default: ast.expr | None) -> Type:
    types = _known(body, argument, children, may_be_none=isinstance(default, ast.Constant))
    if default and not (types and isinstance(default, ast.List | ast.Dict)):
        types.append(body.value(default).type)
    common = join_all(types)
    if common is None:
        sources = ", ".join(f"{type_} from {origin.name}" for origin, type_ in children.items() if type_)
        are_tokens = all(origin.kind == "token" for origin in children)
        advice = f"write `{argument.arg}: str` to take the text" if are_tokens else "have those actions give one type"
        problem = f"{argument.arg} needs one type, but gets {sources}{', and a default' * bool(default)}"
        raise body.error(argument, f"{problem}; {advice}")
    if common == NEVER:
        raise body.error(argument, f"no child with a value ever reaches {argument.arg}")
    return common


def _known(body: Body, argument: ast.arg, children: Children, may_be_none: bool = False) -> list[Type]:
    """The types of the children's values so far. With none of them, the argument waits for any that are to come."""
    types = [type_ for type_ in children.values() if type_ and type_ != NONE]
    waiting = [origin.name for origin, type_ in children.items() if type_ is None]
    if waiting and not types and not may_be_none:
        raise Pending(f"the type of {waiting[0]} depends on itself; write it, as `-> int`", body.scope.place(argument))
    return types
