"""`extends`: finding a file's bases, and making one set of declarations from them all.

What comes out is what a single file could have declared, so the engines know nothing of bases.
"""

from __future__ import annotations

import ast
import os
from collections.abc import Callable, Iterable, Iterator

from ..grammar.productions import Options
from ..support import catalog
from ..support.errors import LanguageError, Place, did_you_mean
from ..support.graphs import reachable
from ..support.joined import JoinedSource, line_count
from ..support.source import Source
from .declarations import Declarations, NamedValue
from .scopes import bound_names, mentioned, module_names
from .syntax_trees import all_nodes, own_nodes

Read = Callable[[str], Source | None]
Ranks = tuple[tuple[str, ...], ...]


def find_language(name: str, folder: str, read: Read, place: Place) -> Iterator[Source]:
    """The files that `use` or `extends` may mean: the one in the folder, and the bundled one. There is at least one."""
    file, is_found = name.removesuffix(catalog.SUFFIX) + catalog.SUFFIX, False
    for home in (folder, catalog.bundled_folder()):
        if source := read(os.path.normpath(os.path.join(home, file))):
            is_found = True
            yield source
    if not is_found:
        hint = did_you_mean(name, catalog.bundled(), cutoff=0.65)
        raise LanguageError(f"there is no {file} beside this file or among the bundled languages{hint}", place)


def lineage(source: Source, folder: str, read: Read) -> list[Declarations]:
    """What a file declares, and then what each of its bases does."""
    found = [Declarations(source)]
    paths = [os.path.realpath(os.path.join(folder, os.path.basename(source.name)))]
    while base := found[-1].base:
        for source in find_language(base.language, folder, read, base.place):
            if (path := os.path.realpath(source.name)) != paths[-1]:  # A lox.lark can extend the bundled `lox`.
                break
        if path in paths:
            circle = [*(each.source for each in found[paths.index(path) :]), source]
            names = (os.path.basename(each.name).removesuffix(catalog.SUFFIX) for each in circle)
            place = (found[0].base or base).place  # In the file that is being loaded.
            raise LanguageError(f"a language cannot extend itself: {' extends '.join(names)}", place)
        found.append(Declarations(source))
        paths.append(path)
        folder = os.path.dirname(source.name)
    return found


def with_bases(source: Source, folder: str, read: Read) -> Declarations:
    """All that a file declares or inherits."""
    *extensions, declared = lineage(source, folder, read)
    for extension in reversed(extensions):
        _inherit(extension, declared)
        declared = extension
    return declared


def _inherit(own: Declarations, base: Declarations) -> None:
    """Give a file's declarations all that they do not replace of its base's."""
    own.extended = base
    _move_down(own, line_count(base.source))
    new_names = (own.states.keys() | (own.results.keys() - base.results.keys())) - base.states.keys()
    shadowing = (_globals_of(own) - _globals_of(base)) & base.results.keys()
    own.known_from = base.known_from | dict.fromkeys(new_names - shadowing, line_count(base.source) + 1)
    own.shadowed_from = base.shadowed_from | dict.fromkeys(shadowing, line_count(base.source) + 1)
    own.source = JoinedSource([*base.source.files, own.source])
    own.faults = [*base.faults, *own.faults]
    inherited = [*base.trees(), *base.left_behind]

    names = {*own.params, *own.states, *own.defs, *own.uses}
    gone = (base.states.keys() & names) - own.states.keys()
    own.hidden = {name: place for name, place in base.hidden.items() if name not in gone} | own.hidden
    own.statements = _top_level(base.statements, own.statements, names)
    params = base.params | own.params
    own.params = {name: each for name, each in params.items() if name in own.params or name not in names}
    own.uses = {name: each for name, each in base.uses.items() if name not in names} | own.uses
    states = {name: each for name, each in (base.states | own.states).items() if name not in gone}
    own.states = _in_order_of_need(states, base.states.keys() & own.states.keys(), own.statements)
    own.results = base.results | own.results
    own.actions = base.actions | own.actions
    own.befores = base.befores | own.befores
    own.grammar_options = _options(base.grammar_options, own.grammar_options)

    annotations = (each.annotation for table in (base.params, base.states, base.results) for each in table.values())
    kept = {*own.trees(), *annotations}
    own.left_behind = [tree for tree in inherited if tree not in kept]


def _globals_of(declared: Declarations) -> set[str]:
    bound = module_names(declared.statements, [*declared.actions.values(), *declared.befores.values()])
    return {*bound, *declared.params, *declared.states, *declared.uses}


def _move_down(declared: Declarations, lines: int) -> None:
    """Renumber a file's code, for a text in which so many lines come before it."""
    for tree in declared.trees():
        ast.increment_lineno(tree, lines)
    declared.uses = {name: use._replace(line=use.line + lines) for name, use in declared.uses.items()}


