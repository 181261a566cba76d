"""The library's definitions are cut out of its files one by one, which must give what parsing a whole file does."""

import ast
from pathlib import Path

import pytest

from aocdsl.compiler.modules.library import FOLDER, definitions, module_names
from aocdsl.language.scopes import bound_names


@pytest.mark.parametrize("module", module_names())
def test_each_definition_is_the_one_in_the_whole_file(module):
    files = sorted(Path(FOLDER).glob("builtins/*.py" if module == "builtins" else f"{module}.py"))
    statements = [node for file in files for node in ast.parse(file.read_bytes()).body]
    whole = {name: ast.dump(node, include_attributes=True) for node in statements for name in bound_names([node])}
    assert whole
    assert {name: ast.dump(give(), include_attributes=True) for name, give in definitions(module).items()} == whole
