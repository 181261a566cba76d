"""The commands that start with a colon. Each is a function, whose docstring is its line in `:help`."""

from __future__ import annotations

import os
import re
import textwrap
from collections.abc import Callable
from copy import copy
from functools import cache, partial
from typing import NamedTuple

from ..console.printing import result_line, value_text
from ..engine.loaded import Loaded
from ..grammar import tree
from ..render.panels import holds_backend
from ..support.destination import Destination
from ..support.errors import Error, LanguageError, UsageError, did_you_mean, inert
from ..support.source import Source
from . import debugger
from .code_lines import CodeLines
from .conversation import Conversation


class Command(NamedTuple):
    argument: str  # As `:help` writes it: in brackets if it may be left out.
    obey: Callable[[Conversation, str], None]


COMMANDS: dict[str, Command] = {}
USAGE_WIDTH = 21


def command(usage: str) -> Callable[[Callable[[Conversation, str], None]], None]:
    name, _, argument = usage.partition(" ")
    return lambda obey: COMMANDS.update({name: Command(argument, obey)})


@command(":state [NAME|all]")
def _state(conversation: Conversation, argument: str) -> None:
    """show the state, or a part of it, or all that is hidden too"""
    state, names = conversation.workspace.run.state, argument.split()
    if names == ["all"] and "all" not in state:
        names = list(state)
    if unknown := [name for name in names if name not in state]:
        raise UsageError(f"this language has no state called {unknown[0]}{did_you_mean(unknown[0], state)}")
    shown = {name: state[name] for name in names} or conversation.visible_state()
    if not shown:
        conversation.note("all the state is hidden; :state all shows it" if state else "this language has no state")
    conversation.show_state(shown)


@command(":results [NAME]")
def _results(conversation: Conversation, argument: str) -> None:
    """compute the results, or just some"""
    workspace, interface = conversation.workspace, conversation.language.interface
    names = argument.split() or interface.shown_results
    interface.check_results(names)
    if not names:
        conversation.note("all the results are hidden" if interface.results else "this language has no results")
    if conversation.code_breakpoints and workspace.setup.program.pieces and not workspace.paused:
        debugger.enter_results(conversation, names)
        return
    answer = cache(workspace.result)  # Several results may come from one computation.
    for name in names:
        try:
            whole, index = interface.parts.get(name, (name, None))
            value = answer(name) if index is None else answer(whole)[index]
            conversation.say(workspace.within_limits(partial(result_line, name, value)))
        except Error as error:
            failure = copy(error)  # The engine keeps its own, for the next time that it is asked.
            failure.message = f"no {name}: {error.message}"
            conversation.complain(failure)


@command(":eval EXPR")
def _eval(conversation: Conversation, expression: str) -> None:
    """compute an expression over the state, the params and the results"""
    workspace = conversation.workspace
    value = workspace.evaluate(expression)
    if workspace.within_limits(lambda: holds_backend(value)):
        conversation.show_state({expression: value})
    else:
        conversation.say(workspace.within_limits(lambda: value_text(value)))


@command(":ast [TEXT]")
def _ast(conversation: Conversation, text: str) -> None:
    """show the AST of the program, or of some text without running it"""
    source = Source.of(text, "<entry>") if text else conversation.workspace.setup.program.source
    conversation.say("\n".join(tree.outline(conversation.language.parse(source))))


@command(":undo")
def _undo(conversation: Conversation, _: str) -> None:
    """take back the last entry"""
    conversation.workspace.undo()
    conversation.show_run()


@command(":reset")
def _reset(conversation: Conversation, _: str) -> None:
    """go back to how the session began, keeping the params"""
    conversation.workspace.reset()
    conversation.show_run()


@command(":set [NAME=VALUE]")
def _set(conversation: Conversation, setting: str) -> None:
    """change a param and replay, or list the params"""
    setup, interface = conversation.workspace.setup, conversation.language.interface
    if setting:
        setting = re.sub(r"^(\w+)(?: += *| +)", r"\1=", setting)
        conversation.workspace.change(setup._replace(params={**setup.params, **interface.read_settings([setting])}))
        conversation.show_run()
    else:
        lines = [inert(f"{name} = {value!r}") for name, value in interface.settle(setup.params).items()]
        conversation.say("\n".join(lines) or "this language has no params")


@command(":load FILE")
def _load(conversation: Conversation, argument: str) -> None:
    """enter a file's text"""
    source = Source.read(_path(argument)).verbatim_if(conversation.language.interface.is_verbatim)
    if source.is_blank:
        raise UsageError(f"{source.name} is empty")
    conversation.enter(source.text, source.name)
    conversation.own_files.add(os.path.realpath(source.name))


