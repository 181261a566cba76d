"""What the notation adds to Python, as the VM defines it."""

import json
import pickle
import random
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from textwrap import dedent

import helpers
import pytest

import aocdsl
from aocdsl.support.errors import report

WORDS = "start: words\nwords: word*\nword: WORD\n"


def file_of(code, grammar=WORDS):
    marked = "".join(f"//@ {line}\n" for line in dedent(code).strip("\n").split("\n"))
    return f"{marked}{grammar}\n%import common (INT, WORD, WS)\n%ignore WS\n"


def run(code, program="a", grammar=WORDS, **options):
    return aocdsl.loads(file_of(code, grammar)).run(program, engine="vm", **options)


def failure(code, program="a", grammar=WORDS, **options):
    with pytest.raises(aocdsl.RunError) as caught:
        dict(run(code, program, grammar, **options).results)
    return caught.value


def test_an_unknown_edition_is_refused_by_name():
    with pytest.raises(aocdsl.LanguageError, match="there is no edition 3"):
        aocdsl.loads('//@ edition 3\nstart: "a"')


def test_state_is_assigned_from_anywhere_and_other_names_are_pythons():
    code = """
        state total = 0
        other = 0
        class Adder:
            def add(self, n): total += n
        def hidden(total): total = 100
        bump = lambda: (total := total + 10)
        on word(text):
            other = 5
            total: int = total + 1
            Adder().add(2), bump(), hidden(0), [total for total in range(3)]
        result both = total, other
    """
    assert run(code).results["both"] == (13, 0)


def test_each_run_starts_afresh():
    language = aocdsl.loads(file_of("param base = [1]\nseen = base\non word(w): seen.append(w)\nresult all = seen"))
    assert [language.run(word, engine="vm").results["all"] for word in "ab"] == [[1, "a"], [1, "b"]]


def test_arguments_after_the_rest_take_the_last_children():
    code = "on start(first, *middle, last, tail: Block): print(first, middle, last, tail())"
    assert run(code, "a 1 b; 2 c", 'start: WORD (WORD | INT)* ";" INT WORD').output == "a [1, 'b'] 2 c\n"


def test_a_node_with_no_action_yet_fails_only_when_it_is_reached():
    grammar = 'start: say+\nsay: "say" sum\n?sum: INT | sum "+" INT -> add | "nil" -> nil'
    assert run("on say(value): print(value)", "say 1", grammar).output == "1\n"
    for program, node in (("say 1\nsay 1 + 2", "add"), ("say 1\nsay nil", "nil")):
        error = failure("on say(value): print(value)", program, grammar)
        assert (error.line, error.message) == (2, f"say needs a value from {node}, which has no action yet")


SWALLOWERS = [
    "try: {}\n    except BaseException: pass",
    "try: {}\n    except: pass",
    "try: {}\n    finally: return",
    "try:\n        try: {}\n        finally: raise ValueError\n    except ValueError: pass",
    "with Quiet(): {}",
]
QUIET = "class Quiet:\n    def __enter__(self): pass\n    def __exit__(self, *_): return True\n"
SPIN = "def spin():\n    while True: pass\n"


@pytest.mark.parametrize("swallower", SWALLOWERS)
@pytest.mark.parametrize(
    ("stop", "limit", "message"),
    [("fail('no')", {}, "no"), ("spin()", {"max_steps": 99}, "99 steps"), ("spin()", {"timeout": 0.05}, "time limit")],
)
def test_nothing_catches_a_stop(swallower, stop, limit, message):
    printed = []
    code = f"{QUIET}{SPIN}def attempt():\n    {swallower.format(stop)}\non word(w): attempt(); print('on')"
    assert message in failure(code, on_output=printed.append, **limit).message
    assert not printed


def test_the_limit_on_depth_can_be_caught():
    code = """
        from functools import cache
        @cache
        def down(n): return sum(map(down, [n + 1]))
        def deepest():
            try: return down(0)
            except RecursionError: return "caught"
        result caught = deepest()
        result loose = down(0)
    """
    with ThreadPoolExecutor() as pool:
        for results in (run(code).results, pool.submit(run, code).result().results):
            assert pool.submit(results.get, "caught").result() == results["caught"] == "caught"
            with pytest.raises(aocdsl.LimitError, match="10,000 deep"):
                results["loose"]


@pytest.mark.parametrize("endless", ["sum(range(10**15))", "max(count())", "any(map(bool, repeat(0)))"])
def test_steps_end_a_loop_inside_a_built_in(endless):
    assert "9 steps" in failure(f"from itertools import count, repeat\nresult it = {endless}", max_steps=9).message


