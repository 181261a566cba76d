"""What the error of a run shows and explains."""

import json

import helpers
import pytest
from vm_support import failure, file_of, run

from aocdsl.support.errors import report


def test_a_node_with_no_action_yet_fails_only_when_it_is_reached():
    grammar = 'start: say+\nsay: "say" sum\n?sum: INT | sum "+" INT -> add | "nil" -> nil'
    assert run("on say(value): print(value)", "say 1", grammar).output == "1\n"
    for program, node in (("say 1\nsay 1 + 2", "add"), ("say 1\nsay nil", "nil")):
        error = failure("on say(value): print(value)", program, grammar)
        assert (error.line, error.message) == (2, f"say needs a value from {node}, which has no action yet")


def test_an_error_shows_the_instruction_the_frames_and_the_action_code():
    code = """
        def share(n):
            return 1 // n
        on group(name, body: Block):
            with frame(name): body()
        on number(n): share(n)
    """
    error = failure(
        code, "f(\ng(\n1 0))", 'start: group\ngroup: WORD "(" body ")"\nbody: (group | number)*\nnumber: INT'
    )
    assert report(error).split("\n") == [
        "<program>:3:3: error: division by zero",
        "  1 0))",
        "    ^",
        "  <program>:2: in g",
        "  <program>:1: in f",
        "  <language>:2: in share: return 1 // n",
        "  <language>:5: in on number: on number(n): share(n)",
    ]


@pytest.mark.parametrize(("given", "message"), [(b"x\n", "the input has ended"), (b"x\n\xff\n", "line 2 of the input")])
def test_bad_input_is_an_error_at_its_instruction(given, message):
    printed = []
    error = failure("on word(w): print(input())", "a\nb", input=given, on_output=printed.append)
    assert (error.line, "".join(printed)) == (2, "x\n") and message in error.message


def test_the_first_pass_reports_all_its_errors_in_json(tmp_path):
    (tmp_path / "it.lark").write_text(
        file_of("before word(w):\n  if w != 'ok': error(here.text)\non word(w): print(w)")
    )
    done = helpers.aocdsl("run", tmp_path / "it.lark", "--json", "--engine", "vm", stdin="ok\nno\nok nor")
    answer = json.loads(done.stdout)
    assert [(each["line"], each["column"], each["message"]) for each in answer["errors"]] == [
        (2, 1, "no"),
        (3, 4, "nor"),
    ]
    assert (done.returncode, answer["output"], answer["error"]) == (1, "", answer["errors"][0])


def test_halting_the_first_pass_keeps_its_errors():
    assert failure("before word(text): error(f'no {text}'), halt()", "a b").message == "no a"


def test_a_failure_that_a_handler_lets_through_is_shown_once():
    error = failure("on word(text):\n  try: fail('no')\n  except: pass")
    assert error.context == ["<language>:2: in on word: try: fail('no')"]


def test_assigning_a_name_of_the_top_level_is_explained():
    assert "only if it is a `state`" in failure("count = 0\non word(text): count += 1").message
