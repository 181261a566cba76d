"""Random grammars with actions: native code hands children to actions as the VM does, with a tree and without one.

To try more of them, set AOCDSL_TEST_SEEDS to a range such as 100:200.
"""

import os
import random
import re
from collections import Counter

import pytest

import aocdsl
from aocdsl.api import loaded_of

SEEDS = range(*map(int, os.environ.get("AOCDSL_TEST_SEEDS", "1:3").split(":")))
FAMILIES, PROGRAMS = 4, 100

PREAMBLE = """
//@ param halt_at = 0
//@ param fail_at = 0
//@ state log = ["a string too long to be a word"]
//@ result notes = log
//@ result again = rerun(log, halt_at=0, fail_at=0)
%ignore /\\s/
INT: /[0-9]+/
WORD: /[A-ZÉ]+/
FLOAT: /=[0-9]|\\.[0-9]+/
COMMA: ","
_BAR: "|"
pair{first, second}: "<" first second ">"
_listed{item}: item ("," item)*
//@ def note(text: str) -> int:
//@   log.append(text)
//@   if len(log) == fail_at: fail(text)
"""
# What each terminal may read. One that is called FLOAT need not be a number.
TEXTS = {
    "INT": ["0", "7", "12", "12345678901"],
    "WORD": ["A", "É", "LONGERTHANAWORD"],
    "FLOAT": [".5", ".25", ".1234567890123456789", ".0", ".5", "=1"],
}
# For the type that a family's arguments have: the tokens that it keeps, and the values that fit it, made from `n`.
TYPES = {
    "int": (["INT"], ["n", "n > 3"]),
    "float": (["INT", "FLOAT"], ["n", "n / 2"]),
    "str": (["INT", "FLOAT", "WORD", "COMMA"], ["str(n)", "log[0] + str(n)"]),
    "tuple[float, str]": ([], ["(n, log[-1])", "(n / 4, str(n))"]),
    "list[str]": ([], ["log[-2:]", "[str(n)]"]),
}
DEFAULTS = {"int": "-1", "float": "1", "str": '"none"', "tuple[float, str]": '(0, "none")', "list[str]": '["none"]'}
STARTS = ["start: statement*", "?start: statement+", "start: statement | start statement", "?start: statement start?"]


class Family:
    """A few rules that use only one another, and whose values all fit one type."""

    def __init__(self, name, rng, has_tree):
        self.name, self.rng, self.has_tree = name, rng, has_tree
        self.type = rng.choice(list(TYPES))
        self.rules = [f"{rng.choice(['', '', '_']) * (index > 0)}{name}r{index}" for index in range(rng.randint(2, 4))]
        self.labels = []
        self.words = (f'"{letter}{other}"' for letter in "abcdefghij" for other in "xyz")
        self.lines = [self.rule(index) for index in range(len(self.rules))]

    def rule(self, index):
        rng, name = self.rng, self.rules[index]
        is_spliced = name.startswith("_")
        marks = rng.choice(["", "?"]) * (not is_spliced) + "!" * (self.type == "str" and rng.random() < 0.4)
        alternatives = []
        for number in range(rng.randint(1, 3)):
            parts = [self.part(index) for _ in range(rng.choice([0, 1, 1, 2, 2, 3]))]
            if rng.random() < 0.7:
                parts.insert(0, next(self.words))
            if number and rng.random() < 0.4:
                parts = rng.choice([[name, next(self.words), *parts], [next(self.words), *parts, name]])
            alias = f"{name}a{number}" if not is_spliced and rng.random() < 0.4 else ""
            self.labels += [] if is_spliced else [alias or name]
            alternatives.append(" ".join(parts) + (f" -> {alias}" if alias else ""))
        return f"{marks}{name}: {' | '.join(alternatives)}"

    def part(self, index):
        rng = self.rng
        atoms = [*self.rules[index + 1 :] * 3, *TYPES[self.type][0], rng.choice(['","', "_BAR"])]
        one, other = rng.choice(atoms), rng.choice(atoms)
        forms = [
            f"{one}?",
            f"{one}? {other}",
            f"[{one} {other}]",
            f"{one}*",
            f"{one}+",
            f"({one} | {other})",
            f"{one}~2",
        ]
        forms += [f"pair{{{one}, {other}}}", f"_listed{{{one}}}", f'"(" {self.name}r0 ")"']
        return rng.choice(forms) if rng.random() < 0.45 else one

    def action(self, label):
        rng, type_ = self.rng, self.type
        required, optional = rng.choice([0, 0, 1, 1, 2]), rng.choice([0, 0, 1, 2])
        params, shown = [], []
        for index in range(required + optional):
            if self.has_tree and index < required and rng.random() < 0.4:
                is_valued = rng.random() < 0.5
                params.append(f"p{index}: Block[{type_}]" if is_valued else f"p{index}: Block")
                shown.append(f"p{index}()" if is_valued else f"twice(p{index})")
            else:
                annotation = f": {type_}" * (rng.random() < 0.8)
                params.append(f"p{index}{annotation}" + f" = {DEFAULTS[type_]}" * (index >= required))
                shown.append(f"p{index}")
        if rng.random() < 0.5:
            are_blocks = self.has_tree and rng.random() < 0.3
            params.append(f"*rest: {'Block' if are_blocks else type_}")
            shown.append("[twice(each) for each in rest[::-1]]" if are_blocks else "rest")
            if rng.random() < 0.3:
                params.append(f"last: {type_}" + rng.choice(["", f" = {DEFAULTS[type_]}"]))
                shown.append("last")
        ending = rng.choice(
            ["pass", "pass", *(f"return {value}" for value in TYPES[type_][1] * 3), "return fail('no')"]
        )
        fields = " ".join(f"{{{each}}}" for each in shown)
        return f'//@ on {label}({", ".join(params)}):\n//@   n = note(f"{label} {fields}"[:60])\n//@   {ending}'

    def add_actions(self, preamble):
        """Try actions until they fit, children first. Give whether the grammar is one that native code takes."""
        if not is_translatable(joined(preamble, [self])):
            return False
        for label in reversed(dict.fromkeys(self.labels)):
            for _ in range(self.rng.choice([0, 4, 4, 4])):
                self.lines.append(self.action(label))
                if is_translatable(joined(preamble, [self])):
                    break
                self.lines.pop()
        return sum(line.startswith("//@") for line in self.lines) > 1


