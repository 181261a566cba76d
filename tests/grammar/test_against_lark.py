"""Lark is the oracle for our own lexer, parser and indenter: the same trees, and errors at the same places."""

import os
import random

import lark
import pytest
from grammar_support import indented_program, load
from lark.indenter import DedentError, PythonIndenter

from aocdsl import LanguageError
from aocdsl.grammar.lark_tree import as_lark
from aocdsl.grammar.productions import MISALIGNED, Mismatch
from aocdsl.grammar.scanner import Scanner

EFFORT = int(os.environ.get("FUZZ_EFFORT", "1"))
TERMINALS = 'NAME: /[a-c]+/\nPAIR.2: /c[ab]/\nNUMBER: /1+/\n_END: ";"\nWORD: "bb" | "ba"\n%ignore " "\n'
SPELLINGS = {
    **{f'"{word}"': [word] for word in ("a", "ab", "(", ")", "+")},
    '"bc"i': ["bc", "BC"],
    "/[+-]/": ["+", "-"],
    "NAME": ["a", "abc", "b"],
    "PAIR": ["ca", "cb"],
    "NUMBER": ["1", "11"],
    "_END": [";"],
    "WORD": ["bb", "ba"],
}
RULES = ["start", "x", "y", "_z"]
BLOCKS = r"""
start: (_NEWLINE | statement)*
statement: value _NEWLINE | value ":" _NEWLINE INDENT statement+ DEDENT
?value: NAME | "(" value* ")" -> group | "[" value "]"
NAME: /[a-z]+/
_NEWLINE: (/\n[\t ]*/ | /#[^\n]*/)+
%ignore /[\t ]+/
%declare INDENT DEDENT
"""


class Indenter(PythonIndenter):
    INDENT_type, DEDENT_type = "INDENT", "DEDENT"


def random_rules(rng):
    def item():
        return rng.choice([*SPELLINGS, *RULES[1:] * 2]), rng.choice(["", "", "", "", "?", "*", "+"])

    def way(name):
        return [item() for _ in range(rng.randint(2 if name == "start" else 0, 3))]

    return {name: [way(name) for _ in range(rng.randint(1, 2))] for name in RULES}


def written(rng, rules):
    def line(name):
        is_plain = name in ("start", "_z")
        ways = (" ".join(map("".join, way)) + rng.choice(["", "", " -> alias" * (not is_plain)]) for way in rules[name])
        return f"{rng.choice(['', '!'] if is_plain else ['', '?', '?', '!'])}{name}: {' | '.join(ways)}\n"

    return "".join(map(line, rules)) + TERMINALS


def sentence(rng, rules, symbol="start", depth=5):
    if symbol in SPELLINGS or not depth or rng.random() < 0.03:
        return rng.choice(SPELLINGS.get(symbol, ["", "a", "?"])) + rng.choice([" ", " ", ""])
    counts = {"": (1, 1), "?": (0, 1), "*": (0, 2), "+": (1, 2)}
    names = [name for name, sign in rng.choice(rules[symbol]) for _ in range(rng.randint(*counts[sign]))]
    return "".join(sentence(rng, rules, name, depth - 1) for name in names)


def shape(tree):
    if isinstance(tree, lark.Token):
        return tree.type, str(tree)
    return tree.data, [shape(child) for child in tree.children]


def places(tree):
    tokens = tree.scan_values(lambda token: True)
    return [(each.start_pos, each.line, each.column, each.end_pos, each.end_line, each.end_column) for each in tokens]


@pytest.mark.parametrize("parser", ["lalr", "earley"])
def test_random_grammars(parser, monkeypatch):
    monkeypatch.setattr("aocdsl.grammar.earley.SPLIT_PENALTY", 0)  # Lark has no preference for whole tokens.
    rng, outcomes = random.Random(1), []
    while len(outcomes) < (1500 if parser == "lalr" else 300) * EFFORT:
        text = written(rng, rules := random_rules(rng))
        try:
            oracle = lark.Lark(text, parser=parser, maybe_placeholders=False)
            grammar = load(text, earley=parser == "earley")
        except (lark.GrammarError, LanguageError):
            continue
        for program in (sentence(rng, rules)[:30] for _ in range(15)):
            try:
                expected = oracle.parse(program)
            except lark.UnexpectedInput as error:
                with pytest.raises(Mismatch) as caught:
                    grammar.parse(program)
                if parser == "lalr":
                    mismatch, scan = caught.value, Scanner(grammar).scan("", program)
                    assert error.pos_in_stream == (
                        mismatch.offset if mismatch.last_token is None else mismatch.last_token
                    )
                    assert scan.stuck_at == (mismatch.offset if mismatch.last_token is None else None)
                    assert not scan.is_complete
                outcomes.append(False)
            else:
                tree = as_lark(grammar.parse(program), program)
                assert (shape(tree), places(tree)) == (shape(expected), places(expected)), (text, program)
                assert Scanner(grammar).scan(program[:3], program[3:]).is_complete
                outcomes.append(True)
    assert min(outcomes.count(True), outcomes.count(False)) > len(outcomes) / 10


@pytest.mark.parametrize("parser", ["lalr", "earley"])
def test_random_indentation(parser):
    rng, outcomes = random.Random(2), []
    oracle = lark.Lark(BLOCKS, parser=parser, postlex=Indenter())
    grammar = load(BLOCKS, indent=("_NEWLINE", "INDENT", "DEDENT"), earley=parser == "earley")
    scanner = Scanner(grammar)
    for program in (indented_program(rng) for _ in range(300 * EFFORT)):
        try:
            expected = oracle.parse(program)
        except (lark.UnexpectedInput, DedentError) as error:
            with pytest.raises(Mismatch) as caught:
                grammar.parse(program)
            assert caught.value.found == MISALIGNED or not isinstance(error, DedentError)
            outcomes.append(False)
        else:
            assert shape(as_lark(grammar.parse(program), program)) == shape(expected), program
            outcomes.append(True)
        assert scanner.scan(program[:9], program[9:]).is_complete == outcomes[-1], program
    assert min(outcomes.count(True), outcomes.count(False)) > len(outcomes) / 10
