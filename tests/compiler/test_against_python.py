"""The runtime's own formatting, searching and sorting, each on thousands of seeded values, against Python's."""

import math
import random
from itertools import product

import pytest

import aocdsl

LANGUAGE = """
//@ param ints: list[int] = []
//@ param floats: list[float] = []
//@ param texts: list[str] = []
//@ param specs: list[str] = []

start:

//@ result of_int = [f"{n:{spec}}" for spec in specs for n in ints]
//@ result of_float = [f"{x:{spec}}" for spec in specs for x in floats]
//@ result of_str = [f"{text:{spec}}" for spec in specs for text in texts]
//@ result reprs = [f"{x} {(n, x, n > 0)} {[(n,)] * (n % 3)} {[x, -x]}" for n, x in zip(ints, floats)]
//@ result searches = [
//@     (text.find(part, n, -n or 99), text.count(part), text.count(part, n), text.replace(part, new, n - 1))
//@     for text in texts for part, new in zip(specs, specs[::-1]) for n in ints]
//@ result sorts = (
//@     sorted(ints), sorted(floats), sorted(floats, reverse=True), sorted(texts),
//@     sorted(zip(texts, ints), reverse=True),
//@     sorted(ints, key=lambda n: n % 2 == 0), sorted(texts, key=lambda text: [len(text) % 3], reverse=True))
"""
LAYOUTS = list(product(["", "<", "*^", "0>", "=", "é>"], ["", "+", "-", " "], ["", "0", "3", "09", "24"], ["", ","]))
INTS = [0, 7, -7, 999, -1000, 1234567, 2**63 - 1, -(2**63)]
EDGES = [0.0, -0.0, 0.5, 1.5, 2.5, 0.125, 0.9999999, 999.9995, 1e-4, 9.999e-5, 2.0**53, 2.0**53 - 1, 1e16, math.inf]


@pytest.fixture(scope="module")
def native():
    language = aocdsl.loads(LANGUAGE)
    return lambda result, **params: language.run("", params, "native").results[result]


def random_floats(rng, count):
    makers = (
        lambda: rng.random() * 10.0 ** rng.randint(-5, 16),
        lambda: round(rng.uniform(-1000, 1000), rng.randint(0, 6)),
        lambda: rng.randint(1, 2**53) / 2 ** rng.randint(0, 66),
        lambda: rng.randint(-99, 99) / 2 ** rng.randint(0, 14),
        lambda: math.nextafter(rng.choice([2.0, 10.0]) ** rng.randint(-13, 52), rng.choice([0, math.inf])),
    )
    return [*EDGES, *(rng.choice(makers)() for _ in range(count))]


def is_valid(value, spec):
    try:
        format(value, spec)
    except ValueError:
        return False
    return True


@pytest.mark.parametrize(
    ("values", "endings"),
    [
        (INTS, ["", "d", "b", "x", "X", "o", ".1f", ".1", "s"]),
        ([*EDGES, -1234.5678], ["", "f", ".0f", ".3f", ".18f", ".19f", ".3", "g", "d", ".f"]),
        (["", "ab", "né", "longer than a word"], ["", "s", ".1", "d"]),
    ],
)
def test_format_specs(native, values, endings):
    kind = type(values[0]).__name__
    param = {"str": "texts"}.get(kind, f"{kind}s")
    specs = ["".join(layout) + ending for layout in LAYOUTS for ending in endings]
    valid = [spec for spec in specs if is_valid(values[0], spec)]
    expected = [format(value, spec) for spec in valid for value in values]
    assert native(f"of_{kind}", specs=valid, **{param: values}) == expected
    for spec in random.Random(1).sample(sorted({*specs} - {*valid}), 100):
        with pytest.raises(aocdsl.RunError):
            native(f"of_{kind}", specs=[spec], **{param: values})


def test_floats_are_rounded_exactly(native):
    floats, specs = random_floats(random.Random(2), 10_000), ["", ".0f", ".1f", ".3f", ".15f", ".18f"]
    assert native("of_float", floats=floats, specs=specs) == [format(x, spec) for spec in specs for x in floats]


def test_reprs(native):
    expected = [f"{x} {(n, x, n > 0)} {[(n,)] * (n % 3)} {[x, -x]}" for n, x in zip(INTS, EDGES[::-1], strict=False)]
    assert native("reprs", ints=INTS, floats=EDGES[::-1]) == expected


def test_searching_and_replacing(native):
    rng = random.Random(3)
    texts = ["".join(rng.choices(rng.choice(["ab", "aaab\0", "abé€"]), k=size)) for size in range(40)]
    parts = ["a", "b", "\0", "é", "aa", "ab", "é€", "aba", "abaab", "aaaaaaaab", "", "a" * 41]
    assert native("searches", texts=texts, specs=parts, ints=[0, 1, 3, 11]) == [
        (text.find(part, n, -n or 99), text.count(part), text.count(part, n), text.replace(part, new, n - 1))
        for text in texts
        for part, new in zip(parts, parts[::-1], strict=True)
        for n in [0, 1, 3, 11]
    ]


def test_sorting_is_stable(native):
    rng = random.Random(4)
    ints = [*INTS, *(rng.randint(-50, 50) for _ in range(300))]
    floats = [x * rng.choice([-1, 1]) for x in [*random_floats(rng, 200), *[0.0] * 9]]
    texts = [rng.choice(["", "eight ch"]) + "".join(rng.choices("a\0é", k=rng.randint(0, 4))) for _ in ints]
    expected = (
        *(sorted(ints), sorted(floats), sorted(floats, reverse=True), sorted(texts)),
        sorted(zip(texts, ints, strict=True), reverse=True),
        sorted(ints, key=lambda n: n % 2 == 0),
        sorted(texts, key=lambda text: [len(text) % 3], reverse=True),
    )
    assert repr(native("sorts", ints=ints, floats=floats, texts=texts)) == repr(expected)  # For the zeros' signs.
