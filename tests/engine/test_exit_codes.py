"""A program's own exit code."""

import json

import pytest
from helpers import aocdsl as command

import aocdsl

EXITS = """
//@ import sys
//@ param code = 0
//@ state steps = 0
start: op*
op: SIGNED_INT -> exit | "step" -> step | "param" -> param | "yes" -> yes | "say" -> say | "caught" -> caught
//@ on step():  steps += 1
//@ on param(): sys.exit(code)
//@ on yes():   raise SystemExit(True)
//@ on say():   sys.exit("farewell")
//@ on exit(n):
//@   try:
//@     sys.exit(n)
//@   finally:
//@     print("bye")
//@ on caught():
//@   try:
//@     exit(9)
//@   except SystemExit:
//@     pass
//@ result count = steps
//@ result again = rerun(steps, code=5)
%import common (SIGNED_INT, WS)
%ignore WS
"""


@pytest.fixture(scope="module")
def exits():
    return aocdsl.loads(EXITS)


@pytest.mark.parametrize(
    ("program", "code"),
    [("step 70 step", 70), ("step -2", -2), ("step", 0), ("step param", 0), ("step yes", 1), ("caught step", 0)],
)
def test_the_run_ends_as_if_halted(exits, engine, program, code):
    run = exits.run(program, engine=engine)
    assert (dict(run.results), run.exit_code, run.engine) == ({"count": 1, "again": 1}, code, engine)


def test_a_message_is_an_error(exits, engine):
    with pytest.raises(aocdsl.ProgramError, match="farewell"):
        exits.run("say", engine=engine)


def test_the_command_exits_with_the_code(engine, tmp_path):
    (path := tmp_path / "exits.lark").write_text(EXITS)
    done = command("run", path, "--engine", engine, stdin="step 70")
    assert (done.returncode, done.stdout, done.stderr) == (70, "bye\ncount: 1\nagain: 1\n", "")
    done = command("run", path, "--engine", engine, "--json", stdin=str(10**30))
    assert (done.returncode, "error" in json.loads(done.stdout)) == (255, False)


def test_a_library_can_end_the_run(engine):
    code = "//@ import argparse\nstart:\n//@ on start(): argparse.ArgumentParser().exit(4)"
    run = aocdsl.loads(code, trust=True).run("", engine=engine)
    assert (run.exit_code, run.engine) == (4, engine)
