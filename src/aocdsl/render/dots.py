"""Pixels and lines at a terminal's resolution: shrunk to fit, and packed eight to a Braille character."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from math import ceil

from .figures import LinesFigure, Point, scale_to_fit

BRAILLE = 0x2800
DOT_BITS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))  # By row, then column.
LONGEST_UNIT = 8  # In dots, so that one short step does not fill the terminal.


def shrunk(rows: Sequence[bytes], factor: int) -> list[bytes]:
    """One cell for each square, on if it is at least as full as the whole: sparse and dense pictures both survive."""
    width = len(rows[0])
    fullness = 1 - sum(row.count(0) for row in rows) / (width * len(rows))
    smaller = []
    for top in range(0, len(rows), factor):
        band = rows[top : top + factor]
        squares = (b"".join(row[left : left + factor] for row in band) for left in range(0, width, factor))
        smaller.append(bytes(any(square) and 1 - square.count(0) / len(square) >= fullness for square in squares))
    return smaller


def braille(rows: Sequence[bytes | bytearray]) -> list[str]:
    lines = []
    for top in range(0, len(rows), 4):
        codes = [0] * ceil(len(rows[0]) / 2)
        for bits, row in zip(DOT_BITS, rows[top : top + 4], strict=False):
            for x, cell in enumerate(row):
                if cell:
                    codes[x // 2] |= bits[x % 2]
        lines.append("".join(chr(BRAILLE + code) if code else " " for code in codes))
    return lines


def plot(figure: LinesFigure, columns: int, lines: int) -> tuple[list[str], tuple[int, int] | None]:
    """Lines of Braille within a size, and the column and line of the marker."""
    left, bottom, right, top = figure.bounds()
    scale = scale_to_fit(right - left, top - bottom, 2 * columns - 1, 4 * lines - 1)
    if max(right - left, top - bottom) >= 1:
        scale = min(scale, LONGEST_UNIT)

    def dot(point: Point) -> tuple[int, int]:
        return round((point[0] - left) * scale), round((top - point[1]) * scale)

    last_x, last_y = dot((right, bottom))
    rows = [bytearray(last_x + 1) for _ in range(last_y + 1)]
    for path in figure.paths:
        for (x, y), (to_x, to_y) in pairwise(map(dot, (path[0], *path))):
            steps = max(abs(to_x - x), abs(to_y - y), 1)
            for step in range(steps + 1):
                rows[y + round((to_y - y) * step / steps)][x + round((to_x - x) * step / steps)] = 1
    marker = dot(figure.marker) if figure.marker else None
    return braille(rows), marker and (marker[0] // 2, marker[1] // 4)
