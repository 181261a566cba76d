"""`Language.compile`: each call of a `Program` is a fresh run, however the engine reuses its machines."""

import gc
import sys
import threading
import time
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor
from decimal import getcontext
from types import SimpleNamespace

import pytest
from helpers import wait_until

import aocdsl
from aocdsl.job import call_monitor
from aocdsl.vm import reusable

RULES = """
//@ import re
//@ keywords NAME
//@ param record: object = None
//@ param functions: object = {}
//@ param scale = 1.0
//@ param tags: list[str] = ["new"]
//@ SEEN = []
//@ SIGNS = {"+": 1, "-": -1}
//@ state total = 0
//@ state names = {}
start: step (";" step)*
?step: sum | NAME "=" sum -> assign | "say" sum -> say | "while" sum "{" step "}" -> loop | "stop" -> stop
     | "need" NAME -> need
?sum: atom | sum SIGN atom -> add | sum "*" atom -> times | sum "~" STRING -> matches | "every" sum "," atom -> every
?atom: INT -> number | STRING -> string | NAME -> name | "(" step ")" | NAME "(" [sum] ")" -> call
     | "[" [atom ("," atom)*] "]" -> items | "count" -> count | "tag" -> tag | "visits" -> visits
//@ before need(name):
//@   if name not in record: error(f"{name} is missing")
//@ before number(n):
//@   if n == 13: error("unlucky")
//@ on start(*values): return values[-1]
//@ on assign(name, value):
//@   names[name] = value
//@   return value
//@ on say(value):
//@   print(value)
//@   return None
//@ on loop(test: Block, body: Block):
//@   while test(): body()
//@   return None
//@ on stop(): return halt()
//@ on need(name): return name
//@ on add(x, sign, y): return x + SIGNS[sign] * y
//@ on times(x, y): return x * y
//@ on matches(text, pattern): return re.match(pattern[1:-1], text) is not None
//@ on every(x: Block, y: Block): return all(each() for each in (x, y))
//@ on number(n): return n
//@ on string(text): return text[1:-1]
//@ on name(name): return names[name] if name in names else record[name]
//@ on call(name, value=None): return functions[name](value)
//@ on items(*values): return values
//@ on count():
//@   total += 1
//@   SEEN.append(total)
//@   return total * 10 + len(SEEN) * scale
//@ on tag():
//@   tags.append("old")
//@   return tags
//@ on visits():
//@   here.visits = getattr(here, "visits", 0) + 1
//@   return here.visits
//@ result counted = total
SIGN: "+" | "-"
STRING: /"[^"]*"/
%import common.CNAME -> NAME
%import common (INT, WS)
%ignore WS
"""
DICE = """
//@ import random
//@ from decimal import Decimal, getcontext
start: op*
op: "seed" -> seed | "roll" -> roll | "third" -> third | "coarse" -> coarse | "skip" -> skip
//@ on seed(): random.seed(5)
//@ on roll(): print(random.getrandbits(60))
//@ on third(): print(Decimal(1) / 3)
//@ on coarse(): getcontext().prec = 2
//@ on skip(): jump(2)
%ignore " "
"""


@pytest.fixture(scope="module")
def rules():
    return aocdsl.loads(RULES)


@pytest.fixture
def compiled(rules, engine):
    def compile(text, **options):
        program = rules.compile(text, engine=engine, **options)
        assert program.engine == engine
        return program

    return compile


def test_a_call_gives_the_value_of_start(compiled):
    cost, marker = compiled("quantity * price + 2"), object()
    assert [cost(record={"quantity": n, "price": 1.5}) for n in range(300)] == [n * 1.5 + 2 for n in range(300)]
    assert compiled("x")(record={"x": marker}) is marker
    assert compiled('[1, "a long string, ünïcode", [x]]')(record={"x": marker}) == [
        1,
        "a long string, ünïcode",
        [marker],
    ]
    assert compiled("1; stop; 2")() is None
    assert isinstance(cost, aocdsl.Program)
    assert type("Shop", (), {"cost": cost})().cost(record={"quantity": 1, "price": 1}) == 3


def test_big_integers(compiled, capsys):
    big = compiled(f"{10**30} * x")
    assert [big(record={"x": 7**n}) for n in range(40)] == [10**30 * 7**n for n in range(40)]
    compiled("say x * x")(record={"x": 10**3000})
    assert capsys.readouterr().out == "1" + "0" * 6000 + "\n"


