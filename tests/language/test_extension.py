"""Languages that extend others."""

import re
import traceback

import pytest
from helpers import GRAMMARS
from helpers import aocdsl as command

import aocdsl

SUMS = """\
//@ keywords NAME
//@ left "+" "-"
//@ left "*"
//@ param scale = 1
//@ state total = 0
//@ state start = total + 1
//@ hide start
//@ def show(value): return str(value)
//@ def share(n): return 12 // n
//@ SHOWERS = {"plain": show}
//@ print("base")
start: statement*
?statement: "add" expr -> add | "say" expr -> say
?expr: NUMBER | NAME -> name | "share" NUMBER -> share
     | expr "+" expr -> plus | expr "-" expr -> minus | expr "*" expr -> times
NUMBER: DIGIT+
DIGIT: "0".."9"
//@ on add(n): total += n * scale
//@ on say(n): print(show(n), SHOWERS["plain"](n))
//@ on name(text): return len(text)
//@ on share(n): return share(n)
//@ on plus(a, b): return a + b
//@ on minus(a, b): return a - b
//@ on times(a, b): return a * b
//@ result sum = total
//@ result first = start
//@ result twice = 2 * sum
//@ always "nothing is added": sum == 0
//@ example "it is not inherited":
//@   | add 1
//@   sum == 1
%import common.CNAME -> NAME
%import common.WS
%ignore WS
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Load `mine.lark`, which has some text, from beside `sums.lark` and any further files."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))

    def load(text, files=(), **options):
        for name, contents in {"sums.lark": SUMS, "mine.lark": text, **dict(files)}.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(contents)
        return aocdsl.load(tmp_path / "mine.lark", **options)

    return load


def where(error):
    return error.file.rpartition("/")[2], error.line


def code_under(error):
    return [re.sub(r"^.*?(\w+\.lark:\d+): in ([\w ]+):.*", r"\1 \2", line) for line in error.context]


def test_a_chain_of_files_is_one_language(load, engine):
    middle = """//@ extends ../sums
%extend expr: expr "^" expr -> power | expr "%" expr -> rest
%import common (CNAME, WS)
%import .words.SHOUT
%extend statement: SHOUT expr -> shout
//@ left "*" "%"
//@ right "^"
//@ import marks
//@ use lender: double
//@ on power(a, b): return a**b
//@ on rest(a, b): return a % b
//@ on shout(word, n): print(show(double(n)) + marks.BANG)
//@ print("middle")
"""
    mine = """//@ from __future__ import annotations
//@ extends lib/middle
//@ print("mine", len(SHOWERS))
//@ from functools import cache
//@ OPEN = "<"
//@ @cache
//@ def show(value: Unknown): return f"{OPEN}{value:g}>"
//@ param scale = 10
//@ state bonus = 100
//@ state total = bonus
//@ result sum = -total
//@ on name(text): return 7
//@ on share(n): return share(n - 1)
"""
    files = {
        "lib/middle.lark": middle,
        "lib/words.lark": 'SHOUT: "shout"',
        "lib/marks.py": 'BANG = "!"',
        "lib/lender.lark": "//@ def double(n): return 2 * n\nstart:",
    }
    language = load(mine, files)
    run = language.run("add 1 + 2 * 2 ^ 3 ^ 0 say 2 * 7 % 4 * 3 shout shouter", engine=engine)
    assert run.output == "base\nmiddle\nmine 1\n<6> <6>\n<14>!\n"
    assert (list(run.results.items()), run.engine) == ([("sum", -150), ("first", 101), ("twice", -300)], engine)
    with pytest.raises(aocdsl.ProgramError) as caught:
        language.run("add share 1", engine=engine)
    assert code_under(caught.value) == ["sums.lark:9 share", "mine.lark:13 on share"]


def test_a_replaced_def_or_class_can_be_wrapped(load, engine):
    mine = """//@ extends middle
