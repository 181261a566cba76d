"""Hooks, since examples in language files get no fixtures."""

import gc
import os
import signal
from collections import Counter

import pytest

from aocdsl.native import machine


def pytest_configure():
    """Start every test, and every process that one starts, as from a user's terminal."""
    os.environ.pop("PYTHONUNBUFFERED", None)  # It would hide a missing flush.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # It triples the cost of starting a process.
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell starts background jobs with it ignored.
    gc.set_threshold(100_000)  # As on the command line: loading makes many objects and little garbage.


def pytest_collection(session):
    """Keep builds out of the user's cache. Parallel workers share one, so that each language is compiled once."""
    base = session.config._tmp_path_factory.getbasetemp()
    os.environ["AOCDSL_CACHE_DIR"] = str((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache")
    os.environ["XDG_CONFIG_HOME"] = str(base / "config")  # Nor may what the user trusts count.
    os.environ["AOCDSL_BACKGROUND"] = "0"  # No compiler outlives the test that started it.
    os.environ.setdefault("AOCDSL_CFLAGS", "-O0")  # It compiles in half the time, and most test programs are tiny.


def pytest_terminal_summary(terminalreporter):
    """Count the runs of a campaign of random programs."""
    reports = (each for outcome in ("passed", "failed") for each in terminalreporter.getreports(outcome))
    verdicts = sum((Counter(dict(each.user_properties).get("verdicts")) for each in reports), Counter())
    for verdict, count in verdicts.most_common() if "AOCDSL_TEST_SEEDS" in os.environ else ():
        terminalreporter.line(f"{count:6} {verdict}")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """The plugin skips an example that native code cannot run, which would hide a compiler that has got worse."""
    report = yield
    if item.path.suffix == ".lark" and report.when == "call" and report.skipped:
        report.outcome, report.longrepr = "failed", report.longrepr[2]
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """In a checked build, which the sanitizer run uses, a run that ends normally must free all that it allocated."""
    if "AOCDSL_CHECKED" not in os.environ.get("AOCDSL_CFLAGS", ""):
        return (yield)
    call, is_clean = machine.Handle.call, {}

    def watched_call(handle, request):
        was_clean, is_clean[handle] = is_clean.get(handle, True), False
        status, reply = call(handle, request)
        is_clean[handle] = was_clean and status == handle.layout["DONE"]
        return status, reply

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(machine.Handle, "call", watched_call)
        outcome = yield
    for handle in (handle for handle in is_clean if is_clean[handle]):
        leaks = handle.take(call(handle, handle.layout["REQUEST_LEAKS"])[1], "AS_RESULT", dict)[""]
        assert not leaks, f"memory leaked by: {handle.job.source.text[:200]}"
    return outcome
