"""Every syntax error is reported at once, and one mistake gives one error."""

import json
import random
from functools import cache
from pathlib import Path

import pytest

import aocdsl
from aocdsl.cli import main
from aocdsl.grammar.repair import CUT_SHORT, budget
from aocdsl.grammar.repair.search import MOST_ERRORS

SAMPLES = Path(__file__).parents[2] / "benchmarks" / "syntax"
THREE_MISTAKES = "print 1 +;\nprint 2;\nvar = 3;\nprint 4;\nprint (5;"
LONG_LIST = ", ".join(map(str, range(40)))


@cache
def load(name):
    path = SAMPLES / f"{name}.lark"
    return aocdsl.load(str(path) if path.exists() else name)


def errors_of(language, program, **options):
    with pytest.raises(aocdsl.ParseError) as caught:
        language.run(program, **{"engine": "vm", **options})
    return [caught.value, *caught.value.others]


def lines_of(language, program):
    return [error.line for error in errors_of(language, program)]


@pytest.mark.parametrize(
    ("language", "program", "lines"),
    [
        ("lox", THREE_MISTAKES, [1, 3, 5]),
        ("lox", "print 1 +;\nvar = 3;\nprint;", [1, 2, 3]),
        ("lox", "print 1 +; print 2; print 3 4;", [1, 1]),
        ("lox", "var class = 1;\nprint 2;\nvar while;", [1, 3]),
        ("lox", "print 1\nprint 2\nprint 3 + 4", [2, 3, 3]),
        ("lox", "fn add(a, b) { return a + b; }\nprint add(1, 2);\nprint );", [1, 3]),
        ("lox", "print 1;\nthis is no code at all, as you can see\nprint 2;\nprint *;", [2, 4]),
        # Characters that no terminal matches
        ("lox", "print 1 @ 2;\nprint 3;\nprint $$$$$$ 4;\nprint 5;", [1, 3]),
        ("lox", "print \u201cgood day to you all\u201d;\nprint 2;\nprint ;", [1, 3]),
        ("hex", "ne,xx,s,s,n,,n,n,s,s?", [1, 1, 1]),
        # Strings
        ("lox", 'print "one two;\nprint "three";\nprint "four";\nprint +;', [2, 4]),
        ("lox", 'print one two three";\nprint "four";\nprint +;', [1, 3]),
        ("lox", 'print "a";\nprint +;\nprint "never closed, it seems;\nprint 1;', [2, 3]),
        ("json", '{"a b: [1, 2],\n "c": 3,\n "d" 4}', [1, 3]),
        # Brackets
        ("lox", "print ((((1;\nprint 2;\nprint 3)));", [1, 3]),
        ("lox", "print +;\nfun f() { if (a) { print 1;\nprint 2;", [1, 3]),
        ("lox", "class A {\n a() { print 1;\n b() { print 2; }\n c() { print 3; }\n}\nprint ;", [3, 6]),
        ("lox", "fun f()\n print 1;\n print 2;\n}\nprint ;", [2, 5]),
        ("lox", "var = 3;\nprint 2;\n}", [1, 3]),
        ("lox", "fun f() {\n print 1 +;\n print 2;", [2, 3]),
        ("json", '[{"a": 1},\n "b": 2, "c": 3},\n {"d": 4},\n {5}]', [2, 4]),
        # Lines
        ("duet", "snd\nsnd\nsnd 1\nfly a b c d e f\nrcv 1", [1, 2, 4, 5]),
        ("screen", "rect 3x\nrct 1x1\nrect 1x1\nrotate colum x=1 by 1", [2, 4]),
        ("settings", f"a = [{LONG_LIST} and so on to the end\nb = 1\nc =\nd = 2", [1, 3]),
        ("gcode", "G1 X[1 + ]\nG1 X2\nG1 X[2 * * 3]\nG1 X4", [1, 3]),
        # Indentation
        ("script", "if a\n    b\n    c\nwhile d\n    e", [1, 4]),
        ("script", "a\n    b\n    c\nd\ne = = 1", [2, 5]),
        ("script", "if a:\nb\nc\nd = = 1", [2, 4]),
        ("script", "if a:\n    b\n  c\n  d\ne\nf = = 1", [3, 6]),
        ("script", "if a:\n     b\n    c\n    d\ne = = 1", [3, 5]),
        ("script", "if a:\n    f(1, 2\n    g(3)\nh()\ni = = 1", [3, 5]),
        # Earley
        ("rules", 'when a > then say "x".\nwhen a > 1 then say "y".\nwhen (b < 2 then say "z".', [1, 3]),
        ("rules", 'when a ? 1 then say "x".\nwhen a > 1 then say "y"', [1, 2]),
    ],
)
def test_each_mistake_gives_one_error(language, program, lines):
    assert lines_of(load(language), program) == lines


