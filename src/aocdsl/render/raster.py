"""Painting scenes with Pillow, as a PNG or an animated GIF."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

from .figures import BACKGROUND, COLORS, UNLIT
from .shapes import Bitmap, Box, Label, Scene, Stroke

FONTS = ("DejaVuSansMono.ttf", "Menlo.ttc", "consola.ttf", "LiberationMono-Regular.ttf")
ANCHORS = {"start": "lm", "middle": "mm", "end": "rm"}
CELL_PALETTE = bytes.fromhex("".join((UNLIT, *COLORS)).replace("#", ""))
SMALLEST_RULED_CELL = 5
SMOOTHING = 2  # Pillow does not smooth edges, so a scene is painted this much too large and then reduced.
ANIMATION_MS, SHORTEST_FRAME_MS, LONGEST_FRAME_MS, LAST_FRAME_MS = 10_000, 40, 600, 2500


def png(scene: Scene) -> bytes:
    return _encoded(_painted(scene, zoom=2), "PNG")


def gif(scenes: Sequence[Scene]) -> bytes:
    height = max(scene.height for scene in scenes)
    images = (_painted(scene._replace(height=height), zoom=1) for scene in scenes)
    first, *rest = (image.quantize(255, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE) for image in images)
    pause = min(max(ANIMATION_MS // len(scenes), SHORTEST_FRAME_MS), LONGEST_FRAME_MS)
    return _encoded(
        first, "GIF", save_all=True, append_images=rest, loop=0, duration=[pause] * len(rest) + [LAST_FRAME_MS]
    )


def bitmap_png(bitmap: Bitmap) -> bytes:
    return _encoded(_cells(bitmap, zoom=1), "PNG")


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
            case Label(x, y, text, color, size, anchor):
                pen.text((x * zoom, y * zoom), text, color, _font(size * zoom), ANCHORS[anchor])
            case Bitmap(x, y):
                image.paste(_cells(shape, zoom), (round(x) * zoom, round(y) * zoom))
    return image.reduce(SMOOTHING)


def _cells(bitmap: Bitmap, zoom: int) -> Image.Image:
    columns, rows, cell = len(bitmap.rows[0]), len(bitmap.rows), bitmap.cell * zoom
    image = Image.frombytes("P", (columns, rows), b"".join(bitmap.rows))
    image.putpalette(CELL_PALETTE + bytes.fromhex(BACKGROUND[1:]))
    size = (max(1, round(columns * cell)), max(1, round(rows * cell)))
    if bitmap.cell < 1:
        return image.convert("RGB").resize(size, Image.Resampling.BOX)
    image = image.resize(size, Image.Resampling.NEAREST)
    if bitmap.cell >= SMALLEST_RULED_CELL:
        background, step = len(CELL_PALETTE) // 3, int(cell)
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
