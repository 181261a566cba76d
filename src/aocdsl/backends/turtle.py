from __future__ import annotations

from math import cos, pi, sin, sqrt
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .canvas import Canvas

# Exact, so that a square closes exactly.
COMPASS = [(0.0, 1.0), (1.0, 0.0), (0.0, -1.0), (-1.0, 0.0)]


class Turtle:
    """A pen on a plane, where `x` grows to the right and `y` upwards. Its heading is in degrees, clockwise from up."""

    def __init__(self) -> None:
        self.x = 0.0
        self.y = 0.0
        self.heading = 0.0
        self.pen_down = True
        self.segments: list[tuple[float, float, float, float]] = []  # What was drawn: from x, y to x, y.

    def forward(self, distance: float) -> None:
        """Walk along the heading; backwards if the distance is negative."""
        if self.heading % 90 == 0:
            across, up = COMPASS[int(self.heading // 90) % 4]
        else:
            across, up = sin(self.heading * pi / 180), cos(self.heading * pi / 180)
        self.move_to(self.x + distance * across, self.y + distance * up)

    def turn(self, degrees: float) -> None:
        """Turn clockwise; anticlockwise if the angle is negative."""
        self.face(self.heading + degrees)

    def face(self, degrees: float) -> None:
        """Take a heading."""
        # A tiny negative angle rounds up to 360 the first time.
        self.heading = degrees % 360 % 360

    def move_to(self, x: float, y: float) -> None:
        """Go straight to a point, drawing if the pen is down. The heading stays."""
        if self.pen_down and (x != self.x or y != self.y):
            self.segments.append((self.x, self.y, x, y))
        self.jump_to(x, y)

    def jump_to(self, x: float, y: float) -> None:
        """Go to a point without drawing."""
        self.x = x
        self.y = y

    def clear(self) -> None:
        """Rub out the drawing. The turtle stays where it is."""
        self.segments.clear()

    def length(self) -> float:
        """The length of all that was drawn."""
        total = 0.0
        for x, y, to_x, to_y in self.segments:
            total += sqrt((to_x - x) * (to_x - x) + (to_y - y) * (to_y - y))
        return total

    def bounds(self) -> list[float]:
        """The least x and y of the drawing, then the greatest. Empty if nothing was drawn."""
        if not self.segments:
            return []
        left, bottom, right, top = self.segments[0]
        for x, y, to_x, to_y in self.segments:
            left, right = min(left, x, to_x), max(right, x, to_x)
            bottom, top = min(bottom, y, to_y), max(top, y, to_y)
        return [left, bottom, right, top]

    def draw(self, canvas: Canvas) -> None:
        paths: list[list[tuple[float, float]]] = []
        for x, y, to_x, to_y in self.segments:
            if not paths or paths[-1][-1] != (x, y):
                paths.append([(x, y)])
            paths[-1].append((to_x, to_y))
        # A pen that is parked far away would shrink the drawing to a corner.
        left, bottom, right, top = self.bounds() or (self.x, self.y, self.x, self.y)
        is_near = max(left - self.x, self.x - right, bottom - self.y, self.y - top) <= max(right - left, top - bottom)
        canvas.lines(paths, marker=(self.x, self.y) if is_near else None)
        x, y = round(self.x, 6) + 0.0, round(self.y, 6) + 0.0  # Hides rounding errors, and the sign of a zero.
        canvas.text(f"at ({x:g}, {y:g}), heading {self.heading:g}, pen {'down' if self.pen_down else 'up'}")
