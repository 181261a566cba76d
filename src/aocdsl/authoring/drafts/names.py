"""Names for a draft's alternatives and arguments, taken from the sample's own words."""

from __future__ import annotations

import builtins
import keyword
import re
import unicodedata
from collections import Counter

from .shapes import Element, Keyword, Placeholder, Series, Shape

MOST_WORDS = 4
BY_MARK = {"<->": "link", "->": "arrow", "=>": "arrow", "=": "assign", ":": "entry", "-": "span", "..": "span"}
BY_KIND = {
    "number": "number",
    "word": "word",
    "operand": "operand",
    "mark": "symbols",
    "text": "text",
    "group": "group",
}
FILLER_WORDS = {"a", "an", "and", "at", "is", "of", "the", "with"}
TAKEN = {"count", "registers", "value", "part1", "pc", "source", "output", "jump", "halt", "fail", "emit", "repeat"}


def aliases(shapes: list[Shape], rule: str, taken: set[str]) -> list[str]:
    """For each shape, as few of its words as tell it from the others."""
    words = [_words(shape) for shape in shapes]
    names = []
    for own in words:
        shared = (
            size for size in range(1, MOST_WORDS) if any(other != own and other[:size] == own[:size] for other in words)
        )
        name = "_".join(own[: max(shared, default=0) + 1])
        names.append(f"{rule}_{name}" if len(name) == 1 or name in taken else name)
    return _numbered(names, "_")


def arguments(elements: list[Element]) -> list[str]:
    """A field is called by the word before it, as in `y=0 by 4`, or else by its kind."""
    names, label = [], ""
    for at, element in enumerate(elements):
        if not isinstance(element, Keyword):
            is_free = label not in TAKEN | FILLER_WORDS and not keyword.iskeyword(label)
            names.append(label if label and is_free and not hasattr(builtins, label) else _noun(element))
            label = ""
        elif element.text == "=" and at and isinstance(before := elements[at - 1], Keyword):
            label = _identifier(before.text)
        else:
            label = _identifier(element.text) if at and len(element.text) > 1 and element.text.islower() else ""
    return _numbered(names, "")


def _noun(element: Placeholder | Series) -> str:
    if isinstance(element, Placeholder):
        return BY_KIND[element.kind]
    fields = [each for each in element.part if isinstance(each, Placeholder)]
    return BY_KIND[fields[0].kind] + "s" if len(fields) == 1 else "parts"


def _words(shape: Shape) -> list[str]:
    texts = [element.text for element in shape.elements if isinstance(element, Keyword)]
    words = list(filter(None, map(_identifier, texts)))
    is_led_by_letter = isinstance(shape.elements[0], Keyword) and texts[0].lower() in words[:1] and len(texts[0]) == 1
    telling = [word for word in words if len(word) > 1 and (word not in FILLER_WORDS or word not in texts)]
    if words and (telling or is_led_by_letter):
        return words[:1] + telling[:1] if is_led_by_letter else telling
    if marks := [BY_MARK[text] for text in texts if text in BY_MARK]:
        return marks
    kinds = {BY_KIND[field.kind].removesuffix("s") for field in shape.fields}
    is_many = len(shape.fields) > 1 or kinds == {"symbol"} or any(isinstance(each, Series) for each in shape.elements)
    return [min(kinds) + ("s" if is_many else "")] if len(kinds) == 1 else ["record" if kinds else "mark"]


def _identifier(text: str) -> str:
    name = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower().strip("_")
    return name if re.fullmatch("[a-z][a-z0-9_]*", name) else ""


def _numbered(names: list[str], joint: str) -> list[str]:
    totals, seen = Counter(names), Counter[str]()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(f"{name}{joint}{seen[name]}" if totals[name] > 1 else name)
    return numbered
