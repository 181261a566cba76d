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
from aocdsl.compiler.ir.instructions import VOID, Constant, Procedure
from aocdsl.compiler.ir.module import callees_first
from aocdsl.compiler.ir.printer import printed
from aocdsl.compiler.passes.pipeline import BEFORE_SPECIALISING, run_passes
from aocdsl.compiler.passes.specialise import specialised
from aocdsl.compiler.translate import STAGES, _built, stage_text
from aocdsl.compiler.typed.types import INT, NONE, plain

FILES = sorted(Path(__file__).with_name("passes").glob("*.txt"))
CASE = re.compile(r"(?ms)^=== ([^\n]*)\n(.*?)^---\n(.*?)(?=^=== |\Z)")
CASES = [(file, *case) for file in FILES for case in CASE.findall(file.read_text())]


def spec_of(code):
    lines = "".join(f"//@ {line}\n" for line in code.splitlines())
    return loaded_of(aocdsl.loads(f"{lines}start: f*\nf: WORD rest\nrest: WORD\n%import common.WORD\n")).spec


@pytest.mark.parametrize(("file", "title", "code", "wanted"), CASES, ids=[f"{x[0].stem}: {x[1]}" for x in CASES])
def test_a_pass(file, title, code, wanted):
    procedures = stage_text(spec_of(code), file.stem).split("\n\n")
    got = "".join(f"{each.rstrip()}\n\n" for each in procedures if re.match(r"def (resume_)?f(_cold)?\(", each))
    if os.environ.get("AOCDSL_TEST_UPDATE"):
        file.write_text(file.read_text().replace(f"{title}\n{code}---\n{wanted}", f"{title}\n{code}---\n{got}"))
    assert got and got.strip() == wanted.strip()


def test_every_pass_has_cases():
    assert {file.stem for file, *_ in CASES} == set(STAGES)


def specialised_text(code, attributes, known):
    spec = spec_of(code)
    entries = _built(spec, spec.results).module.entries
    run_passes(entries, until=BEFORE_SPECIALISING)
    action = next(each for each in callees_first(entries) if each.name == "f" and each.params[0].name != "_")
    return printed([specialised(action, attributes, lambda _: known)]).splitlines()[1:]


def test_a_nodes_attributes_are_folded_in():
    code = "before f(_, rest): here.hops = len(rest) or None\n"
    code += "on f(word, rest): return word if here.hops is None else here.hops"
    assert specialised_text(code, {"hops": Constant(plain(NONE), None)}, {}) == [
        "  L0:",
        "    t1: None | int | str = box word",
        "    return t1",
    ]
    assert specialised_text(code, {"hops": Constant(plain(INT), 2)}, {})[1] == "    t1: None | int | str = box 2"


def test_a_known_block_is_called_directly():
    lines = specialised_text("on f(word, body: Block): body()", {}, {7: Procedure("block7", [], VOID)})
    assert [line.strip() for line in lines if "block" in line] == [
        "t1: bool = is_block body, 7",
        "run_known block7(7)",
        "run_block body",
    ]
