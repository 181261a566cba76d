"""From a language's Python to the typed tree, which feeds native code only. `language.py` is the way in.

lowering/    Python's syntax becomes a small untyped core (`core.py`), with every name resolved
webs.py      a local that is used for unrelated values becomes several
inference/   each function of the core becomes typed trees, one for each shape of arguments
library/     the built-ins and the standard modules, as Python that goes through the same passes
"""
