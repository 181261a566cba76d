"""What `eval` and `open` share with Python. Their answers are compared in tests/compiler/scripts/files_and_eval.py."""

import pytest

import aocdsl

CALCULATOR = """
//@ class Cell: pass
//@ def unused(input): return input.open()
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


READING = CALCULATOR.replace("eval(text)", "eval(open(text).read())")


def test_a_text_from_a_file_may_name_any_variable(tmp_path):
    (path := tmp_path / "formula").write_text("cells.append(scale) or cells[0]")
    language = aocdsl.loads(READING.replace("class Cell: pass", "").replace("Cell()", "5"), trust=True)
    assert language.run(str(path), engine="native").results["answer"] == 13
    path.write_text("len(vars()) > 0")
    assert language.run(str(path)).results["answer"] == 4


def test_such_a_file_is_declined_if_a_variable_cannot_be_shared():
    with pytest.raises(aocdsl.EngineError, match="Cell would have to be a Python object"):
        aocdsl.loads(READING, trust=True).run("never opened", engine="native")


def test_a_special_attribute_that_only_the_program_names_is_left_to_the_vm():
    code = "//@ class Cell: size = 1\n//@ on start(name): return getattr(Cell(), name) is None\nstart: /.+/"
    language = aocdsl.loads(code, trust=True)
    assert language.run("size", engine="native").value is False
    assert (language.run("size").engine, language.run("__doc__").value) == ("native", True)


@pytest.mark.parametrize("use", ["getattr(self, name)", "setattr(self, name, Cell)"])
def test_spelling_a_closed_attribute_does_not_open_it(use, engine):
    name = "__init__" if use.startswith("get") else "__class__"
    code = f"//@ class Cell:\n//@   def __init__(self, name): {use}\n//@ Cell({name!r})\nstart:"
    with pytest.raises(aocdsl.RunError, match=name):
        aocdsl.loads(code).run("", engine=engine)


@pytest.mark.parametrize("name", ["eval", "exec", "open"])
def test_a_file_that_is_not_trusted_has_none_of_them(name):
    with pytest.raises(aocdsl.Error):
        aocdsl.loads(f'//@ from builtins import {name} as door\n//@ door("1", {{}})\nstart: "a"').run(
            "a", engine="native"
        )
