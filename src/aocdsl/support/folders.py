"""Where this user's files are kept.

platformdirs would add 12 ms to every run, and on macOS it names other folders than those that hold users' data.
"""

from __future__ import annotations

import os
import sys


def cache_folder() -> str:
    if chosen := os.environ.get("AOCDSL_CACHE_DIR"):
        return os.path.abspath(os.path.expanduser(chosen))
    if sys.platform == "win32":
        return user_folder(["LOCALAPPDATA"], "~")
    if sys.platform == "darwin":
        return user_folder([], "~/Library/Caches")
    return user_folder(["XDG_CACHE_HOME"], "~/.cache")


def state_folder() -> str:
    return user_folder(["XDG_STATE_HOME", "LOCALAPPDATA"], "~/.local/state")


def user_folder(variables: list[str], default: str) -> str:
    """aocdsl's folder under the first variable that holds an absolute path, as XDG requires, or else the default."""
    homes = (os.environ.get(variable, "") for variable in variables)
    home = next(filter(os.path.isabs, homes), None) or os.path.expanduser(default)
    return os.path.abspath(os.path.join(home, "aocdsl"))
