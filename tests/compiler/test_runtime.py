"""Corners of native code: queues, long non-ASCII text, NaNs, halted reruns, and tokens that are not numbers."""

from itertools import accumulate

import pytest

import aocdsl
from aocdsl.api import loaded_of
from aocdsl.compiler.parsergen.regexes import spells_only_numbers
from aocdsl.compiler.translate import translate

LANGUAGE = """
//@ param size = 0
//@ param halts_in_helper = False

start: op*
op: "halt" WORD* ";" -> stop
  | "texts" INT* ";" -> texts
  | "add" number op ";" -> add
  | "skip" op -> skip
  | "sum" INT* ";" -> total
  | "float" INT -> as_float
?number: INT
INT: /[0-9][0-9x]*/
WORD: /[A-Z]+/
%ignore " "

//@ def halt_here(): halt()
//@ on stop(*words):
//@   cells = list(range(100))
//@   for word in words + [str(cells)]:
//@     halt_here() if halts_in_helper else halt()
//@ on texts(*texts: str): emit("|".join(texts))
//@ on add(n): emit(str(n + 1))
//@ on total(*numbers): emit(str(sum(numbers)))
//@ on skip(body: Block): pass
//@ on as_float(x: float): emit(str(x))

//@ def shuffled() -> list[tuple[int, str]]:
//@   queue, out = [(0, "")], [(0, "")]
//@   for n in range(size):
//@     queue.extend([(n, f"longer than a word {n}")] * (n % 4))
//@     queue.insert(n % 3, (-n, ""))
//@     for turn in range(min(len(queue), n % 5 + n // 150 % 2)):
//@       out.append(queue.pop([0, 0, 1, -2, n][(n + turn) % 5] % len(queue)))
//@     if n % 97 == 0: queue.sort()
//@     if n % 401 == 0: queue.clear()
//@   return out + queue
//@ result queued = shuffled()

//@ def drain() -> int:
//@   queue = [(n, n) for n in range(size)]
//@   for _ in range(3 * size): queue.append(queue.pop(0))
//@   return sum(queue.pop(0)[1] for _ in range(size))
//@ result drained = drain()

//@ def walk() -> int:
//@   text, total = "é", 0
//@   for n in range(1, size):
//@     text += "a€,😀"[n * n % 7 % 4]
//@     total += ord(text[n * 7919 % len(text)]) + ord(text[-1]) + text.find(",", -n // 3) + len(text[n - 2 :])
//@   return total
//@ result walked = walk()

//@ result halted = sum(rerun(pc + 1, size=n) for n in range(size))
//@ result has_nan = [x in [x] for x in [float("nan")]]
"""


@pytest.fixture(scope="module")
def language():
    return aocdsl.loads(LANGUAGE)


def answer(language, name, size, engine, text="", **limits):
    return language.run(text, {"size": size}, engine, results=[name], **limits).results[name]


def translated(language):
    spec = loaded_of(language).spec
    return translate(spec, spec.results)


def test_a_list_is_right_after_popping_at_both_ends(language):
    assert answer(language, "queued", 1500, "native") == answer(language, "queued", 1500, "vm")


def test_a_long_queue_takes_linear_time_and_bounded_memory(language):
    size = 1_000_000  # Moving the items at each pop would take hours.
    assert answer(language, "drained", size, "native", timeout=60, max_memory=100 * size) == sum(range(size))


