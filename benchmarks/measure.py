"""Inputs, timing whole processes side by side, and printing tables."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from functools import cache
from itertools import count, zip_longest
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import beside

HERE = Path(beside.CHECKOUT, "benchmarks") if beside.CHECKOUT else Path(__file__).parent
ROOT, PROGRAMS = HERE.parent, HERE / "programs"
AOCDSL, PYPY = Path(sys.executable).with_name("aocdsl"), shutil.which("pypy3")
SCRATCH = tempfile.TemporaryDirectory(prefix="bench-")
SECONDS_FOR_EACH = 1.2
MOST_ROUNDS = 15
EDITS = count()
LONG_START = """//@ state cells = {}
//@ state log = []
//@ result sum = sum(cells.values()) + len(log)
%import common (INT, CNAME, WS)
%ignore WS
start: statement*
?statement: """
LONG_PIECE = """
op{n}: "op{n}x" CNAME INT
//@ def f{n}(name, count):
//@     old = cells.get(name, {n})
//@     for i in range(count % {rounds}):
//@         old = (old * {n} + i) % 1009 if old > {rounds} else old + len(name)
//@     if old % {rounds} == 0: log.append(f"{{name}}:{{old}}")
//@     return old + (f{half}(name, count // 2) if count else 0)
//@ on op{n}(name, count):
//@     cells[name] = f{n}(name, count)
"""


class Failed(Exception):
    pass


class Sample(NamedTuple):
    seconds: float
    megabytes: float
    answers: list[str]


def scratch(name, text):
    path = Path(SCRATCH.name, name)
    path.write_text(text)
    return path


def file_of(language):
    """A puzzle's language file, or a bundled one."""
    paths = (folder / f"{language}.lark" for folder in (HERE / "puzzles", PROGRAMS, ROOT / "grammars"))
    if found := next(filter(Path.exists, paths), None):
        return found
    raise Failed(f"there is no language called {language}")


def script_of(language):
    puzzle = HERE / "puzzles" / f"{language}.py"
    return puzzle if puzzle.exists() else HERE / "baseline" / f"{language}.py"


@cache
def make_input(language, seed, scale=1):
    maker = script_of(language).with_name("make_input.py")
    command = [sys.executable, maker, language, "--seed", str(seed), "--scale", str(scale)]
    path = Path(SCRATCH.name, f"{language}-{seed}-{scale}.txt")
    with path.open("w") as file:
        subprocess.run(command, stdout=file, check=True)
    return path


def edited(path, comment):
    """A copy of a file that has never been run."""
    return scratch(path.name, f"{path.read_text()}\n{comment} edit {next(EDITS)}\n")


def with_new_result(path):
    """A copy of a file whose last result has new code, and the same value."""
    before, _, last = path.read_text().rpartition("//@ result ")
    declaration, _, after = last.partition("\n")
    name, _, value = declaration.partition("=")
    code = f"({value.partition('#')[0]}) if len(source) + {next(EDITS)} else fail('')"
    return scratch(path.name, f"{before}//@ result {name}= {code}\n{after}")


def with_new_def(path):
    """A copy of a file whose last def of several lines, or else action, has new code, and the same effect."""
    text = path.read_text()
    header = max(re.finditer(r"(?m)^//@ (def|on) .*:\n", text), key=lambda each: (each[1] == "def", each.start()))
    line = f"//@     if len(source) == -{next(EDITS) + 1}: fail('')\n"
    return scratch(path.name, text[: header.end()] + line + text[header.end() :])


