import subprocess
import sys
from itertools import pairwise

import pytest
from helpers import GRAMMARS, aocdsl

from aocdsl import Error, LanguageError, RunError, Session, UsageError, interact, loads


def test_a_pipe_gets_plain_text_with_no_prompts_and_carries_on_after_errors():
    lines = "\ufeffrect 3x2\r\nwrong\n:results part1\n:quit\nrect 7x3\n"
    done = aocdsl("repl", "screen", "--set", "width=7", "--set", "height=3", stdin=lines)
    assert done.stdout == "screen\n  ###....\n  ###....\n  .......\npart1: 6\n"
    assert 'unexpected "wrong"' in done.stderr
    assert done.returncode == 0


def test_a_failing_compiler_is_mentioned_once(tmp_path):
    options = {"stdin": "jnz 1 0\njnz 1 0\n", "env": {"CC": "false", "AOCDSL_CACHE_DIR": str(tmp_path)}}
    done = aocdsl("repl", "assembunny", "--timeout", "1.5", **options)
    assert (done.stderr.count("time limit"), done.stderr.count("running on the VM")) == (2, 1)


def test_a_pipe_that_ends_in_the_middle_of_an_entry_says_so():
    assert "ends too early" in aocdsl("repl", "stream", stdin="{{}\n").stderr


def test_a_closed_input_is_an_empty_one(monkeypatch):
    monkeypatch.setattr("sys.stdin", None)
    assert interact("hex").program == ""


def test_state_says_when_there_is_none():
    assert Session(loads('start: "go"')).feed(":state") == "note: this language has no state\n"


def test_what_is_saved_runs_to_the_same_results(tmp_path):
    lines = "s1\nx3/4\ns3\n:undo\npe/b\n:results\n:save my dance.txt\n"
    typed = aocdsl("repl", "dance", "--set", "dancers=abcde", stdin=lines, cwd=tmp_path)
    ran = aocdsl("run", "dance", "my dance.txt", "--set", "dancers=abcde", cwd=tmp_path)
    assert ran.stdout == "part1: baedc\npart2: abcde\n"
    assert ran.stdout in typed.stdout


def test_importing_the_package_does_not_import_the_repl():
    code = "import aocdsl, sys; assert 'lark' not in sys.modules; import aocdsl.repl; assert callable(aocdsl.interact)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_undo_takes_back_entries_loads_and_resets(tmp_path):
    (tmp_path / "walk").write_text("n,n\n")
    session = Session("hex")
    session.feed(f"ne\n:load {tmp_path / 'walk'}\n:reset")
    assert (session.program, session.results["part1"]) == ("", 0)
    for program in ("ne,n,n", "ne", ""):
        session.feed(":undo")
        assert session.program == program
    with pytest.raises(UsageError, match="nothing to undo"):
        session.feed(":undo")


def test_set_replays_and_a_setting_that_fails_is_not_kept():
    session = Session("dance", {"dancers": "abcde"})
    session.feed("x0/4\n:set dancers=vwxyz")
    assert session.results["part1"] == "zwxyv"
    with pytest.raises(Error):
        session.feed(":set dancers=ab")
    assert "dancers = 'vwxyz'" in session.feed(":set")


def test_reload_replays_and_a_broken_file_is_not_taken(tmp_path):
    path, text = tmp_path / "walk.lark", (GRAMMARS / "hex.lark").read_text()
    path.write_text(text)
    session = Session(path)
    session.feed("ne,ne")
    path.write_text(text + "\n//@ result double = part1 * 2\n")
    session.feed(":reload")
    path.write_text(text + "\n//@ result double = 1 +\n")
    with pytest.raises(LanguageError, match=r"walk\.lark"):
        session.feed(":reload")
    assert session.feed(":results double") == "double: 4\n"
    with pytest.raises(UsageError, match="part of the language"):
        session.feed(f":save {path}")


def test_results_are_computed_only_when_asked_for_and_each_by_itself():
    session = Session("firewall")
    assert "part2" not in session.feed("0: 2\n1: 2")
    shown = session.feed(":results")
    assert shown.startswith("part1: 0\n")
    assert "no part2" in shown


@pytest.mark.parametrize("program", [None, "x = 1 y = 2"])
def test_an_expression_leaves_the_state_alone(program):
    session = Session("calc", program=program)
    session.feed(":step" if program else "x = 1")
    assert [session.feed(':eval scopes[0].pop("x")') for _ in range(2)] == ["1.0\n", "1.0\n"]
    assert session.evaluate("scopes") == [{"x": 1}]


