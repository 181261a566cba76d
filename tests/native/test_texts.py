"""The built-in `parse`, where examples cannot show it: places, limits, memory and other kinds of grammar.

`tests/features/parsing.lark` has the rest.
"""

import gc
import json

import pytest
from helpers import ROOT
from helpers import aocdsl as command

import aocdsl
from aocdsl.grammar.tree import TextNode

PARSING = ROOT / "tests" / "features" / "parsing.lark"


@pytest.fixture(scope="module")
def language():
    return aocdsl.load(PARSING)


def failure(language, program, engine, kind=aocdsl.RunError, **options):
    with pytest.raises(kind) as caught:
        language.run(program, engine=engine, **options)
    assert caught.value.engine == engine
    return caught.value


def places(error):
    return [(each.file, each.line, each.column, each.message) for each in (error, *error.others)]


def test_a_failure_and_its_frames_are_in_their_own_texts(language, engine):
    program = "say 'é'\nrun lib \"say 'é'|to broken {|  say 1 + 'é' }\"\nrun main '||do broken'"
    error = failure(language, program, engine)
    assert (error.file, error.line, error.column, error.place.text) == ("lib", 3, 7, "  say 1 + 'é' }")
    assert error.context[0] == "main:3: in broken"


def test_a_mistake_that_nothing_catches_is_in_the_text_and_names_the_call(language, engine):
    error = failure(language, 'say 1\nrun lib "say 1|say 2 +|"', engine)
    assert (error.file, error.line, error.column) == ("lib", 2, 7)
    assert error.message.startswith('the program ends too early; expected "("')
    assert error.context[0] == "<program>:2: in parse"
    assert error.context[1].endswith("in on run: on run(file, text):              parse(text, filename=file)()")


def test_all_that_the_first_pass_notes_is_reported(language, engine):
    error = failure(language, 'run lib "say b|say 1 + a"', engine)
    assert places(error) == [("lib", 1, 5, "b is unknown"), ("lib", 2, 9, "a is unknown")]


def test_a_mistake_in_a_text_ends_the_programs_first_pass(language, engine):
    error = failure(language, "say first\nearly 'say second'", engine)
    assert places(error) == [("<program>", 1, 5, "first is unknown"), ("<text>", 1, 5, "second is unknown")]


@pytest.mark.parametrize(
    ("program", "place"),
    [
        ('run lib "|  mark"  churn 1500  blame', ("lib", 2, 3)),
        ("\n mark  run lib 'blame'", ("<program>", 2, 2)),
        ("run lib \"say 'é'|say 2|blame 2\"", ("lib", 2, 1)),
    ],
)
def test_error_blames_a_node_of_any_text_and_a_line_of_the_current_one(language, engine, program, place):
    assert places(failure(language, program, engine)) == [(*place, "blamed")]


def test_limits_hold(language, engine):
    endless = "let x = 'run again x'  run again x"
    assert "nested more than" in failure(language, endless, engine, aocdsl.LimitError).message
    assert "steps" in failure(language, "churn 100000", engine, aocdsl.LimitError, max_steps=500).message
    assert "time limit" in failure(language, "churn 1000000000", engine, aocdsl.LimitError, timeout=0.1).message


def test_texts_that_are_held_count_as_memory(language):
    program = "run lib 'say 1' " + 'run big "mark " * 200000'
    assert "memory" in failure(language, program, "native", aocdsl.LimitError, max_memory=8 << 20).message


def test_native_code_frees_the_texts_that_nothing_holds(language):
    """Kept, they would take about four times the limit."""
    run = language.run("churn 20000 do kept5000", engine="native", max_memory=4 << 20)
    assert run.output == "string number 19999\nfrom text 5000\n"


def test_so_does_the_vm(language):
    run = language.run("churn 300", engine="vm")
    gc.collect()
    texts = {each.source.text for each in gc.get_objects() if isinstance(each, TextNode)}
    assert len(run.state["procedures"]) == 1 and 1 <= sum("churned" in text for text in texts) <= 3


def test_the_debugger_steps_through_a_text_and_back(language):
    session = aocdsl.Session(language, program="say 1\nrun lib 'say 2|say 3'\nsay 4")
    shown = session.feed(":step 4").splitlines()
    assert shown[-4:] == [
        "  ran     1 | say 2",
        "            | ^ say in lib",
        "  next    2 | say 3",
        "            | ^ say in lib",
    ]
    session.feed(":back 3")
    session.feed(":break 3")
    assert "breakpoint at line 3" in session.feed(":continue")
    assert session.output == "1\n2\n3\n"


