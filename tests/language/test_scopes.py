"""The symbol table against CPython's own."""

import ast
import symtable
import sys
from textwrap import dedent

import pytest

from aocdsl.language.scopes import SymbolTable, bound_names, mentioned, module_names

# Each variable is given the number of the scope that owns it, and `see` is called with it and that number.
OWNERS = {
    "defaults and decorators": """
        x = 0
        def f(x=see(x, 0), *, y=lambda: see(x, 0)):
            x = 1
            @(lambda g: see(x, 1) and g)
            def g(x: see(x, 1) = 2): see(x, 2)
            g(), y()
        f()
    """,
    "classes": """
        x = 0
        def f(x=1):
            class A:
                x = 2
                see(x, 2), [see(x, 1) for _ in [see(x, 2)] for _ in [see(x, 1)]]
                def method(self): see(x, 1)
                class B: see(x, 1)
            class C:
                global x
                see(x, 0)
                def method(self): see(x, 1)
            A().method(), C().method()
        f()
    """,
    "declarations": """
        x = 0
        def f(x=1):
            def g():
                global x
                (lambda: see(x, 0))()
            def h():
                nonlocal x
                x = 1
                (lambda: see(x, 1))()
            def i():
                (x): int
                see(x, 1)
            g(), h(), i()
        f()
    """,
    "comprehensions": """
        x = y = 0
        def f():
            [[y := 1 for x in [3] if see(x, 3)] for x in [2] if see(x, 2)]
            see(x, 0), see(y, 1)
        f()
    """,
    "private names": """
        _A__x = 0
        def f(__x=1):
            class A:
                see(__x, 0)
                def method(self, _A__x=3): see(__x, 3)
            A().method(), see(__x, 1)
        f()
    """,
}

GENERIC = """
def outer(T, U, V):
    class A[T: U](Base[T], key=V):
        U = 1
        def method[V: U](self, a: U = V) -> T:
            return U, V, __class__
        type Alias[W] = (U, W, lambda: U)
        type Plain = U
    class B[__P](Base[__P, __other]):
        x = __P
"""

BINDERS = """
def f(a, /, b, *c, d, **e):
    import g.h, i as j
    from k import l as m
    for n, *o in (): del p
    with q as r: s: int
    try: t += 1
    except E as u: pass
    match v:
        case [w, *x] | {1: w, **x} as y: pass
    async def z(): nonlocal a
    class K: global G; G = lambda: b
"""


def depth(table):
    return 0 if table.parent is None else depth(table.parent) + 1


@pytest.mark.parametrize("script", OWNERS.values(), ids=OWNERS)
def test_a_name_belongs_to_the_scope_where_cpython_finds_it(script):
    def see(value, expected):
        assert value == expected
        return True

    exec(dedent(script), {"see": see})
    scopes = SymbolTable(ast.parse(dedent(script)).body).by_node()
    calls = [node for node in scopes if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "see"]
    assert len(calls) == script.count("see(")
    for name, expected in (call.args for call in calls):
        assert depth(scopes[name].owner(name.id)) == expected.value, f"line {name.lineno}"


def test_every_form_of_binding_is_seen():
    [theirs] = [each for each in symtable.symtable(BINDERS, "", "exec").get_children() if each.get_name() == "f"]
    [ours] = SymbolTable(ast.parse(BINDERS).body).children()
    assert ours.locals == set(theirs.get_locals())
    assert module_names(ast.parse(BINDERS).body) == {"f", "G"}


@pytest.mark.skipif(sys.version_info < (3, 12), reason="it needs type parameters")
def test_type_parameters_have_a_scope_that_sees_the_class_around_it():
    scopes = SymbolTable(ast.parse(GENERIC).body).by_node()
    names = sorted((node for node in scopes if isinstance(node, ast.Name)), key=lambda n: (n.lineno, n.col_offset))
    owners = [f"{name.id}:{scopes[name].owner(name.id).kind[0]}" for name in names]
    assert " ".join(owners) == (
        "U:f Base:m T:t V:f U:c U:c U:c V:f T:t U:f V:t __class__:c Alias:c U:c W:t U:f Plain:c U:c "
        "Base:m __P:t __other:m x:c __P:t"
    )


def test_code_binds_and_mentions_only_what_is_in_its_own_scope():
    code = ast.parse("[a := b for b in c]\ndef d(e=f) -> g:\n  h = e + i\nclass J:\n  k = k").body
    assert bound_names(code) == {"a", "d", "J"}
    assert mentioned(code) == {"a", "c", "f", "i", "k"}
