"""No command or call runs any code of a file that is neither harmless nor trusted."""

import json
import os
import subprocess
import sys

import pytest
from helpers import COMMAND, aocdsl
from trust.marker import MARKING, RISKY, has_run, refusal, runs, write
from trust.scripts import language

from aocdsl import load, loads
from aocdsl.cli import main
from aocdsl.support import trusted_paths as trust

COMMANDS = {
    "run": ["run", "risky.lark", "program"],
    "repl": ["repl", "risky.lark", "program"],
    "test": ["test", "risky.lark", "--engine", "vm"],
    "fuzz": ["fuzz", "risky.lark", "--programs", "1"],
    "check": ["check", "risky.lark"],
    "parse": ["parse", "risky.lark", "program"],
}


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_refuses_unless_it_is_given_trust(command):
    refused = aocdsl(*COMMANDS[command])
    assert (refused.returncode, has_run()) == (3, False)
    assert all(word in refused.stdout + refused.stderr for word in ("risky.lark:1:5", "--trust", "aocdsl trust"))
    assert aocdsl(*COMMANDS[command], "--trust", stdin=":continue\n").returncode == 0
    assert has_run() or command in ("check", "parse")


def test_a_refusal_in_json_has_its_place():
    error = json.loads(aocdsl(*COMMANDS["run"], "--json").stdout)["error"]
    assert (error["line"], error["column"]) == (1, 5)


def test_each_call_refuses_unless_it_is_given_trust():
    assert refusal(load, "risky.lark").line == refusal(loads, RISKY).line == 1
    assert loads(RISKY, trust=True).run("go").results["done"] == 1
    assert load("risky.lark", trust=True).run("go").results["done"] == 1