def test_an_error_shows_the_instruction_the_frames_and_the_action_code():
    code = """
        def share(n):
            return 1 // n
        on group(name, body: Block):
            with frame(name): body()
        on number(n): share(n)
    """
    error = failure(
        code, "f(\ng(\n1 0))", 'start: group\ngroup: WORD "(" body ")"\nbody: (group | number)*\nnumber: INT'
    )
    assert report(error).split("\n") == [
        "<program>:3:3: error: division by zero",
        "  1 0))",
        "    ^",
        "  <program>:2: in g",
        "  <program>:1: in f",
        "  <language>:3: in share: return 1 // n",
        "  <language>:6: in on number: on number(n): share(n)",
    ]


@pytest.mark.parametrize(
    ("setup", "change", "look"),
    [
        ("items = [1, 2]", "items.pop()", "len(items)"),
        ("import random", "random.random()", "random.Random(0).random() == random.random()"),
        ("state items = iter([1, 2])", "next(items)", "next(items)"),
        ("class C: n = 1\ndef bump(): C.n += 1", "bump()", "C.n"),
        ("from collections import defaultdict\nstate d = defaultdict(int)", "d[5]", "len(d)"),
        (
            "def make(n):\n  def f():\n    nonlocal n\n    n += 1\n    return n\n  return f\nstate f = make(0)",
            "f()",
            "f()",
        ),
    ],
)
def test_every_result_sees_the_final_state(setup, change, look):
    code = f"{setup}\nresult change = {change}\nresult look = {look}\nresult both = {change}, look"
    alone = run(code, seed=0).results["look"]
    results = run(code, seed=0).results
    assert (results["change"], results["look"])[1] == run(code, seed=0).results["both"][1] == alone


def test_a_top_level_name_that_actions_change_makes_the_program_run():
    code = "seen = []\nLIMIT = 3\non word(w): seen.append(w)\nresult count = len(seen)\nresult limit = LIMIT"
    assert run(code, "a b", results=["count"]).results["count"] == 2
    assert run(code, "?", results=["limit"]).results["limit"] == 3


@pytest.mark.parametrize(
    ("setup", "step", "look", "wanted"),
    [
        ("state n = 0", "n = (n + 1) % 7", "n", 1000 % 7),
        ("count = [0]", "count[0] += 1", "count[0]", 1000),
        ("def f(seen=[]): seen.append(0); return len(seen)", "f()", "f()", 1001),
        ("class C: n = 0", "C.n += 1", "C.n", 1000),
        ("from itertools import count\nc = count()", "next(c)", "next(c)", 1000),
        ("import random", "random.random()", "random.random()", None),
    ],
)
def test_repeat_skips_no_round_that_changes_anything(setup, step, look, wanted):
    if wanted is None:
        generator = random.Random(0)
        wanted = [generator.random() for _ in range(1001)][-1]
    code = f"{setup}\non word(w): {step}\non start(body: Block): repeat(body, 1000)\nresult it = {look}"
    assert run(code, seed=0).results["it"] == wanted


def test_repeat_finds_a_cycle_among_objects():
    code = """
        from collections import deque
        class Wheel:
            def __init__(self): self.spokes = deque("abc")
        state wheel = Wheel()
        on word(w): wheel.spokes.rotate()
        on start(body: Block): repeat(body, 10**15)
        result it = "".join(wheel.spokes)
    """
    assert run(code, max_steps=100).results["it"] == "cab"


def test_input_seeds_and_clocks_are_the_same_in_a_rerun():
    code = """
        import random, time
        param unused = 0
        state drawn = []
        on word(w): drawn.append((input(w), random.random(), time.time()))
        result same = drawn == rerun(drawn, unused=1)
    """
    before, done = random.getstate(), run(code, "a b", input=iter(["x", "y"]))
    assert (done.results["same"], done.output, random.getstate()) == (True, "ab", before)
    assert done.state.drawn[0][:2] == ("x", random.Random(done.seed).random())


@pytest.mark.parametrize(("given", "message"), [(b"x\n", "the input has ended"), (b"x\n\xff\n", "line 2 of the input")])
def test_bad_input_is_an_error_at_its_instruction(given, message):
    printed = []
    error = failure("on word(w): print(input())", "a\nb", input=given, on_output=printed.append)
    assert (error.line, "".join(printed)) == (2, "x\n") and message in error.message


def test_a_module_beside_the_file_belongs_to_the_run(tmp_path):
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools" / "tally.py").write_text("seen = []\ndef note(word):\n    seen.append(word)\n    print(seen)\n")
    (tmp_path / "it.lark").write_text(file_of("from tools import tally\non word(w): tally.note(w)"))
    language = aocdsl.load(tmp_path / "it.lark")
    assert [language.run(word, engine="vm").output for word in "ab"] == ["['a']\n", "['b']\n"]


