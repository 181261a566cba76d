"""Which Python may run without being trusted.

`judge` reads a file's code and objects to whatever is not on the lists in `allowed`. It knows no types, so it cannot
tell `self.count = 0` from a change to a class that the host shares. `confinement` and `library` close such gaps while a
file that is not trusted runs. The reasons for each rule are in docs/trust.md.
"""

from .judge import Judge
from .outline import FileCode

__all__ = ["FileCode", "Judge"]
