"""Code that is specialised to a program does what the general code does. The VM is the oracle."""

import os

import pytest
from specialising import Specialising, evenly, outcome

import aocdsl
from aocdsl.native import profiler

LANGUAGE = r"""
//@ from dataclasses import dataclass
//@ @dataclass(order=True)
//@ class Mark:
//@     size: float
//@ class Stop(Exception): pass
//@ state cells = {"i": 0}
//@ state marks = [None]  # So that each item is asked for its type, which either library may have given it.
//@ state routines = {}
//@ state log = []
//@ result kept = cells, log

start: statement*
?statement: NAME "=" expr                    -> assign
          | "while" expr block               -> while
          | "if" expr block ["else" block]   -> if
          | "repeat" expr block              -> times
          | "def" NAME block                 -> define
          | "call" NAME                      -> call
          | "try" "[" statement* "]"         -> try
          | "stop"                           -> stop
          | "say" expr ("," expr)*           -> say
          | "mark" FLOAT                     -> mark
          | "log" NAME                       -> log
          | "ask"                            -> ask
block: "{" statement* "}"
?expr: atom | expr "+" atom -> add | expr "/" atom -> divide | expr "<" atom -> less | expr "or" atom -> or
?atom: INT | NAME -> load | "(" aside expr aside ")"
aside: ("do" block)?

//@ on assign(name, value): cells[name] = value
//@ on load(name): return cells[name]
//@ on add(x, y): return x + y
//@ on divide(x, y): return x // y
//@ on less(x, y): return int(x < y)
//@ on or(x, y: Block): return x or y()
//@ on while(test: Block, body: Block):
//@     while test(): body()
//@ on if(test, then: Block, otherwise: Block = None):
//@     then() if test else otherwise()
//@ on times(n, body: Block): repeat(body, n)
//@ on define(name, body: Block): routines[name] = body
//@ on call(name): routines[name]()
//@ on stop(): raise Stop
//@ on try(*statements: Block):
//@     try:
//@         for statement in statements: statement()
//@     except Stop:
//@         print("stopped in line", here.line)
//@ on say(first, *others): print(first, others)
//@ on ask(): cells["answer"] = int(input())
//@ on mark(size):
//@     marks.append(Mark(size))
//@     print(marks.count(Mark(size)), sorted(marks[1:])[0].size)
//@ on log(name):
//@     kept = len(log)
//@     if kept % 2:
//@         words = [name.upper(), str(kept), *log[-2:]]
//@         if kept > 4: raise Stop
//@         log.append("-".join(words))
//@     if kept > 1:
//@         kept = len([name, name * 2, str(kept + 1), *log[:1]]) + kept
//@     log.append(f"{name}{kept}")

%import common (INT, FLOAT, WS)
%import common.CNAME -> NAME
%ignore WS
"""

EVERYTHING = """
mark 2.5  a_long_name = 12345678901
def step { i = i + 1  if i < 3 { say i } else { say i, i + 1, a_long_name } }
while i < 6 {
  call step  mark 2.5  mark 0.5
  j = 0  while j < 3000 { j = j + 1 }
  k = 0 or (do { say 1 } j / i do { say 2 })
  repeat 2 { k = k + 1 }
  try [ log another_long_name  say (do { if 3 < i { stop } } k)  say 0 ]
}
"""


@pytest.fixture(scope="module")
def language():
    return aocdsl.loads(LANGUAGE)


@pytest.fixture
def specialising(monkeypatch):
    return Specialising(monkeypatch)


def specialised_outcome(specialising, language, program, **options):
    """It must be that of the general code, which must have run some Blocks and now runs none."""
    generally = outcome(language, program, **options)
    assert specialising.profile.blocks
    specialising.use(language, evenly(specialising.profile))
    assert outcome(language, program, **options) == generally and not specialising.profile.blocks
    return generally


def test_a_second_round_builds_on_the_first(language, specialising):
    wanted = outcome(language, EVERYTHING, "vm")
    assert outcome(language, EVERYTHING) == wanted
    profile = specialising.profile
    outer = {node: calls for node, calls in profile.blocks.items() if calls.number < 1000}
    specialising.use(language, profile, evenly(profile._replace(blocks=outer)))
    assert outcome(language, EVERYTHING) == wanted
    assert len(profile.blocks) > len(outer) > 5 and not specialising.profile.blocks


