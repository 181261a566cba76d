"""Exceptions that leave a rerun, a first pass or a container, and values that are very deep, on both engines."""

import os

import pytest

import aocdsl

LANGUAGE = """
from collections import deque
from decimal import Decimal
param speed = 1
class Link:
    def __init__(self, value, before):
        self.value, self.before, self.after = value, before, None
class Halting:
    def __eq__(self, other): halt()
def chain(length):
    first = last = Link(0, None)
    for value in range(1, length):
        last.after = Link(value, last)
        last = last.after
    return first
def nested(depth):
    value = []
    for _ in range(depth): value = [value]
    return value
def queues(depth):
    value = []
    for n in range(depth): value = [deque([n]), value]
    return value
def holding_itself():
    value = []
    value.append(value)
    return value
def attempt(n):
    try: return rerun(share, speed=n)
    except ZeroDivisionError as error: return type(error).__name__
def unordered():
    try: return sorted([Decimal(1), Decimal("NaN")])
    except ArithmeticError as error: return type(error).__name__
def early(): return share
state total = 0
before word(text):
    if text == "first": raise KeyError(text)
on word(text):
    total = 6 // speed
    if text == "halt": print([Halting()] == [Halting()])
    elif text == "early": print(early())
    elif text == "itself": print(holding_itself() == holding_itself())
    total += 1
result share = total
result attempts = [attempt(n) for n in (2, 0, 3)]
result uncaught = rerun(share, speed=0)
result links = chain(30_000)
result queued = queues(1000)
result copies = ["x" * 1_000_000] * 500, [[], "y" * 200] * 2
result deep = len(repr(nested(1200))), nested(1200) == nested(1200)
result decimals = unordered()
"""


@pytest.fixture(scope="module")
def language():
    code = "".join(f"//@ {line}\n" for line in LANGUAGE.splitlines())
    return aocdsl.loads(f"{code}start: word\nword: WORD\n%import common.WORD\n", trust=True)


@pytest.mark.parametrize(
    ("program", "name", "wanted"),
    [
        ("x", "attempts", [4, "ZeroDivisionError", 3]),
        ("x", "deep", (2402, True)),
        ("x", "decimals", "InvalidOperation"),
        ("halt", "share", 6),
    ],
)
def test_a_result(language, engine, program, name, wanted):
    assert language.run(program, engine=engine, results=[name]).results[name] == wanted


@pytest.mark.parametrize(
    ("program", "name", "message"),
    [
        ("x", "uncaught", "division by zero"),
        ("first", "share", "KeyError: 'first'"),
        ("early", "share", "share is a result, which only results and examples can use"),
        ("itself", "share", "nested too deeply for Python's C stack"),
    ],
)
def test_a_failure(language, engine, program, name, message):
    if program == "itself" and "-fsanitize" in os.environ["AOCDSL_CFLAGS"]:
        pytest.skip("the address sanitizer cannot follow a longjmp over more than 64 MB of stack")
    with pytest.raises(aocdsl.RunError, match=message):
        language.run(program, engine=engine, results=[name]).results[name]


def test_a_long_chain_of_objects_is_given_whole(language):
    link, count = language.run("x", engine="native", results=["links"]).results["links"], 1
    while link.after:
        assert link.after.before is link and link.after.value == count
        link, count = link.after, count + 1
    assert count == 30_000


def test_a_deque_is_made_from_all_its_items_at_any_depth(language):
    value, found = language.run("x", engine="native", results=["queued"]).results["queued"], []
    while value:
        queue, value = value
        found += queue
    assert found == list(reversed(range(1000)))


def test_a_long_string_is_given_once_however_often_it_is_held(language):
    copies, pairs = language.run("x", engine="native", results=["copies"]).results["copies"]
    assert copies[0] == "x" * 1_000_000 and all(each is copies[0] for each in copies)
    assert pairs == [[], "y" * 200] * 2 and pairs[0] is pairs[2]