def _top_level(base: list[ast.stmt], own: list[ast.stmt], names: set[str]) -> list[ast.stmt]:
    """The base's statements without the defs that are replaced, and then the file's own.

    A replacing def moves up if the base's top level may need it. A def that the file reads before it replaces it, as
    `plain = show` does, stays where it is, and is simply bound again.
    """
    replaced = {node.name for node in base if isinstance(node, ast.FunctionDef)} & names - _read_before_defined(own)
    kept = [node for node in base if not (isinstance(node, ast.FunctionDef) and node.name in replaced)]
    taken, names_behind = bound_names(kept) - replaced, _names_behind([*kept, *own])
    movable = [node for node in own if _is_definition(node) and taken.isdisjoint(bound_names([node]))]
    merged: list[ast.stmt] = []
    for node in kept:
        if due := replaced and replaced & names_behind(_read_at_once(node)):
            needed, replaced = names_behind(due), replaced - due
            merged += [each for each in movable if each not in merged and needed & bound_names([each])]
        merged.append(node)
    merged += [node for node in own if node not in merged]
    return sorted(merged, key=lambda node: getattr(node, "module", None) != "__future__")  # Python wants those first.


def _read_before_defined(statements: list[ast.stmt]) -> set[str]:
    read: set[str] = set()
    found = set()
    for node in statements:
        read |= _read_at_once(node)
        if isinstance(node, ast.FunctionDef) and node.name in read:
            found.add(node.name)
    return found


def _read_at_once(statement: ast.stmt) -> set[str]:
    """The names that a statement reads as it runs, and not only when a function that it makes is called."""
    nodes = own_nodes([statement])
    inner = (each for node in nodes if isinstance(node, ast.ClassDef) for each in node.body)
    return {node.id for node in nodes if isinstance(node, ast.Name) and type(node.ctx) is ast.Load}.union(
        *map(_read_at_once, inner)
    )


def _is_definition(node: ast.stmt) -> bool:
    """Whether it only gives a name to some code, a module or a literal."""
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return not any(isinstance(each, ast.Name) and type(each.ctx) is ast.Load for each in all_nodes([node]))
    return isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom)


def _names_behind(statements: list[ast.stmt]) -> Callable[[Iterable[str]], set[str]]:
    """A function that gives some names, with all that their definitions mention, directly or not."""
    mentions: dict[str, set[str]] = {}
    for node in statements:
        for name in bound_names([node]):
            mentions.setdefault(name, set()).update(mentioned([node]))
    return lambda names: reachable(names, lambda name: mentions.get(name, ()))


def _in_order_of_need(
    states: dict[str, NamedValue], replaced: set[str], statements: list[ast.stmt]
) -> dict[str, NamedValue]:
    """A state that replaces another takes its place, but the later states that it is made from go before it."""
    if not replaced:
        return states
    names_behind = _names_behind(statements)
    direct = {name: names_behind(mentioned([each.value])) & states.keys() for name, each in states.items()}
    needs = {name: reachable(direct[name], direct.__getitem__) for name in states}
    order: list[str] = []
    for name in states:
        if name in replaced:
            order += (other for other in states if other in needs[name] and name not in needs[other])
        order.append(name)
    return {name: states[name] for name in order}


def _options(base: Options, own: Options) -> Options:
    return own._replace(
        keywords=tuple(dict.fromkeys([*base.keywords, *own.keywords])),
        indent=own.indent or base.indent,
        earley=own.earley or base.earley,
        verbatim=own.verbatim or base.verbatim,
        places=base.places | own.places,
        operators=_ranks(base.operators, own.operators),
        inherited=tuple(sorted({*base.keywords, *_named(base.operators)} - {*own.keywords, *_named(own.operators)})),
    )


def _ranks(base: Ranks, own: Ranks) -> Ranks:
    """A file's lines bind tighter than its base's, but one that repeats an operator of a base's line joins that line.

    The lines before it then come just before that one, so a file can put a new rank anywhere.
    """
    named = _named(own)
    others = [(word, *(each for each in operators if each not in named)) for word, *operators in base]
    lines: list[tuple[str, ...]] = []
    waiting: list[tuple[str, ...]] = []
    done = 0
    for line in own:
        alike = (at for at in range(done, len(base)) if base[at][0] == line[0] and {*base[at][1:]} & {*line[1:]})
        if (at := next(alike, None)) is None:
            waiting.append(line)
        else:
            lines += [*others[done:at], *waiting, others[at] + line[1:]]
            waiting, done = [], at + 1
    return (*lines, *others[done:], *waiting)


def _named(ranks: Ranks) -> set[str]:
    return {operator for line in ranks for operator in line[1:]}
