"""From the core to typed trees. A function is checked again whenever a slot that it has read widens.

Each module registers what it checks with `context.checks` or `context.operation`.
"""

from . import attributes, class_tests, containers, operators, run, statements

__all__ = ["attributes", "class_tests", "containers", "operators", "run", "statements"]
