"""Text that is used as code or as a name. More answers are compared in tests/compiler/scripts/files_and_eval.py."""

import pytest

import aocdsl
from aocdsl.compiler.frontend import typed_program
from aocdsl.compiler.summary import python_variables
from aocdsl.compiler.typed.calls import Calls
from aocdsl.compiler.typed.provenance import unshared_names
from aocdsl.language.computed_names import Making

CALCULATOR = """
import math, random
class Cell:
    def twice(self): return 2 * scale
def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
cells, scale = [Cell()], 3
state total = 0
state log = []
on line(text):
    old = 4
    total += 1
    print(eval(text), len(cells), scale, log)
result answer = total
"""
MACHINE = """
class Machine:
    "Counts."
    def __init__(self): self.count = 0
    def up(self): self.count += 1
machine = Machine()
on line(text):
    found = getattr(machine, text)
    print(found() if callable(found) else found)
"""


def language_of(code, trust=True):
    declared = "".join(f"//@ {line}\n" for line in code.splitlines())
    return aocdsl.loads(f'{declared}start: line*\nline: /.+/\n%ignore "\\n"\n', trust=trust)


def outcome(language, program, engine, **options):
    written = []
    try:
        run = language.run(program, engine=engine, on_output=written.append, seed=1, **options)
        return "".join(written), dict(run.results), dict(run.state)
    except aocdsl.RunError as error:
        return "".join(written), error.message


def assert_same(language, program, **options):
    assert outcome(language, program, "native", **options) == outcome(language, program, "vm", **options)


@pytest.mark.parametrize(
    "program",
    [
        "old * 19 + gcd(4, 6)",
        "log.append(fib(scale))\ncells[0].twice() + math.isqrt(len(text))\nemit('a')\nprint(1)\nhalt()\n1",
        "[scale := 9 for _ in 'a']\nfail('no')",
        "sorted(vars())\nglobals().update(total=50, scale='s', fib=len)\nfib('abc')",
    ],
    ids=["a local", "anything", "assigning", "reflecting"],
)
def test_a_program_gets_a_build_for_the_names_that_it_has(program):
    language = language_of(CALCULATOR)
    assert_same(language, program)
    assert language.run("1").engine == "native"


def test_auto_takes_up_such_a_build():
    language = language_of(CALCULATOR)
    assert language.run("scale + 1", engine="native").output == "4 1 3 []\n"
    assert language_of(CALCULATOR).run("2 * scale").engine == "native"


def test_text_from_outside_may_name_anything():
    lines = ["len(cells)", "emit('a')", "log.append(fib(old))", "random.random()", "exec('global total; total = 9')"]
    assert_same(language_of(CALCULATOR.replace("eval(text)", "eval(input())")), "a\n" * len(lines), input=lines)


def test_a_name_may_be_put_together():
    assert_same(language_of(CALCULATOR.replace("eval(text)", "eval(text[::-1].lower())")), ")SLLEC(nel")


def test_text_with_a_namespace_has_the_built_ins_of_the_run():
    assert_same(language_of("on line(text): print('a', eval(text, {'b': 1}))"), "emit(str(b))\nprint(2)\nhalt()\n3")


def test_exec_and_the_dicts_of_variables():
    code = """
exec("def made(): return 3\\nlater = made() + 1")
def shown(a):
    b = 2
    exec("c = 5")
    return "{a} {b}".format(**locals()), "c" in vars(), [eval("'b' in dir()") for _ in "x"]
on line(text): print(made(), later, globals()[text](1))
"""
    assert_same(language_of(code), "shown")


def test_text_may_name_a_backend():
    language = language_of("state memory = Memory()\non line(text): memory[1] = eval(text)\nresult kept = memory[1]")
    assert language.run("2\nmemory[1] + 3", engine="native").results["kept"] == 5


def test_an_eval_that_is_stored_is_declined_for_its_callers_locals():
    language = language_of("run, cells = eval, [1]\non line(text): print(run(text))")
    assert language.run("cells", engine="native").output == "[1]\n"
    with pytest.raises(aocdsl.EngineError, match="cannot have the local text"):
        language.run("text", engine="native")


def test_no_answer_is_given_once_text_has_replaced_what_is_compiled_in():
    language = language_of("import sys\non line(text): globals()[text] = min\nresult answer = max(1, sys.maxsize)")
    assert language.run("sum", engine="native").results["answer"] > 1
    for name in ("max", "sys"):
        with pytest.raises(aocdsl.EngineError, match=f"text has given {name} a new value"):
            language.run(name, engine="native")


