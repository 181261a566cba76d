"""A package beside the file compiles, and its modules run in Python's order."""

import pytest

import aocdsl

FILES = {
    "shapes/__init__.py": "print('shapes')\nfrom . import sizes\nfrom .area import area\nUNIT = sizes.SMALL + 1",
    "shapes/sizes.py": "print(__name__)\nSMALL = 1\nused = []",
    "shapes/area.py": "print('area')\nfrom .sizes import used\ndef area(side):\n  used.append(side)\n  return side**2",
    "shapes/solid/cube.py": (
        "from ..area import area\nfrom .. import UNIT\nprint('cube')\n"
        "class Cube:\n  def __init__(self, side): self.side = side\n  def volume(self): return area(self.side) * UNIT"
    ),
    "shapes/late.py": "print('late')\nNAME = 'late'",
    "clash/__init__.py": "part = 1",
    "clash/part.py": "",
}
CODE = """
import shapes.solid.cube
import shapes.sizes as sizes
from shapes import area
from shapes.solid import cube
on start():
    from shapes import late
    print(area(3), shapes.solid.cube.Cube(2).volume(), shapes.UNIT, sizes.used, late.NAME, shapes.late.NAME)
result made = cube.Cube(5)
"""


def language_of(code, folder):
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    (path := folder / "main.lark").write_text("".join(f"//@ {line}\n" for line in code.splitlines()) + "start:")
    return aocdsl.load(path, trust=True)


def test_a_package(tmp_path, engine):
    run = language_of(CODE, tmp_path).run("", engine=engine)
    assert run.output == "shapes\nshapes.sizes\narea\ncube\nlate\n9 8 2 [3, 2] late late\n"
    assert run.results["made"].volume() == 50


def test_a_variable_with_the_name_of_a_submodule_is_declined(tmp_path):
    language = language_of("import clash\nprint(clash.part)\nimport clash.part", tmp_path)
    with pytest.raises(aocdsl.EngineError, match=r"clash\.part"):
        language.run("", engine="native")
    assert language.run("").output == "1\n"