def long_language(lines):
    """A language of that many lines, with a rule, a def and an action in every ten."""
    numbers = range(lines // 10)
    pieces = [LONG_PIECE.format(n=n, half=n // 2, rounds=n % 7 + 2) for n in numbers]
    return scratch(f"long{lines}.lark", LONG_START + " | ".join(f"op{n}" for n in numbers) + "".join(pieces))


def sample(command, is_cache_empty=False, may_leave_compiler=False):
    """Run a command once. No compiler is at work afterwards, to disturb the next."""
    folder = tempfile.mkdtemp(dir=SCRATCH.name) if is_cache_empty else Path(SCRATCH.name, "cache")
    environment = os.environ | {"AOCDSL_CACHE_DIR": str(folder), "AOCDSL_BACKGROUND": f"{may_leave_compiler:d}"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    began = time.perf_counter()
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, env=environment)
    lines = process.stdout.read().splitlines()
    _, process.returncode, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - began
    while may_leave_compiler and (time.sleep(0.5) or any(Path(folder).glob("*.lock"))):
        pass
    if process.returncode:
        raise Failed(" ".join(map(str, command)))
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return Sample(seconds, peak, [line.rpartition(": ")[2] for line in lines])


def best(*runs):
    """The quickest sample of each run. They take turns, so that a busy moment falls on all of them."""
    samples = [[run()] for run in runs]
    for round_ in range(1, MOST_ROUNDS):
        for run, taken in zip(runs, samples, strict=True):
            if round_ * taken[0].seconds < SECONDS_FOR_EACH:
                taken.append(run())
    return [min(taken) for taken in samples]


def agreeing(*runs):
    samples = best(*runs)
    if any(each.answers != samples[0].answers for each in samples):
        raise Failed(f"the answers differ: {[each.answers for each in samples]}")
    return samples


def ours(language, program, *options, **settings):
    return lambda: sample([AOCDSL, "run", file_of(language), program, *options], **settings)


def warm(language, program, *options, **settings):
    build(language)
    return ours(language, program, *options, **settings)


@cache
def build(language):
    """The run that compiles a language, once the grammar's tables and the runtime are in the cache."""
    _build_runtime()
    is_puzzle = file_of(language).parent.name == "puzzles"
    program = make_input(language, 1) if is_puzzle else ROOT / "examples" / f"{language}.txt"
    program = program if program.exists() else scratch("one.txt", "1")
    sample([AOCDSL, "parse", file_of(language), program])
    return ours(language, program, "--engine", "native")()


@cache
def _build_runtime():
    """The first language in a cache is compiled whole, and the second has the runtime compiled for all."""
    for _ in range(2):
        language = scratch("first.lark", f'start: "a"\n//@ result number = {next(EDITS)}\n')
        sample([AOCDSL, "run", language, scratch("a.txt", "a"), "--engine", "native"])


def script(path, *arguments, interpreter=sys.executable):
    """One that takes long is run only once, however many tables it is in."""
    command = (interpreter, path, *arguments)

    def run():
        taken = _long_samples.get(command) or sample(command)
        if taken.seconds > 5 * SECONDS_FOR_EACH:
            _long_samples[command] = taken
        return taken

    return run


_long_samples = {}


def python(code, *arguments):
    return lambda: sample([sys.executable, "-c", code, *arguments])


class Table:
    """A Markdown table, printed row by row. A ratio is given as a float, and gets a mean if the table has a `mean`."""

    earlier = None  # If there is one, each time is followed by its ratio to that commit's.

    def __init__(self, title, *columns):
        self.rows = []
        if beside.CHECKOUT:
            return
        print(f"\n### {title}\n")
        self._print(columns)
        self._print(["---"] * len(columns))

    def row(self, *cells):
        self.rows.append(cells)
        if beside.CHECKOUT:
            return beside.report(cells[0], [getattr(cell, "seconds", None) for cell in cells])
        before = self.earlier.seconds(cells[0]) if self.earlier else []
        self._print(f"{cell} ({cell.seconds / old:.2f})" if old else cell for cell, old in zip_longest(cells, before))

    def mean(self):
        if beside.CHECKOUT:
            return
        columns = list(zip(*self.rows, strict=True))[1:]
        self._print(["geometric mean", *(geometric_mean(each) if type(each[0]) is float else "" for each in columns)])

    @staticmethod
    def _print(cells):
        texts = (f"{cell:.{1 if cell >= 3 else 2}f}" if type(cell) is float else cell for cell in cells)
        print(f"| {' | '.join(texts)} |", flush=True)


class Time(str):
    seconds = None


def ms(seconds):
    time = Time(f"{seconds * 1000:,.{0 if seconds > 0.1 else 1 if seconds > 0.003 else 2}f} ms")
    time.seconds = seconds
    return time


def ns(seconds):
    time = Time(f"{seconds * 1e9:,.0f} ns")
    time.seconds = seconds
    return time


def mb(measured):
    return f"{measured.megabytes:.0f} MB"
