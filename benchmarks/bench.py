"""Compare aocdsl with plain scripts, and print the tables of docs/performance.md. Arguments choose sections."""

import sys
from pathlib import Path

import beside
from measure import (
    AOCDSL,
    EDITS,
    PROGRAMS,
    PYPY,
    ROOT,
    SCRATCH,
    Failed,
    Table,
    agreeing,
    best,
    build,
    edited,
    file_of,
    long_language,
    make_input,
    mb,
    ms,
    ns,
    ours,
    python,
    sample,
    scratch,
    script,
    script_of,
    warm,
    with_new_def,
    with_new_result,
)

LARGE = {"screen": 2400, "stream": 450, "hex": 450, "graph": 200, "dance": 20}
HEAVY = ("traps", "firewall", "disk", "dance", "generators")
LIGHT = ("screen", "stream", "knot", "hex", "graph")
PUZZLES = {"cards": 120, "comets": 160, "ledger": 500, "spelling": 70, "spores": 120, "tolls": 45}
LOX = ("calls", "loops", "objects", "closures", "shapes", "sorting")
LISP = ("calls", "loops", "lists", "digits")
# What joins copies of a program into a longer one, and what goes around them.
JOINTS = {"screen": ("", "\n", ""), "stream": ("{", ",", "}"), "hex": ("", ",", ""), "graph": ("", "\n", "")}
JOINTS["dance"] = JOINTS["hex"]
ENDLESS = {
    "brainfuck": "+[>+>+<<]",
    "assembunny": "inc a\njnz 1 -1",
    "calc": "i = 0 while 1 { i = i + 1 }",
    "logo": "repeat 1000000 [fd 1 rt 1]",
}

STOCK_LARK = """
import sys, lark
lark.Lark.open(sys.argv[1], parser="lalr").parse(open(sys.argv[2]).read().strip())
"""
LENGTHEN = """
import sys
source, target, before, joint, after = sys.argv[1:]
open(target, "w").write(before + joint.join([open(source).read().strip()] * 10) + after)
"""
IN_PROCESS = """
import sys, time, aocdsl
language, text, times = aocdsl.load(sys.argv[1]), open(sys.argv[2]).read(), []
while len(times) < 2 or sum(times[1:]) < 0.3:
    began = time.perf_counter()
    dict(language.run(text, engine="native").results)
    times.append(time.perf_counter() - began)
print(min(times))
"""
IN_THE_DEBUGGER = """
import sys, time, aocdsl
session = aocdsl.Session(sys.argv[1], program=sys.argv[2])
for command in sys.argv[3:]:
    began = time.perf_counter()
    session.feed(command)
    print(time.perf_counter() - began)
"""
FIB = "def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)\nprint(fib(25))"


def first():
    columns = ("aocdsl", "Script", "Bare Python", "aocdsl ÷ (script + 3 × bare)")  # noqa: RUF001
    table = Table("The first run after an edit (`first`)", "Puzzle", *columns)
    for name in (*PUZZLES, *LIGHT):
        program = make_input(name, 3)

        def after_an_edit(name=name, program=program):
            return sample([AOCDSL, "run", edited(file_of(name), "//@ #"), program])

        after_an_edit()
        mine, theirs = agreeing(after_an_edit, script(script_of(name), program))
        bare = best(python("pass"))[0].seconds
        table.row(name, ms(mine.seconds), ms(theirs.seconds), ms(bare), mine.seconds / (theirs.seconds + 3 * bare))
    table.mean()


