"""The bundled languages, against answers that were worked out without them."""

import cmath
import itertools
import math
import random
import re
import tomllib
from functools import cache

import pytest
from helpers import EXAMPLES, GRAMMARS, ROOT

import aocdsl

CASES = ROOT / "tests" / "cases"
PRIMES = [n for n in range(2, 50) if all(n % d for d in range(2, n))]

# The first ten are what plain Python solutions print.
SAMPLES = {
    "dance": {"part1": "angmkohdbliefpcj", "part2": "pnidlfcbgakomhej"},
    "disk": {"part1": 8258, "part2": 1097},
    "firewall": {"part1": 1516, "part2": 1174102},
    "generators": {"part1": 602, "part2": 271},
    "graph": {"part1": 15, "part2": 12},
    "hex": {"part1": 34, "part2": 35},
    "knot": {"part1": 52212, "part2": "3737a1f0bb25102477e340a8671738cf"},
    "screen": {"part1": 125, "part2": "ZGARUUSOFE"},
    "stream": {"part1": 27, "part2": 34},
    "traps": {"part1": 1989, "part2": 20007784},
    "assembunny": {"register_a": 6765 + 1},
    "brainfuck": {"output": "ABCDEFGHIJKLMNOPQRSTUVWXYZ\n"},
    "calc": {"output": "fib(15) = 610\nroot(144) = 12\n2 + 3 * 4 ^ 2 = 50\n"},
    "crates": {"part1": "SLOK", "part2": "SLRK"},
    "duet": {"part1": 3**10 % 101, "part2": 10 + sum(3**n % 101 % 2 for n in range(1, 11))},
    "gcode": {"filament": 17.965, "bounds": [100, 100, 0.2, 130, 130, 0.6], "layers": 3},
    "intcode": {"outputs": PRIMES},
    "lisp": {"output": f"1\n(+ x x)\n5\n{math.factorial(25)}\n"},
    "lox": {"output": "Rush instance\nJob instance\nJob instance\n42\n"},
    "logo": {"position": [0, 0], "heading": 30, "drawn": 3 * 4**3 * 10},
}
LIGHTER_ON_THE_VM = {
    "generators": ({"pairs": 200_000, "picky_pairs": 40_000}, {"part1": 3, "part2": 5}),
    "traps": ({}, {"part1": 1989}),
}
OPTIMISED = {"calc", "generators"}  # One needs a tree. The other acts as it parses, and is too slow at -O0.

load = cache(aocdsl.load)


@pytest.fixture
def bundled(request):
    """Load a language to run its sample or a case, which may be what compiles it."""

    def bundled(name):
        if name in OPTIMISED:
            request.getfixturevalue("real_flags")
        return load(name)

    return bundled


def answers(language, program, engine, names, params=None):
    """The named results, with `output` as one of them."""
    results = [name for name in names if name != "output"]
    run = language.run(program, params, engine, results=results or None, timeout=60)
    found = {name: run.output if name == "output" else run.results[name] for name in names}
    assert run.engine == engine
    return found


def test_every_bundled_language_has_a_sample():
    assert sorted(SAMPLES) == sorted(path.stem for path in GRAMMARS.glob("*.lark"))


@pytest.mark.parametrize("name", SAMPLES)
def test_sample(name, engine, bundled):
    params, wanted = LIGHTER_ON_THE_VM[name] if engine == "vm" and name in LIGHTER_ON_THE_VM else ({}, SAMPLES[name])
    assert answers(bundled(name), (EXAMPLES / f"{name}.txt").read_bytes(), engine, wanted, params) == wanted


def cases():
    for path in sorted(CASES.glob("*.toml")):
        for number, case in enumerate(tomllib.loads(path.read_text(encoding="utf-8"))["cases"], 1):
            for engine in ["native"] if case.get("slow") else ["vm", "native"]:
                yield pytest.param(case, engine, id=f"{path.stem}-{number}-{case['language']}-{engine}")


