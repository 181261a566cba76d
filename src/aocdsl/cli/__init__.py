"""The command line. Each command is a module with `configure(parser)` and `main(arguments)`, loaded when used."""

from __future__ import annotations

import _thread
import atexit
import codecs
import gc
import os
import sys

from .. import __version__
from ..loader.unsealed import Unsealed, flush_files
from ..support.errors import Error, UsageError, did_you_mean, report
from . import arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn, TextIO

COMMANDS = {
    "run": "run a program and print its results",
    "repl": "explore a language, or step through a program",
    "test": "run the examples in language files on both engines",
    "check": "find mistakes in language files",
    "fuzz": "test a language on programs made from its grammar",
    "new": "start a language file, from a sample program if there is one",
    "parse": "show a program's AST",
    "build": "make a language into something to hand on",
    "lsp": "serve an editor, for language files or for programs",
    "list": "describe the bundled languages",
    "trust": "let the language files in a folder run any Python",
    "cache": "show or clear the cache of native builds",
}
INTERRUPTED, PIPE_CLOSED = 130, 141
WINDOWS_PIPE_CLOSED = 22  # EINVAL

OVERVIEW = """\
usage: aocdsl COMMAND ...

Run little instruction languages from one Lark grammar file each.

commands:
{commands}

options:
  --help     show this, or a command's own help
  --version  show the version

examples:
  aocdsl run robot.lark input.txt
  aocdsl run --help"""


def launch(dispatch: Callable[[list[str]], int] | None = None) -> NoReturn:
    """The `aocdsl` program. It skips Python's shutdown, a tenth of a short run, unless some code may need it."""
    status = main(None, dispatch)
    threading = sys.modules.get("threading")
    if Unsealed.count or (threading and threading.active_count() > 1):
        sys.exit(status)
    atexit._run_exitfuncs()  # noqa: SLF001
    os._exit(status)  # `main` has flushed its output.


def main(argv: list[str] | None = None, dispatch: Callable[[list[str]], int] | None = None) -> int:
    """A built command has a `dispatch` of its own."""
    if argv is None:  # A language's code must not take the command's arguments for its own.
        argv, sys.argv = sys.argv[1:], sys.argv[:1]
    sys.set_int_max_str_digits(0)
    gc.set_threshold(100_000)  # Importing and loading make many objects and little garbage.
    sys.unraisablehook = _repeat_lost_interrupt
    _prepare_streams()
    try:
        try:
            return (dispatch or _dispatch)(argv)
        except Error as error:
            if "--json" in argv:
                from ..console.printing import print_json

                print_json({}, "", error.engine, error)
            print(report(error), file=sys.stderr)
            return error.exit_code
        except KeyboardInterrupt:
            from ..console.printing import is_stuck

            if is_stuck(sys.stdout):
                os._exit(INTERRUPTED)  # Leaving in the usual way would wait for the reader.
            raise
        finally:
            if not flush_files():
                gc.freeze()  # Spares the last collection, which can take as long as the run.
            sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except MemoryError:
        print("error: there is not enough memory for this", file=sys.stderr)
        return 1
    except OSError as error:
        _silence(sys.stdout)
        if isinstance(error, BrokenPipeError) or (sys.platform == "win32" and error.errno == WINDOWS_PIPE_CLOSED):
            _silence(sys.stderr)
            return PIPE_CLOSED
        print(report(Error(f"{error.filename or 'cannot write'}: {error.strerror}")), file=sys.stderr)
        return 1


def _repeat_lost_interrupt(lost: sys.UnraisableHookArgs) -> None:
    """Python drops a Ctrl-C that strikes in a finalizer, and each import runs one."""
    if lost.exc_type is KeyboardInterrupt:
        _thread.start_new_thread(_thread.interrupt_main, ())  # From here, it would strike in this hook.
    elif not lost.exc_type.__module__.startswith("aocdsl.vm"):  # The VM raises again whatever stops a run.
        sys.__unraisablehook__(lost)


def _prepare_streams() -> None:
    """Make it safe to read and print anything, in whatever state the parent process left the streams."""
    codecs.register_error("aocdsl", _bytes_or_escapes)
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
        if hasattr(stream := getattr(sys, name), "reconfigure"):
            if sys.platform == "win32" and not stream.isatty():  # Not a code page, and no carriage returns.
                stream.reconfigure(encoding=None if os.environ.get("PYTHONIOENCODING") else "utf-8", newline="\n")
            stream.reconfigure(errors="aocdsl" if name == "stdout" else "backslashreplace")
    for descriptor in (0, 1):
        try:  # noqa: SIM105  (importing contextlib would cost a warm run a millisecond)
            os.set_blocking(descriptor, True)  # Or a pause in a pipe would pass for its end.
        except (OSError, AttributeError):
            pass


def _bytes_or_escapes(error: UnicodeError) -> tuple[str | bytes, int]:
    """Bytes that a program emitted go out as they are. Text that the stream cannot encode is spelled out."""
    assert isinstance(error, UnicodeEncodeError)
    try:
        return codecs.lookup_error("surrogateescape")(error)
    except UnicodeError:
        return codecs.backslashreplace_errors(error)


def _silence(stream: TextIO) -> None:
    """Drop what a stream still holds, or Python would complain as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _dispatch(argv: list[str]) -> int:
    name = argv[0] if argv else ""
    if name == "--version":
        print(f"aocdsl {__version__}")
        return 0
    if name in ("", "-h", "--help", "help"):
        commands = "\n".join(f"  {command:9}  {summary}" for command, summary in COMMANDS.items())
        print(OVERVIEW.format(commands=commands), file=sys.stdout if name else sys.stderr)
        return 0 if name else UsageError.exit_code
    if name not in COMMANDS:
        hint = did_you_mean(name, COMMANDS) or f"; to run a program, write `aocdsl run {' '.join(argv)}`"
        raise UsageError(f"there is no command called {name}{hint}")
    command, words = __import__(f"{__name__}.{name}", fromlist=["main"]), argv[1:]
    if name == "run" and ("--help" in words or "-h" in words):
        command.show_help_of_language(words)
    about = f"{COMMANDS[name][0].upper()}{COMMANDS[name][1:]}."
    examples = "\n  ".join(["examples:", *command.EXAMPLES])
    return int(command.main(arguments.read(words, command.configure, f"aocdsl {name}", about, examples)))
