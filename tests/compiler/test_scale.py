"""Code whose translation would grow out of all proportion stays small, or is declined."""

import pytest

import aocdsl
from aocdsl.api import loaded_of
from aocdsl.compiler.infer import solver
from aocdsl.compiler.parsergen import parser
from aocdsl.compiler.translate import translate


def translated(lines):
    language = aocdsl.loads("".join(f"//@ {line}\n" for line in [*lines]) + "start:\n", trust=True)
    return translate(loaded_of(language).spec, []).code


def test_tuples_that_double_are_declined():
    with pytest.raises(aocdsl.LanguageError, match="nested in tuples"):
        translated(["pair = 1, 2", *["pair = pair, pair"] * 60])


def test_cleanups_within_cleanups_are_declined():
    lines = [" " * depth + line for depth in range(8) for line in ("try: print()", "finally:")]
    with pytest.raises(aocdsl.LanguageError, match="nested in others"):
        translated([*lines, " " * 8 + "print()"])


def test_generators_that_each_loop_over_two_others_stay_small():
    def size(count):
        lines = [f"def g{n + 1}():\n//@  for a in g{n}():\n//@   for b in g{n}(): yield a + b" for n in range(count)]
        return translated(["def g0(): yield 1", *lines, f"print(*g{count}())"]).count("\n")

    assert size(24) < 3 * size(12)


def test_inference_gives_up_when_its_work_is_out_of_proportion(monkeypatch):
    def lines(count):
        classes = [f"class C{n}:\n//@  def __add__(self, other): return other" for n in range(count)]
        return [*classes, f"all = [{', '.join(f'C{n}()' for n in range(count))}]", *["all[0] + all[1]"] * count]

    monkeypatch.setattr(solver, "FREE_WORK", 0)  # So that the test is quick.
    monkeypatch.setattr(solver, "WORK_PER_CHARACTER", 5)
    assert translated(lines(3))
    with pytest.raises(aocdsl.LanguageError, match="takes too long"):
        translated(lines(30))


def test_a_huge_parser_table_is_declined(monkeypatch):
    monkeypatch.setattr(parser, "MOST_MOVES", 10_000)  # So that the test is quick.
    language = aocdsl.loads("start: " + " ".join(f'"k{n}"' for n in range(200)))
    with pytest.raises(aocdsl.LanguageError, match="too large a table"):
        translate(loaded_of(language).spec, [])
