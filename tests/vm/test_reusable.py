"""A call of a `Program` does what a run does, for the examples of every language here, before and after inlining."""

import pytest
from helpers import GRAMMARS, ROOT

import aocdsl
from aocdsl.api import loaded_of
from aocdsl.authoring.examples import program_of
from aocdsl.vm import reusable

FILES = [*sorted(GRAMMARS.glob("*.lark")), *sorted((ROOT / "tests" / "features").glob("*.lark"))]
MOST_STEPS = 1000  # Longer examples are compared as far as they get.


def outcome(work):
    try:
        return repr(work())
    except aocdsl.ProgramError as error:
        return str(error)


@pytest.mark.parametrize(
    ("path", "engine"),
    [*((path, "vm") for path in FILES), *((path, "native") for path in FILES if path.stem in ("jumps", "screen"))],
    ids=lambda each: getattr(each, "stem", each),
)
def test_examples(path, engine, monkeypatch, capsysbinary):
    monkeypatch.setattr(reusable, "CALLS_WHILE_COLD", 2)
    language = aocdsl.load(path)
    for test in loaded_of(language).spec.tests:
        text, printed = program_of(test.example).text, []
        wanted = outcome(
            lambda: language.run(text, test.params, "vm", max_steps=MOST_STEPS, on_output=printed.append).value  # noqa: B023
        )
        try:
            program = language.compile(text, engine=engine, max_steps=MOST_STEPS)
        except aocdsl.ProgramError as error:
            assert str(error) == wanted
            continue
        for _ in range(3):
            assert outcome(lambda: program(**test.params)) == wanted, test.example.title  # noqa: B023
            assert capsysbinary.readouterr().out == "".join(printed).encode("utf-8", "surrogateescape")
