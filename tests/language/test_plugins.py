"""Plain Python classes as backends: those that compile, and those that only the VM can run."""

import sys
from pathlib import Path

import pytest

import aocdsl
from aocdsl.api import loaded_of
from aocdsl.compiler.translate import translate

FOLDER = Path(__file__).parent
TYPED, UNTYPED = FOLDER / "typed_plugin.py", FOLDER / "untyped_plugin.py"
GRAMMAR = "start: item*\nitem: SIGNED_INT\n%import common (SIGNED_INT, WS)\n%ignore WS\n"


def language(declarations, grammar=GRAMMAR, **options):
    return aocdsl.loads(grammar + "".join(f"//@ {line}\n" for line in declarations.split("\n")), **options)


@pytest.fixture(scope="module")
def typed():
    declarations = """
state gauge = Gauge(100)
state damped = DampedGauge(100, by=2)
state names = Queue(["a"])
state points: Queue[tuple[int, float]] = Queue([])
state tally = Tally()
state counter = Counter()
state account = Account("me")
state compass = Compass()
on item(n):
    gauge.record(n); damped.record(n); names.push(str(n)); points.push((n, n))
    tally[n % 2] += 1; counter.count_one(); account.pay(n); compass.heading += n
result fields = gauge.readings, gauge.limit
result property = gauge.mean, compass.heading
result special_methods = len(gauge), 7 in gauge, gauge[-1], f"{gauge}", bool(gauge)
result subclass = damped.readings, damped.mean
result generic = names.pop(), points.pop()
result made_again = names.replace("z"), names.pop()
result generic_subclass = tally[1], tally.most()
result class_attributes = counter.count, counter.STEP, counter.doubled(4)
result dataclass = account.owner, account.balance, account.history
result module = compass.name(), compass.offset(2)"""
    return language(declarations, plugins=[TYPED])


def test_typed_classes(typed, engine):
    run = typed.run("7 83", engine=engine)
    assert dict(run.results) == {
        "fields": ([7, 83], 100),
        "property": (45.0, 90),
        "special_methods": (2, True, 83, "2 of up to 100", True),
        "subclass": ([3, 41], 22.0),
        "generic": ("a", (7, 7.0)),
        "made_again": (["a", "7", "83"], "z"),
        "generic_subclass": (2, 2),
        "class_attributes": (20, 10, 8),
        "dataclass": ("me", 90.0, [7, 83]),
        "module": ("east", (2, 0)),
    }
    assert run.engine == engine


def test_the_state_holds_instances(typed, engine):
    state = typed.run("7 83", engine=engine).state
    assert (type(state["damped"]).__name__, state["damped"].mean) == ("DampedGauge", 22.0)
    assert repr(state["account"]) == "Account(owner='me', balance=90.0, history=[7, 83])"


def test_a_raise_points_at_the_instruction(typed, engine):
    with pytest.raises(aocdsl.RunError) as caught:
        typed.run("1\n  101", engine=engine)
    error = caught.value
    assert error.message == "OverLimit: 101 is over the limit of 100"
    assert (error.line, error.column, error.engine) == (2, 3, engine)


@pytest.mark.parametrize(
    ("state", "action", "result", "expected"),
    [
        ("Bag()", "it.add(n, times=2)", "it.most_common()", [(5, 4), (1, 2)]),
        ("Bag()", "it.add(n)", "[key + 1 for key in it], len(it), it.counts[5]", ([6, 2], 2, 2)),
        ("HalfTyped()", "it.add(n)", "it.total + it.digits()", 13),
        ("Late()", "it.see(n)", "it.last", 5),
    ],
)
@pytest.mark.parametrize("engine", ["vm", "native"])
def test_classes_need_no_annotations(engine, state, action, result, expected):
    loaded = language(f"state it = {state}\non item(n): {action}\nresult answer = {result}", plugins=[UNTYPED])
    assert loaded.run("5 1 5", engine=engine).results["answer"] == expected


@pytest.mark.parametrize(
    ("state", "action", "result", "expected"),
    [("Shared()", "it.see(n)", "list(it.everything)", [5, 1, 5]), ("Ticket()", "it.take()", "it.issued()", 3)],
)
def test_classes_whose_data_outlives_a_run_are_python_objects(state, action, result, expected):
    loaded = language(f"state it = {state}\non item(n): {action}\nresult answer = {result}", plugins=[UNTYPED])
    assert loaded.run("5 1 5", engine="native").results["answer"] == expected
    assert loaded.run("5 1 5", engine="native").results["answer"] == expected * 2


