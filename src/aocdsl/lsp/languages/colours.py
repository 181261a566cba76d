"""Colouring a language file: each word by its looks, and each name by what it means."""

from __future__ import annotations

from lsprotocol import types

from ...language.names import CHANGING_NAMES
from ..document import Coloured
from .file import LanguageFile
from .index import MEMBER, RULE, TERMINAL, Mention, is_built_in_class
from .version import FileVersion

COLOURS = {"argument": "parameter", "class": "class", "def": "function", "import": "namespace", "use": "function"}


def colours(version: FileVersion, _: types.SemanticTokensParams) -> types.SemanticTokens:
    file = version.file
    mentions = {each.span: each for each in file.index.mentions}
    return version.semantic_tokens(
        _coloured(file, mentions[span]) if kind in ("name", "symbol", "action") else Coloured(span, kind)
        for span, kind in file.words
    )


def _coloured(file: LanguageFile, mention: Mention) -> Coloured:
    span, (space, name), defines = mention
    index = file.home_of(mention.meaning).index
    kind, is_called = index.kind(mention.meaning), file.draft.text.startswith("(", span.end)
    modifiers = ("declaration",) if defines not in (None, "variable") else ()
    if space == RULE:
        return Coloured(span, "function", modifiers)
    if space == TERMINAL:
        return Coloured(span, "enumMember", modifiers)
    if space == MEMBER:
        return Coloured(span, "method" if is_called else "property", modifiers)
    if index.is_built_in(mention.meaning):
        is_value = name in (*CHANGING_NAMES, "pi")
        return Coloured(
            span, "class" if is_built_in_class(name) else "variable" if is_value else "function", ("defaultLibrary",)
        )
    if kind == "import" and is_called:
        return Coloured(span, "class" if name[0].isupper() else "function", modifiers)
    if kind in ("param", "result"):
        return Coloured(span, COLOURS.get(kind, "variable"), (*modifiers, "readonly"))
    return Coloured(span, COLOURS.get(kind or "", "variable"), modifiers)
