import os

import pytest


def pytest_collection(session):
    """Keep builds out of the user's cache. Parallel workers share one, so that each language is compiled once."""
    base = session.config._tmp_path_factory.getbasetemp()
    os.environ["AOCDSL_CACHE_DIR"] = str((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Native code may decline an example, as when it needs more than 64 bits. It may not fail to compile."""
    report = yield
    if item.path.suffix == ".lark" and report.skipped and "compiler" in report.longrepr[2]:
        report.outcome, report.longrepr = "failed", report.longrepr[2]
    return report
