"""`aocdsl cache`."""

from __future__ import annotations

import time
from argparse import ArgumentParser, Namespace

from ..support.cache import LIBRARY_SUFFIX, MOST_BYTES, MOST_ZIG_BYTES, Cache, sweep_build_folders
from ..support.errors import Error, inert

EXAMPLES = ("aocdsl cache", "aocdsl cache clear")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "action", nargs="?", choices=("show", "clear"), default="show", help="what to do (default: show)"
    )
    parser.add_argument("--clear", action="store_true", help="the same as `clear`")


def main(arguments: Namespace) -> int:
    cache, began = Cache(), time.time() - 1
    is_clearing = arguments.clear or arguments.action == "clear"
    if is_clearing:
        cache.clear()
        sweep_build_folders()
    files = cache.files()
    if is_clearing and any(status.st_mtime < began for _, status in files):  # A compiler may be adding others.
        raise Error(f"cannot delete from {cache.folder}")
    print(f"folder: {inert(cache.folder)}")
    print(f"builds: {sum(path.endswith(LIBRARY_SUFFIX) for path, _ in files)}")
    print(f"size: {sum(status.st_size for _, status in files) / 2**20:.1f} MiB of at most {MOST_BYTES >> 20}")
    if zig_bytes := cache.zig_bytes():
        print(f"zig's own: {zig_bytes / 2**20:.1f} MiB of at most {MOST_ZIG_BYTES >> 20}")
    if cache.is_exposed():
        print(f"unused: {cache.why_unusable()}")
    return 0
