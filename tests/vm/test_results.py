"""Results and reruns: what state they see, and what values they give."""

import json
import pickle
import random

import helpers
import pytest
from vm_support import file_of, run

import aocdsl


@pytest.mark.parametrize(
    ("setup", "change", "look"),
    [
        ("items = [1, 2]", "items.pop()", "len(items)"),
        ("import random", "random.random()", "random.Random(0).random() == random.random()"),
        ("state items = iter([1, 2])", "next(items)", "next(items)"),
        ("class C: n = 1\ndef bump(): C.n += 1", "bump()", "C.n"),
        ("from collections import defaultdict\nstate d = defaultdict(int)", "d[5]", "len(d)"),
        (
            "def make(n):\n  def f():\n    nonlocal n\n    n += 1\n    return n\n  return f\nstate f = make(0)",
            "f()",
            "f()",
        ),
    ],
)
def test_every_result_sees_the_final_state(setup, change, look):
    code = f"{setup}\nresult change = {change}\nresult look = {look}\nresult both = {change}, look"
    alone = run(code, seed=0).results["look"]
    results = run(code, seed=0).results
    assert (results["change"], results["look"])[1] == run(code, seed=0).results["both"][1] == alone


def test_a_top_level_name_that_actions_change_makes_the_program_run():
    code = "seen = []\nLIMIT = 3\non word(w): seen.append(w)\nresult count = len(seen)\nresult limit = LIMIT"
    assert run(code, "a b", results=["count"]).results["count"] == 2
    assert run(code, "?", results=["limit"]).results["limit"] == 3


def test_input_seeds_and_clocks_are_the_same_in_a_rerun():
    code = """
        import random, time
        param unused = 0
        state drawn = []
        on word(w): drawn.append((input(w), random.random(), time.time()))
        result same = drawn == rerun(drawn, unused=1)
    """
    before, done = random.getstate(), run(code, "a b", input=iter(["x", "y"]))
    assert (done.results["same"], done.output, random.getstate()) == (True, "ab", before)
    assert done.state.drawn[0][:2] == ("x", random.Random(done.seed).random())


def test_any_value_is_a_result_and_bytes_go_out_as_they_are(tmp_path):
    code = """
        import random
        class Thing:
            def __str__(self): return "a thing"
        on word(w): emit(b"\\xff"); emit("é")
        result it = [Thing(), 1j, {(1, 2): {3, None}}]
    """
    (tmp_path / "it.lark").write_text(file_of(code), encoding="utf-8")
    command = ["run", tmp_path / "it.lark", "--engine", "vm"]
    answer = json.loads(helpers.aocdsl(*command, "--json", "--seed", 5, stdin="").stdout)
    assert (answer["results"]["it"], answer["seed"]) == (["a thing", "1j", {"(1, 2)": [3, None]}], 5)
    assert helpers.aocdsl(*command, stdin="a", errors="surrogateescape").stdout.startswith("\udcffé\n")


def test_results_can_be_pickled_and_outlast_a_change_to_the_state(engine):
    code = "state seen = []\non word(w): seen.append(w)\nresult count = len(seen)"
    done = aocdsl.loads(file_of(code)).run("a b", engine=engine)
    done.state.seen.clear()
    assert pickle.loads(pickle.dumps(done.results)) == {"count": 2}


def test_a_rerun_answers_the_whole_of_its_question():
    code = """
        param size = 2
        state items = list(range(size))
        result all = items
        result these = rerun(all, size=1), rerun(all[0], size=1), [rerun(len(all) * n, size=3) for n in (1, 2)]
        result both = rerun((items.pop(), all), size=3)
    """
    assert run(code).results == {"all": [0, 1], "these": ([0], 0, [3, 6]), "both": (2, [0, 1, 2])}


def test_a_result_that_another_names_is_the_same_object():
    code = """
        from functools import cache
        class Town:
            def __init__(self, name): self.name, self.roads = name, set()
            def __hash__(self): return hash(self.name)
            def rename(self):
                self.name += "!"
                return self
        @cache
        def shout(text): return text.upper()
        state towns = []
        on word(name):
            towns.append(Town(shout(name)))
            towns[-1].roads.add(towns[0])
        result ranked = towns[::-1]
        result best = ranked.pop()
        result places = towns.index(best), towns.index(ranked[0]), len(ranked), best is best
        result renamed = towns[1].rename()
        result names = renamed.name, towns[1].name
    """
    results = run(code, "a b").results
    assert (results["best"].name, results["places"], results["names"]) == ("A", (0, 1, 2, True), ("B!", "B"))


def test_a_result_that_is_a_generator_can_be_named_twice():
    results = run(
        "result squares = (n * n for n in range(4))\nresult a = sum(squares)\nresult b = max(squares)"
    ).results
    assert (results["a"], results["b"]) == (14, 9)


def test_a_result_is_one_object_throughout_another():
    results = run("result xs = [1, 2]\nresult a = xs.pop(), len(xs)\nresult b = len(xs)").results
    assert (results["a"], results["b"]) == ((2, 1), 2)


def test_what_a_rerun_gives_or_raises_is_of_this_runs_classes():
    code = """
        from dataclasses import dataclass
        from enum import Enum
        from typing import NamedTuple
        param boost = 1
        class Lost(Exception): pass
        class Side(Enum): ELVES, GOBLINS = 1, 2
        class Score(NamedTuple): points: int
        @dataclass
        class End:
            side: Side
            scores: list
        on word(text):
            if boost < 0: raise Lost
        def is_lost(n):
            try: rerun(end, boost=n)
            except Lost: return True
        result end = End(Side(boost), [Score(boost)])
        result same = rerun(end) == end, rerun(end.side, boost=2) is Side.GOBLINS, type(rerun(end).scores[0]) is Score
        result lost = is_lost(-1), is_lost(2)
    """
    results = run(code).results
    assert (results["same"], results["lost"]) == ((True, True, True), (True, None))


@pytest.mark.parametrize(
    "code",
    [
        "def roll():\n  import random\n  return random.random()\non word(text): roll()\nresult it = roll()",
        "import sys\non word(text): input()\nresult it = sys.stdin.read()",
    ],
)
def test_a_result_asked_for_alone_still_follows_the_run(code):
    options = {"seed": 1, "input": "one\ntwo"}
    assert run(code, results=["it"], **options).results == run(code, **options).results
