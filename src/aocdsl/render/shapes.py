"""What images and SVG are both painted from. Sizes are in pixels, and y grows downwards."""

from __future__ import annotations

from typing import Literal, NamedTuple

from .figures import BACKGROUND, COLORS, UNLIT, Point

CELL_PALETTE = bytes.fromhex("".join((UNLIT, *COLORS, BACKGROUND)).replace("#", ""))  # For the rows of a `Bitmap`.
SMALLEST_RULED_CELL = 5  # Cells of this size have a line between them.


class Box(NamedTuple):
    """A filled rectangle with round corners. A square that is rounded enough is a dot."""

    x: float
    y: float
    width: float
    height: float
    color: str
    radius: float


class Stroke(NamedTuple):
    points: list[Point]
    color: str
    width: float


class TextShape(NamedTuple):
    """One line of text, centred on `y`."""

    x: float
    y: float
    text: str
    color: str
    size: float
    anchor: Literal["start", "middle", "end"] = "start"


class Bitmap(NamedTuple):
    x: float
    y: float
    cell: float  # A whole number, unless the cells are smaller than pixels.
    rows: tuple[bytes, ...]


Shape = Box | Stroke | TextShape | Bitmap


class Scene(NamedTuple):
    width: int
    height: int
    shapes: list[Shape]


def dot(centre: Point, radius: float, color: str) -> Box:
    return Box(centre[0] - radius, centre[1] - radius, 2 * radius, 2 * radius, color, radius)
