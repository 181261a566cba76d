"""What is kept for the sake of pictures stays small, and changes no answer."""

from itertools import pairwise

import pytest

import aocdsl
from aocdsl.backends.automaton import Automaton
from aocdsl.backends.grid import Grid
from aocdsl.backends.hex_walker import LONGEST_TRAIL, HexWalker
from aocdsl.backends.turtle import Turtle
from aocdsl.render.panels import panels_of
from aocdsl.render.recording import Recording

LAPS = """
//@ state walker = HexWalker()
start: lap
lap: "lap"
//@ on start(lap: Block): repeat(lap, 10**12); walker.step("n")
//@ on lap(): walker.step("ne"); walker.step("sw")
//@ result distance = walker.distance()
"""


def figure_of(backend):
    return panels_of({"it": backend})[0].figures[0]


def test_a_trail_is_thinned_evenly_and_keeps_both_ends():
    walker = HexWalker()
    for _ in range(20_001):
        walker.step("n")
    [path] = figure_of(walker).paths
    assert len(path) <= LONGEST_TRAIL + 1
    assert (path[0], path[-1]) == ((0, 0), (0, 20_001))
    assert {b[1] - a[1] for a, b in pairwise(path[:-1])} == {16}


def test_a_trail_does_not_hide_a_cycle(engine):
    run = aocdsl.loads(LAPS).run("lap", engine=engine, max_steps=10_000)
    assert (run.results["distance"], run.engine) == (1, engine)


def test_a_wide_automaton_is_drawn_as_it_really_was():
    automaton, rows = Automaton(30), []
    for index in range(1500):
        automaton.append(index % 7 == 0 or index % 11 == 0)
    for _ in range(130):
        rows.append(bytes(automaton[index] for index in range(1024)))
        automaton.advance()
    assert list(figure_of(automaton).rows) == rows[:127]


@pytest.mark.parametrize("generations", [128, 563, 1700])
def test_an_automaton_shows_its_first_and_its_latest_rows(generations):
    automaton, rows = Automaton(30), []
    for index in range(70):
        automaton.append(index == 35)
    for _ in range(generations):
        rows.append(bytes(automaton[index] for index in range(70)))
        automaton.advance()
    first, gap, latest, _ = panels_of({"it": automaton})[0].figures
    assert (list(first.rows), list(latest.rows[:-1])) == (rows[:64], rows[-63:])
    assert gap.text == f"... {generations - 127:,} more rows"


def test_a_square_drawn_over_and_over_is_kept_once():
    turtle = Turtle()
    for _ in range(8000):
        turtle.forward(1)
        turtle.turn(90)
    [path] = figure_of(turtle).paths
    assert path[-5:] == ((0, 0), (0, 1), (1, 1), (1, 0), (0, 0))
    assert len(path) < 8


def test_a_drawing_fills_its_frames_however_far_away_the_pen_begins_and_ends():
    turtle, recording = Turtle(), Recording(100)
    for move, x, y in ((turtle.jump_to, 100, 100), (turtle.move_to, 110, 105), (turtle.jump_to, 0, 0)):
        recording.before_step(None, "act", lambda: {"turtle": turtle})
        move(x, y)
    plots = [frame.panels[0].figures[0] for frame in recording.frames({"turtle": turtle})]
    assert [plot.marker for plot in plots] == [(0, 0), (100, 100), (110, 105), None]
    assert {plot.bounds() for plot in plots[1:]} == {(100, 100, 110, 105)}


def recorded(steps, state):
    recording = Recording(100)
    for _ in range(steps):
        recording.before_step(None, "act", lambda: state)
    return [frame.step for frame in recording.frames(state)]


def test_a_short_run_has_every_frame_and_a_long_one_is_sampled():
    assert recorded(99, {"n": 1}) == list(range(100))
    assert recorded(10_000, {"n": 1}) == [*range(0, 10_000, 128), 10_000]


def test_a_large_state_gets_fewer_frames():
    assert len(recorded(99, {"grid": Grid(500, 500)})) < 64


def test_a_run_and_its_state_show_in_a_notebook(engine):
    run = aocdsl.loads(LAPS).run("lap", engine=engine)
    assert run._repr_html_() == run.state._repr_html_()
    assert "q = 0, r = 1, distance 1</text>" in run._repr_html_()
