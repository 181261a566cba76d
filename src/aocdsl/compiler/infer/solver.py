"""The worklist that drives inference, and the facts that hold across a whole language."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable
from enum import Enum, auto
from typing import Any, Protocol

from ...language.spec import Spec
from ..lower import core
from ..typed import nodes as tree
from ..typed.types import (
    GENERATOR,
    ITEM,
    UNSET,
    AbstractValue,
    Kind,
    Reader,
    Type,
    TypeVariable,
    plain,
    shape,
    tuple_kind,
)

MOST_SHAPES = 12  # Past this, a function's further callers share one copy.
FREE_WORK, WORK_PER_CHARACTER = 200_000, 20  # In expressions typed. Ordinary code needs a few per character.
DEEPEST_AT_ONCE = 40


class BudgetExceeded(Exception):
    """Inference has done as much as it may."""


class Need(Enum):
    """What one round of inference has found of a site in the user's code, for the next to know from its start."""

    SHARED = auto()  # The container that it makes reaches Python.
    IN_PYTHON = auto()  # The library cannot do it, so CPython does.
    IN_PYTHON_FOR_OBJECTS = auto()  # The same, where an operand is a Python object.


class Environment(Protocol):
    """What inference asks of the language around it."""

    repeats: bool  # Whether it may compare states, to skip the rounds of a `repeat`.
    is_trusted: bool  # Otherwise Python's modules and attributes are reached through a confined file's checks.
    may_reach_python: bool
    objects: set[Hashable]  # The `wanted_objects` of the earlier rounds.
    namespace: tree.Variable | None  # Python's globals, if CPython runs some of the language's statements.
    interpreted_names: set[str]  # Those of the defs in such statements, and "except" if one can see an exception.

    spec: Spec

    @property
    def parsed_block(self) -> Type: ...
    @property
    def defining_actions(self) -> tree.Function: ...
    def library(self, module: str, name: str) -> Kind: ...
    def variant(self, name: str) -> core.Code | None: ...
    def result(self, name: str) -> tree.Function: ...
    def param(self, name: str) -> tree.Variable | None: ...


class Instantiation:
    """A function for one shape of arguments, with what must stay the same from one pass over it to the next."""

    def __init__(self, solver: Solver, code: core.Code, caller: Instantiation | None) -> None:
        self.solver, self.code, self.caller = solver, code, caller
        self.call_site: core.Where | None = None  # For the library's code: the user's line that led here.
        self.origin: Hashable = None  # The same, as `Context.origin` has it.
        self.truths = TypeVariable()  # For the library's code: a kind for each truth value that it may return.
        self.is_checked = False  # Whether it is the checked operation for a primitive, and so may use that.
        self.made: dict[
            Hashable, Any
        ] = {}  # By site: the abstract values that it makes, and its own copies of callees.
        self._variables: dict[core.Local, tree.Variable] = {}
        params = [self.variable(each) for each in code.body.params]
        self.function = tree.Function(code.name, params, is_library=code.is_library, runs_once=code.runs_once)
        self.function.place, self.function.path = code.place, code.path
        self.function.generator = AbstractValue(GENERATOR, [ITEM]) if code.body.is_generator else None
        if self.function.generator and code.is_library:
            solver.iterators.append((self.function.generator, code))

    def variable(self, local: core.Local) -> tree.Variable:
        if local not in self._variables:
            slot = TypeVariable(plain(UNSET) if local.may_be_unset else {})
            self._variables[local] = tree.Variable(local.name, "local", slot, local.is_volatile, local.source)
        return self._variables[local]

    def wake(self) -> None:
        self.solver.schedule(self.infer)

    def infer(self) -> None:
        self.solver.infer(self)


