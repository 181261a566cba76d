"""The only code that knows edition 1, whose action code was a statically typed subset of Python.

A file is checked as that edition checked it, but with types alone. Wherever its code did something that Python's would
not, such as widening an int, the check notes a change to the text. What comes out means the same in edition 2, on the
same lines, and is all that the engines see.
"""

from .upgrade import Upgrade

__all__ = ["Upgrade"]
