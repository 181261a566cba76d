import json

import pytest
from helpers import EXAMPLES, GRAMMARS, aocdsl

from aocdsl import __version__
from aocdsl.cli import COMMANDS, _dispatch, arguments, run


def test_results_are_all_that_is_printed(tmp_path, engine):
    done = aocdsl("run", "screen.lark", EXAMPLES / "screen.txt", "--engine", engine, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr) == (0, "part1: 125\npart2: ZGARUUSOFE\n", "")


def test_a_file_here_comes_before_a_bundled_name(tmp_path):
    (tmp_path / "hex.lark").write_text('//@ on start(): emit("hi")\n//@ result lines = "a\\nb"\nstart: "x"')
    assert aocdsl("run", "hex.lark", stdin="x", cwd=tmp_path).stdout == "hi\nlines: a\\nb\n"


def test_json_holds_results_output_and_engine(engine):
    options = ["--set", "dancers=abc", "--set=rounds=2", "--result", "part1", "--json", "--engine", engine]
    done = aocdsl("run", "dance", *options, stdin="s1")
    assert json.loads(done.stdout) == {"results": {"part1": "bca"}, "output": "", "engine": engine}


def test_json_gives_a_librarys_integer_as_a_number(tmp_path):
    (file := tmp_path / "whole.lark").write_text(
        "start:\n//@ from numbers import Integral\n//@ @Integral.register\n//@ class Whole:\n"
        "//@     def __int__(self): return 7\n//@ result whole = Whole()\n"
    )
    done = aocdsl("run", str(file), "--json", "--trust", "--engine", "vm", stdin="")
    assert json.loads(done.stdout)["results"] == {"whole": 7}


def test_a_failing_result_leaves_the_others(engine):
    done = aocdsl("run", "firewall", "--engine", engine, stdin="0: 2\n1: 2\n")
    assert (done.returncode, done.stdout) == (1, "part1: 0\n")
    assert "no part2: there is none" in done.stderr


@pytest.mark.parametrize(
    ("language", "program", "report"),
    [
        ("graph", "0 <-> 1\n1 -> 0", '<stdin>:2:3: error: unexpected "-"; expected "<->"\n  1 -> 0\n    ^\n'),
        ("graph", "0 <->\n\n", "<stdin>:1:3: error: the program ends too early; expected an integer next\n"),
        ("screen", "rect 1x1\n rotate row y=6 by 1", "<stdin>:2:2: error: there is no row 6"),
        ("stream", "{<é>,>}", "<stdin>:1:6: error: unexpected"),
    ],
)
def test_errors_show_their_place(language, program, report, engine):
    done = aocdsl("run", language, "--engine", engine, stdin=program)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith(report)


def test_a_long_line_is_trimmed_around_the_spot(engine):
    done = aocdsl("run", "hex", "--json", "--engine", engine, stdin="n," * 12_000 + "x" + ",n" * 12_000)
    error = json.loads(done.stdout)["error"]
    assert (error["file"], error["line"], error["column"]) == ("<stdin>", 1, 24_001)
    _, line, caret = done.stderr.splitlines()
    assert len(line) < 120
    assert line[caret.index("^")] == "x"


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["rnu"],
        ["run"],
        ["run", "screem"],
        ["run", "screen", "absent.txt"],
        ["run", "screen", "--set", "width=wide"],
        ["run", "screen", "--result", "part3"],
        ["run", "screen", "--engine", "fast"],
        ["run", "screen", "--max-memory", "lots"],
        ["run", "screen", "--backend", "Grid=Absent"],
    ],
)
def test_usage_errors_exit_2(words):
    done = aocdsl(*words)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr


def test_a_fault_in_the_language_exits_3(tmp_path):
    (tmp_path / "bad.lark").write_text('start: "x"\n//@ result answer = 1 2\n')
    done = aocdsl("run", "bad.lark", "--json", stdin="x", cwd=tmp_path)
    assert done.returncode == 3
    assert done.stderr.startswith("bad.lark:2:23: error: invalid syntax")
    assert json.loads(done.stdout)["error"]["line"] == 2


def test_list_describes_every_bundled_language():
    listed = [line.split()[0] for line in aocdsl("list").stdout.splitlines() if not line.startswith(" ")]
    assert listed == sorted(path.stem for path in GRAMMARS.glob("*.lark"))


def test_parse_shows_the_tree():
    assert aocdsl("parse", "screen", stdin="rect 3x2").stdout == "start\n  rect '3' '2'\n"


def test_version():
    assert aocdsl("--version").stdout == f"aocdsl {__version__}\n"


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_with_examples(name, capsys):
    with pytest.raises(SystemExit):
        _dispatch([name, "--help"])
    assert f"aocdsl {name}" in capsys.readouterr().out.partition("examples:")[2]


@pytest.mark.parametrize(
    "line",
    [
        "screen",
        "screen in.txt --json",
        "--engine=vm screen --set=a=1 --result= a=b.txt",
        "--set a=1 screen --set b=2 in.txt --result x --engine vm",
        "screen --timeout 1.5 --max-steps 7 --max-memory 1M --show --plugin a.py --backend A=B",
    ],
)
def test_the_quick_reader_agrees_with_argparse(line):
    quick = arguments.read(line.split(), run.configure, "run")
    assert type(quick).__name__ == "SimpleNamespace"
    assert vars(quick) == vars(arguments.read_with_argparse(line.split(), run.configure, "run"))
