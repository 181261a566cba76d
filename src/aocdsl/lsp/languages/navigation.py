"""Finding one's way in a language file: definitions, references and the outline."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from lsprotocol import types
from lsprotocol.types import SymbolKind

from ...language.extension import find_language
from ...support.errors import LanguageError
from ..draft import Span
from .file import LanguageFile, file_of, read
from .index import GLOBAL, MEMBER, RULE, TERMINAL, Meaning, Mention
from .layout import ACTIONS
from .version import FileVersion

SYMBOLS = {
    "rule": SymbolKind.Struct,
    "alias": SymbolKind.EnumMember,
    "terminal": SymbolKind.Constant,
    "param": SymbolKind.Constant,
    "state": SymbolKind.Variable,
    "variable": SymbolKind.Variable,
    "result": SymbolKind.Property,
    "on": SymbolKind.Function,
    "before": SymbolKind.Function,
    "def": SymbolKind.Function,
    "class": SymbolKind.Class,
    "example": SymbolKind.Event,
    "always": SymbolKind.Event,
}
RULE_TEXT = re.compile(r".*(\n(\s*//.*\n)*\s*\|.*)*")


def definitions(version: FileVersion, params: types.DefinitionParams) -> list[types.Location]:
    """A rule leads to its actions and an action to its rule. A name in code leads to what defines it."""
    file = version.file
    if not (mention := file.index.at(version.offset(params.position))):
        return []
    if (part := file.part_at(mention.span.start)) and part.word == "extends":
        return [_location_in(version, base, Span(0, 0)) for base in file.bases[:1]]
    home, (space, name) = file.home_of(mention.meaning), mention.meaning
    found, kind = home.index.definitions(mention.meaning), home.index.kind(mention.meaning)
    if space == RULE and mention.defines in ("rule", "alias"):
        homes = (each for each in (file, *file.bases) if _actions(each, mention.meaning))
        found = _actions(home := next(homes, home), mention.meaning) or found
    elif space == RULE:
        found = [each for each in found if each.defines not in ACTIONS] or found
    elif kind == "use" and (lenders := list(lent(home, name))):
        return [_location_in(version, lender, span) for lender, span in lenders]
    is_for_jedi = space == MEMBER or (space not in (RULE, TERMINAL) and kind in (None, "import"))
    inferred = list(_inferred(version, mention)) if is_for_jedi else []
    return inferred or [_location_in(version, home, each.span) for each in found]


def _actions(file: LanguageFile, rule: Meaning) -> list[Mention]:
    return [each for each in file.index.definitions(rule) if each.defines in ACTIONS]


def references(version: FileVersion, params: types.ReferenceParams) -> list[types.Location]:
    """An action counts as a reference to its rule."""
    index = version.file.index
    if not (mention := index.at(version.offset(params.position))):
        return []
    left_out = [] if params.context.include_declaration else index.definitions(mention.meaning)
    kept = (each for each in index.of(mention.meaning) if each not in left_out or each.defines in ACTIONS)
    return [version.location(each.span) for each in kept]


def highlights(version: FileVersion, params: types.DocumentHighlightParams) -> list[types.DocumentHighlight]:
    index = version.file.index
    if not (mention := index.at(version.offset(params.position))):
        return []
    return [types.DocumentHighlight(version.range(each.span)) for each in index.of(mention.meaning)]


def outline(version: FileVersion, _: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    """Aliases are inside their rules, and methods inside their classes."""
    file = version.file
    entries = [
        (each.span, each.defines, extent(file, each)) for each in file.index.mentions if _is_outlined(file, each)
    ]
    entries += [
        (each.name, each.word, each.span) for each in file.parts if each.name and each.word in ("example", "always")
    ]
    symbols: list[types.DocumentSymbol] = []
    outer = Span(0, 0)
    for name, kind, span in sorted(entries):
        text, is_inner = file.draft[name], kind in ("alias", "def") and outer.start < name.start < outer.end
        if kind in (*ACTIONS, "example", "always"):
            text = f"{kind} {text}"
        symbol_kind = SymbolKind.Method if is_inner and kind == "def" else SYMBOLS[str(kind)]
        symbol = types.DocumentSymbol(text, symbol_kind, version.range(span), version.range(name), kind)
        if is_inner:
            symbols[-1].children = [*(symbols[-1].children or ()), symbol]
        else:
            symbols.append(symbol)
            outer = span
    return symbols


def extent(file: LanguageFile, definition: Mention) -> Span:
    """All the text of a definition. That of an alias or a method is its line."""
    line, part = file.draft.line_at(definition.span.start), file.part_at(definition.span.start)
    if part and definition.meaning.space != MEMBER:
        return part.span
    rule = RULE_TEXT.match(file.draft.text, line.start) if definition.defines in ("rule", "terminal") else None
    return Span(*rule.span()) if rule else line


def lent(borrower: LanguageFile, name: str) -> Iterator[tuple[LanguageFile, Span]]:
    """The def that a `use` borrows, and its file."""
    if not (use := borrower.declarations.uses.get(name)):
        return
    with suppress(LanguageError):
        meaning, source = (
            Meaning(GLOBAL, name),
            next(find_language(use.language, borrower.draft.folder, read, use.place)),
        )
        lender = file_of(source).home_of(meaning)
        yield from ((lender, each.span) for each in lender.index.definitions(meaning))


def _inferred(version: FileVersion, mention: Mention) -> Iterator[types.Location]:
    file, shadow = version.file, version.shadow
    for name in shadow.ask("goto", mention.span.start + 1, follow_imports=True):
        if line := shadow.line_in_file(name):
            spans = (each.span for each in file.index.of(mention.meaning) if each.defines)
            yield from (version.location(span) for span in spans if file.draft.line_of(span.start) == line)
        elif name.module_path and name.line:
            before, text = name.get_line_code()[: name.column], "" if name.type == "module" else name.name
            yield version.location_in(str(name.module_path), name.line, before, text)


def _location_in(version: FileVersion, file: LanguageFile, span: Span) -> types.Location:
    if file is version.file:
        return version.location(span)
    draft = file.draft
    return version.location_in(draft.name, draft.line_of(span.start), draft.before(span.start), draft[span])


def _is_outlined(file: LanguageFile, mention: Mention) -> bool:
    space, kind = mention.meaning.space, mention.defines
    if kind == "variable":
        return space == GLOBAL and file.index.definitions(mention.meaning) == [mention]
    return kind in SYMBOLS and isinstance(space, str)
