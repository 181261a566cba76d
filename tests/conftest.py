import os

import pytest

from aocdsl.native import machine


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep builds out of the user's cache. Parallel workers share one, so that each language is compiled once."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AOCDSL_CACHE_DIR", str(folder))
        yield folder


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
