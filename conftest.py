import os
import tempfile

import pytest


def pytest_configure(config):
    """Examples in language files get no fixtures, so their builds are kept out of the user's cache here."""
    if "PYTEST_XDIST_WORKER" not in os.environ:
        folder = tempfile.TemporaryDirectory(prefix="aocdsl-")
        config.add_cleanup(folder.cleanup)
        os.environ["AOCDSL_CACHE_DIR"] = folder.name


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Native code may decline an example, as when it needs more than 64 bits. It may not fail to compile."""
    report = yield
    if item.path.suffix == ".lark" and report.skipped and "compiler" in report.longrepr[2]:
        report.outcome, report.longrepr = "failed", report.longrepr[2]
    return report