@pytest.mark.parametrize(("case", "engine"), list(cases()))
def test_case(case, engine, bundled):
    language, program = bundled(case["language"]), case["program"].encode(case.get("encoding", "utf-8"))
    if "error_line" in case:
        with pytest.raises(aocdsl.ProgramError) as refusal:
            language.run(program, case.get("set"), engine, timeout=60)
        assert (refusal.value.file, refusal.value.line) == ("<program>", case["error_line"])
        assert refusal.value.engine in (engine, None)  # A saved web page is refused before any engine sees it.
        return
    for name, reason in case.get("refused", {}).items():
        with pytest.raises(aocdsl.ProgramError, match=re.escape(reason)) as refusal:
            answers(language, program, engine, [name], case.get("set"))
        assert (refusal.value.file, refusal.value.line, refusal.value.engine) == ("<program>", case["line"], engine)
    if "results" in case or "refused" not in case:
        wanted = case.get("results") or {"output": case["output"]}
        assert answers(language, program, engine, wanted, case.get("set")) == wanted


def rewriting_assembunny(code, most_steps):
    """Register a, from an interpreter that really rewrites its code; None if the run is long."""
    code, registers, pc = [list(line) for line in code], dict.fromkeys("abcd", 0), 0
    for _ in range(most_steps):
        if not 0 <= pc < len(code):
            return registers["a"]
        op, *operands = code[pc]
        x, y = registers.get(operands[0], operands[0]), registers.get(operands[-1], operands[-1])
        if op == "tgl" and 0 <= pc + x < len(code):
            code[pc + x][0] = {"inc": "dec", "dec": "inc", "tgl": "inc", "jnz": "cpy", "cpy": "jnz"}[code[pc + x][0]]
        elif op in ("cpy", "inc", "dec") and operands[-1] in registers:
            registers[operands[-1]] = x + {"cpy": 0, "inc": 1, "dec": -1}[op]
        pc += y if op == "jnz" and x else 1
    return None


def test_assembunny_toggles_as_if_it_rewrote_the_code(engine):
    rng, arity, compared = random.Random(1), {"cpy": 2, "jnz": 2, "inc": 1, "dec": 1, "tgl": 1}, 0
    for _ in range(300):
        ops = rng.choices(list(arity), k=8)
        code = [(op, *rng.choices(["a", "a", "a", "b", -3, -1, 0, 1, 2], k=arity[op])) for op in ops]
        if (wanted := rewriting_assembunny(code, 200)) is not None:
            program = "\n".join(" ".join(map(str, line)) for line in code)
            assert answers(load("assembunny"), program, engine, ["register_a"]) == {"register_a": wanted}, program
            compared += 1
    assert compared > 150


def test_brainfuck_writes_before_it_ends(engine):
    pieces = []
    with pytest.raises(aocdsl.LimitError):
        load("brainfuck").run(",.[]", {"input": "x"}, engine, max_steps=1000, on_output=pieces.append)
    assert pieces == ["x"]


@pytest.mark.parametrize(
    "program",
    [
        'to down :n local "x if :n = 0 [print "done stop] down :n - 1 end down 60000',
        'to down :n if :n > 0 [run (list "down :n - 1) stop] print "done end down 60000',
        'to a :n op ifelse :n = 0 ["done] [b :n - 1] end to b :m op invoke "a :m end print a 60000',
    ],
    ids=["last", "before stop", "output"],
)
def test_a_tail_call_in_logo_takes_no_room(program, engine):
    limit = {"max_memory": 1 << 20} if engine == "native" else {}  # The VM's measure of memory is too coarse.
    run = load("logo").run(program, engine=engine, **limit)
    assert (run.output, run.engine) == ("done\n", engine)


def test_logo_reads_lines(engine):
    run = load("logo").run("show readlist show readword show readword", engine=engine, input="a [b]\nc d\n")
    assert (run.output, run.engine) == ("[a [b]]\nc d\n[]\n", engine)


