"""The operations on Python's values that native code does for itself must give what CPython gives."""

import operator
from collections import defaultdict
from math import inf, nan
from types import ModuleType, SimpleNamespace

import pytest

import aocdsl

OPERATORS = {"lt": "<", "le": "<=", "eq": "==", "ne": "!=", "gt": ">", "ge": ">="}
OPERATORS |= {"add": "+", "sub": "-", "mul": "*", "truediv": "/"}
LANGUAGE = """
//@ param x: object = None
//@ param y: object = None
start: WORD
//@ on start(word):
{}
//@   if word == "spread": return x(*[y, word, None]), x(*[[y]]), x(*y), x(*[y] * 20)
//@   if word == "twice": return x["key"] if "key" in x and y() is None else None
//@   if word == "member": return x.twice(y)
//@   if word == "unpack": return [(second, first) for first, second in [x]][0]
//@   return x[word] if word in x else None
%import common.WORD
"""
NUMBERS = [0, -3, 7, 2**53, 2**53 + 1, -(2**53) - 1, 2**61 - 1, 2**70, True, 0.0, -0.0, 2.5, 2.0**53, 1e308, inf, nan]


@pytest.fixture(scope="module")
def compiled():
    lines = (f'//@   if word == "{name}": return x {sign} y' for name, sign in OPERATORS.items())
    language = aocdsl.loads(LANGUAGE.format("\n".join(lines)))
    return lambda text: language.compile(text, engine="native")


def outcome(work, **operands):
    try:
        return repr(work(**operands))
    except (ZeroDivisionError, aocdsl.RunError):
        return "fails"


@pytest.mark.parametrize("name", OPERATORS)
def test_ints_and_floats_mixed(compiled, name):
    ours, pairs = compiled(name), [{"x": x, "y": y} for x in NUMBERS for y in NUMBERS]
    wanted = [outcome(lambda x, y: getattr(operator, name)(x, y), **pair) for pair in pairs]
    assert [outcome(ours, **pair) for pair in pairs] == wanted


def test_an_item_of_any_mapping(compiled):
    class Shouting(dict):
        def __getitem__(self, key):
            return super().__getitem__(key).upper()

    item = compiled("key")
    texts = ["", "seven77", "eight888", "é", "\udc80", "a\0b"]
    assert [item(x={"key": text}) for text in texts] == texts
    assert [item(x=each) for each in ({}, Shouting(key="a"), defaultdict(int), {"".join("key"): 1})] == [
        None,
        "A",
        None,
        1,
    ]


def test_an_item_is_looked_up_again_once_python_has_run(compiled):
    record, item = {"key": [1]}, compiled("key")
    assert compiled("twice")(x=record, y=lambda: record.update(key=[2])) == [2]
    assert item(x=record) == [2]
    record["key"] = [3]
    assert item(x=record) == [3]


def test_a_starred_call(compiled):
    wanted = (("ab", "spread", None), (["ab"],), ("a", "b"), ("ab",) * 20)
    assert compiled("spread")(x=lambda *values: values, y="ab") == wanted


def test_a_function_of_a_module_is_found_anew_at_each_call(compiled):
    module, member = ModuleType("module"), compiled("member")
    module.__getattr__ = lambda name: lambda value: name
    assert member(x=module, y=1) == "twice"
    module.twice = lambda value: 2 * value
    assert [member(x=each, y=4) for each in (module, SimpleNamespace(twice=str))] == [8, "4"]


@pytest.mark.parametrize("pair", [(1, 2), [2**70, "é"], "ab", {1: 0, 2: 0}, range(2), (1,), [1, 2, 3], "abc", 5])
def test_unpacking(compiled, pair):
    wanted = repr(tuple(pair)[::-1]) if pair != 5 and len(pair) == 2 else "fails"
    assert outcome(compiled("unpack"), x=pair) == wanted