class Solver:
    def __init__(self, environment: Environment, infer: Callable[[Instantiation], None], characters: int) -> None:
        self.environment, self.infer = environment, infer
        self.thrown = TypeVariable()  # All the exceptions that are raised.
        self.raised = TypeVariable()  # Those that may reach a handler.
        self.caught = TypeVariable()  # The classes that handlers name.
        self.fields = TypeVariable()  # A kind for the name of each field that is set.
        self.returned = TypeVariable()  # What the file's generators return, other than None.
        self.verdicts = TypeVariable()  # What the file's comparisons give the runtime, other than bools.
        self.open_classes = TypeVariable()  # Those whose instances are given attributes by computed names.
        self.kept_tuples = TypeVariable()  # The kinds of those that Python may keep a copy of.
        self.sent = TypeVariable()  # Empty unless some code calls a generator's `send`.
        self.wanted_objects: set[Hashable] = set()  # Functions and classes that need an identity, and each `Need`.
        self.shared: dict[AbstractValue, core.Where | None] = {}  # The native containers that reach Python, and where.
        self.refused: dict[tree.Node, Hashable] = {}  # The site of each refusal, which CPython may do instead.
        self.operands: dict[Hashable, list[Type]] = {}  # Of each site that was refused in an earlier round.
        self.uncrossed: dict[tree.Node, list[Kind]] = {}  # For a refusal, what could not become a Python object.
        self.constants = AbstractValue(tuple_kind(1), ["0"])  # Holds the kinds of form "nothing" that reach Python.
        self.faulty = TypeVariable()  # The kinds that a fault tells apart by their tags.
        self.iterators: list[tuple[AbstractValue, core.Code]] = []  # The library's generators, and what makes each.
        self.hooks: dict[tuple[AbstractValue, str], tree.Function] = {}
        self.meetings: dict[int, AbstractValue] = {}
        self._abstracts: dict[Kind, AbstractValue] = {}
        self._shared: dict[Hashable, Instantiation] = {}
        self._shapes: Counter[Hashable] = Counter()
        self._pending: dict[Reader, None] = {}
        self._running: set[Reader] = set()
        self._work_left = FREE_WORK + WORK_PER_CHARACTER * characters

    def abstract(self, kind: Kind, names: list[str]) -> AbstractValue:
        """The one abstract value of a kind whose values all share their slots."""
        return self._abstracts.get(kind) or self._abstracts.setdefault(kind, AbstractValue(kind, names))

    def compare(self, kind: Kind) -> None:
        """Note that a kind's identity shows. A def or a class statement that runs twice must then make two objects."""
        made = kind.meaning
        is_repeated = isinstance(made, core.Class) or (isinstance(made, core.Code) and not made.is_made_once)
        if is_repeated and kind.form == "nothing" and made.origin:
            self.wanted_objects.add(made.origin)

    def instantiate(
        self, code: core.Code, types: list[Type], caller: Instantiation | None = None, site: Hashable = None
    ) -> Instantiation:
        """The copy of some code that a call uses. Its arguments have not been admitted yet."""
        shapes = tuple(map(shape, types))
        if caller and code.is_copied and not _is_recursing(code, caller):
            home, key = caller.made, (site, code, shapes)
        else:
            home, key, caller = self._shared, (None, code, shapes), None
            family = code, shapes[: 2 if code.held else 1]  # The first argument, after the closure if there is one.
            if key not in home:
                self._shapes[family] += 1
                if self._shapes[family] > MOST_SHAPES:
                    key = (None, code, family[1])
        if key not in home:
            home[key] = instantiation = Instantiation(self, code, caller)
            instantiation.wake()
        return home[key]  # type: ignore[no-any-return]

    def enter(self, instantiation: Instantiation, types: list[Type]) -> None:
        """Admit a call's arguments, and infer the callee at once, so that its caller can go on with its result."""
        for param, type_ in zip(instantiation.function.params, types, strict=True):
            param.slot.admit(type_)
        if instantiation.infer not in self._running and len(self._running) < DEEPEST_AT_ONCE:
            while instantiation.infer in self._pending:
                self._run(instantiation.infer)

    def schedule(self, task: Reader) -> None:
        self._pending[task] = None

    def finish(self) -> None:
        while self._pending:
            self._run(next(iter(self._pending)))

    def spend(self, work: int) -> None:
        self._work_left -= work
        if self._work_left < 0:
            raise BudgetExceeded

    def _run(self, task: Reader) -> None:
        self.spend(1)
        del self._pending[task]
        self._running.add(task)
        task()
        self._running.remove(task)


def _is_recursing(code: core.Code, caller: Instantiation | None) -> bool:
    """Library code may be used within itself, as by `sum(map(sum, rows))`, but not to any depth."""
    count = 0
    while caller:
        if caller.code is code:
            count += 1
        caller = caller.caller
    return count >= 3
