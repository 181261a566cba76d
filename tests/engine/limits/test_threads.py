"""One loaded language, used by several threads at once."""

import sys
from concurrent.futures import ThreadPoolExecutor

from aocdsl import LimitError, load


def test_runs_keep_to_themselves(excess, excess_file, any_engine):
    language, recursion_limit = load(excess_file), sys.getrecursionlimit()

    def run(number):
        word = "abcdefgh"[number % 8]
        try:
            if number % 6 == 0:
                return language.run("spin", engine=any_engine, timeout=0.05)
            done = language.run(f"say {word} " * 50 + f"def {number * 100}", engine=any_engine)
        except LimitError:
            return "stopped"
        return done.output == f"{word}\n" * 50 and done.results["answer"]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(run, range(24))) == [number * 100 if number % 6 else "stopped" for number in range(24)]
    assert sys.getrecursionlimit() == recursion_limit


def test_threads_may_share_one_run(excess, engine):
    run = excess.run("def 7", engine=engine)
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: (run.results["answer"], run.state.number), range(32))) == {(7, 7)}
