"""Compare aocdsl with the plain scripts in baseline/, and print Markdown tables. Arguments choose sections."""

import sys
from pathlib import Path
from statistics import geometric_mean

from measure import HERE, SCRATCH, against_script, best, make_input, ours, python

LARGE = {"screen": 2400, "stream": 450, "hex": 450, "graph": 200, "dance": 20}
HEAVY = ("traps", "firewall", "disk", "dance", "generators")
LIGHT = ("screen", "stream", "knot", "hex", "graph")

STOCK_LARK = """
import sys, lark
lark.Lark.open(sys.argv[1], parser="lalr").parse(open(sys.argv[2]).read().strip())
"""
IN_PROCESS = """
import sys, time, aocdsl
language, text, times = aocdsl.load(sys.argv[1]), open(sys.argv[2]).read(), []
while len(times) < 2 or sum(times[1:]) < 1:
    began = time.perf_counter()
    dict(language.run(text, engine="native").results)
    times.append(time.perf_counter() - began)
print(min(times))
"""
ON_THE_VM = """
import sys, time, lark, aocdsl
from aocdsl.interface import PARSED
from aocdsl.job import Limits, Output
from aocdsl.source import Source
def seconds(work):
    began = time.perf_counter()
    kept = work()
    return time.perf_counter() - began
source = Source.read(sys.argv[2])
parser = lark.Lark.open(sys.argv[1], parser="lalr")
run = aocdsl.load(sys.argv[1])._prepare(source, {}, "vm", Limits(), Output())
print(seconds(lambda: parser.parse(source.text)))
print(seconds(lambda: run._ask(PARSED, lambda _: None)))
print(seconds(lambda: run.results["part1"]))
"""
IN_THE_DEBUGGER = """
import sys, time, aocdsl
session = aocdsl.Session(sys.argv[1], program=sys.argv[2])
for command in sys.argv[3:]:
    began = time.perf_counter()
    session.feed(command)
    print(time.perf_counter() - began)
"""
ENDLESS = {
    "brainfuck": "+[>+>+<<]",
    "assembunny": "inc a\njnz 1 -1",
    "calc": "i = 0 while 1 { i = i + 1 }",
    "logo": "repeat 1000000 [fd 1 rt 1]",
}


def table(title, *columns):
    print(f"\n### {title}\n")
    row("Language", *columns)
    row(*["---"] * (1 + len(columns)))


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def ms(seconds):
    return f"{seconds * 1000:,.{0 if seconds > 0.1 else 1 if seconds > 0.003 else 2}f} ms"


def grammar(language):
    return HERE.parent / "grammars" / f"{language}.lark"


def speedups(title, jobs, warm=True):
    table(title, "aocdsl", "Script", "Times faster", "Peak, aocdsl", "Peak, script")
    ratios = []
    for language, program, *options in jobs:
        mine, theirs = against_script(language, program, *options, warm=warm)
        ratios.append(theirs.seconds / mine.seconds)
        peaks = (f"{each.megabytes:.0f} MB" for each in (mine, theirs))
        row(language, ms(mine.seconds), ms(theirs.seconds), f"{ratios[-1]:.1f}", *peaks)
    if len(ratios) > 1:
        row("geometric mean", "", "", f"{geometric_mean(ratios):.1f}", "", "")


def large():
    speedups("Large programs, warm", ((name, make_input(name, 10, scale)) for name, scale in LARGE.items()))


def heavy():
    speedups("Puzzle size with real work, warm", ((name, make_input(name, 3)) for name in HEAVY))


def light():
    table("Puzzle size, all start-up, warm", "aocdsl", "Script", "Times as long")
    for name in LIGHT:
        mine, theirs = against_script(name, make_input(name, 3))
        row(name, ms(mine.seconds), ms(theirs.seconds), f"{mine.seconds / theirs.seconds:.2f}")


def cold():
    table("Puzzle size, empty cache", "aocdsl", "Stock Lark", "Times as long")
    for name in LIGHT:
        program = make_input(name, 3)
        mine, theirs = best(ours(name, program, warm=False), python(STOCK_LARK, grammar(name), program))
        row(name, ms(mine.seconds), ms(theirs.seconds), f"{mine.seconds / theirs.seconds:.2f}")


def compiling():
    speedups("Empty cache, compiling included", [("generators", make_input("generators", 3))], warm=False)


def interpreter():
    speedups("An interpreter loop, warm", [("assembunny", HERE / "assembunny.txt", "--set", "c=1")])


def growth():
    table("Ten times the large sizes", "Input", "aocdsl", "Times as long", "Peak", "Peak per input byte")
    # Part 2 of a dance takes its length times its cycle, and the larger dance's cycle is 165 times as long.
    for name, *options in [*([name] for name in LARGE), ["dance", "--result", "part1"]]:
        programs = [make_input(name, 10, times * LARGE[name]) for times in (1, 10)]
        smaller, larger = best(*(ours(name, each, *options) for each in programs))
        size, ratio = programs[1].stat().st_size / 1e6, larger.seconds / smaller.seconds
        label, peak = " ".join([name, *options]), larger.megabytes
        row(label, f"{size:.0f} MB", ms(larger.seconds), f"{ratio:.1f}", f"{peak:.0f} MB", f"{peak / size:.1f}")


def churn():
    table("A loop that builds and drops strings and lists", "Steps", "aocdsl", "Peak")
    for steps in (1000, 100_000_000):
        program = Path(SCRATCH.name, "steps.txt")
        program.write_text(str(steps))
        measured = ours(HERE / "churn.lark", program)()
        row("churn.lark", f"{steps:,}", ms(measured.seconds), f"{measured.megabytes:.0f} MB")


def vm():
    table("The VM on a tenth of the large sizes, part1", "Stock Lark's parse", "Parse", "Running", "Running / Lark")
    for name, scale in LARGE.items():
        measured = python(ON_THE_VM, grammar(name), make_input(name, 10, scale // 10))()
        stock, parse, running = map(float, measured.answers)
        row(name, ms(stock), ms(parse), ms(running), f"{running / stock:.2f}")


def api():
    table("Puzzle size, in process, through the Python API", "Both parts")
    for name in (*LIGHT, *HEAVY):
        row(name, ms(float(python(IN_PROCESS, name, make_input(name, 3))().answers[0])))


def debugger():
    commands = (":step 1000000", ":back", ":back 500000")
    table("The debugger", *(f"`{command}`" for command in commands), "Peak")
    for name, program in ENDLESS.items():
        measured = python(IN_THE_DEBUGGER, name, program, *commands)()
        row(name, *(ms(float(seconds)) for seconds in measured.answers), f"{measured.megabytes:.0f} MB")


def builds():
    table("The sample program with an empty cache, on the native engine", "Time")
    for name in (*LIGHT, "assembunny", "gcode", "calc", "logo"):
        program = next(HERE.parent.glob(f"examples/{name}.*"))
        row(name, ms(best(ours(name, program, "--engine", "native", warm=False))[0].seconds))


SECTIONS = {
    section.__name__: section
    for section in (large, heavy, light, cold, compiling, interpreter, growth, churn, vm, api, builds, debugger)
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(SECTIONS):
        sys.exit(f"no section called {min(unknown)}; there are {', '.join(SECTIONS)}")
    for section in sys.argv[1:] or SECTIONS:
        SECTIONS[section]()