def test_earley_with_indentation():
    language = aocdsl.loads("//@ parser earley\n" + (SAMPLES / "script.lark").read_text())
    assert lines_of(language, "if a\n    b\n  c\nd = (1\ne\nf = = 1") == [1, 3, 5, 6]


def test_earley_may_split_a_word_in_any_way():
    language = aocdsl.loads('//@ parser earley\nstart: (("a" "bc" | "ab" "d" | "abc" "e") ";")*\n%ignore "\\n"')
    assert lines_of(language, "ax;\nabc;\nabd;\nabce;\nabe;") == [1, 5]


def test_a_final_newline_that_the_grammar_wants_is_no_error():
    language = aocdsl.loads('start: ("a" "b" "\\n" | "c")*')
    assert lines_of(language, "a\nab\nb\nab\nab") == [1, 3]


def test_a_later_error_reads_as_it_would_alone(engine):
    lines = ["rect 1x1", "rect 2 2", "rect 1x1", "Rotate row y=0 by 1", "rect 1x1", "rect 3\u00d72", "rect 1x1", "rect"]
    language = load("screen")
    found = errors_of(language, "\n".join(lines), engine=engine)
    alone = [errors_of(language, "rect 1x1\n" * index + lines[index])[0] for index in (1, 3, 5, 7)]
    assert list(map(str, found)) == list(map(str, alone))
    assert all(type(error) is aocdsl.ParseError for error in found)


@pytest.mark.parametrize("name", ["json", "query", "script", "settings"])
def test_a_lost_character_seldom_gives_two_errors(name):
    text, rng, counts = (SAMPLES / f"{name}.txt").read_text(), random.Random(0), []
    for at in rng.sample([at for at, char in enumerate(text) if char in "()[]{},:;=\"'"], 12):
        try:
            load(name).parse(text[:at] + text[at + 1 :])
        except aocdsl.ParseError as error:
            counts.append(1 + len(error.others))
    assert len(counts) > 8
    assert sum(counts) <= len(counts) + 1


def test_run_and_json_report_them_all(tmp_path, capsys):
    (tmp_path / "p.lox").write_text(THREE_MISTAKES)
    assert main(["run", "lox", str(tmp_path / "p.lox"), "--engine", "vm", "--json"]) == 1
    printed = capsys.readouterr()
    report = json.loads(printed.out)
    assert [(each["line"], each["column"]) for each in report["errors"]] == [(1, 10), (3, 5), (5, 9)]
    assert (report["error"], report["output"]) == (report["errors"][0], "")
    assert printed.err.count(": error: ") == 3


def test_the_number_of_errors_is_bounded():
    errors = errors_of(load("duet"), "snd\n" * 1000)
    assert [error.line for error in errors] == list(range(1, MOST_ERRORS + 1))
    assert errors[-1].context == [CUT_SHORT]
    assert errors_of(load("duet"), "snd\n" * MOST_ERRORS)[-1].context == []


def test_the_steps_are_bounded(monkeypatch):
    program = "snd\nsnd 1\nsnd\n" + "snd 1\n" * 2000 + "snd"
    assert lines_of(load("duet"), program) == [1, 3, 2004]
    monkeypatch.setattr(budget, "MOST_STEPS", 3000)
    errors = errors_of(load("duet"), program)
    assert [(error.line, error.context) for error in errors] == [(1, []), (3, [CUT_SHORT])]


def test_a_pattern_that_backtracks_ends_the_search():
    language = aocdsl.loads('start: ("a" "b" | "say" SLOW)*\nSLOW: /(x|xx|\\w)+;/\n%ignore "\\n"')
    assert lines_of(language, "aa\nab\nsay" + "x" * 200) == [1]


def test_deep_nesting_is_no_trouble():
    assert lines_of(load("json"), "[" * 5000 + "1 2,\n3, 4, 5,\n6 7" + "]" * 5000) == [1, 3]


def test_the_wrong_kind_of_file_is_one_error():
    assert lines_of(load("duet"), "```\nsnd 1\nsnd 2\n```") == [1]
