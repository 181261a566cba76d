"""What random programs are made of. In a form, `int` stands for an expression of that sort, and `block` for statements.

`$` becomes a name that nothing else has. Every loop and every call burns fuel, so all programs end.
"""

PRELUDE = """
from collections import defaultdict, deque, namedtuple
from dataclasses import dataclass
from functools import reduce
from itertools import chain, islice
log, shared, fuel = [], [0], 0
class Tired(Exception): pass
class Oops(Exception): pass
class Worse(Oops):
    def __init__(self, what):
        super().__init__("worse", what)
def note(value):
    log.append(repr(value))
    return value
def burn():
    global fuel
    fuel += 1
    if fuel > 14: raise Tired(fuel)
    return fuel
def renew():
    global shared
    shared = [len(shared), fuel]
    return shared[0]
def risky(n):
    if n % 3 == 0: raise Oops(n) if n % 2 else Worse([n])
    return n
def apply(function, *values, **named): return function(*values, **named)
def spread(a, b=2, *more, last=0): return a - b + len(more) * last
def count_down(n):
    while n > 0 and burn():
        yield note(n)
        n -= 2
def leaves(value):
    if isinstance(value, list | tuple) and burn():
        for each in value: yield from leaves(each)
    elif type(value) is int: yield value
Pair = namedtuple("Pair", "left right")
@dataclass(frozen=True, order=True)
class Key:
    size: int
    name: str = ""
class Node:
    made = 0
    def __init__(self, size, held=None):
        self.size, self.held, self.link = size, held, self
        Node.made += 1
    def __repr__(self): return f"{type(self).__name__}({self.size})"
    def __add__(self, other): return type(self)(self.size + other.size, self.held)
    def __lt__(self, other): return self.size < other.size
    def __call__(self, n): return self.grow(n).size
    def __enter__(self): return note(self)
    def __exit__(self, kind, error, trace): return note(isinstance(error, Oops) and self.size > 1)
    @property
    def label(self): return "a node of " + str(self.size)
    def grow(self, by=1):
        self.size += by
        return self
class Leaf(Node):
    def __eq__(self, other): return isinstance(other, Node) and self.size == other.size
    def __hash__(self): return 7
    def __len__(self): return self.size % 2
    def __radd__(self, other): return note(other)
    def grow(self, by=2): return super().grow(-by)
class Loud(Leaf):
    def __iter__(self): yield from count_down(self.size % 5)
    @property
    def label(self): return note("loud")
def attempt(function, k):
    global fuel, shared
    log.clear()
    fuel, shared, Node.made = 0, [0], 0
    try: note(function(k))
    except (Oops, Tired) as error: note(error)
    return [*log, repr((shared, Node.made))]
"""

OPENING = """
i, j, n, s, v = k, 3, k / 2, "a text of " + str(k), None
xs, vs, d, o = [k, 5, 1], [k, "some more text"], {k: s}, Node(k)
ys, p, f, g = xs, Loud(2, vs), abs, iter(range(4))
"""
SHARING = "nonlocal i, n, s, v, xs, o, f"
CLOSING = "return i, j, n, s, v, xs, ys, vs, d, o, o.held, o.link, p, list(islice(g, 3))"

