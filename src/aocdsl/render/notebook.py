"""A state as HTML, for Jupyter."""

from __future__ import annotations

from collections.abc import Mapping

from .layout import scene_of
from .panels import panels_of
from .svg import svg


def state_html(state: Mapping[str, object]) -> str:
    return f"<div>{svg(scene_of(panels_of(state, forgiving=True)))}</div>"
