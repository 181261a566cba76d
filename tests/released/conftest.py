import runpy
import shlex
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import pytest


class Done(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def in_a_copy_of_this_folder(monkeypatch, tmp_path):
    for folder in ("bundled", "languages", "plugins", "saved"):
        shutil.copytree(Path(__file__).with_name(folder), tmp_path / folder)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["vm", "native"])
def engine(request):
    return request.param


@pytest.fixture
def command(monkeypatch, capfd):
    """`python -m aocdsl`, without the cost of a process."""

    def command(line):
        monkeypatch.setattr(sys, "argv", ["aocdsl", *shlex.split(line)])
        with pytest.raises(SystemExit) as caught:
            runpy.run_module("aocdsl", run_name="__main__")
        return Done(caught.value.code or 0, *capfd.readouterr())

    return command
