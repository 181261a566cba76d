"""Inputs, and timing whole processes side by side."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
BASELINE = HERE / "baseline"
AOCDSL = Path(sys.executable).with_name("aocdsl")
SCRATCH = tempfile.TemporaryDirectory(prefix="bench-")
SECONDS_FOR_EACH = 3
MOST_ROUNDS = 25
COMPILED = set()


class Sample(NamedTuple):
    seconds: float
    megabytes: float
    answers: list[str]


def make_input(language, seed, scale=1):
    path = Path(SCRATCH.name, f"{language}-{seed}-{scale}.txt")
    if not path.exists():
        with path.open("w") as file:
            options = [language, "--seed", str(seed), "--scale", str(scale)]
            subprocess.run([sys.executable, BASELINE / "make_input.py", *options], stdout=file, check=True)
    return path


def sample(command, cache="warm"):
    """Run a command once. With no cache named, it gets an empty one."""
    folder = Path(SCRATCH.name, cache) if cache else tempfile.mkdtemp(dir=SCRATCH.name)
    began = time.perf_counter()
    process = subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | {"AOCDSL_CACHE_DIR": folder}
    )
    lines = process.stdout.read().splitlines()
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - began
    process.returncode = status
    if status:
        sys.exit(f"failed: {command}")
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


def ours(language, program, *options, warm=True):
    command = [AOCDSL, "run", language, program, *options]
    if warm and language not in COMPILED:
        COMPILED.add(language)
        sample([*command, "--engine", "native"])
    return lambda: sample(command, "warm" if warm else None)


def script(language, program):
    return lambda: sample([sys.executable, BASELINE / f"{language}.py", program])


def python(code, *arguments):
    return lambda: sample([sys.executable, "-c", code, *arguments])


def against_script(language, program, *options, warm=True):
    mine, theirs = best(ours(language, program, *options, warm=warm), script(language, program))
    if mine.answers != theirs.answers:
        sys.exit(f"{language}: aocdsl answered {mine.answers}, and the script {theirs.answers}")
    return mine, theirs