def test_a_misspelt_method_of_an_untyped_class_fails_when_it_is_called():
    loaded = language("state it = Bag()\non item(n): it.most_comon()", plugins=[UNTYPED])
    with pytest.raises(aocdsl.RunError, match="most_comon"):
        loaded.run("1")


def test_an_exception_in_python_is_an_error_at_the_instruction():
    loaded = language("state it = Bag()\non item(n): it.add(n, times='x')", plugins=[UNTYPED])
    with pytest.raises(aocdsl.RunError, match="1:3: TypeError") as caught:
        loaded.run("  4")
    assert isinstance(caught.value.__cause__, TypeError)


def test_a_value_is_not_bent_to_its_declared_type():
    class Halves:
        def half(self, n: int) -> int:
            return n / 2

    loaded = language("state it = Halves()\non item(n): emit(str(it.half(n)))", backends=[Halves])
    assert [loaded.run(text).output for text in "47"] == ["2.0", "3.5"]


def test_side_effects_happen_once():
    sent = []

    class Port:
        def send(self, value):
            sent.append(value)

    declarations = "state port = Port()\nstate xs = [1, 2]\non item(n): port.send(n << 70)"
    run = language(f"{declarations}\nresult a = xs.pop()\nresult b = 1 // 0\nresult c = xs[0]", backends=[Port]).run(
        "1"
    )
    assert run.results["a"] == 2
    with pytest.raises(aocdsl.RunError):
        run.results["b"]
    assert (run.results["c"], sent) == (1, [1 << 70])


@pytest.mark.parametrize(("backend", "times", "skips"), [("Dial", 1000, False), ("DialWithSnapshot", 10**12, True)])
def test_repeat_skips_only_with_a_snapshot(backend, times, skips):
    declarations = f"state it = {backend}()\non item(n): it.turn(n)\non start(body: Block): repeat(body, {times})"
    run = language(declarations, GRAMMAR.replace("item*", "item"), plugins=[UNTYPED]).run("1", timeout=20)
    dial = run.state["it"]
    assert dial.face[0] == -times % 7
    assert (dial.turns < times) == skips


def test_a_backend_can_be_swapped_for_another():
    declarations = "state gauge = Gauge(9)\non item(n): gauge.record(n)\nresult all = gauge.readings"
    assert language(declarations, plugins=[TYPED], backends={"Gauge": "DampedGauge"}).run("8").results["all"] == [2]


@pytest.mark.parametrize("target", ["Gauge = installed_gauges:Gauge", "gauges = installed_gauges"])
def test_entry_points(target, tmp_path, monkeypatch):
    (tmp_path / "installed_gauges.py").write_text(TYPED.read_text())
    (metadata := tmp_path / "gauges-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: gauges\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(f"[aocdsl.backends]\n{target}\n")
    monkeypatch.syspath_prepend(tmp_path)
    loaded = language("state gauge = Gauge(9)\non item(n): gauge.record(n)\nresult mean = gauge.mean")
    del sys.modules["installed_gauges"]
    assert loaded.run("1 2", engine="vm").results["mean"] == 1.5


@pytest.mark.parametrize(("code", "message"), [("\nclass A(:", "SyntaxError"), ("\nimport nope", "ModuleNotFound")])
def test_a_plugin_that_does_not_load(code, message, tmp_path):
    (path := tmp_path / "broken.py").write_text(code)
    with pytest.raises(aocdsl.LanguageError, match=message) as caught:
        language("", plugins=[path])
    assert (caught.value.file, caught.value.line) == (str(path), 2)


LARGE_PLUGIN = """
sieve = [True] * 1000001
for n in range(2, 1001):
    sieve[n * n :: n] = [False] * len(range(n * n, len(sieve), n))
places = {str(n): (n, [n / 2, None]) for n in range(5000)}
text = "ab" * 500000


class Primes:
    def describe(self, n):
        return sieve[n], places[str(n % 5000)], text[n]
"""


def test_large_data_is_fetched_and_not_written_into_c(tmp_path):
    (tmp_path / "primes.py").write_text(LARGE_PLUGIN)
    declarations = "state found = []\non item(n): found.append(Primes().describe(n))\nresult seen = found"
    large = language(declarations, plugins=[tmp_path / "primes.py"])
    run = large.run("999983 999984", engine="native")
    assert run.results["seen"] == [(True, (4983, [2491.5, None]), "b"), (False, (4984, [2492.0, None]), "a")]
    spec = loaded_of(large).spec
    assert len(translate(spec, spec.results).code) < 500_000
