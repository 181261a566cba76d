from __future__ import annotations

from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:
    from .canvas import Canvas

T = TypeVar("T")

FEWEST_FOR_A_TABLE = 1024
TABLE_PER_NODE = 8


class Graph(Generic[T]):
    """Nodes joined by undirected links, kept as the groups that they form (a union-find forest)."""

    def __init__(self) -> None:
        self._nodes: list[T] = []  # By their numbers.
        # A large graph is mostly waiting for memory, so nodes that are small integers find their numbers in a list.
        self._table: list[int] = []
        self._numbers: dict[T, int] = {}
        self._parents: list[int] = []  # A group's root holds minus its size.
        self._group_count = 0

    def __len__(self) -> int:
        return len(self._parents)

    def __contains__(self, node: T) -> bool:
        return self._find(node) >= 0

    def add(self, node: T) -> None:
        """Add a node, if it is new."""
        if node not in self:
            self._new_number(node)

    def link(self, node: T, other: T) -> None:
        """Join two nodes, adding them if they are new."""
        if (one := self._find(node)) < 0:
            one = self._new_number(node)
        if (two := self._find(other)) < 0:
            two = self._new_number(other)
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
        for number, node in enumerate(self._nodes):
            members.setdefault(self._root(number), []).append(node)
        return list(members.values())

    def draw(self, canvas: Canvas) -> None:
        largest_first = sorted(self.groups(), key=len, reverse=True)
        canvas.groups(largest_first)
        canvas.text(f"nodes: {len(self):,}, groups: {self._group_count:,}")

    def _find(self, node: T) -> int:
        key = hash(node)  # Whatever equals a small integer has that for its hash.
        return self._table[key] if 0 <= key < len(self._table) and node == key else self._numbers.get(node, -1)

    def _file(self, node: T, number: int) -> None:
        key = hash(node)
        if 0 <= key < len(self._table) and node == key:
            self._table[key] = number
        else:
            self._numbers[node] = number

    def _new_number(self, node: T) -> int:
        number = len(self._nodes)
        if number >= FEWEST_FOR_A_TABLE and not number & (number - 1):
            self._widen_table(TABLE_PER_NODE * number)
        self._file(node, number)
        self._nodes.append(node)
        self._parents.append(-1)
        self._group_count += 1
        return number

    def _widen_table(self, size: int) -> None:
        """Grow the table of small integers, unless no node would move into it."""
        numbers = self._numbers
        if any(0 <= hash(node) < size for node in numbers):
            self._table += [-1] * (size - len(self._table))
            self._numbers = {}
            for node, number in numbers.items():
                self._file(node, number)

    def _root_of(self, node: T) -> int:
        if node not in self:
            raise ValueError(f"the graph has no node {node}")
        return self._root(self._find(node))

    def _root(self, number: int) -> int:
        while self._parents[number] >= 0:
            number = self._parents[number]
        return number