//@ plain = show
//@ def show(value): return Box().wrap(plain(value))
//@ class Box(Box):
//@   def wrap(self, text): return super().wrap(text) + "!"
//@ def share(n): return 0
"""
    middle = "//@ extends sums\n//@ EARLY = share(1)\n//@ class Box:\n//@   def wrap(self, text): return f'[{text}]'"
    assert load(mine, {"middle.lark": middle}).run("say 1", engine=engine).output == "base\n[1.0]! 1.0\n"


def test_a_new_state_is_not_a_local_of_the_base(load, engine):
    middle = "//@ extends sums\n//@ def share(n):\n//@   part = n / 2\n//@   return part"
    mine = "//@ extends middle\n//@ state part = 0\n//@ on say(n): part += 1\n//@ result said = part"
    run = load(mine, {"middle.lark": middle}).run("say 1 add share 8", engine=engine)
    assert (run.results["said"], run.results["sum"]) == (1, 4)


def test_a_base_wraps_the_def_that_replaces_its_own(load):
    middle = "//@ extends sums\n//@ from functools import cache\n//@ share = cache(share)"
    mine = "//@ extends middle\n//@ def share(n): return print('once') or n"
    run = load(mine, {"middle.lark": middle}).run("add share 8 + share 8", engine="vm")
    assert (run.output, run.results["sum"]) == ("base\nonce\n", 16)


def test_pythons_own_traceback_has_the_right_files(load):
    with pytest.raises(aocdsl.ProgramError) as caught:
        load("//@ extends sums\n//@ on name(text): return share(0)").run("add x", engine="vm")
    lines = [frame.line for frame in traceback.extract_tb(caught.value.__cause__.__traceback__)]
    assert lines[-2:] == ["//@ on name(text): return share(0)", "//@ def share(n): return 12 // n"]


@pytest.mark.parametrize(
    ("lines", "program", "total"),
    [
        ('%extend expr: expr "<" expr -> times\n//@ left "<"', "add 2 + 3 < 4", 14),
        ('%extend expr: expr "<" expr -> times\n//@ left "<"\n//@ left "+"', "add 2 + 3 < 4 - 1 * 2", 10),
        ('//@ left "*"\n//@ left "+" "-"', "add 2 * 3 + 4", 14),
        ('//@ right "-"', "add 9 - 4 - 2", 7),
        ('%override ?expr: NUMBER | expr "+" expr -> plus', "add 1 + 2", 3),
        ('%override statement: "put" expr -> add', "put 2 put add", 5),
        ('%override DIGIT: "0".."9" | "_"', "add 1_0", 10),
        ('%extend NUMBER: ".5"', "add .5", 0.5),
        ('%extend statement: "zap" -> zap\n//@ on zap(): total = 0', "add 1 zap add zapped", 6),
        ("//@ state scale = 3", "add 2", 6),
        ("//@ use lender: share", "add share 3", 9),
        ("//@ parser earley", "add 2 + 3 * 4", 14),
    ],
)
def test_changes(load, lines, program, total):
    lender = "//@ extends sums\n//@ def share(n): return n * n"
    assert load(f"//@ extends sums\n{lines}", {"lender.lark": lender}).run(program, engine="vm").results["sum"] == total


def test_a_new_word_is_reserved(load):
    with pytest.raises(aocdsl.ProgramError, match="reserved word"):
        load('//@ extends sums\n%extend statement: "zap"').run("add zap", engine="vm")


def test_a_file_can_take_the_name_of_its_bundled_base(tmp_path):
    (tmp_path / "lox.lark").write_text("//@ extends lox\n//@ on print(value): emit(show(value))")
    assert aocdsl.load(tmp_path / "lox.lark").run("print 1;", engine="vm").output == "1"


@pytest.mark.parametrize(
    ("mine", "base", "place", "message"),
    [
        ("//@ extends mine", "", ("mine.lark", 1), "itself: mine extends mine"),
        ("\n//@ extends base", "//@ extends mine", ("mine.lark", 2), "itself: mine extends base extends mine"),
        ("//@ extends base", "//@ extends ./base.lark", ("mine.lark", 1), "itself: base extends base"),
        ("//@ extends loxx", "", ("mine.lark", 1), "there is no loxx.lark .* did you mean lox"),
        ("//@ extends base", "\n//@ extends absent", ("base.lark", 2), "there is no absent.lark"),
        ("//@ extends sums\n//@ extends lox", "", ("mine.lark", 2), "only one base"),
        ("//@ extends base", "start: x\nx: (", ("base.lark", 2), "."),
        ("//@ extends base", "start: y\n\ny: x", ("base.lark", 3), "x is used but not defined"),
        ("//@ extends base", "start:\n//@ def f(: pass", ("base.lark", 2), "syntax|never closed"),
        ("//@ extends base", "start:\n//@ def f(): break", ("base.lark", 2), "outside loop"),
        ("//@ extends sums\n//@ def f(): break", "", ("mine.lark", 2), "outside loop"),
        ("//@ extends sums\n\nx: )", "", ("mine.lark", 3), "."),
        ("//@ extends sums\nexpr: NAME", "", ("mine.lark", 2), "more than once; .* %override or %extend"),
        ('//@ extends sums\nNAME: "x"', "", ("mine.lark", 2), "more than once"),
        ("//@ extends sums\n%import common.NUMBER", "", ("mine.lark", 2), "already defined"),
        ("//@ extends sums\n%extend exp: NAME", "", ("mine.lark", 2), "no exp to extend; did you mean expr"),
        ("//@ extends sums\n%extend expr: other", "", ("mine.lark", 2), "other is used but not defined"),
        ("//@ extends sums\n//@ on nothing(): pass", "", ("mine.lark", 2), "no rule or alias"),
        ("//@ extends sums\n//@ on plus(a): pass", "", ("mine.lark", 2), "do not fit"),
        ('//@ extends sums\n//@ left "/"', "", ("mine.lark", 2), "no rule has the operator"),
        ('//@ extends sums\n%extend expr: expr "/" expr -> times', "", ("mine.lark", 2), "nothing says how"),
        ("//@ extends sums\n//@ state x = 1\n//@ state x = 2", "", ("mine.lark", 3), "declared twice"),
    ],
)
def test_a_fault_is_placed_in_its_own_file(load, mine, base, place, message):
    with pytest.raises(aocdsl.LanguageError, match=message) as caught:
        load(mine, {"base.lark": base})
    assert where(caught.value) == place


def test_two_modules_of_one_name_are_refused(load):
    with pytest.raises(aocdsl.LanguageError, match="same name"):
        load("//@ extends gcode\n//@ import gcode_flow", {"gcode_flow.py": ""})


def test_a_bundled_bases_own_message_comes_without_its_code(load):
    language = load("//@ extends lox\n//@ on print(value): print(number(value))")
    for program, code in [("1 - nil;", []), ("print nil;", ["number", "on print"])]:
        with pytest.raises(aocdsl.ProgramError) as caught:
            language.run(program, engine="vm")
        assert [line.partition(" ")[2] for line in code_under(caught.value)] == code


@pytest.mark.parametrize("mine", ["", "//@ on start(): pass"])
def test_a_file_needs_trust_if_its_base_does(load, tmp_path, mine):
    files = {"lib/base.lark": "start:\n//@ on start(): open"}
    load("start:", files)
    command("trust", tmp_path / "lib")
    aocdsl.load(tmp_path / "lib/base.lark")
    with pytest.raises(aocdsl.LanguageError, match=r"needs your trust(?s:.*)mine.lark` once") as caught:
        load(f"//@ extends lib/base\n{mine}", files)
    assert where(caught.value) == ("base.lark", 2)
    command("trust", tmp_path / "mine.lark")
    aocdsl.load(tmp_path / "mine.lark").run("", engine="vm")


def test_what_is_left_of_a_harmless_base_needs_no_trust(load):
    base = """start:
