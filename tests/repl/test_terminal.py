"""The REPL as a person meets it: through a pseudo-terminal, judged by what is on the screen."""

import os
import sys
import time

import pexpect
import pyte
import pytest
from helpers import COMMAND, EXAMPLES

UP, CTRL_C, CTRL_D, ALT_ENTER = "\x1b[A", "\x03", "\x04", "\x1b\r"
ASKING = '//@ state names = []\nstart: ask*\nask: "ask"\n%ignore /\\s/\n'
ASKING += '//@ on ask(): names.append(input("name? "))'


class Terminal:
    def __init__(self, command, env):
        self.screen = pyte.Screen(100, 60)
        self.stream = pyte.ByteStream(self.screen)
        self.child = pexpect.spawn(command[0], command[1:], env=env, dimensions=(60, 100))
        self.child.delaybeforesend = None
        self.screen.write_process_input = self.child.send  # The editor asks where the cursor is.

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display).rstrip()

    def wait(self, is_ready):
        deadline = time.monotonic() + 60
        while not is_ready():
            assert time.monotonic() < deadline, self.text
            try:
                self.stream.feed(self.child.read_nonblocking(65536, 0.1))
            except pexpect.TIMEOUT:
                continue

    def press(self, keys, ending):
        """Type, and wait until the screen ends so."""
        self.child.send(keys)
        self.wait(lambda: self.text.endswith(ending))

    def colour_of(self, word):
        row = self.screen.cursor.y
        return self.screen.buffer[row][self.screen.display[row].index(word)].fg

    def leave(self, keys=CTRL_D):
        self.child.send(keys)
        self.child.expect(pexpect.EOF, timeout=60)
        assert self.child.wait() == 0


@pytest.fixture
def start(tmp_path):
    terminals = []

    def start(language, *arguments, command=None, **env):
        inherited = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
        env = inherited | {"TERM": "xterm", "XDG_STATE_HOME": str(tmp_path), "PYTHONUTF8": "1"} | env
        terminals.append(Terminal(command or [*COMMAND, "repl", language, *map(str, arguments)], env))
        terminals[-1].press("", f"\n{language}>")
        return terminals[-1]

    yield start
    for terminal in terminals:
        terminal.child.close(force=True)


def test_completion_highlighting_and_history(start):
    terminal = start("screen", "--set", "width=7", "--set", "height=2")
    terminal.press("rec\t", "> rect")
    terminal.press(" 3\t", "> rect 3x")
    terminal.press("2", "> rect 3x2")
    terminal.wait(lambda: (terminal.colour_of("rect"), terminal.colour_of("3")) == ("blue", "cyan"))
    terminal.press("\r", "███····\n  ███····\nscreen>")
    terminal.press("rotate \t", "row")
    assert terminal.text.split()[-2:] == ["column", "row"]
    terminal.press(CTRL_C, "\nscreen>")
    terminal.press(":resu\t", ":results")
    terminal.press(" part1\r", "part1: 6\nscreen>")
    terminal.leave()

    terminal = start("screen", NO_COLOR="1")
    terminal.press(UP, ":results part1")
    terminal.press(UP, "> rect 3x2")
    assert terminal.colour_of("rect") == "default"


def test_save_asks_before_it_replaces_an_unrelated_file(start, tmp_path):
    (notes := tmp_path / "notes").write_text("mine")
    (loaded := tmp_path / "loaded").write_text("ne")
    terminal = start("hex")
    terminal.press(f":load {loaded}\r", "furthest = 1\nhex>")
    terminal.press(f":save {loaded}\r", "loaded\nhex>")
    terminal.press(f":save {notes}\r", "[y/N]")
    terminal.press("\r", "not saved\nhex>")
    assert notes.read_text() == "mine"
    terminal.press(f":save {notes}\r", "[y/N]")
    terminal.press("y\r", "notes\nhex>")
    assert notes.read_text() == "ne\n"
    terminal.press("ne\r", "furthest = 2\nhex>")
    terminal.press(f":save {notes}\r", "notes\nhex>")
    assert notes.read_text().count("ne") == 2


def test_completion_follows_the_separator(start):
    terminal = start("hex")
    terminal.press("ne\r", "furthest = 1\nhex>")
    terminal.press("s\t", "sw")
    assert terminal.text.split()[-3:] == ["s", "se", "sw"]


