"""A state as text for a terminal, or for a pipe."""

from __future__ import annotations

import io
import os
import shutil
from collections.abc import Iterator, Mapping
from itertools import groupby, zip_longest
from math import ceil
from typing import TextIO

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from . import dots
from .figures import (
    CaptionFigure,
    Figure,
    GroupsFigure,
    LinesFigure,
    Panel,
    PixelsFigure,
    RingFigure,
    StacksFigure,
    TableFigure,
    ValueFigure,
    more,
    wrapped,
)
from .panels import panels_of

# The terminal's own colours, which suit its background, in the order of `figures.COLORS`.
STYLES = ("green", "yellow", "blue", "red", "magenta", "cyan", "bright_yellow", "bright_magenta")
NARROWEST = 12
MOST_LINES = 64
PLOT_COLUMNS, PLOT_LINES = 72, 20
MOST_GROUPS = 12

AS_ASCII = {ord(fancy): plain for fancy, plain in zip("█▀▄·●…╭╮╰╯─│", '#",.@~++++-|', strict=True)}
AS_ASCII |= {dots.BRAILLE + code: "#" if code.bit_count() > 3 else "." for code in range(256)}


def state_text(state: Mapping[str, object], width: int, color: bool) -> str:
    """A state's picture, in lines no wider than `width`, with no newline after the last."""
    width = max(width, NARROWEST)
    page = io.StringIO()
    console = Console(
        file=page,
        width=width,
        color_system="standard" if color else None,
        force_terminal=color,
        force_jupyter=False,
        no_color=not color,
        legacy_windows=False,
    )
    for panel in panels_of(state, forgiving=True):
        for line in _panel(panel, width, color):
            line.rstrip()
            line.truncate(width, overflow="ellipsis")
            console.print(line, soft_wrap=True)
    return page.getvalue().removesuffix("\n")


def text_for(stream: TextIO, state: Mapping[str, object]) -> str:
    """A state's picture in the width, the colours and the characters that a stream can take."""
    color = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    text = state_text(state, width_of(stream), color)
    return text if (stream.encoding or "utf").lower().startswith("utf") else text.translate(AS_ASCII)


def width_of(stream: TextIO) -> int:
    return max(shutil.get_terminal_size((80 if stream.isatty() else 200, 24)).columns, NARROWEST)


def _panel(panel: Panel, width: int, color: bool) -> Iterator[Text]:
    match panel.figures:
        case [ValueFigure(text)]:
            yield Text.assemble((panel.name, "bold"), " = ", text)
        case _:
            yield Text(panel.name, "bold")
            height = sum(len(figure.rows) for figure in panel.figures if isinstance(figure, PixelsFigure))
            for figure in panel.figures:
                yield from (Text("  ") + line for line in _figure(figure, width - 2, height, color))


def _figure(figure: Figure, width: int, height: int, color: bool) -> Iterator[Text]:
    match figure:
        case PixelsFigure():
            yield from _pixels(figure, width, height, color)
        case RingFigure():
            yield from _ring(figure, width)
        case GroupsFigure():
            yield from _groups(figure, width)
        case StacksFigure():
            yield from _stacks(figure, width)
        case LinesFigure():
            yield from _lines(figure, width)
        case TableFigure():
            yield from _table(figure, width)
        case CaptionFigure(text) | ValueFigure(text):
            yield from (Text(line, "dim") for line in wrapped(text, width))


def _style(index: int) -> str:
    return STYLES[index % len(STYLES)]


def _pixels(figure: PixelsFigure, width: int, height: int, color: bool) -> Iterator[Text]:
    """A character for each cell if there is room, or else for each two, or else for each eight or more.

    `height` counts the rows of all the panel's pixels, so that they are packed alike and fit together.
    """
    rows = figure.rows
    columns = len(rows[0])
    if columns <= width and height <= MOST_LINES:
        on, off = ("█", "·") if color else ("#", ".")
        for row in rows:
            runs = ((cell, len(list(run))) for cell, run in groupby(row))
            yield Text.assemble(*((on * n, _style(cell - 1)) if cell else (off * n, "dim") for cell, n in runs))
    elif not any(map(any, rows)):  # Packed cells that are off are blank.
        yield Text(f"{columns:,}x{len(rows):,} cells, all off", "dim")
    elif columns <= width and height <= 2 * MOST_LINES + 2:
        for upper, lower in zip_longest(rows[::2], rows[1::2], fillvalue=bytes(columns)):
            cells = zip(upper, lower, strict=True)
            halves = groupby((" ▀▄█"[bool(high) + 2 * bool(low)], _style((high or low) - 1)) for high, low in cells)
            yield Text.assemble(*((half * len(list(run)), style) for (half, style), run in halves))
    else:
        factor = ceil(max(columns / (2 * width), height / (4 * MOST_LINES)))
        yield from (Text(line, _style(0)) for line in dots.braille(dots.shrunk(rows, factor) if factor > 1 else rows))
        if factor > 1:
            yield Text(f"a dot is {factor}x{factor} cells", "dim")


