"""The words for a failure of action code, which are the same on both engines."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..language.spec import Spec

UNNAMED_ITEM = r"^list\.(index|remove)\(x\): x not in list"
# Python words these differently from type to type and from version to version.
REWORDED = (
    (r"^(list|string|tuple|pop|list assignment) index out of range|^cannot fit 'int' into", "index out of range"),
    (r"^EOF when reading a line", "the input has ended"),
    (r"^pop from empty list", "pop from an empty list"),
    (r"^math domain error|^expected a (nonnegative|finite|positive) input", "math domain error"),
    (r"^float\(\) argument must be .*, not 'complex'", "math domain error"),
    (
        r"Numerical result out of range|Result too large|too large (for|to convert to) (a )?float",
        "too large for a float",
    ),
    (r"^(dictionary|Set) (keys )?changed", "a dict changed while it was being iterated"),
    (r"^attempt to assign sequence of size", "a slice with a step takes as many items as it has"),
    (r"^range\(\) arg 3 must not be zero", "the step of a range cannot be zero"),
    (r"^invalid literal for int\(\) with base \d+: (.*)", r"\1 is not an integer"),
    (r"^could not convert string to float: (.*)", r"\1 is not a number"),
    (r"^cannot access (?:local|free) variable '(\w+)'", r"\1 has no value yet"),
    (r"^(min|max)\(\) (arg is an empty sequence|iterable argument is empty)", r"\1() of nothing"),
    (r"^chr\(\) arg not in range", "chr() takes a code from 0 to 1114111"),
    (r"^ord\(\) expected a character", "ord() takes one character"),
    (r"^list modified during sort", "the list changed while it was being sorted"),
    (UNNAMED_ITEM, "this item is not there"),
    (r"^(.*) is not in list$", r"\1 is not there"),
    (
        r"^not enough values to unpack \(expected ((?:at least )?\d+), got (\d+)",
        r"expected \1 values to unpack, not \2",
    ),
    (r"^too many values to unpack \(expected (\d+), got (\d+)", r"expected \1 values to unpack, not \2"),
    (r"^too many values to unpack \(expected (\d+)", r"expected \1 values to unpack, not more"),
)
DELIBERATE = (ValueError, IndexError, OverflowError, RuntimeError, AssertionError, EOFError)
MISSING_ITEM = "@missing"  # Of a ValueError from a search, which an engine may add.


def explain(error: BaseException) -> str:
    """The message for an exception that nothing caught. Its class is named unless its text says enough."""
    if isinstance(error, ZeroDivisionError):
        return "division by zero"
    if type(error).__module__ == "bdb":
        return "pdb was quit, or came to the end of the input"
    if MISSING_ITEM in vars(error):
        return f"{vars(error)[MISSING_ITEM]!r} is not there"
    try:
        text = str(error)
    except Exception:  # Its own `__str__` may be at fault.
        text = ""
    if isinstance(error, AssertionError) and type(error).__module__ == "builtins":
        return f"assertion failed: {text}".removesuffix(": ")
    if re.match(UNNAMED_ITEM, text) and (item := _item_sought(error)):
        return f"{item} is not there"
    for pattern, wording in REWORDED if type(error).__module__ == "builtins" else ():
        if found := re.search(pattern, text, re.DOTALL):
            return found.expand(wording)
    return text if text and isinstance(error, DELIBERATE) else f"{type(error).__name__}: {text}".removesuffix(": ")


def hint(error: BaseException, spec: Spec) -> str:
    """What follows the message for a name that has no value."""
    from ..language.names import BUILT_IN_NAMES
    from ..support.errors import did_you_mean

    module = spec.module
    if type(error) is UnboundLocalError:
        name = explain(error).partition(" ")[0]
        if name in module.resolver.variables and name not in module.states:
            return f"; a function can assign the file's {name} only if it is a `state`, or after `global {name}`"
    if type(error) is not NameError or not error.name:
        return ""
    if error.name in module.actions:
        return "; an action cannot be called, so move its code into a def"
    if error.name in module.states:
        return "; the state is made after the top level has run, in the order of its lines"
    if error.name in module.resolver.top_level:
        return ""
    similar = did_you_mean(error.name, [*module.resolver.top_level, *BUILT_IN_NAMES], cutoff=0.75)
    if not similar and error.name[0].isupper():
        return "; a class from a file of your own needs an import or --plugin"
    return similar


def _item_sought(error: BaseException) -> str | None:
    """The variable that a backend passed to `index` or `remove`, as its `repr`. Python's message does not say."""
    import linecache
    import traceback

    if not (calls := list(traceback.walk_tb(error.__traceback__))):
        return None
    variables, call = calls[-1][0].f_locals, traceback.extract_tb(error.__traceback__, -1)[0]
    line = linecache.getline(call.filename, call.end_lineno or 0).encode()[: call.end_colno].decode()
    found = re.search(r"\.(?:index|remove)\((\w+)\)$", line)
    return repr(variables[found[1]]) if found and found[1] in variables else None


def not_text(line: int) -> str:
    return f"line {line} of the input is not text; it must be UTF-8"
