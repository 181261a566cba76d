"""The extension's TextMate grammar, read by VS Code's own tokenizer, and its rules for Enter."""

import json
import subprocess
from pathlib import Path

import pytest
from helpers import GRAMMARS, ROOT

from aocdsl.language.declarations import FORMS

EXTENSION = ROOT / "editors" / "vscode"
pytestmark = pytest.mark.skipif(
    not (EXTENSION / "node_modules").exists(), reason="needs `npm install` in editors/vscode"
)

# Each line, some of its text, how that text's scope begins, and what Enter adds.
LINES = [
    ("// on add(x): a comment", "// on add(x): a comment", "comment.line", ""),
    ('?op: "//@" INT -> add', '"//@"', "string.quoted", ""),
    (r"SLASH: /\/\/[^\n]*/ // why", r"/\/\/[^\n]*/", "string.regexp", ""),
    ("%import common.INT", "%import", "keyword", ""),
    ("//@ on if(x):", "if", "entity.name.function", "//@     "),
    ("//@     while x:  # Until done.", "while", "keyword.control.flow.python", "//@         "),
    ("//@         x -= 1  # Note:", "1", "constant.numeric.dec.python", "//@         "),
    ("//@ on add(x): return x", "return", "keyword.control.flow.python", "//@ "),
    ("//@ on neg(x) -> float: pass", "->", "punctuation.separator.annotation.result.python", "//@ "),
    ("//@ result = 5", "result", "meta.embedded", "//@ "),
    ("//@ @dataclass", "@dataclass", "entity.name.function.decorator", "//@ "),
    ("//@ class Lamp:", "Lamp", "entity.name.type.class.python", "//@     "),
    ('//@   text = """one', "one", "string.quoted.multi.python", "//@   "),
    ('//@   state two"""', "state two", "string.quoted.multi.python", "//@   "),
    ('//@ example "it\'s so":', "example", "storage.type", "//@     "),
    ('//@   | label: "', 'label: "', "string.unquoted", "//@   "),
    ("//@   | again:", "again:", "string.unquoted", "//@   "),
    ('//@   fails "no"', "fails", "storage.type", "//@   "),
    ("//@ state never_closed = [", "//@", "comment.line.mark", "//@     "),
    ("rule: NAME", "NAME", "variable.other.enummember", ""),
    *((f"//@ {form}", word, "storage.type", None) for word, form in FORMS.items()),
]


def read(lines):
    command = ["node", Path(__file__).with_name("vscode.js")]
    return json.loads(
        subprocess.run(command, input="\n".join(lines), capture_output=True, text=True, check=True).stdout
    )


def test_scopes_and_enter():
    for (line, text, scope, enter), found in zip(LINES, read(row[0] for row in LINES), strict=True):
        assert dict(found["tokens"]).get(text, "").startswith(scope), (line, found["tokens"])
        assert enter in (None, found["enter"]), line


def test_no_line_of_a_real_language_is_left_inside_a_string_or_marked_invalid():
    lines = [line for name in ("lox", "calc") for line in (GRAMMARS / f"{name}.lark").read_text("utf-8").split("\n")]
    for line, found in zip(lines, read(lines), strict=True):
        assert not any(scope.startswith("invalid") for _, scope in found["tokens"]), line
        if line.startswith(("//@ on ", "//@ state ", "//@ example ")):
            assert dict(found["tokens"])[line.split()[1]] == "storage.type.lark", line
