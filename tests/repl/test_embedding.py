"""A session over a host's own objects, or over plugins with effects."""

import subprocess
import sys

import pytest
from helpers import EXAMPLES
from helpers import aocdsl as command

import aocdsl
from aocdsl import Session
from aocdsl.backends.grid import Grid

SENDER = """
//@ param scale = 1
//@ state port = Port()
//@ state count = 0
start: op ("," op)*
op: "send" INT -> send | "again" INT -> again
//@ on send(value):
//@   count += 1
//@   port.send(value * scale)
//@   emit(f"sent {value}\\n")
//@   if value == 13: fail("unlucky")
//@ on again(times):
//@   if count <= times: jump(-1)
//@ result total = count
%import common (INT, WS)
%ignore WS
"""
wire = []


class Port:
    def __init__(self):
        self.sent = []

    def send(self, value):
        wire.append(value)
        self.sent.append(value)


class RestoringPort(Port):
    def snapshot(self):
        return list(self.sent)

    def restore(self, snapshot):
        self.sent = snapshot


class CopyingPort(Port):
    def snapshot(self):
        twin = CopyingPort()
        twin.sent = list(self.sent)
        return twin


def hosted(port, text=SENDER, **options):
    wire.clear()
    return Session(aocdsl.loads(text, backends=[Port]), state={"port": port}, **options)


def test_each_entry_runs_once_on_the_hosts_object():
    session = hosted(port := Port())
    session.feed("send 1")
    port.sent.append("the host's")
    session.feed("send 2, send 3\n:results\n:eval count\n:state")
    assert (wire, port.sent) == ([1, 2, 3], [1, "the host's", 2, 3])
    assert session.state.port is port
    assert (session.results["total"], session.output) == (3, "sent 1\nsent 2\nsent 3\n")


def test_a_jump_goes_back_into_earlier_entries_as_in_one_program():
    session = hosted(Port())
    session.feed("send 7")
    session.feed("again 2")
    assert wire == [7, 7, 7]


def test_an_entry_that_is_no_program_by_itself_runs_once():
    session = hosted(Port(), SENDER.replace("start: op", 'start: "open" op'))
    for line in ("open send 1", "send 2", "send 3"):
        session.feed(line)
    assert wire == [1, 2, 3]


@pytest.mark.parametrize("line", [":undo", ":back"])
def test_without_a_snapshot_there_is_no_going_back(line):
    session = hosted(Port())
    session.feed("send 1")
    with pytest.raises(aocdsl.UsageError, match=r"unavailable: Port would need snapshot\(\)"):
        session.feed(line)
    with pytest.raises(aocdsl.RunError, match="<repl>:1:8: unlucky"):
        session.feed("send 13")
    session.feed("send 2")
    assert (wire, session.program, session.state.count) == ([1, 13, 2], "send 1,send 2", 2)


@pytest.mark.parametrize("kind", [RestoringPort, CopyingPort])
def test_with_a_snapshot_entries_and_steps_are_taken_back(kind):
    session = hosted(port := kind())
    session.feed("send 1\n:state\nsend 2\n:undo")
    for _ in range(2):
        with pytest.raises(aocdsl.RunError, match="unlucky"):
            session.feed("send 3, send 13")
    assert (port.sent, session.output, wire) == ([1], "sent 1\n", [1, 2, 3, 13, 3, 13])
    assert session.feed("send 4").startswith("sent 4\n")
    for _ in range(2):
        session.feed(":back")
        assert port.sent == [1]
        session.feed(":step")
    session.feed(":reset")
    assert (port.sent, session.state.count) == ([], 0)


def test_set_and_reload_apply_from_then_on(tmp_path):
    wire.clear()
    (path := tmp_path / "sender.lark").write_text(SENDER)
    session = Session(path, state={"port": Port()})
    session.feed("send 1")
    assert "not replayed" in session.feed(":set scale=10")
    session.feed("send 2")
    path.write_text(SENDER.replace("value * scale", "-value * scale"))
    session.feed(":reload\nsend 3")
    assert (wire, session.results["total"], session.output) == ([1, 20, -30], 3, "sent 1\nsent 2\nsent 3\n")


def test_a_bundled_backend_is_changed_and_restored_in_place():
    grid = Grid(4, 2)
    session = Session("screen", state={"screen": grid})
    session.feed("rect 1x1\n:state\nrect 3x2")
    assert grid.count() == 6
    session.feed(":undo")
    assert grid.count() == 1


def test_a_subclass_has_its_own_methods_called():
    class Watched(Grid):
        def fill(self, *box):
            wire.append(box[:4])

    wire.clear()
    Session("screen", state={"screen": Watched(4, 2)}).feed("rect 3x2")
    assert wire == [(0, 0, 3, 2)]


def test_a_language_that_acts_on_the_whole_program_gets_a_warning():
    session = hosted(Port(), SENDER.replace("jump(-1)", "pass") + "//@ on start(): port.send(0)")
    session.feed("send 1")
    assert "may differ" in session.feed("send 2")


@pytest.mark.parametrize(("state", "message"), [({"scren": 1}, "did you mean screen"), ({"screen": []}, "be a Grid")])
def test_the_given_state_is_checked(state, message):
    with pytest.raises(aocdsl.UsageError, match=message):
        Session("screen", state=state)


def test_a_plugin_with_effects_has_them_once(tmp_path):
    (tmp_path / "sender.lark").write_text(SENDER)
    (tmp_path / "port.py").write_text("import os\nclass Port:\n def send(self, n): os.write(1, b'wire %d\\n' % n)")
    lines = "send 1\nsend 2\n:results\n:undo\n"
    done = command("repl", "sender.lark", "--plugin", "port.py", stdin=lines, cwd=tmp_path)
    assert [line for line in done.stdout.split("\n") if line.startswith(("wire", "total"))] == [
        "wire 1",
        "wire 2",
        "total: 2",
    ]
    assert "undo is unavailable" in done.stderr


def test_the_example():
    lines = "2 times {\nheat 5 log }\nheat 2000\ncool 50\n:undo\n"
    done = subprocess.run([sys.executable, EXAMPLES / "embed_repl.py"], input=lines, capture_output=True, text=True)
    assert done.stdout.count("is set to") == 4
    assert "cannot go above" in done.stderr
    assert done.stdout.endswith("left at 110 degrees.\n")
