"""`left` and `right`: Earley groups as LALR does, and what nothing settles is refused."""

import random
from itertools import pairwise

import pytest
from grammar_support import findings_in, load
from helpers import ROOT

import aocdsl
from aocdsl.grammar.tree import outline

LESS = "start: e\n{}\n//@ on less(*values): return 0\nN: /[0-9]/\n"


def test_earley_passes_the_examples_too():
    text = (ROOT / "tests/features/operators.lark").read_text()
    program = "a - b + c # d; a ? b : c ? d : e; -a ^ -b * c!; a * not b + c or d or e; a + b not in c < d;"
    lalr, earley = (aocdsl.loads(text + line).run(program, engine="vm").output for line in ("", "//@ parser earley"))
    assert earley == lalr
    assert not findings_in(text)


@pytest.mark.parametrize("seed", range(12))
def test_earley_groups_as_lalr_does(seed):
    rng = random.Random(seed)
    text = '!start: e\n!e: e ("+" | "*" | "^") e | ("-" | "~") e | e ("!" | "?") | "(" e ")" | "x"'
    signs = rng.sample([f'"{sign}"' for sign in "+*^-~!?"], 7)
    cuts = [0, *sorted(rng.sample(range(1, 7), 3)), 7]
    lines = tuple((rng.choice(["left", "right"]), *signs[a:b]) for a, b in pairwise(cuts))
    lalr, earley = load(text, operators=lines), load(text, operators=lines, earley=True)
    for _ in range(12):
        operands = [
            "".join([*rng.sample("-~", rng.randint(0, 1)), "x", *rng.sample("!?", rng.randint(0, 1))]) for _ in range(5)
        ]
        program = "".join(each + rng.choice("+*^") for each in operands)[:-1]
        assert list(outline(earley.parse(program))) == list(outline(lalr.parse(program))), (lines, program)


@pytest.mark.parametrize("parser", ["", "//@ parser earley"])
@pytest.mark.parametrize(
    ("rules", "advice"),
    [
        ('?e: e "-" e -> less | N', '`//@ left "-"`'),
        ('?e: e ("-" | "+") e -> less | N', '`//@ left "-" "+"`'),
        ("?e: e SIGN e -> less | N\nSIGN: /[-+]/", "`//@ left SIGN`"),
        ('?e: e sign e -> less | N\nsign: "-"\n//@ left "-"', "`//@ left less`"),
        ('less: e "-" e\n?e: less | N', '`//@ left "-"`'),
    ],
)
def test_an_operator_that_nothing_settles_is_refused(rules, advice, parser):
    with pytest.raises(aocdsl.LanguageError) as caught:
        aocdsl.loads(LESS.format(rules) + parser)
    assert (advice in caught.value.message, caught.value.line) == (True, 2), caught.value


@pytest.mark.parametrize(
    "rules",
    [
        '?e: e "-" e -> less | N  // accepted',
        '?e: N\n  | e "-" e -> less  // accepted: it makes no difference',
        '?e: e "-" e | N -> less',
        '?e: "if" e e ["else" e] -> less | N',
        '?e: e "-" e -> less | e "|" e -> or | N\n//@ left or less',
    ],
)
def test_what_is_not_refused(rules):
    assert aocdsl.loads(LESS.format(rules)).parse("1")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('left "+"', 'no rule has the operator "+"'),
        ("left les", "did you mean less?"),
        ("left sign", "sign has no operand of its own"),
        ('left "-"\n//@ right "-"', '"-" is ranked twice'),
        ('left "-" +', 'expected left "OPERATOR"'),
    ],
)
def test_a_line_that_does_not_fit_the_grammar(line, message):
    with pytest.raises(aocdsl.LanguageError) as caught:
        aocdsl.loads(f"//@ {line}\n" + LESS.format('?e: e "-" N -> less | N | sign\nsign: "?"'))
    assert (message in caught.value.message, caught.value.line) == (True, 1 + line.count("\n")), caught.value


def test_left_and_right_are_still_names():
    code = '//@ left, right = 1, 2\n//@ left += right\nstart: "x"\n//@ on start(): print(left)'
    assert aocdsl.loads(code).run("x", engine="vm").output == "3\n"
