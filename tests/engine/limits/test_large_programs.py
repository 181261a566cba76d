"""A mistake at the end of a large program is found by native code, not all over again by Lark."""

import pytest

from aocdsl import ParseError, loads
from aocdsl.grammar.grammar import Grammar

DOUBLING = """
//@ state number = 1
start: double*
double: "double"
//@ on double(): number *= 2
//@ result answer = number
%ignore "\\n"
"""


@pytest.fixture(autouse=True)
def lark_parses_little(monkeypatch):
    parse = Grammar.parse

    def parse_little(self, text):
        assert len(text) < 200_000
        return parse(self, text)

    monkeypatch.setattr(Grammar, "parse", parse_little)


@pytest.mark.parametrize("choice", ["native", "auto"])
def test_a_typo_at_the_end_of_ten_megabytes(excess, choice):
    with pytest.raises(ParseError, match='unexpected "dfe"') as caught:
        excess.run("def 1\n" * 1_700_000 + "dfe 1", engine=choice)
    assert (caught.value.line, caught.value.engine) == (1_700_001, "native")


def test_a_typo_comes_before_what_the_actions_make():
    with pytest.raises(ParseError) as caught:
        loads(DOUBLING).run("double\n" * 1_500_000 + "treble")
    assert (caught.value.line, caught.value.engine) == (1_500_001, "native")
