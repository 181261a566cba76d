"""Native code frees what is dropped, and nothing that is still in use."""

import pytest

import aocdsl

LANGUAGE = """
//@ param turns = 1
//@ state text = "a string too long to be a word"
//@ state rows = [[text + "!"]]
//@ state table = {text: [text]}
//@ state walkers = [HexWalker()]

start: op*
op: "churn" -> churn
  | "borrow" -> borrow
  | "append" -> append
  | "walk" steps -> walk
steps: "(" step* ")"
step: HEADING
HEADING: /[ns][ew]?/

//@ on churn():
//@   for turn in range(turns):
//@     text = f"a string too long to be a word {turn}"
//@     rows = [word.upper().split("o") for word in sorted({text, text[::-1]})]
//@     table[text] = [piece for row in rows for piece in row if piece]
//@     table.pop(text)
//@     for key, (first, *_) in table.items():
//@       if key == first + "":
//@         break

//@ def replace_all() -> str:
//@   text = "something else, also rather long"
//@   rows.clear()
//@   table = {}
//@   return "|"

//@ def joined(row: list[str], kept: str) -> str:
//@   return replace_all().join([kept, *row])

//@ on borrow():
//@   text += "?"
//@   emit(text + joined(rows[0], text) + text)

//@ on append():
//@   text += "1"
//@   before = text
//@   text += "2"
//@   text += text
//@   emit(before + "|" + text)

//@ on step(heading): walkers[0].step(heading)
//@ on walk(body: Block): repeat(body, turns)
//@ result distance = walkers[0].distance()
//@ result reruns = sum(rerun(len(table) + len(rows), turns=2) for _ in range(turns // 20))

%import common.WS
%ignore WS
"""
TEXT = "a string too long to be a word"


@pytest.fixture(scope="module")
def language():
    return aocdsl.loads(LANGUAGE)


def test_a_long_loop_runs_in_little_memory(language):
    run = language.run("churn", {"turns": 100_000}, "native", max_memory=200_000)
    assert run.state.text.endswith("99999")
    assert run.results["reruns"] == 3 * 5000


def test_a_value_outlives_a_call_that_drops_it(language, engine):
    expected = f"{TEXT}?{TEXT}?|{TEXT}!something else, also rather long"
    assert language.run("borrow", engine=engine).output == expected


def test_appending_in_place_changes_no_other_string(language, engine):
    assert language.run("append", engine=engine).output == f"{TEXT}1|{TEXT}12{TEXT}12"


def test_repeat_compares_nested_backends_by_their_snapshots(language, engine):
    run = language.run("walk (n se sw)", {"turns": 10**15}, engine, results=["distance"], timeout=60)
    assert run.results["distance"] == 0
