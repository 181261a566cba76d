"""What several test files share."""

import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
GRAMMARS = ROOT / "grammars"
COMMAND = [sys.executable, "-m", "aocdsl"]


def aocdsl(*arguments, stdin="", env=None, **options):
    """Run the command line in a new process. Whatever else happens, it must not show a traceback."""
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin,
        env=os.environ | (env or {}),
        capture_output=True,
        encoding="utf-8",
        **{"timeout": 120} | options,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def wait_until(is_so):
    """Wait for what is sure to come, however slow the machine. The deadline only keeps a fault from hanging."""
    deadline = time.monotonic() + 120
    while not is_so():
        assert time.monotonic() < deadline, "it never came"
        time.sleep(0.001)
