"""Writing a scene as SVG that refers to nothing outside itself."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Mapping
from html import escape

from .figures import BACKGROUND
from .layout import scene_of
from .panels import panels_of
from .raster import bitmap_png
from .shapes import Bitmap, Box, Scene, Shape, Stroke, TextShape

STYLE = f"background:{BACKGROUND};max-width:100%;height:auto;font-family:'DejaVu Sans Mono',Menlo,Consolas,monospace"


def state_html(state: Mapping[str, object]) -> str:
    """A state's picture for Jupyter."""
    return f"<div>{svg(scene_of(panels_of(state, forgiving=True)))}</div>"


def svg(scene: Scene) -> str:
    size = f'width="{scene.width}" height="{scene.height}" viewBox="0 0 {scene.width} {scene.height}"'
    return f'<svg {size} style="{STYLE}">{"".join(map(_element, scene.shapes))}</svg>'


def _element(shape: Shape) -> str:
    match shape:
        case Box(x, y, width, height, color, radius):
            place = f'x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}"'
            return f'<rect {place} rx="{radius:.1f}" fill="{color}"/>'
        case Stroke(points, color, width):
            path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
            return f'<polyline points="{path}" fill="none" stroke="{color}" stroke-width="{width:.1f}"/>'
        case TextShape(x, y, text, color, size, anchor):
            look = f'fill="{color}" font-size="{size}" text-anchor="{anchor}" style="white-space:pre"'
            return f'<text x="{x:.1f}" y="{y + 0.35 * size:.1f}" {look}>{escape(text)}</text>'
        case Bitmap(x, y, cell, rows):
            place = f'x="{x:.0f}" y="{y:.0f}" width="{cell * len(rows[0]):.1f}" height="{cell * len(rows):.1f}"'
            data = b64encode(bitmap_png(shape)).decode()
            return f'<image {place} style="image-rendering:pixelated" href="data:image/png;base64,{data}"/>'