def edits():
    columns = ["Script", *(["PyPy"] if PYPY else []), "After an edit", "Times faster", "Empty cache", "Times faster"]
    table = Table("A heavy puzzle after an edit (`edits`)", "Puzzle", *columns)
    build("hex")  # So that the runtime is in the cache.
    for name, scale in PUZZLES.items():
        program = make_input(name, 3, 2 * scale)

        def after_an_edit(name=name, program=program):
            return sample([AOCDSL, "run", with_new_result(file_of(name)), program])

        after_an_edit()
        scripts = [script(script_of(name), program, interpreter=each) for each in (sys.executable, PYPY) if each]
        *others, edit, empty = agreeing(*scripts, after_an_edit, ours(name, program, is_cache_empty=True))
        cells = [cell for each in (edit, empty) for cell in (ms(each.seconds), others[0].seconds / each.seconds)]
        table.row(name, *(ms(each.seconds) for each in others), *cells)
    table.mean()


def cold():
    table = Table("With an empty cache (`cold`)", "Language", "aocdsl", "Stock Lark", "Times as long")
    for name in LIGHT:
        program = make_input(name, 3)
        mine, theirs = best(ours(name, program, is_cache_empty=True), python(STOCK_LARK, file_of(name), program))
        table.row(name, ms(mine.seconds), ms(theirs.seconds), mine.seconds / theirs.seconds)


def race():
    table = Table("A long job with an empty cache (`race`)", "Language", "aocdsl", "Script", "Times faster")
    program = make_input("generators", 3)
    mine, theirs = agreeing(ours("generators", program, is_cache_empty=True), script(script_of("generators"), program))
    table.row("generators", ms(mine.seconds), ms(theirs.seconds), theirs.seconds / mine.seconds)


def builds():
    table = Table("Compiling (`builds`)", "Language", "Time")
    program = ROOT / "examples" / "hex.txt"
    table.row("hex, with an empty cache", ms(ours("hex", program, "--engine=native", is_cache_empty=True)().seconds))
    for name in (*LIGHT, "assembunny", "brainfuck", "gcode", "logo", "calc", "lox", *PUZZLES, "lisp"):
        table.row(name, ms(build(name).seconds))


def rebuilds():
    table = Table("Building again after an edit (`rebuilds`)", "Language", "To a result", "To a def")
    for name in (*PUZZLES, "lox"):
        build(name)
        program = scratch("one.lox", "print 1;") if name == "lox" else make_input(name, 1)

        def after(edit, name=name, program=program):
            def run():
                return sample([AOCDSL, "run", edit(file_of(name)), program, "--engine", "native"])

            return ms(best(run)[0].seconds)

        table.row(name, "" if name == "lox" else after(with_new_result), after(with_new_def))


def long():
    table = Table("Long languages (`long`)", "Lines", "Time", "Time a line", "Peak")
    build("hex")  # So that the runtime is in the cache.
    program = scratch("long.txt", "op1x a 3 op2x b 7")
    for lines in (625, 1250, 2500, 5000):
        taken = sample([AOCDSL, "run", long_language(lines), program, "--engine", "native"])
        table.row(f"{lines:,}", ms(taken.seconds), ms(taken.seconds / lines), mb(taken))


def light():
    table = Table("Puzzles that are all start-up (`light`)", "Language", "aocdsl", "Script", "Times as long")
    for name in LIGHT:
        program = make_input(name, 3)
        mine, theirs = agreeing(warm(name, program), script(script_of(name), program))
        table.row(name, ms(mine.seconds), ms(theirs.seconds), mine.seconds / theirs.seconds)


def speedups(title, jobs):
    of_pypy = ["PyPy", "Times faster"] if PYPY else []
    columns = ["aocdsl", "Script", "Times faster", *of_pypy, "Peak", "Script's peak"]
    table = Table(title, "Language", *columns)
    for name, program, *options in jobs:
        scripts = [script(script_of(name), program, interpreter=each) for each in (sys.executable, PYPY) if each]
        mine, *others = agreeing(warm(name, program, *options), *scripts)
        cells = [cell for other in others for cell in (ms(other.seconds), other.seconds / mine.seconds)]
        table.row(name, ms(mine.seconds), *cells, mb(mine), mb(others[0]))
    table.mean()


