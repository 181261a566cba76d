"""Native code raises the errors that programs really meet: in CPython's words to a handler, and else in the VM's.

Each expression at the top level of `mistakes.txt` is a case.
"""

import ast
from pathlib import Path

import pytest

import aocdsl

BODY = ast.parse((Path(__file__).parent / "mistakes.txt").read_text(encoding="utf-8")).body
CASES = [ast.unparse(node) for node in BODY if isinstance(node, ast.Expr)]
DEFINITIONS = "\n".join(ast.unparse(node) for node in BODY if not isinstance(node, ast.Expr))
CAUGHT = "try: print(case(number))\n    except Exception as error: print(type(error).__name__, error)"
UNCAUGHT = "print(case(number))"
WITH_HANDLERS = ("within(", "Forgiving(", "hasattr(")  # Where a language has one, no error ends its run on the spot.
ENDINGS = """
//@ class Watcher:
//@     def __enter__(self): pass
//@     def __exit__(self, kind, error, traceback):
//@         print(kind.__name__, error)
//@         return True
//@ def end(how):
//@     if how == "fail": fail("stop")
//@     if how == "halt": halt()
//@     if how == "code": exit(3)
//@     if how == "text": exit("farewell")
//@ on start(how):
//@     try:
//@         if how in ("fail", "halt"):
//@             with Watcher(): end(how)
//@         end(how)
//@         print("went on")
//@     except Exception: print("caught")
//@     finally: print("tidied")
start: WORD
%import common.WORD
"""


def language_with(action, cases):
    branches = "".join(f"    if number == {number}: return repr(({case}))\n" for number, case in enumerate(cases))
    code = f"{DEFINITIONS}\ndef case(number):\n{branches}on start(number):\n    {action}"
    prefixed = "".join(f"//@ {line}\n" for line in code.splitlines())
    return aocdsl.loads(f"{prefixed}start: INT\n%import common.INT\n", trust=True)


def outcome(language, program, engine):
    written = []
    try:
        language.run(program, engine=engine, on_output=written.append)
    except aocdsl.RunError as error:
        return "".join(written), error.message
    return "".join(written), None


@pytest.mark.parametrize("action", [CAUGHT, UNCAUGHT], ids=["caught", "uncaught"])
def test_mistakes(action):
    """The VM runs the source as it is, so what its handler prints is CPython's."""
    cases = [each for each in CASES if action == CAUGHT or not each.startswith(WITH_HANDLERS)]
    language = language_with(action, cases)
    found, wanted = (
        {case: outcome(language, str(number), engine) for number, case in enumerate(cases)}
        for engine in ("native", "vm")
    )
    assert not [(case, found[case], wanted[case]) for case in cases if found[case] != wanted[case]]


@pytest.mark.parametrize(
    ("how", "output", "message"),
    [
        ("fail", "Failure stop\ntidied\n", "stop"),
        ("halt", "Halt \ntidied\n", None),
        ("code", "tidied\n", None),
        ("text", "tidied\n", "farewell"),
    ],
)
def test_the_end_of_a_run_passes_through_finally_and_with(engine, how, output, message):
    assert outcome(aocdsl.loads(ENDINGS), how, engine) == (output, message)