def test_the_first_pass_reports_all_its_errors_in_json(tmp_path):
    (tmp_path / "it.lark").write_text(
        file_of("before word(w):\n  if w != 'ok': error(here.text)\non word(w): print(w)")
    )
    done = helpers.aocdsl("run", tmp_path / "it.lark", "--json", "--engine", "vm", stdin="ok\nno\nok nor")
    answer = json.loads(done.stdout)
    assert [(each["line"], each["column"], each["message"]) for each in answer["errors"]] == [
        (2, 1, "no"),
        (3, 4, "nor"),
    ]
    assert (done.returncode, answer["output"], answer["error"]) == (1, "", answer["errors"][0])


def test_any_value_is_a_result_and_bytes_go_out_as_they_are(tmp_path):
    code = """
        import random
        class Thing:
            def __str__(self): return "a thing"
        on word(w): emit(b"\\xff"); emit("é")
        result it = [Thing(), 1j, {(1, 2): {3, None}}]
    """
    (tmp_path / "it.lark").write_text(file_of(code), encoding="utf-8")
    command = ["run", tmp_path / "it.lark", "--engine", "vm"]
    answer = json.loads(helpers.aocdsl(*command, "--json", "--seed", 5, stdin="").stdout)
    assert (answer["results"]["it"], answer["seed"]) == (["a thing", "1j", {"(1, 2)": [3, None]}], 5)
    assert helpers.aocdsl(*command, stdin="a", errors="surrogateescape").stdout.startswith("\udcffé\n")


def test_results_can_be_pickled_and_outlast_a_change_to_the_state(engine):
    code = "state seen = []\non word(w): seen.append(w)\nresult count = len(seen)"
    done = aocdsl.loads(file_of(code)).run("a b", engine=engine)
    done.state.seen.clear()
    assert pickle.loads(pickle.dumps(done.results)) == {"count": 2}


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="it needs an alarm")
def test_what_a_hosts_signal_handler_raises_is_the_hosts(engine):
    def give_up(*_):
        raise TimeoutError

    code = "on word(w):\n  print(w)\n  while True:\n    try: sum([1, 2])\n    except Exception: pass"
    language, usual = aocdsl.loads(file_of(code)), signal.signal(signal.SIGALRM, give_up)
    try:
        with pytest.raises(TimeoutError):
            language.run("a", engine=engine, timeout=30, on_output=lambda _: signal.setitimer(signal.ITIMER_REAL, 0.02))
    finally:
        signal.signal(signal.SIGALRM, usual)


def test_a_rerun_answers_the_whole_of_its_question():
    code = """
        param size = 2
        state items = list(range(size))
        result all = items
        result these = rerun(all, size=1), rerun(all[0], size=1), [rerun(len(all) * n, size=3) for n in (1, 2)]
        result both = rerun((items.pop(), all), size=3)
    """
    assert run(code).results == {"all": [0, 1], "these": ([0], 0, [3, 6]), "both": (2, [0, 1, 2])}


def test_a_result_that_another_names_is_the_same_object():
    code = """
        from functools import cache
        class Town:
            def __init__(self, name): self.name, self.roads = name, set()
            def __hash__(self): return hash(self.name)
            def rename(self):
                self.name += "!"
                return self
        @cache
        def shout(text): return text.upper()
        state towns = []
        on word(name):
            towns.append(Town(shout(name)))
            towns[-1].roads.add(towns[0])
        result ranked = towns[::-1]
        result best = ranked.pop()
        result places = towns.index(best), towns.index(ranked[0]), len(ranked), best is best
        result renamed = towns[1].rename()
        result names = renamed.name, towns[1].name
    """
    results = run(code, "a b").results
    assert (results["best"].name, results["places"], results["names"]) == ("A", (0, 1, 2, True), ("B!", "B"))


def test_a_result_that_is_a_generator_can_be_named_twice():
    results = run(
        "result squares = (n * n for n in range(4))\nresult a = sum(squares)\nresult b = max(squares)"
    ).results
    assert (results["a"], results["b"]) == (14, 9)


def test_a_result_is_one_object_throughout_another():
    results = run("result xs = [1, 2]\nresult a = xs.pop(), len(xs)\nresult b = len(xs)").results
    assert (results["a"], results["b"]) == ((2, 1), 2)


def test_repeat_skips_ahead_once_a_cache_has_stopped_growing():
    code = """
        from functools import cache
        @cache
        def after(n): return (n + 1) % 7
        state n = 0
        def step(): n = after(n)
        on word(text): repeat(step, 10**12)
        result last = n
    """
    assert run(code, max_steps=1000).results["last"] == 10**12 % 7