def test_logo_in_the_repl_takes_back_a_definition_and_a_change_to_an_array():
    session = aocdsl.Session("logo")
    for entry in ['make "job [f 2] make "a {1}', "to f :n", "fd :n", "end", "run :job", "setitem 1 :a 9"]:
        session.feed(entry)
    for entry in [":undo", ":undo", ":undo", "to f :n bk :n * item 1 :a end", "repeat 2", " :job"]:
        session.feed(entry)
    assert session.results["position"] == [0, -4]


def head_path(text):
    """Every point that a printer's head passes, with arcs cut into a thousand chords."""
    x = y = z = 0.0
    is_relative = False
    yield x, y, z
    for line in text.upper().splitlines():
        if not (found := re.match(r"(?:N\d+ )?G(\d+)([^;*]*)", line)):
            continue
        code, words = int(found[1]), {key: float(value) for key, value in re.findall(r"(\w)([-+.\d]+)", found[2])}
        start, low = complex(x, y), z
        if code in (90, 91):
            is_relative = code == 91
        elif code == 28:
            x, y, z = 0, 0, z if "X" in found[2] else 0
        elif code <= 3:
            old = {"X": x, "Y": y, "Z": z}
            x, y, z = (words[key] + old[key] * is_relative if key in words else old[key] for key in old)
        if code in (2, 3):
            end, turn = complex(x, y), 1 if code == 3 else -1
            if "R" in words:
                sweep = turn * 2 * math.asin(abs(end - start) / 2 / words["R"]) % (turn * math.tau)
                centre = start - (end - start) / (cmath.rect(1, sweep) - 1)
            else:
                centre = start + complex(words["I"], words["J"])
                sweep = cmath.phase((end - centre) / (start - centre)) % (turn * math.tau) or turn * math.tau
            for part in range(1000):
                point = centre + (start - centre) * cmath.rect(1, sweep * part / 1000)
                yield point.real, point.imag, low + (z - low) * part / 1000
        yield x, y, z


@pytest.mark.parametrize("path", [CASES / "washer.gcode", EXAMPLES / "gcode.txt"], ids=["washer", "tray"])
def test_gcode_travel_is_the_length_of_the_heads_path(path, engine):
    program = path.read_text().replace("{machine_depth}", "220")
    wanted = sum(itertools.starmap(math.dist, itertools.pairwise(head_path(program))))
    assert answers(load("gcode"), program, engine, ["travel"]) == {"travel": pytest.approx(wanted, abs=1e-3)}


def test_gcode_as_slicers_write_it(engine):
    wanted = {
        "filament": pytest.approx(6 + 3.1 + 2.1 + 4 * 0.47),
        "bounds": [10.1, 20, 0.2, 110, 110, 0.6],
        "layers": 3,
    }
    assert answers(load("gcode"), (CASES / "washer.gcode").read_bytes(), engine, wanted) == wanted


def test_an_endless_gcode_loop_ends_at_a_limit(engine):
    with pytest.raises(aocdsl.LimitError):
        load("gcode").run("o1 while [1]\nG91 G0 X1\no1 endwhile", engine=engine, max_steps=10_000)


@pytest.mark.parametrize("engine", ["native"])
def test_gcode_keeps_no_more_of_a_longer_file(engine):
    program = "o1 sub\no1 endsub\no1 call\nM83\n" + "G1 X1 E1\nG1 X0 E1\n" * 500_000
    run = load("gcode").run(program, engine=engine, max_memory=16 << 20)
    assert (run.results["filament"], run.results["bounds"], run.engine) == (10**6, [0, 0, 0, 1, 0, 0], engine)


def test_a_sparse_grid_makes_the_screen_a_billion_wide(engine):
    screen = aocdsl.load("screen", plugins=[EXAMPLES / "sparse_grid.py"], backends={"Grid": "SparseGrid"})
    sample, wide = (EXAMPLES / "screen.txt").read_text(), {"width": 10**9}
    assert answers(screen, sample, engine, ["part1", "part2"]) == SAMPLES["screen"]
    program = "rect 1000000000x5\nrotate column x=7 by 1\nrotate row y=0 by 999999999\nrect 7x1"
    assert answers(screen, program, engine, ["part1"], wide) == {"part1": 5 * 10**9 + 1}
