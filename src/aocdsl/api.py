"""The public names: a thin facade over `engine`."""

from __future__ import annotations

import os
from _thread import allocate_lock
from collections.abc import Mapping

from .engine.callee import Callee, speed_up_calls
from .engine.loaded import Loaded
from .engine.run import Runner, new_job
from .job.inputs import Inputs, reader_of
from .job.job import Limits, Output
from .support.errors import LanguageError, UsageError
from .support.source import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

    from .engine.programs import Programs
    from .engine.trees import Trees
    from .grammar.lark_tree import Node
    from .vm.reusable import ParsedText

    StrPath = str | os.PathLike[str]
    Backends = Mapping[str, type | str] | Iterable[type]


def load(
    name_or_path: StrPath, *, backends: Backends = (), plugins: Iterable[StrPath] = (), trust: bool = False
) -> Language:
    """Load a language file, or a bundled language by its name.

    `backends` are classes for the language to use, in a list or by the names it has for them. `plugins` are Python
    files whose public classes it may use. `trust` lets a file that is not harmless run, with all your rights.
    """
    return Language(Loaded.find(os.fspath(name_or_path), _by_name(backends), _paths(plugins), trust))


def loads(
    text: str,
    *,
    backends: Backends = (),
    plugins: Iterable[StrPath] = (),
    filename: str = "<language>",
    trust: bool = False,
) -> Language:
    """Load a language from the text of its file. It imports and borrows from the folder of `filename`."""
    source, folder = Source.of(text, filename, LanguageError), os.path.dirname(os.path.abspath(filename))
    return Language(Loaded(source, folder, _by_name(backends), _paths(plugins), trust))


class Language:
    """A loaded language file, from `load` or `loads`. It can be run any number of times, from any thread."""

    def __init__(self, loaded: Loaded) -> None:
        self._loaded = loaded
        self._trees: Trees | None = None
        self._programs: Programs | None = None
        self._lock = allocate_lock()

    @property
    def name(self) -> str:
        return self._loaded.name

    @property
    def params(self) -> dict[str, Any]:
        """Each param's default."""
        return self._loaded.interface.settle({})

    @property
    def results(self) -> list[str]:
        """The results' names, without the hidden ones."""
        return self._loaded.interface.shown_results

    def run(
        self,
        text: str | bytes,
        params: Mapping[str, object] | None = None,
        engine: str = "auto",
        *,
        results: Iterable[str] | None = None,
        timeout: float | None = None,
        max_steps: int | None = None,
        max_memory: int | None = None,
        on_output: Callable[[str], object] | None = None,
        filename: str = "<program>",
        input: str | bytes | Iterable[str] | None = None,
        seed: int | None = None,
    ) -> Run:
        """Run a program. Each result is computed when it is first read.

        `results` keeps only the named ones; if none of them reads the state, the program is not run. `timeout` is in
        seconds and `max_memory` in bytes. `on_output` is given the output as it is produced. `input` is the text, or
        the lines, that the program reads, and `seed` fixes its random numbers.
        """
        limits, inputs = Limits(timeout, max_steps, max_memory), Inputs(reader_of(input), seed)
        job = new_job(self._loaded, Source.of(text, filename), params or {}, limits, Output(on_output), inputs)
        return _run(Runner(self._loaded, job, engine), results)

    def compile(
        self,
        text: str | bytes,
        *,
        filename: str = "<program>",
        engine: str = "auto",
        timeout: float | None = None,
        max_steps: int | None = None,
        max_memory: int | None = None,
    ) -> Program:
        """Parse a program once, to call it many times. The limits hold for each call.

        This raises the program's syntax errors, and those of its first pass that depend on no param.
        """
        from .engine.programs import Programs

        limits = Limits(timeout, max_steps, max_memory)
        with self._lock:
            self._programs = programs = self._programs or Programs(self._loaded)
            speed_up_calls(Program)
        return Program(programs, programs.parsed(Source.of(text, filename), limits), engine)

    def parse(self, text: str | bytes, *, filename: str = "<program>") -> Node:
        """A program's AST, as a `lark.Tree`."""
        if self._trees is None:
            from .engine.trees import Trees

            self._trees = Trees(self._loaded)
        return self._trees.parse(Source.of(text, filename).verbatim_if(self._loaded.interface.is_verbatim))

    def __repr__(self) -> str:
        return f"<Language {self.name}>"


