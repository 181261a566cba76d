"""What ends a run, and what the code can catch of it."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from threading import Timer, get_ident

import pytest
from vm_support import failure, file_of, run

import aocdsl

SWALLOWERS = [
    "try: {}\n    except BaseException: pass",
    "try: {}\n    except: pass",
    "try: {}\n    finally: return",
    "try:\n        try: {}\n        finally: raise ValueError\n    except ValueError: pass",
    "with Quiet(): {}",
]
QUIET = "class Quiet:\n    def __enter__(self): pass\n    def __exit__(self, *_): return True\n"
SPIN = "def spin():\n    while True: pass\n"


@pytest.mark.parametrize("swallower", SWALLOWERS)
@pytest.mark.parametrize(
    ("stop", "limit", "message"),
    [("fail('no')", {}, "no"), ("spin()", {"max_steps": 99}, "99 steps"), ("spin()", {"timeout": 0.05}, "time limit")],
)
def test_nothing_catches_a_stop(swallower, stop, limit, message):
    printed = []
    code = f"{QUIET}{SPIN}def attempt():\n    {swallower.format(stop)}\non word(w): attempt(); print('on')"
    assert message in failure(code, on_output=printed.append, **limit).message
    assert not printed


def test_the_limit_on_depth_can_be_caught():
    code = """
        from functools import cache
        @cache
        def down(n): return sum(map(down, [n + 1]))
        def deepest():
            try: return down(0)
            except RecursionError: return "caught"
        result caught = deepest()
        result loose = down(0)
    """
    with ThreadPoolExecutor() as pool:
        for results in (run(code).results, pool.submit(run, code).result().results):
            assert pool.submit(results.get, "caught").result() == results["caught"] == "caught"
            with pytest.raises(aocdsl.LimitError, match="10,000 deep"):
                results["loose"]


@pytest.mark.parametrize("endless", ["sum(range(10**15))", "max(count())", "any(map(bool, repeat(0)))"])
def test_steps_end_a_loop_inside_a_built_in(endless):
    assert "9 steps" in failure(f"from itertools import count, repeat\nresult it = {endless}", max_steps=9).message


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="it needs an alarm")
def test_what_a_hosts_signal_handler_raises_is_the_hosts(engine):
    def give_up(*_):
        raise TimeoutError

    code = "on word(w):\n  print(w)\n  while True:\n    try: sum([1, 2])\n    except Exception: pass"
    language, usual = aocdsl.loads(file_of(code)), signal.signal(signal.SIGALRM, give_up)
    try:
        with pytest.raises(TimeoutError):
            language.run("a", engine=engine, timeout=30, on_output=lambda _: signal.setitimer(signal.ITIMER_REAL, 0.02))
    finally:
        signal.signal(signal.SIGALRM, usual)


def test_an_exception_that_the_code_raises_itself_is_no_limit():
    error = failure("on word(text): raise RecursionError('Stack overflow.')")
    assert (type(error), error.message) == (aocdsl.RunError, "Stack overflow.")


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="it needs an alarm")
def test_a_ctrl_c_that_does_not_wake_a_read_still_ends_it():
    """It goes to another thread, which leaves things as one does that comes just before the read's system call."""
    reading, writing = os.pipe()
    press = Timer(0.1, lambda: signal.pthread_kill(get_ident(), signal.SIGINT))
    give_up = Timer(30, os.write, [writing, b"too late\n"])

    def lines():
        press.start()
        give_up.start()
        yield os.read(reading, 100)

    with pytest.raises(KeyboardInterrupt):
        run("on word(w): input()", input=lines(), timeout=None)
    assert not give_up.finished.is_set()
    give_up.cancel()
    os.close(reading)
    os.close(writing)
