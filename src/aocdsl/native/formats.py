"""The formats that native code leaves to Python, with the checks that the VM has for them."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..language.spec import Spec

LONG_NUMBER = re.compile("[0-9]{7,}")
PERCENT_SPEC = re.compile(r"%(?:\(.*?\))?([-+ #.0-9]*).?")
BRACED_SPEC = re.compile(r"\{\{|\{[^{}:]*:([^{}]*)")


class Formats:
    def __init__(self, max_memory: int, spec: Callable[[], Spec]) -> None:
        self._max_memory, self._spec = max_memory, spec
        self._checked_template = lru_cache(self._check_template)

    def ask_format(self, value: object, spec: str) -> str:
        if LONG_NUMBER.search(spec):
            self._require_room([spec])
        return format(value, spec)

    def ask_interpolate(self, template: str, values: object) -> str:
        if LONG_NUMBER.search(template):
            self._require_room(PERCENT_SPEC.findall(template))
        return template % values

    def ask_formatted(self, template: str, values: tuple[Any, ...], named: tuple[tuple[str, Any], ...]) -> str:
        template = self._checked_template(template)
        return template.format(*values, **dict(named)) if named else template.format(*values)

    def ask_integer_bytes(self, number: int, length: int, order: Any, is_signed: bool) -> bytes:
        self._require_room([str(length)])
        return number.to_bytes(length, order, signed=is_signed)

    def _require_room(self, specs: Iterable[str]) -> None:
        """Nothing could stop one call that fills all of memory."""
        if any(int(number) > self._max_memory for spec in specs for number in LONG_NUMBER.findall(spec)):
            raise MemoryError

    def _check_template(self, template: str) -> str:
        self._require_room(BRACED_SPEC.findall(template))
        if "." in template:
            from ..trust.attributes import is_safe_template
            from ..trust.refusal import refusal

            if not (is_safe_template(template) or self._is_allowed(template)):
                raise refusal("use a computed format that reads a private or special attribute")
        return template

    def _is_allowed(self, template: str) -> bool:
        """The judge has seen a template that is written out before `.format`."""
        modules = self._spec().all_modules
        nodes = (node for each in modules for node in each.nodes)
        receivers = (node.value for node in nodes if isinstance(node, ast.Attribute) and node.attr == "format")
        is_written = any(isinstance(each, ast.Constant) and each.value == template for each in receivers)
        return is_written or all(each.is_trusted for each in modules)
