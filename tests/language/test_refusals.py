"""What is refused at load, in edition 1 unless it is a grammar. § marks the spot that the error must point at."""

import pytest

import aocdsl
from aocdsl.engine.loading import Loading
from aocdsl.support.source import Source

HINT = "; add the line `//@ edition 2` to let it run"
GRAMMAR = """
start: item*
item: "n" INT -> number | "w" WORD -> word | "p" INT INT? -> pair
%import common (INT, WORD, WS)
%ignore WS
"""
DECLARED = """
param size = 3
param names = ["a"]
state n = 0
state xs = [1]
state table = {"a": 1}
state seen = {1}
state grid = Grid(2, 2)
result total = n
def double(x: int) -> int: return 2 * x
"""


def assert_refused(marked, message, **options):
    before = marked[: marked.index("§")]
    with pytest.raises(aocdsl.LanguageError) as caught:
        aocdsl.loads(marked.replace("§", ""), **options)
    error = caught.value
    assert message in error.message
    assert (error.line, error.column) == (before.count("\n") + 1, len(before) - before.rfind("\n")), error.message
    if error.message.endswith(HINT):
        aocdsl.loads("//@ edition 2\n" + marked.replace("§", ""), trust=True, **options)


def declared(text):
    return "".join(f"//@ {line}\n" for line in text.split("\n"))


def cases(table):
    """Each line is some code, with ¶ for a new line, then => and a part of the message."""
    rows = (line.strip().partition(" => ") for line in table.strip().split("\n"))
    return [pytest.param(code.replace("¶", "\n"), message, id=code) for code, _, message in rows]


STATEMENTS = """
    §import os => does not allow this: import os
    §from math import sqrt => does not allow this
    §global n => does not allow this: global n
    §raise ValueError("x") => does not allow this: raise
    §assert x => does not allow this: assert x
    §try: pass¶finally: pass => does not allow this
    §with x: pass => does not allow this
    §class A: pass => does not allow this
    §def f(): pass => does not allow this: def f()
    §del x => does not allow this
    §break => break is outside a loop
    §size = 1 => size is a param, which cannot be changed
    §names.append("b") => names is a param, which cannot be changed
    §names[0] = "b" => names is a param
    §pc = 0 => no local called pc
    §n = "a" => expected int, but this is str
    §n = 1.5 => n is an int, but this is a float
    §n /= 2 => n is an int, but this is a float
    §xs[0] = "a" => expected int, but this is str
    y: str = §x => expected str, but this is int
    y = §[] => an empty list needs an annotation
    y = §{} => an empty dict needs an annotation
    y = §set() => an empty set needs an annotation
    y = §None => has no None
    y = §emit("a") => gives no value
    §y = fail("a") => never given a value
    y: §list = [1] => say what this list holds
    y: §tuple[int, ...] = (1,) => a tuple has a fixed length
    y: §object = 1 => object is not a type
    y: §dict[list[int], int] = {} => a dict's key cannot be a list[int]
    §a, b = 1, 2, 3 => cannot be unpacked into 2 names
    §a, b = x => int cannot be iterated
    §"ab"[0] = "c" => str cannot be changed
    §grid.colour = 1 => Grid has no field colour
    for y in §seen: pass => a set is iterated only through sorted()
    for y in §x: pass => int cannot be iterated
    y = 1¶if x: y = "a"¶emit(§y) => y may be str or int here
    if x: return 1¶§return "a" => another return gives int
"""

