"""One loaded language, used by several threads at once."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import aocdsl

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


CAPPED = """
import resource, sys, threading
from concurrent.futures import ThreadPoolExecutor
import aocdsl

resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9, 4 * 10**9))
language, together = aocdsl.load(sys.argv[1]), threading.Barrier(8)
for engine in ("vm", "native"):
    def run(_):
        return language.run("say a list 5000000 def 9000", engine=engine, on_output=lambda _: together.wait(60))
    with ThreadPoolExecutor(8) as pool:
        print({each.results["answer"] for each in pool.map(run, range(8))})
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on the address space")
def test_eight_threads_fit_under_a_cap_of_four_gigabytes(excess, excess_file):
    done = subprocess.run([sys.executable, "-c", CAPPED, excess_file], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("{9000}\n{9000}\n", "")


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on the address space")
def test_the_compiler_can_be_started_from_a_run_under_that_cap(excess_file, tmp_path):
    def cap():
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9, 4 * 10**9))

    environment = {"AOCDSL_CACHE_DIR": str(tmp_path / "cache")}
    done = aocdsl("run", excess_file, "--json", "--timeout=2", stdin="spin", env=environment, preexec_fn=cap)
    assert json.loads(done.stdout)["engine"] == "native", done.stderr