def test_unfinished_pasted_and_endless_entries(start):
    terminal = start("calc")
    terminal.press("if 1 {\r", "...")
    terminal.press("x = 6 }\r", "returned = []\ncalc>")
    terminal.press("\x1b[200~y = 7\r\nprint x * y\r\n\x1b[201~", "... print x * y\n  ...")
    terminal.child.send("\r")
    terminal.wait(lambda: "\n42\n" in terminal.text and terminal.text.endswith("calc>"))
    terminal.child.send('print "going" while 1 { x = x + 1 }\r')
    terminal.wait(lambda: "\ngoing" in terminal.text)
    terminal.press(CTRL_C, "interrupted\ncalc>")
    terminal.press("while 1 {\r", "...")
    terminal.press(CTRL_C, "\ncalc>")
    terminal.press(":eval scopes\r", "[{'x': 6.0, 'y': 7.0}]\ncalc>")
    assert terminal.text.count("\n42\n") == 1
    terminal.leave(":quit\r")


def test_a_forward_reference_is_typed_as_one_entry(start):
    terminal = start("basic", command=[*COMMAND, "repl", str(EXAMPLES / "languages" / "basic.lark")])
    terminal.press("10 GOTO 30\r", ")\nbasic>")  # Where the line wraps depends on the length of the path.
    assert "there is no line 30" in terminal.text
    terminal.press(UP, "basic> 10 GOTO 30")
    terminal.press(f"{ALT_ENTER}20 PRINT 1{ALT_ENTER}30 PRINT 42", "   ... 20 PRINT 1\n   ... 30 PRINT 42")
    terminal.press("\r", "loops = {}\nbasic>")
    assert "30 PRINT 42\n42\n" in terminal.text
    terminal.leave()


def test_a_long_entry_shows_progress_and_leaves_none_behind(start):
    terminal = start("calc")
    terminal.child.send("while 1 { }\r")
    terminal.wait(lambda: "running, " in terminal.text)
    terminal.press(CTRL_C, "interrupted\ncalc>")
    assert "running" not in terminal.text


def test_the_debugger_can_be_interrupted_and_go_back(start, tmp_path):
    (path := tmp_path / "endless.txt").write_text('i = 0\nprint "going"\nwhile 1 {\n  i = i + 1\n}\n')
    terminal = start("calc", path)
    assert "next    1 | i = 0" in terminal.text
    terminal.child.send(":continue\r")
    terminal.wait(lambda: "\ngoing" in terminal.text)
    terminal.press(CTRL_C, "interrupted\ncalc>")
    terminal.press(":back 999999999\r", "-> (none)\ncalc>")
    terminal.press(":break 4\r", "line 4\ncalc>")
    terminal.press(":continue\r", "(none) -> 0.0\ncalc>")
    terminal.press(":continue\r", "scopes[0]['i']: 0.0 -> 1.0\ncalc>")
    terminal.leave()


HOST = """
import asyncio, aocdsl
from aocdsl.backends.grid import Grid

async def main():
    aocdsl.interact("screen", state={"screen": (grid := Grid(4, 1))})
    print("the host sees", grid.count())

asyncio.run(main())
"""


def test_a_host_opens_the_repl_over_its_own_object_even_inside_an_event_loop(start):
    terminal = start("screen", command=[sys.executable, "-c", HOST])
    terminal.press("rect 3x1\r", "███·\nscreen>")
    terminal.press(CTRL_D, "the host sees 3")


def test_a_program_asks_for_input_once_whatever_is_replayed(start, tmp_path):
    (path := tmp_path / "asking.lark").write_text(ASKING)
    terminal = start("asking", command=[*COMMAND, "repl", str(path)])
    terminal.press("ask\r", "name?")
    terminal.press("Ada\r", "name? Ada\nnames = ['Ada']\nasking>")
    terminal.press(":back\r", "-> (none)\nasking>")
    terminal.press(":step\r", "(none) -> 'Ada'\nasking>")
    terminal.press("ask\r", "name?")
    terminal.press(CTRL_C, "interrupted\nasking>")
    terminal.leave()


def test_a_step_that_waits_for_input_can_be_interrupted(start, tmp_path):
    (path := tmp_path / "asking.lark").write_text(ASKING)
    (program := tmp_path / "ask.txt").write_text("ask")
    terminal = start("asking", command=[*COMMAND, "repl", str(path), str(program)])
    terminal.press(":step\r", "name?")
    terminal.press(CTRL_C, "interrupted\nasking>")
    terminal.press(":step\r", "name?")
    terminal.press("Ada\r", "(none) -> 'Ada'\nasking>")
    terminal.leave()
