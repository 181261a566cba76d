"""What native code asks of Python that depends only on the arguments: Unicode's tables, maths and their like.

`runtime/host.c` calls these directly. The names never come from users.
"""

from __future__ import annotations

import builtins
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

BUILT_INS = frozenset({"abs", "complex", "float", "int", "pow", "repr", "round"})


@cache
def answerer(name: str) -> Callable[..., Any] | None:
    """For a name such as `round`, `str.title`, `math.gamma` or `escape`. None for a question about the run."""
    if name in BUILT_INS or "." in name:
        return standard(name)
    return globals().get(f"ask_{name}")


@cache
def standard(name: str) -> Callable[..., Any]:
    owner, _, last = name.rpartition(".")
    found: Callable[..., Any] = getattr(getattr(builtins, owner, None) or import_module(owner or "builtins"), last)
    return found


def ask_cases(character: str) -> int:
    """See `cases_of` in runtime/strings.c."""
    forms = character.lower(), character.upper(), character.title()
    sizes = {(len(each), len(each.encode("utf-8", "surrogatepass"))) for each in (character, *forms)}
    if len(sizes) > 1 or character == "\N{GREEK CAPITAL LETTER SIGMA}" or character > "\uffff":
        return 0
    is_cased = f"{character}a".title().endswith("a")
    return is_cased << 48 | sum(ord(each) << 16 * place for place, each in enumerate(forms))


def ask_spread(name: str, arguments: tuple[Any, ...]) -> Any:
    return standard(name)(*arguments)


def ask_range_hash(*bounds: int) -> int:
    return hash(range(*bounds))


def ask_flag(name: str, is_int: bool, members: list[tuple[str, int]], bits: int) -> list[str]:
    """The name and the value of a flag that has bits which are no member's own."""
    flag = standard("enum.IntFlag" if is_int else "enum.Flag")(name, members)(bits)
    return [flag.name or "", str(flag.value)]


def ask_complaint(name: str, *arguments: Any) -> str:
    """The text of the error that something raises, if it does."""
    try:
        standard(name)(*arguments)
    except (ArithmeticError, ValueError) as error:
        return str(error)
    return ""


def ask_escape(text: str) -> str:
    return text.encode("ascii", "backslashreplace").decode()


def ask_decoded(raw: str, *arguments: str) -> str:
    return raw.encode("latin-1").decode(*arguments)


def ask_shown_bytes(raw: str, is_array: bool) -> str:
    return repr((bytearray if is_array else bytes)(raw, "latin-1"))


def ask_random_state(seed: Any) -> tuple[int, ...]:
    state: tuple[int, ...] = standard("random.Random")(seed).getstate()[1]
    return state


def ask_md5(raw: str) -> Any:
    return standard("hashlib.md5")(raw.encode("latin-1")).digest()
