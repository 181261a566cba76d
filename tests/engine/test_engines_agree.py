"""Random well-typed action code means the same to CPython, to the VM and to native code.

To try more of it, set AOCDSL_TEST_SEEDS to a range such as 100:200.
"""

import builtins
import math
import os
import random
import re

import pytest
from action_writer import Function, pools

import aocdsl

SEEDS = range(*map(int, os.environ.get("AOCDSL_TEST_SEEDS", "0:1").split(":")))
FUNCTIONS_IN_A_FILE = 50
CALLS_OF_A_FUNCTION = 6
FAULTS = (ArithmeticError, LookupError, ValueError, RuntimeError)

# These make the order of evaluation show, and end every loop.
STATES = ["log = [0]", "total = 0", "laps = 0"]
HELPERS = """
def note(n: int) -> int:
    log.append(n)
    return n
def bump() -> int:
    total += 1
    return total
def minus(a: int, b: int = 1) -> int:
    return a - b
def is_tired() -> bool:
    laps += 1
    return laps > 8
""".strip().split("\n")


def functions_of(seed):
    rng = random.Random(seed)
    return {f"case{index}": Function(f"f{index}", rng) for index in range(FUNCTIONS_IN_A_FILE)}


def calls_of(functions, seed):
    rng = random.Random(seed)
    return [(name, each, pools(rng)) for name, each in functions.items() for _ in range(CALLS_OF_A_FUNCTION)]


def language_of(functions):
    lines = [f"param {name} = {values}" for name, values in pools(random.Random(0)).items()]
    lines += [*(f"state {state}" for state in STATES), *HELPERS]
    for name, function in functions.items():
        lines += [*function.lines, f"result {name} = {function.call}, log, total"]
    return aocdsl.loads("start:\n" + "".join(f"//@ {line}\n" for line in lines))


def on_cpython(function, params):
    """What a function gives, or None if it fails."""
    code = "\n".join([*STATES, *HELPERS, *function.lines, f"answer = {function.call}, log, total"])
    namespace = vars(math) | vars(builtins) | params
    try:
        exec(re.sub(r"(?m)^def .*", r"\g<0>\n    global total, laps", code), namespace)
    except Exception as error:
        if isinstance(error, FAULTS) or str(error).startswith("ord() expected"):
            return None
        raise
    return shown(namespace["answer"])


def on_engine(language, name, params, engine):
    """What a result gives, or None if it fails; and the message if it does."""
    try:
        run = language.run("", params, engine, results=[name])
        answer = shown(run.results[name]), None
    except aocdsl.RunError as error:
        assert engine in ("auto", error.engine)
        return None, error.message
    assert engine in ("auto", run.engine)
    return answer


def shown(value):
    """Text that tells 1 from 1.0 and True, 0.0 from -0.0, and one order of a dict from another."""
    if isinstance(value, tuple | list):
        return f"{type(value).__name__}({', '.join(map(shown, value))})"
    return f"set({sorted(value)})" if isinstance(value, set) else repr(value)


def report(function, **outcomes):
    return "\n".join([*function.lines, function.call, *(f"{name}: {each}" for name, each in outcomes.items()), ""])


@pytest.mark.parametrize("seed", range(4 * SEEDS.start, 4 * SEEDS.stop))  # These need no compiler.
def test_the_vm_agrees_with_cpython(seed):
    functions = functions_of(seed)
    calls = calls_of(functions, seed)
    language, differences, failures = language_of(functions), [], 0
    for name, function, params in calls:
        expected, (value, message) = on_cpython(function, params), on_engine(language, name, params, "vm")
        failures += expected is None
        if value != expected or re.match(r"(?!KeyError)\w+Error\b", message or ""):
            differences.append(report(function, params=params, cpython=expected, vm=value or message))
    assert not differences, "\n".join(differences)
    assert 0 < failures < len(calls) / 2


@pytest.mark.parametrize("seed", SEEDS)
def test_native_code_agrees_with_the_vm(seed, real_flags):
    functions = functions_of(seed)
    language, differences = language_of(functions), []
    for name, function, params in calls_of(functions, seed):
        expected, outcome = (on_engine(language, name, params, engine) for engine in ("vm", "native"))
        if outcome != expected:
            differences.append(report(function, params=params, vm=expected, native=outcome))
    assert not differences, "\n".join(differences)
