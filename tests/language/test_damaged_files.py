"""However a language file is damaged, it loads or is refused with a place. No other exception gets out."""

import os
import random
import re

import pytest
from helpers import ROOT

import aocdsl
from aocdsl.api import loaded_of
from aocdsl.vm.compiled import compiled

FILES = sorted((ROOT / "tests" / "features").glob("*.lark"))
DAMAGES_TO_A_FILE = int(os.environ.get("AOCDSL_TEST_DAMAGES", "4"))
PIECE = re.compile(r'"[^"\n]*"|\w+|[^\w\s]')


def damaged(text, rng):
    """The text with one word or mark removed, or replaced by another from the same text."""
    pieces = list(PIECE.finditer(text))
    victim = rng.choice(pieces)
    alike = [piece[0] for piece in pieces if piece[0][0].isalnum() == victim[0][0].isalnum()]
    return text[: victim.start()] + rng.choice(["", *rng.choices(alike, k=5)]) + text[victim.end() :]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_damage_is_refused_with_a_place(path):
    rng = random.Random(path.stem)
    for _ in range(DAMAGES_TO_A_FILE):
        text = damaged(path.read_text(encoding="utf-8"), rng)
        try:
            compiled(loaded_of(aocdsl.loads(text, filename=str(path))).spec, counts_steps=False)
        except aocdsl.LanguageError as error:
            assert 1 <= error.line <= text.count("\n") + 1
            assert error.message
