"""Put mistakes into valid programs, and print how often each gives exactly one syntax error.

A mistake deletes, inserts or replaces a token, and is one that would be a syntax error by itself. Those in one program
are at least GAP tokens apart. Arguments choose languages.
"""

import random
import sys
from math import inf
from pathlib import Path
from statistics import median
from time import process_time

import aocdsl
from aocdsl.engine.loaded import Loaded
from aocdsl.grammar import syntax_errors
from aocdsl.grammar.assistance import guessed_lexemes
from aocdsl.grammar.repair import later_errors
from aocdsl.grammar.scanner import Scanner
from aocdsl.support.source import Source

ROOT = Path(__file__).parent.parent
BUNDLED = ("lox", "calc", "logo", "gcode", "duet", "crates", "screen", "dance")
PROGRAMS = {name: (name, ROOT / "examples" / f"{name}.txt") for name in BUNDLED} | {
    path.stem: (str(path), path.with_suffix(".txt")) for path in sorted((ROOT / "benchmarks/syntax").glob("*.lark"))
}
COUNTS = (1, 2, 5)
TRIALS = 100
GAP = 6
LONGEST = 2000  # Characters


class Subject:
    def __init__(self, name):
        language, path = PROGRAMS[name]
        self.grammar = grammar = Loaded.find(language, {}, (), trust=False).spec.grammar
        text = path.read_text()
        self.text = text if len(text) < LONGEST else text[: text.rindex("\n", 0, LONGEST) + 1]
        lexemes = guessed_lexemes(grammar, self.text, 0) if grammar.why_earley else self._scanned()
        self.tokens = [(each.start, each.end) for each in lexemes if not each.terminal.ignored]
        self.words = sorted({self.text[start:end].strip(" ") for start, end in self.tokens} | {"@", '"'})
        self.pool = []

    def _scanned(self):
        return Scanner(self.grammar).scan("", self.text).lexemes

    def mistake(self, rng):
        """The number of a token, and the change to the text there."""
        while True:
            index = rng.randrange(len(self.tokens))
            (start, end), word = self.tokens[index], rng.choice(self.words)
            is_apart = start == 0 or self.text[start - 1].isspace()
            deletion = (start, end + self.text.startswith(" ", end), "") if is_apart else (start, end, " ")
            change = rng.choice([deletion, (start, start, f"{word} "), (start, end, f"{word} ")])
            try:
                syntax_errors.check(self.grammar, Source.of(self.changed([change]), ""))
            except aocdsl.ParseError:
                return index, change

    def changed(self, changes):
        text = self.text
        for start, end, new in sorted(changes, reverse=True):
            text = text[:start] + new + text[end:]
        return text

    def damaged(self, count, rng):
        """Programs with so many mistakes. Finding one may take many tries, so they come from a pool."""
        self.pool = self.pool or [self.mistake(rng) for _ in range(TRIALS)]
        for first in self.pool:
            chosen = [first]
            for other in rng.sample(self.pool, len(self.pool)):
                if len(chosen) < count and all(abs(other[0] - index) >= GAP for index, _ in chosen):
                    chosen.append(other)
            assert len(chosen) == count, "the program is too short"
            yield self.changed(change for _, change in chosen)

    def errors(self, text):
        """Those that are reported, and the seconds that it took to find the later ones."""
        source = Source.of(text, "program")
        try:
            syntax_errors.check(self.grammar, source)
        except aocdsl.ParseError as error:
            began = process_time()
            return [error, *later_errors(error, source, self.grammar, inf)], process_time() - began
        return [], 0


def main(names):
    headings = [f"{count}: exact / too many" for count in COUNTS]
    print("| Language |", " | ".join(headings), "| Median ms | Longest ms |")
    print("| --- |" + " ---: |" * (len(COUNTS) + 2))
    for name in names or PROGRAMS:
        subject, rng, cells, times = Subject(name), random.Random(0), [], []
        for count in COUNTS:
            outcomes = [subject.errors(text) for text in subject.damaged(count, rng)]
            exact = sum(len(errors) == count for errors, _ in outcomes)
            too_many = sum(len(errors) > count for errors, _ in outcomes)
            cells.append(f"{exact / TRIALS:.0%} / {too_many / TRIALS:.0%}")
            times += (seconds * 1000 for _, seconds in outcomes)
        print(f"| `{name}` |", " | ".join(cells), f"| {median(times):.0f} | {max(times):.0f} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
