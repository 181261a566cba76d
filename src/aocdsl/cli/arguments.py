"""Reading a command's arguments.

Importing and setting up argparse takes a sixth of a warm run. So a plainly written command line is read here, from the
same declarations, and argparse is left with help, mistakes and anything unusual.
"""

from __future__ import annotations

from types import ModuleType, SimpleNamespace

from ..support.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn


def read(name: str, summary: str, command: ModuleType, words: list[str]) -> Any:
    declared = _Declarations()
    try:
        command.configure(declared)
        return declared.read(words)
    except Exception:
        return read_with_argparse(name, summary, command, words)


def read_with_argparse(name: str, summary: str, command: ModuleType, words: list[str]) -> Any:
    import argparse

    class Parser(argparse.ArgumentParser):
        def error(self, message: str) -> NoReturn:
            raise UsageError(f"{message}; see `{self.prog} --help`")

    parser = Parser(
        prog=f"aocdsl {name}",
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog="examples:\n" + "\n".join(f"  {example}" for example in command.EXAMPLES),
        formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, max_help_position=28),
        allow_abbrev=False,
    )
    command.configure(parser)
    return parser.parse_intermixed_args(words)


class _Declarations:
    """Stands in for an ArgumentParser. Whatever it does not understand, it raises on."""

    def __init__(self) -> None:
        self.arguments: dict[str, dict[str, Any]] = {}

    def add_argument(self, name: str, **options: Any) -> None:
        if "dest" in options or options.get("nargs", "?") != "?" or ("nargs" in options and name[0] == "-"):
            raise ValueError(name)
        self.arguments[name] = options

    def read(self, words: list[str]) -> SimpleNamespace:
        values = {name: options.get("default") for name, options in self.arguments.items()}
        values |= {name: False for name, options in self.arguments.items() if options.get("action") == "store_true"}
        positionals = [name for name in self.arguments if name[0] != "-"]
        remaining = iter(words)
        for word in remaining:
            name = word if word.startswith("-") else positionals.pop(0)
            options = self.arguments[name]
            if options.get("action") == "store_true":
                values[name] = True
                continue
            text = next(remaining) if word.startswith("-") else word
            value = options.get("type", str)(text)
            if text.startswith("-") or value not in options.get("choices", [value]):
                raise ValueError(text)
            values[name] = [*(values[name] or []), value] if options.get("action") == "append" else value
        if any("nargs" not in self.arguments[name] for name in positionals):
            raise ValueError(positionals)
        return SimpleNamespace(**{name.lstrip("-").replace("-", "_"): value for name, value in values.items()})
