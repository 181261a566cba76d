"""`--wheel`: a command, a module with the `Language` in it, and their private runtime. Hatchling packs them."""

from __future__ import annotations

import sys
import sysconfig
from importlib.metadata import PackageNotFoundError, packages_distributions, requires
from importlib.util import find_spec
from keyword import iskeyword
from pathlib import Path
from typing import Any

from ..console.usage import opening_comment
from ..support.errors import Error, UsageError
from ..support.graphs import reachable
from .parcel import Parcel, require
from .runtime import private_name, stage

MODULE = """\
{about!r}

import {runtime} as runtime
from {runtime} import {errors}
from {runtime}.engine.loaded import Loaded as _Loaded
from {runtime}.loader.carried import Carried as _Carried

__version__ = {version!r}

language = runtime.Language(_Loaded.of_carried(_Carried()))
"""
MAIN = "from {runtime}.cli.built import launch\n\nlaunch()\n"
ERRORS = ("EngineError", "Error", "LanguageError", "LimitError", "ParseError", "ProgramError", "RunError", "UsageError")


def build(parcel: Parcel, folder: Path) -> Path:
    require("hatchling")
    from hatchling.builders.wheel import WheelBuilder

    module, runtime, about = parcel.name.replace("-", "_"), private_name(parcel), opening_comment(parcel.language.spec)
    _check_version(parcel.version)
    dependencies = [*_own_requirements(), *_distributions_of(parcel.libraries)]
    _check_name(module, [*parcel.libraries, *(each for line in dependencies for each in _all_needed_by(line))])
    is_native = stage(parcel, folder, is_for_hosts=True)
    (folder / module).mkdir()
    errors = ", ".join(f"{name} as {name}" for name in ERRORS)
    code = MODULE.format(about=about, runtime=runtime, errors=errors, version=parcel.version)
    (folder / module / "__init__.py").write_text(code, "utf-8")
    (folder / module / "__main__.py").write_text(MAIN.format(runtime=runtime), "utf-8")
    (folder / module / "py.typed").touch()

    class Builder(WheelBuilder):
        def get_default_build_data(self) -> dict[str, Any]:
            return super().get_default_build_data() | ({"tag": _tag(), "pure_python": False} if is_native else {})

    project = {
        "name": parcel.name,
        "version": parcel.version,
        "description": about.partition("\n")[0],
        "requires-python": ">=3.11",
        "dependencies": dependencies,
        "scripts": {parcel.name: f"{runtime}.cli.built:launch"},
    }
    # Each file is named, or Hatchling would leave out any that is in a folder such as `.venv`.
    files = [path.relative_to(folder).as_posix() for path in (folder / runtime).rglob("*") if path.is_file()]
    contents = {"only-include": [module], "force-include": {file: file for file in files}, "ignore-vcs": True}
    config = {"project": project, "tool": {"hatch": {"build": {"targets": {"wheel": contents}}}}}
    (wheel,) = Builder(str(folder), config=config).build(directory=str(folder), versions=["standard"])
    return Path(wheel)


def _tag() -> str:
    """Any Python 3 can install it. The one that it has native code for prefers it to the wheels of the others."""
    from packaging.tags import interpreter_name, interpreter_version, mac_platforms

    platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
    if sys.platform == "darwin":  # Python may be for two processors and for older systems, but the library is not.
        platform = next(mac_platforms())
    return f"{interpreter_name()}{interpreter_version()}.py3-none-{platform}"


def _own_requirements() -> list[str]:
    return [line for line in requires("aocdsl") or [] if "extra ==" not in line]


def _distributions_of(libraries: list[str]) -> list[str]:
    """What to install for some modules. One that is missing here is taken to be optional."""
    found, providers = [], packages_distributions() if libraries else {}
    for library in filter(find_spec, libraries):
        if library not in providers:
            raise Error(f"the module {library} is neither beside the file nor installed by pip, so it cannot go along")
        for name in providers[library]:
            if "aocdsl" in _all_needed_by(name):
                raise Error(f"the module {library} depends on aocdsl, which a wheel must not; put it beside the file")
            found.append(name)
    return found


def _all_needed_by(requirement: str) -> set[str]:
    """A distribution, and those that installing it installs."""
    from packaging.requirements import Requirement
    from packaging.utils import canonicalize_name

    def needed_by(name: str) -> list[str]:
        try:
            lines = map(Requirement, requires(name) or [])
        except PackageNotFoundError:
            return []
        return [
            canonicalize_name(each.name) for each in lines if not each.marker or each.marker.evaluate({"extra": ""})
        ]

    return reachable([str(canonicalize_name(Requirement(requirement).name))], needed_by)


def _check_version(version: str) -> None:
    from packaging.version import InvalidVersion, Version

    try:
        Version(version)
    except InvalidVersion:
        raise UsageError(f"{version!r} is not a version such as 1.2.0") from None


def _check_name(module: str, needed: list[str]) -> None:
    """A host must be able to import it, and it must hide nothing that it needs itself."""
    taken = {name.lower().replace("-", "_") for name in (*needed, "aocdsl", "bs4", "PIL")}
    if iskeyword(module):
        reason = "is a keyword of Python's"
    elif module in sys.stdlib_module_names:
        reason = "is one of Python's own modules"
    elif module.lower() in taken:
        reason = "is a package that it depends on" if module.lower() != "aocdsl" else "is not the language's to take"
    else:
        return
    raise UsageError(f"a wheel cannot be called {module}, which {reason}; pass --name")
