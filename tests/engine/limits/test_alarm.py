import subprocess
import sys
from types import SimpleNamespace

import pytest

from aocdsl.job import alarm

SCRIPT = """
import sys, types
from aocdsl.job import alarm

class Interrupting:
    def find_spec(name, *_):
        if name == "colorsys":
            alarm.on_signal()

sys.meta_path.insert(0, Interrupting)
job = types.SimpleNamespace(deadline=float("inf"), limits=types.SimpleNamespace(max_memory=1 << 40))
alarm.INTERVAL_SECONDS = 1000
for work in (lambda: __import__("colorsys"), alarm.on_signal):
    alarm.within_limits(job, work, int)
    print("aocdsl.job.memory" in sys.modules)
"""


def test_a_check_imports_nothing_in_the_middle_of_an_import():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("False\nTrue\n", "")


def test_the_alarm_does_not_interrupt_the_report_of_a_limit():
    def position():
        alarm.on_signal()
        return 0

    job = SimpleNamespace(deadline=0, over=lambda limit, position: TimeoutError(limit))
    with pytest.raises(TimeoutError, match="time"):
        alarm.within_limits(job, alarm.on_signal, position)
