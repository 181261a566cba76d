"""Big ints where they enter and leave a native run, and at its limits. `scripts/integers.py` has their arithmetic."""

import pytest

import aocdsl

LANGUAGE = """
//@ param base = 1
//@ state total = 0
//@ state kept = []
start: op*
op: "add" SIGNED_INT -> add | "square" -> square | "churn" INT -> churn | "hoard" -> hoard | "shift" INT -> shift
  | "turn" INT turning -> turn
turning: "!"
//@ on add(n): total += n * base
//@ on square():
//@   while True: total *= total
//@ on churn(rounds):
//@   for n in range(rounds): total = (1 << 100_000) + n
//@ on hoard():
//@   while True: kept.append((1 << 100_000) + len(kept))
//@ on shift(count): total <<= count
//@ on turn(times, body: Block): repeat(body, times)
//@ on turning(): total = 2**70 + (total + 1) % 7
//@ result sum = total
%import common (INT, SIGNED_INT, WS)
%ignore WS
"""


@pytest.fixture(scope="module")
def language():
    return aocdsl.loads(LANGUAGE)


def test_tokens_params_and_results_have_any_size(language):
    run = language.run(f"add {7**99} add -{2**61} add {2**61}", {"base": -(3**80)}, "native")
    assert run.results["sum"] == -(7**99) * 3**80


def test_repeat_skips_rounds_past_64_bits(language):
    program = f"turn {10**30} !"
    assert language.run(program, engine="native").results["sum"] == language.run(program, engine="vm").results["sum"]


def test_dead_ints_do_not_count_towards_the_memory_limit(language):
    assert language.run("churn 20000", engine="native", max_memory=4 << 20).results["sum"] == (1 << 100_000) + 19999


@pytest.mark.parametrize("program", ["hoard", f"add 1 shift {2**40}", f"add 1 shift {2**70}"])
def test_live_ints_count_towards_the_memory_limit(language, program):
    with pytest.raises(aocdsl.LimitError, match="memory limit"):
        language.run(program, engine="native", max_memory=4 << 20)


def test_a_huge_product_stops_at_the_time_limit(language):
    with pytest.raises(aocdsl.LimitError, match=r":1:7: .*time limit"):
        language.run("add 3 square", engine="native", timeout=0.2)


def test_ints_outlive_a_result_that_replaces_them_in_a_run_that_cannot_start_again():
    code = """import os
state kept = []
on start(): kept = [3**200 + n for n in range(50)] * (os.getpid() > 0)
def replaced():
    for n in range(len(kept)): kept[n] = 0
    return sum(7**90 + n for n in range(20000))
result first = replaced()
result second = sum(kept)
result third = replaced() + 1"""
    language = aocdsl.loads("".join(f"//@ {line}\n" for line in code.splitlines()) + "start:\n", trust=True)
    total = sum(7**90 + n for n in range(20000))
    assert list(language.run("", engine="native").results.values()) == [total, 50 * 3**200 + 1225, total + 1]
