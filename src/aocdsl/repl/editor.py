"""The line editor: history, and highlighting and completion from the language's own parser."""

from __future__ import annotations

import asyncio
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.formatted_text.utils import split_lines
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.lexers import Lexer
from prompt_toolkit.styles import Style

from ..grammar.assistance import colour, completions
from ..support.errors import inert
from .commands import COMMANDS
from .conversation import Conversation

STYLE = Style.from_dict(
    {
        "command": "ansimagenta",
        "keyword": "ansiblue bold",
        "number": "ansicyan",
        "name": "ansigreen",
        "string": "ansigreen",
        "comment": "ansibrightblack",
        "error": "ansired",
    }
)
LONGEST_HIGHLIGHTED = 20_000


def typed_lines(conversation: Conversation, history_file: str | None) -> Iterator[str]:
    keys = KeyBindings()
    keys.add("escape", "enter")(lambda event: event.current_buffer.insert_text("\n"))  # As terminals send Alt-Enter.
    editor: PromptSession[str] = PromptSession(
        key_bindings=keys,
        history=_history(history_file),
        lexer=Highlighter(conversation),
        completer=Suggester(conversation),
        complete_while_typing=False,
        style=STYLE,
    )
    while True:
        name = inert(conversation.language.name)
        dots = f"{'...':>{len(name) + 1}} "
        prompt = dots if conversation.unfinished else f"{name}> "
        try:
            yield editor.prompt(prompt, prompt_continuation=dots, in_thread=_has_event_loop())
        except KeyboardInterrupt:
            conversation.unfinished = None
        except EOFError:
            return


def confirm(question: str) -> bool:
    try:
        answer: str = PromptSession().prompt(f"{question} [y/N] ", in_thread=_has_event_loop())
    except EOFError:
        return False
    return answer.strip().lower() in ("y", "yes")


class Highlighter(Lexer):
    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation

    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        lines = list(split_lines(self._fragments(document.text)))
        return lambda number: lines[number] if number < len(lines) else []

    def _fragments(self, text: str) -> StyleAndTextTuples:
        if word := re.match(r":\w*", text):
            return [("class:command", word[0]), ("", text[word.end() :])]
        if not text or len(text) > LONGEST_HIGHLIGHTED:
            return [("", text)]
        earlier = _earlier_lines(self.conversation)
        scan = self.conversation.joiner.reading(self.conversation.program, earlier + text)
        fragments: StyleAndTextTuples = []
        done = 0
        for lexeme in scan.lexemes:
            if (end := lexeme.end - len(earlier)) > done:
                fragments.append((f"class:{colour(lexeme.terminal, text[done:end])}", text[done:end]))
                done = end
        is_being_typed = not re.search(r"\s", text[done:])
        return [*fragments, ("" if is_being_typed else "class:error", text[done:])]


class Suggester(Completer):
    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        text = document.text_before_cursor
        name, space, argument = text.partition(" ")
        if not text.startswith(":"):
            yield from self._tokens(_earlier_lines(self.conversation) + text)
        elif not space:
            yield from (Completion(each, -len(name)) for each in COMMANDS if each.startswith(name))
        elif name in (":load", ":save"):
            yield from PathCompleter(expanduser=True).get_completions(Document(argument), complete_event)
        else:
            word = re.split(r"[^\w.]", argument)[-1]
            yield from (Completion(each, -len(word)) for each in self._names(name, word) if each.startswith(word))

    def _tokens(self, entry: str) -> Iterator[Completion]:
        joiner, program = self.conversation.joiner, self.conversation.program
        length, words = completions(joiner.grammar, lambda text: joiner.reading(program, text), entry)
        return (Completion(word, -length) for word in words)

    def _names(self, command: str, word: str) -> list[str]:
        spec, state = self.conversation.language.spec, self.conversation.workspace.run.state
        owner, dot, _ = word.rpartition(".")
        if command == ":set":
            return [f"{name}=" for name in spec.params]
        if command == ":results":
            return spec.result_names
        if command == ":state":
            return [*state, "all"]
        if command not in (":eval", ":until"):
            return []
        if dot:
            return [f"{owner}.{name}" for name in dir(state[owner]) if name[0] != "_"] if owner in state else []
        return sorted({*spec.module.resolver.top_level, *spec.result_names})


def _has_event_loop() -> bool:
    """The editor runs a loop of its own, which cannot be inside a host's."""
    try:
        return asyncio.get_running_loop().is_running()
    except RuntimeError:
        return False


def _earlier_lines(conversation: Conversation) -> str:
    return conversation.unfinished.entry + "\n" if conversation.unfinished else ""


def _history(path: str | None) -> History:
    """The history in a file, or only in memory if that file cannot be written."""
    if path:
        with suppress(OSError):
            os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
            open(path, "ab").close()
            return FileHistory(path)
    return InMemoryHistory()