//@ state kind: type[int] = int
//@ result open = 1
//@ on start():
//@   import helper
//@ example "a result is no built-in":
//@   open == 1
"""
    mine = "//@ extends base\n//@ state kind = 0\n//@ on start(): pass"
    assert load(mine, {"base.lark": base, "helper.py": ""}).run("", engine="vm").results == {"open": 1}


def test_a_bundled_base_lends_no_trust(load):
    with pytest.raises(aocdsl.LanguageError, match="needs your trust"):
        load("//@ extends lox\n//@ def show(value): return open(value).read()")


def test_the_cache_notices_a_change_to_anything_in_a_base(load, engine, tmp_path):
    files = {
        "lib/base.lark": "//@ import one\n//@ use two: two\n%import .three.WORD\nstart: WORD\n"
        "//@ on start(word): print(word, one.ONE, two(), 4)",
        "lib/one.py": "ONE = 1",
        "lib/two.lark": "//@ def two(): return 2\nstart:",
        "lib/three.lark": "WORD: /[3]/",
    }
    load("//@ extends lib/base", files)
    printed = "3 1 2 4\n"
    for name, old, new in [
        ("one.py", "1", "1"),
        ("one.py", "1", "5"),
        ("two.lark", "2", "6"),
        ("three.lark", "3", "7"),
        ("base.lark", "4", "8"),
    ]:
        (tmp_path / "lib" / name).write_text(files[f"lib/{name}"].replace(old, new))
        printed = printed.replace(old, new)
        assert aocdsl.load(tmp_path / "mine.lark").run(printed[0], engine=engine).output == printed


def test_the_repl_reloads_a_base(load, tmp_path):
    session = aocdsl.Session(load("//@ extends sums"))
    session.feed("add 2")
    (tmp_path / "sums.lark").write_text(SUMS.replace("scale = 1", "scale = 5"))
    session.feed(":reload")
    assert session.evaluate("show(total)") == "10.0"


def test_only_a_files_own_examples_alternatives_and_slips_are_reported(load, tmp_path):
    own = '%override ?expr: NUMBER | "none" -> none\nidle: "x"\n//@ on none(): return 0\n'
    own += '//@ example "own":\n//@  | add 2\n//@  sum == 2'
    load(f"//@ extends sums\n{own}", {"sums.lark": SUMS + 'spare: "y"\n//@ state spare = 0'})
    tested = command("test", "mine.lark", "--engine=vm", cwd=tmp_path).stdout
    assert "1 passed on vm; 1 of 2 alternatives reached" in tested
    checked = command("check", "mine.lark", cwd=tmp_path).stdout
    assert re.findall(r"(?m)^(\S+): warning", checked) == ["mine.lark:3:1"]


def test_a_new_result_hides_nothing_from_the_bases_results(load):
    base = SUMS + "//@ result words = list(map(show, sorted([-3, total], key=abs)))"
    own = "//@ extends sums\n//@ result abs, show, total = 1, 2, 3\n//@ result both = abs + show"
    results = load(own, {"sums.lark": base}).run("add 2", engine="vm").results
    assert (results["words"], results["both"], results["total"]) == (["2.0", "-3"], 3, 3)


@pytest.mark.parametrize("name", ["score", "sum"])
@pytest.mark.parametrize(("engine", "word"), [("vm", "state "), ("vm", "param "), ("vm", ""), ("native", "state ")])
def test_a_new_variable_hides_no_result_from_the_base(load, engine, word, name):
    base = SUMS + "//@ result score = total\n//@ def bonus(): return score + 1\n//@ result more = bonus() + score"
    own = f"//@ extends sums\n//@ {word}{name} = 100\n//@ result mine = {name}"
    results = load(own, {"sums.lark": base}).run("add 2", engine=engine).results
    assert [results[each] for each in ("score", "more", "twice", "mine")] == [2, 5, 4, 100]


def test_a_name_that_hides_a_built_in_from_the_base_is_reported(load, tmp_path):
    base = (
        SUMS
        + "//@ def round(n): return n\n//@ def spare(n): return round(abs(floor(n)))\n//@ def old(n): return hex(n)"
    )
    own = """\
