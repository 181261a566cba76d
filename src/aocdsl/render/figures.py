"""What a picture is made of: immutable data of bounded size, whose text is safe to show."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass

Point = tuple[float, float]

# The colours of cells, from 1 on, and of groups and stacks.
COLORS = ("#3fb950", "#f2cc60", "#58a6ff", "#ff7b72", "#d2a8ff", "#39c5cf", "#ffa657", "#f778ba")
INK, MARKER = COLORS[:2]
BACKGROUND, UNLIT, DIM, TEXT = "#0d1117", "#1c232d", "#8b949e", "#e6edf3"


@dataclass(frozen=True)
class Labels:
    """The first of some items, and how many there are in all."""

    shown: tuple[str, ...]
    count: int


@dataclass(frozen=True)
class PixelsFigure:
    rows: tuple[bytes, ...]  # All of one length. A cell is 0 for off, or the number of a colour.


@dataclass(frozen=True)
class RingFigure:
    items: Labels


@dataclass(frozen=True)
class GroupsFigure:
    groups: tuple[Labels, ...]
    count: int


@dataclass(frozen=True)
class StacksFigure:
    stacks: tuple[tuple[str, Labels], ...]  # Each name with its items, the top one first.
    count: int
    levels: int = 0  # The height to leave room for, so that an animation holds still.


@dataclass(frozen=True)
class LinesFigure:
    paths: tuple[tuple[Point, ...], ...]
    marker: Point | None
    corners: tuple[Point, ...] = ()  # Further points to keep in view, so that an animation holds still.

    def bounds(self) -> tuple[float, float, float, float]:
        """Left, bottom, right and top."""
        points = [point for path in self.paths for point in path] + ([self.marker] if self.marker else [])
        xs, ys = zip(*[*points, *self.corners] or [(0.0, 0.0)], strict=True)
        return min(xs), min(ys), max(xs), max(ys)


def scale_to_fit(across: float, up: float, width: float, height: float) -> float:
    """The largest scale at which something `across` by `up` fits in `width` by `height`."""
    return min((room / extent for room, extent in ((width, across), (height, up)) if extent > 1e-9), default=1.0)


@dataclass(frozen=True)
class TableFigure:
    rows: tuple[tuple[str, str], ...]
    count: int


@dataclass(frozen=True)
class CaptionFigure:
    text: str


@dataclass(frozen=True)
class ValueFigure:
    """A state that is a plain value, shown beside its name."""

    text: str


Figure = (
    PixelsFigure | RingFigure | GroupsFigure | StacksFigure | LinesFigure | TableFigure | CaptionFigure | ValueFigure
)


@dataclass(frozen=True)
class Panel:
    """One state's picture."""

    name: str
    figures: tuple[Figure, ...]
    weight: int = 0  # What it costs to draw and to keep: about the bytes that all of it would take in a page.


def color_of(index: int) -> str:
    return COLORS[index % len(COLORS)]


def more(count: int) -> str:
    return f"... {count:,} more"


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[: max(0, length - 3)] + "..."


def wrapped(text: str, length: int) -> list[str]:
    return [text] if len(text) <= length else textwrap.wrap(text, length)
