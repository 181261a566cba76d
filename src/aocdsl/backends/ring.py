from __future__ import annotations

from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:
    from .canvas import Canvas

T = TypeVar("T")


class Ring(Generic[T]):
    """Items in a circle, with positions counted from its first."""

    def __init__(self, items: list[T]) -> None:
        self._slots = list(items)
        self._first = 0  # The slot of position 0, so that rotating moves nothing.

    def __len__(self) -> int:
        return len(self._slots)

    def __getitem__(self, position: int) -> T:
        return self._slots[self._slot(position)]

    def __setitem__(self, position: int, item: T) -> None:
        self._slots[self._slot(position)] = item

    def __contains__(self, item: T) -> bool:
        return item in self._slots

    def items(self) -> list[T]:
        """The items in order."""
        return self._slots[self._first :] + self._slots[: self._first]

    def index(self, item: T) -> int:
        """The first position of an item."""
        return self.items().index(item)

    def rotate(self, by: int) -> None:
        """Move every item `by` positions on, so that the last ones come first."""
        if self._slots:
            self._first = (self._first - by) % len(self._slots)

    def swap(self, position: int, other: int) -> None:
        """Exchange the items at two positions."""
        self._exchange(self._slot(position), self._slot(other))

    def swap_items(self, item: T, other: T) -> None:
        """Exchange two items, wherever they are. Each must be in the ring just once."""
        self._exchange(self._slots.index(item), self._slots.index(other))

    def reverse(self, start: int, length: int) -> None:
        """Reverse `length` items from position `start` on, wrapping around."""
        size = len(self._slots)
        if not 0 <= length <= size:
            raise ValueError(f"cannot reverse {length} items in a ring of {size}")
        if length > 1:
            # Counted from the end, so that a span that wraps is one run of indices.
            low = (self._first + start) % size - size
            high = low + length - 1
            slots = self._slots
            while low < high:
                slots[low], slots[high] = slots[high], slots[low]
                low += 1
                high -= 1

    def snapshot(self) -> list[T]:
        return self.items()

    def draw(self, canvas: Canvas) -> None:
        canvas.ring(self.items())

    def _exchange(self, slot: int, other: int) -> None:
        self._slots[slot], self._slots[other] = self._slots[other], self._slots[slot]

    def _slot(self, position: int) -> int:
        size = len(self._slots)
        if not 0 <= position < size:
            raise ValueError(f"there is no position {position}: the ring has positions 0 to {size - 1}")
        return self._first + position - size
