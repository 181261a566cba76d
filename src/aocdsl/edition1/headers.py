"""The arguments of defs and actions, as they are declared."""

from __future__ import annotations

import ast

from .body import Body
from .library import OF_THE_MOMENT
from .scope import Variable


def require_plain_arguments(body: Body, node: ast.FunctionDef) -> None:
    written = node.args
    names = [argument.arg for argument in (*written.args, *filter(None, [written.vararg]))]
    if body.kind == "action" and written.vararg and written.kwonlyargs:
        raise body.refusal(node, f"*{written.vararg.arg} must come last")
    if not is_plain(written, may_have_rest=body.kind == "action"):
        raise body.refusal(node, f"{node.name} can take only plain arguments")
    if len(set(names)) < len(names):
        raise body.mistake(node, f"{node.name} has two arguments of one name")


def check_defaults(body: Body, node: ast.FunctionDef) -> None:
    for argument, default in zip(reversed(node.args.args), reversed(node.args.defaults), strict=False):
        body.expect(default, body.function.params[argument.arg])
        body.function.defaults[argument.arg] = default


def is_plain(written: ast.arguments, may_have_rest: bool = False) -> bool:
    return not (written.posonlyargs or written.kwonlyargs or written.kwarg or (written.vararg and not may_have_rest))


def evaluate_late_defaults(body: Body, node: ast.FunctionDef) -> None:
    """A default could name a state, which does not yet exist when Python evaluates it. So the body does."""
    first = node.body[0]
    for name, default in body.function.defaults.items():
        names = [each for each in ast.walk(default) if isinstance(each, ast.Name)]
        if not any(_changes_in_a_run(body, each) for each in names):
            continue
        wanted, edits = body.function.params[name], body.edits
        value = edits.widened(ast.unparse(default), [body.value(default, wanted)], wanted)
        choice = f"{value} if {name} is None else {name}"
        edits.change(default, lambda text: "None" + "\n//@  ".join([""] * len(text.split("\n"))))
        if isinstance(first, ast.If | ast.While | ast.For):
            edits.wrap(first.iter if isinstance(first, ast.For) else first.test, f"({name} := {choice}, ", ")[1]")
        else:
            edits.wrap(first, f"{name} = {choice}; ")


def _changes_in_a_run(body: Body, node: ast.Name) -> bool:
    meaning = body.outer(node)
    return meaning.kind == "state" if isinstance(meaning, Variable) else meaning is None and node.id in OF_THE_MOMENT
