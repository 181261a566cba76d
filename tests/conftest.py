import gc
import os
import sys

import pytest

from aocdsl.native import machine


@pytest.fixture(autouse=True)
def interpreter_settings():
    """The command line tunes its process, and some tests call it in this one."""
    digits, thresholds = sys.get_int_max_str_digits(), gc.get_threshold()
    yield
    sys.set_int_max_str_digits(digits)
    gc.set_threshold(*thresholds)


@pytest.fixture(params=["vm", "native"])
def engine(request):
    return request.param


@pytest.fixture(autouse=True)
def no_native_leaks(monkeypatch):
    """In a checked build, which the sanitizer run uses, a run that ends normally must free all that it allocated."""
    if "AOCDSL_CHECKED" not in os.environ.get("AOCDSL_CFLAGS", ""):
        yield
        return
    call, is_clean = machine.Handle.call, {}

    def watched_call(handle, request):
        was_clean, is_clean[handle] = is_clean.get(handle, True), False
        status, reply = call(handle, request)
        is_clean[handle] = was_clean and status == machine.DONE
        return status, reply

    with monkeypatch.context() as patch:
        patch.setattr(machine.Handle, "call", watched_call)
        yield
    for handle in (handle for handle in is_clean if is_clean[handle]):
        call(handle, machine.RELEASE)
        assert handle.shared[machine.ALLOCATIONS] <= 0, handle.job.source.text[:200]
