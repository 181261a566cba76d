"""What native code leaves to Python is held to the same limits and checks as on the VM."""

import pytest

from aocdsl import LimitError, RunError, loads

LANGUAGE = r"""
//@ class Box:
//@     _size = 3
//@ on start(how, text):
//@     text = text[1:]
//@     if how == "spec": print(len(f"{1.5:{text}}"))
//@     if how == "percent": print(len(text % 1))
//@     if how == "braces": print(text.format(1)[:40])
//@     if how == "written": print("{0._size}".format(Box()))
//@     if how == "read": print(input(), input())
start: /\w+/ /:.*/
%ignore " "
"""


@pytest.fixture(scope="module")
def language():
    return loads(LANGUAGE)


@pytest.mark.parametrize(
    ("text", "output"),
    [
        ("spec :10000000n", "10000000"),
        ("percent :%10000000c", "10000000"),
        ("percent :%d of 99999999999 %%99999999999", "29"),
        ("braces :{} at:99999999999 {{:99999999999}}", "1 at:99999999999 {:99999999999}"),
        ("written :", "3"),
    ],
)
def test_a_format_that_fits_is_filled_in(language, engine, text, output):
    assert language.run(text, engine=engine).output == f"{output}\n"


@pytest.mark.parametrize("text", ["spec :99999999999n", "percent :%.99999999999f", "braces :{0:>99999999999}"])
def test_a_format_that_is_too_wide_meets_the_memory_limit(language, text):
    with pytest.raises(LimitError, match="memory"):
        language.run(text, engine="native")


def test_only_a_trusted_file_reads_a_special_attribute_by_a_computed_format(language, engine):
    with pytest.raises(RunError, match="only a trusted file may"):
        language.run("braces :{0.__class__}", engine=engine)
    assert loads(LANGUAGE, trust=True).run("braces :{0.__class__}", engine=engine).output == "<class 'int'>\n"


def test_input_that_is_not_text_is_an_error_at_its_line(language, engine):
    with pytest.raises(RunError, match="line 2 of the input is not text") as caught:
        language.run("read :", input=b"a\n\xff\n", engine=engine)
    assert caught.value.engine == engine


def test_an_item_that_a_list_lacks_is_named_although_a_handler_could_have_caught_that(engine):
    code = """
//@ def tidy(items, item):
//@     try: items.remove(item)
//@     finally: print("tried")
//@ on start(): tidy([(1, "a")], (2, "b"))
start:
"""
    with pytest.raises(RunError, match=r"\(2, 'b'\) is not there"):
        loads(code).run("", engine=engine)
