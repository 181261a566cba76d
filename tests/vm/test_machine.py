"""What only the VM can do, and what it must not do."""

import pytest

import aocdsl

NUMBERS = "start: item*\nitem: INT\n%import common (INT, WS)\n%ignore WS\n"


def test_integers_have_any_length():
    language = aocdsl.loads(NUMBERS + "//@ on item(n): emit(str(n * 10 + 7))")
    assert language.run("9" * 5000, engine="vm").output == "9" * 5000 + "7"


def test_a_grammar_that_needs_earley():
    language = aocdsl.loads(
        """
        start: (first "x" "y" | second "x" "z")+
        first: INT
        second: INT
        //@ on first(n): emit(f"a{n}")
        //@ on second(n): emit(f"b{n}")
        %import common (INT, WS)
        %ignore WS
        """
    )
    assert language.run("1 x y 2 x z 3 x y").output == "a1b2a3"
    with pytest.raises(aocdsl.ParseError, match='1:5: unexpected "q"; expected "y" or "z"'):
        language.run("1 x q")


def test_a_result_that_was_read_stays_as_it_was():
    declarations = "//@ state rows = [[1, 2]]\n//@ result whole = rows\n//@ result last = rows[0].pop()"
    results = aocdsl.loads(NUMBERS + declarations).run("", engine="vm").results
    whole = results["whole"]
    assert (results["last"], whole) == (2, [[1, 2]])


def test_a_result_that_reads_no_state_leaves_the_program_unparsed():
    language = aocdsl.loads(NUMBERS + "//@ state n = 0\n//@ result size = len(source)\n//@ result count = n")
    assert language.run("not numbers", engine="vm", results=["size"]).results["size"] == 11
    with pytest.raises(aocdsl.ParseError):
        language.run("not numbers", engine="vm", results=["count"])


def test_names_cannot_collide_with_the_machines_own():
    names = ["machine", "count", "arguments", "value", "math", "object", "times", "é"]
    declarations = "".join(f"//@ state {name} = 1\n" for name in names)
    action = f"//@ on item(it): emit(str([{' + '.join(names)} + i for i, _ in enumerate([it] * 2)]))"
    assert aocdsl.loads(NUMBERS + declarations + action).run("0", engine="vm").output == "[8, 9]"


def test_a_long_chain_of_branches():
    branches = "".join(f"//@   elif n == {n}: emit('{n}')\n" for n in range(1, 256))
    language = aocdsl.loads(NUMBERS + "//@ on item(n):\n//@   if n == 0: pass\n" + branches)
    assert language.run("255 7", engine="vm").output == "2557"


@pytest.mark.parametrize("code", ['text.replace("x", text)', "text.join(list(text))", '"".join([text] * 10**6)'])
def test_huge_text_is_refused_before_it_is_made(code):
    language = aocdsl.loads(f'start:\n//@ state text = "x" * 10**6\n//@ result size = len({code})')
    with pytest.raises(aocdsl.LimitError, match="memory limit"):
        language.run("", engine="vm").results["size"]
