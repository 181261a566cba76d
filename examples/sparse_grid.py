"""A plugin that stands in for `Grid` when the grid is far too wide to hold every cell.

aocdsl run screen examples/screen.txt --plugin examples/sparse_grid.py --backend Grid=SparseGrid \
    --set width=1000000000 --result part1
"""

from aocdsl.backends.font import GLYPH_HEIGHT, GLYPH_WIDTH, GLYPHS


class SparseGrid:
    """Cells that are on or off, kept as runs: each row is the sorted columns at which it changes, starting off."""

    def __init__(self, width: int, height: int) -> None:
        if width < 1 or height < 1:
            raise ValueError(f"a grid cannot be {width} by {height}")
        self.width = width
        self.height = height
        self._edges: list[list[int]] = [[] for _ in range(height)]

    def __getitem__(self, at: tuple[int, int]) -> bool:
        x, y = at
        self._check(x, y)
        return _count_below(self._edges[y], x + 1) % 2 == 1

    def __setitem__(self, at: tuple[int, int], on: bool) -> None:
        x, y = at
        self._check(x, y)
        _paint(self._edges[y], x, x + 1, on)

    def fill(self, x: int, y: int, width: int, height: int, on: bool = True) -> None:
        """Turn a rectangle on, or off."""
        if min(x, y, width, height) < 0 or x + width > self.width or y + height > self.height:
            raise ValueError(f"{width}x{height} at {x},{y} does not fit a {self.width}x{self.height} grid")
        for row in range(y, y + height):
            _paint(self._edges[row], x, x + width, on)

    def rotate_row(self, y: int, by: int) -> None:
        """Move a row's cells to the right, wrapping around."""
        self._check(0, y)
        by %= self.width
        turned: list[int] = []
        for shift in (by - self.width, by):  # What wraps around comes first.
            for start, stop in self._runs(y):
                _paint(turned, max(start + shift, 0), min(stop + shift, self.width), True)
        self._edges[y] = turned

    def rotate_column(self, x: int, by: int) -> None:
        """Move a column's cells down, wrapping around."""
        column = [self[x, y] for y in range(self.height)]
        for y, on in enumerate(column):
            self[x, (y + by) % self.height] = on

    def count(self) -> int:
        """How many cells are on."""
        return sum(stop - start for y in range(self.height) for start, stop in self._runs(y))

    def letters(self) -> str:
        """Read the grid as capitals, like `Grid`. The text is a fifth as long as the grid is wide."""
        if self.width > 1_000_000:
            raise ValueError(f"a grid {self.width} wide is too wide to read")
        text = ""
        for left in range(0, self.width, GLYPH_WIDTH):
            rows = [0] * GLYPH_HEIGHT
            for y in range(GLYPH_HEIGHT if self.height == GLYPH_HEIGHT else 0):
                for x in range(left, left + GLYPH_WIDTH):
                    rows[y] = 2 * rows[y] + (x < self.width and self[x, y])
            text += GLYPHS.get((rows[0], rows[1], rows[2], rows[3], rows[4], rows[5]), "?")
        return text

    def draw(self, canvas) -> None:
        """The left end. A method that only draws is never compiled."""
        canvas.pixels([[self[x, y] for x in range(min(self.width, 200))] for y in range(min(self.height, 200))])

    def _runs(self, y: int) -> list[tuple[int, int]]:
        edges = self._edges[y]
        return [(edges[index], edges[index + 1]) for index in range(0, len(edges), 2)]

    def _check(self, x: int, y: int) -> None:
        if not 0 <= x < self.width:
            raise ValueError(f"there is no column {x}: the grid has columns 0 to {self.width - 1}")
        if not 0 <= y < self.height:
            raise ValueError(f"there is no row {y}: the grid has rows 0 to {self.height - 1}")


def _paint(edges: list[int], start: int, stop: int, on: bool) -> None:
    """Turn the columns from `start` up to `stop` on or off. An odd number of edges so far means that a row is on."""
    if start < stop:
        first, last = _count_below(edges, start), _count_below(edges, stop + 1)
        edges[first:last] = [start] * (first % 2 != on) + [stop] * (last % 2 != on)


def _count_below(edges: list[int], column: int) -> int:
    low, high = 0, len(edges)
    while low < high:
        middle = (low + high) // 2
        if edges[middle] < column:
            low = middle + 1
        else:
            high = middle
    return low
