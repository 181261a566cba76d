from pathlib import Path

import pytest
from grammar_support import findings_in

import aocdsl
from aocdsl.support import catalog

COMMON = "\n%import common (INT, NUMBER, NEWLINE, WS, WS_INLINE)\n"
SPACED = "\n%ignore WS"
NAMES = "\nNAME: /[a-z]+/" + SPACED
INDENTED = "\n_NL: /(\\n *)+/\n%declare _IN _OUT\n//@ indent _NL _IN _OUT"


def findings(text):
    return findings_in(text + COMMON)


# A grammar; then its one warning's line, words and program; then the grammar with the fix made.
MISTAKES = {
    "operators": (
        'start: e\ne: e "-" e | INT' + SPACED,
        (2, "group to the right", "1 - 1 - 1"),
        'start: e\ne: e "-" INT | INT',
    ),
    "a prefix operator": (
        'start: e\ne: "-" e | e "!" | INT',
        (2, "group to the right", "-1!"),
        'start: e\ne: "-" e | f\nf: f "!" | INT',
    ),
    "dangling else": (
        'start: s\ns: "if" s | "if" s "else" s | "x"' + SPACED,
        (2, 'shift/reduce conflict: before "else"', "if if x else x"),
        'start: s\ns: "if" s "end" | "if" s "else" s "end" | "x"',
    ),
    "lists of lists": ("start: row+\nrow: INT+" + SPACED, (2, "shift/reduce", "1 1"), 'start: row+\nrow: INT+ ";"'),
    "earley": (
        'start: a "x" "y" | b "x" "z"\na: INT\nb: INT',
        (3, "could be a or b; so this grammar needs Earley", "1xy"),
        'start: a "x" "y" | a "x" "z"\na: INT',
    ),
    "a wider terminal": (
        'start: INT (OP | "+=") INT\nOP: "+" | "long_operator"',
        (1, '"+=" is shadowed by OP', "1+=1"),
        'start: INT (OP | ADD) INT\nOP: "+" | "long_operator"\nADD.2: "+="',
    ),
    "its own alternative": ("start: D\nD: /n|ne/", (2, 'never matches "ne"', "ne"), "start: D\nD: /ne|n/"),
    "keywords and names": (
        'start: KW INT | NAME\nKW: "inc" | "dec"\nNAME: /[a-z]+/' + SPACED,
        (2, "KW is shadowed by NAME", "inc 1"),
        'start: KW INT | NAME\nKW.2: "inc" | "dec"\nNAME: /[a-z]+/',
    ),
    "numbers": ('start: INT "a" | NUMBER "b"', (1, "INT is shadowed by NUMBER", "1a"), 'start: "a" INT | "b" NUMBER'),
    "a newline": (
        'start: (INT "\\n")+' + SPACED,
        (2, '%ignore WS swallows "\\n"', "1\n"),
        'start: (INT "\\n")+\n%ignore WS_INLINE',
    ),
    "a newline after a space": (
        "start: (INT NEWLINE)+" + SPACED,
        (2, 'swallows " \\n" where the grammar needs NEWLINE', "1 \n"),
        "start: (INT NEWLINE)+\n%ignore WS_INLINE",
    ),
    "spaces in text": (
        'start: "<" TEXT? ">"\nTEXT: /[^>]+/' + SPACED,
        (3, 'swallows " " where the grammar needs TEXT', "< >"),
        'start: "<" TEXT? ">"\nTEXT.2: /[^>]+/' + SPACED,
    ),
    "a comment that takes its newline": (
        "start: (INT NEWLINE)+\n%ignore /#.*\\n/",
        (2, 'swallows "#\\n" where the grammar needs NEWLINE', "1#\n"),
        "start: (INT NEWLINE)+\n%ignore /#.*/",
    ),
    "a sign among what is skipped": (
        "start: N*\nN: /-?[0-9][0-9]*/\n%ignore /[^0-9]+/",
        (3, 'swallows " -1" where the grammar needs N', " -1"),
        "start: N*\nN: /-?[0-9][0-9]*/\n%ignore /[^-0-9]+/",
    ),
    "both used and ignored": ('start: INT " " INT\n%ignore " "', (2, 'swallows " "', "1 1"), 'start: INT " " INT'),
    "dropped keywords": (
        'start: ("inc" | "dec") INT\n//@ on start(n): emit(str(n))' + SPACED,
        (1, 'the choice "inc" | "dec" is dropped', "dec 1"),
        '!start: ("inc" | "dec") INT\n//@ on start(word, n): emit(word * n)',
    ),
    "dropped in a child": (
        'start: way INT\nway: "left" | "right"\n//@ on start(n): emit(str(n))' + SPACED,
        (2, "is dropped", "right 1"),
        'start: way INT\nway: "left" -> left | "right" -> right\n//@ on start(n): emit(str(n))',
    ),
    "keywords a letter apart": (
        'start: ("jz" | "jnz") INT\n//@ on start(n): emit(str(n))',
        (1, '"jz" | "jnz" is dropped', "jnz1"),
        'start: "jz" INT -> jz | "jnz" INT -> jnz\n//@ on jz(n): emit(str(n))',
    ),
    "a dropped sign": (
        'start: "-"? INT\n//@ on start(n): emit(str(n))',
        (1, 'the optional "-" is dropped', "-1"),
        'start: "-" INT -> minus | INT\n//@ on start(n): emit(str(n))',
    ),
    "an action that is passed over": (
        'start: op\n?op: "go" INT INT?\n//@ on op(*all): emit(str(all))',
        (2, 'the action of op is not called for `"go" INT`', "go1"),
        'start: op\nop: "go" INT INT?\n//@ on op(*all): emit(str(all))',
    ),
    "a misspelled state": (
        "start: INT\n//@ state total = 0\n//@ on start(n): totl = n\n//@ result it = total",
        (3, "totl is a local, and nothing reads it; did you mean total?", None),
        "start: INT\n//@ state total = 0\n//@ on start(n): total = n\n//@ result it = total",
    ),
    "a hidden state": (
        "start: INT\n//@ state speed = 0\n//@ on start(speed): speed = speed\n//@ result it = speed",
        (3, "assigns the argument speed, which hides the state", None),
        "start: INT\n//@ state speed = 0\n//@ on start(n): speed = n\n//@ result it = speed",
    ),
    "a broken mark": (
        "start: INT\n// @ result it = 1",
        (2, "not a declaration", None),
        "start: INT\n//@ result it = 1",
    ),
    "a keyword that splits a name": (
        f'start: NAME ("or" NAME)*{NAMES}',
        (1, "ora is read as or a", "a or a ora"),
        f'start: NAME ("or" NAME)*{NAMES}\n//@ keywords NAME',
    ),
    "a keyword that swallows a name": (
        f'start: _IF NAME | NAME\n_IF.2: "if"{NAMES}',
        (2, "swallows the start of a name such as ifa", "ifa"),
        f'start: _IF NAME | NAME\n_IF.2: "if"{NAMES}\n//@ keywords NAME',
    ),
    "a terminal that nothing supplies": (
        "start: INT _BEGIN INT\n%declare _BEGIN",
        (2, "_BEGIN is declared, but nothing supplies it", None),
        'start: INT _BEGIN INT\n_BEGIN: "{"',
    ),
    "a conflict inside a block": (
        f'start: "do" _NL _IN sum _NL _OUT\nsum: sum "-" sum | INT{INDENTED}',
        (2, "group to the right", "do\n  1-1-1"),
        f'start: "do" _NL _IN sum _NL _OUT\nsum: sum "-" INT | INT{INDENTED}',
    ),
    "an action still to write": (
        "start: pair\n//@ on start(it): print(it)\npair: INT INT",
        (2, "start needs a value from pair, which has no action yet", None),
        "start: pair\n//@ on start(it): print(it)\npair: INT INT\n//@ on pair(a, b): return a, b",
    ),
    "an undefined name": (
        "start: INT\n//@ on start(count): print([cuont for _ in 'ab'])",
        (2, "cuont is not defined; did you mean count?", None),
        "start: INT\n//@ on start(count): print([count for _ in 'ab'])",
    ),
    "an undefined name in a result": (
        "start: INT\n//@ result it = (1 if pi else Countr())",
        (2, "Countr is not defined", None),
        "start: INT\n//@ result it = Counter()\n//@ from collections import Counter",
    ),
    "a name that a result gives itself": (
        "start: INT\n//@ result it = [size for word in 'ab' if len(word)]",
        (2, "size is not defined", None),
        "start: INT\n//@ result it = [size for word in 'ab' if (size := len(word))]",
    ),
    "a global that is not declared": (
        "start: INT\n//@ on start(n): seen += n\n//@ seen = 0",
        (2, "seen is a local", None),
        "start: INT\n//@ on start(n):\n//@   global seen\n//@   seen += n\n//@ seen = 0",
    ),
    "an unused rule": ('start: INT\nlost: "x"', (2, "rule lost is unused", None), 'start: lost\nlost: "x"'),
    "an unused terminal": ('start: INT\nLOST: "x"', (2, "terminal LOST is unused", None), 'start: LOST\nLOST: "x"'),
    "an endless rule": ('start: a\na: "x" a', (2, "rule a never ends", None), 'start: a\na: "x" a?'),
    "an unused param": (
        "start: INT\n//@ param size = 1",
        (2, "param size is unused", None),
        "start: INT\n//@ param size = 1\n//@ result it = size",
    ),
    "state that is only written": (
        "start: INT\n//@ state last = 1\n//@ on start(n): last = n",
        (2, "state last is unused", None),
        "start: INT\n//@ state last = 1\n//@ on start(n): last = n\n//@ result it = last",
    ),
}


