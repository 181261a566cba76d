"""The commands that start with a colon. Each is a function, whose docstring is its line in `:help`."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from ..api import Language
from ..cli.printing import result_line
from ..errors import Error, LanguageError, UsageError, inert
from ..language import syntax_errors, tree
from ..source import Source
from . import display
from .runs import Stepped

if TYPE_CHECKING:
    from .session import Session


class Command(NamedTuple):
    argument: str  # As `:help` writes it: in brackets if it may be left out.
    obey: Callable[[Session, str], None]


COMMANDS: dict[str, Command] = {}


def command(usage: str) -> Callable[[Callable[[Session, str], None]], None]:
    name, _, argument = usage.partition(" ")
    return lambda obey: COMMANDS.update({name: Command(argument, obey)})


def obey(session: Session, name: str, argument: str) -> None:
    wanted = COMMANDS[name].argument
    if (argument and not wanted) or (wanted[:1].isupper() and not argument):
        raise UsageError(f"this is written {f'{name} {wanted}'.strip()}")
    COMMANDS[name].obey(session, argument)


@command(":state")
def _state(session: Session, _: str) -> None:
    """show the state"""
    session._show_state()


@command(":results [NAME]")
def _results(session: Session, argument: str) -> None:
    """compute the results, or just some"""
    names = argument.split() or session.language.results
    session.language._interface.check_results(names)
    if not names:
        session._note("this language has no results")
    for name in names:
        try:
            session._say(result_line(name, session.results[name]))
        except Error as error:
            session._complain(type(error)(f"no {name}: {error.message}", error._place))


@command(":eval EXPR")
def _eval(session: Session, expression: str) -> None:
    """compute an expression over the state, the params and the results"""
    session._say(result_line("", session.evaluate(expression)).removeprefix(": "))


@command(":ast [TEXT]")
def _ast(session: Session, text: str) -> None:
    """show the AST of the program, or of some text without running it"""
    source = Source.of(text, "<entry>") if text else session._workspace.setup.program.source
    session._say("\n".join(tree.outline(syntax_errors.parse(session.language._spec.grammar, source))))


@command(":undo")
def _undo(session: Session, _: str) -> None:
    """take back the last entry"""
    session._workspace.undo()
    session._show_run()


@command(":reset")
def _reset(session: Session, _: str) -> None:
    """go back to how the session began, keeping the params"""
    session._workspace.reset()
    session._show_run()


@command(":set [NAME=VALUE]")
def _set(session: Session, setting: str) -> None:
    """change a param and replay, or list the params"""
    setup, interface = session._workspace.setup, session.language._interface
    if setting:
        setting = re.sub(r"^(\w+)(?: += *| +)", r"\1=", setting)
        session._workspace.change(setup._replace(params={**setup.params, **interface.read_settings([setting])}))
        session._show_run()
    else:
        lines = [inert(f"{name} = {value!r}") for name, value in interface.settle(setup.params).items()]
        session._say("\n".join(lines) or "this language has no params")


@command(":load FILE")
def _load(session: Session, argument: str) -> None:
    """enter a file's text"""
    source = Source.read(_path(argument))
    session._enter(source.text, source.name)


@command(":save FILE")
def _save(session: Session, argument: str) -> None:
    """write the entries as one program"""
    path, language, program = _path(argument), session.language, session._workspace.setup.program
    if not program.pieces:
        raise UsageError("there is no program to save yet")
    try:
        own = [_language_path(language), *language._plugins]
        if os.path.exists(path) and any(os.path.exists(each) and os.path.samefile(path, each) for each in own):
            raise UsageError(f"{path} is part of the language, and saving would overwrite it")
        with open(path, "wb") as file:
            file.write(program.source.data + b"\n")
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    session._say(f"saved {inert(path)}")


@command(":reload")
def _reload(session: Session, _: str) -> None:
    """read the language file again, and replay"""
    setup, old = session._workspace.setup, session.language
    path = _language_path(old)
    if not os.path.isfile(path):
        raise UsageError(f"there is no file {old._source.name} to read again")
    source = Source.read(path, LanguageError)
    source.name = old._source.name
    language = Language(source, old._folder, old._backends, old._plugins)
    params = {name: value for name, value in setup.params.items() if name in language.params}
    session._workspace.change(setup._replace(language=language, params=params))
    session._show_run()


