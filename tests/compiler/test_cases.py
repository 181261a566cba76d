"""Corners of the language in which native code gives CPython's answer, or none.

In the files of `cases/`, each expression at the top level is a case. Its value, or the class of its exception, is
compared with CPython's, as is what it prints. `# refused` marks a case that is declined at load, and
`# interpreted` one that leaves a class to CPython. Those are compiled apart, so that the others keep it native.
"""

import ast
from contextlib import redirect_stdout
from functools import cache
from io import StringIO
from pathlib import Path

import pytest

import aocdsl

FILES = sorted((Path(__file__).parent / "cases").glob("*.py"))
CASE = """
def case_{}():
    try: print(repr(({})))
    except Exception as error: print(type(error).__name__)
"""


@cache
def read(file):
    """The file's definitions, and the source and the mark of the case on each line."""
    text = file.read_text(encoding="utf-8")
    lines, body = text.splitlines(), ast.parse(text).body
    cases = {
        node.lineno: (ast.unparse(node), lines[node.end_lineno - 1].partition("  # ")[2])
        for node in body
        if isinstance(node, ast.Expr)
    }
    return "\n".join(ast.unparse(node) for node in body if not isinstance(node, ast.Expr)), cases


def marked(mark):
    return [
        pytest.param(file, line, id=f"{file.stem}:{line}")
        for file in FILES
        for line, case in read(file)[1].items()
        if case[1] == mark
    ]


def source_of(file, lines):
    definitions, cases = read(file)
    return definitions + "".join(CASE.format(line, cases[line][0]) for line in lines)


def language_of(file, lines):
    """Its program is the line of the case to run."""
    code = source_of(file, lines) + "on start(line):\n" + "".join(f"    if line == {n}: case_{n}()\n" for n in lines)
    prefixed = "".join(f"//@ {line}\n" for line in code.splitlines())
    return aocdsl.loads(f"{prefixed}start: INT\n%import common.INT\n", trust=True)


@cache
def compiled(file, mark):
    return language_of(file, [line for line, case in read(file)[1].items() if case[1] == mark])


@pytest.mark.parametrize(("file", "line"), [*marked(""), *marked("interpreted")])
def test_a_case_prints_what_cpython_prints(file, line):
    with redirect_stdout(StringIO()) as wanted:
        exec(f"{source_of(file, [line])}case_{line}()", {"__name__": __name__})
    assert compiled(file, read(file)[1][line][1]).run(str(line), engine="native").output == wanted.getvalue()


@pytest.mark.parametrize(("file", "line"), marked("refused"))
def test_a_case_is_refused_at_load(file, line):
    with pytest.raises(aocdsl.EngineError, match="cannot be compiled"):
        language_of(file, [line]).run(str(line), engine="native")
