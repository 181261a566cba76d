"""A recorded run as an animated GIF, or as a page that plays it."""

from __future__ import annotations

import json
from html import escape
from importlib.resources import files
from string import Template

from ..errors import inert
from . import raster
from .layout import COLUMNS, scene_of
from .recording import Frame
from .steps import Locator
from .svg import svg

LONGEST_LISTING = 60_000  # Of a longer program, each frame holds only what is near its instruction.
CONTEXT = 500


def animation(frames: list[Frame], locator: Locator) -> bytes:
    scenes = []
    for frame in frames:
        start, end = _span(frame, locator)
        instruction = inert(" ".join(locator.text[start : min(end, start + 4 * COLUMNS)].split()))
        heading = f"{frame.step:>{len(f'{frames[-1].step:,}')},}/{frames[-1].step:,}  {instruction}"
        scenes.append(scene_of(frame.panels, heading))
    return raster.gif(scenes)


def page(frames: list[Frame], locator: Locator, title: str, failure: str = "") -> bytes:
    pictures: dict[str, int] = {}
    listings: dict[str, int] = {}
    entries = []
    for frame in frames:
        start, end = _span(frame, locator)
        listing, mark = _listing(locator.text, start, end)
        line, column = locator.line_and_column(start)
        place = f"{frame.action} at line {line:,}, column {column:,}" if end else frame.action
        entries.append(
            {
                "step": frame.step,
                "place": place,
                "picture": pictures.setdefault(svg(scene_of(frame.panels)), len(pictures)),
                "listing": listings.setdefault(listing, len(listings)),
                "mark": mark,
            }
        )
    data = json.dumps({"frames": entries, "pictures": list(pictures), "listings": list(listings)})
    template = Template(files(__package__).joinpath("replay.html").read_text("utf-8"))
    # With no `<` in it, the data can neither close its element nor open another.
    texts = {"title": escape(inert(title)), "failure": escape(inert(failure)), "data": data.replace("<", "\\u003c")}
    return template.substitute(texts).encode()


def _span(frame: Frame, locator: Locator) -> tuple[int, int]:
    return (frame.node.start, locator.end_of(frame.node)) if frame.node and frame.node.start >= 0 else (0, 0)


def _listing(text: str, start: int, end: int) -> tuple[str, list[int]]:
    """The text to list, and the span to mark in it, in the UTF-16 units that JavaScript counts."""
    if len(text) > LONGEST_LISTING:
        end = min(end, start + CONTEXT)
        before = "..." * (start > CONTEXT) + text[max(0, start - CONTEXT) : start]
        after = text[end : end + CONTEXT] + "..." * (end + CONTEXT < len(text))
        text, start, end = before + text[start:end] + after, len(before), len(before) + end - start
    return text, [len(text[:offset].encode("utf-16-le", "surrogatepass")) // 2 for offset in (start, end)]
