import pytest
from trust.marker import RISKY, write


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The current folder, with a file that needs trust, for a user who trusts nothing."""
    (folder := tmp_path / "work").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    write({"risky.lark": RISKY, "program": "go"})
    return folder