# The first line of each holds its simplest forms. Forms are parted by ` ; `.
EXPRESSIONS = {
    "int": """i ; j ; k ; 0 ; 1 ; 7 ; -2 ; o.size ; shared[0] ; len(xs)
        note(`int`) ; `int` + `int` ; `int` * `int` % 11 ; `int` // `int` ; burn() ; renew() ; risky(`int`)
        `fn`(`int`)
        `ints`[`int` % 2] ; xs.pop() ; sum(`iter`) ; next(g, -1) ; max(`iter`, default=0) ; `obj`.link.size
        `int` if `test` else `int` ; (`int` or `int`) ; apply(`fn`, `int`) ; spread(`int`, *`ints`, last=`int`)
        apply(spread, `int`, b=`int`) ; spread(*`iter`, `int`) ; spread(**{"a": `int`, "last": 1}) ; len(`str`)
        reduce(lambda a, b: a * 2 + b, `iter`, 0) ; (v if type(v) is int else j) ; (1, 2, `int`)[`int` % 3]""",
    "num": """n ; i ; 0.5 ; True ; 2.0 ; -0.0
        `int` ; `num` + `num` ; `num` * `num` ; `num` / `num` ; -`num` ; abs(`num`) ; min(`num`, `num`) ; `test`
        `num` % `num` ; `num` if `test` else `num` ; sum([`num`, `num`]) ; round(`num`) ; 2 ** -(`int` % 3)""",
    "str": """s ; "" ; "short" ; "long enough for the heap" ; "né"
        (`str` + `str`)[-30:] ; repr(`any`)[:30] ; `obj`.label ; "%s!" % `int` ; str(`num`) ; `str`[::-1]
        "-".join(str($) for $ in `iter`) ; type(`any`).__name__ ; (`str` and `str`) ; format(`int`, "03")""",
    "test": """i < j ; bool(v) ; True ; xs is ys
        `int` < `int` <= `int` ; `num` == `num` ; `any` == `any` ; `any` is None ; not `any` ; `key` in d
        `int` in `iter`
        bool(`test` and `test` or `test`) ; isinstance(`any`, (int, Leaf, list)) ; `obj` > `obj` ; `obj` is `obj`
        any($ > `int` for $ in `iter`) ; all(`anys`) ; `any` in vs ; `ints` < `ints` ; hasattr(`obj`, "extra")""",
    "key": """i ; n ; s ; None ; 1 ; 1.0 ; True
        (`key`, `int`) ; tuple(`ints`) ; Key(`int`) ; Pair(`int`, `key`) ; frozenset(`iter`) ; Leaf(`int`) ; `num`""",
    "any": """v ; None ; s ; i ; o ; xs
        `key` ; `obj` ; `anys` ; `str` ; `num` ; (`int`, `any`) ; `obj`.held ; d.get(`key`) ; d[`key`] ; note(`any`)
        vs[-1] ; vs.pop() ; (`any` or `any`) ; `any` if `test` else `any` ; {`key`: `any`} ; d.setdefault(`key`, `any`)
        getattr(`obj`, "extra", `any`) ; getattr(`obj`, ["size", "held", "label"][`int` % 3]) ; deque(`iter`, 2)""",
    "ints": """xs ; ys ; shared ; [k, 2]
        [`int`, `int`] ; list(`iter`) ; [`int` + $ for $ in `iter` if $ % 3][:5] ; sorted(`iter`, key=`fn`) ; `ints`[1:]
        [*`iter`, `int`][-5:] ; (`ints` + `ints`)[:6] ; list({$ % 8 for $ in `iter`})""",
    "anys": """vs ; []
        [`any`, `int`] ; [$ for $ in `anys` if $][:3] ; list(d.items())[:2] ; sorted([`obj`, `obj`, `obj`])""",
    "iter": """g ; iter(xs) ; range(3) ; count_down(3)
        tuple(`ints`) ; count_down(`int`) ; ($ + `int` for $ in `iter`) ; map(`fn`, `iter`) ; filter(`fn`, `iter`)
        reversed(`ints`) ; leaves(`any`) ; chain(`iter`, `iter`) ; islice(`iter`, 2) ; Loud(`int`)
        (a * b for a, b in zip(xs, `iter`)) ; (a + b for a, b in enumerate(`iter`))""",
    "obj": """o ; p ; o.link
        Node(`int`, `any`) ; Leaf(`int`) ; Loud(held=`any`, size=`int`) ; `obj`.grow() ; `obj`.grow(`int`)
        `obj` + `obj`
        max(`obj`, `obj`) ; (`obj` or `obj`) ; (v if isinstance(v, Node) else p) ; note(`obj`)""",
    "fn": """f ; abs ; risky ; note
        (lambda $: burn() + $ * `int`) ; (lambda $, i=`int`: $ - i) ; `obj` ; [`fn`, `fn`][`int` % 2]
        [lambda a: a + $ for $ in range(3)][0] ; xs[:].count""",
}

SIMPLE_STATEMENTS = """
i = `int` ; i += `int` ; n = `num` ; n -= `num` ; s = `str` ; s += `str` ; v = `any` ; xs = `ints` ; o = `obj`
f = `fn`
note(`any`) ; note(`test`) ; note(`ints`) ; note((i, (i := k), i)) ; xs.append(`int`) ; xs += `ints`[:2]
vs.append(`any`)
xs[`int` % 2] += `int` ; i, xs[i % 2] = `int`, `int` ; i, *xs = `iter` ; v, s = s, repr(v)[:20] ; xs[:1] = `ints`[:2]
d[`key`] = `any` ; d.pop(`key`, None) ; `obj`.held = `any` ; `obj`.link = `obj` ; `obj`.extra = `any`
`obj`.size += `int`
shared[0] += `int` ; o += `obj` ; xs.sort(key=lambda $: -$) ; assert `test` or k, `str` ; vs[:] = vs[1:]
"""
JUMPS = {"function": "return `any` ; raise Oops(`any`) ; raise Worse(`int`)", "loop": "break ; continue"}

# `loop` is a loop's body, `function` a nested def's, and `generator` one that may yield.
COMPOUND_STATEMENTS = [
    "if `test`:\n`block`",
    "if `any`:\n`block`\nelif `test`:\n`block`\nelse:\n`block`",
    "for i in `iter`:\n`loop`",
    "for v in `anys`:\n`loop`\nelse:\n`block`",
    "for $ in `iter`:\n f = lambda a: a + $\n`loop`",
    "while `test`:\n`loop`",
    "try:\n`block`\nexcept Oops as $:\n v = $.args\n`block`",
    "try:\n`block`\nexcept Worse:\n`block`\n raise\nexcept Oops:\n pass\nelse:\n`block`",
    "def $(a):\n`function`\n return a + `int`\nf = $",
    "def $():\n`generator`\n yield `int`\nnote(list(zip($(), `iter`)))",
    "def $():\n`generator`\n yield from `iter`\nfor i in $():\n`loop`",
    "match `any`:\n case bool() | None: note(0)\n case int(i) if i: pass\n case Pair(i, v): pass\n"
    " case [v, *_]: pass\n case Leaf(size=i): pass\n case str(s) | Key(_, s): pass",
    "$ = defaultdict(list)\n$[`key`].append(`any`)\nnote(dict($))",
]
OUTERMOST_STATEMENTS = [
    "j = `int`",
    "ys = `ints`",
    "p = `obj`",
    "g = iter(`iter`)",
    "def $():\n`generator`\n yield j\ng = $()",
]

# A program with one of these is compiled differently throughout, so only some have them.
WATCHFUL_STATEMENTS = [
    "try:\n`block`\nexcept (LookupError, ArithmeticError, ValueError) as $:\n note($)",
    "try:\n i = next(g)\nexcept StopIteration:\n`block`",
    "try:\n`guarded`\nfinally:\n`guarded`",
    "with `obj` as o:\n`guarded`",
]
