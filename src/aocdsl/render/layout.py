"""Laying panels out as shapes, one below another."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from colorsys import hsv_to_rgb
from contextlib import suppress
from math import ceil, cos, pi, sin, sqrt, tau

from .figures import (
    BACKGROUND,
    DIM,
    INK,
    MARKER,
    TEXT,
    UNLIT,
    CaptionFigure,
    GroupsFigure,
    Labels,
    LinesFigure,
    Panel,
    PixelsFigure,
    Point,
    RingFigure,
    StacksFigure,
    TableFigure,
    ValueFigure,
    clipped,
    color_of,
    more,
    scale_to_fit,
    wrapped,
)
from .shapes import Bitmap, Box, Scene, Shape, Stroke, TextShape, dot

MARGIN, INSIDE, GAP = 20, 600, 8
FONT_SIZE, LINE_HEIGHT = 14, 20
ASPECT = 0.61  # The width of a monospaced character, as a share of its size.
COLUMNS = int(INSIDE / (FONT_SIZE * ASPECT))

LARGEST_CELL, TALLEST_BITMAP = 24, 800
PLOT_HEIGHT, LONGEST_UNIT = 400, 40
MOST_LABELLED_BEADS = 48
GOLDEN_ANGLE = pi * (3 - sqrt(5))


def scene_of(panels: Iterable[Panel], heading: Sequence[tuple[str, str]] = ()) -> Scene:
    """`heading` is one line, as texts with their colours."""
    page = _Page()
    if heading:
        page.heading(heading)
    for panel in panels:
        page.panel(panel)
    if not page.shapes:
        page.line("this language has no state", DIM)
    return Scene(INSIDE + 2 * MARGIN, ceil(page.y) + MARGIN - GAP, page.shapes)


class _Page:
    def __init__(self) -> None:
        self.shapes: list[Shape] = []
        self.y: float = MARGIN - GAP

    def line(self, text: str, color: str) -> None:
        for part in wrapped(text, COLUMNS):
            self.shapes.append(TextShape(MARGIN, self.y + LINE_HEIGHT / 2, part, color, FONT_SIZE))
            self.y += LINE_HEIGHT

    def heading(self, parts: Sequence[tuple[str, str]]) -> None:
        column = 0
        for text, color in parts:
            x, y = MARGIN + column * FONT_SIZE * ASPECT, self.y + LINE_HEIGHT / 2
            self.shapes.append(TextShape(x, y, text, color, FONT_SIZE))
            column += len(text)
        self.y += LINE_HEIGHT + GAP

    def rest(self, count: int) -> None:
        if count:
            self.line(more(count), DIM)

    def panel(self, panel: Panel) -> None:
        if isinstance(value := panel.figures[0], ValueFigure):
            self.line(f"{panel.name} = {value.text}", TEXT)
            return
        self.line(panel.name, TEXT)
        self.y += GAP / 2
        cell = min((_cell_size(figure) for figure in panel.figures if isinstance(figure, PixelsFigure)), default=0)
        for figure in panel.figures:
            match figure:
                case PixelsFigure(rows):
                    self.shapes.append(Bitmap(MARGIN, self.y, cell, rows))
                    self.y += ceil(cell * len(rows)) + GAP / 2
                case RingFigure(items):
                    self.ring(items)
                case GroupsFigure():
                    self.groups(figure)
                case StacksFigure():
                    self.stacks(figure)
                case LinesFigure():
                    self.lines(figure)
                case TableFigure():
                    self.table(figure)
                case CaptionFigure(text):
                    self.line(text, DIM)
        self.y += GAP

    def ring(self, items: Labels) -> None:
        """Beads that take their colours from their labels' order, so that the eye can follow one as it moves."""
        labels = items.shown
        is_labelled = len(labels) <= MOST_LABELLED_BEADS
        radius = min(max(len(labels) * 7.5, 70), 260) if is_labelled else 190
        bead = min(19, 0.92 * pi * radius / max(len(labels), 1))
        x, y = MARGIN + INSIDE / 2, self.y + radius + 22

        def around(turn: float, distance: float) -> Point:
            return x + distance * sin(tau * turn), y - distance * cos(tau * turn)

        colors = _rainbow(labels)
        if is_labelled:
            self.shapes.append(Stroke([around(step / 72, radius) for step in range(73)], UNLIT, 4))
        for position, label in enumerate(labels):
            turn = position / len(labels)
            if is_labelled:
                self.bead(around(turn, radius), bead, label, colors[label])
                continue
            self.shapes.append(
                Stroke([around(turn, radius - 18), around(turn, radius + 18)], colors[label], 1.8 * bead)
            )
            if position % ceil(len(labels) / 16) == 0:
                self.shapes.append(TextShape(*around(turn, radius - 42), clipped(label, 6), TEXT, 11, "middle"))
        self.shapes.append(dot(around(0, radius - (bead + 9 if is_labelled else 26)), 3, TEXT))
        self.shapes.append(TextShape(x, y, f"ring of {items.count:,}", DIM, 12, "middle"))
        self.y = y + radius + 22
        self.rest(items.count - len(labels))

    def bead(self, centre: Point, radius: float, label: str, color: str) -> None:
        self.shapes.append(dot(centre, radius, color))
        self.fitted(centre, 1.8 * radius, label, BACKGROUND, min(FONT_SIZE + 2, 1.1 * radius))

    def fitted(self, centre: Point, width: float, label: str, color: str, largest: float = FONT_SIZE) -> None:
        """A label within a width: smaller if need be, and then shorter."""
        size = max(7, min(largest, width / (ASPECT * max(len(label), 1))))
        text = clipped(label, max(4, round(width / (ASPECT * size))))
        self.shapes.append(TextShape(*centre, text, color, round(size), "middle"))

    def groups(self, figure: GroupsFigure) -> None:
        """Each group is a disc of beads, set like the seeds of a sunflower."""
        is_labelled = sum(group.count for group in figure.groups) <= 120
        bead = 13 if is_labelled else 3
        x, row_height = float(MARGIN), 0.0
        for number, group in enumerate(figure.groups):
            spread = 1.32 * bead if len(group.shown) > 1 else 0
            radius = spread * sqrt(max(len(group.shown) - 0.5, 0)) + bead + 4
            width = max(2 * radius, 0 if is_labelled else 7 * len(f"{group.count:,}"))
            if x + width > MARGIN + INSIDE:
                x, self.y, row_height = MARGIN, self.y + row_height, 0
            centre_x, centre_y = x + width / 2, self.y + radius
            self.shapes.append(dot((centre_x, centre_y), radius, UNLIT))
            for index, label in enumerate(group.shown):
                distance, angle = spread * sqrt(index + 0.5), index * GOLDEN_ANGLE
                centre = (centre_x + distance * cos(angle), centre_y + distance * sin(angle))
                if is_labelled:
                    self.bead(centre, bead, label, color_of(number))
                else:
                    self.shapes.append(dot(centre, bead, color_of(number)))
            if not is_labelled:
                self.shapes.append(TextShape(centre_x, centre_y + radius + 9, f"{group.count:,}", DIM, 11, "middle"))
            x, row_height = x + width + GAP, max(row_height, 2 * radius + GAP + (0 if is_labelled else 14))
        self.y += row_height
        self.rest(figure.count - len(figure.groups))

    def stacks(self, figure: StacksFigure) -> None:
        width, height = min(64, INSIDE / max(len(figure.stacks), 1)), 24
        levels = (len(items.shown) + (items.count > len(items.shown)) for _, items in figure.stacks)
        floor = self.y + height * max(figure.levels, *levels, 1)
        colors = _rainbow([label for _, items in figure.stacks for label in items.shown])
        for number, (name, items) in enumerate(figure.stacks):
            left, top = MARGIN + number * width, floor
            middle = left + (width - 4) / 2
            if hidden := items.count - len(items.shown):
                top -= height
                self.fitted((middle, top + height / 2), width - 4, f"+{hidden:,}", DIM)
            for label in reversed(items.shown):
                top -= height
                self.shapes.append(Box(left, top, width - 4, height - 2, colors[label], 3))
                self.fitted((middle, top + height / 2 - 1), width - 8, label, BACKGROUND)
            self.shapes.append(Box(left, floor, width - 4, 2, DIM, 0))
            self.fitted((middle, floor + 14), width - 4, name, DIM)
        self.y = floor + 26
        self.rest(figure.count - len(figure.stacks))

    def lines(self, figure: LinesFigure) -> None:
        left, bottom, right, top = figure.bounds()
        scale = scale_to_fit(right - left, top - bottom, INSIDE - 30, PLOT_HEIGHT - 30)
        if 1 <= max(right - left, top - bottom) < PLOT_HEIGHT / LONGEST_UNIT:
            scale = min(scale, LONGEST_UNIT)
        origin_x = MARGIN + (INSIDE - scale * (right - left)) / 2
        origin_y = self.y + (PLOT_HEIGHT - scale * (top - bottom)) / 2

        def placed(point: Point) -> Point:
            return origin_x + scale * (point[0] - left), origin_y + scale * (top - point[1])

        self.shapes.append(Box(MARGIN, self.y, INSIDE, PLOT_HEIGHT, UNLIT, 6))
        self.shapes += [Stroke([placed(point) for point in path], INK, 1.5) for path in figure.paths]
        if figure.paths:
            self.shapes.append(dot(placed(figure.paths[0][0]), 3, TEXT))
        if figure.marker:
            self.shapes.append(dot(placed(figure.marker), 5, MARKER))
        self.y += PLOT_HEIGHT + GAP / 2

    def table(self, figure: TableFigure) -> None:
        names = max((len(name) for name, _ in figure.rows), default=0)
        entry = min(COLUMNS, names + max((len(value) for _, value in figure.rows), default=0) + 5)
        height = ceil(len(figure.rows) / max(1, min(COLUMNS // entry, ceil(len(figure.rows) / 8))))
        for index, (name, value) in enumerate(figure.rows):
            x = MARGIN + (index // height * entry + names + 1) * FONT_SIZE * ASPECT
            y = self.y + (index % height + 0.5) * LINE_HEIGHT
            self.shapes.append(TextShape(x, y, f"{name}:", color_of(2), FONT_SIZE, "end"))
            self.shapes.append(TextShape(x + GAP, y, clipped(value, COLUMNS - names - 2), TEXT, FONT_SIZE))
        self.y += height * LINE_HEIGHT
        self.rest(figure.count - len(figure.rows))


def _cell_size(figure: PixelsFigure) -> float:
    size = min(LARGEST_CELL, INSIDE / len(figure.rows[0]), TALLEST_BITMAP / len(figure.rows))
    return int(size) or size


def _rainbow(labels: Iterable[str]) -> dict[str, str]:
    order = sorted(set(labels))
    with suppress(ValueError):
        order.sort(key=float)
    tints = (hsv_to_rgb(0.85 * rank / len(order), 0.55, 0.95) for rank in range(len(order)))
    return {
        label: "#" + bytes(int(255 * part) for part in tint).hex() for label, tint in zip(order, tints, strict=True)
    }
