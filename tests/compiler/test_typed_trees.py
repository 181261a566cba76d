"""What inference makes of some code, as `--emit ir --after blocks` prints it. Nothing here needs a C compiler."""

from textwrap import dedent

import pytest

import aocdsl
from aocdsl.api import loaded_of
from aocdsl.compiler.translate import stage_text, survey, translate


def spec_of(code):
    lines = "".join(f"//@ {line}\n" for line in dedent(code).strip().splitlines())
    return loaded_of(aocdsl.loads(f"{lines}start: item*\nitem: INT\n%import common.INT\n", trust=True)).spec


def printed(code, name):
    """Each copy of one function."""
    return [
        each.strip() for each in stage_text(spec_of(code), "blocks").split("\n\n") if each.startswith(f"def {name}(")
    ]


def test_a_def_is_compiled_for_each_shape_of_its_arguments():
    code = """
        def double(x): return x + x
        result both = double(1), double("a")
    """
    assert printed(code, "double") == [
        "def double(x: int) -> int:\n  L0:\n    t1: int = add x, x\n    return t1",
        "def double(x: str) -> str:\n  L0:\n    t1: str = add x, x\n    return t1",
    ]


def test_an_empty_container_takes_its_type_from_anywhere_in_the_file():
    code = """
        state groups = {}
        on item(n): groups.setdefault(n % 2, []).append((n, str(n)))
        result answer = groups
    """
    assert printed(code, "answer")[0].startswith("def answer() -> dict[int, list[tuple[int, str]]]:")


def test_a_name_that_is_used_again_stays_unboxed():
    code = """
        def size(text):
            text = len(text)
            return text
        result answer = size("abc")
    """
    assert printed(code, "size") == [
        "def size(text: str) -> int:\n  L0:\n    t1: int = len text\n    text#2: int = t1\n    return text#2"
    ]


def test_a_test_of_a_kind_narrows_a_local():
    code = """
        def magnitude(x):
            if isinstance(x, str):
                return len(x)
            return -x
        result answer = [magnitude(each) for each in (1, "a")]
    """
    wanted = """
        def magnitude(x: int | str) -> int:
          L0:
            t1: bool = x is str
            branch t1 -> L1, L2
          L1:
            t2: str = unbox x
            t3: int = len t2
            return t3
          L2:
            t4: int = unbox x
            t5: int = neg t4
            return t5
    """
    assert printed(code, "magnitude") == [dedent(wanted).strip()]


@pytest.mark.parametrize("seed", ["[]", "()", "{}", "lambda: 0"])
def test_inference_ends_for_a_value_that_nests_to_any_depth(seed):
    code = f"""
        def wrapped(value, depth):
            return wrapped([(value, {{1: value}}, lambda: value)], depth - 1) if depth else value
        result answer = bool(wrapped({seed}, 9))
    """
    assert printed(code, "answer")[0].startswith("def answer() -> bool:")


def test_every_obstacle_is_listed_at_its_place():
    spec = spec_of("""
        def first():
            return dir()
        def never_called():
            import threading
        result one = first()
        result two = dir()
    """)
    found = [(each.line, each.message) for each in survey(spec).unsupported]
    assert found == [(2, "builtins.dir is not compiled"), (6, "builtins.dir is not compiled")]


def test_copies_that_come_out_alike_are_written_once():
    def size(count):
        spec = spec_of("".join(f"result r{n} = sorted([{n}, 1], key=abs)\n" for n in range(count)))
        return translate(spec, spec.results).code.count("list_sort(")

    assert size(5) == size(1)