def test_a_call_may_be_given_any_name():
    language = language_of('param formula = ""\ncells = [5, 6]\non line(text): return eval(formula or text) + cells[0]')
    for engine in ("native", "auto"):
        program = language.compile("1", engine=engine)
        assert (program(), program(formula="cells.pop()")) == (6, 11)


def test_what_cannot_be_shared_is_declined_before_the_run():
    language, written = (
        language_of("def later(): return lambda: (await_ async for await_ in ())\non line(text): print(eval(text))"),
        [],
    )
    assert language.run("1", engine="native").output == "1\n"
    with pytest.raises(aocdsl.EngineError, match="cannot be compiled") as caught:
        language.run("1\ncallable(later)", engine="native", on_output=written.append)
    assert (written, caught.value.line) == ([], 1)
    assert language.run("1\ncallable(later)").output == "1\nTrue\n"


@pytest.mark.parametrize(
    ("text", "program", "is_spelled"),
    [
        ("text", "cell + excellsior", False),
        ('"lambda old: " + text', "cells", True),
        ('f"{text} + {len(text)}"', "ce lls", False),
        ('"%s + %d" % (text, 1)', "ce lls", False),
        ('" ".join(text.split())', "ce lls", False),
        ('"".join(text.split())', "ce lls", True),
        ('text.replace("/", "//")', "ce/lls", False),
        ('text.replace("/", "")', "ce/lls", True),
        ("text[2:7]", "excellsior", True),
        ("text[2:7]", "sllec", False),
        ("text[::-1]", "sllec", True),
        ("text.lower()", "CELLS", True),
        ("text", "CELLS", False),
        ("text", "\N{FULLWIDTH LATIN SMALL LETTER C}ells", True),
        ('re.search("x(.*)i", text)[1]', "excellsior", True),
        ('re.search("x(.*)i", text)[1]', "excel", False),
        ("next(each for each in {1: Box((0, text))}.values()).held[1]", "cells", True),
        ('next(each for each in {1: Box((text, "1"))}.values()).held[1]', "cells", False),
        ("source.splitlines()[0]", "cells", True),
        ("source.splitlines()[0]", "cell", False),
    ],
)
def test_what_a_text_can_spell(text, program, is_spelled):
    code = "import re\nclass Box:\n  def __init__(self, held): self.held = held\ncells = [1]\n"
    spec = language_of(f"{code}on line(text): print(eval({text}), cells)")._loaded.spec
    typed, problems = typed_program(spec, [])
    assert not problems
    unshared = (each for each in unshared_names(Calls(typed)) if each.provenance.making & Making.GIVEN)
    found = (each.provenance.can_spell(each.names, [program]) for each in unshared)
    assert ("cells" in set().union(*found)) == is_spelled
    assert not python_variables(typed)


def test_a_token_may_be_part_of_a_word():
    language = aocdsl.loads('//@ m = [7]\n//@ on start(name): return eval(name), m\nstart: "ite" /./', trust=True)
    assert language.run("item", engine="native").value == ([7], [7])


@pytest.mark.parametrize("trust", [True, False])
def test_a_program_may_name_a_special_attribute(trust):
    language = language_of(MACHINE, trust)
    for program in ("up\ncount", "up\n__doc__\n__dict__", "mro", "__absent__"):
        assert_same(language, program)


def test_so_may_its_input():
    assert_same(language_of(MACHINE.replace("machine, text", "machine, input()")), "1\n2", input="up\n__dict__\n")


def test_a_confined_file_can_catch_a_refusal():
    code = MACHINE.replace("found = getattr(machine, text)", "try: found = getattr(machine, text)")
    assert_same(language_of(code.replace("    print", "    except Exception as e: found = e\n    print"), False), "_a_")


@pytest.mark.parametrize("use", ["getattr(self, name)", "setattr(self, name, Cell)"])
def test_spelling_a_closed_attribute_does_not_open_it(use, engine):
    name = "__init__" if use.startswith("get") else "__class__"
    code = f"//@ class Cell:\n//@   def __init__(self, name): {use}\n//@ Cell({name!r})\nstart:"
    with pytest.raises(aocdsl.RunError, match=f"only a trusted file may .* '{name}'"):
        aocdsl.loads(code).run("", engine=engine)


@pytest.mark.parametrize("name", ["eval", "exec", "open"])
def test_a_file_that_is_not_trusted_has_none_of_them(name):
    with pytest.raises(aocdsl.Error):
        aocdsl.loads(f'//@ from builtins import {name} as door\n//@ door("1", {{}})\nstart: "a"').run(
            "a", engine="native"
        )
