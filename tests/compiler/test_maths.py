"""Native code calls the maths functions that CPython calls, whichever compiler builds it."""

import math
import os
import shutil
import subprocess
from importlib.util import find_spec

import pytest

import aocdsl
from aocdsl.api import loaded_of
from aocdsl.compiler.translate import translate
from aocdsl.compiler.typed.primitives import LIBM_BINARY, LIBM_UNARY
from aocdsl.native.toolchain.compilers import ZIG

EXPRESSION = """[
    (sin(x), cos(x), tan(x), exp(x), log(x), log2(x), log10(x), asin(x / 7), acos(x / 7), atan(x), tanh(x), atan2(x, 3),
     fmod(99, x), 99 % x, 99 // x, x**1.7, pow(x, 0.3), abs(complex(x, 1)), sin(0.8028514559173916), f"{x:.3e}")
    for x in map(radians, range(1, 360))]""".replace("\n", "")
NAMES = "acos, asin, atan, atan2, cos, exp, fmod, log, log2, log10, pow, radians, sin, tan, tanh"
LANGUAGE = f"//@ from math import {NAMES}\n//@ result values = {EXPRESSION}\nstart:"


@pytest.mark.parametrize("compiler", ["gcc", "clang", "ziglang"])
def test_each_digit_is_cpythons(compiler, monkeypatch, real_flags, tmp_path):
    if not (find_spec(compiler) if compiler == "ziglang" else shutil.which(compiler)):
        pytest.skip(f"{compiler} is not installed")
    if compiler != "gcc" and "-fsanitize" in os.environ["AOCDSL_CFLAGS"]:
        pytest.skip("the sanitizers' library is gcc's")
    monkeypatch.setenv("CC", subprocess.list2cmdline(ZIG) if compiler == "ziglang" else compiler)
    monkeypatch.setenv("AOCDSL_CACHE_DIR", str(tmp_path))
    assert aocdsl.loads(LANGUAGE).run("", engine="native").results["values"] == eval(EXPRESSION, dict(vars(math)))


@pytest.mark.parametrize("compiler", ["gcc", "x86_64-w64-mingw32-gcc"])
def test_no_inexact_function_is_left_to_the_linker(compiler, tmp_path):
    """MinGW and ziglang would link their own."""
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    spec = loaded_of(aocdsl.loads(LANGUAGE)).spec
    code = translate(spec, spec.results).code
    subprocess.run([compiler, "-c", "-w", "-o", tmp_path / "o", "-xc", "-"], input=code, text=True, check=True)
    linked = set(subprocess.check_output(["nm", "-u", tmp_path / "o"], text=True).split())
    assert "memcpy" in linked and not linked & {"sin", "cos", *LIBM_UNARY, *LIBM_BINARY}
