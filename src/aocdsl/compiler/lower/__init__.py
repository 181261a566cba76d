"""Lowering: from Python's syntax to the small untyped language of `core.py`.

    total += n * 2        Op set_global(total)
                              Op in_place(add)
                                  Op global(total)
                                  Op binary(mul)
                                      Read n
                                      Const 2

Names are resolved here, and `with`, `match`, comprehensions and the like become blocks, jumps and calls of the
library's helpers. What cannot be compiled becomes an "unsupported" operation, which matters only if inference reaches
it. The modules below register the syntax that they lower with `scope.lowers`.
"""

from . import classes, comprehensions, control, expressions, functions, handlers, imports, patterns, statements

__all__ = [
    "classes",
    "comprehensions",
    "control",
    "expressions",
    "functions",
    "handlers",
    "imports",
    "patterns",
    "statements",
]
