"""What the names in a language file mean. Each declaration is checked when it is first needed."""

from __future__ import annotations

import ast
import copy
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import partial

from ..backends import BUNDLED
from ..language.code import CodeReader
from ..language.declarations import Declarations, Definition, Use
from ..language.params import read_param
from ..support.errors import LanguageError, Place, did_you_mean
from .backends import Backends
from .edits import Edits
from .expressions import Expressions
from .headers import check_defaults, evaluate_late_defaults, is_plain, require_plain_arguments
from .library import OF_THE_MOMENT
from .scope import HINT, Function, Pending, Scope, Variable
from .statements import Statements
from .types import ANY, NONE, NotAType, Type, is_data, read_type, type_of_class


class Library:
    """What the files of one language share."""

    def __init__(
        self, find_backend: Callable[[str], type | None], borrow: Callable[[Use, Declarations], Declarations]
    ) -> None:
        self.find_backend, self.borrow = find_backend, borrow
        self.backends = Backends()
        self.lenders: dict[Declarations, File] = {}


class File(Scope):
    def __init__(self, library: Library, declared: Declarations, is_borrowed: bool) -> None:
        self.library, self.declared, self.is_borrowed = library, declared, is_borrowed
        self.reader: CodeReader = declared
        self.defs = declared.defs
        self.own_names = {*declared.params, *declared.states, *self.defs, *declared.uses}
        super().__init__(Edits(declared.source.text, self.own_names))
        self._functions: dict[object, Function] = {}  # Of defs, states and results.
        self._checked: set[ast.FunctionDef] = set()
        self._faults: dict[object, LanguageError] = {}
        self._open: set[object] = set()

    def seen_from(self, reader: CodeReader) -> File:
        """The same names, for an expression that is not in the file."""
        other = copy.copy(self)
        other.reader, other.edits = reader, Edits(reader.source.text, self.own_names)
        vars(other).update(lookup=self.lookup, answer=self.answer)  # They note changes to the file's own text.
        return other

    def lookup(self, name: str, node: ast.AST) -> Variable | Function | Type | None:
        declared = self.declared
        if name in self.defs:
            return self.definition(self.defs[name])
        if name in declared.uses:
            return self._once(name, name, declared.uses[name].place, partial(self._borrow, name))
        if name not in self.own_names:
            return self.named_type(name)
        if self.is_borrowed:
            raise LanguageError(f"a borrowed def cannot touch {name}, which is not a def", self.place(node))
        if param := declared.params.get(name):
            written = ast.Constant(read_param(param, self.place(param.value))[0])
            return Variable("param", read_type(written, self.named_type))
        state = declared.states[name]
        with suppress(NotAType):  # Checking the state tells of that.
            if state.annotation:
                return Variable("state", read_type(state.annotation, self.named_type))
        return Variable("state", self.value(state, "state", node).returns or ANY)

    def answer(self, name: str, asker: str, node: ast.AST) -> Variable | None:
        """Where a result shares its name with a state, only claims mean the result."""
        declared = self.declared
        is_hidden = name in declared.params or name in declared.states or name in OF_THE_MOMENT
        if name not in declared.results or (is_hidden and asker != "claim"):
            return None
        if asker not in ("result", "claim"):
            raise LanguageError(f"{name} is a result, which only results and examples can use", self.place(node))
        return Variable("result", self.value(declared.results[name], "result", node).returns or ANY)

    def value(self, definition: Definition, kind: str, asker: ast.AST) -> Function:
        """A state or a result, as the function that makes it."""

        def check() -> Function:
            function = Function(definition.name)
            body = Expressions(self, function, kind)
            if definition.annotation:
                body.expect(definition.value, wanted := body.annotation(definition.annotation))
            else:
                wanted = body.value(definition.value)
                if kind == "state":
                    body.keep(definition.value, wanted)
            if kind == "result" and not is_data(wanted):
                problem = f"a result is made of numbers, text and containers, not {wanted}"
                raise LanguageError(problem + HINT, definition.place)
            function.returns = wanted
            return function

        return self._once(definition, definition.name, self.place(asker), check)

    def definition(self, node: ast.FunctionDef) -> Function:
        """A def. Its body waits, unless its type must come from it."""
        if node not in self._functions:
            function = Function(node.name)
            body = Expressions(self, function, "def")
            require_plain_arguments(body, node)
            for argument in node.args.args:
                if argument.annotation is None:
                    raise body.refusal(argument, "a def's arguments need types")
                function.params[argument.arg] = body.annotation(argument.annotation)
            check_defaults(body, node)
            function.returns = body.annotation(node.returns) if node.returns else None
            self._functions[node] = function
            try:
                if not node.returns:
                    self.check_body(node)
            except LanguageError:  # It may be asked for again, once more types are known.
                del self._functions[node]
                raise
        return self._functions[node]

    def check_body(self, node: ast.FunctionDef) -> None:
        function = self.definition(node)
        if node not in self._checked:
            function.returns = Statements(self, function, "def").check_body(node)
            evaluate_late_defaults(Expressions(self, function, "def"), node)
            self._checked.add(node)

    def named_type(self, name: str) -> Type | None:
        cls = self.library.find_backend(name)
        return type_of_class(cls) if cls else None

    def redefines(self, name: str) -> bool:
        return name in self.defs or name in self.declared.uses

    def shadows(self, name: str) -> bool:
        return name in self.own_names and name not in self.declared.states

    def member(self, owner: Type, name: str) -> Function | Type | None:
        return self.library.backends.member(owner, name)

    def names(self) -> Iterable[str]:
        return [*self.own_names, *self.declared.results, *BUNDLED]

    def action_names(self) -> Collection[str]:
        return self.declared.actions

    def place(self, node: ast.AST) -> Place:
        return self.reader.place(node)

    def lend(self, name: str, use: Use) -> Function:
        declared = self.declared
        if declared.edition > 1 and name not in declared.uses:
            return self._signature(self.defs[name]) if name in self.defs else Function(name, returns=ANY, is_open=True)
        if not self.redefines(name):
            hint = did_you_mean(name, [*self.defs, *declared.uses])
            raise LanguageError(f"{use.language} has no def called {name}{hint}", use.name_place)
        function = self.lookup(name, ast.Name(name))
        assert isinstance(function, Function)
        self._check_reached(function)
        return function

    def _borrow(self, name: str) -> Function:
        use, lenders = self.declared.uses[name], self.library.lenders
        declared = self.library.borrow(use, self.declared)
        if declared not in lenders:
            lenders[declared] = File(self.library, declared, is_borrowed=True)
        return lenders[declared].lend(name, use)

    def _check_reached(self, function: Function) -> None:
        """Check the defs that a function needs. A file that lends them may have others, which touch its state."""
        while waiting := [
            node
            for node in self.defs.values()
            if node not in self._checked and self._functions.get(node) in {function, *function.reached()}
        ]:
            self.check_body(waiting[0])

    def _signature(self, node: ast.FunctionDef) -> Function:
        """A def of edition 2, as far as its annotations tell."""

        def read(annotation: ast.expr | None) -> Type:
            with suppress(NotAType):
                return read_type(annotation, self.named_type) if annotation else ANY
            return ANY

        written = node.args
        params = {each.arg: read(each.annotation) for each in written.args}
        function = Function(node.name, params, dict(zip(reversed(params), reversed(written.defaults), strict=False)))
        has_value = any(
            isinstance(each, ast.Return | ast.Yield | ast.YieldFrom) and each.value for each in ast.walk(node)
        )
        function.returns = read(node.returns) if has_value or node.returns or node.decorator_list else NONE
        function.is_open = bool(node.decorator_list) or not is_plain(written)
        return function

    def _once(self, key: object, name: str, place: Place, define: Callable[[], Function]) -> Function:
        if key in self._open:
            raise LanguageError(f"{name} is defined in terms of itself", place)
        if key in self._faults:
            raise self._faults[key]
        if key not in self._functions:
            self._open.add(key)
            try:
                self._functions[key] = define()
            except LanguageError as fault:  # All that name it share the one fault, so that it is told once.
                if not isinstance(fault, Pending):
                    self._faults[key] = fault
                raise
            finally:
                self._open.remove(key)
        return self._functions[key]
