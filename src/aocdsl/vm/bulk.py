"""Which of a file's expressions may be *bulky*: text or a container, which can be slow to compare or huge to multiply.

Most arithmetic is on numbers, and needs no guard where that can be seen. Values are followed through the whole file, in
any order, by the names of variables, attributes, functions and written keys. What cannot be followed may be anything.
A wrong yes only costs a guard, and a wrong no leaves an operation unguarded.
"""

from __future__ import annotations

import ast
import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from operator import and_, or_
from typing import Any

from ..language.binding import MatchedAction
from ..language.spec import Spec
from ..language.syntax_trees import all_nodes, arguments_of, bound_name, decorator_names, last_name, own_nodes

COUNT, BULK = 1, 2  # Whether a value may be an int, and whether it may be bulky. A float or an instance is neither.
ANYTHING = COUNT | BULK
UNDER_A_KEY = (
    2  # A container's items have the kinds of those under written keys, as in `row["price"]`, shifted by this.
)
KINDS_OF_TYPES = {"int": COUNT, "bool": COUNT, "float": 0}
# What Python's functions and methods do with their arguments, the owner of a method being the first.
GIVE_NUMBERS = {"abs", "float", "int", "len", "ord", "round", *vars(math)} - {"frexp", "modf", "prod"}
GIVE_SAME_ITEMS = {"copy", "deque", "keys", "list", "reversed", "set", "sorted", "tuple", "values"}
GIVE_GROUPS = {"enumerate", "items", "zip"}
GIVE_AN_ITEM = {"get", "heappop", "max", "min", "next", "pop", "popleft", "setdefault", "sum"}
ADD_ITEMS = {"add", "append", "appendleft", "heappush", "insert", "insort", "setdefault"}
ADD_ALL = {"extend", "extendleft", "update"}
LIBRARY_METHODS = {*dir(list), *dir(dict), *dir(set), *dir(str), "popleft"}
TRANSPARENT_DECORATORS = {"abstractmethod", "cache", "dataclass", "lru_cache", "total_ordering"}
SPECIAL_METHODS = ("__getitem__", "__iter__", "__new__")
DEFS = ast.FunctionDef | ast.AsyncFunctionDef


class Holder:
    """A variable, an attribute or an expression. All that may hold the same container have the same `item`."""

    __slots__ = ("kinds", "known_item", "merged_into")

    def __init__(self, kinds: int = 0) -> None:
        self.kinds = kinds
        self.merged_into: Holder | None = None
        self.known_item: Holder | None = None

    @property
    def root(self) -> Holder:
        root = self
        while root.merged_into:
            root = root.merged_into
        self.merged_into = None if root is self else root
        return root

    @property
    def item(self) -> Holder:
        root = self.root
        root.known_item = root.known_item or Holder()
        return root.known_item

    def unite(self, other: Holder) -> None:
        one = self
        while (kept := one.root) is not (gone := other.root):
            gone.merged_into, kept.kinds = kept, kept.kinds | gone.kinds
            if not (kept.known_item and gone.known_item):
                kept.known_item = kept.known_item or gone.known_item
                return
            one, other = kept.known_item, gone.known_item


