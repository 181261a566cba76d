"""Each pass, on printed IR. Nothing here needs a C compiler.

A file in `passes/` is named after its pass. Each case in it is a title, some code, and the IR of that code's function
`f` after the pass. `AOCDSL_TEST_UPDATE=1` writes the IR anew, for you to read in the diff.
"""

import os
import re
from pathlib import Path

import pytest

import aocdsl
from aocdsl.api import loaded_of
from aocdsl.compiler.translate import STAGES, stage_text

FILES = sorted(Path(__file__).with_name("passes").glob("*.txt"))
CASE = re.compile(r"(?ms)^=== ([^\n]*)\n(.*?)^---\n(.*?)(?=^=== |\Z)")
CASES = [(file, *case) for file in FILES for case in CASE.findall(file.read_text())]


def spec_of(code):
    lines = "".join(f"//@ {line}\n" for line in code.splitlines())
    return loaded_of(aocdsl.loads(f"{lines}start: f*\nf: WORD rest\nrest: WORD\n%import common.WORD\n")).spec


@pytest.mark.parametrize(("file", "title", "code", "wanted"), CASES, ids=[f"{x[0].stem}: {x[1]}" for x in CASES])
def test_a_pass(file, title, code, wanted):
    procedures = stage_text(spec_of(code), file.stem).split("\n\n")
    if file.stem == "specialise":  # The general action follows, as the fallback.
        procedures = [each for each in procedures if each.startswith("def specialised_")]
    got = "".join(
        f"{each.rstrip()}\n\n" for each in procedures if re.match(r"def (resume_|specialised_)?f(_cold)?\(", each)
    )
    if os.environ.get("AOCDSL_TEST_UPDATE"):
        file.write_text(file.read_text().replace(f"{title}\n{code}---\n{wanted}", f"{title}\n{code}---\n{got}"))
    assert got and got.strip() == wanted.strip()


def test_every_pass_has_cases():
    assert {file.stem for file, *_ in CASES} == set(STAGES)
