"""Language files keep their meaning, and the limits that people have set still serve."""

import pytest

import aocdsl

STEERING = "languages/steering.lark"


@pytest.mark.parametrize(("name", "examples"), [("till", 6), ("upgraded", 9), ("steering", 6), ("backends", 1)])
def test_examples_pass(command, engine, name, examples):
    done = command(f"test languages/{name}.lark --engine {engine}")
    assert done.code == 0, done
    assert f"{name}: {examples} passed on {engine}" in done.out


@pytest.mark.parametrize("name", ["assembunny", "calc", "dance", "dice", "disk", "forth", "knot", "screen"])
def test_copies_of_bundled_files_pass(command, name):
    done = command(f"test bundled/{name}.lark --engine vm --timeout 60")
    assert (done.code, "passed on vm" in done.out) == (0, True), done


def test_a_grammar_may_need_earley():
    assert aocdsl.load("languages/earley.lark").run("5 x y  2 x z").results == {"answer": 3}


def test_a_language_needs_no_results():
    run = aocdsl.load("languages/money.lark").run("pound", engine="vm")
    assert (run.output, run.results) == ("pound", {})


def test_a_plugin_that_compiles(command, engine):
    done = command(f"test languages/readings.lark --plugin plugins/gauge.py --engine {engine}")
    assert (done.code, f"2 passed on {engine}" in done.out) == (0, True), done


def test_a_plugin_that_does_not_compile():
    options = {"plugins": ["plugins/loose_gauge.py"], "backends": {"Gauge": "LooseGauge"}}
    run = aocdsl.load("languages/readings.lark", **options).run("3 4 8")
    assert (run.results["mean"], run.state["gauge"].readings, run.engine) == (4, [3, 4, 8], "vm")


def test_bundled_languages_lend_their_defs():
    language = aocdsl.loads(
        """
        //@ edition 2
        //@ use knot: knot_hash
        //@ use gcode: hypot, tidy
        //@ use logo: key
        //@ result answer = (knot_hash(source), hypot(3, 4), tidy(1 / 3), tidy(2), key(":Side"))
        start: "not a list of lengths"
        """
    )
    answer = language.run("not a list of lengths", engine="vm").results["answer"]
    assert repr(answer) == "('81d274338b6a73f1a31776e7f39b2a10', 5.0, 0.333333, 2.0, 'side')"


@pytest.mark.parametrize(
    ("program", "steps", "value"),
    [
        ("add 3 add -1 jnz -1", 7, 0),
        ("count 10", 31, 20),
        ("factorial 10", 10, 3628800),
        ("5 (add 1)", 11, 5),
        ("1000000000000 (square)", 227, 887),
    ],
)
def test_the_least_step_limit_that_served_still_does(engine, program, steps, value):
    language = aocdsl.load(STEERING)
    assert language.run(program, engine=engine, results=["value"], max_steps=steps).results["value"] == value
    with pytest.raises(aocdsl.LimitError):
        language.run(program, engine=engine, results=["value"], max_steps=steps // 2)


@pytest.mark.parametrize(
    ("language", "program", "params", "steps"),
    [
        ("bundled/assembunny.lark", "cpy 9 b\ninc a\ndec b\njnz b -2", {}, 66),
        ("bundled/calc.lark", "def f(n) { if n < 2 { return 1 } return n * f(n - 1) } print f(5)", {}, 68),
        ("bundled/dance.lark", "s1,x3/4,pe/b", {"dancers": "abcde"}, 38),
        ("bundled/screen.lark", "rect 50x6", {}, 1),
        ("assembunny", "cpy 9 b\ninc a\ndec b\njnz b -2", {}, 70),
        ("brainfuck", "++++++++[>++++++++<-]>+.", {}, 50),
        ("calc", "def f(n) { if n < 2 { return 1 } return n * f(n - 1) } print f(5)", {}, 70),
        ("firewall", "0: 3\n1: 2\n4: 4\n6: 4", {}, 5),
        ("gcode", "G1 X3 Y4 E1\nG1 X0 Y0", {}, 100),
        ("generators", "65 8921", {"pairs": 5, "picky_pairs": 5}, 15),
        ("intcode", "1102,6,7,0,4,0,99", {}, 15),
        ("knot", "3,4,1,5", {}, 1100),
        ("logo", "repeat 4 [fd 10 rt 90]", {}, 50),
        ("screen", "rect 50x6\nrotate row y=0 by 1", {}, 2),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_step_limit_covers_a_run_and_its_results(language, program, params, steps):
    limited, free = (aocdsl.load(language).run(program, params, "vm", max_steps=limit) for limit in (steps, None))
    assert (dict(limited.results), limited.output) == (dict(free.results), free.output)


def test_a_backends_loops_do_not_use_up_a_step_limit():
    run = aocdsl.load("traps").run(".^^.^.^^^^", {"rows": 1000}, "vm", results=["part1"], max_steps=20)
    assert run.results["part1"] == 4831
