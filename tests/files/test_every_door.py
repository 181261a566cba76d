"""A file's fault is named alike, whichever command reads it."""

import io

import pytest

from aocdsl.cli import main

DOORS = {
    "run": (["run", "LANGUAGE", "saved"], ""),
    "parse": (["parse", "LANGUAGE", "saved"], ""),
    "debugger": (["repl", "LANGUAGE", "saved"], ""),
    "load": (["repl", "LANGUAGE"], ":load saved"),
    "load after an entry": (["repl", "LANGUAGE"], "ENTRY\n:load saved"),
}
ENTRIES = {"screen": "rect 1x1", "brainfuck": "+"}


@pytest.mark.parametrize("door", DOORS)
@pytest.mark.parametrize(
    ("language", "contents", "cause"),
    [
        ("screen", " \n", "saved is empty"),
        ("screen", "Rect 3x2", 'did you mean "rect"?'),
        ("screen", "rect\u00a03x2", "a no-break space"),
        ("screen", "cpy 1 a\ninc a", "the bundled language assembunny"),
        ("screen", r"{\rtf1 rect 3x2}", "an RTF document"),
        ("brainfuck", "<!DOCTYPE html><p>Log in.", "an HTML page"),  # Which this grammar would accept.
    ],
)
def test_the_cause_is_named(door, language, contents, cause, tmp_path, monkeypatch, capsys):
    (tmp_path / "saved").write_text(contents, "utf-8")
    monkeypatch.chdir(tmp_path)
    arguments, typed = DOORS[door]
    monkeypatch.setattr("sys.stdin", io.StringIO(typed.replace("ENTRY", ENTRIES[language])))
    main([each.replace("LANGUAGE", language) for each in arguments])
    assert cause in capsys.readouterr().err
