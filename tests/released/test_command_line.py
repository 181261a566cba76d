"""Every command, flag and exit code, and what scripts read from the output."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

TILL = "run languages/till.lark program.txt"
LOOSE = "--plugin plugins/loose_gauge.py --backend Gauge=LooseGauge"


def write(text, name="program.txt"):
    Path(name).write_text(text, encoding="utf-8")


def process(line, stdin=""):
    return subprocess.run([sys.executable, "-m", *line.split()], input=stdin, capture_output=True, text=True)


def holds(actual, released):
    """A later release may add keys."""
    return repr({key: actual[key] for key in released}) == repr(released)


def test_run_prints_output_and_then_results(command, engine):
    write("tea costs 3\nbuy tea 2\n")
    params = "--set tax=0.5 --set bags=1 --set 'shop=the co' --set loud=true --set coupons=1,2"
    done = command(f"{TILL} {params} --engine {engine} --timeout 60 --max-steps 1000 --max-memory 4G")
    assert (done.code, done.err) == (0, "")
    assert done.out.splitlines() == [
        "TEA",
        "total: 7.0",
        "in_cents: 700",
        "last: tea",
        "basket: (2, ['tea'])",
        "untaxed: 4.0",
        "heading:   the co|21|2.0",
    ]


@pytest.mark.parametrize("dash", ["", "-"])
def test_run_reads_standard_input(dash):
    done = process(f"aocdsl run dance {dash} --set dancers=abcde --result part1 --engine=vm", "s1,x3/4,pe/b\n")
    assert (done.returncode, done.stdout) == (0, "part1: baedc\n")


def test_json(command, engine):
    write("tea costs 3 buy tea")
    done = command(f"{TILL} --json --result basket --result total --engine {engine}")
    answer = json.loads(done.out)
    assert holds(answer, {"results": {"basket": [1, ["tea"]], "total": 3.75}, "output": "tea\n", "engine": engine})
    assert (done.code, "error" in answer) == (0, False)


def test_json_of_a_failure(command, engine):
    write("tea costs 3 buy tea\n  buy jam")
    done = command(f"{TILL} --json --engine {engine}")
    answer = json.loads(done.out)
    assert done.code == 1 and holds(answer, {"results": {}, "output": "tea\n", "engine": engine})
    assert holds(answer["error"], {"message": "jam has no price", "file": "program.txt", "line": 2, "column": 3})
    assert done.err.startswith("program.txt:2:3: error: jam has no price\n")


def test_json_of_what_it_has_no_form_for(command):
    write('//@ edition 2\nstart: "a"\n//@ result odd = ({2, 1}, float("inf"), {1: True})', "odd.lark")
    write("a")
    assert json.loads(command("run odd.lark program.txt --json").out)["results"] == {
        "odd": [[1, 2], "inf", {"1": True}]
    }


def test_json_before_an_engine_begins(command):
    answer = json.loads(command("run no_such_language --json").out)
    assert holds(answer, {"results": {}, "output": "", "engine": None})
    assert holds(answer["error"], {"file": None, "line": None, "column": None})


def test_the_other_results_are_printed_when_one_fails(command):
    write("close")
    done = command(f"{TILL} --result last --result total --engine vm")
    assert (done.code, done.out) == (1, "total: 0.0\n")


@pytest.mark.parametrize(
    ("line", "program", "code"),
    [
        (f"{TILL} --engine auto --result total", "close", 0),
        (f"{TILL} --engine vm", "3", 1),
        (f"{TILL} --engine vm --max-steps 10", "spin", 1),
        (f"{TILL} --engine vm --timeout 0.05", "spin", 1),
        (f"{TILL} --engine vm --max-memory 16M", "hoard", 1),
        (f"{TILL} --no-such-option", "", 2),
        (f"{TILL} --set absent=1", "", 2),
        (f"{TILL} --set bags=two", "", 2),
        (f"{TILL} --result absent", "", 2),
        ("run languages/till.lark absent.txt", "", 2),
        ("run absent program.txt", "", 2),
        ("run program.txt saved/dance.txt", "start: absent", 3),
        ("run languages/readings.lark program.txt", "1", 1),
        (f"run languages/readings.lark program.txt {LOOSE} --engine native", "1", 0),
        (
            "test program.txt --engine vm",
            '//@ edition 2\nstart: "a"\n//@ example "wrong":\n//@  | a\n//@  output',
            1,
        ),
        ("check program.txt", 'start: sum\nsum: sum "-" sum | "1"', 0),
        ("check program.txt", '//@ edition 2\nstart: "a"\n//@ on absent(): halt()', 3),
        ("fuzz program.txt --programs 5", '//@ edition 2\nstart: "a"\n//@ always "empty": source == ""', 1),
        ("new languages/till", "", 2),
    ],
)
def test_exit_codes(command, line, program, code):
    write(program)
    assert command(line).code == code


def test_pictures(command):
    write("3 4 8")
    line = "run languages/readings.lark program.txt --plugin plugins/gauge.py --engine vm"
    shown = command(f"{line} --show").out
    assert shown.startswith("gauge\n  ..#\n  .##\n") and shown.endswith("3 readings\nmean: 5.0\n")
    for name, start in [("a.png", b"\x89PNG"), ("a.gif", b"GIF8"), ("a.html", b"<!doctype html>")]:
        assert command(f"{line} --render {name}").code == 0
        assert Path(name).read_bytes().lower().startswith(start.lower())


@pytest.mark.parametrize("destination", ["steps.jsonl", "-"])
def test_a_trace(command, destination):
    done = command(f"run languages/steering.lark saved/steering.txt --engine vm --trace {destination}")
    text = done.out if destination == "-" else Path(destination).read_text()
    steps = [json.loads(line[line.index("{") :]) for line in text.splitlines() if "{" in line]
    saved = [json.loads(line) for line in Path("saved/steering.jsonl").read_text().splitlines()]
    assert len(steps) == len(saved) and all(map(holds, steps, saved))


def test_the_repl_in_a_pipe_and_a_program_that_it_saved():
    script = [":load saved/dance.txt", "s1", ":undo", "pa/z", ":results part1", ":set dancers=edcba", ":reload"]
    script += [":eval line[0]", ":ast s2", ":state", ":save again.txt", ":reset", ":help", ":quit"]
    done = process("aocdsl repl dance --set dancers=abcde --timeout 60", "\n".join(script))
    assert (done.returncode, done.stderr.count("error:")) == (0, 1), done.stderr
    assert "\npart1: baedc\n" in done.stdout and "\na\n" in done.stdout
    assert Path("again.txt").read_text() == Path("saved/dance.txt").read_text()


def test_the_debugger_over_a_plugin():
    write("3 4 8")
    done = process(f"aocdsl repl languages/readings.lark program.txt {LOOSE}", ":step 3\n:back\n:results\n")
    assert (done.returncode, done.stderr) == (0, "") and done.stdout.endswith("mean: 3.5\n")


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("--version", "aocdsl "),
        ("--help", "usage: aocdsl"),
        ("run -h", "usage: aocdsl run"),
        ("list", "brainfuck"),
        (f"parse languages/readings.lark program.txt {LOOSE}", "reading"),
        (f"check languages/readings.lark {LOOSE}", "readings: "),
        ("test languages/readings.lark --plugin plugins/gauge.py --backend Gauge=Gauge --timeout 60", "2 passed"),
        (
            f"fuzz languages/readings.lark {LOOSE} --set limit=9 --seed 7 --programs 3 --seconds 60 --max-steps 100",
            "no failure in 3 programs from seed 7",
        ),
    ],
)
def test_other_commands(command, line, shown):
    write("3 4 8")
    done = command(line)
    assert (done.code, shown in done.out) == (0, True), done


@pytest.mark.parametrize("options", ["", "--from saved/dance.txt"])
def test_new(command, options):
    assert command(f"new robot {options}").code == 0
    assert "robot: " in command("test . --engine vm").out and "robot: " in command("check").out


@pytest.mark.parametrize("words", ["", "show", "clear", "--clear"])
def test_cache(command, monkeypatch, tmp_path, words):
    monkeypatch.setenv("AOCDSL_CACHE_DIR", str(tmp_path / "builds"))
    done = command(f"cache {words}")
    assert (done.code, str(tmp_path / "builds") in done.out) == (0, True), done


def test_the_pytest_plugin():
    settings = """
        [tool.pytest.ini_options]
        addopts = "-p aocdsl.authoring.pytest_plugin"
        aocdsl_files = ["languages/read*.lark"]
        aocdsl_plugins = ["plugins/gauge.py"]
        aocdsl_timeout = "60"
        aocdsl_split_engines = true
    """
    write(settings, "pyproject.toml")
    done = process("pytest -v -k [vm] -p no:hypothesispytest")
    assert (done.returncode, "2 passed, 2 deselected" in done.stdout) == (0, True), done.stdout
    assert "languages/readings.lark::a mean[vm] PASSED" in done.stdout