@command(":save FILE")
def _save(conversation: Conversation, argument: str) -> None:
    """write the entries as one program"""
    path, language, program = _path(argument), conversation.language, conversation.workspace.setup.program
    if not program.pieces:
        raise UsageError("there is no program to save yet")
    used = [name for name, contents in language.spec.files.items() if contents is not None]
    own = [language.path, *language.plugins, *used]
    with Destination(":save", path, dict.fromkeys(own, "part of the language")) as file:
        is_unrelated = file.exists and os.path.realpath(path) not in conversation.own_files
        if is_unrelated and not conversation.transcript.confirm(f"replace {inert(path)}?"):
            conversation.say("not saved")
            return
        source = program.source.verbatim_if(language.interface.is_verbatim)
        file.write(bytes(source.data) + (b"" if source.is_verbatim else b"\n"))
        file.commit()
    conversation.own_files.add(os.path.realpath(path))
    conversation.say(f"saved {inert(path)}")


@command(":reload")
def _reload(conversation: Conversation, _: str) -> None:
    """read the language file again, and replay"""
    setup, old = conversation.workspace.setup, conversation.language
    if not os.path.isfile(old.path):
        raise UsageError(f"there is no file {old.source.name} to read again")
    source = Source.read(old.path, LanguageError)
    source.name = old.source.name
    language = Loaded(source, old.folder, old.backends, old.plugins, old.trust)
    params = {name: value for name, value in setup.params.items() if _takes(language, name, value)}
    conversation.workspace.change(setup._replace(language=language, params=params))
    conversation.code_breakpoints &= CodeLines(language.spec).all
    conversation.show_run()


@command(":step [N]")
def _step(conversation: Conversation, count: str) -> None:
    """take one step, or N; in the language's code, run one line, or N"""
    debugger.step(conversation, _number(count or "1", "a number of steps"))


@command(":back [N]")
def _back(conversation: Conversation, count: str) -> None:
    """go back one step, or N"""
    debugger.back(conversation, _number(count or "1", "a number of steps"))


@command(":break [WHERE]")
def _break(conversation: Conversation, where: str) -> None:
    """make :continue pause before a LINE of the program, a FILE:LINE of the language, or a def, action or result"""
    if where[:1].isdigit() and ":" not in where:
        line = _number(where, "a line number")
        debugger.require_instruction(conversation, line)
        conversation.breakpoints.add(line)
    elif where:
        conversation.code_breakpoints |= CodeLines(conversation.language.spec).find(where)
    debugger.list_breakpoints(conversation)


@command(":clear [WHERE]")
def _clear(conversation: Conversation, where: str) -> None:
    """remove a breakpoint, or all of them"""
    if not where:
        conversation.breakpoints, conversation.code_breakpoints = set(), set()
    elif where[:1].isdigit() and ":" not in where:
        conversation.breakpoints.discard(_number(where, "a line number"))
    else:
        conversation.code_breakpoints -= CodeLines(conversation.language.spec).find(where)
    debugger.list_breakpoints(conversation)


@command(":until EXPR")
def _until(conversation: Conversation, expression: str) -> None:
    """go on until an expression holds"""
    debugger.until(conversation, expression)


@command(":continue")
def _continue(conversation: Conversation, _: str) -> None:
    """run to the next breakpoint, or to the end"""
    debugger.go_on(conversation)


@command(":where")
def _where(conversation: Conversation, _: str) -> None:
    """show where the run is paused, and the calls that are open there"""
    debugger.where(conversation)


@command(":help")
def _help(conversation: Conversation, _: str) -> None:
    """show this"""
    width = conversation.transcript.width
    indent = " " * (USAGE_WIDTH if width >= 2 * USAGE_WIDTH else 4)
    conversation.say(f"Type an instruction of {inert(conversation.language.name)}, or a command:")
    for name, each in COMMANDS.items():
        usage = f"  {name} {each.argument}".ljust(USAGE_WIDTH)
        conversation.say(textwrap.fill(f"{usage}{each.obey.__doc__}", width, subsequent_indent=indent))
    conversation.say(textwrap.fill("Alt-Enter adds a line to an entry that needs later ones before it can run.", width))


@command(":quit")
def _quit(conversation: Conversation, _: str) -> None:
    """leave, as Ctrl-D does"""
    conversation.is_closed = True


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


def _takes(language: Loaded, param: str, value: object) -> bool:
    """Whether a reloaded language accepts this value. An edit may have removed the param, or changed its type."""
    try:
        language.interface.settle({param: value})
    except UsageError:
        return False
    return True
