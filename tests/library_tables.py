"""The tables of docs/compiling.md, from the compiler's library. Run this file to write them into the page."""

import ast
import builtins
from importlib import import_module
from pathlib import Path

from aocdsl.compiler.lower.core import INTERNAL_MODULES
from aocdsl.compiler.modules.library import definitions, module_names
from aocdsl.compiler.typed.primitives import BY_SPELLING

PAGE = Path(__file__).parent.parent / "docs" / "compiling.md"
HEADING = "## The library\n"
TYPES = ("int", "float", "complex", "str", "bytes", "bytearray", "list", "tuple", "range", "dict", "set", "frozenset")
RECEIVERS = {"seq": ("list", "tuple"), "anyset": ("set", "frozenset")}


def members(name):
    """The names that a class of the built-ins has, itself or from its bases."""
    node = definitions("builtins")[name]()
    own = {each.name for each in node.body if isinstance(each, ast.FunctionDef)}
    own |= {ast.unparse(each.targets[0]) for each in node.body if isinstance(each, ast.Assign)}
    own |= {ast.unparse(each.target) for each in node.body if isinstance(each, ast.AnnAssign)}
    return own.union(*(members(ast.unparse(base)) for base in node.bases))


def methods(name):
    rows = (row for spelling, rows in BY_SPELLING.items() if spelling[0] == "." for row in rows)
    return members(name) | {
        row.spelling[1:] for row in rows if name in RECEIVERS.get(row.patterns[0], row.patterns[:1])
    }


def row(title, names, real):
    listed = sorted(
        (name for name in names if name[0] != "_" and hasattr(real, name)), key=lambda name: (name.lower(), name)
    )
    return f"| {title} | {', '.join(f'`{name}`' for name in listed)} |\n"


def tables():
    modules = [name for name in module_names() if name not in ("builtins", *INTERNAL_MODULES)]
    lines = [HEADING, "\n| Module | Names that compile |\n| --- | --- |\n"]
    lines.append(row("The built-ins", {*definitions("builtins"), *BY_SPELLING}, builtins))
    lines += (row(f"`{name}`", definitions(name), import_module(name)) for name in modules)
    lines.append("\n| Type | Methods and attributes that compile |\n| --- | --- |\n")
    lines += (row(f"`{name}`", methods(name), getattr(builtins, name)) for name in TYPES)
    return "".join(lines)


if __name__ == "__main__":
    PAGE.write_text(PAGE.read_text(encoding="utf-8").partition(HEADING)[0] + tables(), encoding="utf-8")
