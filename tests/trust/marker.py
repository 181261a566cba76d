"""Code that leaves a file in the current folder, by which a test can tell whether any of it ran."""

import os
from pathlib import Path

import pytest
from trust.scripts import language

from aocdsl import LanguageError, load

MARKING = "open('marker', 'w').close()"
RISKY = language(f'{MARKING}\nresult done = 1\nexample "it runs":\n  | go\n  done == 1')


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def has_run():
    return os.path.exists("marker")


def refusal(call, *arguments, **options):
    with pytest.raises(LanguageError, match="trust") as refused:
        call(*arguments, **options)
    assert not has_run()
    return refused.value


def runs(path, **options):
    load(path, **options).run("go", engine="vm")
    return has_run()