def test_each_call_is_a_fresh_run(compiled):
    programs = [compiled(text) for text in ("count; count", "tag", "n = 3; while n {n = n - visits}; [n, visits]")]
    for _ in range(300):
        assert [each() for each in programs] == [22.0, ["new", "old"], [0, 1]]
    assert compiled("x = 1")() == 1
    assert compiled("x")(record={"x": 2}) == 2


def test_params_are_checked_and_do_not_last(compiled):
    count, tags = compiled("count"), ["mine"]
    assert [count(scale=2.5), count(), count(scale=2), count(**{"".join(["sca", "le"]): 3.0})] == [12.5, 11, 12, 13]
    assert (compiled("tag")(tags=tags), tags) == (["mine", "old"], ["mine"])
    with pytest.raises(aocdsl.UsageError, match="param scale takes a number"):
        count(scale="big")
    with pytest.raises(aocdsl.UsageError, match="unknown param scales"):
        count(scales=1)
    with pytest.raises(TypeError):
        count({})


def test_random_numbers_decimals_and_jumps_start_afresh(engine, capsys):
    dice = aocdsl.loads(DICE)
    roll, seeded, third = (
        dice.compile(text, engine=engine) for text in ("roll", "seed roll", "third coarse skip roll")
    )
    for program in (seeded, roll, seeded, roll, third, third):
        assert program() is None
    first, one, again, other, *thirds = capsys.readouterr().out.split()
    assert first == again
    assert len({first, one, other}) == 3
    assert (thirds, getcontext().prec) == (["0." + "3" * 28] * 2, 28)


def test_output_goes_to_stdout_in_order(compiled, capsys):
    compiled('say 1; log("two"); say "três"')(functions={"log": print})
    with pytest.raises(aocdsl.RunError):
        compiled("say 4; x")(record={})
    assert capsys.readouterr().out == "1\ntwo\ntrês\n4\n"


def test_compile_raises_what_needs_no_param(compiled):
    with pytest.raises(aocdsl.ParseError) as caught:
        compiled("1 + +", filename="rule 7")
    assert (caught.value.file, caught.value.column) == ("rule 7", 5)
    with pytest.raises(aocdsl.RunError, match="unlucky"):
        compiled("1 + 13")
    needy = compiled("1; need x")
    with pytest.raises(aocdsl.RunError, match="x is missing") as caught:
        needy(record={})
    assert (caught.value.column, needy(record={"x": 1})) == (4, "x")


def test_a_failure_has_its_place_and_its_cause(compiled, engine):
    failure = ValueError("no rate")

    def rate(_):
        raise failure

    other, rule = compiled("count"), compiled("count;\n 2 * rate(1)", filename="discount")
    for _ in range(3):
        with pytest.raises(aocdsl.RunError, match="no rate") as caught:
            rule(functions={"rate": rate})
        error = caught.value
        assert (error.file, error.line, error.column, error.engine) == ("discount", 2, 6, engine)
        assert error.__cause__ is failure
        assert (rule(functions={"rate": abs}), other()) == (2, 11)


@pytest.mark.parametrize("text", ["1 + x * 2", "f(x)", "while x {y}", 'x ~ "a"'])
def test_a_failure_reads_the_same_however_often_the_program_has_been_called(rules, compiled, text):
    rule, params = compiled(text), {"record": {"x": [1]}, "functions": {"f": abs}}

    def message(work):
        with pytest.raises(aocdsl.RunError) as caught:
            work()
        return str(caught.value)

    wanted = message(lambda: rules.run(text, params, "vm"))
    assert {message(lambda: rule(**params)) for _ in range(210)} == {wanted}


def test_a_hosts_function_can_call_it_again(compiled):
    rule = compiled("count + again(n)")

    def again(n):
        return rule(record={"n": n - 1}, functions={"again": again}) if n else 1 // record["divisor"]

    record = {"divisor": 1}
    assert again(20) == 20 * 11 + 1
    record = {"divisor": 0}
    with pytest.raises(aocdsl.RunError) as caught:
        again(2)
    assert isinstance(caught.value.__cause__.__cause__, ZeroDivisionError)


