"""Params that take any Python value, and the value of `start`."""

import sqlite3
import threading

import pytest

import aocdsl
from aocdsl.cli import main

LEDGER = """
//@ param record: object = None
//@ param seen: object = []
//@ param hook: object = None
//@ state last = None
start: step+
?step: "get" NAME -> get | "note" NAME -> note | "call" -> call
//@ on get(name):
//@   last = record[name]
//@ on note(name): seen.append(name)
//@ on call(): last = hook(record)
//@ on start(): return last
//@ result whole = record
//@ result part = [last]
//@ result notes = list(seen)
//@ result other = rerun(last, record={"a": [7]})
//@ example "literals" (record={"a": (1, None)}, seen=["x"]):
//@   | get a note y
//@   last == (1, None) and notes == ["x", "y"]
%import common.CNAME -> NAME
%ignore " "
"""
SUMS = """
start: group*
?group: "(" group* ")" -> nested | INT -> number | "x" -> nothing | "stop" -> stop | "{" group "}" | WORD
//@ on nested(*groups): return groups
//@ on number(n): return n * 10 ** 20
//@ on nothing(): pass
//@ on stop(): halt()
WORD: /[A-Z]+/
%import common.INT
%ignore " "
"""
WITH_TREE = SUMS + "//@ before nothing(): here.seen = True\n"


@pytest.fixture(scope="module")
def ledger():
    return aocdsl.loads(LEDGER)


def test_an_object_is_given_and_comes_back_by_reference(ledger, engine):
    record, seen = {"a": [1, 2]}, []
    run = ledger.run("get a note b", {"record": record, "seen": seen}, engine)
    assert run.value is record["a"]
    assert run.results["whole"] is record
    assert run.results["part"][0] is record["a"]
    assert (seen, run.engine) == (["b"], engine)


def test_a_result_does_not_undo_what_the_host_has_changed(ledger, engine):
    record = {"a": [1]}
    run = ledger.run("get a", {"record": record}, engine)
    assert run.results["part"] == [[1]]
    record["a"].append(2)
    record["b"] = 3
    assert run.results["notes"] == []
    assert (run.state["last"], record) == ([1, 2], {"a": [1, 2], "b": 3})


def test_each_run_has_its_own_copy_of_a_default(ledger, engine):
    assert [ledger.run("note a", engine=engine).results["notes"] for _ in range(2)] == [["a"], ["a"]]
    assert ledger.params == {"record": None, "seen": [], "hook": None}


def test_a_rerun_takes_an_object(ledger, engine):
    assert ledger.run("get a", {"record": {"a": 1}}, engine).results["other"] == [7]


def test_the_hosts_function_runs_once_and_on_the_callers_thread(ledger, engine):
    answers = []

    def work():
        connection = sqlite3.connect(":memory:")
        run = ledger.run(
            "call", {"record": "select 5", "hook": lambda text: connection.execute(text).fetchone()}, engine
        )
        answers.append(run.value)
        connection.close()

    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
    assert answers == [(5,)]


def test_the_hosts_exception_is_the_cause(ledger, engine):
    failure = LookupError("no such customer")

    def hook(_):
        raise failure

    with pytest.raises(aocdsl.RunError, match="no such customer") as caught:
        ledger.run("note a call", {"hook": hook}, engine)
    assert (caught.value.__cause__, caught.value.column) == (failure, 8)


def test_a_setting_is_json_and_an_example_has_literals(tmp_path, capsys):
    (tmp_path / "ledger.lark").write_text(LEDGER)
    (tmp_path / "program").write_text("get a")
    running = ["run", str(tmp_path / "ledger.lark"), str(tmp_path / "program"), "--engine", "vm", "--result", "part"]
    assert main([*running, "--set", 'record={"a": [true, null, 1.5]}']) == 0
    assert "[True, None, 1.5]" in capsys.readouterr().out
    assert main([*running, "--set", "record={a}"]) == 2
    assert "param record takes JSON" in capsys.readouterr().err
    assert main(["test", str(tmp_path / "ledger.lark"), "--engine", "vm"]) == 0


def test_a_session_sets_an_object():
    session = aocdsl.Session(aocdsl.loads(LEDGER), params={"record": {"a": 4}})
    session.feed("get a")
    assert session.state["last"] == 4


def test_a_session_replays_with_objects_that_it_has_read_itself():
    session = aocdsl.Session(aocdsl.loads(LEDGER))
    for entry in (':set seen=["x"]', "note a", "note b", ":undo"):
        session.feed(entry)
    assert session.results["notes"] == ["x", "a"]
    session.feed(':set seen=["y"]')
    assert session.results["notes"] == ["y", "a"]


@pytest.mark.parametrize("text", [SUMS, WITH_TREE], ids=["streamed", "tree"])
def test_the_value_of_start(text, engine):
    language = aocdsl.loads(text)
    wanted = {"2": 2 * 10**20, "x (A (x)) x": ["A", []], "{ B }": "B", "1 2": None, "x": None, "": None, "1 stop": None}
    runs = {program: language.run(program, engine=engine) for program in wanted}
    assert {program: run.value for program, run in runs.items()} == wanted
    assert {run.engine for run in runs.values()} == {engine}


def test_a_large_program_has_a_value():
    assert aocdsl.loads(SUMS).run("(" + "A " * 30_000 + ")", engine="vm").value == ["A"] * 30_000


def test_the_built_ins_take_the_hosts_values(engine):
    language = aocdsl.loads("""
        //@ import sys
        //@ param given: object = None
        start: op*
        op: "emit" -> emit | "write" -> write | "parse" -> parse | "jump" -> jump | "repeat" op -> repeat
          | "blame" -> blame | "pc" -> pc | "binary" -> binary
        //@ on emit(): emit(given)
        //@ on write(): sys.stdout.write(given)
        //@ on binary(): emit(str(sys.stdout.buffer.write(given)))
        //@ on parse(): parse(given)()
        //@ on jump(): jump(given)
        //@ on repeat(body: Block): repeat(body, given)
        //@ on blame(): error("blamed", at=given)
        //@ on pc(): emit(str(pc))
        %ignore /\\s/
    """)

    def output(text, given):
        return language.run(text, {"given": given}, engine).output

    assert output("emit write parse", "pc") == "pcpc2"
    assert [output("emit", each) for each in (b"a", b"ab", bytearray(b"abc"))] == ["a", "ab", "abc"]
    assert output("binary", memoryview(b"ab")) == "ab2"
    assert output("jump pc pc repeat pc", 2) == "233"
    with pytest.raises(aocdsl.RunError, match=r":2:1: blamed"):
        output("blame\npc", 2)
    for text in ("emit", "write", "binary", "parse", "jump", "repeat pc", "blame"):
        with pytest.raises(aocdsl.RunError, match="TypeError"):
            output(text, 1.5)
