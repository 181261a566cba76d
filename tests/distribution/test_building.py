"""What `aocdsl build` makes is used far from its sources, with no aocdsl, no compiler and no cache."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from functools import partial
from importlib.metadata import distribution
from pathlib import Path

import pexpect
import pytest
from helpers import aocdsl

from aocdsl import UsageError
from aocdsl.distribution.parcel import gather
from aocdsl.distribution.publishing import publish
from aocdsl.engine.loaded import Loaded

FILES = {
    "shared/words.lark": "WORD: /[a-z]+/",
    "shared/base.lark": """
//@ state total = 0
start: item*
item: INT -> number
//@ on number(n): total += n
//@ result inverse = 100 // total
%import common (INT, WS)
%import .words.WORD
%ignore WS
""",
    "tally/lender.lark": 'start: "x"\n//@ def share(n): return 60 // n\n',
    "tally/doubling.py": "def double(n):\n    return 2 * n\n",
    "tally/my-tally.lark": """#!/usr/bin/env -S aocdsl run
// Adds up 100% of its numbers, as %(prog)s would.
//   An indented line.
//@ extends ../shared/base
//@ use lender: share
//@ import sys
//@ from doubling import double
//@ param start_at = 0  # Where 100% of sums begin.
//@ param doubled = True
//@ param input: list[int] = [1, 2]
//@ param label = "a # b"
%extend item: "exit" INT -> leave | "share" INT -> sharing | "spin" -> spin | "say" WORD -> say
//@ on leave(code): sys.exit(code)
//@ on sharing(n): total += share(n)
//@ on say(word): emit(word + "\\n")
//@ on spin():
//@     while True: total = (total + 1) % 7
//@ result sum = start_at + (double(total) if doubled else total) + len(input)
""",
    "boxes/plugin.py": """
import os
import aocdsl.backends.font
from tables import SQUARES

FACTOR = int(os.environ.get("BOX_FACTOR", "1"))
HEIGHT = aocdsl.backends.font.GLYPH_HEIGHT

class Box:
    def measure(self, n):
        return SQUARES[n] * FACTOR + HEIGHT
""",
    "boxes/tables.py": "import pathlib\nCOUNT = int(pathlib.Path(__file__).with_name('count.txt').read_text())\n"
    "SQUARES = [n * n for n in range(COUNT)]\n",
    "boxes/count.txt": "5000",
    "boxes/boxes.lark": """
