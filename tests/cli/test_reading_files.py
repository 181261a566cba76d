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
ENTRIES = {"screen": "rect 1x1"}


@pytest.mark.parametrize("door", DOORS)
@pytest.mark.parametrize(
    ("language", "contents", "cause"),
    [
        ("screen", " \n", "saved is empty"),
        ("screen", "Rect 3x2", 'did you mean "rect"?'),
        ("screen", "rect\u00a03x2", "a no-break space"),
        ("screen", "start: op*\n", "a language file, not a program"),
        ("screen", "<!DOCTYPE html><p>Log in.", "  <!DOCTYPE html><p>Log in.\n  ^"),
    ],
)
def test_the_cause_is_named(door, language, contents, cause, tmp_path, monkeypatch, capsys):
    (tmp_path / "saved").write_text(contents, "utf-8")
    monkeypatch.chdir(tmp_path)
    arguments, typed = DOORS[door]
    monkeypatch.setattr("sys.stdin", io.StringIO(typed.replace("ENTRY", ENTRIES[language])))
    main([each.replace("LANGUAGE", language) for each in arguments])
    assert cause in capsys.readouterr().err


def piped(data, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    main(["repl", "screen"])
    return capsys.readouterr()


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_a_piped_session_is_decoded_like_a_file(encoding, newline, monkeypatch, capsys):
    lines = newline.join(["rect 3x2", "rect\u00a01x1", "", "rect 1x3", ":results part1", ""])
    shown = piped(lines.encode(encoding), monkeypatch, capsys)
    assert shown.out.endswith("part1: 7\n")
    assert "a no-break space" in shown.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_a_piped_session_may_begin_with_a_line_of_one_character(encoding, monkeypatch, capsys):
    shown = piped(" \nrect 3x2\n:results part1\n".encode(encoding), monkeypatch, capsys)
    assert (shown.out.endswith("part1: 6\n"), shown.err) == (True, "")


def test_a_piped_line_that_is_not_text_is_passed_over(monkeypatch, capsys):
    shown = piped(b"rect 1x1\n\x00\x81\n:results part1", monkeypatch, capsys)
    assert shown.out.endswith("part1: 1\n")
    assert "a binary file" in shown.err
