"""Where edition 1 was not Python, a file keeps its meaning: as it is, and once it has been upgraded.

Each expected output is what the last release with only edition 1 printed, except in the corrections.
"""

from argparse import Namespace
from pathlib import Path

import pytest

import aocdsl
from aocdsl.cli import upgrade as command

PLUGIN = str(Path(__file__).with_name("old_plugin.py"))
GRAMMAR = """
start: item*
item: "n" INT -> n | "m" (INT | "x" DECIMAL)* ";" -> m | "v" value -> v | "b" value [value] "." -> b
value: "i" INT -> whole | "d" NUMBER -> real | "z" -> nothing
%import common (INT, NUMBER, DECIMAL, WS)
%ignore WS
"""

# Each line is a program, |, some declarations with ¶ for a new line, then => and the output or ! and an error.
NUMBERS = """
    n 3 | on n(x): emit(f"{x if x else 2.5} {x or 0.5} {max(x, 0.5)} {(x, 0.5)[x - 3]}") => 3.0 3.0 3.0 3.0
    n 3 | on n(x): emit(f"{[x, 2.5]} {[True, x]} {[(x, 1), (0.5, 1)]}") => [3.0, 2.5] [1, 3] [(3.0, 1), (0.5, 1)]
    n 3 | on n(x): emit(str(min(float("inf"), 9007199254740993))) => 9007199254740992.0
    n 3 | on n(x): emit(f"{sum([0.5][1:])} {max([x], default=0.5)} {x or 0.5=}") => 0.0 3.0 x or 0.5=3.0
    n 3 | state a = 0.5¶state b = 0¶on n(x): a, b = [x, x]; emit(f"{a} {b}") => 3.0 3
    n 3 | state d = {0.5: 0.5}¶state b = 0¶on n(x): d[x] = b = x; emit(f"{d} {b}") => {0.5: 0.5, 3.0: 3.0} 3
    n 3 | state a = 0.5¶on n(x):¶  for a, b in zip([x], [x]): emit(f"{a} {b}") => 3.0 3
    n 3 | on n(x): a, *b = x, 2.5, True; emit(f"{a} {b}") => 3.0 [2.5, 1.0]
    n 3 | on n(x): a: list[float] = range(2); a += range(1); a[:1] = [x]; emit(str(a)) => [3.0, 1.0, 0.0]
    n 2 | on n(x):¶  y = 0¶  emit(f"{y}")¶  for _ in range(x): y += 1; emit(f" {y}"); y /= 2 => 0 1.0 1.5
    n 3 | def f(a: int):¶  if a > 5: a = a / 2¶  return a¶on n(x): emit(str(f(x))) => 3.0
    n 3 | def f(a: float, b: float = 1): return a, b¶on n(x): emit(f"{f(x)} {f(*(x, x))}") => (3.0, 1.0) (3.0, 3.0)
    n 3 | def f(a: float): emit(str(a)); return a¶on n(x): max([x], key=f) => 3.0
    m 1 x 2.5 ; | on m(*a): emit(str(a)) => [1.0, 2.5]
    v i 1 | on whole(x): return x, 1¶on real(x): return x, 1¶on nothing(): return 0, 0¶on v(a): emit(str(a)) => (1.0, 1)
    b i 1 . | on whole(x): return x¶on real(x): return x¶on b(a: Block, c: Block = None): emit(str(a())) => 1.0
    n 3 | on n(x): emit(str(2 ** -x)) => !an int to a negative power is not an int
    n 3 | on n(x): emit(str((-8.0) ** (x / 2))) => !math domain error
"""
LISTS = """
    n 2 | on n(x): emit(f"{range(x)} {zip('a', 'b')} {'é'.encode()}") => [0, 1] [('a', 'b')] [195, 169]
    n 2 | on n(x): g = (i for i in range(x)); emit(f"{g} {sum(g)} {sum(g)}") => [0, 1] 1 1
    n 2 | on n(x): d = {1: 2}; v = d.values(); d[3] = 4; emit(f"{v} {d.keys() == [1, 3]}") => [2] True
    n 2 | on n(x): a = [1]; a.extend(i + 1 for i in a); emit(f"{a} {zip(*[a, a])}") => [1, 2] [[1, 1], [2, 2]]
    n 2 | def f(a: int): emit(str(a)); return a¶on n(x): sum(f(a) for a in {8, 1, 16}) => 1816
    n 2 | on n(x): emit(str(sorted({8, 1, 16}, key=lambda a: 0))) => [1, 8, 16]
    n 2 | param p = [1]¶state s = p¶on n(x): a = p; a.append(x); s.append(x); emit(str(p)) => [1]
    n 2 | on n(x): emit(f"{min(*[x])} { {1: 0.5}.get(default=2, key=x)} {'a b c'.split(1)}") => 2 2.0 ['a', 'b c']
"""
ACTIONS = """
    b i 1 z . | on whole(x): return 1¶on real(x): return¶on nothing(): return emit("z")¶on b(*a): emit(f"{a}") => z[1]
    v z | on whole(x): return x¶on real(x): return x¶on nothing() -> int: fail("none")¶on v(a): pass => !none
    b z . | state kept: list[Block] = []¶on b(a: Block, c: Block = None): kept.append(c); kept[0](); emit("ok") => ok
    b z . | on whole(x): return x¶on real(x): return x¶on b(a: Block, c: Block = None): y = a() => !this block gives no
    n 1 n 0 | on n(x): if x: emit("yes") => yes
    n 1 | def f(a: int): for _ in range(2): emit("a")¶def g: emit("b")¶on n(x): f(x); g() => aab
    n 1 | on n(x): emit('''a¶¶  b'''.replace("\\n", "/")) => a/   b
"""
NAMES = """
    n 3 | state max = 1¶on n(x): max = max(max, x); emit(str(max)) => 3
    b z . | param repeat = 2¶on nothing(): emit("z")¶on b(a: Block, c: Block = None): repeat(a, repeat) => zz
    n 3 | param list = 1¶def f(a: List[int]) -> float: return len(a)¶on n(float): emit(str(f(range(float)))) => 3.0
    n 3 | def f(a: int): return a¶on n(x): f = f(x); pi = floor(pi); emit(f"{f} {pi}") => 3 3
    n 3 | def stop() -> Never: fail("stop")¶on n(x): stop() => !stop
    n 3 | state s = 1¶def f(a: float = s): return a¶on n(x): s = x; emit(f"{f()} {f(0)}") => 3.0 0.0
"""
BACKENDS = """
    n 3 | state t = Turtle()¶on n(x): t.jump_to(x, 0); t.heading = x; emit(f"{t.x} {t.heading}") => 3.0 3.0
    n 3 | state m = Tape()¶state p = Point(1)¶on n(x): m[x] = True; emit(f"{m.keys()} {m[x]} {p.x}") => [3.0] 1 1.0
    n 3 | state s = Scale(2)¶on n(x): s.add(x); y: float = s.count(); emit(f"{s.weights} {y}") => [3.0] 1.0
    n 4 | state s = Scale(2)¶on n(x): emit(f"{s.median()} {[s.half(x)]} {s.factor}") => 2.0 [2] 2.0
    n 3 | state s = Scale(2)¶on n(x): emit(str(s.half(x))) => !but is declared to give int
    n 3 | state s = Loose(range(1))¶on n(x): s.total = 0.5; emit(f"{s.name().title()} {s.items}") => Loose [[0]]
"""
CORRECTIONS = f"""
    n 1 | on n(x): emit(str({{1: 0, 2: 0}}.keys() == {{2: 0, 1: 0}}.keys())) => True
    n 1 | on n(x): emit(str(len(range(10**15)))) => 1000000000000000
    n 1 | def f(a: list[int] = []): a.append(1); return len(a)¶on n(x): emit(f"{{f()}} {{f()}}") => 1 2
    n 1 | on n(x): emit(str({"0 or " * 200}x)) => 1
"""


