"""Writing a scene as SVG that refers to nothing outside itself."""

from __future__ import annotations

import struct
import zlib
from base64 import b64encode
from collections.abc import Mapping
from html import escape

from .figures import BACKGROUND
from .layout import scene_of
from .panels import panels_of
from .shapes import CELL_PALETTE, SMALLEST_RULED_CELL, Bitmap, Box, Scene, Shape, Stroke, TextShape

NAMESPACE = "http://www.w3.org/2000/svg"
STYLE = f"background:{BACKGROUND};max-width:100%;height:auto;font-family:'DejaVu Sans Mono',Menlo,Consolas,monospace"


def state_html(state: Mapping[str, object]) -> str:
    """A state's picture for Jupyter."""
    return f"<div>{svg(scene_of(panels_of(state, forgiving=True)))}</div>"


def svg(scene: Scene) -> str:
    size = f'width="{scene.width}" height="{scene.height}" viewBox="0 0 {scene.width} {scene.height}"'
    return f'<svg xmlns="{NAMESPACE}" {size} style="{STYLE}">{"".join(map(_element, scene.shapes))}</svg>'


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
            look = f'style="image-rendering:{"pixelated" if cell >= 1 else "auto"}"'
            image = f'<image {place} {look} href="data:image/png;base64,{b64encode(_png(rows)).decode()}"/>'
            return image + _rules(shape) if cell >= SMALLEST_RULED_CELL else image


def _rules(bitmap: Bitmap) -> str:
    """A line along the right and the bottom of each cell."""
    left, top, cell = round(bitmap.x), round(bitmap.y), bitmap.cell
    width, height = int(cell * len(bitmap.rows[0])), int(cell * len(bitmap.rows))
    down = "".join(f"M{left + x - 0.5} {top}v{height}" for x in range(int(cell), width + 1, int(cell)))
    across = "".join(f"M{left} {top + y - 0.5}h{width}" for y in range(int(cell), height + 1, int(cell)))
    return f'<path d="{down}{across}" stroke="{BACKGROUND}"/>'


def _png(rows: tuple[bytes, ...]) -> bytes:
    """A pixel for each cell. This does without Pillow, which a playground in a browser lacks."""
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", len(rows[0]), len(rows), 8, 3, 0, 0, 0),  # 8 bits a pixel, from a palette.
        b"PLTE" + CELL_PALETTE,
        b"IDAT" + zlib.compress(b"".join(b"\0" + row for row in rows)),
        b"IEND",
    )
    framed = ((len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)
