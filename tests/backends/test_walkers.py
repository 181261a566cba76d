"""HexWalker against a search of the grid, and Turtle against complex numbers."""

import cmath
import math
import random

import pytest

from aocdsl.backends.hex_walker import HexWalker
from aocdsl.backends.turtle import Turtle

# In columns and half rows, which is not how the walker counts.
STEPS = {"n": 2j, "ne": 1 + 1j, "se": 1 - 1j, "s": -2j, "sw": -1 - 1j, "nw": -1 + 1j}


def test_hex_distance_is_the_fewest_steps():
    fewest = {0: 0}
    for distance in range(1, 17):
        fewest = {place + step: distance for place in fewest for step in STEPS.values()} | fewest
    rng = random.Random(0)
    for _ in range(100):
        walker, place = HexWalker(), 0
        for heading in rng.choices(list(STEPS), k=8):
            count = rng.randint(-2, 2)
            walker.step(heading, count)
            place += count * STEPS[heading]
            assert walker.distance() == fewest[place]
        walker.move(-walker.q, -walker.r)
        assert walker.distance() == 0


@pytest.mark.parametrize("seed", range(10))
def test_turtle(seed):
    rng, turtle = random.Random(seed), Turtle()
    place, heading, lines = 0j, 1j, []
    for _ in range(50):
        degrees, distance = rng.choice([90, -90, 45, -405, rng.uniform(-400, 400)]), rng.uniform(-9, 9)
        turtle.pen_down = rng.random() < 0.7
        turtle.turn(degrees)
        turtle.forward(distance)
        heading *= cmath.rect(1, -math.radians(degrees))
        lines += [(place, place + distance * heading)] * turtle.pen_down
        place += distance * heading
    xs, ys = [end.real for line in lines for end in line], [end.imag for line in lines for end in line]
    assert complex(turtle.x, turtle.y) == pytest.approx(place)
    assert len(turtle.segments) == len(lines)
    assert turtle.length() == pytest.approx(sum(abs(end - start) for start, end in lines))
    assert turtle.bounds() == pytest.approx([min(xs), min(ys), max(xs), max(ys)])


def test_right_angles_are_exact():
    turtle = Turtle()
    for _ in range(4):
        turtle.forward(0.1)
        turtle.turn(-90)
    assert (turtle.x, turtle.y, turtle.heading) == (0, 0, 0)
    turtle.face(-1e-20)
    assert turtle.heading == 0


def test_a_turtle_draws_only_when_it_moves():
    turtle = Turtle()
    turtle.jump_to(1, 1)
    turtle.move_to(1, 1)
    turtle.move_to(4, 5)
    assert turtle.segments == [(1, 1, 4, 5)]
    turtle.clear()
    assert (turtle.bounds(), turtle.length(), turtle.x) == ([], 0, 4)
