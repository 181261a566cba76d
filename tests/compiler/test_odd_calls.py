"""Native code gives CPython's value or exception for arguments of any type, in CPython's words.

Each line of `odd_calls.txt` is some statements and an expression. Its `a`, `b` and `c` take values from `SCALARS`, and
in capitals from `CONTAINERS` too.
"""

import contextlib
import io
import random
import re
import warnings
from itertools import product
from pathlib import Path

import pytest

import aocdsl

LINES = (Path(__file__).parent / "odd_calls.txt").read_text(encoding="utf-8").splitlines()
LINES_TO_A_BUILD, MOST_CALLS = 40, 60
SCALARS = ["0", "1", "-1", "2", "True", "0.0", "-0.0", "2.5", "1e400", '""', '"a"', '"aa é"', "None"]
CONTAINERS = ['b"a"', "[1, 0]", "(2, 1)", "{1}", "{1: 2}"]
PRELUDE = f"""
import bisect, functools, heapq, io, itertools, math, random, re
from array import array
from collections import ChainMap, Counter, OrderedDict, defaultdict, deque
SCALARS = [{", ".join(SCALARS)}]
def take(items):
    return list(itertools.islice(items, 5))
def show(error):
    print(type(error).__name__, error)
"""


def names_in(line):
    return sorted(set(re.findall(r"""(?<![\w."'])[abcABC](?![\w"'=])""", line)))


def as_function(number, line):
    """Its argument has the number of a value for each name."""
    body = []
    for position, name in enumerate(names_in(line)):
        containers = enumerate(CONTAINERS if name.isupper() else [], len(SCALARS))
        choices = "".join(f"{value} if picks[{position}] == {index} else " for index, value in containers)
        body.append(f"{name} = {choices}SCALARS[picks[{position}]]")
    *statements, expression = line.split("; ")
    body += ["try: " + "; ".join([*statements, f"print(repr(({expression})))"]), "except Exception as e: show(e)"]
    return f"def case_{number}(picks):\n" + "".join(f"    {each}\n" for each in body)


def picks_for(line):
    counts = (len(SCALARS + CONTAINERS if name.isupper() else SCALARS) for name in names_in(line))
    picks = [list(each) for each in product(*map(range, counts))]
    return picks if len(picks) <= MOST_CALLS else random.Random(line).sample(picks, MOST_CALLS)


def printed_by_python(case, picks):
    with contextlib.redirect_stdout(io.StringIO()) as output, warnings.catch_warnings(action="ignore"):
        case(picks)
    return output.getvalue()


@pytest.mark.parametrize("first", range(0, len(LINES), LINES_TO_A_BUILD))
def test_odd_calls(first):
    lines = LINES[first : first + LINES_TO_A_BUILD]
    source = PRELUDE + "".join(as_function(number, line) for number, line in enumerate(lines))
    exec(source, python := {})
    source += "param case = 0\nparam chosen: list[int] = []\n"
    source += "".join(f"if case == {number}: case_{number}(chosen)\n" for number in range(len(lines)))
    language = aocdsl.loads("".join(f"//@ {each}\n" for each in source.splitlines()) + 'start: "go"', trust=True)
    differences = []
    for number, line in enumerate(lines):
        for picks in picks_for(line):
            wanted = printed_by_python(python[f"case_{number}"], picks)
            found = language.run("go", {"case": number, "chosen": picks}, "native").output
            if found != wanted:
                differences.append((line, [(SCALARS + CONTAINERS)[each] for each in picks], wanted, found))
    assert not differences, "\n".join(map(str, differences))
