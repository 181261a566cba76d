"""From Python's syntax to the core. Each module registers the kinds of syntax that it lowers with `scope.lowers`."""

from . import classes, comprehensions, control, expressions, functions, imports, patterns, statements

__all__ = ["classes", "comprehensions", "control", "expressions", "functions", "imports", "patterns", "statements"]
