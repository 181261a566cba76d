"""The host's side of `runtime/python.h`: the functions that native code calls by name.

The names all come from `compiler/`, never from users. One with a dot is a member of a standard module or of a built-in.
"""

from __future__ import annotations

import builtins
import ctypes
import sys
from _operator import call
from _weakref import ref

from ..job.job import Job, Stop
from ..job.memory import BYTES_PER_ITEM
from .fields import GETATTRO_SLOT, IMMUTABLE_CLASS, place_of, slot_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from types import CodeType
    from typing import Any

    from ..job.tracebacks import Call
    from ..trust.confinement import Confinement
    from ..trust.library import Library

NUMERIC = {"add": "Add", "sub": "Subtract", "mul": "Multiply", "truediv": "TrueDivide", "floordiv": "FloorDivide"}
NUMERIC |= {"mod": "Remainder", "xor": "Xor", "lshift": "Lshift", "rshift": "Rshift"}
GIVES_STATUS, GIVES_TRUTH, GIVES_SIZE, GIVES_OBJECT, MOST_DETAILS = 6, 7, 8, 9, 16  # As in runtime/python.h.
# The functions that the C API has too, which saves a call. The number is its third argument, or says what it gives.
OPERATORS = {
    **{name: (f"PyNumber_{word}", 0) for name, word in NUMERIC.items()},
    **{f"i{name}": (f"PyNumber_InPlace{word}", 0) for name, word in NUMERIC.items()},
    **{name: ("PyObject_RichCompare", n) for n, name in enumerate(("lt", "le", "eq", "ne", "gt", "ge"))},
    **{"getitem": ("PyObject_GetItem", 0), "attribute": ("PyObject_GetAttr", 0)},
    **{"setitem": ("PyObject_SetItem", GIVES_STATUS), "setattr": ("PyObject_SetAttr", GIVES_STATUS)},
    **{"store": ("PyObject_SetAttr", GIVES_STATUS), "isinstance": ("PyObject_IsInstance", GIVES_TRUTH)},
    **{"contains": ("PySequence_Contains", GIVES_TRUTH), "len": ("PyObject_Size", GIVES_SIZE)},
    **{"and_": ("PyNumber_And", 0), "or_": ("PyNumber_Or", 0), "slice": ("PySlice_New", GIVES_OBJECT)},
}
REMEMBERED_PATTERNS = 512


class RunEnded(Stop):
    """Unwinds Python's frames when the run ends inside a compiled function that they called."""