EXPRESSIONS = """
    §nn => nn is not defined at this point; did you mean n?
    §total => total is a result, which only results and examples can use
    §double => can only be called
    §__import__("os") => there is no function or backend called __import__
    §eval("1") => there is no function or backend called eval
    §open("file") => there is no function or backend called open
    §print(x) => there is no function or backend called print
    §Bank() => needs --plugin FILE.py
    §Gird(1, 2) => did you mean Grid?
    §math.sqrt(2) => math is not defined
    §x.__class__ => __class__ is private
    §x.real => int has no attribute real
    §"a".title() => str has no method title
    §"a".upper => upper is a method; call it
    §"{}".format(x) => str has no method format in edition 1
    §map(str, xs) => there is no function or backend called map
    §xs.apend(1) => did you mean append?
    §grid._cells => _cells is private to Grid
    §grid.cuont() => did you mean count?
    §grid.fill("a") => do not fit fill(x: int
    §grid + grid => + does not work on Grid and Grid
    §grid["a"] => does not fit __getitem__
    §Memory() => say what this Memory holds
    §x + "a" => + does not work on int and str
    §"%d" % x => % does not work on str and int
    §-"a" => - does not work on str
    §x < "a" => int and str cannot be compared with <
    §table < table => cannot be compared
    §x is x => no `is`
    §x in "a" => in does not work on int and str
    §x[0] => int cannot be indexed
    xs[§"a"] => expected int, but this is str
    §table[1:] => cannot be sliced
    §(1, "a")[2] => has no item 2
    §(1, "a")[x] => differ in type
    [1, §"a"] => expected int, like the others, but this is str
    1 if x else §"a" => expected int, like the others
    §{xs} => a set's item cannot be a list[int]
    list(§seen) => a set is iterated only through sorted()
    [y for y in §seen] => a set is iterated only through sorted()
    str(§seen) => a set has no order
    §table.get("a") => get() needs a default
    §table.keys(1) => takes no arguments
    §double("a") => (str) does not fit double(x: int)
    §double(1, 2) => do not fit double(x: int)
    §double(y=1) => do not fit double(x: int)
    double(§*xs) => only a tuple can be spread
    §emit(x) => (int) does not fit emit(text: str)
    §len(x) => len() does not work on int
    §range() => range() takes a stop
    §sorted([table]) => cannot be sorted
    sum(§["a"]) => sum() cannot add str
    §x() => int cannot be called
    §rerun(n) => rerun() belongs in a result
    §lambda: 1 => does not allow this: lambda
    (§y := 1) => does not allow this
    §b"a" => does not allow this
    §1j => does not allow this
    "é日" + §nope => nope is not defined
"""

DECLARATIONS = """
    §parm a = 1 => did you mean param?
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
    state a = §a + 1 => a is defined in terms of itself
    state §a = b¶state b = 1 => a needs b, which is not made yet
    state a = §total => total is a result
    result a = b¶result b = §a => a is defined in terms of itself
    result §a = grid => not Grid
    result a = rerun(n, §sise=1) => sise is not a param; did you mean size?
    result a = rerun(n, size=§"x") => expected int
    def f() -> int: halt()¶result §a = f() => halt() belongs in an action
    def f(§x): return x => a def's arguments need types
    def §f(*xs: int): pass => only plain arguments
    def §f(x: int, x: int): pass => two arguments of one name
    def §f(x: int) -> int:¶  if x: return 1 => can end without returning its int
    def f(x: int) -> str: return §x => expected str, but this is int
    def f(x: int): return §f(x) => its type must be written
    def f(x: int = §"a"): pass => expected int
    on §numbr(x): pass => did you mean number?
    on §item(x): pass => write actions for number, pair, word
    on §INT(x): pass => makes no node
    on §5(x): pass => expected on RULE(ARGS): BODY
    on number(x) §pass => expected ':'
    on number(x):§¶n = x => expected an indented block
    on number(x): pass¶on §number(y): pass => already has an action
    on §pair(*xs, last): pass => *xs must come last
    on §number(): pass => can have more than the 0 values
    on §number(x, y): pass => can have only 1 value, and the action needs 2
    on §pair(x, y): pass => `"p" INT` can have only 1 value
    on number(§x: list[int]): pass => x is declared list[int], but INT gives int
    on pair(x, y=0): return x¶on start(*§all): pass => needs one type
    on §start(*all): pass => pair, which has no action yet
    on pair(x, y=0): pass¶on §start(*all: Block): jump(1) => start cannot have an action
    on number(x): fail("no")¶on pair(x, y=0): pass¶on word(x): §number(1) => an action cannot be called
    on number(x: Block): n = §x + 1 => as in body()
    §n = 0 => has only the declarations
    example "t":¶  n §1 => a line of an example is
    on number(x: Block): §x(1) => a block takes no arguments
    use §knot => expected use LANGUAGE: NAME
    use §nowhere: f => there is no nowhere.lark
    use knot: §knot_hsah => did you mean knot_hash?
    example §title: => expected example "TITLE"
    example "t" (§sise=1): => there is no param called sise
    example "t" (size=§"x"): => expected int
    example "t":¶  §total = 1 => expected an expression
    example "t":¶  | n 1¶  §totl == 1 => did you mean total?
    always "t": §total > "a" => cannot be compared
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
    start: e¶e: "x" -> x | "y" -> y¶//@ on x(): return 1¶//@ on §start(a): pass => y, which has no action yet
    start: e¶e: "(" e ")"  | "x"¶//@ on e(*§a): return "".join(a) => the type of e depends on itself
    start: e¶e: "(" e ")"  | "x" -> x¶//@ on x(): return "x"¶//@ on e(§a): return len(a) => needs one type
"""


