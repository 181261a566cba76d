"""`aocdsl check`."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter

from ..authoring.display import counted
from ..authoring.files import language_files
from ..authoring.lints import check, unsupported_features
from ..grammar.productions import START
from ..language.spec import Spec
from ..loader.loading import Loading
from ..support import catalog
from ..support.errors import EngineError, Error, LanguageError, UsageError, inert, report
from ..support.source import Source
from . import options

EXAMPLES = ("aocdsl check robot.lark", "aocdsl check languages/", "aocdsl check robot.lark --emit c")


def configure(parser: ArgumentParser) -> None:
    purpose = "a language or a folder (default: the languages here, or else the bundled ones)"
    parser.add_argument("files", metavar="FILE", nargs="*", help=purpose)
    parser.add_argument("--emit", choices=("ir", "c"), help="print one language's IR or its C instead")
    parser.add_argument("--after", metavar="PASS", help="with --emit ir, the pass to stop after (default: the last)")
    options.add_start(parser)
    options.add_plugins(parser)


def main(arguments: Namespace) -> int:
    files = language_files(arguments.files)
    if arguments.after and arguments.emit != "ir":
        raise UsageError("--after goes with --emit ir")
    if arguments.emit:
        if len(files) != 1:
            raise UsageError("--emit takes one language")
        _emit(_load(files[0], arguments), arguments.emit, arguments.after)
        return 0
    status = 0
    for file in files:
        try:
            loading = _load(file, arguments)
        except Error as error:
            print(report(error), file=sys.stderr)
            status = max(status, error.exit_code)
        else:
            _show(loading, inert(os.path.basename(file).removesuffix(catalog.SUFFIX)))
            status = max(status, LanguageError.exit_code if loading.faults else 0)
    return status


def _load(file: str, arguments: Namespace) -> Loading:
    source = Source.read(catalog.find(file), LanguageError)
    folder, swaps = os.path.dirname(os.path.abspath(source.name)), options.backend_swaps(arguments)
    return Loading(source, folder, swaps, arguments.plugin, arguments.trust, arguments.start)


def _show(loading: Loading, name: str) -> None:
    findings = check(loading)
    for finding in findings:
        print(finding, end="\n\n")
    if not loading.faults and (spec := loading.sound_spec()).grammar.start == START:  # Otherwise it cannot run.
        _show_survey(spec, name)
    counts = Counter(finding.severity for finding in findings)
    summary = ", ".join(counted(count, severity) for severity, count in sorted(counts.items()))
    print(f"{name}: {summary or 'no problems'}", flush=True)


def _show_survey(spec: Spec, name: str) -> None:
    from ..compiler.translate import survey

    found = survey(spec)
    for note in unsupported_features(found.unsupported):
        print(note, end="\n\n")
    if found.unsupported:
        print(f"{name}: does not compile, so it runs on the VM")
        return
    print(f"{name}: compiles to native code")
    for place in found.interpreted:
        print(inert(f"  {place.file}:{place.line}: CPython runs this statement"))
    for place, names in found.python_objects:
        what = "may be a Python object" if len(names) == 1 else "may be Python objects"
        print(inert(f"  {place.file}:{place.line}: {', '.join(names)} {what}"))


def _emit(loading: Loading, form: str, stage: str | None) -> None:
    from ..compiler.passes.pipeline import LAST_PASS
    from ..compiler.translate import STAGES, stage_text, translate

    if stage and stage not in STAGES:
        raise UsageError(f"there is no pass called {stage}; there are {', '.join(STAGES)}")
    spec = loading.sound_spec()
    try:
        text = stage_text(spec, stage or LAST_PASS) if form == "ir" else translate(spec, spec.results).code
    except LanguageError as unsupported:
        raise EngineError(f"this language does not compile: {unsupported.message}", unsupported.place) from None
    print(text.rstrip("\n"))