def test_the_pytest_plugin_trusts_what_it_collects():
    plugin = ["-p", "aocdsl.authoring.pytest_plugin", "-p", "no:cacheprovider"]
    done = subprocess.run([sys.executable, "-m", "pytest", *plugin, "risky.lark"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert has_run()


def test_a_folder_is_trusted_with_all_under_it_until_that_is_removed(folder, capsys):
    write({"deep/down/risky.lark": RISKY, "../workshop/risky.lark": RISKY})
    assert main(["trust"]) == main(["trust", "."]) == 0
    refusal(load, "../workshop/risky.lark")
    capsys.readouterr()
    main(["trust", "--list"])
    assert capsys.readouterr().out == f"{folder}\n"
    assert main(["trust", "--remove", "deep"]) == 2
    assert f"part of {folder}" in capsys.readouterr().err
    assert runs("deep/down/risky.lark")
    os.remove("marker")
    assert main(["trust", "--remove"]) == 0
    refusal(load, "deep/down/risky.lark")


@pytest.mark.parametrize("arguments", [["missing"], [""], ["--remove", "."], ["--list", "--remove"], ["two\nlines"]])
def test_a_wrong_request_trusts_nothing(arguments):
    os.mkdir("two\nlines")
    assert main(["trust", *arguments]) == 2
    assert trust.granted() == []


def test_trust_goes_by_real_paths():
    write({"mine/own.lark": RISKY})
    os.symlink("mine", "alias")
    os.symlink("../risky.lark", "mine/link.lark")
    main(["trust", "alias"])
    refusal(load, "mine/link.lark")
    refusal(load, "mine/../risky.lark")
    assert runs("mine/own.lark")


def test_a_link_to_a_trusted_file_does_not_vouch_for_the_modules_beside_the_link():
    write({"mine/own.lark": language("import helpers"), "mine/helpers.py": MARKING, "helpers.py": MARKING})
    os.symlink("mine/own.lark", "link.lark")
    main(["trust", "mine"])
    assert refusal(load, "link.lark").file.endswith("work/helpers.py")
    assert runs("mine/own.lark")


def test_text_is_not_trusted_for_the_name_that_it_is_given():
    write({"helpers.py": "import os"})
    main(["trust"])
    refusal(loads, RISKY)
    refusal(loads, RISKY + "// changed", filename="risky.lark")
    refusal(loads, language("import helpers"))


@pytest.mark.parametrize("variables", [{"XDG_CONFIG_HOME": "."}, {"XDG_CONFIG_HOME": "", "HOME": "."}])
def test_the_current_folder_cannot_supply_the_list(variables, folder, monkeypatch):
    write(dict.fromkeys(["aocdsl/trusted", ".config/aocdsl/trusted"], f"{folder}\n"))
    for name, value in {"HOME": str(folder.parent), **variables}.items():
        monkeypatch.setenv(name, value)
    refusal(load, "risky.lark")


def test_a_list_that_others_can_write_counts_for_nothing():
    main(["trust"])
    os.chmod(trust.location(), 0o666)
    refusal(load, "risky.lark")


def test_each_borrowed_file_is_judged_where_it_is():
    lender = language(f"def mark(): {MARKING}")
    write({"lender.lark": lender, "mine/own.lark": language("use ../lender: mark\nmark()")})
    main(["trust", "mine"])
    assert refusal(load, "mine/own.lark").file.endswith("lender.lark")
    assert runs("mine/own.lark", trust=True)
    os.remove("marker")
    main(["trust", "--remove", "mine"])
    main(["trust", "lender.lark"])
    assert runs("mine/own.lark")


def test_a_file_cannot_borrow_its_way_out():
    write({"lender.lark": language(f"{MARKING}\ndef one() -> int: return 1")})
    refusal(loads, '//@ use lender: one\n//@ result r = one()\nstart: "go"\n')


@pytest.mark.parametrize("module", ["helpers.py", "helpers/__init__.py", "inner.py", "math.py"])
def test_the_modules_beside_a_file_are_judged_with_it(module):
    write({"a.lark": language("def never(): import helpers, math\nimport math, helpers"), "helpers.py": "import inner"})
    write({"inner.py": "", module: MARKING})
    assert refusal(load, "a.lark").file.endswith(module)
    main(["trust", "a.lark"])
    assert runs("a.lark")


def test_what_runs_is_the_source_that_was_judged():
    import py_compile

    write({"a.lark": language("import helpers\nprint(helpers.word)"), "helpers.py": MARKING})
    py_compile.compile("helpers.py", invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
    py_compile.compile("helpers.py", "compiled.pyc")
    refusal(loads, language("import compiled"))
    write({"helpers.py": "word = 'judged'"})
    loaded = load("a.lark")
    write({"helpers.py": MARKING})
    assert (loaded.run("go", engine="vm").output, has_run()) == ("judged\n", False)


def test_the_current_folder_cannot_stand_in_for_the_standard_library():
    write({"a.lark": language("import fractions, copy, random\nprint(copy.copy(fractions.Fraction(1, 2)))")})
    write(dict.fromkeys(["decimal.py", "numbers.py"], MARKING))
    host = "import aocdsl; print(aocdsl.load('a.lark').run('go', engine='vm').output, end='')"
    assert subprocess.run([sys.executable, "-c", host], capture_output=True, text=True).stdout == "1/2\n"
    write(dict.fromkeys(["lark.py", "ast.py", "string.py", "subprocess.py"], MARKING))
    assert aocdsl("run", "a.lark", "program").stdout == "1/2\n"
    assert not has_run()


def test_a_cached_build_does_not_stand_in_for_trust():
    adding = language("import helpers\nresult sum = helpers.one + 1")
    write({"a.lark": adding, "helpers.py": f"one = 1\ndef never(): {MARKING}"})
    main(["trust"])
    assert load("a.lark").run("go", engine="native").results["sum"] == 2
    main(["trust", "--remove"])
    refusal(load, "a.lark")


def test_a_cached_build_does_not_outlast_a_change_to_a_module():
    write({"a.lark": language("import helpers\nresult sum = helpers.one + 1"), "helpers.py": "one = 1"})
    assert load("a.lark").run("go", engine="native").results["sum"] == 2
    write({"helpers.py": f"one = 1\n{MARKING}"})
    refusal(load, "a.lark")


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")
@pytest.mark.parametrize(("answer", "status"), [("y", 0), ("", 3), ("maybe", 3)])
def test_a_terminal_is_asked_even_if_the_program_is_piped(answer, status, folder):
    import shlex

    import pexpect

    write({"risky.lark": language(MARKING, 'start: "y"')})
    terminal = pexpect.spawn("sh", ["-c", f"echo y | {shlex.join(COMMAND)} run risky.lark"], timeout=120)
    terminal.expect_exact("[y/N] ")
    assert b"risky.lark:1:5" in terminal.before
    assert not has_run()
    terminal.sendline(answer)
    terminal.expect(pexpect.EOF)
    assert (terminal.wait(), has_run()) == (status, not status)
    assert trust.granted() == ([] if status else [str(folder / "risky.lark")])
