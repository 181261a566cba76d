"""What holds around a native run that calls Python: effects happen once, limits stop it, and nothing is left over."""

import decimal
import gc
import os
import runpy
import signal
import subprocess
import sys
import threading
import weakref

import pytest
from helpers import COMMAND, aocdsl

from aocdsl import EngineError, LimitError, ParseError, RunError, load, loads
from aocdsl.engine import race

GRAMMAR = 'start: command*\ncommand: WORD\nWORD: /[a-z]+/\n%ignore " "\n'


def text_of(code):
    return "".join(f"//@ {line}\n" for line in code.strip().splitlines()) + GRAMMAR


EFFECTS = """
param log = ""
state stack = [1, 2, 3]
def note(word):
    with open(log, "a") as file:
        file.write(word + " ")
note("top")
on command(word):
    note(word)
result popped = note("popped") or stack.pop()
result failing = note("failing") or stack.pop() // 0
result again = stack.pop()
result noted = note("noted") or len(stack)
result naming = noted + 1
"""


@pytest.fixture(scope="module")
def effects():
    return loads(text_of(EFFECTS), trust=True)


def test_each_effect_happens_once_whatever_the_results_do(effects, engine, tmp_path):
    run = effects.run("a b", params={"log": str(tmp_path / "log")}, engine=engine)
    assert run.results["popped"] == 3
    with pytest.raises(RunError, match="zero"):
        run.results["failing"]
    assert [run.results[name] for name in ("noted", "again", "naming")] == [3, 3, 4]
    assert (run.state["stack"], run.engine) == ([1, 2, 3], engine)
    assert (tmp_path / "log").read_text() == "top a b popped failing noted "


def test_no_effect_comes_before_a_syntax_error(effects, engine, tmp_path):
    with pytest.raises(ParseError):
        effects.run("a b 1", params={"log": str(tmp_path / "log")}, engine=engine)
    assert not (tmp_path / "log").exists()


def test_a_run_with_effects_stays_on_the_vm_where_it_began(tmp_path, monkeypatch):
    monkeypatch.setattr(race, "PATIENCE_SECONDS", 0)
    code = "import os, time\non command(word):\n    os.mkdir(folder + word)\n    while not is_built(): time.sleep(0.01)"
    text = text_of(f"param folder = ''\ndef is_built(): return os.path.exists(folder + 'built')\n{code}")
    language, folder = loads(text, trust=True), f"{tmp_path}/"

    def build_then_let_go():
        while not language._loaded.builds.is_ready():
            threading.Event().wait(0.01)
        threading.Event().wait(10 * race.POLL_SECONDS)  # The VM would have been left by now.
        (tmp_path / "built").touch()

    threading.Thread(target=build_then_let_go, daemon=True).start()
    assert language.run("a b", params={"folder": folder}, timeout=100).engine == "vm"


def test_a_run_with_effects_begins_natively_if_a_build_is_at_hand(effects, tmp_path):
    params = {"log": str(tmp_path / "log")}
    effects.run("", params=params, engine="native")
    assert effects.run("a", params=params).engine == "native"


@pytest.mark.parametrize(
    ("code", "is_repeatable"),
    [
        ("import types\nstate box = types.SimpleNamespace()", True),
        ("def unused(): return open('x')", True),
        ("def early(): import os\ndef unused(x=early()): pass", False),
        ("import difflib, types\nresult r = difflib.get_close_matches('a', []), types.SimpleNamespace()", True),
        ("import io\nresult r = io.open('x')", False),
        ("import codecs\nresult r = codecs.open('x')", False),
        ("def used():\n    import os\n    return os.sep\nresult r = used()", False),
    ],
)
def test_a_trusted_file_is_repeatable_unless_its_code_leads_outside(code, is_repeatable):
    assert loads(text_of(code), trust=True)._loaded.is_repeatable() == is_repeatable


PLUGIN = """
import math, os, re
from collections import deque
from dataclasses import dataclass, field
STEPS, LOG, WORD = {{"up": (0, 1)}}, [], re.compile("a")
def helper(n): return math.gcd(n, 2)
@dataclass
class Thing:
    items: deque = field(default_factory=deque)
    made = 0
    def unused(self): os.remove("x")
    def act(self, n): {}
"""


