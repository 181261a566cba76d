"""Which functions count towards the depth. Every cycle of calls must pass through one that does."""

import ast

import pytest

from aocdsl.language.recursion import recursive_functions
from aocdsl.language.syntax_trees import all_nodes


@pytest.mark.parametrize(
    ("members", "counted"),
    [
        (["def a(s): return s.b()", "def b(s): return max(s.x, 1)"], ""),
        (["def __init__(s): s.x = set()", "def a(s): return C()"], ""),
        (["@property", "def a(s): return s.b()", "def b(s): return s.x"], ""),
        (["def a(s): return s.b()", "def b(s): return s.a()"], "a b"),
        (["def __init__(s): s.a()", "def a(s): return C()"], "__init__ a"),
        (["def a(s): return s.b()", "def b(s): return getattr(s, 'a')()"], "a b"),
        (["def a(s): return max([s], key=C.a)"], "a"),
        (["def a(s, len): return len(s, len)"], "a"),
        (["f: object", "def a(s): return s.f(s)"], "a"),
        (["@property", "def a(s): return s.a"], "a"),
        (["@property", "def a(s): return s.b()", "def b(s): return s.a"], "a"),
        (["def __add__(s, o): return o + s"], "__add__"),
        (["def __init__(s): D()", "class D(C):", "    def __init__(s): super().__init__()"], "__init__"),
    ],
)
def test_the_methods_that_are_counted(members, counted):
    statements = ast.parse("\n    ".join(["class C:", *members])).body
    assert sorted(each.name for each in recursive_functions(all_nodes(statements), statements, [])) == counted.split()