class Bulk:
    def __init__(self, spec: Spec) -> None:
        module = spec.module
        trees = [*module.statements, *module.running, *(query.value for query in spec.queries.values())]
        self._nodes = all_nodes(trees)
        self._top_level = module.resolver.top_level
        self._unknown = Holder(ANYTHING)
        self._unknown.unite(self._unknown.item)
        self._rules: list[tuple[Holder, Callable[[int, int], int], Holder, Holder]] = []
        self._holders: dict[object, Holder] = defaultdict(Holder)  # By node, `.attribute`, or function and variable.
        outermost = (node for node in all_nodes(trees, (ast.FunctionDef,)) if isinstance(node, ast.FunctionDef))
        self._functions = {node: function for function in outermost for node in all_nodes([function])}
        classes = [node for node in self._nodes if isinstance(node, ast.ClassDef)]
        self._classes = {cls.name: cls for cls in classes}
        self._methods = {each for cls in classes for each in cls.body if isinstance(each, DEFS)}
        self._defs: dict[str, list[Any]] = defaultdict(list)
        actions = {*module.actions.values(), *module.befores.values()}
        for node in self._nodes:
            if isinstance(node, DEFS | ast.ClassDef) and node not in actions:
                self._defs[f".{node.name}" if node in self._methods else node.name].append(node)
        self._assigned = {self._key(node) for node in self._nodes if _is_stored(node)}
        self._assigned |= {self._variable(node, node.arg) for node in self._nodes if isinstance(node, ast.arg)}
        self._assigned |= {*module.states, *spec.params, *(f".{name}" for cls in classes for name in _fields_of(cls))}
        self._given: set[ast.AST] = set()  # The targets and the arguments whose values have been followed.
        self._is_open = bool(spec.modules or spec.object_params or spec.has_plugins)  # Other code may set attributes.
        self._is_open |= not {"._make", "._replace", ".__dict__"}.isdisjoint(map(_title, self._nodes))
        self._is_open |= not spec.mentions.isdisjoint(("exec", "globals", "replace", "setattr", "vars"))

        for name, value in module.states.items():
            self._flow(self._holders[value], self._holders[name])
        for name, (type_name, _) in spec.params.items():
            self._flow(self._of_type(type_name), self._holders[name])
        for action in (*spec.on.actions.values(), *spec.before.actions.values()):
            self._bind_children(spec, action)
        for node in self._nodes:
            self._follow(node)
        self._give_up_on_the_rest()
        self._solve()

    def kinds(self, node: ast.expr) -> int:
        return _of_any_key(self._holders[node].root.kinds) if node in self._holders else ANYTHING

    def _follow(self, node: ast.AST) -> None:
        match node:
            case ast.expr():
                if isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
                    self._holders[node].unite(self._value(node))
            case ast.Assign(targets, value):
                for target in targets:
                    self._assign(target, self._holders[value], value)
            case ast.AnnAssign(target, value=value):
                self._assign(target, self._holders[value] if value else Holder())
            case ast.AugAssign(target, operator, value):
                self._assign(target, self._operation(operator, self._place(target), self._holders[value]))
            case ast.For(target, items) | ast.comprehension(target, items):
                self._assign(target, self._holders[items].item)
            case ast.FunctionDef(body=body):
                for each in own_nodes(body):
                    if isinstance(each, ast.Return) and each.value:
                        self._flow(self._holders[each.value], self._holders[node])
                    elif isinstance(each, ast.Yield) and each.value:
                        self._flow(self._holders[each.value], self._holders[node].item)
                    elif isinstance(each, ast.YieldFrom):
                        self._flow(self._holders[each.value], self._holders[node])
            case ast.ClassDef():
                for name, value in _fields_of(node).items():
                    self._flow(self._holders[value] if value else Holder(), self._holders[f".{name}"])
        if not isinstance(node, ast.Name | ast.arg) and (bound := bound_name(node)):  # As by a def or an import.
            self._flow(self._unknown, self._holders[self._variable(node, bound)])

    def _value(self, node: ast.expr) -> Holder:
        of = self._holders
        match node:
            case ast.Constant(value) if not isinstance(value, str | bytes):
                return Holder(COUNT if isinstance(value, int) else 0)
            case ast.Attribute() if (getters := self._defs.get(_title(node))) and _title(node) not in self._assigned:
                return self._any_of(
                    of[each] if decorator_names(each) == {"property"} else self._unknown for each in getters
                )
            case ast.Name() | ast.Attribute() if (key := self._key(node)) in self._assigned:
                is_shared = isinstance(node, ast.Attribute) and (self._is_open or key in self._defs)
                return self._unknown if is_shared else of[key]
            case ast.Name("pi" | "inf") | ast.Attribute(attr="pi" | "inf" | "e" | "tau"):
                return Holder()
            case ast.Subscript(owner, ast.Constant(str(key))) if not self._is_open:
                field = self._any_of([of[f"[{key}]"]])
                field.item.unite(of[owner].item.item)
                self._rules.append((field, _of_unwritten_keys, of[owner].item, field))
                return field
            case ast.Subscript(owner, index):
                return of[owner] if isinstance(index, ast.Slice) else of[owner].item
            case ast.BinOp(left, operator, right):
                return self._operation(operator, of[left], of[right])
            case ast.UnaryOp() | ast.Compare():
                return Holder(COUNT)
            case ast.BoolOp(_, values):
                return self._any_of(of[each] for each in values)
            case ast.IfExp(_, one, other):
                return self._any_of([of[one], of[other]])
            case ast.NamedExpr(target, value):
                self._assign(target, of[value])
                return self._any_of([of[value]])
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return self._container(of[each] for each in items)
            case ast.Starred(items):
                return of[items].item
            case ast.Dict(keys, values) if None not in keys:
                made = Holder(BULK)
                for label, item in zip(keys, values, strict=True):
                    self._store(made, label, of[item])
                return made
            case ast.ListComp(item) | ast.SetComp(item) | ast.GeneratorExp(item):
                return self._container([of[item]])
            case ast.DictComp(index, item):
                return self._container([of[index], of[item]])
            case ast.Call():
                return self._any_of([*self._own_call(node), *self._library_call(node)])
        return self._unknown

    def _operation(self, operator: ast.operator, left: Holder, right: Holder) -> Holder:
        result = Holder()
        if isinstance(operator, ast.Add | ast.BitOr | ast.Mult | ast.Sub | ast.BitAnd | ast.BitXor):
            result.item.unite(left.item)
            result.item.unite(right.item)
        if not isinstance(operator, ast.Div):
            self._rules.append((result, RESULTS.get(type(operator), _difference), left, right))
        return result

    def _own_call(self, call: ast.Call) -> list[Holder]:
        """Give the arguments to each def or class that may be meant, and list what they give back."""
        results = []
        is_of_class = isinstance(call.func, ast.Call) or _title(call.func) == ".__class__"  # As `type(self)(x)` is.
        for callee in self._classes.values() if is_of_class else self._defs.get(_title(call.func), ()):
            for parameters in self._signatures(callee):
                in_order = list(parameters.values())
                is_unbound = last_name(getattr(call.func, "value", None)) in self._classes
                is_spread = is_unbound or ast.Starred in map(type, call.args)
                for position, argument in enumerate(call.args):
                    for holder in in_order if is_spread else in_order[position : position + 1]:
                        self._flow(self._holders[argument], holder)
                for keyword in call.keywords:
                    for name in parameters.keys() & ({keyword.arg} if keyword.arg else parameters):
                        self._flow(self._holders[keyword.value] if keyword.arg else self._unknown, parameters[name])
            is_tuple = any("NamedTuple" in map(last_name, getattr(each, "bases", ())) for each in self._lineage(callee))
            results.append(self._holders[callee] if self._is_plain(callee) and not is_tuple else self._unknown)
        return results

    def _signatures(self, callee: Any) -> list[dict[str, Holder]]:
        """The parameters that a call fills, in order."""
        if not isinstance(callee, ast.ClassDef):
            return [{each.arg: self._holders[self._variable(each, each.arg)] for each in self._parameters(callee)}]
        fields = {name: self._holders[f".{name}"] for cls in self._lineage(callee) for name in _fields_of(cls)}
        return [signature for each in self._functions_of(callee) for signature in self._signatures(each)] or [fields]

    def _lineage(self, node: Any) -> list[Any]:
        """A def alone, or a class after its bases."""
        found = [node]
        for each in found:
            found += {self._classes.get(_title(base), node) for base in getattr(each, "bases", ())} - {*found}
        return found[::-1]

    def _functions_of(self, callee: Any) -> list[ast.FunctionDef]:
        """Those that a call of a def or a class may pass its arguments to."""
        if not isinstance(callee, ast.ClassDef):
            return [callee]
        return [each for cls in self._lineage(callee) for each in cls.body if getattr(each, "name", "") == "__init__"]

    def _is_plain(self, callee: Any) -> bool:
        """Whether a def gives what it returns, or a class has no ways of its own to be made or to hold items."""
        lineage = self._lineage(callee)
        bases = {last_name(base) for each in lineage for base in getattr(each, "bases", ())} - self._classes.keys()
        methods = [each for cls in lineage for each in cls.body if each in self._methods]
        return (
            bases <= {"ABC", "NamedTuple"}
            and all(decorator_names(each) <= TRANSPARENT_DECORATORS for each in lineage)
            and not any(each.name in SPECIAL_METHODS or "classmethod" in decorator_names(each) for each in methods)
        )

    def _parameters(self, function: ast.FunctionDef) -> list[ast.arg]:
        return arguments_of(function)[1 if function in self._methods else 0 :]

    def _library_call(self, call: ast.Call) -> list[Holder]:
        name, key = last_name(call.func), self._key(call.func)
        is_method = isinstance(call.func, ast.Attribute)
        is_own = _title(call.func) in self._defs and key not in self._assigned
        if is_own and not (is_method and name in LIBRARY_METHODS):
            return []
        given = [self._holders[each] for each in call.args]
        if isinstance(call.func, ast.Attribute) and last_name(call.func.value) not in ("heapq", "bisect", "math"):
            given.insert(0, self._holders[call.func.value])
        first, *others = given or [Holder()]
        if name in ADD_ITEMS | ADD_ALL:
            for each in others:
                self._flow(each if name in ADD_ITEMS else each.item, first.item)
            if call.keywords and name == "update":
                self._flow(self._unknown, first.item)
        if key in self._assigned and not is_method:
            return [self._unknown]
        if name in GIVE_NUMBERS and name not in LIBRARY_METHODS:
            return [Holder(COUNT)]
        if name == "range":
            return [self._container([Holder(COUNT)])]
        if name in GIVE_SAME_ITEMS:
            return [self._container([first.item])]
        if name in GIVE_GROUPS:
            return [self._container([self._container([Holder(COUNT), *(each.item for each in given)])])]
        if name in ("max", "min") and others:
            return given
        if name in GIVE_AN_ITEM:
            defaults = (self._holders[each.value] for each in call.keywords if each.arg != "key")
            return [first.item, *others, *defaults, Holder(COUNT if name == "sum" else 0)]
        return [self._unknown]

    def _assign(self, target: ast.expr, value: Holder, written: ast.expr | None = None) -> None:
        self._given.add(target)
        if isinstance(target, ast.Tuple | ast.List):
            parts = written.elts if isinstance(written, ast.Tuple) else []
            is_paired = len(parts) == len(target.elts) and ast.Starred not in map(type, [*parts, *target.elts])
            for number, each in enumerate(target.elts):
                self._assign(each, self._holders[parts[number]] if is_paired else value.item)
        elif isinstance(target, ast.Starred):
            self._assign(target.value, self._container([value]))
        elif isinstance(target, ast.Subscript) and not isinstance(target.slice, ast.Slice):
            self._store(self._holders[target.value], target.slice, value)
        else:
            self._flow(value, self._place(target))

    def _store(self, container: Holder, index: Any, value: Holder) -> None:
        """The index may be a new key, so it counts among the items too."""
        if isinstance(index, ast.Constant) and isinstance(index.value, str):
            self._flow(value, self._holders[f"[{index.value}]"])
            self._rules.append((container.item, _under_a_key, value, self._holders[index]))
            container.item.item.unite(self._any_of([value, self._holders[index]]).item)
        else:
            self._flow(value, container.item)
            self._flow(self._holders[index], container.item)

    def _place(self, target: ast.expr) -> Holder:
        return self._value(target) if isinstance(target, ast.Subscript) else self._holders[self._key(target)]

    def _bind_children(self, spec: Spec, action: MatchedAction) -> None:
        for number, argument in enumerate(action.node.args.args):
            origins, conversion = action.origins[number], action.signature.conversions[number]
            if not action.signature.blocks[number] and all(each.kind == "token" for each in origins):
                self._given.add(argument)
                for each in origins:
                    token = self._of_type(conversion or spec.grammar.terminals[each.name].value_type)
                    self._flow(token, self._holders[self._variable(argument, argument.arg)])

    def _give_up_on_the_rest(self) -> None:
        """A function that is used other than by a call of its name may be given anything."""
        called = {node.func for node in self._nodes if isinstance(node, ast.Call)}
        named = [node for node in self._nodes if isinstance(node, ast.Name | ast.Attribute)]
        only_named = set(all_nodes(each for node in self._nodes for each in _only_named_by(node)))
        escaping = {_title(node) for node in named if node not in called and node not in only_named}
        titles = set(map(_title, called)) - escaping
        for title, callee in ((title, each) for title, defs in self._defs.items() for each in defs):
            is_followed = (title in titles or title in self._classes.keys() - escaping) and self._is_plain(callee)
            for function in self._functions_of(callee) if title != ".__init__" else ():
                self._given.update(self._parameters(function))
                if not is_followed or function.args.vararg or function.args.kwarg:
                    self._give_anything(self._signatures(function))
            if not is_followed and isinstance(callee, ast.ClassDef):
                self._give_anything(self._signatures(callee))
        for node in self._nodes:
            if isinstance(node, ast.arg) and node not in self._given:
                self._flow(self._unknown, self._holders[self._variable(node, node.arg)])
            elif isinstance(node, ast.arguments):
                defaults = zip(reversed([*node.posonlyargs, *node.args]), reversed(node.defaults), strict=False)
                for each, value in (*defaults, *zip(node.kwonlyargs, node.kw_defaults, strict=True)):
                    if value:
                        self._flow(self._holders[value], self._holders[self._variable(each, each.arg)])
            elif isinstance(node, ast.expr) and _is_stored(node) and node not in self._given:
                self._assign(node, self._unknown)

    def _give_anything(self, signatures: list[dict[str, Holder]]) -> None:
        for holder in (each for parameters in signatures for each in parameters.values()):
            self._flow(self._unknown, holder)

    def _solve(self) -> None:
        rules, has_changed = [(to.root, rule, one.root, other.root) for to, rule, one, other in self._rules], True
        while has_changed:
            has_changed = False
            for to, rule, one, other in rules:
                left = one.kinds if rule is _of_unwritten_keys else _of_any_key(one.kinds)
                if new := rule(left, _of_any_key(other.kinds)) & ~to.kinds:
                    to.kinds, has_changed = to.kinds | new, True

    def _flow(self, value: Holder, to: Holder) -> None:
        self._rules.append((to, or_, value, value))
        to.item.unite(value.item)

    def _any_of(self, values: Iterable[Holder]) -> Holder:
        result = Holder()
        for value in values:
            self._flow(value, result)
        return result

    def _container(self, items: Iterable[Holder]) -> Holder:
        result = Holder(BULK)
        result.item.unite(self._any_of(items))
        return result

    def _of_type(self, name: str) -> Holder:
        return Holder(KINDS_OF_TYPES[name]) if name in KINDS_OF_TYPES else self._unknown

    def _key(self, node: ast.AST) -> object:
        return self._variable(node, node.id) if isinstance(node, ast.Name) else _title(node)

    def _variable(self, node: ast.AST, name: str) -> object:
        """A function shares its variables with those inside it, and with the globals of the same names."""
        return name if name in self._top_level else (self._functions.get(node), name)


