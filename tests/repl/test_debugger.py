import gc
import random
import sys
import threading

import pytest
from helpers import EXAMPLES, GRAMMARS, wait_until

import aocdsl
from aocdsl import Session
from aocdsl.api import loaded_of
from aocdsl.engine.run import new_job
from aocdsl.job.job import Limits, Output
from aocdsl.job.recursion_limit import SPARE_FRAMES
from aocdsl.repl import checkpoints
from aocdsl.repl.changes import outline
from aocdsl.repl.coroutine import Coroutine
from aocdsl.repl.timeline import Timeline
from aocdsl.support.source import Source
from aocdsl.vm.machine import VirtualMachine

COUNTDOWN = "cpy 3 b\ninc a\ndec b\njnz b -2\ncpy a c"

# Every way in which action code can be in the middle of something when a block runs.
WAITING = """
//@ state log: list[int] = []
//@ state n = 0
//@ state table = {"a": 1, "b": 2}
start: test*
test: "order" x -> order | "loops" x -> loops | "folds" x -> folds | "deep" x -> deep
    | "unset" x -> unset | "grow" x -> grow | "times" INT x -> times | "cycle" INT y -> cycle
x: "x"
y: "y"
//@ on x():
//@   n += 1
//@   return n
//@ on y(): n = (n + 1) % 7
//@ on times(count, b: Block): repeat(b, count)
//@ on cycle(count, b: Block): repeat(b, count)
//@ on order(b: Block[int]):
//@   log.extend([n, b(), n, b() - b(), n if b() % 2 else b(), int(n < b() < b())])
//@   table["a"] += b()
//@ on loops(b: Block[int]):
//@   alias = log
//@   for i, (key, value) in enumerate(table.items()):
//@     for j, letter in zip(range(9, 0, -2), reversed("abc")):
//@       if b() % 3 == 0: continue
//@       if j == 5: break
//@       alias.append(i + value + j + ord(letter) + len(key))
//@   while b() % 5:
//@     for item in reversed(log[:3]):
//@       log.append(item + b())
//@       if n % 2: return
//@ on folds(b: Block[int]):
//@   log.append(sum(b() * k for k in range(3)) + int(any(b() % 4 == 0 for _ in range(9))))
//@   log.extend(sorted([3, 1, 2], key=lambda k: -k * b()) + [k + b() for k in table.values() if b()])
//@ def down(b: Block[int], k: int) -> int: return b() + down(b, k - 1) if k else 0
//@ on deep(b: Block[int]): log.append(down(b, 20))
//@ on unset(b: Block[int]):
//@   if n: kept = n
//@   b()
//@   log.append(kept)
//@ on grow(b: Block[int]):
//@   for key in table:
//@     table[key + "!"] = b()
%import common.INT
%ignore " "
"""


def loaded(name):
    return aocdsl.loads(WAITING) if name == "waiting" else aocdsl.load(name)


def moment(session):
    state = outline(session.state)
    return repr(state), session.output


def moments_on_the_vm(session):
    """The state before each step and at the end, in a run that never pauses."""
    setup, moments, printed = session._workspace.setup, [], []

    def record(*_):
        moments.append((repr(outline(machine.state())), "".join(printed)))

    language, source = loaded_of(session.language), Source.of(session.program, "")
    job = new_job(language, source, setup.params, Limits(), Output(printed.append), setup.inputs)
    machine = VirtualMachine(language.spec, job, on_step=record)
    machine.execute()
    record()
    return moments


def wander(session, moments):
    """Go back and forth at random, and be where the VM was at every stop."""
    run, dice = session._workspace.run, random.Random(5)
    run.forward()
    assert (run.steps, moment(session)) == (len(moments) - 1, moments[-1])
    for step in dice.choices(range(len(moments)), k=20):
        run.back(run.steps - step) if step < run.steps else run.forward(step - run.steps)
        assert moment(session) == moments[step]


def strands():
    return {thread for thread in threading.enumerate() if isinstance(thread, Coroutine)}


@pytest.fixture
def few_checkpoints(monkeypatch):
    monkeypatch.setattr(checkpoints, "SHORTEST_INTERVAL", 0)
    monkeypatch.setattr(checkpoints, "INTERVAL_PER_COST", 0)
    monkeypatch.setattr(checkpoints, "MOST_CHECKPOINTS", 12)


@pytest.mark.parametrize(
    "name", sorted({path.stem for path in GRAMMARS.glob("*.lark")} - {"disk", "calc", "logo", "assembunny"})
)
def test_every_step_of_a_sample_is_the_vms_in_both_directions(name, few_checkpoints):
    text = "\n".join((EXAMPLES / f"{name}.txt").read_text().splitlines()[: None if name == "lox" else 40])
    session = Session(name, {"inputs": [3]} if name == "intcode" else {}, program=text)
    wander(session, moments_on_the_vm(session))


