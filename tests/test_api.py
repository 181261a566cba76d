import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import lark
import pytest
from helpers import EXAMPLES, GRAMMARS

import aocdsl
from aocdsl.api import loaded_of
from aocdsl.backends.grid import Grid

TALLY = """
//@ param scale = 1.0
//@ param names = ["a"]
//@ state gauge = Gauge(10)
//@ state stack: list[int] = []
//@ state same = stack
start: push*
push: INT
//@ on push(n): gauge.record(n); stack.append(n); emit(f"{n} ")
//@ result top = stack.pop()
//@ result size = len(stack)
//@ result mean = scale * sum(stack) / size
//@ result known = names
%import common (INT, WS)
%ignore WS
"""


class Gauge:
    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.readings: list[int] = []

    def record(self, value: int) -> None:
        if value > self.limit:
            raise ValueError(f"{value} is over the limit of {self.limit}")
        self.readings.append(value)


@pytest.fixture(scope="module")
def tally():
    return aocdsl.loads(TALLY, backends=[Gauge])


@pytest.mark.parametrize("name", ["screen", "screen.lark", GRAMMARS / "screen.lark"])
def test_a_language_loads_by_name_or_path(name):
    language = aocdsl.load(name)
    assert (language.name, language.params, language.results) == (
        "screen",
        {"width": 50, "height": 6},
        ["part1", "part2"],
    )


def test_a_run_has_results_output_and_state(tally, engine):
    heard = []
    run = tally.run("1 2 6", {"scale": 2}, engine, on_output=heard.append)
    assert run.results == {"top": 6, "size": 3, "mean": 6.0, "known": ["a"]}
    assert run.output == "".join(heard) == "1 2 6 "
    assert run.engine == engine
    assert isinstance(run.state.gauge, Gauge)
    assert run.state["gauge"].readings == run.state.stack == [1, 2, 6]
    assert run.state.same is run.state.stack


def test_a_result_that_changes_the_state_affects_no_other(tally, engine):
    run = tally.run("1 2", engine=engine)
    state = run.state
    assert (run.results["top"], run.results["size"], state.stack, run.output) == (2, 2, [1, 2], "1 2 ")


def test_a_bundled_backend_comes_back_with_its_methods(engine):
    screen = aocdsl.load("screen").run("rect 2x1\nrotate row y=0 by 49", engine=engine).state.screen
    assert isinstance(screen, Grid)
    assert (screen[0, 0], screen[1, 0], screen[49, 0]) == (True, False, True)


def test_a_failing_result_raises_when_read_and_spares_the_others(tally, engine):
    results = tally.run("", engine=engine).results
    with pytest.raises(aocdsl.RunError, match="division by zero") as failure:
        results["mean"]
    assert (failure.value.file, failure.value.line) == ("<language>", 12)
    assert results["size"] == 0
    assert "absent" not in results


def test_results_that_read_no_state_need_no_parse(tally, engine):
    assert dict(tally.run("not a program", engine=engine, results=["known"]).results) == {"known": ["a"]}


def test_errors_carry_their_place(tally, engine):
    with pytest.raises(aocdsl.RunError) as failure:
        tally.run("1\n  11", engine=engine, filename="readings.txt")
    assert str(failure.value) == "readings.txt:2:3: 11 is over the limit of 10"
    assert failure.value.engine == engine


def test_a_syntax_error_comes_before_any_action(tally, engine):
    heard = []
    with pytest.raises(aocdsl.ParseError) as failure:
        tally.run("1 11 é", engine=engine, on_output=heard.append)
    assert (failure.value.column, heard) == (6, [])
    with pytest.raises(aocdsl.ParseError):
        aocdsl.load("screen").run("rect 99x1\nrect x", engine=engine)


def test_a_listener_s_own_exception_passes_through(tally, engine):
    with pytest.raises(ZeroDivisionError):
        tally.run("1", engine=engine, on_output=lambda text: 1 / 0)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"params": {"scal": 1}}, "did you mean scale"),
        ({"params": {"scale": "1"}}, "takes a number"),
        ({"params": {"names": "ab"}}, "takes a list"),
        ({"engine": "fast"}, "auto, vm, native"),
        ({"results": ["sise"]}, "did you mean size"),
        ({"timeout": -1}, "positive"),
    ],
)
def test_a_wrong_request_is_a_usage_error(tally, options, words):
    with pytest.raises(aocdsl.UsageError, match=words):
        tally.run("1", **options)


def test_a_list_param_is_never_shared_between_runs(tally, engine):
    tally.run("", engine=engine).results["known"].append("b")
    tally.params["names"].append("c")
    assert tally.run("", engine=engine).results["known"] == ["a"]


def test_the_ast_takes_lark_s_visitors_and_one_s_own():
    class Total(lark.Transformer):
        def rect(self, sides):
            return int(sides[0]) * int(sides[1])

        start = sum

    tree = aocdsl.load("screen").parse("rect 3x2\nrect 1x5")
    assert Total().transform(tree) == 11
    assert [(node.data, node.start) for depth, node in tree.walk() if depth == 1] == [("rect", 0), ("rect", 9)]


def test_one_language_serves_many_threads(engine):
    language = aocdsl.load("hex")
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda n: language.run(",".join(["ne"] * n), engine=engine).results["part1"], range(1, 60))
    assert list(answers) == list(range(1, 60))


def test_a_plugin_file_swaps_a_backend(engine):
    language = aocdsl.load("screen", plugins=[EXAMPLES / "sparse_grid.py"], backends={"Grid": "SparseGrid"})
    assert language.run("rect 3x2", {"width": 10**9}, engine).results["part1"] == 6


def test_every_exported_error_is_of_one_family():
    errors = [getattr(aocdsl, name) for name in aocdsl.__all__ if name.endswith("Error")]
    assert len(errors) == 8
    assert all(issubclass(error, aocdsl.Error) for error in errors)


def test_the_top_level_prints_once_when_a_result_has_spent_the_run(engine):
    lines = ["print('top')", "state it = iter([1, 2])", "result a = next(it)", "result b = 5"]
    run = aocdsl.loads("".join(f"//@ {line}\n" for line in lines) + "start:").run("", engine=engine)
    assert (dict(run.results), run.output) == ({"a": 1, "b": 5}, "top\n")


def test_a_language_that_has_run_is_freed():
    modules = []
    for _ in range(10):  # A watchdog may hold the latest for a moment.
        language = aocdsl.loads('start: "a"\n//@ result size = len(source)')
        assert language.run("a", engine="vm").results["size"] == 1
        modules.append(weakref.ref(loaded_of(language).spec.module))
    gc.collect()
    assert any(module() is None for module in modules)