@pytest.mark.parametrize(("code", "message"), cases(STATEMENTS) + cases(EXPRESSIONS.replace("    ", "    y = ")))
def test_action_code(code, message):
    action = "on number(x):\n  " + code.replace("\n", "\n  ")
    assert_refused(GRAMMAR + declared(DECLARED + action), message)


@pytest.mark.parametrize(("code", "message"), cases(DECLARATIONS))
def test_declarations(code, message):
    assert_refused(GRAMMAR + declared(DECLARED + code), message)


@pytest.mark.parametrize(("code", "message"), cases(GRAMMARS))
def test_grammars(code, message):
    assert_refused(code, message)


@pytest.mark.parametrize(
    "code",
    [
        'emit(str("A".isupper()))',
        "y: tuple[str, ...] = ()",
        "pc = x",
        "y = input()",
        "print(x)",
        "y = None",
        "y = []",
        "n = 1.5",
        "y = [1, 'a']",
        "for y in seen: pass",
        "y = table.get('a')",
        "y = '%d' % x",
        "assert x",
    ],
)
def test_python_that_edition_2_runs_is_told_only_to_add_the_line(code):
    text = GRAMMAR + declared(f"{DECLARED}on number(x):\n  {code}")
    with pytest.raises(aocdsl.LanguageError) as caught:
        aocdsl.loads(text)
    assert caught.value.message.endswith(HINT)
    assert caught.value.message.count(";") == 1
    aocdsl.loads("//@ edition 2\n" + text).run("n 1", engine="vm", input="a\n")


@pytest.mark.parametrize("code", ["nn", "xs.apend(1)", "x + 'a'", "x[0]", "double(1, 2)", "len(x)", "Counter(xs)"])
def test_what_the_line_alone_would_not_mend_is_not_promised_to_run(code):
    with pytest.raises(aocdsl.LanguageError) as caught:
        aocdsl.loads(GRAMMAR + declared(f"{DECLARED}on number(x): y = {code}"))
    assert HINT not in caught.value.message


def test_each_declaration_has_its_fault_told_once():
    code = "def f(x): pass\non number(x): f(x)\non word(x): n = x\nresult a = nope\nresult b = a\nalways 't': -'a'"
    text = declared(code + DECLARED) + GRAMMAR
    assert [fault.line for fault in Loading(Source.of(text, "a.lark"), ".", {}, []).faults] == [1, 3, 4, 6]


def test_a_borrowed_def_that_touches_state_is_refused_in_both_files(tmp_path):
    (tmp_path / "other.lark").write_text("start:\n//@ state n = 0\n//@ def f() -> int: return n\n")
    faults = Loading(Source.of("start:\n//@ use other: f", "mine.lark"), str(tmp_path), {}, []).faults
    assert [(fault.file, fault.line) for fault in faults] == [("mine.lark", 2), (str(tmp_path / "other.lark"), 3)]
    assert all("a borrowed def cannot touch n" in fault.message for fault in faults)


@pytest.mark.parametrize("code", ["(" * 500 + "1" + ")" * 500, "1" + " + n" * 50_000, "-" * 50_000 + "n"])
def test_code_beyond_pythons_own_limits(code):
    with pytest.raises(aocdsl.LanguageError):
        aocdsl.loads(f"start:\n//@ state n = 0\n//@ result a = {code}").run("")


def test_an_action_that_yields_is_refused_as_in_any_edition():
    with pytest.raises(aocdsl.LanguageError, match="an action cannot yield"):
        aocdsl.loads(GRAMMAR + declared(DECLARED + "on number(x):\n  y = (yield 1)"))


def test_an_escape_in_a_string_does_not_move_the_end_of_a_statement():
    lines = r"""edition 2¶a = ("\\", "\")",¶'\'')¶b = "(\\" + \¶r"\d"¶c = "x\¶y"¶result values = a, b, c"""
    run = aocdsl.loads(declared(lines.replace("¶", "\n")) + "start:").run("", engine="vm")
    assert run.results["values"][:2] == (("\\", '")', "'"), "(\\\\d") and run.results["values"][2].endswith("y")
