"""`aocdsl trust`, and the question that stands in for a refusal at a terminal."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace

from ..support import trusted_paths
from ..support.errors import LanguageError, UntrustedError, UsageError, inert, report

EXAMPLES = ("aocdsl trust", "aocdsl trust ~/puzzles", "aocdsl trust --list", "aocdsl trust --remove ~/puzzles")
KEYBOARD = "CONIN$" if sys.platform == "win32" else "/dev/tty"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", metavar="FOLDER", nargs="?", help="a folder with all under it, or one file (default: this folder)"
    )
    parser.add_argument("--list", action="store_true", help="show what is trusted")
    parser.add_argument("--remove", action="store_true", help="stop trusting FOLDER")


def main(arguments: Namespace) -> int:
    path = os.curdir if arguments.folder is None else arguments.folder
    if arguments.list:
        if arguments.remove or arguments.folder:
            raise UsageError("--list takes no other arguments")
        for entry in trusted_paths.granted():
            print(inert(entry))
    elif arguments.remove:
        _remove(path)
    elif os.path.exists(path):
        print(f"trusted: {inert(trusted_paths.grant(path))}")
    else:
        raise UsageError(f"there is no folder or file called {path}")
    return 0


def _remove(path: str) -> None:
    removed, others = trusted_paths.revoke(path), trusted_paths.covering(path)
    if not removed:
        reason = f"it is trusted as part of {others[0]}" if others else "see `aocdsl trust --list`"
        raise UsageError(f"{os.path.abspath(path)} is not on the list; {reason}")
    print(f"removed: {inert(removed)}")
    if others:
        print(f"note: it is still trusted as part of {inert(others[0])}", file=sys.stderr)


def is_granted_at_terminal(refusal: UntrustedError) -> bool:
    """Ask whether to trust a file, and remember a yes. Standard input may be the program, so it is never the answer."""
    if refusal.path is None or not sys.stderr.isatty() or trusted_paths.covering(refusal.path):
        return False
    try:
        keyboard = open(KEYBOARD, errors="replace")  # noqa: SIM115
    except OSError:
        return False
    with keyboard:
        print(report(LanguageError(refusal.reason, refusal.place), "note"), file=sys.stderr)
        print(f"If you trust {inert(refusal.path)}, it can do anything that you can.", file=sys.stderr)
        print("Trust it from now on? [y/N] ", end="", file=sys.stderr, flush=True)
        is_granted = keyboard.readline().strip().lower() in ("y", "yes")
    if is_granted:
        trusted_paths.grant(refusal.path)
    return is_granted
