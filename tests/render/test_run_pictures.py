"""`run --show`, `--render` and `--trace`, and the progress line."""

import json
import os
import shutil
import sys

import pytest
from helpers import COMMAND, EXAMPLES, GRAMMARS, aocdsl
from PIL import Image, ImageColor

from aocdsl.cli import main
from aocdsl.render.figures import INK

PLUGIN = """
import time

class Lamp:
    def __init__(self):
        self.level = 0

    def turn(self, level):
        print("turned")
        self.level = level

    def wait_for(self, path):
        while not __import__("os").path.exists(path):
            time.sleep(0.02)

    def draw(self, canvas):
        canvas.text(f"{6 // (self.level - 9)} lumens")
"""
LAMP = """
//@ state lamp = Lamp()
start: INT -> turn
     | "wait" -> wait
//@ on turn(level): lamp.turn(level)
//@ on wait(): lamp.wait_for("go")
//@ result done = True
%import common.INT
"""
LOOP = """
//@ state n = 0
start: op+
op: "inc" -> inc
  | "back" INT? -> back
//@ on inc(): n += 1; emit("+")
//@ on back(by=1): jump(-by if n < 2 or by > 1 else 1)
//@ result count = n
%import common (INT, WS)
%ignore WS
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"lamp.py": PLUGIN, "lamp.lark": LAMP, "loop.lark": LOOP, "rect.txt": "rect 3x2\nrotate row y=0 by 4"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.fixture
def run(capsys, folder):
    def run(language, program, *options):
        (folder / "program.txt").write_text(program)
        code = main(["run", language, "program.txt", *(() if "--engine" in options else ("--engine", "vm")), *options])
        return (code, *capsys.readouterr())

    return run


def test_show_draws_the_final_state_of_either_engine(run, engine):
    size = ("--set", "width=4", "--set", "height=2", "--result", "part1", "--engine", engine, "--show")
    assert run("screen", "rect 2x1", *size) == (0, "screen\n  ##..\n  ....\npart1: 2\n", "")
    _, out, err = run("screen", "rect 2x1", *size, "--json")
    assert (json.loads(out)["engine"], err) == (engine, "screen\n  ##..\n  ....\n")


def test_history_comes_back_from_either_engine(run, engine):
    _, out, _ = run("traps", "..^..", "--set", "rows=2", "--result", "part1", "--engine", engine, "--show")
    assert "  ..#..\n  .#.#.\n  #...#\n" in out
    assert "  ●\n  ⡇\n  ⠁\n" in run("hex", "n", "--engine", engine, "--show")[1]


def test_show_keeps_to_ascii_where_it_must():
    done = aocdsl("run", "dance", "--set", "dancers=abc", "--show", stdin="s1", env={"PYTHONIOENCODING": "ascii"})
    assert done.stdout.startswith("line\n  + c a b +\n  +-------+\n")


def test_a_png_has_ink_in_proportion_to_the_pixels_lit(run):
    def ink(program):
        assert run("screen", program, "--render", "screen.PNG")[0] == 0
        with Image.open("screen.PNG") as image:
            return {color: count for count, color in image.getcolors(1 << 16)}[ImageColor.getrgb(INK)]

    assert ink("rect 3x2") == 6 * ink("rect 1x1")


@pytest.mark.parametrize(
    ("language", "program", "step", "heading"),
    [
        ("assembunny", "inc a\n\tcpy 7 b # seven\ndec a", 3, ("cpy ", "7", " b # seven")),
        ("hex", "n," * 60 + "se" + ",s" * 60, 61, ("," + "n," * 14, "se", ",s" * 15)),
    ],
)
def test_a_gif_shows_an_instruction_in_its_line(run, monkeypatch, language, program, step, heading):
    scenes = []
    monkeypatch.setattr("aocdsl.render.raster.gif", lambda given: scenes.extend(given) or b"")
    run(language, program, "--render", "run.gif")
    assert tuple(label.text for label in scenes[step].shapes[1:4]) == heading


def test_a_gif_has_a_frame_for_the_start_and_each_step(run):
    assert run("screen", "rect 3x2\nrect 1x5\nrect 9x1", "--render", "screen.gif")[0] == 0
    with Image.open("screen.gif") as image:
        assert image.n_frames == 4


def test_a_trace_follows_jumps_and_output_is_written_once(run, folder, engine):
    code, out, _ = run("loop.lark", "inc\n  back", "--trace", "steps", "--engine", engine)
    assert (code, out) == (0, "++\ncount: 2\n")
    inc, back = {"line": 1, "column": 1, "action": "inc", "args": []}, {"line": 2, "column": 3, "action": "back"}
    expected = [{"step": number, **step} for number, step in enumerate([inc, back | {"args": [None]}] * 2, 1)]
    assert list(map(json.loads, (folder / "steps").read_text().splitlines())) == expected


def test_a_plugin_with_side_effects_runs_once(run):
    code, out, _ = run("lamp.lark", "12", "--plugin", "lamp.py", "--engine", "auto", "--show", "--render", "a.html")
    assert (code, out) == (0, "turned\nlamp\n  2 lumens\ndone: True\n")


def test_an_endless_run_is_recorded_up_to_its_limit(run, folder):
    code, _, err = run("loop.lark", "inc inc back 2", "--max-steps", "50", "--trace", "steps", "--render", "a.html")
    assert (code, "limit of 50 steps" in err) == (1, True)
    assert len((folder / "steps").read_text().splitlines()) == 50
    assert "limit of 50 steps" in (folder / "a.html").read_text()


@pytest.mark.parametrize("name", ["old.png", "old.gif", "old.html"])
@pytest.mark.parametrize(
    ("language", "program", "message"),
    [
        ("screen", "rect", "ends too early"),
        ("screen", "rect 1x1 rect 99x1", "does not fit"),
        ("lamp.lark", "9", "lamp.py:17:1: error: Lamp.draw failed: ZeroDivisionError"),
    ],
)
def test_a_failure_leaves_an_existing_picture_alone(run, folder, name, language, program, message):
    (folder / name).write_text("precious")
    code, _, err = run(language, program, "--plugin", "lamp.py", "--render", name)
    assert (code, message in err) == (1, True), err
    assert (folder / name).read_text() == "precious"
    assert not list(folder.glob(".*"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--trace", "program.txt"], "would overwrite the program"),
        (["--trace", "./disk.lark"], "would overwrite the language file"),
        (["--trace", "knot.lark"], "would overwrite a file that the language uses"),
        (["--trace", "lamp.py", "--plugin", "lamp.py"], "would overwrite a plugin"),
        (["--render", "link.png"], "would overwrite the program"),
        (["--render", "a.gif", "--trace", "a.gif"], "would overwrite the picture"),
        (["--render", "a.jpg"], "writes a .png, a .gif or a .html file"),
        (["--render", "missing/a.png"], "there is no directory missing"),
        (["--trace", "."], "is a directory"),
    ],
)
def test_a_bad_path_is_refused(run, folder, options, message):
    for name in ("disk.lark", "knot.lark"):
        shutil.copy(GRAMMARS / name, folder)
    (folder / "link.png").symlink_to("program.txt")
    code, _, err = run("disk.lark", "key", *options)
    assert (code, message in err) == (2, True), err
    assert (folder / "program.txt").read_text() == "key"


def test_a_program_that_is_taken_for_the_trace_is_not_lost(folder):
    done = aocdsl("run", "screen", "--trace", "rect.txt")
    assert (done.returncode, "is it the program?" in done.stderr) == (2, True)
    assert (folder / "rect.txt").read_text().startswith("rect 3x2")


def test_a_plain_run_loads_no_picture_code():
    done = aocdsl("run", "screen", EXAMPLES / "screen.txt", "--engine", "vm", env={"PYTHONPROFILEIMPORTTIME": "1"})
    modules = {line.rpartition("| ")[2].strip() for line in done.stderr.splitlines()}
    assert "aocdsl.support.source" in modules
    assert not modules & {"PIL", "rich", "aocdsl.render", "aocdsl.cli.pictures", "aocdsl.grammar.diagnosis"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
class TestOnATerminal:
    def spawn(self, *arguments, columns=80, **variables):
        import pexpect

        env = {name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "COLUMNS")}
        command = [*COMMAND[1:], "run", *arguments, "--engine", "vm"]
        env |= {"TERM": "xterm", **variables}
        return pexpect.spawn(COMMAND[0], command, env=env, dimensions=(24, columns), encoding="utf-8", timeout=60)

    def test_colour_gives_way_to_no_color(self):
        assert "\x1b[32m███" in self.spawn("screen", "rect.txt", "--show").read()
        assert "\r\n  ....###..." in self.spawn("screen", "rect.txt", "--show", NO_COLOR="1").read()

    def test_a_picture_fits_the_window(self):
        assert "\r\n  ⠒⠂⠉⠁\r\n" in self.spawn("screen", "rect.txt", "--show", columns=30, NO_COLOR="1").read()

    def test_progress_shows_during_a_long_run_and_leaves_nothing_behind(self, folder):
        import pyte

        (folder / "wait.txt").write_text("wait")
        child = self.spawn("lamp.lark", "wait.txt", "--plugin", "lamp.py")
        child.expect(r"running, \d+\.\d s")
        (folder / "go").touch()
        screen = pyte.Screen(80, 24)
        pyte.Stream(screen).feed(child.before + child.after + child.read())
        assert "".join(screen.display).strip() == "done: True"