def heavy():
    jobs = [*((name, make_input(name, 3)) for name in HEAVY), ("assembunny", PROGRAMS / "assembunny.txt", "--set=c=1")]
    speedups("Puzzles with real work (`heavy`)", jobs)


def large():
    speedups("Large programs (`large`)", ((name, make_input(name, 10, scale)) for name, scale in LARGE.items()))


def puzzles():
    jobs = ((name, make_input(name, 3, scale)) for name, scale in PUZZLES.items())
    speedups("Puzzles in ordinary Python (`puzzles`)", jobs)


def kernels():
    table = Table("Loops through the library (`kernels`)", "Kernel", "aocdsl", "CPython", "Times as long")
    _compare_kernels(table, PROGRAMS / "kernels.py", "--trust", "--engine=native")


def searches():
    table = Table("Searches and itertools (`searches`)", "Program", "aocdsl", "CPython", "Times faster")
    _compare_kernels(table, PROGRAMS / "searches.py", "--engine=native", ratio=lambda mine, theirs: theirs / mine)


def ordinary():
    table = Table("Ordinary code on the VM (`ordinary`)", "Program", "VM", "CPython", "Times as long")
    _compare_kernels(table, PROGRAMS / "ordinary.py", "--engine=vm")


def _compare_kernels(table, source, *options, ratio=lambda mine, theirs: mine / theirs):
    code = "".join(f"//@ {line}\n" for line in source.read_text(encoding="utf-8").splitlines())
    command = [AOCDSL, "run", scratch("kernels.lark", f'{code}start: "a"\n'), scratch("a.txt", "a")]
    mine = _kernel_times(lambda: sample([*command, *options]))
    theirs = _kernel_times(script(source))
    if mine.keys() != theirs.keys():
        raise Failed(f"the answers differ: {mine.keys() ^ theirs.keys()}")
    for (name, answer), seconds in mine.items():
        table.row(name, ms(seconds), ms(theirs[name, answer]), ratio(seconds, theirs[name, answer]))
    table.mean()


def _kernel_times(run):
    """The least of three times for each kernel, by its name and its answer."""
    times = {}
    for name, answer, seconds in (line.split() for _ in range(3) for line in run().answers):
        times[name, answer] = min(float(seconds), times.get((name, answer), float("inf")))
    return times


def lox():
    columns = ("First run", "Later runs", "CPython", "Times faster, first", "Times faster, later")
    table = Table("Lox (`lox`)", "Program", *columns)
    for name in LOX:
        once = warm("lox", PROGRAMS / f"{name}.lox", may_leave_compiler=True)()
        mine, theirs = agreeing(warm("lox", PROGRAMS / f"{name}.lox"), script(PROGRAMS / f"{name}.py"))
        times = [each.seconds for each in (once, mine, theirs)]
        table.row(name, *map(ms, times), theirs.seconds / once.seconds, theirs.seconds / mine.seconds)
    table.mean()


def interpreters():
    columns = ("General code", "First run", "Later runs", "Times faster, later")
    table = Table("Other interpreters (`interpreters`)", "Language", "Program", *columns)
    programs = [(PROGRAMS / "envs.lark", PROGRAMS / f"{name}.lox") for name in ("calls", "loops", "closures")]
    fib = scratch("fib32.calc", (PROGRAMS / "fib.calc").read_text(encoding="utf-8").replace("25", "32"))
    for language, program in [*programs, (file_of("calc"), fib)]:
        command = [AOCDSL, "run", language, program, "--engine=native"]
        general = min(sample(["env", "AOCDSL_SPECIALISE=0", *command]) for _ in range(2))  # The first may compile.
        once = sample(command, may_leave_compiler=True)
        _, later = agreeing(lambda general=general: general, lambda command=command: sample(command))
        times = [each.seconds for each in (general, once, later)]
        table.row(language.stem, program.name, *map(ms, times), general.seconds / later.seconds)
    table.mean()


