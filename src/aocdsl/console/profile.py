"""`run --profile`: a thread samples the running line, and its time goes to that line and to the def that holds it."""

from __future__ import annotations

import ast
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext, suppress
from threading import Event, Thread
from time import monotonic

from ..engine.loaded import Loaded
from ..job.tracebacks import place_of_code
from ..language.spec import Spec
from ..support.errors import EngineError, inert
from ..support.source import Source

SAMPLE_SECONDS = 0.0005
SMALLEST_SHARE = 0.01
MOST_LINES = 5  # For each def.
ELSEWHERE = "parsing, and the engine's own work"

Line = tuple[str, int]  # A file's name, and a number in it.


class Profile:
    def __init__(self, language: Loaded, engine: str, program: Source, params: Mapping[str, object]) -> None:
        """Compile if that is wanted. The run must then use this object's `language` and `engine`."""
        self.language, self.engine = language.profiled(), "vm"
        if engine != "vm":
            with suppress(EngineError) if engine == "auto" else nullcontext():
                settled = language.interface.settle(params)
                while self.language.builds.wait() and (missing := self.language.missing_names(program, settled)):
                    self.language = self.language.sharing(missing)
                self.engine = "native"
        self._seconds: defaultdict[tuple[Source, int] | None, float] = defaultdict(float)
        self._is_over = Event()
        self._thread = Thread(target=self._sample, args=[_sampler(self.language, self.engine)], daemon=True)

    def start(self) -> None:
        sys.setswitchinterval(SAMPLE_SECONDS)
        self._thread.start()

    def report(self) -> str:
        """Stop sampling, and give the table."""
        self._is_over.set()
        self._thread.join()
        total, owners = sum(self._seconds.values()), dict(_owners(self.language.spec))
        groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for line, seconds in self._seconds.items():
            title, text = ELSEWHERE, ""
            if line:
                place = place_of_code(*line)
                title = owners.get((place.file, place.line), "the top level")
                text = f"{place.file}:{place.line}: {place.text[place.column - 1 :].strip()}"
            groups[title][text] += seconds  # type: ignore[assignment]
        rows = [f"profile: {total:.3f} s {'in native code' if self.engine == 'native' else 'on the VM'}"]
        for title, lines in sorted(groups.items(), key=lambda group: -group[1].total()):
            if (share := lines.total() / total) >= SMALLEST_SHARE:
                rows.append(f"{share:5.0%} {lines.total():7.3f} s  {inert(title)}")
            for text, seconds in lines.most_common(MOST_LINES):
                if text and seconds / total >= SMALLEST_SHARE:
                    rows.append(f"{seconds / total:21.0%}  {inert(text)}")
        return "\n".join(rows)

    def _sample(self, running_line: Callable[[], tuple[Source, int] | None]) -> None:
        """Each sample stands for all the time since the last, as this thread may have waited for the GIL."""
        last = monotonic()
        while not self._is_over.wait(SAMPLE_SECONDS):
            line, now = running_line(), monotonic()
            self._seconds[line] += now - last
            last = now


def _sampler(language: Loaded, engine: str) -> Callable[[], tuple[Source, int] | None]:
    if engine == "native":
        return language.builds.line_sampler()
    from ..vm.sampling import line_sampler

    return line_sampler(language.spec)


def _owners(spec: Spec) -> Iterator[tuple[Line, str]]:
    """The declaration that each line belongs to."""
    for module in (*spec.modules.values(), spec.module):
        declared: dict[str, Mapping[str, ast.stmt | ast.expr]]
        declared = {"on": module.actions, "before": module.befores, "state": module.states, "result": module.results}
        titled = [(f"{word} {name}", node) for word, nodes in declared.items() for name, node in nodes.items()]
        for title, node in (*_defs(module.statements, "def "), *titled):
            first = module.reader.source.place_at(node.lineno)
            for offset in range((node.end_lineno or node.lineno) - node.lineno + 1):
                yield (first.file, first.line + offset), title


def _defs(body: list[ast.stmt], prefix: str) -> Iterator[tuple[str, ast.stmt]]:
    for node in body:
        if isinstance(node, ast.FunctionDef):
            yield prefix + node.name, node
        elif isinstance(node, ast.ClassDef):
            yield from _defs(node.body, f"{prefix}{node.name}.")
