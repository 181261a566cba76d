"""Servers are slow to start, so each file's tests share one."""

import pytest
import pytest_asyncio
from lsp_support import started


@pytest.fixture(scope="module", autouse=True)
def own_folders(tmp_path_factory):
    """For the list of what is trusted, and for Jedi's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp()))
        yield


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def shared_editor(tmp_path_factory, own_folders):
    async with started(tmp_path_factory.mktemp("editor")) as editor:
        yield editor


@pytest.fixture
def editor(shared_editor):
    yield shared_editor
    shared_editor.close_all()
