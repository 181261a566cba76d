from __future__ import annotations

from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:
    from .canvas import Canvas

T = TypeVar("T")


class Stacks(Generic[T]):
    """Numbered stacks of items. The first `count` are there from the start, numbered from 0."""

    def __init__(self, count: int = 0) -> None:
        self._stacks: dict[int, list[T]] = {}  # Each from bottom to top.
        for number in range(count):
            self.add(number)

    def __len__(self) -> int:
        return len(self._stacks)

    def __contains__(self, number: int) -> bool:
        return number in self._stacks

    def add(self, number: int) -> None:
        """Add an empty stack, if its number is new."""
        if number not in self._stacks:
            self._stacks[number] = []

    def numbers(self) -> list[int]:
        """The stacks' numbers, in the order they were added."""
        return list(self._stacks)

    def items(self, number: int) -> list[T]:
        """A stack's items, from bottom to top."""
        return self._holding(number, 0).copy()

    def height(self, number: int) -> int:
        """How many items a stack holds."""
        return len(self._holding(number, 0))

    def push(self, number: int, item: T) -> None:
        """Put an item on top of a stack."""
        self._holding(number, 0).append(item)

    def pop(self, number: int) -> T:
        """Take a stack's top item."""
        return self._holding(number, 1).pop()

    def top(self, number: int) -> T:
        """A stack's top item, which stays."""
        return self._holding(number, 1)[-1]

    def tops(self) -> list[T]:
        """The top item of every stack that has one."""
        return [stack[-1] for stack in self._stacks.values() if stack]

    def move(self, count: int, origin: int, target: int, together: bool = False) -> None:
        """Move the top `count` items: one at a time, which reverses them, or all together."""
        if count < 0:
            raise ValueError(f"cannot move {count} items")
        giver, taker = self._holding(origin, count), self._holding(target, 0)
        if origin != target:
            lifted = [giver.pop() for _ in range(count)]
            if together:
                lifted.reverse()
            taker.extend(lifted)

    def draw(self, canvas: Canvas) -> None:
        if self._stacks:
            canvas.stacks(self._stacks)

    def _holding(self, number: int, count: int) -> list[T]:
        if number not in self._stacks:
            raise ValueError(f"there is no stack {number}")
        stack = self._stacks[number]
        if len(stack) < count:
            raise ValueError(f"cannot take {count} from stack {number}, which holds {len(stack)}")
        return stack