def _ring(figure: RingFigure, width: int) -> Iterator[Text]:
    """The items in reading order, on a loop that leads from the last back to the first."""
    labels, count = figure.items.shown, figure.items.count
    cell = max(map(cell_len, labels), default=1)
    per_line = max(1, (width - 3) // (cell + 1))
    if len(labels) > per_line:
        per_line = 1 << per_line.bit_length() - 1  # Positions are then easy to count.
    rows = [labels[start : start + per_line] for start in range(0, len(labels), per_line)][: MOST_LINES // 2]
    lines = [" ".join(_right(label, cell) for label in row) for row in rows] or ["empty"]
    inside = max(map(cell_len, lines))
    for number, line in enumerate(lines):
        left, right = "╭╮" if number == 0 else "││"
        yield Text.assemble((left, "dim"), " ", (line, _style(0)), " " * (inside - cell_len(line) + 1), (right, "dim"))
    yield Text(f"╰{'─' * (inside + 2)}╯", "dim")
    yield from _rest(count - sum(map(len, rows)))


def _groups(figure: GroupsFigure, width: int) -> Iterator[Text]:
    groups = figure.groups[:MOST_GROUPS]
    digits = max((len(f"{group.count:,}") for group in groups), default=0)
    for number, group in enumerate(groups):
        size = f"{group.count:>{digits},} ● "
        labels = list(group.shown)
        rest = [more(group.count - len(labels))] if group.count > len(labels) else []
        while len(labels) > 1 and cell_len(size + " ".join(labels + rest)) > width:
            labels.pop()
            rest = [more(group.count - len(labels))]
        yield Text.assemble((size, _style(number)), " ".join(labels), " ", ("".join(rest), "dim"))
    yield from _rest(figure.count - len(groups))


def _stacks(figure: StacksFigure, width: int) -> Iterator[Text]:
    shelves: list[list[list[Text]]] = [[]]
    space = width
    for number, (name, items) in enumerate(figure.stacks):
        column = [Text(f"[{label}]", _style(number)) for label in items.shown]
        if items.count > len(items.shown):
            column.append(Text(f"+{items.count - len(items.shown):,}", "dim"))
        column.append(Text(name, "dim"))
        cell = max(3, *(text.cell_len for text in column))
        for text in column:
            text.align("center", cell)
        if cell > space and shelves[-1]:
            shelves.append([])
            space = width
        shelves[-1].append(column)
        space -= cell + 1
    for shelf in shelves:
        for level in range(max(map(len, shelf), default=0), 0, -1):
            yield Text(" ").join(each[-level] if level <= len(each) else Text(" " * each[0].cell_len) for each in shelf)
    yield from _rest(figure.count - len(figure.stacks))


def _lines(figure: LinesFigure, width: int) -> Iterator[Text]:
    lines, marker = dots.plot(figure, min(width, PLOT_COLUMNS), PLOT_LINES)
    for number, line in enumerate(lines):
        if marker and marker[1] == number:
            yield Text.assemble((line[: marker[0]], _style(0)), ("●", _style(1)), (line[marker[0] + 1 :], _style(0)))
        else:
            yield Text(line, _style(0))


def _table(figure: TableFigure, width: int) -> Iterator[Text]:
    """Short entries go side by side when there are many."""
    name_width = max((cell_len(name) for name, _ in figure.rows), default=0)
    entries = [Text.assemble((_right(name, name_width), "cyan"), (": ", "dim"), value) for name, value in figure.rows]
    cell = max((entry.cell_len for entry in entries), default=0) + 3
    height = ceil(len(entries) / max(1, min(width // cell, ceil(len(entries) / 8))))
    for start in range(height):
        yield Text().join(entry + " " * (cell - entry.cell_len) for entry in entries[start::height])
    yield from _rest(figure.count - len(entries))


def _rest(count: int) -> Iterator[Text]:
    if count:
        yield Text(more(count), "dim")


def _right(text: str, width: int) -> str:
    return " " * (width - cell_len(text)) + text