def test_the_repl_undoes_what_a_text_has_done(language):
    session = aocdsl.Session(language)
    for entry in ["run one 'let x = 1'", "run two 'let x = 2'", ":undo"]:
        session.feed(entry)
    assert session.state["values"] == {"x": 1}


def test_a_trace_names_the_text_of_a_step(tmp_path):
    command("run", PARSING, "--trace", tmp_path / "steps.jsonl", stdin="run lib '|say 2'")
    *_, outer, inner = map(json.loads, (tmp_path / "steps.jsonl").read_text().splitlines())
    assert ("file" not in outer, inner["file"], inner["line"], inner["action"]) == (True, "lib", 2, "say")


INDENTED = r"""
//@ indent _NL _IN _OUT
//@ state seen = []
//@ LIBRARY = parse("twice\n  say 7")
//@ result kept = seen
//@ result again = [rerun(len(seen)) for _ in range(300)][-1]
start: line*
line: "say" sum _NL -> say | "twice" _NL _IN start _OUT -> twice | "library" _NL -> library | "sum" TEXT _NL -> summed
?sum: INT | sum "+" INT -> add
//@ on say(n, also=[0]): seen += [n, *also]
//@ on twice(body: Block): repeat(body, 2)
//@ on library(): LIBRARY()
//@ on add(x, y): return x + y
//@ on summed(text): seen.append(parse(text[1:-1], start="sum")())
TEXT: /'.*'/
_NL: /(\n[\t ]*)+/
%declare _IN _OUT
%import common.INT
%ignore " "
"""


@pytest.mark.parametrize(("parser", "engine"), [("", "vm"), ("", "native"), ("//@ parser earley", "vm")])
def test_with_indentation_at_the_top_level_and_in_reruns(parser, engine):
    run = aocdsl.loads(parser + INDENTED).run("library\nsum '1 + 2'", engine=engine)
    assert (run.results["kept"], run.results["again"]) == ([7, 0, 7, 0, 3], 5)


def test_each_call_of_a_program_parses_with_its_own_defaults():
    code = ["SEEN = []", "parse('x')()", "on start(seen=SEEN):", "    seen.append(1)", "    return len(SEEN)"]
    program = aocdsl.loads('start: "x"' + "".join(f"\n//@ {line}" for line in code)).compile("x", engine="vm")
    assert [program(), program(), program()] == [2, 2, 2]


def test_a_large_verbatim_grammar_with_jumps(engine):
    words = " | ".join(f'"w{n}a" "w{n}b"' for n in range(100))
    language = aocdsl.loads(rf"""
//@ verbatim
start: op*
op: "<" TEXT ">" -> run | "skip" -> skip | "pc" -> pc | /[\r\n]/ -> end | {words}
TEXT: /[^<>]+/
//@ before pc(): here.file = pc
//@ on run(text): parse(text)()
//@ on skip(): jump(2)
//@ on pc(): emit(f"{{here.file}}{{pc}}")
//@ on end(text): emit(repr(text))
""")
    assert language.run("pc<pcw1aw1b\r\nskip>pcpc", engine=engine).output == r"0011'\r''\n'33"


def test_a_module_can_parse_before_the_state_is_made(tmp_path, engine):
    (tmp_path / "early.py").write_text("def read(text): return parse(text)()")
    code = ["import early", "early.read('say')", "state said = ['a']", "on start(): print(said[0])"]
    (tmp_path / "early.lark").write_text('start: "say"' + "".join(f"\n//@ {line}" for line in code))
    assert "said" in failure(aocdsl.load(tmp_path / "early.lark"), "say", engine).message


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ('parse("", start="iten")', "there is no rule called iten to parse from; did you mean item?"),
        ('parse("", "_part")', "_part makes no node in the tree, so parse() cannot start from it"),
        ('parse("", start="it" + "em")', "the rule that parse() starts from must be written out"),
    ],
)
def test_the_start_must_be_a_rule_that_is_written_out(call, message):
    with pytest.raises(aocdsl.LanguageError) as caught:
        aocdsl.loads(f'start: item\nitem: _part\n_part: "x"\n//@ on item(): {call}')
    assert (caught.value.message[: len(message)], caught.value.line) == (message, 4)


@pytest.mark.parametrize(
    "own",
    [
        "def parse(text, start): return 1\n//@ result answer = parse('a', 5)",
        "from ast import *\n//@ result answer = len(parse('a', 'a' + '.py').body)",
        "result parse = 1\n//@ def other(): return parse\n//@ result answer = other()",
    ],
)
def test_a_files_own_parse_hides_the_built_in(own):
    assert aocdsl.loads(f'start: "x"\n//@ {own}', trust=True).run("x", engine="vm").results["answer"] == 1
