"""An earlier commit, measured a row at a time in turn with this one.

It runs these same benchmarks in a process of its own, with its own aocdsl and its own language files.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

CHECKOUT = os.environ.get("BENCH_CHECKOUT")  # Set only in that process.


class Earlier:
    def __init__(self, checkout, section):
        command = [Path(checkout, ".venv", "bin", "python"), Path(__file__).with_name("bench.py"), section]
        environment = os.environ | {"BENCH_CHECKOUT": os.path.abspath(checkout)}
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
        )
        self._rows = {}

    def seconds(self, label):
        """The times in its row of that name, or none if it cannot do that work."""
        while label not in self._rows and self._process.poll() is None:
            os.write(self._process.stdin.fileno(), b"\n")
            if not (line := self._process.stdout.readline()):
                break
            self._rows |= json.loads(line)
        return self._rows.get(label, [])

    def close(self):
        self._process.communicate()


def wait_for_turn():
    if not sys.stdin.readline():
        sys.exit()


def report(label, seconds):
    print(json.dumps({label: seconds}), flush=True)
    wait_for_turn()
