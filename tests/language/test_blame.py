"""`error(message, at=...)` puts an error where the language says, on both engines."""

import pytest

import aocdsl

LANGUAGE = aocdsl.loads(
    r"""
    start: item*
    item: INT -> early | "!" INT -> late | "?" -> mark | "é"
    //@ state marks = []
    //@ before early(line): error("early", at=line)
    //@ on late(line): error("late", at=line)
    //@ on mark(): marks.append(here)
    //@ result marked = error("marked", at=marks[0])
    %import common (INT, WS)
    %ignore WS
    """
)


@pytest.mark.parametrize(
    ("program", "message", "place"),
    [
        ("é\né\n2", "early", (2, 1)),
        ("é\né\n!1", "late", (1, 1)),
        ("!9\né\né\n", "late", (3, 1)),
        ("é\né ?", "marked", (2, 3)),
    ],
)
def test_an_error_is_at_a_line_or_a_node(program, message, place, engine):
    with pytest.raises(aocdsl.ProgramError, match=message) as failure:
        LANGUAGE.run(program, engine=engine).results["marked"]
    assert (failure.value.line, failure.value.column, failure.value.engine) == (*place, engine)
