"""The type of each kind of expression."""

from __future__ import annotations

import ast
import math
import re
from functools import partial

from . import calls, containers, iteration, operators
from .body import Body, Part
from .flow import Clash, Local
from .library import FUNCTIONS
from .scope import Variable
from .types import FLOAT, INT, NONE, STR, Type, type_of_value

BUILT_IN_VALUES = {"pc": INT, "output": STR, "source": STR, "pi": FLOAT}


class Expressions(Body):
    def expr(self, node: ast.expr, hint: Type | None = None) -> Type:
        self.edits.forget(node)
        match node:
            case Part():
                return node.types[node.index]
            case ast.Constant(value=None) if hint and hint.name == "Block":
                self.scope.blocks.absences.add(node)
                return hint
            case ast.Constant(value=None | int() | float() | str() as value):
                return type_of_value(value) or NONE
            case ast.Name():
                return self._name(node)
            case ast.Attribute(value=ast.Name(id="math"), attr=name) if self.scope.is_plugin:
                if isinstance(getattr(math, name, None), float):
                    return FLOAT
            case ast.Attribute():
                return calls.field(self, self.value(node.value), node)
            case ast.Call():
                return calls.call(self, node, hint)
            case ast.BinOp():
                return operators.binary(self, node, hint)
            case ast.UnaryOp():
                return operators.unary(self, node)
            case ast.Compare():
                return operators.comparison(self, node)
            case ast.BoolOp():
                return self.alike(node.values, hint)
            case ast.IfExp():
                self.condition(node.test)
                return self.alike([node.body, node.orelse], hint, may_be_none=True)
            case ast.Subscript():
                return containers.item(self, node, self.value(node.value))
            case ast.Tuple():
                return containers.tuple_display(self, node, hint)
            case ast.List() | ast.Set():
                return containers.display(self, node, hint)
            case ast.Dict():
                return containers.dict_display(self, node, hint)
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                type_ = iteration.comprehension(self, node, hint)
                iteration.make_eager(self, node)
                return type_
            case ast.JoinedStr():
                for piece in node.values:
                    self.value(piece)
                self.edits.change(node, partial(_with_its_labels, node))
                return STR
            case ast.FormattedValue():
                for piece in getattr(node.format_spec, "values", ()):
                    self.value(piece)
                return calls.text_of(self, self.value(node.value), node)
        raise self.refusal(node)

    def _name(self, node: ast.Name) -> Type:
        name = node.id
        match self.names.get(name) or self.scope.answer(name, self.kind, node) or self.outer(node):
            case Local() as local:
                self.reads[node] = local
                return local.type
            case Clash(one, other):
                raise self.refusal(node, f"{name} may be {one} or {other} here")
            case Variable(type=type_):
                return type_
            case None if name in BUILT_IN_VALUES and not self.scope.is_plugin:
                self.function.reaches.add(name)
                return BUILT_IN_VALUES[name]
            case None if name not in FUNCTIONS:
                raise calls.undefined(self, node, f"{name} is not defined at this point", {*BUILT_IN_VALUES})
        raise self.refusal(node, f"{name} is not a value: it can only be called")


def _with_its_labels(written: ast.JoinedStr, text: str) -> str:
    """`f"{x=}"` shows its own code, which must be shown as it was written."""
    if "\n" in text or not re.search(r"=\s*[}!:]", text):
        return text
    changed = ast.parse(text, mode="eval").body
    assert isinstance(changed, ast.JoinedStr)
    if ast.dump(changed) == ast.dump(written):
        return text
    pairs = zip(written.values, changed.values, strict=True)
    return ast.unparse(ast.JoinedStr([old if isinstance(old, ast.Constant) else new for old, new in pairs]))
