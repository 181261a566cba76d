"""What users write stays text, in generated C and in a terminal, and a language file cannot reach outside."""

import pytest
from helpers import aocdsl

from aocdsl import LanguageError, RunError, loads

AWKWARD = '*/ %s%n \\ "); abort(); /* ??/ \x1b[2J é'
LANGUAGE = rf"""
// {AWKWARD} \
//@ param motto = {AWKWARD!r}
//@ state words: list[str] = []

!start: ("*/" | "%s" | "\\" | "\"" | "??/" | quoted | fail)*
quoted: /'[^']*'/
fail: "fail" /'[^']*'/

//@ on start(*symbols): words.extend(symbols)
//@ on quoted(text):    emit(f"%s{{text[1:-1]}}*/" + {AWKWARD!r})
//@ on fail(text):      fail(text[1:-1])

//@ result symbols = " ".join(words)
//@ result said = motto
%ignore " "
"""


@pytest.fixture(scope="module")
def language():
    return loads(LANGUAGE, filename=AWKWARD.replace("/", ""))


def test_awkward_text_passes_through(language, engine):
    run = language.run(f"*/ %s \\ \" ??/ '{AWKWARD}'", engine=engine)
    assert dict(run.results) == {"symbols": '*/ %s \\ " ??/', "said": AWKWARD}
    assert (run.output, run.engine) == (f"%s{AWKWARD}*/{AWKWARD}", engine)
    with pytest.raises(RunError) as caught:
        language.run(f"fail '{AWKWARD}'", engine=engine)
    assert caught.value.message == AWKWARD


@pytest.mark.parametrize("program", ["%s", f"fail '{AWKWARD}'", "\x1b]0;title\x07 \x9b \u202e"])
def test_control_characters_are_spelled_out(tmp_path, engine, program):
    (language := tmp_path / "awkward.lark").write_text(LANGUAGE, encoding="utf-8")
    (file := tmp_path / "program\x1b[2J.txt").write_text(program, encoding="utf-8")
    done = aocdsl("run", language, file, "--engine", engine)
    printed = done.stdout + done.stderr
    assert "\\x1b" in printed and printed.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    "code",
    [
        "open('file')",
        "__import__('os')",
        "eval('1')",
        "''.__class__.__base__",
        "grid.__init__.__globals__",
        "'{0.__class__}'.format(1)",
    ],
)
def test_a_language_file_cannot_reach_python(code):
    with pytest.raises(LanguageError) as caught:
        loads(f'start: "a"\n//@ state grid = Grid(1, 1)\n//@ result answer = {code}')
    assert caught.value.line == 3
