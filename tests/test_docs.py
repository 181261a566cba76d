"""The manual's examples, run as they are written.

Each page gets a folder with a copy of examples/. A block after `<!-- file: NAME -->` is written to that file; a
`console` block's commands must print what follows them, where `...` stands for any lines; a `python` block must run.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import EXAMPLES, ROOT, aocdsl

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(?:<!-- file: (\S+) -->\n+)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def run_commands(block):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for entry in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, expected = re.match(r"((?:.*\\\n)*.*)\n((?s:.*))", entry).groups()
        done = subprocess.run(
            ["bash", "-c", command], input="", capture_output=True, text=True, env=os.environ | {"PATH": path}
        )
        lines = (r"(?:.*\n)*" if line.strip() == "..." else re.escape(line) + r"\n?" for line in expected.splitlines())
        assert re.fullmatch("".join(lines), done.stdout), f"$ {command}\n{done.stdout}{done.stderr}"
        assert "Traceback" not in done.stderr
        assert expected or not done.returncode, done.stderr


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    namespace, languages = {"__name__": "__main__"}, {}
    for name, kind, text in BLOCK.findall(page.read_text("utf-8")):
        if name:
            Path(name).write_text(text, "utf-8")
            languages |= {name: text} if kind == "lark" else {}
        elif kind == "console":
            run_commands(text)
        elif kind == "python":
            script = tmp_path / f"block{len(namespace)}.py"  # Backends are compiled from their source file.
            script.write_text(text, "utf-8")
            exec(compile(text, str(script), "exec"), namespace)
    plugins = [
        word for name in re.findall(r"--plugin (\w+\.py)", page.read_text("utf-8")) for word in ("--plugin", name)
    ]
    for name in (name for name, text in languages.items() if "//@ example" in text):
        done = aocdsl("test", name, *plugins)
        assert done.returncode == 0, done.stdout + done.stderr


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text("utf-8")))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), f"{path}#{anchor}"