def may_repeat(left: int, right: int) -> bool:
    """Whether a product of these kinds may be that of a count and something bulky."""
    return bool((left & COUNT and right & BULK) or (left & BULK and right & COUNT))


def _of_any_key(kinds: int) -> int:
    return (kinds | kinds >> UNDER_A_KEY) & ANYTHING


def _of_unwritten_keys(items: int, _: int) -> int:
    return items & ANYTHING


def _under_a_key(value: int, key: int) -> int:
    return (value | key) << UNDER_A_KEY


def _product(left: int, right: int) -> int:
    return (left & right & COUNT) | (BULK if may_repeat(left, right) else 0)


def _difference(left: int, right: int) -> int:
    return left & right & COUNT


RESULTS = {ast.Add: and_, ast.BitOr: and_, ast.Mult: _product, ast.Mod: lambda left, right: left & (right | BULK)}


def _title(node: ast.AST) -> str:
    return node.id if isinstance(node, ast.Name) else f".{node.attr}" if isinstance(node, ast.Attribute) else ""


def _is_stored(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store)


def _fields_of(cls: ast.ClassDef) -> dict[str, ast.expr | None]:
    fields: dict[str, ast.expr | None] = {}
    for node in cls.body:
        if isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            fields |= {each.id: node.value for each in all_nodes(targets) if isinstance(each, ast.Name)}
    return fields


def _only_named_by(node: ast.AST) -> list[ast.AST]:
    """Where a class can stand without being called or kept."""
    match node:
        case ast.Attribute(ast.Name() as owner):
            return [owner]
        case ast.ClassDef(bases=bases):
            return [*bases]
        case ast.Call(ast.Name("isinstance"), [_, types]) | ast.MatchClass(types):
            return [types]
    return [*filter(None, [getattr(node, "annotation", None), getattr(node, "returns", None)])]