def test_ast_shows_the_program_or_a_text():
    session = Session("screen")
    session.feed("rect 3x2")
    assert session.feed(":ast") == "start\n  rect '3' '2'\n"
    assert session.feed(":ast rect 1x1") == "start\n  rect '1' '1'\n"
    assert session.program == "rect 3x2"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (":eval", "this is written :eval EXPR"),
        (":undo 3", "this is written :undo"),
        (":eval scren", "did you mean screen"),
        (":results part3", "unknown result part3"),
        (":set width=wide", "takes an integer"),
        (":load no-such-file", "cannot read no-such-file"),
        (":save anything", "no program to save"),
        (":step", "no program to step through"),
        (":back -1", "expected a number of steps"),
        (":break 9", "there is no line 9"),
    ],
)
def test_a_wrong_command_says_what_is_wrong(line, message):
    with pytest.raises(Error, match=message):
        Session("screen").feed(line)


def test_an_expensive_result_is_computed_natively():
    pairs = {"pairs": 100_000_000}  # Too many for the VM within the limit.
    session = Session("generators", pairs, timeout=30)
    session.feed("65 8921")
    assert session.results["part1"] == session.language.run("65 8921", pairs, "native").results["part1"]


def test_a_slow_entry_runs_natively_and_can_be_asked_about_and_undone():
    session = Session("assembunny", timeout=600)
    session.feed("cpy 50000000 b\ninc a\ndec b\njnz b -2")
    session.feed("inc a")
    assert session._workspace.run.runner.engine == "native"
    assert (session.results["register_a"], session.evaluate("registers[0] + 1")) == (50_000_001, 50_000_002)
    session.feed(":undo\n:undo")
    assert session.results["register_a"] == 0


@pytest.mark.parametrize("program", [None, "x = 1 y = 2"])
@pytest.mark.parametrize("expression", ["1 // 0", 'scopes[0]["nobody"]', "scopes[7]"])
def test_an_expression_that_fails_is_pointed_at(program, expression):
    session = Session("calc", program=program)
    session.feed(":step" if program else "x = 1")
    with pytest.raises(RunError) as failure:
        session.feed(f":eval {expression}")
    assert failure.value.file == "<expression>"
    assert session.evaluate("scopes") == [{"x": 1}]


def test_an_expression_that_gives_backends_is_drawn():
    session = Session("screen", {"width": 3, "height": 1})
    session.feed("rect 2x1")
    assert session.feed(":eval screen") == "screen\n  ##.\n"
    assert session.feed(":eval [screen]") == "[screen][0]\n  ##.\n"


def test_reload_drops_a_setting_whose_param_has_changed_its_type(tmp_path):
    path, text = tmp_path / "knobs.lark", 'start: "go"\n//@ param kept = 1\n//@ param changed = '
    path.write_text(text + "1")
    session = Session(path, {"kept": 2, "changed": 2})
    path.write_text(text + '"one"')
    session.feed(":reload")
    assert session.feed(":set") == "kept = 2\nchanged = 'one'\n"


def test_save_spares_a_file_that_the_language_imports(tmp_path):
    (tmp_path / "words.lark").write_text('GO: "go"\n')
    (tmp_path / "main.lark").write_text("start: GO\n%import .words.GO\n")
    session = Session(tmp_path / "main.lark")
    with pytest.raises(UsageError, match="part of the language"):
        session.feed(f"go\n:save {tmp_path / 'words.lark'}")
    assert (tmp_path / "words.lark").read_text() == 'GO: "go"\n'


@pytest.mark.parametrize("width", [30, 50, 80])
def test_the_debugger_and_the_help_fit_a_narrow_terminal(tmp_path, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    (tmp_path / "walk").write_text("n," * 60 + "se," + "n," * 60 + "sw")
    commands = ":help\n:step 60\n:step 61\n"
    lines = aocdsl("repl", "hex", "walk", stdin=commands, cwd=tmp_path).stdout.splitlines()
    assert max(len(line) for line in lines if not line.startswith("Type") and "->" not in line) <= width
    pointed_at = [line[under.index("^") :][:2] for line, under in pairwise(lines) if line.startswith("  next")]
    assert pointed_at == ["n,", "se", "sw"]
