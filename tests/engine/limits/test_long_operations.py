"""One operation can outlast any limit, as a list may hold the same long string or list very many times."""

import pytest

import aocdsl

# Each takes minutes or more, in a few megabytes.
OPERATIONS = {
    "equal": "cube() == cube()",
    "less": "cube() < cube()",
    "contains": "cube()[0] in [[[0] * 9000] * 8999 + [[1]]] * 9000",
    "count": "([long()] * 10**6).count(long())",
    "index": "([long() + 'a'] * 10**6 + [long() + 'b']).index(long() + 'b')",
    "sort": "len(sorted([cube(), cube()]))",
    "sort_strings": "len(sorted([long(), long()] * 10**5))",
    "least": "len(min([cube(), cube()]))",
    "dicts": "{0: cube()} == {0: cube()}",
    "hash": "len(set([long(), long()] * 10**6))",
    "text": "len(str(cube()))",
    "text_of_words": "len(str([[['a'] * 9000] * 9000] * 9000))",
    "text_of_dict": "len(f'{ {0: cube()}!a}')",
    "missing": "[[[[1]]]].index(cube())",
    "find": "long().find('a' * 10**6 + 'b' + 'a' * 10**6)",
    "split": "len(long().split('a' * 10**6 + 'ba'))",
    "strip": "len(long().strip('é' * 10**6 + 'a'))",
    "total": "sum(range(10**15)) % 7",
}
LANGUAGE = """
start: "spin"?
//@ param count = 0
//@ def cube() -> list[list[list[int]]]: return [[[0] * 9000] * 9000] * 9000
//@ def long() -> str: return "a" * 10**7
//@ result in_a_built_in = sum(range(count))
//@ result in_a_generator = sum(n for n in range(count))
//@ result shared = [long()] * 10**6
//@ result inserted = long().replace("", long())
""" + "".join(f"//@ result {name}_ = {code}\n" for name, code in OPERATIONS.items())


@pytest.fixture(scope="module")
def language():
    language = aocdsl.loads(LANGUAGE)
    language.run("", engine="native", results=[])
    return language


def answer(language, name, count=0, engine="native", **limits):
    return language.run("", {"count": count}, engine, results=[name], **limits).results[name]


@pytest.mark.parametrize("name", sorted(OPERATIONS.keys() - {"hash", "find", "split", "strip"}))  # Python's own.
def test_the_time_limit_stops_the_vm_within_an_operation(name):
    with pytest.raises(aocdsl.LimitError, match="time limit"):
        answer(aocdsl.loads(LANGUAGE), f"{name}_", engine="vm", timeout=0.1)


@pytest.mark.parametrize("name", OPERATIONS)
def test_the_time_limit_stops_native_code_within_an_operation(language, name):
    with pytest.raises(aocdsl.LimitError, match="time limit"):
        answer(language, f"{name}_", timeout=0.05)


@pytest.mark.parametrize("name", ["text_of_words_", "inserted"])
def test_the_text_of_a_value_is_held_to_the_memory_limit(language, name):
    with pytest.raises(aocdsl.LimitError, match="memory"):
        answer(language, name, max_memory=25_000_000 if name == "inserted" else 10**6)


def test_a_value_that_repeats_long_strings_shares_them(language):
    texts = answer(language, "shared")
    assert (len(texts), len(texts[0]), len({*map(id, texts)})) == (10**6, 10**7, 1)


@pytest.mark.parametrize(("name", "most"), [("in_a_built_in", 59_999), ("in_a_generator", 5)])
def test_ten_thousand_iterations_of_a_built_in_are_one_step(language, name, most):
    assert answer(language, name, most, max_steps=5) == sum(range(most))
    with pytest.raises(aocdsl.LimitError, match="5 steps"):
        answer(language, name, most + 1, max_steps=5)


def test_loops_in_backends_count_as_steps(engine):
    with pytest.raises(aocdsl.LimitError, match="10 steps"):
        aocdsl.load("traps").run(".^^.", {"rows": 10**12}, engine, max_steps=10, timeout=30).results["part1"]
