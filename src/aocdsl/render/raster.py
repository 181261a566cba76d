"""Painting scenes with Pillow, as a PNG or an animated GIF."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

from .figures import BACKGROUND, COLORS
from .shapes import CELL_PALETTE, SMALLEST_RULED_CELL, Bitmap, Box, Scene, Stroke, TextShape

FONTS = ("DejaVuSansMono.ttf", "Menlo.ttc", "consola.ttf", "LiberationMono-Regular.ttf")
ANCHORS = {"start": "lm", "middle": "mm", "end": "rm"}
GIF_COLORS = 240
SMOOTHING = 2  # Pillow does not smooth edges, so a scene is painted this much too large and then reduced.
ANIMATION_MS, SHORTEST_FRAME_MS, LONGEST_FRAME_MS, LAST_FRAME_MS = 10_000, 40, 600, 2500


def png(scene: Scene) -> bytes:
    return _encoded(_painted(scene, zoom=2), "PNG")


def gif(scenes: Sequence[Scene]) -> bytes:
    height = max(scene.height for scene in scenes)
    scenes = [scene._replace(height=height) for scene in scenes]
    palette = _palette([*scenes[:: len(scenes) // 4 + 1], scenes[-1]])
    first, *rest = (_painted(scene, zoom=1).quantize(palette=palette, dither=Image.Dither.NONE) for scene in scenes)
    pause = min(max(ANIMATION_MS // len(scenes), SHORTEST_FRAME_MS), LONGEST_FRAME_MS)
    return _encoded(
        first, "GIF", save_all=True, append_images=rest, loop=0, duration=[pause] * len(rest) + [LAST_FRAME_MS]
    )


def _palette(scenes: Sequence[Scene]) -> Image.Image:
    """One palette for all frames: colours do not flicker, and a frame stores only what changed."""
    sheet = Image.new("RGB", (scenes[0].width, scenes[0].height * len(scenes)))
    for number, scene in enumerate(scenes):
        sheet.paste(_painted(scene, zoom=1), (0, number * scene.height))
    palette = sheet.quantize(GIF_COLORS, Image.Quantize.FASTOCTREE)
    palette.putpalette(CELL_PALETTE + bytes(palette.getpalette() or [])[: 3 * GIF_COLORS])
    return palette


def _encoded(image: Image.Image, kind: str, **options: object) -> bytes:
    file = BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def _painted(scene: Scene, zoom: int) -> Image.Image:
    zoom *= SMOOTHING
    image = Image.new("RGB", (scene.width * zoom, scene.height * zoom), BACKGROUND)
    pen = ImageDraw.Draw(image)
    for shape in scene.shapes:
        match shape:
            case Box(x, y, width, height, color, radius):
                corners = [round(edge * zoom) for edge in (x, y, x + width, y + height)]
                if 2 * radius >= width:
                    pen.ellipse(corners, color)
                else:
                    pen.rounded_rectangle(corners, radius * zoom, color)
            case Stroke(points, color, width):
                pen.line([(x * zoom, y * zoom) for x, y in points], color, max(1, round(width * zoom)))
            case TextShape(x, y, text, color, size, anchor):
                pen.text((x * zoom, y * zoom), text, color, _font(size * zoom), ANCHORS[anchor])
            case Bitmap(x, y):
                image.paste(_cells(shape, zoom), (round(x) * zoom, round(y) * zoom))
    return image.reduce(SMOOTHING)


def _cells(bitmap: Bitmap, zoom: int) -> Image.Image:
    columns, rows, cell = len(bitmap.rows[0]), len(bitmap.rows), bitmap.cell * zoom
    image = Image.frombytes("P", (columns, rows), b"".join(bitmap.rows))
    image.putpalette(CELL_PALETTE)
    size = (max(1, round(columns * cell)), max(1, round(rows * cell)))
    if bitmap.cell < 1:
        return image.convert("RGB").resize(size, Image.Resampling.BOX)
    image = image.resize(size, Image.Resampling.NEAREST)
    if bitmap.cell >= SMALLEST_RULED_CELL:
        background, step = len(COLORS) + 1, int(cell)
        for x in range(step, size[0] + 1, step):
            image.paste(background, (x - zoom, 0, x, size[1]))
        for y in range(step, size[1] + 1, step):
            image.paste(background, (0, y - zoom, size[0], y))
    return image


@cache
def _font(size: float) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    for name in FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, size, layout_engine=ImageFont.Layout.BASIC)
    return ImageFont.load_default(size)