@pytest.mark.parametrize(("wrong", "expected", "fixed"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_is_found_and_its_fix_is_clean(wrong, expected, fixed):
    [found] = findings(wrong)
    line, words, program = expected
    assert words in found.message
    assert (found.severity, found.place.line, found.program) == ("warning", line, program)
    assert found.fix
    assert findings(fixed) == []


@pytest.mark.parametrize("name", ["a wider terminal", "its own alternative", "keywords and names", "a newline"])
def test_the_program_that_shows_a_lost_token_is_really_refused(name):
    wrong, (_, _, program), _ = MISTAKES[name]
    with pytest.raises(aocdsl.ParseError):
        aocdsl.loads(wrong + COMMON).parse(program)


@pytest.mark.parametrize(
    "text",
    [
        'start: "if" NAME | NAME\nNAME: /[a-z]+/',
        'start: "x" INT | LETTER\nLETTER: "a".."z"',
        'start: ("forward" | "fd") INT\n//@ on start(n): emit(str(n))',
        'start: "^" INT -> up | "**" INT -> up\n//@ on up(n): emit(str(n))',
        'start: INT (("," | ";") INT)*\n//@ on start(*all): emit(str(len(all)))',
        'start: ("a" | "an") INT ("step" | "steps") ("x" | "X") ";"?\n//@ on start(n): emit(str(n))',
        'start: e\n?e: INT | "(" e ")" | "(" e "," e ")"\n//@ on e(a, b): return a + b',
        'start: "say" TEXT\nTEXT: /[^ \\n].*/\n%ignore WS_INLINE',
        "start: (INT NEWLINE)+\n%ignore /\\\\\\n/",
        "start: ESCAPED_STRING | C_COMMENT\n%import common (ESCAPED_STRING, C_COMMENT)",
        f'start: NAME INT "if" NAME{NAMES}',
        'start: s\ns: "if" s | "if" s "else" s | "x"  // accepted: the nearest wins',
        "start: INT\n//@ param size = 1  # accepted",
        'start: a "x" "y" | b "x" "z"\na: INT\nb: INT\n//@ parser earley',
        "start: INT\n//@ from math import *\n//@ result it = tau",
        "start: INT\n//@ state at = 0\n//@ def skip(at): at += 1; return at\n//@ result it = skip(at)",
    ],
)
def test_what_is_meant_is_left_alone(text):
    assert findings(text) == []


def test_twin_terminals_are_not_told_to_outrank_each_other():
    [found] = findings('start: FROM "=" | TO ":"\nFROM: /[a-z]+/\nTO: /[a-z]+/')
    assert found.fix == "use one terminal for both"


def test_several_errors_are_found_at_once(command, write):
    text = (
        'start: op*\nop: "a" INT ("," INT)* -> add\n | "b" INT -> other\n//@ state n = 0\n'
        "//@ on add(a, b=1): n += a\n//@ on othr(a): n += a\n//@ on other(a): n += b\n//@ result it = n"
    )
    done = command("check", write("it.lark", text + COMMON))
    assert done.status == 3
    assert "it.lark:5:8: error: the arguments of add do not fit" in done.out
    assert "  program: a1,1,1\n  fix: add arguments" in done.out
    assert "it.lark:6:8: error: there is no rule or alias called othr; did you mean other?" in done.out
    assert "it.lark:7:" in done.out
    assert done.out.endswith("it: 2 errors, 1 warning\n")


def test_an_error_does_not_cause_others():
    text = "start: a\na: INT\n//@ on a(n): return n + missing\n//@ on start(n): emit(str(n))"
    assert [each.place.line for each in findings(text)] == [3]


def test_an_error_cannot_be_accepted():
    assert [each.severity for each in findings("start: INT\n//@ on absent(): halt()  # accepted")] == ["error"]


def test_the_faults_of_both_halves_are_found_at_once():
    text = "start: missing\n//@ state = = 1\n//@ result it = ("
    assert [each.place.line for each in findings(text)][:2] == [1, 2]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("dropped keywords", '"inc" | "dec"'),
        ("a wider terminal", '"+="'),
        ("a misspelled state", "totl"),
        ("a broken mark", "// @"),
        ("a terminal that nothing supplies", "_BEGIN"),
    ],
)
def test_a_finding_has_a_span(name, text):
    [found] = findings(MISTAKES[name][0])
    assert found.place.text[found.place.column - 1 : found.end.column - 1] == text