def test_a_big_number_in_the_program_keeps_its_value(language, specialising):
    program = f"while i < 3 {{ i = i + 1  say {7**40} + i, {2**64} < {2**63} }}"
    got = specialised_outcome(specialising, language, program)
    assert got == outcome(language, program, "vm") and str(7**40 + 3) in got[1]


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ("while 1 { say i\n if 1 { i = i + 1  j = 7 / (i < 3) } }", "division by zero"),
        ("def down {\n if 1 { if 1 { call down } } }  call down", "deep"),
    ],
    ids=["failure", "depth"],
)
def test_an_error_keeps_its_place(language, specialising, program, message):
    generally = outcome(language, program)
    specialising.use(language, evenly(specialising.profile))
    assert outcome(language, program) == generally
    assert message in generally[0][0] and generally[0][1] == 2


PARSING = r"""
//@ state first = []
//@ result kept = len(first)
start: op*
op: INT "{" start "}" -> times | "run" ESCAPED_STRING -> run | "show" -> show | "bump" -> bump
//@ before show():
//@     here.own, here.bumps = len(first), 0
//@     first.append(here)
//@ before bump(): first[0].bumps += 1
//@ on times(n, body: Block):
//@     for _ in range(n): body()
//@ on run(text): parse(text[1:-1])()
//@ on show(): print(here.own, here.bumps)
%import common (INT, ESCAPED_STRING, WS)
%ignore WS
"""


def test_specialised_code_parses_texts_that_outgrow_the_tree_and_change_its_notes(specialising):
    language, program = aocdsl.loads(PARSING), '300 { show run "bump 2 { show }" }'
    got = specialised_outcome(specialising, language, program)
    assert got == outcome(language, program, "vm") and got[1].endswith("0 299\n300 0\n300 0\n")
    assert specialising.profile.attributes


def test_a_specialised_loop_can_be_stopped(language, specialising):
    program = "def spin { while 1 {} }  call spin"
    outcome(language, program, timeout=0.1)
    specialising.use(language, evenly(specialising.profile))
    outcome(language, program, timeout=0.1)  # Its time goes in compiling.
    assert "time limit" in outcome(language, program, timeout=0.1)[0][0] and not specialising.profile.blocks


# It goes on until its input says that it has been specialised, and then a little longer.
UNTIL_TOLD = "answer = 2  while answer { j = 0  while j < 20000 { j = j + 1 }  i = i + 1  ask  say i }"


@pytest.fixture
def installed(monkeypatch):
    """What build workers give to runs, which ask for it at once."""
    outcomes, install = [], profiler.Profiler.install

    def note(self, outcome):
        outcomes.append(outcome)
        install(self, outcome)

    monkeypatch.setattr(profiler.Profiler, "install", note)
    monkeypatch.setattr(profiler, "FEWEST_CALLS_A_SECOND", 1)
    monkeypatch.setattr(profiler, "LONG_RUN_SECONDS", 0)
    return outcomes


@pytest.mark.parametrize("flags", ["", " --no-such-flag"], ids=["compiled", "failed"])
def test_a_run_goes_on_from_where_it_is(language, installed, monkeypatch, flags):
    def answers():
        monkeypatch.setenv("AOCDSL_CFLAGS", os.environ["AOCDSL_CFLAGS"] + flags)
        monkeypatch.setattr(profiler, "FEWEST_CALLS_A_SECOND", 1)
        while not installed:
            yield "1\n"
        yield from ["1\n", "1\n", "0\n"]

    monkeypatch.setattr(profiler, "FEWEST_CALLS_A_SECOND", float("inf"))  # Until the flags are set.
    run = language.run(f"{UNTIL_TOLD}  flags = {len(flags)}", engine="native", input=answers(), timeout=120)
    assert run.output.splitlines() == [f"{i + 1} []" for i in range(run.results["kept"][0]["i"])]
    assert isinstance(installed[0], Exception) == bool(flags)


def test_the_next_run_of_a_program_takes_up_its_code_with_no_compiler(language, installed, monkeypatch):
    program = UNTIL_TOLD.replace("j", "a_long_name")  # Its text is at another address in each run.
    activated, activate = [], profiler.Profiler._activate
    monkeypatch.setattr(profiler.Profiler, "_activate", lambda *given: activated.append(activate(*given)))

    def run_until_specialised():
        activated.clear()

        def answers():

            while not activated:
                yield "1\n"
            yield from ["1\n", "0\n"]

        return language.run(program, engine="native", input=answers(), timeout=60)

    first = run_until_specialised()
    monkeypatch.setattr(profiler.Profiler, "_specialise", None)
    monkeypatch.setattr(profiler, "FEWEST_CALLS_A_SECOND", float("inf"))
    assert run_until_specialised().results["kept"][0]["a_long_name"] == first.results["kept"][0]["a_long_name"] == 20000


