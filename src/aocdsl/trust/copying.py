"""Copying that cannot be turned into a way to read any attribute."""

from __future__ import annotations

from collections.abc import Callable
from importlib.util import find_spec, module_from_spec
from types import MethodType
from typing import Any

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