//@ extends sums
//@ state len = 0
//@ def str(value): return len
//@ from operator import neg as abs
//@ from math import floor
//@ def round(n): return 0
//@ def old(n): return 0
//@ hex = max = 1
"""
    load(own, {"sums.lark": base})
    checked = command("check", "mine.lark", cwd=tmp_path).stdout
    found = re.findall(r"mine.lark:(\d+):\d+: warning: this hides the built-in (\w+)", checked)
    assert found == [("2", "len"), ("3", "str"), ("4", "abs")]


@pytest.mark.parametrize("path", sorted(GRAMMARS.glob("*.lark")), ids=lambda path: path.stem)
def test_every_bundled_language_can_be_extended_without_trust(path):
    base, extension = aocdsl.load(path), aocdsl.loads(f"//@ extends {path.stem}\n//@ result added = 1")
    assert (extension.params, extension.results) == (base.params, [*base.results, "added"])


def test_a_new_alternative_that_lacks_an_action_is_reported_once(load, tmp_path):
    load('//@ extends sums\n%extend expr: "none" -> none')
    checked = command("check", "mine.lark", cwd=tmp_path).stdout
    warning = "mine.lark:2:25: warning: the base needs a value from none, which has no action yet"
    assert re.findall(r".*warning:.*", checked) == [warning]
