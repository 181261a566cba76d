"""Recording a run as frames: evenly spaced, and bounded in number and size however long the run is."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

from ..language.tree import Node
from .figures import Caption, Figure, Groups, Lines, Panel, Pixels, Ring, Stacks, Table, Value
from .panels import panels_of

FEWEST_FRAMES = 64
BUDGET = 6_000_000  # For all frames, in about the bytes that they take in a page.
POINT_WEIGHT, LABEL_WEIGHT = 14, 150


class Frame(NamedTuple):
    """The state after some steps, and the last of those steps."""

    step: int
    node: Node | None
    action: str
    panels: tuple[Panel, ...]


class Recording:
    def __init__(self, most_frames: int) -> None:
        self._most = most_frames
        self._frames: list[Frame] = []
        self._stride = 1
        self._step = 0
        self._node: Node | None = None
        self._action = ""

    @property
    def has_begun(self) -> bool:
        return self._step > 0

    def before_step(self, node: Node, action: str, state: Callable[[], Mapping[str, object]]) -> None:
        if self._step % self._stride == 0:
            self._frames.append(frame := self._frame(state()))
            weight = 1 + sum(_weight(figure) for panel in frame.panels for figure in panel.figures)
            if len(self._frames) >= min(self._most, max(FEWEST_FRAMES, BUDGET // weight)):
                del self._frames[1::2]
                self._stride *= 2
        self._step += 1
        self._node, self._action = node, action

    def frames(self, final_state: Mapping[str, object]) -> list[Frame]:
        earlier = [frame for frame in self._frames if frame.step < self._step]
        return _steadied([*earlier, self._frame(final_state)])

    def _frame(self, state: Mapping[str, object]) -> Frame:
        return Frame(self._step, self._node, self._action, panels_of(state))


def _weight(figure: Figure) -> int:
    """What a figure costs to draw and to keep."""
    match figure:
        case Pixels(rows):
            return len(rows) * len(rows[0]) // 2
        case Lines(paths):
            return POINT_WEIGHT * sum(map(len, paths))
        case Ring(items):
            return LABEL_WEIGHT * items.count
        case Groups(groups, count):
            return LABEL_WEIGHT * (count + sum(group.count for group in groups))
        case Stacks(stacks):
            return LABEL_WEIGHT * sum(1 + items.count for _, items in stacks)
        case Table(_, count):
            return LABEL_WEIGHT * count
        case Caption() | Value():
            return LABEL_WEIGHT


def _steadied(frames: list[Frame]) -> list[Frame]:
    """Give a panel's lines one view, and its stacks one floor, throughout."""
    bounds: dict[str, list[tuple[float, float, float, float]]] = {}
    levels: dict[str, int] = {}
    for name, figure in ((each.name, figure) for frame in frames for each in frame.panels for figure in each.figures):
        if isinstance(figure, Lines):
            bounds.setdefault(name, []).append(figure.bounds())
        elif isinstance(figure, Stacks):
            heights = (min(items.count, len(items.shown) + 1) for _, items in figure.stacks)
            levels[name] = max([levels.get(name, 0), *heights])

    def steady(name: str, figure: Figure) -> Figure:
        if isinstance(figure, Lines):
            lefts, bottoms, rights, tops = zip(*bounds[name], strict=True)
            return replace(figure, corners=((min(lefts), min(bottoms)), (max(rights), max(tops))))
        return replace(figure, levels=levels[name]) if isinstance(figure, Stacks) else figure

    def steady_panel(panel: Panel) -> Panel:
        return Panel(panel.name, tuple(steady(panel.name, figure) for figure in panel.figures))

    return [frame._replace(panels=tuple(map(steady_panel, frame.panels))) for frame in frames]
