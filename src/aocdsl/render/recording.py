"""Recording a run as frames: evenly spaced, and bounded in number and size however long the run is."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

from ..grammar.tree import Node
from .figures import Figure, LinesFigure, Panel, Point, StacksFigure
from .panels import panels_of

FEWEST_FRAMES = 8
SHORT_RUN = 64  # A run of so few steps gets ten times the budget, to be shown in full.
BUDGET = 6_000_000  # For all frames, in the units of `Panel.weight`.


class AnimationFrame(NamedTuple):
    """The state after some steps, and the last of those steps."""

    step: int
    node: Node | None
    action: str
    panels: tuple[Panel, ...]


class Recording:
    def __init__(self, most_frames: int) -> None:
        self._most = most_frames
        self._frames: list[AnimationFrame] = []
        self._stride = 1
        self._step = 0
        self._node: Node | None = None
        self._action = ""

    def before_step(self, node: Node, action: str, state: Callable[[], Mapping[str, object]]) -> None:
        if self._step % self._stride == 0:
            self._frames.append(frame := self._frame(state()))
            weight = 1 + sum(panel.weight for panel in frame.panels)
            affordable = max(FEWEST_FRAMES, min(SHORT_RUN, 10 * BUDGET // weight), BUDGET // weight)
            if len(self._frames) >= min(self._most, affordable):
                del self._frames[1::2]
                self._stride *= 2
        self._step += 1
        self._node, self._action = node, action

    def frames(self, final_state: Mapping[str, object]) -> list[AnimationFrame]:
        earlier = [frame for frame in self._frames if frame.step < self._step]
        return _steadied([*earlier, self._frame(final_state)])

    def _frame(self, state: Mapping[str, object]) -> AnimationFrame:
        return AnimationFrame(self._step, self._node, self._action, panels_of(state))


def _steadied(frames: list[AnimationFrame]) -> list[AnimationFrame]:
    """Keep an animation still: each panel's lines get the same view in every frame, and its stacks the same height."""
    plots: dict[str, list[LinesFigure]] = {}
    levels: dict[str, int] = {}
    for name, figure in ((each.name, figure) for frame in frames for each in frame.panels for figure in each.figures):
        if isinstance(figure, LinesFigure):
            plots.setdefault(name, []).append(figure)
        elif isinstance(figure, StacksFigure):
            heights = (min(items.count, len(items.shown) + 1) for _, items in figure.stacks)
            levels[name] = max([levels.get(name, 0), *heights])
    views = {name: _view_of(figures) for name, figures in plots.items()}

    def steady(name: str, figure: Figure) -> Figure:
        if isinstance(figure, LinesFigure):
            return replace(figure, corners=views[name])
        return replace(figure, levels=levels[name]) if isinstance(figure, StacksFigure) else figure

    def steady_panel(panel: Panel) -> Panel:
        return Panel(panel.name, tuple(steady(panel.name, figure) for figure in panel.figures))

    return [frame._replace(panels=tuple(map(steady_panel, frame.panels))) for frame in frames]


def _view_of(plots: list[LinesFigure]) -> tuple[Point, Point]:
    """The corners around all that is ever drawn. Where a marker stood before that does not count."""
    drawn = [plot for plot in plots if plot.paths] or plots
    lefts, bottoms, rights, tops = zip(*(plot.bounds() for plot in drawn), strict=True)
    return (min(lefts), min(bottoms)), (max(rights), max(tops))