@pytest.mark.parametrize(
    ("language", "program"),
    [
        (
            "calc",
            "def f(n) { if n < 2 { return n } return f(n - 1) + f(n - 2) } i = 0 while i < 5 { print f(i) i = i + 1 }",
        ),
        ("assembunny", COUNTDOWN + "\ntgl 1\ndec a"),
        ("logo", "to tree :n if :n < 1 [stop] fd :n repeat 2 [rt 30 tree :n - 1] end tree 3 stop fd 9"),
        ("waiting", "order x loops x folds x loops x deep x unset x order x times 20 x"),
    ],
)
def test_a_run_can_be_put_back_anywhere_inside_blocks(language, program, few_checkpoints):
    session = Session(loaded(language), program=program)
    wander(session, moments_on_the_vm(session))


@pytest.mark.parametrize(
    ("language", "program"),
    [
        ("waiting", "unset x"),
        ("waiting", "grow x"),
        ("calc", "def f() { f() } f()"),
    ],
)
def test_a_failure_is_the_vms(language, program):
    with pytest.raises(aocdsl.RunError) as expected:
        loaded(language).run(program, engine="vm")
    with pytest.raises(aocdsl.RunError) as caught:
        Session(loaded(language), program=program).feed(":continue")
    assert str(caught.value) == str(expected.value)


def test_repeat_skips_cycles():
    session = Session(loaded("waiting"), program="cycle 1000000000 y")
    assert session.feed(":continue").startswith("finished")
    assert session.state.n == 10**9 % 7


def test_going_back_far_into_a_run_replays_little_and_keeps_little(monkeypatch):
    monkeypatch.setattr(checkpoints, "MOST_CHECKPOINTS", 8)
    session = Session("assembunny", program="inc a\njnz 1 -1")
    session.feed(":step 299999")
    expected = moment(session)
    session.feed(":step")
    saved = [each.steps for each in session._workspace.run.checkpoints.saved]
    assert len(saved) <= 8 and saved[-1] > 250_000
    session.feed(":back")
    assert moment(session) == expected


def test_a_step_shows_its_instruction_and_what_it_changed():
    session = Session("screen", {"width": 3, "height": 1}, program="rect 1x1\nrect 2x1  rect 3x1")
    session.feed(":step")
    assert session.feed(":step").split("\n") == [
        "screen",
        "  ##.",
        "step 2",
        "  ran     2 | rect 2x1  rect 3x1",
        "            | ^ rect",
        "  next    2 | rect 2x1  rect 3x1",
        "            |           ^ rect",
        "",
    ]
    assert session.results["part1"] == 2


def test_a_breakpoint_pauses_each_time_its_line_is_reached():
    session = Session("assembunny", program=COUNTDOWN)
    session.feed(":break 3")
    for count in (1, 2, 3):
        shown = session.feed(":continue")
        assert f"registers[0]: {count - 1} -> {count}" in shown
        assert "next    3 | dec b" in shown
    assert session.feed(":continue").startswith("finished")
    assert session.results["register_a"] == 3


def test_a_breakpoint_in_a_loop_of_one_line_pauses_each_time_round():
    session = Session("brainfuck", program="+++[\n>+<-\n]")
    session.feed(":break 2\n:continue\n:continue")
    assert session.state.tape == [2, 1]
    with pytest.raises(aocdsl.UsageError, match="no instruction starts on line 3"):
        session.feed(":break 3")
    assert "finished" in session.feed(":clear\n:continue")


def test_until_waits_for_what_does_not_exist_yet():
    session = Session("calc", program="n = 1\ni = 0\nwhile i < 9 { i = i + 1 }")
    session.feed(':until scopes[0]["i"] == 4')
    assert session.state.scopes == [{"n": 1, "i": 4}]
    assert "ended before" in session.feed(":until len(scopes) > 1\n:back 3")
    assert "cannot be computed: KeyError: 'j'" in session.feed(':until scopes[0]["j"]')


def test_a_failing_step_leaves_the_run_before_it():
    session = Session("calc", program="x = 1\nprint x\nx = x / 0")
    for _ in range(2):
        with pytest.raises(aocdsl.RunError, match="division by zero"):
            session.feed(":continue")
    assert "^ divide" in session.feed(":step 0")
    assert session.output == "1\n"


