"""What a `finally` or an `__exit__` does cannot lose a stop, or the place of the error that is on its way."""

import pytest

import aocdsl

LANGUAGE = aocdsl.loads(r"""
//@ param is_halting = False
//@ state log = []
//@ result seen = log
//@ class Out(Exception): pass
//@ class Manager:
//@     def __init__(self, raises): self.raises = raises
//@     def __enter__(self): pass
//@     def __exit__(self, *_):
//@         log.append("cleanup")
//@         if self.raises: raise Out
//@         return True
//@ def stop(): halt() if is_halting else fail("stopped")
//@ def clean_up(way):
//@     for _ in range(2):
//@         try:
//@             if way in ("exit", "exit raising"):
//@                 with Manager(way != "exit"): stop()
//@             else:
//@                 stop()
//@         finally:
//@             if "exit" not in way: log.append("cleanup")
//@             if way == "return": return
//@             if way == "break": break
//@             if way == "continue": continue
//@             if way == "raise": raise Out
//@ def risky(): raise Out
//@ on way(text):
//@     try: clean_up(text)
//@     except Out: log.append("caught")
//@     log.append("went on")
//@ on mistake(body: Block):
//@     try:
//@         log.pop()
//@     finally:
//@         try: body()
//@         except Out: pass
//@ on risk(): risky()
//@ def careful():
//@     try: risky()
//@     except Out: log.append("in a def")
//@ on thorough():
//@     try:
//@         stop()
//@     finally:
//@         careful()
//@         try: risky()
//@         except Out: log.append("in place")
//@         with Manager(False): pass
//@         log.append("finished")
start: way | mistake | thorough
thorough: "3"
way: /[a-z ]+/
mistake: "1" risk
risk: "2"
""")
WAYS = ["return", "break", "continue", "raise", "exit", "exit raising"]


@pytest.mark.parametrize("way", WAYS)
def test_a_cleanup_cannot_swallow_a_halt(engine, way):
    assert LANGUAGE.run(way, {"is_halting": True}, engine).results["seen"] == ["cleanup"]


@pytest.mark.parametrize("way", WAYS)
def test_a_cleanup_cannot_swallow_a_failure(engine, way):
    with pytest.raises(aocdsl.RunError, match="stopped"):
        LANGUAGE.run(way, engine=engine)


def test_an_error_keeps_its_place_when_a_cleanup_handles_another(engine):
    with pytest.raises(aocdsl.RunError, match="empty list") as raised:
        LANGUAGE.run("12", engine=engine)
    assert (raised.value.column, raised.value.context) == (1, ["<language>:34: in on mistake: log.pop()"])


def test_a_cleanup_for_a_stop_can_handle_exceptions_of_its_own(engine):
    seen = LANGUAGE.run("3", {"is_halting": True}, engine).results["seen"]
    assert seen == ["in a def", "in place", "cleanup", "finished"]


NESTING = aocdsl.loads(r"""
//@ class Out(Exception): pass
//@ state kept = []
//@ def down(n): return down(n - 1) if n else kept.pop(9)
//@ def spin(n): return spin(n - 1) if n else 0
//@ on bad(): down(1)
//@ on out(): raise Out(spin(3))
//@ on guard(body: Block, cleanup: Block):
//@     try: body()
//@     finally: cleanup()
//@ on catch(body: Block):
//@     try: body()
//@     except Out as out: kept.append(out)
//@ on framed(body: Block):
//@     with frame(f"the café at {here.column}"): body()
//@ on relay(body: Block):
//@     try: body()
//@     except Exception as error: raise error
//@ on afresh(): raise kept[0]
start: op*
op: "b" -> bad | "o" -> out | "(" op op ")" -> guard | "[" op "]" -> catch | "{" op "}" -> framed
  | "<" op ">" -> relay | "a" -> afresh
""")


def failure_of(program, engine):
    with pytest.raises(aocdsl.RunError) as raised:
        NESTING.run(program, engine=engine)
    return raised.value.column, [line.split(": ")[1] for line in raised.value.context]


@pytest.mark.parametrize("program", ["{({b}[{o}])}", "{<{b}>}", "{({b}([{{o}}][{o}]))}"])
def test_an_error_keeps_its_frames_and_lines_through_a_handler(engine, program):
    frames, lines = ["in the café at 3", "in the café at 1"], ["in down", "in down", "in on bad"]
    assert failure_of(program, engine) == (4, frames + lines)


def test_an_exception_that_was_kept_is_blamed_on_its_last_raise(engine):
    assert failure_of("[o]<a>", engine) == (5, ["in on afresh"])
