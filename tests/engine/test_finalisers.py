"""A file is flushed, a folder removed and a generator closed just when CPython would do that."""

import pytest

import aocdsl

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")

FILES = aocdsl.loads(
    """
//@ import itertools, os, tempfile
//@ param path = ""
//@ state seen = []
//@ result answer = seen
//@ def opened():
//@     file = open(path, "w")
//@     file.write("x")
//@     return file
//@ def look():
//@     with open(path) as file: seen.append(file.read() == "x")
//@ class Writer:
//@     def __init__(self): self.numbers, self.file = [1], opened()
//@ def as_pair(): return opened(), [1]
//@ def as_table(): return {"files": [opened()], "numbers": [1]}
//@ def raising():
//@     folder = tempfile.TemporaryDirectory()
//@     name = folder.name
//@     for _ in itertools.count():
//@         seen.append(os.path.exists(name))
//@         raise KeyError
//@ def names():
//@     folder = tempfile.TemporaryDirectory()
//@     name = folder.name
//@     while True: yield name
//@ on field():
//@     numbers = Writer().numbers
//@     look(); numbers.pop()
//@ on item():
//@     numbers = as_table()["numbers"]
//@     look(); numbers.pop()
//@ on unpacked():
//@     file, numbers = as_pair()
//@     look(); del file; look(); numbers.pop()
//@ on comprehension():
//@     [file.name for file in [opened()]]; look()
//@     any(file.name for file in [opened()]); look()
//@ on raised():
//@     try: raising()
//@     except KeyError: pass
//@ on broken():
//@     for name in names():
//@         seen.append(os.path.exists(name))
//@         break
//@     seen.append(os.path.exists(name))
//@ on paused():
//@     waiting = names()
//@     seen.append(os.path.exists(next(waiting)))
//@ on failing():
//@     opened(); look()
//@     file = opened(); look()
//@     fail(str(seen))
start: "field" -> field | "item" -> item | "unpacked" -> unpacked | "comprehension" -> comprehension
     | "raised" -> raised | "broken" -> broken | "paused" -> paused | "failing" -> failing
""",
    trust=True,
)
SEEN = {
    "field": [True],
    "item": [True],
    "unpacked": [False, True],
    "comprehension": [True, True],
    "raised": [True],
    "broken": [True, False],
    "paused": [True],
}


@pytest.mark.parametrize("case", SEEN)
def test_a_python_object_is_freed_neither_early_nor_late(engine, case, tmp_path):
    assert FILES.run(case, {"path": str(tmp_path / "text")}, engine).results["answer"] == SEEN[case]


def test_that_holds_on_the_way_to_a_failure(engine, tmp_path):
    with pytest.raises(aocdsl.RunError, match=r"\[True, False\]"):
        FILES.run("failing", {"path": str(tmp_path / "text")}, engine)


GENERATORS = """
//@ def counting():
//@     try: yield 1
//@     finally: print("closed")
//@ def started():
//@     numbers = counting()
//@     next(numbers)
//@     return [numbers], [2]
//@ on start():
//@     rest = started()[1]
//@     print("then")
//@     print(rest)
start:
"""


def test_an_item_does_not_keep_its_neighbour_from_closing(engine):
    assert aocdsl.loads(GENERATORS).run("", engine=engine).output == "closed\nthen\n[2]\n"