class Bridge:
    def __init__(self, job: Job, backends: Callable[[], dict[str, type]]) -> None:
        self._job, self._backends = job, backends
        self.failure: BaseException | None = None  # What has stopped the run from within Python.
        self.cause: BaseException | None = None  # Of the run's own failure, if Python raised that.
        self.interpreted: Any = None  # What runs the statements that are left to CPython, if there are any.
        # Their lines in a traceback: the innermost, and those that led to a callback, by the height of native code's.
        self.innermost: list[Call] = []
        self.callers: dict[int, list[Call]] = {}
        self._find = self._callee
        self._functions: dict[int, ref[Any]] = {}  # By the address of the closure.
        self._makers: dict[str, CodeType] = {}
        self._exception_classes: dict[tuple[str, type], type] = {}
        self._checks: tuple[Confinement, Library, dict[str, Any]] | None = None

    def connect(self, shared: Any) -> None:
        self._shared = shared
        shared.find_function, shared.call_function, shared.stop_type = id(self._find), id(call), id(RunEnded)

    def _callee(self, name: str) -> Any:
        """See `find_function` in runtime/python.c."""
        function, detail = OPERATORS.get(name.removeprefix("operator."), ("", 0))
        return _address_of(function) * MOST_DETAILS + detail if function else self.named(name)

    def named(self, name: str) -> Any:
        owner, _, last = name.rpartition(".")
        if not owner:
            return getattr(self, name, None) or getattr(builtins, name)
        if owner == "confined":  # A confined file's built-ins, and the two uses of a name after a dot.
            confinement, _, names = self._confined()
            return {**names, "read": confinement.get_written_attribute, "store": names["setattr"]}[last]
        if owner == "interpreted":
            return getattr(self.interpreted, last)
        owner = "_operator" if owner == "operator" else owner  # It is the same, and is quicker to import.
        return getattr(getattr(builtins, owner, None) or __import__(owner, fromlist=[last]), last)

    # Names, as a file that is trusted or one that is confined sees them.

    def imported(self, name: str, is_innermost: bool, is_trusted: bool) -> Any:
        """A module, or else the package that it is in."""
        if is_trusted:
            package = __import__(name)
            return sys.modules[name] if is_innermost else package
        library = self._confined()[1]
        module = library.module(name)
        return module if is_innermost else library.module(name.partition(".")[0])

    def member(self, module: str, name: str, is_trusted: bool) -> Any:
        """As `from module import name`."""
        if module == "builtins":
            names = vars(builtins) if is_trusted else self._confined()[2]
            if name not in names:
                raise NameError(f"name {name!r} is not defined")
            return names[name]
        found = __import__(module, fromlist=[name]) if is_trusted else self._confined()[1].module(module)
        if not hasattr(found, name):
            raise ImportError(
                f"cannot import name {name!r} from {module!r} ({getattr(found, '__file__', 'unknown location')})"
            )
        return getattr(found, name)

    def plugin(self, name: str, is_trusted: bool) -> type:
        return self._backends()[name]

    def _confined(self) -> tuple[Confinement, Library, dict[str, Any]]:
        if self._checks is None:
            from ..trust.confinement import Confinement
            from ..trust.library import Library

            confinement = Confinement()
            self._checks = confinement, Library(confinement), confinement.restricted(vars(builtins) | self._backends())
        return self._checks

    @property
    def pattern(self) -> Callable[..., Any]:
        """`re.compile`, behind a cache that runs no Python code."""
        import re
        from functools import lru_cache

        return lru_cache(REMEMBERED_PATTERNS, typed=True)(re.compile)

    @property
    def json_prefix(self) -> Callable[[str], tuple[Any, int]]:
        """Gives the value with which a text begins, and where that ends."""
        import json

        return json.JSONDecoder().raw_decode

    # Syntax

    @staticmethod
    def spread(callee: Any, shape: tuple[str, ...], *values: Any) -> Any:
        """A call with `*` or `**`. The shape has "", a name, "*" or "**" for each value."""
        positional: list[Any] = []
        named: dict[str, Any] = {}
        for how, value in zip(shape, values, strict=True):
            if how in ("", "*"):
                positional += value if how else [value]
            else:
                named = dict(**named, **(value if how == "**" else {how: value}))
        return callee(*positional, **named)

    @staticmethod
    def apply(callee: Any, items: Any) -> Any:
        """Native code needs this only if the items are not a short list of its own."""
        return callee(*items)

    @staticmethod
    def iterator(value: Any) -> Any:
        """The value if it is an iterator. Otherwise `next` raises its own TypeError."""
        return value if hasattr(type(value), "__next__") else next(value)

    @staticmethod
    def is_sequence(value: Any) -> bool:
        match value:
            case [*_]:
                return True
        return False

    @property
    def matcher(self) -> Callable[[str], Any]:
        """Gives a function for a class pattern, which returns the parts of a subject in a list, or None."""
        from functools import cache

        def made(parts: str) -> Any:
            names: dict[str, Any] = {}
            captured = ", ".join(each.rpartition("=")[2] for each in parts.split(", "))
            exec(f"def match(subject, cls):\n match subject:\n  case cls({parts}): return [{captured}]", names)
            return names["match"]

        return cache(made)

    @staticmethod
    def raised(value: Any) -> BaseException:
        """What `raise` makes of its operand."""
        try:
            raise value
        except BaseException as error:
            return error

    @staticmethod
    def enter(manager: Any) -> Any:
        cls = type(manager)
        if not (hasattr(cls, "__enter__") and hasattr(cls, "__exit__")):
            with manager:  # This raises Python's own TypeError.
                pass
        return cls.__enter__(manager)

    @staticmethod
    def leave(manager: Any, error: BaseException | None) -> bool:
        cls = None if error is None else type(error)
        return bool(type(manager).__exit__(manager, cls, error, getattr(error, "__traceback__", None)))

    # Compiled things, as Python sees them.

    def function(self, address: int, call: Callable[..., Any], name: str, params: str, *defaults: Any) -> Any:
        """A def with a compiled function's signature, so that Python binds the arguments and can inspect it."""
        if known := address in self._functions and self._functions[address]():
            return known
        if params not in self._makers:
            passed = ", ".join(
                filter(str.isidentifier, (each.partition("=")[0].lstrip("*") for each in params.split(", ")))
            )
            self._makers[params] = compile(
                f"lambda __call, __defaults: lambda {params}: __call({passed})", "<compiled>", "eval"
            )
        function = eval(self._makers[params], {})(call, defaults)
        function.__name__ = function.__qualname__ = name
        if address:
            functions = self._functions
            functions[address] = ref(function, lambda _: functions.pop(address, None))
        return function

    def forget_functions(self) -> None:
        """The machine is being put back, after which an address may be another closure's."""
        self._functions.clear()

    @staticmethod
    def generator(resume: Callable[[], tuple[Any, ...]]) -> Iterator[Any]:
        """`resume` gives the next item in a tuple, which is empty at the end."""
        while found := resume():
            yield found[0]

    def exception(self, name: str, base: type[BaseException], text: str, arguments: tuple[Any, ...]) -> BaseException:
        """A native exception of the class `name`, which is or inherits from `base`."""
        if name == base.__name__:
            return base(*arguments)
        if (name, base) not in self._exception_classes:
            self._exception_classes[name, base] = type(name, (base,), {"__str__": lambda error: vars(error)["@text"]})
        error: BaseException = self._exception_classes[name, base](*arguments)
        vars(error)["@text"] = text
        return error

    def stopping(self, message: str | None, is_raised: bool) -> BaseException:
        """What stands for `fail(message)` or `halt()`."""
        return self.interpreted.stopping(message, is_raised) if self.interpreted else RunEnded()

    # What the runtime asks for itself. These names are short enough to be held in a word, which needs no freeing.

    @staticmethod
    def marks(objects: list[Any]) -> object:
        from .final_state import marks_of

        return marks_of(objects)

    @staticmethod
    def method(cls: type, name: str) -> object:
        """One in C that every instance of a class will always have, or None."""
        if cls.__dictoffset__ or not all(each.__flags__ & IMMUTABLE_CLASS for each in cls.__mro__):
            return None
        found = next((vars(each)[name] for each in cls.__mro__ if name in vars(each)), None)
        is_found_plainly = slot_of(cls, GETATTRO_SLOT) == slot_of(object, GETATTRO_SLOT)
        return found if type(found) is type(list.append) and is_found_plainly else None

    def field(self, asked: tuple[object, str, bool, bool]) -> tuple[int, int, int] | None:
        """Where the instances of an object's class keep an attribute. None if each use of it has to be checked."""
        owner, name, is_store, is_confined = asked
        if is_confined and not self._confined()[0].allows_for_class(owner, name, is_store):
            return None
        return place_of(type(owner), name, is_store)

    def shallow(self, _: None) -> None:
        """Native code needs some of the depth that it has lent."""
        self.interpreted.return_depth()

    def passed(self, error: BaseException) -> None:
        """What ended a callback has come through Python's frames."""
        self.interpreted.passed()
        self.callers[self._shared.callback_height] = self.interpreted.calls(error)[-1]

    def room(self, items: Any, count: int, is_padding: bool) -> None:
        """Refuse to repeat or pad a sequence beyond the memory limit."""
        if each := BYTES_PER_ITEM.get(type(items)):
            size = count if is_padding else count * len(items) * each
            if size > self._job.limits.max_memory:
                raise MemoryError

    # Failures

    def stops(self, error: BaseException) -> bool:
        """Whether an exception ends the run whatever its code catches, as a limit and Ctrl-C do."""
        if isinstance(error, SystemExit | GeneratorExit):
            return False
        self.failure = error
        if self.interpreted:
            self.innermost = self.interpreted.calls(error)[0]
        return True

    def explain(self, error: BaseException) -> str:
        """The words for an exception that ends the run."""
        from ..job.wording import explain

        self.cause = error
        if not self.interpreted:
            return explain(error)
        self.innermost = self.interpreted.calls(error)[0]
        return str(self.interpreted.explain(error))


def _address_of(function: str) -> int:
    return ctypes.c_void_p.from_buffer(getattr(ctypes.pythonapi, function)).value or 0