def lisp():
    table = Table("Lisp (`lisp`)", "Program", "Native", "VM", "Lisp in Python", "Times faster", "VM, times as long")
    for name in LISP:
        program = PROGRAMS / f"{name}.scm"
        runs = warm("lisp", program), ours("lisp", program, "--engine=vm"), script(PROGRAMS / "plain_lisp.py", program)
        natively, on_vm, theirs = (each.seconds for each in agreeing(*runs))
        table.row(name, ms(natively), ms(on_vm), ms(theirs), theirs / natively, on_vm / theirs)
    table.mean()


def brainfuck():
    table = Table("Brainfuck (`brainfuck`)", "Program", "First run", "Second run")
    run = warm("brainfuck", PROGRAMS / "checksum.bf")
    table.row("checksum.bf", ms(run().seconds), ms(run().seconds))


def growth():
    columns = ("Input", "aocdsl", "Times as long", "Peak", "Peak per input byte")
    table = Table("Ten times the large sizes (`growth`)", "Language", *columns)
    for name, scale in LARGE.items():
        program, longer = make_input(name, 10, scale), scratch("longer.txt", "")
        python(LENGTHEN, program, longer, *JOINTS[name])()  # Here, the text would add to every later peak.
        smaller, larger = best(warm(name, program), warm(name, longer))
        size, ratio = longer.stat().st_size / 1e6, larger.seconds / smaller.seconds
        table.row(name, f"{size:.0f} MB", ms(larger.seconds), ratio, mb(larger), larger.megabytes / size)


def garbage():
    table = Table("Making and dropping values (`garbage`)", "Program", "aocdsl", "Peak")
    for label, run in (
        ("churn.lark, 1,000 rounds", warm("churn", scratch("few.txt", "1000"))),
        ("churn.lark, 20 million rounds", warm("churn", scratch("many.txt", "20000000"))),
        ("rings.lox, 20 million objects", warm("lox", PROGRAMS / "rings.lox")),
    ):
        measured = run()
        table.row(label, ms(measured.seconds), mb(measured))


