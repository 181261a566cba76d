from __future__ import annotations

from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:
    from .canvas import Canvas

K = TypeVar("K")

MOST_CELLS_DRAWN = 1 << 22


class Memory(Generic[K]):
    """Integer cells that start at zero: registers by name, a tape by position, a plane by coordinates."""

    def __init__(self) -> None:
        self._cells: dict[K, int] = {}

    def __getitem__(self, key: K) -> int:
        return self._cells.get(key, 0)

    def __setitem__(self, key: K, value: int) -> None:
        self._cells[key] = value

    def __contains__(self, key: K) -> bool:
        return key in self._cells

    def __len__(self) -> int:
        return len(self._cells)

    def keys(self) -> list[K]:
        """The cells that have been written, in the order of their first writing."""
        return list(self._cells)

    def values(self) -> list[int]:
        """What those cells hold."""
        return list(self._cells.values())

    def clear(self) -> None:
        """Forget every cell."""
        self._cells.clear()

    def draw(self, canvas: Canvas) -> None:
        """A plane as pixels, with y downwards, and anything else as a table."""
        cells: dict[Any, int] = self._cells
        if cells and all(type(key) is tuple and list(map(type, key)) == [int, int] for key in cells):
            (left, right), (top, bottom) = ((min(axis), max(axis)) for axis in zip(*cells, strict=True))
            if (right - left + 1) * (bottom - top + 1) <= MOST_CELLS_DRAWN:
                rows = [[0] * (right - left + 1) for _ in range(top, bottom + 1)]
                for (x, y), value in cells.items():
                    rows[y - top][x - left] = value
                canvas.pixels(rows)
                canvas.text(f"x from {left} to {right}, y from {top} to {bottom}")
                return
        if cells:
            canvas.table(dict(sorted(cells.items())))
