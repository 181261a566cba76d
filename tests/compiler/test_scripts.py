"""Ordinary Python prints in native code what it prints under CPython. Each script in `scripts/` is one compile."""

import subprocess
import sys
from pathlib import Path

import pytest

import aocdsl

SCRIPTS = sorted((Path(__file__).parent / "scripts").glob("*.py"))


def as_language(source):
    code = "".join(f"//@ {line}\n" for line in source.splitlines())
    return aocdsl.loads(f'{code}start: "go"\n', trust=True)


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
def test_a_script_prints_what_cpython_prints(script):
    wanted = subprocess.run([sys.executable, "-P", script], capture_output=True, encoding="utf-8", check=True).stdout
    run = as_language(script.read_text(encoding="utf-8")).run("go", engine="native")
    assert run.output.splitlines() == wanted.splitlines()


# It stands here, since the tools that read `scripts/` go by Python 3.11.
NEWER_SYNTAX = """
from typing import cast
type Pair[T] = tuple[T, T]
T = "hidden"
def first[T: (int, str), *Ts, **P](items: list[T]) -> T:
    type Local = list[T]
    return cast(T, items[0])
class Box[T = int]:
    def __init__(self, item: T): self.item = item
    def get[U](self) -> Pair[T]: return cast(Pair[U], (self.item, cast(T, 0)))
class Crate[T](Box[T]): pass
print(first([1]), Box[int](3).get(), Crate("a").get(), T)
try: int("x")
except KeyError, ValueError: print("no parentheses")
table = {"a": 1}
print(f"{table["a"]:{"0"}>{3}} {f"{table["a"]=}"} {"\\n".join("ab")}")
template = t"a {table["a"] + 1!r:>{3}}{T=} b" t"c"
print(template, template.strings, template.values)
"""


@pytest.mark.skipif(sys.version_info < (3, 14), reason="the syntax is Python 3.14's")
def test_newer_syntax_compiles():
    wanted = subprocess.run([sys.executable, "-c", NEWER_SYNTAX], capture_output=True, text=True, check=True).stdout
    assert as_language(NEWER_SYNTAX).run("go", engine="native").output == wanted
