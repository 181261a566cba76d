"""Time calls of some programs in fees.lark: as closures on stock Lark, then on the VM, then in native code."""

import contextlib
import io
import random
import time
from pathlib import Path

import lark

import aocdsl

GRAMMAR = Path(__file__).with_name("fees.lark")
PROGRAMS = {
    "formula": 'charge ($destination == "abroad" and 12 or 4) + $weight * rate[$service] + $declared_value / 200',
    "variables": """let base = 4 + $weight * rate[$service]; let cover = 0;
        if $declared_value > 100 { let cover = ($declared_value - 100) / 50; }
        if $destination == "abroad" { let base = base * 1.5; } charge base + cover""",
    "loop": "let sum = 0; for box in $boxes { let sum = sum + box.width * box.height / 5000 + 1; } charge sum",
    "while": "let left = $weight; let fee = 2; while left > 0 { let left = left - 2; let fee = fee * 1.1; } charge fee",
    "output": 'note $service; if $weight > 10 { note "heavy"; } charge $weight * rate[$service] + 4',
}
TABLES = {"rate": {"economy": 0.4, "express": 1.1}.get}


@lark.v_args(inline=True)
class Closures(lark.Transformer):
    """Each takes the order and the variables."""

    def start(self, *parts):
        body, fee = self.body(*parts[:-1]), parts[-1]

        def run(order):
            variables = {}
            body(order, variables)
            return fee(order, variables)

        return run

    def body(self, *statements):
        def run(o, v):
            for statement in statements:
                statement(o, v)

        return run

    def let(self, token, value):
        name = str(token)

        def run(o, v):
            v[name] = value(o, v)

        return run

    def loop(self, test, body):
        def run(o, v):
            while test(o, v):
                body(o, v)

        return run

    def each(self, token, items, body):
        name = str(token)

        def run(o, v):
            for item in items(o, v):
                v[name] = item
                body(o, v)

        return run

    # fmt: off
    def note(self, value): return lambda o, v: print(value(o, v))
    def when(self, test, body): return lambda o, v: test(o, v) and body(o, v)
    def both(self, x, y): return lambda o, v: x(o, v) and y(o, v)
    def either(self, x, y): return lambda o, v: x(o, v) or y(o, v)
    def less(self, x, y): return lambda o, v: x(o, v) < y(o, v)
    def greater(self, x, y): return lambda o, v: x(o, v) > y(o, v)
    def equal(self, x, y): return lambda o, v: x(o, v) == y(o, v)
    def add(self, x, y): return lambda o, v: x(o, v) + y(o, v)
    def subtract(self, x, y): return lambda o, v: x(o, v) - y(o, v)
    def multiply(self, x, y): return lambda o, v: x(o, v) * y(o, v)
    def divide(self, x, y): return lambda o, v: x(o, v) / y(o, v)
    def number(self, token): return lambda o, v, value=float(token): value
    def string(self, token): return lambda o, v, value=token[1:-1]: value
    def variable(self, token): return lambda o, v, name=str(token): v[name]
    def field(self, token): return lambda o, v, name=str(token): o[name]
    def part(self, whole, token): return lambda o, v, name=str(token): whole(o, v)[name]
    def lookup(self, token, key): return lambda o, v, table=TABLES[token]: table(key(o, v))
    # fmt: on


def orders(count):
    chance = random.Random(1)
    return [
        {
            "destination": chance.choice(["home", "abroad"]),
            "service": chance.choice(["economy", "express"]),
            "weight": chance.uniform(0.5, 20),
            "declared_value": chance.randint(5, 400),
            "boxes": [{"width": chance.randint(10, 80), "height": 30} for _ in range(chance.randint(1, 6))],
        }
        for _ in range(count)
    ]


def timed(work):
    """The time of one call, and all that the calls gave and printed."""
    with contextlib.redirect_stdout(io.StringIO()) as output:
        began = time.perf_counter()
        fees = work()
        return (time.perf_counter() - began) / len(fees), (fees, output.getvalue())


def main():
    data, language = orders(500), aocdsl.load(GRAMMAR)
    stock = lark.Lark(GRAMMAR.read_text(), parser="lalr", transformer=Closures())
    for name, text in PROGRAMS.items():
        closure = stock.parse(text)
        ways = [lambda closure=closure: [closure(order) for order in data]]
        for program in (language.compile(text, engine=engine) for engine in ("vm", "native")):
            ways.append(lambda program=program: [program(order=order, tables=TABLES) for order in data])
        rounds = [[timed(way) for way in ways] for _ in range(150)]
        assert all(answers == rounds[0][0][1] for each in rounds for _, answers in each), name
        print(name, *(min(seconds for seconds, _ in samples) for samples in zip(*rounds, strict=True)))


if __name__ == "__main__":
    main()