def vm():
    columns = ("Input", "VM", "Script", "Times as long", "Peak", "Bytes per input byte")
    table = Table("The VM (`vm`)", "Language", *columns)

    def row(label, language, program, other):
        idle = ours(language, ROOT / "examples" / f"{language}.txt", "--engine=vm")
        idle()
        mine, theirs = agreeing(ours(language, program, "--engine=vm"), other)
        size, growth = program.stat().st_size / 1e6, max(mine.megabytes - idle().megabytes, 0)
        cells = ms(mine.seconds), ms(theirs.seconds), mine.seconds / theirs.seconds, mb(mine)
        table.row(label, *((f"{size:.1f} MB", *cells, f"{growth / size:.0f}") if size > 0.1 else ("", *cells, "")))

    for name, scale in LARGE.items():
        program = make_input(name, 10, scale if name == "dance" else scale // 10)
        row(name, name, program, script(script_of(name), program))
    sums = "x = 1\n" + "".join(f"x = (x * {n % 97} + {n}) % 1009\n" for n in range(40_000))
    program, same = scratch("sums.calc", sums + "print x"), scratch("sums.py", sums + "print(x)")
    row("calc, a long program", "calc", program, script(same))
    row("calc, fib(25)", "calc", PROGRAMS / "fib.calc", python(FIB))


def api():
    table = Table("In process (`api`)", "Language", "Both parts")
    for name in (*LIGHT, *HEAVY):
        build(name)
        table.row(name, ms(float(python(IN_PROCESS, file_of(name), make_input(name, 3))().answers[0])))


def calls():
    table = Table(
        "Calls of a `Program` (`calls`)", "Program", "Closures", "Native", "Times faster", "VM", "Times as long"
    )
    for line in script(PROGRAMS / "calling.py")().answers:
        name, theirs, on_vm, natively = line.split()[0], *map(float, line.split()[1:])
        table.row(name, ns(theirs), ns(natively), theirs / natively, ns(on_vm), on_vm / theirs)
    table.mean()


def values():
    table = Table("JSON into Python's values (`values`)", "Document", "aocdsl", "`json.loads`", "Times as long")
    for name, _, mine, theirs in _readings("values"):
        table.row(name, ms(mine), ms(theirs), mine / theirs)


def trees():
    table = Table("Syntax trees (`trees`)", "Language", "Characters", "`language.parse`", "Stock Lark", "Times faster")
    for name, size, mine, theirs in _readings("trees"):
        table.row(name, f"{size:,}", f"{mine * 1e6:,.0f} µs", f"{theirs * 1e6:,.0f} µs", theirs / mine)
    table.mean()


def _readings(what):
    for name, size, *times in map(str.split, script(PROGRAMS / "reading.py", what)().answers):
        yield name, int(size), *map(float, times)


def debugger():
    commands = (":step 1000000", ":back", ":back 500000")
    table = Table("The debugger (`debugger`)", "Language", *(f"`{command}`" for command in commands), "Peak")
    for name, program in ENDLESS.items():
        measured = python(IN_THE_DEBUGGER, name, program, *commands)()
        table.row(name, *(ms(float(seconds)) for seconds in measured.answers), mb(measured))


def commands():
    table = Table("The other commands (`commands`)", "Command", "Small", "Large")
    languages = file_of("screen"), file_of("lox")
    programs = make_input("screen", 3), make_input("screen", 10, LARGE["screen"] // 10)

    def row(label, inputs, arguments_for):
        runs = [lambda each=each: sample([AOCDSL, *arguments_for(each)]) for each in inputs]
        for run in runs:
            run()
        table.row(label, *(ms(each.seconds) for each in best(*runs)))

    def unused(suffix):
        return Path(SCRATCH.name, f"made{next(EDITS)}{suffix}")

    row("`check`", languages, lambda language: ["check", language])
    row("`test`", languages, lambda language: ["test", language])
    row("`test --engine vm`", languages, lambda language: ["test", language, "--engine=vm"])
    row("`repl`", languages, lambda language: ["repl", language])
    edits = (script(PROGRAMS / "editing.py", language)() for language in languages)
    table.row("An edit in `lsp`", *(ms(float(each.answers[0])) for each in edits))
    row("`parse`", programs, lambda program: ["parse", languages[0], program])
    row("`new --from`", programs, lambda program: ["new", unused(".lark"), "--from", program])
    row("`repl` with a program", programs, lambda program: ["repl", languages[0], program])
    for kind in (".png", ".gif", ".html"):
        row(
            f"`--render FILE{kind}`",
            programs,
            lambda it, kind=kind: ["run", languages[0], it, "--render", unused(kind)],
        )


SECTIONS = {
    section.__name__: section
    for section in (
        *(first, cold, race, builds, rebuilds, long, edits),
        *(
            light,
            heavy,
            large,
            puzzles,
            searches,
            kernels,
            lox,
            interpreters,
            lisp,
            brainfuck,
            growth,
            garbage,
            api,
            calls,
        ),
        *(values, trees),
        *(vm, ordinary, debugger, commands),
    )
}


def main(names):
    checkout = names.pop(0).removeprefix("--beside=") if names and names[0].startswith("--beside=") else None
    if beside.CHECKOUT:
        beside.wait_for_turn()
    if unknown := set(names) - set(SECTIONS):
        sys.exit(f"no section called {min(unknown)}; there are {', '.join(SECTIONS)}")
    failures = []
    for name in names or SECTIONS:
        Table.earlier = checkout and beside.Earlier(checkout, name)
        try:
            SECTIONS[name]()
        except Failed as failure:
            failures.append(f"{name} failed: {failure}")
        if Table.earlier:
            Table.earlier.close()
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main(sys.argv[1:])
