"""Entries make one program, whose results are those of `run`."""

import pytest
from helpers import EXAMPLES, GRAMMARS

import aocdsl
from aocdsl import Session
from aocdsl.repl.changes import outline

QUICK = {"generators": {"pairs": 100, "picky_pairs": 100}, "intcode": {"inputs": [3]}}
WORDS = """
//@ state seen: list[str] = []
//@ on item(word): seen.append(word)
item: WORD
WORD: /[a-z]+/
"""


def fed(language, *lines, **params):
    session = Session(language, params)
    for line in lines:
        session.feed(line)
    return session


@pytest.mark.parametrize("name", sorted(path.stem for path in GRAMMARS.glob("*.lark")))
def test_a_sample_program_typed_line_by_line_is_the_same_program(name):
    text = "\n".join((EXAMPLES / f"{name}.txt").read_text().splitlines()[: None if name == "lox" else 40])
    language, params, printed = aocdsl.load(name), QUICK.get(name, {}), []
    session = Session(language, params, on_output=printed.append)
    for line in text.split("\n"):
        session.feed(line)
    run = language.run(text, params, "vm")
    assert session.program == text.strip("\n")
    assert "".join(printed) == session.output == run.output
    assert repr(outline(session.state)) == repr(outline(run.state))
    first = language.results[:1]
    assert [session.results[each] for each in first] == [run.results[each] for each in first]


@pytest.mark.parametrize(
    ("name", "entries", "program"),
    [
        ("dance", ["s1", "x3/4,pe/b", "s2"], "s1,x3/4,pe/b,s2"),
        ("hex", ["ne", "ne,", "s"], "ne,ne,\ns"),
        ("hex", ["n", "ne\nse\n\ns"], "n,ne,se,s"),
        ("knot", ["3", "4,1", "5"], "3,4,1,5"),
        ("traps", ["..^^.", ".^"], ".^"),
        ("stream", ["{}", "{{", "},<a>}"], "{{\n},<a>}"),
        ("generators", ["65 8921", "1", "2"], "1\n2"),
        ("intcode", ["99 # stop", "7"], "99 # stop\n,7"),
        ("gcode", ["G1 X1", "G1 Y2"], "G1 X1\nG1 Y2"),
    ],
)
def test_entries_are_joined_or_replaced_as_the_grammar_wants(name, entries, program):
    assert fed(name, *entries).program == program


@pytest.mark.parametrize(
    ("grammar", "program"),
    [
        ('start: item (";" item)*', "a;b"),
        ('start: item | item "|" start', "a|b"),
        ('start: item ("then" item)*\nTHEN.2: "then"\n%ignore " "', "a then b"),
        ("start: item (_SEP item)*\n_SEP: /[;,] */", "a,b"),
        ('start: (item "\\n")+', "a\nb"),
        ('start: item+\n%ignore " "', "a b"),
        ("start: item", "b"),
        ('start: item | start "+" item -> add', "b"),
        ('start: (item | other) ("," item)*\nother: WORD', "a,b"),  # Needs Earley.
    ],
)
def test_separators_are_found_in_any_grammar(grammar, program):
    assert fed(aocdsl.loads(WORDS + grammar), "a", "b").program == program


def test_an_inner_list_is_not_continued():
    session = fed("graph", "0 <-> 1", "5")
    assert session.is_unfinished
    session.feed("<-> 6")
    assert session.results["part2"] == 2


def test_blank_lines_are_kept_where_they_may_mean_something():
    grammar = 'start: group ("\\n\\n" group)*\ngroup: item ("\\n" item)*'
    assert fed(aocdsl.loads(WORDS + grammar), "a", "b", "", "c").program == "a\nb\n\nc"


def test_a_jump_runs_earlier_entries_again_and_may_land_on_a_later_one():
    session = fed("assembunny", "cpy 3 b", "inc a", "dec b", "jnz b -2", "jnz 1 2", "inc a", "inc a")
    assert session.results["register_a"] == 4


def test_output_is_shown_once_and_a_later_line_may_extend_an_entry():
    session = fed("calc", "print 1", "if 0 { print 2 }")
    assert session.feed("else { print 3 }").startswith("3\n")
    assert session.output == "1\n3\n"


