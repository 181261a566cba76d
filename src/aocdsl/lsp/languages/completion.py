"""What could be typed next in a language file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

from lsprotocol import types
from lsprotocol.types import CompletionItemKind as Kind

from ...language.declarations import FORMS, KEYWORDS
from ...support import catalog
from ..draft import Span
from .arguments import fitting, unwritten
from .file import LanguageFile
from .hover import PURPOSES
from .index import DEFINED, MEMBER, RULE, TERMINAL
from .layout import ACTIONS
from .shadow import HIDDEN, Shadow
from .version import FileVersion

KINDS = {
    "class": Kind.Class,
    "function": Kind.Function,
    "keyword": Kind.Keyword,
    "module": Kind.Module,
    "property": Kind.Property,
}
DIRECTIVES = ("declare", "extend", "ignore", "import", "override")
MOST_DOCUMENTED = 40  # Jedi takes some milliseconds over each.

Offer = tuple[str, Kind, str, str]  # A label, its kind, the text to put in, and a few words about it.


def completions(version: FileVersion, params: types.CompletionParams) -> types.CompletionList:
    file, offset = version.file, version.offset(params.position)
    typed = file.draft.before(offset)
    before = re.sub(r"(?<!\w)\w*$", "", typed)
    span = Span(offset - len(typed) + len(before), offset)
    if _is_in_text(file, offset):
        return types.CompletionList(is_incomplete=False, items=[])
    mark = re.match(r"\s*//@", before)
    offers = _in_code(version, before[mark.end() :], offset) if mark else _in_grammar(file, before, span)
    items = [
        types.CompletionItem(
            label, kind=kind, detail=detail or None, sort_text=f"{order:04}", text_edit=version.edit(span, text)
        )
        for order, (label, kind, text, detail) in enumerate(offers)
    ]
    return types.CompletionList(is_incomplete=False, items=items)


def _is_in_text(file: LanguageFile, offset: int) -> bool:
    """Whether the cursor is inside a string or a comment, or in an example's program."""
    line, part = file.draft.line_of(offset), file.part_at(offset)
    if part and any(each.number == line and part.is_quoted(each) for each in part.lines):
        return True
    words = (word for word in file.words if word.span.start < offset <= word.span.end)
    return any(kind == "comment" or (kind in ("string", "regexp") and offset < span.end) for span, kind in words)


def _in_grammar(file: LanguageFile, before: str, typed: Span) -> Iterator[Offer]:
    if before.strip() == "%":
        yield from ((word, Kind.Keyword, word, "") for word in DIRECTIVES)
    elif re.match(r"\s*%import\s+common\s*[.(]", before):
        common = files("lark").joinpath("grammars/common.lark").read_text(encoding="utf-8")
        yield from ((name, Kind.Constant, name, "") for name, _ in DEFINED.findall(common) if name[:1].isupper())
    elif not before.rstrip().endswith(("->", ".")):
        yield from _defined(file, {RULE: Kind.Struct, TERMINAL: Kind.Constant}, typed.end)


def _in_code(version: FileVersion, before: str, offset: int) -> Iterator[Offer]:
    file = version.file
    part, words = file.part_at(offset), before.split()
    if part and part.lines[0].number != file.draft.line_of(offset):
        is_at_head = False
    else:  # A blank line begins a declaration unless it is indented further than the last one.
        last = next((each for each in reversed(file.parts) if each.span.start < offset), None)
        is_at_head = bool(part) or not last or len(before) <= last.lines[0].stripped().offset - len("//@")
    word = words[0] if is_at_head and words and re.fullmatch(r"\s*\w+\s[\w\s,]*", before) else None
    if is_at_head and re.fullmatch(r"""\s*(left|right)\s([\w\s,]|"[^"]*"|'[^']*')*""", before):
        yield from _defined(file, {TERMINAL: Kind.Constant, "alias": Kind.Function}, offset)
    elif word in ACTIONS and len(words) == 1:
        has_brackets = re.compile(r"\w*[ \t]*[(:]").match(file.draft.text, offset)
        yield from _actions(file, word, "", is_bare=bool(has_brackets))
    elif word == "hide":
        yield from _defined(file, {"state": Kind.Variable, "result": Kind.Property}, offset)
    elif word == "extends":
        yield from ((name, Kind.Module, name, "bundled") for name in catalog.bundled())
    elif word in ("keywords", "indent"):
        yield from _defined(file, {TERMINAL: Kind.Constant}, offset)
    elif word not in KEYWORDS:
        if is_at_head and not words:
            yield from ((each, Kind.Keyword, each, PURPOSES[each]) for each in FORMS)
            yield from _actions(file, "on", "on ", is_bare=False)
        yield from _names(file, version.shadow, before, offset)


def _names(file: LanguageFile, shadow: Shadow, before: str, offset: int) -> Iterator[Offer]:
    """The names in scope, or an object's members. If its type is not known, every member in the file is offered."""
    unwanted = HIDDEN if re.search(r"\b_\w*$", file.draft.before(offset)) else "_"
    names = [each for each in shadow.ask("complete", offset) if not each.name.startswith(unwanted)]
    for index, name in enumerate(names):
        detail = _summary(name) if index < MOST_DOCUMENTED and before.endswith(".") else ""
        yield name.name, KINDS.get(name.type, Kind.Variable), name.name, detail
    if before.endswith("here.") or (not names and re.search(r"([^\W\d]\w*|[)\]])\.$", before)):
        members = (each for each in file.index.mentions if each.meaning.space == MEMBER and each.defines)
        notes = (
            each
            for each in members
            if before.endswith("here.") == file.draft.text.endswith("here.", 0, each.span.start)
        )
        own = dict.fromkeys(each.meaning.name for each in notes if not each.meaning.name.startswith(unwanted))
        yield from ((name, Kind.Field, name, "") for name in own)


def _actions(file: LanguageFile, word: str, prefix: str, is_bare: bool) -> Iterator[Offer]:
    for label in unwritten(file, word):
        head = f"{prefix}{label}({fitting(file, word, label)})"
        yield head, Kind.Function, label if is_bare else head + ": ", "has no action yet"


def _defined(file: LanguageFile, kinds: dict[str, Kind], offset: int) -> Iterator[Offer]:
    found = {
        each.meaning.name: each.defines
        for home in (*reversed(file.bases), file)
        for each in home.index.mentions
        if each.defines in kinds and not (home is file and each.span.holds(offset))
    }
    return ((name, kinds[kind], name, kind) for name, kind in found.items())


def _summary(name: Any) -> str:
    return str(name.docstring(raw=True)).partition("\n")[0] if name.type == "function" else ""
