"""Scenes as SVG."""

import re
from base64 import b64decode
from io import BytesIO
from xml.etree import ElementTree

from PIL import Image, ImageColor

from aocdsl.render.figures import COLORS, UNLIT
from aocdsl.render.shapes import Bitmap, Scene
from aocdsl.render.svg import svg


def test_a_bitmap_has_a_pixel_for_each_cell():
    text = svg(Scene(100, 100, [Bitmap(0, 0, 10, (b"\0\1\2", b"\3\0\0"))]))
    assert ElementTree.fromstring(text).tag == "{http://www.w3.org/2000/svg}svg"
    image = Image.open(BytesIO(b64decode(re.search('base64,(.*?)"', text)[1]))).convert("RGB")
    assert image.size == (3, 2)
    pixels = [image.getpixel((x, y)) for y in range(2) for x in range(3)]
    assert pixels == [ImageColor.getrgb(color) for color in (UNLIT, *COLORS[:3], UNLIT, UNLIT)]