def test_output_that_changes_is_shown_from_the_line_that_differs():
    grammar = 'start: item*\n%ignore /\\s/\n//@ on start(): emit(f"words\\ncount {len(seen)}\\n")'
    assert fed(aocdsl.loads(WORDS + grammar), "a").feed("b").startswith("count 2\n")


@pytest.mark.parametrize(
    ("entry", "error", "message"),
    [
        ("x = 2 y = 1 / 0", aocdsl.RunError, "<repl>:2:11: division by zero"),
        ("x = = 2", aocdsl.ParseError, '<entry>:1:5: unexpected "="'),
        ("x = 2 while 1 { }", aocdsl.LimitError, "time limit"),
    ],
)
def test_a_failed_entry_changes_nothing(entry, error, message):
    session = Session("calc", timeout=0.3)
    session.feed("x = 1")
    with pytest.raises(error) as caught:
        session.feed(entry)
    assert message in str(caught.value)
    assert (session.program, session.state.scopes) == ("x = 1", [{"x": 1}])


def test_an_entry_that_no_new_line_could_finish_is_an_error():
    with pytest.raises(aocdsl.ParseError, match="ends too early"):
        fed("assembunny", "cpy 1")


def test_a_command_ends_an_unfinished_entry():
    shown = fed("screen", "rect 1x1", "rect 3x").feed(":results part1")
    assert "ends too early" in shown
    assert shown.endswith("part1: 1\n")


def test_a_colon_starts_an_entry_only_in_a_language_that_has_one():
    assert fed(aocdsl.loads(WORDS + 'start: (":" item)*\n%ignore /\\s/'), ":loop").state.seen == ["loop"]
    with pytest.raises(aocdsl.UsageError, match="did you mean :step"):
        fed("brainfuck", ":stpe")


def test_no_entries_are_the_empty_program_where_there_is_one():
    grammar = 'start: item*\n//@ on start(): seen.append("end")'
    assert Session(aocdsl.loads(WORDS + grammar)).state.seen == ["end"]
    assert Session(aocdsl.loads(WORDS + grammar.replace("*", "+"))).state.seen == []


@pytest.mark.parametrize("gap", ['"\\n\\n"', '"\\n" "\\n"', "_BLANK"])
def test_a_header_waits_for_its_blank_line_and_its_items(gap):
    grammar = f'start: "words:" {gap} item ("\\n" item)*\n_BLANK: /\\n\\n+/'
    session = fed(aocdsl.loads(WORDS + grammar), "words:", "")
    assert session.is_unfinished
    session.feed("a")
    session.feed("b")
    assert (session.program, session.state["seen"]) == ("words:\n\na\nb", ["a", "b"])


def test_an_entry_carries_the_run_on_with_the_objects_that_it_has():
    session = fed("lox", *(f"var v{n} = {n};" for n in range(9)))
    names = session.state.top_level
    session.feed("var sum = v1 + v8;")
    with pytest.raises(aocdsl.RunError, match="<repl>:11:14: Undefined variable 'nobody'"):
        session.feed("v1 = 5; v2 = nobody;")
    session.feed("v3 = 0;\n:undo")
    assert session.state.top_level is names
    assert (names["sum"], names["v1"], names["v3"]) == (9, 1, 3)


def test_an_entry_means_what_it_does_at_its_place_in_the_program():
    grammar = "start: head head item*\nhead: WORD\n%ignore /\\s/\n//@ on head(word): seen.append(word.upper())"
    assert fed(aocdsl.loads(WORDS + grammar), *"abcdefgh").state.seen == [*"ABcdefgh"]


@pytest.mark.parametrize(
    ("code", "seen"),
    [
        ("//@ on item(word): seen.append(len(source))", [5, 5, 5]),
        ("//@ before item(word): seen.append(word)\n//@ on item(word): seen.append(0)", [*"abc", 0, 0, 0]),
    ],
)
def test_a_run_that_depends_on_later_entries_starts_afresh(code, seen):
    text = f"//@ state seen = []\nstart: item*\nitem: /[a-z]/\n%ignore /\\s/\n{code}"
    assert fed(aocdsl.loads(text), *"abc").state.seen == seen