NOTED = r"""
//@ param offset = 0
//@ state total = 0
//@ result kept = total
start: (times | item)*
times: INT "{" item* "}"
item: NAME
//@ before item(name):
//@     here.scale, here.visits, here.name = {"none": None, "half": 0.5, "yes": True}.get(name, len(name)), 0, name * 3
//@     if name != "unset": here.extra = offset
//@ on times(count, *items: Block):
//@     for _ in range(count):
//@         for item in items: item()
//@ on item(name):
//@     here.visits += 1
//@     if here.scale is None: return print(here.name, here.visits)
//@     total += here.scale * here.visits + (here.extra if isinstance(here.scale, int) else 100)
%import common (INT, WS)
%import common.CNAME -> NAME
%ignore WS
"""


def test_attributes_are_constants_unless_an_action_changes_them(specialising):
    language, program = aocdsl.loads(NOTED), "3 { none half yes four }  2 { lengthy }"
    wanted = outcome(language, program, "vm")
    assert specialised_outcome(specialising, language, program) == wanted
    # Code made for other attributes shows that it has them built in.
    assert outcome(language, program, params={"offset": 9}) == wanted


CHOSEN = """
//@ state default = [0]
//@ state seen = []
//@ result kept = seen
start: use*
use: INT
//@ before use(number):
//@     here.is_seen = True
//@     if number: here.own = [number]
//@ def renew():
//@     default = [-1]
//@     default = [len(seen) + 1]
//@ def keep(old, _): seen.append(old[0])
//@ on use(number): keep(getattr(here, "own", default), renew())
//@ on start(*uses: Block):
//@     for use in uses * 2: use()
%import common.INT
%ignore " "
"""


def test_a_value_that_an_attribute_chooses_outlives_its_variable(specialising):
    assert specialised_outcome(specialising, aocdsl.loads(CHOSEN, trust=True), "0 7") == ({"kept": [0, 7, 2, 7]}, "")


def test_counted_steps_are_never_specialised(language, installed, monkeypatch):
    monkeypatch.setattr(profiler, "Profiler", None)
    assert "time limit" in outcome(language, "while 1 {}", "native", timeout=0.1, max_steps=2**60)[0][0]


def test_only_a_variable_that_never_changes_is_a_constant(specialising):
    language = aocdsl.loads("""
//@ LIMIT = 3
//@ state flag = 0
//@ state seen = []
//@ result kept = seen
//@ on start(body: Block):
//@     for _ in range(LIMIT): body()
//@ on item():
//@     seen.append((flag, LIMIT))
//@     flag = 5
start: item
item: "."
""")
    assert specialised_outcome(specialising, language, ".") == ({"kept": [(0, 3), (5, 3), (5, 3)]}, "")


WAITING = r"""
//@ import sys
//@ class Key:
//@     def __eq__(self, other): return current[0] == "compare"
//@     def __repr__(self): return current[0]
//@ state current = ["start"]
//@ state log = []
//@ result kept = current, log
//@ def looks():
//@     yield current[0]
//@ def idle(): pass
//@ on start(*steps: Block):
//@     for step in steps: step()
//@ on step(name):
//@     outer, current = current, [name]
//@     if name == "compare": log.append([Key()] == [Key()])
//@     if name == "show": log.append(repr([Key()]))
//@     if name == "resume": log.append(next(waiting))
//@     if name == "keep": log.append(current)
//@     if name == "repeat": repeat(idle, 100)
//@     if name == "halt": halt()
//@     if name == "exit": sys.exit(0)
//@     current.append("changed")
//@     current = outer
//@ waiting = looks()
start: step*
step: WORD
%import common.WORD
%ignore " "
"""


@pytest.mark.parametrize("ending", ["halt", "exit"])
def test_a_store_that_waits_is_made_before_anything_can_see_it(specialising, ending):
    language, program = aocdsl.loads(WAITING, trust=True), f"plain compare show resume keep repeat {ending} never"
    seen = [True, "[show]", "resume", ["keep", "changed"]]
    assert specialised_outcome(specialising, language, program) == ({"kept": ([ending], seen)}, "")
