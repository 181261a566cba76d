"""Fuzzing the parsers that this project wrote: the `//@` reader, and the generated lexer and parser."""

import os
import random
import re

import pytest
from grammar_support import findings_in
from helpers import GRAMMARS

import aocdsl
from aocdsl.api import loaded_of
from aocdsl.authoring.drafts import from_sample
from aocdsl.authoring.fuzz.observation import RUN, Request, observe
from aocdsl.language.declarations import Declarations
from aocdsl.support.source import Source

EFFORT = int(os.environ.get("FUZZ_EFFORT", "1"))
LANGUAGES = [path.read_text(encoding="utf-8") for path in sorted(GRAMMARS.glob("*.lark"))]
ODDITIES = [
    *"()[]{}:=,.*|#\"'\\\t\n\f -0é٣😀\u2028\u212a",
    "//@",
    "\n//@ ",
    "\n//@   ",
    "->",
    "lambda",
    "None",
    "9" * 30,
]

# Every action says what it was given, so the output spells out both the tokens and the tree.
ECHO = r"""
start: (statement ";")*
?statement: "let"i NAME "=" sum     -> let
          | "if" sum block ["else" block] -> branch
          | KEYWORD list{sum}       -> call
          | NAME OPERATOR sum       -> update
block: "{" (statement ";")* "}"
list{item}: "[" [item ("," item)*] "]"
?sum: atom | sum SIGN atom -> add
?atom: FLOAT -> leaf | INT -> leaf | NAME -> leaf | ESCAPED_STRING -> leaf | TAG -> leaf | "(" sum ")"

KEYWORD.2: /(?:print|put)\b/i
NAME: /[^\W\d]\w*/
OPERATOR: "+=" | "<<=" | "<-" | "<"
SIGN: /[-+]/
TAG: /<(?:[^!>]|!.)*>/

//@ on leaf(text: str):            emit(f"'{text}' ")
//@ on let(name):                  emit(f"let:{name} ")
//@ on add(sign):                  emit(f"add:{sign} ")
//@ on update(name, operator):     emit(f"update:{name}{operator} ")
//@ on call(word):                 emit(f"call:{word} ")
//@ on branch():                   emit("if ")
//@ on block():                    emit("block ")
//@ on list():                     emit("list ")

%import common (C_COMMENT, ESCAPED_STRING, FLOAT, INT, WS)
%ignore WS
%ignore C_COMMENT
%ignore /#[^\n]*/
"""
ECHO_PROGRAMS = [
    'LET letter = 1.5e3 + (iffy - 2); # note\nput ["a\\"b", <x!>y>, .5];',
    "if x { é <<= 1; /* a * b */ } else { PRINT []; };\nprinter <- else;",
]


def mangled(rng, text):
    pieces = re.findall(r"\w+|\s+|.", text)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(pieces))
        piece = rng.choice([*[""] * 2, rng.choice(ODDITIES), rng.choice(pieces), pieces[at][:-1], pieces[at].upper()])
        pieces[at] = rng.choice([piece, piece + pieces[at]])
    return "".join(pieces)


def assert_points_into(error, text):
    assert error.line is not None, error
    assert error.file != "it.lark" or error.column <= len(text.split("\n")[error.line - 1]) + 1, error


def test_the_reader_accepts_a_mangled_file_or_points_at_its_fault():
    rng, refused = random.Random(1), 0
    for _ in range(600 * EFFORT):
        text = mangled(rng, rng.choice(LANGUAGES))
        try:
            faults = Declarations(Source.of(text, "it.lark")).faults
        except aocdsl.LanguageError as error:
            faults = [error]
        for fault in faults:
            assert_points_into(fault, text)
        refused += bool(faults)
    assert refused > 100


def test_loading_and_checking_a_mangled_file_never_crash():
    rng, refused = random.Random(2), 0
    for _ in range(40 * EFFORT):
        text = mangled(rng, rng.choice([each for each in LANGUAGES if len(each) < 2000 * EFFORT]))
        errors = [each for each in findings_in(text) if each.severity == "error"]
        try:
            aocdsl.loads(text, filename="it.lark")
        except aocdsl.LanguageError as error:
            assert_points_into(error, text)
            assert error.message in [each.message for each in errors], text
            refused += 1
        else:
            assert not errors, text
    assert refused > 10


def test_the_generated_lexer_and_parser_agree_with_the_vm():
    rng, language, kinds = random.Random(3), loaded_of(aocdsl.loads(ECHO)), []
    for _ in range(300 * EFFORT):
        request = Request(mangled(rng, rng.choice(ECHO_PROGRAMS)), {}, [], None, 60)
        on_the_vm = observe(language, "vm", request)
        assert observe(language, "native", request) == on_the_vm, request.text
        kinds.append(on_the_vm[RUN].kind)
    assert min(kinds.count("value"), kinds.count("syntax")) > 50


@pytest.mark.parametrize(
    "sample", ["rect 3x2\nrotate row y=0 by 4\nrect 1x1", "s1,x3/4,pe/b", "0 <-> 2, 3\n1 <-> 1 # a"]
)
def test_a_draft_runs_on_its_sample_however_odd(sample):
    rng = random.Random(4)
    for _ in range(10 * EFFORT):
        text = mangled(rng, sample)
        language = aocdsl.loads(from_sample(Source.of(text, "sample")).text)
        assert language.run(text, engine="vm").results["part1"] > 0, text
