"""What `eval` and `open` share with Python. Their answers are compared in tests/compiler/scripts/files_and_eval.py."""

import pytest

import aocdsl

CALCULATOR = """
//@ class Cell: pass
//@ cells, scale = [Cell()], 3
//@ state total = 0
//@ on start(text): total += eval(text) * len(cells) + scale
//@ result answer = total
start: /.+/
"""


@pytest.fixture(scope="module")
def calculator():
    return aocdsl.loads(CALCULATOR, trust=True)


def test_the_text_may_name_plain_globals_and_locals(calculator):
    assert calculator.run("scale + len(text) + gcd(total, 4)", engine="native").results["answer"] == 43


@pytest.mark.parametrize("text", ["len(cells)", "(scale := 1)", "len(vars())"])
def test_what_is_not_shared_is_left_to_the_vm(calculator, text):
    with pytest.raises(aocdsl.RunError, match="only in a namespace"):
        calculator.run(text, engine="native").results["answer"]
    assert calculator.run(text).results["answer"] == calculator.run(text, engine="vm").results["answer"]
    assert calculator.run("scale").engine == "native"


def test_a_text_from_the_host_may_name_anything():
    text = CALCULATOR.replace("total += eval(text) * len(cells) + scale", "return eval(formulas[text]) * len(cells)")
    language = aocdsl.loads(f"{text}//@ param formulas: object = None", trust=True)
    plain, hidden = {"formulas": {"f": "scale"}}, {"formulas": {"f": "len(cells) + 1"}}
    assert (language.run("f", plain, "native").value, language.compile("f", engine="native")(**plain)) == (3, 3)
    assert (language.run("f", hidden).value, language.compile("f")(**hidden)) == (2, 2)


@pytest.mark.parametrize("name", ["eval", "exec", "open"])
def test_a_file_that_is_not_trusted_has_none_of_them(name):
    with pytest.raises(aocdsl.Error):
        aocdsl.loads(f'//@ from builtins import {name} as door\n//@ door("1", {{}})\nstart: "a"').run(
            "a", engine="native"
        )