def test_threads_do_not_meet(compiled):
    rule = compiled("x = n; pause(0); count + x")

    def work(n):
        return {rule(record={"n": n}, functions={"pause": time.sleep}) for _ in range(200)}

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(work, range(6))) == [{11 + n} for n in range(6)]


def test_a_call_keeps_nothing(compiled):
    class Record(dict):
        pass

    rule, record = compiled('x = me; [x, "some text of more than a word"]; count'), Record()
    record["me"] = held = Record()
    references = [weakref.ref(record), weakref.ref(held)]
    rule(record=record)
    del record, held
    assert [each() for each in references] == [None, None]

    def memory_after(calls):
        for n in range(calls):
            rule(record={"me": [n]})
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        before = memory_after(500)
        assert memory_after(5000) - before < 5000 * 16  # No object is smaller.
    finally:
        tracemalloc.stop()


def test_the_limit_on_steps_is_for_each_call(compiled):
    rule = compiled("i = n; while i {i = i - 1}", max_steps=200)
    for _ in range(20):
        rule(record={"n": 20})
    with pytest.raises(aocdsl.LimitError, match="200 steps"):
        rule(record={"n": 2000})
    assert rule(record={"n": 20}) is None


@pytest.mark.parametrize("is_on_main_thread", [True, False])
@pytest.mark.parametrize("text", ["while n {1}", "spin(n)"])
def test_the_limit_on_time_is_for_each_call(compiled, text, is_on_main_thread):
    def spin(n):
        while n:
            pass

    def work():
        with pytest.raises(aocdsl.LimitError, match="time limit"):
            rule(record={"n": 1}, functions={"spin": spin})
        return rule(record={"n": 0}, functions={"spin": spin})

    rule = compiled(text, timeout=0.3)
    with ThreadPoolExecutor(1) as pool:
        assert (work() if is_on_main_thread else pool.submit(work).result()) is None


def test_the_monitor_may_run_before_the_call_that_started_it_goes_on(rules, monkeypatch):
    def start_and_wait(work, arguments):
        threading.Thread(target=work, args=arguments, daemon=True).start()
        time.sleep(0.05)

    monkeypatch.setattr(reusable, "monitor", call_monitor.CallMonitor())
    monkeypatch.setattr(call_monitor, "_thread", SimpleNamespace(start_new_thread=start_and_wait))
    rule = rules.compile("while n {1}", engine="vm", timeout=0.05, max_steps=20_000_000)
    with ThreadPoolExecutor(1) as pool, pytest.raises(aocdsl.LimitError, match="time limit"):
        pool.submit(rule, record={"n": 1}).result()


@pytest.mark.skipif(sys.platform == "win32", reason="it takes a signal")
def test_the_limit_on_time_stops_a_regex(compiled):
    with pytest.raises(aocdsl.LimitError, match="time limit"):
        compiled(f'"{"a" * 50}" ~ "(a+)+b"', timeout=0.2)()


def test_the_limit_on_memory_is_for_each_call(compiled):
    rule = compiled('x = "abcd" * n; 1', max_memory=20 << 20)
    with pytest.raises(aocdsl.LimitError, match="memory limit"):
        rule(record={"n": 10**8})
    assert [rule(record={"n": 10**6}) for _ in range(30)] == [1] * 30


def test_deep_programs_leave_pythons_limit_as_it_was(compiled):
    usual, answers = sys.getrecursionlimit(), []
    assert compiled("1" + " + 1" * 900)() == 901
    assert compiled("1" + " + 1" * 20_000)() == 20_001
    nested = compiled("every 1, (" * 2000 + "1" + ")" * 2000)
    thread = threading.Thread(target=lambda: answers.append(nested()))
    thread.start()
    thread.join()
    assert answers == [True]
    with pytest.raises(aocdsl.LimitError, match="nested"):
        compiled("every 1, (" * 11_000 + "1" + ")" * 11_000)()
    assert sys.getrecursionlimit() == usual


def test_a_program_can_be_run_for_its_results(compiled, engine):
    run = compiled("count; say x; count").run({"record": {"x": 5}})
    assert (run.value, run.results["counted"], run.output, run.engine) == (22, 2, "5\n", engine)
    with pytest.raises(aocdsl.LimitError, match="5 steps"):
        compiled("while 1 {1}", max_steps=50).run(max_steps=5)


