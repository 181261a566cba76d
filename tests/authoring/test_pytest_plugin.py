import subprocess
import sys

import pytest

SPINNING = 'start:\n//@ def spin():\n//@   while True: pass\n//@ example "endless":\n//@   spin()\n'


@pytest.mark.skipif(pytest.version_tuple < (9, 2), reason="older versions allow a setting only one type")
@pytest.mark.parametrize(
    ("value", "code", "said"),
    [("0.25", 1, "limit of 0.25 s"), ('"0.25"', 1, "limit of 0.25 s"), ('"soon"', 4, "must be a number of seconds")],
)
def test_the_timeout_is_a_number_or_text(tmp_path, monkeypatch, value, code, said):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    (tmp_path / "pyproject.toml").write_text(f"[tool.pytest]\naocdsl_split_engines = true\naocdsl_timeout = {value}\n")
    (tmp_path / "it.lark").write_text(SPINNING)
    command = [sys.executable, "-m", "pytest", "-p", "aocdsl.authoring.pytest_plugin", "-k", "[vm]"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, said in done.stdout + done.stderr) == (code, True), done.stdout
