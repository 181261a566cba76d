"""Native code does not run a file whose annotations would fail on the VM."""

import ast
import sys

import pytest

from aocdsl.compiler.modules.annotations import first_failing

FAILING = [
    "def f(x: Node): pass\nclass Node: pass",
    "class Node:\n def link(self) -> Node: pass",
    "class Node:\n after: list[Node]",
    "def f():\n def g(x: List[int]): pass\nf()",
    "if True:\n x: Missing = 1",
    "x: 'Node' | None = None",
]
SOUND = [
    "class Node: pass\ndef f(x: Node | None, *y: 'Later') -> list[Node]: pass",
    "from __future__ import annotations\nclass Node:\n after: Node",
    "def f():\n x: Missing = 1\n def g(y: Node): pass\nclass Node: pass\nf()",
    "class Tree:\n class Node: pass\n root: Node",
]


@pytest.mark.parametrize("source", [*FAILING, *SOUND])
def test_an_annotation_is_found_just_if_python_fails_on_it(source):
    try:
        exec(source, {})
        fails = False
    except (NameError, TypeError):
        fails = True
    assert fails == (source in FAILING and sys.version_info < (3, 14))
    assert bool(first_failing(ast.parse(source).body, ("int", "list").__contains__)) == fails
