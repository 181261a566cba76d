"""What to say about the word under the pointer, in Markdown."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterator
from textwrap import dedent
from typing import Any

from lsprotocol import types

from ...language.declarations import FORMS
from ...language.syntax_trees import arguments_of
from ..draft import Span
from .arguments import received
from .file import LanguageFile
from .index import MEMBER, RULE, TERMINAL, Meaning, Mention
from .layout import ACTIONS, DEFINITIONS
from .navigation import extent, lent
from .shadow import HIDDEN, Shadow
from .version import FileVersion

PURPOSES = {
    "param": "A read-only setting, which `--set NAME=VALUE` overrides.",
    "state": "A variable that is made afresh for each run. Code assigns it by name, with no `global`.",
    "result": "An answer, computed from the final state.",
    "on": "The action of a rule or an alias. Its arguments are the values of the node's children.",
    "extends": "Start from a language file beside this one, or from a bundled language.",
    "use": "Borrow defs from a language file beside this one, or from a bundled language.",
    "example": 'A test: `| PROGRAM TEXT`, `< INPUT`, claims that must be true, and `fails "TEXT"`.',
    "always": "A property of every program that runs without error, for fuzzing to test.",
    "before": "An action of the first pass, which ends before any `on` runs.",
    "hide": "States and results that are left out unless they are asked for.",
    "keywords": "Each quoted word that the terminal could match becomes a whole word, and is reserved.",
    "indent": "Make blocks by indentation, with these three terminals.",
    "left": "Operators that group to the left. A later line binds tighter.",
    "right": "Operators that group to the right. A later line binds tighter.",
    "parser": "Parse with Earley, although the grammar would load as LALR.",
    "verbatim": "A program arrives exactly as it is, with its line ends and final newlines.",
}
MOST_LINES = 12


def hover(version: FileVersion, params: types.HoverParams) -> types.Hover | None:
    file, offset = version.file, version.offset(params.position)
    part = file.part_at(offset)
    if part and part.word in FORMS and (span := Span(part.span.start, part.span.start + len(part.word))).holds(offset):
        text = f"{_code(FORMS[part.word])}\n\n{PURPOSES[part.word]}"
    elif mention := file.index.at(offset):
        is_in_grammar = mention.meaning.space in (RULE, TERMINAL)
        paragraphs = _symbol(file, mention) if is_in_grammar else _name(file, version.shadow, mention)
        span, text = mention.span, "\n\n".join(filter(None, paragraphs))
    else:
        return None
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text), version.range(span)) if text else None


def _symbol(file: LanguageFile, mention: Mention) -> Iterator[str]:
    space, name = mention.meaning
    home, definitions = file.home_of(mention.meaning), file.index.definitions(mention.meaning)
    rules = (each for each in home.index.definitions(mention.meaning) if each.defines not in ACTIONS)
    written = dict.fromkeys(home.draft[extent(home, each)] for each in rules)
    yield _code("\n".join(written), "lark") if written else ""
    if not (grammar := file.grammar):
        return
    if space == TERMINAL and name in grammar.terminals:
        yield (
            "It is left out of the tree."
            if name[0] == "_"
            else f"It arrives as `{grammar.terminals[name].value_type}`."
        )
    words = [mention.defines] if mention.defines in ACTIONS else [each.defines for each in definitions]
    for word in (word for word in ACTIONS if word in words):
        arguments = received(file, word, name)
        action = file.actions[word].get(name)
        names = (f"*{each.node.arg}" if each.is_rest else each.node.arg for each in arguments)
        head = _inferred_head(file, word, name, action.lineno) if action else ""
        yield _code(head or f"{word} {name}({', '.join(names)})")
        yield "\n".join(f"- `{each.node.arg}` receives {_prose(each.receives(grammar))}." for each in arguments)


def _name(file: LanguageFile, shadow: Shadow, mention: Mention) -> Iterator[str]:
    name, definitions = mention.meaning.name, file.index.definitions(mention.meaning)
    kind = None if mention.meaning.space == MEMBER else file.index.kind(mention.meaning)
    if kind == "use":
        yield from (_code(_code_at(lender, span)) for lender, span in lent(file, name))
        return
    if (home := file.home_of(mention.meaning)) is not file and mention.meaning.space != MEMBER:
        yield from (_code(_code_at(home, each.span)) for each in home.index.definitions(mention.meaning))
        yield f"It comes from {_prose(os.path.basename(home.draft.name))}."
        return
    offset = (definitions[0] if kind in DEFINITIONS else mention).span.start + 1
    meant, values = shadow.ask("goto", offset, follow_imports=True), shadow.ask("infer", offset)
    if meant and meant[0].type in ("function", "class", "module"):
        head = _inferred_head(file, "def", name, shadow.line_in_file(meant[0]) or 0) or _head(meant[0])
        yield from (_code(head), _prose(meant[0].docstring(raw=True)))
        return
    hints = sorted(
        {each.name.replace("NoneType", "None").removeprefix("_") for each in values if HIDDEN not in each.name}
    )
    inferred = _inferred(file, mention.meaning) or " | ".join(hints)
    if mention.meaning.space == MEMBER and not meant:  # Its owner's type is not known, so these are its namesakes.
        yield "\n".join(_code(_code_at(file, each.span)) for each in definitions[:MOST_LINES])
    if inferred or kind in DEFINITIONS:
        declared = f"{kind} {name}" if kind in DEFINITIONS else name
        yield _code(f"{declared}: {inferred}" if inferred else declared)
    if kind == "argument":
        yield from _receives(file, definitions[0])
    yield _prose(meant[0].docstring(raw=True)) if meant and meant[0].type == "statement" else ""
    yield from (_prose(each.docstring(raw=True)) for each in values[:1] if _is_users(each) and kind in DEFINITIONS)


def _head(name: Any) -> str:
    """The signature or the type of a name that Jedi has found."""
    word = "def" if name.type == "function" else name.type
    return "\n".join(f"{word} {each.to_string()}" for each in name.get_signatures()) or f"{word} {name.name}"


def _inferred_head(file: LanguageFile, word: str, name: str, line: int) -> str:
    """The signature of the def or the action on a line, if the compiler has found types for it."""
    nodes = (node for tree in file.declarations.trees() for node in ast.walk(tree))
    function = next((each for each in nodes if isinstance(each, ast.FunctionDef) and each.lineno == line), None)
    if not function or not (value := file.types.get((line, "return"))):
        return ""
    arguments = []
    for each in arguments_of(function):
        stars = "*" if each is function.args.vararg else "**" if each is function.args.kwarg else ""
        arguments.append(": ".join(filter(None, [stars + each.arg, file.types.get((line, each.arg))])))
    return f"{word} {name}({', '.join(arguments)}) -> {value}"


def _inferred(file: LanguageFile, meaning: Meaning) -> str | None:
    space, name = meaning
    owner = space.lineno if isinstance(space, ast.FunctionDef) else space
    return file.types.get((owner, name)) if isinstance(owner, str | int) else None


def _receives(file: LanguageFile, definition: Mention) -> Iterator[str]:
    part = file.part_at(definition.span.start)
    if part and part.word in ACTIONS and part.name and file.grammar:
        for each in received(file, part.word, file.draft[part.name]):
            if file.draft.offset(each.node.lineno, each.node.col_offset) == definition.span.start:
                yield f"`{each.node.arg}` receives {_prose(each.receives(file.grammar))}."


def _code_at(file: LanguageFile, span: Span) -> str:
    return file.draft[file.draft.line_at(span.start)].partition("//@")[2].strip()


def _is_users(value: Any) -> bool:
    """Whether a value's class is not built in. The docs of `int` and its kin are not worth showing."""
    return bool(value.module_name != "builtins")


def _code(text: str, language: str = "python") -> str:
    lines = dedent(text).split("\n")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    if len(lines) > MOST_LINES:
        lines[MOST_LINES:] = ["..."]
    return "\n".join([fence + language, *lines, fence])


def _prose(text: str) -> str:
    """A docstring stays text, but for what it puts between backticks."""
    return re.sub(r"(`[^`\n]+`)|([\\`<\[*#]|\b_)", lambda found: found[1] or "\\" + found[2], text)
