"""The moves of gcode.lark: the shapes of arcs and drilling cycles, and what a row of moves shows about E.

A position is a list of X, Y, Z and E. A plane is three axes: arcs turn from u towards v, and drills point along w.
"""

from math import atan2, ceil, cos, pi, sin, sqrt

TINY = 1e-9  # A length that is only an error of rounding.


class Move:
    def __init__(self, start: list[float], end: list[float], written: float) -> None:
        self.start = start
        self.end = end
        dx, dy, dz = end[0] - start[0], end[1] - start[1], end[2] - start[2]
        self.length = sqrt(dx * dx + dy * dy + dz * dz)
        self.is_across = not abs(dx) + abs(dy) <= TINY  # Whether it moves in X or Y, or may do so.
        self.via: list[list[float]] | None = None  # Points along an arc.
        self.fed = end[3] - start[3]
        self.written = written  # The number after E, which is what it feeds if E is relative.
        self.tool = 0
        self.area = 1.0  # The filament's cross-section, if E is a volume.


class Bead:
    """Filament that is laid without a break."""

    def __init__(self, z: float) -> None:
        self.z = z
        self.level_length = 0.0  # How far it has run at that height.
        self.has_sloped = False


def centre_for_radius(du: float, dv: float, radius: float, turn: int) -> tuple[float, float]:
    """The way to an arc's centre, given the way to its end. A negative radius goes the long way round."""
    aside = sqrt(max(radius * radius / (du * du + dv * dv) - 0.25, 0.0)) * (turn if radius > 0 else -turn)
    return du / 2 - aside * dv, dv / 2 + aside * du


def bend(move: Move, plane: tuple[int, int, int], i: float, j: float, turn: int, turns: float) -> float:
    """Make a move an arc around the point that is `i` and `j` from its start. Give how far off the circle it ends."""
    (u, v, w), start, end = plane, move.start, move.end
    du, dv, rise, radius = end[u] - start[u], end[v] - start[v], end[w] - start[w], sqrt(i * i + j * j)
    # Angles grow in the direction of the turn. An arc that ends where it began is a full circle.
    first = turn * atan2(-j, -i)
    sweep = (turn * atan2(dv - j, du - i) - first) % (2 * pi) if abs(du) + abs(dv) > 1e-6 else 2 * pi
    sweep += 2 * pi * max(turns - 1, 0.0)
    move.length = sqrt(radius * sweep * radius * sweep + rise * rise)
    move.is_across = radius * sweep > TINY
    if move.fed > 0 or move.written > 0:
        # Points at each 64th of a circle take in the four compass points, so the bounds are exact.
        move.via = []
        for n in range(ceil(first * 32 / pi), ceil((first + sweep) * 32 / pi)):
            point = start.copy()
            point[u] += i + radius * cos(turn * n * pi / 32)
            point[v] += j + radius * sin(turn * n * pi / 32)
            point[w] += rise * (n * pi / 32 - first) / sweep
            move.via.append(point)
    return abs(sqrt((du - i) * (du - i) + (dv - j) * (dv - j)) - radius)


def drill_levels(code: float, top: float, bottom: float, peck: float, gap: float) -> list[float]:
    """The levels that a cycle visits in one hole. After a peck, the drill waits a `gap` above what it has cut."""
    levels = [top]
    depth = top - peck
    while code in (73, 83) and depth > bottom:
        levels.append(depth)
        if code == 83:
            levels.append(top)
        levels.append(depth + gap)
        depth -= peck
    levels.append(bottom)
    return levels


def reading_of_e(moves: list[Move], is_absolute_by_default: bool) -> str:
    """Whether moves that were read with an absolute E show it to be "absolute" or "relative", or it could be "either".

    While a printer prints, an absolute E climbs to a new top with each move. A relative E, read in that way, stumbles:
    it stands still, or it falls and then goes on with no move to recover the filament.
    """
    climbs = stumbles = falls = 0
    last = top = 0.0
    for move in moves:
        if move.written == 0 and move.fed == 0:
            continue
        before = move.written - move.fed
        if abs(before - last) > 1e-6:  # G92 has renamed it.
            top = before
        if move.is_across and move.written > 0:
            if move.fed < -TINY:
                falls += 1
            elif move.fed > TINY and before > top - 1e-6:
                climbs += 1
            else:
                stumbles += 1
        last, top = move.written, max(top, move.written)
    if stumbles > max(2 * climbs, 1) and climbs <= falls + 1:
        return "relative"
    if climbs >= 4 * max(stumbles, 1) or (is_absolute_by_default and (stumbles < 2 or falls == 0)):
        return "absolute"
    return "either"
