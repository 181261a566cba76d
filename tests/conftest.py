import gc
import os
import sys

import pytest


@pytest.fixture(autouse=True)
def interpreter_settings():
    """The command line tunes its process, and some tests call it in this one."""
    digits, thresholds, hook = sys.get_int_max_str_digits(), gc.get_threshold(), sys.unraisablehook
    yield
    sys.set_int_max_str_digits(digits)
    gc.set_threshold(*thresholds)
    sys.unraisablehook = hook


@pytest.fixture(params=["vm", "native"])
def engine(request):
    return request.param


@pytest.fixture
def real_flags(monkeypatch):
    """Compile as users do, and not at the suite's -O0. It is for tests that an optimiser could break."""
    if os.environ["AOCDSL_CFLAGS"] == "-O0":
        monkeypatch.setenv("AOCDSL_CFLAGS", "")
