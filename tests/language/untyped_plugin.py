"""Backends with few annotations or none."""

import collections
from typing import ClassVar

tickets = 0


class Bag:
    def __init__(self):
        self.counts = collections.Counter()

    def add(self, item, *, times=1):
        self.counts[item] += times

    def most_common(self):
        return self.counts.most_common()

    def __iter__(self):
        return iter(self.counts)

    def __len__(self):
        return len(self.counts)


class HalfTyped:
    def __init__(self) -> None:
        self.total = 0

    def add(self, n: int) -> None:
        try:
            self.total += n
        finally:
            pass

    def digits(self) -> int:
        return len(str(self.total))


class Late:
    def see(self, n: int) -> None:
        self.last = n


class Shared:
    everything: ClassVar = [0]

    def see(self, n: int) -> None:
        if self.everything == [0]:
            self.everything.clear()
        self.everything.append(n)


class Ticket:
    def take(self) -> None:
        global tickets
        tickets += 1

    def issued(self) -> int:
        return tickets


class Dial:
    def __init__(self):
        self.face = collections.deque(range(7))
        self.turns = 0

    def turn(self, by):
        self.face.rotate(by)
        self.turns += 1


class DialWithSnapshot(Dial):
    def snapshot(self):
        return self.face  # Not a copy.
