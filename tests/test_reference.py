"""The reference pages leave out nothing that the product offers."""

import re
from importlib import import_module

import pytest
from helpers import GRAMMARS, ROOT

import aocdsl
from aocdsl.backends import BUNDLED
from aocdsl.language.declarations import FORMS
from aocdsl.language.names import CHANGING_NAMES, MATH_NAMES, RUN_FUNCTIONS


def lines_of(page):
    return (ROOT / "docs" / page).read_text(encoding="utf-8").splitlines()


def names_in_code(lines):
    """The words that begin a `code span`."""
    return {name for line in lines for span in re.findall("`([^`]+)`", line) for name in re.findall(r"^\w+", span)}


def test_every_declaration_and_function_is_listed():
    tables = [line for line in lines_of("language-files.md") if line.startswith("|")]
    assert {*FORMS, *CHANGING_NAMES, *MATH_NAMES, *RUN_FUNCTIONS} - names_in_code(tables) == set()


@pytest.mark.parametrize("name", BUNDLED)
def test_every_method_of_a_backend_is_listed(name):
    backend = getattr(import_module(f"aocdsl.backends.{BUNDLED[name]}"), name)
    section = "\n".join(lines_of("backends.md")).split(f"### `{name}")[1].split("\n#")[0]
    methods = {method for method in vars(backend) if not method.startswith("_")} - {"draw", "snapshot"}
    assert methods - names_in_code(section.splitlines()[1:]) == set()


@pytest.mark.parametrize("path", sorted(GRAMMARS.glob("*.lark")), ids=lambda path: path.stem)
def test_every_param_and_result_of_a_language_is_listed(path):
    language, lines = aocdsl.load(path), lines_of("languages.md")
    row = [line for line in lines if line.startswith(f"| `{path.stem}` |")]
    if (ROOT / "docs" / f"{path.stem}.md").exists():
        row = lines_of(f"{path.stem}.md")
    entry = "\n".join(row) or "\n".join(lines).split(f"## {path.stem}\n")[1].split("\n## ")[0]
    assert {*language.params, *language.results} - set(re.findall(r"\w+", entry)) == set()
