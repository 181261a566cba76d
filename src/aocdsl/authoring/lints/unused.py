"""What a language file defines, assigns or declares to no effect."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from ...check.typed import Spec
from ...grammar.grammar import Grammar
from ...grammar.lark_details import Written
from ...grammar.productions import START, plain_name
from ...ir import nodes as ir
from ...language.declarations import KEYWORDS, Declarations
from ...text.errors import did_you_mean
from ...text.source import Source
from ..derivations import Derivations
from .finding import Finding

NEAR_MARK = re.compile(rf"(?m)^[ \t]*(//[/ ]+@|#@) ?(?:{'|'.join(KEYWORDS)}) ")


def find_unused_rules(grammar: Grammar, written: Written, derivations: Derivations) -> Iterator[Finding]:
    live = {plain_name(rule) for rule in {START, *derivations.reach[START]}}
    endless = derivations.by_rule.keys() - derivations.shortest.keys()
    for rule in written.rules:
        place = grammar.source.place(rule.offset)
        if rule.name not in live:
            yield Finding(
                f"rule {rule.name} is unused: start never leads to it", place, "use it in a rule, or remove it"
            )
        elif rule.name in endless and rule.name in derivations.reach[rule.name]:
            yield Finding(
                f"rule {rule.name} never ends, so nothing matches it", place, "add an alternative that ends it"
            )
    bodies = [*(each.body for each in (*written.rules, *written.terminals)), *written.ignores]
    mentioned = {part.text for body in bodies for part in body.walk()}
    for terminal in written.terminals:
        if terminal.name not in mentioned and terminal.name not in grammar.terminals:
            place = grammar.source.place(terminal.offset)
            yield Finding(f"terminal {terminal.name} is unused", place, "use it in a rule, or remove it")


def find_unused_variables(spec: Spec) -> Iterator[Finding]:
    nodes = [node for function in spec.reached(list(spec.queries)) for node in function.walk()]
    read = {node.variable.name for node in nodes if isinstance(node, ir.Load) and node.variable.kind != "local"}
    helpers = (node for helper in spec.declarations.defs.values() for node in ast.walk(helper))
    read |= {node.id for node in helpers if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    declared = spec.declarations.params | spec.declarations.states
    for variable in (variable for variable in (*spec.params, *spec.states) if variable.name not in read):
        message = f"{variable.kind} {variable.name} is unused: nothing reads it"
        yield Finding(message, declared[variable.name].place, "use it in an action or a result, or remove it")


def find_lost_assignments(declared: Declarations) -> Iterator[Finding]:
    """State is assigned by its name alone, so a slip makes a local, and the state stays as it was."""
    for function in (*declared.actions.values(), *declared.defs.values()):
        nodes = list(ast.walk(function))
        arguments = {node.arg for node in nodes if isinstance(node, ast.arg)}
        read = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
        for node in (node for node in nodes if isinstance(node, ast.Assign | ast.AugAssign)):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if not isinstance(target, ast.Name):
                continue
            name, place = target.id, declared.place(target)
            if name in declared.states and name in arguments:
                yield Finding(f"this assigns the argument {name}, which hides the state", place, "rename the argument")
            elif name not in declared.states and name not in read and name[0] != "_":
                message = f"{name} is a local, and nothing reads it{did_you_mean(name, declared.states)}"
                yield Finding(message, place, f"to keep it after {function.name} ends, declare it as a state")


def find_unread_declarations(source: Source) -> Iterator[Finding]:
    for found in NEAR_MARK.finditer(source.text):
        yield Finding("this is a comment, not a declaration", source.place(found.start(1)), "start it with `//@`")
