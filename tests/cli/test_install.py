"""The package as a stranger gets it: a wheel built from the sdist, in a clean environment outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from importlib.metadata import distribution
from pathlib import Path

import pytest
from helpers import EXAMPLES, GRAMMARS, ROOT, aocdsl

from aocdsl import __version__
from aocdsl.cli import COMMANDS


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Call a program of the new environment. It gets a copy of what a run depends on, so no network is needed."""
    folder = tmp_path_factory.mktemp("install")
    places = sysconfig.get_paths("venv", {"base": folder / "env", "platbase": folder / "env"})
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}

    def call(program, *arguments):
        command = [Path(places["scripts"], program), *arguments]
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT)
    venv.create(folder / "env", symlinks=os.name == "posix")
    (wheel,) = folder.glob("*.whl")
    call(sys.executable, "-m", "pip", "--python", folder / "env", "install", "--no-deps", "--no-compile", wheel)
    for name in ("lark", "filelock"):
        shutil.copytree(distribution(name).locate_file(name), Path(places["purelib"], name))
    shutil.copy(EXAMPLES / "screen.txt", folder / "input.txt")
    return call


def test_the_first_command_works(installed):
    expected = aocdsl("run", "screen", EXAMPLES / "screen.txt").stdout
    assert expected.startswith("part1: ")
    assert installed("aocdsl", "run", "screen.lark", "input.txt") == expected
    assert installed("python", "-m", "aocdsl", "run", "screen.lark", "input.txt", "--engine=vm") == expected
    report = json.loads(installed("aocdsl", "run", "screen.lark", "input.txt", "--engine=native", "--json"))
    assert expected == "".join(f"{name}: {value}\n" for name, value in report["results"].items())


def test_a_warm_run_leaves_in_haste_with_all_of_its_output_and_its_exit_code(installed):
    first, warm = (installed("aocdsl", "run", "screen", "input.txt", "--engine=native", "--json") for _ in range(2))
    assert first == warm and json.loads(warm)["engine"] == "native"
    script = "import subprocess, sys; print(subprocess.call([sys.prefix + '/bin/aocdsl', 'run', 'screen', 'lost.txt']))"
    assert installed("python", "-c", script) == "2\n"


def test_every_file_is_shipped(installed):
    package = Path(installed("python", "-c", "import aocdsl; print(*aocdsl.__path__)").strip())
    source = ROOT / "src" / "aocdsl"
    wanted = [file.relative_to(source) for file in source.rglob("*.*") if "__pycache__" not in file.parts]
    wanted += [file.relative_to(ROOT) for file in GRAMMARS.glob("*.lark")]
    assert package != source and Path("py.typed") in wanted
    assert [file for file in wanted if not (package / file).exists()] == []


def test_the_version_is_shown(installed):
    assert installed("aocdsl", "--version") == f"aocdsl {__version__}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_with_examples(command):
    done = aocdsl(command, "--help")
    assert done.returncode == 0 and f"aocdsl {command}" in done.stdout.partition("examples:")[2]