def test_each_thing_that_keeps_a_language_off_the_native_engine_is_a_note(command, write):
    write("it.lark", "start: INT\n//@ on start(n): print(dir())" + COMMON)
    done = command("check", "it.lark", "--trust")
    assert (done.status, ": note: " in done.out) == (0, True)
    assert done.out.endswith("it: does not compile, so it runs on the VM\nit: no problems\n")
    refused = command("check", "it.lark", "--trust", "--emit", "c")
    assert (refused.status, refused.out, "does not compile" in refused.err) == (1, "", True)


@pytest.mark.parametrize(("form", "text"), [("ir", "part1"), ("c", "void parse(")])
def test_a_stage_of_the_compiler_is_printed(command, form, text):
    done = command("check", "hex", "--emit", form)
    assert (done.status, text in done.out, "no problems" in done.out) == (0, True, False)


def test_a_file_that_is_not_harmless_is_checked_but_not_run(command, write, tmp_path):
    write("it.lark", f"start: INT\n//@ open('made', 'w').close(){COMMON}")
    assert (command("check", "it.lark").status, command("check", "it.lark", "--trust").status) == (3, 0)
    assert not (tmp_path / "made").exists()


def test_a_grammar_with_no_start(command, write):
    write("it.lark", f'sum: INT "+" INT{COMMON}')
    assert "--start sum" in command("check", "it.lark").out
    assert command("check", "it.lark", "--start", "sum").out == "it: no problems\n"
    assert command("parse", "it.lark", write("a.txt", "1+2"), "--start", "sum").out == "sum '1' '2'\n"
    assert "did you mean sum?" in command("parse", "it.lark", "a.txt", "--start", "sums").err


def test_a_missing_file_does_not_stop_the_others(command):
    done = command("check", "nowhere.lark", "hex")
    assert (done.status, done.out) == (2, "hex: compiles to native code\nhex: no problems\n")


@pytest.mark.parametrize("path", catalog.bundled().values(), ids=catalog.bundled())
def test_a_bundled_language_is_clean(path):
    assert [str(finding) for finding in findings_in(Path(path).read_text("utf-8"), path)] == []
