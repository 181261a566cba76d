"""A run that touches no Python object goes on while another thread holds the GIL."""

import sys
import threading
import time

import pytest
from helpers import wait_until

import aocdsl
from aocdsl.native.handle import Handle

ENDLESS = """
//@ state seen = {}
//@ param is_endless = False
//@ on start():
//@     while is_endless: seen[len(seen) % 5] = [str(len(seen))]
start:
"""


def test_a_run_takes_steps_while_another_thread_keeps_the_gil(monkeypatch):
    handles, serve = [], Handle._serve
    monkeypatch.setattr(Handle, "_serve", lambda handle, request: handles.append(handle) or serve(handle, request))
    language, steps, usual = aocdsl.loads(ENDLESS), 10**17, sys.getswitchinterval()
    language.run("", engine="native")  # This waits for the compiler.
    handles.clear()

    def run():
        with pytest.raises(aocdsl.LimitError):
            language.run("", {"is_endless": True}, "native", max_steps=steps, timeout=10_000)

    thread = threading.Thread(target=run, daemon=True)
    sys.setswitchinterval(10_000)  # A thread now gives up the GIL only by waiting.
    try:
        thread.start()
        wait_until(lambda: handles and 0 < handles[-1].shared.steps_left < steps - 100)
        shared, deadline = handles[-1].shared, time.monotonic() + 120
        goal = shared.steps_left - 100_000
        while shared.steps_left > goal:  # Nothing here waits.
            assert time.monotonic() < deadline, "the run stands still"
    finally:
        sys.setswitchinterval(usual)
        for handle in handles:
            handle.job.deadline = 0
        thread.join()
