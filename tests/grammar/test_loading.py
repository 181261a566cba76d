"""What is refused in a grammar, what its tokens and nodes know, and when its tables are made again."""

import subprocess
import sys
import tracemalloc

import pytest
from grammar_support import findings_in, load

import aocdsl
from aocdsl.grammar.tree import Node

QUOTES = "A: /(?P<q>['x]).*?(?P=q)/\nB: /r(?P<q>['x]).*?(?P=q)/"


@pytest.mark.parametrize(
    ("grammar", "line", "cause"),
    [
        (f"start: A | B\n{QUOTES}", 2, "the group name q is also used in B"),
        ("start: A | B\nA: /(?P<B>a)/\nB: /b/", 2, "the group name B is also a terminal's name"),
        ("start: A\nA: /(a)(b)\\2/", 2, "refer to a group by name"),
        ("start: A\nA: /(a)\\1/", 2, "refer to a group by name"),
        ("start: A\nA: /(a)?(?(1)b|c)/", 2, "refer to a group by name"),
        ("start: A\nA: /(?i)a/", 2, "put flags after the last slash"),
        ("start: A\nA: /a*/", 2, "A can match empty text"),
        ('\nstart: "a" /b*/', 2, "a pattern can match empty text"),
        ("start: A\nA: /\\p{L}+/", 2, "\\p{L} is a Unicode property, which Python's `re` does not have; write [^"),
        ('start: "a"\n%extend stat: "b"', 2, "there is no stat to extend; did you mean start?"),
        ('start: "a"\n%override A: "b"', 2, "there is no A to override"),
        ('start: t{"a"}\nt{x}: x | t{p{x}}\np{x}: x', 2, "makes too many rules"),
        ('top: "a"', 1, "`--start top`"),
    ],
)
def test_a_grammar_is_refused(grammar, line, cause):
    with pytest.raises(aocdsl.LanguageError) as caught:
        load(grammar)
    assert (cause in caught.value.message, caught.value.line) == (True, line), caught.value


@pytest.mark.parametrize(
    ("grammar", "program", "earley"),
    [
        (f'start: "1" A | "2" B\n{QUOTES}', "2r'a'", False),
        (r"start: /\\\\1/ /\101/", r"\\1A", False),
        (f"start: A | B\n{QUOTES}", "r'a'", True),
        ("start: /(a)(b)\\2/", "abb", True),
    ],
)
def test_groups_that_do_not_clash_are_allowed(grammar, program, earley):
    assert load(grammar, earley=earley).parse(program).end == len(program)


@pytest.mark.parametrize("word", ["int", "float", "number", "decimal", "signed_int"])
def test_a_quoted_word_is_text_whatever_lark_calls_it(word, engine):
    words = '"int" | "float" | "number" | "decimal" | "signed_int"'
    assert aocdsl.loads(f"!start: {words}\n//@ on start(word): emit(word)").run(word, engine=engine).output == word


def test_a_pattern_keeps_to_one_line_of_a_message():
    with pytest.raises(aocdsl.ParseError) as caught:
        aocdsl.loads('start: "a" /b[^\\n]/').parse("a?")
    assert caught.value.message == r'unexpected "?"; expected /b[^\n]/'


@pytest.mark.parametrize("earley", [False, True])
def test_a_node_covers_its_dropped_tokens(earley):
    grammar = load('start: item+\nitem: maybe "(" /a/ ")" maybe ";"\nmaybe: "!"?\n%ignore " "', earley=earley)
    nodes = (each for _, each in grammar.parse(" ( a ) ; !(a)!; ").walk() if isinstance(each, Node))
    assert [(each.start, each.end) for each in nodes] == [
        (1, 15),
        (1, 8),
        (-1, -1),
        (-1, -1),
        (9, 15),
        (9, 10),
        (13, 14),
    ]


def test_checking_syntax_keeps_nothing():
    grammar, text = load('start: step ("," step)*\nstep: /[ns]e?/'), "ne,s," * 10_000 + "n"
    grammar.check("n,n")
    tracemalloc.start()
    try:
        grammar.check(text)
        assert tracemalloc.get_traced_memory()[1] < len(text)
    finally:
        tracemalloc.stop()


def test_lark_is_imported_only_when_the_rules_change(tmp_path):
    def run(code, word):
        (tmp_path / "words.lark").write_text(f'WORD: "{word}"')
        (tmp_path / "it.lark").write_text(f"{code}\nstart: WORD\n%import .words.WORD")
        output = f"aocdsl.load('it.lark').run('{word}', engine='vm').output"
        script = f"import sys, aocdsl; print({output}, 'lark' in sys.modules)"
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split()

    run("//@ on start(word): emit(word)", "one")
    assert run("// Twice.\n\n//@ on start(word):\n//@   emit(word * 2)", "one") == ["oneone", "False"]
    assert run("//@ on start(word): emit(word)", "two") == ["two", "True"]


@pytest.mark.parametrize(
    ("rules", "program", "tokens"),
    [
        ("start: item*\nitem.2: INT | FLOAT", "7 4.25 19", ["7", "4.25", "19"]),
        ('start: (INT ".." INT ";" | INT | FLOAT)*', "1..5; 4.25", ["1", "5", "4.25"]),
        ("start: (D | FLOAT)*\nD.2: INT", "4.25", ["4", ".25"]),
    ],
)
def test_earley_splits_a_token_only_where_it_must(rules, program, tokens):
    grammar = load(f'{rules}\n%import common (INT, FLOAT)\n%ignore " "', earley=True)
    assert [each.value for _, each in grammar.parse(program).walk() if not isinstance(each, Node)] == tokens


def test_a_long_row_of_optional_items(engine):
    items = " ".join(f'["k{n}" INT]' for n in range(22))
    arguments = ", ".join(f"k{n}=0" for n in range(22))
    text = f'start: {items}\n//@ on start({arguments}): print(k0, k7, k21)\nINT: /[0-9]/\n%ignore " "'
    assert aocdsl.loads(text).run("k7 1 k21 2", engine=engine).output == "0 1 2\n"


def test_a_long_row_whose_items_begin_alike_is_multiplied_out():
    grammar = load("start: " + " ".join(f'["a" "{n}"]' for n in range(9)))
    assert (grammar.why_earley, grammar.parse("a3a8").end) == (None, 4)


def test_a_grammar_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("aocdsl.grammar.automaton.MOST_ITEMS", 5)
    with pytest.raises(aocdsl.LanguageError, match="too large"):
        load('start: "too" "many" "items" "for" "five"')


@pytest.mark.parametrize(
    ("grammar", "program"),
    [
        (f'start: LINE | "{"a" * 60}"\nLINE: /(\\w+\\s?)+;/', "?"),
        ('start: "say" STRING\nSTRING: /"([^"\\\\]+|\\\\.)*"/', 'say"' + "the quick brown fox " * 4),
    ],
)
def test_a_pattern_that_backtracks_holds_up_neither_loading_nor_a_hint(grammar, program):
    with pytest.raises(aocdsl.ParseError):
        aocdsl.loads(grammar).run(program, engine="native")
    assert not [each for each in findings_in(grammar) if each.severity == "error"]
