"""What the notation adds to Python's names, functions and modules."""

import sys

import pytest
from vm_support import file_of, run

import aocdsl


def test_state_is_assigned_from_anywhere_and_other_names_are_pythons():
    code = """
        state total = 0
        other = 0
        class Adder:
            def add(self, n): total += n
        def hidden(total): total = 100
        bump = lambda: (total := total + 10)
        on word(text):
            other = 5
            total: int = total + 1
            Adder().add(2), bump(), hidden(0), [total for total in range(3)]
        result both = total, other
    """
    assert run(code).results["both"] == (13, 0)


def test_each_run_starts_afresh():
    language = aocdsl.loads(file_of("param base = [1]\nseen = base\non word(w): seen.append(w)\nresult all = seen"))
    assert [language.run(word, engine="vm").results["all"] for word in "ab"] == [[1, "a"], [1, "b"]]


def test_arguments_after_the_rest_take_the_last_children():
    code = "on start(first, *middle, last, tail: Block): print(first, middle, last, tail())"
    assert run(code, "a 1 b; 2 c", 'start: WORD (WORD | INT)* ";" INT WORD').output == "a [1, 'b'] 2 c\n"


def test_a_module_beside_the_file_belongs_to_the_run(tmp_path):
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools" / "tally.py").write_text("seen = []\ndef note(word):\n    seen.append(word)\n    print(seen)\n")
    (tmp_path / "it.lark").write_text(file_of("from tools import tally\non word(w): tally.note(w)"))
    language = aocdsl.load(tmp_path / "it.lark")
    assert [language.run(word, engine="vm").output for word in "ab"] == ["['a']\n", "['b']\n"]


def test_in_the_first_pass_pc_is_the_index_of_the_statement():
    grammar = 'start: line*\nline: label? INT\nlabel: WORD ":"'
    code = "state labels = {}\nbefore label(name): labels[name] = pc\nresult found = labels"
    assert run(code, "1 a: 2 3 b: 4", grammar).results["found"] == {"a": 1, "b": 3}


def test_an_action_that_would_never_run_is_refused():
    with pytest.raises(aocdsl.LanguageError, match="cannot yield"):
        run("on word(text): yield text")


def test_an_attribute_of_a_def_is_state():
    code = "def f(): pass\ndef mark(g): g.seen = 9\non word(text): mark(f)\nresult seen = f.seen"
    assert run(code, results=["seen"]).results["seen"] == 9


def test_output_holds_the_characters_of_bytes():
    assert run("on word(text): emit(b'\\xc3'), emit(b'\\xa9')\nresult all = output").results["all"] == "é"


@pytest.mark.parametrize("code", ["@print\non word(text): pass", "if True:\n  state count = 0"])
def test_a_declaration_inside_a_statement_is_explained(code):
    with pytest.raises(aocdsl.LanguageError, match="a declaration stands by itself"):
        run(code)


@pytest.mark.skipif(sys.version_info < (3, 12), reason="type parameters came with Python 3.12")
def test_a_type_parameter_hides_a_built_in():
    assert run("class Box[source]:\n  def kind(self): return source\nprint(Box().kind())").output == "source\n"


def test_a_queue_is_harmless():
    code = "from queue import PriorityQueue\nq = PriorityQueue()\nq.put(2), q.put(1)\nresult first = q.get()"
    assert run(code).results["first"] == 1
