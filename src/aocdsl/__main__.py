import os
import sys

# `python -m` looks for modules in the current folder first, where a stranger's file could pass for one of Python's.
if not sys.flags.safe_path and sys.path[0] == os.getcwd():
    del sys.path[0]

from .cli import main

sys.exit(main())
