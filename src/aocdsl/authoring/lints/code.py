"""Slips in a language file's Python, which would otherwise show only when a run meets them, or never."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator

from ...language.declarations import KEYWORDS, Declarations
from ...language.names import BUILT_IN_NAMES, MATH_NAMES
from ...language.scopes import SymbolTable, bound_names, mentioned, table_of
from ...language.spec import Spec
from ...language.syntax_trees import arguments_of, own_nodes
from ...support.errors import Place, did_you_mean
from ...support.source import Source
from .finding import Finding

NEAR_MARK = re.compile(rf"(?m)^[ \t]*(//[/ ]+@|#@) ?(?:{'|'.join(KEYWORDS)}) ")


def find_unread_declarations(source: Source) -> Iterator[Finding]:
    for found in NEAR_MARK.finditer(source.text):
        place, until = map(source.place, found.span(1))
        yield Finding("this is a comment, not a declaration", place, "start it with `//@`", until=until)


def find_undefined_names(spec: Spec) -> Iterator[Finding]:
    resolver = spec.module.resolver
    if "*" in resolver.top_level:  # It could have imported anything.
        return
    known = {*resolver.top_level, *resolver.results, *spec.backends, *BUILT_IN_NAMES}
    for tree, mentions in resolver.mentions.items():
        unknown = {name for name in mentions - known if name.isidentifier() and not name.startswith("__")}
        nodes = list(ast.walk(tree)) if unknown else []
        for name in unknown - {node.target.id for node in nodes if isinstance(node, ast.NamedExpr)}:
            uses = (spec.declarations.place(node) for node in nodes if isinstance(node, ast.Name) and node.id == name)
            nearby = {node.arg for node in nodes if isinstance(node, ast.arg)} | bound_names(
                node for node in nodes if isinstance(node, ast.Name)
            )
            message = f"{name} is not defined{did_you_mean(name, known | nearby, cutoff=0.7)}"
            yield Finding(message, min(uses, default=None), "define it, import it, or declare it as a state")


def find_hidden_built_ins(declared: Declarations) -> Iterator[Finding]:
    """A file and its base have one set of globals, so a new one changes what the base's code means by that name."""
    if not (base := declared.extended):
        return
    inherited = set(base.trees()).intersection(declared.trees())
    used = (mentioned(inherited) & BUILT_IN_NAMES) - _definitions(base).keys()
    for name, place in _definitions(declared).items():
        if name in used:
            yield Finding(f"this hides the built-in {name} from the base's code, which uses it", place, "rename it")


def _definitions(declared: Declarations) -> dict[str, Place]:
    """Where each global is bound. To import one of `math` that is built in changes nothing."""
    imports = (node for node in declared.statements if isinstance(node, ast.ImportFrom) and node.module == "math")
    same = {each for node in imports for each in node.names if each.name in MATH_NAMES and not each.asname}
    bindings = SymbolTable(declared.statements).bindings
    places = {name: declared.place(node) for name, nodes in bindings.items() for node in nodes if node not in same}
    places |= {name: each.place for name, each in (declared.params | declared.states).items()}
    return places | {name: use.name_place for name, use in declared.uses.items()}


def find_unused_variables(declared: Declarations) -> Iterator[Finding]:
    nodes = [node for tree in declared.trees() for node in ast.walk(tree)]
    read = _names_read(nodes) | bound_names(node for node in nodes if isinstance(node, ast.AugAssign))
    for kind, definitions in (("param", declared.params), ("state", declared.states)):
        for each in (each for name, each in definitions.items() if name not in read):
            message = f"{kind} {each.name} is unused: nothing reads it"
            yield Finding(message, each.place, "use it in an action or a result, or remove it")


def find_lost_assignments(declared: Declarations) -> Iterator[Finding]:
    """State is assigned by its name alone, so a slip makes a local, and the state stays as it was."""
    actions = {*declared.actions.values(), *declared.befores.values()}
    top_level = bound_names(declared.statements) | declared.params.keys()
    for function in (node for tree in declared.trees() for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)):
        arguments = {each.arg for each in arguments_of(function)}
        meant = _names_read(ast.walk(function)) | declared.states.keys() | arguments
        symbols = table_of(function)
        meant |= symbols.globals | symbols.nonlocals
        for target, value in _assignments(function):
            name, place = target.id, declared.place(target)
            is_copy = isinstance(value, ast.Name) and value.id == name
            if name in declared.states and name in arguments and (function in actions or is_copy):
                yield Finding(f"this assigns the argument {name}, which hides the state", place, "rename the argument")
            elif name not in meant and name[0] != "_" and not meant & {"locals", "vars"}:
                message = f"{name} is a local, and nothing reads it{did_you_mean(name, declared.states)}"
                fix = "declare it as a state" + (f", or add `global {name}`" if name in top_level else "")
                yield Finding(message, place, f"to keep it after {function.name} ends, {fix}")


def _assignments(function: ast.FunctionDef) -> Iterator[tuple[ast.Name, ast.expr]]:
    for node in own_nodes(function.body):
        match node:
            case ast.Assign(targets=[ast.Name() as target, *_]) | ast.AugAssign(target=ast.Name() as target):
                yield target, node.value


def _names_read(nodes: Iterable[ast.AST]) -> set[str]:
    return {node.id for node in nodes if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store)}
