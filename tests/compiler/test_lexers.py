"""Generated lexers match as `re` does."""

import os
import random
import re

import pytest

import aocdsl
from aocdsl.compiler.parsergen import lexers, parser, regexes

ATOMS = ["a", "b", "c", "é", "[ab]", "[^a]", ".", r"\d", r"\w", r"\s", "[a-cé]", "(?i:A)", "(?i:K)", "1", r"\n"]
LOOKS = [r"\b", r"\B", "(?=a)", "(?!b)", "(?!ab)", "(?<=a)", "(?<!b)", "(?<![ab]c)", "$", "(?m:$)", "(?m:^)"]
REPEATS = ["*", "+", "?", "*?", "+?", "??", "{2}", "{1,3}", "{0,2}?"]
TEXT = "aaabbbcAék\u212a1\u0663 \n\U0001f600"
PATTERNS_IN_A_LANGUAGE = 25


def pattern(rng, depth):
    """A pattern that cannot match nothing."""
    if not depth:
        return rng.choice(ATOMS)
    one, other = pattern(rng, depth - 1), pattern(rng, rng.randrange(depth))
    return rng.choice(
        [
            f"{one}{other}",
            f"(?:{one}|{other})",
            f"{one}(?:{other}){rng.choice(REPEATS)}",
            f"(?:{one}){rng.choice(REPEATS)}{other}",
            f"{one}{rng.choice(LOOKS)}",
            f"{rng.choice(LOOKS)}{one}",
        ]
    )


@pytest.fixture(params=["labels", "tables"])
def load(request, monkeypatch):
    """Loads a language whose automata are written in one form, whatever its size."""
    most = 10**6 if request.param == "labels" else 0
    monkeypatch.setattr(lexers, "MOST_STATES_AS_LABELS", most)
    monkeypatch.setattr(parser, "MOST_STATES_AS_LABELS", most)
    return lambda text: aocdsl.loads(f"{text}\n// As {request.param}, which the cache must tell apart.")


def language_of(patterns, has_tails=True):
    """A program names a pattern, then has a text that is cut into matches of it and single other characters."""
    lines = ["//@ state found: list[str] = []", "//@ result matches = found", "//@ on match(text): found.append(text)"]
    lines += ["start: " + " | ".join(f'"<{n}>" (m{n} | _OTHER)*' for n in range(len(patterns))), "_OTHER.-1: /./s"]
    for number, regex in enumerate(patterns):
        tail = f"(?:<{number}>)?" if has_tails else ""  # It keeps equal patterns apart.
        lines += [f"m{number}: T{number} -> match", f"T{number}: /{regex}{tail}/"]
    return "\n".join(lines)


@pytest.mark.parametrize("seed", [1, 2])
def test_random_patterns(seed, load):
    rng = random.Random(seed)
    patterns = [pattern(rng, rng.randint(1, 3)) for _ in range(PATTERNS_IN_A_LANGUAGE)]
    language, matched = load(language_of(patterns)), 0
    for number, regex in enumerate(patterns):
        for _ in range(30):
            head = f"<{number}>"
            program = head + "".join(rng.choices(TEXT, k=rng.randrange(30))).rstrip("\n")
            expected = re.compile(regex).findall(program, len(head))
            assert language.run(program, engine="native").results["matches"] == expected, (regex, program)
            matched += len(expected)
    assert matched > 500


@pytest.mark.parametrize("atom", [r"\w", r"\W", r"\s", r"\D", r"[^é]", r"[é-\U0003ffff]", r"[\d\U00040000]", "(?i:k)"])
def test_an_atom_has_the_characters_that_it_matches_in_all_of_unicode(atom):
    nfa = regexes.Nfa()
    nfa.add(atom, 0)
    (characters,) = nfa.alphabet()
    everything = "".join(map(chr, range(regexes.LAST_CODE + 1)))
    found = [*map(chr, sorted(characters.ascii)), *(everything[first : last + 1] for first, last in characters.others)]
    assert "".join(found) == "".join(re.findall(f"{atom}+", everything))


@pytest.mark.parametrize("flags", ["", "-U__SSE2__"])
def test_runs_of_every_length_and_optional_last_characters(flags, monkeypatch, load):
    monkeypatch.setenv("AOCDSL_CFLAGS", f"{os.environ.get('AOCDSL_CFLAGS', '')} {flags}")
    patterns = ["[^!>]+", "[a-z_]+", "a+", "(?s:[^é])+", r"[\x00-\x09a-\x7f]+", "[ab][!>]?", r"a[b\n]?", "a[bé]?"]
    language = load(language_of(patterns, has_tails=False))
    body = "".join("a" * size + "b!>é\n \x7f"[size % 7] for size in range(70)) + "a"
    for number, regex in enumerate(patterns):
        for text in (body, "a" * 16, "a" * 17, "a" * 33):
            assert language.run(f"<{number}>{text}", engine="native").results["matches"] == re.findall(regex, text)


@pytest.mark.parametrize(
    ("regex", "reason"),
    [
        (r"(?P<q>a|b)(?P=q)", "backreference"),
        (r"a(b*)*c", "can be empty"),
        (r"(?>a+)b", "atomic"),
        (r"[ab]*a[ab]{16}", "too large"),
    ],
)
def test_what_no_automaton_can_do_is_named_and_left_to_the_vm(regex, reason, load):
    language = load(f"//@ result size = len(source)\nstart: WORD?\nWORD: /{regex}/")
    with pytest.raises(aocdsl.EngineError, match=reason) as refusal:
        language.run("", engine="native")
    assert refusal.value.line == 3
    assert [language.run("").engine for _ in range(2)] == ["vm", "vm"]


KEYWORDS = r"""
//@ state seen: list[str] = []
//@ on keyword(): seen.append("keyword")
//@ on name(text): seen.append(text)
//@ on number(value): seen.append(str(value + 1))
//@ result kinds = seen
start: item*
item: ("if" | "kiss"i | "été"i) -> keyword
    | NAME -> name
    | SIGNED_INT -> number
NAME: /[^\W\d]\w*/
%import common (SIGNED_INT, WS)
%ignore WS
"""


def test_keywords_are_told_from_names(engine, load):
    run = load(KEYWORDS).run("if iff If i KISS kisses \u212a\u0131\u017fs ÉTÉ étés", engine=engine)
    assert run.results["kinds"] == ["keyword", "iff", "If", "i", "keyword", "kisses", "keyword", "keyword", "étés"]


def test_numbers_of_every_length(engine):
    numbers = [sign * int("9876543210123456789"[1 : 1 + size]) for size in range(1, 19) for sign in (1, -1)]
    run = aocdsl.loads(KEYWORDS).run(" ".join(map(str, numbers)) + " 007 +5", engine=engine)
    assert run.results["kinds"] == [str(number + 1) for number in [*numbers, 7, 5]]