@pytest.mark.parametrize(
    ("body", "is_repeatable"),
    [
        ("self.items.append((STEPS['up'], helper(n), len(STEPS), WORD.match('a')))", True),
        ("self.unused()", False),
        ("open('x')", False),
        ("LOG.append(n)", False),
        ("self.log = LOG", False),
        ("STEPS['up'] = n", False),
        ("Thing.made += 1", False),
        ("type(self).made = n", False),
        ("import subprocess", False),
    ],
)
def test_a_plugin_is_repeatable_if_it_keeps_to_itself(body, is_repeatable, tmp_path):
    (tmp_path / "thing.py").write_text(PLUGIN.format(body))
    names = runpy.run_path(str(tmp_path / "thing.py"), run_name="thing")
    language = loads(text_of("state thing = Thing()\nresult r = thing.act(1)"), backends={"Thing": names["Thing"]})
    assert language._loaded.is_repeatable() == is_repeatable


def test_the_state_of_a_run_with_effects_has_stand_ins_for_code():
    code = """
import os
state count = 0
class Reader:
    def __init__(self): self.size = 3
    def read(self): return count
def adder(n): return lambda: n + count
state things = [Reader(), len, adder(1), (each for each in os.sep)]
state twice = [things[2], things[2], things]
on command(word): count += 1
"""
    run = loads(text_of(code), trust=True).run("a", engine="native")
    assert run.state["things"][0].read() == 1
    assert repr(run.state["things"][1:]) == f"[{', '.join(['<compiled code>'] * 3)}]"
    assert run.state["twice"][2] is run.state["things"]


def test_a_generator_in_the_state_is_not_taken_for_its_variables():
    run = loads(text_of("state letters = [(each for each in 'ab')]")).run("a", engine="native")
    assert repr(run.state.letters) == "[<compiled code>]"


def test_an_expression_with_effects_is_not_taken_for_its_harmless_language():
    language = loads(text_of("result r = 1"), trust=True)._loaded.with_claims({"asked": "open('x')"})
    assert language.builds.wait() and language.builds.reaches_outside()


