"""Copying that cannot be turned into a way to read any attribute."""

from __future__ import annotations

from collections.abc import Callable
from importlib.util import find_spec, module_from_spec
from types import MethodType
from typing import Any
from weakref import WeakKeyDictionary

from ..language.module_names import is_own
from .refusal import refusal
from .standard import standard_imports


def careful_copy_module(check: Callable[[Any], Any] | None = None) -> Any:
    """A second `copy` module. `check` sees each new object before it is given its state.

    The real one rebuilds a method with `getattr` and the name of its function, and code can choose that name.
    """
    with standard_imports():
        spec = find_spec("copy")
        assert spec and spec.loader
        module = module_from_spec(spec)
        spec.loader.exec_module(module)
    rebuild = vars(module)["_reconstruct"]

    def reconstruct(value: object, memo: object, make: Any, arguments: object, state: object = None, *rest: Any) -> Any:
        if type(value) is MethodType:
            return value
        if issubclass(type(value), super):  # It would pass for the method that it wraps.
            raise TypeError("cannot copy a super object")
        if check is None or state is None:
            return rebuild(value, memo, make, arguments, state, *rest)
        return rebuild(value, memo, lambda *given: check(make(*given)), arguments, state, *rest)

    vars(module)["_reconstruct"] = reconstruct
    return module


class Memo:
    """What a file's `__deepcopy__` is given. The real memo holds the insides of all that is being copied."""

    __slots__ = ("__weakref__",)

    def __contains__(self, key: int) -> bool:
        return _exact_key(key) in _memos[self][0]

    def __getitem__(self, key: int) -> object:
        copy = _memos[self][0][_exact_key(key)]
        if not is_own(type(copy)):
            raise refusal("read from a memo anything but an object of its own classes")
        return copy

    def get(self, key: int, default: object = None) -> object:
        return self[key] if key in self else default  # noqa: SIM401

    def __setitem__(self, key: int, copy: object) -> None:
        """The file may say what the copy of the object at hand is, or that something is to be shared."""
        memo, original = _memos[self]
        if _exact_key(key) not in (id(original), id(copy)):
            raise refusal("put in a memo the copy of another object")
        memo[key] = copy
        memo.setdefault(id(memo), []).append(original)  # As `copy` does, so that no later object gets its `id`.


# For each stand-in: the real memo, and the object that is being copied.
_memos: WeakKeyDictionary[Memo, tuple[dict[int, Any], object]] = WeakKeyDictionary()


def _exact_key(key: object) -> int:
    """Any other kind of key could have an `__eq__` that matches what it likes."""
    if type(key) is not int:
        raise refusal("use anything but an `id` as the key of a memo")
    return key


def hiding_memo(method: Callable[[object, Memo], object]) -> Callable[[object, dict[int, Any]], object]:
    """Wrap a `__deepcopy__`, so that it gets a stand-in whoever makes the copy."""

    def deepcopy(original: object, memo: dict[int, Any]) -> object:
        stand_in = Memo()
        _memos[stand_in] = memo, original
        try:
            return method(original, stand_in)
        finally:
            del _memos[stand_in]

    return deepcopy


def real_memo(memo: object) -> dict[int, Any] | None:
    if memo is None:
        return None
    if type(memo) is not Memo:
        raise refusal("give `deepcopy` a memo of its own")
    return _memos[memo][0]
