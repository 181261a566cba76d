from pathlib import Path

import pytest

import aocdsl


@pytest.fixture(scope="session")
def excess_file():
    return Path(__file__).with_name("excess.lark")


@pytest.fixture(scope="session")
def excess(excess_file):
    """The language of this folder, already compiled, so that `auto` goes native."""
    language = aocdsl.load(excess_file)
    language.run("", engine="native")
    return language


@pytest.fixture(params=["vm", "native", "auto"])
def any_engine(request, excess):
    return request.param
