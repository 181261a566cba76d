import gc
import os
import shutil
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


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import Error, sync_playwright

    with sync_playwright() as playwright:
        path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
        try:
            browser = playwright.chromium.launch(executable_path=path)
        except Error as error:
            if "Executable doesn't exist" not in error.message:
                raise
            pytest.skip("no Chromium is on PATH or installed for Playwright")
        yield browser
        browser.close()
