"""`keywords`, `indent` and `parser earley`, wherever a program is read."""

import random
from functools import cache

import pytest
from grammar_support import indented_program

import aocdsl

WORDS = r"""
//@ keywords NAME
start: (statement ";")*
statement: "print" value | "class" NAME | TYPE NAME | NAME "=" value | _IF value | "end"i
?value: atom | value "or" atom
atom: NAME -> name | "nil" -> nil | REGISTER -> name
TYPE: "int" | "char"
_IF.2: "if"
NAME: /[a-z]+(-[a-z]+)*/
REGISTER.2: /r[0-9]/
%ignore " "
//@ on name(text): emit(text + " ")
//@ on nil(): emit("<nil> ")
//@ on statement(*names): emit(",".join(names) + ";")
"""
BLOCKS = r"""
//@ indent _NEWLINE _INDENT _DEDENT
start: (_NEWLINE | statement)*
statement: value _NEWLINE | value ":" _NEWLINE block
block: open statement+ _DEDENT
open: _INDENT
value: NAME -> name | "(" value* ")" | "[" value "]"
NAME: /[a-z]+/
_NEWLINE: (/\n[\t ]*/ | /#[^\n]*/)+
%ignore /[\t ]+/
%declare _INDENT _DEDENT
//@ on name(text): emit(text)
//@ on open(): emit("{")
//@ on block(): emit("}")
"""


@cache
def load(text, parser="lalr"):
    return aocdsl.loads(text + "//@ parser earley" * (parser == "earley"))


@pytest.fixture(params=["vm", "native", "earley"])
def run(request):
    """Gives a program's output, or its syntax error with the place."""

    def run(language, program):
        engine = "native" if request.param == "native" else "vm"
        return outcome(load(language, "earley" if request.param == "earley" else "lalr"), program, engine)

    return run


def outcome(language, program, engine):
    try:
        done = language.run(program, engine=engine)
    except aocdsl.ParseError as error:
        assert error.engine == engine
        return f"{error.line}:{error.column}: {error.message}"
    return done.output


@pytest.mark.parametrize(
    ("program", "output"),
    [
        ("print nil or order;", "<nil> order ;"),
        ("printer = nile;", "nile printer;"),
        ("iffy = r1; if iffy;", "r1 iffy;iffy ;"),
        ("int a; integer = or-else;", "int,a;or-else integer;"),
        ("END; End; ending = a;", ";;a ending;"),
    ],
)
def test_a_name_may_start_with_a_keyword(run, program, output):
    assert run(WORDS, program) == output


@pytest.mark.parametrize(
    ("program", "start"),
    [
        ("print nil order;", '1:11: unexpected "order"'),
        ("print nil or-else;", '1:11: unexpected "or"'),
        ("class class;", '1:7: unexpected "class"; expected NAME'),
        ("print char;", '1:7: unexpected "char"'),
        ("a = if;", '1:5: unexpected "if"'),
        ("class end;", '1:7: unexpected "end"'),
        ("classa;", '1:7: unexpected ";"; expected "="'),
    ],
)
def test_a_keyword_is_whole_and_reserved(run, program, start):
    assert run(WORDS, program).startswith(start)


def test_a_reserved_word_is_called_so(run):
    assert run(WORDS, "int print;").endswith('"print" is a reserved word')


@pytest.mark.parametrize(
    ("program", "output"),
    [
        ("a:\n  b:\n    c\nd", "a{b{c}}d"),
        ("a:\n\tb\n        c\n  ", "a{bc}"),
        ("a: # one\n\n# two\n  (b\nc\n      [d])\n  e", "a{bcde}"),
        ("a:\n    b\n  c", "3:3: this line's indentation matches none of the blocks that it is in"),
        ("a\n\n  b", "3:3: unexpected indent: no block starts here"),
        ("a:\nb", '2:1: unexpected "b"; expected an indented block'),
        ("a:\n  b:\nc", '3:1: unexpected "c"; expected an indented block'),
    ],
)
def test_blocks_by_indentation(run, program, output):
    assert run(BLOCKS, program) == output


def test_a_block_that_never_comes(run):
    assert run(BLOCKS, "a:\n  b:").endswith("the program ends too early; expected an indented block next")


def test_the_engines_indent_alike():
    rng, language = random.Random(1), load(BLOCKS, "lalr")
    deep = "".join(" " * depth + "a:\n" for depth in range(300)) + " " * 300 + "b"
    for program in [deep, *(indented_program(rng)[: rng.randint(3, 60)] for _ in range(300))]:
        assert outcome(language, program, "native") == outcome(language, program, "vm"), program


def test_the_repl_runs_a_block_after_a_blank_line():
    session = aocdsl.Session(load(BLOCKS, "lalr"))
    shown = [session.feed(line) for line in ["a:", "  b", "  c", "", "d"]]
    assert [text.strip() for text in shown] == ["", "", "", "a{bc}", "d"]


@pytest.mark.parametrize(
    ("language", "old", "new", "cause"),
    [
        (WORDS, "keywords NAME", "keywords NAM", "there is no terminal called NAM; did you mean NAME?"),
        (WORDS, "keywords NAME", "keywords OTHER\nOTHER: /x/", "OTHER is not used by any rule"),
        (BLOCKS, r"\n[\t ]*", r"\n", "must match a line's end and the next line's indentation"),
        (BLOCKS, "%declare _INDENT", '_INDENT: "{"\n%declare', "need `%declare _INDENT _DEDENT`"),
        (BLOCKS, "_INDENT _DEDENT\nstart", "_INDENT _INDENT\nstart", "another to close it"),
    ],
    ids=range(5),
)
def test_a_declaration_that_does_not_fit_the_grammar(language, old, new, cause):
    with pytest.raises(aocdsl.LanguageError) as caught:
        aocdsl.loads(language.replace(old, new))
    assert (cause in caught.value.message, caught.value.line) == (True, 2), caught.value


@pytest.mark.parametrize(
    ("grammar", "program"),
    [
        ('start: "a" start "a" | "a"', "aaa"),
        ('start: TYPE NAME | NAME "=" NAME\nTYPE: "int" | "char"\nNAME: /[a-z]+/\n%ignore " "', "int a"),
    ],
)
def test_earley_is_offered_only_where_it_helps(grammar, program):
    with pytest.raises(aocdsl.ParseError, match="`//@ parser earley`"):
        aocdsl.loads(grammar).parse(program)
    assert aocdsl.loads(f"//@ parser earley\n{grammar}").parse(program).data == "start"
    with pytest.raises(aocdsl.ParseError) as caught:
        aocdsl.loads(grammar).parse(program + "?")
    assert "earley" not in caught.value.message


def test_the_try_with_earley_gives_up():
    language = aocdsl.loads('start: "a" start "a" | "a"')
    with pytest.raises(aocdsl.ParseError) as caught:
        language.parse("a" * 10_001)
    assert "earley" not in caught.value.message
