"""Hooks, since examples in language files get no fixtures."""

import marshal
import os

import pytest

from aocdsl.native import machine


def pytest_collection(session):
    """Keep builds out of the user's cache. Parallel workers share one, so that each language is compiled once."""
    base = session.config._tmp_path_factory.getbasetemp()
    os.environ["AOCDSL_CACHE_DIR"] = str((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache")
    os.environ.setdefault("AOCDSL_CFLAGS", "-O0")  # It compiles in half the time, and most test programs are tiny.


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Native code may decline an example, as when it needs more than 64 bits. It may not fail to compile."""
    report = yield
    if item.path.suffix == ".lark" and report.skipped and "compiler" in report.longrepr[2]:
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
        is_clean[handle] = was_clean and status == machine.DONE
        return status, reply

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(machine.Handle, "call", watched_call)
        outcome = yield
    for handle in (handle for handle in is_clean if is_clean[handle]):
        leaks = marshal.loads(call(handle, machine.LEAKS)[1])
        assert not leaks, f"memory leaked by: {handle.job.source.text[:200]}"
    return outcome
