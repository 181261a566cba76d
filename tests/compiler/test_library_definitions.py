"""The library's definitions are cut out of its files correctly, and have the signatures that Python's own have."""

import ast
import inspect
from importlib import import_module
from pathlib import Path

import pytest

from aocdsl.compiler.modules.library import FOLDER, definitions, module_names
from aocdsl.language.scopes import bound_names


@pytest.mark.parametrize("module", module_names())
def test_each_definition_is_the_one_in_the_whole_file(module):
    files = sorted(Path(FOLDER).glob("builtins/*.py" if module == "builtins" else f"{module}.py"))
    statements = [node for file in files for node in ast.parse(file.read_bytes()).body]
    whole = {name: ast.dump(node, include_attributes=True) for node in statements for name in bound_names([node])}
    found = {name: give() for name, give in definitions(module).items()}
    assert found and all(name in bound_names([node]) for name, node in found.items())
    assert {name: ast.dump(found[name], include_attributes=True) for name in whole} == whole


def public_functions(module):
    """Each def that Python has too, with Python's function and the number of implicit parameters."""
    for name, give in definitions(module).items():
        node, real = give(), getattr(import_module(module), name, None)
        if isinstance(node, ast.FunctionDef) and real:
            yield node, real, 0
        for method in node.body if isinstance(node, ast.ClassDef) and real else ():
            if isinstance(method, ast.FunctionDef) and method.name[0] != "_" and hasattr(real, method.name):
                is_static = "staticmethod" in map(ast.unparse, method.decorator_list)
                yield method, getattr(real, method.name), 0 if is_static else 1


@pytest.mark.parametrize("module", sorted({*module_names()} - {"checked", "stops"}))
def test_a_keyword_is_taken_only_where_python_takes_it(module):
    misfits = []
    for node, real, skipped in public_functions(module):
        try:
            wanted = [each for each in inspect.signature(real).parameters.values() if each.name != "self"]
        except (TypeError, ValueError):  # It is a property, or its C does not tell.
            continue
        positions = {each.name: at for at, each in enumerate(wanted) if each.kind == each.POSITIONAL_OR_KEYWORD}
        for at, param in enumerate([*node.args.posonlyargs, *node.args.args][skipped:]):
            if param in node.args.args and positions.get(param.arg) != at:
                misfits.append(f"{node.name}({param.arg})")
    assert not misfits
