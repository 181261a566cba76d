from __future__ import annotations

from typing import TYPE_CHECKING

from .font import GLYPH_HEIGHT, GLYPH_WIDTH, GLYPHS

if TYPE_CHECKING:
    from .canvas import Canvas


class Grid:
    """A rectangle of cells that are on or off. Column `x` counts from the left and row `y` from the top."""

    def __init__(self, width: int, height: int) -> None:
        if width < 1 or height < 1:
            raise ValueError(f"a grid cannot be {width} by {height}")
        self.width = width
        self.height = height
        self._cells = [False] * (width * height)
        self._turns = [0] * height  # Where in its row each row's first cell is, so that rotating moves nothing.

    def __getitem__(self, at: tuple[int, int]) -> bool:
        self._check(at[0], at[1])
        return self._cells[self._index(at[0], at[1])]

    def __setitem__(self, at: tuple[int, int], on: bool) -> None:
        self._check(at[0], at[1])
        self._cells[self._index(at[0], at[1])] = on

    def fill(self, x: int, y: int, width: int, height: int, on: bool = True) -> None:
        """Turn a rectangle on, or off."""
        if min(x, y, width, height) < 0 or x + width > self.width or y + height > self.height:
            raise ValueError(f"{width}x{height} at {x},{y} does not fit a {self.width}x{self.height} grid")
        for row in range(y, y + height):
            for column in range(x, x + width):
                self._cells[self._index(column, row)] = on

    def rotate_row(self, y: int, by: int) -> None:
        """Move a row's cells to the right, wrapping around."""
        self._check(0, y)
        self._turns[y] = (self._turns[y] - by) % self.width

    def rotate_column(self, x: int, by: int) -> None:
        """Move a column's cells down, wrapping around."""
        self._check(x, 0)
        column = [self._cells[self._index(x, y)] for y in range(self.height)]
        by %= self.height
        for y in range(self.height):
            self._cells[self._index(x, y)] = column[y - by]

    def count(self) -> int:
        """How many cells are on."""
        return self._cells.count(True)

    def regions(self) -> int:
        """How many groups of cells are on, joined by their sides."""
        unseen = [self[x, y] for y in range(self.height) for x in range(self.width)]
        regions = 0
        for seed in range(len(unseen)):
            regions += unseen[seed]
            frontier = [seed]
            while frontier:
                cell = frontier.pop()
                if 0 <= cell < len(unseen) and unseen[cell]:
                    unseen[cell] = False
                    frontier.append(cell - self.width)
                    frontier.append(cell + self.width)
                    if cell % self.width > 0:
                        frontier.append(cell - 1)
                    if cell % self.width < self.width - 1:
                        frontier.append(cell + 1)
        return regions

    def letters(self) -> str:
        """Read the grid as capitals in cells five wide and six high, with `?` for a cell that shows none."""
        text = ""
        for left in range(0, self.width, GLYPH_WIDTH):
            rows = [self._glyph_row(left, y) for y in range(GLYPH_HEIGHT)]
            glyph = (rows[0], rows[1], rows[2], rows[3], rows[4], rows[5])
            text += GLYPHS.get(glyph, "?") if self.height == GLYPH_HEIGHT else "?"
        return text

    def snapshot(self) -> list[bool]:
        return [self._cells[self._index(x, y)] for y in range(self.height) for x in range(self.width)]

    def draw(self, canvas: Canvas) -> None:
        rows = (self._cells[start : start + self.width] for start in range(0, len(self._cells), self.width))
        canvas.pixels(row[turn:] + row[:turn] for row, turn in zip(rows, self._turns, strict=True))

    def _glyph_row(self, left: int, y: int) -> int:
        bits = 0
        for x in range(left, left + GLYPH_WIDTH):
            bits = 2 * bits + (x < self.width and y < self.height and self[x, y])
        return bits

    def _index(self, x: int, y: int) -> int:
        turned = x + self._turns[y]
        return y * self.width + (turned - self.width if turned >= self.width else turned)

    def _check(self, x: int, y: int) -> None:
        if not 0 <= x < self.width:
            raise ValueError(f"there is no column {x}: the grid has columns 0 to {self.width - 1}")
        if not 0 <= y < self.height:
            raise ValueError(f"there is no row {y}: the grid has rows 0 to {self.height - 1}")