def test_long_text_beyond_ascii_is_indexed_without_walking_it(language):
    size = 300_000
    text = "é" + "".join("a€,😀"[n * n % 7 % 4] for n in range(1, size))
    expected = sum(
        ord(text[n * 7919 % (n + 1)])
        + ord(text[n])
        + text.find(",", n + 1 + -n // 3, n + 1)
        + len(range(n + 1)[n - 2 :])
        for n in range(1, size)
    )
    assert answer(language, "walked", size, "native", timeout=60) == expected


def test_an_action_that_halts_frees_what_it_holds(language):
    assert answer(language, "halted", 5000, "native", "halt LONGERTHANAWORD B ;", max_memory=200_000) == 5000


def test_halting_from_a_helper_loses_no_memory(language):
    run = language.run("halt ;", {"size": 5000, "halts_in_helper": True}, "native", max_memory=200_000)
    assert run.results["halted"] == language.run("halt ;", {"size": 5000}, "vm").results["halted"]


def test_a_long_chain_of_elif_does_not_nest_in_c():
    branches = "".join(f"//@   elif n == {n}: return {n * n}\n" for n in range(200))
    head = "start:\n//@ result r = f(150)\n//@ def f(n: int) -> int:\n//@   if n < 0: return 0\n"
    language = aocdsl.loads(f"{head}{branches}//@   return 1")
    depths = accumulate({"{": 1, "}": -1}.get(each, 0) for each in translated(language).code)
    assert max(depths) < 20
    assert language.run("", engine="native").results["r"] == 22500


@pytest.mark.parametrize("extra", ["0", "pc"], ids=["streaming", "tree"])
def test_a_language_with_many_instructions(extra):
    rules = " | ".join(f'"op{n}" INT "," INT? -> op{n}\n' for n in range(70))
    actions = "".join(f"//@ on op{n}(a, b=1): total += {n} * a / b + 0 * {extra}\n" for n in range(70))
    head = "//@ state total = 0.0\n//@ result sum = total\n%import common (INT, WS)\n%ignore WS\n"
    language = aocdsl.loads(f"{head}start: op*\nop: {rules}{actions}")
    assert translated(language).is_large and not translated(aocdsl.loads(LANGUAGE)).is_large
    assert language.run("op7 2, op69 1, 2 op0 5,", engine="native").results["sum"] == 14 + 34.5


def test_start_may_derive_itself(engine):
    language = aocdsl.loads('start: start x | "a"\nx: "b" |\n//@ on x(): emit("x")')
    assert language.run("abb", engine=engine).output == "xx"


def test_a_nan_is_found_in_a_list_by_its_identity(language):
    assert answer(language, "has_nan", 0, "native") == [True]


def test_a_token_is_not_read_as_a_number_just_for_its_name(language, engine):
    assert language.run("texts 0x1 2 ;", engine=engine).output == "0x1|2"


def test_a_bad_number_that_is_never_reached_is_no_error(language, engine):
    assert language.run("skip float 0x1 float 2", engine=engine).output == "2.0"


@pytest.mark.parametrize("text", ["float 1 float 0x1", "float 1 add 0x1 texts 1 ; ;", "float 1 sum 1 0x1 ;"])
def test_a_bad_number_fails_as_on_the_vm(language, text):
    def outcome(engine):
        pieces = []
        with pytest.raises(aocdsl.RunError, match="'0x1' is not a") as caught:
            language.run(text, engine=engine, on_output=pieces.append)
        return "".join(pieces), caught.value.message, caught.value.column

    assert outcome("native") == outcome("vm")


@pytest.mark.parametrize(
    ("regex", "read", "expected"),
    [
        (r"[+-]?\d+(?!\.)", int, True),
        (r"[0-9]+(\.[0-9]*)?([eE][+-]?[0-9]+)?|\.[0-9]+", float, True),
        (r"[0-9]+\.[0-9]+", int, False),
        (r"[0-9.]+", float, False),
        (r"-?[0-9]*", int, False),
        (r"[0-9][0-9_]*", int, False),
        (r"[0-9²]", int, False),
    ],
)
def test_which_terminals_can_be_read_ahead(regex, read, expected):
    assert spells_only_numbers(regex, read) == expected


STREAMED = """
//@ state total = 0
//@ result sum = total
start: op*
op: "add" "(" op* ")" -> add | "say" -> say | "ask" -> ask | "halt" -> stop | "spin" -> spin | "fail" -> refuse
//@ on add(*inner): total += 1 + sum(inner); return total
//@ on say(): print(total)
//@ on ask(): total += int(input())
//@ on stop(): halt()
//@ on refuse(): fail("no")
//@ on spin():
//@     while True: pass
%ignore " "
"""


@pytest.mark.parametrize("order", ["say", "ask", "halt", "spin", "fail"])
def test_a_late_syntax_error_comes_before_all_that_a_streamed_run_shows(order):
    written, lines = [], iter(["5\n"])
    with pytest.raises(aocdsl.ParseError):
        aocdsl.loads(STREAMED).run(f"add({order}) add() )", engine="native", on_output=written.append, input=lines)
    assert not written and next(lines) == "5\n"


def test_checking_the_syntax_in_mid_run_leaves_the_parse_where_it_was(engine):
    run = aocdsl.loads(STREAMED).run("add(add() add(add() say) add()) say add(halt) add()", engine=engine)
    assert (run.output, run.results["sum"]) == ("2\n19\n", 19)


def test_a_result_is_at_no_node_after_it_has_called_a_block(engine):
    lines = [
        "state saved = []",
        "on start(body: Block): saved.append(body)",
        "on word(): return here.text",
    ]
    lines += ["result texts = saved[0](), here.text"]
    language = aocdsl.loads("".join(f"//@ {line}\n" for line in lines) + 'start: word\nword: "a"')
    assert language.run("a", engine=engine).results["texts"] == ("a", "")
