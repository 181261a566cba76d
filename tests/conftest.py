import gc
import sys

import pytest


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
