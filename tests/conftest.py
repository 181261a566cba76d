import os

import pytest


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
