# Axial coordinates: q grows to the east, and r to the north.
HEADINGS = {"n": (0, 1), "ne": (1, 0), "se": (1, -1), "s": (0, -1), "sw": (-1, 0), "nw": (-1, 1)}


class HexWalker:
    """A position on a grid of flat-topped hexagons, starting at the origin."""

    def __init__(self) -> None:
        self.q = 0
        self.r = 0

    def step(self, heading: str, count: int = 1) -> None:
        """Walk towards `n`, `ne`, `se`, `s`, `sw` or `nw`."""
        q, r = HEADINGS[heading]
        self.move(q * count, r * count)

    def move(self, q: int, r: int) -> None:
        """Walk by axial coordinates."""
        self.q += q
        self.r += r

    def distance(self) -> int:
        """The fewest steps back to the origin."""
        return max(abs(self.q), abs(self.r), abs(self.q + self.r))
