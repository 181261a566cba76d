"""The canvas that a backend's `draw` method is given."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from math import isfinite
from typing import Any

from ..support.errors import inert
from . import figures
from .brief import LONGEST_TEXT, brief
from .figures import COLORS, Figure, Labels, Point, clipped

MOST_RING_ITEMS = 512
MOST_GROUPS, MOST_MEMBERS = 60, 200
MOST_STACKS, MOST_STACKED = 24, 24
MOST_ROWS = 40
LONGEST_LABEL = 24
POINT_WEIGHT, LABEL_WEIGHT = 14, 150
MOST_EXACT_POINTS, RESOLUTION = 5000, 1200
FURTHEST = 1e150  # Distances between points must not overflow.

CELL_COLORS = bytes([0, *(1 + number % len(COLORS) for number in range(255))])


class FigureCanvas:
    """Each call adds one figure below the last. What is too much to show is left out, and counted."""

    def __init__(self) -> None:
        self.figures: list[Figure] = []
        self.weight = 0

    def pixels(self, rows: Iterable[Iterable[int]]) -> None:
        """Rows of cells, from the top. A cell is off if it is 0 or False; other numbers choose colours."""
        packed = [_cells(list(row)) for row in rows]
        if width := max(map(len, packed), default=0):
            self.weight += width * len(packed) // 2
            self.figures.append(figures.PixelsFigure(tuple(row.ljust(width, b"\0") for row in packed)))

    def ring(self, items: Iterable[object]) -> None:
        """Items in a circle, clockwise from the top."""
        self.figures.append(figures.RingFigure(self._labels(list(items), MOST_RING_ITEMS)))

    def groups(self, groups: Iterable[Iterable[object]]) -> None:
        """Items that belong together, in a colour for each group."""
        every = list(groups)
        self.weight += LABEL_WEIGHT * len(every)
        shown = tuple(self._labels(list(group), MOST_MEMBERS) for group in every[:MOST_GROUPS])
        self.figures.append(figures.GroupsFigure(shown, len(every)))

    def stacks(self, stacks: Mapping[Any, Iterable[object]]) -> None:
        """Piles side by side, by name, each listed from the bottom up."""
        first = islice(stacks.items(), MOST_STACKS)
        shown = tuple((_label(name), self._labels(list(items)[::-1], MOST_STACKED)) for name, items in first)
        self.figures.append(figures.StacksFigure(shown, len(stacks)))

    def lines(self, paths: Iterable[Iterable[Point]], marker: Point | None = None) -> None:
        """Paths through `(x, y)` points, with y upwards, scaled to fit. `marker` is a point to pick out."""
        drawn = tuple(filter(None, (tuple(map(_point, path)) for path in paths)))
        figure = figures.LinesFigure(drawn, None if marker is None else _point(marker))
        points = sum(map(len, drawn))
        self.weight += POINT_WEIGHT * points
        self.figures.append(_simplified(figure) if points > MOST_EXACT_POINTS else figure)

    def table(self, rows: Mapping[Any, object]) -> None:
        """Values by name."""
        shown = tuple((_label(key), _label(value, LONGEST_TEXT)) for key, value in islice(rows.items(), MOST_ROWS))
        self.weight += LABEL_WEIGHT * len(rows)
        self.figures.append(figures.TableFigure(shown, len(rows)))

    def text(self, text: str) -> None:
        """A caption, of one line or several."""
        lines = str(text).split("\n")
        if len(lines) > MOST_ROWS:
            lines[MOST_ROWS:] = [figures.more(len(lines) - MOST_ROWS)]
        self.figures += [figures.CaptionFigure(_label(line, LONGEST_TEXT)) for line in lines]

    def _labels(self, items: Sequence[object], most: int) -> Labels:
        self.weight += LABEL_WEIGHT * len(items)
        return Labels(tuple(map(_label, items[:most])), len(items))


def methods_only(canvas: FigureCanvas) -> object:
    """An object with only the canvas's methods, so that untrusted code cannot add figures with unescaped text."""
    methods = {name: getattr(canvas, name) for name in ("groups", "lines", "pixels", "ring", "stacks", "table", "text")}
    return type("Canvas", (), methods)()


def _label(item: object, length: int = LONGEST_LABEL) -> str:
    return clipped(inert(item[: length + 1]) if isinstance(item, str) else brief(item), length)


def _cells(row: list[int]) -> bytes:
    try:
        return bytes(row).translate(CELL_COLORS)
    except (TypeError, ValueError):  # Numbers beyond a byte, or NumPy's truth values.
        return bytes(1 + (int(cell) - 1) % len(COLORS) if cell else 0 for cell in row)


def _point(point: Point) -> Point:
    x, y = map(float, point)
    if not isfinite(x + y) or max(abs(x), abs(y)) > FURTHEST:
        raise ValueError(f"the point ({x:g}, {y:g}) is too far away to draw")
    return x, y


def _simplified(figure: figures.LinesFigure) -> figures.LinesFigure:
    """The same to the eye, without the strokes that are too short to see or that go over earlier ones."""
    left, bottom, right, top = figure.bounds()
    unit = max(right - left, top - bottom, 1e-9) / RESOLUTION
    seen: set[tuple[tuple[int, int], tuple[int, int]]] = set()
    paths: list[list[Point]] = []
    for path in figure.paths:
        start, start_cell = path[0], None
        for point in path:
            cell = round((point[0] - left) / unit), round((point[1] - bottom) / unit)
            if cell == start_cell:
                continue
            if (stroke := (start_cell or cell, cell)) not in seen:
                seen.add(stroke)
                if not paths or paths[-1][-1] is not start:
                    paths.append([start])
                paths[-1].append(point)
            start, start_cell = point, cell
    return figures.LinesFigure(tuple(map(tuple, paths)), figure.marker)
