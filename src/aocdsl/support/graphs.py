"""Following the edges of a graph."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

Vertex = TypeVar("Vertex", bound=Hashable)


def reachable(starts: Iterable[Vertex], successors: Callable[[Vertex], Iterable[Vertex]]) -> set[Vertex]:
    """The starts, and all that they lead to."""
    found = set(starts)
    pending = list(found)
    while pending:
        new = set(successors(pending.pop())) - found
        found |= new
        pending += new
    return found
