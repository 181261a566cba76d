"""Which products need a guard. A wrong no would let one operation take any amount of memory."""

import ast

import pytest
from vm_support import file_of

import aocdsl
from aocdsl.api import loaded_of
from aocdsl.language.syntax_trees import all_nodes
from aocdsl.vm.bulk import Bulk, may_repeat

GRAMMAR = "start: item*\nitem: INT WORD\n"


def is_guarded(code):
    """For the product whose right side is `n`."""
    spec = loaded_of(aocdsl.loads(file_of(f"n = 10**12\n{code}", GRAMMAR), trust=True)).spec
    nodes = all_nodes([*spec.module.statements, *spec.module.running, *spec.module.results.values()])
    (product,) = (each for each in nodes if isinstance(each, ast.BinOp) and getattr(each.right, "id", "") == "n")
    bulk = Bulk(spec)
    return may_repeat(bulk.kinds(product.left), bulk.kinds(product.right))


CLASS = "class A:\n  def __init__(self, x): self.x = x\n  def f(self): return self.x * n\n"
DATA = "from dataclasses import dataclass, replace\n@dataclass\nclass D:\n  x: int\n  def f(self): return self.x * n\n"
# Each is safe with a number for `$`, and must be guarded with a list.
FLOWS = [
    "x = $\nx * n",
    "x = 1\ndef f():\n  global x\n  x = $\nx * n",
    "def f(x): return x * n\nf(1), f($)",
    "def f(y, x=1): return x * n\nf(1, x=$)",
    "def f(x=$): return x * n\nf()",
    "def f(y, x): return x * n\nf(*[$, $])",
    "def f(): return $\nf() * n",
    "def f(): yield $\nfor x in f(): x * n",
    "a = []\nb = a\nb.append($)\na[0] * n",
    "a = [[1]]\ndef f(row): row[0] = $\nf(a[0])\na[0][0] * n",
    "a = [1]\na += [$]\na.pop() * n",
    "a = [1]\na[:] = [$]\nmax(a) * n",
    "a = [1]\na.extend([$])\nfor i, x in enumerate(a): x * n",
    "from heapq import heappush\na = []\nheappush(a, $)\na[0] * n",
    "d = {1: 2}\nd[3] = $\nd.get(3) * n",
    "d = {1: 2}\nd.get(3, $) * n",
    "d = {'a': $, 'b': 'text'}\nd['a'] * n",
    "d = {'a': 1}\ne = d\ne['a'] = $\nd['a'] * n",
    "d = {'a': 1}\nd['a'] *= $\nd['a'] * n",
    "d = {'a': 1}\nd |= {'a': $}\nd['a'] * n",
    "y, x = 1, $\nx * n",
    "y, *x = 1, $\nx[0] * n",
    "(0 or $) * n",
    "x = $\n(x + x) * n",
    "x = $\n(2 * x) * n",
    "state x = 0\non item(a, b): x = $\nresult r = x * n",
    f"{CLASS}A($)",
    f"{CLASS}A(1).x = $",
    f"{CLASS}class B(A): pass\nB($)",
    f"{CLASS}class B(A):\n  def __init__(self): super().__init__($)\nB()",
    "class A:\n  x = $\nA.x * n",
    "class A:\n  @property\n  def x(self): return $\nA().x * n",
    "from typing import NamedTuple\nclass P(NamedTuple):\n  x: int\nP($).x * n",
]


@pytest.mark.parametrize("code", FLOWS)
def test_values_are_followed(code):
    assert not is_guarded(code.replace("$", "7"))
    assert is_guarded(code.replace("$", "[7]"))


@pytest.mark.parametrize(
    "code",
    [
        "on item(a, b): b * n",
        "on item(a: str, b): a * n",
        "param p = 'a'\np * n",
        "def f(x): return x * n\nf(1), list(map(f, 'a'))",
        "def f(x): return x * n",
        "def f(*x): return x * n\nf(1)",
        "def f(x): return x * n\nf(1), f(**{'x': 'a'})",
        "f = lambda x: x * n",
        "d = {'a': [7]}\nfor x in d.values(): x * n",
        "d = {'a': 1}\nfor x in d: x * n",
        "d, k = {'a': [7]}, 'a'\nd[k] * n",
        "d, k = {'a': 1}, 'a'\nd[k] = [7]\nd['a'] * n",
        "d = {'a': [7]}\ne = {k.upper(): v for k, v in d.items()}\ne['A'] * n",
        "d = {'a': 1}\nd.update(a=[7])\nd['a'] * n",
        "d = {'a': 1}\nd.update({'a': [7]})\nd['a'] * n",
        "d = {'a': {'b': [7]}}\nd['a']['b'] * n",
        "d = {'a': [[7]]}\nd['a'][0] * n",
        "dict(a=[7])['a'] * n",
        "'abc'[0] * n",
        "x = 1\nfor x in 'a'.split(): x * n",
        "x = 1\nmatch 'a':\n  case x: x * n",
        "x = 1\nfrom string import digits as x\nx * n",
        "def twice(f): return lambda: 'a'\n@twice\ndef f(): return 1\nf() * n",
        "def f(max): return max(1, 2) * n\nf(print)",
        f"{CLASS}A(1), list(map(A, 'a'))",
        f"{CLASS}setattr(A(1), 'x', 'a')",
        f"{CLASS}type(A(1))('a')",
        f"{CLASS}A.__init__(A(1), 'a')",
        f"{DATA}replace(D(1), x='a')",
        "class A:\n  def f(self, x): return x * n\nA().f(1), A.f(A(), 'a')",
        "class L(list):\n  def f(self): return self * n\nL().f()",
        "class L(list): pass\nL('a')[0] * n",
    ],
)
def test_what_cannot_be_followed_is_guarded(code):
    assert is_guarded(code)


def test_a_token_that_is_a_number_needs_no_guard():
    assert not is_guarded("on item(a, b): a * n")