@command(":step [N]")
def _step(session: Session, count: str) -> None:
    """take one step, or N"""
    steps = _number(count or "1", "a number of steps")
    with _moving(session) as run:
        run.forward(steps)


@command(":back [N]")
def _back(session: Session, count: str) -> None:
    """go back one step, or N"""
    steps = _number(count or "1", "a number of steps")
    with _moving(session, forwards=False) as run:
        run.back(steps)


@command(":break [LINE]")
def _break(session: Session, argument: str) -> None:
    """make :continue pause before a line, or list such lines"""
    if argument:
        line, spec = _number(argument, "a line number"), session.language._spec
        source = session._workspace.setup.program.source
        lines = source.text.split("\n")
        if not 0 < line <= len(lines):
            raise UsageError(f"there is no line {line}; the program has {len(lines):,}")
        start = sum(map(len, lines[: line - 1])) + line - 1
        nodes = (node for _, node in syntax_errors.parse(spec.grammar, source).walk() if isinstance(node, tree.Node))
        if not any(
            0 <= node.start - start < len(lines[line - 1]) and node._production.key in spec.actions for node in nodes
        ):
            raise UsageError(f"no instruction starts on line {line}")
        session._breakpoints.add(line)
    _list_breakpoints(session)


@command(":clear [LINE]")
def _clear(session: Session, argument: str) -> None:
    """remove a breakpoint, or all of them"""
    session._breakpoints -= {_number(argument, "a line number")} if argument else set(session._breakpoints)
    _list_breakpoints(session)


@command(":until EXPR")
def _until(session: Session, expression: str) -> None:
    """take steps until an expression holds"""
    with _moving(session) as run:
        condition = run.until(expression)
        try:
            run.forward(watch=condition)
            if run.timeline.is_over and not run.machine.guarded(condition.holds) and not condition.problem:
                session._note("the run ended before the expression held")
        finally:
            if condition.problem:
                session._note(f"the expression cannot be computed: {condition.problem}")


@command(":continue")
def _continue(session: Session, _: str) -> None:
    """run to the next breakpoint, or to the end"""
    with _moving(session) as run:
        run.forward(watch=run.arriving_at(session._breakpoints) if session._breakpoints else None)
        if not run.timeline.is_over:
            session._say(f"breakpoint at line {run.line_of(run.machine.at)}")


@command(":help")
def _help(session: Session, _: str) -> None:
    """show this"""
    lines = [f"  {f'{name} {each.argument}':<19}{each.obey.__doc__}" for name, each in COMMANDS.items()]
    session._say("\n".join([f"Type an instruction of {inert(session.language.name)}, or a command:", *lines]))


@command(":quit")
def _quit(session: Session, _: str) -> None:
    """leave, as Ctrl-D does"""
    session.is_closed = True


@contextmanager
def _moving(session: Session, forwards: bool = True) -> Iterator[Stepped]:
    """Show where a move ends and what it changed, also if it stops early."""
    workspace = session._workspace
    if not workspace.setup.program.pieces:
        raise UsageError("there is no program to step through; enter one, or :load one")
    if forwards and not workspace.is_paused:
        raise UsageError("the program has finished; :back goes back into it")
    run = workspace.stepped()
    before, began, is_done = display.outline(run.state), run.machine.steps, False
    try:
        yield run
        is_done = True
    finally:
        if is_done or run.machine.steps != began:
            words, pictured = display.changes(before, run.state)
            session._say("\n".join([display.position(run), *words]))
            session._show_state(pictured)


def _list_breakpoints(session: Session) -> None:
    lines = ", ".join(map(str, sorted(session._breakpoints)))
    session._say(f"breakpoints: line {lines}" if lines else "no breakpoints")


def _number(text: str, meaning: str) -> int:
    if not re.fullmatch(r"[0-9][0-9_,]{0,30}", text):
        raise UsageError(f"expected {meaning}, not {text}")
    return int(re.sub("[_,]", "", text))


def _path(argument: str) -> str:
    is_quoted = len(argument) > 1 and argument[0] == argument[-1] in "'\""
    path = os.path.expanduser(argument[1:-1] if is_quoted else argument)
    if "\0" in path:
        raise UsageError("a file's name cannot hold a null character")
    return os.path.join(os.curdir, path) if path == "-" else path


def _language_path(language: Language) -> str:
    return os.path.join(language._folder, os.path.basename(language._source.name))