def test_a_program_outlives_its_language_and_others_that_are_dropped(engine):
    language = aocdsl.loads(RULES)
    kept = language.compile("a_long_field_name", engine=engine)
    for n in range(30):  # Each may be given the memory of the last.
        name = f"another_field_{n:03}"
        assert language.compile(name, engine=engine)(record={name: n}) == n
    del language
    gc.collect()
    assert kept(record={"a_long_field_name": 1}) == 1


def test_auto_begins_on_the_vm_and_all_programs_share_one_build(tmp_path, monkeypatch):
    from aocdsl.native.toolchain.compilation import Compilation

    requests, may_go_on, submit = [], threading.Event(), Compilation.submit

    def held_back(compilation, request):
        requests.append(request)
        may_go_on.wait()
        return submit(compilation, request)

    monkeypatch.setattr(Compilation, "submit", held_back)
    language = aocdsl.loads(f"{RULES}// {tmp_path}")
    programs = [language.compile(f"x + {n}") for n in range(20, 70)]
    assert {(each(record={"x": 1}) - n, each.engine) for n, each in enumerate(programs)} == {(21, "vm")}
    may_go_on.set()
    wait_until(lambda: all(each.engine == "native" for each in programs))
    assert [each(record={"x": 2}) for each in programs] == list(range(22, 72))
    assert (language.compile("1").engine, programs[0].run({"record": {"x": 0}}).engine) == ("native", "native")
    assert len(requests) == 1


def test_a_function_of_the_rules_is_given_to_the_host(engine):
    language = aocdsl.loads("""
        //@ param each: object = None
        //@ param scale = 1
        start: INT
        //@ on start(n): return each(lambda x: x * n * scale)
        %import common.INT
    """)
    rule = language.compile("3", engine=engine)
    assert [rule(each=lambda f: [f(1), f(2)], scale=n) for n in (1, 2, 3)] == [[3, 6], [6, 12], [9, 18]]


def test_auto_stays_on_the_vm_for_a_value_that_may_be_a_function():
    language = aocdsl.loads("start: INT\n//@ on start(n): return lambda x: x + n\n%import common.INT")
    language.compile("1", engine="native")
    program = language.compile("2")
    assert (program.engine, program()(3)) == ("vm", 5)


def test_values_of_the_files_own_classes(engine):
    language = aocdsl.loads("""
        //@ from dataclasses import dataclass
        //@ from fractions import Fraction
        //@ param whole = 1
        //@ @dataclass
        //@ class Share:
        //@     part: Fraction
        start: INT
        //@ on start(n): return Share(Fraction(n, whole))
        %import common.INT
    """)
    share = language.compile("2", engine=engine)
    assert [repr(share(whole=n)) for n in (3, 4)] == ["Share(part=Fraction(2, 3))", "Share(part=Fraction(1, 2))"]


def test_the_top_level_is_as_new_in_each_call(engine):
    language = aocdsl.loads("""
        //@ from enum import Enum
        //@ from functools import cache
        //@ param base = 1
        //@ class Tally:
        //@     total = 0
        //@ class Side(Enum):
        //@     LEFT = 1
        //@     def visit(self):
        //@         self.visits = getattr(self, "visits", 0) + 1
        //@         return self.visits
        //@ def add(owner):
        //@     owner.total += 1
        //@     return owner.total
        //@ TWICE = base * 2
        //@ def scaled(n=TWICE): return n
        //@ @cache
        //@ def remembered(): return base
        //@ ROWS = {"a": [0]}
        //@ def first_time():
        //@     global has_begun
        //@     try: return not has_begun
        //@     except NameError:
        //@         has_begun = True
        //@         return True
        start: WORD
        //@ on start(word, seen=[]):
        //@     seen.append(word)
        //@     ROWS["a"].append(1)
        //@     counts = [add(Tally), Side.LEFT.visit()] if word == "change" else []
        //@     return [*counts, scaled(), remembered(), len(seen), len(ROWS["a"]), first_time()]
        %import common.WORD
    """)
    change, leave = (language.compile(word, engine=engine) for word in ("change", "leave"))
    for base in range(250):
        assert change(base=base) == [1, 1, base * 2, base, 1, 2, True]
        assert leave(base=base) == leave(base=base) == [base * 2, base, 1, 2, True]