def test_the_repl_of_a_file_with_effects_translates_nothing(tmp_path):
    (tmp_path / "effects.lark").write_text(text_of("import os\non command(word): print(os.sep)"))
    done = aocdsl("repl", tmp_path / "effects.lark", "--trust", stdin="a\n", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert os.sep in done.stdout and "aocdsl.compiler" not in done.stderr


CHANGES = """
from decimal import Decimal, getcontext
from difflib import SequenceMatcher
state matcher = SequenceMatcher(None, "ab", "abc")
on command(word):
    getcontext().prec = 4
result changed = matcher.set_seq1("abc") or matcher.ratio()
result unchanged = matcher.ratio()
result both = (matcher.set_seq1("") or matcher.ratio(), unchanged, changed, matcher.ratio())
result third = str(Decimal(1) / 3)
result itself = matcher
"""


@pytest.mark.parametrize("extra", ["", "import os\nstate here_ = os.getcwd()"], ids=["repeatable", "with effects"])
def test_every_result_sees_the_final_state_of_python_objects(extra):
    run = loads(text_of(CHANGES + extra), trust=bool(extra)).run("a", engine="native")
    assert (run.results["both"], run.results["changed"], run.results["unchanged"]) == ((0, 0.8, 1, 0), 1, 0.8)
    assert (run.results["third"], decimal.getcontext().prec) == ("0.3333", 28)
    assert run.results["itself"].a == run.state["matcher"].a == "ab"
    assert (run.results["itself"] is not run.state["matcher"], run.engine) == (True, "native")


@pytest.mark.skipif(sys.platform != "linux", reason="only a fork can keep an iterator for a run with effects")
@pytest.mark.parametrize("extra", ["", "import os\nstate here_ = os.getcwd()"], ids=["repeatable", "with effects"])
def test_every_result_sees_an_iterator_as_the_run_left_it(extra):
    code = """
from csv import reader
state rows = reader(["a,b", "c,d"])
on command(word): print(word)
result first = print("asked") or next(rows)
result again = next(rows)
result failing = [next(rows), next(rows), next(rows)]
"""
    run = loads(text_of(code + extra), trust=bool(extra)).run("a", engine="native")
    assert run.results["first"] == run.results["again"] == ["a", "b"]
    with pytest.raises(RunError):
        run.results["failing"]
    assert run.output == "a\nasked\n"
    naming = loads(text_of(f"{code}result naming = first + next(rows)\n{extra}"), trust=bool(extra))
    with pytest.raises(EngineError, match="result"):
        naming.run("a", engine="native").results["naming"]
    assert naming.run("a", engine="vm").results["naming"] == ["a", "b", "a", "b"]


def test_repeat_finds_a_cycle_through_python_objects():
    text = """
//@ from difflib import SequenceMatcher
//@ state matcher = SequenceMatcher(None, "abcde", "")
//@ on start(body: Block): repeat(body, 10**15 + 2)
//@ on turn(): matcher.set_seq1(matcher.a[1:] + matcher.a[0])
//@ result text = matcher.a
start: turn
turn: "go"
"""
    assert loads(text).run("go", engine="native", timeout=20).results["text"] == "cdeab"


RUNAWAYS = """
import collections, itertools, os, re, time, difflib
on command(word):
    print("begun")
    if word == "regex":
        re.match("(a+)+$", "a" * 60 + "!")
    elif word == "sleep":
        time.sleep(600)
    elif word == "library":
        difflib.get_close_matches("a", itertools.repeat(os.sep))
    elif word == "sentinel":
        collections.deque(iter(os.getpid, 0), maxlen=0)
    elif word == "typed":
        while os.sep:
            for each in range(10**15):
                pass
    elif word == "caught":
        while True:
            try:
                time.sleep(600)
            except BaseException:
                pass
    elif word == "repeated":
        os.urandom(1000) * 10**6
    elif word == "padded":
        os.urandom(1).ljust(10**9)
    elif word == "memory":
        kept = []
        while True:
            kept.append(os.urandom(1 << 20))
"""


@pytest.fixture(scope="module")
def runaways(tmp_path_factory):
    file = tmp_path_factory.mktemp("runaways") / "runaways.lark"
    file.write_text(text_of(RUNAWAYS))
    load(file, trust=True).run("", engine="native")
    return file


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("word", ["regex", "sleep", "library", "sentinel", "typed", "caught"])
def test_the_time_limit_holds_inside_python(runaways, word):
    printed = []
    with pytest.raises(LimitError, match="time limit") as stop:
        load(runaways, trust=True).run(f"a {word}", engine="native", timeout=0.2, on_output=printed.append)
    assert (stop.value.engine, stop.value.column, "".join(printed)) == ("native", 3, "begun\nbegun\n")


@pytest.mark.parametrize("word", ["library", "typed"])
def test_the_time_limit_holds_on_another_thread(runaways, word):
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor() as pool, pytest.raises(LimitError, match="time limit"):
        pool.submit(load(runaways, trust=True).run, word, engine="native", timeout=0.2).result()


@pytest.mark.skipif(sys.platform == "win32", reason="needs the size of the process")
def test_the_other_limits_hold_inside_python(runaways):
    for word in ("memory", "repeated", "padded"):
        with pytest.raises(LimitError, match="memory limit"):
            load(runaways, trust=True).run(word, engine="native", max_memory=50 << 20)
    with pytest.raises(LimitError, match="3 steps"):
        load(runaways, trust=True).run("library", engine="native", max_steps=3)


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("word", ["regex", "caught", "typed"])
def test_ctrl_c_holds_inside_python(runaways, word, tmp_path):
    (tmp_path / "program").write_text(word)
    command = [*COMMAND, "run", runaways, tmp_path / "program", "--trust", "--engine", "native"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "begun\n"
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
    assert "interrupted" in errors and "Traceback" not in errors


def test_pythons_streams_are_the_runs_own(engine, capsys):
    code = """
import calendar, fileinput
param loud = True
on command(word):
    print(input(), end=" ")
    calendar.TextCalendar().prweek([(1, 0)], 2)
    print("", next(iter(fileinput.FileInput("-"))).strip(), input())
result seen = output
result quiet = rerun(seen, loud=False)
"""
    run = loads(text_of(code), trust=True).run("a", engine=engine, input="x\ny\nz\n")
    assert run.results["quiet"] == run.results["seen"] == run.output == "x  1 y z\n"
    assert capsys.readouterr().out == ""


def test_a_compiled_function_refuses_another_thread_and_a_later_call():
    code = """
import aocdsl_test_host
def double(number): return 2 * number
on command(word): aocdsl_test_host.take(double)
"""
    seen = []

    def attempt(function):
        try:
            seen.append(function(2))
        except RuntimeError as error:
            seen.append("only during its run" in str(error))

    class Host:
        def take(self, function):
            self.function = function
            attempt(function)
            thread = threading.Thread(target=attempt, args=[function])
            thread.start()
            thread.join()

    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "aocdsl_test_host", host := Host())
        run = loads(text_of(code), trust=True).run("a", engine="native")
    attempt(host.function)
    del run
    gc.collect()
    attempt(host.function)
    assert seen == [4, True, True, True]


def test_a_file_that_may_give_a_function_to_a_thread_stays_on_the_vm():
    code = "import threading\non command(word): threading.Thread(target=lambda: print(word)).start()"
    with pytest.raises(EngineError, match="threading may be given a compiled function"):
        loads(text_of(code), trust=True).run("a", engine="native")


@pytest.mark.skipif("AOCDSL_CHECKED" in os.environ.get("AOCDSL_CFLAGS", ""), reason="the leak check keeps machines")
def test_the_end_of_a_run_frees_its_python_objects_and_their_cycles():
    code = """
import ipaddress
import aocdsl_test_host as host
state kept = []
state table = {}
on command(word):
    made = host.make()
    made.callback = lambda: made
    kept.append((made, host.token))
    table[word] = sorted([host.token, host.token], key=lambda each: id(each) * 0)
    try:
        ipaddress.ip_address(word)
    except ValueError as error:
        made.error = error
        kept.append((error, host.token))
    if word == "stop":
        host.call(lambda: fail("stopped"))
result changing = kept.pop()[1] is host.token
result size = len(kept)
"""

    class Made:
        pass

    class Host:
        token, made = Made(), weakref.WeakSet()

        def make(self):
            self.made.add(made := Made())
            return made

        def call(self, function):
            return function()

    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "aocdsl_test_host", Host())
        language, references = loads(text_of(code), trust=True), sys.getrefcount(Host.token)
        run = language.run("a b c", engine="native")
        assert (dict(run.results), len(Host.made)) == ({"changing": True, "size": 6}, 3)
        with pytest.raises(RunError, match="stopped"):
            language.run("a stop", engine="native")
    del run
    for _ in range(2):  # The first closes the machines, and the second frees what they held.
        gc.collect()
    assert (len(Host.made), sys.getrefcount(Host.token)) == (0, references)


def test_a_warm_run_loads_neither_lark_nor_the_vm(tmp_path):
    code = """
import re
state found = []
on command(word): found += re.findall("[ab]", word)
result text = re.sub("a", "c", "".join(found))
result count = len(found)
"""
    (tmp_path / "regex.lark").write_text(text_of(code))
    arguments = ("run", tmp_path / "regex.lark", "-", "--engine", "native")
    aocdsl(*arguments, stdin="abc")
    done = aocdsl(*arguments, stdin="abc", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "cb" in done.stdout and "aocdsl.native" in done.stderr
    assert not any(name in done.stderr for name in ("lark", "aocdsl.vm", "aocdsl.language.spec"))


def test_a_missing_key_among_python_objects_passes_a_handler_for_something_else(engine):
    code = """
from decimal import Decimal
class Other(Exception): pass
on command(word):
    try: print({1: "x", Decimal(2): "y"}[word])
    except Other: pass
"""
    with pytest.raises(RunError, match="KeyError: 'absent'"):
        loads(text_of(code)).run("absent", engine=engine)
