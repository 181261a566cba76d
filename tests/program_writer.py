"""Writing random programs with closures, classes, generators, exceptions and values of mixed types."""

import random
import re
from itertools import count
from textwrap import indent
from typing import NamedTuple

import int_forms
import program_forms as forms

HOLE = re.compile(r"`(\w+)`")


class Surroundings(NamedTuple):
    depth: int
    jumps: tuple[str, ...] = ("function",)
    may_yield: bool = False
    is_outermost: bool = True


def listed(text):
    return [form for line in text.strip().splitlines() for form in line.strip().split(" ; ")]


class Program:
    """A prelude and some functions, each of which takes an int."""

    def __init__(self, seed, size):
        self.rng, self.numbers = random.Random(seed), count()
        self.compound = forms.COMPOUND_STATEMENTS + forms.WATCHFUL_STATEMENTS * (seed % 2)
        self.functions = {f"f{index}": self.function(f"f{index}") for index in range(size)}
        self.source = "\n".join([forms.PRELUDE, *self.functions.values()])

    def function(self, name):
        body = [forms.OPENING.strip(), self.block(Surroundings(depth=2), 4), forms.CLOSING]
        return f"def {name}(k):\n" + indent("\n".join(body), " ")

    def block(self, around, most=2):
        return "\n".join(self.statement(around) for _ in range(self.rng.randint(most // 2, most)))

    def statement(self, around):
        rng = self.rng
        choices = [
            (6, listed(forms.SIMPLE_STATEMENTS)),
            (3 * around.depth, self.compound),
            (2 * around.is_outermost, forms.OUTERMOST_STATEMENTS),
            (3 * around.may_yield, ["yield `int`"]),
            *((0.7, [f"if `test`: {each}" for each in listed(forms.JUMPS[jump])]) for jump in around.jumps),
        ]
        weights, groups = zip(*choices, strict=True)
        form = rng.choice(rng.choices(groups, weights)[0])
        return self.filled(form, lambda sort: self.part(sort, around))

    def part(self, sort, around):
        if sort in forms.EXPRESSIONS:
            return self.expression(sort, self.rng.choice([0, 1, 1, 2]))
        inner = around._replace(depth=around.depth - 1)
        nested = inner._replace(jumps=(), may_yield=sort == "generator", is_outermost=False)
        opening, inner = {
            "block": ([], inner),
            "guarded": ([], inner._replace(may_yield=False)),
            "loop": (["burn()"], inner._replace(jumps=(*inner.jumps, "loop"))),
        }.get(sort) or ([forms.SHARING, "burn()"], nested)
        return indent("\n".join([*opening, self.block(inner)]), " ")

    def expression(self, sort, depth):
        simplest, others = forms.EXPRESSIONS[sort].split("\n", 1)
        form = self.rng.choice(listed(others if depth else simplest))
        text = self.filled(form, lambda inner: self.expression(inner, self.rng.choice([0, depth - 1])))
        return text if text.isidentifier() else f"({text})"

    def filled(self, form, fill):
        return HOLE.sub(lambda hole: fill(hole[1]), form.replace("$", f"t{next(self.numbers)}"))


class IntegerProgram:
    """Functions of two ints, whose values lie about the edges of machine words. None of them fails."""

    def __init__(self, seed, size):
        self.rng = random.Random(seed)
        self.functions = {
            f"f{index}": self.filled(int_forms.FUNCTION.replace("$", f"f{index}")) for index in range(size)
        }
        pairs = [(self.number(), self.number()) for _ in range(25)]
        self.source = "\n".join([int_forms.PRELUDE, f"pairs = {pairs}", *self.functions.values()])

    def number(self):
        rng, bits = self.rng, self.rng.choice(int_forms.SIZES)
        return rng.choice([1, 1, -1]) * rng.choice([rng.getrandbits(bits), (1 << bits) + rng.randint(-2, 1)])

    def filled(self, form, depth=4):
        return HOLE.sub(lambda hole: self.part(hole[1], depth), form)

    def part(self, sort, depth):
        if sort == "number":
            return f"({self.number()})"
        if sort == "int" and self.rng.randint(0, depth) == 0:
            sort = "leaf"
        text = self.filled(self.rng.choice(listed(int_forms.FORMS[sort])), max(depth - 1, 0))
        return f"({text})" if sort in ("int", "masked") else text
