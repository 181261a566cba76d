from typing import Generic, TypeVar

K = TypeVar("K")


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
