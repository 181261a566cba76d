"""Reading a command's arguments.

Importing and setting up argparse takes a sixth of a warm run. So a plainly written command line is read here, from the
same declarations, and argparse is left with help, mistakes and anything unusual.
"""

from __future__ import annotations

from types import SimpleNamespace

from ..support.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn


def read(words: list[str], configure: Callable[[Any], None], title: str, about: str = "", epilog: str = "") -> Any:
    """`title` is the command as it is typed. Its help has `about` before the options, and `epilog` after them."""
    declared = _Declarations()
    try:
        configure(declared)
        return declared.read(words)
    except Exception:
        return read_with_argparse(words, configure, title, about, epilog)


def read_with_argparse(
    words: list[str], configure: Callable[[Any], None], title: str, about: str = "", epilog: str = ""
) -> Any:
    import argparse

    class Parser(argparse.ArgumentParser):
        def error(self, message: str) -> NoReturn:
            raise UsageError(f"{message}; see `{title} --help`")

    class Formatter(argparse.RawDescriptionHelpFormatter):
        def _format_text(self, text: str) -> str:
            return f"{text}\n\n"  # argparse would take a `%` in a language's comment for a format.

    parser = Parser(
        prog=title.replace("%", ""),
        description=about or None,
        epilog=epilog or None,
        formatter_class=lambda prog: Formatter(prog, max_help_position=28),
        allow_abbrev=False,
    )
    configure(parser)
    return parser.parse_intermixed_args(words)


class _Declarations:
    """Stands in for an ArgumentParser. Whatever it does not understand, it raises on."""

    def __init__(self) -> None:
        self.arguments: dict[str, dict[str, Any]] = {}

    def add_argument(self, name: str, **options: Any) -> None:
        if options.get("nargs", "?") != "?" or ("nargs" in options and name[0] == "-"):
            raise ValueError(name)
        self.arguments[name] = {"dest": name.lstrip("-").replace("-", "_"), **options}

    def read(self, words: list[str]) -> SimpleNamespace:
        declared = self.arguments.values()
        values: dict[str, Any] = {options["dest"]: options.get("default") for options in declared}
        values |= {options["dest"]: False for options in declared if options.get("action") == "store_true"}
        positionals = [name for name in self.arguments if name[0] != "-"]
        remaining = iter(words)
        for word in remaining:
            flag, equals, text = word.partition("=") if word.startswith("-") else ("", "", word)
            options = self.arguments[flag or positionals.pop(0)]
            name, action = options["dest"], options.get("action")
            if action in ("store_true", "append_const"):
                if equals:
                    raise ValueError(word)
                values[name] = action == "store_true" or [*values[name], options["const"]]
                continue
            if flag and not equals:
                text = next(remaining)
            value = options.get("type", str)(text)
            if text.startswith("-") or value not in options.get("choices", [value]):
                raise ValueError(text)
            values[name] = [*(values[name] or []), value] if action == "append" else value
        if any("nargs" not in self.arguments[name] for name in positionals):
            raise ValueError(positionals)
        return SimpleNamespace(**values)