def cases(*tables):
    rows = (line.strip() for table in tables for line in table.strip().split("\n"))
    parts = ((*row.partition(" => ")[0].split(" | ", 1), row.partition(" => ")[2]) for row in rows)
    return [pytest.param(*each, id=each[1][:100]) for each in parts]


def language(code):
    return GRAMMAR + "".join(f"//@ {line}\n" for line in code.split("¶"))


def upgrade(path):
    assert command.main(Namespace(files=[str(path)], plugin=[PLUGIN], backend=[], trust=False)) == 0


def assert_gives(path, program, expected):
    loaded = aocdsl.load(path, plugins=[PLUGIN])
    if expected.startswith("!"):
        with pytest.raises(aocdsl.RunError, match=expected[1:]):
            loaded.run(program, engine="vm")
    else:
        assert loaded.run(program, engine="vm").output == expected


@pytest.mark.parametrize(("program", "code", "expected"), cases(NUMBERS, LISTS, ACTIONS, NAMES, BACKENDS, CORRECTIONS))
def test_a_file_keeps_its_meaning(program, code, expected, tmp_path):
    path = tmp_path / "old.lark"
    path.write_text(language(code), "utf-8")
    assert_gives(path, program, expected)
    upgrade(path)
    assert path.read_text("utf-8").startswith("//@ edition 2\n")
    assert_gives(path, program, expected)


@pytest.mark.parametrize(("lender", "expected"), [("", "1.0 [0, 1]"), ("//@ edition 2\n", "1.0 range(0, 2)")])
def test_defs_are_borrowed_from_either_edition(lender, expected, tmp_path):
    defs = "//@ def same(x: float) -> float: return x\n//@ def upto(n: int): return range(n)\n"
    (tmp_path / "lender.lark").write_text(lender + defs)
    path = tmp_path / "old.lark"
    path.write_text(language('use lender: same, upto¶on n(x): emit(f"{same(x)} {upto(2)}")'))
    assert_gives(path, "n 1", expected)
    upgrade(tmp_path / "lender.lark")
    assert_gives(path, "n 1", expected)


def test_an_action_of_several_instances_widens_only_where_they_agree():
    text = """
start: many{number} many{WORD}
many{x}: x+
number: INT -> whole | "+" DECIMAL
//@ state last = 0.5
//@ on whole(x): return x
//@ on many(*items): last = len(items); emit(f"{items[-1]} {last} ")
%import common (INT, DECIMAL, WORD, WS)
%ignore WS
"""
    assert aocdsl.loads(text).run("1 +2.5 a", engine="vm").output == "2.5 2.0 a 1.0 "


def test_an_expression_that_is_asked_later_means_what_it_would_in_the_file():
    session = aocdsl.Session(aocdsl.loads(language("state a: int = 1")))
    assert repr(session.evaluate("max(a, 0.5), range(2)")) == "(1.0, [0, 1])"
    assert session.evaluate("'a'.title()") == "A"