def joined(preamble, families):
    statements = " | ".join(f'"{each.name}" {each.name}r0 ";"' for each in families)
    return "\n".join([preamble, f"_family: {statements}", *(line for each in families for line in each.lines), ""])


def is_translatable(text):
    try:
        spec = loaded_of(aocdsl.loads(text)).spec
        return not spec.grammar.why_earley and not spec.on.unfinished
    except aocdsl.LanguageError:
        return False


def language_text(rng, has_tree):
    note = ["emit(text + ';')"] * (rng.random() < 0.7) + ["if len(log) == halt_at: halt()"] * (rng.random() < 0.7)
    if has_tree and rng.random() < 0.6:
        note += ["log[-1] += str(pc)", "if len(log) in (4, 9, 11): jump(len(log) % 3 * 2 - 2)"]
    preamble = PREAMBLE + "".join(f"//@   {line}\n" for line in [*note, "return len(log)"])
    preamble += f"{rng.choice(STARTS)}\n{rng.choice(['', '?'])}statement: _family\n"
    if has_tree:
        preamble += '%extend statement: "twice" statement -> two\n//@ on two(body: Block): twice(body)\n'
        preamble += "//@ def twice(body: Block) -> int:\n//@   for _ in range(len(log) % 3): body()\n//@   return 0\n"
    families = []
    while len(families) < FAMILIES:
        family = Family(f"f{len(families)}", rng, has_tree)
        if family.add_actions(preamble) and is_translatable(joined(preamble, [*families, family])):
            families.append(family)
    return joined(preamble, families)


def sentence(grammar, rng):
    """The tokens of a random derivation, which is cut short if it goes on too long."""
    tokens, pending = [], ["start"] * 2
    for _ in range(400):
        if not pending:
            break
        name = pending.pop()
        if terminal := grammar.terminals.get(name):
            tokens.append(terminal.literal or rng.choice(TEXTS[name]))
        else:
            choices = [each.symbols for each in grammar.productions if each.rule == name]
            chosen = min(rng.choices(choices, k=1 + len(tokens) // 10), key=len)
            pending += [symbol.name for symbol in reversed(chosen)]
    return tokens


def program(grammar, rng):
    tokens = sentence(grammar, rng)
    if tokens and rng.random() < 0.2:
        at = rng.randrange(len(tokens))
        tokens[at : at + rng.randint(0, 1)] = rng.choice([[], [rng.choice(tokens)], ["§"]])
    return "".join(token + rng.choice("   \n") for token in tokens)


def outcome(language, text, engine, params, max_steps):
    written = []
    try:
        run = language.run(text, params, engine, max_steps=max_steps, on_output=written.append)
        ending = "done", dict(run.results)
        assert run.engine == engine
    except aocdsl.Error as error:
        # Until an action has had text of its own, the VM names the line of code, and native code the program's start.
        ending = type(error).__name__, re.sub(r"^<language>:\d+:\d+", "<program>:1:1", str(error))
    return *ending, "".join(written)


@pytest.mark.parametrize("has_tree", [False, True], ids=["streaming", "tree"])
@pytest.mark.parametrize("seed", SEEDS)
def test_native_code_agrees_with_the_vm(seed, has_tree, monkeypatch):
    monkeypatch.setattr("aocdsl.grammar.diagnosis.EARLEY_BYTES", -1)  # The hint to use Earley goes by the clock.
    monkeypatch.setattr("aocdsl.compiler.parsergen.parser.MOST_STATES_AS_LABELS", 10**6 if seed % 2 else 0)
    rng = random.Random(f"{seed} {has_tree}")
    source = language_text(rng, has_tree)
    language, endings = aocdsl.loads(source), Counter()
    assert loaded_of(language).spec.has_blocks == has_tree
    for _ in range(PROGRAMS):
        text = program(loaded_of(language).spec.grammar, rng)
        params = {name: rng.choice([0, 0, rng.randint(2, 12)]) for name in ("halt_at", "fail_at")}
        max_steps = rng.choice([None, None, rng.randint(1, 20)])
        expected, found = (outcome(language, text, engine, params, max_steps) for engine in ("vm", "native"))
        assert found == expected, f"{source}\n{text!r} {params} {max_steps=}"
        endings[found[0]] += 1
    assert endings["done"] > PROGRAMS / 20, endings
