"""Deep programs and deep calls."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import aocdsl

from aocdsl import LimitError

DEEP = 100_000
NESTED = "{" * DEEP + "}" * DEEP


def test_nesting_has_no_limit(engine):
    report = json.loads(aocdsl("run", "stream", "--json", "--engine", engine, stdin=NESTED).stdout)
    assert (report["engine"], report["results"]["part1"]) == (engine, DEEP * (DEEP + 1) // 2)


def test_a_deep_tree_is_shown_in_proportion():
    done = aocdsl("parse", "stream", stdin=NESTED)
    assert done.returncode == 0 and done.stdout.count("group") == DEEP
    assert len(done.stdout) < 100 * len(NESTED)


@pytest.mark.parametrize("call", ["def {}", "block {} again"])
def test_calls_go_ten_thousand_deep_and_then_stop(excess, engine, call):
    run = excess.run(call.format(10_000), engine=engine)
    assert (run.results["answer"], run.engine) == (10_000, engine)
    with pytest.raises(LimitError, match="calls are nested more than 10,000 deep"):
        excess.run(call.format(10_002), engine=engine)


def test_calls_go_as_deep_in_another_thread(excess, engine):
    with ThreadPoolExecutor() as pool:
        assert pool.submit(excess.run, "block 10000 again", engine=engine).result().results["answer"] == 10_000


def test_deeply_nested_blocks_stop_at_the_same_place_on_both_engines(excess, engine):
    with pytest.raises(LimitError, match="10,000 deep") as caught:
        excess.run("forever\n" * 20_000 + "spin", engine=engine)
    assert (caught.value.line, caught.value.engine) == (10_001, engine)
