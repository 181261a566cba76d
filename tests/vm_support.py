"""Running a few lines of action code on the VM."""

from textwrap import dedent

import pytest

import aocdsl

WORDS = "start: words\nwords: word*\nword: WORD\n"


def file_of(code, grammar=WORDS):
    marked = "".join(f"//@ {line}\n" for line in dedent(code).strip("\n").split("\n"))
    return f"{marked}{grammar}\n%import common (INT, WORD, WS)\n%ignore WS\n"


def run(code, program="a", grammar=WORDS, **options):
    return aocdsl.loads(file_of(code, grammar)).run(program, engine="vm", **options)


def failure(code, program="a", grammar=WORDS, **options):
    with pytest.raises(aocdsl.RunError) as caught:
        dict(run(code, program, grammar, **options).results)
    return caught.value