class Program(Callee):
    """A parsed program, from `Language.compile`. `program(**params)` runs it afresh, and gives the value of `start`.

    Its output goes to `sys.stdout`. Any number of threads can call it at once.
    """

    __slots__ = ("_choice", "_programs", "_text")

    def __init__(self, programs: Programs, text: ParsedText, engine: str) -> None:
        self._programs, self._text, self._choice = programs, text, engine
        programs.install(self, text, engine)

    def run(
        self,
        params: Mapping[str, object] | None = None,
        engine: str | None = None,
        *,
        results: Iterable[str] | None = None,
        timeout: float | None = None,
        max_steps: int | None = None,
        max_memory: int | None = None,
        on_output: Callable[[str], object] | None = None,
        input: str | bytes | Iterable[str] | None = None,
        seed: int | None = None,
    ) -> Run:
        """Run it as `Language.run` does. The engine and the limits are the program's own, unless others are given."""
        language, source, own = self._programs.language, self._text.source, self._text.limits
        chosen = ((timeout, own.timeout), (max_steps, own.max_steps), (max_memory, own.max_memory))
        limits = Limits(*(usual if given is None else given for given, usual in chosen))  # type: ignore[arg-type]
        job = new_job(language, source, params or {}, limits, Output(on_output), Inputs(reader_of(input), seed))
        return _run(Runner(language, job, engine or ("native" if self.engine == "native" else self._choice)), results)

    def __repr__(self) -> str:
        return f"<Program {self._text.source.name} of {self._programs.language.name} on {self.engine}>"


class Run:
    """What became of a program."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._state: State | None = None
        self._value: tuple[Any] | None = None

    @property
    def results(self) -> Mapping[str, Any]:
        """The results by name. Each is computed when first read, and raises then if it fails."""
        return Results(lambda: self._runner.names, self._runner.answer, self._runner.job.interface.hidden_results)

    @property
    def output(self) -> str:
        """All that the program emitted."""
        return self._runner.job.output.text

    @property
    def state(self) -> dict[str, Any]:
        """The final state by name, with backends as instances of their classes."""
        if self._state is None:
            self._state = State(self._runner.state(is_given_away=True), self._runner.job.interface.hidden)
        return self._state

    @property
    def exit_code(self) -> int:
        """What the program gave to `sys.exit`, or else 0."""
        return self._runner.job.exit_code

    @property
    def value(self) -> Any:
        """The value of `start`, or None if it has none."""
        if self._value is None:
            self._value = (self._runner.value(),)
        return self._value[0]

    @property
    def engine(self) -> str:
        """The engine that answered last: "vm" or "native"."""
        return self._runner.engine

    @property
    def seed(self) -> int:
        """The seed that gives this run's random numbers again."""
        return self._runner.job.inputs.seed

    def __repr__(self) -> str:
        return f"<Run of {self._runner.language.name} on {self.engine}>"

    def _repr_html_(self) -> str:
        return _state_html(self.state, self._runner.job.interface.hidden)


class Results(Mapping[str, "Any"]):
    """Results by name, each computed when it is read. The names are asked for each time, as a session's can change."""

    def __init__(self, names: Callable[[], list[str]], answer: Callable[[str], Any], hidden: list[str]) -> None:
        """The `hidden` ones are not listed, but can be read."""
        self._names, self._answer, self._hidden = names, answer, hidden

    def __getitem__(self, name: str) -> Any:
        if name not in self and name not in self._hidden:
            raise KeyError(name)
        return self._answer(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names()

    def __iter__(self) -> Iterator[str]:
        return iter(self._names())

    def __len__(self) -> int:
        return len(self._names())

    def __repr__(self) -> str:
        return repr(dict(self))

    def __reduce__(self) -> tuple[type, tuple[dict[str, Any]]]:
        """A copy or a pickle is a plain dict of all the values."""
        return dict, (dict(self),)


class State(dict[str, "Any"]):
    """A dict whose entries can also be read as attributes."""

    def __init__(self, state: Mapping[str, Any], hidden: Iterable[str] = ()) -> None:
        super().__init__(state)
        self.__hidden = hidden

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None

    def _repr_html_(self) -> str:
        return _state_html(self, self.__hidden)


def loaded_of(language: Language) -> Loaded:
    """The engine's object behind a `Language`, for the front ends."""
    return language._loaded  # noqa: SLF001


def _run(runner: Runner, results: Iterable[str] | None) -> Run:
    runner.begin([results] if isinstance(results, str) else results)
    return Run(runner)


def _state_html(state: Mapping[str, Any], hidden: Iterable[str]) -> str:
    from .render.svg import state_html

    return state_html({name: value for name, value in state.items() if name not in hidden})


def _by_name(backends: Any) -> dict[str, type | str]:
    if hasattr(backends, "keys"):
        return dict(backends)
    classes = [backends] if isinstance(backends, type) else list(backends)
    if not all(isinstance(cls, type) for cls in classes):
        raise UsageError("backends must be classes, in a list or in a dict by name")
    return {cls.__name__: cls for cls in classes}


def _paths(plugins: Any) -> list[str]:
    return [os.fspath(path) for path in ([plugins] if isinstance(plugins, str | os.PathLike) else plugins)]
