"""Putting what has been built in its place. What was there stays until the new one is whole."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from ..support.errors import Error, UsageError
from ..support.termination import DeferredSignals


def publish(product: Path, out: Path, protected: Iterable[str]) -> Path:
    """Copy a file or a folder into `out`, unless that would replace one of the `protected` paths."""
    target = out / product.name
    if target.exists() and target.is_dir() != product.is_dir():
        raise UsageError(f"cannot write {target}: it is a {'folder' if target.is_dir() else 'file'}; pass --out")
    for path in protected:
        if Path(path).resolve().is_relative_to(target.resolve()):
            raise UsageError(f"writing {target} would overwrite {path}; pass --out or --name")
    try:
        out.mkdir(parents=True, exist_ok=True)
        with DeferredSignals(), TemporaryDirectory(prefix=".aocdsl-", dir=out) as folder:
            draft = shutil.move(product, os.path.join(folder, "new"))
            if target.is_dir():
                target.rename(os.path.join(folder, "old"))
            os.replace(draft, target)
    except OSError as error:
        raise Error(f"cannot write {target}: {error.strerror}") from None
    return target
