"""A build serves only the trust that it was made with."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import aocdsl, wait_until
from trust.marker import refusal, write
from trust.scripts import language

from aocdsl import RunError, load
from aocdsl.api import loaded_of
from aocdsl.support import trusted_paths

# Reading it shows no harm, since `same` could give one of the file's own objects.
MEDDLING = """
import string
class Own:
    def __init__(self): self.label = 0
def same(value): return value
def meddle():
    same(string.Template).label = 1
    return "changed"
result outcome = meddle()
"""


def outcome():
    done = aocdsl("run", "meddling.lark", "program", "--engine=native")
    return done.stdout + done.stderr


def test_a_build_that_was_trusted_is_not_used_without_trust():
    write({"meddling.lark": language(MEDDLING)})
    assert aocdsl("run", "meddling.lark", "program", "--engine=native", "--trust").stdout == "outcome: changed\n"
    assert "only a trusted file may change Template" in outcome()
    trusted_paths.grant(".")
    assert outcome() == "outcome: changed\n"
    trusted_paths.revoke(".")
    assert "only a trusted file may change Template" in outcome()


def test_a_build_in_the_background_is_confined():
    write({"meddling.lark": language(MEDDLING)})
    meddling = load("meddling.lark")
    builds = loaded_of(meddling).builds
    compilation = builds.start(in_background=True)
    wait_until(builds.is_ready)
    compilation.release(is_still_wanted=False)
    with pytest.raises(RunError, match="only a trusted file may change Template"):
        meddling.run("go", engine="native").results["outcome"]


def test_a_file_that_needs_trust_still_does_once_it_is_built():
    load("risky.lark", trust=True).run("go", engine="native")
    trusted_paths.grant(".")
    load("risky.lark").run("go", engine="native")
    trusted_paths.revoke(".")
    os.remove("marker")
    refusal(load, "risky.lark")


def test_a_warm_run_of_a_trusted_file_does_not_load_it_and_closes_its_files():
    write({"log.lark": language("log = open('log', 'w')\nlog.write('kept')")})
    launching = [sys.executable, "-X", "importtime", "-c", "from aocdsl.cli import launch; launch()"]
    command = [*launching, "run", "log.lark", "program", "--trust"]
    imports = [subprocess.run([*command, "--engine=native"], capture_output=True, text=True).stderr for _ in range(2)]
    assert ["aocdsl.loader.loading" in each for each in imports] == [True, False]
    assert Path("log").read_text() == "kept"