//@ state size = 0
start: INT
//@ on start(n): size = Box().measure(n)
//@ result size = size
%import common.INT
""",
}
BOXES = ("boxes/boxes.lark", "--plugin", "boxes/plugin.py")
BARE = {"PATH": "", "AOCDSL_CACHE_DIR": os.path.join(os.devnull, "none")}


def write_files(folder):
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.fixture
def sources(tmp_path):
    return write_files(tmp_path)


def build(folder, *arguments):
    done = aocdsl("build", *arguments, cwd=folder, timeout=600)
    assert (done.returncode, done.stderr) == (0, "")


def call(program, *arguments, stdin="", **env):
    done = subprocess.run([program, *arguments], input=stdin, env=BARE | env, capture_output=True, text=True, cwd="/")
    assert "Traceback" not in done.stderr, done.stderr
    return done


def built_and_unpacked(folder, *arguments):
    """A function that calls a Python which can import a new wheel."""
    build(folder, *arguments, "--wheel")
    shutil.unpack_archive(next(folder.glob("dist/*.whl")), folder / "site", "zip")
    return partial(call, sys.executable, PYTHONPATH=os.pathsep.join([str(folder / "site"), *sys.path]))


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    """Those of an environment with two built wheels, and a copy of what they import, so that no network is needed."""
    home, sources = tmp_path_factory.mktemp("wheels"), write_files(tmp_path_factory.mktemp("sources"))
    build(sources, "tally/my-tally.lark", "--wheel", "--version", "1.2", "--out", home)
    build(sources, *BOXES, "--include", "boxes/count.txt", "--wheel", "--out", home)
    shutil.rmtree(sources)
    venv.create(home / "env", symlinks=os.name == "posix")
    pip = [sys.executable, "-m", "pip", "--python", home / "env", "install", "--no-deps", "--no-index", "--no-compile"]
    subprocess.run([*pip, *home.glob("*.whl")], check=True, capture_output=True, env=os.environ | {"PYTHONPATH": ""})
    places = sysconfig.get_paths("venv", {"base": home / "env", "platbase": home / "env"})
    for name in ("lark", "regex"):
        shutil.copytree(distribution(name).locate_file(name), Path(places["purelib"], name))
    return Path(places["scripts"])


def check_the_command(command):
    def answer(*flags):
        return json.loads(call(command, "--json", *flags, stdin="1 2 share 30 say hi").stdout)

    assert answer() == {"results": {"inverse": 20, "sum": 12}, "output": "hi\n", "engine": "native"}
    assert answer("--start-at", "-3", "--doubled", "--no-doubled", "--input=7", "--result=sum")["results"] == {"sum": 3}
    assert answer("--engine", "vm", "--no-doubled", "--doubled")["results"]["sum"] == 12
    assert call(command, stdin="1 exit 42").returncode == 42
    stopped = call(command, "--max-steps", "1000", stdin="spin")
    assert stopped.returncode == 1 and "steps" in stopped.stderr
    failure = call(command, stdin="share 0").stderr
    assert "  tally/lender.lark:2" in failure and "  my-tally.lark:14" in failure
    assert call(command, stdin="1 say 2").stderr.startswith("<stdin>:1:7: error: unexpected")


def test_a_wheel_installs_a_native_command(scripts):
    check_the_command(scripts / "my-tally")
    place = json.loads(call(scripts / "my-tally", "--json", stdin="0").stdout)["error"]["file"]
    assert Path(place).read_text() == FILES["shared/base.lark"]


def test_the_command_has_its_own_help(scripts):
    text = call(scripts / "my-tally", "--help").stdout
    assert text.startswith("usage: my-tally ") and "aocdsl" not in text
    assert "\nAdds up 100% of its numbers, as %(prog)s would.\n  An indented line.\n" in text
    words = " ".join(text.split())
    assert "--start-at N Where 100% of sums begin. (default: 0) --doubled (default: true) --no-doubled" in words
    assert "--input N,... (default: 1,2) --label TEXT (default: a # b)" in words
    assert call(scripts / "python", "-m", "my_tally", "--version").stdout == "my-tally 1.2\n"
    mistake = call(scripts / "my-tally", "--start-at", "x")
    assert (mistake.returncode, mistake.stderr) == (2, "error: param start_at takes an integer, not 'x'\n")


def test_with_no_program_a_terminal_gets_the_repl(scripts, tmp_path):
    env = BARE | {"TERM": "dumb", "HOME": str(tmp_path), "PYTHONPATH": sysconfig.get_path("purelib")}
    repl = pexpect.spawn(str(scripts / "my-tally"), ["--start-at", "700"], env=env, timeout=120, encoding="utf-8")
    repl.expect("my-tally: Tab completes")
    repl.expect("> ")
    repl.send("10\r:results\r")
    repl.expect("sum: 722")
    repl.close(force=True)


def test_two_wheels_serve_one_host(scripts):
    host = """
import importlib.util, boxes, my_tally
assert importlib.util.find_spec("aocdsl") is None
run, program = my_tally.language.run("4"), my_tally.language.compile("5")
print(run.results["sum"], run.engine, program.run({"doubled": False}).results["sum"], program.engine)
print(boxes.language.run("3", engine="native").results["size"])
try:
    my_tally.language.compile("say 2")
except my_tally.ParseError as error:
    print(error.column)
