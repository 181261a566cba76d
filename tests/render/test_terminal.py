import re

import pytest
from rich.cells import cell_len

from aocdsl.backends import BUNDLED
from aocdsl.backends.automaton import Automaton
from aocdsl.backends.clocks import Clocks
from aocdsl.backends.graph import Graph
from aocdsl.backends.grid import Grid
from aocdsl.backends.hex_walker import HexWalker
from aocdsl.backends.lcg import Lcg
from aocdsl.backends.memory import Memory
from aocdsl.backends.ring import Ring
from aocdsl.backends.stacks import Stacks
from aocdsl.backends.turtle import Turtle
from aocdsl.render import layout, panels, raster
from aocdsl.render.svg import state_html
from aocdsl.render.terminal import state_text


def shown(value, width=80):
    """The lines of a value's picture, without its name and their indent."""
    return [line[2:] for line in state_text({"it": value}, width, color=False).split("\n")[1:]]


def every_backend(size):
    grid, graph, walker, automaton = Grid(size + 1, size + 1), Graph(), HexWalker(), Automaton(30)
    clocks, memory, stacks, turtle = Clocks(), Memory(), Stacks(size), Turtle()
    for n in range(size):
        grid[n, n] = True
        graph.link(n, n // 7 * 7)
        walker.step("ne" if n % 3 else "s")
        automaton.append(n % 5 == 0)
        clocks.forbid(n + 2, 1)
        memory[f"名前{n}"] = n
        stacks.push(n % 3, n)
        turtle.forward(n)
        turtle.turn(89)
    automaton.advance(size)
    backends = (grid, Ring(list(range(size))), graph, walker, automaton, clocks, memory, stacks, turtle, Lcg(1, 3, 7))
    return {type(backend).__name__: backend for backend in backends}


@pytest.mark.parametrize("size", [0, 1, 30, 600])
def test_every_backend_draws_in_every_medium_and_fits_a_narrow_terminal(size):
    state = every_backend(size)
    assert set(state) == set(BUNDLED)
    for width in (20, 80):
        plain = state_text(state, width, color=False)
        assert max(map(cell_len, plain.split("\n"))) <= width
        assert "\x1b" not in plain
    assert "\x1b[32m" in state_text(state, 80, color=True)
    assert raster.png(layout.scene_of(panels.panels_of(state))).startswith(b"\x89PNG")
    assert all(name in state_html(state) for name in state)


def test_a_grid_shows_its_cells_after_rotation():
    grid = Grid(4, 2)
    grid.fill(0, 0, 2, 1)
    grid.rotate_row(0, 3)
    grid.rotate_column(0, 1)
    assert shown(grid) == ["...#", "#..."]


def test_a_lone_pixel_survives_shrinking():
    grid = Grid(1000, 8)
    grid[0, 0] = True
    assert shown(grid, width=52) == ["⠁", "a dot is 10x10 cells"]


@pytest.mark.parametrize("width", [80, 200])
def test_a_large_blank_grid_is_not_a_blank_screen(width):
    assert shown(Grid(128, 100), width) == ["128x100 cells, all off"]


def test_a_ring_starts_at_position_zero():
    ring = Ring(list("abc"))
    ring.rotate(1)
    assert shown(ring) == ["╭ c a b ╮", "╰───────╯"]


def test_groups_come_largest_first():
    graph = Graph()
    graph.add("x")
    graph.link("a", "b")
    assert shown(graph) == ["2 ● a b", "1 ● x", "nodes: 3, groups: 2"]


def test_stacks_stand_on_their_names():
    stacks = Stacks(3)
    for number, item in ((0, "A"), (0, "B"), (2, "C")):
        stacks.push(number, item)
    assert shown(stacks) == ["[B]", "[A]     [C]", " 0   1   2"]


def test_north_is_up():
    walker = HexWalker()
    walker.step("n")
    assert shown(walker) == ["●", "⡇", "⠁", "q = 0, r = 1, distance 1"]


def test_an_automaton_shows_the_rows_it_has_left_behind():
    automaton = Automaton(90)
    for cell in "..#..":
        automaton.append(cell == "#")
    automaton.advance()
    automaton.advance()
    assert shown(automaton) == ["..#..", ".#.#.", "#...#", "rule 90, generation 2"]


def test_the_parts_of_a_tall_picture_are_packed_alike():
    automaton = Automaton(204)  # Which changes nothing.
    automaton.append(True)
    automaton.advance(200)
    assert shown(automaton)[:-1] == [*"█" * 32, "... 73 more rows", *"█" * 32]


def test_the_times_that_clocks_allow_stand_apart():
    clocks = Clocks()
    clocks.require(20, 1)
    ruled_out, caption, *allowed = shown(clocks)
    assert (ruled_out, caption) == ("#.".ljust(20, "#") * 3, "times 0 to 59 ruled out by periods 20")
    assert allowed == [".#".ljust(20, ".") * 3, "allowed: 1, 21, 41"]


def test_a_plane_of_memory_is_pixels():
    memory = Memory()
    memory[-1, 5] = memory[1, 6] = 1
    assert shown(memory) == ["#..", "..#", "x from -1 to 1, y from 5 to 6"]


def test_backends_in_a_list_are_each_drawn():
    assert state_text({"grids": [Grid(2, 1), Grid(1, 1)]}, 80, False) == "grids[0]\n  ..\ngrids[1]\n  ."


def test_plain_values_are_brief_and_ordered():
    text = state_text({"set": {3, 1}, "dict": {"b": 1, "a": 2}, "huge": 1 << 20_000, "long": [0] * 10**6}, 40, False)
    assert text.split("\n")[:3] == ["set = {1, 3}", "dict = {'b': 1, 'a': 2}", "huge = <an integer of 20,001 bits>"]
    assert len(text) < 200


def test_a_draw_with_another_meaning_is_not_called():
    class Deck:
        def __init__(self):
            self.cards = [1, 2]
            self._seed = 7

        def draw(self, count=1):
            return self.cards.pop()

    assert shown(Deck()) == ["cards: [1, 2]"]


def test_a_failed_draw_falls_back_on_fields():
    class Broken:
        __slots__ = ("level",)

        def draw(self, canvas):
            raise KeyError("ink")

    broken = Broken()
    broken.level = 3
    assert shown(broken) == ["level: 3", "Broken.draw failed: KeyError: 'ink'"]


def test_text_stays_text():
    state = {"ring": Ring(["\x1b[2J", "[red]x", "<b>"]), "word": "\x07<script>"}
    assert r"\x1b[2J  [red]x     <b>" in state_text(state, 80, False)
    assert "\x07" not in state_text(state, 80, True)
    assert set(re.findall(r"<(\w+)", state_html(state))) == {"div", "svg", "text", "rect", "polyline"}
