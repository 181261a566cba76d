import tomllib
from pathlib import Path

import pytest

import aocdsl

RELEASED = tomllib.loads(Path(__file__).with_name("bundled_languages.toml").read_text(encoding="utf-8"))


def picked(mapping, names):
    """As text, which tells 1 from 1.0."""
    return {name: repr(mapping[name]) for name in names}


@pytest.mark.parametrize("name", RELEASED)
def test_a_bundled_language_keeps_its_names_and_answers(name):
    language, was = aocdsl.load(name), RELEASED[name]
    assert picked(language.params, was["defaults"]) == picked(was["defaults"], was["defaults"])
    assert [result for result in language.results if result in was["results"]] == was["results"]
    run = language.run(was["program"], was["params"], "vm")
    assert set(run.state) >= set(was["state"])
    assert picked(run.results, was["answers"]) == picked(was["answers"], was["answers"])
    assert run.output == was["output"]


def test_the_state_that_the_manual_reads():
    assert aocdsl.load("intcode").run("1102,6,7,0,99", engine="vm").state["memory"][0] == 42
    assert aocdsl.load("calc").run("x = 6", engine="vm").state["scopes"] == [{"x": 6}]
    assert aocdsl.load("logo").run("fd 5", engine="vm").state["turtle"].segments == [(0, 0, 0, 5)]
