from __future__ import annotations

from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:
    from .canvas import Canvas

T = TypeVar("T")


class Graph(Generic[T]):
    """Nodes joined by undirected links, kept as the groups that they form (a union-find forest)."""

    def __init__(self) -> None:
        self._numbers: dict[T, int] = {}
        self._parents: list[int] = []  # A group's root holds minus its size.
        self._group_count = 0

    def __len__(self) -> int:
        return len(self._parents)

    def __contains__(self, node: T) -> bool:
        return node in self._numbers

    def add(self, node: T) -> None:
        """Add a node, if it is new."""
        self._number(node)

    def link(self, node: T, other: T) -> None:
        """Join two nodes, adding them if they are new."""
        one, two = self._number(node), self._number(other)
        larger, smaller = self._root(one), self._root(two)
        if one != larger:  # The next search from it will be shorter.
            self._parents[one] = larger
        if two != smaller:
            self._parents[two] = smaller
        if larger != smaller:
            if self._parents[larger] > self._parents[smaller]:
                larger, smaller = smaller, larger
            self._parents[larger] += self._parents[smaller]
            self._parents[smaller] = larger
            self._group_count -= 1

    def connected(self, node: T, other: T) -> bool:
        """Whether a path joins two nodes."""
        return self._root_of(node) == self._root_of(other)

    def group_size(self, node: T) -> int:
        """How many nodes are in a node's group, itself included."""
        return -self._parents[self._root_of(node)]

    def group_count(self) -> int:
        """How many groups there are."""
        return self._group_count

    def groups(self) -> list[list[T]]:
        """The nodes of each group, in the order they were added."""
        members: dict[int, list[T]] = {}
        for node, number in self._numbers.items():
            members.setdefault(self._root(number), []).append(node)
        return list(members.values())

    def draw(self, canvas: Canvas) -> None:
        largest_first = sorted(self.groups(), key=len, reverse=True)
        canvas.groups(largest_first)
        canvas.text(f"nodes: {len(self):,}, groups: {self._group_count:,}")

    def _number(self, node: T) -> int:
        number = self._numbers.setdefault(node, len(self._parents))
        if number == len(self._parents):
            self._parents.append(-1)
            self._group_count += 1
        return number

    def _root_of(self, node: T) -> int:
        if node not in self._numbers:
            raise ValueError(f"the graph has no node {node}")
        return self._root(self._numbers[node])

    def _root(self, number: int) -> int:
        while self._parents[number] >= 0:
            number = self._parents[number]
        return number
