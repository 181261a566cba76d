"""Several results from one computation, and hidden results."""

import json
import re

import pytest
from helpers import aocdsl as command

import aocdsl

NUMBERS = """
//@ state seen = []
//@ state total = 0
start: INT*
//@ on start(*numbers): seen, total = numbers, sum(numbers)
%import common (INT, WS)
%ignore WS
"""
SEVERAL = f"""{NUMBERS}
//@ def measure():
//@   print("measuring")
//@   return min(seen), max(seen), "ok"
//@ result least, most, verdict = measure()
//@ result first, *others = (seen.pop(0) for _ in range(len(seen)))
//@ result total, len = 2 * total, len(seen)
//@ result pair, (left, right) = seen, divmod(sum(seen), 5)
//@ result gap = most - least
//@ result spread = gap
//@ hide gap, total, pair
"""


def test_several_results_come_from_one_computation(engine):
    run = aocdsl.loads(SEVERAL).run("3 9 4", engine=engine)
    assert list(run.results.items()) == [
        *{"least": 3, "most": 9, "verdict": "ok", "first": 3, "others": [9, 4]}.items(),
        *{"total": 32, "len": 3, "left": 3, "right": 1, "spread": 6}.items(),
    ]
    assert (run.results["gap"], run.results["pair"], run.output, run.engine) == (6, [3, 9, 4], "measuring\n", engine)


def test_each_of_several_results_fails_if_the_values_do_not_fit(engine):
    run = aocdsl.loads(f"{NUMBERS}//@ result a, b = seen\n//@ result count = len(seen)").run("1 2 3", engine=engine)
    for name in "ab":
        with pytest.raises(aocdsl.Error, match="expected 2 values to unpack") as caught:
            run.results[name]
        assert caught.value.line == 8
    assert run.results["count"] == 3


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("result a, a = 1, 2", "a is declared twice"),
        ("result a = 1\n//@ result b, a = 1, 2", "a is declared twice"),
        ("result a, b.c = 1, 2", "expected result NAME, NAME = EXPR"),
        ("result a, b", "expected result NAME, NAME = EXPR"),
        ("result gap = 1\n//@ hide gaps", "there is no state or result called gaps; did you mean gap?"),
    ],
)
def test_faulty_results_are_refused(lines, message):
    with pytest.raises(aocdsl.LanguageError) as caught:
        aocdsl.loads(f"{NUMBERS}//@ {lines}")
    assert caught.value.message == message


def test_a_hidden_result_is_printed_only_if_it_is_asked_for(tmp_path):
    (path := tmp_path / "several.lark").write_text(SEVERAL)
    assert "gap" not in json.loads(command("run", path, "--json", "--engine=vm", stdin="3 9").stdout)["results"]
    assert command("run", path, "--result=gap", "--engine=vm", stdin="3 9").stdout == "measuring\ngap: 6\n"


def test_the_repl_shows_a_hidden_result_only_by_name():
    session = aocdsl.Session(aocdsl.loads(SEVERAL))
    session.feed("3 9")
    shown = session.feed(":results least most verdict")
    assert (shown, "gap" in session.feed(":results")) == ("measuring\nleast: 3\nmost: 9\nverdict: ok\n", False)
    assert (session.feed(":results gap"), session.results["gap"]) == ("measuring\ngap: 6\n", 6)


def test_the_effects_of_one_computation_happen_once(engine, tmp_path):
    code = f"""{NUMBERS}
//@ def both():
//@   with open("log.txt", "a") as log: log.write("x")
//@   return seen.pop(), seen.pop()
//@ result a, b = both()
//@ result c, d = seen
"""
    (tmp_path / "log.lark").write_text(code)
    done = command("run", "log.lark", "--trust", "--engine", engine, stdin="1 2 3", cwd=tmp_path)
    assert (done.stdout, (tmp_path / "log.txt").read_text()) == ("a: 3\nb: 2\n", "x")
    assert re.findall("error: (.*): expected 2 values", done.stderr) == ["no c", "no d"]
