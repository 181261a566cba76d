"""An attribute's name may come from Python."""

from pathlib import PurePath


class Box:
    def __init__(self):
        self.width, self.a_long_name_for_a_depth = 2, 3


box = Box()
for path in ("width.txt", "a_long_name_for_a_depth.txt", "other.txt"):
    name = PurePath(path).stem
    print(hasattr(box, name), getattr(box, name, None), (4, "five")[PurePath(path).stem == "other"])
