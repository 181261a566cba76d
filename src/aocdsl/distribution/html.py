"""A playground in static files: the page, Pyodide, and one archive of the Python that runs in it."""

from __future__ import annotations

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import chdir
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from ..console.usage import opening_comment
from ..engine.loaded import Loaded
from ..playground.forms import describe
from ..support import catalog
from . import pyodide
from .parcel import Parcel, load_copy

PAGE = Path(catalog.PACKAGE, "playground", "page")
LIBRARIES = ("lark", "pygments", "beautifulsoup4", "soupsieve", "typing_extensions")
UNUSED = re.compile(
    r"aocdsl/(cli|distribution|repl)/|pygments/(formatters/|styles/|lexers/(?!__init__|_mapping|python))"
)


def build(parcel: Parcel, folder: Path) -> Path:
    pyodide.require_modules(parcel.imports, {"aocdsl", "lark"})
    _require_portable(parcel, folder / "trial")
    site, language = folder / f"{parcel.name}-html", parcel.language
    shutil.copytree(PAGE, site, copy_function=shutil.copyfile)
    pyodide.unpack(site / "pyodide")
    files = {f"packages/{name}": path.read_bytes() for name, path in _packages() if not UNUSED.match(name)}
    files |= {f"language/{name}": data for name, data in parcel.files.items()}
    with ZipFile(site / "python.zip", "w") as archive:
        for name, data in sorted(files.items()):
            archive.writestr(ZipInfo(name), data, ZIP_DEFLATED)
    manifest = {key: getattr(parcel, key) for key in ("name", "main", "plugins", "backends", "trust")}
    manifest |= {"about": opening_comment(language.spec), "text": language.source.text, "form": describe(language.spec)}
    (site / "language.json").write_text(json.dumps(manifest))
    return site


def _require_portable(parcel: Parcel, folder: Path) -> None:
    """Load the language from a copy of what goes along, as the page will."""
    for name, data in parcel.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    main, plugins = folder / parcel.main, [str(folder / name) for name in parcel.plugins]
    with chdir(main.parent):
        load_copy(
            lambda: Loaded.find(str(main), parcel.backends, plugins, trust=True),
            lambda path: Path(path).is_relative_to(folder) or catalog.is_bundled(path),
        )


def _packages() -> Iterator[tuple[str, Path]]:
    """Each file's name in the archive, and where it is here. The libraries' licences go along."""
    for path in Path(catalog.PACKAGE).rglob("*.*"):
        if path.parent.name not in ("__pycache__", "grammars", "page"):
            yield f"aocdsl/{path.relative_to(catalog.PACKAGE).as_posix()}", path
    for path in Path(catalog.bundled_folder()).glob("*.*"):
        yield f"aocdsl/grammars/{path.name}", path
    for library in LIBRARIES:
        for file in distribution(library).files or ():
            if file.suffix in (".py", ".lark") or "LICENSE" in file.name:
                yield file.as_posix(), Path(file.locate())
