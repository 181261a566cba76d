"""Less inlining, and compiling in parts, change nothing but the compiler's time."""

import re

import pytest

import aocdsl
from aocdsl.api import loaded_of
from aocdsl.compiler.cgen import headers
from aocdsl.compiler.cgen.parts import divided
from aocdsl.compiler.translate import translate


def translation_of(language):
    spec = loaded_of(language).spec
    return translate(spec, spec.results)


def defined_in(code):
    return {found[2] for found in headers.FUNCTION.finditer(code.replace("\nSHARED ", "\nOUTLINE "))}


@pytest.mark.parametrize("count", [2, 4])
def test_each_function_that_stands_apart_is_in_just_one_part(count):
    code, weights, *_ = translation_of(aocdsl.load("lox"))
    parts = [defined_in(part) & weights.keys() for part in divided(headers.split(code)[1], weights, count)]
    loads = [sum(map(weights.get, part)) for part in parts]
    assert len(parts) == count and sum(map(len, parts)) == len(set().union(*parts)) > 100
    assert max(loads) < 1.1 * min(loads)


def test_a_tiny_language_stays_whole():
    code, weights, *_ = translation_of(aocdsl.loads('start: "a"'))
    own = headers.split(code)[1]
    assert divided(own, weights, 4) == [own]


def test_a_heavy_function_is_inlined_only_if_few_places_call_it():
    def inlined_lookups(calls):
        lines = ["table = {'a': 1}", "def look(key): return table[key] + table[key + key]"]
        lines += [f"result total = {' + '.join(['look(source)'] * calls)}"]
        code = translation_of(aocdsl.loads("".join(f"//@ {line}\n" for line in lines) + "start:")).code
        return bool(re.search(r"(?m)^INLINE Int F\d+\(.*\{\n(    .*\n)*?.*dict_at", code))

    assert inlined_lookups(2) and not inlined_lookups(30)
