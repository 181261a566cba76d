from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .canvas import Canvas

# Axial coordinates: q grows to the east, and r to the north.
HEADINGS = {"n": (0, 1), "ne": (1, 0), "se": (1, -1), "s": (0, -1), "sw": (-1, 0), "nw": (-1, 1)}
LONGEST_TRAIL = 2048


class HexWalker:
    """A position on a grid of flat-topped hexagons, starting at the origin."""

    def __init__(self) -> None:
        self.q = 0
        self.r = 0
        self._trail = [(0, 0)]  # For drawing: the position after every `_stride` moves.
        self._stride = 1
        self._moves_to_mark = 1

    def step(self, heading: str, count: int = 1) -> None:
        """Walk towards `n`, `ne`, `se`, `s`, `sw` or `nw`."""
        q, r = HEADINGS[heading]
        self.move(q * count, r * count)

    def move(self, q: int, r: int) -> None:
        """Walk by axial coordinates."""
        self.q += q
        self.r += r
        self._moves_to_mark -= 1
        if self._moves_to_mark == 0:
            self._mark()

    def distance(self) -> int:
        """The fewest steps back to the origin."""
        return max(abs(self.q), abs(self.r), abs(self.q + self.r))

    def snapshot(self) -> tuple[int, int]:
        return self.q, self.r

    def draw(self, canvas: Canvas) -> None:
        path = [(q * 3**0.5 / 2, r + q / 2) for q, r in [*self._trail, (self.q, self.r)]]
        canvas.lines([path], marker=path[-1])
        canvas.text(f"q = {self.q}, r = {self.r}, distance {self.distance()}")

    def _mark(self) -> None:
        self._trail.append((self.q, self.r))
        if len(self._trail) > LONGEST_TRAIL:
            self._trail = [self._trail[index] for index in range(0, len(self._trail), 2)]
            self._stride *= 2
        self._moves_to_mark = self._stride
