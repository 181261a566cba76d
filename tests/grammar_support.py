"""What the tests of grammars share."""

import os

from aocdsl.authoring.lints import check
from aocdsl.grammar.grammar import Grammar
from aocdsl.grammar.productions import Options
from aocdsl.loader.loading import Loading
from aocdsl.support.source import Source


def load(text, **options):
    return Grammar(Source.of(text, "it.lark"), ".", lambda path: None, Options(**options))


def findings_in(text, path="it.lark"):
    return check(Loading(Source.of(text, path), os.path.dirname(os.path.abspath(path)), {}, []))


def indented_program(rng):
    lines, indents = [], [""]
    for _ in range(rng.randint(1, 6)):
        line = rng.choice(["a", "a", "b:", "c:", "(a\n b)", "[(\na)]:", "a # note", "a\n", "(a"])
        lines.append(indents[-1] + " " * (rng.random() < 0.08) + line)
        deeper = [*indents, indents[-1] + rng.choice(["  ", "   ", "\t"])]
        indents = deeper if line.endswith(":") else indents[: rng.randint(1, len(indents))]
    return "\n".join(lines) + "\n"
