"""Lark's placeholders are the oracle for which argument a child goes to when optional ones are missing."""

import random

import lark
import pytest

import aocdsl


class RandomRow:
    """A rule of nested optional groups and `_rules`. Each INT follows a keyword of its own."""

    def __init__(self, rng):
        self.rng, self.size, self.rules = rng, 0, []
        text, self.program = self.sequence(3, 0)
        self.grammar = "\n".join([f'start: {text} "end"', *self.rules, "%import common.INT", '%ignore " "', ""])

    def sequence(self, length, depth):
        texts, writers = zip(*(self.item(depth) for _ in range(length)), strict=True)
        return " ".join(texts), lambda: "".join(write() for write in writers)

    def item(self, depth):
        choice = self.rng.random()
        if choice < 0.4 or depth > 2:
            self.size = number = self.size + 1
            return f'"k{number}:" INT', lambda: f"k{number}: {number} "
        text, write = self.sequence(self.rng.randint(1, 2), depth + 1)
        if choice < 0.8 or depth:  # Lark leaves no placeholders for a `_rule` that is missing itself.
            return f"[{text}]", lambda: write() if self.rng.random() < 0.6 else ""
        self.rules.append(f"_part{len(self.rules)}: {text}")
        return f"_part{len(self.rules) - 1}", write


@pytest.mark.parametrize("seed", range(25))
def test_children_go_where_lark_puts_them(seed):
    row = RandomRow(random.Random(seed))
    names = [f"a{number}" for number in range(row.size)]
    action = f"//@ on start({', '.join(name + '=None' for name in names)}): print([{', '.join(names)}])"
    language, oracle = aocdsl.loads(row.grammar + action), lark.Lark(row.grammar, parser="lalr")
    for program in (row.program() + "end" for _ in range(6)):
        expected = [child and int(child) for child in oracle.parse(program).children]
        assert language.run(program, engine="vm").output == f"{expected}\n", (row.grammar, program)


def test_a_message_shows_a_repeat_as_it_is_written():
    with pytest.raises(aocdsl.LanguageError) as caught:
        aocdsl.loads('start: A ("," A)+ A+\nA: /a/\n//@ on start(a): pass')
    assert '`A ("," A)+ A+`' in caught.value.message
