"""A recorded run as an animated GIF, or as a page that plays it."""

from __future__ import annotations

import json
from functools import cache
from html import escape
from importlib.resources import files
from string import Template

from ..grammar.tree import TextNode
from ..support.errors import inert
from ..support.lines import LineIndex
from . import raster
from .figures import DIM, MARKER, clipped
from .layout import COLUMNS, scene_of
from .recording import AnimationFrame
from .svg import svg

LONGEST_LISTING = 60_000  # Of a longer program, each frame holds only what is near its instruction.
CONTEXT = 500


def animation(frames: list[AnimationFrame], program: str) -> bytes:
    total = f"{frames[-1].step:,}"
    scenes = []
    for frame in frames:
        text = frame.node.source.text if isinstance(frame.node, TextNode) else program
        count = f"{frame.step:>{len(total)},}/{total}  "
        before, instruction, after = _in_its_line(text, *_span(frame, text), COLUMNS - len(count))
        scenes.append(scene_of(frame.panels, [(count, MARKER), (before, DIM), (instruction, MARKER), (after, DIM)]))
    return raster.gif(scenes)


def page(frames: list[AnimationFrame], program: str, title: str, failure: str = "") -> bytes:
    pictures: dict[str, int] = {}
    listings: dict[str, int] = {}
    entries, lines_of = [], cache(LineIndex)
    for frame in frames:
        text = frame.node.source.text if isinstance(frame.node, TextNode) else program
        start, end = _span(frame, text)
        listing, mark = _listing(text, start, end)
        line, column = lines_of(text).line_and_column(start)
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


def _span(frame: AnimationFrame, text: str) -> tuple[int, int]:
    """Where a frame's instruction is, without the line end that it may take."""
    if not (node := frame.node) or node.start < 0:
        return 0, 0
    return node.start, node.start + max(len(text[node.start : node.end].rstrip()), 1)


def _in_its_line(text: str, start: int, end: int, space: int) -> tuple[str, str, str]:
    """An instruction between as much of its line as fits, since an operand alone would say little."""
    if start == end:
        return "", "", ""
    instruction = clipped(inert(" ".join(text[start : min(end, start + 4 * space)].split())), space)
    space -= len(instruction)
    before = inert(text[max(0, start - space) : start].rpartition("\n")[2].lstrip().replace("\t", " "))
    after = inert(text[end : end + space].partition("\n")[0].replace("\t", " "))
    before = before[max(0, len(before) - max(space // 2, space - len(after))) :]
    return before, instruction, after[: space - len(before)]


def _listing(text: str, start: int, end: int) -> tuple[str, list[int]]:
    """The text to list, and the span to mark in it, in the UTF-16 units that JavaScript counts."""
    if len(text) > LONGEST_LISTING:
        end = min(end, start + CONTEXT)
        before = ("..." if start > CONTEXT else "") + text[max(0, start - CONTEXT) : start]
        after = text[end : end + CONTEXT] + ("..." if end + CONTEXT < len(text) else "")
        text, start, end = before + text[start:end] + after, len(before), len(before) + end - start
    return text, [len(text[:offset].encode("utf-16-le", "surrogatepass")) // 2 for offset in (start, end)]