"""
    assert call(scripts / "python", "-c", host).stdout == "10 native 7 native\n15\n5\n"


def test_a_bundled_language_takes_a_new_name_and_keeps_its_errors(tmp_path):
    python = built_and_unpacked(tmp_path, "firewall", "--name", "walls")
    assert python("-c", "import walls; print(walls.language.name)").stdout == "walls\n"
    failure = python("-m", "walls", "--engine=native", stdin="1: 0").stderr
    assert failure == "<stdin>:1:1: error: a scanner needs a range of at least 1\n  1: 0\n  ^\n"


def test_an_included_file_is_found_from_any_folder(tmp_path):
    reading = "from pathlib import Path\ndef read(beside): return Path(beside).with_name('motto.txt').read_text()\n"
    (tmp_path / "reading.py").write_text(f"{reading}def own(): return read(__file__)\n")
    (tmp_path / "motto.txt").write_text("go")
    (tmp_path / "motto.lark").write_text(
        '//@ from reading import own, read\n//@ result both = read(__file__) + own()\nstart: "x"\n'
    )
    python = built_and_unpacked(tmp_path, "motto.lark", "--trust", "--include", "motto.txt")
    (tmp_path / "motto.txt").unlink()
    for engine in ("vm", "native"):
        assert python("-m", "motto", "--engine", engine, stdin="x").stdout == "both: gogo\n"


def test_a_plugin_is_not_frozen_with_what_it_read_when_it_was_built(scripts):
    assert call(scripts / "boxes", stdin="3", BOX_FACTOR="10").stdout == "size: 96\n"
    assert "no C compiler" in call(scripts / "boxes", "--engine=native", stdin="3", BOX_FACTOR="10").stderr


def test_a_wheel_neither_holds_nor_needs_a_package_called_aocdsl(scripts):
    (wheel,) = scripts.parent.parent.glob("my_tally-1.2-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        tops = {name.partition("/")[0] for name in archive.namelist()}
        metadata = archive.read("my_tally-1.2.dist-info/METADATA").decode()
    assert tops == {"my_tally", "_my_tally_runtime", "my_tally-1.2.dist-info"}
    assert "Requires-Dist: lark" in metadata and "aocdsl" not in metadata and not wheel.stem.endswith("any")


@pytest.mark.skipif(not os.environ.get("AOCDSL_TEST_EXE"), reason="PyInstaller is slow, so `make platforms` runs this")
def test_an_executable_needs_nothing_else(sources):
    build(sources, "tally/my-tally.lark", "--exe")
    build(sources, *BOXES, "--include", "boxes/count.txt", "--exe")
    for folder in ("tally", "shared", "boxes"):
        shutil.rmtree(sources / folder)
    assert sorted(os.listdir(sources / "dist")) == ["boxes", "my-tally"]
    assert call(sources / "dist" / "boxes", "--engine=native", stdin="3").stdout == "size: 15\n"
    check_the_command(sources / "dist" / "my-tally")


def test_a_file_that_runs_confined_is_built_confined(sources):
    path = str(sources / "tally/my-tally.lark")
    assert [gather(Loaded.find(path, {}, [], trust)).trust for trust in (False, True)] == [False, True]


def test_what_is_built_never_replaces_its_source(sources):
    (sources / "product").mkdir()
    (product := sources / "product/plugin.py").write_text("new")
    with pytest.raises(UsageError, match="would overwrite"):
        publish(product, sources / "boxes", [str(sources / "boxes/plugin.py")])
    assert (sources / "boxes/plugin.py").read_text() == FILES["boxes/plugin.py"]


def test_a_file_that_is_a_command_has_its_own_help(sources):
    (sources / "tally/my-tally.lark").chmod(0o755)
    text = aocdsl("run", "./my-tally.lark", "--help", cwd=sources / "tally").stdout
    assert text.startswith("usage: ./my-tally.lark [-h] [--set") and "\nAdds up 100% of its numbers" in text
    assert "--set start_at=N Where 100% of sums begin. (default: 0)" in " ".join(text.split())


@pytest.mark.parametrize(
    ("code", "arguments", "exit_code", "cause"),
    [
        ("param json = 1", [], 3, "the param json would be --json, which is a built-in flag"),
        ("param x = True\n//@ param no_x = 1", [], 3, "would be --no-x, which is a flag of the param x"),
        ("import os", [], 3, "needs your trust"),
        ("import elsewhere", ["--trust"], 1, "elsewhere is neither beside the file nor installed by pip"),
        ("use {folder}/tally/lender: share", [], 3, "is named by its full path"),
        ("", ["--name", "json"], 2, "one of Python's own modules"),
        ("", ["--name", "lark"], 2, "a package that it depends on"),
        ("", ["--name", "../up"], 2, "cannot be the name of a command"),
        ("", ["--plugin", "boxes/plugin.py"], 3, "take that along with --include"),
        ("", [], 1, "there is no C compiler"),
    ],
)
def test_what_cannot_be_built_is_refused_and_leaves_nothing(sources, code, arguments, exit_code, cause):
    (sources / "small.lark").write_text(f'//@ {code.format(folder=sources)}\nstart: "x"\n')
    for name in ("temporary", "library"):
        (sources / name).mkdir()
    (sources / "library/elsewhere.py").touch()
    path = os.pathsep.join(filter(None, [str(sources / "library"), os.environ.get("PYTHONPATH")]))
    env = {"CC": "no-such-compiler", "TMPDIR": str(sources / "temporary"), "PYTHONPATH": path}
    done = aocdsl("build", "small.lark", "--wheel", *arguments, cwd=sources, env=env)
    assert done.returncode == exit_code and cause in done.stderr
    assert not (sources / "dist").exists() and not os.listdir(sources / "temporary")
