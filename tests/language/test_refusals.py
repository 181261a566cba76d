"""What is refused at load. § marks the spot that the error must point at."""

import pytest

import aocdsl
from aocdsl.loader.loading import Loading
from aocdsl.support.source import Source

GRAMMAR = """
start: item*
item: "n" INT -> number | "w" WORD -> word | "p" INT INT? -> pair
%import common (INT, WORD, WS)
%ignore WS
"""
DECLARED = """
param size = 3
state n = 0
result total = n
"""


def assert_refused(marked, message, **options):
    before = marked[: marked.index("§")]
    with pytest.raises(aocdsl.LanguageError) as caught:
        aocdsl.loads(marked.replace("§", ""), **options)
    error = caught.value
    assert message in error.message
    assert (error.line, error.column) == (before.count("\n") + 1, len(before) - before.rfind("\n")), error.message


def declared(text):
    return "".join(f"//@ {line}\n" for line in text.split("\n"))


def cases(table):
    """Each line is some code, with ¶ for a new line, then => and a part of the message."""
    rows = (line.strip().partition(" => ") for line in table.strip().split("\n"))
    return [pytest.param(code.replace("¶", "\n"), message, id=code) for code, _, message in rows]


DECLARATIONS = """
    parm §a = 1 => did you mean param?
    param §a => expected param NAME = LITERAL
    param a = §1 + size => must be a literal
    param a = §(1, 2) => a param is an int
    param a = §[] => an empty list needs an annotation
    param a: int = §"x" => expected int, but this is str
    param a: list[int] = §[1.5] => expected list[int]
    state §n = 1 => n is declared twice
    result §total = 1 => total is declared twice
    state §if = 1 => Python keyword
    state a = §(1 => never closed
    state a = 1; §b = 2 => a declaration ends before this
    on §numbr(x): pass => did you mean number?
    on §item(x): pass => write actions for number, pair, word
    on §INT(x): pass => makes no node
    on §5(x): pass => expected on RULE(ARGS): BODY
    on number(x) §pass => expected ':'
    on number(x):§¶n = x => expected an indented block
    on number(x): pass¶on §number(y): pass => already has an action
    on §number(): pass => can have more than the 0 values
    on §number(x, y): pass => can have only 1 value, and the action needs 2
    on §pair(x, y): pass => `"p" INT` can have only 1 value
    on pair(x, y=0): pass¶on §start(*all: Block): jump(1) => start cannot have an action
    example "t":¶  n §1 => a line of an example is
    use §knot => expected use LANGUAGE: NAME
    use §nowhere: f => there is no nowhere.lark
    use knot: §knot_hsah => did you mean knot_hash?
    example §title: => expected example "TITLE"
    example "t" (§sise=1): => there is no param called sise
    example "t" (size=§"x"): => expected int
    example "t":¶  §total = 1 => expected an expression
    def f(x, §x): pass => duplicate argument 'x'
    on number(x): §break => 'break' outside loop
    edition §1 => edition 1 is not supported; see "Upgrading" in aocdsl's changelog
    edition §3 => edition 3 is not supported
"""

GRAMMARS = """
    §rule: "a" => needs a rule called start
    start: §thnig¶thing: "a" => thnig is used but not defined; did you mean thing?
    start: §INT => INT is used but not defined; add `%import common.INT`
    start: §SINGED_INT => did you mean SIGNED_INT?
    start: a¶§a: "x" -> b | "x" -> c => two alternatives of a can be the same symbols
    start: a¶a: "a"¶§a: "b" => defined more than once
    start: "a" §) => unexpected ')' in the grammar
    start: "a"¶b §"b" => unexpected
    start: §"a => Unexpected input
    start: A¶§A: /a*/ => zero-width
    start: /§(/ => (
    start: A¶§A: /(a+)b\\1/ => refer to a group by name
    start: A¶§A: "a" A => Recursion
    start: A¶%import common.§A => not defined
    start: A¶§%import .nowhere.A => cannot import nowhere.lark
    start: "a"¶%ignore §WS => add `%import common.WS`
    start: "a" §//@ on start(): pass => a line of its own
"""


@pytest.mark.parametrize(("code", "message"), cases(DECLARATIONS))
def test_declarations(code, message):
    assert_refused(GRAMMAR + declared(DECLARED + code), message)


@pytest.mark.parametrize(("code", "message"), cases(GRAMMARS))
def test_grammars(code, message):
    assert_refused(code, message)


@pytest.mark.parametrize("line", ["", "//@ edition 2\n", "//@ edition 2  # As it was.\n"])
def test_code_is_python_with_or_without_the_edition_line(line):
    language = aocdsl.loads(f"{line}start:\n//@ result it = max(0.0, 7), range(2), None")
    assert repr(language.run("", engine="vm").results["it"]) == "(7, range(0, 2), None)"


def test_each_declaration_has_its_fault_told_once():
    code = "def f(x: pass\non number(x): f(x)\non wrod(x): n = x\nresult a = 1 +\nresult b = a\nalways 't' a"
    text = declared(code + DECLARED) + GRAMMAR
    assert [fault.line for fault in Loading(Source.of(text, "a.lark"), ".", {}, []).faults] == [1, 3, 4, 6]


def test_a_borrowed_def_that_touches_state_is_refused(tmp_path):
    (tmp_path / "other.lark").write_text("start:\n//@ state n = 0\n//@ def f() -> int: return n\n")
    faults = Loading(Source.of("start:\n//@ use other: f", "mine.lark"), str(tmp_path), {}, []).faults
    assert [(fault.file, fault.line) for fault in faults] == [("mine.lark", 2)]
    assert all("a borrowed def cannot touch n" in fault.message for fault in faults)


@pytest.mark.parametrize("code", ["(" * 500 + "1" + ")" * 500, "1" + " + n" * 50_000, "-" * 50_000 + "n"])
def test_code_beyond_pythons_own_limits(code):
    with pytest.raises(aocdsl.LanguageError):
        aocdsl.loads(f"start:\n//@ state n = 0\n//@ result a = {code}").run("")


def test_an_action_that_yields_is_refused():
    with pytest.raises(aocdsl.LanguageError, match="an action cannot yield"):
        aocdsl.loads(GRAMMAR + declared(DECLARED + "on number(x):\n  y = (yield 1)"))


def test_an_escape_in_a_string_does_not_move_the_end_of_a_statement():
    lines = r"""a = ("\\", "\")",¶'\'')¶b = "(\\" + \¶r"\d"¶c = "x\¶y"¶result values = a, b, c"""
    run = aocdsl.loads(declared(lines.replace("¶", "\n")) + "start:").run("", engine="vm")
    assert run.results["values"][:2] == (("\\", '")', "'"), "(\\\\d") and run.results["values"][2].endswith("y")
