"""Grid, and the example plugin that stands in for it, against a set of points."""

import random
import runpy

import pytest
from helpers import EXAMPLES

from aocdsl.backends.font import GLYPHS
from aocdsl.backends.grid import Grid

SparseGrid = runpy.run_path(str(EXAMPLES / "sparse_grid.py"))["SparseGrid"]
either_grid = pytest.mark.parametrize("kind", [Grid, SparseGrid])


@either_grid
@pytest.mark.parametrize("seed", range(10))
def test_operations(kind, seed):
    rng = random.Random(seed)
    width, height = rng.randint(1, 9), rng.randint(1, 5)
    grid, lit = kind(width, height), set()
    for _ in range(100):
        x, y, by, on = rng.randrange(width), rng.randrange(height), rng.randint(-20, 20), rng.random() < 0.5
        match rng.randrange(4):
            case 0:
                across, down = rng.randint(0, width - x), rng.randint(0, height - y)
                grid.fill(x, y, across, down, on)
                box = {(x + i, y + j) for i in range(across) for j in range(down)}
                lit = lit | box if on else lit - box
            case 1:
                grid[x, y] = on
                lit = lit | {(x, y)} if on else lit - {(x, y)}
            case 2:
                grid.rotate_row(y, by)
                lit = {((i + by * (j == y)) % width, j) for i, j in lit}
            case 3:
                grid.rotate_column(x, by)
                lit = {(i, (j + by * (i == x)) % height) for i, j in lit}
        assert {(i, j) for i in range(width) for j in range(height) if grid[i, j]} == lit
        assert grid.count() == len(lit)


@pytest.mark.parametrize("seed", range(20))
def test_regions(seed):
    rng, grid, regions = random.Random(seed), Grid(7, 5), []
    for x, y in sorted({(rng.randrange(7), rng.randrange(5)) for _ in range(20)}):
        grid[x, y] = True
        touched = [region for region in regions if any(abs(x - i) + abs(y - j) == 1 for i, j in region)]
        regions = [region for region in regions if region not in touched] + [{(x, y)}.union(*touched)]
    assert grid.regions() == len(regions)


@either_grid
def test_letters(kind):
    grid = kind(5 * len(GLYPHS) + 2, 6)
    for place, glyph in enumerate(GLYPHS):
        for y, row in enumerate(glyph):
            for x, bit in enumerate(f"{row:05b}"):
                grid[5 * place + x, y] = bit == "1"
    assert grid.letters() == "".join(GLYPHS.values()) + "?"
    assert kind(10, 5).letters() == "??"


def test_a_snapshot_is_of_the_cells_however_they_got_there():
    turned, set_directly = Grid(3, 1), Grid(3, 1)
    turned[0, 0] = set_directly[1, 0] = True
    assert turned.snapshot() != set_directly.snapshot()
    turned.rotate_row(0, 1)
    assert turned.snapshot() == set_directly.snapshot()


@either_grid
@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda grid: grid[-1, 0], "no column -1"),
        (lambda grid: grid.rotate_row(2, 1), "no row 2"),
        (lambda grid: grid.rotate_column(3, 1), "no column 3"),
        (lambda grid: grid.fill(1, 0, 3, 1), "does not fit"),
        (lambda grid: type(grid)(0, 1), "cannot be 0 by 1"),
    ],
)
def test_refusals(kind, misuse, message):
    with pytest.raises(ValueError, match=message):
        misuse(kind(3, 2))
