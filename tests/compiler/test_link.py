"""Folding identical definitions, less inlining, and compiling in parts change nothing but the compiler's time."""

from pathlib import Path

import pytest

import aocdsl
from aocdsl.api import loaded_of
from aocdsl.compiler.link.definitions import MARK, Definitions
from aocdsl.compiler.link.runtime import for_part
from aocdsl.compiler.translate import translate


def files_of(language):
    spec = loaded_of(language).spec
    return translate(spec, spec.results).files


def test_definitions_are_folded_only_if_all_that_they_lead_to_is_identical():
    definitions = Definitions()
    names = {key: definitions.symbol(key, key) for key in ("ping", "pong", "tick", "tock", "one", "two", "f", "g")}
    calls = {"ping": "pong", "pong": "ping", "tick": "tock", "tock": "tick", "f": "one", "g": "two"}
    for key, name in names.items():
        line = f"return {names[calls[key]]}();" if key in calls else f"return sizeof({key!r});"
        definitions.define("static", "int", name, "void", line)
    linked = definitions.linked()
    assert {name: each.uses for name, each in linked.items()} == {
        "ping0": ("ping0",),
        "one4": (),
        "two5": (),
        "f6": ("one4",),
        "g7": ("two5",),
    }
    assert "return one4();" in linked["f6"].body.replace(MARK, "")


def test_an_edit_to_a_def_leaves_most_parts_as_they_were():
    text = (Path(__file__).parents[2] / "grammars" / "lox.lark").read_text()
    edited = text.replace("//@ def show(value):\n", "//@ def show(value):\n//@     if value == 7: return 'seven'\n")
    before, after = (files_of(aocdsl.loads(each)).parts() for each in (text, edited))
    assert len(after) > 8 and 0 < len(set(after) - set(before)) <= len(after) / 2


@pytest.mark.parametrize(
    ("old", "new", "is_result"),
    [("(rows, 7)", "(rows, 7) + 1\n//@ result new = len(rows)", True), ("+ extra", "- extra", False)],
)
def test_an_edit_to_a_result_or_a_heavy_def_changes_only_its_own_part_and_the_facts(old, new, is_result):
    text = (Path(__file__).parents[2] / "benchmarks" / "puzzles" / "tolls.lark").read_text()
    before, after = (files_of(aocdsl.loads(each)) for each in (text, text.replace(old, new)))
    changed = (part for part in after.parts() if part not in before.parts())
    own, facts = (part.removeprefix(for_part(after.runtime)) for part in changed)
    assert ("require_result(" in own, "STEP_ON(" in own, "Scanner" in own) == (is_result, not is_result, False)
    assert "aocdsl_checksum" in facts and "Machine" not in facts


def test_a_heavy_function_is_inlined_only_if_few_places_call_it():
    def linkage_of_look(calls):
        lines = ["table = {'a': 1}", "def look(key): return table[key] + table[key + key]"]
        lines += [f"result total = {' + '.join(['look(source)'] * calls)}"]
        files = files_of(aocdsl.loads("".join(f"//@ {line}\n" for line in lines) + "start:"))
        (look,) = (each for each in files.definitions.values() if "str_concat" in each.body)
        return look.linkage

    assert (linkage_of_look(2), linkage_of_look(30)) == ("INLINE", "OUTLINE")


def test_a_heavy_primitive_is_written_once_for_its_types_and_is_not_inlined_if_it_is_used_often(engine):
    def linkages_of_lookups(count):
        lines = ["state table = {'a': 1}", f"result total = {' + '.join(['table[source]'] * count)}"]
        language = aocdsl.loads("".join(f"//@ {line}\n" for line in lines) + 'start: "a"')
        assert language.run("a", engine=engine).results["total"] == count
        return [each.linkage for each in files_of(language).definitions.values() if "dict_at" in each.body]

    assert (linkages_of_lookups(2), linkages_of_lookups(30)) == (["INLINE"], ["OUTLINE"])