def test_output_is_not_shown_again_after_going_back():
    printed = []
    session = Session("calc", program="print 1 print 2", on_output=printed.append)
    session.feed(":continue\n:back 99")
    assert session.output == ""
    session.feed(":continue")
    assert printed == ["1\n", "2\n"]


def test_typed_entries_can_be_stepped_through_and_added_to():
    session = Session("hex")
    session.feed("n,n,n\n:back 2")
    assert session.results["part1"] == 1
    session.feed("n")
    assert session.results["part1"] == 4


def test_set_comes_back_to_the_same_step_and_reset_to_the_first():
    session = Session("assembunny", program=COUNTDOWN)
    session.feed(":until registers[0] == 2\n:set a=10")
    assert session.results["register_a"] == 12
    assert "step 0" in session.feed(":reset").split("\n")
    assert (session.program, session.results["register_a"]) == (COUNTDOWN, 10)


@pytest.mark.parametrize("commands", [":step", ":step\n:reload"])
def test_the_position_comes_after_the_picture(commands):
    shown = Session("screen", program="rect 3x2\nrect 9x1").feed(commands)
    assert "###" in shown
    assert shown.endswith("next    2 | rect 9x1\n            | ^ rect\n")


def test_where_lists_the_open_frames():
    session = Session("lox", program="fun inner() {\n  print 1;\n}\nfun outer() {\n  inner();\n}\nouter();")
    assert session.feed(":break 2\n:continue\n:where").endswith("  <program>:5: in inner\n  <program>:7: in outer\n")
    assert session.evaluate("scope.slots") == []
    assert session.feed(":continue").startswith("1\n")
    with pytest.raises(aocdsl.UsageError, match="not paused"):
        session.feed(":where")


def test_a_run_can_rest_deep_in_a_recursion_while_the_host_has_its_own_streams_and_limits():
    gc.collect()  # The sessions of other tests raise the limit while they unwind.
    wait_until(lambda: sys.getrecursionlimit() < SPARE_FRAMES)
    hosts = sys.stdout, sys.stdin, sys.getrecursionlimit()
    session = Session("lox", program="fun down(n) {\n  if (n > 0) down(n - 1); else\n  print n;\n}\ndown(2000);")
    assert "1,999 more times" in session.feed(":break 3\n:continue\n:back\n:where")
    assert (sys.stdout, sys.stdin, sys.getrecursionlimit()) == hosts
    assert session.feed(":clear\n:continue").startswith("no breakpoints\n0\nfinished")


def test_no_thread_outlives_its_session():
    others = strands()
    session = Session("lox", program="fun f(n) { if (n > 0) f(n - 1); } f(1000);")
    session.feed(":step 5000\n:back\n:reset\n:step 5000\n:reload")
    assert len(strands() - others) == 1
    del session
    gc.collect()
    wait_until(lambda: strands() <= others)


SPINNING = """
//@ state n = 0
start: op*
op: "count" -> count | "spin" -> spin | "forever" op -> forever
//@ on count(): n += 1
//@ on spin():
//@   while True: n += 1
//@ on forever(body: Block):
//@   while True: body()
%ignore " "
"""


def test_the_time_limit_stops_a_move_before_a_step_that_never_ends():
    session = Session(aocdsl.loads(SPINNING), program="count spin", timeout=0.2)
    with pytest.raises(aocdsl.LimitError, match="time limit"):
        session.feed(":continue")
    assert (session.state.n, session.feed(":where").split("\n")[0]) == (1, "step 1")


def test_the_time_limit_leaves_an_endless_run_paused():
    session = Session(aocdsl.loads(SPINNING), program="forever count", timeout=0.2)
    with pytest.raises(aocdsl.LimitError, match="time limit"):
        session.feed(":continue")
    n = session.state.n
    assert f"n: {n} -> {n + 1}" in session.feed(":step")


def test_steps_near_a_pause_in_a_long_statement_are_shown_without_a_replay(monkeypatch):
    program = "fun count() {\n  var i = 0;\n  while (true) { i = i + 1; if (i > 3) print i; }\n}\ncount();"
    commands = [":step 200", *[":back"] * 5, ":step 2", ":back 9", ":step 20", ":back 3", ":step"]

    def transcript():
        session = Session("lox", program=program)
        return [(session.feed(f"{command}\n:where\n:eval scope.slots"), session.output) for command in commands]

    expected, replays, replay = transcript(), [], Timeline.replay
    monkeypatch.setattr(checkpoints, "GLIMPSED_FROM", 0)
    monkeypatch.setattr(checkpoints, "GLIMPSE_SHARE", 1e9)
    monkeypatch.setattr(Timeline, "replay", lambda run, step: replays.append(step) or replay(run, step))
    assert transcript() == expected
    assert replays == [188]