def test_in_the_first_pass_pc_is_the_index_of_the_statement():
    grammar = 'start: line*\nline: label? INT\nlabel: WORD ":"'
    code = "state labels = {}\nbefore label(name): labels[name] = pc\nresult found = labels"
    assert run(code, "1 a: 2 3 b: 4", grammar).results["found"] == {"a": 1, "b": 3}


def test_halting_the_first_pass_keeps_its_errors():
    assert failure("before word(text): error(f'no {text}'), halt()", "a b").message == "no a"


def test_an_exception_that_the_code_raises_itself_is_no_limit():
    error = failure("on word(text): raise RecursionError('Stack overflow.')")
    assert (type(error), error.message) == (aocdsl.RunError, "Stack overflow.")


def test_a_failure_that_a_handler_lets_through_is_shown_once():
    error = failure("on word(text):\n  try: fail('no')\n  except: pass")
    assert error.context == ["<language>:3: in on word: try: fail('no')"]


def test_assigning_a_name_of_the_top_level_is_explained():
    assert "only if it is a `state`" in failure("count = 0\non word(text): count += 1").message


def test_an_action_that_would_never_run_is_refused():
    with pytest.raises(aocdsl.LanguageError, match="cannot yield"):
        run("on word(text): yield text")


def test_an_attribute_of_a_def_is_state():
    code = "def f(): pass\ndef mark(g): g.seen = 9\non word(text): mark(f)\nresult seen = f.seen"
    assert run(code, results=["seen"]).results["seen"] == 9


def test_output_holds_the_characters_of_bytes():
    assert run("on word(text): emit(b'\\xc3'), emit(b'\\xa9')\nresult all = output").results["all"] == "é"


@pytest.mark.parametrize("code", ["@print\non word(text): pass", "if True:\n  state count = 0"])
def test_a_declaration_inside_a_statement_is_explained(code):
    with pytest.raises(aocdsl.LanguageError, match="a declaration stands by itself"):
        run(code)


@pytest.mark.skipif(sys.version_info < (3, 12), reason="type parameters came with Python 3.12")
def test_a_type_parameter_hides_a_built_in():
    assert run("class Box[source]:\n  def kind(self): return source\nprint(Box().kind())").output == "source\n"


def test_what_a_rerun_gives_or_raises_is_of_this_runs_classes():
    code = """
        from dataclasses import dataclass
        from enum import Enum
        from typing import NamedTuple
        param boost = 1
        class Lost(Exception): pass
        class Side(Enum): ELVES, GOBLINS = 1, 2
        class Score(NamedTuple): points: int
        @dataclass
        class End:
            side: Side
            scores: list
        on word(text):
            if boost < 0: raise Lost
        def is_lost(n):
            try: rerun(end, boost=n)
            except Lost: return True
        result end = End(Side(boost), [Score(boost)])
        result same = rerun(end) == end, rerun(end.side, boost=2) is Side.GOBLINS, type(rerun(end).scores[0]) is Score
        result lost = is_lost(-1), is_lost(2)
    """
    results = run(code).results
    assert (results["same"], results["lost"]) == ((True, True, True), (True, None))


def test_a_queue_is_harmless():
    code = "from queue import PriorityQueue\nq = PriorityQueue()\nq.put(2), q.put(1)\nresult first = q.get()"
    assert run(code).results["first"] == 1


@pytest.mark.parametrize(
    ("made", "step", "count"),
    [
        ("Decimal(1)", "it *= Decimal('1.0')", "len(str(it)) - 2"),
        ("deque(maxlen=0)", "it = deque(maxlen=it.maxlen + 1)", "it.maxlen"),
        ("Hidden(0)", "it = Hidden(it + 1)", "it + 0"),
        ("Dice(0)", "it.rolls += 1", "it.rolls"),
        ("Dice", "it.dataclasses += 1", "it.dataclasses"),
    ],
)
def test_repeat_tells_apart_values_that_look_alike(made, step, count):
    code = f"""
        from collections import deque
        from decimal import Decimal
        from random import Random
        class Hidden(int):
            def __repr__(self): return "?"
        class Dice(Random): rolls = dataclasses = 0
        state it = {made}
        def step(): {step}
        on word(text): repeat(step, 20)
        result count = {count}
    """
    assert run(code, max_steps=1000).results["count"] == 20


@pytest.mark.parametrize(
    "code",
    [
        "def roll():\n  import random\n  return random.random()\non word(text): roll()\nresult it = roll()",
        "import sys\non word(text): input()\nresult it = sys.stdin.read()",
    ],
)
def test_a_result_asked_for_alone_still_follows_the_run(code):
    options = {"seed": 1, "input": "one\ntwo"}
    assert run(code, results=["it"], **options).results == run(code, **options).results
