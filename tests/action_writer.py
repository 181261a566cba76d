"""Writing random well-typed functions that are both action code and plain Python."""

import re
from collections import defaultdict
from functools import cache

from action_forms import CHOICES, EDGES, EXPRESSIONS, LITERALS, LOOPS, PAIR, STATEMENTS, forms, instances

HOLE = re.compile(r"`([^`]+)`")
POOL_SIZE = 12


def scalar(type_, rng, edge_share=0.06):
    return rng.choice((EDGES if rng.random() < edge_share else LITERALS)[type_])


def pools(rng):
    """The params that calls take their arguments from, so that one build serves for many values."""
    edge_share = rng.choice([0, 0.1, 0.4])
    scalars = {f"{type_}s": [scalar(type_, rng, edge_share) for _ in range(POOL_SIZE)] for type_ in LITERALS}
    return scalars | {"lengths": [rng.randrange(7) for _ in range(POOL_SIZE)]}


@cache
def expressions():
    """By type: for each form, its instances of that type."""
    table = defaultdict(lambda: defaultdict(list))
    for pattern, text in EXPRESSIONS.items():
        for form in forms(text):
            for type_, instance in instances(pattern, form):
                table[type_][form].append(instance)
    return {type_: list(by_form.values()) for type_, by_form in table.items()}


@cache
def alternatives(text):
    return [[instance for [instance] in instances(form)] for form in forms(text)]


class Function:
    """A def, as `lines`, and a `call` of it. It returns its variables, so that any change to one shows."""

    def __init__(self, name, rng):
        self.rng = rng
        self.variables = {}
        self.loop_variables = 0
        body = self.block(rng.choice([0, 0, 1, 2, 4]), depth=2, in_loop=False)
        type_ = rng.choice([*["int", "float", "str", "bool"] * 6, *expressions()])
        body.append(f"value = {self.expression(type_, rng.choice([1, 1, 2, 3]), {}, is_leaf_allowed=False)}")
        params = ", ".join(f"{variable}: {type_}" for variable, type_ in self.variables.items())
        self.lines = [f"def {name}({params}):", *indented([*body, f"return value, {', '.join(self.variables)}"])]
        self.call = f"{name}({', '.join(self.literal(type_, is_argument=True) for type_ in self.variables.values())})"

    def block(self, count, depth, in_loop):
        return [line for _ in range(count) for line in self.statement(depth, in_loop)]

    def statement(self, depth, in_loop):
        rng, roll = self.rng, self.rng.random()

        def inner(in_loop):
            return indented(self.block(rng.randint(1, 2), depth - 1, in_loop))

        if depth and roll < 0.12:
            branches = rng.choice([["if `T`"], ["if `bool`", "else"], ["if `bool`", "elif `int`", "else"]])
            return [line for each in branches for line in [self.form(each) + ":", *inner(in_loop)]]
        if depth and roll < 0.3:
            otherwise = ["else:", *inner(in_loop)] if rng.random() < 0.2 else []
            return [self.form(LOOPS) + ":", "    if is_tired(): break", *inner(in_loop=True), *otherwise]
        if in_loop and roll > 0.8:
            return [self.form("if `bool`: break; if `bool`: continue")]
        return [self.form(STATEMENTS, depth=1 if in_loop else 2)]

    def form(self, text, depth=1):
        return self.fill(self.rng.choice(self.rng.choice(alternatives(text))), depth, {})

    def fill(self, form, depth, visible):
        self.loop_variables += 1
        fresh = f"each{self.loop_variables}"

        def hole(found):
            type_, _, fresh_type = found[1].partition(" @ ")
            if type_ in CHOICES:
                return self.fill(self.rng.choice(CHOICES[type_]), depth, visible)
            if type_.startswith("&"):
                return self.variable(type_[1:])
            return self.expression(type_, depth, visible | ({fresh: fresh_type} if fresh_type else {}))

        return HOLE.sub(hole, form.replace("$", fresh))

    def expression(self, type_, depth, visible, is_leaf_allowed=True):
        rng = self.rng
        if depth and not (is_leaf_allowed and rng.random() < 0.4):
            return f"({self.fill(rng.choice(rng.choice(expressions()[type_])), depth - 1, visible)})"
        if (names := [name for name in visible if visible[name] == type_]) and rng.random() < 0.8:
            return rng.choice(names)
        return self.variable(type_) if rng.random() < 0.7 else f"({self.literal(type_)})"

    def variable(self, type_):
        names = [name for name in self.variables if self.variables[name] == type_]
        if not names or self.rng.random() < 0.6 / len(names):
            names = [f"v{len(self.variables)}"]
            self.variables[names[0]] = type_
        return self.rng.choice(names)

    def literal(self, type_, is_argument=False):
        rng = self.rng
        if type_ in LITERALS:
            return f"{type_}s[{rng.randrange(POOL_SIZE)}]" if is_argument else repr(scalar(type_, rng))
        if type_ == PAIR:
            return f"({self.literal('int', is_argument)} % 3, {rng.choice('ab')!r})"
        kind, _, inner = type_[:-1].partition("[")
        columns = inner.rsplit(", ", 1) if kind == "dict" else [inner]
        count = 4 if is_argument and kind == "list" else rng.choice([0 if is_argument else 1, 1, 2, 3])
        items = ", ".join(": ".join(self.literal(each, is_argument) for each in columns) for _ in range(count))
        if kind == "list":
            return f"[{items}][: lengths[{rng.randrange(POOL_SIZE)}]]" if is_argument else f"[{items}]"
        return f"{{{items}}}" if items or kind == "dict" else "set()"


def indented(lines):
    return ["    " + line for line in lines]
